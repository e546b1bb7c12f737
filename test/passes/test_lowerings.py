"""A target's lowerings hide no better fusion, and add no node to an ONNX output."""

import json

import numpy as np
import pytest

from ascend_dialect import GraphBuilder, ops
from ascend_dialect.dtypes import F16, F32
from ascend_dialect.targets import TARGETS, target_named
from ascend_passes import Fusion, Options, Stage
from ascend_passes.engine.driver import apply_fusions
from ascend_passes.fusions import FUSIONS
from ascend_tools import optimize
from shared_data import SHARED, needs_shared


class SubAsAdd(Fusion):
    """a - b -> a + -b"""

    name = "SubAsAdd"
    root = ops.SubOp
    stage = Stage.LOWER
    lowers = True

    def rewrite(self, op, build):
        return build(ops.AddOp(op.x1, build(ops.NegOp(op.x2))))


def difference():
    g = GraphBuilder()
    a, b = g.input("a", F32, [4]), g.input("b", F32, [4])
    return g.finish(y=g(ops.SubOp(g(ops.IdentityOp(a)), b)))


@pytest.mark.parametrize(
    "size_of, fires",
    [(None, True), (lambda op: 1, False), (lambda op: 1 + isinstance(op, ops.SubOp), True)],
)
def test_a_lowering_adds_no_node_to_a_format_that_counts_them(size_of, fires):
    log = apply_fusions(difference(), [SubAsAdd], Options(target_named("950"), size_of=size_of))
    assert bool(log.count()) == fires
    assert fires or log.remarks[0].message == "the output format would need more nodes"


def test_the_clean_up_of_a_late_start_waits_for_a_lowering():
    def fired(extra):
        options = Options(target_named("950"))
        log = apply_fusions(difference(), [*extra, *FUSIONS], options, first=Stage.LOWER)
        return [remark.fusion for remark in log.remarks]

    assert (fired([]), fired([SubAsAdd])) == ([], ["SubAsAdd", "IdentityPass"])


def test_each_last_fusion_for_some_targets_says_that_it_lowers():
    own = [each for each in FUSIONS if each.stage is Stage.LOWER and each.targets != TARGETS]
    assert [each.name for each in own if not each.lowers] == []


def rectified_convolution():
    g, weights = GraphBuilder(), np.random.default_rng(0).normal(size=(4, 3, 3, 3))
    y = g(ops.Conv2DOp(g.input("x", F32, [1, 3, 6, 6]), g.const(weights.astype("float32"))))
    return g.finish(y=g(ops.ReluOp(y)))


def labels(result):
    typed = (op for op in result.graph.walk() if isinstance(op, ops.TypedOp))
    return [op.label for op in typed if not isinstance(op, ops.ConstOp)]


@pytest.mark.parametrize("layouts", [False, True])
def test_the_lowerings_see_the_dtypes_that_the_precision_mode_chose(layouts):
    options = {"assign_layouts": layouts, "check_numerics": True, "strict": True}
    assert labels(optimize(rectified_convolution(), "950", **options)) == ["conv2d_v2", "relu"]
    result = optimize(rectified_convolution(), "950", precision_mode="fp16", **options)
    assert labels(result) == ["cast", "extend_conv2d", "cast"]


def test_an_onnx_output_keeps_its_relu(tmp_path):
    path = tmp_path / "out.onnx"
    result = optimize(rectified_convolution(), "950", precision_mode="fp16", output=path)
    assert labels(result) == ["cast", "conv2d_v2", "relu", "cast"]


@needs_shared
@pytest.mark.parametrize("name", ["resnet_dynamo20", "resnet_legacy14"])
def test_resnet_in_f16_has_no_more_ops_than_onnxruntime_leaves_but_for_two_casts(name, tmp_path):
    peers = json.loads((SHARED / "models/peers.json").read_text())[name]
    model, path = SHARED / f"models/{name}.onnx", tmp_path / "out.air"
    first, *rest, last = labels(optimize(model, "950", precision_mode="fp16", output=path))
    assert first == last == "cast"
    assert len(rest) <= peers["ort_ext"]["nodes"]


def test_layouts_are_assigned_around_a_lowered_op_with_two_results():
    g = GraphBuilder()
    x, filter = g.input("x", F16, [1, 3, 6, 6]), g.input("w", F16, [4, 3, 3, 3])
    sums = g(ops.Conv2DOp(x, filter))
    module = g.finish(y=g(ops.ReluOp(sums)), sums=sums)
    result = optimize(module, "950", assign_layouts=True, check_numerics=True, strict=True)
    assert labels(result) == ["extend_conv2d"]

"""A target's lowerings hide no better fusion, and add no node to an ONNX output."""

import pytest

from ascend_dialect import GraphBuilder, ops
from ascend_dialect.dtypes import F32
from ascend_dialect.targets import target_named
from ascend_passes import Fusion, Options, Stage
from ascend_passes.engine.driver import apply_fusions
from ascend_passes.fusions import FUSIONS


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


def test_each_fusion_of_the_last_stage_says_that_it_lowers():
    assert [each.name for each in FUSIONS if each.stage is Stage.LOWER and not each.lowers] == []

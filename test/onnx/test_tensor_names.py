"""An inner tensor keeps its name exactly as long as it keeps its value."""

import numpy as np
import onnx
import onnxruntime
import pytest

from ascend_dialect import GraphBuilder, ops
from ascend_dialect.dtypes import F32
from ascend_dialect.ir.names import set_tensor_name, tensor_name
from ascend_tools import mlir, optimize
from onnx_text import parse
from shared_data import ROOT, shared_files

MODELS = sorted((ROOT / "test/data/models").glob("*.onnx"))
CORPUS = [*shared_files("models/*.onnx"), *shared_files("workloads/*.onnx")]


def computed(model):
    nodes = (node for node in model.graph.node if node.op_type != "Constant")
    return {name for node in nodes for name in node.output if name}


def defined(model):
    return computed(model) | {tensor.name for tensor in model.graph.initializer}


def values(model, names, inputs):
    del model.graph.output[:]
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(names, inputs)


def assert_names_mean_the_same(before, after, inputs):
    names = sorted(defined(before) & defined(after))
    for name, old, new in zip(names, values(before, names, inputs), values(after, names, inputs)):
        assert (name, old.shape, old.dtype) == (name, new.shape, new.dtype)
        old, new = old.astype(np.float64), new.astype(np.float64)
        scale = np.abs(old[np.isfinite(old)]).max(initial=1e-3)
        np.testing.assert_allclose(new, old, atol=0.02 * scale, err_msg=name)
    return names


@pytest.mark.parametrize(
    "name",
    ["/a/Conv_output_0", "input.4", "a_1_2", "123", "输出:0", "a-b", "$41", "%41", "_1", "a\n"],
)
def test_any_name_survives_text(name):
    g = GraphBuilder()
    set_tensor_name(y := g(ops.ReluOp(g.input("x", F32, [1]))), name)
    module = mlir.parse(mlir.to_text(g.finish(y=y)))
    assert [tensor_name(y) for op in module.walk() for y in op.results] == [name]


@pytest.mark.parametrize("path", [*MODELS, *CORPUS])
@pytest.mark.slow
def test_without_fusions_the_names_survive(path):
    before, after = onnx.load(path), optimize(path, None).to_onnx()
    assert len(computed(before) & defined(after)) >= 0.95 * len(computed(before))


def test_names_and_types_are_the_same_through_text(tmp_path):
    optimize(MODELS[0], None, output=tmp_path / "a.mlir")
    through_text = optimize(tmp_path / "a.mlir", None).to_onnx()
    assert through_text == optimize(MODELS[0], None).to_onnx()


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_a_name_that_survives_fusion_has_its_old_value(path):
    before, random, inputs = onnx.load(path), np.random.default_rng(0), {}
    for each in before.graph.input:
        type = each.type.tensor_type
        array = random.uniform(0, 2, [dim.dim_value or 2 for dim in type.shape.dim])
        inputs[each.name] = array.astype(onnx.helper.tensor_dtype_to_np_dtype(type.elem_type))
    after = optimize(path, "910b").to_onnx()
    names = assert_names_mean_the_same(before, after, inputs)
    assert len(computed(after) & set(names)) > len(computed(after)) / 2


def test_a_changed_value_gets_no_old_name():
    weights = {name: np.float32([1, 2]) for name in ("scale", "bias", "mean", "var")}
    before = parse(
        """g (float[n, 2, 3, 3] x) => (float[n, 2, 3, 3] y) {
            Conv = Conv(x, w)
            norm = BatchNormalization(Conv, scale, bias, mean, var)
            Relu_new = Transpose<perm = [0, 2, 3, 1]>(norm)
            Relu_output_0 = Relu(Relu_new)
            back = Transpose<perm = [0, 3, 1, 2]>(Relu_output_0)
            y = Softmax(back)
        }""",
        w=np.ones((2, 2, 1, 1), np.float32),
        **weights,
    )
    for node in before.graph.node:
        node.name = node.op_type
    after = optimize(before, "910b").to_onnx()
    assert [node.output[0] for node in after.graph.node] == ["norm", "back", "y"]
    assert defined(before) & defined(after) == {"norm", "back", "y"}
    assert [onnx.helper.printable_value_info(each) for each in after.graph.value_info] == [
        "%norm[FLOAT, nx2x3x3]",
        "%back[FLOAT, nx2x3x3]",
    ]

"""Nodes as ATC's ONNX parser and TorchAir really write them."""

import numpy as np
import pytest

from ascend_dialect import ops
from ascend_dialect.ir.names import REASON, read_name
from ascend_tools.files import read_graph
from ascend_tools.ge.attributes import get
from ge_graphs import (
    BLANK,
    Desc,
    Graph,
    ascend_opt,
    assert_same_results,
    image,
    load,
    nodes_of,
    results_of,
    rewritten,
    save,
    set_attributes,
)
from shared_data import shared_files

PIPELINE = "--fusion-pipeline=910b"
PARSED = {"fixed_shift_value": 42, "enable_uncache": 0}
MATRIX = Desc("f32", (4, 6))
NAME = "_origin_output_tensor_name"


def ramp(*shape):
    return np.linspace(1, 2, np.prod(shape), dtype="f4").reshape(shape)


def opaque_in(path):
    found = (op for op in read_graph(path).walk() if isinstance(op, ops.OpaqueOp))
    return {op.op_type: read_name(op.attributes.get(REASON)) for op in found}


def fused(graph, folder, *flags):
    """The nodes but for inputs, constants and outputs, after a check of the results."""
    nodes = nodes_of(rewritten(graph, folder, *flags or [PIPELINE])).values()
    assert_same_results(folder / "in.txt", folder / "out.air", 1e-5)
    return [node for node in nodes if node.type not in ("Data", "Const", "NetOutput")]


def product_and_bias(type, **attributes):
    g = Graph()
    y = g.node("product", type, [g.data("x", MATRIX), g.const("w", ramp(6, 6))], **attributes)
    g.output(g.node("add", "Add", [y, g.const("b", ramp(6))]))
    return g


@pytest.mark.parametrize("type", ["MatMulV2", "BatchMatMulV2"])
def test_a_parsed_product_takes_its_bias(tmp_path, type):
    assert [node.type for node in fused(product_and_bias(type, **PARSED), tmp_path)] == [type]


@pytest.mark.parametrize("name", PARSED)
def test_a_product_that_asks_for_more_stays_opaque(tmp_path, name):
    path = save(product_and_bias("MatMulV2", **PARSED | {name: 1}), tmp_path / "in.txt")
    assert opaque_in(path) == {"MatMulV2": f"{name} is not modelled"}


def test_a_parsed_batch_norm_takes_a_scale(tmp_path):
    g = Graph()
    inputs = [g.data("x", image("f32", "NCHW", c=3)), *(g.const(n, ramp(3)) for n in "somv")]
    parsed = {"epsilon": 1e-5, "data_format": "NCHW", "is_training": False, "onnx": "onnx"}
    y = g.node("norm", "BatchNorm", inputs, **parsed)
    g.output(g.node("mul", "Mul", [y, g.const("factor", ramp(3, 1, 1))]))
    assert [node.type for node in fused(g, tmp_path)] == ["BNInfer"]


@pytest.mark.parametrize(("axis", "opaque"), [(-1, []), (2, []), (1, ["SoftmaxV2"])])
def test_an_old_softmax_is_typed_only_over_the_last_axis(tmp_path, axis, opaque):
    g = Graph()
    x = g.data("x", Desc("f32", (2, 3, 4)))
    g.output(g.node("softmax", "SoftmaxV2", [x], axes=[axis], need_fusion=1))
    assert [*opaque_in(save(g, tmp_path / "in.txt"))] == opaque
    assert rewritten(g, tmp_path, PIPELINE) == g.model()


def slices(*optional):
    g = Graph()
    bounds = [g.const("begin", np.int64([1])), g.const("end", np.int64([99]))]
    bounds += [n and g.const(f"list{i}", np.int64(n)) for i, n in enumerate(optional)]
    y = g.data("x", Desc("f32", (-1, -1)))
    for name in ("first", "second"):
        y = g.node(name, "StridedSliceV2", [y, *bounds], BLANK)
    g.output(y)
    return g


@pytest.mark.parametrize(
    ("optional", "index"),
    [((), np.s_[2:]), (([1],), np.s_[:, 2:]), (("", [2]), np.s_[3:])],
    ids=["neither", "axes", "strides"],
)
def test_a_slice_may_lack_its_axes_and_strides(tmp_path, optional, index):
    graph = slices(*optional)
    assert rewritten(graph, tmp_path) == graph.model()
    ascend_opt(tmp_path / "in.txt", "-o", tmp_path / "text.mlir")
    ascend_opt(tmp_path / "text.mlir", "-o", tmp_path / "again.air")
    assert load(tmp_path / "again.air") == graph.model()
    fused(graph, tmp_path)
    (y,) = results_of(tmp_path / "out.air", {"x": ramp(4, 6)}).values()
    np.testing.assert_array_equal(y, ramp(4, 6)[index])


def test_a_slice_gets_the_input_that_an_edit_has_changed(tmp_path):
    ascend_opt(save(slices(), tmp_path / "in.txt"), "-o", text := tmp_path / "text.mlir")
    text.write_text(text.read_text().replace("dense<0>", "dense<1>"))
    ascend_opt(text, "-o", tmp_path / "out.air")
    (y,) = results_of(tmp_path / "out.air", {"x": ramp(4, 6)}).values()
    np.testing.assert_array_equal(y, ramp(4, 6)[:, 2:])


@pytest.mark.parametrize("type", ["SplitVD", "SplitV", "Split"])
def test_every_split_fuses_and_is_written_as_split_v(tmp_path, type):
    g = Graph()
    swap, axis = g.const("swap", np.int32([1, 0])), g.const("axis", np.int32(0))
    x = g.node("before", "Transpose", [g.data("x", MATRIX), swap], Desc("f32", (6, 4)))
    inputs, attributes = {
        "SplitVD": ([x], {"size_splits": [3, 3], "split_dim": 0}),
        "SplitV": ([x, g.const("sizes", np.int64([3, 3])), axis], {}),
        "Split": ([axis, x], {}),
    }[type]
    g.node("split", type, inputs, [Desc("f32", (3, 4))] * 2, num_split=2, **attributes)
    half = Desc("f32", (4, 3))
    g.output(*(g.node(f"after{i}", "Transpose", [f"split:{i}", swap], half) for i in (0, 1)))
    assert rewritten(g, tmp_path) == g.model()
    assert [node.type for node in fused(g, tmp_path)] == ["SplitV"]


def test_the_parsers_views_cancel(tmp_path):
    g = Graph()
    axes = g.const("axes", np.int64([0]))
    y = g.node("a", "UnsqueezeV3", [g.data("x", MATRIX), axes], BLANK)
    y = g.node("b", "ExpandDims", [y, g.const("axis", np.int32(-1))], BLANK)
    y = g.node("c", "SqueezeV3", [y, g.const("both", np.int64([0, 3]))], BLANK)
    g.output(g.node("relu", "Relu", y))
    assert [node.type for node in fused(g, tmp_path)] == ["Relu"]


def file_constant(**attributes):
    g = Graph()
    w = g.node("w", "FileConstant", (), BLANK, file_path="elsewhere/w", **attributes)
    y = g.node("product", "MatMulV2", [g.data("x", MATRIX._replace(dtype="f16")), w], BLANK)
    g.output(g.node("add", "Add", [y, g.const("b", ramp(5).astype("f2"))], BLANK))
    return g


def test_ops_fuse_behind_a_file_constant(tmp_path):
    graph = file_constant(dtype={"dt": 1}, shape=[6, 5])
    nodes = nodes_of(rewritten(graph, tmp_path, PIPELINE))
    assert nodes["w"] == graph.nodes["w"]
    assert "Add" not in {node.type for node in nodes.values()}


@pytest.mark.parametrize("attributes", [{"shape": [6, 5]}, {"dtype": {"dt": 1}, "shape": [-1, 5]}])
def test_a_file_constant_that_does_not_say_has_no_type(tmp_path, attributes):
    path = save(file_constant(**attributes), tmp_path / "in.txt")
    assert opaque_in(path)["MatMulV2"] == "the type of an input is not inferred yet"


@pytest.mark.parametrize(
    ("sizes", "type"),
    [("", "f32"), ("2, 4", "2x4xf32"), ("s0, Max(1, (s1//2), 3), 8", "?x?x8xf32"), (None, "*xf32")],
)
def test_an_opaque_node_has_the_shape_that_pytorch_traced(tmp_path, sizes, type):
    g = Graph()
    g.output(g.node("relu", "Relu", g.node("other", "Unknown", g.data("x", MATRIX), BLANK)))
    note = f"Tensor(dtype=torch.float32, shape=torch.Size([{sizes}])"
    set_attributes(g.nodes["other"].output_desc[0], _meta="SymInt(s0)" if sizes is None else note)
    module = read_graph(save(g, tmp_path / "in.txt"))
    (relu,) = (op for op in module.walk() if isinstance(op, ops.ReluOp))
    assert str(relu.y.type) == f"tensor<{type}>"


def test_a_broadcast_to_the_same_shape_goes(tmp_path):
    g = Graph()
    y = g.node("same", "BroadcastTo", [g.data("x", MATRIX), g.const("shape", np.int64([4, 6]))])
    g.output(g.node("relu", "Relu", y))
    assert [node.type for node in fused(g, tmp_path)] == ["Relu"]


@pytest.mark.parametrize(
    ("count", "attributes", "is_sum"),
    [
        (2, {"mode": 1, "coeff": []}, True),
        (3, {}, False),
        (2, {"mode": 2}, False),
        (2, {"coeff": {"list": {"f": [1, -1]}}}, False),
    ],
)
def test_caffes_eltwise_is_typed_where_it_is_a_sum_of_two(tmp_path, count, attributes, is_sum):
    g = Graph()
    g.output(g.node("sum", "Eltwise", [g.data("x", MATRIX)] * count, N=count, **attributes))
    assert rewritten(g, tmp_path) == g.model()
    assert list(opaque_in(tmp_path / "in.txt")) == ([] if is_sum else ["Eltwise"])
    if is_sum:
        (y,) = results_of(tmp_path / "in.txt", {"x": ramp(4, 6)}).values()
        np.testing.assert_array_equal(y, 2 * ramp(4, 6))


@pytest.mark.parametrize("path", shared_files("ge/torchair/*.air"))
def test_torchairs_files_are_typed_and_kept(tmp_path, path):
    assert opaque_in(path).keys() <= {"FileConstant"}
    ascend_opt(path, "-o", tmp_path / "same.air")
    assert load(tmp_path / "same.air") == load(path)
    ascend_opt(path, PIPELINE, "-o", tmp_path / "out.air")
    assert "Cast" not in {node.type for node in load(tmp_path / "out.air").graph[0].op}


@pytest.mark.parametrize(("type", "names"), [("Identity", ["a:0", "b:0"]), ("Neg", [None, None])])
def test_all_outputs_are_labelled_or_none(tmp_path, type, names):
    g = Graph()
    x = g.data("x", MATRIX)
    g.output(g.node("a", "Relu", x), g.node("b", type, g.node("abs", "Abs", x)))
    output = nodes_of(rewritten(g, tmp_path, PIPELINE))["out"]
    assert [get(desc, NAME) for desc in output.input_desc] == names


@pytest.mark.parametrize(
    ("type", "mode", "attribute", "value"),
    [
        ("MatMulV2", 0x40, "opImplMode", 0x40),
        ("BatchMatMulV2", 0x40, "enable_hf32", True),
        ("BatchMatMulV2", 0x1, "enable_hf32", False),
    ],
)
def test_a_product_keeps_its_mode_on_950(tmp_path, type, mode, attribute, value):
    graph = product_and_bias(type, _op_impl_mode_enum=mode)
    (node,) = fused(graph, tmp_path, "--fusion-pipeline=950")
    assert node.type == type.replace("V2", "V3")
    assert (get(node, "_op_impl_mode_enum"), get(node, attribute)) == (mode, value)


@pytest.mark.parametrize(
    ("dtype", "mode", "is_on"), [("f32", 0x1, True), ("f32", 0x20, False), ("f16", 0x40, False)]
)
def test_a_convolution_keeps_its_mode_on_950(tmp_path, dtype, mode, is_on):
    g = Graph()
    x = g.data("x", image(dtype, "NCHW", c=3))
    w = g.data("w", image(dtype, "NCHW", n=3, c=3, h=1, w=1))
    window = {"strides": [1] * 4, "pads": [0] * 4, "data_format": "NCHW"}
    g.output(g.node("conv", "Conv2D", [x, w], **window, _op_impl_mode_enum=mode))
    (node,) = fused(g, tmp_path, "--fusion-pipeline=950")
    assert (node.type, get(node, "enable_hf32")) == ("Conv2DV2", is_on)

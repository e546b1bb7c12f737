"""Indexing, selection and recurrent ops: on our kernels, as ONNX and as GE, against onnxruntime."""

import numpy as np
import onnx
import pytest

from ascend_dialect import AscendError, ops
from ascend_dialect.ir.graph import main_function
from ascend_passes import fuse
from ascend_tools import files, mlir
from ascend_tools.numerics import run
from ascend_tools.onnx import read, runner, write
from ge_graphs import ascend_opt, load
from onnx_text import op_types, parse

_RANDOM = np.random.default_rng(0)


def floats(*shape):
    return _RANDOM.standard_normal(shape, np.float32)


def ties(*shape):
    return _RANDOM.integers(-1, 2, shape).astype("f4")


def lstm(count):
    weights = floats(count, 8, 4), floats(count, 8, 2), floats(count, 16)
    states = floats(count, 3, 2), floats(count, 3, 2)
    return [floats(5, 3, 4), *weights, np.int32([5, 2, 0]), *states, floats(count, 6)]


def gru(count):
    weights = floats(count, 6, 4), floats(count, 6, 2), floats(count, 12)
    return [floats(5, 3, 4), *weights, np.int32([3, 5, 1]), floats(count, 3, 2)]


def boxes():
    return [abs(floats(2, 30, 4)) + 1, floats(2, 3, 30).round(1)]


ROWS = [[1], [-1], [1]]
PLACES = [[0, -1, 0], [2, 2, -3]]
BOTH = 'hidden_size=2, direction="bidirectional"'
LIMITS = [np.int64([2**63 - 1]), np.float32([0.2]), np.float32([-0.5])]

CASES = [  # The opset, the op, its inputs, and the GE op that it needs or the reason for none.
    (9, "Tile", [floats(2, 3), [2, 3]], "Tile"),
    (13, "Tile", [floats(2, 3), [0, 1]], "Tile"),
    (13, "Size", [floats(2, 3)], "Size"),
    (11, "CumSum", [floats(2, 3), np.int32(-1)], "Cumsum"),
    (14, "CumSum <exclusive=1, reverse=1>", [[[1, 2], [3, 4], [5, 6]], [0]], "Cumsum"),
    (14, "CumSum <exclusive=1>", [floats(0, 2), 0], "Cumsum"),
    (14, "Trilu", [floats(2, 3, 4)], "Trilu"),
    (14, "Trilu <upper=0>", [floats(4, 3) > 0, -1], "Trilu"),
    (9, "y, i = TopK <k=2>", [ties(3, 5)], "TopK"),
    (10, "y, i = TopK <axis=0>", [ties(6, 5), [4]], "TopK"),
    (11, "y, i = TopK", [[-(2**63), 3, 2**63 - 1, 3], [4]], "TopK"),
    (11, "y, i = TopK <largest=0, axis=-2>", [ties(6, 5), [3]], "TopK"),
    (9, "ArgMax", [ties(6, 5)], "ArgMaxV2"),
    (13, "ArgMax <axis=-1, select_last_index=1>", [ties(6, 5)], "ArgMaxV2"),
    (13, "ArgMin <axis=1, keepdims=0>", [ties(6, 5)], "ArgMin"),
    (13, "ArgMin <keepdims=0, select_last_index=1>", [ties(7)], "ArgMin"),
    (11, "ScatterND", [floats(3, 4), [[0, -1], [-2, 1]], floats(2)], "TensorScatterUpdate"),
    (11, "ScatterND", [floats(3, 4), [-1], floats(4)], "TensorScatterUpdate"),
    (16, 'ScatterND <reduction="add">', [floats(3, 4), ROWS, floats(3, 4)], "TensorScatterAdd"),
    (16, 'ScatterND <reduction="mul">', [floats(3, 4), ROWS, floats(3, 4)], "GE has no mul"),
    (18, 'ScatterND <reduction="min">', [floats(3, 4), ROWS, floats(3, 4)], "GE has no min"),
    (9, "Scatter", [floats(3, 3), [[0, 2]], floats(1, 2)], "ScatterElements"),
    (11, "ScatterElements <axis=-1>", [ties(2, 3) > 0, [[-1], [0]], [[True]] * 2], "Cast"),
    (16, 'ScatterElements <reduction="mul">', [floats(3, 3), PLACES, floats(2, 3)], "FloorMod"),
    (16, 'ScatterElements <axis=1, reduction="add">', [PLACES, PLACES, PLACES], "ScatterElements"),
    (18, 'ScatterElements <reduction="max">', [floats(3, 3), PLACES, ties(2, 3)], "no reduction"),
    (9, "NonZero", [ties(2, 3, 4)], "NonZero"),
    (13, "NonZero", [[False, False]], "NonZero"),
    (10, "NonMaxSuppression", boxes(), "NonMaxSuppressionV6"),
    (11, "NonMaxSuppression", [*boxes(), [4]], "NonMaxSuppressionV6"),
    (11, "NonMaxSuppression", [*boxes(), *LIMITS], "NonMaxSuppressionV6"),
    (11, "NonMaxSuppression <center_point_box=1>", [*boxes(), *LIMITS], "NonMaxSuppressionV6"),
    (9, "LSTM <hidden_size=2>", lstm(1)[:3], "CommonLSTM"),
    (14, f"y, h, c = LSTM <{BOTH}>", lstm(2), "CommonLSTM"),
    (14, 'y, h = LSTM <hidden_size=2, direction="reverse">', lstm(1)[:6], "CommonLSTM"),
    (
        14,
        '"", "", c = LSTM <hidden_size=2>',
        [*lstm(1)[:3], None, None, *lstm(1)[5:7]],
        "CommonLSTM",
    ),
    (9, "y, h = GRU <hidden_size=2>", gru(1), "CommonGRU"),
    (14, f"y, h = GRU <{BOTH}, linear_before_reset=1>", gru(2), "CommonGRU"),
    (14, '"", h = GRU <hidden_size=2, activations=["Sigmoid", "Tanh"]>', gru(1)[:3], "CommonGRU"),
    (9, "y, z = Split <axis=1>", [floats(2, 6)], "Split"),
    (11, "y, z = Split <split=[1, 2]>", [floats(3, 2)], "SplitV"),
    (11, "y, z = Split <split=[0, 3]>", [floats(3, 2)], "StridedSliceV2"),
    (13, "y, z = Split <axis=-1>", [floats(2, 6), [2, 4]], "SplitV"),
    (18, "y, z, w = Split <num_outputs=3>", [floats(7, 2)], "SplitV"),
    (13, "Squeeze", [floats(1, 3, 1), [-1]], "SqueezeV3"),
    (13, "Unsqueeze", [floats(2, 3), [-1, 0]], "UnsqueezeV3"),
    (12, "GatherND <batch_dims=1>", [floats(2, 3, 4), [ROWS, ROWS]], "GatherNd"),
    (13, "GatherND <batch_dims=2>", [floats(2, 3, 4), [ROWS, ROWS]], "GatherNd"),
]
every_case = pytest.mark.parametrize(
    ("opset", "node", "arrays", "in_ge"), CASES, ids=[f"{case[1]} in {case[0]}" for case in CASES]
)


def model_of(opset, node, arrays, is_static=False):
    """A model of one node, and its inputs. A list has its length; other sizes may be dynamic."""
    outputs, node = node.split(" = ") if " = " in node else ("y", node)
    inputs = {f"x{i}": np.asarray(x) for i, x in enumerate(arrays) if x is not None}
    operands = ", ".join('""' if x is None else f"x{i}" for i, x in enumerate(arrays))
    model = parse(f"g () => () {{ {outputs} = {node} ({operands}) }}", opset)
    for name, x in inputs.items():
        dims = x.shape if is_static or x.ndim < 2 else [None] * x.ndim
        if node.startswith("GatherND"):  # The result's rank depends on it.
            dims = [*dims[:-1], x.shape[-1]]
        code = onnx.helper.np_dtype_to_tensor_dtype(x.dtype)
        model.graph.input.append(onnx.helper.make_tensor_value_info(name, code, dims))
    model.graph.output.extend(onnx.ValueInfoProto(name=y) for y in model.graph.node[0].output if y)
    return model, inputs


def saved(model, inputs, path):
    """Saves the model with the ranks of its outputs, and returns onnxruntime's results."""
    onnx.save(model, path)
    results = runner(path)(inputs)
    for output, y in zip(model.graph.output, results):
        code = onnx.helper.np_dtype_to_tensor_dtype(y.dtype)
        output.CopyFrom(onnx.helper.make_tensor_value_info(output.name, code, [None] * y.ndim))
    onnx.save(model, path)
    return results


def assert_close(actual, expected):
    for a, b in zip(actual, expected, strict=True):
        assert (a.dtype, a.shape) == (b.dtype, b.shape)
        np.testing.assert_allclose(a, b, rtol=1e-5, atol=1e-5)


def assert_computes(module, inputs, expected):
    assert not [op for op in module.walk() if isinstance(op, ops.OpaqueOp)]
    assert_close(run(module, inputs).values(), expected)


@every_case
def test_one_node_is_typed_and_stays_one_node(tmp_path, opset, node, arrays, in_ge):
    model, inputs = model_of(opset, node, arrays)
    expected = saved(model, inputs, tmp_path / "in.onnx")
    mlir.write(read(tmp_path / "in.onnx"), tmp_path / "text.mlir")
    assert_computes(module := mlir.read(tmp_path / "text.mlir"), inputs, expected)
    write(module, out := tmp_path / "out.onnx")
    assert op_types(onnx.load(out)) == op_types(model)
    assert_close(runner(out)(inputs), expected)
    write(module, out, 21)
    assert_close(runner(out)(inputs), expected)


@every_case
def test_ge_gives_the_same_or_says_why_not(tmp_path, opset, node, arrays, in_ge):
    model, inputs = model_of(opset, node, arrays)
    expected = saved(model, inputs, tmp_path / "in.onnx")
    module, out = read(tmp_path / "in.onnx"), tmp_path / "out.air"
    if " " in in_ge:
        with pytest.raises(AscendError, match=in_ge):
            files.write_graph(module, out)
        return
    files.write_graph(module, out)
    assert in_ge in {each.type for each in load(out).graph[0].op}
    assert_computes(module := files.read_graph(out), inputs, expected)
    write(module, tmp_path / "back.onnx")
    assert_close(runner(tmp_path / "back.onnx")(inputs), expected)


@every_case
def test_static_sizes_hold_and_constants_fold(tmp_path, opset, node, arrays, in_ge):
    model, inputs = model_of(opset, node, arrays, is_static=True)
    expected = saved(model, inputs, tmp_path / "in.onnx")
    assert_computes(read(tmp_path / "in.onnx"), inputs, expected)
    del model.graph.input[:]
    model.graph.initializer.extend(onnx.numpy_helper.from_array(x, n) for n, x in inputs.items())
    onnx.save(model, tmp_path / "in.onnx")
    fuse(module := read(tmp_path / "in.onnx"), "910b")
    left = [op for op in main_function(module).body.ops if op.operands and op.results]
    assert len(left) == (node.startswith("Non") and arrays[0][0] is not False)  # Sizes from floats.
    assert_computes(module, {}, expected)


@pytest.mark.parametrize(("op_type", "arrays"), [("LSTM", lstm(2)), ("GRU", gru(2))])
def test_the_batch_may_come_first(tmp_path, op_type, arrays):
    """onnxruntime lacks this layout, so it runs the other."""
    model, inputs = model_of(14, f"y, h = {op_type} <{BOTH}>", arrays)
    y, h = saved(model, inputs, tmp_path / "in.onnx")
    model.graph.node[0].attribute.append(onnx.helper.make_attribute("layout", 1))
    onnx.save(model, tmp_path / "in.onnx")
    inputs |= {name: inputs[name].swapaxes(0, 1) for name in inputs.keys() & {"x0", "x5", "x6"}}
    for name in ("out.onnx", "out.air"):
        ascend_opt(tmp_path / "in.onnx", "-o", tmp_path / name)
        expected = [y.transpose(2, 0, 1, 3), h.swapaxes(0, 1)]
        assert_computes(files.read_graph(tmp_path / name), inputs, expected)


@pytest.mark.parametrize(
    ("attribute", "reason"),
    [
        ("clip=1.0", "clip"),
        ("input_forget=1", "input_forget"),
        ('activations=["Sigmoid", "Relu", "Tanh"]', "activations"),
    ],
)
def test_a_rare_cell_stays_opaque(tmp_path, attribute, reason):
    model, inputs = model_of(14, f"LSTM <hidden_size=2, {attribute}>", lstm(1))
    saved(model, inputs, tmp_path / "in.onnx")
    (op,) = (op for op in read(tmp_path / "in.onnx").walk() if isinstance(op, ops.OpaqueOp))
    assert reason in str(op.attributes["ascend.reason"])


@pytest.mark.parametrize(
    ("node", "arrays", "opset"),
    [
        ("Trilu", [floats(2, 2)], 13),
        ("CumSum", [floats(2), 0], 10),
        ("ArgMax <select_last_index=1>", [floats(2)], 11),
        ("y, i = TopK <largest=0>", [floats(2), [1]], 10),
        ("y, i = TopK", [floats(2), [1]], 9),
        ('ScatterND <reduction="max">', [floats(3, 4), ROWS, floats(3, 4)], 17),
        ('ScatterElements <axis=1, reduction="add">', [PLACES, PLACES, PLACES], 15),
        ("GatherND <batch_dims=1>", [floats(2, 3, 4), [ROWS, ROWS]], 11),
        ("y, z = Split", [floats(6), [2, 4]], 12),
        ("Unsqueeze", [floats(6), [0]], 12),
    ],
)
def test_an_opset_that_lacks_the_form_is_refused(tmp_path, node, arrays, opset):
    saved(*model_of(18, node, arrays), tmp_path / "in.onnx")
    with pytest.raises(AscendError, match=f"opset {opset} (has no|needs)"):
        write(read(tmp_path / "in.onnx"), tmp_path / "out.onnx", opset)


def test_an_uneven_split_gets_its_sizes_below_opset_18(tmp_path):
    model, inputs = model_of(18, "y, z, w = Split <num_outputs=3, axis=-1>", [floats(2, 8)])
    expected = saved(model, inputs, tmp_path / "in.onnx")
    write(read(tmp_path / "in.onnx"), tmp_path / "out.onnx", 13)
    assert_close(runner(tmp_path / "out.onnx")(inputs), expected)


def test_fp16_leaves_running_sums_and_selections_alone(tmp_path):
    text = """g (float[n] x) => (float[n] y, int64[1,m] i) {
        r = Relu(x)  y = CumSum(r, axis)  i = NonZero(x)
    }"""
    onnx.save(parse(text, axis=np.int64(0)), tmp_path / "in.onnx")
    flags = "--fusion-pipeline=910b", "--assign-layouts", "--precision-mode=fp16"
    ascend_opt(tmp_path / "in.onnx", *flags, "-o", tmp_path / "out.mlir")
    results = run(mlir.read(tmp_path / "out.mlir"), {"x": np.float32([1e-9, *[100] * 999])})
    assert (results["y"][-1], results["i"].shape) == (99900, (1, 1000))

"""Each form of the arithmetic ops: typed, right on our kernels, one node again, and through GE."""

import numpy as np
import onnx
import pytest
from onnx_models import ascend_opt, error_of, feeds, outputs_of

from ascend_dialect.ir.graph import main_function
from ascend_dialect.ops import OpaqueOp
from ascend_dialect.reference.execute import execute
from ascend_tools import files
from onnx_text import op_types, parse

INPUTS = {
    "x": "float[N,4,H,3]",
    "z": "float[N,4,H,3]",
    "h": "float16[N,4,H,3]",
    "s": "float[2,4,5,3]",
    "m": "float[N,3]",
    "v": "float[3]",
    "row": "float[1,4]",
    "i": "int32[N,3]",
    "p": "bool[N,3]",
    "q": "bool[3]",
}
WEIGHTS = {
    "c": (4,),
    "c2": (4,),
    "c11": (4, 1, 1),
    "g": (2,),
    "w": (3, 4),
    "wt": (4, 3),
    "hc": np.float16([1, -2, 0.5, 3]),
    "odd": np.int32([-3, 5, 2]),
    "bits": np.int32([0, 31, 40]),
    "axes": np.int64([-1, 1]),
    "half": np.float32(0.5),
}
UNARY = """Tan Sinh Cosh Asin Acos Atan Asinh Acosh Atanh Round Sign Elu Selu Celu Softplus Softsign
Mish ThresholdedRelu Shrink LogSoftmax LpNormalization"""
FORMS = [
    # The node, its result, its opset, GE's node, and an older opset that it converts to.
    *((f"{op}(x)", "float[?,?,?,?]", 18, "", 11 if op == "Round" else 9) for op in UNARY.split()),
    ("Elu<alpha = 0.3>(h)", "float16[?,?,?,?]", 18, "Elu", 9),
    ("Selu<alpha = 2.0, gamma = 3.0>(x)", "float[?,?,?,?]", 18, "Elu", 9),
    ("Celu<alpha = 2.0>(x)", "float[?,?,?,?]", 18, "CeluV2", 9),
    ("Shrink<lambd = 1.0, bias = 0.25>(x)", "float[?,?,?,?]", 18, "Shrink", 9),
    ("PRelu(x, c11)", "float[?,?,?,?]", 18, "PRelu", 9),
    ("PRelu(x, v)", "float[?,?,?,?]", 18, "SelectV2", 9),
    ("IsNaN(x)", "bool[?,?,?,?]", 18, "IsNan", 9),
    ("IsInf(x)", "bool[?,?,?,?]", 18, "IsInf", 9),
    ("IsInf<detect_negative = 0>(x)", "bool[?,?,?,?]", 18, "IsPosInf", 9),
    ("IsInf<detect_positive = 0>(x)", "bool[?,?,?,?]", 18, "IsNegInf", 9),
    ("Xor(p, q)", "bool[?,?]", 18, "LogicalOr", 9),
    ("BitwiseXor(i, odd)", "int32[?,?]", 18, "BitwiseXor", 21),
    ("BitwiseNot(i)", "int32[?,?]", 18, "Invert", 21),
    ('BitShift<direction = "LEFT">(i, bits)', "int32[?,?]", 28, "LeftShift", 28),
    ('BitShift<direction = "RIGHT">(odd, i)', "int32[?,?]", 28, "RightShift", 28),
    ("Mod<fmod = 1>(x, v)", "float[?,?,?,?]", 18, "Mod", 10),
    ("Mod<fmod = 1>(i, odd)", "int32[?,?]", 18, "Mod", 9),
    ("Pow(m, i)", "float[?,?]", 18, "Pow", 9),
    ("Size(x)", "int64", 18, "Size", 9),
    ("Sum(s, s, s)", "float[?,?,?,?]", 18, "AddN", 9),
    ("Sum(x, v, z, c11)", "float[?,?,?,?]", 18, "Add", 9),
    ("Mean(x, v)", "float[?,?,?,?]", 18, "RealDiv", 9),
    ("Max(x, v, z)", "float[?,?,?,?]", 18, "Maximum", 9),
    ("Min(i, odd, bits)", "int32[?,?]", 18, "Minimum", 9),
    ("ReduceL1(x, axes)", "float[?,?,?,?]", 18, "LpNormV2", 9),
    ("ReduceL2<keepdims = 0>(h, axes)", "float16[?,?]", 18, "LpNormV2", 9),
    ("ReduceL2<keepdims = 0>(x)", "float", 13, "LpNormV2", 18),
    ("ReduceL1<noop_with_empty_axes = 1>(x)", "float[?,?,?,?]", 18, "Abs", 13),
    ("ReduceSumSquare(x, axes)", "float[?,?,?,?]", 18, "ReduceSum", 9),
    ("ReduceLogSum(x, axes)", "float[?,?,?,?]", 18, "Log", 9),
    ("ReduceLogSumExp<keepdims = 0>(x, axes)", "float[?,?]", 18, "ReduceLogSumExp", 9),
    ("LogSoftmax<axis = 1>(x)", "float[?,?,?,?]", 11, "LogSoftmaxV2", 18),
    ("LpNormalization<p = 1, axis = 1>(x)", "float[?,?,?,?]", 18, "LpNormV2", 9),
    ("InstanceNormalization(x, c, c2)", "float[?,?,?,?]", 18, "InstanceNorm", 9),
    ("GroupNormalization<num_groups = 2>(x, c, c2)", "float[?,?,?,?]", 21, "GroupNorm", 9),
    ("GroupNormalization<num_groups = 2>(h, hc, hc)", "float16[?,?,?,?]", 21, "GroupNorm", 14),
    ("GroupNormalization<num_groups = 2>(s, g, g)", "float[?,?,?,?]", 18, "InstanceNorm", 21),
    ("LayerNormalization<axis = 1>(x, c11, v)", "float[?,?,?,?]", 18, "Rsqrt", 9),
    ("Gemm<alpha = 0.5, beta = 2.0>(m, w, c)", "float[?,?]", 18, "MatMulV2", 9),
    ("Gemm<alpha = 0.5, transB = 1>(m, wt)", "float[?,?]", 18, "MatMulV2", 9),
    ("Gemm(m, w, row)", "float[?,?]", 18, "MatMulV2", 9),
    ("Gemm<transA = 1>(m, m, half)", "float[?,?]", 18, "MatMulV2", 9),
    ("Gemm<beta = 0.0>(m, w, row)", "float[?,?]", 18, "MatMulV2", 9),
    ("MatMul(x, v)", "float[?,?,?]", 18, "BatchMatMulV2", 9),
    ("MatMul(v, w)", "float[?]", 18, "BatchMatMulV2", 9),
    ("MatMul(v, v)", "float", 18, "BatchMatMulV2", 9),
    ('Einsum<equation = "abij, jk -> abik">(x, w)', "float[?,?,?,?]", 18, "BatchMatMulV2", 9),
    ('Einsum<equation = "bhqd,bhkd->bhqk">(x, z)', "float[?,?,?,?]", 18, "Einsum", 12),
    ('Einsum<equation = "...j,kj">(x, wt)', "float[?,?,?,?]", 18, "Einsum", 12),
    ('Einsum<equation = "ij,jk,k->i">(m, w, c)', "float[?]", 18, "Einsum", 12),
]


def model_of(node, result, opset, outputs="y"):
    names = node[node.rindex("(") + 1 : -1].split(", ")
    inputs = ", ".join(f"{type} {name}" for name, type in INPUTS.items() if name in names)
    results = ", ".join(f"{result} {name}" for name in outputs.split(", "))
    weights = {name: value for name, value in WEIGHTS.items() if name in names}
    return parse(f"g ({inputs}) => ({results}) {{ {outputs} = {node} }}", opset, **weights)


def inputs_of(model):
    *_, feed = feeds(model)
    if "i" in feed:
        feed["i"] = np.arange(-4, 5, dtype=np.int32).reshape(3, 3)
    if op_types(model)[0].startswith("Is"):
        feed["x"].flat[:3] = np.nan, np.inf, -np.inf
    return feed


def on_our_kernels(path, feed):
    func = main_function(files.read_graph(path))
    assert not [op.op_type for op in func.walk() if isinstance(op, OpaqueOp)]
    return execute(func, [*feed.values()])


def check(model, folder, ge_type, other_opset):
    source, text, air, result = (folder / n for n in ("a.onnx", "a.mlir", "a.air", "b.onnx"))
    onnx.save(model, source)
    feed = inputs_of(model)
    (expected,) = outputs_of(source, [feed])
    # For ONNX output, this lowering declines by itself.
    kept = "--disable-fusions=MatMulUnsqueezeSqueezeFusionPass"
    ascend_opt(source, "--fusion-pipeline=910b", kept, "-o", text)
    error_of(on_our_kernels(text, feed), expected)
    ascend_opt(text, "-o", result)
    assert len(op_types(onnx.load(result))) == 1
    error_of(outputs_of(result, [feed]), [expected])
    ascend_opt(source, f"--onnx-opset={other_opset}", "-o", result)
    error_of(outputs_of(result, [feed]), [expected])
    ascend_opt(source, "-o", air)
    assert ge_type.encode() in air.read_bytes()
    error_of(on_our_kernels(air, feed), expected)


@pytest.mark.parametrize("form", FORMS, ids=lambda form: form[0])
def test_a_form(form, tmp_path):
    check(model_of(*form[:3]), tmp_path, *form[3:])


@pytest.mark.parametrize(("op", "function"), [("Log1p", np.log1p), ("Expm1", np.expm1)])
def test_small_values_keep_their_digits_in_an_older_opset(op, function, tmp_path):
    source, result = tmp_path / "a.onnx", tmp_path / "b.onnx"
    onnx.save(model_of(f"{op}(m)", "float[?,?]", 29), source)
    ascend_opt(source, "--onnx-opset=13", "-o", result)
    feed = {"m": np.float32([[1e-10, -3e-8, 1e-3], [-1, 20, np.inf]])}
    with np.errstate(divide="ignore"):
        expected = function(feed["m"])
    for (actual,) in (on_our_kernels(source, feed), *outputs_of(result, [feed])):
        np.testing.assert_allclose(actual, expected, rtol=1e-5)


def test_layer_norm_gives_its_statistics(tmp_path):
    model = model_of("LayerNormalization(x, v)", "float[?,?,?,?]", 18, "y, mean, rstd")
    check(model, tmp_path, "Rsqrt", 13)


@pytest.mark.parametrize(
    ("node", "result", "opset", "reason"),
    [
        ("PRelu(v, c11)", "float[?,?,?]", 18, "its slope may widen the result"),
        ('Einsum<equation = "aj,jB">(m, w)', "float[?,?]", 18, "runtimes order its result"),
        ("Celu<alpha = -1.0>(x)", "float[?,?,?,?]", 18, "alpha must be positive"),
        ("ReduceL2(i)", "int32[?,?]", 13, "x must hold floats"),
    ],
)
def test_a_form_that_stays_opaque(node, result, opset, reason, tmp_path):
    onnx.save(model_of(node, result, opset), tmp_path / "a.onnx")
    ascend_opt(tmp_path / "a.onnx", "-o", tmp_path / "a.mlir")
    text = (tmp_path / "a.mlir").read_text()
    assert "ascend.opaque" in text
    assert reason in text


def test_a_vector_of_one_element_times_a_dynamic_size_needs_no_einsum(optimize):
    model = parse("g (float[2,K] x) => (float[2] y) { y = MatMul(x, v) }", 11, v=(1,))
    assert "MatMul" in op_types(optimize(model, inputs=[{"x": np.float32([[2], [3]])}]))

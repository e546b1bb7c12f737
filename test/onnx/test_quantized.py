"""Quantised models, against onnxruntime and against an evaluator of Huawei's nodes."""

from collections import Counter

import numpy as np
import onnx
import pytest

from ascend_dialect import AscendError, ops
from ascend_tools import ge, mlir, optimize
from ascend_tools import onnx as onnx_io
from ascend_tools.numerics import run
from npu_onnx import evaluate, evaluate_file
from onnx_text import op_types, parse
from shared_data import SHARED, needs_shared

RNG = np.random.default_rng(0)
F, LOW_ZERO = np.float32, np.int8(-7)


def codes(shape, dtype=np.int8, reach=None):
    low, high = reach or (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return RNG.integers(low, high + 1, shape).astype(dtype)


def qdq(node, shape, w, axis, ws, wz, z=LOW_ZERO, opset=17):
    """A node on a quantised input `d` and weight `v`. The bias `c` is in units of its sums."""
    text = f"""g (float{list(shape)} x) => (float[{",".join("?" * len(shape))}] y) {{
        q = QuantizeLinear(x, s, z)
        d = DequantizeLinear(q, s, z)
        v = DequantizeLinear<axis = {axis}>(w, ws, wz)
        {"c = DequantizeLinear<axis = 0>(b, bs)" if ", c)" in node else ""}
        y = {node}
    }}"""
    bias = {"b": codes(4, np.int32, (-999, 999)), "bs": np.resize(F(0.03) * ws, 4)}
    return parse(text, opset, s=F(0.03), z=z, w=w, ws=ws, wz=wz, **bias if ", c)" in node else {})


SCALES, ZEROS = F([0.01, 0.02, 0.005, 0.03]), np.zeros(4, np.int8)
IMAGE, U8 = (1, 4, 5, 4), np.uint8
INTEGER = {
    "padded": qdq("Conv<pads = [1,2,0,1]>(d, v, c)", IMAGE, codes((4, 4, 3, 3)), 0, SCALES, ZEROS),
    "u8 depthwise": qdq(
        'Conv<group = 4, auto_pad = "SAME_LOWER">(d, v, c)',
        *(IMAGE, codes((4, 1, 2, 2), U8), 0, SCALES, U8([0, 100, 255, 128]), U8(200)),
    ),
    "dead channel": qdq("Conv(d, v)", IMAGE, codes((4, 4, 1, 1)), 0, F([1, 2e-24, 1, 1]), ZEROS),
    "line": qdq("Conv<pads = [1,1]>(d, v)", (2, 3, 4), codes((4, 3, 3), U8), 0, F(0.1), U8(90)),
    "transposed": qdq(
        "ConvTranspose<strides = [2,2]>(d, v, c)",
        *((1, 2, 2, 2), codes((2, 4, 2, 2)), 1, SCALES, ZEROS, np.int8(0)),
    ),
    "gemm": qdq("Gemm<transB = 1>(d, v, c)", (3, 4), codes((4, 4)), 0, SCALES, ZEROS),
    "columns": qdq("MatMul(d, v)", (2, 4, 4, 4), codes((4, 4)), 1, SCALES, ZEROS),
    "activations": qdq("MatMul(d, d)", (2, 4, 4), codes(4), 0, SCALES, ZEROS),
    "weight on the left": qdq("MatMul(v, d)", (4, 3), codes((2, 4)), 0, F(0.1), np.int8(3)),
}
GRIDS = {"s": F(0.03), "z": U8(120), "ws": SCALES, "wz": U8([128] * 4), "t": F(0.19173)}
INTEGER["qlinear"] = parse(
    """g (float[1,4,5,4] x) => (float[1,4,5,4] y) {
        q = QuantizeLinear(x, s, z)
        c = QLinearConv<pads = [1,1,1,1]>(q, s, z, w, ws, wz, t, z, b)
        m = QLinearMatMul(c, t, z, k, ws, wz, t, z)
        y = DequantizeLinear(m, t, z)
    }""",
    **{"w": codes((4, 4, 3, 3), U8), "k": codes((4, 4), U8), "b": codes(4, np.int32, (-99, 99))},
    **GRIDS,
)
INTEGER["qoperator"] = parse(
    """g (float[1,4,5,4] x) => (float[1,4] y) {
        q = QuantizeLinear(x, s, z)
        a = com.microsoft.QLinearAdd(q, s, z, q, t, z, u, z)
        r = com.microsoft.QLinearLeakyRelu<alpha = 0.3>(a, u, z, t, z)
        c = com.microsoft.QLinearConcat<axis = 2>(u, z, r, t, z, q, s, z)
        p = com.microsoft.QLinearGlobalAveragePool<channels_last = 0>(c, u, z, s, z)
        f = Flatten(p)
        m = com.microsoft.QGemm<alpha = 1.0, transB = 1>(f, s, z, k, ws, wz, b, t, z)
        y = DequantizeLinear(m, t, z)
    }""",
    domains=["com.microsoft"],
    **{"k": codes((4, 4), U8), "b": codes(4, np.int32, (-999, 999)), "u": F(0.1713)},
    **GRIDS,
)
FLOAT = {
    "rows": qdq("MatMul(d, v)", (3, 4), codes((4, 4)), 0, SCALES, ZEROS),
    "transposed with a zero point": qdq(
        "ConvTranspose(d, v)", (1, 2, 2, 2), codes((2, 4, 2, 2)), 1, SCALES, ZEROS
    ),
    "16 bits": qdq("MatMul(d, v)", (3, 4), codes((4, 4)), 1, SCALES, ZEROS, np.int16(9), 21),
    "dynamic": parse(
        """g (float[1,4,5,4] x) => (float[1,4,4,4] y) {
            q, s, z = DynamicQuantizeLinear(x)
            c = ConvInteger<pads = [0,1,0,0]>(q, w, z, u)
            f = Cast<to = 1>(c)
            p, t, o = DynamicQuantizeLinear(f)
            m = MatMulInteger(p, k, o, wz)
            y = Cast<to = 1>(m)
        }""",
        **{"w": codes((4, 4, 2, 2), U8), "k": codes((4, 4), U8), "u": U8(77), "wz": GRIDS["wz"]},
    ),
}


def feeds_for(model):
    shape = [dim.dim_value for dim in model.graph.input[0].type.tensor_type.shape.dim]
    return {"x": np.random.default_rng(1).normal(size=shape).astype(F) * 2}


@pytest.fixture
def runtime(tmp_path):
    def results(model, feeds):
        onnx.save(model, tmp_path / "run.onnx")
        return onnx_io.runner(tmp_path / "run.onnx")(feeds)[0]

    return results


def assert_close(actual, expected, tolerance=1e-5):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * np.abs(expected).max())


def through_air(source, path, feeds):
    optimize(source, "910b", output=path)
    module = ge.read(path, binary=True)
    assert not any(isinstance(op, ops.OpaqueOp) for op in module.walk())
    return next(iter(run(module, feeds).values())), mlir.to_text(module)


@pytest.mark.parametrize("name", INTEGER)
def test_integer_forms_are_right_whether_or_not_atc_corrects_offsets(name, runtime, tmp_path):
    model = INTEGER[name]
    expected = runtime(model, feeds := feeds_for(model))
    written = optimize(model, "310p", output=tmp_path / "a.onnx", npu_ops=True).to_onnx()
    for corrects in (True, False):
        (y,), dtypes = evaluate(written, feeds, corrects_offsets=corrects)
        assert set(dtypes) == {"int8"}
        assert_close(y, expected)
    y, text = through_air(model, tmp_path / "a.air", feeds)
    assert "ascend_dequant" in text
    assert_close(y, expected)


@pytest.mark.parametrize("name", [*FLOAT, "qlinear"])
def test_the_float_spelling_is_standard_and_has_a_note(name, runtime, tmp_path):
    model = (INTEGER | FLOAT)[name]
    flag = "npu_ops" if name in FLOAT else "for_atc"
    result = optimize(model, "910b", output=tmp_path / "a.onnx", **{flag: True})
    onnx.checker.check_model(written := onnx.load(tmp_path / "a.onnx"), full_check=True)
    assert not any("Linear" in each or "Integer" in each for each in op_types(written))
    assert any("spelled in floats" in line for line in result.messages)
    assert_close(runtime(written, feeds := feeds_for(model)), runtime(model, feeds))


@pytest.mark.parametrize("name", ["padded", "gemm", "qlinear", "dynamic", "16 bits"])
def test_plain_output_keeps_the_nodes(name, runtime):
    model = (INTEGER | FLOAT)[name]
    result = optimize(model, "950")
    assert not any(isinstance(op, ops.OpaqueOp) for op in result.graph.walk())
    written = result.to_onnx()
    assert Counter(op_types(written)) == Counter(op_types(model))
    expected = runtime(model, feeds := feeds_for(model))
    np.testing.assert_array_equal(runtime(written, feeds), expected)
    assert_close(run(result.graph, feeds)["y"], expected)


def test_no_fusion_comes_between_a_product_and_its_qdq_ops():
    pair = "q{0} = QuantizeLinear({1}, s)\n {0} = DequantizeLinear(q{0}, s)\n"
    text = pair.format("d", "x") + pair.format("twin", "x") + pair.format("v", "w")
    for index, x in enumerate(["d", "d", "d", "twin"]):
        text += f"m{index} = MatMul({x}, v)\n a{index} = Add(m{index}, b{index})\n"
    biases = {f"b{index}": (4,) for index in range(4)}
    text = f"g (float[2,3,4] x) => (float[2,3,4] y) {{ {text} y = Sum(a0, a1, a2, a3) }}"
    model = parse(text, s=F(0.1), w=(4, 4), **biases)
    assert Counter(op_types(optimize(model, "910b").to_onnx())) == Counter(op_types(model))


def test_a_precision_mode_leaves_a_qdq_convolution_alone():
    model = INTEGER["padded"]
    written = optimize(model, "910b", precision_mode="fp16").to_onnx()
    assert Counter(op_types(written)) == Counter(op_types(model))


def test_integer_sums_are_exact_beyond_f32():
    a, b = np.full((1, 601), 255, U8), np.full((601, 1), 255, U8)
    model = parse("g (uint8[1,601] a) => (int32[1,1] y) { y = MatMulInteger(a, b) }", b=b)
    assert run(optimize(model, None).graph, {"a": a})["y"].item() == 601 * 255 * 255


def test_a_runtime_that_saturates_does_not_fail_the_check():
    text = "g (uint8[2,8] a) => (int32[2,2] y) { y = MatMulInteger(a, b) }"
    model, inputs = parse(text, b=np.full((8, 2), 127, np.int8)), {"a": np.full((2, 8), 255, U8)}
    outcome = optimize(model, "910b", for_atc=True, check_numerics=True, inputs=inputs).outcome
    assert outcome.status == "passed" or "saturates" in "".join(outcome.lines)


def test_a_code_that_flips_at_a_tie_blames_no_fusion(tmp_path):
    ties = (np.arange(80, dtype=F).reshape(IMAGE) % 5 - 2.5) * F(0.03)
    options = {"check_numerics": True, "inputs": {"x": ties}}
    outcome = optimize(INTEGER["padded"], "910b", output=tmp_path / "a.air", **options).outcome
    assert "later ops amplify the rounding" in "".join(outcome.lines)
    assert outcome.status == "unchecked"


def amct(**changes):
    """As AMCT deploys it: the biases do not hold the offsets, which ATC takes out."""
    text = """g (float[1,4,4,4] x) => (float[1,4,4,4] y) {
        q = AscendQuant<scale = 12.5, offset = -30.0, quant_bit = 8, dst_type = "INT8">(x)
        c = Conv<pads = [1,1,1,1]>(q, w, b)
        d = AscendDequant<relu_flag = 1>(c, deq)
        t = Transpose<perm = [0,2,3,1]>(d)
        u = Transpose<perm = [0,3,1,2]>(t)
        p = AscendQuant<scale = 2.0, offset = -128.0, sqrt_mode = 1>(u)
        m = MatMul(p, k)
        a = Add(m, b)
        e = AscendDequant(a, deq)
        r = AscendQuant<scale = 0.5, offset = 5.0>(e)
        y = AscendAntiQuant<scale = 2.0, offset = 5.0>(r)
    }"""
    weights = {"w": codes((4, 4, 3, 3)), "k": codes((4, 4)), "b": np.int32([100, -200, 3, 4])}
    deq = (SCALES / 7).view(np.uint32).astype(np.uint64)
    return parse(text, 11, **weights | {"deq": deq} | changes)


def test_a_file_from_amct_is_optimized_run_and_checked(runtime, tmp_path):
    model = amct()
    (expected,), _ = evaluate(model, feeds := feeds_for(model))
    result = optimize(model, "910b", output=tmp_path / "a.onnx", check_numerics=True, strict=True)
    kept = [each for each in op_types(model) if each != "Transpose"]
    assert op_types(onnx.load(tmp_path / "a.onnx")) == kept
    assert_close(evaluate_file(tmp_path / "a.onnx", feeds)[0][0], expected)
    assert_close(run(result.graph, feeds)["y"], expected)
    assert_close(through_air(model, tmp_path / "a.air", feeds)[0], expected)
    standard = optimize(model, "910b", output=tmp_path / "b.onnx", for_atc=True).to_onnx()
    onnx.checker.check_model(standard, full_check=True)
    assert_close(runtime(standard, feeds), expected)


def test_a_scale_with_a_weight_offset_stays_opaque():
    model = amct(deq=np.full(4, 3 << 40 | 0x3F800000, np.uint64))
    messages = optimize(model, None, remarks=True).messages
    assert any("AscendDequant stays opaque: its deq_scale also holds" in x for x in messages)


@pytest.mark.parametrize("suffix", ["air", "onnx"])
def test_what_atc_would_read_otherwise_is_not_written(suffix, tmp_path):
    module = mlir.parse("""
    func.func @main(%x: tensor<2x2xf32>, %w: tensor<2x2xi8>) -> tensor<2x2xi32> {
      %q = ascend.ascend_quant %x {scale = 2.0, offset = 3.0} : tensor<2x2xi8>
      %y = ascend.mat_mul_v2 %q, %w : tensor<2x2xi32>
      return %y : tensor<2x2xi32>
    }""")
    with pytest.raises(AscendError, match="has the zero_point 0, where ATC would take 3"):
        optimize(module, "910b", output=tmp_path / f"a.{suffix}", npu_ops=suffix == "onnx")


@needs_shared
def test_every_convolution_of_a_quantised_detector_is_an_integer_one(tmp_path):
    source = SHARED / "workloads/yolo_qdq17.onnx"
    feeds = dict(np.load(source.with_suffix(".npz")))
    y, text = through_air(source, tmp_path / "a.air", feeds)
    lines = [line for line in text.splitlines() if "ascend.conv2d" in line]
    assert len(lines) == 32
    assert all("xi32" in line for line in lines)
    assert_close(y, onnx_io.runner(source)(feeds)[0], 1e-2)

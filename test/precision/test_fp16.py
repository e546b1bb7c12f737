"""`--precision-mode=fp16` in files: the known faults, the interface, and fused ops' kernels."""

from pathlib import Path

import numpy as np
import onnx
import pytest

from ascend_dialect import GraphBuilder, define_op, ops
from ascend_dialect.dtypes import F16, F32
from ascend_dialect.ir.names import name_location, node_name
from ascend_dialect.ir.tensors import tensor_of
from ascend_tools import optimize
from ascend_tools.files import read_graph
from ascend_tools.numerics import run
from onnx_text import op_types, parse
from planted_faults import error_of

ROPE = """g (int64[1,4] position_ids, float[1,4,4] q) => (float[1,4,4] y)
    <float[4] inv_freq = {1.0, 0.1, 0.01, 0.001}, int64[1] last = {2}> {
    p = Cast<to = 1>(position_ids)
    column = Unsqueeze(p, last)
    angle = Mul(column, inv_freq)
    c = Cos(angle)
    y = Mul(q, c)
}"""
RMS = """g (float[1,4] x) => (float[1,4] y)
    <float two = {2.0}, float eps = {1e-5}, float[4] gamma = {1.0, 0.5, 2.0, 1.5}> {
    square = Pow(x, two)
    mean = ReduceMean<axes = [-1]>(square)
    sum = Add(mean, eps)
    root = Sqrt(sum)
    unit = Div(x, root)
    y = Mul(unit, gamma)
}"""
STEM = """g (float[1,1,64] x) => (float[1,1,62] y)
    <float[1,1,3] w = {50000, 50000, 50000}, float[1] s = {1}, float[1] b = {0}> {
    c = Conv(x, w)
    y = InstanceNormalization(c, s, b)
}"""


@pytest.mark.parametrize("suffix", ["onnx", "air", "mlir"])
@pytest.mark.parametrize(
    "text, inputs",
    [
        (ROPE, {"position_ids": np.arange(4000, 4004)[None], "q": np.ones((1, 4, 4), "f4")}),
        (RMS, {"x": np.float32([[300, -2, 1, 5]])}),
    ],
    ids=["late positions", "an outlier in a norm"],
)
def test_the_rules_cover_it(text, inputs, suffix):
    model = parse(text, 17)
    optimize(model, "910b", output=f"out.{suffix}", precision_mode="fp16")
    expected = run(optimize(model, None).graph, inputs)["y"]
    actual = run(read_graph(f"out.{suffix}"), inputs)["y"]
    assert 0 < abs(actual - expected).max() < 5e-4 * abs(expected).max()


def test_an_overflow_in_a_convolution_is_seen_and_mended():
    model = parse(STEM, 17)
    with pytest.raises(Exception, match="results differ") as caught:
        optimize(model, "910b", precision_mode="fp16", check_numerics=True)
    assert "the first op to overflow is 'ascend.conv1d'" in "".join(caught.value.outcome.lines)
    mixed = optimize(model, "910b", precision_mode="mixed", check_numerics=True)
    assert mixed.outcome.status == "passed"


def test_an_infinity_that_was_given_is_no_overflow():
    model = parse(
        "g (float[2] x) => (float[2] y) { a = Add(x, m) y = Exp(a) }", m=np.float32([0, -np.inf])
    )
    options = {"precision_mode": "fp16", "check_numerics": True, "output_format": "mlir"}
    outcome = optimize(model, None, inputs={"x": np.float32([-np.inf, 1])}, **options).outcome
    assert outcome.lines[-1] == "  no op overflows in fp16 on these inputs"


def test_onnx_has_f16_weights_and_the_same_interface_also_with_functions():
    text = """g (float[n,16] x) => (float[n,16] y) { h = my.layer(x, w) y = Relu(h) }
        <domain: "my", opset_import: ["": 18]> layer (a, b) => (c) { c = MatMul(a, b) }"""
    model = parse(text, domains=["my"], w=(16, 16))
    written = optimize(model, None, precision_mode="fp16").to_onnx()
    assert op_types(written) == ["Cast", "MatMul", "Relu", "Cast"]
    assert [each.data_type for each in written.graph.initializer] == [onnx.TensorProto.FLOAT16]
    assert (written.graph.input, written.graph.output) == (model.graph.input, model.graph.output)
    assert error_of(written, model, {"x": np.ones((2, 16), "f4")}) < 2e-3


@pytest.fixture(scope="module")
def masked_softmax():
    @define_op(targets=["910b"], dtypes=[F16])
    def half_masked_softmax(b, x, mask):
        """softmax(x + mask)"""
        return b.softmax_v2(b.add(x, mask))

    def build(is_constant):
        g = GraphBuilder()
        x, mask = g.input("x", F32, (2, 2)), g.const(np.float32([[0, -3e38], [-3e38, -3e38]]))
        if not is_constant:
            mask = g(ops.MulOp(g.input("on", F32, ()), mask))
        y = g(half_masked_softmax(x, mask))
        y.owner.location = name_location("attend")
        return g.finish(y=y)

    return build


@pytest.mark.parametrize("is_constant", [True, False])
def test_an_f16_only_kernel_gets_f16_and_a_finite_mask(masked_softmax, is_constant):
    graph = optimize(masked_softmax(is_constant), "910b", precision_mode="fp16").graph
    (op,) = (op for op in graph.walk() if op.name.endswith("masked_softmax"))
    assert [tensor_of(x).dtype for x in op.operands] == [F16, F16]
    inputs = {"x": np.zeros((2, 2), "f4")} | ({} if is_constant else {"on": np.ones((), "f4")})
    np.testing.assert_array_equal(run(graph, inputs)["y"], [[1, 0], [0.5, 0.5]])


def test_an_f16_only_kernel_that_is_kept_is_spelled_out(masked_softmax):
    Path("keep.cfg").write_text("attend")
    result = optimize(masked_softmax(True), "910b", precision_mode="fp16", keep_dtype="keep.cfg")
    found = [op for op in result.graph.walk() if isinstance(op, ops.TypedOp)]
    assert [(op.label, tensor_of(op.results[0]).dtype) for op in found] == [
        ("add", F32),
        ("softmax_v2", F32),
    ]
    assert [*map(node_name, found)] == ["attend/add", "attend"]
    assert "its kernel takes only f16, so it is spelled out" in "".join(result.messages)

"""A constant becomes an f32 property of a fused op only if f32 holds it."""

import numpy as np
import pytest
from xdsl.utils.exceptions import VerifyException

from ascend_dialect import ops
from ascend_dialect.dtypes import F64
from ascend_dialect.ir.graph import GraphBuilder
from onnx_text import op_types, parse

NORM = """g (float[1,4] x) => (float[1,4] y) {
    w = Cast<to = 11>(x) m = ReduceMean<axes = [-1]>(w) d = Sub(w, m) p = Mul(d, d)
    v = ReduceMean<axes = [-1]>(p) a = Add(v, epsilon) s = Sqrt(a) n = Div(d, s)
    y = Cast<to = 1>(n)
}"""


@pytest.mark.parametrize(("epsilon", "is_fused"), [(1e-60, False), (1e-44, False), (1e-30, True)])
def test_an_epsilon_that_underflows_is_not_fused(optimize, epsilon, is_fused):
    model = parse(NORM, 17, epsilon=np.float64(epsilon))
    result = optimize(model, inputs=[{"x": np.zeros((1, 4), "f4")}])
    assert (op_types(result) == ["LayerNormalization"]) == is_fused


@pytest.mark.parametrize("number", [1e-60, -1e-44, 1e39])
def test_no_op_takes_a_number_that_f32_lacks(number):
    x = GraphBuilder().input("x", F64, [2])
    with pytest.raises(VerifyException, match="does not fit in an f32 property"):
        ops.HardSigmoidOp(x, alpha=number)
    assert x.first_use is None

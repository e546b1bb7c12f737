"""The fusions that wait for the precision are checked and counted like the others."""

import numpy as np
import pytest

from ascend_dialect import ops
from ascend_dialect.dtypes import F16
from ascend_passes import Fusion, Stage
from ascend_tools import optimize
from ascend_tools.optimizer.checks import CheckError
from onnx_text import parse

CONVOLUTIONS = """g (float[1,16,2,2] x) => (float[1,16,2,2] y) {
    a = Conv(x, w) b = Relu(a) c = Conv(b, w) y = Relu(c)
}"""
CHECKED = {"precision_mode": "fp16", "check_numerics": True, "output_format": "air"}


class HalfExpIsTanh(Fusion):
    """A wrong fusion that only a lowered graph shows."""

    name = "HalfExpIsTanh"
    stage = Stage.LOWER
    root = ops.ExpOp

    def rewrite(self, op, build):
        return build(ops.TanhOp(op.x)) if build.tensor(op.x).dtype is F16 else None


def exp(**options):
    model = parse("g (float[8] x) => (float[8] y) { y = Exp(x) }")
    inputs = {"x": np.linspace(-2, 2, 8, dtype="f4")}
    return optimize(model, "910b", load_fusions=[HalfExpIsTanh], inputs=inputs, **options)


@pytest.mark.parametrize("limit, count", [(None, "2 rewrites"), (1, "1 rewrite")])
def test_they_are_counted(limit, count):
    model = parse(CONVOLUTIONS, w=(16, 16, 1, 1))
    result = optimize(model, "950", max_rewrites=limit, **CHECKED)
    assert result.outcome.lines[0].endswith(f"with {count} checked")


def test_a_wrong_one_is_blamed():
    with pytest.raises(CheckError) as caught:
        exp(**CHECKED)
    assert caught.value.outcome.blamed == "HalfExpIsTanh"


def test_one_that_spares_an_overflow_is_not_blamed():
    model = parse("g (float[2,16] x) => (float[2,16] y) { y = MatMul(x, w) }", w=(16, 16))
    result = optimize(model, "310p", inputs={"x": np.full((2, 16), 6e4, "f4")}, **CHECKED)
    assert result.outcome.status == "passed"
    assert "1 only through the results" in result.outcome.lines[0]


@pytest.mark.parametrize("format", ["mlir", "onnx"])
def test_the_tolerance_of_mixed_holds_after_them(format):
    graph = exp(precision_mode="mixed", output_format=format).graph
    assert [op.name for op in graph.walk() if isinstance(op, ops.TypedOp)] == ["ascend.exp"]

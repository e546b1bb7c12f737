"""A built-in op has three parts: its declaration, its ONNX entry and its GE entry."""

import inspect

import pytest

from ascend_dialect import Ascend, ops
from ascend_dialect.ops.custom import custom_ops
from ascend_dialect.ops.fused import FusedOp
from ascend_tools.ge.ops.table import BY_OP, LOWERINGS
from ascend_tools.onnx.ops.table import WRITERS

TYPED = [op for op in Ascend.operations if issubclass(op, ops.TypedOp) and op not in custom_ops()]
every_op = pytest.mark.parametrize("op", TYPED, ids=lambda op: op.name)
EXPANDED_FOR_GE = """
    attention
    float_status gemm layer_normalization logical_xor lp_normalization max_n mean_n min_n
    conv_integer dequantize_linear dynamic_quantize_linear mat_mul_integer q_linear_conv
    q_linear_mat_mul quantize_linear
    reduce_log_sum reduce_sum_square rotary_embedding thresholded_relu
"""


def defines(op, method, *bases):
    return all(getattr(op, method) is not getattr(base, method) for base in bases)


@every_op
def test_the_declaration(op):
    assert getattr(ops, op.__name__, None) is op, "import its module in ops/__init__.py"
    assert inspect.getdoc(op) != inspect.getdoc(ops.TypedOp), "it needs a docstring"
    assert op.targets(), "it needs a `Kernel` trait that lists its targets"
    assert defines(op, "infer", ops.TypedOp), "it needs a shape rule, `infer`"
    if issubclass(op, FusedOp):
        assert defines(op, "expand", FusedOp), "it needs an expansion, `expand`"
        return
    assert defines(op, "compute", ops.TypedOp), "it needs a numpy function, `compute`"
    for base, method in ((ops.ElementwiseOp, "formula"), (ops.ReductionOp, "reduce")):
        if op.compute is base.compute:
            assert defines(op, method, base), f"it needs a numpy function, `{method}`"


@every_op
def test_the_onnx_entry(op):
    assert op in WRITERS or issubclass(op, FusedOp), "it needs an entry in ascend_tools/onnx/ops"


@every_op
def test_the_ge_entry(op):
    is_absent_from_cann = op.name.removeprefix("ascend.") in EXPANDED_FOR_GE.split()
    has_entry = op in BY_OP or op in LOWERINGS
    assert has_entry != is_absent_from_cann, "it needs an entry in ascend_tools/ge/ops"

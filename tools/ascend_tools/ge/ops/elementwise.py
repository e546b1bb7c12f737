"""Arithmetic, logic, activations and casts."""

from functools import partial

import numpy as np
from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops.checks import may_widen
from ascend_dialect.ops.fused import Body
from ascend_dialect.ops.structure import const_of
from ascend_tools.ge.ops.table import (
    OPERAND_COUNT,
    Implied,
    Tolerated,
    lowers,
    prototype,
    result_dtype,
    same_names,
)


def _is_float(op: ops.TypedOp) -> bool:
    return op.requested.dtype.is_float


_elementwise = partial(same_names, takes_any_origin=True)

_elementwise("Identity Neg Abs Sqrt Rsqrt Reciprocal Sin Cos Tanh Erf Floor Ceil")
_elementwise("Tan Sinh Cosh Asin Acos Atan Asinh Acosh Atanh Expm1 Log1p Sign")
_elementwise("Round", "x", "y", {"decimals": 0})
prototype("Rint", ops.RoundOp, takes_any_origin=True)
_elementwise("LogicalNot IsFinite IsNan IsInf IsPosInf IsNegInf Invert")
_elementwise("Exp Log", "x", "y", {"base": -1.0, "scale": 1.0, "shift": 0.0})
_elementwise("Relu Sigmoid HardSwish LeakyRelu Swish FastGelu Gelu GeluV2")
_elementwise("Selu CeluV2 Softplus Softsign Mish")
_elementwise("Elu", "x", "y", {"input_scale": 1.0})
_elementwise("Shrink", "input_x", "output_y")
_elementwise("HardSigmoid", "input_x", "output_y")
_elementwise("Add Sub Mul Mod FloorMod Maximum Minimum LogicalAnd LogicalOr", "x1 x2")
prototype("TruncateMod", ops.ModOp, "x1 x2", takes_any_origin=True)
_elementwise("BitwiseAnd BitwiseOr BitwiseXor", "x1 x2")
_elementwise("Equal Less LessEqual Greater GreaterEqual", "x1 x2")
_elementwise("RealDiv", "x1 x2", when=_is_float)
prototype(
    "TruncateDiv", ops.RealDivOp, "x1 x2", when=lambda op: not _is_float(op), takes_any_origin=True
)
prototype(  # Caffe's sum.
    "Eltwise",
    ops.AddOp,
    "x*",
    "y",
    {"N": 2, "mode": 1, "coeff": Tolerated([(), (1.0, 1.0)])},
    takes_any_origin=True,
)
_elementwise("SelectV2", "condition then else", "result")
_elementwise("ClipByValue", "x clip_value_min clip_value_max")
_elementwise("Cast", "x", "y", {"dst_type": Implied(result_dtype)}, dtype_attribute="dst_type")
_elementwise("CastLike", "x target")


def _has_one_dtype(op: ops.PowOp) -> bool:
    return tensor_of(op.x1).dtype is tensor_of(op.x2).dtype


_elementwise("Pow", "x1 x2", when=_has_one_dtype)


@lowers(ops.PowOp)
def _pow(op: ops.PowOp, b: Body) -> SSAValue | None:
    if _has_one_dtype(op):
        return None
    return b.cast(b.pow(*(b.cast(x, op.common_dtype) for x in op.operands)), op.requested.dtype)


def _have_one_shape(op: ops.AddNOp) -> bool:
    return len({x.type for x in op.xs}) == 1 and tensor_of(op.xs[0]).static_shape is not None


_elementwise("AddN", "x*", "y", OPERAND_COUNT, _have_one_shape)
prototype(
    "AccumulateNV2", ops.AddNOp, "x*", "y", OPERAND_COUNT, _have_one_shape, takes_any_origin=True
)


def _is_per_channel(op: ops.PReluOp) -> bool:
    """GE's kernels lay the weight along the channels or broadcast it. Here both agree."""
    x, weight = tensor_of(op.x), tensor_of(op.weight)
    if not x.dtype.is_float or None in (x.rank, weight.rank) or may_widen(weight, x):
        return False
    rank, own = x.rank or 0, weight.shape or ()
    is_second = ((1,) * rank + own)[-rank:][1:2] == (weight.size,)
    return weight.size == 1 or (is_second and x.layout.axes(rank).startswith("NC"))


same_names("PRelu", "x weight", when=_is_per_channel)
_elementwise("LeftShift RightShift", "x y", "z")


@lowers(ops.LeftShiftOp)
@lowers(ops.RightShiftOp)
def _shift(op: ops.BinaryOp, b: Body) -> SSAValue | None:
    """GE does not say what a count that is out of range gives."""
    dtype, const = op.requested.dtype, const_of(op.x2)
    last = 8 * dtype.size - 1
    if const and np.all((const.array() >= 0) & (const.array() <= last)):
        return None
    count = b.minimum(b.maximum(op.x2, 0), last)
    is_left = isinstance(op, ops.LeftShiftOp)
    rest = b.right_shift(op.x1, last) if dtype.min and not is_left else 0
    return b.select_v2(b.equal(count, op.x2), b(type(op)(op.x1, count)), rest)

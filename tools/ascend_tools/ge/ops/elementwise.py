"""Arithmetic, logic, activations and casts."""

from functools import partial

from ascend_dialect import ops
from ascend_tools.ge.ops.table import (
    Implied,
    Tolerated,
    prototype,
    result_dtype,
    same_names,
)


def _is_float(op: ops.TypedOp) -> bool:
    return op.requested.dtype.is_float


_elementwise = partial(same_names, takes_any_origin=True)

_elementwise("Identity Neg Abs Sqrt Rsqrt Reciprocal Sin Cos Tanh Erf Floor Ceil")
_elementwise("LogicalNot IsFinite")
_elementwise("Exp Log", "x", "y", {"base": -1.0, "scale": 1.0, "shift": 0.0})
_elementwise("Relu Sigmoid HardSwish LeakyRelu Swish FastGelu Gelu GeluV2")
_elementwise("HardSigmoid", "input_x", "output_y")
_elementwise("Add Sub Mul FloorMod Pow Maximum Minimum LogicalAnd LogicalOr", "x1 x2")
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

"""Ops on the bits of integers, and exclusive or."""

import numpy as np
from xdsl.ir import SSAValue
from xdsl.irdl import traits_def

from ascend_dialect.errors import check
from ascend_dialect.ir.tensors import Tensor
from ascend_dialect.ops.checks import check_same_dtype
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.elementwise import BinaryOp, LogicalOp, broadcast_tensors, plain_function
from ascend_dialect.ops.fused import COMPOSITE, Body, FusedOp
from ascend_dialect.ops.traits import Commutative
from ascend_dialect.ops.unary import UnaryOp


def _on_bits(first: Tensor, *others: Tensor) -> Tensor:
    check(first.dtype.is_int, f"needs integers, not {first.dtype}")
    check_same_dtype(first, *others)
    return broadcast_tensors(first.dtype, first, *others)


class _BitwiseOp(BinaryOp):
    def infer(self, x1: Tensor, x2: Tensor) -> Tensor:
        return _on_bits(x1, x2)


@ascend_op
class BitwiseAndOp(_BitwiseOp):
    """x1 & x2"""

    name = "ascend.bitwise_and"
    traits = traits_def(Commutative())
    formula = plain_function(np.bitwise_and)


@ascend_op
class BitwiseOrOp(_BitwiseOp):
    """x1 | x2"""

    name = "ascend.bitwise_or"
    traits = traits_def(Commutative())
    formula = plain_function(np.bitwise_or)


@ascend_op
class BitwiseXorOp(_BitwiseOp):
    """x1 ^ x2"""

    name = "ascend.bitwise_xor"
    traits = traits_def(Commutative())
    formula = plain_function(np.bitwise_xor)


@ascend_op
class LeftShiftOp(_BitwiseOp):
    """x1 << x2. A count that is negative, or the width or more, shifts all bits out."""

    name = "ascend.left_shift"
    formula = plain_function(np.left_shift)


@ascend_op
class RightShiftOp(_BitwiseOp):
    """x1 >> x2, which keeps the sign. Counts out of range are as for `left_shift`."""

    name = "ascend.right_shift"
    formula = plain_function(np.right_shift)


@ascend_op
class InvertOp(UnaryOp):
    """~x"""

    name = "ascend.invert"
    formula = plain_function(np.invert)

    def infer(self, x: Tensor) -> Tensor:
        return _on_bits(x)


@ascend_op
class LogicalXorOp(FusedOp, LogicalOp):
    """x1 or x2, but not both."""

    name = "ascend.logical_xor"
    traits = traits_def(Commutative(), COMPOSITE)

    def infer(self, x1: Tensor, x2: Tensor) -> Tensor:
        return LogicalOp.infer(self, x1, x2)

    def expand(self, b: Body, x1: SSAValue, x2: SSAValue) -> SSAValue:
        return b.logical_and(b.logical_or(x1, x2), b.logical_not(b.logical_and(x1, x2)))

"""Elementwise ops on any number of tensors, which broadcast."""

from collections.abc import Sequence
from functools import reduce

from xdsl.ir import SSAValue
from xdsl.irdl import traits_def

from ascend_dialect.errors import check
from ascend_dialect.ir.tensors import Tensor, tensor_of
from ascend_dialect.ops.checks import check_float, check_number, check_same_dtype
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.elementwise import ElementwiseOp, broadcast_tensors
from ascend_dialect.ops.fused import COMPOSITE, Body, FusedOp
from ascend_dialect.ops.operands import variadic_operand
from ascend_dialect.ops.traits import KeepsSmall


class _VariadicOp(FusedOp, ElementwiseOp):
    xs = variadic_operand()
    traits = traits_def(KeepsSmall(), COMPOSITE)

    def infer(self, *xs: Tensor) -> Tensor:
        check(len(xs) >= 2, "needs two operands or more")
        check_number(xs[0])
        check_same_dtype(*xs)
        return broadcast_tensors(xs[0].dtype, *xs)


@ascend_op
class AddNOp(_VariadicOp):
    """The sum of the operands, from the first to the last."""

    name = "ascend.add_n"

    def expand(self, b: Body, *xs: SSAValue) -> SSAValue:
        return b.cast(reduce(b.add, map(b.widen, xs)), tensor_of(xs[0]).dtype)


@ascend_op
class MeanNOp(_VariadicOp):
    """The mean of the operands."""

    name = "ascend.mean_n"

    def infer(self, *xs: Tensor) -> Tensor:
        check_float(y := super().infer(*xs))
        return y

    def expand(self, b: Body, *xs: SSAValue) -> SSAValue:
        return b.cast(b.real_div(b.add_n(*map(b.widen, xs)), len(xs)), tensor_of(xs[0]).dtype)


@ascend_op
class MaxNOp(_VariadicOp):
    """The `maximum` of all operands."""

    name = "ascend.max_n"

    def expand(self, b: Body, *xs: SSAValue) -> SSAValue:
        return reduce(b.maximum, xs)

    def bounds(self) -> tuple[Sequence[int], Sequence[int]]:
        return range(len(self.xs)), ()


@ascend_op
class MinNOp(_VariadicOp):
    """The `minimum` of all operands."""

    name = "ascend.min_n"

    def expand(self, b: Body, *xs: SSAValue) -> SSAValue:
        return reduce(b.minimum, xs)

    def bounds(self) -> tuple[Sequence[int], Sequence[int]]:
        return (), range(len(self.xs))

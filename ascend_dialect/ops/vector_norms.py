"""Sums of a function of the elements: vector norms, and logarithms of sums."""

from collections.abc import Callable, Sequence
from typing import Any

from xdsl.ir import SSAValue
from xdsl.irdl import result_def, traits_def

from ascend_dialect.errors import check
from ascend_dialect.ir.dims import normal_axes, normal_axis
from ascend_dialect.ir.tensors import Tensor, tensor_of
from ascend_dialect.ops.checks import check_float
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.fused import COMPOSITE, Body, FusedOp
from ascend_dialect.ops.operands import operand
from ascend_dialect.ops.properties import flag, integer, ints, number
from ascend_dialect.ops.reductions import ArithmeticReductionOp, reduced
from ascend_dialect.ops.traits import AnyAxisOrder, BoundedResult


class _SumOp(FusedOp, ArithmeticReductionOp):
    """Over no axes, each element is a sum of its own."""

    traits = traits_def(COMPOSITE)

    def infer(self, x: Tensor, axes: Tensor) -> Tensor:
        return ArithmeticReductionOp.infer(self, x, axes)

    def of(self, b: Body, x: SSAValue, over: Callable[..., SSAValue]) -> SSAValue:
        """The result for a wide x. `over(b.reduce_sum, y)` sums y over the op's axes."""
        raise NotImplementedError

    def expand(self, b: Body, x: SSAValue, axes: SSAValue) -> SSAValue:
        def over(reduce: Any, y: SSAValue, keep_dims: bool = self.keep_dims) -> SSAValue:
            noop = self.noop_with_empty_axes
            return reduce(y, axes, keep_dims=keep_dims, noop_with_empty_axes=noop)

        return b.cast(self.of(b, b.widen(x), over), tensor_of(x).dtype)


class _FloatSumOp(_SumOp):
    def infer(self, x: Tensor, axes: Tensor) -> Tensor:
        check_float(x)
        return super().infer(x, axes)


@ascend_op
class ReduceL1Op(_SumOp):
    """The sum of abs(x) over `axes`."""

    name = "ascend.reduce_l1"

    def of(self, b: Body, x: SSAValue, over: Callable[..., SSAValue]) -> SSAValue:
        return over(b.reduce_sum, b.abs(x))


@ascend_op
class ReduceSumSquareOp(_SumOp):
    """The sum of x * x over `axes`."""

    name = "ascend.reduce_sum_square"

    def of(self, b: Body, x: SSAValue, over: Callable[..., SSAValue]) -> SSAValue:
        return over(b.reduce_sum, b.mul(x, x))


@ascend_op
class ReduceL2Op(_FloatSumOp):
    """The square root of the sum of x * x over `axes`."""

    name = "ascend.reduce_l2"

    def of(self, b: Body, x: SSAValue, over: Callable[..., SSAValue]) -> SSAValue:
        return b.sqrt(over(b.reduce_sum, b.mul(x, x)))


@ascend_op
class ReduceLogSumOp(_FloatSumOp):
    """The logarithm of the sum over `axes`."""

    name = "ascend.reduce_log_sum"
    traits = traits_def(BoundedResult())

    def of(self, b: Body, x: SSAValue, over: Callable[..., SSAValue]) -> SSAValue:
        return b.log(over(b.reduce_sum, x))

    def magnified(self) -> Sequence[SSAValue]:
        return [self.x]


@ascend_op
class ReduceLogSumExpOp(_FloatSumOp):
    """The logarithm of the sum of exp(x) over `axes`, which does not overflow."""

    name = "ascend.reduce_log_sum_exp"

    def of(self, b: Body, x: SSAValue, over: Callable[..., SSAValue]) -> SSAValue:
        top = over(b.reduce_max, x, keep_dims=True)
        top = b.select_v2(b.is_finite(top), top, 0)
        return b.add(b.log(over(b.reduce_sum, b.exp(b.sub(x, top)))), over(b.reduce_max, top))


def _check_order(x: Tensor, p: float) -> None:
    check_float(x)
    check(p in (1, 2), "p must be 1 or 2")


def _norm(b: Body, x: SSAValue, p: float, axes: Sequence[int], keep_dims: bool) -> SSAValue:
    reduce = b.reduce_l1 if p == 1 else b.reduce_l2
    return reduce(x, list(axes), keep_dims=keep_dims, noop_with_empty_axes=False)


@ascend_op
class LpNormV2Op(FusedOp):
    """`reduce_l1` or `reduce_l2`, as `p` says, but at least `epsilon`. Empty axes mean all."""

    name = "ascend.lp_norm_v2"
    x = operand()
    y = result_def()
    p = number(2.0)
    axes = ints(())
    keepdim = flag(False)
    epsilon = number(1e-12)
    traits = traits_def(COMPOSITE)

    def infer(self, x: Tensor) -> Tensor:
        _check_order(x, self.p)
        if x.rank is None:
            return x
        return reduced(x, normal_axes(self.axes, x.rank) or range(x.rank), self.keepdim)

    def expand(self, b: Body, x: SSAValue) -> SSAValue:
        y = _norm(b, x, self.p, self.axes, self.keepdim)
        return b.maximum(y, self.epsilon) if self.epsilon > 0 else y


@ascend_op
class LpNormalizationOp(FusedOp):
    """x over its norm of order `p` along `axis`, or 0 where that is 0."""

    name = "ascend.lp_normalization"
    x = operand()
    y = result_def()
    p = integer(2)
    axis = integer(-1)
    traits = traits_def(BoundedResult(), AnyAxisOrder("axis"), COMPOSITE)

    def infer(self, x: Tensor) -> Tensor:
        _check_order(x, self.p)
        if x.rank is not None:
            normal_axis(self.axis, x.rank)
        return x

    def expand(self, b: Body, x: SSAValue) -> SSAValue:
        norm = _norm(b, y := b.widen(x), self.p, [self.axis], keep_dims=True)
        return b.cast(b.select_v2(b.equal(norm, 0), 0, b.real_div(y, norm)), tensor_of(x).dtype)

    def magnified(self) -> Sequence[SSAValue]:
        return [self.x]

"""Ops that sum up a tensor: reductions over axes, histograms, and the overflow flag."""

from collections.abc import Sequence
from typing import ClassVar

from xdsl.irdl import operand_def, result_def

from ascend_dialect.dtypes import BF16, BOOL, F16, F32, F64, I32, OPAQUE
from ascend_dialect.errors import check
from ascend_dialect.ir.dims import normal_axes
from ascend_dialect.ir.tensors import Tensor, unknown_shape
from ascend_dialect.ops.base import (
    TypedOp,
    ascend_op,
    check_float,
    check_index_list,
    check_number,
    check_one_element,
    check_same_dtype,
)
from ascend_dialect.ops.properties import flag, integer, number, optional_dtype


def _reduced(x: Tensor, axes: Sequence[int], keep_dims: bool) -> Tensor:
    assert x.shape is not None
    if keep_dims:
        return x.with_shape(1 if axis in axes else dim for axis, dim in enumerate(x.shape))
    return Tensor(x.dtype, tuple(dim for axis, dim in enumerate(x.shape) if axis not in axes))


class ReductionOp(TypedOp):
    x = operand_def()
    axes = operand_def()
    y = result_def()
    keep_dims = flag(False)
    TAKES_BLOCKED: ClassVar[bool] = True

    @property
    def empty_means_all(self) -> bool:
        return True

    def reduced_axes(self, axes: Sequence[int], rank: int) -> tuple[int, ...]:
        """The axes that go, sorted and non-negative, when the operand holds `axes`."""
        if not axes and self.empty_means_all:
            return tuple(range(rank))
        return tuple(sorted(normal_axes(axes, rank)))

    def infer(self, x: Tensor, axes: Tensor) -> Tensor:
        check_index_list(axes, "axes")
        listed, count = () if axes.size == 0 else axes.ints, axes.size
        if x.rank is None:
            is_scalar = listed == () and self.empty_means_all and not self.keep_dims
            return x.with_shape(() if is_scalar else None)
        if listed is not None:
            return _reduced(x, self.reduced_axes(listed, x.rank), self.keep_dims)
        check(not isinstance(count, int) or count <= x.rank, "there are more axes than x has")
        if self.keep_dims:
            return x.with_shape(unknown_shape(x.rank))
        return Tensor(x.dtype, unknown_shape(x.rank - count) if isinstance(count, int) else None)


class NumericReductionOp(ReductionOp):
    noop_with_empty_axes = flag(True)

    @property
    def empty_means_all(self) -> bool:
        return not self.noop_with_empty_axes

    def infer(self, x: Tensor, axes: Tensor) -> Tensor:
        check_number(x)
        return super().infer(x, axes)


@ascend_op
class ReduceMeanOp(NumericReductionOp):
    """The mean over `axes`. An integer mean truncates."""

    name = "ascend.reduce_mean"


@ascend_op
class ReduceMeanWithCastOp(NumericReductionOp):
    """The mean over `axes` of x cast to `dtype`, if that is given."""

    name = "ascend.reduce_mean_with_cast"
    dtype = optional_dtype()

    def infer(self, x: Tensor, axes: Tensor) -> Tensor:
        check(self.dtype is not OPAQUE, "dtype is not a modelled element type")
        return super().infer(x.with_dtype(self.dtype or x.dtype), axes)


@ascend_op
class ReduceSumOp(NumericReductionOp):
    """The sum over `axes`."""

    name = "ascend.reduce_sum"


@ascend_op
class ReduceProdOp(NumericReductionOp):
    """The product over `axes`."""

    name = "ascend.reduce_prod"


@ascend_op
class ReduceMaxOp(NumericReductionOp):
    """The largest element over `axes`."""

    name = "ascend.reduce_max"


@ascend_op
class ReduceMinOp(NumericReductionOp):
    """The smallest element over `axes`."""

    name = "ascend.reduce_min"


@ascend_op
class ReduceAllOp(ReductionOp):
    """Whether no element over `axes` is zero. Empty axes mean all."""

    name = "ascend.reduce_all"

    def infer(self, x: Tensor, axes: Tensor) -> Tensor:
        check(not x.dtype.is_int, "x must hold i1 or floats")
        return super().infer(x.with_dtype(BOOL), axes)


def spatial_axes(x: Tensor) -> list[int]:
    """All axes but batch and channel."""
    return [axis for axis, name in enumerate(x.layout.axes(x.rank or 0)) if name not in "NC"]


@ascend_op
class GlobalAveragePoolOp(TypedOp):
    """The mean over the spatial axes, which stay as 1."""

    name = "ascend.global_average_pool"
    x = operand_def()
    y = result_def()
    TAKES_BLOCKED: ClassVar[bool] = True

    def infer(self, x: Tensor) -> Tensor:
        check_float(x)
        return x if x.shape is None else _reduced(x, spatial_axes(x), keep_dims=True)


class _Histogram(TypedOp):
    y = result_def()
    bins = integer(100)
    TAKES_BLOCKED: ClassVar[bool] = True

    def counts(self, x: Tensor) -> Tensor:
        check_number(x)
        check_number(self.requested, "the result")
        check(self.bins > 0, "bins must be positive")
        return Tensor(self.requested.dtype, (self.bins,))


@ascend_op
class HistogramOp(_Histogram):
    """Counts in equal bins over [min, max], or over the data's own range if min = max."""

    name = "ascend.histogram"
    x = operand_def()
    min = number(0.0)
    max = number(0.0)

    def infer(self, x: Tensor) -> Tensor:
        check(self.min <= self.max, "min must not be above max")
        check(self.min >= F32.min and self.max <= F32.max, "min and max must be finite")
        return self.counts(x)


@ascend_op
class HistogramV2Op(_Histogram):
    """`histogram`, with the bounds as operands of x's dtype."""

    name = "ascend.histogram_v2"
    x = operand_def()
    min = operand_def()
    max = operand_def()

    def infer(self, x: Tensor, low: Tensor, high: Tensor) -> Tensor:
        check_same_dtype(x, low, high)
        check_one_element(low, "min")
        check_one_element(high, "max")
        check(self.requested.dtype in (I32, F32), "the result must hold i32 or f32")
        return self.counts(x)


@ascend_op
class FloatStatusOp(TypedOp):
    """1.0 if any element is NaN or infinite, and otherwise 0.0, as one f32 of any rank."""

    name = "ascend.float_status"
    x = operand_def()
    y = result_def()
    TAKES_BLOCKED: ClassVar[bool] = True

    def infer(self, x: Tensor) -> Tensor:
        check(x.dtype in (F16, BF16, F32, F64), "x must hold f16, bf16, f32 or f64")
        result = self.requested
        check(not result.layout.is_blocked, "the result needs a plain format")
        return Tensor(F32, (1,) * (1 if result.rank is None else result.rank), result.layout)

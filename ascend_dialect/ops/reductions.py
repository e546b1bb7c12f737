"""Ops that sum up a tensor: reductions over axes, histograms, and the overflow flag."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from xdsl.ir import SSAValue
from xdsl.irdl import result_def, traits_def

from ascend_dialect.dtypes import BF16, BOOL, F16, F32, F64, I32, OPAQUE
from ascend_dialect.errors import check
from ascend_dialect.formats import plain
from ascend_dialect.ir.dims import normal_axes
from ascend_dialect.ir.tensors import Array, Tensor, layout_of, tensor_of, unknown_shape
from ascend_dialect.ops.base import TypedOp
from ascend_dialect.ops.checks import (
    check_float,
    check_index_list,
    check_number,
    check_one_element,
    check_same_dtype,
)
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.fused import Body, FusedOp
from ascend_dialect.ops.operands import operand
from ascend_dialect.ops.properties import flag, integer, number, optional_dtype
from ascend_dialect.ops.traits import (
    AnyAxisOrder,
    Kernel,
    KernelTables,
    Role,
)
from ascend_dialect.reference.arithmetic import (
    cast,
    extremes,
    indices,
    mean,
    wide,
    widest,
)


def reduced(x: Tensor, axes: Sequence[int], keep_dims: bool) -> Tensor:
    assert x.shape is not None
    if keep_dims:
        return x.with_shape(1 if axis in axes else dim for axis, dim in enumerate(x.shape))
    return Tensor(x.dtype, tuple(dim for axis, dim in enumerate(x.shape) if axis not in axes))


class ReductionOp(TypedOp):
    x = operand()
    axes = operand(Role.AXES)
    y = result_def()
    keep_dims = flag(False)
    TAKES_BLOCKED: ClassVar[bool] = True
    traits = traits_def(AnyAxisOrder())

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
            return reduced(x, self.reduced_axes(listed, x.rank), self.keep_dims)
        check(not isinstance(count, int) or count <= x.rank, "there are more axes than x has")
        if self.keep_dims:
            return x.with_unknown_dims()
        return Tensor(x.dtype, unknown_shape(x.rank - count) if isinstance(count, int) else None)

    def reduce(self, x: Array, axes: tuple[int, ...]) -> Array:
        raise NotImplementedError

    def compute(self, x: Array, axes: Array) -> Array:
        return self.reduce(x, self.reduced_axes(indices(axes), x.ndim))


class ArithmeticReductionOp(ReductionOp):
    noop_with_empty_axes = flag(True)

    @property
    def empty_means_all(self) -> bool:
        return not self.noop_with_empty_axes

    def infer(self, x: Tensor, axes: Tensor) -> Tensor:
        check_number(x)
        return super().infer(x, axes)


class NumericReductionOp(ArithmeticReductionOp):
    """A reduction that, over no axes, gives x."""


@ascend_op
class ReduceMeanOp(NumericReductionOp):
    """The mean over `axes`. An integer mean truncates."""

    name = "ascend.reduce_mean"
    traits = traits_def(KernelTables("ReduceMeanD", "ReduceMean"))

    def reduce(self, x: Array, axes: tuple[int, ...]) -> Array:
        return mean(x, axes, self.keep_dims)


@ascend_op
class ReduceMeanWithCastOp(NumericReductionOp):
    """The mean over `axes` of x cast to `dtype`, if that is given."""

    name = "ascend.reduce_mean_with_cast"
    dtype = optional_dtype()

    def infer(self, x: Tensor, axes: Tensor) -> Tensor:
        check(self.dtype is not OPAQUE, "dtype is not a modelled element type")
        return super().infer(x.with_dtype(self.dtype or x.dtype), axes)

    def reduce(self, x: Array, axes: tuple[int, ...]) -> Array:
        return mean(cast(x, self.requested.dtype), axes, self.keep_dims)


@ascend_op
class ReduceSumOp(NumericReductionOp):
    """The sum over `axes`."""

    name = "ascend.reduce_sum"

    def reduce(self, x: Array, axes: tuple[int, ...]) -> Array:
        return np.sum(widest(x), axes, keepdims=self.keep_dims) if axes else x


@ascend_op
class ReduceProdOp(NumericReductionOp):
    """The product over `axes`."""

    name = "ascend.reduce_prod"

    def reduce(self, x: Array, axes: tuple[int, ...]) -> Array:
        return np.prod(widest(x), axes, keepdims=self.keep_dims) if axes else x


@ascend_op
class ReduceMaxOp(NumericReductionOp):
    """The largest element over `axes`."""

    name = "ascend.reduce_max"

    def reduce(self, x: Array, axes: tuple[int, ...]) -> Array:
        return np.max(wide(x), axes, keepdims=self.keep_dims, initial=extremes(x)[0])


@ascend_op
class ReduceMinOp(NumericReductionOp):
    """The smallest element over `axes`."""

    name = "ascend.reduce_min"

    def reduce(self, x: Array, axes: tuple[int, ...]) -> Array:
        return np.min(wide(x), axes, keepdims=self.keep_dims, initial=extremes(x)[1])


@ascend_op
class ReduceAllOp(ReductionOp):
    """Whether no element over `axes` is zero. Empty axes mean all."""

    name = "ascend.reduce_all"

    def infer(self, x: Tensor, axes: Tensor) -> Tensor:
        check(not x.dtype.is_int, "x must hold i1 or floats")
        return super().infer(x.with_dtype(BOOL), axes)

    def reduce(self, x: Array, axes: tuple[int, ...]) -> Array:
        return np.asarray(np.all(wide(x) != 0, axes, keepdims=self.keep_dims))


def spatial_axes(x: Tensor) -> list[int]:
    """All axes but batch and channel."""
    return [axis for axis, name in enumerate(x.layout.axes(x.rank or 0)) if name not in "NC"]


@ascend_op
class GlobalAveragePoolOp(TypedOp):
    """The mean over the spatial axes, which stay as 1."""

    name = "ascend.global_average_pool"
    x = operand()
    y = result_def()
    TAKES_BLOCKED: ClassVar[bool] = True
    traits = traits_def(KernelTables("ReduceMeanD", "ReduceMean"))

    def infer(self, x: Tensor) -> Tensor:
        check_float(x)
        return x if x.shape is None else reduced(x, spatial_axes(x), keep_dims=True)

    def compute(self, x: Array) -> Array:
        return mean(x, spatial_axes(tensor_of(self.x).with_shape(x.shape)))


class _Histogram(TypedOp):
    y = result_def()
    bins = integer(100)
    TAKES_BLOCKED: ClassVar[bool] = True

    def counts(self, x: Tensor) -> Tensor:
        check_number(x)
        check_number(self.requested, "the result")
        check(self.bins > 0, "bins must be positive")
        return Tensor(self.requested.dtype, (self.bins,))

    def count(self, x: Array, low: float, high: float) -> Array:
        values = x.astype(np.float64).reshape(-1)
        if low == high and (finite := values[np.isfinite(values)]).size:
            low, high = finite.min(), finite.max()
        if low == high:
            low, high = low - 1, high + 1
        values = values[(values >= low) & (values <= high)]
        bins = np.nan_to_num((values - low) * self.bins / (high - low)).astype(np.int64)
        return np.bincount(np.clip(bins, 0, self.bins - 1), minlength=self.bins)


@ascend_op
class HistogramOp(_Histogram):
    """Counts in equal bins over [min, max], or over the data's own range if min = max."""

    name = "ascend.histogram"
    x = operand()
    min = number(0.0)
    max = number(0.0)

    def infer(self, x: Tensor) -> Tensor:
        check(self.min <= self.max, "min must not be above max")
        check(self.min >= F32.min and self.max <= F32.max, "min and max must be finite")
        return self.counts(x)

    def compute(self, x: Array) -> Array:
        return self.count(x, self.min, self.max)


@ascend_op
class HistogramV2Op(_Histogram):
    """`histogram`, with the bounds as operands of x's dtype."""

    name = "ascend.histogram_v2"
    x = operand()
    min = operand()
    max = operand()

    def infer(self, x: Tensor, low: Tensor, high: Tensor) -> Tensor:
        check_same_dtype(x, low, high)
        check_one_element(low, "min")
        check_one_element(high, "max")
        check(self.requested.dtype in (I32, F32), "the result must hold i32 or f32")
        return self.counts(x)

    def compute(self, x: Array, low: Array, high: Array) -> Array:
        return self.count(x, float(wide(low).item()), float(wide(high).item()))


@ascend_op
class FloatStatusOp(FusedOp):
    """1.0 if any element is NaN or infinite, and otherwise 0.0, as one f32 of any rank."""

    name = "ascend.float_status"
    x = operand()
    y = result_def()
    TAKES_BLOCKED: ClassVar[bool] = True
    traits = traits_def(Kernel(dtypes=(F16, BF16, F32, F64)))

    def infer(self, x: Tensor) -> Tensor:
        check(x.dtype in (F16, BF16, F32, F64), "x must hold f16, bf16, f32 or f64")
        result = self.requested
        check(not result.layout.is_blocked, "the result needs a plain format")
        return Tensor(F32, (1,) * (1 if result.rank is None else result.rank), result.layout)

    def expand(self, b: Body, x: SSAValue) -> SSAValue:
        if (layout := layout_of(x)).is_blocked:
            x = b.trans_data(x, to=plain(layout.origin))
        every = b.reduce_all(b.is_finite(x), list(range(tensor_of(x).rank or 0)))
        return b.sub(b.inline([1.0], self.infer(tensor_of(x))), b.cast(every, F32))

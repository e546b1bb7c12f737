"""Ops that read a shape, give the same elements another, or make a tensor of a given one."""

import math
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from xdsl.irdl import result_def, traits_def
from xdsl.utils.exceptions import VerifyException

from ascend_dialect.dtypes import I32, I64
from ascend_dialect.errors import check
from ascend_dialect.ir.dims import (
    Dim,
    Shape,
    Sym,
    broadcast,
    ceil_div,
    differ,
    exact_quotient,
    is_size,
    normal_axes,
    product,
    symbol,
)
from ascend_dialect.ir.tensors import MAX_RANK, Array, Tensor, all_static, unknown_shape
from ascend_dialect.ops.base import TypedOp
from ascend_dialect.ops.checks import (
    check_index,
    check_index_list,
    check_number,
    check_one_element,
    check_plain,
    check_same_dtype,
    shape_of_rank,
)
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.operands import operand, optional_operand
from ascend_dialect.ops.properties import flag, integer, ints, optional_integer
from ascend_dialect.ops.traits import (
    MovesData,
    NeedsNoKernel,
    Role,
)
from ascend_dialect.reference.arithmetic import indices, wide


def entries(x: Tensor, name: str) -> tuple[Dim | None, ...] | None:
    """An index list's entries, each None if unknown; or None if their number is unknown too."""
    check_index_list(x, name)
    count = x.size
    if not isinstance(count, int):
        return None
    check(count <= 2 * MAX_RANK, f"{name} has too many entries")
    return x.elements or (None,) * count


def listed_shape(x: Tensor, name: str) -> Shape | None:
    """The shape that a list of sizes gives, or None if its length is unknown."""
    dims = entries(x, name)
    if dims is None:
        return None
    check(
        not any(isinstance(dim, int) and dim < 0 for dim in dims), f"{name} holds a negative size"
    )
    return tuple(symbol() if dim is None else dim for dim in dims)


@ascend_op
class ShapeOp(TypedOp):
    """x's origin dimensions, from `start` up to `end` as in a Python slice."""

    name = "ascend.shape"
    x = operand(Role.TYPE)
    y = result_def()
    start = integer(0)
    end = optional_integer()
    TAKES_BLOCKED: ClassVar[bool] = True
    traits = traits_def(NeedsNoKernel())

    def infer(self, x: Tensor) -> Tensor:
        dtype = self.requested.dtype
        check(dtype in (I32, I64), "the result must hold i32 or i64")
        if x.shape is None:
            return Tensor(dtype, (symbol(),))
        dims = x.shape[self.start : self.end]
        return Tensor(dtype, (len(dims),), elements=dims)

    def compute(self, x: Array) -> Array:
        return np.array(x.shape[self.start : self.end], np.int64)


@ascend_op
class SizeOp(TypedOp):
    """The number of x's elements."""

    name = "ascend.size"
    x = operand(Role.TYPE)
    y = result_def()
    TAKES_BLOCKED: ClassVar[bool] = True
    traits = traits_def(NeedsNoKernel())

    def infer(self, x: Tensor) -> Tensor:
        check_index(self.requested, "the result")
        dtype, size = self.requested.dtype, x.size
        fits = not isinstance(size, int) or size <= dtype.max
        return Tensor(dtype, (), elements=(size,) if fits else None)

    def compute(self, x: Array) -> Array:
        return np.array(x.size, np.int64)


class ViewOp(TypedOp):
    """x's elements in their order, under another shape."""

    x = operand()
    y = result_def()
    traits = traits_def(MovesData(), NeedsNoKernel())
    TAKES_I4: ClassVar[bool] = True


@ascend_op
class ReshapeOp(ViewOp):
    """x in `shape`, where one -1 is solved for and, without `allowzero`, 0 copies x's dimension."""

    name = "ascend.reshape"
    x = operand()
    shape = operand(Role.SIZES)
    allowzero = flag(False)

    def _dim(self, x: Tensor, axis: int, entry: Dim | None) -> Dim:
        if entry == 0 and not self.allowzero:
            check(x.rank is None or axis < x.rank, "shape copies a dimension that x lacks")
            return symbol() if x.shape is None else x.shape[axis]
        check(not isinstance(entry, int) or entry >= -1, "shape holds a negative size")
        if isinstance(entry, Sym) and not self.allowzero and x.size == 0:
            return symbol()  # The entry may be 0 at run time, and then copies x's dimension.
        return entry if entry is not None and is_size(entry) else symbol()

    def infer(self, x: Tensor, shape: Tensor) -> Tensor:
        layout = check_plain(self.requested.layout)
        wanted = entries(shape, "shape")
        if wanted is None:
            return Tensor(x.dtype, None, layout)
        check(wanted.count(-1) <= 1, "shape holds more than one -1")
        dims = [self._dim(x, axis, entry) for axis, entry in enumerate(wanted)]
        if -1 in wanted:
            axis = wanted.index(-1)
            rest = product(dims[:axis] + dims[axis + 1 :])
            check(rest != 0, "-1 cannot be solved beside a dimension of 0")
            solved = exact_quotient(x.size, rest)
            if solved is not None:
                dims[axis] = solved
            elif isinstance(x.size, int) and isinstance(rest, int):
                raise VerifyException(f"{x.size} elements do not fit the shape {list(wanted)}")
        elif differ(x.size, product(dims)):
            raise VerifyException(f"{x.size} elements do not fit the shape {dims}")
        else:
            # An entry such as n - 2 could be -1, but not if the entries multiply to x's size.
            literal = [entry if isinstance(entry, Sym) else dim for entry, dim in zip(wanted, dims)]
            dims = literal if x.size != 0 and product(literal) == x.size else dims
        return Tensor(x.dtype, tuple(dims), layout)

    def compute(self, x: Array, shape: Array) -> Array:
        sizes, copies = indices(shape), not self.allowzero
        return x.reshape([x.shape[i] if n == 0 and copies else n for i, n in enumerate(sizes)])


def _squeezed(x: Tensor, listed: Sequence[int]) -> Tensor:
    if x.shape is None or (not listed and x.static_shape is None):
        return Tensor(x.dtype, None)
    axes = normal_axes(listed, len(x.shape)) or [i for i, n in enumerate(x.shape) if n == 1]
    check(not any(differ(x.shape[axis], 1) for axis in axes), "a squeezed dimension is not 1")
    return Tensor(x.dtype, tuple(dim for axis, dim in enumerate(x.shape) if axis not in axes))


def _unsqueezed(x: Tensor, listed: Sequence[int]) -> Tensor:
    if x.shape is None:
        return Tensor(x.dtype, None)
    rank = len(x.shape) + len(listed)
    axes, dims = normal_axes(listed, rank), iter(x.shape)
    return Tensor(x.dtype, tuple(1 if axis in axes else next(dims) for axis in range(rank)))


@ascend_op
class SqueezeOp(ViewOp):
    """x without the dimensions in `axis`, which are 1; or, if it is empty, without all that are."""

    name = "ascend.squeeze"
    axis = ints(())

    def infer(self, x: Tensor) -> Tensor:
        return _squeezed(x, self.axis)

    def compute(self, x: Array) -> Array:
        return x.squeeze(self.axis or None)


@ascend_op
class UnsqueezeOp(ViewOp):
    """x with dimensions of 1 at the result's `axes`."""

    name = "ascend.unsqueeze"
    axes = ints(())

    def infer(self, x: Tensor) -> Tensor:
        return _unsqueezed(x, self.axes)

    def compute(self, x: Array) -> Array:
        return np.expand_dims(x, self.axes)


@ascend_op
class SqueezeV3Op(ViewOp):
    """`squeeze`, with the axes as an operand."""

    name = "ascend.squeeze_v3"
    x = operand()
    axes = optional_operand(Role.AXES)

    def infer(self, x: Tensor, axes: Tensor | None) -> Tensor:
        listed = () if axes is None else entries(axes, "axes")
        if (known := all_static(listed)) is not None:
            return _squeezed(x, known)
        if x.rank is None or listed is None:
            return Tensor(x.dtype, None)
        check(len(listed) <= x.rank, "there are more axes than x has")
        return Tensor(x.dtype, unknown_shape(x.rank - len(listed)))

    def compute(self, x: Array, axes: Array | None) -> Array:
        return x.squeeze(None if axes is None else tuple(indices(axes)) or None)


@ascend_op
class UnsqueezeV3Op(ViewOp):
    """`unsqueeze`, with the axes as an operand."""

    name = "ascend.unsqueeze_v3"
    x = operand()
    axes = operand(Role.AXES)

    def infer(self, x: Tensor, axes: Tensor) -> Tensor:
        listed = entries(axes, "axes")
        if (known := all_static(listed)) is not None:
            return _unsqueezed(x, known)
        if x.rank is None or listed is None:
            return Tensor(x.dtype, None)
        return Tensor(x.dtype, unknown_shape(x.rank + len(listed)))

    def compute(self, x: Array, axes: Array) -> Array:
        return np.expand_dims(x, indices(axes))


@ascend_op
class FlattenOp(ViewOp):
    """x as a matrix, whose rows are the dimensions before `axis`."""

    name = "ascend.flatten"
    axis = integer(1)

    def infer(self, x: Tensor) -> Tensor:
        if x.shape is None:
            return Tensor(x.dtype, (symbol(), symbol()))
        check(abs(self.axis) <= len(x.shape), "axis is out of range")
        return Tensor(x.dtype, (product(x.shape[: self.axis]), product(x.shape[self.axis :])))

    def compute(self, x: Array) -> Array:
        return x.reshape(math.prod(x.shape[: self.axis]), math.prod(x.shape[self.axis :]))


@ascend_op
class ExpandOp(TypedOp):
    """x broadcast against `shape`."""

    name = "ascend.expand"
    x = operand()
    shape = operand(Role.SIZES)
    y = result_def()
    traits = traits_def(MovesData())

    def infer(self, x: Tensor, shape: Tensor) -> Tensor:
        dims = listed_shape(shape, "shape")
        return Tensor(
            x.dtype, None if dims is None or x.shape is None else broadcast(x.shape, dims)
        )

    def compute(self, x: Array, shape: Array) -> Array:
        return np.broadcast_to(x, np.broadcast_shapes(x.shape, tuple(indices(shape))))


@ascend_op
class TileOp(TypedOp):
    """x repeated `multiples` times along each axis."""

    name = "ascend.tile"
    x = operand()
    multiples = operand(Role.SIZES)
    y = result_def()
    traits = traits_def(MovesData())

    def infer(self, x: Tensor, multiples: Tensor) -> Tensor:
        counts = listed_shape(multiples, "multiples")
        if counts is None:
            return Tensor(x.dtype, x.with_unknown_dims().shape)
        dims = shape_of_rank(x, len(counts), "x")
        return Tensor(x.dtype, tuple(dim * count for dim, count in zip(dims, counts)))

    def compute(self, x: Array, multiples: Array) -> Array:
        return np.tile(x, indices(multiples))


@ascend_op
class FillOp(TypedOp):
    """A tensor of the shape `dims`, all of it `value`."""

    name = "ascend.fill"
    dims = operand(Role.SIZES)
    value = operand()
    y = result_def()
    traits = traits_def(MovesData())

    def infer(self, dims: Tensor, value: Tensor) -> Tensor:
        check_one_element(value, "value")
        return Tensor(value.dtype, listed_shape(dims, "dims"))

    def compute(self, dims: Array, value: Array) -> Array:
        return np.broadcast_to(value.reshape(()), indices(dims))


@ascend_op
class RangeOp(TypedOp):
    """start, start + delta, and so on, short of limit."""

    name = "ascend.range"
    start = operand(Role.SIZES)
    limit = operand(Role.SIZES)
    delta = operand(Role.SIZES)
    y = result_def()

    def infer(self, *bounds: Tensor) -> Tensor:
        check_number(bounds[0], "start")
        check_same_dtype(*bounds)
        for bound in bounds:
            check_one_element(bound, "each operand")
        start, limit, delta = ((bound.elements or [None])[0] for bound in bounds)
        check(delta != 0, "delta must not be 0")
        length: Dim = symbol()
        if start is not None and limit is not None and isinstance(delta, int):
            span = limit - start if delta > 0 else start - limit
            if is_size(span):
                length = ceil_div(span, abs(delta))
            elif isinstance(span, int):
                length = 0
        return Tensor(bounds[0].dtype, (length,))

    def compute(self, *bounds: Array) -> Array:
        start, limit, delta = (wide(bound).item() for bound in bounds)
        if isinstance(start, int):
            return np.arange(len(range(start, limit, delta))) * delta + start
        return start + np.arange(max(math.ceil((limit - start) / delta), 0)) * delta

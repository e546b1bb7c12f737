"""Ops that slice a tensor, pad it, or gather its elements."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from xdsl.irdl import result_def, traits_def

from ascend_dialect.errors import check
from ascend_dialect.ir.dims import (
    Dim,
    Sym,
    clamp,
    is_size,
    normal_axes,
    normal_axis,
    symbol,
    unify,
)
from ascend_dialect.ir.tensors import MAX_RANK, Array, Tensor
from ascend_dialect.ops.base import TypedOp, local_tensor
from ascend_dialect.ops.checks import (
    check_index,
    check_one_element,
    check_same_dtype,
    named_axis,
    shape_of_rank,
)
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.operands import operand, optional_operand
from ascend_dialect.ops.properties import flag, integer, text
from ascend_dialect.ops.shapes import entries
from ascend_dialect.ops.traits import (
    AnyAxisOrder,
    MovesData,
    Role,
)
from ascend_dialect.reference.arithmetic import indices

TO_THE_END = 2**31 - 1
"""No dimension is longer, so a slice that ends here or later takes the rest."""

_T = TypeVar("_T")


def python_slice(size: int, begin: int, end: int, stride: int) -> slice:
    """A slice as ONNX clamps it: going backwards, it starts at the first element at the latest."""
    return slice(max(begin, -size) if stride < 0 else begin, end, stride)


def _sliced(size: Dim, begin: Dim | None, end: Dim | None, stride: Dim | None) -> Dim:
    check(stride != 0, "a stride is 0")
    if all(isinstance(n, int) for n in (size, begin, end, stride)):
        return len(range(size)[python_slice(size, begin, end, stride)])  # pyright: ignore
    if begin == 0 and stride == 1:
        if end == size or (isinstance(end, int) and end >= TO_THE_END):
            return size
        if isinstance(size, int) and isinstance(end, Sym) and is_size(end):
            return clamp(end, size)
    return symbol()


@ascend_op
class StridedSliceV2Op(TypedOp):
    """x[begin:end:strides] along each of `axes`."""

    name = "ascend.strided_slice_v2"
    x = operand()
    begin = operand(Role.SIZES)
    end = operand(Role.SIZES)
    axes = operand(Role.AXES)
    strides = operand(Role.SIZES)
    y = result_def()
    traits = traits_def(MovesData(), AnyAxisOrder())

    def infer(self, x: Tensor, begin: Tensor, end: Tensor, axes: Tensor, strides: Tensor) -> Tensor:
        lists = [entries(begin, "begin"), entries(end, "end"), entries(strides, "strides")]
        lengths = {len(each) for each in [*lists, entries(axes, "axes")] if each is not None}
        check(len(lengths) <= 1, "begin, end, axes and strides differ in length")
        if x.shape is None or axes.ints is None:
            return x.with_unknown_dims()
        dims = list(x.shape)
        for i, axis in enumerate(normal_axes(axes.ints, len(dims))):
            dims[axis] = _sliced(dims[axis], *(each[i] if each else None for each in lists))
        return x.with_shape(dims)

    def compute(self, x: Array, *lists: Array) -> Array:
        slices = [slice(None)] * x.ndim
        for begin, end, axis, stride in zip(*map(indices, lists)):
            slices[axis] = python_slice(x.shape[axis], begin, end, stride)
        return x[(*slices, ...)]


@ascend_op
class PadV3Op(TypedOp):
    """x with `paddings` added around each axis, or removed where they are negative."""

    name = "ascend.pad_v3"
    x = operand()
    paddings = operand(Role.SIZES)
    constant_values = optional_operand()
    y = result_def()
    mode = text("constant")
    paddings_contiguous = flag(True)
    traits = traits_def(MovesData())

    def pairs(self, paddings: Sequence[_T]) -> list[tuple[_T, _T]]:
        """(before, after) for each axis."""
        if self.paddings_contiguous:
            return list(zip(paddings[::2], paddings[1::2]))
        return list(zip(paddings, paddings[len(paddings) // 2 :]))

    def infer(self, x: Tensor, paddings: Tensor, value: Tensor | None) -> Tensor:
        check(
            self.mode in ("constant", "reflect", "edge"), "mode must be constant, reflect or edge"
        )
        check_same_dtype(x, value)
        if value is not None:
            check_one_element(value, "constant_values")
        amounts = entries(paddings, "paddings")
        if x.shape is None:
            return x.with_shape(None)
        amounts = (None,) * 2 * len(x.shape) if amounts is None else amounts
        check(len(amounts) == 2 * len(x.shape), "paddings needs two entries for each axis")
        dims = [
            symbol() if before is None or after is None else dim + before + after
            for dim, (before, after) in zip(x.shape, self.pairs(amounts))
        ]
        check(not any(isinstance(dim, int) and dim < 0 for dim in dims), "removes more than x has")
        return x.with_shape(dims)

    def compute(self, x: Array, paddings: Array, value: Array | None) -> Array:
        pairs = self.pairs(indices(paddings))
        if not pairs:
            return x
        grow = [(max(before, 0), max(after, 0)) for before, after in pairs]

        def crop(y: Array) -> Array:
            return y[tuple(slice(max(-a, 0), n + min(b, 0)) for n, (a, b) in zip(y.shape, pairs))]

        if self.mode != "constant":
            return np.pad(crop(x), grow, "edge" if self.mode == "edge" else "reflect")
        padded = np.zeros([n + a + b for n, (a, b) in zip(x.shape, grow)], x.dtype)
        if value is not None:
            padded[...] = value.reshape(())
        padded[tuple(slice(a, a + n) for n, (a, _) in zip(x.shape, grow))] = x
        return crop(padded)


@ascend_op
class GatherV2Op(TypedOp):
    """The slices of x along `axis` at `indices`. Negative ones count from the end."""

    name = "ascend.gather_v2"
    x = operand()
    indices = operand(Role.INDEX)
    axis = operand(Role.AXES)
    y = result_def()
    traits = traits_def(MovesData())

    def infer(self, x: Tensor, indices: Tensor, axis: Tensor) -> Tensor:
        check_index(indices, "indices")
        at = named_axis(x, axis, "axis")
        if x.shape is None or indices.shape is None or at is None:
            return Tensor(x.dtype, None)
        return Tensor(x.dtype, x.shape[:at] + indices.shape + x.shape[at + 1 :])

    def compute(self, x: Array, index: Array, axis: Array) -> Array:
        return np.take(x, index, normal_axis(axis.item(), x.ndim))

    def indexed_axes(self) -> Sequence[int] | None:
        return local_tensor(self.axis).ints


@ascend_op
class GatherElementsOp(TypedOp):
    """For each place in `index`, x's element there, but at that index along `dim`."""

    name = "ascend.gather_elements"
    x = operand()
    index = operand(Role.INDEX)
    y = result_def()
    dim = integer(0)
    traits = traits_def(MovesData())

    def infer(self, x: Tensor, index: Tensor) -> Tensor:
        check_index(index, "index")
        if x.rank is None:
            return Tensor(x.dtype, index.shape)
        normal_axis(self.dim, x.rank)
        return Tensor(x.dtype, shape_of_rank(index, x.rank, "index"))

    def compute(self, x: Array, index: Array) -> Array:
        places: list[Array] = list(np.indices(index.shape, sparse=True))
        places[self.dim] = index
        return x[tuple(places)]

    def indexed_axes(self) -> Sequence[int]:
        return [self.dim]


@ascend_op
class GatherNdOp(TypedOp):
    """The slices of x at the coordinates along the last axis of `indices`.

    Both share their first `batch_dims` axes, which the coordinates leave out.
    """

    name = "ascend.gather_nd"
    x = operand()
    indices = operand(Role.INDEX)
    y = result_def()
    batch_dims = integer(0)
    traits = traits_def(MovesData())

    def infer(self, x: Tensor, indices: Tensor) -> Tensor:
        check_index(indices, "indices")
        check(indices.rank != 0, "indices must not be a scalar")
        batch = self.batch_dims
        check(0 <= batch < (indices.rank or MAX_RANK), "batch_dims must be below indices' rank")
        if x.shape is None or not indices.shape or not isinstance(depth := indices.shape[-1], int):
            return Tensor(x.dtype, None)
        check(1 <= depth <= len(x.shape) - batch, "a coordinate needs 1 to rank(x) entries")
        for pair in zip(x.shape[:batch], indices.shape):
            unify(*pair, "the batch dimensions")
        return Tensor(x.dtype, indices.shape[:-1] + x.shape[batch + depth :])

    def compute(self, x: Array, index: Array) -> Array:
        batch = np.indices(index.shape[:-1], sparse=True)[: self.batch_dims]
        return x[(*batch, *np.moveaxis(index, -1, 0))]

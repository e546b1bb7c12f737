"""Reading and writing `x[:, i, j]` as numpy and PyTorch do, where i and j are tensors.

A mask has a 1 for each axis of x that is indexed, and may leave out the last axes. There is one
index for each 1, or else one for each entry, of which those at a 0 are ignored.
"""

import math
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple, TypeVar

import numpy as np
from xdsl.ir import SSAValue
from xdsl.irdl import result_def, traits_def

from ascend_dialect.dtypes import BF16, BOOL, F16, F32, I8, I32, I64, UI8
from ascend_dialect.errors import check
from ascend_dialect.ir.dims import broadcast
from ascend_dialect.ir.tensors import Array, Tensor, tensor_of
from ascend_dialect.ops.base import local_tensor
from ascend_dialect.ops.checks import check_broadcasts_to, check_index, check_same_dtype
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.fused import COMPOSITE, Body, FusedOp
from ascend_dialect.ops.operands import operand, variadic_operand
from ascend_dialect.ops.properties import flag, ints
from ascend_dialect.ops.traits import InPlace, KeepsPrecision, Kernel, MovesData, Role
from ascend_dialect.reference.arithmetic import wide

_T = TypeVar("_T")
_PUT_ON_950 = Kernel(["950"], (BOOL, I8, UI8, I32, I64, F16, BF16, F32))


class Subscript(NamedTuple):
    mask: Sequence[int]

    @property
    def axes(self) -> list[int]:
        return [axis for axis, is_indexed in enumerate(self.mask) if is_indexed]

    @property
    def is_adjacent(self) -> bool:
        return self.axes[-1] - self.axes[0] == len(self.axes) - 1

    @property
    def place(self) -> int:
        """Where the indices' own axes lie in the selection."""
        return self.axes[0] if self.is_adjacent else 0

    def used(self, indices: Sequence[_T]) -> Sequence[_T]:
        return indices if len(indices) == len(self.axes) else [indices[at] for at in self.axes]

    def others(self, rank: int) -> list[int]:
        return [axis for axis in range(rank) if axis not in self.axes]

    def selection(self, x: Tensor, indices: Sequence[Tensor]) -> Tensor:
        """The type of `x[indices]`."""
        check(set(self.mask) in ({1}, {0, 1}), "the mask must be constant: 0s and at least one 1")
        check(len(indices) in (len(self.axes), len(self.mask)), "the indices do not fit the mask")
        shapes = [each.shape for each in self.used(indices)]
        check(x.shape is not None and None not in shapes, "needs the operands' ranks")
        shape, own = x.shape or (), reduce(broadcast, (each or () for each in shapes))
        check(len(self.mask) <= len(shape), "the mask is longer than x's rank")
        for each in self.used(indices):
            check_index(each, "an index")
        rest = [shape[axis] for axis in self.others(len(shape))]
        return Tensor(x.dtype, (*rest[: self.place], *own, *rest[self.place :]))

    def key(self, indices: Sequence[Array]) -> tuple[Array | slice, ...]:
        given = iter(self.used(indices))
        return tuple(next(given) if is_indexed else slice(None) for is_indexed in self.mask)

    def coordinates(self, b: Body, indices: Sequence[SSAValue]) -> SSAValue:
        """The indices, broadcast, and joined along a new last axis."""
        columns = [b.cast(each, I64) for each in self.used(indices)]
        if len({b.tensor(each).shape for each in columns}) > 1:
            shape = b.shape(reduce(b.add, columns), to=I64)
            columns = [b.expand(each, shape) for each in columns]
        columns = [b.unsqueeze(each, axes=[-1]) for each in columns]
        return b.concat_d(*columns, concat_dim=-1) if columns[1:] else columns[0]

    def orders(self, x: SSAValue, coordinates: SSAValue) -> tuple[list[int], list[int]]:
        """The permutations that bring the indexed axes to the front: of x, and of the selection."""
        others, count = self.others(_rank(x)), _rank(coordinates) - 1
        own = range(self.place, self.place + count)
        rest = (axis for axis in range(len(others) + count) if axis not in own)
        return [*self.axes, *others], [*own, *rest]

    def read(self, b: Body, x: SSAValue, indices: Sequence[SSAValue]) -> SSAValue:
        if len(self.axes) == 1:
            return b.gather_v2(x, self.used(indices)[0], self.place)
        coordinates = self.coordinates(b, indices)
        of_x, of_selection = self.orders(x, coordinates)
        return b.permuted(b.gather_nd(b.permuted(x, of_x), coordinates), np.argsort(of_selection))

    def write(
        self, b: Body, x: SSAValue, indices: Sequence[SSAValue], value: SSAValue, adds: bool
    ) -> SSAValue:
        selection = self.selection(b.tensor(x), [*map(b.tensor, indices)])
        if b.tensor(value).shape != selection.shape:
            shape = selection.static_shape or b.shape(self.read(b, x, indices), to=I64)
            value = b.expand(value, shape)
        coordinates = self.coordinates(b, indices)
        of_x, of_selection = self.orders(x, coordinates)
        x, value = b.permuted(x, of_x), b.permuted(value, of_selection)
        y = b.tensor_scatter_update(x, coordinates, value, reduction="add" if adds else "none")
        return b.permuted(y, np.argsort(of_x))


def _rank(x: SSAValue) -> int:
    return tensor_of(x).rank or 0


@ascend_op
class GatherOp(FusedOp):
    """`gather_v2` along the first axis."""

    name = "ascend.gather"
    x = operand()
    indices = operand(Role.INDEX)
    y = result_def()
    traits = traits_def(COMPOSITE, MovesData())

    def expand(self, b: Body, x: SSAValue, indices: SSAValue) -> SSAValue:
        return b.gather_v2(x, indices, 0)

    def indexed_axes(self) -> Sequence[int]:
        return [0]


class SubscriptOp(FusedOp):
    @property
    def subscript(self) -> Subscript:
        """By default, the first operand with the role SIZES is the mask."""
        mask = self.operands[self.roles.index(Role.SIZES)]
        return Subscript(local_tensor(mask).ints or ())

    def indexed_axes(self) -> Sequence[int]:
        return self.subscript.axes


@ascend_op
class IndexByTensorOp(SubscriptOp):
    """PyTorch's `x[indices]`. `indices_mask` has a 1 for each axis that is indexed."""

    name = "ascend.index_by_tensor"
    x = operand()
    indices = variadic_operand(Role.INDEX)
    y = result_def()
    indices_mask = ints()
    traits = traits_def(COMPOSITE, MovesData())

    @property
    def subscript(self) -> Subscript:
        return Subscript(self.indices_mask)

    def infer(self, x: Tensor, *indices: Tensor) -> Tensor:
        return self.subscript.selection(x, indices)

    def expand(self, b: Body, x: SSAValue, *indices: SSAValue) -> SSAValue:
        return self.subscript.read(b, x, indices)

    def compute(self, x: Array, *indices: Array) -> Array:
        return x[self.subscript.key(indices)]


@ascend_op
class IndexOp(SubscriptOp):
    """`index_by_tensor` with a constant operand as the mask. `indexed_strides` is not read."""

    name = "ascend.index"
    x = operand()
    indexed_sizes = operand(Role.SIZES)
    indexed_strides = operand(Role.TYPE)
    indices = variadic_operand(Role.INDEX)
    y = result_def()
    traits = traits_def(COMPOSITE, MovesData())

    def infer(self, x: Tensor, *others: Tensor) -> Tensor:
        return self.subscript.selection(x, others[2:])

    def expand(self, b: Body, x: SSAValue, *others: SSAValue) -> SSAValue:
        return self.subscript.read(b, x, others[2:])

    def compute(self, x: Array, *others: Array) -> Array:
        return x[self.subscript.key(others[2:])]


class IndexPutOp(SubscriptOp):
    accumulate = flag(False)
    traits = traits_def(InPlace(), KeepsPrecision())

    def only_indices(self, others: Sequence[_T]) -> Sequence[_T]:
        return others[len(self.PLACES.roles) - 3 :]

    def infer(self, x: Tensor, value: Tensor, *others: Tensor) -> Tensor:
        check_same_dtype(x, value)
        check_broadcasts_to(value, self.subscript.selection(x, self.only_indices(others)), "value")
        return Tensor(x.dtype, x.shape)

    def expand(self, b: Body, x: SSAValue, value: SSAValue, *others: SSAValue) -> SSAValue:
        return self.subscript.write(b, x, self.only_indices(others), value, self.accumulate)

    def compute(self, x: Array, value: Array, *others: Array) -> Array:
        y, key = wide(x).copy(), self.subscript.key(self.only_indices(others))
        if self.accumulate:
            np.add.at(y, key, np.broadcast_to(wide(value), y[key].shape))  # pyright: ignore[reportArgumentType]
        else:
            y[key] = wide(value)
        return y


@ascend_op
class IndexPutV2Op(IndexPutOp):
    """`x[indices] = value`, or `+=` if `accumulate`, in place. The mask is as for `index`.

    Without `accumulate`, no place may be named twice.
    """

    name = "ascend.index_put_v2"
    x = operand()
    value = operand()
    indexed_sizes = operand(Role.SIZES)
    indexed_strides = operand(Role.TYPE)
    indices = variadic_operand(Role.INDEX)
    y = result_def()
    traits = traits_def(COMPOSITE)


@ascend_op
class IndexPutV3Op(IndexPutOp):
    """`index_put_v2`, which adds in the same order in each run if `deterministic`."""

    name = "ascend.index_put_v3"
    x = operand()
    value = operand()
    masks = operand(Role.SIZES)
    indices = variadic_operand(Role.INDEX)
    y = result_def()
    deterministic = flag(False)
    traits = traits_def(_PUT_ON_950)


@ascend_op
class LinearIndexV2Op(FusedOp):
    """The sum of (index mod `value_size`) * `stride` over the indices, flattened.

    The indices have one type, and the two lists an entry for each.
    """

    name = "ascend.linear_index_v2"
    indices_list = variadic_operand()
    stride = operand()
    value_size = operand()
    index = result_def()
    traits = traits_def(Kernel(["950"], (I32, I64)))

    def infer(self, *inputs: Tensor) -> Tensor | list[Tensor]:
        indices, lists = inputs[:-2], inputs[-2:]
        check(indices and all(indices[0].may_be(x) for x in indices), "needs indices of one type")
        check_index(indices[0], "an index")
        fit = all(each.shape == (len(indices),) and each.dtype is I32 for each in lists)
        check(fit, "stride and value_size need an i32 for each index")
        return super().infer(*inputs)

    def expand(self, b: Body, *operands: SSAValue) -> SSAValue:
        strides, sizes = (b.cast(each, tensor_of(operands[0]).dtype) for each in operands[-2:])
        terms = (
            b.mul(b.floor_mod(index, b.gather_v2(sizes, at, 0)), b.gather_v2(strides, at, 0))
            for at, index in enumerate(operands[:-2])
        )
        return b.reshape(reduce(b.add, terms), [-1])


@ascend_op
class IndexPutWithSortV2Op(SubscriptOp):
    """`index_put_v2` at sorted offsets into x. `pos_idx` says which slice of `values` each gets.

    The shapes are static, and the indexed axes adjacent.
    """

    name = "ascend.index_put_with_sort_v2"
    x = operand()
    linear_index = operand(Role.INDEX)
    pos_idx = operand(Role.INDEX)
    values = operand()
    y = result_def()
    indexed_sizes = ints()
    accumulate = flag(False)
    traits = traits_def(InPlace(), KeepsPrecision(), _PUT_ON_950)

    @property
    def subscript(self) -> Subscript:
        return Subscript(self.indexed_sizes)

    def infer(self, x: Tensor, offsets: Tensor, order: Tensor, values: Tensor) -> Tensor:
        check_same_dtype(x, values)
        check_index(order, "pos_idx")
        check(offsets.rank == 1 and offsets.shape == order.shape, "needs two lists of one length")
        selection = self.subscript.selection(x, [offsets] * len(self.subscript.axes))
        is_static = x.static_shape and selection.static_shape and values.size == selection.size
        check(is_static, "needs static shapes, and a slice of values for each offset")
        check(self.subscript.is_adjacent, "the indexed axes must be adjacent")
        return Tensor(x.dtype, x.shape)

    def expand(
        self, b: Body, x: SSAValue, offsets: SSAValue, order: SSAValue, values: SSAValue
    ) -> SSAValue:
        shape, axes = b.tensor(x).static_shape or (), self.subscript.axes
        indices = [
            b.floor_mod(b.real_div(offsets, math.prod(shape[axis + 1 :])), shape[axis])
            for axis in axes
        ]
        values = b.reshape(values, [*shape[: axes[0]], -1, *shape[axes[-1] + 1 :]])
        values = b.gather_v2(values, order, axes[0])
        return self.subscript.write(b, x, indices, values, self.accumulate)

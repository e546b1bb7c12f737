"""Ops that join tensors along an axis, or cut one into pieces."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import ClassVar

import numpy as np
from xdsl.ir import SSAValue
from xdsl.irdl import result_def, traits_def, var_result_def

from ascend_dialect.dtypes import DTYPES, I64
from ascend_dialect.errors import check
from ascend_dialect.ir.dims import (
    Dim,
    ceil_div,
    differ,
    exact_quotient,
    is_size,
    normal_axis,
    symbol,
    unify,
)
from ascend_dialect.ir.tensors import Array, Tensor
from ascend_dialect.ops.base import TypedOp
from ascend_dialect.ops.checks import check_index_list, check_same_dtype, named_axis, shape_of_rank
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.fused import Body, FusedOp
from ascend_dialect.ops.operands import operand, variadic_operand
from ascend_dialect.ops.properties import flag, integer, ints
from ascend_dialect.ops.traits import AnyAxisOrder, Kernel, MovesData, Role

_MAX_PIECES = 2**16


def _check_count(count: int) -> None:
    check(1 <= count <= _MAX_PIECES, f"num_split must be from 1 to {_MAX_PIECES}")


def _joined(xs: Sequence[Tensor], concat_dim: int) -> Tensor:
    check(xs, "needs an operand")
    check_same_dtype(*xs)
    check(all(x.layout == xs[0].layout for x in xs), "the operands' formats differ")
    rank = next((x.rank for x in xs if x.rank is not None), None)
    if rank is None:
        return xs[0].with_shape(None)
    axis = normal_axis(concat_dim, rank)
    dims = list(shape_of_rank(xs[0], rank, "each operand"))
    for x in xs[1:]:
        for i, dim in enumerate(shape_of_rank(x, rank, "each operand")):
            dims[i] = dims[i] + dim if i == axis else unify(dims[i], dim, "other dimensions")
    return xs[0].with_shape(dims)


@ascend_op
class ConcatDOp(TypedOp):
    """The operands joined along `concat_dim`."""

    name = "ascend.concat_d"
    xs = variadic_operand()
    y = result_def()
    concat_dim = integer()
    TAKES_BLOCKED: ClassVar[bool] = True
    traits = traits_def(MovesData(), AnyAxisOrder("concat_dim"))

    def infer(self, *xs: Tensor) -> Tensor:
        return _joined(xs, self.concat_dim)

    def compute(self, *xs: Array) -> Array:
        return np.concatenate(xs, self.concat_dim)


@ascend_op
class SplitVDOp(TypedOp):
    """x cut along `split_dim` into pieces of the sizes `size_splits`."""

    name = "ascend.split_v_d"
    x = operand()
    ys = var_result_def()
    size_splits = ints()
    split_dim = integer()
    traits = traits_def(MovesData(), AnyAxisOrder("split_dim"))

    def infer(self, x: Tensor) -> list[Tensor]:
        sizes = self.size_splits
        check(sizes and min(sizes) >= 0, "size_splits needs sizes, none of them negative")
        if x.shape is None:
            return [x.with_shape(None)] * len(sizes)
        axis = normal_axis(self.split_dim, len(x.shape))
        check(not differ(x.shape[axis], sum(sizes)), "size_splits does not add up to the dimension")
        parts = [x.with_dim(axis, size) for size in sizes]
        if x.elements is None or x.rank != 1:
            return parts
        bounds = pairwise(accumulate(sizes, initial=0))
        return [y._replace(elements=x.elements[a:b]) for y, (a, b) in zip(parts, bounds)]

    def compute(self, x: Array) -> list[Array]:
        return np.split(x, np.cumsum(self.size_splits[:-1], dtype=np.int64), self.split_dim)


@ascend_op
class SplitVOp(TypedOp):
    """x cut along `split_dim` into `num_split` pieces of the sizes `size_splits`."""

    name = "ascend.split_v"
    x = operand()
    size_splits = operand(Role.SIZES)
    split_dim = operand(Role.AXES)
    ys = var_result_def()
    num_split = integer()
    traits = traits_def(MovesData())

    def infer(self, x: Tensor, size_splits: Tensor, split_dim: Tensor) -> list[Tensor]:
        _check_count(self.num_split)
        check_index_list(size_splits, "size_splits")
        check(not differ(size_splits.size, self.num_split), "needs one size for each piece")
        listed = size_splits.elements or (None,) * self.num_split
        check(all(n >= 0 for n in listed if isinstance(n, int)), "a size is negative")
        sizes = [n if n is not None and is_size(n) else symbol() for n in listed]
        axis = named_axis(x, split_dim, "split_dim")
        if x.shape is not None and axis is not None:
            check(not differ(x.shape[axis], sum(sizes)), "the sizes do not add up to the dimension")
        return [x.with_dim(axis, size) for size in sizes]

    def compute(self, x: Array, sizes: Array, axis: Array) -> list[Array]:
        ends = np.cumsum(sizes.reshape(-1))
        if sizes.min() < 0 or ends[-1] != x.shape[axis.item()]:
            raise ValueError("the sizes do not add up to the dimension")
        return np.split(x, ends[:-1], axis.item())


@ascend_op
class SplitOp(FusedOp):
    """x cut along `split_dim` into `num_split` equal pieces. If `uneven`, the last may be less."""

    name = "ascend.split"
    split_dim = operand(Role.AXES)
    x = operand()
    ys = var_result_def()
    num_split = integer()
    uneven = flag(False)
    traits = traits_def(MovesData(), Kernel(dtypes=DTYPES))

    def sizes(self, size: Dim) -> list[Dim]:
        """The sizes of the pieces that a dimension of `size` is cut into."""
        count = self.num_split
        if (piece := exact_quotient(size, count)) is not None:
            return [piece] * count
        check(self.uneven or not isinstance(size, int), "num_split does not divide the dimension")
        piece = ceil_div(size, count) if isinstance(size, int) else symbol()
        last = size - piece * (count - 1) if self.uneven else piece
        check(not isinstance(last, int) or last >= 0, "the dimension is too short")
        return [piece] * (count - 1) + [last if is_size(last) else symbol()]

    def infer(self, split_dim: Tensor, x: Tensor) -> list[Tensor]:
        _check_count(self.num_split)
        axis = named_axis(x, split_dim, "split_dim")
        size = symbol() if x.shape is None or axis is None else x.shape[axis]
        return [x.with_dim(axis, each) for each in self.sizes(size)]

    def compute(self, axis: Array, x: Array) -> list[Array]:
        sizes = np.array(self.sizes(x.shape[axis.item()]))
        return np.split(x, np.cumsum(sizes[:-1]), axis.item())

    def expand(self, b: Body, split_dim: SSAValue, x: SSAValue) -> Sequence[SSAValue]:
        count = self.num_split
        size = b.gather_v2(b.shape(x, to=I64), b.reshape(split_dim, [1]), 0)
        piece = b.real_div(b.add(size, count - 1), count)
        last = b.sub(size, b.mul(piece, count - 1))
        sizes = b.concat_d(*[piece] * (count - 1), last, concat_dim=0)
        return b.split_v(x, sizes, split_dim, num_split=count)


@ascend_op
class ConcatOp(TypedOp):
    """`concat_d`, with the axis as an operand."""

    name = "ascend.concat"
    concat_dim = operand(Role.AXES)
    xs = variadic_operand()
    y = result_def()
    traits = traits_def(MovesData())

    def infer(self, concat_dim: Tensor, *xs: Tensor) -> Tensor:
        check(xs, "needs an operand")
        if (axis := named_axis(xs[0], concat_dim, "concat_dim")) is not None:
            return _joined(xs, axis)
        check_same_dtype(*xs)
        return xs[0].with_unknown_dims()

    def compute(self, concat_dim: Array, *xs: Array) -> Array:
        return np.concatenate(xs, concat_dim.item())

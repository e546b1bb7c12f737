"""Ops that write at given positions, or whose result depends on an element's position."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.irdl import result_def, traits_def

from ascend_dialect.errors import check
from ascend_dialect.ir.dims import normal_axis, unify
from ascend_dialect.ir.tensors import Array, Tensor
from ascend_dialect.ops.base import TypedOp
from ascend_dialect.ops.checks import (
    check_index,
    check_number,
    check_one_element,
    check_same_dtype,
    named_axis,
    shape_of_rank,
)
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.operands import operand, optional_operand
from ascend_dialect.ops.properties import flag, integer, text
from ascend_dialect.ops.traits import KeepsPrecision, Role
from ascend_dialect.reference.arithmetic import wide

_REDUCTIONS = {
    "none": None,
    "add": np.add,
    "mul": np.multiply,
    "max": np.maximum,
    "min": np.minimum,
}


class IndexedUpdateOp(TypedOp):
    """A copy of x with `updates` written at `indices`, or combined with x there by `reduction`.

    Negative indices count from the end. Without a reduction, no place may be named twice.
    """

    x = operand()
    indices = operand(Role.INDEX)
    updates = operand()
    y = result_def()
    reduction = text("none")

    def check_operands(self, x: Tensor, indices: Tensor, updates: Tensor) -> None:
        check(self.reduction in _REDUCTIONS, "reduction must be none, add, mul, max or min")
        check_index(indices, "indices")
        check_same_dtype(x, updates)

    def scattered(self, x: Array, places: Sequence[Array], updates: Array) -> Array:
        combine: Any = _REDUCTIONS[self.reduction]
        y = wide(x).copy()
        if combine is None:
            y[tuple(places)] = wide(updates)
        else:
            combine.at(y, tuple(places), wide(updates))
        return y


@ascend_op
class TensorScatterUpdateOp(IndexedUpdateOp):
    """x with `updates` scattered to the slices at the coordinates along `indices`' last axis."""

    name = "ascend.tensor_scatter_update"

    def infer(self, x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
        self.check_operands(x, indices, updates)
        check(indices.rank != 0, "indices must not be a scalar")
        if x.shape is not None and indices.shape and isinstance(depth := indices.shape[-1], int):
            check(1 <= depth <= len(x.shape), "a coordinate needs 1 to rank(x) entries")
            slices = indices.shape[:-1] + x.shape[depth:]
            for pair in zip(slices, shape_of_rank(updates, len(slices), "updates")):
                unify(*pair, "the updates and the slices that they go to")
        return Tensor(x.dtype, x.shape)

    def compute(self, x: Array, indices: Array, updates: Array) -> Array:
        return self.scattered(x, list(np.moveaxis(indices, -1, 0)), updates)


@ascend_op
class ScatterElementsOp(IndexedUpdateOp):
    """x with each of `updates` scattered to its own place, but at its index along `axis`."""

    name = "ascend.scatter_elements"
    axis = integer(0)

    def infer(self, x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
        self.check_operands(x, indices, updates)
        if x.rank is not None:
            normal_axis(self.axis, x.rank)
            a, b = (shape_of_rank(each, x.rank, "each operand") for each in (indices, updates))
            for pair in zip(a, b):
                unify(*pair, "the shapes of indices and updates")
        return Tensor(x.dtype, x.shape)

    def compute(self, x: Array, indices: Array, updates: Array) -> Array:
        places: list[Array] = list(np.indices(indices.shape, sparse=True))
        places[self.axis] = indices
        return self.scattered(x, places, updates)

    def indexed_axes(self) -> Sequence[int]:
        return [self.axis]


@ascend_op
class CumsumOp(TypedOp):
    """The running sums along `axis`: from the end if `reverse`, and one behind if `exclusive`."""

    name = "ascend.cumsum"
    x = operand()
    axis = operand(Role.AXES)
    y = result_def()
    exclusive = flag(False)
    reverse = flag(False)
    traits = traits_def(KeepsPrecision())

    def infer(self, x: Tensor, axis: Tensor) -> Tensor:
        check_number(x)
        named_axis(x, axis, "axis")
        return x.with_shape(x.shape)

    def compute(self, x: Array, axis: Array) -> Array:
        order = slice(None, None, -1 if self.reverse else 1)
        terms = np.moveaxis(wide(x), axis.item(), 0)[order]
        if self.exclusive:
            terms = np.concatenate([np.zeros_like(terms[:1]), terms[:-1]])
        return np.moveaxis(np.cumsum(terms, 0, terms.dtype)[order], 0, axis.item())


@ascend_op
class TriluOp(TypedOp):
    """x's matrices with zeros above the diagonal `k`, or below it if `upper` is 1."""

    name = "ascend.trilu"
    x = operand()
    k = optional_operand(Role.SIZES)
    y = result_def()
    upper = integer(0)

    def infer(self, x: Tensor, k: Tensor | None) -> Tensor:
        check(self.upper in (0, 1), "upper must be 0 or 1")
        check(x.rank not in (0, 1), "x needs rank 2 or more")
        if k is not None:
            check_index(k, "k")
            check_one_element(k, "k")
        return Tensor(x.dtype, x.shape)

    def compute(self, x: Array, k: Array | None) -> Array:
        rows, columns = np.indices(x.shape[-2:], sparse=True)
        offsets, diagonal = columns - rows, 0 if k is None else k.item()
        kept = offsets >= diagonal if self.upper else offsets <= diagonal
        return np.where(kept, x, np.zeros((), x.dtype))

"""The forms that a value can take, and the ways in which an op can run."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import zip_longest
from math import prod
from typing import NamedTuple, TypeAlias

from xdsl.ir import SSAValue

from ascend_dialect.dtypes import DType
from ascend_dialect.formats import TILE, Layout, plain
from ascend_dialect.ir.dims import Dim, exact_quotient
from ascend_dialect.ir.tensors import Tensor, layout_of, stored_size, tensor_of

NOMINAL_SIZE = 16
"""What a dynamic dimension counts as in a cost."""

Padding: TypeAlias = tuple[float | None, ...]
"""For each tiled axis, the number that fills the rest of its last tile, or None for anything.

`()` is zeros throughout. Where the paddings of two axes cross, nothing is promised.
"""


class Form(NamedTuple):
    """How a value is stored."""

    dtype: DType
    layout: Layout
    padding: Padding = ()
    shape: tuple[int, ...] | None = None
    """For a weight only: the shape that it is broadcast to."""

    @property
    def storage(self) -> tuple[DType, Layout]:
        """The part of it that a value's type records."""
        return self.dtype, self.layout

    def serves(self, wanted: Form) -> bool:
        """Whether a value in this form will do, as it is, for a user that asks for `wanted`."""
        pairs = zip_longest(self.padding, wanted.padding, fillvalue=0.0)
        return self.storage == wanted.storage and all(b is None or a == b for a, b in pairs)


class Choice(NamedTuple):
    """One way to run an op."""

    inputs: tuple[Form | None, ...]
    """None is an operand whose elements are not read."""
    outputs: tuple[Form, ...]

    @property
    def forms(self) -> tuple[Form | None, ...]:
        return *self.inputs, *self.outputs


def declared(value: SSAValue) -> Form:
    tensor = tensor_of(value)
    return Form(tensor.dtype, tensor.layout)


def origin(value: SSAValue) -> Layout:
    return plain(layout_of(value).origin)


def is_filter_format(layout: Layout) -> bool:
    return layout.format in ("FRACTAL_Z", "FRACTAL_Z_3D")


def tiles(layout: Layout, rank: int) -> dict[int, int]:
    """The origin axes that `layout` cuts into tiles, each with their length."""
    if not layout.is_blocked:
        return {}
    if layout.format == "FRACTAL_NZ":
        return {rank - 2: TILE, rank - 1: layout.c0}
    rows = {layout.origin.index("N"): TILE} if is_filter_format(layout) else {}
    return rows | {layout.origin.index("C"): layout.c0}


def fills(dim: Dim, tile: int) -> bool:
    return exact_quotient(dim, tile) is not None


def padding(tensor: Tensor, layout: Layout, numbers: Iterable[float | None] = ()) -> Padding:
    """`numbers` (by default, anything) for the axes of `tensor` that `layout` really pads."""
    shape, given = tensor.shape or (), list(numbers)
    kept = tuple(
        0.0 if axis >= 0 and fills(shape[axis], tile) and layout.groups == 1 else number
        for (axis, tile), number in zip(tiles(layout, len(shape)).items(), given or [None] * 2)
    )
    return () if all(number == 0 for number in kept) else kept


def _nominal(dim: Dim) -> int:
    if isinstance(dim, int):
        return dim
    terms = dim.terms.items()
    return max(1, sum(k * prod(NOMINAL_SIZE**power for _, power in term) for term, k in terms))


def nominal_shape(tensor: Tensor) -> tuple[int, ...]:
    return (NOMINAL_SIZE,) if tensor.shape is None else tuple(map(_nominal, tensor.shape))


def bytes_moved(shape: tuple[int, ...], source: Form, result: Form) -> int:
    """The cost of a conversion: what it reads and what it writes, with their padding."""
    return sum(stored_size(Tensor(form.dtype, shape, form.layout)) for form in (source, result))

"""Random leaves and properties that are likely to suit an op. Its shape rule has the last word."""

from __future__ import annotations

import inspect
import math
from collections.abc import Iterator, Sequence
from functools import cache
from random import Random
from typing import Any, TypeVar

import numpy as np
from xdsl.ir import Operation

from ascend_dialect import ops
from ascend_dialect.dtypes import BF16, BOOL, F16, F32, F64, I8, I32, I64, UI8, DType
from ascend_dialect.errors import check
from ascend_dialect.formats import NCHW, ND, NHWC
from ascend_dialect.ir.tensors import Array
from ascend_dialect.ops import properties
from ascend_dialect.ops.traits import Role
from ascend_tools.fuzzer.sketch import Hole, Leaf, Sizes

MAX_ELEMENTS = 1 << 20
"""No larger constant is made, and no graph with a larger tensor is run."""

_DTYPES = (*[F32] * 8, *[F16] * 4, BF16, F64, I32, I32, I64, I8, UI8, BOOL)
_SIZES = (1, 2, 2, 3, 3, 4, 4, 5, 8, 16)
_NUMBERS = (0, 1, -1, 0.5, -0.5, 2, -2, 3, 0.25, 0.125, 1e-5, 1e-3, 6)

_T = TypeVar("_T")


def constant(array: Any, dtype: DType) -> Leaf:
    with np.errstate(all="ignore"):
        array = np.asarray(array).astype(dtype.numpy)
    return Leaf(dtype, array.shape, ND, array)


def _strings_in(thing: object) -> Iterator[str]:
    if isinstance(thing, str):
        yield thing
    elif inspect.isfunction(thing):
        tables = [thing.__globals__.get(name) for name in thing.__code__.co_names if name.isupper()]
        yield from _strings_in([*thing.__code__.co_consts, *tables])
    elif isinstance(thing, tuple | list | frozenset | dict):
        for each in thing:
            yield from _strings_in(each)


@cache
def _words_of(kind: type[ops.AscendOp]) -> list[str]:
    """The values that a text property may take are declared nowhere, but the op's code has them."""
    own = [each for each in kind.mro() if each not in ops.TypedOp.mro()]
    members = [x for each in own for name, x in vars(each).items() if not name.startswith("__")]
    return sorted({word for word in _strings_in(members) if word.isidentifier()})


class NothingToChoose(Exception):
    """A choice among no items: the sketch has nothing that a variation could change."""


class Draws(Random):
    """All the fuzzer's choices."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.wanted: dict[type[Operation], None] = {}
        """The kinds of op that the fusion has looked for and not found."""

    def choice(self, seq: Sequence[_T]) -> _T:  # pyright: ignore[reportIncompatibleMethodOverride]
        if not seq:
            raise NothingToChoose
        return super().choice(seq)

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def dtype(self) -> DType:
        return self.choice(_DTYPES)

    def size(self, near: Sizes = ()) -> int | str:
        """Equal sizes are frequent, since they let a mix-up of axes pass for well typed."""
        return self.choice(near) if near and self.chance(0.6) else self.choice(_SIZES)

    def number(self) -> float:
        return self.choice(_NUMBERS)

    def shape(self, rank: int, near: Sizes = ()) -> Sizes:
        shape: Sizes = ()
        for _ in range(rank):
            shape += (self.size(near + shape),)
        return shape

    def shape_beside(self, other: Sizes) -> Sizes:
        """For another operand of the op that takes `other`: mostly one that broadcasts with it."""
        cut = self.randint(0, len(other))
        ones = tuple(dim if self.chance(0.5) else 1 for dim in other)
        return self.choice(
            [
                *[other] * 3,
                other[cut:],
                other[-1:],
                ones,
                ones[cut:],
                (self.size(other), *ones),
                (*other[cut : cut + 1], *[1] * (len(other) - cut - 1)),
                (self.size(other),),
                self.shape(len(other), other),
                (*other[:-2], *other[-1:], self.size(other)),
                (*other[-1:], self.size(other)),
            ]
        )

    def static(self, shape: Sizes | None) -> tuple[int, ...]:
        return tuple(dim if isinstance(dim, int) else self.randint(1, 3) for dim in shape or ())

    def elements(self, dtype: DType, shape: Sequence[int]) -> Array:
        """Eighths, which print briefly. Half of the arrays are positive, as a variance must be."""
        check(math.prod(shape) <= MAX_ELEMENTS, "the constant is too large")
        low = 1 if dtype.min >= 0 or self.chance(0.5) else -16
        array = np.random.default_rng(self.getrandbits(32)).integers(low, 17, shape)
        if dtype is BOOL:
            return np.asarray(array % 2 == 0)
        return np.asarray(array / 8 if dtype.is_float else array).astype(dtype.numpy)

    def axis(self, rank: int) -> int:
        return self.randrange(-rank, rank) if rank else 0

    def axes(self, rank: int) -> list[int]:
        """Some axes, a permutation, or a swap of two."""
        axes = list(range(rank))
        if rank > 1 and self.chance(0.2):
            a, b = self.choice([(-1, -2), self.sample(axes, 2)])
            axes[a], axes[b] = axes[b], axes[a]
            return axes
        if self.chance(0.25):
            return self.sample(axes, rank)
        if self.chance(0.3):
            return [-1]
        chosen = self.sample(axes, self.randint(min(rank, 1), (rank + 1) // 2))
        return [axis - rank if self.chance(0.3) else axis for axis in chosen]

    def regrouped(self, shape: Sequence[int]) -> list[int]:
        """Another shape with as many elements."""
        dims, at = list(shape), self.randint(0, len(shape))
        return self.choice(
            [
                [*dims[:at], 1, *dims[at:]],
                [*dims[:at], math.prod(dims[at : at + 2]), *dims[at + 2 :]],
                [math.prod(dims[:at]), *dims[at:]],
                [-1, *dims[at:]],
                [dim for dim in dims if dim != 1],
                self.sample(dims, len(dims)),
            ]
        )

    def sizes(self, shape: Sequence[int]) -> Any:
        """A shape, bounds, paddings or a count, for data of this shape."""
        widened = [self.choice(_SIZES) if dim == 1 else dim for dim in (1, *shape)]
        spatial = [[self.randint(0, 2) * (axis > 1) for _ in "ab"] for axis in range(len(shape))]
        pads = spatial if self.chance(0.7) else [[self.randint(-1, 1) for _ in "ab"] for _ in shape]
        return self.choice(
            [
                self.regrouped(shape),
                self.regrouped(shape),
                widened[self.randint(0, 1) :],
                [self.randint(0, dim) for dim in shape],
                [self.randint(1, 2) for _ in shape],
                pads,
                np.ravel(pads).tolist(),
                self.randint(1, 3),
            ]
        )

    def _steering(self, role: Role, shape: tuple[int, ...]) -> Leaf:
        if role is Role.AXES:
            values = self.axis(len(shape)) if self.chance(0.15) else self.axes(len(shape))
        elif role is Role.SIZES:
            values = self.sizes(shape)
        else:
            places = self.static(self.shape(self.randint(0, 2), (1, *shape)))
            values = self.elements(I64, places) % max(min(shape, default=1), 1)
        return constant(values, I32 if self.chance(0.2) else I64)

    def leaf(self, hole: Hole, role: Role, beside: Leaf | None) -> Leaf:
        """An operand with this role, for an op whose data is like `beside`."""
        if role.steers:
            if hole.number is not None:
                return constant([hole.number] if self.chance(0.5) else hole.number, I64)
            return self._steering(role, self.static(beside and beside.shape))
        dtype = beside.dtype if beside and self.chance(0.93) else self.dtype()
        if hole.is_number:
            number = self.number() if hole.number is None else hole.number
            return constant(np.full([1] * self.choice((*[0] * 8, 1, 3)), number), dtype)
        if beside and beside.shape and role is not Role.DATA and self.chance(0.6):
            shape = (self.choice((*beside.shape[1:2], beside.shape[-1])),)
        elif beside and beside.shape is not None:
            shape = self.shape_beside(beside.shape)
        else:
            shape = self.shape(self.choice((1, 2, 2, 3, 3, 4, 4, 4, 5)))
        layout = self.choice((NCHW, NHWC)) if len(shape) == 4 and self.chance(0.1) else ND
        if hole.is_constant or self.chance(0.4 if beside else 0.05):
            shape = self.static(shape)
            return Leaf(dtype, shape, layout, self.elements(dtype, shape))
        return Leaf(dtype, shape, layout)

    def nudged(self, values: Sequence[int], rank: int) -> list[int]:
        """The list with one entry changed, perhaps to the other spelling of an axis."""
        values = list(values) or [0]
        at = self.randrange(len(values))
        old = values[at]
        values[at] = self.choice((old + 1, old + 1, old - 1, old + rank if old < 0 else old - rank))
        return values

    def property(self, kind: type[ops.AscendOp], name: str, old: Any, data: Leaf | None) -> Any:
        """Another value for a property of an op whose data is like `data`."""
        sort, shape = kind.PROPERTIES[name], self.static(data and data.shape)
        if sort is properties.FLAG:
            return self.chance(0.5) if old is None else not old
        if sort is properties.INTEGER:
            near = (old or 0) + self.choice((-1, 1))
            return self.choice((self.axis(len(shape)), near, self.size(shape)))
        if sort is properties.NUMBER:
            return self.number()
        if sort is properties.NUMBERS:
            return [self.number() for _ in old or shape]
        if sort is properties.INTS:
            if old and self.chance(0.6):
                return self.nudged(old, len(shape))
            sizes = np.ravel(self.sizes(shape)).tolist()
            return self.choice((self.axes(len(shape)), self.axes(len(shape)), sizes))
        if sort is properties.TEXT:
            return self.choice(_words_of(kind) or [old])
        return self.dtype() if sort is properties.DTYPE else old

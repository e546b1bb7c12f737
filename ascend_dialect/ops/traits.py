"""What passes ask about an op, in place of its class: traits, and the roles of its operands."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from typing import TypeVar

from xdsl.ir import Operation
from xdsl.traits import Commutative as Commutative
from xdsl.traits import MemoryWriteEffect, OpTrait

from ascend_dialect.dtypes import BF16, F16, F32, DType
from ascend_dialect.targets import TARGETS, Target, target_named


class Role(Enum):
    """What an op does with an operand."""

    DATA = auto()
    """It computes on the elements, or moves them."""
    PARAMETER = auto()
    """Data that a kernel may take in a wider dtype, such as a bias."""
    STATISTIC = auto()
    """A parameter that every kernel takes in f32, such as batch norm's variance."""
    INDEX = auto()
    """Positions in the data, or the scales that give them."""
    AXES = auto()
    """Axes of the data, or a permutation of them."""
    SIZES = auto()
    """A shape, bounds, paddings or a count."""
    TYPE = auto()
    """Only its shape or dtype is read."""
    ORDERING = auto()
    """It is only waited for."""

    @property
    def is_data(self) -> bool:
        return self in (Role.DATA, Role.PARAMETER, Role.STATISTIC)

    @property
    def steers(self) -> bool:
        """Whether the op may fail, or change its shape, with the operand's value."""
        return self in (Role.INDEX, Role.AXES, Role.SIZES)


class Elementwise(OpTrait):
    """Each element of the result depends only on the operands' elements at its place."""


class MovesData(OpTrait):
    """Each element of a result is an element of a data operand, unchanged."""


class ConvertsDType(OpTrait):
    """The result is the first operand in another dtype."""


class ChangesStorage(OpTrait):
    """It changes only how a value is stored, so layout assignment may add or remove it."""


class NeedsNoKernel(OpTrait):
    """On a device it touches no element."""


class BoundedResult(OpTrait):
    """The result fits in f16, however large the operands are."""


class Saturates(OpTrait):
    """It gives exactly 1 or -1 where the true value is only near that."""


class KeepsPrecision(OpTrait):
    """It is not lowered to f16, where it would pick other elements, or its sum would stall."""


class KeepsSmall(OpTrait):
    """A small operand can make the result small, as an epsilon does a sum."""


class Periodic(OpTrait):
    """Its operand is a phase, whose absolute error counts however large it is."""


class Random(MemoryWriteEffect):
    """It draws random numbers. That is an effect, so it is never merged, folded or removed."""


@dataclass(frozen=True)
class InPlace(MemoryWriteEffect):
    """On a device it overwrites these operands, which become its results.

    The executor gives the results, and leaves the operands as they were.
    """

    operands: tuple[int, ...] = (0,)


class FormatBound(OpTrait):
    """Its kernels fix the storage formats of its operands."""


class Cube(FormatBound):
    """It sums products on the Cube unit, in an accumulator that is wider than its operands."""


@dataclass(frozen=True)
class Quantizes(OpTrait):
    """It converts between floats and their integer codes. It is never folded into a constant."""

    is_marker: bool = False
    """Whether it only marks where a back end may compute in integers. CSE leaves it alone then."""


@dataclass(frozen=True)
class AnyAxisOrder(OpTrait):
    """It works in any order of axes, once the axes that it names are renumbered."""

    axis_property: str | None = None
    """The property that names axes. An operand with the role AXES may do so instead."""


@dataclass(frozen=True, init=False)
class KernelTables(OpTrait):
    """GE's names for its tables in `kernels.tsv`. The first that a target has counts."""

    names: tuple[str, ...]

    def __init__(self, *names: str) -> None:
        object.__setattr__(self, "names", names)


@dataclass(frozen=True, init=False)
class Kernel(OpTrait):
    """These targets run the fused op on these dtypes of its first operand. No others do."""

    targets: tuple[Target, ...]
    dtypes: tuple[DType, ...]

    def __init__(
        self, targets: Sequence[Target | str] = TARGETS, dtypes: Sequence[DType] = (F16, BF16, F32)
    ) -> None:
        named = tuple(target_named(each) if isinstance(each, str) else each for each in targets)
        object.__setattr__(self, "targets", named)
        object.__setattr__(self, "dtypes", tuple(dtypes))


_Trait = TypeVar("_Trait", bound=OpTrait)


@cache
def _find(kind: type, trait: type[OpTrait]) -> OpTrait | None:
    return kind.get_trait(trait) if issubclass(kind, Operation) else None


@cache
def _has(kind: type, traits: tuple[type[OpTrait], ...]) -> bool:
    return any(_find(kind, trait) is not None for trait in traits)


def trait_of(op: object, trait: type[_Trait]) -> _Trait | None:
    """The op's trait of this class. `op` may be any value's owner, and so a block."""
    return _find(type(op), trait)  # pyright: ignore[reportReturnType]


def has(op: object, *traits: type[OpTrait]) -> bool:
    """Whether the op has any of these. Unlike in xDSL, an unregistered op has none."""
    return _has(type(op), traits)

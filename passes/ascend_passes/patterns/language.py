"""What all patterns share, and those without parts: values, constants and numbers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence, Set
from typing import TypeAlias

from xdsl.ir import Operation, SSAValue

from ascend_dialect.ir.tensors import tensor_of
from ascend_passes import patterns
from ascend_passes.matching import is_constant, scalar
from ascend_passes.patterns.match import Match

Kinds: TypeAlias = tuple[type[Operation], ...]
Term: TypeAlias = "Pattern | float"


class Pattern:
    """Stands for a value of the graph. `match[pattern]` is that value."""

    parts: Sequence[Pattern] = ()
    heads: Kinds | None = None
    """The classes of the ops that can give the value. None if it need not be computed."""
    has_optional_end = False
    """Whether a match may be the beginning of a longer one."""

    @property
    def roots(self) -> Kinds | None:
        """The classes of the ops at which a rule with this pattern is tried."""
        return self.heads

    def may_occur(self, present: Set[type]) -> bool:
        """Whether a graph whose ops are of these classes, bases included, can hold a match."""
        return all(part.may_occur(present) for part in self.parts)

    def may_be(self, value: SSAValue, depth: int) -> bool:
        """A quick first test, on the classes of the ops down to `depth`. False is certain."""
        return True

    def matches(self, value: SSAValue, match: Match) -> Iterable[Match]:
        """Each way in which `value` is this pattern, given what `match` has bound."""
        raise NotImplementedError

    def ending_at(self, op: Operation, match: Match) -> Iterator[Match]:
        """The same for a root, whose results become outputs of the match."""
        for found in self.matches(op.results[0], match) if op.results else ():
            if op in found.ops:
                yield found.but(outputs=(*found.outputs, *op.results))

    def walk(self) -> list[Pattern]:
        """This pattern and all its parts, each once."""
        found: dict[Pattern, None] = {}
        pending: list[Pattern] = [self]
        while pending:
            if (part := pending.pop()) not in found:
                found[part] = None
                pending += part.parts
        return list(found)

    # The patterns that operators give are subclasses of this one, so they are looked up late.
    def __add__(self, other: Term) -> Pattern:
        return patterns.arithmetic.add(self, other)

    def __sub__(self, other: Term) -> Pattern:
        return patterns.arithmetic.subtract(self, other)

    def __rsub__(self, other: float) -> Pattern:
        return Literal(other) - self

    def __neg__(self) -> Pattern:
        return self * -1

    def __mul__(self, other: Term) -> Pattern:
        return patterns.arithmetic.multiply(self, other)

    def __pow__(self, power: float) -> Pattern:
        return patterns.arithmetic.power(self, power)

    def __truediv__(self, other: Term) -> Pattern:
        return patterns.arithmetic.divide(self, other)

    def __rtruediv__(self, other: float) -> Pattern:
        return patterns.arithmetic.divide(other, self)

    __radd__ = __add__
    __rmul__ = __mul__


class Value(Pattern):
    """Any value. Where a pattern names it twice, both are the same value."""

    def matches(self, value: SSAValue, match: Match) -> Iterable[Match]:
        while (cast := match.cast_above(value)) and tensor_of(value).dtype is not match.precision:
            value = cast.x
        return match.binding(self, value) or match.stopped(self, value, "it is another value")


class Constant(Pattern):
    """Any constant. With a reason, a computed value there is a near miss."""

    def __init__(self, otherwise: str = "") -> None:
        self.otherwise = otherwise

    def matches(self, value: SSAValue, match: Match) -> Iterable[Match]:
        value, edges = match.behind(value, casts=0)
        if not is_constant(value):
            if not self.otherwise:
                return match.stopped(self, value, "it is not constant")
            match = match.but(objection=match.objection or self.otherwise)
        return match.plus({}, *edges).binding(self, value)


class Number(Pattern):
    """Any constant with one element. In a product, all its constant factors together."""

    def matches(self, value: SSAValue, match: Match) -> Iterable[Match]:
        value, edges = match.behind(value, casts=0)
        if (number := scalar(value)) is None:
            return match.stopped(self, value, "it is not a constant with one element")
        return match.plus({}, *edges).binding(self, number)


class Literal(Pattern):
    def __init__(self, expected: float) -> None:
        self.expected = expected

    def matches(self, value: SSAValue, match: Match) -> Iterable[Match]:
        value, edges = match.behind(value, casts=0)
        if (number := scalar(value)) is None:
            return match.stopped(self, value, "it is not a constant with one element")
        dtype = tensor_of(value).dtype
        return (match.plus({}, *edges).expecting("a constant", number, self.expected, of=dtype),)


def as_pattern(term: Term) -> Pattern:
    if not isinstance(term, Pattern | int | float):
        raise TypeError(f"an operand's pattern cannot be a {type(term).__name__}")
    return term if isinstance(term, Pattern) else Literal(term)


class Property:
    """Any value of an op's property. Where a pattern names it twice, both are equal."""


def union(kinds: Iterable[Kinds | None]) -> Kinds | None:
    every = list(kinds)
    return None if None in every else tuple({kind: None for each in every for kind in each or ()})

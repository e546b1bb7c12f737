"""The pattern for one op, with its operands and properties."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from types import EllipsisType
from typing import Any, Generic, Self, TypeVar

from xdsl.ir import Operation, OpResult, SSAValue

from ascend_dialect import ops
from ascend_dialect.ops.traits import Commutative, has
from ascend_passes.matching import OUT_OF_REACH, is_constant, is_subclass
from ascend_passes.patterns.choices import OneOf, Optional
from ascend_passes.patterns.language import (
    Number,
    Pattern,
    Property,
    Term,
    as_pattern,
)
from ascend_passes.patterns.match import OTHER_KIND, Match, is_equal
from ascend_passes.patterns.readings import (
    TRANSPARENT,
)
from ascend_passes.patterns.signatures import check_signature, operands_in_place

_Op = TypeVar("_Op", bound=Operation, covariant=True)


class Op(Pattern, Generic[_Op]):
    """One op of a class, or of one of several, with exactly these operands and these properties.

    An operand is a pattern, a number, or None for an absent one. A last `...` allows any others. A
    property is a value, or a Property or Number that captures it. It stands for the first result.
    """

    is_one_op = True
    is_shared = False
    label = ""

    def __init__(
        self,
        kind: type[_Op] | tuple[type[_Op], ...],
        /,
        *operands: Term | EllipsisType | None,
        **properties: object,
    ) -> None:
        self.kinds = self.heads = kind if isinstance(kind, tuple) else (kind,)
        self.is_open = bool(operands) and operands[-1] is ...
        listed: Any = operands[:-1] if self.is_open else operands
        self.operands = [None if each is None else as_pattern(each) for each in listed]
        self.parts = [each for each in self.operands if each is not None]
        self._needs = [each for each in self.parts if each.heads and not isinstance(each, Optional)]
        self.properties = properties
        for name, wanted in properties.items():
            if isinstance(wanted, Pattern) and not isinstance(wanted, Number):
                raise TypeError(f"'{name}' is a property, so Property() captures it")
        self._check()

    def _check(self) -> None:
        for kind in self.kinds:
            check_signature(kind, len(self.operands), self.is_open, self.properties)

    def shared(self) -> Self:
        """Allow users outside the match. The op then stays for them."""
        self.is_shared = True
        return self

    def called(self, label: str) -> Self:
        """Name the result for remarks. `{}` is the op's name."""
        self.label = label
        return self

    def skippable(self) -> Pattern:
        """This op or, in its place, its first operand."""
        return OneOf(self, self.parts[0])

    def result(self, index: int) -> Pattern:
        return Result(self, index, None)

    def results(self, count: int) -> list[Pattern]:
        """The results of an op that has exactly so many."""
        return [Result(self, index, count) for index in range(count)]

    def may_occur(self, present: Set[type]) -> bool:
        return not present.isdisjoint(self.kinds) and super().may_occur(present)

    def may_be(self, value: SSAValue, depth: int) -> bool:
        op: Any = value.owner
        kind = type(op)
        if not is_subclass(kind, self.kinds):
            return kind in TRANSPARENT and (not depth or self.may_be(op.operands[0], depth - 1))
        if not (depth and self._needs) or kind in TRANSPARENT:
            return True
        operands = [*iter(op.operands)]
        for part in self._needs:
            for operand in operands:
                if part.may_be(operand, depth - 1):
                    break
            else:
                return False
        return True

    def matches(self, value: SSAValue, match: Match) -> Iterable[Match]:
        return self.giving(0, value, match)

    def giving(self, index: int, value: SSAValue, match: Match) -> Iterable[Match]:
        value, skipped = match.behind(value, casts=0 if ops.CastOp in self.kinds else 2)
        if not (isinstance(value, OpResult) and is_subclass(type(value.op), self.kinds)):
            return match.stopped(self, value, OTHER_KIND)
        if value.index != index:
            return match.stopped(self, value, "it is another result of the op")
        if match.producer(value) is None and not is_constant(value):
            return match.stopped(self, value, OUT_OF_REACH)
        return self._matches_op(value.op, match.plus({}, *skipped) if skipped else match)

    def ending_at(self, op: Operation, match: Match) -> Iterator[Match]:
        for found in self._matches_op(op, match) if isinstance(op, self.kinds) else ():
            yield found.but(outputs=(*found.outputs, *op.results))

    def read(self, op: Any, match: Match) -> tuple[Sequence[SSAValue | None], Mapping] | None:
        """The op's operands in their places, and the properties that the pattern names."""
        return operands_in_place(op), {name: getattr(op, name) for name in self.properties}

    def _matches_op(self, op: Operation, match: Match) -> Iterable[Match]:
        if (earlier := match.bound.get((self, "op"))) is op:
            return (match,)
        if earlier is not None and self.is_one_op:
            return match.stopped(self, op, "the pattern stands for another op already")
        if (read := self.read(op, match)) is None:
            return match.stopped(self, op, "it is another type of node")
        match.search.step()
        operands, properties = read
        count = len(self.operands)
        if not self.is_open and any(each is not None for each in operands[count:]):
            return match.stopped(self, op, "it has more operands")
        match = match.plus({self: op.results[0] if op.results else None, (self, "op"): op}, op)
        for name, wanted in self.properties.items():
            if not isinstance(wanted, Property | Number):
                if not is_equal(properties[name], _as_stored(wanted)):
                    match = match.flawed(f"{name} is {properties[name]!r}, not {wanted!r}")
            elif found := match.binding(wanted, properties[name]):
                (match,) = found
            else:
                match = match.flawed(f"{name} differs between the ops")
        return self._matches_operands(op, [*operands, *[None] * (count - len(operands))], match)

    def _matches_operands(
        self, op: Operation, operands: Sequence[SSAValue | None], match: Match
    ) -> Iterator[Match]:
        yield from match_all(self.operands, operands, match)
        if len(operands) == 2 and operands[0] is not operands[1] and has(op, Commutative):
            yield from match_all(self.operands, operands[::-1], match)


def _as_stored(value: object) -> object:
    """Properties and attributes hold their floats as f32."""
    if isinstance(value, list | tuple):
        return tuple(map(_as_stored, value))
    return struct.unpack("f", struct.pack("f", value))[0] if isinstance(value, float) else value


class Computed(Op[_Op]):
    """What an operator or a function of formulas gives. The graph may compute it more than once."""

    is_one_op = False


class Result(Pattern):
    def __init__(self, op: Op[Any], index: int, count: int | None) -> None:
        self.op, self.index, self.count = op, index, count
        self.parts, self.heads = (op,), op.heads

    def may_be(self, value: SSAValue, depth: int) -> bool:
        return self.op.may_be(value, depth)

    def matches(self, value: SSAValue, match: Match) -> Iterator[Match]:
        for found in self.op.giving(self.index, value, match):
            results = found.op(self.op).results
            if self.count in (None, len(results)):
                yield found.plus({self: results[self.index]})
            else:
                found.stopped(self, value, "the op has another number of results")

    def ending_at(self, op: Operation, match: Match) -> Iterator[Match]:
        for value in op.results[self.index : self.index + 1]:
            for found in self.matches(value, match):
                yield found.but(outputs=(*found.outputs, value))


def match_all(
    terms: Sequence[Pattern | None], values: Sequence[SSAValue | None], match: Match
) -> Iterator[Match]:
    if not terms:
        yield match
        return
    term, value = terms[0], values[0]
    if term is not None and value is not None:
        partials = term.matches(value, match)
    elif isinstance(term, Optional):
        partials = term.absent(match)
    elif term is value:
        partials = (match,)
    else:
        partials = match.stopped(term or Pattern(), match.ops[-1], "it has other operands")
    for partial in partials:
        yield from match_all(terms[1:], values[1:], partial)

"""Patterns with alternatives, and parts that may be absent."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set

from xdsl.ir import Operation, SSAValue

from ascend_passes.patterns.language import (
    Kinds,
    Pattern,
    Term,
    as_pattern,
    union,
)
from ascend_passes.patterns.match import Match


class OneOf(Pattern):
    """The first alternative that leads to a rewrite. It is the same one wherever this stands."""

    def __init__(self, *alternatives: Term) -> None:
        self.parts = [as_pattern(each) for each in alternatives]
        self.heads = union(each.heads for each in self.parts)
        inner = {part for each in self.parts for part in each.walk()[1:]}
        self.has_optional_end = any(each.has_optional_end or each in inner for each in self.parts)

    @property
    def roots(self) -> Kinds | None:
        return union(each.roots for each in self.parts)

    def may_occur(self, present: Set[type]) -> bool:
        return any(part.may_occur(present) for part in self.parts)

    def may_be(self, value: SSAValue, depth: int) -> bool:
        return any(part.may_be(value, depth) for part in self.parts)

    def matches(self, value: SSAValue, match: Match) -> Iterator[Match]:
        for part in self.parts:
            for chosen in match.binding((self, "choice"), part):
                yield from (found.plus({self: value}) for found in part.matches(value, chosen))

    def ending_at(self, op: Operation, match: Match) -> Iterator[Match]:
        for part in self.parts:
            for chosen in match.binding((self, "choice"), part):
                for found in part.ending_at(op, chosen):
                    yield found.plus(
                        {self: found.outputs[len(match.outputs)]} if op.results else {}
                    )


class Optional(Pattern):
    """An operand, an addend or a factor that may be absent: everywhere that it stands, or not."""

    def __init__(self, part: Pattern) -> None:
        self.parts, self.heads = (part,), part.heads

    def may_occur(self, present: Set[type]) -> bool:
        return True

    def matches(self, value: SSAValue, match: Match) -> Iterator[Match]:
        if match.bound.get(self.parts[0], value) is not None:
            for found in self.parts[0].matches(value, match):
                yield found.plus({self: found.bound.get(self.parts[0])})

    def absent(self, match: Match) -> Sequence[Match]:
        return [found.plus({self: None}) for found in match.binding(self.parts[0], None)]


class Without(Pattern):
    """What is left of a sum without its optional term."""

    has_optional_end = True

    def __init__(self, term: Optional, rest: Pattern) -> None:
        self.term, self.parts, self.heads = term, (rest,), rest.heads

    @property
    def roots(self) -> Kinds | None:
        return self.parts[0].roots

    def may_be(self, value: SSAValue, depth: int) -> bool:
        return self.parts[0].may_be(value, depth)

    def matches(self, value: SSAValue, match: Match) -> Iterator[Match]:
        for found in self.term.absent(match):
            yield from self.parts[0].matches(value, found)

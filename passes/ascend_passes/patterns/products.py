"""The pattern for a product, however the graph spells it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import permutations, product
from typing import TypeAlias

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.ir.tensors import tensor_of
from ascend_passes.patterns.choices import Optional
from ascend_passes.patterns.language import (
    Kinds,
    Number,
    Pattern,
    union,
)
from ascend_passes.patterns.match import OTHER_KIND, Match
from ascend_passes.patterns.op import match_all
from ascend_passes.patterns.readings import (
    OPENED,
    PRODUCT_OPS,
    Reading,
    possible_factors,
    readings,
)

_Factors: TypeAlias = Sequence[tuple[Pattern, float]]


def _divisors(factors: Sequence[tuple[object, float]]) -> int:
    return sum(power < 0 for _, power in factors)


class Product(Pattern):
    """Powers of factors, times a constant: in any order and grouping, and with any ops."""

    def __init__(
        self, factors: _Factors, constant: float = 1, scale: tuple[Number, float] | None = None
    ) -> None:
        powers: dict[Pattern, float] = {}
        for factor, power in factors:
            if powers.get(factor, power) * power < 0:
                raise TypeError("a product cannot both multiply and divide by the same pattern")
            powers[factor] = powers.get(factor, 0) + power
        self.factors, self.constant, self.scale = list(powers.items()), constant, scale
        self.parts = [*powers, *(scale or ())[:1]]
        self.has_optional_end = any(isinstance(factor, Optional) for factor in powers)
        needed = [each for each in self.factors if not isinstance(each[0], Optional)]
        # Without its constant and its optional factors, it may be no product at all.
        self._alone = needed[0][0] if [power for _, power in needed] == [1] else None
        self.heads = union([PRODUCT_OPS, self._alone.heads if self._alone else ()])
        self._needs = [factor for factor, _ in needed if factor.heads]

    @property
    def roots(self) -> Kinds | None:
        powers = [power for _, power in self.factors]
        if self.constant == 1 and not self.scale and (len(powers) == 1 or max(powers) < 0):
            return PRODUCT_OPS
        alone = self._alone.roots if self._alone and self.has_optional_end else None
        sign = (ops.NegOp,) if self.constant < 0 else ()
        return union([(ops.MulOp, ops.RealDivOp), sign, alone or ()])

    @cached_property
    def _variants(self) -> list[tuple[_Factors, list[Optional]]]:
        """The factors to look for and the optional ones to do without, the most complete first."""
        optional = [factor for factor, _ in self.factors if isinstance(factor, Optional)]
        # An op is quicker to rule out than a Value, which matches anything.
        factors = sorted(self.factors, key=lambda factor: factor[0].heads is None)
        variants = []
        for choice in product((False, True), repeat=len(optional)):
            absent = [factor for factor, is_absent in zip(optional, choice) if is_absent]
            variants.append(([each for each in factors if each[0] not in absent], absent))
        return variants

    def may_be(self, value: SSAValue, depth: int) -> bool:
        # Most values are no product, and then they are their own one factor.
        if len(self._needs) > 1 and type(value.owner) not in OPENED:
            return False
        values = possible_factors(value) if depth and self._needs else ()
        for factor in self._needs if values else ():
            for each in values:
                if factor.may_be(each, depth - 1):
                    break
            else:
                return False
        return True

    def matches(self, value: SSAValue, match: Match) -> Iterable[Match]:
        if not (match.search.is_explaining or self.may_be(value, 2)):
            return match.stopped(self, value, "a factor is missing")
        return self._matches(value, match)

    def _matches(self, value: SSAValue, match: Match) -> Iterator[Match]:
        has_reading = False
        for wanted, absent in self._variants:
            starts: Sequence[Match] = [match.plus({self: value})]
            for factor in absent:
                starts = [found for each in starts for found in factor.absent(each)]
            for start, whole in product(starts, readings(value, match)):
                for reading in whole.with_factors(len(wanted)):
                    has_reading = has_reading or _divisors(reading.factors) == _divisors(wanted)
                    for found in self._factors(wanted, reading, start.plus({}, *reading.ops)):
                        yield from self._constant(reading, value, found)
        if not has_reading:
            match.stopped(self, value, OTHER_KIND)

    def _factors(self, wanted: _Factors, reading: Reading, match: Match) -> Iterator[Match]:
        terms = [factor for factor, _ in wanted]
        for order in permutations(reading.factors):
            match.search.step()
            powers = [(actual, expected) for (_, actual), (_, expected) in zip(order, wanted)]
            if all((actual > 0) == (expected > 0) for actual, expected in powers):
                for found in match_all(terms, [value for value, _ in order], match):
                    for actual, expected in powers:
                        if actual != expected:
                            found = found.flawed(f"an exponent is {actual:g}, not {expected:g}")
                    yield found

    def _constant(self, reading: Reading, value: SSAValue, match: Match) -> Iterable[Match]:
        if self.scale is None:
            roundings, dtype = len(reading.constants), tensor_of(value).dtype
            return (match.expecting("a factor", reading.constant, self.constant, roundings, dtype),)
        number, power = self.scale
        ratio = reading.constant / self.constant
        return match.binding(number, ratio**power) if ratio or power > 0 else ()

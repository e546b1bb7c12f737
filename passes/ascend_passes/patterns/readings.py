"""The ways to see a value of the graph as constants times powers of other values."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import prod
from typing import NamedTuple, TypeAlias

from xdsl.ir import Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.ir.tensors import tensor_of
from ascend_passes.matching import scalar
from ascend_passes.patterns.match import Match

_MAX_OPS = 7

Factor: TypeAlias = tuple[SSAValue, float]
"""A value and its exponent."""

_EXPONENTS: dict[type[Operation], tuple[float, ...]] = {
    ops.MulOp: (1, 1),
    ops.RealDivOp: (1, -1),
    ops.NegOp: (1,),
    ops.ReciprocalOp: (-1,),
    ops.SqrtOp: (0.5,),
    ops.RsqrtOp: (-0.5,),
    ops.PowOp: (),
}
PRODUCT_OPS = tuple(_EXPONENTS)
TRANSPARENT = frozenset((ops.CastOp, ops.DependOp))
"""What some patterns look through."""
OPENED = TRANSPARENT.union(PRODUCT_OPS)


class Reading(NamedTuple):
    factors: tuple[Factor, ...] = ()
    constants: tuple[Factor, ...] = ()
    ops: tuple[Operation, ...] = ()

    @property
    def constant(self) -> float:
        sign = (-1.0) ** sum(type(op) is ops.NegOp for op in self.ops)
        return sign * prod((scalar(value) or 0) ** power for value, power in self.constants)

    def with_factors(self, count: int) -> Iterator[Reading]:
        """This reading with exactly `count` factors: x * x may be one, and a constant may be."""
        merged = _merged(self.factors)
        for factors in (merged,) if len(merged) == len(self.factors) else (merged, self.factors):
            if len(factors) <= count:
                for taken in combinations(range(len(self.constants)), count - len(factors)):
                    rest = tuple(each for i, each in enumerate(self.constants) if i not in taken)
                    yield Reading((*factors, *(self.constants[i] for i in taken)), rest, self.ops)


def _merged(factors: Sequence[Factor]) -> Sequence[Factor]:
    powers: dict[tuple[SSAValue, int | None], float] = {}
    for index, (value, power) in enumerate(factors):
        key = value, None if power > 0 and power % 1 == 0 else index
        powers[key] = powers.get(key, 0) + power
    return [(value, power) for (value, _), power in powers.items()]


def _multiplied(op: Operation | None) -> list[Factor]:
    """The operands that `op` multiplies. Among integers, a division or a root truncates."""
    if op is None or (exponents := _EXPONENTS.get(type(op))) is None:
        return []
    exponents = exponents or (scalar(op.operands[1]) or 0,)
    is_whole = all(each > 0 and each % 1 == 0 for each in exponents)
    if not (is_whole or (all(exponents) and tensor_of(op.results[0]).dtype.is_float)):
        return []
    return list(zip(op.operands, exponents))


def possible_factors(value: SSAValue) -> Sequence[SSAValue]:
    """All values that a reading may have as factors, and more. Empty if there are too many."""
    values = [value]
    for each in values:
        if type(op := each.owner) in OPENED:
            if len(values) > 8 * _MAX_OPS:
                return ()
            values += iter(op.operands)  # pyright: ignore[reportAttributeAccessIssue]
    return values


def readings(value: SSAValue, match: Match) -> list[Reading]:
    key = "readings", value, match.precision
    if (found := match.search.cache.get(key)) is None:
        found = match.search.cache[key] = list(_read([(value, 1)], Reading(), match))
    return found


def _read(pending: Sequence[Factor], reading: Reading, match: Match) -> Iterator[Reading]:
    """A factor that is a product may be one of the pattern's, so it is read whole and opened."""
    if not pending:
        yield reading
        return
    (value, power), *rest = pending
    factors, constants, opened = reading
    if power in (1, -1) and scalar(value):
        yield from _read(rest, Reading(factors, (*constants, (value, power)), opened), match)
        return
    yield from _read(rest, Reading((*factors, (value, power)), constants, opened), match)
    # Only ±1 is carried inside: neither sqrt(x * x) nor sqrt(x) ** 2 is x.
    if power in (1, -1) and len(opened) < _MAX_OPS:
        inner, skipped = match.behind(value)
        if (op := match.producer(inner)) is not None and (operands := _multiplied(op)):
            inside = [(operand, power * each) for operand, each in operands]
            wider = Reading(factors, constants, (*opened, *skipped, op))
            yield from _read([*inside, *rest], wider, match)

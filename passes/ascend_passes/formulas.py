"""Patterns that read like formulas: `x * 0.5 * (1 + erf(x / sqrt(2)))`.

A formula matches however an exporter spelled it: sums in either order; products in any order and
grouping, with Mul, Div, Neg, Pow, Reciprocal, Sqrt or Rsqrt; and with widening casts anywhere.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import NamedTuple, TypeAlias

from xdsl.ir import Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import BF16, F16, F32, DType
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops.traits import (
    Commutative,
    has,
)
from ascend_passes.engine.builder import Builder, Declined, require
from ascend_passes.matching import producer, require_plain, scalar

_MAX_OPS_IN_PRODUCT = 7
_TYPED_DIGITS = 3e-6
"""The relative error of a constant that someone typed with six digits."""


class Match(NamedTuple):
    dtype: DType
    """The result's. Wider floats inside the formula only make it more precise."""
    values: Mapping[Formula, SSAValue]
    numbers: Mapping[Formula, float]
    ops: tuple[Operation, ...] = ()
    flaw: str = ""
    """Why ops of the right kinds are not the formula after all."""

    def with_ops(self, *more: Operation) -> Match:
        return self._replace(ops=self.ops + more)

    def expecting(self, what: str, actual: float, expected: float, roundings: int = 1) -> Match:
        error = max(2.0**-self.dtype.digits * roundings, _TYPED_DIGITS)
        if self.flaw or abs(actual - expected) < error * abs(expected):
            return self
        return self._replace(flaw=f"{what} is {actual:g}, not {expected:g}")

    def cast_above(self, value: SSAValue) -> ops.CastOp | None:
        """The cast that gives `value`, if it loses nothing of the result's precision."""
        cast = producer(value, ops.CastOp)
        dtypes = (tensor_of(cast.x).dtype, tensor_of(value).dtype) if cast else ()
        return cast if all(d.is_float and d.holds(self.dtype) for d in dtypes) else None

    def beyond_casts(self, value: SSAValue) -> tuple[SSAValue, tuple[Operation, ...]]:
        casts: tuple[Operation, ...] = ()
        while len(casts) < 2 and (cast := self.cast_above(value)):
            value, casts = cast.x, (*casts, cast)
        return value, casts


Term: TypeAlias = "Formula | float"


class Formula:
    def matches(self, value: SSAValue, match: Match) -> Iterator[Match]:
        """Each way in which `value` is this formula, given what `match` has bound."""
        raise NotImplementedError

    def __add__(self, other: Term) -> Formula:
        return Call(ops.AddOp, self, other)

    def __sub__(self, other: Term) -> Formula:
        return Call(ops.SubOp, self, other)

    def __rsub__(self, other: float) -> Formula:
        return Call(ops.SubOp, other, self)

    def __neg__(self) -> Formula:
        return self * -1

    def __mul__(self, other: Term) -> Formula:
        a, b = _as_product(self), _as_product(other)
        return _Product(a.factors + b.factors, a.constant * b.constant, a.scale or b.scale)

    def __pow__(self, power: float) -> Formula:
        return _Product(((self, power),))

    def __truediv__(self, other: Term) -> Formula:
        divisor = _as_product(other)
        inverse = tuple((formula, -power) for formula, power in divisor.factors)
        return self * _Product(inverse, 1 / divisor.constant)

    def __rtruediv__(self, other: float) -> Formula:
        return _as_product(other) / self

    __radd__ = __add__
    __rmul__ = __mul__


class Value(Formula):
    """Any value, the same wherever this object stands."""

    def matches(self, value: SSAValue, match: Match) -> Iterator[Match]:
        while tensor_of(value).dtype is not match.dtype and (cast := match.cast_above(value)):
            value = cast.x
        if match.values.get(self, value) is value:
            yield match._replace(values={**match.values, self: value})


class Number(Formula):
    """Any constant with one element. In a product, all its constant factors together."""

    def matches(self, value: SSAValue, match: Match) -> Iterator[Match]:
        if (number := scalar(value)) is not None:
            yield from self.bind(number, match)

    def bind(self, number: float, match: Match) -> Iterator[Match]:
        if match.numbers.get(self, number) == number:
            yield match._replace(numbers={**match.numbers, self: number})


@dataclass(frozen=True)
class _Literal(Formula):
    expected: float

    def matches(self, value: SSAValue, match: Match) -> Iterator[Match]:
        if (number := scalar(value)) is not None:
            yield match.expecting("a constant", number, self.expected)


class Call(Formula):
    """An op of one kind on its first operands. The fusion checks any others in `Match.ops`."""

    def __init__(self, kind: type[Operation], *terms: Term) -> None:
        self.kind = kind
        self.terms = [term if isinstance(term, Formula) else _Literal(term) for term in terms]

    def matches(self, value: SSAValue, match: Match) -> Iterator[Match]:
        value, casts = match.beyond_casts(value)
        if op := producer(value, self.kind):
            match = match.with_ops(*casts, op)
            yield from _match_all(self.terms, op.operands, match)
            if has(op, Commutative):
                yield from _match_all(self.terms, op.operands[::-1], match)


def _match_all(
    terms: Sequence[Formula], values: Sequence[SSAValue], match: Match
) -> Iterator[Match]:
    if not terms:
        yield match
        return
    for partial in terms[0].matches(values[0], match):
        yield from _match_all(terms[1:], values[1:], partial)


class _Reading(NamedTuple):
    """One way to see a value as constants times powers of other values."""

    factors: tuple[tuple[SSAValue, float], ...] = ()
    constants: tuple[float, ...] = ()
    ops: tuple[Operation, ...] = ()


def _powers(op: object) -> list[tuple[SSAValue, float]]:
    """The operands that `op` multiplies, each with its exponent."""
    if isinstance(op, ops.MulOp | ops.RealDivOp):
        return [(op.x1, 1), (op.x2, 1 if isinstance(op, ops.MulOp) else -1)]
    if isinstance(op, ops.PowOp):
        return [(op.x1, power)] if (power := scalar(op.x2)) else []
    if isinstance(op, ops.NegOp):
        return [(op.x, 1)]
    if isinstance(op, ops.ReciprocalOp | ops.SqrtOp | ops.RsqrtOp):
        return [(op.x, {ops.SqrtOp: 0.5, ops.RsqrtOp: -0.5}.get(type(op), -1))]
    return []


def _readings(
    pending: Sequence[tuple[SSAValue, float]], reading: _Reading, match: Match
) -> Iterator[_Reading]:
    """A factor that is a product may be the formula's x, so it is read both whole and opened."""
    if not pending:
        yield reading
        return
    (value, power), *rest = pending
    if (number := scalar(value)) and power in (1, -1):
        constants = (*reading.constants, number**power)
        yield from _readings(rest, reading._replace(constants=constants), match)
        return
    yield from _readings(rest, reading._replace(factors=(*reading.factors, (value, power))), match)
    inner, casts = match.beyond_casts(value)
    # Only ±1 is carried inside: neither sqrt(x * x) nor sqrt(x) ** 2 is x.
    if power in (1, -1) and len(reading.ops) < _MAX_OPS_IN_PRODUCT:
        op = inner.owner
        if isinstance(op, Operation) and (powers := _powers(op)):
            opened = [(operand, power * each) for operand, each in powers]
            sign = (-1.0,) if isinstance(op, ops.NegOp) else ()
            reading = _Reading(
                reading.factors, reading.constants + sign, (*reading.ops, *casts, op)
            )
            yield from _readings([*opened, *rest], reading, match)


def _merged(factors: Sequence[tuple[SSAValue, float]]) -> list[tuple[SSAValue, float]]:
    """x * x as x ** 2."""
    powers: dict[tuple[SSAValue, int | None], float] = {}
    for index, (value, power) in enumerate(factors):
        key = value, None if power > 0 and power % 1 == 0 else index
        powers[key] = powers.get(key, 0) + power
    return [(value, power) for (value, _), power in powers.items()]


@dataclass(frozen=True, eq=False)
class _Product(Formula):
    factors: tuple[tuple[Formula, float], ...]
    constant: float = 1
    scale: Number | None = None

    def matches(self, value: SSAValue, match: Match) -> Iterator[Match]:
        # Ops are quicker to rule out than a Value, which matches anything.
        wanted = sorted(self.factors, key=lambda factor: isinstance(factor[0], Value))
        for reading in _readings([(value, 1)], _Reading(), match):
            if len(factors := _merged(reading.factors)) != len(wanted):
                continue
            for order in permutations(factors):
                if all((a > 0) == (b > 0) for (_, a), (_, b) in zip(order, wanted)):
                    terms, values = [f for f, _ in wanted], [v for v, _ in order]
                    for found in _match_all(terms, values, match):
                        for (_, actual), (_, expected) in zip(order, wanted):
                            if actual != expected and not found.flaw:
                                flaw = f"an exponent is {actual:g}, not {expected:g}"
                                found = found._replace(flaw=flaw)
                        yield from self._with_constants(reading, found.with_ops(*reading.ops))

    def _with_constants(self, reading: _Reading, match: Match) -> Iterator[Match]:
        constant = 1.0
        for each in reading.constants:
            constant *= each
        if self.scale is not None:
            yield from self.scale.bind(constant / self.constant, match)
        else:
            yield match.expecting("a factor", constant, self.constant, len(reading.constants))


def _as_product(term: Term) -> _Product:
    if isinstance(term, _Product):
        return term
    if isinstance(term, Number):
        return _Product((), scale=term)
    return _Product(((term, 1),)) if isinstance(term, Formula) else _Product((), term)


def sqrt(x: Formula) -> Formula:
    return x**0.5


def erf(x: Formula) -> Formula:
    return Call(ops.ErfOp, x)


def tanh(x: Formula) -> Formula:
    return Call(ops.TanhOp, x)


def sigmoid(x: Formula) -> Formula:
    return Call(ops.SigmoidOp, x)


def mean(x: Formula) -> Formula:
    return Call(ops.ReduceMeanOp, x)


def clip(x: Formula, low: Term, high: Term) -> Formula:
    return Call(ops.ClipByValueOp, x, low, high)


def _check(match: Match, root: Operation, x: Value, build: Builder) -> None:
    require(not match.flaw, match.flaw)
    source, result = build.tensor(match.values[x]), build.tensor(root.results[0])
    require(match.dtype in (F16, BF16, F32), f"the fused op does not take {match.dtype}")
    require(source.dtype is match.dtype, f"the input is {source.dtype}, the result {match.dtype}")
    require(source.rank is not None, "the input's rank is unknown")
    require(source.is_like(result), "a broadcast may widen the result")
    inside = set(match.ops)
    for op in match.ops:
        require_plain(op)
        is_private = op is root or all(use.operation in inside for use in op.results[0].uses)
        require(is_private, f"the result of the inner {op.name} is also used elsewhere")


def find(root: Operation, x: Value, build: Builder, *formulas: Formula) -> Match | None:
    """The first of `formulas`, functions of `x` in x's shape, that `root` computes.

    Declines if the ops are there but the constants, the types or other users are in the way.
    """
    result = root.results[0]
    start = Match(tensor_of(result).dtype, {}, {})
    misses: list[tuple[bool, Declined]] = []
    for formula in formulas if start.dtype.is_float else ():
        for match in formula.matches(result, start):
            try:
                _check(match, root, x, build)
            except Declined as declined:
                misses.append((bool(match.flaw), declined))
            else:
                return match
    if misses:
        raise min(misses, key=lambda miss: miss[0])[1]
    return None


def is_near(root: Operation, kind: type[Operation], depth: int) -> bool:
    """Whether a `kind` is at most `depth` elementwise ops above `root`: a quick first test."""
    level = {root}
    for _ in range(depth):
        above = {value.owner for op in level for value in op.operands}
        if any(isinstance(op, kind) for op in above):
            return True
        level = {op for op in above if isinstance(op, ops.ElementwiseOp | ops.CastOp)}
    return False

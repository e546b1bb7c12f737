"""The parts that patterns are made of. Arithmetic on any of them gives an Op or a Product."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import permutations, product
from types import EllipsisType
from typing import Any, Generic, Self, TypeAlias, TypeVar

from xdsl.ir import Operation, OpResult, SSAValue

from ascend_dialect import ops
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops.traits import Commutative, has
from ascend_passes.matching import is_constant, is_subclass, scalar
from ascend_passes.patterns.match import Match, is_equal
from ascend_passes.patterns.readings import (
    OPENED,
    PRODUCT_OPS,
    TRANSPARENT,
    Reading,
    possible_factors,
    readings,
)
from ascend_passes.patterns.signatures import check_signature, operands_in_place

Kinds: TypeAlias = tuple[type[Operation], ...]
Term: TypeAlias = "Pattern | float"
_Op = TypeVar("_Op", bound=Operation, covariant=True)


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

    def __add__(self, other: Term) -> Pattern:
        total = Computed(ops.AddOp, self, other)
        for term, rest in ((other, self), (self, other)):
            if isinstance(term, Optional):
                return OneOf(total, _Without(term, as_pattern(rest)))
        return total

    def __sub__(self, other: Term) -> Pattern:
        difference = Computed(ops.SubOp, self, other)
        if isinstance(other, Optional):
            return OneOf(difference, _Without(other, self))
        if isinstance(self, Optional):
            return OneOf(difference, _Without(self, as_pattern(-other)))
        return difference

    def __rsub__(self, other: float) -> Pattern:
        return _Literal(other) - self

    def __neg__(self) -> Pattern:
        return self * -1

    def __mul__(self, other: Term) -> Pattern:
        a, b = _as_product(self), _as_product(other)
        if a.scale and b.scale:
            raise TypeError("a product has one Number, which stands for all its constant factors")
        return Product([*a.factors, *b.factors], a.constant * b.constant, a.scale or b.scale)

    def __pow__(self, power: float) -> Pattern:
        return Product([(self, power)])

    def __truediv__(self, other: Term) -> Pattern:
        divisor = _as_product(other)
        inverse = [(factor, -power) for factor, power in divisor.factors]
        scale = divisor.scale and (divisor.scale[0], -divisor.scale[1])
        return self * Product(inverse, 1 / divisor.constant, scale)

    def __rtruediv__(self, other: float) -> Pattern:
        return _as_product(other) / self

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


class _Literal(Pattern):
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
    return term if isinstance(term, Pattern) else _Literal(term)


class Property:
    """Any value of an op's property. Where a pattern names it twice, both are equal."""


def _union(kinds: Iterable[Kinds | None]) -> Kinds | None:
    every = list(kinds)
    return None if None in every else tuple({kind: None for each in every for kind in each or ()})


class OneOf(Pattern):
    """The first alternative that leads to a rewrite. It is the same one wherever this stands."""

    def __init__(self, *alternatives: Term) -> None:
        self.parts = [as_pattern(each) for each in alternatives]
        self.heads = _union(each.heads for each in self.parts)
        inner = {part for each in self.parts for part in each.walk()[1:]}
        self.has_optional_end = any(each.has_optional_end or each in inner for each in self.parts)

    @property
    def roots(self) -> Kinds | None:
        return _union(each.roots for each in self.parts)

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

    def matches(self, value: SSAValue, match: Match) -> Iterator[Match]:
        if match.bound.get(self.parts[0], value) is not None:
            for found in self.parts[0].matches(value, match):
                yield found.plus({self: found.bound.get(self.parts[0])})

    def absent(self, match: Match) -> Sequence[Match]:
        return [found.plus({self: None}) for found in match.binding(self.parts[0], None)]


class _Without(Pattern):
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
        return _Result(self, index, None)

    def results(self, count: int) -> list[Pattern]:
        """The results of an op that has exactly so many."""
        return [_Result(self, index, count) for index in range(count)]

    def may_be(self, value: SSAValue, depth: int) -> bool:
        op: Any = value.owner
        kind = type(op)
        if not is_subclass(kind, self.kinds):
            return kind in TRANSPARENT and (not depth or self.may_be(op.operands[0], depth - 1))
        for part in self._needs if depth and kind not in TRANSPARENT else ():
            for operand in op.operands:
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
            return match.stopped(self, value, "another kind of op gives it")
        if value.index != index:
            return match.stopped(self, value, "it is another result of the op")
        if match.producer(value) is None and not is_constant(value):
            return match.stopped(self, value, "the op is outside the root's block")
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
        yield from _match_all(self.operands, operands, match)
        if len(operands) == 2 and operands[0] is not operands[1] and has(op, Commutative):
            yield from _match_all(self.operands, operands[::-1], match)


def _as_stored(value: object) -> object:
    """Properties and attributes hold their floats as f32."""
    if isinstance(value, list | tuple):
        return tuple(map(_as_stored, value))
    return struct.unpack("f", struct.pack("f", value))[0] if isinstance(value, float) else value


class Computed(Op[_Op]):
    """What an operator or a function of formulas gives. The graph may compute it more than once."""

    is_one_op = False


class _Result(Pattern):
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


def _match_all(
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
        yield from _match_all(terms[1:], values[1:], partial)


_Factors: TypeAlias = Sequence[tuple[Pattern, float]]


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
        self.heads = _union([PRODUCT_OPS, self._alone.heads if self._alone else ()])
        self._needs = [factor for factor, _ in needed if factor.heads]

    @property
    def roots(self) -> Kinds | None:
        powers = [power for _, power in self.factors]
        if self.constant == 1 and not self.scale and (len(powers) == 1 or max(powers) < 0):
            return PRODUCT_OPS
        alone = self._alone.roots if self._alone and self.has_optional_end else None
        sign = (ops.NegOp,) if self.constant < 0 else ()
        return _union([(ops.MulOp, ops.RealDivOp), sign, alone or ()])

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
        if not self.may_be(value, 2):
            return match.stopped(self, value, "a factor is missing")
        return self._matches(value, match)

    def _matches(self, value: SSAValue, match: Match) -> Iterator[Match]:
        for wanted, absent in self._variants:
            starts: Sequence[Match] = [match.plus({self: value})]
            for factor in absent:
                starts = [found for each in starts for found in factor.absent(each)]
            for start, whole in product(starts, readings(value, match)):
                for reading in whole.with_factors(len(wanted)):
                    for found in self._factors(wanted, reading, start.plus({}, *reading.ops)):
                        yield from self._constant(reading, value, found)
        match.stopped(self, value, "it has other factors")

    def _factors(self, wanted: _Factors, reading: Reading, match: Match) -> Iterator[Match]:
        terms = [factor for factor, _ in wanted]
        for order in permutations(reading.factors):
            match.search.step()
            powers = [(actual, expected) for (_, actual), (_, expected) in zip(order, wanted)]
            if all((actual > 0) == (expected > 0) for actual, expected in powers):
                for found in _match_all(terms, [value for value, _ in order], match):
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


def _as_product(term: Term) -> Product:
    if isinstance(term, Product):
        return term
    if isinstance(term, Optional) and isinstance(term.parts[0], Number):
        term = term.parts[0]  # Where there is no constant factor, it is 1.
    if isinstance(term, Number):
        return Product((), scale=(term, 1))
    return Product([(term, 1)]) if isinstance(term, Pattern) else Product((), term)

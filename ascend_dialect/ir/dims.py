"""Dimensions: integers, or polynomials over sizes that are known only at run time.

Every `?` is a symbol of its own, so `a == b` means *provably* equal, and `a != b` only that we
cannot tell. `differ` is the proof of the opposite.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from itertools import zip_longest
from typing import Any, NamedTuple, TypeAlias

from xdsl.utils.exceptions import VerifyException

_Monomial: TypeAlias = frozenset[tuple[Hashable, int]]
_ONE: _Monomial = frozenset()
_MAX_TERMS = 16


class Sym:
    """A polynomial, not constant, whose variables are sizes and therefore never negative."""

    __slots__ = ("_hash", "terms")

    def __init__(self, terms: Mapping[_Monomial, int]) -> None:
        self.terms = terms

    def __eq__(self, other: object) -> bool:
        return other is self or (isinstance(other, Sym) and self.terms == other.terms)

    def __hash__(self) -> int:
        try:
            return self._hash
        except AttributeError:
            self._hash = hash(frozenset(self.terms.items()))
            return self._hash

    def __repr__(self) -> str:
        return "?"

    def __add__(self, other: Dim) -> Dim:
        return _sum([*self.terms.items(), *_terms(other).items()])

    def __mul__(self, other: Dim) -> Dim:
        if isinstance(other, int):
            if other == 1:
                return self
            return Sym({term: i * other for term, i in self.terms.items()}) if other else 0
        if len(self.terms) * len(other.terms) > _MAX_TERMS and is_size(self) and is_size(other):
            return symbol()
        return _sum(
            (_times(a, b), i * j) for a, i in self.terms.items() for b, j in other.terms.items()
        )

    __radd__ = __add__
    __rmul__ = __mul__

    def __sub__(self, other: Dim) -> Dim:
        return self + other * -1

    def __rsub__(self, other: Dim) -> Dim:
        return self * -1 + other


class Unnamed(Sym):
    """A size that equals no other. Each look at a type makes one for each `?`, and few of them
    are computed with, so the terms are made on demand."""

    __slots__ = ()
    __init__: Any = object.__init__

    def __getattr__(self, name: str) -> Any:
        if name != "terms":
            raise AttributeError(name)
        self.terms = {frozenset([(object(), 1)]): 1}
        return self.terms


Dim: TypeAlias = int | Sym
Shape: TypeAlias = tuple[Dim, ...]


def symbol(name: Hashable = None) -> Sym:
    """The size called `name` or, without one, a size that equals no other."""
    return Unnamed() if name is None else Sym({frozenset([(name, 1)]): 1})


def _terms(dim: Dim) -> Mapping[_Monomial, int]:
    return dim.terms if isinstance(dim, Sym) else {_ONE: dim}


def _times(a: _Monomial, b: _Monomial) -> _Monomial:
    powers = dict(a)
    for size, power in b:
        powers[size] = powers.get(size, 0) + power
    return frozenset(powers.items())


def _sum(terms: Iterable[tuple[_Monomial, int]]) -> Dim:
    total: dict[_Monomial, int] = {}
    for monomial, factor in terms:
        total[monomial] = total.get(monomial, 0) + factor
    total = {monomial: factor for monomial, factor in total.items() if factor}
    return Sym(total) if total.keys() - {_ONE} else total.get(_ONE, 0)


def is_size(dim: Dim) -> bool:
    """Whether `dim` is provably not negative."""
    return all(factor >= 0 for factor in _terms(dim).values())


def is_symbol(dim: Sym) -> bool:
    """Whether `dim` is one size, and not a sum or a product."""
    (monomial, factor), *others = dim.terms.items()
    return not others and factor == 1 and [power for _, power in monomial] == [1]


def is_simple(dim: Dim) -> bool:
    """Whether `dim` is small enough to keep reasoning about."""
    if isinstance(dim, int):
        return abs(dim) <= 2**63
    if type(dim) is Unnamed:
        return True
    terms = dim.terms
    return len(terms) <= _MAX_TERMS and all(
        abs(factor) <= 2**63 and sum(power for _, power in monomial) <= _MAX_TERMS
        for monomial, factor in terms.items()
    )


def differ(a: Dim, b: Dim) -> bool:
    """Whether both are static, and unequal."""
    return isinstance(a, int) and isinstance(b, int) and a != b


def may_be_multiple(size: Dim, factor: int) -> bool:
    """False only for a static size that `factor` does not divide."""
    return not isinstance(size, int) or size % factor == 0


def product(dims: Iterable[Dim]) -> Dim:
    total: Dim = 1
    for dim in dims:
        total = total * dim
    return total


def exact_quotient(a: Dim, b: Dim) -> Dim | None:
    """a / b, if b provably divides a."""
    if b == 0 or len(_terms(b)) > 1:
        return 1 if a == b != 0 else None
    ((divisor, scale),) = _terms(b).items()
    powers = Counter(dict(divisor))
    quotient: list[tuple[_Monomial, int]] = []
    for monomial, factor in _terms(a).items():
        if factor % scale or not powers <= Counter(dict(monomial)):
            return None
        quotient.append((frozenset((Counter(dict(monomial)) - powers).items()), factor // scale))
    return _sum(quotient)


def floor_div(size: Dim, divisor: int) -> Dim:
    if isinstance(size, int):
        return size // divisor
    exact = exact_quotient(size, divisor)
    return symbol() if exact is None else exact


def ceil_div(size: Dim, divisor: int) -> Dim:
    return floor_div(size + (divisor - 1), divisor)


class _Clamped(NamedTuple):
    size: Sym
    limit: int


def _clamps(dim: Sym) -> list[_Clamped]:
    return [atom for monomial in dim.terms for atom, _ in monomial if isinstance(atom, _Clamped)]


def clamp(size: Sym, limit: int) -> Sym:
    """min(size, limit): the length of `table[:size]`."""
    return symbol(_Clamped(size, limit)) if limit > 1 and not _clamps(size) else symbol()


def _is_clamp_of(a: Sym, b: Sym) -> bool:
    return any(atom.size == b and a == symbol(atom) for atom in _clamps(a))


def unify(a: Dim, b: Dim, what: str) -> Dim:
    """The better known of two dimensions that a valid graph has equal."""
    if differ(a, b):
        raise VerifyException(f"{what} differ: {a} and {b}")
    return b if isinstance(b, int) else a


def _broadcast(a: Dim, b: Dim) -> Dim:
    if a == b or b == 1:
        return a
    if a == 1:
        return b
    if isinstance(a, Sym) and isinstance(b, Sym):
        # min(n, limit) is 1 only when n is, so against n it can only be equal.
        return b if _is_clamp_of(a, b) else a if _is_clamp_of(b, a) else symbol()
    return unify(a, b, "dimensions that must broadcast")


def broadcast(a: Shape, b: Shape) -> Shape:
    if a == b:
        return a
    return tuple(_broadcast(i, j) for i, j in zip_longest(a[::-1], b[::-1], fillvalue=1))[::-1]


def normal_axes(axes: Iterable[int], rank: int) -> tuple[int, ...]:
    """The axes counted from the front. They must be in range, and distinct."""
    axes = tuple(axes)
    if not all(-rank <= axis < rank for axis in axes):
        raise VerifyException(f"axes {list(axes)} are out of range for rank {rank}")
    normal = tuple(axis % rank for axis in axes)
    if len(set(normal)) < len(normal):
        raise VerifyException(f"axes {list(axes)} name an axis twice")
    return normal


def normal_axis(axis: int, rank: int) -> int:
    return normal_axes([axis], rank)[0]

"""What Python's operators make of patterns: an Op for a sum, and a Product for the rest."""

from __future__ import annotations

from ascend_dialect import ops
from ascend_passes.patterns.choices import OneOf, Optional, Without
from ascend_passes.patterns.language import (
    Number,
    Pattern,
    Term,
    as_pattern,
)
from ascend_passes.patterns.op import Computed
from ascend_passes.patterns.products import Product


def add(a: Pattern, b: Term) -> Pattern:
    total = Computed(ops.AddOp, a, b)
    for term, rest in ((b, a), (a, b)):
        if isinstance(term, Optional):
            return OneOf(total, Without(term, as_pattern(rest)))
    return total


def subtract(a: Pattern, b: Term) -> Pattern:
    difference = Computed(ops.SubOp, a, b)
    if isinstance(b, Optional):
        return OneOf(difference, Without(b, a))
    if isinstance(a, Optional):
        return OneOf(difference, Without(a, as_pattern(-b)))
    return difference


def multiply(left: Term, right: Term) -> Pattern:
    a, b = _as_product(left), _as_product(right)
    if a.scale and b.scale:
        raise TypeError("a product has one Number, which stands for all its constant factors")
    return Product([*a.factors, *b.factors], a.constant * b.constant, a.scale or b.scale)


def power(base: Pattern, exponent: float) -> Pattern:
    return Product([(base, exponent)])


def divide(a: Term, b: Term) -> Pattern:
    divisor = _as_product(b)
    inverse = [(factor, -exponent) for factor, exponent in divisor.factors]
    scale = divisor.scale and (divisor.scale[0], -divisor.scale[1])
    return multiply(a, Product(inverse, 1 / divisor.constant, scale))


def _as_product(term: Term) -> Product:
    if isinstance(term, Product):
        return term
    if isinstance(term, Optional) and isinstance(term.parts[0], Number):
        term = term.parts[0]  # Where there is no constant factor, it is 1.
    if isinstance(term, Number):
        return Product((), scale=(term, 1))
    return Product([(term, 1)]) if isinstance(term, Pattern) else Product((), term)

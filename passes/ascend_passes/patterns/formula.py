"""Formulas of floats, such as `x * 0.5 * (1 + erf(x / sqrt(2)))`, with widening casts anywhere."""

from __future__ import annotations

from collections.abc import Iterator

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import BF16, F16, F32
from ascend_dialect.ir.tensors import Tensor, tensor_of
from ascend_passes.patterns.choices import OneOf
from ascend_passes.patterns.language import Kinds, Pattern, Term, Value
from ascend_passes.patterns.match import Match
from ascend_passes.patterns.op import Computed


class Formula(Pattern):
    """The first of `forms` that fits: a function `of` one value, in that value's shape and dtype.

    Casts inside are looked through if they lose nothing of the result's precision.
    """

    def __init__(self, *forms: Pattern, of: Value) -> None:
        self.form, self.x = OneOf(*forms), of
        self.parts = (self.form,)
        self.has_optional_end = self.form.has_optional_end
        self.heads = self.form.heads and (*self.form.heads, ops.CastOp)

    @property
    def roots(self) -> Kinds | None:
        # A formula with a fixed end has been replaced before a cast after it is reached.
        roots = self.form.roots
        return roots and ((*roots, ops.CastOp) if self.has_optional_end else roots)

    def may_be(self, value: SSAValue, depth: int) -> bool:
        return self.form.may_be(value, depth)

    def matches(self, value: SSAValue, match: Match) -> Iterator[Match]:
        dtype, facts = tensor_of(value).dtype, match.search.sweep.facts
        if not dtype.is_float:
            match.stopped(self, value, "it does not hold floats")
            return
        for found in self.form.matches(value, match.but(precision=dtype)):
            objection = found.objection or _objection(facts(found[self.x]), facts(value))
            yield found.plus({self: value}).but(precision=match.precision, objection=objection)


def _objection(source: Tensor, result: Tensor) -> str:
    if result.dtype not in (F16, BF16, F32):
        return f"the fused op does not take {result.dtype}"
    if source.dtype is not result.dtype:
        return f"the input is {source.dtype}, the result {result.dtype}"
    if source.rank is None:
        return "the input's rank is unknown"
    return "" if source.is_like(result) else "a broadcast may widen the result"


def sqrt(x: Pattern) -> Pattern:
    return x**0.5


def erf(x: Pattern) -> Pattern:
    return Computed(ops.ErfOp, x)


def tanh(x: Pattern) -> Pattern:
    return Computed(ops.TanhOp, x)


def sigmoid(x: Pattern) -> Pattern:
    return Computed(ops.SigmoidOp, x)


def mean(x: Pattern) -> Pattern:
    """A mean over any axes. The rule checks them, in `match.ops`."""
    return Computed(ops.ReduceMeanOp, x, ...)


def clip(x: Pattern, low: Term, high: Term) -> Pattern:
    return Computed(ops.ClipByValueOp, x, low, high)

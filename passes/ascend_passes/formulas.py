"""The released way to match a formula from a Fusion. A Rule with a Formula does the same."""

from __future__ import annotations

from collections.abc import Iterable

from xdsl.ir import Operation, SSAValue

from ascend_passes.engine.builder import Builder, Declined
from ascend_passes.patterns import (
    Formula,
    Match,
    Number,
    Pattern,
    Value,
    clip,
    erf,
    mean,
    sigmoid,
    sqrt,
    tanh,
)
from ascend_passes.patterns.language import Term
from ascend_passes.patterns.match import Search
from ascend_passes.patterns.op import Computed
from ascend_passes.patterns.search import check, matches, nearest
from ascend_passes.patterns.signatures import has_operand_list, has_result_list

__all__ = [
    "Call",
    "Match",
    "Number",
    "Value",
    "clip",
    "erf",
    "find",
    "mean",
    "sigmoid",
    "sqrt",
    "tanh",
]


class Call(Computed[Operation]):
    """An op with one result, on its first operands. A list of operands must be given in full."""

    def __init__(self, kind: type[Operation], *terms: Term) -> None:
        super().__init__(kind, *terms, *(() if has_operand_list(kind) else (...,)))

    def matches(self, value: SSAValue, match: Match) -> Iterable[Match]:
        for found in super().matches(value, match):
            op = found.op(self)
            is_clear = len(op.results) == 1 or not has_result_list(type(op))
            yield found if is_clear else found.flawed(f"Call cannot tell {op.name}'s results apart")


def find(root: Operation, x: Value, build: Builder, *formulas: Pattern) -> Match | None:
    """The first of `formulas`, functions of `x` in x's shape, that `root` computes.

    Declines if the ops are there but the constants, the types or other users are in the way.
    """
    misses: list[Declined] = []
    for match in matches([Formula(*formulas, of=x)], Search(root, build.sweep)):
        try:
            check(match)
        except Declined as miss:
            misses.append(miss)
        else:
            return match
    if misses:
        raise nearest(misses)
    return None

"""Constants beyond f16's range, such as masks and epsilons, and the ops that they reach."""

from __future__ import annotations

from collections.abc import Container, Iterable, Sequence

import numpy as np
from xdsl.ir import Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import F16
from ascend_dialect.ops.base import roles_of
from ascend_dialect.ops.traits import BoundedResult, KeepsSmall, has
from ascend_dialect.reference.execute import flows
from ascend_passes.compile_time import Weights
from ascend_passes.precision.operands import LOWERED_ROLES, hands_on, is_wide, lowered_operands

SMALLEST_NORMAL = 2.0**-14


def _magnified(op: Operation) -> Sequence[SSAValue]:
    return op.magnified() if isinstance(op, ops.AscendOp) else ()


def _spread(pairs: Iterable[tuple[SSAValue, SSAValue]], marked: set[SSAValue]) -> bool:
    """Mark the second of each pair whose first is marked. True if that marked a new value."""
    new = {b for a, b in pairs if a in marked} - marked
    marked |= new
    return bool(new)


def _overflows(op: Operation, index: int, weights: Weights) -> bool:
    """Whether an operand is a weight that overflows f16, in a way that changes the op's result."""
    value = op.operands[index]
    if value not in weights or not is_wide(value):
        return False
    array = weights.constant(value).array().astype(np.float32, copy=False)
    low, high = array.min(initial=0), array.max(initial=0)
    if not np.isfinite([low, high]).all():
        finite = array[np.isfinite(array)]
        low, high = finite.min(initial=0), finite.max(initial=0)
    # A bound that f16 cannot reach may as well be infinite.
    floor, ceiling = op.bounds() if isinstance(op, ops.ElementwiseOp) else ((), ())
    return (low < F16.min and index not in floor) or (high > F16.max and index not in ceiling)


def _vanishes(value: SSAValue, weights: Weights) -> bool:
    if value not in weights or not is_wide(value):
        return False
    sizes = abs(weights.constant(value).array())
    return bool(((sizes > 0) & (sizes < SMALLEST_NORMAL)).any())


def out_of_range(
    graph: Sequence[Operation], weights: Weights, f16_only: Container[Operation]
) -> tuple[set[Operation], set[SSAValue]]:
    """The ops that read a constant which f16 cannot hold, or a value that shows its size.

    With them come the values that are too large. An op in `f16_only` reads those clamped.
    """
    too_large = [
        (op, op.operands[index])
        for op in graph
        for index, role in enumerate(roles_of(op))
        if role in LOWERED_ROLES and _overflows(op, index, weights)
    ]
    overflowing = {op for op, _ in too_large}
    borders = [pair for op in graph for pair in flows(op)]
    sensitive: set[SSAValue] = set()
    while True:
        for op in reversed(graph):
            sensitive.update(_magnified(op))
            scales_up = op in overflowing and isinstance(op, ops.MulOp)
            if scales_up or ((hands_on(op) or has(op, KeepsSmall)) and op.results[0] in sensitive):
                sensitive.update(lowered_operands(op))
        if not _spread(((b, a) for a, b in borders), sensitive):
            break

    found: set[Operation] = set()
    huge = {x for x, _ in borders if any(_overflows(u.operation, u.index, weights) for u in x.uses)}
    # Constants that f16 flushes to zero, and what is computed from them until an op applies it.
    tiny = {x for x, _ in borders if x in sensitive and _vanishes(x, weights)}
    while True:
        for op in (op for op in graph if op not in f16_only):
            data, results = (
                lowered_operands(op),
                [] if op.regions else list(filter(is_wide, op.results)),
            )
            if op in overflowing or not huge.isdisjoint(data):
                found.add(op)
                huge.update(() if has(op, BoundedResult) else results)
            if any(x in tiny or (x in sensitive and _vanishes(x, weights)) for x in data):
                found.add(op)
                inverts = list(_magnified(op)) == [*op.operands[:1]] and not has(op, BoundedResult)
                tiny.update(y for y in results if y in sensitive or inverts or hands_on(op))
        if not (_spread(borders, huge) | _spread(borders, tiny)):
            return found, huge.union(x for _, x in too_large)

"""Where a graph that computes in f16 leaves the range that the original stayed in."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from ascend_dialect.reference.execute import Evaluator, compute
from ascend_tools.numerics.compare import float_dtype, is_finite, overflows


def _overflowing(
    func: FuncOp, inputs: Sequence[Any], evaluate: Evaluator | None
) -> list[Operation]:
    found: list[Operation] = []
    tainted: set[Operation] = set()

    def observe(op: Operation, operands: Sequence[Any], results: Sequence[Any]) -> None:
        if any(map(float_dtype, results)) and not all(map(is_finite, results)):
            # A constant may have overflowed when it was converted. Its first user shows that.
            computed = [x for x, value in zip(operands, op.operands) if value.owner in tainted]
            if overflows(operands, results) or not (computed or all(map(is_finite, operands))):
                found.append(op)
            tainted.add(op)

    compute(func, inputs, evaluate, observe)
    return found


def first_overflow(
    before: FuncOp, after: FuncOp, inputs: Sequence[Any], evaluate: Evaluator | None
) -> Operation | None:
    """The first op of `after` that overflows, where `before` does not."""
    if not (found := _overflowing(after, inputs, evaluate)):
        return None
    expected = {(op.name, op.location) for op in _overflowing(before, inputs, evaluate)}
    return next((op for op in found if (op.name, op.location) not in expected), None)

"""A graph that computes in f16: where it overflows, and which of its ops the check cannot judge."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from ascend_dialect import ops
from ascend_dialect.dtypes import BF16, F16, F32
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.reference.execute import Evaluator
from ascend_tools.numerics.compare import float_dtype, is_finite, overflows
from ascend_tools.numerics.trials import run_function, run_step


def not_simulated(graph: Operation) -> str | None:
    """Says which ops would compute in f16 on a device, and do not here."""
    names = {
        op.op_type: None
        for op in graph.walk()
        if isinstance(op, ops.OpaqueOp)
        and op.operands
        and any(tensor_of(x).dtype in (F32, F16, BF16) for x in (*op.operands, *op.results))
    }
    reason = "fp16 was not simulated in opaque ops, which onnxruntime computes in f32"
    return f"{reason}: {', '.join(names)}" if names else None


class Watched(NamedTuple):
    """One run of a function."""

    results: list[Any]
    overflowing: list[Operation]
    inheriting: list[Operation]
    """The ops that hand on what is not finite in an input or a constant that is not in f16."""


def run_watched(func: FuncOp, inputs: Sequence[Any], evaluate: Evaluator | None) -> Watched:
    found: list[Operation] = []
    inheriting: list[Operation] = []
    tainted: set[Operation] = set()

    def step(op: Operation, operands: Sequence[Any]) -> list[Any]:
        results = run_step(op, operands, evaluate)
        if any(map(float_dtype, results)) and not all(map(is_finite, results)):
            # A constant may have overflowed when it was converted. Its first user shows that.
            computed = [x for x, value in zip(operands, op.operands) if value.owner in tainted]
            given = [] if computed else [float_dtype(x) for x in operands if not is_finite(x)]
            if overflows(operands, results) or F16 in given:
                found.append(op)
            elif given:
                inheriting.append(op)
            tainted.add(op)
        return results

    return Watched(run_function(func, inputs, step), found, inheriting)


def first_overflow(
    before: FuncOp, after: Watched, inputs: Sequence[Any], evaluate: Evaluator | None
) -> Operation | None:
    """The first op that overflows in the run `after`, where `before` does not."""
    if not (found := after.overflowing):
        return None
    old = run_watched(before, inputs, evaluate)
    expected = {(op.name, op.location) for op in (*old.overflowing, *old.inheriting)}
    return next((op for op in found if (op.name, op.location) not in expected), None)

"""Whether random numbers reach a graph's results, so that no two runs of it can be compared."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.errors import AscendError
from ascend_dialect.ops.traits import Random, has
from ascend_dialect.reference.execute import Evaluator, ExecutionError, body_of, operands_read
from ascend_tools.numerics.trials import Trial, run_function, run_step


def _random_onnx_node(op: Operation) -> str | None:
    if not isinstance(op, ops.OpaqueOp) or op.pure or op.domain == "ge":
        return None
    if op.payload is not None and isinstance(module := op.get_toplevel_object(), ModuleOp):
        with suppress(AscendError):  # Then it does not run either.
            from ascend_tools import onnx

            return onnx.random_op(op, module)
    return None


def _name_if_random(op: Operation) -> str | None:
    return f"'{op.name}'" if has(op, Random) else _random_onnx_node(op)


def require_no_chance(graph: Iterable[Operation]) -> None:
    """Raise ExecutionError if one of these ops draws random numbers."""
    for op in graph:
        if name := _name_if_random(op):
            raise ExecutionError(f"{name} is random, so no two runs can be compared", op)


def require_repeatable(func: FuncOp, trial: Trial, evaluate: Evaluator | None) -> None:
    """Raise ExecutionError if a result depends on a random op, for the trial's inputs.

    Two runs may agree by luck, so this follows the values. Only a product with zeros ends the
    dependence, as in a speech model whose noise is turned off.
    """
    drawing = set(filter(_name_if_random, func.walk()))
    if not drawing:
        return
    causes: dict[SSAValue, Operation] = {}

    def step(op: Operation, operands: Sequence[Any]) -> list[Any]:
        results = run_step(op, operands, evaluate)
        is_silenced = isinstance(op, ops.MulOp) and any(
            x not in causes and not array.any() and not results[0].any()
            for x, array in zip(op.operands, operands)
        )
        for inner in () if is_silenced else op.walk():
            found = (causes[x] for x in operands_read(inner) if x in causes)
            if cause := inner if inner in drawing else next(found, None):
                causes.update(dict.fromkeys(op.results, cause))
        return results

    try:
        run_function(func, trial.inputs, step)
    except ExecutionError:
        require_no_chance(func.walk())
    require_no_chance(causes[y] for y in body_of(func)[1] if y in causes)

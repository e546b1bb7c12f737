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
from ascend_dialect.ops.base import roles_of
from ascend_dialect.ops.traits import Random, Role, has
from ascend_dialect.reference.execute import Evaluator, ExecutionError, body_of
from ascend_tools.numerics.trials import run_function, run_step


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


class _Reach:
    """The values whose elements, and those whose shapes, depend on a random op, with that op."""

    def __init__(self, graph: Iterable[Operation]) -> None:
        self.drawing = set(filter(_name_if_random, graph))
        self.elements: dict[SSAValue, Operation] = {}
        self.shapes: dict[SSAValue, Operation] = {}

    def follow(self, op: Operation) -> None:
        has_shape_rule = isinstance(op, ops.TypedOp) and not isinstance(op, ops.SelectionOp)
        for inner in op.walk():
            if inner in self.drawing:
                self._mark(op, inner, not has_shape_rule)
            for x, role in zip(inner.operands, roles_of(inner)):
                if role is Role.ORDERING:
                    continue
                if x in self.shapes:
                    self._mark(op, self.shapes[x], True)
                elif x in self.elements and role is not Role.TYPE:
                    self._mark(op, self.elements[x], role.steers or not has_shape_rule)

    def _mark(self, op: Operation, cause: Operation, may_resize: bool) -> None:
        self.elements.update(dict.fromkeys(op.results, cause))
        if may_resize:
            self.shapes.update(dict.fromkeys(op.results, cause))

    def require_spared(self, values: Iterable[SSAValue]) -> None:
        require_no_chance(self.elements[y] for y in values if y in self.elements)


def require_independent(graph: Sequence[Operation], values: Iterable[SSAValue]) -> None:
    """Raise ExecutionError if the values may depend on what one of these ops, in order, draws."""
    reach = _Reach(inner for op in graph for inner in op.walk())
    for op in graph if reach.drawing else ():
        reach.follow(op)
    reach.require_spared(values)


def require_repeatable(func: FuncOp, inputs: Sequence[Any], evaluate: Evaluator | None) -> None:
    """Raise ExecutionError if a result depends on a random op, for these inputs.

    Two runs may agree by luck, so this follows the values. A product with zeros ends the
    dependence, as in a speech model whose noise is turned off.
    """
    reach = _Reach(func.walk())
    if not reach.drawing:
        return

    def step(op: Operation, operands: Sequence[Any]) -> list[Any]:
        results = run_step(op, operands, evaluate)
        is_silenced = isinstance(op, ops.MulOp) and any(
            x not in reach.elements and not array.any() and not results[0].any()
            for x, array in zip(op.operands, operands)
        )
        if not is_silenced or any(x in reach.shapes for x in op.operands):
            reach.follow(op)
        return results

    try:
        run_function(func, inputs, step)
    except ExecutionError:
        require_no_chance(func.walk())
    reach.require_spared(body_of(func)[1])

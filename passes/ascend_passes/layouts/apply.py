"""Rewriting a function to a plan."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import Operation, SSAValue
from xdsl.pattern_rewriter import PatternRewriter
from xdsl.rewriter import InsertPoint, Rewriter

from ascend_dialect import ops
from ascend_dialect.analysis.facts import Facts
from ascend_dialect.ir.regions import block_of
from ascend_dialect.ir.tensors import Tensor, tensor_of
from ascend_dialect.ops.traits import ChangesStorage, ConvertsDType, has
from ascend_passes.compile_time import Inserter
from ascend_passes.engine.effects import erase_dead
from ascend_passes.layouts.forms import Choice, Form, declared
from ascend_passes.layouts.problem import Node, Problem, Value
from ascend_passes.layouts.routes import Step
from ascend_passes.layouts.solver import Plan


def _convert(x: SSAValue, step: Step, user: Operation) -> SSAValue:
    build = Inserter(user, x)
    if step.is_cast:
        return build(ops.CastOp(x, to=step.result.dtype))
    if step.is_trans_data:
        return build(ops.TransDataOp(x, to=step.result.layout))
    if step.is_op:  # ND and NCHW are the same bytes.
        return build(ops.ReshapeOp(x, build.ints([0] * 4), to=step.result.layout))
    return x


class Applier:
    def __init__(self, problem: Problem, plan: Plan) -> None:
        self.problem = problem
        self.plan = plan
        self._made: dict[Value, SSAValue] = {}
        self._converted: dict[tuple[Value, Sequence[Step]], SSAValue] = {}
        self._weights: dict[tuple[SSAValue, Form], SSAValue] = {}

    def route(self, value: Value, form: Form) -> tuple[Step, ...]:
        return self.plan.routes[value][form]

    def run(self) -> None:
        problem = self.problem
        arguments, *nodes = problem.nodes
        self._made.update((value, value.ssa) for value in arguments.outputs)
        node_of = {node.op: node for node in nodes}
        for op in problem.graph:
            if op in node_of:
                self._rewrite(node_of[op], self.plan.choices[node_of[op]])
            elif not self._reuse(op, problem.values[problem.sources[op.results[0]]]):
                Rewriter.replace_op(op, [], [op.operands[0]])
        replaced = [value.owner for value, _ in self._weights]
        rewriter = PatternRewriter(InsertPoint.before(problem.graph[-1]))
        erase_dead((op for op in replaced if isinstance(op, Operation)), rewriter, Facts())

    def _rewrite(self, node: Node, choice: Choice) -> None:
        op, operands = node.op, list(node.op.operands)
        for index, (value, form) in enumerate(zip(node.inputs, choice.inputs)):
            if value is not None and form is not None:
                operands[index] = self._follow(value, self.route(value, form), op)
            elif form is not None:
                operands[index] = self._weight(operands[index], form, op)
        op.operands = operands
        if isinstance(op, ops.DependOp):
            op.retype([op.x.type])
        elif any(
            declared(y).storage != form.storage for y, form in zip(op.results, choice.outputs)
        ):
            assert isinstance(op, ops.AscendOp)
            pairs = zip(op.results, choice.outputs)
            op.retype([Tensor(f.dtype, tensor_of(y).shape, f.layout).type for y, f in pairs])
        self._made.update(zip(node.outputs, op.results))

    def _follow(self, value: Value, route: tuple[Step, ...], user: Operation) -> SSAValue:
        """The value at the end of `route`. Steps that no earlier user took go before this one."""
        x = self._made[value]
        for length, step in enumerate(route, 1):
            key = value, route[:length]
            if key not in self._converted:
                self._converted[key] = _convert(x, step, user)
            x = self._converted[key]
        return x

    def _reuse(self, op: Operation, value: Value) -> bool:
        """Keep one of the graph's own conversions, with its name, if the plan has it too."""
        if op.parent is not block_of(self._made[value]):
            return False
        for form in self.plan.routes[value]:
            route = self.route(value, form)
            for length, step in enumerate(route, 1):
                is_alike = step.is_cast if has(op, ConvertsDType) else step.is_trans_data
                is_open = (value, route[:length]) not in self._converted
                if is_alike and is_open and step.result.storage == declared(op.results[0]).storage:
                    op.operands = [self._follow(value, route[: length - 1], op)]
                    self._converted[value, route[:length]] = op.results[0]
                    return True
        return False

    def _weight(self, value: SSAValue, form: Form, user: Operation) -> SSAValue:
        """A weight in `form`, behind the same control edges."""
        form, tensor = form._replace(padding=()), tensor_of(value)
        keeps_shape = form.shape in (None, tensor.shape)
        is_as_wanted = keeps_shape and form.storage == declared(value).storage
        if is_as_wanted and not has(value.owner, ChangesStorage):
            return value
        if (value, form) not in self._weights:
            self._weights[value, form] = self.problem.weights.converted(
                value, Inserter(user, value), form.dtype, form.layout, form.shape
            )
        return self._weights[value, form]

"""A function as an assignment problem: choices for each op, and routes for each value.

The ops in regions are part of it. What a region takes as an argument or yields keeps its declared
form, while a value that it captures may arrive in any.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.analysis.facts import Facts
from ascend_dialect.dtypes import DType
from ascend_dialect.errors import AscendError
from ascend_dialect.formats import Layout
from ascend_dialect.ir.regions import blocks_of, inner_ops
from ascend_dialect.ir.tensors import layout_of, tensor_of
from ascend_dialect.ops.base import roles_of
from ascend_dialect.ops.traits import ChangesStorage, FormatBound, NeedsNoKernel, Role, has
from ascend_dialect.targets import Target
from ascend_passes.compile_time import Weights
from ascend_passes.layouts.choices import BlockedRules
from ascend_passes.layouts.forms import (
    Choice,
    Form,
    bytes_moved,
    declared,
    is_filter_format,
    nominal_shape,
    origin,
    padding,
)
from ascend_passes.layouts.kernels import (
    Dtypes,
    has_kernel,
    is_parameter,
    kernel_choices,
    values_of,
)
from ascend_passes.layouts.routes import Step, possible_steps


@dataclass(eq=False)
class Node:
    """An op, or the function as the maker of its arguments and of those of its regions."""

    op: Operation
    choices: list[Choice]
    costs: list[int]
    """The bytes that each choice moves by itself. Only a cast has any."""
    inputs: list[Value | None] = field(default_factory=list)
    """None is a weight, or an operand that is not read."""
    outputs: list[Value] = field(default_factory=list)


@dataclass(eq=False)
class Value:
    """A run-time value, whichever conversions the graph now passes it through."""

    ssa: SSAValue
    maker: Node
    index: int
    uses: list[tuple[Node, int]] = field(default_factory=list)
    steps: dict[Step, int] = field(default_factory=dict)
    """The conversions that it may take, each with its cost."""

    def made(self) -> list[Form]:
        """Its form under each choice of its maker."""
        return [choice.outputs[self.index] for choice in self.maker.choices]


def wanted(node: Node, index: int) -> list[Form]:
    """An operand's form under each choice of its user."""
    return [form for choice in node.choices if (form := choice.inputs[index]) is not None]


def _only_relays(op: Operation, dtypes: Dtypes) -> bool:
    """Whether a route can stand in for `op`, and so share its work with other users of x.

    A route casts once at most, so a cast whose result may be converted again has to stay.
    """
    if isinstance(op, ops.CastOp):
        again = [
            has(use.operation, ChangesStorage)
            or isinstance(use.operation, ops.DependOp)
            or is_parameter(use.operation, use.index)
            for use in op.y.uses
        ]
        return dtypes[0] is dtypes[1] or (bool(again) and not any(again))
    if not isinstance(op, ops.TransDataOp):
        return False
    x, y = tensor_of(op.x), tensor_of(op.y)
    if x.rank is None or x.layout.axes(x.rank) != y.layout.axes(x.rank):
        return False
    is_blocked = x.layout.is_blocked or y.layout.is_blocked
    return is_blocked and x.with_layout(y.layout).type == op.y.type


def _blocked(op: Operation, choice: Choice, weights: Weights) -> list[Layout]:
    """The blocked formats that a choice asks of run-time values."""
    forms = zip(values_of(op), choice.forms)
    return [f.layout for x, f in forms if f and f.layout.is_blocked and x not in weights]


class Problem:
    def __init__(self, func: FuncOp, target: Target) -> None:
        if any(len(region.blocks) > 1 for op in func.walk() for region in op.regions):
            raise AscendError("layouts need a function, and regions, of one block each", func)
        self.target = target
        self.facts = Facts()
        self.weights = Weights(inner_ops(func))
        self.graph = [op for op in inner_ops(func) if op not in self.weights.ops]
        self.sources: dict[SSAValue, SSAValue] = {}
        """For the result of a conversion that is to be chosen anew, the value that it converts."""
        dtypes = self._dtypes()
        fixed = {op: self._fixed_choices(op, dtypes[op]) for op in dtypes}
        self._layouts = self._layouts_in_need(func, fixed)
        self._rules = BlockedRules(target, self.weights, self.facts, self._forms_of)

        self.nodes: list[Node] = []
        self.values: dict[SSAValue, Value] = {}
        arguments = [x for op in func.walk() for block in blocks_of(op) for x in block.args]
        self._add(Node(func, [Choice((), tuple(map(declared, arguments)))], [0]), arguments)
        for op in dtypes:
            choices = self._distinct(op, dtypes[op], self._choices(op, dtypes[op], fixed[op]))
            self._add(Node(op, choices, [self._cost(op, each) for each in choices]), op.results)
        for value in self.values.values():
            asked = dict.fromkeys(form for use in value.uses for form in wanted(*use))
            made = dict.fromkeys(value.made())
            shape = nominal_shape(self.facts(value.ssa))
            steps = possible_steps(target, tuple(made), tuple(asked), origin(value.ssa))
            value.steps = {step: step.cost(shape) for step in steps}

    def source(self, value: SSAValue) -> SSAValue:
        return self.sources.get(value, value)

    def _dtypes(self) -> dict[Operation, Dtypes]:
        """The dtypes of each op that computes something. The others are noted in `sources`."""
        found: dict[Operation, Dtypes] = {}
        made: dict[SSAValue, DType] = {}
        for op in self.graph:
            dtypes = [tensor_of(value).dtype for value in values_of(op)]
            if isinstance(op, ops.CastOp | ops.DependOp):  # They take x as it comes.
                x = self.source(op.x)
                dtypes[0] = made.get(x) or tensor_of(x).dtype
            if isinstance(op, ops.DependOp):
                dtypes[-1] = dtypes[0]
            if _only_relays(op, dtypes) and op.operands[0] not in self.weights:
                self.sources[op.results[0]] = self.source(op.operands[0])
                continue
            found[op] = dtypes
            made.update(zip(op.results, dtypes[len(op.operands) :]))
        return found

    def _fixed_choices(self, op: Operation, dtypes: Dtypes) -> list[Choice]:
        """An op's rows in its kernel table, or else the one way that it runs without them."""
        if has(op, FormatBound) and has_kernel(op, dtypes, self.target, self.weights):
            return list(kernel_choices(op, dtypes, self.target, self.weights))
        is_free = isinstance(op, ops.TypedOp | ops.DependOp) and not isinstance(op, ops.TransDataOp)
        layouts = (origin(x) if is_free else layout_of(x) for x in values_of(op))
        forms, count = tuple(map(Form, dtypes, layouts)), len(op.operands)
        return [Choice(forms[:count], forms[count:])]

    def _layouts_in_need(self, func: FuncOp, fixed: dict[Operation, list[Choice]]) -> list[Layout]:
        """The blocked formats that something cannot do without. Any other only adds conversions."""
        layouts = [layout_of(x) for op in func.walk() for b in blocks_of(op) for x in b.args]
        for op, choices in fixed.items():
            asked = [_blocked(op, choice, self.weights) for choice in choices]
            if all(asked):
                layouts += (layout for each in asked for layout in each)
        return [layout for layout in dict.fromkeys(layouts) if layout.is_blocked]

    def _forms_of(self, operand: SSAValue) -> Sequence[Form]:
        value = self.values.get(self.source(operand))
        return value.made() if value else ()

    def _choices(self, op: Operation, dtypes: Dtypes, fixed: list[Choice]) -> Iterable[Choice]:
        if isinstance(op, ReturnOp):  # Padding is no part of a result.
            forms = [declared(x) for x in op.operands]
            loose = (padding(self.facts(x), form.layout) for x, form in zip(op.operands, forms))
            yield Choice(tuple(form._replace(padding=p) for form, p in zip(forms, loose)), ())
        elif has(op, FormatBound):
            for choice in fixed:
                if all(layout in self._layouts for layout in _blocked(op, choice, self.weights)):
                    yield from self._rules.with_padding(op, choice)
        else:
            yield from fixed
            for layout in self._free_layouts(op, dtypes):
                yield from self._rules.choices(op, dtypes, layout)

    def _free_layouts(self, op: Operation, dtypes: Dtypes) -> list[Layout]:
        """The blocked formats to try for an op that no table ties to one."""
        if not self._layouts or not op.results:
            return []
        own = layout_of(op.results[0])
        if isinstance(op, ops.DependOp):
            if not isinstance(self.source(op.x).owner, ops.TypedOp | ops.DependOp):
                # x may be a variable, which no conversion must read ahead of the control edge.
                return [own] if own.is_blocked else []
        elif not (isinstance(op, ops.CastOp) or has_kernel(op, dtypes, self.target, self.weights)):
            return []
        return [x for x in self._layouts if x == own or not is_filter_format(x)]

    def _distinct(self, op: Operation, dtypes: Dtypes, choices: Iterable[Choice]) -> list[Choice]:
        """Of those that differ in their weights alone, the one that changes them least."""
        # No kernel runs for a `shape` or a `depend`, so they ask for no form of what they skip.
        skipped = (Role.TYPE, Role.ORDERING) if has(op, NeedsNoKernel) else ()
        as_is = [(dtype, layout_of(x)) for x, dtype in zip(op.operands, dtypes)]

        def changes(choice: Choice) -> int:
            return sum(f is not None and f.storage != x for f, x in zip(choice.inputs, as_is))

        found: dict[object, Choice] = {}
        for choice in sorted(choices, key=changes):
            pairs = zip(choice.inputs, roles_of(op))
            inputs = tuple(None if role in skipped else form for form, role in pairs)
            at_run_time = (f for f, x in zip(inputs, op.operands) if x not in self.weights)
            found.setdefault((*at_run_time, *choice.outputs), Choice(inputs, choice.outputs))
        return list(found.values())

    def _cost(self, op: Operation, choice: Choice) -> int:
        if isinstance(op, ops.CastOp) and (x := choice.inputs[0]) is not None:
            return bytes_moved(nominal_shape(self.facts(op.x)), x, choice.outputs[0])
        return 0

    def _add(self, node: Node, results: Sequence[SSAValue]) -> None:
        self.nodes.append(node)
        for index, (x, form) in enumerate(zip(node.op.operands, node.choices[0].inputs)):
            value = None if form is None else self.values.get(self.source(x))
            node.inputs.append(value)
            if value is not None:
                value.uses.append((node, index))
        node.outputs = [Value(y, node, index) for index, y in enumerate(results)]
        self.values.update(zip(results, node.outputs))

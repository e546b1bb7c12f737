"""The part of a graph that one rewrite concerns, and that part as a graph of its own."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, OpResult, SSAValue

from ascend_dialect import ops
from ascend_dialect.ir.dims import Dim
from ascend_dialect.ir.graph import GraphBuilder
from ascend_dialect.ir.names import Port
from ascend_dialect.ir.regions import inputs_of
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.reference.execute import Fetch, Schedule, Step
from ascend_passes.engine.effects import producers
from ascend_passes.engine.rewrite import Rewrite

_REACH = 64
"""How many surviving ops are searched for the path from a new op's operand to the old result."""


def ops_between(known: Container[SSAValue], wanted: Iterable[SSAValue]) -> list[Operation]:
    """The ops that compute `wanted` from `known` and the arguments, each after its operands."""
    done: dict[Operation, None] = {}
    pending = [(op, False) for op in producers(v for v in wanted if v not in known)][::-1]
    while pending:
        op, is_ready = pending.pop()
        if is_ready:
            done[op] = None
        elif op not in done:
            above = producers(value for value in inputs_of(op) if value not in known)
            pending += [(op, True), *((each, False) for each in reversed(above))]
    return list(done)


def _is_computed(value: SSAValue) -> bool:
    return not isinstance(value.owner, ops.ConstOp)


def _linking(rewrite: Rewrite, sources: Collection[SSAValue]) -> set[Operation]:
    """The ops that stay in the graph, but tie the old results to what the new ones are made of."""
    removed = set(rewrite.removed)
    queue = deque([*producers(rewrite.build.replacements), *rewrite.removed])
    seen, missing, reach = set(queue), set(sources), _REACH
    users: dict[SSAValue, list[Operation]] = {}
    while queue and reach and (missing or queue[0] in removed):
        op = queue.popleft()
        reach -= op not in removed
        for operand in filter(_is_computed, inputs_of(op)):
            missing.discard(operand)
            users.setdefault(operand, []).append(op)
            if isinstance(operand, OpResult) and operand.op not in seen:
                seen.add(operand.op)
                queue.append(operand.op)
    linking = set(producers(missing))  # A twin, which is no ancestor.
    pending = list(sources)
    while pending:
        for op in users.pop(pending.pop(), ()):
            linking.add(op)
            pending += op.results
    return linking


@dataclass
class Region:
    """Both the old and the new values are functions of `inputs`, and of constants."""

    rewrite: Rewrite
    inputs: list[SSAValue]

    @staticmethod
    def of(rewrite: Rewrite) -> Region:
        build = rewrite.build
        used = [*build.replacements.values(), *(x for op in build.new_ops for x in inputs_of(op))]
        sources = [x for x in used if x.owner not in build.new_ops and _is_computed(x)]
        inside = {*producers(build.replacements), *rewrite.removed, *build.new_ops}
        return Region._around(rewrite, inside | _linking(rewrite, sources))

    @staticmethod
    def _around(rewrite: Rewrite, inside: Container[object]) -> Region:
        replacements = rewrite.build.replacements
        seen: dict[SSAValue, None] = {}
        pending = [*replacements, *replacements.values()][::-1]
        while pending:
            if (value := pending.pop()) not in seen:
                seen[value] = None
                if isinstance(value, OpResult) and value.op in inside:
                    pending += reversed(inputs_of(value.op))
        return Region(rewrite, [x for x in seen if x.owner not in inside and _is_computed(x)])

    def grown(self, depth: int) -> Region:
        """With the ops up to `depth` steps above it."""
        inside = {*self.old_ops, *self.new_ops}
        edge = producers(self.inputs)
        while edge and depth:
            inside.update(edge)
            above = producers(operand for op in edge for operand in inputs_of(op))
            edge, depth = list({op for op in above if op not in inside}), depth - 1
        return Region._around(self.rewrite, inside)

    @cached_property
    def old_ops(self) -> list[Operation]:
        return ops_between(set(self.inputs), self.rewrite.build.replacements)

    @cached_property
    def new_ops(self) -> list[Operation]:
        return ops_between(set(self.inputs), self.rewrite.build.replacements.values())

    @cached_property
    def _old_schedule(self) -> Schedule:
        return Schedule(self.old_ops, list(self.rewrite.build.replacements))

    @cached_property
    def _new_schedule(self) -> Schedule:
        return Schedule(self.new_ops, list(self.rewrite.build.replacements.values()))

    def old(self, arrays: Sequence[Any], step: Step, constant: Fetch) -> list[Any]:
        return self._old_schedule.run(dict(zip(self.inputs, arrays)), step, constant)

    def new(self, arrays: Sequence[Any], step: Step, constant: Fetch) -> list[Any]:
        return self._new_schedule.run(dict(zip(self.inputs, arrays)), step, constant)

    def extract(self) -> ModuleOp:
        """A graph on which the fusion should make the same rewrite."""
        build, graph = self.rewrite.build, GraphBuilder()
        names: dict[Dim, str] = {}
        copies: dict[SSAValue, SSAValue] = {}
        for index, value in enumerate(self.inputs):
            dims = [
                "" if isinstance(dim, int) else names.setdefault(dim, f"d{len(names)}")
                for dim in build.tensor(value).shape or ()
            ]
            is_ranked = tensor_of(value).shape is not None
            port = Port(f"arg{index}", tuple(dims) if is_ranked else ())
            copies[value] = graph.argument(port, value.type)
        inside = {op for op in (*self.old_ops, *self.new_ops) if op not in build.new_ops}
        block = build.sweep.block
        outer = (op for op in (*self.old_ops, *self.new_ops) if op.parent is not block)
        kept = [op for op in (*dict.fromkeys(outer), *block.ops) if op in inside]
        for op in kept:
            graph.insert(op.clone(copies))
        results = {
            value: None
            for op in kept
            for value in op.results
            if not isinstance(op, ops.ConstOp)
            and any(u.operation not in inside and u.operation.parent for u in value.uses)
        }
        module = graph.finish(**{f"result{i}": copies[y] for i, y in enumerate(results)})
        if any(isinstance(op, ops.OpaqueOp) for op in module.walk()):  # Their opset, say.
            top = self.rewrite.root.get_toplevel_object()
            assert isinstance(top, Operation)
            module.attributes.update(top.attributes)
        return module

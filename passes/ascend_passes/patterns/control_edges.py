"""Relinking the control edges of a match to what replaces it."""

from __future__ import annotations

from xdsl.ir import Operation, SSAValue

from ascend_dialect.ops import DependOp
from ascend_dialect.ops.structure import is_ordering
from ascend_passes.engine.builder import Builder
from ascend_passes.engine.effects import producers
from ascend_passes.matching import is_constant
from ascend_passes.patterns.match import Match


def _from_the_top(match: Match) -> list[Operation]:
    """The matched ops, each after those that it uses."""
    inside, ordered = set(match.ops), dict[Operation, None]()

    def visit(op: Operation) -> None:
        if op in inside and op not in ordered:
            for above in producers(op.operands):
                visit(above)
            ordered[op] = None

    for op in producers(match.outputs):
        visit(op)
    return list(ordered)


def dying(match: Match) -> list[Operation]:
    """The matched ops that nothing else reads, from the top. Others may still wait for them."""
    found = dict.fromkeys(producers(match.outputs))
    ordered = _from_the_top(match)
    for op in reversed(ordered):
        if all(use.operation in found or is_ordering(use) for y in op.results for use in y.uses):
            found[op] = None
    return [op for op in ordered if op in found]


def relink(match: Match, source: SSAValue, build: Builder) -> SSAValue:
    """`source`, behind all the control edges that entered the match.

    A control edge that left a dying op now leaves that op's inputs, and all that it waited for.
    """
    inputs: dict[object, list[SSAValue]] = {}
    awaited: dict[object, list[SSAValue]] = {}
    roots, going = producers(match.outputs), dying(match)
    for op in _from_the_top(match):
        data, after = op.operands, ()
        if isinstance(op, DependOp):
            data, after = [op.x], op.after
        inputs[op], awaited[op] = [], []
        for x in sorted(data, key=lambda x: not inputs.get(x.owner)):
            is_input = x is source or not is_constant(x)
            inputs[op] += inputs.get(x.owner, [x] if is_input else [])
            awaited[op] += awaited.get(x.owner, [])
        for x in after:
            awaited[op] += build.reorderings.get(x, [x])
        awaited[op] = list(dict.fromkeys(awaited[op]))
        inputs[op] = list(dict.fromkeys(inputs[op]))
        if inputs[op] and op in going and op not in roots:
            for result in op.results:
                build.reorder(result, [*inputs[op], *awaited[op]])
    after = dict.fromkeys(x for root in roots for x in awaited[root])
    return build(DependOp(source, *after)) if after else source

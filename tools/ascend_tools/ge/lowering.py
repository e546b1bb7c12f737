"""Typed ops that no GE prototype says in one node, as several that do."""

from __future__ import annotations

from collections.abc import Callable, Container

from xdsl.ir import Block, Operation, SSAValue
from xdsl.rewriter import Rewriter
from xdsl.utils.exceptions import VerifyException

from ascend_dialect.analysis.facts import Facts
from ascend_dialect.ir.regions import blocks_of
from ascend_dialect.ops import TypedOp
from ascend_dialect.ops.fused import Body, FusedOp
from ascend_tools.ge.ops.table import LOWERINGS
from ascend_tools.ge.prototypes import prototype_of


def _lower(op: Operation, facts: Facts) -> None:
    """Replace `op` if it needs it. Raises VerifyException where GE cannot say what it means."""
    body, lowering = Body(facts), LOWERINGS.get(type(op))
    if lowering and (new := lowering(op, body)) is not None:
        results = [new] if isinstance(new, SSAValue) else new
    elif isinstance(op, FusedOp) and prototype_of(op) is None:
        body, results = op.expansion(facts)
    else:
        return
    for old, new in zip(op.results, results):
        facts.carry(old, new)
    for part in body.ops:
        part.location = op.location
    kind = type(op)
    Rewriter.replace_op(op, body.ops, results[: len(op.results)])
    for part in body.ops:
        if type(part) is not kind:  # A lowering gives its own op in the form that GE takes.
            _lower(part, facts)


def _is_dead(op: Operation) -> bool:
    is_unread = all(result.first_use is None for result in op.results)
    return is_unread and isinstance(op, TypedOp) and op.is_pure


def lower_block(
    block: Block,
    kept: Container[Operation],
    facts: Facts,
    refuse: Callable[[Operation, VerifyException], None],
) -> None:
    """Lower all ops but the `kept` ones, in regions too. `refuse` is told of those that GE lacks.

    Ops that this leaves dead are erased: GE takes a node that nothing reads for an output.
    """
    was_dead = set(filter(_is_dead, block.ops))
    for op in [op for op in block.ops if op not in kept]:
        try:
            _lower(op, facts)
        except VerifyException as reason:
            refuse(op, reason)
    for inner in [inner for op in block.ops for inner in blocks_of(op)]:
        lower_block(inner, kept, facts, refuse)
    for op in list(reversed(block.ops)):
        if op not in was_dead and op not in kept and _is_dead(op):
            block.erase_op(op)

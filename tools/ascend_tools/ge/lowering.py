"""Typed ops that no GE prototype says in one node, as several that do."""

from __future__ import annotations

from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import Rewriter

from ascend_dialect.analysis.facts import Facts
from ascend_dialect.ops.fused import Body, FusedOp
from ascend_tools.ge.ops.table import LOWERINGS
from ascend_tools.ge.prototypes import prototype_of


def lower(op: Operation, facts: Facts) -> None:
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
            lower(part, facts)

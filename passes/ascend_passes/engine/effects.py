"""Which ops may go when nothing uses them, and their removal."""

from __future__ import annotations

from collections.abc import Container, Iterable, Sequence

from xdsl.ir import Operation, OpResult, SSAValue
from xdsl.pattern_rewriter import PatternRewriter
from xdsl.transforms.dead_code_elimination import would_be_trivially_dead

from ascend_dialect.analysis.facts import Facts
from ascend_dialect.ir.names import OVERWRITES
from ascend_dialect.ops import AscendOp, ConstOp, DependOp
from ascend_dialect.ops.base import role_of
from ascend_dialect.ops.traits import InPlace, NeedsNoKernel, has, trait_of


def is_pure(op: Operation) -> bool:
    """Whether `op`, with all that is in its regions, does nothing but give its results."""
    return op.is_pure if isinstance(op, AscendOp) else would_be_trivially_dead(op)


def may_go_unused(op: Operation) -> bool:
    """Whether `op` is erased once nothing uses it. The ops of other dialects are left alone."""
    return isinstance(op, AscendOp) and op.is_pure


def overwritten_operands(op: Operation) -> Sequence[int]:
    if OVERWRITES in op.attributes:
        return range(len(op.operands))
    return trait.operands if (trait := trait_of(op, InPlace)) else ()


def restrains_others(op: Operation) -> bool:
    """Whether `op` can stop a rewrite that is not next to it."""
    return type(op) is DependOp or not is_pure(op) or bool(overwritten_operands(op))


def is_overwritten(value: SSAValue) -> bool:
    """Whether an op writes into `value`, or into a view of it."""
    pending = [value]
    while pending:
        for use in pending.pop().uses:
            op = use.operation
            if use.index in overwritten_operands(op):
                return True
            if use.index == 0 and has(op, NeedsNoKernel) and role_of(use).is_data:
                pending += op.results
    return False


def producers(values: Iterable[SSAValue]) -> list[Operation]:
    return [value.op for value in values if isinstance(value, OpResult)]


def erase_dead(
    ops: Iterable[Operation],
    rewriter: PatternRewriter,
    facts: Facts,
    replaced: Container[Operation] = (),
) -> None:
    """Erase those of `ops` that nothing uses, the last first, and whatever only they used.

    An op with effects or of another dialect stays, unless a rewrite has `replaced` it.
    """
    pending = list(ops)
    while pending:
        op = pending.pop()
        if op.parent is None or any(result.first_use is not None for result in op.results):
            continue
        if not (op in replaced or may_go_unused(op)):
            continue
        if op.regions:
            inside = set(op.walk())
            read = producers(operand for each in op.walk() for operand in each.operands)
            pending = [each for each in (*pending, *read) if each not in inside]
        else:
            pending += producers(op.operands)
        facts.forget(op)
        rewriter.erase(op)
        if isinstance(op, ConstOp):  # An erased op is a cycle, which would keep the bytes.
            op.properties.clear()

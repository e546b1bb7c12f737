"""Questions that fusions ask about a value's neighbourhood."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeAlias, TypeVar

from xdsl.ir import Block, Operation, OpResult, SSAValue

from ascend_dialect import ops
from ascend_dialect.formats import ND, Layout
from ascend_dialect.ir.tensors import Array, layout_of, stored_size, tensor_of
from ascend_dialect.ops.structure import const_of
from ascend_dialect.targets import ASCEND_950
from ascend_passes.engine.builder import ROOT_BLOCK, Builder, Declined, require

MAX_GROWTH = 1 << 20
"""The bytes that one rewrite may add to a model's constants."""

OUT_OF_REACH = "the op is outside the root's block"

_Op = TypeVar("_Op", bound=Operation)
_T = TypeVar("_T")

is_subclass = cache(issubclass)
"""For op classes, which are abstract, so that `isinstance` and `issubclass` are slow on them."""

Question: TypeAlias = tuple[SSAValue, type[Operation]]
_MISSED: ContextVar[list[Question] | None] = ContextVar("missed", default=None)


@contextmanager
def noting_misses() -> Iterator[list[Question]]:
    """Collects the calls of `producer` that find another kind of op, or one out of reach."""
    missed: list[Question] = []
    token = _MISSED.set(missed)
    try:
        yield missed
    finally:
        _MISSED.reset(token)


def producer(value: SSAValue, kind: type[_Op]) -> _Op | None:
    """The op that computes `value`, if it is of this kind.

    A fusion sees only the ops of its root's block, and constants, so no work moves into a loop.
    """
    op: Any = value.op if isinstance(value, OpResult) else None
    if is_subclass(type(op), kind) and is_in_reach(op, ROOT_BLOCK.get()):
        return op
    if (missed := _MISSED.get()) is not None:
        missed.append((value, kind))
    return None


def is_in_reach(op: Operation, block: Block | None) -> bool:
    return op.parent is block or None in (block, op.parent) or is_constant(op.results[0])


def known(answer: _T | None, reason: str) -> _T:
    """`answer`, which the fusion cannot do without."""
    if answer is None:
        raise Declined(reason)
    return answer


def is_constant(value: SSAValue) -> bool:
    return const_of(value) is not None


def constant(value: SSAValue, what: str) -> Array:
    """The array that `value` must be."""
    return known(producer(value, ops.ConstOp), f"{what} is not constant").array()


def constant_ints(value: SSAValue) -> tuple[int, ...] | None:
    const = producer(value, ops.ConstOp)
    return None if const is None else const.inline_values()


def scalar(value: SSAValue) -> float | None:
    """The element of a constant that has only one."""
    values = constant_ints(value)
    return values[0] if values is not None and len(values) == 1 else None


def require_plain(op: Operation) -> None:
    for value in (*op.operands, *op.results):
        require(not layout_of(value).is_blocked, "an operand is in a blocked format")


def require_sole_use(value: SSAValue, what: str) -> None:
    require(value.has_one_use(), f"{what} is also used elsewhere")


def require_no_growth(new: int, old: Sequence[SSAValue], user: Operation) -> None:
    """`new` bytes of constants are made from `old`, of which those that only `user` reads go."""
    if new > MAX_GROWTH:
        going = [x for x in set(old) if all(use.operation is user for use in x.uses)]
        growth = new - sum(stored_size(tensor_of(x)) for x in going)
        require(growth <= MAX_GROWTH, f"the constants would grow by {growth:,} bytes")


def permutation_of(op: object) -> tuple[int, ...] | None:
    """The permutation of a `transpose_d`, or of a `transpose` whose operand is constant."""
    if isinstance(op, ops.TransposeDOp):
        return op.perm
    return constant_ints(op.perm) if isinstance(op, ops.TransposeOp) else None


def without_swap(value: SSAValue) -> SSAValue | None:
    """The operand of the transpose that gives `value`, if that swaps just the last two axes."""
    transpose = producer(value, ops.Transposition)
    rank = len(perm := permutation_of(transpose) or ())
    return transpose.x if transpose and perm == (*range(rank - 2), rank - 1, rank - 2) else None


def transposed(
    build: Builder,
    x: SSAValue,
    perm: Sequence[int],
    layout: Layout = ND,
    like: Operation | None = None,
) -> SSAValue:
    """x transposed, in the spelling of the op `like`, or else in the target's."""
    by_operand = isinstance(like, ops.TransposeOp) if like else build.options.target is ASCEND_950
    if by_operand:
        return build(ops.TransposeOp(x, build.ints(perm), to=layout))
    return build(ops.TransposeDOp(x, perm=perm, to=layout))

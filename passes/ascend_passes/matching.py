"""Questions that fusions ask about a value's neighbourhood."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeAlias, TypeVar

from xdsl.ir import Block, Operation, OpResult, SSAValue

from ascend_dialect import ops
from ascend_dialect.formats import NAMED, ND, Layout, permutation
from ascend_dialect.ir.regions import block_of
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


def sole_user(value: SSAValue) -> Operation | None:
    """The op that has the only use of `value`, if it is in the block that defines the value."""
    user = value.get_user_of_unique_use()
    return user if user and user.parent is block_of(value) else None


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


def stops_reading(build: Builder, values: Iterable[SSAValue]) -> None:
    """The new ops do without `values`. Declines if a control dependency could be lost with one."""
    if not all(map(is_constant, values)):
        build.may_cut_edges()


def require_no_replaced_operand(build: Builder, reason: str) -> None:
    """For a fusion that replaces several values, of which one may be computed from another."""
    require(not any(x in build.replacements for op in build.new_ops for x in op.operands), reason)


def require_no_growth(new: int, old: Sequence[SSAValue], *users: Operation) -> None:
    """`new` bytes of constants are made from `old`, of which those that only `users` read go."""
    if new > MAX_GROWTH:
        going = [x for x in set(old) if all(use.operation in users for use in x.uses)]
        growth = new - sum(stored_size(tensor_of(x)) for x in going)
        require(growth <= MAX_GROWTH, f"the constants would grow by {growth:,} bytes")


def permutation_of(op: object) -> tuple[int, ...] | None:
    """The permutation of a `transpose_d`, or of a `transpose` whose operand is constant."""
    if isinstance(op, ops.TransposeDOp):
        return op.perm
    return constant_ints(op.perm) if isinstance(op, ops.TransposeOp) else None


def is_layout_transpose(op: object) -> bool:
    """Whether `op` is the transpose from its input's format to its result's."""
    if (perm := permutation_of(op)) is None:
        return False
    assert isinstance(op, ops.Transposition)
    a, b = layout_of(op.x).format, layout_of(op.y).format
    return a != b and a in NAMED and sorted(a) == sorted(b) and perm == permutation(a, b)


def swapping_last(rank: int) -> tuple[int, ...]:
    """The permutation that swaps the last two axes."""
    return (*range(rank - 2), rank - 1, rank - 2)


def without_swap(value: SSAValue) -> SSAValue | None:
    """The operand of the transpose that gives `value`, if that swaps just the last two axes."""
    transpose = producer(value, ops.Transposition)
    perm = permutation_of(transpose) or ()
    return transpose.x if transpose and perm == swapping_last(len(perm)) else None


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

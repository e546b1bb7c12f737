"""The conversions that a graph makes at run time: what each costs, and which ops it serves."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import BlockArgument, Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.analysis.facts import Facts
from ascend_dialect.ir.tensors import layout_of, stored_size
from ascend_dialect.ops.base import role_of
from ascend_dialect.ops.traits import (
    ChangesStorage,
    ConvertsDType,
    Elementwise,
    FormatBound,
    Role,
    has,
)
from ascend_dialect.reference.execute import operands_read
from ascend_passes.compile_time import Weights
from ascend_passes.layouts.forms import nominal_shape
from ascend_passes.matching import is_layout_transpose

_CAUSES_EACH_SIDE = 3


class Conversion(NamedTuple):
    op: Operation
    bytes: int
    """Read and written, with padding. A dynamic dimension counts as 16."""
    is_dynamic: bool
    forced_by: list[Operation]
    """The nearest ops above and below that need the dtype or format on their side.

    The function stands for its inputs, and its return for its outputs.
    """


def _is_conversion(op: Operation) -> bool:
    return has(op, ChangesStorage) or is_layout_transpose(op)


def _is_blocked(op: Operation) -> bool:
    return any(layout_of(y).is_blocked for y in op.results)


def _repacks(y: SSAValue) -> bool:
    """Whether `y` leaves its format only to come back, which clears its padding."""
    steps = [y]
    for _ in range(2):
        users = (use.operation for x in steps for use in x.uses)
        steps = [user.y for user in users if isinstance(user, ops.TransDataOp)]
    return any(x.type == y.type for x in steps)


def _follows(op: Operation) -> bool:
    """Whether `op` asks for no form of its own: it converts, or is blocked for another's sake."""
    if _is_conversion(op) or isinstance(op, ops.DependOp):
        return True
    is_free = isinstance(op, ops.TypedOp) and not has(op, FormatBound)
    return is_free and _is_blocked(op) and not _repacks(op.results[0])


def _causes(
    graph: Iterable[Operation],
    neighbours: Callable[[Operation], Iterable[Operation]],
    takes_any_format: Callable[[Operation], bool],
) -> dict[Operation, list[Operation]]:
    """For each op, itself or, if it only follows, the first ops beyond it that do not."""
    causes: dict[Operation, list[Operation]] = {}
    is_blocked = cache(_is_blocked)  # Each of a wide split's users asks about all its results.
    for op in graph:
        beyond = (cause for other in neighbours(op) for cause in causes.get(other, [other]))
        found = [op]
        if _follows(op):
            found = list(beyond)
        elif takes_any_format(op) and not is_blocked(op):
            found = [cause for cause in beyond if not is_blocked(cause)] or found
        causes[op] = list(dict.fromkeys(found))[:_CAUSES_EACH_SIDE]
    return causes


def conversions_in(module: ModuleOp) -> list[Conversion]:
    """The casts, trans_datas and layout transposes that are not of weights, the largest first."""
    weights, facts = Weights(module.walk()), Facts()
    place = {op: index for index, op in enumerate(module.walk())}
    graph = [op for op in place if isinstance(op, ops.AscendOp) and op not in weights.ops]

    def writers(op: Operation) -> Iterable[Operation]:
        for x in operands_read(op):
            writer = x.block.parent_op() if isinstance(x, BlockArgument) else x.owner
            if isinstance(writer, Operation) and x not in weights:
                yield writer

    def readers(op: Operation) -> list[Operation]:
        uses = (use for y in op.results for use in y.uses)
        users = {use.operation for use in uses if role_of(use) not in (Role.TYPE, Role.ORDERING)}
        return sorted(users, key=place.__getitem__)

    def is_pointwise(op: Operation) -> bool:
        if not has(op, Elementwise):
            return False
        shape = facts(op.results[0]).shape
        return all(x in weights or facts(x).shape == shape for x in op.operands)

    # An elementwise op is seldom the reason for a format, but it is for its dtype.
    of_dtype, of_format = (
        (_causes(graph, writers, skip), _causes(reversed(graph), readers, skip))
        for skip in (lambda _: False, is_pointwise)
    )
    found: list[Conversion] = []
    for op in filter(_is_conversion, graph):
        ends = facts(op.operands[0]), facts(op.results[0])
        size = sum(stored_size(end.with_shape(nominal_shape(end))) for end in ends)
        is_dynamic = any(end.static_shape is None for end in ends)
        above, below = of_dtype if has(op, ConvertsDType) else of_format
        found.append(Conversion(op, size, is_dynamic, above[op] + below[op]))
    return sorted(found, key=lambda conversion: -conversion.bytes)

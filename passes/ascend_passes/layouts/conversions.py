"""The conversions that a graph makes at run time: what each costs, and which ops it serves."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ascend_dialect import ops
from ascend_dialect.constants import stored_size
from ascend_dialect.facts import Facts
from ascend_dialect.ops.structure import is_ordering
from ascend_dialect.tensors import tensor_of
from ascend_passes.fusions.trans_op import is_layout_transpose
from ascend_passes.layouts.forms import nominal_shape
from ascend_passes.layouts.kernels import FORMAT_BOUND
from ascend_passes.layouts.weights import Weights
from ascend_passes.rewrite import producers

_CAUSES_EACH_SIDE = 3


class Conversion(NamedTuple):
    op: Operation
    bytes: int | None
    """Read and written, with padding. None if a dimension is dynamic."""
    forced_by: list[Operation]
    """The nearest ops above and below that need the dtype or format on their side."""
    nominal_bytes: int
    """`bytes`, with each dynamic dimension at its nominal size."""


def _is_conversion(op: Operation) -> bool:
    return isinstance(op, ops.CastOp | ops.TransDataOp) or is_layout_transpose(op)


def _follows(op: Operation) -> bool:
    """Whether `op` asks for no form of its own: it converts, or is blocked for another's sake."""
    if _is_conversion(op) or isinstance(op, ops.DependOp):
        return True
    is_free = isinstance(op, ops.TypedOp) and not isinstance(op, FORMAT_BOUND)
    return is_free and tensor_of(op.results[0]).layout.is_blocked


def _causes(
    graph: Iterable[Operation], neighbours: Callable[[Operation], Iterable[Operation]]
) -> dict[Operation, list[Operation]]:
    """For each op, itself or, if it only follows, the first ops beyond it that do not."""
    causes: dict[Operation, list[Operation]] = {}
    for op in graph:
        causes[op] = [op]
        if _follows(op):
            found = (cause for other in neighbours(op) for cause in causes.get(other, ()))
            causes[op] = list(dict.fromkeys(found))[:_CAUSES_EACH_SIDE]
    return causes


def conversions_in(module: ModuleOp) -> list[Conversion]:
    """The casts, trans_datas and layout transposes that are not of weights, the largest first."""
    weights, facts = Weights(module.walk()), Facts()
    graph = [op for op in module.walk() if isinstance(op, ops.AscendOp) and op not in weights.ops]
    place: dict[Operation, int] = {op: index for index, op in enumerate(graph)}

    def readers(op: Operation) -> list[Operation]:
        users = {use.operation for use in op.results[0].uses if not is_ordering(use)}
        found = (user for user in users if user in place and not isinstance(user, ops.ShapeOp))
        return sorted(found, key=place.__getitem__)

    above = _causes(
        graph, lambda op: producers(op.operands[: 1 if isinstance(op, ops.DependOp) else None])
    )
    below = _causes(reversed(graph), readers)
    found: list[Conversion] = []
    for op in filter(_is_conversion, graph):
        ends = op.operands[0], op.results[0]
        sizes = (facts(end) for end in ends)
        nominal = sum(stored_size(x.with_shape(nominal_shape(x))) for x in sizes)
        is_static = all(facts(end).static_shape is not None for end in ends)
        found.append(Conversion(op, nominal if is_static else None, above[op] + below[op], nominal))
    return sorted(found, key=lambda conversion: -conversion.nominal_bytes)

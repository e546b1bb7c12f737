"""Which ops compute in f16 under the precision mode `fp16`.

All do, but for those that f16 would make wrong, and not merely inexact.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
from xdsl.ir import Operation, SSAValue
from xdsl.utils.exceptions import VerifyException

from ascend_dialect import ops
from ascend_dialect.dtypes import BF16, F16, F32, I32, I64, DType
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops.base import label_of, operands_in, roles_of
from ascend_dialect.ops.traits import (
    BoundedResult,
    ConvertsDType,
    Cube,
    FormatBound,
    KeepsPrecision,
    KeepsSmall,
    MovesData,
    Role,
    has,
)
from ascend_dialect.reference.execute import flows
from ascend_passes.engine.effects import producers
from ascend_passes.layouts.compile_time import Weights
from ascend_passes.layouts.kernels import values_of

_SMALLEST_NORMAL = 2.0**-14


def _is_wide(value: SSAValue) -> bool:
    return tensor_of(value).dtype in (F32, BF16)


_LOWERED = Role.DATA, Role.PARAMETER, Role.SIZES


def _data(op: Operation) -> Sequence[SSAValue]:
    """The operands that are lowered with `op`."""
    return operands_in(op, *_LOWERED)


def _hands_on(op: Operation) -> bool:
    return has(op, MovesData, ConvertsDType)


def _magnified(op: Operation) -> Sequence[SSAValue]:
    return op.magnified() if isinstance(op, ops.AscendOp) else ()


def lowered_dtypes(op: Operation) -> list[DType]:
    """The dtypes of the operands and results of `op` in f16."""
    # A `cast_like` gives the dtype of its target, which so has to follow.
    roles = [Role.DATA if has(op, ConvertsDType) else role for role in roles_of(op)]
    return [
        F16 if _is_wide(value) and role in _LOWERED else tensor_of(value).dtype
        for value, role in zip(values_of(op), [*roles, *[Role.DATA] * len(op.results)])
    ]


def _can_lower(op: Operation) -> bool:
    """Whether the op's shape rule allows it. That of `float_status`, for one, does not."""
    if not isinstance(op, ops.TypedOp) or not any(map(_is_wide, values_of(op))):
        return False
    if has(op, KeepsPrecision):
        return False
    if isinstance(op, ops.CastOp):  # A trip through bf16 is made for the sake of its rounding.
        is_undone = any(isinstance(use.operation, ops.CastOp) for use in op.y.uses)
        return not (is_undone and tensor_of(op.y).dtype is BF16)
    if has(op, Cube):
        return True
    dtypes = lowered_dtypes(op)
    inputs = [x._replace(dtype=dtype) for x, dtype in zip(op.local_inputs(), dtypes)]
    try:
        return [y.dtype for y in op.infer_results(inputs)] == dtypes[len(inputs) :]
    except VerifyException:
        return False


def _is_light(op: Operation) -> bool:
    """Whether `op` is modelled, and neither a cube op, a pooling nor a batch norm."""
    return isinstance(op, ops.TypedOp | ops.DependOp) and not has(op, FormatBound)


def _index_arithmetic(graph: Sequence[Operation], weights: Weights) -> set[Operation]:
    """The ops that compute on sizes and positions as floats, or whose floats become indices."""
    from_shapes: set[Operation] = set()
    found: set[Operation] = set()
    for op in filter(_is_light, graph):
        is_cast = has(op, ConvertsDType)
        makes_indices = is_cast and tensor_of(op.results[0]).dtype in (I32, I64)
        if makes_indices or any(map(_is_wide, operands_in(op, Role.SIZES))):
            found.add(op)
        found.update(filter(_is_light, producers(filter(_is_wide, operands_in(op, Role.INDEX)))))
        if all(x in weights or x.owner in from_shapes for x in _data(op)):
            from_shapes.add(op)
            counts = is_cast and tensor_of(op.operands[0]).dtype in (I32, I64)
            if counts or any(x.owner in found and _is_wide(x) for x in _data(op)):
                found.add(op)
    return found


def _dequantisation(graph: Sequence[Operation]) -> set[Operation]:
    """The ops that make floats of a quantised product's i32 sums, and scale them down."""
    sums: set[SSAValue] = set()
    found: set[Operation] = set()
    for op in graph:
        reads_sums = not sums.isdisjoint(_data(op))
        if reads_sums or has(op, Cube) or isinstance(op, ops.OpaqueOp):
            sums.update(y for y in op.results if tensor_of(y).dtype is I32)
        if reads_sums and (_hands_on(op) or isinstance(op, ops.MulOp | ops.RealDivOp)):
            if any(map(_is_wide, op.results)):
                found.add(op)
            if _hands_on(op):
                sums.update(op.results)
    return found


def _through_regions(graph: Sequence[Operation]) -> dict[SSAValue, list[SSAValue]]:
    """For each argument of a region, and each result of its op, the values that it may be."""
    sources: dict[SSAValue, list[SSAValue]] = {}
    for op in graph:
        for source, value in flows(op):
            sources.setdefault(value, []).append(source)
    return sources


def _spread(pairs: Iterable[tuple[SSAValue, SSAValue]], marked: set[SSAValue]) -> bool:
    """Mark the second of each pair whose first is marked, and say whether that is news."""
    new = {b for a, b in pairs if a in marked} - marked
    marked |= new
    return bool(new)


def _with_sources(graph: Sequence[Operation], found: set[Operation]) -> set[Operation]:
    """These ops, and those that compute their float operands, back to the nearest cube op."""
    sources = _through_regions(graph)
    pending = [x for op in found for x in _data(op)]
    while pending:
        if _is_wide(value := pending.pop()):
            pending += sources.pop(value, ())
            for op in producers([value]):
                if _is_light(op) and op not in found:
                    found.add(op)
                    pending += _data(op)
    return found


def _overflows(op: Operation, index: int, weights: Weights) -> bool:
    """Whether an operand is a weight with finite elements that f16 makes infinite, to its harm."""
    value = op.operands[index]
    if value not in weights or not _is_wide(value):
        return False
    array = weights.constant(value).array().astype(np.float32, copy=False)
    low, high = array.min(initial=0), array.max(initial=0)
    if not np.isfinite([low, high]).all():
        finite = array[np.isfinite(array)]
        low, high = finite.min(initial=0), finite.max(initial=0)
    # A bound that f16 cannot reach may as well be infinite.
    floor, ceiling = op.bounds() if isinstance(op, ops.ElementwiseOp) else ((), ())
    return (low < F16.min and index not in floor) or (high > F16.max and index not in ceiling)


def _vanishes(value: SSAValue, weights: Weights) -> bool:
    if value not in weights or not _is_wide(value):
        return False
    sizes = abs(weights.constant(value).array())
    return bool(((sizes > 0) & (sizes < _SMALLEST_NORMAL)).any())


def _out_of_range(graph: Sequence[Operation], weights: Weights) -> set[Operation]:
    """The ops that read a constant which f16 cannot hold, or a value that shows its size."""
    overflowing = {
        op
        for op in graph
        if any(_overflows(op, i, weights) for i, r in enumerate(roles_of(op)) if r in _LOWERED)
    }
    borders = [pair for op in graph for pair in flows(op)]
    sensitive: set[SSAValue] = set()
    while True:
        for op in reversed(graph):
            sensitive.update(_magnified(op))
            scales_up = op in overflowing and isinstance(op, ops.MulOp)
            if scales_up or ((_hands_on(op) or has(op, KeepsSmall)) and op.results[0] in sensitive):
                sensitive.update(_data(op))
        if not _spread(((b, a) for a, b in borders), sensitive):
            break

    found: set[Operation] = set()
    huge = {x for x, _ in borders if any(_overflows(u.operation, u.index, weights) for u in x.uses)}
    # And their inverses, up to the op that applies them.
    tiny = {x for x, _ in borders if x in sensitive and _vanishes(x, weights)}
    while True:
        for op in graph:
            data, results = _data(op), [] if op.regions else list(filter(_is_wide, op.results))
            if op in overflowing or not huge.isdisjoint(data):
                found.add(op)
                huge.update(() if has(op, BoundedResult) else results)
            if any(x in tiny or (x in sensitive and _vanishes(x, weights)) for x in data):
                found.add(op)
                inverts = list(_magnified(op)) == [*op.operands[:1]] and not has(op, BoundedResult)
                tiny.update(y for y in results if y in sensitive or inverts or _hands_on(op))
        if not (_spread(borders, huge) | _spread(borders, tiny)):
            return found


def ops_in_f16(graph: Sequence[Operation], weights: Weights) -> tuple[set[Operation], list[str]]:
    """The ops to lower, and a note if constants keep others from it."""
    exact = _with_sources(graph, _index_arithmetic(graph, weights) | _dequantisation(graph))
    lowered = set(filter(_can_lower, graph)) - exact
    out_of_range = _out_of_range(graph, weights)
    kept = [op for op in graph if op in lowered and op in out_of_range]
    names = ", ".join(dict.fromkeys(map(label_of, kept)))
    note = (
        f"constants that f16 cannot hold (a mask or an epsilon, say) keep {len(kept)} "
        f"op{'s' if len(kept) > 1 else ''} out of f16: {names}"
    )
    return lowered - out_of_range, [note] if kept else []

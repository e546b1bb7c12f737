"""Which ops compute in f16 under the precision mode `fp16`.

All do, but for those that f16 would make wrong, and not merely inexact.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from xdsl.ir import Operation, SSAValue
from xdsl.utils.exceptions import VerifyException

from ascend_dialect import ops
from ascend_dialect.dtypes import BF16, F16, F32, I32, I64, DType
from ascend_dialect.ir.tensors import tensor_of
from ascend_passes.engine.rewrite import producers
from ascend_passes.layouts.compile_time import Weights
from ascend_passes.layouts.kernels import FORMAT_BOUND, values_of
from ascend_passes.matching import scalar

_SMALLEST_NORMAL = 2.0**-14

_BOUNDED = (
    *(ops.SoftmaxV2Op, ops.LayerNormOp, ops.RmsNormOp, ops.SigmoidOp, ops.HardSigmoidOp),
    *(ops.TanhOp, ops.ErfOp, ops.SinOp, ops.CosOp, ops.LogOp),
)
"""Their results fit in f16, however large their operands."""
_MOVES = (ops.ViewOp, ops.ExpandOp, ops.FillOp, ops.Transposition, ops.DependOp, ops.CastOp)
_KEEP_SMALL = (
    *_MOVES,
    *(ops.AddOp, ops.SubOp, ops.MulOp, ops.MaximumOp, ops.MinimumOp, ops.ClipByValueOp),
    *(ops.SelectV2Op, ops.SqrtOp, ops.PowOp, ops.AbsOp, ops.NegOp, ops.IdentityOp),
)
"""A small operand can make their result small."""
_INVERTS = (ops.ReciprocalOp, ops.RsqrtOp, ops.PowOp)


def _is_wide(value: SSAValue) -> bool:
    return tensor_of(value).dtype in (F32, BF16)


def _data(op: Operation) -> Sequence[SSAValue]:
    """The operands that are lowered with `op`. Batch norm's parameters are f32 in every kernel."""
    is_first_only = isinstance(op, ops.DependOp | ops.BNInferOp | ops.ShapeOp)
    return op.operands[:1] if is_first_only else op.operands


def lowered_dtypes(op: Operation) -> list[DType]:
    """The dtypes of the operands and results of `op` in f16."""
    skipped = range(len(_data(op)), len(op.operands))
    return [
        F16 if _is_wide(value) and index not in skipped else tensor_of(value).dtype
        for index, value in enumerate(values_of(op))
    ]


def _can_lower(op: Operation) -> bool:
    """Whether the op's shape rule allows it. That of `float_status`, for one, does not."""
    if not isinstance(op, ops.TypedOp) or not any(map(_is_wide, values_of(op))):
        return False
    if isinstance(op, ops.CastOp):  # A trip through bf16 is made for the sake of its rounding.
        is_undone = any(isinstance(use.operation, ops.CastOp) for use in op.y.uses)
        return not (is_undone and tensor_of(op.y).dtype is BF16)
    if isinstance(op, ops.ConvolutionOp | ops.ProductOp):
        return True
    dtypes = lowered_dtypes(op)
    inputs = [x._replace(dtype=dtype) for x, dtype in zip(op.local_inputs(), dtypes)]
    try:
        return [y.dtype for y in op.infer_results(inputs)] == dtypes[len(inputs) :]
    except VerifyException:
        return False


def _is_light(op: Operation) -> bool:
    """Whether `op` is modelled, and neither a cube op, a pooling nor a batch norm."""
    return isinstance(op, ops.TypedOp | ops.DependOp) and not isinstance(op, FORMAT_BOUND)


def _index_arithmetic(graph: Sequence[Operation], weights: Weights) -> set[Operation]:
    """The ops that compute on sizes and positions as floats, or whose floats become indices."""
    from_shapes: set[Operation] = set()
    found: set[Operation] = set()
    for op in filter(_is_light, graph):
        is_cast = isinstance(op, ops.CastOp)
        if isinstance(op, ops.RangeOp) or (is_cast and tensor_of(op.y).dtype in (I32, I64)):
            found.add(op)
        if isinstance(op, ops.ShapeOp):
            from_shapes.add(op)
        elif all(x in weights or x.owner in from_shapes for x in _data(op)):
            from_shapes.add(op)
            counts = is_cast and tensor_of(op.x).dtype in (I32, I64)
            if counts or any(x.owner in found and _is_wide(x) for x in _data(op)):
                found.add(op)
    return found


def _dequantisation(graph: Sequence[Operation]) -> set[Operation]:
    """The ops that make floats of a quantised product's i32 sums, and scale them down."""
    sums: set[SSAValue] = set()
    found: set[Operation] = set()
    for op in graph:
        reads_sums = not sums.isdisjoint(_data(op))
        if reads_sums or isinstance(op, ops.OpaqueOp | ops.ConvolutionOp | ops.ProductOp):
            sums.update(y for y in op.results if tensor_of(y).dtype is I32)
        if reads_sums and isinstance(op, (*_MOVES, ops.MulOp, ops.RealDivOp)):
            if any(map(_is_wide, op.results)):
                found.add(op)
            if not isinstance(op, ops.MulOp | ops.RealDivOp):
                sums.update(op.results)
    return found


def _with_sources(graph: Sequence[Operation], found: set[Operation]) -> set[Operation]:
    """These ops, and those that compute their float operands, back to the nearest cube op."""
    for op in reversed(graph):
        if op in found:
            found.update(filter(_is_light, producers(filter(_is_wide, _data(op)))))
    return found


def _overflows(op: Operation, index: int, weights: Weights) -> bool:
    """Whether an operand is a weight with finite elements that f16 makes infinite, to its harm."""
    import numpy as np

    value = op.operands[index]
    if value not in weights or not _is_wide(value):
        return False
    array = weights.constant(value).array().astype(np.float32, copy=False)
    low, high = array.min(initial=0), array.max(initial=0)
    if not np.isfinite([low, high]).all():
        finite = array[np.isfinite(array)]
        low, high = finite.min(initial=0), finite.max(initial=0)
    # A bound that f16 cannot reach may as well be infinite.
    clip = index if isinstance(op, ops.ClipByValueOp) else None
    is_floor = isinstance(op, ops.MaximumOp) or clip == 1
    is_ceiling = isinstance(op, ops.MinimumOp) or clip == 2
    return (low < F16.min and not is_floor) or (high > F16.max and not is_ceiling)


def _vanishes(value: SSAValue, weights: Weights) -> bool:
    if value not in weights or not _is_wide(value):
        return False
    sizes = abs(weights.constant(value).array())
    return bool(((sizes > 0) & (sizes < _SMALLEST_NORMAL)).any())


def _magnified(op: Operation) -> Iterator[SSAValue]:
    """The operands whose small values `op` turns into large ones."""
    if isinstance(op, ops.RealDivOp | ops.FloorModOp):
        yield op.x2
    elif isinstance(op, ops.ReciprocalOp | ops.RsqrtOp | ops.LogOp):
        yield op.x
    elif isinstance(op, ops.PowOp) and (scalar(op.x2) or 0) < 1:
        yield op.x1


def _out_of_range(graph: Sequence[Operation], weights: Weights) -> set[Operation]:
    """The ops that read a constant which f16 cannot hold, or a value that shows its size."""
    overflowing = {
        op for op in graph if any(_overflows(op, i, weights) for i in range(len(_data(op))))
    }
    sensitive: set[SSAValue] = set()
    for op in reversed(graph):
        sensitive.update(_magnified(op))
        scales_up = op in overflowing and isinstance(op, ops.MulOp)
        if scales_up or (isinstance(op, _KEEP_SMALL) and op.results[0] in sensitive):
            sensitive.update(_data(op))

    found: set[Operation] = set()
    huge: set[SSAValue] = set()
    tiny: set[SSAValue] = set()  # And their inverses, up to the op that applies them.
    for op in graph:
        data, results = _data(op), list(filter(_is_wide, op.results))
        if op in overflowing or not huge.isdisjoint(data):
            found.add(op)
            huge.update(() if isinstance(op, _BOUNDED) else results)
        if any(x in tiny or (x in sensitive and _vanishes(x, weights)) for x in data):
            found.add(op)
            tiny.update(y for y in results if y in sensitive or isinstance(op, _INVERTS + _MOVES))
    return found


def ops_in_f16(graph: Sequence[Operation], weights: Weights) -> tuple[set[Operation], list[str]]:
    """The ops to lower, and a note if constants keep others from it."""
    exact = _with_sources(graph, _index_arithmetic(graph, weights) | _dequantisation(graph))
    lowered = set(filter(_can_lower, graph)) - exact
    out_of_range = _out_of_range(graph, weights)
    kept = [op for op in graph if op in lowered and op in out_of_range]
    names = ", ".join(dict.fromkeys(op.name.removeprefix("ascend.") for op in kept))
    note = (
        f"constants that f16 cannot hold (a mask or an epsilon, say) keep {len(kept)} "
        f"op{'s' if len(kept) > 1 else ''} out of f16: {names}"
    )
    return lowered - out_of_range, [note] if kept else []

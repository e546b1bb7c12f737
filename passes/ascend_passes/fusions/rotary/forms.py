"""Building a rotation in the form that the target and the output format have."""

from typing import Any

import numpy as np
from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import I64
from ascend_dialect.formats import ND
from ascend_dialect.ir.tensors import Tensor, tensor_of
from ascend_dialect.ops.base import data_operands
from ascend_dialect.ops.rotary import doubled
from ascend_dialect.ops.traits import Elementwise, has
from ascend_passes.engine.builder import Builder, require
from ascend_passes.fusions.rotary.lanes import Lanes, unpaired
from ascend_passes.fusions.steps import Steps
from ascend_passes.matching import constant, constant_ints, is_constant, producer, scalar
from ascend_passes.probes import why_it_would_not_run, would_be_one_node

_MAX_TABLE_OPS = 12


def _kernel_for(
    build: Builder, x: Tensor, cos: Tensor, sin: Tensor, interleaved: bool
) -> tuple[type[ops.RotationOp], dict[str, Any]]:
    """The op and its properties. RotaryMul comes first, since ATC has an ONNX node for it."""
    choices: list[Any] = [] if interleaved else [(ops.RotaryMulOp, {})]
    choices.append((ops.RotaryPositionEmbeddingOp, {"mode": int(interleaved)}))
    present = [each for each in choices if build.options.target in each[0].targets()]
    reasons = [why_it_would_not_run(build, kind, x, cos, sin, **own) for kind, own in present]
    absent = f"{build.options.target} has no kernel for {'this' if interleaved else 'a'} rotation"
    require(None in reasons, (reasons or [absent])[-1] or "")
    return present[reasons.index(None)]


def on_kernel(b: Steps, x: SSAValue, cos: SSAValue, sin: SSAValue, interleaved: bool) -> SSAValue:
    """All three have rank 4, and the same width."""
    kind, properties = _kernel_for(b.build, b.tensor(x), b.tensor(cos), b.tensor(sin), interleaved)
    return b(kind(x, cos, sin, **properties))


def _keeps_columns(op: ops.TypedOp, b: Steps) -> SSAValue | None:
    """The operand of an op that treats all positions of the last axis alike."""
    data = [x for x in data_operands(op) if scalar(x) is None]
    if len(data) != 1 or not op.is_pure:
        return None
    source, result = b.tensor(data[0]).shape, b.tensor(op.results[0]).shape
    if not source or not result or source[-1] != result[-1]:
        return None
    if isinstance(op, ops.GatherV2Op | ops.StridedSliceV2Op):
        axes = constant_ints(op.axis if isinstance(op, ops.GatherV2Op) else op.axes)
        return data[0] if axes and not {-1, len(source) - 1} & set(axes) else None
    return data[0] if has(op, Elementwise) or isinstance(op, ops.ViewOp | ops.ExpandOp) else None


def _is_doubled(b: Steps, table: SSAValue, interleaved: bool) -> bool:
    """Whether both elements of each pair provably have the same entry."""
    for _ in range(_MAX_TABLE_OPS):
        if is_constant(table):
            array = constant(table, "a table")
            first, second = unpaired(np.arange(array.shape[-1]), interleaved)
            return np.array_equal(array[..., first], array[..., second])
        if (op := producer(table, ops.TypedOp)) is None or not (above := _keeps_columns(op, b)):
            break
        table = above
    lanes = Lanes(b.build, b.dims(table)[:-1])(table)
    return lanes is not None and np.array_equal(*unpaired(lanes, interleaved))


def _nodes_to_prepare(table: SSAValue, is_per_pair: bool, is_spread: bool) -> int:
    """What it takes to give a table ONNX's shape. The rotations that use it share these nodes."""
    if is_constant(table):
        return 2 * is_spread
    return (producer(table, ops.ViewOp) is None) + (not is_per_pair) + 2 * is_spread


def _as_standard(
    b: Steps, x: SSAValue, tables: list[SSAValue], interleaved: bool, is_per_pair: bool
) -> SSAValue | None:
    """ONNX's RotaryEmbedding, where the output has it and the model does not grow."""
    shape, tensor = b.dims(x), b.tensor(x)
    if b.build.options.size_of is None or len(shape) != 4:
        return None
    width, rows = shape[3], [((1,) * 4 + b.dims(each))[-4:-1] for each in tables]
    heads = next((axis for axis in (1, 2) if rows[0][axis] == 1), None)
    if heads is None or not isinstance(width, int) or not isinstance(count := shape[heads], int):
        return None
    batch, length = shape[0], shape[3 - heads]
    fits = rows[0] == rows[1] and rows[0][0] in (1, batch) and rows[0][3 - heads] == length
    probe = Tensor(tensor.dtype, (1, 1, 1, 2)), *[Tensor(tensor.dtype, (1, 1, 1))] * 2
    if not (fits and count and would_be_one_node(b.build, ops.RotaryEmbeddingOp, *probe)):
        return None
    if not (is_per_pair or all(_is_doubled(b, each, interleaved) for each in tables)):
        return None
    is_spread = rows[0][0] != batch  # The op wants a table for each batch entry.
    spelled, own = 8 if is_per_pair or interleaved else 6, 1 if heads == 1 else 3
    rotations = -(-min(len(list(each.uses)) for each in tables) // (2 if is_per_pair else 1))
    shared = sum(_nodes_to_prepare(each, is_per_pair, is_spread) for each in tables)
    if shared > rotations * (spelled - own):
        return None

    def prepared(table: SSAValue) -> SSAValue:
        table = b.squeeze(b.with_rank_4(table), axis=[heads])
        if not is_per_pair:
            end, step = (width, 2) if interleaved else (width // 2, 1)
            table = b.strided_slice_v2(table, [0], [end], [2], [step])
        if is_spread:
            size = b.shape(x, end=1, to=I64)
            table = b.expand(table, b.concat_d(size, b.ints([1, 1]), concat_dim=0))
        return table

    cos, sin = map(prepared, tables)
    if heads == 1:
        return b.rotary_embedding(x, cos, sin, interleaved=interleaved)
    y = b.reshape(x, [0, 0, count * width])
    y = b.rotary_embedding(y, cos, sin, interleaved=interleaved, num_heads=count)
    return b.reshape(y, [0, 0, count, width])


def rotated(
    b: Steps, x: SSAValue, cos: SSAValue, sin: SSAValue, interleaved: bool, is_per_pair: bool
) -> SSAValue:
    """x rotated by tables that have an entry for each element, or else for each pair."""
    rank, tables = len(b.dims(x)), [cos, sin]
    require(rank <= 4, "the kernels take no rank above 4")
    require(all(tensor_of(each).layout == ND for each in (x, cos, sin)), "a format is not ND")
    require(b.dims(cos) == b.dims(sin), "cos and sin may have different shapes")
    if standard := _as_standard(b, x, tables, interleaved, is_per_pair):
        return standard
    if is_per_pair and isinstance(width := b.dims(x)[-1], int):
        tables = [doubled(b, each, width, interleaved) for each in tables]
    x, cos, sin = map(b.with_rank_4, (x, *tables))
    y = on_kernel(b, x, cos, sin, interleaved)
    return b.squeeze(y, axis=range(4 - rank)) if rank < 4 else y

"""What brings a rotation to a kernel, and to the place where attention can absorb a transpose."""

from typing import Any

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.formats import ND
from ascend_dialect.ir.tensors import layout_of
from ascend_passes.engine.builder import Builder, require
from ascend_passes.engine.fusion import Fusion
from ascend_passes.fusions.rotary.forms import on_kernel
from ascend_passes.fusions.rotary.lanes import Lanes
from ascend_passes.fusions.steps import Steps
from ascend_passes.matching import (
    permutation_of,
    producer,
    require_sole_use,
    stops_reading,
    transposed,
)
from ascend_passes.probes import is_one_node


class StandardToKernel(Fusion):
    """ONNX's rotary_embedding -> rotary_mul or rotary_position_embedding"""

    name = "RotaryEmbeddingFusionPass"
    root = ops.RotaryEmbeddingOp

    def rewrite(self, op: ops.RotaryEmbeddingOp, build: Builder) -> SSAValue | None:
        if build.options.size_of is not None and is_one_node(build, op):
            return None
        b = Steps(build)
        cos, sin = (t if op.position_ids else _before_batching(t, b) for t in (op.cos, op.sin))
        rotate: Any = on_kernel
        return op.expand(b, op.x, cos, sin, op.position_ids, rotate)


def _before_batching(table: SSAValue, b: Steps) -> SSAValue:
    """ONNX wants a copy of the table for each batch entry, and the kernels do not."""
    if (copies := producer(table, ops.ExpandOp)) is None:
        return table
    one = b.tensor(copies.x).shape or ()
    if one != (1, *b.dims(table)[1:]):
        return table
    stops_reading(b.build, [copies.shape])
    return copies.x


def _before(b: Steps, table: SSAValue, perm: tuple[int, ...]) -> SSAValue:
    """The table in the order of axes before a transpose. No element moves."""
    shape = b.dims(table)
    ones, kept = ([i for i in range(4) if (shape[i] == 1) is is_one] for is_one in (True, False))
    places = [perm[axis] for axis in kept]
    require(places == sorted(places), "cos and sin would need a transpose")
    if places == kept:
        return table
    return b.unsqueeze(b.squeeze(table, axis=ones), axes=sorted(perm[axis] for axis in ones))


class RotateBeforeTranspose(Fusion):
    """rotation(transpose(x)) -> transpose(rotation(x)) [the last axis stays; also on a part]"""

    name = "RotaryTransposeFusionPass"
    root = (ops.RotationOp, ops.ConcatDOp)

    def rewrite(self, op: ops.RotationOp | ops.ConcatDOp, build: Builder) -> SSAValue | None:
        is_partial = isinstance(op, ops.ConcatDOp)
        if is_partial and (len(op.xs) != 2 or op.concat_dim not in (-1, 3)):
            return None
        rotation = producer(op.xs[0], ops.RotationOp) if is_partial else op
        if rotation is None or not is_one_node(build, rotation):
            return None
        b, (x, *tables) = Steps(build), rotation.operands
        parts = [x, op.xs[1]] if is_partial else [x]
        cast = None if is_partial else producer(x, ops.CastOp)
        whole = _whole(b, parts) if is_partial else cast.x if cast else x
        transpose = whole and producer(whole, ops.Transposition)
        if not transpose or (perm := permutation_of(transpose)) is None or perm[-1] != 3:
            return None
        if not layout_of(transpose.x) == layout_of(transpose.y) == layout_of(x) == ND:
            return None
        readers = {part.owner for part in parts} if is_partial else {op, cast}
        is_alone = all(use.operation in readers for use in transpose.y.uses) and x.has_one_use()
        require(is_alone, "the transposed input is also used elsewhere")
        y, rest = b.cast(transpose.x, b.tensor(x).dtype), []
        if is_partial:
            for value in (*parts, rotation.results[0]):
                require_sole_use(value, "a part of the head")
            sizes = [b.dims(part)[-1] for part in parts]
            y, *rest = b.split_v_d(y, size_splits=sizes, split_dim=-1)
        cos, sin = (_before(b, table, perm) for table in tables)
        y = on_kernel(b, y, cos, sin, rotation.is_interleaved)
        y = b.concat_d(y, *rest, concat_dim=-1) if rest else y
        return transposed(build, y, perm, like=transpose)


def _whole(b: Steps, parts: list[SSAValue]) -> SSAValue | None:
    """The value that is these two side by side."""
    lanes = Lanes(b.build, b.dims(parts[0])[:-1])
    first, second = (None if (own := lanes(x)) is None else lanes.window(own) for x in parts)
    if not (first and second and first.source is second.source):
        return None
    is_all = (first.start, first.stop, second.stop) == (0, second.start, second.size)
    has_dtype = b.tensor(first.source).dtype is b.tensor(parts[0]).dtype
    return first.source if is_all and has_dtype and b.tensor(first.source).rank == 4 else None

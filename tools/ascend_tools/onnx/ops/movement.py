"""The ops that hand elements on: transposes, joins, slices, pads and gathers."""

from ascend_dialect import ops
from ascend_dialect.dtypes import I32, I64
from ascend_dialect.errors import AscendError, check
from ascend_dialect.ir.dims import normal_axes
from ascend_dialect.ir.tensors import layout_of, tensor_of
from ascend_dialect.ops.conversions import origin_permutation
from ascend_tools.onnx.emitter import Emitter, Value, value_for
from ascend_tools.onnx.node import Node
from ascend_tools.onnx.ops.table import reads, twin, writes

_ENDLESS = "runtimes disagree on going backwards to the largest integer"


@writes(ops.ConstOp)
def _write_const(e: Emitter, op: ops.ConstOp) -> Value:
    return value_for(op.y)


@writes(ops.DependOp)
def _write_depend(e: Emitter, op: ops.DependOp, x: Value, *after: Value) -> Value:
    return x  # ONNX has no control edges. The nodes only keep their order.


@reads("Transpose")
def _read_transpose(node: Node) -> ops.TypedOp:
    perm = node.attribute("perm", None) or range(len(node.shape()))[::-1]
    return ops.TransposeOp(node[0], node.build.ints(perm))


@writes(ops.TransposeOp)
def _write_transpose(e: Emitter, op: ops.TransposeOp, x: Value, perm: Value) -> Value:
    return e("Transpose", x, perm=[*e.known(op.perm, "perm")] or None)


@writes(ops.TransposeDOp)
def _write_transpose_d(e: Emitter, op: ops.TransposeDOp, x: Value) -> Value:
    return e("Transpose", x, perm=[*op.perm] or None)


@writes(ops.PermuteOp)
def _write_permute(e: Emitter, op: ops.PermuteOp, x: Value) -> Value:
    return e("Transpose", x, perm=[*op.permutation] or None)


@writes(ops.TransDataOp)
def _write_trans_data(e: Emitter, op: ops.TransDataOp, x: Value) -> Value:
    return e.transpose(x, origin_permutation(layout_of(op.x), op.requested.layout) or ())


@reads("Concat")
def _read_concat(node: Node) -> ops.TypedOp:
    return ops.ConcatDOp(*node.inputs, concat_dim=node.attribute("axis"))


@writes(ops.ConcatDOp)
def _write_concat(e: Emitter, op: ops.ConcatDOp, *xs: Value) -> Value:
    return e("Concat", *xs, axis=e.axis(op.concat_dim, op.y))


@reads("Slice")
def _read_slice(node: Node) -> ops.TypedOp:
    build = node.build
    if node.opset < 10:
        starts, ends = build.ints(node.attribute("starts")), build.ints(node.attribute("ends"))
        listed = node.attribute("axes", None)
        axes = build.ints(listed) if listed else None
    else:
        starts, ends, axes = node[1], node[2], node.optional(3)
    steps, first = node.optional(4), build.tensor(starts)
    if axes is None or steps is None:
        count = first.size
        check(isinstance(count, int) and count <= 64, "the number of axes is unknown")
        assert isinstance(count, int)
        axes = axes or build.ints(range(count), first.dtype)
        steps = steps or build.ints([1] * count, first.dtype)
    for end, step in zip(build.tensor(ends).elements or (), build.tensor(steps).elements or ()):
        # onnxruntime goes back to the first element here, where the standard takes nothing.
        check(end not in (I32.max, I64.max) or not isinstance(step, int) or step > 0, _ENDLESS)
    return ops.StridedSliceV2Op(node[0], starts, ends, axes, steps)


def slice_lists(e: Emitter, x: Value, starts: list[int], ends: list[int], axes: list[int]) -> Value:
    if e.opset < 10:
        return e("Slice", x, starts=starts, ends=ends, axes=axes)
    return e("Slice", x, *map(e.literal, (starts, ends, axes)))


@writes(ops.StridedSliceV2Op)
def _write_slice(e: Emitter, op: ops.StridedSliceV2Op, x: Value, *lists: Value) -> Value:
    if tensor_of(op.axes).size == 0:
        return x
    ends, steps = (
        (e.facts(each).ints for each in (op.end, op.strides))
        if lists[1].constant and lists[3].constant
        else (None, None)
    )
    dtype = I32 if all(each.dtype is I32 for each in lists) else I64
    if e.opset < 10:
        if set(e.known(op.strides, "the strides")) != {1}:
            raise AscendError(f"opset {e.opset} has no strides in Slice")
        starts, stops, axes = ([*e.known(each, "the bounds")] for each in op.operands[1:4])
        return slice_lists(e, x, starts, stops, [e.axis(axis, op.x) for axis in axes])
    inputs = [e.index_list(value, ssa, dtype) for value, ssa in zip(lists, op.operands[1:])]
    if ends and steps and min(steps) < 0:
        # Going backwards, onnxruntime reads the largest integers as "up to the first element".
        inputs[1] = e.literal(
            [-1 if s < 0 and n >= I32.max else n for n, s in zip(ends, steps)], dtype
        )
    return e("Slice", x, *inputs)


@reads("Pad")
def _read_pad(node: Node) -> ops.TypedOp:
    if node.opset < 11:
        pads = node.build.ints(node.attribute("pads"))
        value = node.attribute_scalar(node.attribute("value", 0.0))
    else:
        pads, value = node[1], node.optional(2)
    if (axes := node.ints(3)) is not None:
        rank, listed = len(node.shape()), node.ints(1) or ()
        check(len(listed) == 2 * len(axes), "there are not two pads for each axis")
        places = [axis + side for side in (0, rank) for axis in normal_axes(axes, rank)]
        amounts = dict(zip(places, listed))
        pads = node.build.ints(amounts.get(place, 0) for place in range(2 * rank))
    mode = node.attribute("mode", "constant")
    return ops.PadV3Op(node[0], pads, value, mode=mode, paddings_contiguous=False)


@writes(ops.PadV3Op)
def _write_pad(e: Emitter, op: ops.PadV3Op, x: Value, pads: Value, value: Value | None) -> Value:
    def reordered(entries: tuple[int, ...]) -> list[int]:
        return [pair[side] for side in (0, 1) for pair in op.pairs(entries)]

    if e.opset < 11:
        number = 0.0 if value is None else value.as_float()
        if number is None:
            raise AscendError(f"opset {e.opset} needs the padding to be a constant f32")
        amounts = reordered(e.known(op.paddings, "the paddings"))
        return e("Pad", x, pads=amounts, mode=op.mode, value=number) if amounts else x
    if not op.paddings_contiguous:
        pads = e.index_list(pads, op.paddings)
    elif pads.constant is not None:
        pads = e.literal(reordered(e.known(op.paddings, "the paddings")))
    else:
        pads = e("Gather", e.cast(pads, I64), e.literal(reordered(tuple(range(2 * e.rank(op.x))))))
    return e("Pad", x, pads, value and e.with_rank(value, op.operands[2], 0), mode=op.mode)


@reads("Gather")
def _read_gather(node: Node) -> ops.TypedOp:
    return ops.GatherV2Op(node[0], node[1], node.build.scalar(node.attribute("axis", 0), I64))


@writes(ops.GatherV2Op)
def _write_gather(e: Emitter, op: ops.GatherV2Op, x: Value, indices: Value, axis: Value) -> Value:
    return e("Gather", x, indices, axis=e.known(op.axis, "the axis")[0])


twin("GatherElements", ops.GatherElementsOp, dim=("axis", 0))


@reads("GatherND")
def _read_gather_nd(node: Node) -> ops.TypedOp:
    return ops.GatherNdOp(node[0], node[1], batch_dims=node.attribute("batch_dims", 0))


@writes(ops.GatherNdOp)
def _write_gather_nd(e: Emitter, op: ops.GatherNdOp, x: Value, indices: Value) -> Value:
    if op.batch_dims and e.opset < 12:
        raise AscendError(f"opset {e.opset} has no batch_dims in GatherND; 12 has it")
    return e("GatherND", x, indices, batch_dims=op.batch_dims or None)

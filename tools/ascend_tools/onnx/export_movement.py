"""Export rules for the ops that reshape, move or make elements."""

from ascend_dialect import ops
from ascend_dialect.dtypes import F64, I32, I64
from ascend_dialect.errors import AscendError
from ascend_dialect.ir.tensors import layout_of, tensor_of
from ascend_dialect.ops.conversions import origin_permutation
from ascend_tools.onnx.emitter import Emitter, Value, rule
from ascend_tools.onnx.export_elementwise import scalar_attribute
from ascend_tools.onnx.schemas import signature

rule(ops.DependOp)(lambda e, op, x, *after: x)  # The nodes keep their order, and no more.
rule(ops.PermuteOp)(lambda e, op, x: _transpose(e, x, op.permutation))
rule(ops.TransposeDOp)(lambda e, op, x: _transpose(e, x, op.perm))
rule(ops.TransposeOp)(lambda e, op, x, _: _transpose(e, x, e.known(op.perm, "perm")))
rule(ops.FlattenOp)(lambda e, op, x: e("Flatten", x, axis=e.axis(op.axis, op.x)))
rule(ops.ExpandOp)(lambda e, op, x, shape: e("Expand", x, e.index_list(shape, op.shape)))
rule(ops.GatherNdOp)(lambda e, op, x, indices: e("GatherND", x, indices))


def _transpose(e: Emitter, x: Value, perm: tuple[int, ...]) -> Value:
    return e("Transpose", x, perm=[*perm] or None)


@rule(ops.TransDataOp)
def _trans_data(e: Emitter, op: ops.TransDataOp, x: Value) -> Value:
    return e.transpose(x, origin_permutation(layout_of(op.x), op.requested.layout) or ())


def _slice_lists(
    e: Emitter, x: Value, starts: list[int], ends: list[int], axes: list[int]
) -> Value:
    if e.opset < 10:
        return e("Slice", x, starts=starts, ends=ends, axes=axes)
    return e("Slice", x, *map(e.literal, (starts, ends, axes)))


@rule(ops.ShapeOp)
def _shape(e: Emitter, op: ops.ShapeOp, x: Value) -> Value:
    if e.opset >= 15 or (op.start == 0 and op.end is None):
        dims = e("Shape", x, start=op.start or None, end=op.end)
    else:
        end = int(I64.max) if op.end is None else op.end
        dims = _slice_lists(e, e("Shape", x), [op.start], [end], [0])
    return e.cast(dims, op.requested.dtype)


@rule(ops.ReshapeOp)
def _reshape(e: Emitter, op: ops.ReshapeOp, x: Value, shape: Value) -> Value:
    shape = e.index_list(shape, op.shape)
    if e.opset >= 14 or not op.allowzero:
        return e("Reshape", x, shape, allowzero=int(op.allowzero) or None)
    entries, dims = e.facts(op.shape).elements, e.facts(op.x).shape or ()
    if (
        entries is not None
        and (
            -1 in entries  # Then none may be 0.
            or all(
                (isinstance(entry, int) and entry > 0) or (entry,) == dims[axis : axis + 1]
                for axis, entry in enumerate(entries)
            )
        )
    ):
        return e("Reshape", x, shape)
    raise AscendError(f"opset {e.opset} has no allowzero, and the shape may hold a 0; 14 has it")


@rule(ops.SqueezeOp)
def _squeeze(e: Emitter, op: ops.SqueezeOp, x: Value) -> Value:
    return e.with_axes("Squeeze", x, [e.axis(axis, op.x) for axis in op.axis])


@rule(ops.UnsqueezeOp)
def _unsqueeze(e: Emitter, op: ops.UnsqueezeOp, x: Value) -> Value:
    axes = [e.axis(axis, op.x, len(op.axes)) for axis in op.axes]
    return e.with_axes("Unsqueeze", x, axes) if axes else x


@rule(ops.FillOp)
def _fill(e: Emitter, op: ops.FillOp, dims: Value, value: Value) -> Value:
    dims, schema = e.index_list(dims, op.dims), signature("ConstantOfShape", e.opset)
    if value.constant is not None and schema and value.dtype in schema.outputs[0].dtypes:
        return e("ConstantOfShape", dims, value=e.with_rank(value, op.value, 1))
    return e("Expand", e.with_rank(value, op.value, 0), dims)


@rule(ops.RangeOp)
def _range(e: Emitter, op: ops.RangeOp, *bounds: Value) -> Value:
    start, limit, delta = (e.with_rank(each, ssa, 0) for each, ssa in zip(bounds, op.operands))
    if e.has("Range"):
        return e("Range", start, limit, delta)
    span = e("Sub", e.cast(limit, F64), e.cast(start, F64))
    count = e("Relu", e("Ceil", e("Div", span, e.cast(delta, F64))))
    count = e("Reshape", e.cast(count, I64), e.literal([1]))
    steps = e.with_axes(
        "Squeeze", e("NonZero", e("ConstantOfShape", count, value=e.literal([1]))), [0]
    )
    return e("Add", start, e("Mul", e.cast(steps, start.dtype), delta))


@rule(ops.ConcatDOp)
def _concat(e: Emitter, op: ops.ConcatDOp, *xs: Value) -> Value:
    return e("Concat", *xs, axis=e.axis(op.concat_dim, op.y))


@rule(ops.SplitVDOp)
def _split(e: Emitter, op: ops.SplitVDOp, x: Value) -> list[Value]:
    sizes, axis = [*op.size_splits], e.axis(op.split_dim, op.x)
    if e.opset < 13:
        return e.several(len(sizes), "Split", x, split=sizes, axis=axis)
    return e.several(len(sizes), "Split", x, e.literal(sizes), axis=axis)


@rule(ops.StridedSliceV2Op)
def _slice(e: Emitter, op: ops.StridedSliceV2Op, x: Value, *lists: Value) -> Value:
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
        return _slice_lists(e, x, starts, stops, [e.axis(axis, op.x) for axis in axes])
    inputs = [e.index_list(value, ssa, dtype) for value, ssa in zip(lists, op.operands[1:])]
    if ends and steps and min(steps) < 0:
        # Going backwards, onnxruntime reads the largest integers as "up to the first element".
        inputs[1] = e.literal(
            [-1 if s < 0 and n >= I32.max else n for n, s in zip(ends, steps)], dtype
        )
    return e("Slice", x, *inputs)


@rule(ops.PadV3Op)
def _pad(e: Emitter, op: ops.PadV3Op, x: Value, pads: Value, value: Value | None = None) -> Value:
    def reordered(entries: tuple[int, ...]) -> list[int]:
        return [pair[side] for side in (0, 1) for pair in op.pairs(entries)]

    if e.opset < 11:
        number = 0.0 if value is None else scalar_attribute(value)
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


@rule(ops.GatherV2Op)
def _gather(e: Emitter, op: ops.GatherV2Op, x: Value, indices: Value, axis: Value) -> Value:
    return e("Gather", x, indices, axis=e.known(op.axis, "the axis")[0])

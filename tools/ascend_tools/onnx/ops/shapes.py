"""The ops that read a shape, change it, or make a tensor of a given one."""

from ascend_dialect import ops
from ascend_dialect.dtypes import F32, F64, I64
from ascend_dialect.errors import AscendError, check
from ascend_tools.onnx.emitter import Emitter, Value
from ascend_tools.onnx.node import Node
from ascend_tools.onnx.ops.movement import slice_lists
from ascend_tools.onnx.ops.table import reads, writes
from ascend_tools.onnx.schemas import signature


@reads("Shape")
def _read_shape(node: Node) -> ops.TypedOp:
    start, end = node.attribute("start", 0), node.attribute("end", None)
    return ops.ShapeOp(node[0], to=I64, start=start, end=end)


@writes(ops.ShapeOp)
def _write_shape(e: Emitter, op: ops.ShapeOp, x: Value) -> Value:
    if e.opset >= 15 or (op.start == 0 and op.end is None):
        dims = e("Shape", x, start=op.start or None, end=op.end)
    else:
        end = int(I64.max) if op.end is None else op.end
        dims = slice_lists(e, e("Shape", x), [op.start], [end], [0])
    return e.cast(dims, op.requested.dtype)


@reads("Size")
def _read_size(node: Node) -> ops.TypedOp:
    return ops.SizeOp(node[0], to=I64)


@writes(ops.SizeOp)
def _write_size(e: Emitter, op: ops.SizeOp, x: Value) -> Value:
    return e.cast(e("Size", x), op.requested.dtype)


@reads("Reshape")
def _read_reshape(node: Node) -> ops.TypedOp:
    return ops.ReshapeOp(node[0], node[1], allowzero=node.attribute("allowzero", 0))


@writes(ops.ReshapeOp)
def _write_reshape(e: Emitter, op: ops.ReshapeOp, x: Value, shape: Value) -> Value:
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


@reads("Squeeze")
def _read_squeeze(node: Node) -> ops.TypedOp:
    if node.is_computed(1):
        count = node.tensor(1).size
        check(isinstance(count, int) and count, "runtimes disagree on a list that may be empty")
        return ops.SqueezeV3Op(node[0], node[1])
    axes = node.ints(1, "axes")
    check(axes is None or axes, "runtimes disagree on an empty list")
    return ops.SqueezeOp(node[0], axis=axes)


@writes(ops.SqueezeOp)
def _write_squeeze(e: Emitter, op: ops.SqueezeOp, x: Value) -> Value:
    return e.with_axes("Squeeze", x, [e.axis(axis, op.x) for axis in op.axis])


@reads("Unsqueeze")
def _read_unsqueeze(node: Node) -> ops.TypedOp:
    if node.is_computed(1):
        return ops.UnsqueezeV3Op(node[0], node[1])
    axes = node.ints(1, "axes")
    check(axes, "there are no axes")
    return ops.UnsqueezeOp(node[0], axes=axes)


@writes(ops.UnsqueezeOp)
def _write_unsqueeze(e: Emitter, op: ops.UnsqueezeOp, x: Value) -> Value:
    axes = [e.axis(axis, op.x, len(op.axes)) for axis in op.axes]
    return e.with_axes("Unsqueeze", x, axes) if axes else x


@writes(ops.SqueezeV3Op)
def _write_squeeze_v3(e: Emitter, op: ops.SqueezeV3Op, x: Value, axes: Value | None) -> Value:
    if axes is None or op.axes is None or e.facts(op.axes).size == 0:
        return e("Squeeze", x)
    if e.opset >= 13:
        return e("Squeeze", x, e.index_list(axes, op.axes))
    return e("Squeeze", x, axes=[e.axis(axis, op.x) for axis in e.known(op.axes, "the axes")])


@writes(ops.UnsqueezeV3Op)
def _write_unsqueeze_v3(e: Emitter, op: ops.UnsqueezeV3Op, x: Value, axes: Value) -> Value:
    if e.opset >= 13:
        return e("Unsqueeze", x, e.index_list(axes, op.axes))
    listed = e.known(op.axes, "the axes")
    return e("Unsqueeze", x, axes=[e.axis(n, op.x, len(listed)) for n in listed]) if listed else x


@reads("Flatten")
def _read_flatten(node: Node) -> ops.TypedOp:
    return ops.FlattenOp(node[0], axis=node.attribute("axis", 1))


@writes(ops.FlattenOp)
def _write_flatten(e: Emitter, op: ops.FlattenOp, x: Value) -> Value:
    return e("Flatten", x, axis=e.axis(op.axis, op.x))


@reads("Expand")
def _read_expand(node: Node) -> ops.TypedOp:
    return ops.ExpandOp(node[0], node[1])


@writes(ops.ExpandOp)
def _write_expand(e: Emitter, op: ops.ExpandOp, x: Value, shape: Value) -> Value:
    return e("Expand", x, e.index_list(shape, op.shape))


@reads("Tile")
def _read_tile(node: Node) -> ops.TypedOp:
    return ops.TileOp(node[0], node[1])


@writes(ops.TileOp)
def _write_tile(e: Emitter, op: ops.TileOp, x: Value, multiples: Value) -> Value:
    return e("Tile", x, e.index_list(multiples, op.multiples))


@reads("ConstantOfShape")
def _read_constant_of_shape(node: Node) -> ops.TypedOp:
    proto = node.attribute("value", None)
    return ops.FillOp(node[0], node.build.scalar(0, F32) if proto is None else node.constant(proto))


@writes(ops.FillOp)
def _write_fill(e: Emitter, op: ops.FillOp, dims: Value, value: Value) -> Value:
    dims, schema = e.index_list(dims, op.dims), signature("ConstantOfShape", e.opset)
    if value.constant is not None and schema and value.dtype in schema.outputs[0].dtypes:
        return e("ConstantOfShape", dims, value=e.with_rank(value, op.value, 1))
    return e("Expand", e.with_rank(value, op.value, 0), dims)


@reads("Range")
def _read_range(node: Node) -> ops.TypedOp:
    dtype = node.tensor().dtype
    check(dtype.is_int or dtype in (F32, F64), "narrow floats are summed in another type")
    return ops.RangeOp(*node.inputs)


@writes(ops.RangeOp)
def _write_range(e: Emitter, op: ops.RangeOp, *bounds: Value) -> Value:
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

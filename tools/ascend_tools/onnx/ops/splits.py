"""Split, in all its forms, and the concat whose axis is an operand."""

from ascend_dialect import ops
from ascend_dialect.dtypes import I32
from ascend_dialect.errors import check
from ascend_dialect.ir.dims import exact_quotient, normal_axis, symbol
from ascend_dialect.ir.tensors import all_static
from ascend_tools.onnx.emitter import Emitter, Value
from ascend_tools.onnx.node import Node
from ascend_tools.onnx.ops.table import reads, writes


@reads("Split")
def _read_split(node: Node) -> ops.TypedOp:
    axis, count = node.attribute("axis", 0), node.output_count
    if node.is_computed(1):
        return ops.SplitVOp(node[0], node[1], node.build.scalar(axis, I32), num_split=count)
    if not (sizes := node.ints(1, "split")):
        shape = node.tensor().shape
        size = symbol() if shape is None else shape[normal_axis(axis, len(shape))]
        is_even = exact_quotient(size, count) is not None
        parts = node.attribute("num_outputs", count if node.opset < 18 or is_even else None)
        check(parts == count, "num_outputs is not the number of outputs")
        uneven = node.opset >= 18 and not is_even
        op = ops.SplitOp(node.build.scalar(axis, I32), node[0], num_split=count, uneven=uneven)
        if not isinstance(size, int):
            return op
        op.drop_all_references()
        sizes = all_static(tuple(op.sizes(size))) or ()
    check(len(sizes) == count, "there is not one size for each output")
    return ops.SplitVDOp(node[0], size_splits=sizes, split_dim=axis)


def _with_sizes(e: Emitter, x: Value, sizes: list[int], axis: int) -> list[Value]:
    if e.opset < 13:
        return e.several(len(sizes), "Split", x, split=sizes, axis=axis)
    return e.several(len(sizes), "Split", x, e.literal(sizes), axis=axis)


def _axis(e: Emitter, op: ops.SplitOp | ops.SplitVOp) -> int:
    return e.axis(e.known(op.split_dim, "the axis")[0], op.x)


@writes(ops.SplitVDOp)
def _write_split_v_d(e: Emitter, op: ops.SplitVDOp, x: Value) -> list[Value]:
    return _with_sizes(e, x, [*op.size_splits], e.axis(op.split_dim, op.x))


@writes(ops.SplitVOp)
def _write_split_v(e: Emitter, op: ops.SplitVOp, x: Value, sizes: Value, _: Value) -> list[Value]:
    if e.opset < 13:
        return _with_sizes(e, x, [*e.known(op.size_splits, "Split's sizes")], _axis(e, op))
    sizes = e.index_list(sizes, op.size_splits)
    return e.several(op.num_split, "Split", x, sizes, axis=_axis(e, op))


@writes(ops.SplitOp)
def _write_split(e: Emitter, op: ops.SplitOp, _: Value, x: Value) -> list[Value] | None:
    if op.uneven and e.opset < 18:
        return None
    count = op.num_split if e.opset >= 18 else None
    return e.several(op.num_split, "Split", x, axis=_axis(e, op), num_outputs=count)


@writes(ops.ConcatOp)
def _write_concat(e: Emitter, op: ops.ConcatOp, _: Value, *xs: Value) -> Value:
    return e("Concat", *xs, axis=e.axis(e.known(op.concat_dim, "the axis")[0], op.y))

"""Reductions and histograms."""

import math

from ascend_dialect import ops
from ascend_dialect.dtypes import F64, I32, I64
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops.fused import FusedOp
from ascend_dialect.ops.reductions import spatial_axes
from ascend_tools.onnx.emitter import Emitter, Value
from ascend_tools.onnx.node import Node
from ascend_tools.onnx.ops.elementwise import is_finite
from ascend_tools.onnx.ops.table import reads, writes


def _reduction(op_type: str, kind: type[ops.TypedOp], *others: type[ops.TypedOp]) -> None:
    """`others` are written as this op too, on their operand cast to the result's dtype."""

    @reads(op_type)
    def read(node: Node) -> ops.TypedOp:
        return kind(
            node[0],
            node.optional(1) or node.build.ints(node.attribute("axes", ())),
            keep_dims=node.attribute("keepdims", 1),
            noop_with_empty_axes=node.attribute("noop_with_empty_axes", 0),
        )

    @writes(kind, *others)
    def write(e: Emitter, op: ops.ReductionOp, x: Value, axes: Value) -> Value | None:
        name, keepdims, x = op_type, int(op.keep_dims), e.cast(x, op.requested.dtype)
        if axes.constant is None and not e.takes_attribute(name, "axes"):
            noop = None if op.empty_means_all else 1
            return e(
                name, x, e.index_list(axes, op.axes), keepdims=keepdims, noop_with_empty_axes=noop
            )
        listed = [e.axis(axis, op.x) for axis in e.known(op.axes, "the axes")]
        if listed or op.empty_means_all:
            return e.with_axes(name, x, listed, keepdims=keepdims)
        if not isinstance(op, FusedOp):
            return x
        return None if e.takes_attribute(name, "axes") else e(name, x, noop_with_empty_axes=1)


_reduction("ReduceMax", ops.ReduceMaxOp)
_reduction("ReduceMean", ops.ReduceMeanOp, ops.ReduceMeanWithCastOp)
_reduction("ReduceMin", ops.ReduceMinOp, ops.ReduceAllOp)
_reduction("ReduceProd", ops.ReduceProdOp)
_reduction("ReduceSum", ops.ReduceSumOp)
for _type in ["ReduceL1", "ReduceL2", "ReduceSumSquare", "ReduceLogSum", "ReduceLogSumExp"]:
    _reduction(_type, getattr(ops, f"{_type}Op"))


@reads("GlobalAveragePool")
def _read_global_average_pool(node: Node) -> ops.TypedOp:
    return ops.GlobalAveragePoolOp(node[0])


@writes(ops.GlobalAveragePoolOp)
def _write_global_average_pool(e: Emitter, op: ops.GlobalAveragePoolOp, x: Value) -> Value:
    tensor = tensor_of(op.x)
    axes = spatial_axes(tensor)
    if tensor.rank is None or (axes and axes == [*range(2, tensor.rank)]):
        return e("GlobalAveragePool", x)
    return e.with_axes("ReduceMean", x, axes) if axes else x


def _histogram(
    e: Emitter, op: ops.HistogramOp | ops.HistogramV2Op, x: Value, low: Value, high: Value
) -> Value:
    def equal(a: Value, b: Value) -> Value:
        return e("Not", e("Less", a, b))  # They are ordered.

    def unless(keep: Value, value: Value, otherwise: float) -> Value:
        return e("Where", keep, value, e.literal(otherwise, F64))

    values = e("Reshape", e.cast(x, F64), e.literal([-1]))
    is_number = is_finite(e, op, values)
    if not (low.constant and high.constant) or low.array() == high.array():
        least = e("ReduceMin", unless(is_number, values, math.inf), keepdims=0)
        most = e("ReduceMax", unless(is_number, values, -math.inf), keepdims=0)
        uses_data = equal(low, high)
        low, high = e("Where", uses_data, least, low), e("Where", uses_data, most, high)
        margin = e.cast(equal(low, high), F64)
        low, high = e("Sub", low, margin), e("Add", high, margin)
    is_outside = e("Or", e("Less", values, low), e("Greater", values, high))
    places = e("Div", e("Mul", e("Sub", values, low), op.bins), e("Sub", high, low))
    places = unless(e("Less", places, op.bins), places, op.bins - 1)
    # What is not counted goes to a bin beyond the last.
    places = e.cast(unless(e("And", is_number, e("Not", is_outside)), places, op.bins), I64)
    if e.opset >= 16:
        zeros = e("ConstantOfShape", e.literal([op.bins + 1]), value=e.literal([0]))
        ones = e("ConstantOfShape", e("Shape", places), value=e.literal([1]))
        counts = e("ScatterElements", zeros, places, ones, reduction="add")
        counts = e("Slice", counts, e.literal([0]), e.literal([op.bins]))
    else:
        hits = e("Equal", e.with_axes("Unsqueeze", places, [1]), e.literal([*range(op.bins)]))
        counts = e.with_axes("ReduceSum", e.cast(hits, I32), [0], keepdims=0)
    return e.cast(counts, op.requested.dtype)


@writes(ops.HistogramOp)
def _write_histogram(e: Emitter, op: ops.HistogramOp, x: Value) -> Value:
    return _histogram(e, op, x, e.literal(op.min, F64), e.literal(op.max, F64))


@writes(ops.HistogramV2Op)
def _write_histogram_v2(e: Emitter, op: ops.HistogramV2Op, x: Value, *bounds: Value) -> Value:
    low, high = (e.cast(e.with_rank(v, ssa, 0), F64) for v, ssa in zip(bounds, op.operands[1:]))
    return _histogram(e, op, x, low, high)

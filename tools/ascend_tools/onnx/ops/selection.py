"""The ops that give the positions of elements."""

from functools import partial

from ascend_dialect import ops
from ascend_dialect.dtypes import I32, I64
from ascend_dialect.errors import AscendError
from ascend_tools.onnx.emitter import Emitter, Value
from ascend_tools.onnx.node import Node
from ascend_tools.onnx.ops.table import reads, writes


def _read_arg(kind: type[ops.ArgOp], node: Node) -> ops.TypedOp:
    return kind(
        node[0],
        node.build.scalar(node.attribute("axis", 0), I32),
        to=I64,
        keep_dims=node.attribute("keepdims", 1),
        select_last_index=node.attribute("select_last_index", 0),
    )


reads("ArgMax")(partial(_read_arg, ops.ArgMaxV2Op))
reads("ArgMin")(partial(_read_arg, ops.ArgMinOp))


@writes(ops.ArgMaxV2Op, ops.ArgMinOp)
def _write_arg(e: Emitter, op: ops.ArgOp, x: Value, dimension: Value) -> Value:
    op_type = "ArgMax" if op.LARGEST else "ArgMin"
    if op.select_last_index and e.opset < 12:
        raise AscendError(f"opset {e.opset} has no select_last_index in {op_type}; 12 has it")
    y = e(
        op_type,
        x,
        axis=e.axis(e.known(op.dimension, "the axis")[0], op.x),
        keepdims=int(op.keep_dims),
        select_last_index=int(op.select_last_index) or None,
    )
    return e.cast(y, op.requested.dtype)


@reads("TopK")
def _read_top_k(node: Node) -> ops.TypedOp:
    return ops.TopKOp(
        node[0],
        node.build.ints([node.attribute("k")]) if node.opset < 10 else node[1],
        dim=node.attribute("axis", -1),
        largest=node.attribute("largest", 1),
        sorted=node.attribute("sorted", 1),
        indices_dtype=I64,
    )


@writes(ops.TopKOp)
def _write_top_k(e: Emitter, op: ops.TopKOp, x: Value, k: Value) -> list[Value]:
    attributes = {"axis": op.dim if op.dim == -1 else e.axis(op.dim, op.x)}
    if e.opset >= 11:
        attributes |= {"largest": int(op.largest), "sorted": int(op.sorted)}
    elif not op.largest:
        raise AscendError(f"opset {e.opset} has no TopK of the smallest; 11 has it")
    if e.opset < 10:
        values, indices = e.several(2, "TopK", x, k=e.known(op.k, "k")[0], **attributes)
    else:
        values, indices = e.several(2, "TopK", x, e.index_list(k, op.k), **attributes)
    return [values, e.cast(indices, op.indices_dtype or I32)]


@reads("NonZero")
def _read_non_zero(node: Node) -> ops.TypedOp:
    return ops.NonZeroOp(node[0], to=I64, transpose=True)


@writes(ops.NonZeroOp)
def _write_non_zero(e: Emitter, op: ops.NonZeroOp, x: Value) -> Value:
    y = e.transpose(e("NonZero", x), (0, 1) if op.transpose else (1, 0))
    return e.cast(y, op.requested.dtype)


@reads("NonMaxSuppression")
def _read_suppression(node: Node) -> ops.TypedOp:
    centred = node.attribute("center_point_box", 0)
    return ops.NonMaxSuppressionV6Op(*node.inputs, to=I64, center_point_box=centred)


@writes(ops.NonMaxSuppressionV6Op)
def _write_suppression(e: Emitter, op: ops.NonMaxSuppressionV6Op, *operands: Value | None) -> Value:
    y = e("NonMaxSuppression", *operands, center_point_box=op.center_point_box or None)
    return e.cast(y, op.requested.dtype)

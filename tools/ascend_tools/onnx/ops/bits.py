"""Bitcast, and the ops on i4, which are not written."""

from ascend_dialect import ops
from ascend_dialect.dtypes import OPAQUE
from ascend_dialect.errors import AscendError, check
from ascend_tools.onnx.emitter import Emitter, Value
from ascend_tools.onnx.node import Node
from ascend_tools.onnx.ops.table import reads, writes
from ascend_tools.onnx.value_types import CODES, dtype_for


@reads("BitCast")
def _read_bitcast(node: Node) -> ops.TypedOp:
    dtype = dtype_for(node.attribute("to", 0))
    check(dtype is not OPAQUE, "the element type is not modelled")
    return ops.BitcastOp(node[0], to=dtype)


@writes(ops.BitcastOp)
def _write_bitcast(e: Emitter, op: ops.BitcastOp, x: Value) -> Value:
    dtype = op.requested.dtype
    if dtype.bits != x.dtype.bits:
        raise AscendError(f"ONNX has no bitcast from {x.dtype} to {dtype}")
    if not e.has("BitCast"):
        raise AscendError(f"opset {e.opset} has no BitCast; 26 has it")
    return e("BitCast", x, to=CODES[dtype])


@writes(ops.DynamicQuantV2Op, ops.DynamicQuantUpdateScatterV2Op)
def _refuse(e: Emitter, op: ops.TypedOp, *operands: Value) -> Value:
    raise AscendError(f"{op.label} gives i4, which is not written as ONNX")

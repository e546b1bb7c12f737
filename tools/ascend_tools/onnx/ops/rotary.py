"""Rotary position embedding."""

from ascend_dialect import ops
from ascend_tools.onnx.emitter import Emitter, Value
from ascend_tools.onnx.node import Node
from ascend_tools.onnx.ops.npu_nodes import npu_node, reads_npu, writes_npu
from ascend_tools.onnx.ops.table import reads, writes


@reads("RotaryEmbedding")
def _read(node: Node) -> ops.TypedOp:
    return ops.RotaryEmbeddingOp(
        node[0],
        node[1],
        node[2],
        node.optional(3),
        interleaved=bool(node.attribute("interleaved", 0)),
        num_heads=node.attribute("num_heads", 0),
        rotary_embedding_dim=node.attribute("rotary_embedding_dim", 0),
    )


@writes(ops.RotaryEmbeddingOp)
def _write(
    e: Emitter, op: ops.RotaryEmbeddingOp, x: Value, cos: Value, sin: Value, ids: Value | None
) -> Value | None:
    if not e.has("RotaryEmbedding", x.dtype):
        return None
    return e(
        "RotaryEmbedding",
        x,
        cos,
        sin,
        ids,
        interleaved=int(op.interleaved) or None,
        num_heads=op.num_heads or None,
        rotary_embedding_dim=op.rotary_embedding_dim or None,
    )


@reads_npu("NPURotaryMul", inputs=3, rotary_mode=str)
def _read_npu_rotary_mul(node: Node) -> ops.TypedOp:
    node.expect(rotary_mode="half")  # The plugin ignores it, so another mode is in doubt.
    return ops.RotaryMulOp(node[0], node[1], node[2])


@writes_npu(ops.RotaryMulOp, "NPURotaryMul", worth=4)
def _write_npu_rotary_mul(e: Emitter, op: ops.RotaryMulOp, *operands: Value) -> Value:
    return npu_node(e, "NPURotaryMul", operands, [op.y])[0]

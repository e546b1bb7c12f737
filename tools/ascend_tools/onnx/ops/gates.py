"""Gated activations. Standard ONNX has none, and ATC has a plugin only for GeGLU."""

from ascend_dialect import ops
from ascend_dialect.errors import check
from ascend_dialect.ir.tensors import tensor_of
from ascend_tools.onnx.emitter import Emitter, Value
from ascend_tools.onnx.node import Node
from ascend_tools.onnx.ops.npu_nodes import npu_node, reads_npu, writes_npu


@reads_npu("NPUGeglu", inputs=1)
def _read_npu_geglu(node: Node) -> ops.TypedOp:
    """The plugin ignores attributes, so a node that has any may not mean what ATC makes of it."""
    check(not node.is_used(1), "its second output is not modelled")
    return ops.GeGluV2Op(node[0])


@writes_npu(ops.GeGluV2Op, "NPUGeglu", worth=2)
def _write_npu_geglu(e: Emitter, op: ops.GeGluV2Op, x: Value) -> Value | None:
    is_last = op.dim in (-1, (tensor_of(op.x).rank or 0) - 1)
    if not (is_last and op.approximate) or op.activate_left:
        return None
    return npu_node(e, "NPUGeglu", [x], [op.y, op.y])[0]

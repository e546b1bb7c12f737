"""Conv, ConvTranspose, Gemm and MatMul on i8, as they stand between Huawei's quantisation nodes.

That is not standard ONNX. They give i32, and take their zero point from the AscendQuant in front.
"""

from collections.abc import Sequence
from typing import Any

from onnx import NodeProto
from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.analysis.implied import check_implied, implied_properties
from ascend_dialect.dtypes import I8, I32
from ascend_dialect.errors import check
from ascend_dialect.ir.tensors import tensor_of
from ascend_tools.onnx.accessors import domain_of
from ascend_tools.onnx.emitter import Emitter, Value
from ascend_tools.onnx.node import Node
from ascend_tools.onnx.ops.npu_nodes import may_write, npu_node
from ascend_tools.onnx.ops.table import Reader

_TYPES = ("Conv", "ConvTranspose", "Gemm", "MatMul")
_NEIGHBOURS = ("AscendQuant", "AscendDequant")


def is_integer_node(node: NodeProto, inputs: Sequence[SSAValue | None]) -> bool:
    if node.op_type not in _TYPES or domain_of(node):
        return False
    dtypes = [x and tensor_of(x).dtype for x in inputs]
    return dtypes[:2] == [I8, I8] and dtypes[2:] in ([], [None], [I32])


def suspected_integer_nodes(nodes: Sequence[NodeProto]) -> list[NodeProto]:
    """Those of a model's nodes that may be integer ones, where no dtype is known."""
    is_quantized = any(node.op_type in _NEIGHBOURS for node in nodes)
    return [node for node in nodes if is_quantized and node.op_type in _TYPES]


def read_integer_node(read: Reader, node: Node) -> ops.TypedOp:
    """`read` is the reader of the standard node."""
    op: Any = read(node)
    kind, operands = type(op), op.in_place(op.operands)
    op.drop_all_references()
    check(issubclass(kind, ops.FilterOp | ops.ProductOp), "this form is not modelled on i8")
    return kind(*operands, to=I32, **op.properties | implied_properties(kind, operands))


def stays_integer(e: Emitter, op: ops.FilterOp | ops.ProductOp) -> bool:
    """Whether the op is written as such a node."""
    x = op.x if isinstance(op, ops.FilterOp) else op.x1
    is_integer = tensor_of(x).dtype is I8 and op.requested.dtype is I32
    return is_integer and any(may_write(e, each) for each in _NEIGHBOURS)


def integer_node(
    e: Emitter,
    op: ops.FilterOp | ops.ProductOp,
    op_type: str,
    *inputs: Value | None,
    **attributes: Any,
) -> Value:
    check_implied(op)
    x, weight, *bias = filter(None, inputs)
    operands = [x, weight, *(e.cast(each, I32) for each in bias)]
    return npu_node(e, op_type, operands, [op.y], **attributes)[0]

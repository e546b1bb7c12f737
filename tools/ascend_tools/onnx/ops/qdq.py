"""ONNX's quantisation ops. Where they cannot be written, their expansions in floats are."""

import numpy as np

from ascend_dialect import ops
from ascend_dialect.dtypes import UI8, DType
from ascend_dialect.errors import check
from ascend_dialect.ir.tensors import all_static, tensor_of
from ascend_dialect.ops.qdq import ConvolvingOp, LinearMapOp, QuantizedOp
from ascend_tools.onnx.emitter import Emitter, NewNode, Value
from ascend_tools.onnx.node import Node
from ascend_tools.onnx.ops.convolutions import SLACK, filter_window
from ascend_tools.onnx.ops.table import reads, writes
from ascend_tools.onnx.ops.windows import onnx_pads, read_window
from ascend_tools.onnx.schemas import signature
from ascend_tools.onnx.value_types import CODES, dtype_for


def _node(
    e: Emitter, op_type: str, op: QuantizedOp, inputs: list[Value | None], **attributes: object
) -> list[Value] | None:
    """The node, if the opset has it for these dtypes. A cast around it would change its range."""
    schema, outputs = signature(op_type, e.opset), [Value(tensor_of(y).dtype) for y in op.results]
    if schema is None or not e.has(op_type):
        return None
    pairs = (*zip(inputs, schema.inputs), *zip(outputs, schema.outputs))
    if any(value and value.dtype not in formal.dtypes for value, formal in pairs):
        return None
    while inputs[-1] is None:
        inputs.pop()
    e.nodes.append(NewNode(op_type, inputs, outputs, attributes))
    return outputs


def _output_dtype(node: Node, default: DType) -> DType:
    code = node.attribute("output_dtype", 0)
    return dtype_for(code) if code else default


@reads("QuantizeLinear")
def _read_quantize(node: Node) -> ops.TypedOp:
    node.expect(block_size=0, precision=0)
    node.ignore("saturate")  # It bears on 8-bit floats alone.
    own = node.tensor(2).dtype if node.optional(2) else None
    dtype = _output_dtype(node, own or UI8)
    check(own in (None, dtype), "its output_dtype is not that of its zero point")
    return ops.QuantizeLinearOp(*node.inputs, axis=node.attribute("axis", 1), to=dtype)


@reads("DequantizeLinear")
def _read_dequantize(node: Node) -> ops.TypedOp:
    node.expect(block_size=0)
    dtype = node.tensor(1).dtype
    check(_output_dtype(node, dtype) is dtype, "its output_dtype is not that of its scale")
    return ops.DequantizeLinearOp(*node.inputs, axis=node.attribute("axis", 1))


def _linear_map(
    e: Emitter, op_type: str, op: LinearMapOp, inputs: list[Value | None], **attributes: object
) -> list[Value] | None:
    has_axis = e.takes_attribute(op_type, "axis")
    if not has_axis and tensor_of(op.scale).size != 1:
        return None
    axis = op.axis if has_axis and op.axis != 1 else None
    return _node(e, op_type, op, inputs, axis=axis, **attributes)


@writes(ops.QuantizeLinearOp)
def _write_quantize(
    e: Emitter, op: ops.QuantizeLinearOp, x: Value, scale: Value, zero_point: Value | None
) -> list[Value] | None:
    dtype, code = tensor_of(op.y).dtype, None
    if zero_point is None and dtype is not UI8:
        if e.takes_attribute("QuantizeLinear", "output_dtype"):
            code = CODES[dtype]
        elif (shape := tensor_of(op.scale).static_shape) is None:
            return None
        else:
            zero_point = e.literal(np.zeros(shape, int).tolist(), dtype)
    return _linear_map(e, "QuantizeLinear", op, [x, scale, zero_point], output_dtype=code)


@writes(ops.DequantizeLinearOp)
def _write_dequantize(
    e: Emitter, op: ops.DequantizeLinearOp, *inputs: Value | None
) -> list[Value] | None:
    return _linear_map(e, "DequantizeLinear", op, [*inputs])


def _without_attributes(op_type: str, kind: type[QuantizedOp]) -> None:
    reads(op_type)(lambda node: kind(*node.inputs))
    writes(kind)(lambda e, op, *inputs: _node(e, op_type, op, [*inputs]))


def _convolving(op_type: str, kind: type[ConvolvingOp], filter: int) -> None:
    @reads(op_type)
    def read(node: Node) -> ops.TypedOp:
        window, groups = filter_window(node, filter), node.attribute("group", 1)
        return kind(*node.inputs, groups=groups, **read_window(node, window, SLACK))

    @writes(kind)
    def write(e: Emitter, op: ConvolvingOp, *inputs: Value | None) -> list[Value] | None:
        window, is_padded = tensor_of(op.operands[filter]).shape, op.auto_pad == "NOTSET"
        return _node(
            e,
            op_type,
            op,
            [*inputs],
            auto_pad=None if is_padded else op.auto_pad,
            dilations=op.dilations[2:],
            group=op.groups,
            kernel_shape=window and all_static(window[2:]),
            pads=onnx_pads(op.pads) if is_padded else None,
            strides=op.strides[2:],
        )


_without_attributes("DynamicQuantizeLinear", ops.DynamicQuantizeLinearOp)
_without_attributes("MatMulInteger", ops.MatMulIntegerOp)
_without_attributes("QLinearMatMul", ops.QLinearMatMulOp)
_convolving("ConvInteger", ops.ConvIntegerOp, filter=1)
_convolving("QLinearConv", ops.QLinearConvOp, filter=3)

"""The export of opaque ops: as they were read or converted to another opset."""

from collections.abc import Sequence

from onnx import GraphProto, NodeProto, TensorProto, numpy_helper
from xdsl.dialects.builtin import ModuleOp

from ascend_dialect.dtypes import OPAQUE
from ascend_dialect.errors import AscendError
from ascend_dialect.ir.constants import MAX_INLINE_ELEMENTS, source_of
from ascend_dialect.ir.opaque_nodes import built_node
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ir.weights import InMemory
from ascend_dialect.ops import OpaqueOp
from ascend_tools.onnx import opaque
from ascend_tools.onnx import opsets as conversion
from ascend_tools.onnx.accessors import keep
from ascend_tools.onnx.constant_nodes import tensor_of_constant
from ascend_tools.onnx.emitter import Constant, Emitter, NewNode, Value
from ascend_tools.onnx.header import Header
from ascend_tools.onnx.scopes import captures
from ascend_tools.onnx.validity import type_fault
from ascend_tools.onnx.value_types import dtype_for, export_type


def _converted(
    op: OpaqueOp, node: NodeProto, header: Header, operands: Sequence[Value]
) -> GraphProto:
    constants = {
        name: numpy_helper.from_array(value.array(), name)
        for name, value, ssa in zip(opaque.operand_names(node), operands, op.operands)
        if value.constant and value.dtype is not OPAQUE
        if isinstance(size := tensor_of(ssa).size, int) and size <= MAX_INLINE_ELEMENTS
    }
    inputs, outputs = ([*map(export_type, types)] for types in (op.operand_types, op.result_types))
    model = opaque.model_of(node, header, inputs, outputs, constants.values())
    # An initializer that is also an input could be overridden, and so is no constant.
    keep(model.graph.input, [value.name not in constants for value in model.graph.input])
    return conversion.converted(model, header).graph


def _constant(tensor: TensorProto) -> Value:
    source = InMemory(numpy_helper.from_array(numpy_helper.to_array(tensor)).raw_data)
    constant = Constant(tensor.data_type, tuple(tensor.dims), lambda: source)
    return Value(dtype_for(tensor.data_type), constant=constant)


def emit_opaque(e: Emitter, op: OpaqueOp, operands: Sequence[Value]) -> list[Value]:
    if opaque.is_initializer(op):
        tensor, payload = opaque.initializer_of(op), op.payload
        assert payload is not None
        constant = Constant(tensor.data_type, tuple(tensor.dims), lambda: source_of(payload))
        return [Value(dtype_for(tensor.data_type), constant=constant)]
    graph, header = opaque.payload_of(op), e.header
    node = graph.node[0]
    if built_node(op):
        header.opsets.setdefault(op.domain, 1 if op.domain else header.opset)
        opaque.check_node(node, header)
    results = [Value(tensor_of(result).dtype) for result in op.results]
    values = dict(zip(opaque.operand_names(node), operands))
    values.update(zip(opaque.result_names(node), results))
    e.declared.update((values[each.name], each) for each in graph.value_info if each.name in values)
    if conversion.changes(node, header):
        graph = _converted(op, node, header, operands)
        values = {tensor.name: _constant(tensor) for tensor in graph.initializer} | values
    for each in graph.node:
        tensor = None if each is node else tensor_of_constant(each)
        if tensor is not None and each.output[0] not in values:  # The conversion added it.
            values[each.output[0]] = _constant(tensor)
            continue
        inputs = [values[name] if name else None for name in each.input]
        outputs = [values.setdefault(name, Value(OPAQUE)) if name else None for name in each.output]
        captured = {name: values[name] for name in captures(each)}
        e.nodes.append(NewNode(each.op_type, inputs, outputs, {}, proto=each, captured=captured))
    return results


def check_opaque_ops(module: ModuleOp, header: Header) -> None:
    """Raise at one whose node does not fit its operands, as after an edit of the text."""
    for op in module.walk():
        if isinstance(op, OpaqueOp) and not opaque.is_initializer(op):
            node, types = opaque.payload_of(op).node[0], [*map(export_type, op.operand_types)]
            opaque.check_node(node, header)
            is_typed = all(each.WhichOneof("value") for each in types)
            if is_typed and (fault := type_fault(opaque.model_of(node, header, types))):
                raise AscendError(f"the opaque op cannot take its operands: {fault}", op)

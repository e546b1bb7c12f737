"""The export of opaque ops: as they were read or, for another opset, through ONNX's converter."""

from collections.abc import Sequence

from onnx import GraphProto, NodeProto, TensorProto, inliner, numpy_helper, version_converter

from ascend_dialect.constants import MAX_INLINE_ELEMENTS, source_of
from ascend_dialect.dtypes import OPAQUE
from ascend_dialect.errors import AscendError
from ascend_dialect.ops import OpaqueOp
from ascend_dialect.tensors import tensor_of
from ascend_dialect.weights import InMemory
from ascend_tools.onnx import opaque
from ascend_tools.onnx.emitter import Constant, Emitter, Node, Value
from ascend_tools.onnx.header import Header, domain_of
from ascend_tools.onnx.schemas import signature
from ascend_tools.onnx.scopes import captures
from ascend_tools.onnx.value_types import dtype_for, export_type


def _changes(node: NodeProto, header: Header) -> bool:
    """Whether the node means something else, or nothing, in the opset to write."""
    if header.target == header.opset:
        return False
    nodes, functions = header.reached(node)
    versions = (
        [signature(each.op_type, opset) for opset in (header.opset, header.target)]
        for each in nodes
        if not domain_of(each)
    )
    return bool(functions) or any(
        old and (not new or old.since != new.since) for old, new in versions
    )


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
    for index in reversed(range(len(inputs))):  # An input could be overridden, so is not constant.
        if model.graph.input[index].name in constants:
            del model.graph.input[index]
    try:
        opaque.check_node(node, header)
        model = inliner.inline_local_functions(model) if model.functions else model
        model = version_converter.convert_version(model, header.target)
        for each in model.graph.node:
            opaque.check_node(each, Header(model))
    except (*opaque.ONNX_ERRORS, version_converter.ConvertError, AscendError) as error:
        reason = opaque.first_line(error).rpartition("failed: ")[2]
        raise AscendError(
            f"{op.op_type} does not convert from opset {header.opset} to {header.target}: {reason}"
        ) from error
    return model.graph


def _constant(tensor: TensorProto) -> Value:
    source = InMemory(numpy_helper.from_array(numpy_helper.to_array(tensor)).raw_data)
    constant = Constant(tensor.data_type, tuple(tensor.dims), lambda: source)
    return Value(dtype_for(tensor.data_type), constant=constant)


def emit_opaque(e: Emitter, op: OpaqueOp, operands: Sequence[Value], header: Header) -> list[Value]:
    if opaque.is_initializer(op):
        tensor, payload = opaque.initializer_of(op), op.payload
        assert payload is not None
        constant = Constant(tensor.data_type, tuple(tensor.dims), lambda: source_of(payload))
        return [Value(dtype_for(tensor.data_type), constant=constant)]
    graph = opaque.payload_of(op)
    node = graph.node[0]
    results = [Value(tensor_of(result).dtype) for result in op.results]
    values = dict(zip(opaque.operand_names(node), operands))
    values.update(zip(opaque.result_names(node), results))
    e.declared.update((values[each.name], each) for each in graph.value_info if each.name in values)
    if _changes(node, header):
        graph = _converted(op, node, header, operands)
        values = {tensor.name: _constant(tensor) for tensor in graph.initializer} | values
    for each in graph.node:
        inputs = [values[name] if name else None for name in each.input]
        outputs = [values.setdefault(name, Value(OPAQUE)) if name else None for name in each.output]
        captured = {name: values[name] for name in captures(each)}
        e.nodes.append(Node(each.op_type, inputs, outputs, {}, opaque=(each, captured)))
    return results

"""Taking opaque nodes to another opset. Typed ops need none of this: their rules know each one."""

from onnx import ModelProto, NodeProto, helper, inliner, numpy_helper, version_converter
from onnx.shape_inference import infer_shapes

from ascend_dialect.errors import AscendError
from ascend_tools.onnx import opaque
from ascend_tools.onnx.header import Header, domain_of
from ascend_tools.onnx.schemas import signature
from ascend_tools.onnx.scopes import nested_nodes

_MAX_NESTING = 4
"""How often a definition may use another op that the opset lacks."""


def _is_missing(node: NodeProto, header: Header) -> bool:
    """Whether the opset to write lacks this standard op, which ONNX defines by others."""
    own = None if domain_of(node) else signature(node.op_type, header.opset)
    if own is None or not own.has_definition:
        return False
    if node.op_type in ("Softmax", "LogSoftmax") and header.target < 13 <= header.opset:
        # The older op takes all axes from `axis` on, which ONNX's converter overlooks.
        return any(each.name == "axis" and each.i != -1 for each in node.attribute)
    other = signature(node.op_type, header.target)
    return other is None or other.is_deprecated or own.is_deprecated


def is_spelled_out(node: NodeProto, header: Header) -> bool:
    """Whether the node is written as the nodes that define it."""
    return header.converts and (header.function(node) is not None or _is_missing(node, header))


def changes(node: NodeProto, header: Header) -> bool:
    """Whether the node means something else, or nothing, in the opset to write."""
    if not header.converts:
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


def _failure(model: ModelProto, header: Header, error: Exception) -> AscendError:
    op_type, reason = model.graph.node[0].op_type, opaque.first_line(error).rpartition("failed: ")
    return AscendError(
        f"{op_type} does not convert from opset {header.opset} to {header.target}: {reason[2]}"
    )


def _typed(model: ModelProto) -> ModelProto:
    """A definition may depend on the types of the op's operands."""
    model = infer_shapes(model)
    model.graph.value_info.extend(
        helper.make_tensor_value_info(tensor.name, tensor.data_type, tensor.dims)
        for tensor in model.graph.initializer
    )
    return model


def spelled_out(model: ModelProto, header: Header) -> ModelProto:
    """A model of one node, without functions and, where possible, without missing ops."""
    try:
        result = inliner.inline_local_functions(model) if model.functions else model
        for _ in range(_MAX_NESTING):
            nodes = nested_nodes(result.graph.node)
            if missing := {("", node.op_type) for node in nodes if _is_missing(node, header)}:
                result = inliner.inline_selected_functions(
                    _typed(result), sorted(missing), inline_schema_functions=True
                )
    except opaque.ONNX_ERRORS as error:
        raise _failure(model, header, error) from error
    return result


def _ranks(model: ModelProto) -> list[int]:
    return [len(value.type.tensor_type.shape.dim) for value in model.graph.input]


def _older_grid_sample(model: ModelProto) -> ModelProto:
    """ONNX's converter lacks this step, which stands between detection models and ATC."""
    if set(_ranks(model)) != {4}:
        raise AscendError("the image is not known to be two-dimensional")
    for attribute in model.graph.node[0].attribute:
        if attribute.name == "mode" and attribute.s in (b"linear", b"cubic"):
            attribute.s = b"bi" + attribute.s
    for entry in model.opset_import:
        entry.version = entry.version if entry.domain else 19
    return model


def _check_resizes(model: ModelProto) -> None:
    """To shrink, onnxruntime's Resize of opset 10 picks other elements than its converted form."""
    constants = {tensor.name: tensor for tensor in model.graph.initializer}
    for node in nested_nodes(model.graph.node):
        if node.op_type == "Resize" and all(each.s != b"linear" for each in node.attribute):
            scales = constants.get(node.input[-1])
            if scales is None or (numpy_helper.to_array(scales) < 1).any():
                raise AscendError("runtimes disagree on the nearest element where it shrinks")


def converted(model: ModelProto, header: Header) -> ModelProto:
    """A model of one node, in the opset to write."""
    opaque.check_node(model.graph.node[0], header)
    plain = spelled_out(model, header)
    try:
        op_types = [(domain_of(node), node.op_type) for node in plain.graph.node]
        if op_types == [("", "GridSample")] and header.target < 20 <= header.opset:
            plain = _older_grid_sample(plain)
        if header.opset == 10:
            _check_resizes(plain)
        result = version_converter.convert_version(plain, header.target)
        if _ranks(result) != _ranks(plain):
            raise AscendError("its operands would need other shapes")
        for node in result.graph.node:
            opaque.check_node(node, Header(result))
    except (*opaque.ONNX_ERRORS, version_converter.ConvertError, AscendError) as error:
        raise _failure(model, header, error) from error
    return result

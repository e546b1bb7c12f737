"""The tensors that Constant nodes hold."""

from onnx import AttributeProto, GraphProto, NodeProto, TensorProto, helper

from ascend_tools.onnx.accessors import domain_of

_LITERALS = {
    "value_float": (AttributeProto.FLOAT, TensorProto.FLOAT),
    "value_floats": (AttributeProto.FLOATS, TensorProto.FLOAT),
    "value_int": (AttributeProto.INT, TensorProto.INT64),
    "value_ints": (AttributeProto.INTS, TensorProto.INT64),
}


def tensor_of_constant(node: NodeProto) -> TensorProto | None:
    """The tensor of a Constant node, unless it is sparse or holds strings."""
    if node.op_type != "Constant" or domain_of(node):
        return None
    if len(node.attribute) != 1 or len(node.output) != 1 or node.input:
        return None
    attribute = node.attribute[0]
    if attribute.name == "value" and attribute.HasField("t"):
        return None if attribute.t.data_type == TensorProto.STRING else attribute.t
    kind, code = _LITERALS.get(attribute.name, (None, 0))
    if attribute.type != kind or attribute.ref_attr_name:
        return None
    value = helper.get_attribute_value(attribute)
    dims, values = ([len(value)], value) if isinstance(value, list) else ([], [value])
    return helper.make_tensor("", code, dims, values)


def constants_of(graph: GraphProto) -> dict[str, TensorProto]:
    """The graph's own initializers and the tensors of its Constant nodes, by name."""
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    return tensors | {x.output[0]: t for x in graph.node if (t := tensor_of_constant(x))}


def constant_node(tensor: TensorProto, name: str) -> NodeProto:
    return helper.make_node("Constant", [], [name], value=tensor)

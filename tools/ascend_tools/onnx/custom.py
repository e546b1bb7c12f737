"""Users' ops in ONNX: a node of their own domain, with the expansion as a function of the model."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from onnx import AttributeProto, FunctionProto, ModelProto, NodeProto, helper, numpy_helper
from xdsl.irdl import OptionalDef

from ascend_dialect.errors import check
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops import TypedOp, properties
from ascend_dialect.ops.custom import Spellings, custom_ops
from ascend_dialect.ops.traits import trait_of
from ascend_tools.onnx.accessors import domain_of, imports_of
from ascend_tools.onnx.constant_nodes import constant_node
from ascend_tools.onnx.emitter import Emitter, NewNode, Value
from ascend_tools.onnx.node import Node
from ascend_tools.onnx.scopes import nested_nodes
from ascend_tools.onnx.value_types import export_type

_ATTRIBUTE_TYPES = {
    properties.FLAG: AttributeProto.INT,
    properties.INTEGER: AttributeProto.INT,
    properties.NUMBER: AttributeProto.FLOAT,
    properties.TEXT: AttributeProto.STRING,
    properties.INTS: AttributeProto.INTS,
    properties.NUMBERS: AttributeProto.FLOATS,
}
FIRST_IR_WITH_FUNCTIONS, _FIRST_IR_WITH_OVERLOADS = 8, 10


def onnx_name(op: object) -> tuple[str, str] | None:
    """The domain and type of a user's op that has a node of its own."""
    spellings = trait_of(op, Spellings)
    return spellings and spellings.onnx


def custom_kind(proto: NodeProto) -> type[TypedOp] | None:
    name = proto.domain, proto.op_type
    found = (kind for kind in custom_ops() if (s := kind.get_trait(Spellings)) and s.onnx == name)
    return next(found, None)


def read_custom(kind: type[TypedOp], node: Node) -> TypedOp:
    values: dict[str, Any] = {}
    for name, each in kind.PROPERTIES.items():
        definition = kind.get_irdl_definition().properties[name]
        if (attribute := node.unread.get(name)) is not None:
            fits = attribute.type == _ATTRIBUTE_TYPES[each] and not attribute.ref_attr_name
            check(fits, f"its attribute {name} has another type")
            values[name] = node.attribute(name)
        else:
            has_default = definition.default_value is not None
            check(has_default or isinstance(definition, OptionalDef), f"it has no attribute {name}")
    return kind(*node.inputs, **values)


def write_custom(
    e: Emitter,
    op: TypedOp,
    operands: Sequence[Value],
    expand: Callable[[Emitter, Sequence[Value]], Sequence[Value]] | None,
) -> list[Value]:
    """`expand` writes the op's expansion on stand-ins for its operands, if it has one."""
    domain, op_type = onnx_name(op) or ("", "")
    proto = NodeProto(op_type=op_type, domain=domain)
    for name, kind in op.PROPERTIES.items():
        if (value := getattr(op, name)) is not None:
            type = _ATTRIBUTE_TYPES[kind]
            value = [*value] if isinstance(value, tuple) else value
            proto.attribute.append(helper.make_attribute(name, value, attr_type=type))
    results = [Value(tensor_of(result).dtype) for result in op.results]
    inputs = [*op.in_place(operands)]
    while inputs and inputs[-1] is None:
        inputs.pop()
    e.domains.add(domain)
    if expand is not None:
        inner, formal = e.for_function(), [x and Value(x.dtype) for x in inputs]
        outputs = expand(inner, [x for x in formal if x])
        proto.overload = _define(e, as_function(proto, inner, formal, outputs))
    else:
        for value, result in zip(results, op.results):
            e.declared[value] = helper.make_value_info("", export_type(result.type))
    e.nodes.append(NewNode(op_type, inputs, results, {}, proto=proto))
    return results


def as_function(
    call: NodeProto, e: Emitter, inputs: Sequence[Value | None], outputs: Sequence[Value]
) -> FunctionProto:
    """The nodes in `e` as the function that `call` runs. They hold its attributes' values."""
    function = FunctionProto(name=call.op_type, domain=call.domain)
    function.attribute.extend(each.name for each in call.attribute)
    function.input.extend(f"x{index}" for index in range(len(inputs)))
    names = {value: name for value, name in zip(inputs, function.input) if value}

    def name(value: Value | None) -> str:
        if value is not None and value not in names:
            names[value] = f"v{len(names)}"
            if value.constant is not None:
                tensor = numpy_helper.from_array(value.array())
                function.node.append(constant_node(tensor, names[value]))
        return "" if value is None else names[value]

    # An output has to be a node's, and no other output.
    own = [
        e("Identity", y) if y in names or y.constant or y in outputs[:index] else y
        for index, y in enumerate(outputs)
    ]
    for node in e.nodes:
        ports = [*map(name, node.inputs)], [*map(name, node.outputs)]
        proto = function.node.add()
        node.describe(proto)
        proto.input[:], proto.output[:] = ports
    function.output.extend(map(name, own))
    domains = sorted({domain_of(node) for node in function.node} | {""})
    function.opset_import.extend(
        helper.make_opsetid(each, e.header.opsets.get(each, 1) if each else e.opset)
        for each in domains
    )
    return function


def _define(e: Emitter, function: FunctionProto) -> str:
    """The overload that holds this body. Bodies differ with attributes, dtypes and ranks."""
    key = function.SerializeToString(deterministic=True)
    if key not in e.functions:
        name = function.domain, function.name
        others = (*e.functions.values(), *e.header.model.functions)
        taken = {each.overload for each in others if (each.domain, each.name) == name}
        overloads = (str(index or "") for index in range(len(taken) + 1))
        function.overload = next(each for each in overloads if each not in taken)
        e.functions[key] = function
    return e.functions[key].overload


def drop_replaced_functions(model: ModelProto, calls: Sequence[NodeProto]) -> None:
    """Remove the functions of users' ops that none of `calls` reaches. Export writes them anew."""
    called, pending = set[tuple[str, str, str]](), list(nested_nodes(calls))
    functions = {(each.domain, each.name, each.overload): each for each in model.functions}
    own = {key for key in functions if custom_kind(NodeProto(domain=key[0], op_type=key[1]))}
    pending += nested_nodes(n for key in functions.keys() - own for n in functions[key].node)
    while own and pending:
        node = pending.pop()
        if (key := (node.domain, node.op_type, node.overload)) in own - called:
            called.add(key)
            pending += nested_nodes(functions[key].node)
    for key in own - called:
        model.functions.remove(functions[key])


def add_functions(model: ModelProto, e: Emitter) -> None:
    """Give the model the domains and functions of the users' ops that `e` wrote."""
    missing = e.domains - {entry.domain for entry in model.opset_import}
    model.opset_import.extend(helper.make_opsetid(domain, 1) for domain in sorted(missing))
    if not e.functions:
        return
    if "" not in imports_of(model):
        model.opset_import.append(helper.make_opsetid("", e.opset))
    model.functions.extend(e.functions.values())
    has_overloads = any(each.overload for each in e.functions.values())
    needed = _FIRST_IR_WITH_OVERLOADS if has_overloads else FIRST_IR_WITH_FUNCTIONS
    model.ir_version = max(model.ir_version, needed)

"""New GE nodes, for the ops that were not read from one. The writer gives them their inputs."""

from __future__ import annotations

from collections.abc import Sequence

from ascend_dialect import ops
from ascend_dialect.analysis.implied import check_implied
from ascend_dialect.dtypes import OPAQUE
from ascend_dialect.errors import check
from ascend_dialect.formats import NAMED, ND
from ascend_dialect.ir.tensors import Tensor, tensor_of, unknown_shape
from ascend_tools.ge.attributes import put
from ascend_tools.ge.descriptors import ORIGIN, read_descriptor, same_order, write_descriptor
from ascend_tools.ge.ops.table import Implied, Tolerated, Unread
from ascend_tools.ge.prototypes import prototype_of
from ascend_tools.ge.schema import Message, OpDef

_Ports = Sequence[tuple[str, Tensor | None]]


def new_node(type: str, inputs: _Ports, outputs: _Ports) -> Message:
    """A node with these ports. None is an optional input that is not connected."""
    node = OpDef(type=type, has_out_attr=True)
    for side, ports in (("input", inputs), ("output", outputs)):
        for _, tensor in ports:
            desc = getattr(node, f"{side}_desc").add(layout="FORMAT_RESERVED")
            if tensor is not None:
                check(tensor.dtype is not OPAQUE, "a type that GE lacks")
                write_descriptor(desc, tensor)
        if ports:
            names = [name.rstrip("?!") for name, _ in ports]
            put(node, {f"_{side}_name_key": names, f"_{side}_name_value": range(len(ports))})
    optional = [name[:-1] for name, _ in inputs if name.endswith(("?", "!"))]
    put(node, {"_opt_input": optional or None})
    return node


def constant_node(tensor: Tensor) -> Message:
    """A Const, still without its bytes."""
    node = new_node("Const", [], [("y", tensor)])
    node.attr["value"].t.desc.CopyFrom(node.output_desc[0])
    return node


def typed_node(op: ops.TypedOp) -> tuple[Message, list[int], list[int]]:
    """The node for `op`, the input port of each operand, and the output port of each result."""
    prototype = prototype_of(op)
    check(prototype, "GE's op means something else for these shapes and attributes")
    assert prototype is not None
    places = zip(prototype.operand_ports(len(op.operands)), op.in_place(op.operands))
    tensors = {port: tensor_of(x) for port, x in places if x}
    connected = list(tensors)
    tensors[-1] = tensor_of(op.results[0])
    for port, layout in prototype.layouts(op).items():
        x = tensors[port]
        check(same_order(x.layout, layout), f"an ND end that would have to be called {layout}")
        is_unranked_image = x.shape is None and layout != ND
        shape = unknown_shape(len(layout.origin)) if is_unranked_image else x.shape
        tensors[port] = Tensor(x.dtype, shape, layout)
    names = prototype.ports("inputs", len(op.operands))
    inputs = [(name, tensors.get(port)) for port, name in enumerate(names)]

    # GE's node has all outputs, also those of optional results that the op leaves out.
    absent = op.infer_all(op.local_inputs())[len(op.results) :] if op.OPTIONAL_RESULTS else ()
    results = iter([tensors[-1], *map(tensor_of, op.results[1:]), *absent])
    names = prototype.ports("outputs", len(op.results))
    outputs = [
        (n, prototype.unused_output(op) if n.endswith("!") else next(results)) for n in names
    ]

    node = new_node(prototype.type, inputs, outputs)
    values = op.property_values() | dict.fromkeys(check_implied(op))
    for name, rule in prototype.attributes.items():
        if isinstance(rule, Implied | Unread):
            values[name] = rule.value(op)
        else:
            values[name] = None if isinstance(rule, Tolerated) else rule
    put(node, values)
    return node, connected, prototype.result_ports(len(op.results))


def inherit_origin(conversion: Message, source: Message) -> None:
    """In GE a conversion keeps the origin of its source, which a plain type does not tell."""
    given, x = read_descriptor(source), read_descriptor(conversion.input_desc[0])
    if given.tensor is None or given.type != x.type or given.origin_shape is None:
        return
    for desc in (conversion.input_desc[0], conversion.output_desc[0]):
        if given.origin in NAMED and sorted(read_descriptor(desc).format) == sorted(given.origin):
            for name in ORIGIN:
                del desc.attr[name]
                if name in source.attr:
                    desc.attr[name].CopyFrom(source.attr[name])

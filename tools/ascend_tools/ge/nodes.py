"""New GE nodes, for the ops that were not read from one. The writer gives them their inputs."""

from __future__ import annotations

from collections.abc import Sequence

from ascend_dialect import ops
from ascend_dialect.dtypes import F32, OPAQUE
from ascend_dialect.errors import check
from ascend_dialect.formats import NAMED, ND
from ascend_dialect.ir.dims import normal_axis
from ascend_dialect.ir.tensors import Tensor, tensor_of, unknown_shape
from ascend_tools.ge.attributes import put
from ascend_tools.ge.descriptors import ORIGIN, read_descriptor, same_order, write_descriptor
from ascend_tools.ge.prototypes import Implied, Unread, ge_layouts, prototype_of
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


def _statistic(op: ops.TypedOp) -> Tensor:
    """A normalisation's mean, variance or rstd: x's shape, with 1 for each normalised axis."""
    x = tensor_of(op.results[0])
    if isinstance(op, ops.LayerNormOp):
        dtype, axis = x.dtype, op.begin_norm_axis
    else:
        assert isinstance(op, ops.RmsNormOp | ops.AddRmsNormOp | ops.AddLayerNormOp)
        dtype, axis = F32, -(tensor_of(op.gamma).rank or 1)
    if x.shape is None:
        return Tensor(dtype, None)
    first = normal_axis(axis, len(x.shape))
    return Tensor(dtype, x.shape[:first] + (1,) * (len(x.shape) - first), x.layout)


def typed_node(op: ops.TypedOp) -> tuple[Message, list[int]]:
    """The node for `op`, and the output port of each result."""
    prototype = prototype_of(op)
    check(prototype, "GE's op means something else for these shapes and attributes")
    assert prototype is not None
    tensors = dict(enumerate(map(tensor_of, op.operands))) | {-1: tensor_of(op.results[0])}
    for port, layout in ge_layouts(op).items():
        x = tensors[port]
        check(same_order(x.layout, layout), f"an ND end that would have to be called {layout}")
        is_unranked_image = x.shape is None and layout != ND
        shape = unknown_shape(len(layout.origin)) if is_unranked_image else x.shape
        tensors[port] = Tensor(x.dtype, shape, layout)
    names = prototype.ports("inputs", len(op.operands))
    inputs = [(name, tensors.get(port)) for port, name in enumerate(names)]

    results = iter([tensors[-1], *map(tensor_of, op.results[1:])])
    names = prototype.ports("outputs", len(op.results))
    outputs = [(n, _statistic(op) if n.endswith("!") else next(results)) for n in names]

    node = new_node(prototype.type, inputs, outputs)
    values = {name: getattr(op, name) for name in op.PROPERTIES}
    for name, rule in prototype.attributes.items():
        values[name] = rule.value(op) if isinstance(rule, Implied | Unread) else rule
    put(node, values)
    return node, [port for port, name in enumerate(names) if not name.endswith("!")]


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

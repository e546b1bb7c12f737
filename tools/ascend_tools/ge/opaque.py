"""The GE nodes of opaque ops, as fusions read and build them."""

from __future__ import annotations

from typing import Any

from xdsl.dialects.builtin import ModuleOp

from ascend_dialect.dtypes import OPAQUE
from ascend_dialect.errors import AscendError
from ascend_dialect.ir.names import read_name
from ascend_dialect.ir.opaque_nodes import NodeReader, OpaqueNode
from ascend_dialect.ir.tensors import Tensor, tensor_of
from ascend_dialect.ops import OpaqueOp
from ascend_tools.ge.attributes import dtype_numbered, get, put
from ascend_tools.ge.nodes import new_node
from ascend_tools.ge.reader import MODEL, graph_number, stored_model
from ascend_tools.ge.schema import Message
from ascend_tools.ge.topology import Topology


def _value(node: Message, name: str) -> Any:
    attr = node.attr[name]
    if attr.HasField("dt"):
        return dtype_numbered(attr.dt)
    if attr.HasField("list") and (items := attr.list.f or attr.list.b):
        return tuple(items)
    return get(node, name)


def node_reader(module: ModuleOp) -> NodeReader:
    """Reads the opaque ops of a module that came from GE."""
    graphs = dict(enumerate(map(Topology, stored_model(module).graph)))

    def read(op: OpaqueOp) -> OpaqueNode:
        function, name = op.parent_op(), read_name(op.payload)
        number = function and graph_number(function)
        graph = None if number is None else graphs.get(number)
        if graph is None or name is None or name not in graph.nodes:
            raise AscendError(f"the module's {MODEL} lacks the node of {op.op_type}", op)
        node = graph.nodes[name]
        absent = [port for port, ref in enumerate(graph.linked(name).data) if ref is None]
        return OpaqueNode({key: _value(node, key) for key in node.attr}, absent)

    return read


def node_for(op: OpaqueOp, built: OpaqueNode) -> Message:
    """The node, still without its inputs, of an op that a fusion built."""

    def port(value: Any) -> Tensor | None:
        return None if value is None or tensor_of(value).dtype is OPAQUE else tensor_of(value)

    sides = []
    for names, values in (
        (built.input_names, built.in_place(op.operands)),
        (built.output_names, op.results),
    ):
        sides.append([(name, port(y)) for name, y in zip(names or [""] * len(values), values)])
    node = new_node(op.op_type, *sides)
    for side, names in (("input", built.input_names), ("output", built.output_names)):
        if not names:
            put(node, {f"_{side}_name_key": None, f"_{side}_name_value": None})
    if built.input_names:
        put(node, {"_opt_input": [built.input_names[each] for each in built.absent] or None})
    put(node, built.attributes)
    return node

"""A GE model as the check for ATC sees it."""

from collections.abc import Iterator
from functools import partial

from ascend_dialect.formats import BLOCKED
from ascend_dialect.ir.tensors import Pattern
from ascend_tools.atc.graph import AIR_FRAMEWORK, Graph, Input, Node, Operand
from ascend_tools.ge.attributes import get
from ascend_tools.ge.descriptors import UNRANKED, Descriptor, read_descriptor
from ascend_tools.ge.schema import Message
from ascend_tools.ge.topology import Ref, Topology


def _shape(desc: Descriptor) -> Pattern | None:
    dims = desc.origin_shape if desc.format in BLOCKED and desc.origin_shape else desc.shape
    return None if dims == UNRANKED else tuple(None if dim < 0 else dim for dim in dims)


def _nodes(topology: Topology, scope: int) -> Iterator[tuple[Message, Node]]:
    for name in topology.order():
        node = topology.nodes[name]
        inputs = [f"{scope}/{ref}" if ref else "" for ref in topology.edges[name].data]
        outputs = [f"{scope}/{Ref(name, port)}" for port in range(len(node.output_desc))]
        yield node, Node(name, node.type, inputs, outputs, partial(get, node), scope=scope)


def graph_of_model(model: Message) -> Graph:
    topologies = [*map(Topology, model.graph)]
    nodes = [pair for scope, each in enumerate(topologies) for pair in _nodes(each, scope)]
    descriptors = {
        name: read_descriptor(desc)
        for message, node in nodes
        for name, desc in zip(node.outputs, message.output_desc)
    }

    def tensor(name: str) -> Operand:
        desc = descriptors[name]
        return Operand() if desc.is_blank else Operand(desc.dtype, _shape(desc))

    return Graph(
        AIR_FRAMEWORK,
        [node for _, node in nodes],
        [Input(name, _shape(descriptors[f"0/{Ref(name, 0)}"])) for name in topologies[0].inputs],
        tensor,
        blocked=[
            x.name for _, x in nodes if any(descriptors[y].format in BLOCKED for y in x.outputs)
        ],
    )

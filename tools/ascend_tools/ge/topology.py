"""How the nodes of a GraphDef hang together: edges, order and the boundary."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ascend_dialect.errors import AscendError
from ascend_tools.ge.attributes import get
from ascend_tools.ge.schema import Message

_INPUTS = ("Data", "PlaceHolder")
_SINKS = ("NetOutput", "End")
_BACK_EDGES = ("NextIteration", "RefNextIteration")


class Ref(NamedTuple):
    """An output of a node."""

    node: str
    port: int

    def __str__(self) -> str:
        return f"{self.node}:{self.port}"


class Edges(NamedTuple):
    data: list[Ref | None]
    """One for each input port, None if it is unconnected."""
    control: list[str]

    def sources(self) -> Iterator[str]:
        return iter([*(ref.node for ref in self.data if ref), *self.control])

    def entries(self) -> list[str]:
        control = (f"{name}:-1" for name in self.control)
        return [*("" if ref is None else str(ref) for ref in self.data), *control]


def _ref(entry: str) -> Ref | None:
    name, colon, port = entry.rpartition(":")
    if entry and not (colon and re.fullmatch(r"-1|[0-9]{1,9}", port)):
        raise AscendError(f"{entry!r} is not of the form 'node:port'")
    return Ref(name, int(port)) if entry else None


class Topology:
    def __init__(self, graph: Message) -> None:
        self.graph = graph
        self.nodes: dict[str, Message] = {}
        for node in graph.op:
            if node.name in self.nodes:
                raise AscendError(f"there are two nodes called {node.name!r}")
            self.nodes[node.name] = node
        self.edges = {name: self._edges(node) for name, node in self.nodes.items()}
        self.listed = [self._listed(entry) for entry in graph.output]
        """What `GraphDef.output` names. None for a node that is run only for its effect."""
        self.used = {ref for edges in self.edges.values() for ref in edges.data if ref}
        self.awaited = {name for edges in self.edges.values() for name in edges.control}
        needed = self.awaited | {ref.node for ref in [*self.used, *self.listed] if ref}

        inputs = [n for n in self.nodes.values() if n.type in _INPUTS and len(n.output_desc) == 1]
        self.inputs = {node.name: node for node in sorted(inputs, key=_input_position)}
        self.sinks = {
            name: node
            for name, node in self.nodes.items()
            if node.type in _SINKS and name not in needed and any(self.linked(name).data)
        }
        self.loose_outputs = self._loose_outputs(needed)
        """The graph's outputs that no sink takes."""
        self.used.update(self.loose_outputs)

    def _edges(self, node: Message) -> Edges:
        edges = Edges([], [])
        try:
            for ref in map(_ref, node.input):
                if ref and ref.node not in self.nodes:
                    raise AscendError(f"there is no node {ref.node!r}")
                if ref and ref.port >= len(self.nodes[ref.node].output_desc):
                    raise AscendError(f"{ref.node!r} has no output descriptor {ref.port}")
                if ref and ref.port < 0:
                    edges.control.append(ref.node)
                else:
                    edges.data.append(ref)
        except AscendError as error:
            raise AscendError(f"an input of the node {node.name!r} is wrong: {error}") from None
        return Edges(edges.data, list(dict.fromkeys(edges.control)))

    def _listed(self, entry: str) -> Ref | None:
        ref = _ref(entry)
        if ref is None or ref.node not in self.nodes:
            raise AscendError(f"the graph's output {entry!r} names no node")
        return ref if 0 <= ref.port < len(self.nodes[ref.node].output_desc) else None

    def _loose_outputs(self, needed: set[str]) -> list[Ref]:
        if self.listed or any(node.type in _SINKS for node in self.nodes.values()):
            taken = {ref for name in self.sinks for ref in self.linked(name).data}
            return [ref for ref in self.listed if ref and ref not in taken]
        return [  # Told of no outputs, GE takes those of the nodes that nothing follows.
            Ref(name, port)
            for name, node in self.nodes.items()
            if name not in needed and name not in self.inputs
            for port in range(len(node.output_desc))
        ]

    def is_linked(self, source: str, target: str) -> bool:
        """Whether an edge is an operand in the IR. The others are carried by name."""
        return target not in self.inputs and self.nodes[source].type not in _BACK_EDGES

    def linked(self, name: str) -> Edges:
        data, control = self.edges[name]
        return Edges(
            [ref if ref and self.is_linked(ref.node, name) else None for ref in data],
            [source for source in control if self.is_linked(source, name)],
        )

    def order(self) -> Iterator[str]:
        """The nodes, each after its sources, and otherwise as in the file."""
        is_done: dict[str, bool] = {}
        stack: list[tuple[str | None, Iterator[str]]] = [(None, iter(self.nodes))]
        while stack:
            name, sources = stack[-1]
            if (source := next(sources, None)) is None:
                stack.pop()
                if name is not None:
                    is_done[name] = True
                    yield name
            elif source not in is_done:
                is_done[source] = False
                stack.append((source, self.linked(source).sources()))
            elif not is_done[source]:
                raise AscendError(f"the graph has a cycle through the node {source!r}")


def _input_position(node: Message) -> int:
    index = get(node, "index")
    return index if isinstance(index, int) else 2**63

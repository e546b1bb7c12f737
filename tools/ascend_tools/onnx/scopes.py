"""Walking and renaming the graphs that nest inside a node. Protobuf bounds their depth."""

from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping

from onnx import GraphProto, NodeProto, TensorProto


def subgraphs(node: NodeProto) -> Iterator[GraphProto]:
    for attribute in node.attribute:
        if attribute.HasField("g"):
            yield attribute.g
        yield from attribute.graphs


def nested_nodes(nodes: Iterable[NodeProto]) -> Iterator[NodeProto]:
    """The nodes, and all that their subgraphs hold."""
    for node in nodes:
        yield node
        for graph in subgraphs(node):
            yield from nested_nodes(graph.node)


def nested_graphs(graph: GraphProto) -> Iterator[GraphProto]:
    """The graph, and all that its nodes hold."""
    yield graph
    for node in nested_nodes(graph.node):
        yield from subgraphs(node)


def nested_tensors(nodes: Iterable[NodeProto]) -> Iterator[TensorProto]:
    for node in nested_nodes(nodes):
        for attribute in node.attribute:
            if attribute.HasField("t"):
                yield attribute.t
            if attribute.HasField("sparse_tensor"):
                yield from (attribute.sparse_tensor.values, attribute.sparse_tensor.indices)
            yield from attribute.tensors
        for graph in subgraphs(node):
            yield from graph.initializer


def defined_names(graph: GraphProto) -> dict[str, None]:
    """The values that a graph itself defines, in order."""
    names = [value.name for value in (*graph.input, *graph.initializer)]
    names += [sparse.values.name for sparse in graph.sparse_initializer]
    names += [name for node in graph.node for name in node.output]
    return dict.fromkeys(filter(None, names))


def captures(node: NodeProto) -> list[str]:
    """The outer values that a node's subgraphs read, in order."""
    found: dict[str, None] = {}
    for graph in subgraphs(node):
        local = defined_names(graph)
        read = [name for inner in graph.node for name in (*inner.input, *captures(inner))]
        read += [value.name for value in graph.output]
        found.update((name, None) for name in read if name and name not in local)
    return list(found)


def rename_inside(node: NodeProto, outer: Mapping[str, str], fresh: Callable[[str], str]) -> None:
    """Rename what a node's subgraphs capture by `outer`, and what they define by `fresh`."""
    for graph in subgraphs(node):
        names = ChainMap({name: fresh(name) for name in defined_names(graph)}, dict(outer))
        sparse = [each.values for each in graph.sparse_initializer]
        for value in (*graph.input, *graph.output, *graph.value_info, *graph.initializer, *sparse):
            value.name = names.get(value.name, value.name)
        for inner in graph.node:
            rename_node(inner, names, fresh)


def rename_node(node: NodeProto, names: Mapping[str, str], fresh: Callable[[str], str]) -> None:
    rename_inside(node, {name: names.get(name, name) for name in captures(node)}, fresh)
    for listed in (node.input, node.output):
        listed[:] = [names.get(name, name) for name in listed]


class Names:
    """Hands out names that differ from each other."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._last = dict.fromkeys(taken, 0)

    def __iter__(self) -> Iterator[str]:
        return iter(self._last)

    def fresh(self, wish: str) -> str:
        name = wish
        while name in self._last:
            self._last[wish] += 1
            name = f"{wish}_{self._last[wish]}"
        self._last[name] = 0
        return name


def names_in(graph: GraphProto) -> Names:
    """Hands out names that neither the graph nor its bodies define."""
    return Names(name for each in nested_graphs(graph) for name in defined_names(each))

"""Keeping what nodes say of their neighbours true, after some of those have changed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from ascend_dialect.errors import AscendError
from ascend_tools.ge.attributes import get, put
from ascend_tools.ge.external import CONSTANTS
from ascend_tools.ge.schema import Message
from ascend_tools.ge.topology import Edges, Topology

_PEER_ORDER = "_src_out_peer_index_for_ge_txt_load"


def set_inputs(node: Message, edges: Edges) -> None:
    """Give a node these edges, also in the older fields that repeat them."""
    node.input[:] = edges.entries()
    refs = [ref for ref in edges.data if ref]
    for names in (node.input_name, node.src_name):
        names[:] = [ref.node for ref in refs] if names else []
    node.src_index[:] = [ref.port for ref in refs] if node.src_index else []


def _peer_numbers(node: Message) -> Iterator[tuple[str, int]]:
    numbers = get(node, _PEER_ORDER)
    pairs = zip(node.input, numbers if isinstance(numbers, tuple) else ())
    return ((entry, number) for entry, number in pairs if isinstance(number, int))


def _number_peers(changed: list[Message], before: Topology) -> None:
    """A dump numbers the users of each output, and GE drops an edge if two numbers are equal.

    Changed nodes get numbers above those in use, so that all the others can keep theirs.
    """
    free: Counter[str] = Counter()
    for node in before.nodes.values():
        for entry, number in _peer_numbers(node):
            free[entry] = max(free[entry], min(number, 2**30) + 1)
    if not free:
        return
    for node in changed:
        numbers = []
        for entry in node.input:
            numbers.append(free[entry] if entry else -1)
            free[entry] += 1
        put(node, {_PEER_ORDER: numbers})


def check_sources(nodes: Mapping[str, Message]) -> None:
    """Back edges, and edges into an input, are no operands, so a cut can remove their source."""
    for name, node in nodes.items():
        for source in (entry.rpartition(":")[0] for entry in node.input):
            if source and source not in nodes:
                raise AscendError(f"the node {name!r} needs {source!r}, which was cut off")


def _called(graphs: Sequence[Message]) -> set[str]:
    """The names of the graphs that the first one calls, directly or not."""
    by_name, called = {graph.name: graph for graph in graphs[1:]}, list(graphs[:1])
    for graph in called:  # It grows meanwhile.
        names = (name for node in graph.op for name in node.subgraph_name)
        called += [by_name.pop(name) for name in names if name in by_name]
    return {graph.name for graph in called[1:]}


@contextmanager
def dropping_orphans(model: Message) -> Iterator[None]:
    """Remove the subgraphs whose parent nodes the block removes."""
    before = _called(model.graph)
    yield
    orphans = before - _called(model.graph)
    for index in reversed(range(1, len(model.graph))):
        if model.graph[index].name in orphans:
            del model.graph[index]


def update_notes(nodes: Mapping[str, Message], before: Topology, kept: set[str]) -> None:
    """Mend what a changed graph would contradict. `kept` names the nodes of `before` in it."""
    gone = [node for name, node in before.nodes.items() if name not in kept]
    broken = {scope for node in gone if isinstance(scope := get(node, "fusion_scope"), int)}
    changed: list[Message] = []
    for name, node in nodes.items():
        old = before.nodes[name].input if name in kept else ()
        if name not in kept or node.input != old:
            changed.append(node)
        for port, entry in enumerate(node.input[: len(node.is_input_const)]):
            source = entry.rpartition(":")[0]
            if entry and (source not in kept or entry not in old):
                node.is_input_const[port] = nodes[source].type in CONSTANTS
        # A group that is to become one kernel has lost a member, so the rest stand alone again.
        if isinstance(scope := get(node, "fusion_scope"), int) and scope in broken:
            put(node, {"fusion_scope": None})
        if any(user and user not in kept for user in node.dst_name):
            del node.dst_name[:], node.dst_index[:]
    _number_peers(changed, before)

"""The nodes whose place in a graph means more than the values that they compute.

They stay opaque, so that no fusion moves, merges or removes them.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from ascend_dialect.ops.traits import InPlace, NeedsNoKernel
from ascend_tools.ge.attributes import get
from ascend_tools.ge.descriptors import read_descriptor, same_order
from ascend_tools.ge.prototypes import prototype_named
from ascend_tools.ge.schema import Message
from ascend_tools.ge.topology import Ref, Topology

_BRANCHES = ("Switch", "RefSwitch", "SwitchN")
_MERGES = ("Merge", "RefMerge", "StreamMerge")
_VARIABLES = ("Variable", "VariableV2", "RefData")
_WRITERS = re.compile(r"Assign|(Sparse|Fused)?Apply|Scatter(?!Elements$)|Inplace|ViewCopy|Hcom")

_Pins = Iterator[tuple[str, str]]


def _has_reference_port(node: Message) -> bool:
    """GE gives an output the name of the input that it overwrites."""
    names = [get(node, f"_{side}_name_key") for side in ("input", "output")]
    inputs, outputs = (each if isinstance(each, tuple) else () for each in names)
    return bool(set(inputs) & set(outputs))


def _is_marked(node: Message) -> bool:
    return bool(get(node, "reference") or get(node, "_input_mutable"))


def writes_in_place(node: Message) -> bool:
    is_writer = (known := prototype_named(node.type)) and known.op.has_trait(InPlace)
    return (
        _has_reference_port(node)
        or _is_marked(node)
        or bool(is_writer or _WRITERS.match(node.type))
    )


def _at_the_boundary(topology: Topology) -> _Pins:
    for entry in topology.graph.input:
        yield entry.rpartition(":")[0], "it is listed as an input of the graph"
    for entry, ref in zip(topology.graph.output, topology.listed):
        if ref is None:
            yield entry.rpartition(":")[0], "it is run for its effect"
    for name in topology.nodes.keys() - topology.awaited - {ref.node for ref in topology.used}:
        yield name, "nothing reads it"


def _writes_alone(node: Message, topology: Topology, readers: Counter[Ref | None]) -> bool:
    """Whether we model the node, and no other reads what it overwrites. Then it is a function."""
    prototype = prototype_named(node.type)
    if prototype is None or _is_marked(node):
        return False
    trait = prototype.op.get_trait(InPlace)
    if trait is None:
        return not _has_reference_port(node)
    pending = [ref for port in trait.operands for ref in topology.edges[node.name].data[port:][:1]]
    seen: set[Ref] = set()
    while pending:
        ref = pending.pop()
        if ref is None or ref in seen or readers[ref] != 1:
            return False
        seen.add(ref)
        source = topology.nodes[ref.node]
        known = prototype_named(source.type)
        if known is None and source.type not in ("Data", *_VARIABLES):
            return False  # It is a constant, or may hand on a tensor that others read.
        if known and known.op.has_trait(NeedsNoKernel):
            pending += topology.edges[ref.node].data[:1]
    return True


def _around_writes(topology: Topology) -> _Pins:
    overwritten: set[Ref] = set()
    readers = Counter(ref for edges in topology.edges.values() for ref in edges.data)
    readers.update(topology.loose_outputs)
    for name, node in topology.nodes.items():
        refs = [ref for ref in topology.edges[name].data if ref]
        if writes_in_place(node) and not _writes_alone(node, topology, readers):
            overwritten.update(refs, (Ref(name, port) for port in range(len(node.output_desc))))
        elif node.subgraph_name:  # It may write to the variables that it is given.
            overwritten.update(ref for ref in refs if topology.nodes[ref.node].type in _VARIABLES)
    for ref in overwritten:
        yield ref.node, "its result is overwritten in place"
    for name, edges in topology.edges.items():
        if not overwritten.isdisjoint(edges.data):
            yield name, "its input is overwritten in place"


def _in_control_flow(topology: Topology) -> _Pins:
    for name, edges in topology.edges.items():
        for source in edges.sources():
            if not topology.is_linked(source, name):
                reason = "it has an edge that closes a loop, or enters an input"
                yield from ((source, reason), (name, reason))
        for ref in filter(None, edges.data):
            # A control edge cannot leave one output of a Switch, so its readers stand for them.
            if topology.nodes[ref.node].type in _BRANCHES:
                yield name, "it starts a branch of a Switch"
            # Nor can it enter one input of a Merge, which would then wait for both branches.
            if topology.nodes[name].type in _MERGES:
                yield ref.node, "it ends a branch at a Merge"


def _before_conversions(topology: Topology) -> _Pins:
    """Where an edge's ends name different formats, GE converts: both must stay as they are."""
    for name, node in topology.nodes.items():
        for ref, desc in zip(topology.edges[name].data, node.input_desc):
            source = ref and topology.nodes[ref.node].output_desc[ref.port]
            if ref and source and source.layout != desc.layout:
                a, b = read_descriptor(source), read_descriptor(desc)
                x, y = a.tensor, b.tensor
                is_inferred = not (a.is_blank or b.is_blank)
                if is_inferred and not (x and y and same_order(x.layout, y.layout)):
                    yield ref.node, f"it gives {a.format}, but a user reads {b.format}"


def pinned_nodes(topology: Topology) -> dict[str, str]:
    """The name of each, with the reason."""
    rules = _at_the_boundary, _before_conversions, _in_control_flow, _around_writes
    return dict(pin for rule in rules for pin in rule(topology))

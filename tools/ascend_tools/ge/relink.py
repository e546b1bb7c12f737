"""Keeping what nodes say of their neighbours true, after some of those have changed."""

from __future__ import annotations

from collections.abc import Sequence

from ascend_tools.ge.attributes import get, put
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


def drop_stale_notes(nodes: Sequence[Message], before: Topology, kept: set[str]) -> None:
    """Remove what a changed graph would contradict. `kept` names the nodes of `before` in it."""
    gone = [node for name, node in before.nodes.items() if name not in kept]
    broken = {scope for node in gone if isinstance(scope := get(node, "fusion_scope"), int)}
    for node in nodes:
        # GE files an output's users under these numbers, and drops an edge if two are equal.
        put(node, {_PEER_ORDER: None})
        # A group that is to become one kernel has lost a member, so the rest stand alone again.
        if isinstance(scope := get(node, "fusion_scope"), int) and scope in broken:
            put(node, {"fusion_scope": None})
        if any(name and name not in kept for name in node.dst_name):
            del node.dst_name[:], node.dst_index[:]

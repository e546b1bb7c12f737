"""Choosing what to draw: a whole graph, or the same neighbourhood before and after."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple, TypeAlias

from xdsl.dialects.builtin import ArrayAttr, FusedLoc, LocationAttr, UnknownLoc
from xdsl.ir import Attribute, BlockArgument, Operation, OpResult, SSAValue
from xdsl.traits import IsTerminator

from ascend_dialect.ir.names import fuse_locations
from ascend_dialect.ir.regions import blocks_of
from ascend_dialect.ops.traits import has
from ascend_tools.report.stats import Census, is_computation

Node: TypeAlias = Operation | BlockArgument
"""An input, an op that is no constant, or a terminator, which stands for the outputs."""

MAX_NEIGHBOURHOOD = 16
_WIDTHS = (3, 2)
"""How many nodes a neighbourhood takes in at each step up or down."""


class View(NamedTuple):
    nodes: Sequence[Node]
    focus: Sequence[Node]
    conversions: Container[Node]


def source(value: SSAValue) -> Node | None:
    if isinstance(value, OpResult):
        return value.op if is_computation(value.op) else None
    assert isinstance(value, BlockArgument)
    return value


def producers(node: Node) -> Iterator[Node]:
    if isinstance(node, Operation):
        yield from filter(None, map(source, node.operands))
        yield from filter(None, (block.last_op for block in blocks_of(node)))


def results_of(node: Node) -> Sequence[SSAValue]:
    return node.results if isinstance(node, Operation) else [node]


def users(node: Node) -> Iterator[Node]:
    return (use.operation for value in results_of(node) for use in value.uses)


def origins(location: LocationAttr) -> Sequence[Attribute]:
    if isinstance(location, FusedLoc):
        location = fuse_locations([location])  # Flat.
    if isinstance(location, FusedLoc):
        assert isinstance(location.locations, ArrayAttr)
        return location.locations.data
    return () if isinstance(location, UnknownLoc) else [location]


class Graph:
    """A module's nodes, found by the places in the model that they come from."""

    def __init__(self, census: Census) -> None:
        self.order: dict[Node, int] = {}
        self.conversions = {conversion.op for conversion in census.conversions}
        self._at: dict[Attribute, list[Operation]] = {}
        for op in census.module.walk():
            for region in op.regions:
                for argument in chain.from_iterable(block.args for block in region.blocks):
                    self.order[argument] = len(self.order)
            if is_computation(op) or has(op, IsTerminator):
                self.order[op] = len(self.order)
                for origin in origins(op.location):
                    self._at.setdefault(origin, []).append(op)

    def at(self, *locations: LocationAttr) -> list[Operation]:
        wanted = dict.fromkeys(chain.from_iterable(map(origins, locations)))
        found = chain.from_iterable(self._at.get(origin, ()) for origin in wanted)
        return list(dict.fromkeys(islice(found, MAX_NEIGHBOURHOOD)))

    def view(self, nodes: Iterable[Node], focus: Sequence[Node] = ()) -> View:
        return View(sorted(nodes, key=self.order.__getitem__), focus, self.conversions)

    def around(self, seeds: Sequence[Node], focus: Sequence[Node]) -> View:
        """The seeds, with what lies a few steps above and below them."""
        nodes = dict.fromkeys(seed for seed in seeds if seed in self.order)
        fronts = {producers: list(nodes), users: list(nodes)}
        for width in _WIDTHS:
            for step, front in fronts.items():
                found = (other for node in front for other in islice(step(node), MAX_NEIGHBOURHOOD))
                fresh = [n for n in dict.fromkeys(found) if n not in nodes and n in self.order]
                front[:] = fresh[: max(0, min(width, MAX_NEIGHBOURHOOD - len(nodes)))]
                nodes.update(dict.fromkeys(front))
        return self.view(nodes, focus)

    def counterpart(self, focus: Sequence[Operation], other: View) -> View:
        """Around `focus` or, without one, around what is nearest to the other graph's."""
        near = [node for seed in other.focus for node in other.nodes if _touch(seed, node)]
        for nodes in (near, other.nodes):
            ops = [node for node in nodes if isinstance(node, Operation)]
            if seeds := focus or self.at(*(op.location for op in ops))[:2]:
                return self.around(seeds, focus)
        return self.view(())


def _touch(a: Node, b: Node) -> bool:
    return a in producers(b) or b in producers(a)


class Graphs(NamedTuple):
    """A rewrite hands its ops' locations on to the new ones, which ties the two graphs together."""

    before: Graph
    after: Graph

    def whole(self) -> tuple[View, View]:
        return self.before.view(self.before.order), self.after.view(self.after.order)

    def at_rewrite(self, location: LocationAttr) -> tuple[View, View]:
        new = self.after.at(location)
        # A conversion that was inserted later bears the name of the op that it serves.
        new = [op for op in new if op not in self.after.conversions] or new
        old = self.before.at(location, *(op.location for op in new))
        before = self.before.around(old, old)
        return before, self.after.counterpart(new, before)

    def at_op(self, op: Operation) -> tuple[View, View]:
        """Around an op of the graph after."""
        after = self.after.around([op], [op])
        return self.before.counterpart(self.before.at(op.location), after), after

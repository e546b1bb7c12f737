"""Choosing what to draw: a whole graph, or the same neighbourhood before and after."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple, TypeAlias

from xdsl.dialects.builtin import FusedLoc, LocationAttr, ModuleOp, UnknownLoc
from xdsl.dialects.func import ReturnOp
from xdsl.ir import Attribute, BlockArgument, Operation, OpResult, SSAValue

from ascend_dialect.names import fuse_locations
from ascend_tools.stats import is_computation

Node: TypeAlias = Operation | BlockArgument
"""An input, an op that is no constant, or the return that stands for the outputs."""

MAX_NEIGHBOURHOOD = 14
_RINGS = 2


class View(NamedTuple):
    nodes: Sequence[Node]
    focus: Sequence[Node] = ()


def source(value: SSAValue) -> Node | None:
    if isinstance(value, OpResult):
        return value.op if is_computation(value.op) else None
    assert isinstance(value, BlockArgument)
    return value


def producers(node: Node) -> Iterator[Node]:
    operands = node.operands if isinstance(node, Operation) else ()
    return (each for each in map(source, operands) if each is not None)


def users(node: Node) -> Iterator[Node]:
    values = node.results if isinstance(node, Operation) else [node]
    return (use.operation for value in values for use in value.uses)


def origins(location: LocationAttr) -> Sequence[Attribute]:
    if isinstance(location, FusedLoc):
        location = fuse_locations([location])  # Flat.
    if isinstance(location, FusedLoc):
        return list(location.locations)  # pyright: ignore[reportArgumentType]
    return () if isinstance(location, UnknownLoc) else [location]


def _locations(nodes: Iterable[Node]) -> list[LocationAttr]:
    return [node.location for node in nodes if isinstance(node, Operation)]


class Graph:
    """A module's nodes, found by the places in the model that they come from."""

    def __init__(self, module: ModuleOp) -> None:
        self.order: dict[Node, int] = {}
        self._at: dict[Attribute, list[Operation]] = {}
        for op in module.walk():
            for region in op.regions:
                for argument in chain.from_iterable(block.args for block in region.blocks):
                    self.order[argument] = len(self.order)
            if is_computation(op) or isinstance(op, ReturnOp):
                self.order[op] = len(self.order)
                for origin in origins(op.location):
                    self._at.setdefault(origin, []).append(op)

    def at(self, locations: Iterable[LocationAttr]) -> list[Node]:
        wanted = chain.from_iterable(map(origins, locations))
        found = chain.from_iterable(self._at.get(origin, ()) for origin in dict.fromkeys(wanted))
        return list(dict.fromkeys(islice(found, MAX_NEIGHBOURHOOD)))

    def around(self, seeds: Sequence[Node], focus: Sequence[Node], rings: int = _RINGS) -> View:
        nodes = dict.fromkeys(seed for seed in seeds if seed in self.order)
        for _ in range(rings):
            for node in list(nodes):
                # An op with thousands of operands must not crowd its users out, nor the reverse.
                for other in chain(islice(producers(node), 4), islice(users(node), 4)):
                    if len(nodes) < MAX_NEIGHBOURHOOD and other in self.order:
                        nodes[other] = None
        return View(sorted(nodes, key=self.order.__getitem__), focus)


class Graphs(NamedTuple):
    """A rewrite hands its ops' locations on to the new ones, which ties the two graphs together."""

    before: Graph
    after: Graph

    def whole(self) -> tuple[View, View]:
        return View(list(self.before.order)), View(list(self.after.order))

    def at_rewrite(self, location: LocationAttr) -> tuple[View, View]:
        new = self.after.at([location])
        old = self.before.at([location, *_locations(new)])
        before = self.before.around(old, old)
        return before, self._counterpart(self.after, new, before)

    def at_op(self, op: Operation, causes: Sequence[Operation] = ()) -> tuple[View, View]:
        """Around an op of the graph after."""
        after = self.after.around([op, *causes[:4]], [op])
        twins = [twin for twin in self.before.at([op.location]) if type(twin) is type(op)]
        return self._counterpart(self.before, twins, after), after

    @staticmethod
    def _counterpart(graph: Graph, focus: Sequence[Node], view: View) -> View:
        seeds = [*focus, *graph.at(_locations(view.nodes))][:MAX_NEIGHBOURHOOD]
        return graph.around(seeds, focus, rings=1)

"""Bounds on the elements of an ONNX graph's integer tensors.

A dynamic dimension is taken to be below 2^31, as ATC's own plugins take it.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

from ascend_dialect.dtypes import BOOL, I32
from ascend_tools.atc.graph import Graph, Node

_MAX_DEPTH = 48
_LARGEST_SIZE = int(I32.max)
_FROM_FIRST_INPUT = {
    *("Expand", "Flatten", "Gather", "GatherElements", "GatherND", "Identity"),
    *("Reshape", "Slice", "Split", "Squeeze", "Tile", "Transpose", "Unsqueeze"),
}


class Range(NamedTuple):
    low: float = -math.inf
    high: float = math.inf

    def within(self, low: float, high: float) -> bool:
        return low <= self.low and self.high <= high

    @property
    def reach(self) -> float:
        return max(-self.low, self.high)


def _hull(numbers: Iterable[float]) -> Range:
    listed = list(numbers)
    return Range(min(listed, default=0), max(listed, default=0))


class Ranges:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._known: dict[str, Range] = {}

    def __call__(self, name: str, depth: int = 0) -> Range:
        """Unbounded for what holds no integers."""
        if name not in self._known:
            self._known[name] = self._find(name, depth)
        return self._known[name]

    def _find(self, name: str, depth: int) -> Range:
        dtype, _, array = self.graph.tensor(name)
        if dtype is BOOL:
            return Range(0, 1)
        if not dtype.is_int:
            return Range()
        if array is not None:
            return _hull(array.reshape(-1).tolist())
        whole, node = Range(int(dtype.min), int(dtype.max)), self.graph.makers.get(name)
        if node is None or node.domain or node.is_call or depth > _MAX_DEPTH:
            return whole
        found = self._of_node(node, name, depth + 1)
        return found if found and found.within(*whole) else whole  # Else it may wrap around.

    def _size(self, node: Node, axis: int | None = None) -> int:
        """The most that this axis of the first input may have, or any of its axes."""
        shape = self.graph.operand(node).shape
        sizes = [None] if shape is None else shape if axis is None else [shape[axis]]
        return max((_LARGEST_SIZE if size is None else size for size in sizes), default=0)

    def _of_node(self, node: Node, name: str, depth: int) -> Range | None:
        def of(index: int) -> Range:
            return self(node.input(index), depth)

        match node.op_type:
            case "Shape" | "NonZero" | "ArgMax" | "ArgMin":
                return Range(0, self._size(node))
            case "Size":
                return Range(0, 2**63 - 1)
            case "TopK":
                return of(0) if name == node.outputs[0] else Range(0, self._size(node))
            case "NonMaxSuppression":
                return Range(0, _LARGEST_SIZE)
            case "Cast":
                return of(0)
            case "Concat" | "Max" | "Min":
                return _hull(bound for index in range(len(node.inputs)) for bound in of(index))
            case "Where":
                return _hull([*of(1), *of(2)])
            case "Range":
                return _hull([*of(0), *of(1)])
            case "ConstantOfShape":
                return _hull(node.get("value").reshape(-1).tolist())
            case "Clip" if node.input(1) and node.input(2):
                return _hull([*of(1), *of(2)])
            case "Neg":
                return Range(-of(0).high, -of(0).low)
            case "Abs":
                return Range(0, of(0).reach)
            case "Sign":
                return Range(-1, 1)
            case "Add":
                return _hull(a + b for a, b in product(of(0), of(1)))
            case "Sub":
                return _hull(a - b for a, b in product(of(0), of(1)))
            case "Mul":
                return _hull(a * b for a, b in product(of(0), of(1)))
            case "Div" if min(of(0).low, of(1).low) >= 0:
                return Range(0, of(0).high)
            case "Div":
                return Range(-of(0).reach, of(0).reach)
            case "Mod":
                is_positive = of(0 if node.get("fmod") else 1).low >= 0
                return Range(0 if is_positive else -of(1).reach, of(1).reach)
            case "CumSum":
                axis = self.graph.operand(node, 1).array
                count = self._size(node, None if axis is None else int(axis.item()))
                return _hull([0, of(0).low * count, of(0).high * count])
        return of(0) if node.op_type in _FROM_FIRST_INPUT else None

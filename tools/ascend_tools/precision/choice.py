"""By the estimated damage, the ops that are worth keeping at a price."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from typing import NamedTuple

from xdsl.ir import Block, Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import F16
from ascend_dialect.ir.tensors import tensor_of
from ascend_passes.layouts.kernels import has_kernel, values_of
from ascend_passes.precision.cuts import Network
from ascend_passes.precision.operands import lowered_dtype
from ascend_passes.precision.plan import is_free, plan_for
from ascend_passes.precision.rules import Rules
from ascend_tools.precision.damage import RUINOUS, Rounding
from ascend_tools.precision.runs import Bench

_ALL_MULTIPLY_ADDS, _ALL_ELEMENTS = 20.0, 1.0
"""What these cost in f32, where each op costs 1 over the number of ops."""
_WITHOUT_KERNEL = 20
"""The factor for an op that would leave the AI Core."""
_FREE = 1e-3
"""The factor for an op that only moves data."""
_STEP = 1.5
"""Between one price and the next."""


def lacks_wide_kernel(op: Operation, rules: Rules) -> bool:
    """Whether the target's tables have a kernel for `op` in f16, and none in its own dtype."""
    if rules.target is None:
        return False
    own = [tensor_of(x).dtype for x in values_of(op)]
    lowered = [lowered_dtype(x) for x in values_of(op)]
    now, then = (has_kernel(op, each, rules.target, rules.weights) for each in (own, lowered))
    return now is False and bool(then) and F16 not in own


class Edge(NamedTuple):
    ends: tuple[Hashable, ...]
    """What has to be wide to avoid the rounding, and is not yet: ops, and regions' values."""
    rounding: Rounding


class Chooser:
    def __init__(
        self, bench: Bench, roundings: Sequence[Rounding], fixed: Collection[Operation]
    ) -> None:
        """The ops in `fixed` are kept in any case."""
        self.rules, self.fixed = bench.rules, fixed
        self.candidates = [
            op for op in self.rules.lowerable if op not in fixed and not is_free(op, self.rules)
        ]
        macs, elements = max(bench.multiply_adds.total(), 1), max(bench.elements.total(), 1)
        unit = 1 / max(len(self.candidates), 1)
        self.costs: dict[Hashable, float] = defaultdict(lambda: unit * _FREE)
        for op in self.candidates:
            work = _ALL_MULTIPLY_ADDS * bench.multiply_adds[op] / macs
            work += _ALL_ELEMENTS * bench.elements[op] / elements
            self.costs[op] = unit + work * (
                _WITHOUT_KERNEL if lacks_wide_kernel(op, self.rules) else 1
            )
        self._is_candidate = set(self.candidates)
        self.edges: list[Edge] = []
        for each in roundings:
            user = self._end(each.user) if each.becomes is None else self._maker(each.becomes)
            if ends := tuple(dict.fromkeys(filter(None, (self._maker(each.value), user)))):
                self.edges.append(Edge(ends, each))

    def _end(self, op: Operation) -> Hashable | None:
        if op in self.fixed or op in self.rules.weights.ops or not isinstance(op, ops.TypedOp):
            return None
        return op if op in self._is_candidate or is_free(op, self.rules) else None

    def _maker(self, value: SSAValue) -> Hashable | None:
        while isinstance(owner := value.owner, ops.DependOp):
            value = owner.x
        if not isinstance(owner, Block):
            return value if isinstance(owner, ops.RegionOp) else self._end(owner)
        loop = owner.parent_op()
        return loop.results[owner.args.index(value) - 2] if isinstance(loop, ops.LoopOp) else None

    def at_price(self, price: float) -> frozenset[Operation]:
        """The ops for which the damage that is avoided, less `price` times their cost, is greatest.

        A rounding is avoided only if both its ends are chosen, which makes this a minimum cut.
        """
        network, ends = Network(), dict[Hashable, None]()
        for edge in self.edges:
            network.connect(network.source, edge.ends[0], edge.rounding.damage)
            if len(edge.ends) > 1:
                network.connect(edge.ends[0], edge.ends[1], edge.rounding.damage)
            ends.update(dict.fromkeys(edge.ends))
        for end in ends:
            network.connect(end, network.sink, price * self.costs[end])
        side = network.source_side()
        return frozenset(op for op in self.candidates if op in side)

    def ladder(self, tolerance: float) -> Iterator[frozenset[Operation]]:
        """Ever larger choices, of which the last is all ops."""
        last, price = frozenset[Operation](), 4 * RUINOUS * len(self.candidates)
        while price > 1e-3 * max(tolerance, 1e-6) ** 2:
            if (chosen := self.at_price(price)) > last:
                yield (last := chosen)
            price /= _STEP if price < 1 else _STEP**4
        if len(last) < len(self.candidates):
            yield frozenset(self.candidates)

    def first_likely(self, ladder: Sequence[Collection[Operation]], tolerance: float) -> int:
        """The first rung that is estimated to meet the tolerance."""

        def is_enough(kept: Collection[Operation]) -> bool:
            lowered = self._is_candidate.difference(kept)
            left = sum(e.rounding.damage for e in self.edges if not lowered.isdisjoint(e.ends))
            return math.sqrt(left) <= tolerance

        return bisect_left(ladder, True, key=is_enough)

    def avoided(self, kept: Collection[Operation]) -> dict[Operation, list[Rounding]]:
        """For each kept op, the roundings that would be back if it were lowered."""
        plan = plan_for(self.rules, {*kept, *self.fixed})
        found: dict[Operation, list[Rounding]] = {op: [] for op in self.candidates if op in kept}

        def is_wide(end: Hashable) -> bool:
            if end in self._is_candidate:
                return end in kept
            return (end.results[0] if isinstance(end, Operation) else end) not in plan.narrow

        for ends, rounding in self.edges:
            for end in ends if all(map(is_wide, ends)) else ():
                if isinstance(end, Operation) and end in found:
                    found[end].append(rounding)
        return found

"""The dtype of every value, given the ops that are kept, with the fewest casts.

An op that only moves data gives the same numbers in either dtype, and so does a value that passes
through a region. They are *free*. One that lies between two wide ends stays wide, so that nothing
is rounded on the way. A minimum cut settles the others.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from xdsl.ir import Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import F16, DType
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops.base import operands_in, roles_of
from ascend_dialect.ops.traits import MovesData, NeedsNoKernel, Role, has
from ascend_dialect.targets import Target
from ascend_passes.precision.cuts import Network
from ascend_passes.precision.operands import follows, is_wide
from ascend_passes.precision.rules import Reason, Rules

_WIDE, _NARROW = "wide", "narrow"
_End: TypeAlias = Hashable
"""What makes or reads a value: one of those two, or something free."""


@dataclass
class Plan:
    narrow: set[SSAValue]
    """The wide values that are made in f16."""
    reads: dict[Operation, list[DType | None]]
    """The dtype in which each op takes each operand. None is any."""
    clamped: set[Operation]
    """The ops that have only an f16 kernel, and get it."""
    expanded: list[Operation]
    """Those that have only an f16 kernel, and are kept."""
    huge: set[SSAValue]

    def for_clone(
        self, values: Mapping[SSAValue, SSAValue], ops: Mapping[Operation, Operation]
    ) -> Plan:
        return Plan(
            {values[x] for x in self.narrow},
            {ops[op]: dtypes for op, dtypes in self.reads.items()},
            {ops[op] for op in self.clamped},
            [ops[op] for op in self.expanded],
            {values[x] for x in self.huge},
        )


def _needs_two_casts(op: ops.CastOp, target: Target | None) -> bool:
    """Whether the cast has a kernel as written, and none straight to f16."""
    source, written = tensor_of(op.x).dtype, tensor_of(op.y).dtype
    if target is None or source is F16:
        return False
    as_written, direct = (
        target.has_kernel("Cast", (source, "*"), (to, "*")) for to in (written, F16)
    )
    return as_written and not direct


def is_free(op: Operation, rules: Rules) -> bool:
    """Whether the op's dtype is chosen for the sake of its neighbours."""
    if op in rules.reached or rules.kept.get(op) not in (None, Reason.POSITION, Reason.NORM):
        return False
    if isinstance(op, ops.CastOp):
        return is_wide(op.y)
    is_lookup = bool(operands_in(op, Role.INDEX)) and op.operands[0] in rules.weights
    return has(op, MovesData) and not is_lookup  # A table is a weight like any other.


def _reach(starts: Iterable[_End], edges: Mapping[_End, list[_End]]) -> set[_End]:
    found, pending = set[_End](), list(starts)
    while pending:
        if (end := pending.pop()) not in found and end not in (_WIDE, _NARROW):
            found.add(end)
            pending += edges.get(end, ())
    return found


class _Planner:
    def __init__(self, rules: Rules, keep: Collection[Operation]) -> None:
        self.rules, self.keep = rules, keep
        self.lowered = {op for op in rules.lowerable if op not in keep}
        self.makers: dict[SSAValue, _End] = {}
        self.readers: dict[Operation, list[_End | None]] = {}
        self.unrounded: list[_End] = []
        """The free ends that make a wide value of a weight or an integer."""
        for op in rules.graph:
            if isinstance(op, ops.RegionOp):
                self._add_regions(op)
            elif op not in self.readers:
                self._add(op)

    def _maker(self, value: SSAValue) -> _End:
        return self.makers.get(value, _NARROW if tensor_of(value).dtype is F16 else _WIDE)

    def _add(self, op: Operation) -> None:
        end: _End = _NARROW if op in self.lowered else _WIDE
        is_typed = isinstance(op, ops.TypedOp)
        if is_typed and op not in self.keep and is_free(op, self.rules):
            end = op
        ends: list[_End | None] = [end if low else _WIDE for low in follows(op)]
        if isinstance(op, ops.DependOp):  # No cast may read a variable ahead of the control edge.
            end, ends = self._maker(op.x), [None] * len(ends)
        elif isinstance(op, ops.CastOp):
            if end is not _WIDE and not is_wide(op.x) and tensor_of(op.x).dtype is not F16:
                end = _WIDE if _needs_two_casts(op, self.rules.target) else end
                self.unrounded.append(end)
            if end is _NARROW and tensor_of(op.y).dtype is not F16:
                ends = [None]
            elif end is op and tensor_of(op.x).dtype is F16:
                ends = [op]
        elif has(op, NeedsNoKernel):
            ends = [None if role is Role.TYPE else e for e, role in zip(ends, roles_of(op))]
        self.readers[op] = ends
        self.makers.update((y, end) for y in op.results if is_wide(y))

    def _add_regions(self, op: ops.RegionOp) -> None:
        """A result, the argument that stands for it and all that flows into them are one end."""
        junctions: list[_End] = [
            y if is_wide(y) and op not in self.keep and y not in self.rules.huge else _WIDE
            for y in op.results
        ]
        self.makers.update((y, end) for y, end in zip(op.results, junctions) if is_wide(y))
        if isinstance(op, ops.LoopOp):
            carried = zip(op.carried[1:], junctions)
            self.makers.update((x.argument, end) for x, end in carried if is_wide(x.argument))
        count = len(op.operands)
        takers = [op, *(region.block.last_op for region in op.regions)]
        for taker in filter(None, takers):
            own = junctions[: max(count - 2, 0)] if taker is op else junctions
            self.readers[taker] = [*[_WIDE] * (len(taker.operands) - len(own)), *own]

    def _is_rounded(self, loop: ops.LoopOp, end: _End) -> bool:
        """Whether each trip rounds this carried value, so that its first value may be too."""
        carried = zip(loop.carried[1:], loop.results)
        return any(y is end and self._maker(each.next) is _NARROW for each, y in carried)

    def _wide_ends(self) -> set[Hashable]:
        nets: dict[SSAValue, list[_End]] = defaultdict(list)
        ahead: dict[_End, list[_End]] = defaultdict(list)
        behind: dict[_End, list[_End]] = defaultdict(list)
        for op, ends in self.readers.items():
            for x, end in zip(op.operands, ends):
                if end is not None and (is_wide(x) or end is op):
                    if not (isinstance(op, ops.LoopOp) and self._is_rounded(op, end)):
                        ahead[self._maker(x)].append(end)
                        behind[end].append(self._maker(x))
                    if x not in self.rules.weights:
                        nets[x].append(end)
        between = _reach([*ahead[_WIDE], *self.unrounded], ahead) & _reach(behind[_WIDE], behind)
        network = Network()
        fixed = {_WIDE: network.source, _NARROW: network.sink}
        fixed |= dict.fromkeys(between, network.source)
        for x, ends in nets.items():
            pins = dict.fromkeys(fixed.get(end, end) for end in (self._maker(x), *ends))
            if len(pins) > 1 and not (network.source in pins and network.sink in pins):
                network.connect((x, "in"), (x, "out"), 1)
                for pin in pins:
                    network.connect(pin, (x, "in"))
                    network.connect((x, "out"), pin)
        return network.source_side() | between | {_WIDE}

    def plan(self) -> Plan:
        wide, rules = self._wide_ends(), self.rules

        def dtype(x: SSAValue, end: _End | None) -> DType | None:
            if end is None or not is_wide(x):
                return None
            return tensor_of(x).dtype if end in wide else F16

        return Plan(
            {y for y, end in self.makers.items() if end not in wide},
            {op: [*map(dtype, op.operands, self.readers[op])] for op in rules.graph},
            {op for op in rules.f16_only if op in self.lowered},
            [op for op in rules.lowerable if op in rules.f16_only and op not in self.lowered],
            rules.huge,
        )


def plan_for(rules: Rules, keep: Collection[Operation] = ()) -> Plan:
    """All ops in f16 but for `keep`, and those that the rules keep."""
    return _Planner(rules, keep).plan()

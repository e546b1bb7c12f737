"""What became of a graph's precision, and why: for the messages and for the report."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from ascend_dialect.errors import counted
from ascend_dialect.ir.names import node_name
from ascend_dialect.ops.base import label_of
from ascend_passes.precision.operands import is_wide
from ascend_passes.precision.plan import Plan, is_free
from ascend_passes.precision.rules import Reason, Rules
from ascend_tools.precision.choice import lacks_wide_kernel
from ascend_tools.precision.damage import Rounding
from ascend_tools.precision.runs import Bench, Deviation

LISTED = "it is in the --keep-dtype list"
NOT_RUN = "its function is not simulated"
_MOVES = "it moves data between ops in f32"
_SHOWN_NAMES = 3


class Kept(NamedTuple):
    name: str
    label: str
    reason: str
    is_found: bool
    """Whether the search kept it, and not a rule or the list."""
    cost: str = ""
    """What keeping it costs, if the target has no kernel for that."""

    def __str__(self) -> str:
        return f"{self.name!r} ({self.label}): {self.reason}{self.cost and f'; {self.cost}'}"


class Point(NamedTuple):
    """An op with float results, on the samples."""

    name: str
    label: str
    peak: float
    plain_error: float | None
    """Under `fp16` alone, if a search then kept more."""
    error: float | None
    is_kept: bool


def percent(share: float) -> str:
    """It never rounds to all or nothing."""
    return f"{min(max(share, 0.001), 0.999) if 0 < share < 1 else share:.1%}"


def _figure(error: float) -> str:
    return f"{error:.1e}" if math.isfinite(error) else "not finite"


def reason_from(op: Operation, avoided: Sequence[Rounding], total: float) -> str:
    """Why the search keeps `op`. Each rounding is shared by the two ops at its ends."""
    if not avoided:
        return "the tolerance is not met without it"
    worst = max(avoided, key=lambda each: (each.damage, each.size, each.value.owner is op))
    what = "its result" if worst.value.owner is op else "an operand"
    if worst.kind == "overflow":
        return f"overflow: {what} reaches {worst.size:.3g}, and f16 ends at 65504"
    if worst.kind == "underflow":
        return f"underflow: {what} holds {worst.size:.2g}, and f16 loses digits below 6.1e-05"
    shares = (
        each.damage / (1 if each.value.owner is op and not each.user.results else 2)
        for each in avoided
        if each.kind == "error"
    )
    return f"about {percent(sum(shares) / total)} of the error, most from rounding {what}"


def _cost(op: Operation, rules: Rules, bench: Bench | None) -> str:
    if op in rules.f16_only:
        cost = "its kernel takes only f16, so it is spelled out"
    elif lacks_wide_kernel(op, rules):
        cost = f"{rules.target} has no f32 kernel for it, so it likely runs on AI CPU"
    else:
        return ""
    if bench and (work := bench.multiply_adds[op]):
        cost += f", with {percent(work / bench.multiply_adds.total())} of the multiply-adds"
    return cost


@dataclass
class Account:
    kept: list[Kept] = field(default_factory=list)
    ops: int = 0
    """How many computed in f32 or bf16."""
    f16_share: float | None = None
    """Of the multiply-adds, if they were counted and there are any."""
    points: list[Point] = field(default_factory=list)
    headline: str = ""
    notes: list[str] = field(default_factory=list)
    names: Sequence[str] = ()
    """The list for ATC."""
    wide: set[Operation] = field(default_factory=set)

    @staticmethod
    def of(
        rules: Rules,
        plan: Plan,
        given: Mapping[Operation, str],
        found: Mapping[Operation, str],
        bench: Bench | None,
    ) -> Account:
        """`given` and `found` are the reasons for the ops that no rule keeps."""
        account, lowerable = Account(), set(rules.lowerable)
        for op in rules.graph:
            if op not in lowerable and op not in rules.kept:
                continue
            account.ops += 1
            reason = rules.kept[op].value if op in rules.kept else found.get(op) or given.get(op)
            if is_free(op, rules) and op not in given:
                is_moved = not any(y in plan.narrow for y in filter(is_wide, op.results))
                reason = _MOVES if is_moved and label_of(op) != "cast" else None
            if reason:
                account.wide.add(op)
                cost = _cost(op, rules, bench)
                account.kept.append(
                    Kept(node_name(op) or "", label_of(op), reason, op in found, cost)
                )
        if bench and (total := bench.multiply_adds.total()):
            account.f16_share = 1 - sum(bench.multiply_adds[op] for op in account.wide) / total
        return account

    def plot(self, bench: Bench, plain: Deviation | None, verdict: Deviation) -> None:
        self.points = [
            Point(
                node_name(op) or "",
                label_of(op),
                bench.peaks[op],
                plain and plain.errors.get(op),
                verdict.errors.get(op),
                op in self.wide,
            )
            for op in bench.rules.graph
            if op in bench.peaks
        ]

    def conclude(
        self, plain: Deviation, verdict: Deviation, tolerance: float, samples: str
    ) -> None:
        self.headline = (
            f"the largest error is {_figure(verdict.error)} on {samples}, within {tolerance:g}"
        )
        if plain is not verdict:
            self.headline += f"; under fp16 alone it is {_figure(plain.error)}"
        if verdict.error > tolerance / 2:
            self.notes.append(
                "the error is over half the tolerance, and may exceed it on a device that rounds "
                "at other steps; a smaller --tolerance leaves more room"
            )

    def tally(self) -> str:
        found = sum(each.is_found for each in self.kept)
        text = f"{len(self.kept)} of {counted(self.ops, 'op')} stay in f32"
        text += f", {found} of them because of these inputs" if found else ""
        if self.f16_share is not None:
            text += f"; {percent(self.f16_share)} of the multiply-adds are in f16"
        return text

    def lines(self, in_full: bool) -> Iterator[str]:
        """The ops that rules keep are grouped by reason, unless `in_full`."""
        if self.headline:
            yield from (f"precision: {self.headline}", f"  {self.tally()}")
        elif in_full:
            yield f"precision: {self.tally()}"
        groups: dict[str, list[Kept]] = {}
        for each in self.kept:
            if in_full or each.is_found or (each.cost and self.headline):
                yield f"  {each}"
            elif self.headline:
                groups.setdefault(each.reason, []).append(each)
            elif each.cost and each.reason == LISTED:
                yield f"note: {each}"
        for reason, group in groups.items():
            names = ", ".join(repr(each.name) for each in group[:_SHOWN_NAMES])
            more = len(group) - _SHOWN_NAMES
            yield f"  {names}{f' and {more} more' if more > 0 else ''}: {reason}"


def caveats(bench: Bench, is_random: bool) -> Iterator[str]:
    """What the samples do not show."""
    if is_random:
        yield (
            "the inputs were random, which shows little: f16 fails on the outliers of real data, "
            "such as late positions and large activations; give real samples with --inputs"
        )
    rules = bench.rules
    inner = [op for op in rules.lowerable if not isinstance(op.parent_op(), FuncOp)]
    if idle := [op for op in inner if op not in bench.elements]:
        yield (
            f"{counted(len(idle), 'op')} in branches or loops never ran on these inputs, "
            f"and are lowered unchecked, such as {node_name(idle[0])!r}"
        )
    if opaque := {label_of(op): None for op, why in rules.kept.items() if why is Reason.UNKNOWN}:
        yield f"opaque ops are not simulated in f16, and stay in f32: {', '.join(opaque)}"

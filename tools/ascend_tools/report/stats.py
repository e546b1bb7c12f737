"""The totals of a run: `--stats` prints them, and the report's page is built on them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation
from xdsl.traits import ConstantLike, IsTerminator

from ascend_dialect.ops import ConstOp, OpaqueOp
from ascend_dialect.ops.traits import has
from ascend_dialect.targets import Target
from ascend_passes.engine.log import Log
from ascend_passes.layouts import Conversion, LayoutLog, conversions_in
from ascend_passes.layouts.forms import NOMINAL_SIZE
from ascend_tools.report.fallbacks import fallbacks_in
from ascend_tools.report.memory import Traffic, traffic_of

MAX_TEXT = 300


def printable(text: str) -> str:
    """A model's text, cut to a length, with control characters and stray bytes spelled out."""
    if len(text) > MAX_TEXT:
        text = f"{text[: MAX_TEXT // 2]}…{text[-MAX_TEXT // 2 :]}"
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def kind_of(op: Operation) -> str:
    """What an op is counted as: `add`, or `opaque NonZero`."""
    return f"opaque {op.op_type}" if isinstance(op, OpaqueOp) else op.name.removeprefix("ascend.")


def tally(ops: Iterable[Operation]) -> str:
    """`3 cast, 1 trans_data`."""
    counts = Counter(map(kind_of, ops)).most_common()
    return ", ".join(f"{count:,} {printable(kind)}" for kind, count in counts)


def is_computation(op: Operation) -> bool:
    return not (isinstance(op, ConstOp | ModuleOp | FuncOp) or has(op, IsTerminator, ConstantLike))


class Census(NamedTuple):
    """One graph, before or after."""

    module: ModuleOp
    ops: Counter[str]
    """By kind, without constants."""
    conversions: Sequence[Conversion]
    traffic: Traffic
    """Of all ops, where `bytes` counts only the conversions."""

    @staticmethod
    def of(module: ModuleOp) -> Census:
        ops = Counter(kind_of(op) for op in module.walk() if is_computation(op))
        return Census(module, ops, conversions_in(module), traffic_of(module))

    @property
    def bytes(self) -> int:
        return sum(conversion.bytes for conversion in self.conversions)

    @property
    def is_dynamic(self) -> bool:
        return any(conversion.is_dynamic for conversion in self.conversions)


@dataclass(frozen=True)
class Totals:
    before: Census
    after: Census
    log: Log | None
    """None if no fusion ran."""
    layouts: LayoutLog | None
    target: Target | None
    fallbacks: Sequence[Operation] | None
    """None without a target."""
    unknown: Sequence[Operation]

    @staticmethod
    def of(
        before: ModuleOp,
        after: ModuleOp,
        log: Log | None,
        layouts: LayoutLog | None,
        target: Target | None,
        lowers: bool,
    ) -> Totals:
        """`before` is a clone of the graph from before it was rewritten."""
        fallbacks, unknown = None, ()
        if target is not None:
            fallbacks, unknown = fallbacks_in(after, target, layouts, lowers)
        return Totals(Census.of(before), Census.of(after), log, layouts, target, fallbacks, unknown)

    def op_rows(self) -> list[tuple[str, int, int]]:
        """Each kind of op with its count before and after, the largest change first."""
        old, new = self.before.ops, self.after.ops
        rows = [(kind, old[kind], new[kind]) for kind in old | new]
        return sorted(rows, key=lambda row: (-abs(row[1] - row[2]), -row[2], row[0]))


def _table(head: Sequence[str], rows: Iterable[Sequence[str | int]]) -> str:
    cells = [head, *([printable(str(name)), *(f"{n:,}" for n in row)] for name, *row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells)]
    return "".join(
        "  ".join([name.ljust(widths[0]), *map(str.rjust, row, widths[1:])]) + "\n"
        for name, *row in cells
    )


def _bytes_row(label: str, old: Census | Traffic, new: Census | Traffic) -> tuple[str, int, int]:
    proviso = f", if each ? is {NOMINAL_SIZE}" if old.is_dynamic or new.is_dynamic else ""
    return label + proviso, old.bytes, new.bytes


def _listing(label: str, ops: Sequence[Operation]) -> str:
    return f"{label}: {len(ops):,}{f' ({tally(ops)})' if ops else ''}\n"


def format_written(module: ModuleOp, nodes: Counter[str]) -> str | None:
    """The last line of `--stats`, if the file that was written has not one node for each op."""
    ops = sum(map(is_computation, module.walk()))
    if nodes.total() == ops:
        return None
    listed = ", ".join(f"{count:,} {printable(kind)}" for kind, count in nodes.most_common())
    return f"\nnodes in the written file, for these {ops:,} ops: {nodes.total():,} ({listed})"


def _fusion_table(log: Log) -> str:
    """The fusions that have any rewrites or near misses, the busiest first."""
    fused, missed = log.count("fused"), log.count("missed")
    rows = [(name, fused[name], missed[name]) for name in fused | missed]
    rows.sort(key=lambda row: (-row[1], -row[2], row[0]))
    total = ("total", fused.total(), missed.total())
    return _table(("fusion", "rewrites", "near misses"), [*rows, total])


def format_stats(totals: Totals) -> str:
    """The text of `--stats`."""
    old, new = totals.before, totals.after
    parts = [] if totals.log is None else [_fusion_table(totals.log)]
    total = ("total, without constants", old.ops.total(), new.ops.total())
    parts.append(_table(("op", "before", "after"), [*totals.op_rows(), total]))
    row = _bytes_row("bytes read and written", old.traffic, new.traffic)
    parts.append(_table(("all ops", "before", "after"), [row]))
    count = ("count", len(old.conversions), len(new.conversions))
    rows = [count, _bytes_row("bytes moved", old, new)]
    parts.append(_table(("conversions", "before", "after"), rows))
    if totals.fallbacks is not None:
        parts.append(
            _listing("likely AI CPU fallbacks", totals.fallbacks)
            + _listing("ops with no kernel table", totals.unknown)
        )
    return "\n".join(parts)

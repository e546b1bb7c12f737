"""The page and its sections."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Operation

from ascend_dialect.targets import Target
from ascend_passes.engine.log import Log, Remark
from ascend_passes.layouts import Conversion, LayoutLog
from ascend_passes.layouts.forms import NOMINAL_SIZE
from ascend_passes.pipeline import find_fusion
from ascend_tools.atc.findings import Verdict
from ascend_tools.precision.account import Account
from ascend_tools.report.atc import atc_section
from ascend_tools.report.drawing import FORMATS, arrowhead, format_of, place_of
from ascend_tools.report.excerpts import Graph, Graphs, results_of
from ascend_tools.report.markup import Content, code, h, joined
from ascend_tools.report.parts import (
    MAX_PLACES,
    MAX_ROWS,
    Row,
    chip,
    cut_note,
    grouped,
    moved,
    pair,
    places,
    row_list,
    section,
    size_mark,
    some,
    value_chip,
)
from ascend_tools.report.precision import precision_section
from ascend_tools.report.stats import Census, Totals, kind_of, printable, tally
from ascend_tools.streams.output import replacing

MAX_WHOLE_GRAPH = 250
"""Ops, without constants, in a graph that is drawn whole."""


class _Page:
    def __init__(self, totals: Totals) -> None:
        self.totals, self.log = totals, totals.log or Log()
        self.graphs = Graphs(Graph(totals.before), Graph(totals.after))
        self.is_small = max(totals.before.ops.total(), totals.after.ops.total()) <= MAX_WHOLE_GRAPH
        self.remarks = {
            kind: [remark for remark in self.log.remarks if remark.kind == kind]
            for kind in ("fused", "missed", "warning")
        }

    def cards(self) -> Element:
        totals = self.totals
        old, new = totals.before, totals.after

        def change(measure: Callable[[Census], Content]) -> Content:
            return h("small", measure(old), " → "), measure(new)

        fallbacks = "–" if totals.fallbacks is None else len(totals.fallbacks)
        cards = [
            ("ops", "Ops", change(lambda census: census.ops.total())),
            ("ops", "Bytes read and written", change(lambda census: moved(census.traffic))),
            ("fusions", "Rewrites", len(self.remarks["fused"])),
            ("misses", "Near misses", len(self.remarks["missed"])),
            ("conversions", "Conversions", change(lambda census: len(census.conversions))),
            ("fallbacks", "Likely fallbacks", fallbacks),
        ]
        return h("nav", (h("a", h("span", a), h("b", b), href=f"#{to}") for to, a, b in cards))

    def graph(self) -> Element:
        used = {
            format_of(value)
            for graph in self.graphs
            for node in graph.order
            for value in results_of(node)
        }
        legend = joined(" ", (chip(format, format) for format in FORMATS if format in used))
        key = ". Conversions have a dashed border, and a finding's own ops a thick one."
        lead = "Colour is the format of a result: ", legend, key
        if self.is_small:
            return section("graph", "Graph", lead, pair(*self.graphs.whole()))
        note = (
            f"A graph of more than {MAX_WHOLE_GRAPH} ops is not drawn whole. "
            "Open a row below for the drawing of its neighbourhood."
        )
        return section("graph", "Graph", lead, h("p.empty", note))

    def fusions(self) -> Element:
        def describe(remarks: list[Remark]) -> Row:
            name = remarks[0].fusion
            fusion, forms = find_fusion(name), grouped(remarks, lambda remark: remark.message)
            items = (
                h("li", h("b", len(form), " × "), code(form[0].message), places(form))
                for form in forms[:MAX_PLACES]
            )
            rest = sum(map(len, forms[MAX_PLACES:]))
            return Row(
                len(remarks),
                (h("strong", printable(name)), h("span.places", fusion.rule()) if fusion else None),
                h("ul", items, h("li", f"and {rest:,} more") if rest else None),
                lambda: self.graphs.at_rewrite(forms[0][0].location),
            )

        log = self.log
        busy = grouped(self.remarks["fused"], lambda remark: remark.fusion)
        lead = f"{len(busy)} of the {len(log.fusions)} fusions that ran changed the graph."
        warnings = grouped(self.remarks["warning"], lambda remark: (remark.fusion, remark.message))
        return section(
            "fusions",
            "Fusions",
            lead if log.fusions else "No fusion ran.",
            row_list(busy, describe, "No rewrites."),
            (h("h3", "Warnings"), row_list(warnings, self._reason, "")) if warnings else None,
        )

    def _reason(self, remarks: list[Remark]) -> Row:
        _, fusion, message, location, op = remarks[0]
        is_there = op is not None and op in self.graphs.after.order
        return Row(
            len(remarks),
            (h("strong", printable(fusion)), h("span.reason", printable(message))),
            h("p", places(remarks)),
            lambda: self.graphs.at_op(op) if op and is_there else self.graphs.at_rewrite(location),
        )

    def misses(self) -> Element:
        groups = grouped(self.remarks["missed"], lambda remark: (remark.fusion, remark.message))
        lead = "Where a fusion found its pattern and left it alone, by reason."
        return section("misses", "Near misses", lead, row_list(groups, self._reason, "None."))

    def conversions(self) -> Element:
        census = self.totals.after

        def cause(op: Operation) -> Content:
            if isinstance(op, FuncOp | ReturnOp):
                return f"the graph's {'input' if isinstance(op, FuncOp) else 'output'}"
            place = place_of(op.location)
            return h("span", printable(kind_of(op)), (" ", code(place)) if place else None)

        def describe(conversion: Conversion) -> Row:
            op = conversion.op
            x, y = op.operands[0], op.results[0]
            causes = list(map(cause, conversion.forced_by))
            why = h("span.places", "Forced by ", joined(", ", causes)) if causes else None
            return Row(
                moved(conversion),
                (h("strong", kind_of(op)), " ", value_chip(x), " → ", value_chip(y), why),
                h("p", places([op])),
                lambda: self.graphs.at_op(op),
            )

        lead: list[str] = []
        if census.conversions:
            lead.append(f"{tally(conversion.op for conversion in census.conversions)}. ")
            lead.append(f"They move {size_mark(census)}{census.bytes:,} bytes in each run. ")
        if census.is_dynamic:
            lead.append(f"In sizes marked ≈, each dynamic dimension counts as {NOMINAL_SIZE}. ")
        lead.append("Bytes are a cost model, not a measurement on a device.")
        rows = row_list(census.conversions, describe, "None.", open_first=not self.is_small)
        return section("conversions", "Conversions left", lead, rows)

    def fallbacks(self) -> Element:
        def describe(ops: list[Operation]) -> Row:
            first = ops[0]
            operands, results = (some(v, value_chip, " ") for v in (first.operands, first.results))
            return Row(
                len(ops),
                h("strong", printable(kind_of(first))),
                (h("p", "The first: ", operands, " → ", results), h("p", places(ops))),
                lambda: self.graphs.at_op(first),
            )

        title, fallbacks = "Likely AI CPU fallbacks", self.totals.fallbacks
        if fallbacks is None:
            return section("fallbacks", title, "Not assessed, since the run named no target.")
        lead = (
            "Ops that have no AI Core kernel for their dtypes and formats, in the precision mode "
            "that ATC will use, and ops such as NonZero, whose result's size depends on the data."
        )
        parts = [row_list(grouped(fallbacks, kind_of), describe, "None.")]
        if unknown := self.totals.unknown:
            parts += [
                h("h3", "Ops with no kernel table: ", len(unknown)),
                h("p.lead", "ascend-opt cannot tell where these run, or in which formats."),
                row_list(grouped(unknown, kind_of), describe, ""),
            ]
        return section("fallbacks", title, lead, parts)

    def ops(self) -> Element:
        rows = self.totals.op_rows()
        scale = 100 / max((max(old, new) for _, old, new in rows), default=1)

        def row(label: Content, old: int, new: int, bars: Content = None) -> Element:
            change = f"{new - old:+,}".replace("-", "−") if new != old else ""
            return h(
                "tr", h("th", label), h("td", old), h("td", new), h("td", change), h("td", bars)
            )

        def bars(*counts: int) -> Content:
            return [h("i", style=f"width:{count * scale:.1f}%") for count in counts]

        table = h(
            "table",
            h(
                "thead",
                h("tr", (h("th", each) for each in ("Op", "Before", "After", "Change", ""))),
            ),
            h(
                "tbody",
                (row(code(op), old, new, bars(old, new)) for op, old, new in rows[:MAX_ROWS]),
            ),
            h("tfoot", row("Total", self.totals.before.ops.total(), self.totals.after.ops.total())),
        )
        old, new = self.totals.before.traffic, self.totals.after.traffic
        lead = (
            "Constants are not counted or drawn. In one run, all ops read and write "
            f"{size_mark(old)}{old.bytes:,} bytes before, and {size_mark(new)}{new.bytes:,} after. "
        )
        if old.is_dynamic or new.is_dynamic:
            lead += f"Each dynamic dimension counts as {NOMINAL_SIZE}. "
        lead += "That is a count from shapes, not a measurement on a device."
        return section("ops", "Ops", lead, table, cut_note(len(rows)))


def _subtitle(target: Target | None, layouts: LayoutLog | None) -> str:
    device = "No target" if target is None else f"Target {target.name} ({target.product})"
    if layouts is None:
        return f"{device} · formats as in the model; --assign-layouts chooses the device's"
    return f"{device} · formats assigned{' optimally' if layouts.is_optimal else ''}"


def write_report(
    path: Path, title: str, totals: Totals, atc: Verdict | None, precision: Account | None
) -> None:
    page, target, layouts = _Page(totals), totals.target, totals.layouts
    head = h(
        "head",
        h("meta", charset="utf-8"),
        h("meta", name="viewport", content="width=device-width, initial-scale=1"),
        h(
            "meta",
            http_equiv="Content-Security-Policy",
            content="default-src 'none'; style-src 'unsafe-inline'",
        ),
        h("title", f"{printable(title)} · ascend-opt"),
        h("style", Path(__file__).with_name("style.css").read_text("utf-8")),
    )
    body = h(
        "body",
        arrowhead(),
        h("header", h("h1", printable(title)), h("p.lead", _subtitle(target, layouts))),
        page.cards(),
        (
            h("p.warning", "Note: ", printable(note), ".")
            for each in filter(None, (precision, layouts))
            for note in each.notes
        ),
        atc and atc_section(atc),
        precision and precision_section(precision),
        (page.graph(), page.conversions(), page.fusions(), page.misses()),
        (page.fallbacks(), page.ops()),
    )
    text = tostring(h("html", head, body, lang="en"), "unicode", method="html")
    with replacing(path) as file:
        file.write(f"<!doctype html>\n{text}\n".encode())

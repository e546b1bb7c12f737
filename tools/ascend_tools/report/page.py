"""The page's sections, and how much of a large graph each of them shows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar
from xml.etree.ElementTree import Element, tostring

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import ReturnOp
from xdsl.ir import Operation

from ascend_dialect.targets import Target
from ascend_passes.log import Log, Remark
from ascend_passes.pipeline import find_fusion
from ascend_tools.output import replacing
from ascend_tools.report.drawing import (
    FORMATS,
    arrowhead,
    describe_value,
    draw,
    format_of,
    place_of,
)
from ascend_tools.report.markup import Content, code, h, joined
from ascend_tools.report.views import Graph, Graphs, View
from ascend_tools.stats import Census, Totals, kind_of, printable

if TYPE_CHECKING:
    from ascend_passes.layouts import Conversion, LayoutLog

MAX_WHOLE_GRAPH = 250
"""Ops, without constants, in a graph that is drawn whole."""
MAX_ROWS = 200
MAX_DRAWN_ROWS = 30
MAX_PLACES = 8

_T = TypeVar("_T")


class _Finding(NamedTuple):
    figure: Content
    """What the list is ranked by."""
    headline: Content
    detail: Content
    views: Callable[[], tuple[View, View]]


def _size(count: int) -> str:
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if count >= scale:
            return f"{count / scale:,.1f} {unit}"
    return f"{count} B"


def _groups(items: Iterable[_T], key: Callable[[_T], Hashable]) -> list[list[_T]]:
    """The largest group first."""
    groups: dict[Hashable, list[_T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return sorted(groups.values(), key=len, reverse=True)


def _some(items: Sequence[_T], show: Callable[[_T], Content], separator: str = ", ") -> Content:
    rest = len(items) - MAX_PLACES
    return joined(separator, map(show, items[:MAX_PLACES])), f" and {rest:,} more" * (rest > 0)


def _places(items: Sequence[Remark] | Sequence[Operation]) -> Content:
    def show(item: Remark | Operation) -> Content:
        return code(place_of(item.location) or "an unnamed op")

    return h("span.places", "At ", _some(items, show))


def _pair(before: View, after: View) -> Element:
    def pane(label: str, view: View) -> Element:
        drawing = draw(view) if view.nodes else h("p.note", "Nothing here can be traced to it.")
        if drawing is None:
            drawing = h("p.note", "Too many of its edges skip rows for it to be drawn.")
        return h("figure", h("figcaption", label), h("div", drawing, tabindex=0))

    return h("div.pair", pane("Before", before), pane("After", after))


def _cut(count: int) -> Content:
    return h("p.note", f"The first {MAX_ROWS} of {count:,} rows.") if count > MAX_ROWS else None


def _findings(items: Sequence[_T], describe: Callable[[_T], _Finding], none: str) -> Content:
    if not items:
        return h("p.empty", none)
    rows: list[Element] = []
    for index, finding in enumerate(map(describe, items[:MAX_ROWS])):
        summary = h("summary", h("b", finding.figure), h("span", finding.headline))
        drawing = _pair(*finding.views()) if index < MAX_DRAWN_ROWS else None
        rows.append(h("details", summary, h("div.body", finding.detail, drawing)))
    note = f"The first {MAX_DRAWN_ROWS} rows have a drawing."
    return (
        h("div.list", rows),
        _cut(len(items)),
        h("p.note", note) if len(items) > MAX_DRAWN_ROWS else None,
    )


def _chip(format: str, text: str) -> Element:
    return h(f"span.chip.{format}", text)


def _signature(op: Operation) -> Content:
    operands, results = (
        _some(values, lambda value: _chip(format_of(value), describe_value(value)), " ")
        for values in (op.operands, op.results)
    )
    return operands, " → ", results


def _section(anchor: str, title: str, lead: Content, *content: Content) -> Element:
    return h("section", h("h2", title), h("p.lead", lead), content, id=anchor)


class _Page:
    def __init__(self, totals: Totals, graphs: Graphs) -> None:
        self.totals = totals
        self.graphs = graphs
        self.remarks = {
            kind: [remark for remark in totals.log.remarks if remark.kind == kind]
            for kind in ("fused", "missed", "warning")
        }

    def cards(self) -> Element:
        totals = self.totals
        old, new = totals.before, totals.after

        def change(measure: Callable[[Census], Content]) -> Content:
            return h("small", measure(old), " → "), measure(new)

        def moved(census: Census) -> Content:
            size = _size(census.bytes) + "+" * bool(census.dynamic)
            return h("span", size, title=f"{census.bytes:,} bytes")

        fallbacks = "–" if totals.fallbacks is None else len(totals.fallbacks)
        cards = [
            ("ops", "Ops", change(lambda census: census.ops.total())),
            ("fusions", "Rewrites", len(self.remarks["fused"])),
            ("misses", "Near misses", len(self.remarks["missed"])),
            ("conversions", "Conversions", change(lambda census: len(census.conversions))),
            ("conversions", "Bytes moved", change(moved)),
            ("fallbacks", "Likely fallbacks", fallbacks),
        ]
        return h("nav", (h("a", h("span", a), h("b", b), href=f"#{to}") for to, a, b in cards))

    def graph(self) -> Element:
        used = {
            format_of(value)
            for graph in self.graphs
            for node in graph.order
            for value in (node.results if isinstance(node, Operation) else [node])
        }
        legend = joined(" ", (_chip(format, format) for format in FORMATS if format in used))
        lead = "Colour is the format of a result: ", legend, ". Conversions have a dashed border."
        if max(self.totals.before.ops.total(), self.totals.after.ops.total()) <= MAX_WHOLE_GRAPH:
            return _section("graph", "Graph", lead, _pair(*self.graphs.whole()))
        note = (
            f"A graph of more than {MAX_WHOLE_GRAPH} ops is not drawn whole. "
            "Open a row below for the drawing of its neighbourhood."
        )
        return _section("graph", "Graph", lead, h("p.empty", note))

    def fusions(self) -> Element:
        def describe(remarks: list[Remark]) -> _Finding:
            name = remarks[0].fusion
            fusion, forms = find_fusion(name), _groups(remarks, lambda remark: remark.message)
            items = (
                h("li", h("b", len(form), " × "), code(form[0].message), _places(form))
                for form in forms[:MAX_PLACES]
            )
            rest = sum(map(len, forms[MAX_PLACES:]))
            return _Finding(
                len(remarks),
                (h("strong", printable(name)), h("span.places", fusion.rule()) if fusion else None),
                h("ul", items, h("li", f"and {rest:,} more") if rest else None),
                lambda: self.graphs.at_rewrite(forms[0][0].location),
            )

        log = self.totals.log
        busy = _groups(self.remarks["fused"], lambda remark: remark.fusion)
        lead = f"{len(busy)} of the {len(log.fusions)} fusions that ran changed the graph."
        warnings = _groups(self.remarks["warning"], lambda remark: (remark.fusion, remark.message))
        return _section(
            "fusions",
            "Fusions",
            lead if log.fusions else "No fusion ran.",
            _findings(busy, describe, "No rewrites."),
            (h("h3", "Warnings"), _findings(warnings, self._reason, "")) if warnings else None,
        )

    def _reason(self, remarks: list[Remark]) -> _Finding:
        _, fusion, message, location, op = remarks[0]
        is_there = op is not None and op in self.graphs.after.order
        return _Finding(
            len(remarks),
            (h("strong", printable(fusion)), h("span.reason", printable(message))),
            h("p", _places(remarks)),
            lambda: self.graphs.at_op(op) if op and is_there else self.graphs.at_rewrite(location),
        )

    def misses(self) -> Element:
        groups = _groups(self.remarks["missed"], lambda remark: (remark.fusion, remark.message))
        lead = "Where a fusion found its pattern and left it alone, by reason."
        return _section("misses", "Near misses", lead, _findings(groups, self._reason, "None."))

    def conversions(self) -> Element:
        census = self.totals.after

        def cause(op: Operation) -> Content:
            if isinstance(op, ReturnOp):
                return "the graph's output"
            place = place_of(op.location)
            return printable(kind_of(op)), (" ", code(place)) if place else None

        def describe(conversion: Conversion) -> _Finding:
            op, size, causes = conversion.op, conversion.bytes, conversion.forced_by
            ends = (_chip(format_of(v), describe_value(v)) for v in (op.operands[0], op.results[0]))
            why = ("Forced by ", _some(causes, cause)) if causes else "The model asks for it."
            return _Finding(
                "dynamic" if size is None else h("span", _size(size), title=f"{size:,} bytes"),
                (h("strong", kind_of(op)), " ", joined(" → ", ends), h("span.places", why)),
                h("p", _places([op])),
                lambda: self.graphs.at_op(op, causes),
            )

        kinds = Counter(kind_of(conversion.op) for conversion in census.conversions).most_common()
        lead = [
            f"{', '.join(f'{count:,} {kind}' for kind, count in kinds)}. " if kinds else "",
            f"They move {census.bytes:,} bytes in each run. " if census.bytes else "",
            f"That leaves out {census.dynamic:,} of dynamic size; --input-shape fixes those. "
            * bool(census.dynamic),
            "Bytes are a cost model, not a measurement on a device.",
        ]
        rows = _findings(census.conversions, describe, "None.")
        return _section("conversions", "Conversions left", lead, rows)

    def fallbacks(self) -> Element:
        def describe(ops: list[Operation]) -> _Finding:
            return _Finding(
                len(ops),
                h("strong", printable(kind_of(ops[0]))),
                (h("p", "The first: ", _signature(ops[0])), h("p", _places(ops))),
                lambda: self.graphs.at_op(ops[0]),
            )

        title, fallbacks = "Likely AI CPU fallbacks", self.totals.fallbacks
        if fallbacks is None:
            return _section("fallbacks", title, "Not assessed, since the run named no target.")
        unknown = self.totals.unknown
        return _section(
            "fallbacks",
            title,
            "Ops whose AI Core kernel table has no row for their dtypes and formats.",
            _findings(_groups(fallbacks, kind_of), describe, "None."),
            h("h3", f"Ops with no kernel table ({len(unknown):,})"),
            h("p.lead", "The public sources do not say where these run, or in which formats."),
            _findings(_groups(unknown, kind_of), describe, "None."),
        )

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
        return _section("ops", "Ops", "Constants are not counted or drawn.", table, _cut(len(rows)))


def _subtitle(target: Target | None, layouts: LayoutLog | None) -> str:
    chip = "No target" if target is None else f"Target {target.name} ({target.product})"
    if layouts is None:
        return f"{chip} · formats as in the model; --assign-layouts chooses the device's"
    return f"{chip} · formats assigned, {'at' if layouts.is_optimal else 'maybe not at'} least cost"


def write_report(
    path: Path,
    before: ModuleOp,
    after: ModuleOp,
    log: Log | None,
    layouts: LayoutLog | None,
    target: Target | None,
    title: str,
) -> None:
    """Write the page. `before` is a clone of the graph from before it was rewritten."""
    page = _Page(
        Totals.of(before, after, log, layouts, target), Graphs(Graph(before), Graph(after))
    )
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
        (h("p.warning", printable(note)) for note in (layouts.notes if layouts else ())),
        (page.graph(), page.conversions(), page.fusions(), page.misses()),
        (page.fallbacks(), page.ops()),
    )
    text = tostring(h("html", head, body, lang="en"), "unicode", method="html")
    with replacing(Path(path)) as file:
        file.write(f"<!doctype html>\n{text}\n".encode())

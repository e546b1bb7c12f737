"""What the page's sections are made of, and the caps that keep it small for any graph."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple, TypeVar
from xml.etree.ElementTree import Element

from xdsl.ir import Operation, SSAValue

from ascend_passes.engine.log import Remark
from ascend_passes.layouts import Conversion
from ascend_tools.report.drawing import describe_value, draw, format_of, place_of
from ascend_tools.report.excerpts import View
from ascend_tools.report.markup import Content, code, h, joined
from ascend_tools.report.memory import Traffic
from ascend_tools.report.stats import Census

MAX_ROWS = 200
MAX_PLACES = 8
_UNFOLDED_ROWS = 10

_T = TypeVar("_T")


class Row(NamedTuple):
    figure: Content
    """What the list is ranked by."""
    headline: Content
    detail: Content
    views: Callable[[], tuple[View, View]]


def _short_size(count: int) -> str:
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if count >= scale:
            return f"{count / scale:,.1f} {unit}"
    return f"{count} B"


def size_mark(item: Conversion | Census | Traffic) -> str:
    return "≈" if item.is_dynamic else ""


def moved(item: Conversion | Census | Traffic) -> Element:
    size = size_mark(item) + _short_size(item.bytes)
    return h("span", size, title=f"{item.bytes:,} bytes")


def grouped(items: Iterable[_T], key: Callable[[_T], Hashable]) -> list[list[_T]]:
    """The largest group first."""
    groups: dict[Hashable, list[_T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return sorted(groups.values(), key=len, reverse=True)


def some(items: Sequence[_T], show: Callable[[_T], Content], separator: str = ", ") -> Content:
    rest = len(items) - MAX_PLACES
    more = f" and {rest:,} more" if rest > 0 else ""
    return joined(separator, map(show, items[:MAX_PLACES])), more


def places(items: Sequence[Remark] | Sequence[Operation]) -> Content:
    def show(item: Remark | Operation) -> Content:
        return code(place_of(item.location) or "an unnamed op")

    is_named = any(place_of(item.location) for item in items[:MAX_PLACES])
    return h("span.places", "At ", some(items, show)) if is_named else None


def pair(before: View, after: View) -> Content:
    def pane(label: str, view: View) -> Element:
        drawing = draw(view) if view.nodes else h("p.note", "No op nearby has a counterpart here.")
        if drawing is None:
            drawing = h("p.note", "Too many of its edges skip rows for it to be drawn.")
        return h("figure", h("figcaption", label), h("div", drawing, tabindex=0))

    if not (before.nodes or after.nodes):
        return None
    return h("div.pair", pane("Before", before), pane("After", after))


def cut_note(count: int) -> Content:
    return h("p.note", f"The first {MAX_ROWS} of {count:,} rows.") if count > MAX_ROWS else None


def row_list(
    items: Sequence[_T], describe: Callable[[_T], Row], none: str, open_first: bool = False
) -> Content:
    if not items:
        return h("p.empty", none)
    rows = [
        h(
            "details",
            h("summary", h("b", row.figure), h("span", row.headline)),
            h("div.body", row.detail, pair(*row.views())),
        )
        for row in map(describe, items[:MAX_ROWS])
    ]
    if open_first:
        rows[0].set("open", "")
    if len(rest := rows[_UNFOLDED_ROWS:]) > 2:
        rows[_UNFOLDED_ROWS:] = [
            h("details.rest", h("summary", h("span", len(rest), " more")), rest)
        ]
    return h("div.list", rows), cut_note(len(items))


def chip(format: str, text: str) -> Element:
    return h(f"span.chip.{format}", text)


def value_chip(value: SSAValue) -> Element:
    return chip(format_of(value), describe_value(value))


def section(anchor: str, title: str, lead: Content, *content: Content) -> Element:
    return h("section", h("h2", title), h("p.lead", lead), content, id=anchor)

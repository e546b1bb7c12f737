"""What the page's sections are made of, and the caps that keep it small for any graph."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple, TypeVar
from xml.etree.ElementTree import Element

from xdsl.ir import Operation, SSAValue

from ascend_passes.log import Remark
from ascend_tools.report.drawing import describe_value, draw, format_of, place_of
from ascend_tools.report.markup import Content, code, h, joined
from ascend_tools.report.views import View

MAX_ROWS = 200
MAX_DRAWN_ROWS = 30
MAX_PLACES = 8

_T = TypeVar("_T")


class Finding(NamedTuple):
    figure: Content
    """What the list is ranked by."""
    headline: Content
    detail: Content
    views: Callable[[], tuple[View, View]]


def short_size(count: int) -> str:
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if count >= scale:
            return f"{count / scale:,.1f} {unit}"
    return f"{count} B"


def grouped(items: Iterable[_T], key: Callable[[_T], Hashable]) -> list[list[_T]]:
    """The largest group first."""
    groups: dict[Hashable, list[_T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return sorted(groups.values(), key=len, reverse=True)


def some(items: Sequence[_T], show: Callable[[_T], Content], separator: str = ", ") -> Content:
    rest = len(items) - MAX_PLACES
    return joined(separator, map(show, items[:MAX_PLACES])), f" and {rest:,} more" * (rest > 0)


def places(items: Sequence[Remark] | Sequence[Operation]) -> Content:
    def show(item: Remark | Operation) -> Content:
        return code(place_of(item.location) or "an unnamed op")

    return h("span.places", "At ", some(items, show))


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


def findings(items: Sequence[_T], describe: Callable[[_T], Finding], none: str) -> Content:
    if not items:
        return h("p.empty", none)
    rows: list[Element] = []
    for index, finding in enumerate(map(describe, items[:MAX_ROWS])):
        summary = h("summary", h("b", finding.figure), h("span", finding.headline))
        drawing = pair(*finding.views()) if index < MAX_DRAWN_ROWS else None
        rows.append(h("details", summary, h("div.body", finding.detail, drawing)))
    note = f"The first {MAX_DRAWN_ROWS} rows have a drawing."
    return (
        h("div.list", rows),
        cut_note(len(items)),
        h("p.note", note) if len(items) > MAX_DRAWN_ROWS else None,
    )


def chip(format: str, text: str) -> Element:
    return h(f"span.chip.{format}", text)


def value_chip(value: SSAValue) -> Element:
    return chip(format_of(value), describe_value(value))


def section(anchor: str, title: str, lead: Content, *content: Content) -> Element:
    return h("section", h("h2", title), h("p.lead", lead), content, id=anchor)

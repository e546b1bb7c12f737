"""The page's section on precision: range and error along the graph, and the ops that stay wide."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from xml.etree.ElementTree import Element

from ascend_dialect.dtypes import F16
from ascend_passes.precision.ranges import SMALLEST_NORMAL
from ascend_tools.precision.account import Account, Point
from ascend_tools.report.markup import Content, code, h
from ascend_tools.report.parts import MAX_ROWS, cut_note, section
from ascend_tools.report.stats import printable

_LEFT, _WIDTH, _TOP, _HEIGHT = 60, 960, 12, 170
_MAX_COLUMNS = 320
"""A larger graph has several ops in a column, which shows the worst of them."""
_DECADES = 12

_Column = Sequence[Point]
_Measure = Callable[[Point], float | None]


def _worst(column: _Column, measure: _Measure) -> float | None:
    return max((x for x in map(measure, column) if x is not None), default=None)


class _Chart:
    """A logarithmic axis over the columns. What is beyond it, or not finite, is on its edge."""

    def __init__(self, columns: Sequence[_Column], low: float, high: float) -> None:
        self.columns, self.step = columns, _WIDTH / len(columns)
        self.low = max(math.floor(math.log10(low)), -_DECADES)
        self.high = min(math.ceil(math.log10(high)), _DECADES)

    def y(self, value: float) -> float:
        power = min(max(math.log10(value), self.low), self.high) if value else self.low
        return round(_TOP + _HEIGHT * (self.high - power) / (self.high - self.low), 1)

    def _across(self, kind: str, value: float) -> Element:
        return h(f"path.{kind}", d=f"M{_LEFT} {self.y(value)}h{_WIDTH}")

    def limit(self, value: float, label: str) -> Content:
        text = h("text.mark", label, x=_LEFT + _WIDTH - 4, y=self.y(value) - 4)
        return self._across("limit", value), text

    def line(self, kind: str, measure: _Measure) -> Element:
        values = ((i, _worst(column, measure)) for i, column in enumerate(self.columns))
        places = (
            f"{_LEFT + (i + 0.5) * self.step:.1f} {self.y(x)}" for i, x in values if x is not None
        )
        return h(
            f"path.{kind}", d="".join(f"{'L' if i else 'M'}{p}h0" for i, p in enumerate(places))
        )

    def _bands(self) -> Iterator[Element]:
        for index, column in enumerate(self.columns):
            kind = "kept" if any(each.is_kept for each in column) else "band"
            place = {"x": round(_LEFT + index * self.step, 2), "width": round(self.step, 2)}
            yield h(f"rect.{kind}", h("title", _describe(column)), y=_TOP, height=_HEIGHT, **place)

    def figure(self, caption: Content, label: str, *content: Content) -> Element:
        powers = range(self.high, self.low - 1, -math.ceil((self.high - self.low) / 7))
        grid = (
            (self._across("grid", 10.0**n), h("text", f"1e{n}", x=_LEFT - 8, y=self.y(10.0**n) + 4))
            for n in powers
        )
        box = f"0 0 {_LEFT + _WIDTH + 10} {_HEIGHT + 2 * _TOP}"
        svg = h("svg.plot", self._bands(), grid, content, viewBox=box, role="img", aria_label=label)
        return h("figure", h("figcaption", caption), h("div", svg))


def _describe(column: _Column) -> str:
    point = max(column, key=lambda each: each.plain_error or each.error or 0)
    text = f"{printable(point.name)} ({point.label}): largest value {point.peak:.3g}"
    errors = (("error", point.error), ("under fp16 alone", point.plain_error))
    text += "".join(f", {label} {x:.1e}" for label, x in errors if x is not None)
    return text + (f", and {len(column) - 1} more ops" if len(column) > 1 else "")


def _plots(points: Sequence[Point]) -> Content:
    size = math.ceil(len(points) / _MAX_COLUMNS)
    columns = [points[start : start + size] for start in range(0, len(points), size)]
    peaks = [each.peak for each in points if each.peak]
    ranges = _Chart(columns, min([1e-5, *peaks]), max([1e6, *peaks]))
    errors = _Chart(columns, 1e-6, 10)
    has_plain = any(each.plain_error is not None for each in points)
    key = (": ", h("b.plain", "under fp16 alone"), " and ", h("b.final", "as written"))
    return (
        errors.figure(
            (
                "Error of each op's result, relative to its largest value",
                key if has_plain else None,
            ),
            "Error along the graph",
            errors.line("plain", lambda each: each.plain_error) if has_plain else None,
            errors.line("final", lambda each: each.error),
        ),
        ranges.figure(
            "Largest value of each op's result, in f32",
            "Range along the graph",
            ranges.limit(F16.max, "f16 overflows"),
            ranges.limit(SMALLEST_NORMAL, "f16 loses digits"),
            ranges.line("final", lambda each: each.peak),
        ),
        h(
            "p.note",
            "Ops run from left to right, and shaded ones stay in f32. Point at one for its name. "
            "The errors of inner tensors are estimated from a few thousand elements each.",
        ),
    )


def precision_section(account: Account) -> Element:
    lead = f"{account.tally()}."
    if headline := account.headline:
        lead = f"{headline[0].upper()}{headline[1:]}. {lead}"
    kept = sorted(account.kept, key=lambda each: not each.is_found)
    rows = (
        h(
            "tr",
            h("th", code(each.name)),
            h("td", code(each.label)),
            h("td", each.reason, each.cost and f"; {each.cost}"),
        )
        for each in kept[:MAX_ROWS]
    )
    head = h("thead", h("tr", (h("th", each) for each in ("Node", "Op", "Why it stays in f32"))))
    hint = "Add --check-numerics for a plot of range and error along the graph."
    return section(
        "precision",
        "Precision",
        lead,
        _plots(account.points) if account.points else h("p.note", hint),
        (h("table", head, h("tbody", rows)), cut_note(len(kept))) if kept else None,
    )

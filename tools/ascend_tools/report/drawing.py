"""A view of a graph as inline SVG, coloured by format. graphlay places boxes and routes arrows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple
from unicodedata import east_asian_width
from xml.etree.ElementTree import Element

import graphlay
from xdsl.dialects.builtin import LocationAttr, NameLoc
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import BlockArgument, Operation, SSAValue

from ascend_dialect.dtypes import OPAQUE
from ascend_dialect.formats import BLOCKED, NAMED
from ascend_dialect.ir.names import describe_location, input_ports, output_ports, read_name
from ascend_dialect.ir.tensors import layout_of, tensor_of
from ascend_dialect.ops import DependOp
from ascend_tools.report.excerpts import Node, View, origins, producers, source, users
from ascend_tools.report.markup import h
from ascend_tools.report.stats import kind_of, printable

FORMATS = ("ND", *NAMED, *BLOCKED)
"""Each is a class in the style sheet."""

_CELL, _LINE, _MAX_CELLS, _MARGIN = 6.7, 14, 30, 10
_LAYOUT = {
    "direction": "topbottom",
    "effort": "fast",
    "spacing": {"layer_gap": 20, "node_gap": 18, "dummy_gap": 12, "stub": 8, "isolated_gap": 18},
    "limits": {"max_dummies": 3000},  # The time grows quickly with edges that skip many rows.
}


def format_of(value: SSAValue) -> str:
    return layout_of(value).format


def describe_value(value: SSAValue) -> str:
    """The dtype, the origin shape and the storage format."""
    tensor = tensor_of(value)
    if tensor.dtype is OPAQUE:
        return "unmodelled type"
    shape = "any rank" if tensor.shape is None else "×".join(map(str, tensor.shape)) or "scalar"
    return f"{tensor.dtype} {shape} {tensor.layout.format}"


def place_of(location: LocationAttr) -> str | None:
    """The model's name for an op, or else its line."""
    first = next(iter(origins(location)), None)
    return read_name(first.desc) if isinstance(first, NameLoc) else describe_location(location)


def _cells(text: str) -> int:
    return sum(2 if east_asian_width(each) in "WF" else 1 for each in text)


def _fitted(text: str) -> str:
    """The end of a long name tells more than its start."""
    text = printable(text)
    if _cells(text) <= _MAX_CELLS:
        return text
    text = text[-_MAX_CELLS:]
    while _cells(text) >= _MAX_CELLS:
        text = text[1:]
    return "…" + text


class _Box(NamedTuple):
    classes: str
    lines: Sequence[str]
    tooltip: str = ""

    @property
    def size(self) -> tuple[int, int]:
        if not self.tooltip:
            return 24, _LINE
        return 2 * round(max(map(_cells, self.lines)) * _CELL / 2) + 24, len(self.lines) * _LINE + 8


_ELLIPSIS = _Box("more", ["···"])


def _values(label: str, values: Sequence[SSAValue]) -> Iterator[str]:
    for value in values[:6]:
        yield f"{label}: {describe_value(value)}{', constant' if source(value) is None else ''}"
    if len(values) > 6:
        yield f"{label}: {len(values) - 6:,} more"


def _box(node: Node, view: View) -> _Box:
    if isinstance(node, BlockArgument):
        func, name = node.block.parent_op(), None
        if isinstance(func, FuncOp) and node.block is func.body.first_block:
            name = input_ports(func)[node.index].name
        shape, kind, inputs, outputs = "port", "input", (), [node]
    elif isinstance(node, ReturnOp):
        func = node.parent_op()
        assert isinstance(func, FuncOp)
        name = ", ".join(port.name for port in output_ports(func))
        shape, kind, inputs, outputs = "port", "output", (), node.operands
    else:
        shape = "conversion" if node in view.conversions else ""
        name, kind = place_of(node.location), kind_of(node)
        inputs, outputs = node.operands, node.results
    lines = [kind, *map(describe_value, outputs[:1]), *filter(None, [name])]
    tooltip = [kind, *filter(None, [name]), *_values("in", inputs), *_values("out", outputs)]
    format = format_of(outputs[0]) if outputs else "ND"
    return _Box(
        f"{format}.{shape}.{'focus' if node in view.focus else ''}",
        list(map(_fitted, lines)),
        "\n".join(map(printable, tooltip)),
    )


def _draw_box(box: _Box, x: float, y: float) -> Element:
    width, height = box.size
    top = -height / 2 + (_LINE + 1 if box.tooltip else _LINE - 3)
    frame = [
        h("title", box.tooltip),
        h("rect", x=-width / 2, y=-height / 2, width=width, height=height),
    ]
    return h(
        f"g.{box.classes}",
        frame if box.tooltip else None,
        (h("text", line, y=top + row * _LINE) for row, line in enumerate(box.lines)),
        transform=f"translate({x:.0f} {y:.0f})",
    )


def _arrows(view: View) -> tuple[list[_Box], dict[tuple[int, int], str]]:
    """The boxes, and the classes of the arrow from each to each."""
    index = {node: i for i, node in enumerate(view.nodes)}
    boxes = [_box(node, view) for node in view.nodes]
    arrows: dict[tuple[int, int], str] = {}
    for node, i in index.items():
        for slot, value in enumerate(node.operands if isinstance(node, Operation) else ()):
            if (start := source(value)) is not None and start in index:
                style = ".order" if slot and isinstance(node, DependOp) else ""
                arrows.setdefault((index[start], i), format_of(value) + style)
        for others, is_above in ((producers(node), True), (users(node), False)):
            if any(other not in index for other in islice(others, 1000)):
                arrows[(len(boxes), i) if is_above else (i, len(boxes))] = "cut"
                boxes.append(_ELLIPSIS)
    return boxes, arrows


def draw(view: View) -> Element | None:
    """The drawing, or None for a graph that is too tangled to lay out in good time."""
    boxes, arrows = _arrows(view)
    graph = graphlay.Graph()
    for box in boxes:
        graph.node(width=box.size[0], height=box.size[1])
    for start, end in arrows:
        graph.edge(start, end)
    try:
        layout = graphlay.layout(graph, options=_LAYOUT)
    except graphlay.GraphlayError:
        return None
    low, high = layout.bounds["min"], layout.bounds["max"]
    width, height = (round(high[axis] - low[axis]) + 2 * _MARGIN for axis in "xy")
    paths = (
        " ".join(f"{p['x']:.0f},{p['y']:.0f}" for p in edge["points"]) for edge in layout.edges
    )
    return h(
        "svg",
        (h(f"polyline.{classes}", points=path) for classes, path in zip(arrows.values(), paths)),
        (_draw_box(box, *centre) for box, centre in zip(boxes, layout.positions().values())),
        viewBox=f"{low['x'] - _MARGIN:.0f} {low['y'] - _MARGIN:.0f} {width} {height}",
        # A wide drawing shrinks to its pane while it stays legible, and then scrolls.
        style=f"max-width:{width}px;min-width:{width * 3 // 4}px",
    )


def arrowhead() -> Element:
    """The marker that all drawings share."""
    tip = h("path", d="M0 0 6 3 0 6z")
    marker = h("marker", tip, id="tip", refX=6, refY=3, markerWidth=6, markerHeight=6)
    marker.attrib |= {"orient": "auto", "markerUnits": "userSpaceOnUse"}
    return h("svg.defs", marker, aria_hidden="true")

"""Building the page as a tree, in which a model's names can only ever be text."""

from collections.abc import Iterable
from typing import TypeAlias
from xml.etree.ElementTree import Element

from ascend_tools.report.stats import printable

Content: TypeAlias = "Element | str | int | Iterable[Content] | None"


def h(selector: str, *content: Content, **attributes: str | float) -> Element:
    """`h("td.number", 3)` is `<td class="number">3</td>`. An attribute's `_` stands for `-`."""
    tag, *classes = selector.split(".")
    element = Element(tag, {"class": " ".join(filter(None, classes))} if any(classes) else {})
    for name, value in attributes.items():
        element.set(name.replace("_", "-"), value if isinstance(value, str) else f"{value:g}")
    _append(element, content)
    return element


def _append(parent: Element, content: Content) -> None:
    if isinstance(content, Element):
        parent.append(content)
    elif isinstance(content, str | int):
        text = content if isinstance(content, str) else f"{content:,}"
        if len(parent):
            parent[-1].tail = (parent[-1].tail or "") + text
        else:
            parent.text = (parent.text or "") + text
    elif content is not None:
        for each in content:
            _append(parent, each)


def code(text: str) -> Element:
    """Text that comes from the model."""
    return h("code", printable(text))


def joined(separator: str, items: Iterable[Content]) -> list[Content]:
    return [part for item in items for part in (separator, item)][1:]

"""What the user wants changed, from the flags' syntax or from Python values."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from ascend_dialect.errors import punctuation_hint
from ascend_tools.streams.diagnostics import UsageError

InputShapes: TypeAlias = Mapping[str, Sequence[int | None]]

_SHAPE = "name:1,3,224,224"
_DIMENSION = re.compile(r"([0-9]{1,18})|-1|[0-9]{1,18}\s*~\s*[0-9]{1,18}")
_SEPARATOR = re.compile(r";|(?<![,:\s])[^\S\r\n]*+[\r\n]\s*+(?![,:])")
"""A line end counts too, unless it stands inside a list or beside a colon."""
_UNDECODED = re.compile("[\ud800-\udfff]")


def _entries(text: str, flag: str) -> list[str]:
    """The text may come from a file, as with `"$(cat outputs.txt)"`."""
    if _UNDECODED.search(text):
        raise UsageError(f"{flag} is not UTF-8 text; save the file that it comes from as UTF-8")
    entries = _SEPARATOR.split(text.removeprefix("\ufeff").strip().strip("\"'"))
    return [entry.strip() for entry in entries if entry.strip()]


def _by_input(text: str, flag: str, example: str) -> Iterator[tuple[str, list[str]]]:
    """`a:1,2;b:3` as names with their words. A name may hold colons."""
    seen: set[str] = set()
    for entry in _entries(text, flag):
        name, _, words = (part.strip() for part in entry.rpartition(":"))
        if not name:
            raise UsageError(f"{flag}: {entry!r} is not like '{example}'{punctuation_hint(entry)}")
        if name in seen:
            raise UsageError(f"{flag}: the input '{name}' is given twice")
        seen.add(name)
        yield name, [word.strip() for word in words.split(",") if words]
    if not seen:
        raise UsageError(f"{flag} names no input; it takes '{example};other:1'")


def _shape(name: str, sizes: Sequence[str]) -> tuple[int | None, ...]:
    dims = [_DIMENSION.fullmatch(size) for size in sizes]
    if not all(dims):
        entry = f"{name}:{','.join(sizes)}"
        hint = punctuation_hint(entry)
        raise UsageError(f"--input-shape: {entry!r} is not like '{_SHAPE}'{hint}")
    return tuple(int(dim[1]) if dim and dim[1] else None for dim in dims)


def parse_input_shapes(text: str) -> dict[str, tuple[int | None, ...]]:
    """ATC's `a:1,3,224,224;b:1,10`. `-1` and a range `1~10` leave a dimension dynamic."""
    return {name: _shape(name, sizes) for name, sizes in _by_input(text, "--input-shape", _SHAPE)}


def _shapes(given: str | InputShapes) -> InputShapes:
    if isinstance(given, str):
        return parse_input_shapes(given)
    return {
        name: _shape(name, ["-1" if size is None else str(size) for size in sizes])
        for name, sizes in given.items()
    }


def _values(given: str | Mapping[str, Any]) -> Mapping[str, Any]:
    return dict(_by_input(given, "--input-value", "name:1") if isinstance(given, str) else given)


def _outputs(given: str | Iterable[str]) -> tuple[str, ...]:
    if not (names := tuple(_entries(given, "--out-nodes") if isinstance(given, str) else given)):
        raise UsageError("--out-nodes names no output; it takes 'node:0;other:1'")
    return names


@dataclass(frozen=True)
class Edits:
    input_shapes: InputShapes = field(default_factory=dict)
    input_values: Mapping[str, Any] = field(default_factory=dict)
    """For each input that becomes a constant, an array, a number, or a list of words."""
    out_nodes: Sequence[str] = ()

    @staticmethod
    def of(
        input_shape: str | InputShapes | None = None,
        input_value: str | Mapping[str, Any] | None = None,
        out_nodes: str | Iterable[str] | None = None,
    ) -> Edits:
        return Edits(
            {} if input_shape is None else _shapes(input_shape),
            {} if input_value is None else _values(input_value),
            () if out_nodes is None else _outputs(out_nodes),
        )

    @property
    def changes_interface(self) -> bool:
        return bool(self.input_values or self.out_nodes)

    def remaining(self, inputs: Mapping[str, Any]) -> dict[str, Any]:
        """Inputs for the original graph, without those that have become constants."""
        return {name: array for name, array in inputs.items() if name not in self.input_values}

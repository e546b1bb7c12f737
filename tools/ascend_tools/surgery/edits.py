"""What the user wants changed, from the flags' syntax or from Python values."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from ascend_tools.streams.diagnostics import UsageError

InputShapes: TypeAlias = Mapping[str, Sequence[int | None]]

_SHAPE = "name:1,3,224,224"
_DIMENSION = re.compile(r"([0-9]{1,18})|-1|[0-9]{1,18}\s*~\s*[0-9]{1,18}")


def _entries(text: str) -> list[str]:
    return [entry.strip() for entry in text.strip().strip("\"'").split(";") if entry.strip()]


def _by_input(text: str, flag: str, example: str) -> Iterator[tuple[str, list[str]]]:
    """`a:1,2;b:3` as names with their words. A name may hold colons."""
    seen: set[str] = set()
    for entry in _entries(text):
        name, _, words = (part.strip() for part in entry.rpartition(":"))
        if not name:
            raise UsageError(f"{flag}: {entry!r} is not like '{example}'")
        if name in seen:
            raise UsageError(f"{flag}: the input '{name}' is given twice")
        seen.add(name)
        yield name, [word.strip() for word in words.split(",") if words]
    if not seen:
        raise UsageError(f"{flag} names no input; it takes '{example};other:1'")


def _shape(name: str, sizes: Sequence[str]) -> tuple[int | None, ...]:
    dims = [_DIMENSION.fullmatch(size) for size in sizes]
    if not all(dims):
        raise UsageError(f"--input-shape: '{name}:{','.join(sizes)}' is not like '{_SHAPE}'")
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


@dataclass(frozen=True)
class Edits:
    input_shapes: InputShapes = field(default_factory=dict)

    @staticmethod
    def of(input_shape: str | InputShapes | None = None) -> Edits:
        return Edits({} if input_shape is None else _shapes(input_shape))

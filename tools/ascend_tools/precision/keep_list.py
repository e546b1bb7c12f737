"""The file of ATC's `--keep_dtype`: on each line a node's name, or `OpType::` and a GE type."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from ascend_dialect.errors import AscendError
from ascend_passes.precision.names import TYPE_PREFIX
from ascend_tools.streams.diagnostics import Diagnostic
from ascend_tools.streams.input import read_list
from ascend_tools.streams.output import replacing

_MAX_WARNINGS = 10
_TYPE = re.compile("[A-Z][a-zA-Z0-9]*")
_CONTROL = re.compile("[\0-\x08\x0e-\x1f]")


class KeepList(NamedTuple):
    path: Path
    lines: dict[str, int]
    """Each entry, with the number of its line."""

    @staticmethod
    def read(path: Path) -> KeepList:
        lines: dict[str, int] = {}
        for number, line in enumerate(read_list(path).split("\n"), 1):
            if _CONTROL.search(line):
                raise AscendError(f"{path}:{number}: this is not text; save the list as UTF-8")
            entry, kind = line.strip(), line.strip().removeprefix(TYPE_PREFIX)
            if entry != kind and not _TYPE.fullmatch(kind):
                raise AscendError(
                    f"{path}:{number}: {TYPE_PREFIX} takes one of GE's op types, "
                    f"such as {TYPE_PREFIX}MatMulV2, not {kind!r:.60}"
                )
            if entry:
                lines.setdefault(entry, number)
        if all(entry.startswith("#") for entry in lines):
            raise AscendError(
                f"{path} names no node; put a node's name, or {TYPE_PREFIX}Type, on each line"
            )
        return KeepList(path, lines)

    def warnings(self, unmatched: Iterable[str], known: Iterable[str]) -> list[Diagnostic]:
        """About the entries that match nothing. Those that start with `#` are comments."""
        entries = [entry for entry in unmatched if not entry.startswith("#")]
        by_letters = {name.casefold(): name for name in known}
        found: list[Diagnostic] = []
        for entry in entries[:_MAX_WARNINGS]:
            letters = entry[:200].casefold()
            ends = [name for name in by_letters if name.endswith(letters)]
            near = (ends or get_close_matches(letters, by_letters, 3, 0.5))[:3]
            message = f"no node matches {entry[:200]!r}"
            if near:
                message += f"; the nearest: {', '.join(repr(by_letters[name]) for name in near)}"
            found.append(Diagnostic("warning", message, f"{self.path}:{self.lines[entry]}"))
        if (more := len(entries) - _MAX_WARNINGS) > 0:
            message = f"no node matches {more} more of its lines"
            found.append(Diagnostic("warning", message, str(self.path)))
        return found


def write_list(path: Path, names: Sequence[str]) -> None:
    with replacing(path) as file:
        file.write("".join(f"{name}\n" for name in names).encode())

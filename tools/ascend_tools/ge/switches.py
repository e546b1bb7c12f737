"""ATC's fusion switch file, in its JSON form and in the older one of `name:on` lines."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ascend_dialect.errors import AscendError
from ascend_passes.engine.fusion import Fusion
from ascend_passes.fusions import FUSIONS
from ascend_passes.pipeline import find_fusion
from ascend_tools.streams.input import read_list

_Switches = dict[str, bool]


def switch_entry(name: str) -> str:
    """The contents of a switch file that turns one fusion off."""
    return json.dumps({"Switch": {"GraphFusion": {name: "off"}}}, ensure_ascii=False)


def _is_on(place: str, name: str, value: object) -> bool:
    value = value.strip() if isinstance(value, str) else value
    if value not in ("on", "off"):
        raise AscendError(f"{place}: {name!r} must be 'on' or 'off', not {value!r:.40}")
    return value == "on"


def _from_lines(path: Path, text: str) -> _Switches:
    switches: _Switches = {}
    for number, line in enumerate(text.split("\n"), 1):
        name, colon, value = map(str.strip, line.partition(":"))
        place = f"{path}:{number}"
        if not line.strip():
            continue
        if not (name and colon):
            raise AscendError(f"{place}: expected 'name:on' or 'name:off', not {line!r:.60}")
        if name in switches:
            raise AscendError(f"{place}: {name!r} is given twice")
        switches[name] = _is_on(place, name, value)
    return switches


def _from_json(path: Path, text: str) -> tuple[_Switches, _Switches]:
    """The switches of graph fusions, and those of UB fusions."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        members: dict[str, Any] = {}
        for name, value in pairs:
            if members.setdefault(name.strip(), value) != value:
                raise AscendError(f"{path}: {name!r} is given twice")
        return members

    def section(value: object, what: str, *keys: str) -> dict[str, Any]:
        if not isinstance(value, dict):
            raise AscendError(f"{path}: {what} must be a JSON object")
        if keys and (unknown := [key for key in value if key not in keys]):
            raise AscendError(f"{path}: {what} holds {' and '.join(keys[:2])}, not {unknown[0]!r}")
        return value

    try:
        document = json.loads(text, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        raise AscendError(f"{path}:{error.lineno}:{error.colno}: bad JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise AscendError(f"{path}: the JSON is too deep, or a number in it too long") from None
    kinds = "GraphFusion", "UBFusion"
    top = section(document, "the file", "Switch", "Priority", "ExceptionalPassOfO1Level")
    switch = section(top.get("Switch", {}), "Switch", *kinds)
    graph, ub = (
        {name: _is_on(str(path), name, value) for name, value in entries.items()}
        for entries in (section(switch.get(kind, {}), kind) for kind in kinds)
    )
    return graph, ub


def _read(path: Path) -> tuple[_Switches, _Switches]:
    text = read_list(path)
    if not text.strip():
        raise AscendError(f"the fusion switch file {path} is empty")
    return _from_json(path, text) if text.lstrip()[0] in "{[" else (_from_lines(path, text), {})


def apply_switch_file(
    path: Path | str, fusions: Sequence[type[Fusion]]
) -> tuple[list[type[Fusion]], str | None]:
    """Those of `fusions` that the file leaves on, and a note of the passes in it that we lack."""
    graph, ub = _read(Path(path))
    known = [*fusions, *FUSIONS]
    chosen: dict[type[Fusion] | None, bool] = {}  # None stands for ALL.
    lacking: list[str] = []
    for name, is_on in graph.items():
        fusion = find_fusion(name, known)
        if fusion is None and name.upper() != "ALL":
            lacking.append(name)
        elif chosen.setdefault(fusion, is_on) != is_on:
            raise AscendError(f"{path}: {name!r} is both on and off, in two spellings")
    lacking += [name for name in ub if name.upper() != "ALL"]
    left_on = [fusion for fusion in fusions if chosen.get(fusion, chosen.get(None, True))]
    names = ", ".join(name if name.isprintable() else repr(name) for name in lacking)
    return left_on, f"{path} names passes that ascend-opt lacks: {names}" if lacking else None

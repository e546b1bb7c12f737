"""The `atc` command that compiles a file."""

import re
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path

from ascend_dialect.targets import Target
from ascend_tools.atc.findings import Finding
from ascend_tools.atc.graph import Graph
from ascend_tools.atc.limits import facts

_USUAL_CHIPS = {"310b": "Ascend310B4", "310p": "Ascend310P3", "910b": "Ascend910B3"}


def soc_version(target: Target, given: str) -> tuple[str, bool]:
    """ATC's spelling of the chip, and whether `given` named it rather than the whole target."""
    named = [each for each in target.soc_versions if each.lower() == given.strip().lower()]
    usual = _USUAL_CHIPS.get(target.name, target.soc_versions[0])
    return named[0] if named else usual, bool(named)


def path_findings(model: Path) -> Iterator[Finding]:
    """Only a warning: the file may well have another path where ATC runs."""
    paths = facts()["paths"]
    if refused := dict.fromkeys(re.findall(paths["refused"], model.as_posix())):
        cause = f"ATC refuses a path with {' or '.join(map(repr, refused))} in it"
        remedy = "name it and its folders with ASCII letters, digits, Chinese characters and -._"
        place = "file", (str(model),)
        yield Finding("warning", "path", *place, cause, remedy, "E10001", paths["source"])


def _input_shapes(graph: Graph) -> str:
    """ATC splits the list at each ';', and an entry at its last ':'."""
    entries = (
        f"{name}:{','.join('-1' if size is None else str(size) for size in shape)}"
        for name, shape, has_default in graph.inputs
        if shape is not None and not has_default and ";" not in name
    )
    return ";".join(entries)


def command(graph: Graph, model: Path, soc: str, more: Mapping[str, object]) -> str:
    """`more` are further flags, by ATC's names. Those that are None are left out."""
    flags = {
        "model": model,
        "framework": graph.framework,
        "output": model.with_suffix(""),
        "soc_version": soc,
        "input_shape": _input_shapes(graph) or None,
        **more,
    }
    given = (f"--{name}={shlex.quote(str(x))}" for name, x in flags.items() if x is not None)
    return " ".join(["atc", *given])

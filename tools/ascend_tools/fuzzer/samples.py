"""The graphs that a user gives as samples, each as a module with one small function."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeAlias

from xdsl.dialects.builtin import ModuleOp

from ascend_passes.engine.driver import Observer
from ascend_tools import files, mlir
from ascend_tools.numerics.audit import functions
from ascend_tools.numerics.region import Region
from ascend_tools.streams.input import read_text

Sample: TypeAlias = "str | os.PathLike[str] | ModuleOp"

_MAX_OPS = 80
"""A larger function is a whole model, of which only the rewritten parts are samples."""
_MAX_PARTS = 8


def _parts(text: str, name: str) -> list[ModuleOp]:
    context = mlir.new_context()
    return [mlir.parse(part, name, context, line) for part, line in mlir.split(text)]


def _modules(sample: Sample) -> list[ModuleOp]:
    if isinstance(sample, ModuleOp):
        return [sample]
    if isinstance(sample, str) and "func.func" in sample:
        return _parts(sample, "<string>")
    path = Path(sample)
    if path.suffix.lower() == ".mlir":
        return _parts(read_text(path), str(path))
    return [files.read_graph(path)]


def graphs_in(
    sample: Sample, rewrite: Callable[[ModuleOp, Observer], object]
) -> Iterator[ModuleOp]:
    """`rewrite` runs the fusion on a module."""
    for module in _modules(sample):
        for func in functions(module):
            alone = ModuleOp([func.clone()], module.attributes)
            if sum(1 for _ in func.walk()) <= _MAX_OPS:
                yield alone
                continue
            parts: list[ModuleOp] = []
            rewrite(alone, lambda each, parts=parts: parts.append(Region.of(each).extract()))
            yield from parts[:: len(parts) // _MAX_PARTS + 1]

"""Graph files of any format, and the guards against overwriting what a run reads."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp

from ascend_dialect import AscendError
from ascend_dialect.ir.constants import WeightAttr
from ascend_dialect.ir.weights import FileRange, SideFileEntry
from ascend_tools.formats import FORMATS, FileOptions, Format, format_of
from ascend_tools.streams.diagnostics import UsageError
from ascend_tools.streams.output import is_stream
from ascend_tools.surgery.edits import Edits, InputShapes

if TYPE_CHECKING:
    from ascend_dialect.ir.opaque_nodes import NodeReader
    from ascend_dialect.reference.execute import Evaluator


def read_graph(
    path: Path | str,
    format: str | None = None,
    input_shapes: InputShapes | None = None,
    *,
    onnx_opset: int | None = None,
    context: Context | None = None,
) -> ModuleOp:
    """Read and verify a graph."""
    options = FileOptions(Edits(input_shapes or {}), context, onnx_opset)
    return format_of(Path(path), format, is_input=True).read(Path(path), options)


def write_graph(
    module: ModuleOp,
    path: Path | str,
    format: str | None = None,
    *,
    onnx_opset: int | None = None,
    check_onnx: Callable[[Path], None] | None = None,
) -> None:
    """Write a graph. If that fails, the file stays as it was."""
    options = FileOptions(onnx_opset=onnx_opset, check=check_onnx)
    format_of(Path(path), format).write(module, Path(path), options)


def evaluator_for(module: ModuleOp) -> Evaluator | None:
    """What runs the module's opaque ops, if their format has a runtime."""
    return next(filter(None, (format.evaluator(module) for format in FORMATS.values())), None)


def node_reader_for(module: ModuleOp) -> NodeReader:
    """What reads the attributes of the module's opaque ops. It loads a front end on demand."""
    reader = cache(lambda name: FORMATS[name].node_reader(module))
    return lambda op: reader("air" if op.domain == "ge" else "onnx")(op)


def check_output(flag: str, path: Path | None, used: Iterable[tuple[str, Path | None]]) -> None:
    """Refuse, before any work, an output that has no folder or is one of the `used` files."""
    if path is None or is_stream(path):
        return
    for what, other in used:
        if other and os.path.realpath(other) == os.path.realpath(path):
            raise UsageError(f"{flag} would overwrite {path}, which is {what}")
    if not os.path.isdir(path.parent):
        raise AscendError(f"cannot write {path}: there is no folder {path.parent}")


def check_keeps_weights(
    module: ModuleOp, source: Path | None, format: Format, outputs: Iterable[Path | None]
) -> None:
    """Refuse outputs that would replace a weight file of the graph that was read from `source`."""
    existing = [path for path in outputs if path and os.path.isfile(path)]
    if not existing:
        return
    values = (value for op in module.walk() for value in op.properties.values())
    weights = set(format.data_files(module))
    for place in (value.data.source for value in values if isinstance(value, WeightAttr)):
        if isinstance(place, SideFileEntry):
            weights.add(place.reader.parent / place.file)
        elif isinstance(place, FileRange):
            weights.add(place.path)
    kept = set(map(os.path.realpath, weights)) - {source and os.path.realpath(source)}
    for path in existing:
        if os.path.realpath(path) in kept:
            raise AscendError(f"cannot write {path}: it is a data file of the input")

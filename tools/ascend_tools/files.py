"""Graph files of any format. Each front end is imported only when its format is used."""

from __future__ import annotations

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp

from ascend_dialect import AscendError, verify
from ascend_dialect.ir.constants import WeightAttr
from ascend_dialect.ir.graph import fix_input_shapes
from ascend_dialect.ir.weights import FileRange, SideFileEntry
from ascend_dialect.ops import OpaqueOp
from ascend_tools import mlir
from ascend_tools.streams.diagnostics import UsageError
from ascend_tools.streams.input import as_file
from ascend_tools.streams.output import STANDARD_STREAM

if TYPE_CHECKING:
    from ascend_dialect.reference.execute import Evaluator

FORMATS = ("mlir", "onnx", "air", "txt")

# GE's other files go to its reader, which says what they are and what to use instead.
_INPUT_LOOKALIKES = {"om": "air", "pbtxt": "txt"}
_DIMENSION = re.compile(r"([0-9]{1,18})|-1|[0-9]{1,18}\s*~\s*[0-9]{1,18}")

InputShapes = Mapping[str, Sequence[int | None]]


def format_of(path: Path, format: str | None = None, *, is_input: bool = False) -> str:
    """The given format, or else the one that the suffix names. No suffix is MLIR."""
    format = format or path.suffix[1:].lower() or "mlir"
    if is_input:
        format = _INPUT_LOOKALIKES.get(format, format)
    if format not in FORMATS:
        suffixes, flag = ", ".join(f".{each}" for each in FORMATS), "-f" if is_input else "-t"
        raise UsageError(f"cannot tell the format of {path}; use one of {suffixes}, or {flag}")
    return format


def parse_input_shapes(text: str) -> dict[str, tuple[int | None, ...]]:
    """ATC's `a:1,3,224,224;b:1,10`. `-1` and a range `1~10` leave a dimension dynamic."""
    shapes: dict[str, tuple[int | None, ...]] = {}
    for entry in filter(str.strip, text.strip().strip("\"'").split(";")):
        name, _, sizes = (part.strip() for part in entry.rpartition(":"))
        dims = [_DIMENSION.fullmatch(size.strip()) for size in sizes.split(",") if sizes]
        if not name or not all(dims):
            raise UsageError(f"--input-shape: {entry!r} is not like 'name:1,3,224,224'")
        if name in shapes:
            raise UsageError(f"--input-shape: the input '{name}' is given twice")
        shapes[name] = tuple(int(dim[1]) if dim and dim[1] else None for dim in dims)
    if not shapes:
        raise UsageError("--input-shape names no input; it takes 'a:1,3,224,224;b:1,10'")
    return shapes


def read_graph(
    path: Path | str,
    format: str | None = None,
    input_shapes: InputShapes | None = None,
    *,
    onnx_opset: int | None = None,
    context: Context | None = None,
) -> ModuleOp:
    """Read and verify a graph."""
    path = Path(path)
    format = format_of(path, format, is_input=True)
    if format == "mlir":
        module = mlir.read(path, context)
    elif format == "onnx":
        from ascend_tools import onnx

        module = onnx.read(as_file(path), input_shapes, onnx_opset)
        input_shapes = None
    else:
        from ascend_tools import ge

        module = ge.read(as_file(path), binary=format == "air")
    if format != "mlir":
        verify(module)
    if input_shapes:
        fix_input_shapes(module, input_shapes)
    return module


def write_graph(
    module: ModuleOp,
    path: Path | str,
    format: str | None = None,
    *,
    onnx_opset: int | None = None,
    check_onnx: Callable[[Path], None] | None = None,
) -> None:
    """Write a graph. If that fails, the file stays as it was."""
    path = Path(path)
    format = format_of(path, format)
    if format == "mlir":
        mlir.write(module, path)
    elif path == STANDARD_STREAM:
        import tempfile

        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"graph.{format}")
            write_graph(module, path, onnx_opset=onnx_opset, check_onnx=check_onnx)
            if len(list(path.parent.iterdir())) > 1:
                raise AscendError("the graph's weights need a file of their own; name one with -o")
            with path.open("rb") as file:
                shutil.copyfileobj(file, sys.stdout.buffer)
    elif format == "onnx":
        from ascend_tools import onnx

        onnx.write(module, path, onnx_opset, check_onnx)
    else:
        from ascend_tools import ge

        ge.write(module, path, binary=format == "air")


def check_keeps_weights(
    module: ModuleOp, source: Path, format: str, outputs: Iterable[Path | None]
) -> None:
    """Refuse outputs that would replace a weight file of the graph that was read from `source`."""
    existing = [path for path in outputs if path and os.path.isfile(path)]
    if not existing:
        return
    values = (value for op in module.walk() for value in op.properties.values())
    weights: set[Path] = set()
    for place in (value.data.source for value in values if isinstance(value, WeightAttr)):
        if isinstance(place, SideFileEntry):
            weights.add(place.reader.parent / place.file)
        elif isinstance(place, FileRange):
            weights.add(place.path)
    if format == "onnx":  # Its small tensors have been read, and no longer name their file.
        from ascend_tools import onnx

        weights.update(onnx.data_files(module) or ())
    kept = set(map(os.path.realpath, weights)) - {os.path.realpath(source)}
    for path in existing:
        if os.path.realpath(path) in kept:
            raise AscendError(f"cannot write {path}: it is a data file of the input")


def evaluator_for(module: ModuleOp) -> Evaluator | None:
    """What runs the module's opaque ops, if they are ONNX's. It imports ONNX at its first call."""
    if not any(isinstance(op, OpaqueOp) and op.domain != "ge" for op in module.walk()):
        return None

    @cache
    def load() -> Evaluator:
        from ascend_tools import onnx

        return onnx.evaluator(module)

    def evaluate(op: OpaqueOp, arrays: Sequence[Any]) -> Sequence[Any]:
        from ascend_dialect.reference.execute import ExecutionError

        try:
            run = load()
        except AscendError as error:
            raise ExecutionError(f"cannot run the opaque op {op.op_type}: {error}", op) from error
        return run(op, arrays)

    return evaluate

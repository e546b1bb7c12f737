"""The table of file formats. A front end is imported only when its format is used."""

from __future__ import annotations

import shutil
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ascend_dialect import AscendError, verify
from ascend_dialect.ir.names import GE_NODE
from ascend_dialect.ops import OpaqueOp, TypedOp
from ascend_tools import mlir
from ascend_tools.streams.diagnostics import Diagnostic, UsageError
from ascend_tools.streams.input import as_file
from ascend_tools.streams.output import STANDARD_STREAM
from ascend_tools.surgery.edits import Edits
from ascend_tools.surgery.graph import apply_edits

if TYPE_CHECKING:
    from ascend_dialect.ir.opaque_nodes import NodeReader
    from ascend_dialect.reference.execute import Evaluator
    from ascend_tools.atc.graph import Graph
    from ascend_tools.atc.profile import ForAtc


def _ignore(message: Diagnostic) -> None:
    pass


@dataclass(frozen=True)
class FileOptions:
    """What readers and writers are told. Each takes what concerns its format."""

    edits: Edits = field(default_factory=Edits)
    context: Context | None = None
    onnx_opset: int | None = None
    style: mlir.Style = field(default_factory=mlir.Style)
    check: Callable[[Path], None] | None = None
    """Sees the written file before it takes the output's place, and may raise to stop that."""
    tell: Callable[[Diagnostic], None] = _ignore
    for_atc: ForAtc | None = None
    inline_functions: bool = False
    inspect: Callable[[Graph], None] | None = None
    """Sees an ONNX graph as it is about to be written."""
    for_npu: bool = False
    """Whether the output takes Huawei's quantisation ops, and none of onnxruntime's."""


@dataclass(frozen=True)
class Format:
    name: str
    is_text: bool
    lookalikes: tuple[str, ...] = ()
    """Suffixes of related files, for which the reader says what to use instead."""

    def read(self, path: Path, options: FileOptions) -> ModuleOp:
        """The graph, verified and edited."""
        raise NotImplementedError

    def write(self, module: ModuleOp, path: Path, options: FileOptions) -> Counter[str] | None:
        """Returns the file's nodes by type, without constants, unless they are the ops."""
        raise NotImplementedError

    def atc_graph(self, graph: ModuleOp | Path | bytes, options: FileOptions) -> Graph:
        """What ATC would be given: a module as it is written, or a file as it is."""
        raise NotImplementedError

    def evaluator(self, module: ModuleOp) -> Evaluator | None:
        """What runs the module's opaque ops, if they are this format's."""
        return None

    def node_reader(self, module: ModuleOp) -> NodeReader:
        """What decodes the payloads of this format's opaque ops."""
        raise NotImplementedError

    def cost(self, module: ModuleOp, options: FileOptions) -> Callable[[Operation], int] | None:
        """How many nodes an op is written as, if fusions should care."""
        return None

    def result_ports(self, op: Operation) -> Sequence[int] | None:
        """Which outputs of this format's node the op's results are, if not the first ones."""
        return None

    def data_files(self, module: ModuleOp) -> Iterable[Path]:
        """The files that the graph was read from, beyond those that its weights still name."""
        return ()


class _Mlir(Format):
    def read(self, path: Path, options: FileOptions) -> ModuleOp:
        return edit(mlir.read(path, options.context), options.edits)

    def write(
        self, module: ModuleOp | Sequence[ModuleOp], path: Path, options: FileOptions
    ) -> None:
        if absent := mlir.write(module, path, options.style):
            reason = f"{absent} of its weights were printed as references to no file"
            options.tell(Diagnostic("warning", f"{path} cannot be run: {reason}"))


@contextmanager
def _real_file(path: Path, format: Format) -> Iterator[Path]:
    """`path` or, for standard output, a temporary file that is then copied there."""
    if path != STANDARD_STREAM:
        yield path
        return
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        yield (path := Path(folder, f"graph.{format.name}"))
        if len(list(path.parent.iterdir())) > 1:
            raise AscendError("the graph's weights need a file of their own; name one with -o")
        with path.open("rb") as file:
            shutil.copyfileobj(file, sys.stdout.buffer)


class _Onnx(Format):
    def read(self, path: Path | bytes, options: FileOptions) -> ModuleOp:
        """It also takes a serialized model."""
        from ascend_tools import onnx

        source = path if isinstance(path, bytes) else as_file(path)
        module = onnx.read_edited(
            source,
            options.edits,
            options.onnx_opset,
            options.for_atc,
            options.inline_functions,
            options.for_npu,
        )
        verify(module)
        return module

    def write(self, module: ModuleOp, path: Path, options: FileOptions) -> Counter[str]:
        from ascend_tools import onnx

        with _real_file(path, self) as path:
            return onnx.write(
                module, path, options.onnx_opset, options.check, options.for_atc, options.inspect
            )

    def atc_graph(self, graph: ModuleOp | Path | bytes, options: FileOptions) -> Graph:
        from ascend_tools import onnx

        if not isinstance(graph, ModuleOp):
            return onnx.graph_of_file(graph)
        return onnx.graph_as_written(graph, options.onnx_opset, options.for_atc)

    def evaluator(self, module: ModuleOp) -> Evaluator | None:
        """It imports ONNX only at its first call."""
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
                message = f"cannot run the opaque op {op.op_type}: {error}"
                raise ExecutionError(message, op) from error
            return run(op, arrays)

        return evaluate

    def node_reader(self, module: ModuleOp) -> NodeReader:
        from ascend_tools import onnx

        return onnx.node_reader(module)

    def cost(self, module: ModuleOp, options: FileOptions) -> Callable[[Operation], int]:
        from ascend_tools import onnx

        return onnx.size_of(module, options.onnx_opset, options.for_atc)

    def result_ports(self, op: Operation) -> Sequence[int] | None:
        if not isinstance(op, OpaqueOp) or op.domain == "ge" or op.payload is None:
            return None
        from ascend_tools import onnx

        return onnx.result_ports(op)

    def data_files(self, module: ModuleOp) -> Iterable[Path]:
        """Small tensors have been read, and no longer name their file."""
        from ascend_tools import onnx

        return onnx.data_files(module) or ()


class _Ge(Format):
    def read(self, path: Path, options: FileOptions) -> ModuleOp:
        from ascend_tools import ge

        module = ge.read(as_file(path), binary=not self.is_text)
        verify(module)
        return edit(module, options.edits)

    def write(self, module: ModuleOp, path: Path, options: FileOptions) -> Counter[str]:
        from ascend_tools import ge

        with _real_file(path, self) as path:
            return ge.write(module, path, binary=not self.is_text)

    def atc_graph(self, graph: ModuleOp | Path | bytes, options: FileOptions) -> Graph:
        from ascend_tools.ge import container, writer
        from ascend_tools.ge.atc_graph import graph_of_model

        if isinstance(graph, Path):
            return graph_of_model(container.load(graph, binary=not self.is_text))
        assert isinstance(graph, ModuleOp)
        return graph_of_model(writer.build_model(graph, "the graph")[0])

    def node_reader(self, module: ModuleOp) -> NodeReader:
        from ascend_tools.ge.opaque import node_reader

        return node_reader(module)

    def result_ports(self, op: Operation) -> Sequence[int] | None:
        if not isinstance(op, TypedOp) or GE_NODE not in op.attributes:
            return None
        from ascend_tools.ge.prototypes import prototype_of

        return None if (form := prototype_of(op)) is None else form.result_ports(len(op.results))


MLIR, ONNX = _Mlir("mlir", is_text=True), _Onnx("onnx", is_text=False)
FORMATS: dict[str, Format] = {
    each.name: each
    for each in (
        MLIR,
        ONNX,
        _Ge("air", is_text=False, lookalikes=("om",)),
        _Ge("txt", is_text=True, lookalikes=("pbtxt",)),
    )
}


def edit(module: ModuleOp, edits: Edits) -> ModuleOp:
    """Edit a module in place, whichever format it first came from."""

    def ports(op: Operation) -> Sequence[int]:
        own = (format.result_ports(op) for format in FORMATS.values())
        return next(filter(None, own), range(len(op.results)))

    apply_edits(module, edits, ports)
    return module


def format_of(path: Path, name: str | None = None, *, is_input: bool = False) -> Format:
    """The format with this name, or else the one that the suffix names. No suffix is MLIR."""
    name = (name or path.suffix[1:] or MLIR.name).lower()
    for format in FORMATS.values():
        if name == format.name or (is_input and name in format.lookalikes):
            return format
    suffixes, flag = ", ".join(f".{each}" for each in FORMATS), "-f" if is_input else "-t"
    raise UsageError(f"cannot tell the format of {path}; use one of {suffixes}, or {flag}")

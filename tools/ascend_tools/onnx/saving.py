"""Writing a model file, and its data file if it needs one, with one chunk of weights in memory."""

import os
from collections.abc import Callable, Iterable, Sequence
from mmap import mmap
from pathlib import Path
from typing import IO, NamedTuple

import onnx
from onnx import GraphProto, ModelProto, TensorProto

from ascend_dialect.errors import AscendError
from ascend_dialect.ir.weights import Source, chunks
from ascend_tools.onnx.header import InputFiles
from ascend_tools.onnx.loading import ModelFile
from ascend_tools.onnx.references import MODEL_START, references
from ascend_tools.onnx.scopes import nested_tensors
from ascend_tools.onnx.wire import prefix
from ascend_tools.streams.output import is_stream
from ascend_tools.streams.pairs import Pair, write_pair
from ascend_tools.streams.progress import progress

MAX_MODEL_BYTES = 2**31 - 1
"""Protobuf's limit for one message."""

_MIN_EXTERNAL_BYTES = 1024  # Shape inference reads only what is embedded.
_ALIGNMENT = 64
_PAGE, _MIN_PAGED_BYTES = 4096, 1 << 20  # Runtimes map large weights straight from the file.


class Weight(NamedTuple):
    header: TensorProto
    source: Source


def save(
    model: ModelProto,
    weights: Sequence[Weight],
    path: Path,
    inputs: InputFiles | None,
    check: Callable[[Path], None] | None,
) -> None:
    """`model` is used up. It gets a data file if it is too large, or if `inputs` had one."""
    total = sum(weight.source.size for weight in weights)
    framed = model.ByteSize() + total + sum(weight.header.ByteSize() + 16 for weight in weights)
    is_external = framed > MAX_MODEL_BYTES or (inputs is not None and not is_stream(path))
    external = [w for w in weights if is_external and w.source.size >= _MIN_EXTERNAL_BYTES]
    embedded = [w for w in weights if not is_external or w.source.size < _MIN_EXTERNAL_BYTES]
    if inputs and os.path.realpath(path) in map(os.path.realpath, inputs.data):
        raise AscendError(f"cannot write {path}: it is a data file of the input")
    if external and is_stream(path):
        raise AscendError(f"cannot write {path}: a model over 2 GB needs a data file beside it")
    with progress("writing", total, "B") as advance:
        pair = _OnnxPair(model, embedded, external, advance)
        pair.inputs = inputs.models if inputs else ()
        write_pair(pair, path, check)


def save_whole(file: ModelFile, path: Path) -> None:
    """Save the model as it now stands, with its weights in a file beside it. It is used up."""
    model, graph = file.header, file.graph
    for tensor, lazy in zip(graph.initializer, file.lazy):
        file.embed(tensor, lazy)
    bodies = (node for each in (graph, *model.functions) for node in each.node)
    for tensor in nested_tensors(bodies):
        file.embed(tensor)
    model.graph.CopyFrom(graph)
    model.ir_version = max(
        model.ir_version, 4
    )  # From then on, an initializer need not be an input.
    onnx.save(model, path, save_as_external_data=True, size_threshold=1 << 16)


class _OnnxPair(Pair):
    format = "onnx"
    start = MODEL_START
    allows_hard_links = False  # The onnx package refuses such a data file.

    def __init__(
        self,
        model: ModelProto,
        embedded: Sequence[Weight],
        external: Sequence[Weight],
        advance: Callable[[int], object],
    ) -> None:
        self.graph = model.graph.SerializeToString()
        model.ClearField("graph")
        self.rest = model.SerializeToString()
        self.embedded, self.external, self.advance = embedded, external, advance
        self.has_data_file = bool(external)
        self.offsets: list[int] = []

    def data_affixes(self, output: Path) -> tuple[str, str]:
        return output.name.encode(errors="replace").decode(), ".data"

    def references(self, contents: bytes | mmap) -> Iterable[str]:
        return references(contents)

    def write_data(self, file: IO[bytes]) -> None:
        for _, source in self.external:
            alignment = _PAGE if source.size >= _MIN_PAGED_BYTES else _ALIGNMENT
            file.write(bytes(-file.tell() % alignment))
            self.offsets.append(file.tell())
            _copy(source, file, self.advance)

    def write_graph(self, file: IO[bytes], data_name: str) -> None:
        """A message's fields may come in any order, so the weights follow the rest of the graph."""
        listed = GraphProto(initializer=[header for header, _ in self.external])
        for tensor, (_, source), offset in zip(listed.initializer, self.external, self.offsets):
            tensor.data_location = TensorProto.EXTERNAL
            for key, value in (
                ("location", data_name),
                ("offset", offset),
                ("length", source.size),
            ):
                tensor.external_data.add(key=key, value=str(value))
        graph = self.graph + listed.SerializeToString()
        heads = [_head(weight) for weight in self.embedded]
        size = len(graph) + sum(map(len, heads)) + sum(source.size for _, source in self.embedded)
        file.writelines((self.rest, prefix(ModelProto.GRAPH_FIELD_NUMBER, size), graph))
        for head, (_, source) in zip(heads, self.embedded):
            file.write(head)
            _copy(source, file, self.advance)
        self.advance = lambda _: None  # A second graph is no further progress.


def _head(weight: Weight) -> bytes:
    """An initializer's field, up to its bytes."""
    size = weight.source.size
    head = weight.header.SerializeToString() + prefix(TensorProto.RAW_DATA_FIELD_NUMBER, size)
    return prefix(GraphProto.INITIALIZER_FIELD_NUMBER, len(head) + size) + head


def _copy(source: Source, file: IO[bytes], advance: Callable[[int], object]) -> None:
    for chunk in chunks(source):
        file.write(chunk)
        advance(len(chunk))

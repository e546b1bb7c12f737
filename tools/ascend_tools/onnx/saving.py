"""Writing a model file, and its data file if it needs one, with one chunk of weights in memory."""

import os
import shutil
import tempfile
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path
from typing import IO, NamedTuple

from onnx import GraphProto, ModelProto, TensorProto

from ascend_dialect.errors import AscendError
from ascend_dialect.ir.weights import Source, chunks
from ascend_tools.onnx.loading import ModelFile
from ascend_tools.onnx.wire import prefix
from ascend_tools.streams.output import is_stream, replacing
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
    input_data: Sequence[Path] | None,
    check: Callable[[Path], None] | None,
) -> None:
    """`model` is used up. It gets a data file if it is too large, or the input had `input_data`."""
    total = sum(weight.source.size for weight in weights)
    framed = model.ByteSize() + total + sum(weight.header.ByteSize() + 16 for weight in weights)
    is_external = framed > MAX_MODEL_BYTES or (input_data is not None and not is_stream(path))
    external = [w for w in weights if is_external and w.source.size >= _MIN_EXTERNAL_BYTES]
    embedded = [w for w in weights if not is_external or w.source.size < _MIN_EXTERNAL_BYTES]
    kept = {os.path.realpath(each) for each in input_data or ()}
    if os.path.realpath(path) in kept:
        raise AscendError(f"cannot write {path}: it is a data file of the input")
    if external and is_stream(path):
        raise AscendError(f"cannot write {path}: a model over 2 GB needs a data file beside it")
    if check is not None and is_stream(path):  # A check cannot read a stream back.
        with tempfile.TemporaryDirectory() as folder, replacing(path) as file:
            save(model, weights, Path(folder, "model.onnx"), None, check)
            with Path(folder, "model.onnx").open("rb") as staged:
                return shutil.copyfileobj(staged, file)
    with progress("writing", total, "B") as advance:
        if external:
            try:
                _save_pair(model, embedded, external, path, kept, check, advance)
            except OSError as error:
                raise AscendError(f"cannot write {path}: {error.strerror}") from error
            return
        with replacing(path) as file:
            _write_model(file, model, embedded, advance)
            file.flush()
            if check is not None:
                check(Path(file.name))


def _save_pair(
    model: ModelProto,
    embedded: Sequence[Weight],
    external: Sequence[Weight],
    path: Path,
    kept: set[str],
    check: Callable[[Path], None] | None,
    advance: Callable[[int], object],
) -> None:
    path = Path(os.path.realpath(path))
    data = _data_path(path, kept)
    with tempfile.TemporaryDirectory(".tmp", f".{path.name[:40]}.", path.parent) as folder:
        staged_model, staged_data = Path(folder, path.name), Path(folder, data.name)
        with staged_data.open("xb") as file:
            for header, source in external:
                file.write(
                    bytes(-file.tell() % (_PAGE if source.size >= _MIN_PAGED_BYTES else _ALIGNMENT))
                )
                header.data_location = TensorProto.EXTERNAL
                for key, value in (
                    ("location", data.name),
                    ("offset", file.tell()),
                    ("length", source.size),
                ):
                    header.external_data.add(key=key, value=str(value))
                model.graph.initializer.append(header)
                _copy(source, file, advance)
        with staged_model.open("xb") as file:
            _write_model(file, model, embedded, advance)
        if check is not None:
            check(staged_model)
        if path.exists():
            shutil.copymode(path, staged_model)
            if data.exists():  # Killed between the renames, the old model would read new weights.
                path.unlink()
        staged_data.replace(data)
        staged_model.replace(path)


def _data_path(path: Path, kept: set[str]) -> Path:
    """A name that is free, or that only the model about to be replaced uses."""
    try:
        tensors = ModelFile(path).graph.initializer
        stale = {entry.value for tensor in tensors for entry in tensor.external_data}
    except AscendError:
        stale = set()
    stem = path.name.encode(errors="replace").decode()
    names = (f"{stem}.{index}.data" if index else f"{stem}.data" for index in count())
    return next(
        data
        for data in map(path.with_name, names)
        if not os.path.lexists(data) or (data.name in stale and os.path.realpath(data) not in kept)
    )


def _copy(source: Source, file: IO[bytes], advance: Callable[[int], object]) -> None:
    for chunk in chunks(source):
        file.write(chunk)
        advance(len(chunk))


def _write_model(
    file: IO[bytes], model: ModelProto, weights: Sequence[Weight], advance: Callable[[int], object]
) -> None:
    """A message's fields may come in any order, so the weights follow the rest of the graph."""
    graph = model.graph.SerializeToString()
    model.ClearField("graph")
    heads: list[bytes] = []
    for header, source in weights:
        head = header.SerializeToString() + prefix(TensorProto.RAW_DATA_FIELD_NUMBER, source.size)
        heads.append(prefix(GraphProto.INITIALIZER_FIELD_NUMBER, len(head) + source.size) + head)
    size = len(graph) + sum(map(len, heads)) + sum(weight.source.size for weight in weights)
    file.write(model.SerializeToString() + prefix(ModelProto.GRAPH_FIELD_NUMBER, size) + graph)
    for head, weight in zip(heads, weights):
        file.write(head)
        _copy(weight.source, file, advance)

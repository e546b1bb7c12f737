"""Weights in files of their own, which a node names by its `location` and `length`."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from mmap import mmap
from pathlib import Path, PureWindowsPath
from typing import IO

from google.protobuf.text_encoding import CUnescape

from ascend_dialect.dtypes import OPAQUE
from ascend_dialect.errors import AscendError
from ascend_dialect.ir.tensors import MAX_RANK, Tensor
from ascend_dialect.ir.weights import FileRange, Source, chunks
from ascend_tools.ge.attributes import dtype_numbered, get, put
from ascend_tools.ge.descriptors import read_descriptor
from ascend_tools.ge.schema import Message
from ascend_tools.streams.pairs import Pair

CONSTANTS = ("Const", "Constant")

_MOVED_OUT = re.compile(r"[0-9a-f]{32}_file")
_LOCATION = re.compile(
    rb"location(?:\x12[\x80-\xff]*+[\x00-\x7f]\x12(?P<size>[\x80-\xff]?[\x00-\x7f])"
    rb'|"\s*value\s*:?\s*\{\s*s\s*:\s*"(?P<text>(?:[^"\\\n]|\\.)*+)")'
)
"""The attribute in an `.air` file, up to the length of its string, or in a text dump."""


def location(node: Message) -> str | None:
    """The weight file of a node, if it names one inside the model's folder."""
    name = get(node, "location")
    if node.type not in (*CONSTANTS, "FileConstant") or not isinstance(name, str) or "\0" in name:
        return None
    path = PureWindowsPath(name)  # It knows both kinds of separator, and drives.
    return None if path.anchor or ".." in path.parts or not path.parts else name


def file_constant(node: Message) -> Tensor | None:
    """What a FileConstant holds, by its attributes, where its descriptor is not inferred yet."""
    if node.type != "FileConstant" or not read_descriptor(node.output_desc[0]).is_blank:
        return None
    dtype, shape = dtype_numbered(get(node, "dtype")), get(node, "shape")
    if dtype is OPAQUE or not isinstance(shape, tuple) or len(shape) > MAX_RANK:
        return None
    return Tensor(dtype, shape) if all(type(n) is int and n >= 0 for n in shape) else None


def _is_inside(path: Path, folder: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def weight_file(node: Message, folder: Path) -> Source | None:
    """The whole of that file, if it is there."""
    if (name := location(node)) is None:
        return None
    path = (folder / name).absolute()
    is_there = os.path.isfile(path) and _is_inside(path, folder)
    return FileRange.whole(path) if is_there else None


def _digest(source: Source) -> str:
    digest = hashlib.sha256()
    for chunk in chunks(source):
        digest.update(chunk)
    return digest.hexdigest()


def move_out(node: Message, source: Source) -> str:
    """Give a constant a file, named by its contents so that it replaces no other model's."""
    name = f"air_weight/{_digest(source)[:32]}_file"
    put(node, {"location": name, "length": source.size})
    return name


def _missing(files: Mapping[str, Source], model: Path) -> dict[Path, Source]:
    """The files that are not beside the model yet. One that is there must hold the same bytes."""
    missing: dict[Path, Source] = {}
    for name, source in files.items():
        path = (model.parent / name).absolute()
        real = Path(os.path.realpath(path))
        if not _is_inside(path, model.parent) or real == Path(os.path.realpath(model)):
            raise AscendError(f"cannot write the weight file {path}: it leads somewhere else")
        there = FileRange.whole(path) if os.path.exists(path) else missing.setdefault(real, source)
        if there != source and (there.size != source.size or _digest(there) != _digest(source)):
            raise AscendError(f"{path} holds other weights; write the model to another folder")
    return missing


class GePair(Pair):
    """The nodes name their weight files, so a file is only ever added, never replaced."""

    format = "air"
    start = re.compile(rb"[\x0a\x10\x1a\x22\x3a]|(\xef\xbb\xbf)?\s*(#|\w+\s*[:{])")

    def __init__(self, graph: bytes, files: Mapping[str, Source], path: Path) -> None:
        self.graph, self.files, self.path = graph, files, path
        self.has_named_files = bool(files)

    def missing_files(self) -> Mapping[Path, Source]:
        return _missing(self.files, self.path)

    def write_graph(self, file: IO[bytes], data_name: str) -> None:
        file.write(self.graph)

    def references(self, contents: bytes | mmap) -> Iterable[str]:
        names: list[bytes] = []
        for match in _LOCATION.finditer(contents):
            if size := match["size"]:
                length = sum((byte & 127) << 7 * index for index, byte in enumerate(size))
                names.append(contents[match.end() : match.end() + length])
            else:
                with suppress(ValueError):
                    names.append(CUnescape(match["text"].decode()))
        return [name.decode(errors="replace") for name in names]

    def is_generated(self, file: Path, output: Path) -> bool:
        is_match = _MOVED_OUT.fullmatch(file.name) is not None
        return is_match and file.parent == output.parent / "air_weight"

"""Large constants, which stay outside the IR until someone reads them.

Beside a `.mlir` file they live in one safetensors file. Its library holds whole tensors in memory
to write them, and the format is only a JSON header and raw bytes, so it is streamed here.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, NamedTuple, Protocol
from weakref import WeakKeyDictionary

from ascend_dialect.dtypes import DType
from ascend_dialect.ir.weight_file import WeightError, WeightFile

_CHUNK = 1 << 20
_MAX_HEADER = 100 << 20
_METADATA = {"producer": "ascend-opt"}
_DTYPE_NAMES = {"i1": "BOOL", "f8E4M3FN": "F8_E4M3", "f8E5M2": "F8_E5M2"}


class Source(Protocol):
    """Little-endian, row-major bytes. Sources that compare equal hold the same ones."""

    @property
    def size(self) -> int: ...

    def read(self, start: int, stop: int) -> bytes | memoryview: ...


def chunks(source: Source) -> Iterator[bytes | memoryview]:
    size = source.size
    return (source.read(start, min(start + _CHUNK, size)) for start in range(0, size, _CHUNK))


@dataclass(frozen=True, eq=False)
class InMemory:
    data: bytes | memoryview

    @property
    def size(self) -> int:
        return len(self.data)

    def read(self, start: int, stop: int) -> memoryview:
        return memoryview(self.data)[start:stop]


@dataclass(frozen=True)
class FileRange:
    file: WeightFile
    offset: int
    size: int

    @staticmethod
    def whole(path: Path) -> FileRange:
        file = WeightFile.at(path)
        return FileRange(file, 0, file.size)

    @property
    def path(self) -> Path:
        return self.file.path

    def read(self, start: int, stop: int) -> bytes:
        return self.file.read(self.offset + start, stop - start)


def _dtype_name(dtype: DType) -> str:
    return _DTYPE_NAMES.get(dtype.name, dtype.name.replace("ui", "u").upper())


class _Header(NamedTuple):
    size: int
    entries: Any


_HEADERS: WeakKeyDictionary[WeightFile, _Header] = WeakKeyDictionary()


def _header(file: WeightFile) -> _Header:
    if file not in _HEADERS:
        length = int.from_bytes(file.read(0, min(8, file.size)), "little")
        if length > min(_MAX_HEADER, file.size - 8):
            raise ValueError("the header is too long")
        _HEADERS[file] = _Header(8 + length, json.loads(file.read(8, length)))
    return _HEADERS[file]


@dataclass(frozen=True)
class SideFileEntry:
    """One tensor of a safetensors file, which is not opened before it is needed."""

    reader: Path
    """The `.mlir` file that refers to it."""
    file: str
    key: str
    stored: WeightFile = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "stored", WeightFile.at(self.reader.parent / self.file))

    def locate(self, dtype: DType | None = None, shape: tuple[int, ...] = ()) -> FileRange:
        """Where the bytes are. With `dtype`, they must be stored as that, in `shape`."""
        folder, path = self.reader.parent, self.stored.path
        try:
            if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder)):
                raise WeightError(f"the weight file {path} is a link that leaves its folder")
            header = _header(self.stored)
            if self.key not in header.entries:
                raise WeightError(f"the weight file {path} has no tensor '{self.key}'")
            entry = header.entries[self.key]
            start, stop = map(int.__index__, entry["data_offsets"])
            if not 0 <= start <= stop <= self.stored.size - header.size:
                raise WeightError(f"the weight file {path} is truncated")
            if dtype and (entry["dtype"], entry["shape"]) != (_dtype_name(dtype), list(shape)):
                raise WeightError(
                    f"the weight '{self.key}' in {self.file} is {entry['dtype']} {entry['shape']}, "
                    f"not {_dtype_name(dtype)} {list(shape)}"
                )
            return FileRange(self.stored, header.size + start, stop - start)
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise WeightError(f"the weight file {path} is not a safetensors file") from error


def is_our_side_file(path: Path) -> bool:
    """Whether `write_side_file` wrote it. Any other safetensors file may be a user's only copy."""
    try:
        return _header(WeightFile.at(path)).entries["__metadata__"] == _METADATA
    except (WeightError, ValueError, KeyError, TypeError, RecursionError):
        return False


class StoredTensor(NamedTuple):
    dtype: DType
    shape: tuple[int, ...]
    source: Source


def write_side_file(file: IO[bytes], tensors: Mapping[str, StoredTensor]) -> None:
    """Write a safetensors file, holding one chunk in memory at a time."""
    header: dict[str, object] = {"__metadata__": _METADATA}
    offset = 0
    for key, (dtype, shape, source) in tensors.items():
        start, offset = offset, offset + source.size
        header[key] = {"dtype": _dtype_name(dtype), "shape": shape, "data_offsets": [start, offset]}
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 8)
    file.write(len(text).to_bytes(8, "little") + text)
    for tensor in tensors.values():
        file.writelines(chunks(tensor.source))

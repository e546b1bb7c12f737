"""The attributes that hold a tensor's contents, and the one way in and out of them.

xDSL's `dense<...>` text changes infinities, NaNs, signed zeros and some large whole floats, so it
is used only where it is exact.
"""

from __future__ import annotations

import math
import zlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import Any, TypeAlias, cast

import numpy as np
from xdsl.dialects.builtin import AnyFloat, BytesAttr, DenseIntOrFPElementsAttr, TensorType
from xdsl.ir import Attribute, Data
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from ascend_dialect.dtypes import BOOL, OPAQUE, DType, dtype_of_numpy
from ascend_dialect.errors import AscendError
from ascend_dialect.ir.names import quote, unquote
from ascend_dialect.ir.packing import unpack
from ascend_dialect.ir.tensors import Array, Tensor, stored_shape, stored_size
from ascend_dialect.ir.weights import InMemory, SideFileEntry, Source, WeightError

MAX_INLINE_ELEMENTS = 64
"""Larger tensors become weights."""
MAX_INLINE_BLOB = 4096

_MAX_LISTED_ELEMENTS = 100  # As in xDSL and MLIR.
_NONZERO_TO_1 = bytes([0] + [1] * 255)
NONZERO_TO_FF = bytes([0] + [255] * 255)  # How xDSL stores true.


@irdl_attr_definition
class BitsAttr(Data[bytes]):
    """`#ascend.bits<"0x000080FF">`: raw little-endian bytes."""

    name = "ascend.bits"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> bytes:
        with parser.in_angle_brackets():
            start = parser.pos
            try:
                return bytes.fromhex(parser.parse_str_literal().removeprefix("0x"))
            except ValueError:
                parser.raise_error("expected pairs of hexadecimal digits", start)

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(f'<"0x{self.data.hex().upper()}">')


@dataclass(frozen=True)
class Weight:
    file: str
    """The side file, relative to the `.mlir` file. Empty for a weight that is in none yet."""
    key: str
    source: Source | SideFileEntry | None


@irdl_attr_definition
class WeightAttr(Data[Weight]):
    """`#ascend.weight<"model.safetensors", "key">`: bytes that are read on demand."""

    name = "ascend.weight"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> Weight:
        with parser.in_angle_brackets():
            start = parser.pos
            file = unquote(parser.parse_str_literal())
            parser.parse_punctuation(",")
            key = unquote(parser.parse_str_literal())
        path = PureWindowsPath(file)  # It knows both kinds of separator, and drives.
        if path.anchor or ".." in path.parts or "\0" in file:
            parser.raise_error("a weight file must lie inside the folder of its .mlir file", start)
        reader = Path(parser.lexer.input.name).absolute()
        return Weight(file, key, SideFileEntry(reader, file, key) if file else None)

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(f'<"{quote(self.data.file)}", "{quote(self.data.key)}">')


Contents: TypeAlias = DenseIntOrFPElementsAttr[Any] | BitsAttr | WeightAttr


def _prints_exactly(value: float) -> bool:
    if value == 0:
        return math.copysign(1, value) > 0
    return math.isfinite(value) and not (1e6 <= abs(value) < 1e17 and value == int(value))


def is_exact_as_text(dense: DenseIntOrFPElementsAttr[Any]) -> bool:
    return not isinstance(dense.get_element_type(), AnyFloat) or all(
        map(_prints_exactly, dense.get_values())
    )


def print_dense(printer: Printer, dense: DenseIntOrFPElementsAttr[Any]) -> None:
    """As xDSL would, but in hexadecimal where that is not exact, and without unpacking a splat."""
    data, element = dense.data.data, dense.get_element_type()
    first = data[: element.compile_time_size]
    shown = dense
    if len(dense) > 1 and data.count(first) == len(dense):
        shown = DenseIntOrFPElementsAttr(TensorType(element, ()), BytesAttr(first))
    if len(shown) <= _MAX_LISTED_ELEMENTS and is_exact_as_text(shown):
        shown.print_without_type(printer)
    else:
        printer.print_string(f'dense<"0x{shown.data.data.hex().upper()}">')
    printer.print_string(" : ")
    printer.print_attribute(dense.type)


def _weight(source: Source, key: str | None) -> WeightAttr:
    if key is None:
        key = f"{zlib.crc32(source.read(0, min(source.size, 4096))):08x}"
    return WeightAttr(Weight("", key, source))


def contents_from(source: Source, tensor: Tensor, key: str | None = None) -> Contents:
    """The attribute for a tensor's bytes. `key` labels a weight, and need not be unique."""
    dtype = tensor.dtype
    if source.size != stored_size(tensor):
        raise WeightError(f"{source.size} bytes do not make a {tensor}")
    if source.size > MAX_INLINE_ELEMENTS * dtype.size:
        return _weight(source, key)
    data = bytes(source.read(0, source.size))
    if dtype is BOOL:
        data = data.translate(NONZERO_TO_FF)
    return _inline(data, Tensor(dtype, tensor.shape, tensor.layout))


@lru_cache(maxsize=1024)  # The same few axes and sizes recur all over a graph.
def _inline(data: bytes, tensor: Tensor) -> Contents:
    dense = DenseIntOrFPElementsAttr(cast(Any, tensor.type), BytesAttr(data))
    return dense if is_exact_as_text(dense) else BitsAttr(data)


def dtype_of_array(array: Array) -> DType:
    dtype = dtype_of_numpy(array.dtype)
    if dtype is OPAQUE:
        raise AscendError(f"the dialect has no element type for {array.dtype}")
    return dtype


def array_source(array: Array) -> Source:
    little_endian = array.astype(dtype_of_array(array).numpy, order="C", copy=False)
    return InMemory(little_endian.reshape(-1).view("uint8").data)


def blob(data: bytes | Source, key: str | None = None) -> BitsAttr | WeightAttr:
    """The attribute for a front end's bytes that are no tensor: an opaque op's payload, say."""
    source = InMemory(data) if isinstance(data, bytes) else data
    if source.size > MAX_INLINE_BLOB:
        return _weight(source, key)
    return BitsAttr(bytes(source.read(0, source.size)))


def source_of(contents: Attribute, tensor: Tensor | None = None) -> Source:
    """The bytes behind any of these attributes, checked against `tensor` if that is given."""
    if isinstance(contents, DenseIntOrFPElementsAttr):
        data = contents.data.data
        is_bool = contents.get_element_type() == BOOL.type
        return InMemory(data.translate(_NONZERO_TO_1) if is_bool else data)
    if isinstance(contents, BitsAttr):
        source = InMemory(contents.data)
    elif not isinstance(contents, WeightAttr):
        raise WeightError("expected dense, #ascend.bits or #ascend.weight contents")
    elif (source := contents.data.source) is None:
        raise WeightError(
            f"the weight '{contents.data.key}' has no file: its graph was printed to standard "
            "output, which keeps no weights; write it with -o instead"
        )
    if isinstance(source, SideFileEntry):
        source = source.locate(tensor.dtype, stored_shape(tensor)) if tensor else source.locate()
    if tensor is not None and source.size != stored_size(tensor):
        raise WeightError(f"{source.size} bytes do not make a {tensor}")
    return source


def read_bytes(contents: Attribute) -> bytes:
    source = source_of(contents)
    return bytes(source.read(0, source.size))


def read_array(contents: Attribute, tensor: Tensor) -> Array:
    """The contents in their origin shape. The array may be read-only."""
    source = source_of(contents, tensor)
    flat = np.frombuffer(source.read(0, source.size), tensor.dtype.numpy)
    if tensor.dtype is BOOL:
        flat = flat.view(np.uint8) != 0
    return unpack(flat.reshape(stored_shape(tensor)), tensor)

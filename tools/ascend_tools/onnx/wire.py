"""The framing of protobuf messages, so that weights can be stepped over and streamed.

The protobuf library reads and writes whole messages only, which holds each weight twice.
"""

from collections.abc import Iterator
from mmap import mmap
from typing import NamedTuple

from google.protobuf.message import DecodeError

_VARINT, _DELIMITED = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}


class Field(NamedTuple):
    number: int
    """Zero unless the field is length-delimited."""
    start: int
    body: int
    stop: int


def _varint(data: bytes | mmap, at: int, stop: int) -> tuple[int, int]:
    value = shift = 0
    while at < stop and shift < 70:
        byte = data[at]
        value |= (byte & 127) << shift
        at, shift = at + 1, shift + 7
        if byte < 128:
            return value, at
    raise DecodeError("a number is cut short")


def fields(data: bytes | mmap, at: int, stop: int) -> Iterator[Field]:
    """The fields of the message in `data[at:stop]`."""
    while at < stop:
        start = at
        tag, body = _varint(data, at, stop)
        kind = tag & 7
        if kind == _DELIMITED:
            size, body = _varint(data, body, stop)
            at = body + size
        elif kind == _VARINT:
            at = _varint(data, body, stop)[1]
        else:
            at = body + _FIXED_SIZES.get(kind, stop)
        if at > stop or tag < 8:
            raise DecodeError("a field is cut short")
        yield Field(tag >> 3 if kind == _DELIMITED else 0, start, body, at)


def prefix(number: int, size: int) -> bytes:
    """What goes before a length-delimited field's `size` bytes."""
    encoded = bytearray()
    for value in (number << 3 | _DELIMITED, size):
        while value > 127:
            encoded.append(value & 127 | 128)
            value >>= 7
        encoded.append(value)
    return bytes(encoded)

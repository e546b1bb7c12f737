"""The data files that a model names, found without parsing it or reading its weights."""

import re
from collections.abc import Iterator
from contextlib import suppress
from mmap import mmap
from typing import Any

from google.protobuf.message import DecodeError
from onnx import ModelProto

from ascend_tools.onnx.wire import fields

MODEL_START = re.compile(rb"\x08[\x00-\x7f][\x12\x1a\x22\x28\x32\x3a\x42]")
"""The IR version, and the tag of another field of a ModelProto."""
_LOCATION = re.compile(rb"\x0a\x08location(?=\x12)")
"""The key of an entry of `external_data`. Its value follows."""
_SEARCHED_BYTES = 1 << 18


def references(contents: bytes | mmap) -> list[str]:
    """Those of bodies and functions too. A damaged model gives the ones before the damage."""
    names: list[str] = []
    for start, stop in _spans(contents):
        for key in _LOCATION.finditer(contents, start, stop):
            with suppress(DecodeError):
                value = next(fields(contents, key.end(), stop))
                name = contents[value.body : value.stop].decode(errors="replace")
                names.append(name.replace("\\", "/"))
    return names


def _spans(contents: bytes | mmap) -> Iterator[tuple[int, int]]:
    """Ranges that cover all messages, but not the large weights in them."""
    pending: list[tuple[Any, int, int]] = [(ModelProto.DESCRIPTOR, 0, len(contents))]
    while pending:
        message, start, stop = pending.pop()
        if stop - start <= _SEARCHED_BYTES:
            yield start, stop
            continue
        with suppress(DecodeError):
            for field in fields(contents, start, stop):
                known = message.fields_by_number.get(field.number)
                if known is not None and known.message_type is not None:
                    pending.append((known.message_type, field.body, field.stop))

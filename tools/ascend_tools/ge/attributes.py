"""The values of GE's attributes, as Python's."""

from __future__ import annotations

from collections.abc import Mapping

from ascend_dialect import dtypes
from ascend_dialect.dtypes import OPAQUE, DType
from ascend_tools.ge.schema import Message

DTYPES = {
    dtypes.F32: ("FLOAT", 0),
    dtypes.F16: ("FLOAT16", 1),
    dtypes.I8: ("INT8", 2),
    dtypes.I32: ("INT32", 3),
    dtypes.UI8: ("UINT8", 4),
    dtypes.I16: ("INT16", 6),
    dtypes.UI16: ("UINT16", 7),
    dtypes.UI32: ("UINT32", 8),
    dtypes.I64: ("INT64", 9),
    dtypes.UI64: ("UINT64", 10),
    dtypes.F64: ("DOUBLE", 11),
    dtypes.BOOL: ("BOOL", 12),
    dtypes.BF16: ("BF16", 27),
    dtypes.I4: ("INT4", 29),
    dtypes.F8E5M2: ("FLOAT8_E5M2", 35),
    dtypes.F8E4M3FN: ("FLOAT8_E4M3FN", 36),
}
"""Each dtype's name in GE, and its number in attributes, which is not the one in descriptors."""

UNDEFINED = 28
_NUMBERED = {number: dtype for dtype, (_, number) in DTYPES.items()}


def dtype_number(dtype: DType) -> int:
    return DTYPES[dtype][1]


def dtype_numbered(number: object) -> DType:
    return _NUMBERED.get(number, OPAQUE) if isinstance(number, int) else OPAQUE


def get(holder: Message, name: str, default: object = None) -> object:
    """An attribute as a number, a string, or a tuple of either. Any other stays a message."""
    attr = holder.attr.get(name)
    if attr is None or (kind := attr.WhichOneof("value")) is None:
        return default
    if kind in ("i", "f", "b", "dt"):
        return getattr(attr, kind)
    if kind == "s":
        return attr.s.decode(errors="replace")
    if kind == "list":
        filled = {field.name for field, _ in attr.list.ListFields()} - {"val_type"}
        if filled <= {"i"}:
            return tuple(attr.list.i)
        if filled == {"f"}:
            return tuple(attr.list.f)
        if filled == {"s"}:
            return tuple(text.decode(errors="replace") for text in attr.list.s)
    return attr


def put(holder: Message, values: Mapping[str, object]) -> None:
    """Set attributes. None removes one."""
    for name, value in values.items():
        if name in holder.attr:
            del holder.attr[name]
        if value is None:
            continue
        attr = holder.attr[name]
        match value:
            case bool():
                attr.b = value
            case int():
                attr.i = value
            case float():
                attr.f = value
            case str():
                attr.s = value.encode(errors="surrogateescape")
            case DType():
                attr.dt = dtype_number(value)
            case [str(), *_]:
                attr.list.val_type = "VT_LIST_STRING"
                attr.list.s.extend(str(text).encode(errors="surrogateescape") for text in value)
            case [bool(), *_]:
                attr.list.val_type = "VT_LIST_BOOL"
                attr.list.b.extend(value)
            case [*items] if any(isinstance(item, float) for item in items):
                attr.list.val_type = "VT_LIST_FLOAT"
                attr.list.f.extend(value)
            case _:
                attr.list.val_type = "VT_LIST_INT"
                attr.list.i.extend(value)

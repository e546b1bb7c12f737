"""What an opaque op says besides its type and operands, in the terms of no file format.

An op that was read from a file has a payload that only its front end can decode. One that a fusion
builds has a dictionary as its payload, from which each writer makes a node.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any, NamedTuple, TypeAlias

from xdsl.dialects.builtin import (
    ArrayAttr,
    BoolAttr,
    DictionaryAttr,
    FloatAttr,
    IntegerAttr,
    StringAttr,
    f32,
    i1,
    i64,
)
from xdsl.ir import Attribute, SSAValue

from ascend_dialect.dtypes import DType, dtype_of
from ascend_dialect.errors import AscendError
from ascend_dialect.ir.names import name_attr, read_name
from ascend_dialect.ops import OpaqueOp


class OpaqueNode(NamedTuple):
    attributes: Mapping[str, Any]
    """Numbers, strings, dtypes and tuples of them. A front end may also give numpy arrays."""
    absent: Sequence[int] = ()
    """The positions of the optional inputs that are left out."""
    input_names: Sequence[str] = ()
    output_names: Sequence[str] = ()

    def in_place(self, operands: Iterable[SSAValue]) -> list[SSAValue | None]:
        """The operands, with None for each input that is left out."""
        inputs: list[SSAValue | None] = list(operands)
        for position in sorted(self.absent):
            inputs.insert(position, None)
        return inputs

    def payload(self) -> Attribute:
        fields = {name: value for name, value in self._asdict().items() if value}
        return _encode(fields)


NodeReader: TypeAlias = Callable[[OpaqueOp], OpaqueNode]
"""Decodes the payload of an op that was read from a file."""


def built_node(op: OpaqueOp) -> OpaqueNode | None:
    """The node of an op that a fusion built, or None for one that came from a file."""
    if not isinstance(op.payload, DictionaryAttr):
        return None
    node = {"attributes": {}} | _decode(op.payload)
    kinds = {"attributes": dict, "absent": int, "input_names": str, "output_names": str}
    for name, value in node.items():
        items = value if isinstance(value, tuple) and name != "attributes" else None
        is_list = items is not None and all(type(item) is kinds.get(name) for item in items)
        if not (isinstance(value, dict) if name == "attributes" else is_list):
            raise AscendError(f"the payload of {op.op_type} has a bad entry '{name}'", op)
    return OpaqueNode(**node)


def _encode(value: object) -> Attribute:
    match value:
        case bool():
            return BoolAttr.from_bool(value)
        case Integral():
            return IntegerAttr(int(value), i64)
        case Real():
            return FloatAttr(float(value), f32)
        case str():
            return name_attr(value)
        case DType():
            return value.type
        case Mapping():
            return DictionaryAttr({name: _encode(each) for name, each in value.items()})
        case Sequence():
            return ArrayAttr(map(_encode, value))
    raise TypeError(f"an attribute cannot hold a {type(value).__name__}")


def _decode(attr: Any) -> Any:
    match attr:
        case IntegerAttr():
            return bool(attr.value.data) if attr.type == i1 else attr.value.data
        case FloatAttr():
            return attr.value.data
        case StringAttr():
            return read_name(attr)
        case DictionaryAttr():
            return {name: _decode(each) for name, each in attr.data.items()}
        case ArrayAttr():
            return tuple(map(_decode, attr))
    return dtype_of(attr)

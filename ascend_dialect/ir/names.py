"""Users' names: of nodes in locations, of tensors as SSA names, of ports as attributes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from xdsl.dialects.builtin import (
    UNKNOWN_LOC,
    ArrayAttr,
    BytesAttr,
    DictionaryAttr,
    FileLineColLoc,
    FusedLoc,
    LocationAttr,
    NameLoc,
    NoneAttr,
    StringAttr,
    UnknownLoc,
)
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Operation, SSAValue

MAX_FUSED_LOCATIONS = 8

GE_NODE = "ge.node"
"""The attribute that names the node of a GE file that an op stands for. It means nothing else."""
REASON = "ascend.reason"
"""The attribute that says why an op of a modelled kind is opaque."""
OVERWRITES = "ascend.overwrites"
"""The attribute of an opaque op that may write into its operands."""

_NO_CHILD = NoneAttr()
_UNSAFE = re.compile(r'[^ -~]|[%"\\]')
_NOT_IN_HINT = re.compile(r"[^A-Za-z0-9_./]|\A[0-9]|\.(?=[0-9]+\Z)")
_ESCAPES = re.compile(r"(?:%[0-9A-F]{2})+")


def quote(name: str) -> str:
    """Percent-encode what xDSL would print in a way that it cannot read back as a string."""
    return _UNSAFE.sub(
        lambda match: "".join(f"%{byte:02X}" for byte in match[0].encode(errors="surrogateescape")),
        name,
    )


def unquote(text: str) -> str:
    return _ESCAPES.sub(
        lambda match: bytes.fromhex(match[0].replace("%", "")).decode(errors="surrogateescape"),
        text,
    )


def name_attr(name: str) -> StringAttr:
    return StringAttr(quote(name))


def read_name(attr: Attribute | None) -> str | None:
    if isinstance(attr, BytesAttr):  # Typed in Chinese, say, and then printed by stock xDSL.
        return unquote(attr.data.decode(errors="surrogateescape"))
    return unquote(attr.data) if isinstance(attr, StringAttr) else None


def set_tensor_name(value: SSAValue, name: str) -> None:
    """Keep a model's name for a tensor as its SSA name, which xDSL hands on to a replacement.

    `/` is spelled `-`, and a final `_0` is `.0`, since xDSL would drop it. Any other byte that
    an SSA name cannot hold is `$` and two hex digits.
    """
    hint = _NOT_IN_HINT.sub(
        lambda match: "".join(f"${byte:02X}" for byte in match[0].encode(errors="replace")), name
    )
    value.name_hint = re.sub(r"_(?=[0-9]+\Z)", ".", hint).replace("/", "-") or None


def tensor_name(value: SSAValue) -> str | None:
    if not (hint := value.name_hint):
        return None
    return unquote(re.sub(r"\.(?=[0-9]+\Z)", "_", hint).replace("-", "/").replace("$", "%"))


def name_location(name: str) -> LocationAttr:
    return NameLoc(name_attr(name), _NO_CHILD) if name else UNKNOWN_LOC


def _leaves(location: Attribute) -> Iterator[Attribute]:
    pending = [location]
    while pending:
        location = pending.pop()
        if isinstance(location, FusedLoc):
            assert isinstance(location.locations, ArrayAttr)
            pending.extend(reversed(location.locations.data))
        elif not isinstance(location, UnknownLoc):
            yield location


def fuse_locations(locations: Iterable[LocationAttr]) -> LocationAttr:
    """One flat, bounded location for several, the first of them first."""
    leaves: dict[int, Attribute] = {}
    for location in locations:
        if len(leaves) >= MAX_FUSED_LOCATIONS:
            break
        leaves.update((id(leaf), leaf) for leaf in _leaves(location))
    kept = list(leaves.values())[:MAX_FUSED_LOCATIONS]
    if len(kept) > 1:
        return FusedLoc(ArrayAttr(kept), NoneAttr())
    return kept[0] if kept else UnknownLoc()  # pyright: ignore[reportReturnType]


def node_names(op: Operation) -> Iterator[str]:
    """The names of the model's nodes that `op` was made from."""
    for leaf in _leaves(op.location):
        if isinstance(leaf, NameLoc) and (name := read_name(leaf.desc)) is not None:
            yield name


def node_name(op: Operation) -> str | None:
    """The name of the model's node that `op` is or, after a fusion, stands in for."""
    return next(node_names(op), None)


def file_position(location: LocationAttr) -> FileLineColLoc | None:
    return next((leaf for leaf in _leaves(location) if isinstance(leaf, FileLineColLoc)), None)


def describe_location(location: LocationAttr) -> str | None:
    """`file:line:col` or `node 'name'`, for a message."""
    for leaf in _leaves(location):
        if isinstance(leaf, FileLineColLoc):
            return f"{read_name(leaf.filename)}:{leaf.line.data}:{leaf.column.data}"
        if isinstance(leaf, NameLoc):
            return f"node {read_name(leaf.desc)!r}"
    return None


class Port(NamedTuple):
    """What a model says of one input or output, beyond its type."""

    name: str
    dims: tuple[str, ...] = ()
    """A name for each origin dimension, empty where it has none. Equal names are equal sizes."""
    default: Attribute | None = None
    """The contents that an input has unless the caller gives others."""

    def attributes(self) -> dict[str, Attribute]:
        attributes: dict[str, Attribute] = {"ascend.name": name_attr(self.name)}
        if any(self.dims):
            attributes["ascend.dims"] = ArrayAttr(map(name_attr, self.dims))
        if self.default is not None:
            attributes["ascend.default"] = self.default
        return attributes


def _ports(attrs: Iterable[DictionaryAttr] | None, count: int, stem: str) -> Sequence[Port]:
    ports = [Port(f"{stem}{index}") for index in range(count)]
    for index, entry in zip(range(count), attrs or ()):
        dims = entry.data.get("ascend.dims")
        ports[index] = Port(
            read_name(entry.data.get("ascend.name")) or ports[index].name,
            tuple(read_name(dim) or "" for dim in dims) if isinstance(dims, ArrayAttr) else (),
            entry.data.get("ascend.default"),
        )
    return ports


def input_ports(func: FuncOp) -> Sequence[Port]:
    return _ports(func.arg_attrs, len(func.function_type.inputs), "arg")


def output_ports(func: FuncOp) -> Sequence[Port]:
    return _ports(func.res_attrs, len(func.function_type.outputs), "result")

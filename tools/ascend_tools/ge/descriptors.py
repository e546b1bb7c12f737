"""GE's tensor descriptors, as tensor types and back."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from xdsl.dialects.builtin import DYNAMIC_INDEX, TensorType, UnrankedTensorType
from xdsl.ir import Attribute
from xdsl.utils.exceptions import VerifyException

from ascend_dialect.dtypes import OPAQUE, DType
from ascend_dialect.errors import check
from ascend_dialect.formats import BLOCKED, NAMED, ND, Layout, plain, storage_shape
from ascend_dialect.ir.dims import Shape, symbol
from ascend_dialect.ir.names import name_attr
from ascend_dialect.ir.tensors import MAX_RANK, OpaqueType, Tensor
from ascend_tools.ge.attributes import DTYPES, get, put
from ascend_tools.ge.schema import PROTO_DTYPES, Message

FORMATS = {
    **{"NCHW": 0, "NHWC": 1, "ND": 2, "NC1HWC0": 3, "FRACTAL_Z": 4, "CHWN": 14, "HWCN": 16},
    **{"NDHWC": 27, "FRACTAL_NZ": 29, "NCDHW": 30, "DHWCN": 31, "NDC1HWC0": 32},
    **{"FRACTAL_Z_3D": 33, "DHWNC": 36},
}
_FORMAT_NAMES = {number: name for name, number in FORMATS.items()}
_DTYPES = {f"DT_{name}": dtype for dtype, (name, _) in DTYPES.items()}
UNRANKED = (-2,)
_CHANNEL_FIRST = ("ND", "NCHW", "NCDHW")

NOT_INFERRED = OpaqueType(name_attr("not inferred"))
ORIGIN = ("origin_format", "origin_format_for_int", "origin_shape")
"""The attributes that hold a descriptor's origin format and shape."""


class Descriptor(NamedTuple):
    """What a descriptor says of a tensor, in GE's words."""

    dtype_name: str
    format: str
    shape: tuple[int, ...]
    origin: str
    origin_shape: tuple[int, ...] | None
    subformat: int
    c0: int

    @property
    def dtype(self) -> DType:
        return _DTYPES.get(self.dtype_name, OPAQUE)

    @property
    def is_blank(self) -> bool:
        """Before GE infers shapes, a descriptor reads like an f32 scalar without an origin."""
        return not self.shape and self.origin_shape is None

    @property
    def is_rearranged(self) -> bool:
        """Whether a plain tensor lies otherwise than its origin, to which axes refer."""
        if self.format in BLOCKED or self.is_blank:
            return False
        is_relabelled = self.origin != self.format and "ND" not in (self.origin, self.format)
        return is_relabelled or self.origin_shape not in (None, self.shape)

    @property
    def tensor(self) -> Tensor | None:
        """The tensor, if the dialect models it."""
        try:
            return _tensor(self)
        except VerifyException:
            return None

    def check_modelled(self) -> None:
        """Raise VerifyException, with the reason, unless it is blank or has a `tensor`."""
        if not self.is_blank:
            _tensor(self)

    @property
    def type(self) -> Attribute:
        return _type(self)


def same_order(a: Layout, b: Layout) -> bool:
    """Whether two formats put every element in the same place, and name its axes alike."""
    return a == b or (a.format in _CHANNEL_FIRST and b.format in _CHANNEL_FIRST)


def _format(name: object, packed: object) -> tuple[str, int, int]:
    """The format, sub-format and C0. GE believes the packed integer, where there is one."""
    name, _, sub = str(name).partition(":")
    if not isinstance(packed, int):
        return (name, int(sub or 0), 0) if sub.isdecimal() and len(sub) < 6 else (name + sub, 0, 0)
    number, subformat, c0_code = packed & 0xFF, packed >> 8 & 0xFFFF, packed >> 24 & 0xF
    unmodelled = f"format {number}" if name in FORMATS else name
    c0 = 2 ** (c0_code - 1) if c0_code else 0
    return _FORMAT_NAMES.get(number, unmodelled), subformat, c0


def read_descriptor(desc: Message) -> Descriptor:
    format, subformat, c0 = _format(desc.layout or "ND", get(desc, "format_for_int"))
    origin = _format(get(desc, "origin_format", "ND"), get(desc, "origin_format_for_int"))[0]
    has_origin = "origin_shape" in desc.attr and get(desc, "origin_shape_initialized", True)
    origin_shape = tuple(desc.attr["origin_shape"].list.i) if has_origin else None
    is_known = 0 <= desc.dtype < len(PROTO_DTYPES) and "__tensor_desc_data_type__" not in desc.attr
    dtype = f"DT_{PROTO_DTYPES[desc.dtype]}" if is_known else f"data type {desc.dtype}"
    return Descriptor(dtype, format, tuple(desc.shape.dim), origin, origin_shape, subformat, c0)


def _is_shape(dims: tuple[int, ...]) -> bool:
    return len(dims) <= MAX_RANK and min(dims, default=0) >= -1


def _shape(dims: tuple[int, ...]) -> Shape:
    check(_is_shape(dims), f"{list(dims[:8])} is not a shape")
    return tuple(symbol() if dim == -1 else dim for dim in dims)


def _dims(shape: Shape | None) -> tuple[int, ...]:
    return UNRANKED if shape is None else tuple(n if isinstance(n, int) else -1 for n in shape)


def _named(format: str, dims: tuple[int, ...]) -> str:
    """GE calls a bias NCHW too. For us a format names every axis, or none."""
    return format if len(format) == len(dims) else "ND"


def _tensor(desc: Descriptor) -> Tensor:
    check(desc.dtype is not OPAQUE, f"{desc.dtype_name} is not modelled")
    if desc.format in ("ND", *NAMED):
        shape = None if desc.shape == UNRANKED else _shape(desc.shape)
        return Tensor(desc.dtype, shape, plain(_named(desc.format, desc.shape)))
    dims = desc.origin_shape or ()
    check(desc.format in BLOCKED, f"the format {desc.format} is not modelled")
    misfit = f"{desc.format} {list(desc.shape)} does not follow from {desc.origin} {list(dims)}"
    # GE's sources disagree on where FRACTAL_NZ puts a vector.
    check(desc.shape and len(dims) > 1, misfit)
    check(desc.origin in ("ND", *NAMED) and desc.c0 in (0, desc.shape[-1]), misfit)
    layout = Layout(desc.format, _named(desc.origin, dims), desc.shape[-1], desc.subformat or 1)
    check(layout.origin in BLOCKED[desc.format], misfit)
    tensor = Tensor(desc.dtype, _shape(dims), layout)
    check(_dims(storage_shape(layout, _shape(dims))) == desc.shape, misfit)
    check(max(desc.shape) < 2**63 and tensor.type, "the type is not valid")
    return tensor


@lru_cache(maxsize=1024)
def _type(desc: Descriptor) -> Attribute:
    if (tensor := desc.tensor) is not None:
        return tensor.type
    element = OpaqueType(name_attr(desc.dtype_name)) if desc.dtype is OPAQUE else desc.dtype.type
    if not _is_shape(desc.shape):
        return UnrankedTensorType(OpaqueType(name_attr(f"{desc.dtype_name} {desc.format}")))
    dims = [DYNAMIC_INDEX if dim == -1 else dim for dim in desc.shape]
    return TensorType(element, dims, name_attr(desc.format))


def write_descriptor(desc: Message, tensor: Tensor) -> None:
    """Make `desc` describe `tensor`. What it says of other things stays."""
    layout = tensor.layout if tensor.shape is not None else ND
    stored = None if tensor.shape is None else storage_shape(layout, tensor.shape)
    groups = layout.groups if layout.groups > 1 else 0
    check(groups < 2**16, "GE's formats hold at most 65535 groups")
    check(not layout.is_blocked or tensor.rank != 1, "GE has no one FRACTAL_NZ for a vector")
    c0_code = layout.c0.bit_length() if layout.c0.bit_count() == 1 and layout.c0 < 2**15 else 0
    desc.dtype = f"DT_{DTYPES[tensor.dtype][0]}"
    desc.shape.SetInParent()
    desc.shape.dim[:] = _dims(stored)
    desc.layout = f"{layout.format}:{groups}" if groups else layout.format
    desc.device_type = desc.device_type or "NPU"
    desc.real_dim_cnt, desc.size = tensor.rank or 0, 0
    attributes = {
        "format_for_int": FORMATS[layout.format] | groups << 8 | c0_code << 24,
        "origin_format": layout.origin,
        "origin_format_for_int": FORMATS[layout.origin],
        "origin_shape": _dims(tensor.shape),
        "origin_shape_initialized": True,
    }
    if tensor.static_shape is not None:
        attributes |= {"shape_range": None, "origin_shape_range": None}
    put(desc, attributes)


def resize_descriptor(desc: Message, tensor: Tensor) -> None:
    """`write_descriptor`, but a format that our type does not tell, as a bias's NCHW, stays."""
    old = read_descriptor(desc)
    write_descriptor(desc, tensor)
    if tensor.layout == ND and old.format in NAMED and old.origin == old.format:
        desc.layout, number = old.format, FORMATS[old.format]
        put(desc, {"format_for_int": number, "origin_format_for_int": number})
        put(desc, {"origin_format": old.format})

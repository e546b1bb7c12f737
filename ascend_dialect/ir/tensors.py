"""`Tensor`: the view of a value's type that shape rules and fusions work with."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias, cast

import numpy as np
from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    NoneAttr,
    StringAttr,
    TensorType,
    UnrankedTensorType,
)
from xdsl.ir import (
    Attribute,
    BlockArgument,
    OpResult,
    ParametrizedAttribute,
    SSAValue,
    TypeAttribute,
)
from xdsl.irdl import irdl_attr_definition
from xdsl.utils.exceptions import VerifyException

from ascend_dialect.dtypes import OPAQUE, DType, dtype_of, dtype_of_numpy
from ascend_dialect.errors import check
from ascend_dialect.formats import BLOCKED, ND, Encoding, FormatAttr, Layout, storage_shape
from ascend_dialect.ir.dims import Dim, Shape, Unnamed, differ, product, symbol

MAX_RANK = 32
_VALUES = (OpResult, BlockArgument, SSAValue)

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]

Pattern = tuple[int | None, ...]
"""A shape as a type spells it: `None` is `?`."""


@irdl_attr_definition
class OpaqueType(ParametrizedAttribute, TypeAttribute):
    """`!ascend.opaque<"text">`: a type or element type that only its front end understands."""

    name = "ascend.opaque"

    text: StringAttr


class Tensor(NamedTuple):
    """What is known of a value."""

    dtype: DType
    shape: Shape | None
    """The origin shape, or None if the rank is unknown."""
    layout: Layout = ND
    elements: tuple[Dim | None, ...] | None = None
    """The contents of a small integer tensor, row-major, as far as they are known."""

    def __str__(self) -> str:
        return "an unmodelled type" if self.dtype is OPAQUE else str(self.type)

    @property
    def rank(self) -> int | None:
        return None if self.shape is None else len(self.shape)

    @property
    def size(self) -> Dim:
        """The number of elements, without padding."""
        return symbol() if self.shape is None else product(self.shape)

    @property
    def static_shape(self) -> tuple[int, ...] | None:
        return all_static(self.shape)

    @property
    def ints(self) -> tuple[int, ...] | None:
        """The elements, if all of them are known."""
        return all_static(self.elements)

    @property
    def type(self) -> TypeAttribute:
        shape = self.shape
        if shape is None and self.layout.origin != "ND":
            shape = unknown_shape(len(self.layout.origin))
        return _make_type(self.dtype, None if shape is None else pattern_of(shape), self.layout)

    def with_shape(self, shape: Iterable[Dim] | None) -> Tensor:
        return Tensor(self.dtype, None if shape is None else tuple(shape), self.layout)

    def with_dim(self, axis: int | None, size: Dim) -> Tensor:
        """With `size` along `axis`, counted from the front. An axis of None may be any."""
        if self.shape is None or axis is None:
            return self.with_unknown_dims()
        return self.with_shape((*self.shape[:axis], size, *self.shape[axis + 1 :]))

    def with_unknown_dims(self) -> Tensor:
        return self.with_shape(None if self.shape is None else unknown_shape(len(self.shape)))

    def with_dtype(self, dtype: DType) -> Tensor:
        return Tensor(dtype, self.shape, self.layout)

    def with_layout(self, layout: Layout) -> Tensor:
        return Tensor(self.dtype, self.shape, layout)

    def is_like(self, other: Tensor) -> bool:
        """Whether both provably have the same dtype, shape and layout."""
        return self.shape is not None and self[:3] == other[:3]

    def may_be(self, other: Tensor) -> bool:
        """Whether both can describe one value."""
        if self.dtype is not other.dtype or self.layout != other.layout:
            return False
        a, b = self.shape, other.shape
        return a is None or b is None or a == b or (len(a) == len(b) and not any(map(differ, a, b)))


def all_static(dims: tuple[Dim | None, ...] | None) -> tuple[int, ...] | None:
    for dim in dims or ():
        if type(dim) is not int:
            return None
    return dims  # pyright: ignore[reportReturnType]


def unknown_shape(rank: int) -> Shape:
    return tuple(symbol() for _ in range(rank))


def pattern_of(shape: Shape) -> Pattern:
    return tuple([dim if isinstance(dim, int) else None for dim in shape])


def _shape(pattern: Pattern) -> Shape:
    return tuple([Unnamed() if dim is None else dim for dim in pattern])


@lru_cache(maxsize=4096)  # xDSL does not unique types, and sharing them halves an op's memory.
def _make_type(dtype: DType, shape: Pattern | None, layout: Layout) -> TypeAttribute:
    if shape is None:
        return UnrankedTensorType(dtype.type)
    stored = pattern_of(storage_shape(layout, _shape(shape)))
    dims = [DYNAMIC_INDEX if dim is None else dim for dim in stored]
    if layout == ND:
        return TensorType(dtype.type, dims)
    origin_shape = shape if layout.is_blocked else ()
    encoding = Encoding(layout.format, layout.origin, origin_shape, layout.groups)
    return TensorType(dtype.type, dims, FormatAttr(encoding))


def _read_type(type: Attribute) -> tuple[DType, Pattern | None, Layout]:
    if isinstance(type, UnrankedTensorType):
        return dtype_of(type.element_type), None, ND
    if not isinstance(type, TensorType):
        return OPAQUE, None, ND
    stored = tuple(None if dim == DYNAMIC_INDEX else dim for dim in type.get_shape())
    check(len(stored) <= MAX_RANK, f"rank {len(stored)} is above the limit of {MAX_RANK}")
    check(all(dim is None or 0 <= dim < 2**63 for dim in stored), "a dimension is out of range")
    if not isinstance(type.encoding, FormatAttr):
        modelled = isinstance(type.encoding, NoneAttr)
        return dtype_of(type.element_type) if modelled else OPAQUE, stored, ND
    format, origin, shape, groups = type.encoding.data
    if format in BLOCKED:
        layout = Layout(format, origin, (stored[-1] or 0) if stored else 0, groups)
    else:
        layout, shape = Layout(format, origin), stored
    needed = storage_shape(layout, _shape(shape))
    if len(needed) != len(stored) or any(map(differ, needed, _shape(stored))):
        raise VerifyException(
            f"{format} stores {list(_shape(shape))} as {list(needed)}, not {list(_shape(stored))}"
        )
    return dtype_of(type.element_type), shape, layout


def _remembered(item: Any) -> tuple[Any, bool]:
    """The type's tensor with None for each `?`, and whether there is one."""
    # An exact class is quick to test for, and an abstract one slow.
    type = item.type if isinstance(item, _VALUES) else item
    try:  # Hashing a type costs more than most shape rules, so the answer is kept on the type.
        return type._ascend
    except AttributeError:
        dtype, shape, layout = _read_type(type)
        memo = Tensor(dtype, cast(Shape, shape), layout), shape is not None and None in shape
        vars(type)["_ascend"] = memo
        return memo


def tensor_of(item: SSAValue | Attribute) -> Tensor:
    """What a type, or a value's type, says. Each `?` becomes a new symbol."""
    tensor, is_dynamic = _remembered(item)
    return Tensor(tensor.dtype, _shape(tensor.shape), tensor.layout) if is_dynamic else tensor


def type_key(item: SSAValue | Attribute) -> Hashable:
    """Equal for equal types, and quicker to hash."""
    return _remembered(item)[0]


def layout_of(item: SSAValue | Attribute) -> Layout:
    """`tensor_of(item).layout`, without the cost of new symbols."""
    return _remembered(item)[0].layout


def element_dtype(item: SSAValue | Attribute) -> DType:
    """`tensor_of(item).dtype`, without the cost of new symbols."""
    return _remembered(item)[0].dtype


def fits(array: Array, item: SSAValue | Attribute) -> bool:
    """Whether `array` has the type's dtype and origin shape."""
    declared = _remembered(item)[0]
    if dtype_of_numpy(array.dtype) is not declared.dtype:
        return False
    a, b = declared.shape, array.shape
    return a is None or a == b or (len(a) == len(b) and not any(map(differ, a, b)))


def stored_shape(tensor: Tensor) -> tuple[int, ...]:
    """The shape in memory of a tensor that has a static one."""
    shape = None if tensor.shape is None else all_static(storage_shape(tensor.layout, tensor.shape))
    assert shape is not None
    return shape


def stored_size(tensor: Tensor) -> int:
    """Its bytes in memory, with padding."""
    return math.prod(stored_shape(tensor)) * tensor.dtype.size

"""The checks that shape rules share."""

from xdsl.ir import SSAValue
from xdsl.utils.exceptions import VerifyException

from ascend_dialect.dtypes import I32, I64
from ascend_dialect.errors import check
from ascend_dialect.formats import Layout
from ascend_dialect.ir.dims import Shape, differ, normal_axis
from ascend_dialect.ir.tensors import Tensor, tensor_of, unknown_shape


def check_float(x: Tensor, name: str = "x") -> None:
    if not x.dtype.is_float:
        raise VerifyException(f"{name} must hold floats, not {x.dtype}")


def check_number(x: Tensor, name: str = "x") -> None:
    check(x.dtype.kind != "bool", f"{name} must hold numbers, not i1")


def check_same_dtype(first: Tensor, *others: Tensor | None) -> None:
    for other in others:
        if other is not None and other.dtype is not first.dtype:
            raise VerifyException(f"operands mix {first.dtype} and {other.dtype}")


def check_index(x: Tensor, name: str) -> None:
    if x.dtype not in (I32, I64):
        raise VerifyException(f"{name} must hold i32 or i64, not {x.dtype}")


def check_index_list(x: Tensor, name: str) -> None:
    check_index(x, name)
    check(x.rank in (None, 0, 1), f"{name} must be a scalar or a list")


def check_one_element(x: Tensor, name: str) -> None:
    check(not isinstance(x.size, int) or x.size == 1, f"{name} must have one element")


def named_axis(x: Tensor, axis: Tensor, name: str) -> int | None:
    """The axis of x that an operand names, counted from the front, if that is known."""
    check_index(axis, name)
    check_one_element(axis, name)
    return None if x.rank is None or axis.ints is None else normal_axis(axis.ints[0], x.rank)


def may_widen(small: Tensor, large: Tensor) -> bool:
    """Whether `small` has more axes than `large`, or one that is not 1 where that is 1."""
    own, other = small.shape or (), large.shape
    return other is not None and (
        len(own) > len(other) or any(a != b == 1 for a, b in zip(own[::-1], other[::-1]))
    )


def check_broadcasts_to(small: Tensor, large: Tensor, name: str) -> None:
    """One way: `large` keeps its shape."""
    own, other = small.shape or (), large.shape
    if other is not None:
        fits = all(
            a == 1 or not (isinstance(a, int) and differ(a, b))
            for a, b in zip(own[::-1], other[::-1])
        )
        if not fits or len(own) > len(other):
            raise VerifyException(f"{name} does not broadcast to {large}")


def check_plain(layout: Layout) -> Layout:
    check(not layout.is_blocked, f"needs a plain format, not {layout.format}")
    return layout


def shape_of_rank(x: Tensor, rank: int, name: str) -> Shape:
    """x's shape, which must have the given rank."""
    check(x.rank in (None, rank), f"{name} must have rank {rank}, not {x.rank}")
    return unknown_shape(rank) if x.shape is None else x.shape


def known_rank(x: SSAValue, name: str) -> int:
    """x's rank, for an expansion that cannot be built without it."""
    rank = tensor_of(x).rank
    if rank is None:
        raise VerifyException(f"needs {name}'s rank to be known")
    return rank

"""Which casts of a chain can be skipped without changing a bit of any result."""

from collections.abc import Iterable

from ascend_dialect.dtypes import DType


def can_skip(source: DType, middle: DType, to: DType, allow_lossy: bool = False) -> bool:
    """Whether source -> middle -> to is the same as source -> to."""
    if middle in (source, to):
        return True
    if middle.holds(source):
        # An integer wraps into a type that is too small for it. A float's fate there is undefined.
        return not (source.is_int and middle.is_float and to.is_int) or to.holds(source)
    all_floats = source.is_float and middle.is_float and to.is_float
    return allow_lossy and all_floats and middle.size < source.size


def shortest_chain(dtypes: Iterable[DType], allow_lossy: bool = False) -> list[DType]:
    """A chain of dtypes, without those that can be skipped."""
    chain: list[DType] = []
    for dtype in dtypes:
        while len(chain) >= 2 and can_skip(chain[-2], chain[-1], dtype, allow_lossy):
            chain.pop()
        if not chain or chain[-1] is not dtype:
            chain.append(dtype)
    return chain

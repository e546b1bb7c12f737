"""The conventions that the ops' numpy functions share."""

import math
from collections.abc import Iterable

import numpy as np

from ascend_dialect.dtypes import BOOL, F16, I64, UI64, DType
from ascend_dialect.ir.constants import dtype_of_array
from ascend_dialect.ir.tensors import Array
from ascend_dialect.reference.halves import to_half, to_single


def wide(x: Array) -> Array:
    """x in the type that arithmetic on it is done in: floats get at least 32 bits."""
    if x.dtype == np.float16:
        return to_single(x)
    return x.astype(np.float32) if x.itemsize < 4 and x.dtype.kind not in "biu" else x


def stored_as(x: Array, dtype: DType) -> Array:
    """x, as `wide` or `widest` arithmetic gave it, rounded to `dtype`."""
    if dtype is F16 and x.dtype in (np.float32, np.float64):
        return to_half(x)
    return x.astype(dtype.numpy, copy=False)


def widest(x: Array) -> Array:
    """x in the type that sums are taken in."""
    return wide(x).astype({"i": np.int64, "u": np.uint64}.get(x.dtype.kind, np.float64), copy=False)


def mean(x: Array, axes: Iterable[int], keep_dims: bool = True) -> Array:
    axes = tuple(axes)
    if not axes:
        return x
    total = widest(x).sum(axes, keepdims=keep_dims)
    count = np.array(math.prod(x.shape[axis] for axis in axes), total.dtype)
    return total / count if total.dtype.kind == "f" else truncating_divide(total, count)


def extremes(x: Array) -> tuple[float, float]:
    """The least and the greatest value of x's dtype."""
    dtype = dtype_of_array(x)
    return (-np.inf, np.inf) if dtype.is_float else (dtype.min, dtype.max)


def indices(x: Array) -> list[int]:
    return [int(entry) for entry in x.reshape(-1)]


def truncating_divide(a: Array, b: Array) -> Array:
    if np.any(b == 0):
        raise ZeroDivisionError("integer division by zero")
    return (a - np.fmod(a, b)) // b


def cast(x: Array, to: DType) -> Array:
    """Floats round to nearest even; to an integer they truncate and then wrap, and NaN gives 0."""
    source = dtype_of_array(x)
    if source is to:
        return x
    if to is BOOL:
        return wide(x) != 0
    if source.is_float and to.is_int:
        limits = UI64 if to is UI64 else I64
        whole = np.nan_to_num(np.trunc(x.astype(np.float64)), nan=0.0)
        whole = np.clip(whole, I64.min, np.nextafter(float(limits.max), 0))
        low = np.minimum(whole, 0).astype(np.int64).astype(to.numpy)
        return low + np.maximum(whole, 0).astype(np.uint64).astype(to.numpy)
    return stored_as(wide(x), to)

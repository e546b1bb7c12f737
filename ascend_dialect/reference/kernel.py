"""The table of kernels, and the arithmetic conventions that they share."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from ascend_dialect.dtypes import BOOL, I64, UI64, DType
from ascend_dialect.ir.constants import dtype_of_array
from ascend_dialect.ir.tensors import Array
from ascend_dialect.ops import TypedOp

KERNELS: dict[type[TypedOp], Callable[..., Any]] = {}
"""kernel(op, *operands) -> the result, or a list of them. All arrays have their origin shape.

A float result may be wider than its type; the caller rounds it, once.
"""

_Kernel = TypeVar("_Kernel", bound=Callable[..., Any])


def kernel(*ops: type[TypedOp]) -> Callable[[_Kernel], _Kernel]:
    def register(function: _Kernel) -> _Kernel:
        KERNELS.update(dict.fromkeys(ops, function))
        return function

    return register


def wide(x: Array) -> Array:
    """x in the type that arithmetic on it is done in: floats get at least 32 bits."""
    return x.astype(np.float32) if x.itemsize < 4 and x.dtype.kind not in "biu" else x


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
    return wide(x).astype(to.numpy)

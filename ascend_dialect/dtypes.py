"""Element types, and which of them holds which exactly."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Literal

import ml_dtypes
import numpy as np
from xdsl.dialects import builtin
from xdsl.ir import Attribute


@dataclass(frozen=True, eq=False, repr=False)
class DType:
    """An element type that the dialect computes with. There is one instance of each."""

    name: str
    """MLIR's spelling."""
    numpy_name: str
    kind: Literal["bool", "int", "float", "opaque"]
    size: int
    """In bytes."""
    type: Attribute
    min: float = 0
    max: float = 0
    digits: int = 0
    """A float's binary digits, with the hidden one."""
    tiniest: float = 0

    def __repr__(self) -> str:
        return self.name

    @property
    def is_float(self) -> bool:
        return self.kind == "float"

    @property
    def is_int(self) -> bool:
        return self.kind == "int"

    @property
    def bits(self) -> int:
        return 4 if self is I4 else 8 * self.size

    @property
    def least_normal(self) -> float:
        return self.tiniest * 2.0 ** (self.digits - 1)

    @cached_property
    def numpy(self) -> np.dtype[Any]:
        return np.dtype(getattr(ml_dtypes, self.numpy_name, self.numpy_name))

    def holds_number(self, number: float) -> bool:
        """Whether this float type holds `number` exactly."""
        return abs(number) <= self.max and float(self.numpy.type(number)) == number

    def holds(self, other: DType) -> bool:
        """Whether a cast from `other` to this type keeps every value."""
        if other is self or other is BOOL:
            return True
        if not self.min <= other.min <= other.max <= self.max:
            return False
        if not self.is_float:
            return other.is_int
        if other.is_int:
            return other.max <= 2**self.digits
        return other.digits <= self.digits and other.tiniest >= self.tiniest


def _int(bits: int) -> DType:
    limit = 2 ** (bits - 1)
    type = builtin.IntegerType(bits)
    return DType(f"i{bits}", f"int{bits}", "int", bits // 8, type, -limit, limit - 1)


def _unsigned(bits: int) -> DType:
    type = builtin.IntegerType(bits, builtin.Signedness.UNSIGNED)
    return DType(f"ui{bits}", f"uint{bits}", "int", bits // 8, type, 0, 2**bits - 1)


def _float(name: str, numpy_name: str, size: int, limit: float, digits: int, low: int) -> DType:
    type = getattr(builtin, name)
    return DType(name, numpy_name, "float", size, type, -limit, limit, digits, 2.0**low)


BOOL = DType("i1", "bool", "bool", 1, builtin.i1, 0, 1)
I8, I16, I32, I64 = map(_int, (8, 16, 32, 64))
UI8, UI16, UI32, UI64 = map(_unsigned, (8, 16, 32, 64))
F8E4M3FN = _float("f8E4M3FN", "float8_e4m3fn", 1, 448.0, 4, -9)
F8E5M2 = _float("f8E5M2", "float8_e5m2", 1, 57344.0, 3, -16)
F16 = _float("f16", "float16", 2, 65504.0, 11, -24)
BF16 = _float("bf16", "bfloat16", 2, (2 - 2**-7) * 2.0**127, 8, -133)
F32 = _float("f32", "float32", 4, (2 - 2**-23) * 2.0**127, 24, -149)
F64 = _float("f64", "float64", 8, (2 - 2**-52) * 2.0**1023, 53, -1074)

I4 = DType("i4", "int4", "int", 1, builtin.IntegerType(4), -8, 7)
"""Only ops with `TAKES_I4` take it, and no constant holds it. In an array it takes a whole byte."""

OPAQUE = DType("opaque", "object", "opaque", 0, builtin.NoneType())
"""Stands for every type that is not modelled. Only `opaque` and `depend` take such values."""

DTYPES = (BOOL, I8, I16, I32, I64, UI8, UI16, UI32, UI64, F8E4M3FN, F8E5M2, F16, BF16, F32, F64)

_BY_TYPE = {dtype.type: dtype for dtype in (*DTYPES, I4)}
_BY_NUMPY_NAME = {dtype.numpy_name: dtype for dtype in (*DTYPES, I4)}


def dtype_of(element_type: Attribute) -> DType:
    return _BY_TYPE.get(element_type, OPAQUE)


def dtype_named(numpy_name: str) -> DType:
    return _BY_NUMPY_NAME.get(numpy_name, OPAQUE)


@lru_cache(maxsize=64)  # numpy works a dtype's name out anew each time, in Python.
def dtype_of_numpy(dtype: np.dtype[Any]) -> DType:
    return dtype_named(dtype.name)

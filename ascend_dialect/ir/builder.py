"""Adding ops and constants to a graph."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Sequence
from typing import Any

from xdsl.ir import Operation, SSAValue

from ascend_dialect.analysis.facts import Facts
from ascend_dialect.dtypes import BOOL, I64, DType
from ascend_dialect.formats import ND, Layout
from ascend_dialect.ir.tensors import Array, Tensor
from ascend_dialect.ir.weights import InMemory
from ascend_dialect.ops.base import TypedOp
from ascend_dialect.ops.control import RegionOp
from ascend_dialect.ops.structure import ConstOp


class OpBuilder:
    """Adds ops, each with the most exact types that are known, and makes constants."""

    def __init__(self, facts: Facts) -> None:
        self.tensor = facts
        """`tensor(value)` is what is known of a value: dtype, symbolic shape, layout, elements."""

    def insert(self, op: Operation) -> None:
        raise NotImplementedError

    def __call__(self, op: Operation) -> SSAValue:
        """Add `op`, and return its first result."""
        self.insert(op)
        if isinstance(op, TypedOp | RegionOp):
            self.tensor.sharpen(op)
        return op.results[0]

    def ints(self, values: Iterable[int], dtype: DType = I64) -> SSAValue:
        """A constant list."""
        values = [int(value) for value in values]
        return self.inline(values, Tensor(dtype, (len(values),)))

    def scalar(self, value: float, dtype: DType) -> SSAValue:
        """A constant of rank 0."""
        return self.inline([float(value) if dtype.is_float else int(value)], Tensor(dtype, ()))

    def const(self, array: Array, layout: Layout = ND) -> SSAValue:
        """A constant from a numpy array in its origin shape."""
        return self(ConstOp.from_array(array, layout))

    def inline(self, values: Sequence[float], tensor: Tensor) -> SSAValue:
        """A constant in a plain format from its elements, row-major."""
        packer: Any = tensor.dtype.type
        is_bool = tensor.dtype is BOOL
        data = struct.pack(f"{len(values)}?", *values) if is_bool else packer.pack(values)
        return self(ConstOp(InMemory(data), tensor))

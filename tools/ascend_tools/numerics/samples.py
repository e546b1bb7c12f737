"""Random arrays that suit what a graph does with them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.random import Generator
from xdsl.ir import Operation, SSAValue, Use

from ascend_dialect import ops
from ascend_dialect.dtypes import BOOL, DTYPES, F32, F64, DType
from ascend_dialect.ir.tensors import Array, tensor_of
from ascend_dialect.ops.base import operands_in, role_of
from ascend_dialect.ops.traits import Role
from ascend_dialect.reference.arithmetic import stored_as
from ascend_passes.matching import scalar
from ascend_tools.numerics.compare import MASKED
from ascend_tools.numerics.rounding import hands_on

INT_RANGES = ((-100, 100), (1, 4), (0, 1), (0, 0), (1, 1))
"""What an integer input is drawn from: the first range on which the graph runs."""

_ROW = 65537
"""A prime, so that it lines up with no axis."""


def steering_uses(value: SSAValue) -> list[Use]:
    """Where the elements of `value` steer an op, after they have merely been moved."""
    found: list[Use] = []
    pending, seen = [value], {value}
    while pending:
        for use in pending.pop().uses:
            op = use.operation
            if role_of(use).steers:
                found.append(use)
            elif hands_on(op) and role_of(use).is_data:
                results = [y for y in op.results if y not in seen and tensor_of(y).dtype.is_int]
                pending += results
                seen.update(results)
    return found


def is_used_as_mask(value: SSAValue) -> bool:
    """Whether its elements, or 1 less them, become booleans or get the factor that hides a key."""
    pending, seen = [value], {value}
    while pending:
        for use in pending.pop().uses:
            op = use.operation
            sizes = [abs(size) for size in map(scalar, op.operands) if size is not None]
            if isinstance(op, ops.MulOp) and max(sizes, default=0) >= -MASKED:
                return True
            if isinstance(op, ops.EqualOp | ops.CastOp) and tensor_of(op.y).dtype is BOOL:
                if isinstance(op, ops.CastOp) or sizes in ([0], [1]):
                    return True
            elif role_of(use).is_data and (
                hands_on(op) or (isinstance(op, ops.SubOp) and sizes == [1])
            ):
                pending += [y for y in op.results if y not in seen]
                seen.update(op.results)
    return False


def _table_size(op: Operation) -> int:
    """How many values the index of a gather may take."""
    assert isinstance(op, ops.AscendOp)  # No other op has an operand with a role.
    axes, shape = op.indexed_axes(), tensor_of(op.indexed_operand()).shape or (None,)
    dims = [shape[axis % len(shape)] for axis in axes] if axes else shape
    return min(dim if isinstance(dim, int) else 2 for dim in dims)


def index_limit(uses: Sequence[Use]) -> int | None:
    sizes = (_table_size(use.operation) for use in uses if role_of(use) is Role.INDEX)
    return min(sizes, default=None)


def _list_for(use: Use, count: int, rng: Generator) -> Sequence[Any] | None:
    """A shape, a permutation or axes that fit the op's declared result."""
    op = use.operation
    x, y = tensor_of(op.operands[0]).shape, tensor_of(op.results[0]).shape
    if role_of(use) is Role.AXES:
        axes = rng.permutation(max(count, 0 if x is None else len(x)))
        return list(axes[:count])
    if len(operands_in(op, Role.SIZES)) == 1 and (y is None or len(y) >= count):
        dims = y if y is not None and len(y) == count else (None,) * count
        sizes = [dim if isinstance(dim, int) else 1 for dim in dims]
        free = [axis for axis, dim in enumerate(dims) if not isinstance(dim, int)]
        if free and isinstance(op, ops.ReshapeOp):
            sizes[rng.choice(free)] = -1
        return sizes
    return None


def integers(
    dtype: DType, shape: Sequence[int], uses: Sequence[Use], style: int, rng: Generator
) -> Array:
    """`style` picks among INT_RANGES, where `uses` do not tell better."""
    low, high = INT_RANGES[style]
    if (limit := index_limit(uses)) is not None:
        low, high = (0, limit - 1) if style == 0 else (low, high)
        high = max(min(high, limit - 1), 0)
    elif uses and style == 0:
        if (entries := _list_for(uses[0], math.prod(shape), rng)) is not None:
            return np.array(entries).astype(dtype.numpy).reshape(shape)
        low, high = 0, 2
    high = int(min(high, dtype.max))
    array = rng.integers(int(min(max(low, dtype.min), high)), high + 1, shape)
    if (low, high) == (0, 1) and array.ndim:
        array[..., :1] = 1  # A mask leaves something in each row.
    return array.astype(dtype.numpy)


def moderate(dtype: DType, shape: Sequence[int], rng: Generator, scale: float = 1) -> Array:
    """Normally distributed floats, or integers a hundred times their size."""
    if dtype is BOOL:
        return np.asarray(rng.random(shape) < 0.5)
    values = rng.standard_normal(shape, np.float64 if dtype.size == 8 else np.float32)
    if scale != 1:
        values *= scale
    if dtype.is_int:
        values = np.clip(values * 100, dtype.min, dtype.max)
    return stored_as(np.asarray(values), dtype)


def positive(dtype: DType, shape: Sequence[int], rng: Generator) -> Array:
    """Floats that suit a root, a logarithm or an inverse sine."""
    return np.asarray(rng.uniform(0.1, 0.9, shape)).astype(dtype.numpy)


@cache
def edge_values(dtype: DType, finite: bool = False) -> Array:
    """Those of `dtype` at and just beyond the limits of any type's range and precision."""
    if dtype is BOOL:
        return np.array([False, True])
    if dtype.is_int:
        limits = {int(each.max) for each in DTYPES} | {2**each.digits for each in DTYPES}
        near = {sign * (n + step) for n in limits for step in (0, 1, 2) for sign in (1, -1)}
        return np.array(sorted(n for n in near | {0} if dtype.min <= n <= dtype.max), dtype.numpy)
    sizes = {0.0, 0.5, 1.5, 1 / 3}
    for each in DTYPES:
        sizes |= {float(each.max), each.max * 2.0, each.tiniest, each.tiniest / 2}
        sizes |= {1 + 2.0 ** (1 - each.digits), 1 + 2.0**-each.digits}
    values = [sign * size for size in sorted(sizes) if size <= dtype.max for sign in (1, -1)]
    with np.errstate(all="ignore"):
        array = np.array(values if finite else [*values, math.nan, math.inf, -math.inf])
        return np.unique(array.astype(dtype.numpy).view(f"u{dtype.size}")).view(dtype.numpy)


def _many(dtype: DType, count: int, rng: Generator) -> Array:
    """Moderate values. A long vector of floats is an outer product, which is cheaper to draw."""
    if not dtype.is_float or count <= 16 * _ROW:
        return moderate(dtype, (count,), rng)
    work = F64 if dtype is F64 else F32
    products = moderate(work, (-(-count // _ROW), 1), rng) * moderate(work, (_ROW,), rng)
    return stored_as(products.reshape(-1)[:count], dtype)


def special(dtype: DType, shape: Sequence[int], rng: Generator, plant: Sequence[float]) -> Array:
    """Finite edge values among moderate ones and, in floats, the values in `plant`."""
    flat = _many(dtype, math.prod(shape), rng)
    edges = rng.permutation(edge_values(dtype, finite=True))
    if dtype.is_float:
        with np.errstate(all="ignore"):
            edges = np.concatenate([np.array(plant).astype(dtype.numpy), edges])
    count = min(flat.size, len(edges))
    flat[rng.choice(flat.size, count, replace=False)] = edges[:count]
    return flat.reshape(shape)

"""From the sum of a block's masks and biases to what a kernel takes.

A kernel wants booleans, or else a finite bias, and most have no defined result for a query that
sees no key. So such a row is opened, and is given its value outside the kernel.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

import numpy as np
from xdsl.ir import Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import F16, DType
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops.base import data_operands
from ascend_dialect.ops.structure import const_of
from ascend_dialect.ops.traits import BoundedResult, ConvertsDType, MovesData, has
from ascend_passes.fusions.attention.draft import Draft
from ascend_passes.fusions.attention.operands import scaling
from ascend_passes.matching import producer, scalar

HIDES = 9000
"""A key whose bias is this much below another's gets no weight, whatever the scores."""
_FLOOR = -30000
"""A bias that hides a key, and leaves room in f16 to add a score."""
_DEEPEST = 32


class _Levels(NamedTuple):
    """What is known of a tensor's elements."""

    step: float
    """Any two that differ are whole steps apart. 0 says nothing."""
    size: float
    """The largest magnitude that constants give it. Activations count as 1."""


_ANYTHING = _Levels(0, math.inf)


def _of_constant(const: ops.ConstOp) -> _Levels:
    sizes = np.abs(const.array().astype(np.float64))
    finite = sizes[np.isfinite(sizes) & (sizes > 0)]
    step = finite.min(initial=math.inf)
    if np.isnan(sizes).any():
        return _ANYTHING
    return _Levels(0 if (finite % step).any() else step, sizes.max(initial=0))


def _joined(parts: Iterable[_Levels]) -> _Levels:
    """For a choice among the parts, or their sum. A far larger step leaves the smaller intact."""
    steps, sizes = zip(*parts, _Levels(math.inf, 0))
    step = min(steps)
    fits = step > 0 and all(each >= step * 2**24 or each % step == 0 for each in steps)
    return _Levels(step if fits else 0, max(sizes))


def _levels(x: SSAValue, known: dict[SSAValue, _Levels], depth: int = 0) -> _Levels:
    if x not in known:
        known[x] = _ANYTHING if depth > _DEEPEST else _new_levels(x, known, depth + 1)
    return known[x]


def _has_pole(op: Operation) -> bool:
    """Whether it can make an infinity of a mask's 0 or 1."""
    if isinstance(op, ops.RealDivOp):
        return not scalar(op.x2)
    return isinstance(op, ops.LogOp | ops.Log1pOp | ops.ReciprocalOp | ops.RsqrtOp)


def _new_levels(x: SSAValue, known: dict[SSAValue, _Levels], depth: int) -> _Levels:
    if not tensor_of(x).dtype.is_float:
        return _Levels(1, 1)
    if const := const_of(x):
        return _of_constant(const)
    if not isinstance(op := x.owner, ops.TypedOp) or _has_pole(op):
        return _ANYTHING
    chooses = ops.SelectV2Op | ops.TriluOp | ops.FillOp | ops.MaximumOp | ops.MinimumOp
    keeps_steps = has(op, MovesData, ConvertsDType) or isinstance(op, chooses)
    if has(op, BoundedResult):
        return _Levels(0, 1)
    if scaled := scaling(op):
        return _Levels(*(each * scaled[1] for each in _levels(scaled[0], known, depth)))
    operands = data_operands(op)
    if isinstance(op, ops.SelectV2Op):
        test = producer(op.condition, ops.CastOp)
        operands = [op.x1] if test and test.x is op.x2 else [op.x1, op.x2]  # That x2 is then 0.
    parts = [_levels(each, known, depth) for each in operands]
    if isinstance(op, ops.MulOp):
        (a, m), (b, n) = parts
        return _Levels(a * b if a and b else 0, m * n if m and n else 0)
    joined = _joined(parts)
    is_linear = keeps_steps or isinstance(op, ops.AddOp | ops.SubOp | ops.NegOp)
    return joined if is_linear else _Levels(0, max(joined.size, 1))


def may_hide(x: SSAValue) -> bool:
    """Whether an addend may be low enough to act as a mask."""
    return _levels(x, {}).size >= HIDES


def may_overflow(x: SSAValue, dtype: DType) -> bool:
    """Whether a cast to `dtype` may make an infinity of a finite addend."""
    return tensor_of(x).dtype.max > dtype.max and _levels(x, {}).size > dtype.max


def swallows(dtype: DType) -> float:
    """An addend at least this far below 0 is taken to round the scores away.

    It does so to scores of up to 4. In f16 it must to those of up to 16, which rules out -10000:
    runtimes add that in f32, and keep the scores.
    """
    return 2.0 ** (dtype.digits + (4 if dtype is F16 else 2))


def _flattens(size: float, dtype: DType) -> bool:
    return size >= max(swallows(dtype), HIDES)


def spares_large_scores(addend: SSAValue, dtype: DType) -> bool:
    """Whether adding it in `dtype` may round away small scores only, as -1e9 does in f32.

    f16 does not count: it has no lower number than -65504, so all its finite masks would.
    """
    parts: dict[SSAValue, _Levels] = {}
    _levels(addend, parts)  # In a sum with -inf, such a number shows only in its own part.
    sizes = (size for part in parts.values() for size in part if _flattens(size, dtype))
    return dtype is not F16 and any(size < HIDES * 2 ** (dtype.digits + 1) for size in sizes)


def may_have_flat_rows(total: SSAValue, masks: Masks) -> bool:
    """For a sum with a mask that swallows scores. A later scale puts such rows out of sight."""
    return bool(masks.flat_rows) or not _flattens(_levels(total, {}).size, tensor_of(total).dtype)


class Masks(NamedTuple):
    """A kernel's operands, and the rows that it needs help with. All have rank 4."""

    hidden: SSAValue | None = None
    bias: SSAValue | None = None
    flat_rows: SSAValue | None = None
    """True for a query whose scores were swallowed, so that its keys have equal weights."""
    zero_rows: SSAValue | None = None
    """True for a query whose result is zeros."""
    has_empty_rows: bool = False
    """Whether `hidden` may hide a whole row, for the kernel to fill with zeros."""


class _Choice(NamedTuple):
    """`fill` where the condition is `hides_if`, and `other` elsewhere."""

    condition: SSAValue
    hides_if: bool
    fill: float
    other: SSAValue | None


def _choice(d: Draft, x: SSAValue) -> _Choice | None:
    while (op := producer(x, ops.TypedOp)) and _keeps_elements(op):
        x = op.operands[0]
    if not isinstance(op, ops.SelectV2Op) or len(d.dims(x)) > 4:
        return None
    for hides_if, low, other in ((True, op.x1, op.x2), (False, op.x2, op.x1)):
        if (fill := scalar(low)) is not None and fill <= -HIDES:
            inner = _choice(d, other)
            if inner and (inner.condition, inner.hides_if) == (op.condition, hides_if):
                return inner._replace(fill=fill)
            if not may_hide(other):
                rest = d.with_rank_4(other) if _levels(other, {}).size else None
                return _Choice(d.with_rank_4(op.condition), hides_if, fill, rest)
    return None


def _keeps_elements(op: Operation) -> bool:
    """Whether the result is the operand, as far as broadcasting can tell."""
    if isinstance(op, ops.CastOp):
        return tensor_of(op.y).dtype.holds(tensor_of(op.x).dtype)
    if isinstance(op, ops.UnsqueezeOp):
        return sorted(op.axes) == list(range(len(op.axes)))
    return isinstance(op, ops.ExpandOp)


def _addends(d: Draft, x: SSAValue, depth: int = 0) -> list[SSAValue]:
    """x as a sum, split only where that parts a mask from a bias."""
    while expand := producer(x, ops.ExpandOp):  # The kernel's operands are expanded anew.
        x = expand.x
    add, levels = producer(x, ops.AddOp), _levels(x, {})
    if add is None or levels.step >= HIDES or levels.size < HIDES or depth > 4:
        return [d.with_rank_4(x)]
    return [each for operand in add.operands for each in _addends(d, operand, depth + 1)]


def _unless_never(d: Draft, rows: SSAValue) -> SSAValue | None:
    array = d.constant(rows)
    return rows if array is None or array.any() else None


def _from_choice(
    d: Draft, choice: _Choice, dtype: DType, needs_zeros: bool, kernel_zeros: bool
) -> Masks:
    hidden = choice.condition if choice.hides_if else d.negated(choice.condition)
    is_infinite = choice.fill == -math.inf
    if is_infinite and kernel_zeros and d.dims(hidden)[1] == 1:
        return Masks(hidden, choice.other, has_empty_rows=True)
    if not (empty := _unless_never(d, d.reduce_all(hidden, [-1], keep_dims=True))):
        return Masks(hidden, choice.other)
    return Masks(
        d.logical_and(hidden, d.logical_not(empty)),
        choice.other if is_infinite else choice.other and d.select_v2(empty, 0, choice.other),
        empty if not is_infinite and choice.fill <= -swallows(dtype) else None,
        empty if is_infinite and needs_zeros else None,
    )


def _from_addend(d: Draft, x: SSAValue, needs_zeros: bool) -> Masks:
    """A softmax does not change if each row's largest bias is taken from all of it."""
    levels, limit = _levels(x, {}), swallows(tensor_of(x).dtype)
    top = d.reduce_max(x, [-1], keep_dims=True)
    flat = _unless_never(d, d.less_equal(top, -limit)) if levels.size >= limit else None
    empty = _unless_never(d, d.equal(top, -math.inf)) if needs_zeros and flat else None
    if levels.step >= HIDES:
        return Masks(d.less(x, top), None, flat, empty)
    shifted = d.select_v2(d.equal(x, top), 0, d.sub(x, top))  # -inf less -inf would be NaN.
    return Masks(None, d.maximum(shifted, _FLOOR), flat, empty)


def masks_for(d: Draft, total: SSAValue | None, needs_zeros: bool, kernel_zeros: bool) -> Masks:
    """`needs_zeros` and `kernel_zeros` say what the block and the kernel make of a row of -inf."""
    if total is None or not may_hide(total):
        return Masks(bias=total)
    addends = _addends(d, total)
    biases, hiding = ([x for x in addends if may_hide(x) == hides] for hides in (False, True))
    if len(hiding) == 1 and (choice := _choice(d, hiding[0])):
        masks = _from_choice(d, choice, tensor_of(total).dtype, needs_zeros, kernel_zeros)
    elif hiding and _levels(mask := reduce(d.add, hiding), {}).step >= HIDES:
        masks = _from_addend(d, mask, needs_zeros)
    else:
        masks, biases = _from_addend(d, total, needs_zeros), []
    if biases:
        bias = reduce(d.add, biases)
        bias = d.select_v2(masks.flat_rows, 0, bias) if masks.flat_rows else bias
        own = masks.bias and d.cast(masks.bias, tensor_of(bias).dtype)
        masks = masks._replace(bias=d.add(own, bias) if own else bias)
    if masks.hidden and d.dims(masks.hidden)[1] != 1:  # Only a bias may differ between heads.
        bias = masks.bias or d.scalar(0, tensor_of(total).dtype)
        masks = masks._replace(hidden=None, bias=d.select_v2(masks.hidden, _FLOOR, bias))
    return masks

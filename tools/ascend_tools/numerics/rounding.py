"""What rounding alone can do to a result.

Where terms cancel, or a step function follows, a harmless change in the last digit moves a result
by more than any fixed tolerance. How much more is measured: the old ops run again, with each
operand of their arithmetic off by a few units in the last place.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

import numpy as np
from xdsl.ir import Operation, SSAValue

from ascend_dialect.dtypes import BF16, F8E4M3FN, F8E5M2, F16, F32, F64, DType
from ascend_dialect.ir.tensors import Array, element_dtype, tensor_of
from ascend_dialect.ops import AddOp, QuantizeLinearOp, SigmoidOp, SubOp
from ascend_dialect.ops.base import TypedOp, data_operands
from ascend_dialect.ops.traits import (
    BoundedResult,
    ConvertsDType,
    Cube,
    Elementwise,
    MovesData,
    Saturates,
    has,
)
from ascend_dialect.reference.arithmetic import stored_as, wide
from ascend_dialect.reference.execute import (
    Evaluator,
    ExecutionError,
    Step,
    operands_read,
    run_typed,
)
from ascend_tools import budget
from ascend_tools.numerics.compare import (
    MASKED,
    TOLERANCES,
    Difference,
    any_mismatch,
    compare,
    float_dtype,
    widened,
)
from ascend_tools.numerics.region import ops_between
from ascend_tools.numerics.trials import run_step

CEILINGS = {F64: 1e-9, F32: 1e-3, F16: 5e-2, BF16: 0.1, F8E4M3FN: 0.25, F8E5M2: 0.5}
"""The largest error that counts as agreement, however well rounding explains a larger one."""

_CURVE_ERROR = 2.0**-22
"""The absolute error of a sigmoid that is computed as (tanh(x/2) + 1) / 2."""

_PIECE = 1 << 13
"""Noise is added to this many elements at a time, so that the work stays in the cache."""

_RUNS = 12
_MARGIN = 2


def hands_on(op: object) -> bool:
    """Whether the op only moves or casts its elements. What a cast does is meant, and no noise."""
    return has(op, MovesData, ConvertsDType)


def ceiling_of(value: SSAValue, known: Collection[SSAValue] = ()) -> float:
    """That of the value's dtype, or at most f16's if it is computed through a narrower one."""
    inner = (y for op in ops_between(known, [value]) if op.operands for y in op.results)
    narrowest = max((CEILINGS.get(tensor_of(y).dtype, 0) for y in inner), default=0)
    return max(CEILINGS.get(tensor_of(value).dtype, CEILINGS[F32]), min(narrowest, CEILINGS[F16]))


def _is_curve(op: object) -> bool:
    """Whether the op is like sigmoid, tanh or erf."""
    return has(op, Saturates) and has(op, BoundedResult) and has(op, Elementwise)


def least_scale(value: SSAValue) -> float:
    """The tail of a sigmoid, or of 1 + tanh, is only as exact as numbers near 1 are."""
    while isinstance(op := value.owner, Operation) and hands_on(op):
        value = data_operands(op)[0]
    terms = op.operands if isinstance(op, AddOp | SubOp) else ()
    is_tail = isinstance(op, SigmoidOp) or any(_is_curve(x.owner) for x in terms)
    return _CURVE_ERROR / TOLERANCES[F32] if is_tail and tensor_of(value).dtype is F32 else 0


def _jittered(x: Any, value: SSAValue, rng: np.random.Generator, precision: DType | None) -> Any:
    if (dtype := float_dtype(x)) is None:
        return x
    budget.check(2 * x.nbytes)
    coarsest = precision if precision and precision.digits < dtype.digits else dtype
    # Masks, counts and exponents are small whole numbers, which no rounding touches.
    largest_count = -1 if has(value.owner, Saturates) else 2 ** (dtype.digits // 2)
    flat, result = x.reshape(-1), np.empty(x.size, x.dtype)
    with np.errstate(all="ignore"):
        for start in range(0, x.size, _PIECE):
            values = flat[start : start + _PIECE].astype(np.float64)
            size = np.abs(values)
            reach = np.minimum(size * (TOLERANCES[coarsest] / 2) + coarsest.tiniest, size)
            moved = (values + reach * rng.uniform(-1, 1, values.size)).clip(dtype.min, dtype.max)
            stays = ~np.isfinite(values) | ((np.rint(size) == size) & (size <= largest_count))
            np.copyto(moved, values, where=stays)
            result[start : start + _PIECE] = moved
    return result.reshape(x.shape)


def _nudged(x: Array, scale: Array, rng: np.random.Generator) -> Array:
    """x moved by the rounding error of the largest code. Once a zero point is added to the floats,
    small ones have that error too."""
    reach = 128 * TOLERANCES[float_dtype(x) or F32] * np.abs(widened(scale)).max(initial=0)
    return (widened(x) + reach * rng.choice([-1, 1])).astype(x.dtype)


def _as_declared(x: Any, value: SSAValue) -> Any:
    with np.errstate(all="ignore"):
        return stored_as(x, element_dtype(value)) if float_dtype(x) and _is_narrow(value) else x


def _is_narrow(value: SSAValue) -> bool:
    return (dtype := element_dtype(value)).is_float and dtype.size < 4


def _without_underflow(op: Operation, operands: Sequence[Any], step: Step) -> Sequence[Any]:
    """A step that hands on, in f32, the true value of each narrow float that underflows to zero.

    No relative noise moves such a zero, yet a later product scales up what it lost.
    """
    declared = list(map(_as_declared, operands, operands_read(op)))
    results = list(step(op, [*declared, *operands[len(declared) :]]))
    places = [i for i, y in enumerate(op.results) if _is_narrow(y) and not results[i].all()]
    if not (places and isinstance(op, TypedOp)) or has(op, ConvertsDType):
        return results
    exact = run_typed(op, [*map(wide, operands)], rounds=False)
    for i in places:
        y, true = results[i], wide(exact[i])
        if true.shape == y.shape:  # A bitcast of wider elements gives more of them.
            is_lost = (y == 0) & (true != 0) & (np.abs(true) <= element_dtype(op.results[i]).max)
            results[i] = np.where(is_lost, true, wide(y)).astype(np.float32) if is_lost.any() else y
    return results


def _may_keep_its_sums(op: Operation) -> bool:
    """Whether `op` rounds its f32 sums to f16 only for a cast to widen them again."""
    user = op.results[0].get_user_of_unique_use() if has(op, Cube) else None
    if user is None or not has(user, ConvertsDType):
        return False
    return (tensor_of(op.results[0]).dtype, tensor_of(user.results[0]).dtype) == (F16, F32)


def _deviation(expected: Any, noisy: Any, pool: Callable[[Array], Any]) -> Array | None:
    is_number = isinstance(expected, np.ndarray) and (
        expected.dtype.kind in "biu" or float_dtype(expected)
    )
    if not is_number:
        return None
    a, b = widened(expected), widened(noisy)
    with np.errstate(all="ignore"):
        same = (a == b) | (np.isnan(a) & np.isnan(b))
        deviation = np.where(same, 0, np.nan_to_num(np.abs(a - b), nan=np.inf, posinf=np.inf))
        finite = deviation[np.isfinite(deviation) & (a > MASKED)]
        if float_dtype(expected) is None or not finite.size:
            return deviation
        return np.maximum(deviation, pool(finite))  # One element's noise may be small by chance.


def compare_up_to_rounding(
    expected: Sequence[Any],
    actual: Sequence[Any],
    rerun: Callable[[Step], Sequence[Any]],
    evaluate: Evaluator | None,
    scales: Sequence[float],
    tolerance: float | None = None,
    precision: DType | None = None,
    pool: Callable[[Array], Any] = np.mean,
    is_foreign: bool = False,
) -> list[Difference]:
    """Compare, and call no mismatch what rounding explains. `rerun(step)` runs the old ops again.

    `scales` holds each result's `least_scale`. `precision` is a type that the new ops may have
    rounded to, beyond the old ops' own. `pool` gives, from the noise of all elements, the least
    that each is taken to have. `is_foreign` says that another runtime computed the results.
    """
    differences = [
        compare(a, b, tolerance, None, scale)
        for a, b, scale in zip(expected, actual, scales, strict=True)
    ]
    if not any_mismatch(differences):
        return differences
    rng, plain = np.random.default_rng(0), partial(run_step, evaluate=evaluate)
    try:
        quiet = rerun(plain) if is_foreign else expected
    except ExecutionError:
        return differences
    slack: dict[int, Array] = {}

    def step(op: Operation, operands: Sequence[Any]) -> list[Any]:
        if not (hands_on(op) or op.regions):
            operands = [
                _jittered(x, v, rng, precision) for x, v in zip(operands, operands_read(op))
            ]
        if isinstance(op, QuantizeLinearOp):
            operands = [_nudged(operands[0], operands[1], rng), *operands[1:]]
        results = run_step(op, operands, evaluate)
        if _may_keep_its_sums(op):  # Noise in the operands need not move the last digit.
            (y,) = results
            limits = rng.choice([F16.min, F16.max], y.shape).astype(y.dtype)
            return [np.where(np.isfinite(y), np.nextafter(y, limits), y)]
        if is_foreign and _is_curve(op):
            return [(y + _CURVE_ERROR * rng.random(y.shape)).astype(y.dtype) for y in results]
        return results

    # An underflow is no matter of chance, so what one element lost says nothing of the others.
    unpooled = partial(_without_underflow, step=plain), np.min
    for each, pooled in (*[(step, pool)] * _RUNS, unpooled):
        try:
            noisy = rerun(each)
        except ExecutionError:
            continue
        for i, difference in enumerate(differences):
            if not difference.mismatch:
                continue
            if _shape(quiet[i]) != _shape(noisy[i]):  # A threshold selects other elements.
                differences[i] = difference._replace(mismatch="")
                continue
            deviation = _deviation(quiet[i], noisy[i], pooled)
            if deviation is not None and deviation.shape == _shape(expected[i]):
                slack[i] = np.maximum(slack.get(i, 0), _MARGIN * deviation)
                differences[i] = compare(expected[i], actual[i], tolerance, slack[i], scales[i])
        if not any_mismatch(differences):
            break
    return differences


def _shape(value: Any) -> tuple[int, ...] | None:
    return value.shape if isinstance(value, np.ndarray) else None

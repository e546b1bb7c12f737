"""What rounding alone can do to a result.

Where terms cancel, or a step function follows, a harmless change in the last digit moves a result
by more than any fixed tolerance. How much more is measured: the old ops run again, with each
operand of their arithmetic off by a few units in the last place.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from xdsl.ir import Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import DType
from ascend_dialect.ir.tensors import Array
from ascend_dialect.reference.execute import Evaluator, ExecutionError, Step, run_op
from ascend_tools.numerics.compare import (
    MASKED,
    TOLERANCES,
    Difference,
    any_mismatch,
    compare,
    float_dtype,
    widened,
)

_RUNS = 12
_MARGIN = 2

MOVES = (
    ops.CastOp,
    ops.CastLikeOp,
    ops.TransDataOp,
    ops.Transposition,
    ops.ViewOp,
    ops.IdentityOp,
    ops.DependOp,
    ops.ExpandOp,
    ops.ConcatDOp,
    ops.SplitVDOp,
    ops.StridedSliceV2Op,
    ops.PadV3Op,
    ops.GatherV2Op,
    ops.GatherElementsOp,
    ops.GatherNdOp,
)
"""The ops that hand their elements on. What a cast does to them is meant, and no noise."""

_CURVES = (ops.TanhOp, ops.ErfOp, ops.SigmoidOp, ops.ExpOp, ops.SinOp, ops.CosOp, ops.SoftmaxV2Op)
"""The ops that give 1 or -1 where the true value is only near it."""


def _jittered(x: Any, value: SSAValue, rng: np.random.Generator, precision: DType | None) -> Any:
    if (dtype := float_dtype(x)) is None:
        return x
    coarsest = precision if precision and precision.digits < dtype.digits else dtype
    values = widened(x)
    with np.errstate(all="ignore"):
        size = np.abs(values)
        reach = np.minimum(size * (TOLERANCES[coarsest] / 2) + coarsest.tiniest, size)
        moved = np.clip(values + reach * rng.uniform(-1, 1, x.shape), dtype.min, dtype.max)
        # Masks, counts and exponents are small whole numbers, which no rounding touches.
        is_whole = (values % 1 == 0) & (size <= 2 ** (dtype.digits // 2))
        stays = ~np.isfinite(values) | (is_whole & (not isinstance(value.owner, _CURVES)))
        return np.where(stays, values, moved).astype(x.dtype)


def _deviation(expected: Any, noisy: Any, pool: Callable[[Array], Any]) -> Array | None:
    is_number = isinstance(expected, np.ndarray) and (
        expected.dtype.kind in "biu" or float_dtype(expected)
    )
    if not is_number or expected.shape != noisy.shape:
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
    tolerance: float | None = None,
    precision: DType | None = None,
    pool: Callable[[Array], Any] = np.mean,
) -> list[Difference]:
    """Compare, and allow what rounding explains. `rerun(step)` runs the old ops again.

    `precision` is a type that the new ops may have rounded to, beyond the old ops' own. `pool`
    gives, from the noise of all elements, the least that each is taken to have.
    """
    differences = [compare(a, b, tolerance) for a, b in zip(expected, actual, strict=True)]
    if not any_mismatch(differences):
        return differences
    rng = np.random.default_rng(0)
    try:
        quiet = rerun(lambda op, operands: run_op(op, operands, evaluate))
    except ExecutionError:  # The expected values came from elsewhere.
        return differences
    slack: dict[int, Array] = {}

    def step(op: Operation, operands: Sequence[Any]) -> list[Any]:
        if not isinstance(op, MOVES):
            operands = [_jittered(x, v, rng, precision) for x, v in zip(operands, op.operands)]
        return run_op(op, operands, evaluate)

    for _ in range(_RUNS):
        try:
            noisy = rerun(step)
        except ExecutionError:
            continue
        for i, difference in enumerate(differences):
            deviation = _deviation(quiet[i], noisy[i], pool) if difference.mismatch else None
            if deviation is not None and deviation.shape == np.shape(expected[i]):
                slack[i] = np.maximum(slack.get(i, 0), _MARGIN * deviation)
                differences[i] = compare(expected[i], actual[i], tolerance, slack[i])
        if not any_mismatch(differences):
            break
    return differences

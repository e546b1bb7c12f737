"""How far apart two results are, and how far they may be."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from xdsl.ir import SSAValue

from ascend_dialect.dtypes import BF16, F8E4M3FN, F8E5M2, F16, F32, F64, DType, dtype_of_numpy
from ascend_dialect.ir.tensors import Array, tensor_of
from ascend_tools import budget

TOLERANCES = {F64: 1e-12, F32: 1e-5, F16: 4e-3, BF16: 3e-2, F8E4M3FN: 0.25, F8E5M2: 0.5}

WORK_BYTES = 48
"""What arithmetic in f64 on an array takes for each element, temporaries included."""

MASKED = -9000
"""Attention masks add -10000 or less. That must not become the scale of the other elements."""


class Difference(NamedTuple):
    error: float = 0.0
    """The largest, relative to the tensor's scale. Infinite where no tolerance could cover it."""
    mismatch: str = ""
    """What is wrong, if anything is."""
    is_same: bool = True
    """Whether all bits are equal, those of NaNs aside."""


def worst(differences: Iterable[Difference]) -> Difference:
    return max(
        differences,
        key=lambda each: (bool(each.mismatch), each.error, not each.is_same),
        default=Difference(),
    )


def any_mismatch(differences: Iterable[Difference]) -> bool:
    return any(each.mismatch for each in differences)


def float_dtype(value: Any) -> DType | None:
    """The dtype of an array of floats."""
    if not isinstance(value, np.ndarray) or value.dtype.kind in "biu":
        return None
    dtype = dtype_of_numpy(value.dtype)
    return dtype if dtype.is_float else None


def widened(x: Array) -> Array:
    with np.errstate(invalid="ignore"):
        return x.astype(np.float64)


def is_finite(value: Any) -> bool:
    return float_dtype(value) is None or bool(np.isfinite(value).all())


def has_infinity(value: Any) -> bool:
    return float_dtype(value) is not None and bool(np.isinf(value).any())


def overflows(operands: Sequence[Any], results: Sequence[Any]) -> bool:
    """Whether finite operands gave an infinity, or what stands for one in f8E4M3FN."""
    return any(
        dtype and (np.isnan(y) if dtype is F8E4M3FN else np.isinf(y)).any()
        for y, dtype in zip(results, map(float_dtype, results))
    ) and all(map(is_finite, operands))


def is_all_nan(value: Any) -> bool:
    if float_dtype(value) is None or not value.size:
        return False
    return math.isnan(value.item(0)) and bool(np.isnan(value).all())


def is_blank(value: Any) -> bool:
    """Whether it is empty or all NaN, as the result of nearly any op on it would be too."""
    if isinstance(value, list):
        return all(map(is_blank, value))
    return isinstance(value, np.ndarray) and (value.size == 0 or is_all_nan(value))


def could_tell_more(array: Any, value: SSAValue) -> bool:
    """Whether `array` is blank, though `value` is not empty by its type."""
    return is_blank(array) and 0 not in (tensor_of(value).shape or ())


def summarise(value: Any) -> str:
    if not isinstance(value, np.ndarray):
        return f"a {type(value).__name__}"
    text = f"{value.dtype.name} {list(value.shape)}"
    if value.size == 0 or not (float_dtype(value) or value.dtype.kind in "biu"):
        return text
    numbers = widened(value)
    nans = np.isnan(numbers)
    if not nans.all():
        text += f", from {np.nanmin(numbers):.6g} to {np.nanmax(numbers):.6g}"
    return f"{text}, {nans.sum()} NaN" if nans.any() else text


def _changed(expected: Array, actual: Array) -> Array:
    if float_dtype(expected) is None:
        return np.asarray(expected != actual)
    bits = f"u{expected.itemsize}"
    changed = np.asarray(expected.view(bits) != actual.view(bits))
    if changed.any() and (nans := np.isnan(expected)).any():
        return changed & ~(nans & np.isnan(actual))
    return changed


def _scales(x: Array, dtype: DType, least_scale: float) -> Array:
    finite = x[np.isfinite(x)]
    scale = np.abs(finite[finite > MASKED]).max(initial=0)
    return np.maximum(np.abs(x), max(scale, dtype.least_normal, least_scale))


def _plain_error(expected: Array, actual: Array, dtype: DType, least_scale: float) -> float:
    """The largest error, in a few passes. It is NaN unless all elements share one scale."""
    low, high = float(expected.min()), float(expected.max())
    if not MASKED < low <= high < math.inf:
        return math.nan
    gaps = np.subtract(expected, actual, dtype=np.float64)
    scale = max(-low, high, dtype.least_normal, least_scale)
    return float(np.maximum(gaps.max(), -gaps.min())) / scale


def _mismatch(expected: Array, actual: Array, wrong: Array, errors: Array) -> str:
    index = np.unravel_index(np.where(wrong, errors, -1).argmax(), wrong.shape)
    a, b = (str(x[index]) for x in (expected, actual))
    count = f"{wrong.sum()} of {wrong.size} elements differ"
    return f"{count}; at {[int(i) for i in index]}, {a} became {b}"


def _compare_others(expected: Any, actual: Any, tolerance: float | None) -> Difference:
    """ONNX's sequences, maps and optionals."""
    if isinstance(expected, dict) and isinstance(actual, dict) and expected.keys() == actual.keys():
        a, b = (np.array([x[key] for key in expected], np.float32) for x in (expected, actual))
        return compare(a, b, tolerance)
    if isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        return worst(compare(a, b, tolerance) for a, b in zip(expected, actual))
    if expected is None and actual is None:
        return Difference()
    return Difference(math.inf, f"{summarise(expected)} became {summarise(actual)}", False)


def compare(
    expected: Any,
    actual: Any,
    tolerance: float | None = None,
    slack: Array | None = None,
    least_scale: float = 0,
) -> Difference:
    """`tolerance` is 0 for the same bits, and None for the dtype's default.

    `slack` is a further absolute error that each element may have.
    """
    if not (isinstance(expected, np.ndarray) and isinstance(actual, np.ndarray)):
        return _compare_others(expected, actual, tolerance)
    if (expected.dtype, expected.shape) != (actual.dtype, actual.shape):
        a, b = (f"{x.dtype.name} {list(x.shape)}" for x in (expected, actual))
        return Difference(math.inf, f"{a} became {b}", False)
    with np.errstate(all="ignore"):
        if expected.dtype.kind == "c":
            expected, actual = (np.stack([x.real, x.imag], -1) for x in (expected, actual))
        wrong = changed = _changed(expected, actual)
        if not changed.any():
            return Difference()
        budget.check(WORK_BYTES * expected.size)
        if (dtype := float_dtype(expected)) is not None:
            allowed = TOLERANCES[dtype] if tolerance is None else tolerance
            if allowed and (error := _plain_error(expected, actual, dtype, least_scale)) <= allowed:
                return Difference(error, "", False)
            a, b = widened(expected), widened(actual)
            scales = _scales(a, dtype, least_scale)
            errors = np.where(changed, np.abs(a - b) / scales, 0)
            errors = np.where(np.isnan(errors), math.inf, errors)
            if tolerance != 0:
                wrong = errors > allowed + (0 if slack is None else np.nan_to_num(slack / scales))
        else:
            errors = np.where(changed, math.inf, 0)
            if slack is not None:
                wrong = changed & (np.abs(widened(expected) - widened(actual)) > slack)
        if slack is not None:
            wrong = wrong & np.isfinite(slack)
        text = _mismatch(expected, actual, wrong, errors) if wrong.any() else ""
        return Difference(float(errors.max()), text, False)

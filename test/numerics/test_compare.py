"""When two results count as equal."""

import numpy as np
import pytest

from ascend_dialect import AscendError
from ascend_tools.numerics import Settings
from ascend_tools.numerics.compare import TOLERANCES, compare


@pytest.mark.parametrize("dtype", TOLERANCES, ids=str)
def test_the_default_tolerance_is_scaled_to_the_tensor(dtype):
    expected = np.array([64, 0]).astype(dtype.numpy)
    near, far = (np.array([64, 64 * TOLERANCES[dtype] * n]).astype(dtype.numpy) for n in (0.5, 2))
    assert not compare(expected, near).mismatch
    assert compare(expected, far).mismatch


def test_a_mask_does_not_set_the_scale():
    assert compare(np.float32([-1e9, 1]), np.float32([-1e9, 1.01])).mismatch


@pytest.mark.parametrize(("a", "b"), [(np.nan, 1), (1, np.nan), (np.inf, -np.inf), (np.inf, 1e38)])
def test_no_tolerance_covers_a_special_value(a, b):
    assert compare(np.float32([a, 1]), np.float32([b, 1]), 1e6).mismatch


def test_zero_is_bit_for_bit_but_for_the_bits_of_a_nan():
    assert compare(np.float32([0.0]), np.float32([-0.0]), 0).mismatch
    assert not compare(np.float32([0.0]), np.float32([-0.0])).mismatch
    assert compare(np.float32([np.nan]), -np.float32([np.nan]), 0).is_same


def test_integers_bools_shapes_and_dtypes_are_exact():
    assert compare(np.int64([2**60]), np.int64([2**60 + 1]), 0.5).mismatch
    assert compare(np.array([True]), np.array([False]), 2).mismatch
    assert compare(np.zeros((1, 2)), np.zeros(2)).mismatch
    assert compare(np.float32([1]), np.float64([1])).mismatch


def test_a_tolerance_that_would_pass_anything_is_refused():
    with pytest.raises(AscendError, match="not nan"):
        Settings(tolerance=float("nan"))

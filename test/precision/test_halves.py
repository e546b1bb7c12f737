"""The fast conversions give numpy's bits."""

import numpy as np
import pytest

from ascend_dialect.reference.halves import to_half, to_single

ALL = np.arange(1 << 16, dtype=np.uint16).view(np.float16)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_rounding_at_and_beside_every_tie(dtype):
    exact = np.sort(ALL[np.isfinite(ALL)].astype(dtype))
    ties = (exact[1:] + exact[:-1]) / 2
    with np.errstate(all="ignore"):
        beyond = np.resize(np.array([65519, 65520, -1e9, np.inf, 1e-30], dtype), 4096)
        for x in (exact, ties, np.nextafter(ties, np.inf), np.nextafter(ties, -np.inf), beyond):
            np.testing.assert_array_equal(to_half(x).view("u2"), x.astype("f2").view("u2"))


def test_any_strides():
    cube = ALL.reshape(16, 64, 64)
    for x in (cube, cube.transpose(2, 0, 1), cube[::-1, ::2], np.broadcast_to(cube[0], cube.shape)):
        np.testing.assert_array_equal(wide := to_single(x), x.astype("f4"))
        np.testing.assert_array_equal(to_half(wide), x)

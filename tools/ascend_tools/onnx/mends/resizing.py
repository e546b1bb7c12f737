"""A nearest Resize that the plugin would misread, as a Gather along each axis that changes.

The writer does this for a typed op on static sizes. What is left has dynamic sizes, or has static
ones only since its loop was unrolled.
"""

from fractions import Fraction

import numpy as np

from ascend_dialect.reference.interpolation import Axis, nearest
from ascend_tools.onnx.mends.mend import NEEDS_SIZES, Mend, mends
from ascend_tools.onnx.steps import need

_MAX_NUMERATOR = 32
"""Of a scale. With a larger one, a runtime's f32 coordinates soon round to other elements."""
_MAX_INDICES = 1 << 20


def _computed_indices(m: Mend, axis: int, scale: float, transform: str, rounding: str) -> str:
    """For a scale of p/q, element i lies at (2qi + start) / 2p.

    This is done in integers, since ATC may run floats in f16.
    """
    p, q = Fraction(scale).as_integer_ratio()
    starts = {"asymmetric": 0, "tf_half_pixel_for_nn": q}
    starts |= dict.fromkeys(["half_pixel", "pytorch_half_pixel"], q - p)
    # Just above 1, a short axis keeps its size, and runtimes disagree on whether it changes.
    need(transform in starts and p <= _MAX_NUMERATOR and not 1 < scale < 1.5, NEEDS_SIZES)
    shifts = {"floor": 0, "round_prefer_floor": p - 1, "round_prefer_ceil": p, "ceil": 2 * p - 1}
    size, one = m.dims(m.input(0), axis), m.constant(1)
    count = m.add("Div", m.add("Mul", size, m.constant(p)), m.constant(q))
    places = m.add("Mul", m.add("Range", m.constant(0), count, one), m.constant(2 * q))
    places = m.add("Add", places, m.constant(starts[transform] + shifts[rounding]))
    indices = m.add("Div", places, m.constant(2 * p))  # It truncates, which clips at 0.
    if transform == "pytorch_half_pixel":
        indices = m.add("Where", m.add("Greater", count, one), indices, m.constant(0))
    return m.add("Where", m.add("Less", indices, size), indices, m.add("Sub", size, one))


def _static_axes(m: Mend, axes: list[int]) -> dict[int, Axis]:
    """For a node that is given sizes."""
    sizes = m.known(3)
    need(sizes is not None, "its sizes are computed")
    is_stretched = m.get("keep_aspect_ratio_policy", "stretch") == "stretch"
    need(is_stretched, "it keeps the aspect ratio")
    pairs = zip(axes, map(m.size, axes), np.asarray(sizes).tolist(), strict=True)
    return {
        axis: Axis(old, new, np.float32(new) / np.float32(old or 1)) for axis, old, new in pairs
    }


@mends("resize-nearest")
def _gathers(m: Mend) -> str:
    transform = m.get("coordinate_transformation_mode", "half_pixel")
    rounding, rank = m.get("nearest_mode", "round_prefer_floor"), m.rank()
    need(transform != "tf_crop_and_resize", "it crops")
    axes, y = [each % rank for each in m.get("axes") or range(rank)], m.input(0)
    static: dict[int, Axis] = {}
    if m.input(3) and m.shape(3) != (0,):
        static = _static_axes(m, axes)
    else:
        need((scales := m.known(2)) is not None, "its scales are computed")
        for axis, scale in zip(axes, np.asarray(scales), strict=True):
            need(0 < scale < _MAX_INDICES, "a scale is out of range")
            if (size := (m.shape() or ())[axis]) is not None:
                static[axis] = Axis(size, int(np.float32(size) * scale), scale)
            elif scale != 1:
                indices = _computed_indices(m, axis, float(scale), transform, rounding)
                y = m.add("Gather", y, indices, axis=axis)
    if y == m.input(0) and all(each.size == each.new_size for each in static.values()):
        return y  # As in onnxruntime, whatever the scales are.
    for axis, each in static.items():
        if each.scale != 1:
            need(each.new_size <= _MAX_INDICES, f"it would need over {_MAX_INDICES:,} indices")
            indices = m.constant(nearest(each.coordinates(transform), rounding, each.size))
            y = m.add("Gather", y, indices, axis=axis)
    return y

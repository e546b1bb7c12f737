"""Sampling an image between its elements, for the ops that resize and warp."""

import math
from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from ascend_dialect.ir.tensors import Array

_HALF, _ONE = np.float32(0.5), np.float32(1)


class Axis(NamedTuple):
    """How one axis is resized. Coordinates are f32, as in runtimes: that decides the ties."""

    size: int
    new_size: int
    scale: np.float32
    start: np.float32 = np.float32(0)
    end: np.float32 = _ONE

    def coordinates(self, transform: str) -> Array:
        """Where in the input each element of the result lies."""
        places, last = np.arange(self.new_size, dtype=np.float32), np.float32(self.size - 1)
        steps = np.float32(max(self.new_size - 1, 1))
        centres = (places + _HALF) / self.scale
        match transform:
            case "asymmetric":
                return places / self.scale
            case "align_corners":
                return places * last / steps
            case "tf_half_pixel_for_nn":
                return centres
            case "tf_crop_and_resize" if self.new_size == 1:
                return places + _HALF * (self.start + self.end) * last
            case "tf_crop_and_resize":
                return self.start * last + places * (self.end - self.start) * last / steps
            case "pytorch_half_pixel" if self.new_size == 1:
                return places
            case "half_pixel_symmetric":
                covered = np.float32(self.new_size) / (self.scale * np.float32(self.size))
                return np.float32(self.size / 2) * (_ONE - covered) + centres - _HALF
            case _:
                return centres - _HALF


def nearest(coordinates: Array, rounding: str, size: int) -> Array:
    """The index of the element that each coordinate rounds to."""
    shift = {"round_prefer_floor": -0.5, "round_prefer_ceil": 0.5}.get(rounding, 0)
    round_to = np.ceil if rounding in ("ceil", "round_prefer_floor") else np.floor
    return round_to(coordinates.astype(np.float64) + shift).clip(0, size - 1).astype(np.int64)


def taps(coordinates: Array, cubic: float | None, scale: float = 1) -> tuple[Array, Array]:
    """The indices around each coordinate and their weights, along a new first axis.

    `cubic` is the coefficient of Keys' kernel, or None for a linear one. A `scale` below 1 widens
    the kernel, against aliasing. Indices may lie outside the image.
    """
    reach = math.ceil((1 if cubic is None else 2) / scale)
    offsets = np.arange(1 - reach, reach + 1).reshape(-1, *[1] * coordinates.ndim)
    indices = np.floor(coordinates).astype(np.int64) + offsets
    d = np.abs(indices - coordinates.astype(np.float64)) * scale
    if cubic is None:
        return indices, np.maximum(1 - d, 0)
    near, far = ((cubic + 2) * d - (cubic + 3)) * d * d + 1, (((d - 5) * d + 8) * d - 4) * cubic
    return indices, np.where(d <= 1, near, np.where(d < 2, far, 0))


def blend(x: Array, axis: int, indices: Array, weights: Array) -> Array:
    """The weighted sums of x's slices along `axis`, where an index outside takes the edge."""
    shape = (-1, *[1] * (x.ndim - 1 - axis))
    terms: Any = (
        x.take(index, axis, mode="clip") * weight.astype(x.dtype).reshape(shape)
        for index, weight in zip(indices, weights)
    )
    return np.asarray(sum(terms))


def _reflected(places: Array, size: int, align_corners: bool) -> Array:
    low, span = (0, size - 1) if align_corners else (-0.5, size)
    if not span:
        return np.zeros_like(places)
    return low + span - np.abs((places - low) % (2 * span) - span)


def _grid_taps(
    places: Array, size: int, mode: str, padding: str, align_corners: bool
) -> list[tuple[Any, Any]]:
    if mode == "nearest":
        indices, weights = np.rint(places).astype(np.int64)[None], np.ones((1, *places.shape))
    else:
        indices, weights = taps(places, -0.75 if mode == "bicubic" else None)
    if padding == "reflection":
        indices = _reflected(indices, size, align_corners).astype(np.int64)
    elif padding == "zeros":
        weights = weights * ((indices >= 0) & (indices < size))
    return list(zip(indices.clip(0, size - 1), weights))


def sample_grid(x: Array, grid: Array, mode: str, padding: str, align_corners: bool) -> Array:
    """x at the grid's points, whose coordinates run from -1 to 1 and name the last axis first."""
    grid = grid.clip(-(2.0**24), 2.0**24)
    places = [
        (each + 1) / 2 * (size - 1) if align_corners else ((each + 1) * size - 1) / 2
        for each, size in zip(np.moveaxis(grid, -1, 0)[::-1], x.shape[2:])
    ]
    return sample_pixels(x, places, mode, padding, align_corners)


def sample_pixels(
    x: Array,
    places: Sequence[Array],
    mode: str = "bilinear",
    padding: str = "zeros",
    align_corners: bool = False,
) -> Array:
    """x at points that are given in pixels, with one array for each spatial axis."""
    limit = 2.0**56  # So that an index fits in an integer.
    axes = [
        _grid_taps(each.clip(-limit, limit), size, mode, padding, align_corners)
        for each, size in zip(places, x.shape[2:])
    ]
    batch = np.arange(len(x)).reshape(-1, *[1] * (places[0].ndim - 1))
    y = np.zeros((*places[0].shape, x.shape[1]), x.dtype)
    for corner in product(*axes):
        indices, weights = zip(*corner)
        weight = np.prod(weights, 0).astype(x.dtype)[..., None]
        y += np.where(weight == 0, 0, x[batch, :, *indices] * weight)
    return np.moveaxis(y, -1, 1)

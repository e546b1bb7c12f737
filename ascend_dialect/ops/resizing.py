"""Resizing by interpolation."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.ir import SSAValue
from xdsl.irdl import result_def

from ascend_dialect.dtypes import F32, I32, I64
from ascend_dialect.errors import check
from ascend_dialect.ir.dims import Dim, differ, floor_div, normal_axes, symbol
from ascend_dialect.ir.tensors import Array, Tensor, all_static, layout_of, tensor_of, unknown_shape
from ascend_dialect.ops.base import TypedOp
from ascend_dialect.ops.checks import check_float, known_rank, shape_of_rank
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.fused import Body
from ascend_dialect.ops.operands import operand, optional_operand
from ascend_dialect.ops.properties import flag, ints, number, text
from ascend_dialect.ops.shapes import listed_shape
from ascend_dialect.ops.structure import const_of
from ascend_dialect.ops.traits import Role
from ascend_dialect.reference.arithmetic import indices, wide
from ascend_dialect.reference.interpolation import Axis, blend, nearest, taps

_TRANSFORM = "coordinate_transformation_mode"
_CHOICES = {
    "mode": ("nearest", "linear", "cubic"),
    _TRANSFORM: (
        *("half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners"),
        *("asymmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize"),
    ),
    "nearest_mode": ("round_prefer_floor", "round_prefer_ceil", "floor", "ceil"),
    "keep_aspect_ratio_policy": ("stretch", "not_larger", "not_smaller"),
}


def constant_floats(value: SSAValue | None) -> list[float] | None:
    const = value and const_of(value)
    return const.array().astype(np.float64).reshape(-1).tolist() if const else None


def picked(b: Body, order: Sequence[int], *lists: SSAValue) -> SSAValue:
    """These entries of the joined lists, as a constant if they are."""
    consts = [const for each in lists if (const := const_of(each))]
    if len(consts) == len(lists):
        return b.const(np.concatenate([const.array() for const in consts])[[*order]])
    return b.gather_v2(b.concat_d(*lists, concat_dim=0) if lists[1:] else lists[0], [*order], 0)


def shape_list(b: Body, x: SSAValue) -> SSAValue:
    shape = b.tensor(x).static_shape
    return b.ints(shape) if shape else b.shape(x, to=I64)


def _unless_empty(value: SSAValue | None) -> SSAValue | None:
    return None if value is None or tensor_of(value).size == 0 else value


def _scaled(size: Dim, scale: float) -> Dim:
    """Runtimes multiply in f32 or in f64. Where that matters, the size is left open."""
    if isinstance(size, int):
        exact = math.floor(size * scale)
        return exact if exact == math.floor(np.float32(size) * np.float32(scale)) else symbol()
    if scale.is_integer():
        return size * int(scale)
    return floor_div(size, int(1 / scale)) if (1 / scale).is_integer() else symbol()


def _check_scales(scales: Sequence[float]) -> None:
    check(all(0 < scale < 2**31 for scale in scales), "scales must be positive")


@ascend_op
class ResizeOp(TypedOp):
    """ONNX's Resize: x interpolated to `sizes` or, without them, by `scales`.

    An empty operand counts as absent. `enlarges` promises that no scale is below 1.
    """

    name = "ascend.resize"
    x = operand()
    roi = optional_operand(Role.INDEX)
    scales = optional_operand(Role.INDEX)
    sizes = optional_operand(Role.SIZES)
    y = result_def()
    mode = text("nearest")
    coordinate_transformation_mode = text("half_pixel")
    nearest_mode = text("round_prefer_floor")
    cubic_coeff_a = number(-0.75)
    exclude_outside = flag(False)
    extrapolation_value = number(0.0)
    antialias = flag(False)
    axes = ints(())
    keep_aspect_ratio_policy = text("stretch")
    enlarges = flag(False)

    @property
    def crops(self) -> bool:
        return self.coordinate_transformation_mode == "tf_crop_and_resize"

    def lists(self) -> tuple[SSAValue | None, SSAValue | None, SSAValue | None]:
        """roi, scales and sizes, with None for those that play no part."""
        sizes = _unless_empty(self.sizes)
        return self.roi if self.crops else None, None if sizes else self.scales, sizes

    def resized_axes(self, rank: int) -> tuple[int, ...]:
        return normal_axes(self.axes or range(rank), rank)

    def _check(self, x: Tensor, roi: Tensor | None, scales: Tensor | None) -> None:
        for name, choices in _CHOICES.items():
            check(getattr(self, name) in choices, f"{name} must be one of {', '.join(choices)}")
        if self.mode != "nearest":
            check_float(x)
        check(roi is not None or not self.crops, "tf_crop_and_resize needs roi")
        check(scales is None or scales.dtype is F32, "scales must hold f32")
        check(_unless_empty(self.scales) or _unless_empty(self.sizes), "needs scales or sizes")

    def infer(
        self, x: Tensor, roi: Tensor | None, scales: Tensor | None, sizes: Tensor | None
    ) -> Tensor:
        self._check(x, roi, scales)
        by_sizes = _unless_empty(self.sizes) is not None
        given = sizes if by_sizes else scales
        assert given is not None
        count = shape_of_rank(given, 1, "scales or sizes")[0]
        rank = count if x.rank is None and not self.axes else x.rank
        if not isinstance(rank, int):
            return x.with_shape(None)
        dims, axes = list(shape_of_rank(x, rank, "x")), self.resized_axes(rank)
        check(not differ(count, len(axes)), "scales or sizes needs an entry for each axis")
        is_whole = not (self.crops and roi and differ(roi.size, 2 * len(axes)))
        check(is_whole, "roi needs two entries for each axis")
        old, new = [dims[axis] for axis in axes], list[Dim]()
        if by_sizes:
            new = [*(listed_shape(given, "sizes") or ())]
            if self.keep_aspect_ratio_policy != "stretch":
                before, after = all_static(tuple(old)), all_static(tuple(new))
                new = [*self._fitted(before, after)[0]] if before and after else []
        elif (factors := constant_floats(self.scales)) is not None:
            _check_scales(factors)
            new = [*map(_scaled, old, factors)]
        for index, axis in enumerate(axes):
            dims[axis] = new[index] if new else symbol()
        return x.with_shape(dims)

    def _fitted(self, old: Sequence[int], wanted: Sequence[int]) -> tuple[list[int], list[Any]]:
        """The new sizes and the scales, by `keep_aspect_ratio_policy`."""
        scales = [
            np.float32(b) / np.float32(a) if a else np.float32(1) for a, b in zip(old, wanted)
        ]
        if self.keep_aspect_ratio_policy == "stretch":
            return [*wanted], scales
        scale = (min if self.keep_aspect_ratio_policy == "not_larger" else max)(scales)
        return [int(scale * np.float32(size) + 0.5) for size in old], [scale] * len(old)

    def plan(self, shape: Sequence[int], roi: Any, scales: Any, sizes: Any) -> dict[int, Axis]:
        """The axes that change, for these contents of the lists."""
        axes = self.resized_axes(len(shape))
        old = [shape[axis] for axis in axes]
        if sizes is not None and len(sizes):
            new, scales = self._fitted(old, indices(np.asarray(sizes)))
        else:
            _check_scales(scales := np.array(scales, np.float32).tolist())
            scales = [*map(np.float32, scales)]
            new = [int(np.float32(size) * scale) for size, scale in zip(old, scales)]
        bounds = np.array(roi, np.float32).reshape(2, -1) if self.crops else ()
        # onnxruntime keeps an axis whose scale is 1, and all of x if its shape stays.
        every = zip(axes, map(Axis, old, new, scales, *bounds))
        return {axis: each for axis, each in every if each.scale != 1 and new != old}

    def nearest_indices(self, axis: Axis) -> Array:
        places = axis.coordinates(self.coordinate_transformation_mode)
        return nearest(places, self.nearest_mode, axis.size)

    def taps(self, axis: Axis) -> tuple[Array, Array]:
        """The indices that each new element is blended from, and weights that add up to 1."""
        places = axis.coordinates(self.coordinate_transformation_mode)
        cubic = self.cubic_coeff_a if self.mode == "cubic" else None
        scale = min(float(axis.scale), 1) if self.antialias and axis.new_size else 1
        around, weights = taps(places, cubic, scale)
        if self.exclude_outside:
            weights = weights * ((around >= 0) & (around < axis.size))
        return around, weights / weights.sum(0)

    def _interpolate(self, x: Array, index: int, axis: Axis) -> Array:
        if self.mode == "nearest":
            return x.take(self.nearest_indices(axis), index)
        return blend(wide(x), index, *self.taps(axis))

    def compute(self, x: Array, *lists: Array | None) -> Array:
        plan = self.plan(x.shape, *lists)
        for index, axis in plan.items():
            x = self._interpolate(x, index, axis)
        for index, axis in plan.items() if self.crops else ():
            places = axis.coordinates("tf_crop_and_resize").reshape(-1, *[1] * (x.ndim - 1 - index))
            x = np.where((places < 0) | (places > axis.size - 1), self.extrapolation_value, x)
        return x

    def static_plan(self, b: Body) -> dict[int, Axis] | None:
        """`plan`, if there is no crop and the axes that change have static sizes."""
        _, scales, sizes = self.lists()
        shape = b.tensor(self.x).shape
        given: Any = b.tensor(sizes).elements if sizes else constant_floats(scales)
        if shape is None or given is None or self.crops:
            return None
        dims: list[Any] = list(shape)
        given = list(given)
        for index, axis in enumerate(self.resized_axes(len(dims))):
            stays = given[index] == (dims[axis] if sizes else 1)
            if stays and self.keep_aspect_ratio_policy == "stretch":
                dims[axis] = given[index] = 1
            elif not isinstance(dims[axis], int) or not isinstance(given[index], int | float):
                return None
        return self.plan(dims, None, *((None, given) if sizes else (given, None)))

    def as_gathers(self, b: Body) -> SSAValue | None:
        """The result by constant indices, which is possible for `nearest` on static sizes."""
        if self.mode != "nearest" or (plan := self.static_plan(b)) is None:
            return None
        y = self.x
        for index, axis in plan.items():
            y = b.gather_v2(y, self.nearest_indices(axis), index)
        return y

    def as_half_pixel(self) -> dict[str, str] | None:
        """Properties that say the same with the transform half_pixel, for a rarer one."""
        transform, plain = self.coordinate_transformation_mode, {_TRANSFORM: "half_pixel"}
        if transform == "half_pixel_symmetric":  # It differs only where the result covers less.
            _, scales, sizes = self.lists()
            is_whole = all(each.is_integer() for each in constant_floats(scales) or [0.5])
            is_stretched = sizes and self.keep_aspect_ratio_policy == "stretch"
            return plain if is_whole or is_stretched else None
        # These coordinates are half_pixel's plus one half, which another rounding can make up for.
        roundings = {"floor": "round_prefer_ceil", "round_prefer_floor": "ceil"}
        rounding = roundings.get(self.nearest_mode)
        if transform == "tf_half_pixel_for_nn" and self.mode == "nearest" and rounding:
            return plain | {"nearest_mode": rounding}
        return None

    def whole_lists(self, b: Body) -> list[SSAValue | None]:
        """`lists` with entries for all of x's axes, for a format that has no `axes`."""
        if not self.axes:
            return [*self.lists()]
        return self.lists_for(b, self.x, range(known_rank(self.x, "x")))

    def lists_for(self, b: Body, x: SSAValue, axes: Sequence[int | None]) -> list[SSAValue | None]:
        """`lists` for another x, each of whose axes stands for one of ours, or stays if None."""
        roi, scales, sizes = self.lists()
        own, rank = self.resized_axes(known_rank(self.x, "x")), len(axes)
        order = [rank + own.index(axis) if axis in own else i for i, axis in enumerate(axes)]
        if roi:
            bounds = b.const(np.repeat([0, 1], [rank - 1, 1]).astype(tensor_of(roi).dtype.numpy))
            starts = [at if at >= rank else 0 for at in order]
            ends = [at + len(own) if at >= rank else rank - 1 for at in order]
            roi = picked(b, starts + ends, bounds, roi)
        if scales:
            scales = picked(b, order, b.const(np.ones(rank, np.float32)), scales)
        if sizes:
            sizes = picked(b, order, shape_list(b, x), b.cast(sizes, I64))
        return [roi, scales, sizes]


@ascend_op
class ResizeNearestNeighborV2Op(TypedOp):
    """An image at the height and width `size`, each element copied from the nearest one."""

    name = "ascend.resize_nearest_neighbor_v2"
    x = operand()
    size = operand(Role.SIZES)
    y = result_def()
    align_corners = flag(False)
    half_pixel_centers = flag(False)

    @property
    def image_axes(self) -> tuple[int, int]:
        axes = layout_of(self.x).axes(4)
        check(axes in ("NCHW", "NHWC"), "x must be ND, NCHW or NHWC")
        return axes.index("H"), axes.index("W")

    def infer(self, x: Tensor, size: Tensor) -> Tensor:
        is_clear = not (self.align_corners and self.half_pixel_centers)
        check(is_clear, "has both align_corners and half_pixel_centers")
        check(size.dtype is I32 and not differ(size.size, 2), "size must hold two i32")
        dims = list(shape_of_rank(x, 4, "x"))
        for axis, dim in zip(self.image_axes, listed_shape(size, "size") or unknown_shape(2)):
            dims[axis] = dim
        return x.with_shape(dims)

    @staticmethod
    def sources(size: int, new_size: int, align_corners: bool, half_pixel_centers: bool) -> Array:
        """The index that each element is copied from. The kernel multiplies by the inverse scale,
        so it may break a tie otherwise than `resize` does."""
        ends = int(align_corners and new_size > 1)
        step = np.float32(size - ends) / np.float32(max(new_size - ends, 1))
        places = (np.arange(new_size, dtype=np.float32) + np.float32(half_pixel_centers / 2)) * step
        return nearest(places, "round_prefer_ceil" if align_corners else "floor", size)

    def compute(self, x: Array, size: Array) -> Array:
        flags = self.align_corners, self.half_pixel_centers
        for axis, new_size in zip(self.image_axes, indices(size)):
            x = x.take(self.sources(x.shape[axis], new_size, *flags), axis)
        return x

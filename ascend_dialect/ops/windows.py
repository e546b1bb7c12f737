"""Convolution and pooling, over any number of spatial axes."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from xdsl.irdl import result_def, traits_def

from ascend_dialect.errors import check
from ascend_dialect.formats import permutation
from ascend_dialect.ir.dims import Dim, ceil_div, differ, floor_div, symbol
from ascend_dialect.ir.tensors import Array, Tensor, tensor_of
from ascend_dialect.ops.base import TypedOp
from ascend_dialect.ops.checks import (
    check_float,
    check_number,
    shape_of_rank,
)
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.operands import operand, optional_operand
from ascend_dialect.ops.products import accumulated, product_dtype, with_bias
from ascend_dialect.ops.properties import flag, integer, ints
from ascend_dialect.ops.traits import (
    Cube,
    FormatBound,
    KernelTables,
    Role,
)
from ascend_dialect.reference.arithmetic import (
    extremes,
    wide,
    widest,
)


class WindowOp(TypedOp):
    """Slides a window over x's spatial axes.

    Lists such as `strides` have an entry for each axis of x, in x's order. `pads` has the amounts
    before and after each spatial axis: for an image, top, bottom, left and right.
    """

    y = result_def()
    strides = ints((1, 1, 1, 1))
    pads = ints((0, 0, 0, 0))
    traits = traits_def(FormatBound())
    TAKES_BLOCKED: ClassVar[bool] = True
    SPATIAL: ClassVar[str] = "HW"
    """The names of the spatial axes."""

    @property
    def channels_first(self) -> str:
        return f"NC{self.SPATIAL}"

    def axes_of(self, x: Tensor) -> str:
        """The names of an operand's axes. ND is channel-first."""
        return self.channels_first if x.layout.origin == "ND" else x.layout.origin

    def image(self, x: Tensor) -> dict[str, Dim]:
        """x's dimensions by the names of their axes."""
        axes, last, count = self.axes_of(x), f"N{self.SPATIAL}C", 2 * len(self.SPATIAL)
        blocked = "NDC1HWC0" if "D" in self.SPATIAL else "NC1HWC0"
        is_image = axes in (self.channels_first, last) and x.layout.format in ("ND", axes, blocked)
        check(is_image, f"x must be ND, {self.channels_first}, {last} or {blocked}")
        check(len(self.pads) == count and min(self.pads) >= 0, f"pads needs {count} sizes")
        return dict(zip(axes, shape_of_rank(x, len(axes), "x")))

    def spatial(self, name: str) -> tuple[int, ...]:
        """The entries for the spatial axes of a list such as `strides`."""
        values: tuple[int, ...] = getattr(self, name)
        axes = self.axes_of(tensor_of(self.operands[0]))
        is_whole = len(values) == len(axes) and min(values) > 0
        check(is_whole, f"{name} needs {len(axes)} positive entries")
        n, c, *rest = (values[axes.index(axis)] for axis in self.channels_first)
        check(n == c == 1, f"{name} must be 1 for batch and channel")
        return tuple(rest)

    def slide(self, x: Tensor, window: Sequence[Dim], ceil: bool = False) -> dict[str, Dim]:
        """x's dimensions, with the number of windows along each spatial axis."""
        dims = self.image(x)
        for axis, size, stride, before, after in zip(
            self.SPATIAL, window, self.spatial("strides"), self.pads[::2], self.pads[1::2]
        ):
            room = dims[axis] + before + after - size
            check(not isinstance(room, int) or room >= 0, "the window is larger than the image")
            steps = ceil_div(room, stride) if ceil else floor_div(room, stride)
            if not ceil:
                dims[axis] = steps + 1
            elif isinstance(steps, int) and isinstance(extent := dims[axis], int):
                # A last window that would start in the trailing padding is dropped.
                dims[axis] = steps + (steps * stride < extent + before)
            else:
                dims[axis] = symbol()
        return dims

    def to_channels_first(self, operand: int = 0) -> tuple[int, ...]:
        return permutation(self.axes_of(tensor_of(self.operands[operand])), self.channels_first)

    def from_channels_first(self) -> tuple[int, ...]:
        return permutation(self.channels_first, self.axes_of(tensor_of(self.operands[0])))

    def padded(self, x: Array, fill: float) -> Array:
        """x channel-first, with the op's padding."""
        amounts = [(0, 0), (0, 0), *zip(self.pads[::2], self.pads[1::2])]
        return np.pad(x.transpose(self.to_channels_first()), amounts, constant_values=fill)

    def windows(self, padded: Array, window: Sequence[int]) -> Array:
        """[N, C, *places, *window]"""
        every: Any = sliding_window_view
        steps = (slice(None, None, stride) for stride in self.spatial("strides"))
        return every(padded, window, tuple(range(2, padded.ndim)))[:, :, *steps]


class ConvolutionOp(WindowOp):
    x = operand()
    filter = operand()
    bias = optional_operand(Role.PARAMETER)
    dilations = ints((1, 1, 1, 1))
    groups = integer(1)
    traits = traits_def(Cube())

    def filter_dims(self, filter: Tensor) -> dict[str, Dim]:
        layout, axes, spatial = filter.layout, self.axes_of(filter), self.SPATIAL
        plain = "ND", self.channels_first, f"N{spatial}C", f"{spatial}CN"
        blocked = "FRACTAL_Z_3D" if "D" in spatial else "FRACTAL_Z"
        is_filter = layout.format in (*plain, blocked)
        check(is_filter, f"the filter must be {', '.join(plain)} or {blocked}")
        check(self.groups > 0, "groups must be positive")
        is_packed = not layout.is_blocked or layout.groups == self.groups
        check(is_packed, "the filter is packed for other groups")
        return dict(zip(axes, shape_of_rank(filter, len(axes), "the filter")))

    def extents(self, sizes: Sequence[Any]) -> list[Any]:
        """How far a filter of these spatial sizes reaches, once it is dilated."""
        return [(size - 1) * step + 1 for size, step in zip(sizes, self.spatial("dilations"))]

    def infer(self, x: Tensor, filter: Tensor, bias: Tensor | None) -> Tensor:
        dtype, channels = product_dtype(self, x, filter, bias), self.image(x)["C"]
        weights, groups = self.filter_dims(filter), self.groups
        sizes = [weights[axis] for axis in self.SPATIAL]
        check(not differ(channels, weights["C"] * groups), "the filter does not fit x's channels")
        check(0 not in sizes, "the filter is empty")
        outputs = with_bias(weights["N"], bias)
        check(
            not isinstance(outputs, int) or outputs % groups == 0, "groups must divide the outputs"
        )
        dims = self.slide(x, self.extents(sizes)) | {"C": outputs}
        # C0 follows the dtype, which the accumulator may change.
        result = self.requested.layout if self.requested.layout[:2] == x.layout[:2] else x.layout
        return Tensor(dtype, tuple(dims[axis] for axis in self.axes_of(x)), result)

    def compute(self, x: Array, filter: Array, bias: Array | None) -> Array:
        filter = accumulated(filter).transpose(self.to_channels_first(1))
        rank, groups, outputs = len(self.SPATIAL), self.groups, len(filter)
        taps = (slice(None, None, step) for step in self.spatial("dilations"))
        windows = self.windows(self.padded(accumulated(x), 0), self.extents(filter.shape[2:]))
        batch, places, depth = len(windows), windows.shape[2:-rank], math.prod(filter.shape[1:])
        columns = np.moveaxis(windows[..., *taps], range(2, 2 + rank), range(-rank, 0))
        columns = columns.reshape(batch, groups, depth, math.prod(places))
        y = filter.reshape(groups, outputs // groups, depth) @ columns
        y = y.reshape(batch, outputs, *places)
        if bias is not None:
            y = y + accumulated(bias).reshape(-1, *[1] * rank)
        return y.transpose(self.from_channels_first())


@ascend_op
class Conv2DOp(ConvolutionOp):
    """Cross-correlation of x with the filter, plus a bias for each channel."""

    name = "ascend.conv2d"
    traits = traits_def(KernelTables("Conv2D", "Conv2DV2"))


@ascend_op
class Conv2DV2Op(ConvolutionOp):
    """950's `conv2d`."""

    name = "ascend.conv2d_v2"
    traits = traits_def(KernelTables("Conv2DV2"))


class PoolOp(WindowOp):
    x = operand()
    ksize = ints()
    ceil_mode = flag(False)

    def infer(self, x: Tensor) -> Tensor:
        check_number(x)
        self.image(x)
        window = self.spatial("ksize")
        fits = all(pad < window[index // 2] for index, pad in enumerate(self.pads))
        check(fits, "pads must be below the window")
        dims = self.slide(x, window, self.ceil_mode)
        return x.with_shape(dims[axis] for axis in self.axes_of(x))

    def pool(self, x: Array, reduce: np.ufunc, padding: float, beyond: float) -> Array:
        """Reduce each window. Under `ceil_mode` the last may reach `beyond` the padding."""
        window = self.spatial("ksize")
        counts = self.slide(tensor_of(self.x).with_shape(x.shape), window, self.ceil_mode)
        x = self.padded(x, padding)
        if self.ceil_mode:
            amounts = [(0, stride - 1) for stride in (1, 1, *self.spatial("strides"))]
            x = np.pad(x, amounts, constant_values=beyond)
        windows = self.windows(x, window)[:, :, *(slice(counts[axis]) for axis in self.SPATIAL)]
        y = reduce.reduce(windows, tuple(range(-len(window), 0)))
        return y.transpose(self.from_channels_first())


@ascend_op
class MaxPoolV3Op(PoolOp):
    """The largest element in each window."""

    name = "ascend.max_pool_v3"
    traits = traits_def(KernelTables("MaxPoolV3"))

    def compute(self, x: Array) -> Array:
        lowest = extremes(x)[0]
        return self.pool(wide(x), np.maximum, lowest, lowest)


@ascend_op
class AvgPoolV2Op(PoolOp):
    """The mean of each window. Padding counts unless `exclusive` is set."""

    name = "ascend.avg_pool_v2"
    exclusive = flag(True)
    traits = traits_def(KernelTables("AvgPoolV2"))

    def infer(self, x: Tensor) -> Tensor:
        check_float(x)
        return super().infer(x)

    def compute(self, x: Array) -> Array:
        counts = self.pool(np.ones(x.shape), np.add, 0 if self.exclusive else 1, 0)
        return self.pool(widest(x), np.add, 0, 0) / counts

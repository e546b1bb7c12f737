"""What convolution and pooling share: a window that slides over any number of spatial axes."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from xdsl.irdl import Operand, result_def, traits_def

from ascend_dialect.errors import check
from ascend_dialect.formats import permutation
from ascend_dialect.ir.dims import Dim, ceil_div, floor_div, symbol
from ascend_dialect.ir.tensors import Array, Tensor, tensor_of
from ascend_dialect.ops.base import TypedOp
from ascend_dialect.ops.checks import shape_of_rank
from ascend_dialect.ops.operands import operand
from ascend_dialect.ops.properties import ints, text
from ascend_dialect.ops.traits import FormatBound


def same_total(size: Dim, extent: Dim, stride: int) -> Dim:
    """The padding that gives ceil(size / stride) windows. It is negative if they fall short."""
    if isinstance(size, int):
        return extent - 1 - (size - 1) % stride
    return extent - 1 if stride == 1 else symbol()


def split_padding(totals: Sequence[Dim], is_upper: bool) -> list[int] | None:
    """`pads` with these sums, if they are static. A negative sum goes after the image."""
    pads: list[int] = []
    for total in totals:
        if not isinstance(total, int):
            return None
        before = (max(total, 0) + (not is_upper)) // 2
        pads += [before, total - before]
    return pads


def dilated(sizes: Sequence[Any], dilations: Sequence[int]) -> list[Any]:
    """How far a window of these sizes reaches."""
    return [(size - 1) * step + 1 for size, step in zip(sizes, dilations)]


class WindowOp(TypedOp):
    """Slides a window over x's spatial axes.

    Lists such as `strides` have an entry for each axis of x, in x's order. `pads` has the amounts
    before and after each spatial axis: for an image, top, bottom, left and right. An `auto_pad` of
    SAME_UPPER or SAME_LOWER chooses them instead, so that there are ceil(size / stride) windows,
    and puts an odd one after or before the image.
    """

    x = operand()
    y = result_def()
    dilations = ints((1, 1, 1, 1))
    strides = ints((1, 1, 1, 1))
    pads = ints((0, 0, 0, 0))
    auto_pad = text("NOTSET")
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
        is_known = self.auto_pad in ("NOTSET", "SAME_UPPER", "SAME_LOWER")
        check(is_known, "auto_pad must be NOTSET, SAME_UPPER or SAME_LOWER")
        check(self.auto_pad == "NOTSET" or not any(self.pads), "has both pads and auto_pad")
        return dict(zip(axes, shape_of_rank(x, len(axes), "x")))

    def list_axes(self) -> str:
        """The axes that the entries of a list such as `strides` stand for."""
        return self.axes_of(tensor_of(self.x))

    def spatial(self, name: str, least: int = 1) -> tuple[int, ...]:
        """The entries for the spatial axes of a list such as `strides`."""
        values: tuple[int, ...] = getattr(self, name)
        axes = self.list_axes()
        is_whole = len(values) == len(axes) and min(values) >= least
        check(
            is_whole, f"{name} needs {len(axes)} {'positive' if least else 'non-negative'} entries"
        )
        n, c, *rest = (values[axes.index(axis)] for axis in self.channels_first)
        check(n == c == least, f"{name} must be {least} for batch and channel")
        return tuple(rest)

    def sizes(self, x: Tensor) -> list[Dim]:
        """x's spatial dimensions."""
        dims = self.image(x)
        return [dims[axis] for axis in self.SPATIAL]

    def extents(self, sizes: Sequence[Any]) -> list[Any]:
        return dilated(sizes, self.spatial("dilations"))

    def explicit_pads(self, sizes: Sequence[Dim], window: Sequence[Dim]) -> list[int] | None:
        """`pads`, or what `auto_pad` comes to. None if that depends on a dynamic size."""
        if self.auto_pad == "NOTSET":
            return list(self.pads)
        totals = map(same_total, sizes, self.extents(window), self.spatial("strides"))
        pads = split_padding([*totals], self.auto_pad == "SAME_UPPER")
        return pads and [max(pad, 0) for pad in pads]

    def slide(self, x: Tensor, window: Sequence[Dim], ceil: bool = False) -> dict[str, Dim]:
        """x's dimensions, with the number of windows along each spatial axis."""
        dims, extents = self.image(x), self.extents(window)
        for axis, extent, stride, before, after in zip(
            self.SPATIAL, extents, self.spatial("strides"), self.pads[::2], self.pads[1::2]
        ):
            size = dims[axis]
            if self.auto_pad != "NOTSET":
                dims[axis] = ceil_div(size, stride)
                continue
            room = size + before + after - extent
            check(not isinstance(room, int) or room >= 0, "the window is larger than the image")
            steps = ceil_div(room, stride) if ceil else floor_div(room, stride)
            if not ceil:
                dims[axis] = steps + 1
            elif isinstance(steps, int) and isinstance(size, int):
                # A last window that would start in the trailing padding is dropped.
                dims[axis] = steps + (steps * stride < size + before)
            else:
                dims[axis] = symbol()
        return dims

    def to_channels_first(self, value: Operand | None = None) -> tuple[int, ...]:
        """The transposition for x, or for another operand."""
        return permutation(self.axes_of(tensor_of(value or self.x)), self.channels_first)

    def from_channels_first(self) -> tuple[int, ...]:
        return permutation(self.channels_first, self.axes_of(tensor_of(self.x)))

    def padded(self, x: Array, window: Sequence[int], fill: float) -> Array:
        """x channel-first, with the op's padding."""
        x = x.transpose(self.to_channels_first())
        pads = self.explicit_pads(x.shape[2:], window)
        assert pads is not None
        return np.pad(x, [(0, 0), (0, 0), *zip(pads[::2], pads[1::2])], constant_values=fill)

    def windows(self, padded: Array, window: Sequence[int]) -> Array:
        """[N, C, *places, *window]"""
        every: Any = sliding_window_view
        steps = (*self.spatial("strides"), *self.spatial("dilations"))
        view = every(padded, self.extents(window), tuple(range(2, padded.ndim)))
        return view[:, :, *(slice(None, None, step) for step in steps)]


class Window1DOp(WindowOp):
    """x is [N, C, W]. GE has no such ops, and gets them with a height of 1."""

    dilations = ints((1, 1, 1))
    strides = ints((1, 1, 1))
    pads = ints((0, 0))
    SPATIAL: ClassVar[str] = "W"


class Window3DOp(WindowOp):
    dilations = ints((1, 1, 1, 1, 1))
    strides = ints((1, 1, 1, 1, 1))
    pads = ints((0, 0, 0, 0, 0, 0))
    SPATIAL: ClassVar[str] = "DHW"

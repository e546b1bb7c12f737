"""Deformable convolution, which samples the image at learnt offsets from each window's taps."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from xdsl.ir import SSAValue
from xdsl.irdl import traits_def

from ascend_dialect.errors import check
from ascend_dialect.ir.dims import Dim, differ, may_be_multiple, unify
from ascend_dialect.ir.tensors import Array, Tensor, all_static
from ascend_dialect.ops.checks import check_float, check_same_dtype, shape_of_rank
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.fused import Body, FusedOp
from ascend_dialect.ops.operands import operand, optional_operand
from ascend_dialect.ops.properties import integer, ints
from ascend_dialect.ops.traits import Cube, Kernel, Role
from ascend_dialect.ops.windows import WindowOp
from ascend_dialect.reference.arithmetic import wide
from ascend_dialect.reference.interpolation import sample_pixels


class DeformingOp(WindowOp):
    """The channels of `offsets` are [3, deformable_groups, kernel height, kernel width]. The three
    are the shift along W, the shift along H, and a factor for the sample."""

    deformable_groups = integer(1)
    TAKES_BLOCKED: ClassVar[bool] = False


@ascend_op
class DeformableOffsetsOp(DeformingOp):
    """The bilinear samples of each window's shifted taps, with the windows laid side by side."""

    name = "ascend.deformable_offsets"
    x = operand()
    offsets = operand()
    ksize = ints()

    def _places(self, x: Tensor, offsets: Tensor) -> dict[str, Dim]:
        """x's dimensions, with the number of windows along H and W."""
        check(len(self.ksize) == 2 and min(self.ksize) > 0, "ksize needs 2 positive sizes")
        check(self.auto_pad == "NOTSET", "takes no auto_pad")
        dims, groups = self.slide(x, self.ksize), self.deformable_groups
        divides = groups > 0 and may_be_multiple(dims["C"], groups)
        check(divides, "deformable_groups must divide the channels")
        check(self.axes_of(offsets) == self.axes_of(x), "offsets must have x's order of axes")
        given = self.image(offsets)
        count = 3 * groups * self.ksize[0] * self.ksize[1]
        check(not differ(given["C"], count), f"offsets needs {count} channels")
        return dims | {a: unify(dims[a], given[a], "the windows and the offsets") for a in "NHW"}

    def infer(self, x: Tensor, offsets: Tensor) -> Tensor:
        check_float(x)
        check_same_dtype(x, offsets)
        dims = self._places(x, offsets)
        dims |= {axis: dims[axis] * size for axis, size in zip("HW", self.ksize)}
        return x.with_shape(dims[axis] for axis in self.axes_of(x))

    def compute(self, x: Array, offsets: Array) -> Array:
        x, offsets = (wide(each).transpose(self.to_channels_first()) for each in (x, offsets))
        (batch, channels, *sizes), counts = x.shape, offsets.shape[2:]
        images = batch * self.deformable_groups
        parts = offsets.reshape(batch, 3, self.deformable_groups, *self.ksize, *counts)
        # Each part becomes [images, rows of windows, kernel height, columns, kernel width].
        parts = parts.transpose(1, 0, 2, 5, 3, 6, 4)
        across, down, factors = parts.reshape(3, images, *parts.shape[3:])
        lists = counts, self.ksize, self.spatial("strides"), self.spatial("dilations")
        rows, columns = (
            np.arange(count)[:, None] * stride + np.arange(size) * dilation - before
            for count, size, stride, dilation, before in zip(*lists, self.pads[::2])
        )
        grouped = x.reshape(images, channels // self.deformable_groups, *sizes)
        y = sample_pixels(grouped, [rows[..., None, None] + down, columns + across])
        y = (y * factors[:, None]).reshape(batch, channels, rows.size, columns.size)
        return y.transpose(self.from_channels_first())


@ascend_op
class DeformableConv2DOp(DeformingOp, FusedOp):
    """`conv2d` on the samples that `deformable_offsets` takes."""

    name = "ascend.deformable_conv2d"
    x = operand()
    filter = operand()
    offsets = operand()
    bias = optional_operand(Role.PARAMETER)
    groups = integer(1)
    traits = traits_def(Cube(), Kernel())

    def window(self, filter: Tensor) -> Sequence[int]:
        dims = dict(zip(self.axes_of(filter), shape_of_rank(filter, 4, "the filter")))
        window = all_static((dims.get("H"), dims.get("W")))
        check(window, "the filter's height and width must be static")
        return window or ()

    def sampling(self, filter: Tensor) -> dict[str, Any]:
        """The properties of its `deformable_offsets`."""
        values = self.property_values() | {"ksize": self.window(filter)}
        return {name: values[name] for name in DeformableOffsetsOp.PROPERTIES}

    def weighing(self, x: Tensor, filter: Tensor) -> dict[str, Any]:
        """The properties of its `conv2d`, which steps from one window's samples to the next's."""
        window = dict(zip("HW", self.window(filter)))
        return {"strides": [window.get(a, 1) for a in self.axes_of(x)], "groups": self.groups}

    def expand(
        self, b: Body, x: SSAValue, filter: SSAValue, offsets: SSAValue, bias: SSAValue | None
    ) -> SSAValue:
        samples = b.deformable_offsets(x, offsets, **self.sampling(b.tensor(filter)))
        return b.conv2d(samples, filter, bias, **self.weighing(b.tensor(x), b.tensor(filter)))

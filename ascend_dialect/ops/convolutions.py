"""Convolution and its transpose."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from xdsl.irdl import traits_def

from ascend_dialect.dtypes import I8, I32, I64
from ascend_dialect.errors import check
from ascend_dialect.ir.dims import Dim, differ, may_be_multiple
from ascend_dialect.ir.tensors import Array, Tensor, tensor_of
from ascend_dialect.ops.checks import check_float, check_index_list, shape_of_rank
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.operands import operand, optional_operand
from ascend_dialect.ops.products import (
    accumulated,
    centred,
    matrix_product,
    product_dtype,
    with_bias,
)
from ascend_dialect.ops.properties import integer, ints
from ascend_dialect.ops.traits import Cube, Kernel, KernelTables, Role
from ascend_dialect.ops.windows import Window1DOp, Window3DOp, WindowOp, split_padding


class FilterOp(WindowOp):
    """A convolution or a transposed one. `zero_point` is first taken from an x of i8."""

    x = operand()
    filter = operand()
    bias = optional_operand(Role.PARAMETER)
    dilations = ints((1, 1, 1, 1))
    groups = integer(1)
    zero_point = integer(0)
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

    def window(self, filter: Tensor) -> list[Dim]:
        """The filter's spatial dimensions."""
        dims = self.filter_dims(filter)
        sizes = [dims[axis] for axis in self.SPATIAL]
        check(0 not in sizes, "the filter is empty")
        return sizes

    def result(
        self, dims: dict[str, Dim], x: Tensor, filter: Tensor, bias: Tensor | None
    ) -> Tensor:
        # C0 follows the dtype, which the accumulator may change.
        layout = self.requested.layout if self.requested.layout[:2] == x.layout[:2] else x.layout
        shape = tuple(dims[axis] for axis in self.axes_of(x))
        return Tensor(product_dtype(self, x, filter, bias), shape, layout)

    def finish(self, y: Array, bias: Array | None) -> Array:
        """The result, from the channel-first sums."""
        if bias is not None:
            y = y + accumulated(bias).reshape(-1, *[1] * len(self.SPATIAL))
        return y.transpose(self.from_channels_first())


class ConvolutionOp(FilterOp):
    """The filter's N is the output channels, and its C the input channels of one group."""

    def infer(self, x: Tensor, filter: Tensor, bias: Tensor | None) -> Tensor:
        channels, weights, groups = self.image(x)["C"], self.filter_dims(filter), self.groups
        check(not differ(channels, weights["C"] * groups), "the filter does not fit x's channels")
        window, outputs = self.window(filter), with_bias(weights["N"], bias)
        check(may_be_multiple(outputs, groups), "groups must divide the outputs")
        return self.result(self.slide(x, window) | {"C": outputs}, x, filter, bias)

    def compute(self, x: Array, filter: Array, bias: Array | None) -> Array:
        filter = accumulated(filter).transpose(self.to_channels_first(self.filter))
        rank, groups = len(self.SPATIAL), self.groups
        outputs, _, *window = filter.shape
        windows = self.windows(self.padded(centred(x, self.zero_point), window, 0), window)
        batch, places, depth = len(windows), windows.shape[2:-rank], math.prod(filter.shape[1:])
        columns = np.moveaxis(windows, range(2, 2 + rank), range(-rank, 0))
        columns = columns.reshape(batch, groups, depth, math.prod(places))
        y = matrix_product(filter.reshape(groups, outputs // groups, depth), columns)
        return self.finish(y.reshape(batch, outputs, *places), bias)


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


@ascend_op
class DepthwiseConv2DOp(ConvolutionOp):
    """`conv2d` whose `groups` are x's channels.

    An NCHW or HWCN filter may have those channels as its C. It then means its reshape to a C of 1.
    """

    name = "ascend.depthwise_conv2d"
    TAKES_BLOCKED: ClassVar[bool] = False

    def filter_reshape(self, filter: Tensor) -> list[int] | None:
        """The shape, in `reshape`'s terms, that brings the filter's C to 1 if it is not."""
        if super().filter_dims(filter)["C"] == 1:
            return None
        return [{"N": -1, "C": 1}.get(axis, 0) for axis in self.axes_of(filter)]

    def filter_dims(self, filter: Tensor) -> dict[str, Dim]:
        dims = super().filter_dims(filter)
        fits = self.axes_of(filter) != "NHWC" and not differ(dims["C"], self.groups)
        check(dims["C"] == 1 or fits, "the filter's C must be 1, or x's channels in NCHW or HWCN")
        return dims | {"N": dims["N"] * dims["C"], "C": 1}

    def compute(self, x: Array, filter: Array, bias: Array | None) -> Array:
        tensor = tensor_of(self.filter).with_shape(filter.shape)
        dims: Any = self.filter_dims(tensor)
        return super().compute(x, filter.reshape([dims[a] for a in self.axes_of(tensor)]), bias)


@ascend_op
class Conv1DOp(Window1DOp, ConvolutionOp):
    """`conv2d` over one spatial axis."""

    name = "ascend.conv1d"


@ascend_op
class Conv3DOp(Window3DOp, ConvolutionOp):
    """`conv2d` over three spatial axes."""

    name = "ascend.conv3d"


@ascend_op
class Conv3DV2Op(Window3DOp, ConvolutionOp):
    """The `conv3d` of 910b, A3 and 950."""

    name = "ascend.conv3d_v2"
    traits = traits_def(Kernel(["910b", "A3", "950"]))


class TransposedConvolutionOp(FilterOp):
    """The filter's N is the input channels, and its C the output channels of one group.

    `output_padding` is added after the result, and `pads` are then cut from it. `auto_pad` cuts it
    to size * stride, or to `output_shape`. As in GE, `input_size` is zeros or the result's shape.
    """

    input_size = operand(Role.SIZES)
    output_padding = ints((0, 0, 0, 0))
    output_shape = ints(())

    def full_sizes(self, sizes: Sequence[Dim], window: Sequence[Dim]) -> list[Dim]:
        """The result's spatial dimensions before any are cut."""
        lists = self.spatial("strides"), self.extents(window), self.spatial("output_padding", 0)
        return [(n - 1) * stride + extent + more for n, stride, extent, more in zip(sizes, *lists)]

    def result_sizes(self, sizes: Sequence[Dim], window: Sequence[Dim]) -> list[Dim]:
        full = self.full_sizes(sizes, window)
        if self.output_shape:
            fits = len(self.output_shape) == len(sizes) and not any(self.pads)
            check(fits, f"output_shape needs {len(sizes)} sizes, and no pads")
            return [*self.output_shape]
        if self.auto_pad != "NOTSET":
            return [size * stride for size, stride in zip(sizes, self.spatial("strides"))]
        return [size - a - b for size, a, b in zip(full, self.pads[::2], self.pads[1::2])]

    def explicit_pads(self, sizes: Sequence[Dim], window: Sequence[Dim]) -> list[int] | None:
        """Here an amount after the image is negative if the result is longer than the full one."""
        if self.auto_pad == "NOTSET" and not self.output_shape:
            return list(self.pads)
        pairs = zip(self.full_sizes(sizes, window), self.result_sizes(sizes, window))
        return split_padding([a - b for a, b in pairs], self.auto_pad == "SAME_UPPER")

    def explicit_form(self) -> tuple[list[int], list[int]] | None:
        """Static pads and a spatial output_padding below the strides that say the same."""
        pads = self.explicit_pads(
            self.sizes(tensor_of(self.x)), self.window(tensor_of(self.filter))
        )
        if pads is None:
            return None
        more = [
            n - min(after, 0) for n, after in zip(self.spatial("output_padding", 0), pads[1::2])
        ]
        if self.output_shape and any(n >= s for n, s in zip(more, self.spatial("strides"))):
            return None
        return [max(pad, 0) for pad in pads], more

    def explicit_values(self) -> dict[str, Any] | None:
        """The properties in `explicit_form`, with neither `auto_pad` nor `output_shape`."""
        if (explicit := self.explicit_form()) is None:
            return None
        more = dict(zip(self.SPATIAL, explicit[1]))
        return self.property_values() | {
            "auto_pad": "NOTSET",
            "output_shape": (),
            "pads": explicit[0],
            "output_padding": [more.get(axis, 0) for axis in self.list_axes()],
        }

    def infer(self, input_size: Tensor, x: Tensor, filter: Tensor, bias: Tensor | None) -> Tensor:
        check_index_list(input_size, "input_size")
        if x.dtype is not I8:
            check_float(x)
        dims, weights, groups = self.image(x), self.filter_dims(filter), self.groups
        inputs = weights["N"]
        check(not differ(dims["C"], inputs), "the filter does not fit x's channels")
        check(may_be_multiple(inputs, groups), "groups must divide the inputs")
        sizes = self.result_sizes(self.sizes(x), self.window(filter))
        check(not any(isinstance(n, int) and n < 1 for n in sizes), "the result would be empty")
        dims |= dict(zip(self.SPATIAL, sizes), C=with_bias(weights["C"] * groups, bias))
        y, given = self.result(dims, x, filter, bias), input_size.ints or ()
        is_right = not any(given) or y.may_be(y.with_shape(given))
        check(is_right, "input_size must be zeros, or the result's shape")
        return y

    def compute(self, input_size: Array, x: Array, filter: Array, bias: Array | None) -> Array:
        x = np.ascontiguousarray(centred(x, self.zero_point).transpose(self.to_channels_first()))
        filter = accumulated(filter).transpose(self.to_channels_first(self.filter))
        (batch, inputs, *sizes), (_, each, *window), groups = x.shape, filter.shape, self.groups
        weights = filter.reshape(groups, inputs // groups, each * math.prod(window)).swapaxes(1, 2)
        products = weights @ x.reshape(batch, groups, inputs // groups, math.prod(sizes))
        products = products.reshape(batch, groups * each, *window, *sizes)
        pads = self.explicit_pads(sizes, window)
        assert pads is not None
        full = np.array(self.full_sizes(sizes, window))
        ends = full - pads[1::2]
        y = np.zeros((batch, groups * each, *np.maximum(full, ends)), products.dtype)
        lists = self.spatial("dilations"), self.spatial("strides"), sizes
        for tap in np.ndindex(*window):
            places = (slice(i * d, i * d + n * s, s) for i, d, s, n in zip(tap, *lists))
            y[:, :, *places] += products[:, :, *tap]
        return self.finish(y[:, :, *map(slice, pads[::2], ends)], bias)


@ascend_op
class Conv2DTransposeOp(TransposedConvolutionOp):
    """The gradient of `conv2d` with respect to its x, plus a bias for each channel."""

    name = "ascend.conv2d_transpose"


@ascend_op
class Conv1DTransposeOp(Window1DOp, TransposedConvolutionOp):
    """`conv2d_transpose` over one spatial axis."""

    name = "ascend.conv1d_transpose"
    output_padding = ints((0, 0, 0))


@ascend_op
class Conv3DTransposeOp(Window3DOp, TransposedConvolutionOp):
    """`conv2d_transpose` over three spatial axes."""

    name = "ascend.conv3d_transpose"
    output_padding = ints((0, 0, 0, 0, 0))


@ascend_op
class Conv3DTransposeV2Op(Window3DOp, TransposedConvolutionOp):
    """950's `conv3d_transpose`."""

    name = "ascend.conv3d_transpose_v2"
    output_padding = ints((0, 0, 0, 0, 0))
    traits = traits_def(Kernel(["950"], (I32, I64)))  # The first operand is `input_size`.

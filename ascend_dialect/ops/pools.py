"""Max and average pooling."""

from typing import ClassVar

import numpy as np
from xdsl.irdl import opt_result_def, result_def, traits_def

from ascend_dialect.dtypes import I32
from ascend_dialect.errors import check
from ascend_dialect.ir.tensors import Array, Tensor, tensor_of
from ascend_dialect.ops.checks import check_float, check_index, check_number
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.properties import flag, ints, optional_dtype
from ascend_dialect.ops.traits import KeepsPrecision, Kernel, KernelTables
from ascend_dialect.ops.windows import Window1DOp, Window3DOp, WindowOp
from ascend_dialect.reference.arithmetic import extremes, wide, widest


class PoolOp(WindowOp):
    ksize = ints()
    ceil_mode = flag(False)

    def infer(self, x: Tensor) -> Tensor:
        check_number(x)
        self.image(x)
        window = self.spatial("ksize")
        fits = all(pad < window[index // 2] for index, pad in enumerate(self.pads))
        check(fits, "pads must be below the window")
        check(self.auto_pad == "NOTSET" or not self.ceil_mode, "has both ceil_mode and auto_pad")
        dims = self.slide(x, window, self.ceil_mode)
        return x.with_shape(dims[axis] for axis in self.axes_of(x))

    def floored_pads(self, x: Tensor) -> list[int] | None:
        """Pads that give the same windows without `ceil_mode`, if the image's size is static."""
        pads, window = list(self.pads), self.spatial("ksize")
        counts, sizes = self.slide(x, window, ceil=True), self.sizes(x)
        for index, (extent, stride) in enumerate(
            zip(self.extents(window), self.spatial("strides"))
        ):
            end = (counts[self.SPATIAL[index]] - 1) * stride + extent
            if not isinstance(reach := end - sizes[index] - pads[2 * index], int):
                return None
            pads[2 * index + 1] = max(reach, 0)
        return pads

    def pooled(self, x: Array, padding: float, beyond: float) -> Array:
        """The `windows` of x. Under `ceil_mode` the last may reach `beyond` the padding."""
        window = self.spatial("ksize")
        counts = self.slide(tensor_of(self.x).with_shape(x.shape), window, self.ceil_mode)
        x = self.padded(x, window, padding)
        if self.ceil_mode:
            amounts = [(0, stride - 1) for stride in (1, 1, *self.spatial("strides"))]
            x = np.pad(x, amounts, constant_values=beyond)
        return self.windows(x, window)[:, :, *(slice(counts[axis]) for axis in self.SPATIAL)]

    def pool(self, x: Array, reduce: np.ufunc, padding: float, beyond: float) -> Array:
        y = reduce.reduce(self.pooled(x, padding, beyond), tuple(range(-len(self.SPATIAL), 0)))
        return y.transpose(self.from_channels_first())


class MaxPoolingOp(PoolOp):
    def compute(self, x: Array) -> Array:
        lowest = extremes(x)[0]
        return self.pool(wide(x), np.maximum, lowest, lowest)


class AveragePoolingOp(PoolOp):
    exclusive = flag(True)

    def infer(self, x: Tensor) -> Tensor:
        check_float(x)
        return super().infer(x)

    def compute(self, x: Array) -> Array:
        axes = self.axes_of(tensor_of(self.x))
        ones = np.ones([size if axis in self.SPATIAL else 1 for axis, size in zip(axes, x.shape)])
        counts = self.pool(ones, np.add, 0 if self.exclusive else 1, 0)
        return self.pool(widest(x), np.add, 0, 0) / counts


@ascend_op
class MaxPoolV3Op(MaxPoolingOp):
    """The largest element in each window."""

    name = "ascend.max_pool_v3"
    traits = traits_def(KernelTables("MaxPoolV3"))


@ascend_op
class MaxPool1DOp(Window1DOp, MaxPoolingOp):
    """`max_pool_v3` over one spatial axis."""

    name = "ascend.max_pool1d"


@ascend_op
class MaxPool3DOp(Window3DOp, MaxPoolingOp):
    """`max_pool_v3` over three spatial axes."""

    name = "ascend.max_pool3d"


@ascend_op
class AvgPoolV2Op(AveragePoolingOp):
    """The mean of each window. Padding counts unless `exclusive` is set."""

    name = "ascend.avg_pool_v2"
    traits = traits_def(KernelTables("AvgPoolV2"))


@ascend_op
class AvgPool1DOp(Window1DOp, AveragePoolingOp):
    """`avg_pool_v2` over one spatial axis."""

    name = "ascend.avg_pool1d"


@ascend_op
class AvgPool3DOp(Window3DOp, AveragePoolingOp):
    """`avg_pool_v2` over three spatial axes."""

    name = "ascend.avg_pool3d"


@ascend_op
class MaxPoolOp(MaxPoolingOp):
    """`max_pool_v3` with no padding, or with an `auto_pad` of SAME_UPPER, and no other option."""

    name = "ascend.max_pool"

    def infer(self, x: Tensor) -> Tensor:
        y = super().infer(x)
        has_more = any(self.pads) or self.ceil_mode or max(self.dilations) > 1
        is_plain = not has_more and self.auto_pad != "SAME_LOWER"
        check(is_plain, "takes no pads, dilations, ceil_mode or SAME_LOWER")
        return y


class ArgmaxPoolOp(MaxPoolingOp):
    """`argmax` counts along the rows of one channel's image, in i32 unless `dtype` says i64.

    It is the place of a window's first maximum, or of its last NaN.
    """

    y = result_def()
    argmax = opt_result_def()
    dtype = optional_dtype()
    traits = traits_def(KeepsPrecision())
    TAKES_BLOCKED: ClassVar[bool] = False

    def infer(self, x: Tensor) -> list[Tensor]:  # pyright: ignore[reportIncompatibleMethodOverride]
        check_float(x)
        y = super().infer(x)
        is_even = self.auto_pad == "NOTSET" and self.pads[::2] == self.pads[1::2]
        check(is_even, "needs equal pads before and after the image")
        check_index(argmax := y.with_dtype(self.dtype or I32), "argmax")
        return [y, argmax]

    def compute(self, x: Array) -> list[Array]:  # pyright: ignore[reportIncompatibleMethodOverride]
        height, width = x.transpose(self.to_channels_first()).shape[2:]
        places = np.arange(height * width).reshape(1, 1, height, width)
        places = self.pooled(places.transpose(self.from_channels_first()), -1, -1)
        values = self.pooled(wide(x), -np.inf, -np.inf)
        y = values.max((-2, -1), keepdims=True)
        first = np.where((values == y) & (places >= 0), places, height * width).min((-2, -1))
        last_nan = np.where(np.isnan(values), places, -1).max((-2, -1))
        results = y[..., 0, 0], np.where(last_nan < 0, first, last_nan)
        return [each.transpose(self.from_channels_first()) for each in results]


@ascend_op
class MaxPoolWithArgmaxV1Op(ArgmaxPoolOp):
    """`max_pool_with_argmax_v3`, with its lists in the order NHWC whatever x's format."""

    name = "ascend.max_pool_with_argmax_v1"

    def list_axes(self) -> str:
        return "NHWC"


@ascend_op
class MaxPoolWithArgmaxV2Op(ArgmaxPoolOp):
    """`max_pool_with_argmax_v3` as the targets before 950 have it."""

    name = "ascend.max_pool_with_argmax_v2"


@ascend_op
class MaxPoolWithArgmaxV3Op(ArgmaxPoolOp):
    """`max_pool_v3`, and optionally each maximum's place in its channel's image."""

    name = "ascend.max_pool_with_argmax_v3"
    traits = traits_def(Kernel(["950"]))

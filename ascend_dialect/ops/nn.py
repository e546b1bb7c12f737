"""Convolution, pooling and matrix products."""

from typing import ClassVar

from xdsl.irdl import operand_def, opt_operand_def, result_def

from ascend_dialect.dtypes import BF16, F16, F32, I8, I32, DType
from ascend_dialect.errors import check
from ascend_dialect.ir.dims import Dim, broadcast, ceil_div, differ, floor_div, symbol, unify
from ascend_dialect.ir.tensors import Tensor
from ascend_dialect.ops.base import (
    TypedOp,
    ascend_op,
    check_float,
    check_number,
    check_same_dtype,
    shape_of_rank,
)
from ascend_dialect.ops.properties import flag, integer, ints

_ACCUMULATORS = {F16: F32, BF16: F32, I8: I32}


def _product_dtype(op: TypedOp, x1: Tensor, x2: Tensor, bias: Tensor | None) -> DType:
    """The cube unit's bias and result have the operands' dtype, or the accumulator's."""
    check_number(x1)
    check_same_dtype(x1, x2)
    allowed = (x1.dtype, _ACCUMULATORS.get(x1.dtype))
    check(bias is None or bias.dtype in allowed, "the bias has the wrong dtype")
    return op.requested.dtype if op.requested.dtype in allowed else x1.dtype


def _with_bias(channels: Dim, bias: Tensor | None) -> Dim:
    if bias is None:
        return channels
    check(not bias.layout.is_blocked, "the bias needs a plain format")
    return unify(channels, shape_of_rank(bias, 1, "the bias")[0], "the bias and the channels")


class WindowOp(TypedOp):
    """Slides over an image. Lists of four follow x's axes; `pads` is top, bottom, left, right."""

    y = result_def()
    strides = ints((1, 1, 1, 1))
    pads = ints((0, 0, 0, 0))
    TAKES_BLOCKED: ClassVar[bool] = True

    def image(self, x: Tensor) -> dict[str, Dim]:
        axes = x.layout.axes(4)
        is_image = axes in ("NCHW", "NHWC") and x.layout.format in ("ND", axes, "NC1HWC0")
        check(is_image, "x must be ND, NCHW, NHWC or NC1HWC0")
        check(len(self.pads) == 4 and min(self.pads) >= 0, "pads needs four sizes")
        return dict(zip(axes, shape_of_rank(x, 4, "x")))

    def height_width(self, name: str, axes: str) -> tuple[int, int]:
        """The H and W entries of a list of four."""
        values: tuple[int, ...] = getattr(self, name)
        check(len(values) == 4 and min(values) > 0, f"{name} needs four positive entries")
        n, c, h, w = (values[axes.index(axis)] for axis in "NCHW")
        check(n == c == 1, f"{name} must be 1 for batch and channel")
        return h, w

    def slide(self, x: Tensor, window: tuple[Dim, Dim], ceil: bool = False) -> dict[str, Dim]:
        dims = self.image(x)
        strides = self.height_width("strides", x.layout.axes(4))
        for axis, size, stride, before, after in zip(
            "HW", window, strides, self.pads[::2], self.pads[1::2]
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


class ConvolutionOp(WindowOp):
    x = operand_def()
    filter = operand_def()
    bias = opt_operand_def()
    dilations = ints((1, 1, 1, 1))
    groups = integer(1)

    def infer(self, x: Tensor, filter: Tensor, bias: Tensor | None = None) -> Tensor:
        dtype = _product_dtype(self, x, filter, bias)
        layout, groups, channels = filter.layout, self.groups, self.image(x)["C"]
        is_filter = layout.format in ("ND", "NCHW", "NHWC", "HWCN", "FRACTAL_Z")
        check(is_filter, "the filter must be ND, NCHW, NHWC, HWCN or FRACTAL_Z")
        check(groups > 0, "groups must be positive")
        check(
            not layout.is_blocked or layout.groups == groups,
            "the filter is packed for other groups",
        )
        kernel = dict(zip(layout.axes(4), shape_of_rank(filter, 4, "the filter")))
        check(not differ(channels, kernel["C"] * groups), "the filter does not fit x's channels")
        check(0 not in (kernel["H"], kernel["W"]), "the filter is empty")
        outputs = _with_bias(kernel["N"], bias)
        check(
            not isinstance(outputs, int) or outputs % groups == 0, "groups must divide the outputs"
        )
        axes = x.layout.axes(4)
        dh, dw = self.height_width("dilations", axes)
        dims = self.slide(x, ((kernel["H"] - 1) * dh + 1, (kernel["W"] - 1) * dw + 1))
        # C0 follows the dtype, which the accumulator may change.
        result = self.requested.layout if self.requested.layout[:2] == x.layout[:2] else x.layout
        return Tensor(dtype, tuple((dims | {"C": outputs})[axis] for axis in axes), result)


@ascend_op
class Conv2DOp(ConvolutionOp):
    """Cross-correlation of x with the filter, plus a bias for each channel."""

    name = "ascend.conv2d"


@ascend_op
class Conv2DV2Op(ConvolutionOp):
    """950's `conv2d`."""

    name = "ascend.conv2d_v2"


class PoolOp(WindowOp):
    x = operand_def()
    ksize = ints()
    ceil_mode = flag(False)

    def infer(self, x: Tensor) -> Tensor:
        check_number(x)
        self.image(x)
        axes = x.layout.axes(4)
        h, w = self.height_width("ksize", axes)
        check(max(self.pads[:2]) < h and max(self.pads[2:]) < w, "pads must be below the window")
        dims = self.slide(x, (h, w), self.ceil_mode)
        return x.with_shape(dims[axis] for axis in axes)


@ascend_op
class MaxPoolV3Op(PoolOp):
    """The largest element in each window."""

    name = "ascend.max_pool_v3"


@ascend_op
class AvgPoolV2Op(PoolOp):
    """The mean of each window. Padding counts unless `exclusive` is set."""

    name = "ascend.avg_pool_v2"
    exclusive = flag(True)

    def infer(self, x: Tensor) -> Tensor:
        check_float(x)
        return super().infer(x)


class ProductOp(TypedOp):
    """The matrix product of the last two dimensions, either of them transposed, plus a bias."""

    x1 = operand_def()
    x2 = operand_def()
    bias = opt_operand_def()
    y = result_def()
    TAKES_BLOCKED: ClassVar[bool] = True
    FLAGS: ClassVar[tuple[str, str]] = ("", "")
    """The names of the properties that transpose x1 and x2."""

    @property
    def transposed(self) -> tuple[bool, bool]:
        return getattr(self, self.FLAGS[0]), getattr(self, self.FLAGS[1])

    def infer(self, x1: Tensor, x2: Tensor, bias: Tensor | None = None) -> Tensor:
        dtype, layout = _product_dtype(self, x1, x2, bias), self.requested.layout
        for each in (x1.layout, x2.layout, layout):
            check(each.format in (each.origin, "FRACTAL_NZ"), "needs plain formats or FRACTAL_NZ")
        if x1.shape is None or x2.shape is None:
            return Tensor(dtype, None, layout)
        check(min(len(x1.shape), len(x2.shape)) >= 2, "both operands need rank 2 or more")
        m, k1 = x1.shape[:-3:-1] if self.transposed[0] else x1.shape[-2:]
        k2, n = x2.shape[:-3:-1] if self.transposed[1] else x2.shape[-2:]
        unify(k1, k2, "the inner dimensions")
        batch = broadcast(x1.shape[:-2], x2.shape[:-2])
        return Tensor(dtype, (*batch, m, _with_bias(n, bias)), layout)


class MatMulOp(ProductOp):
    transpose_x1 = flag(False)
    transpose_x2 = flag(False)
    FLAGS: ClassVar[tuple[str, str]] = ("transpose_x1", "transpose_x2")

    def infer(self, x1: Tensor, x2: Tensor, bias: Tensor | None = None) -> Tensor:
        x1, x2 = (x.with_shape(shape_of_rank(x, 2, "each operand")) for x in (x1, x2))
        return super().infer(x1, x2, bias)


class BatchMatMulOp(ProductOp):
    adj_x1 = flag(False)
    adj_x2 = flag(False)
    FLAGS: ClassVar[tuple[str, str]] = ("adj_x1", "adj_x2")


@ascend_op
class MatMulV2Op(MatMulOp):
    """The product of two matrices, plus a bias for each column."""

    name = "ascend.mat_mul_v2"


@ascend_op
class MatMulV3Op(MatMulOp):
    """950's `mat_mul_v2`."""

    name = "ascend.mat_mul_v3"


@ascend_op
class BatchMatMulV2Op(BatchMatMulOp):
    """`mat_mul_v2` on the last two dimensions. The others broadcast."""

    name = "ascend.batch_mat_mul_v2"


@ascend_op
class BatchMatMulV3Op(BatchMatMulOp):
    """950's `batch_mat_mul_v2`."""

    name = "ascend.batch_mat_mul_v3"

"""The max pools that TensorFlow and PyTorch graphs bring to GE, and 950's one with indices."""

from typing import ClassVar

import numpy as np
from xdsl.irdl import opt_result_def, result_def, traits_def

from ascend_dialect.dtypes import I32
from ascend_dialect.errors import check
from ascend_dialect.ir.tensors import Array, Tensor
from ascend_dialect.ops.checks import check_float, check_index
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.properties import optional_dtype
from ascend_dialect.ops.traits import KeepsPrecision, Kernel
from ascend_dialect.ops.windows import MaxPoolingOp
from ascend_dialect.reference.arithmetic import wide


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

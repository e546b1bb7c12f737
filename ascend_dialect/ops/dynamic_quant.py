"""Quantisation of each row by its own scale, alone and fused with the RMS norm before it."""

from collections.abc import Sequence
from functools import reduce
from typing import ClassVar

import numpy as np
from xdsl.ir import SSAValue
from xdsl.irdl import result_def, traits_def

from ascend_dialect.dtypes import BF16, F8E4M3FN, F8E5M2, F16, F32, I4, I8, DType
from ascend_dialect.errors import check
from ascend_dialect.ir.dims import unify
from ascend_dialect.ir.tensors import Array, Tensor, tensor_of
from ascend_dialect.ops.checks import check_same_dtype, shape_of_rank
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.fused import Body, FusedOp
from ascend_dialect.ops.operands import operand, optional_operand, variadic_operand
from ascend_dialect.ops.properties import number
from ascend_dialect.ops.traits import KeepsPrecision, Kernel, Quantizes
from ascend_dialect.targets import ASCEND_950, Target

MAX_ADDENDS = 6
"""The most that `multi_add_rms_norm_dynamic_quant` takes."""
_HALVES = (F16, BF16)


class _RowQuantOp(FusedOp):
    traits = traits_def(Quantizes(), KeepsPrecision())
    TAKES_I4: ClassVar[bool] = True

    @property
    def code_dtype(self) -> DType:
        return self.requested.dtype if self.requested.dtype in (I4, F8E4M3FN, F8E5M2) else I8

    def check_rows(self, x: Tensor, *lists: Tensor | None) -> None:
        """`lists` have a number for each of x's columns."""
        check(x.dtype in _HALVES and (x.rank or 0) > 1, "needs rows of f16 or bf16")
        check_same_dtype(x, *lists)
        for each in filter(None, lists):
            (size,) = shape_of_rank(each, 1, "gamma or a smoothing scale")
            unify(size, (x.shape or [0])[-1], "a list and x's last dimension")

    def two_codes(self, b: Body, y: SSAValue, smooth: Sequence[SSAValue | None]) -> list[SSAValue]:
        """y1, scale1, y2 and scale2. Without a second smoothing scale, the last two are one 0."""
        first, second = (*smooth, None, None)[:2]
        codes = b.dynamic_quant(y, first, to=self.code_dtype)
        if second:
            return [*codes, *b.dynamic_quant(y, second, to=self.code_dtype)]
        zero, scale = b.dynamic_quant(b.const(np.zeros((1, 1), np.float16)), to=self.code_dtype)
        return [*codes, b.reshape(zero, [1]), scale]

    def check_limits(self, target: Target, *inputs: Tensor | None) -> None:
        check(self.code_dtype.is_int or target is ASCEND_950, "gives no f8")


@ascend_op
class DynamicQuantOp(_RowQuantOp):
    """Each row of x * smooth_scales over its `scale`, rounded to i8, i4 or f8.

    The scale takes the row's largest magnitude to the largest code. A row of zeros gives zeros.
    """

    name = "ascend.dynamic_quant"
    x = operand()
    smooth_scales = optional_operand()
    y = result_def()
    scale = result_def()
    traits = traits_def(Kernel(["310p", "910", "910b", "A3", "950"], _HALVES))

    def infer(self, x: Tensor, smooth_scales: Tensor | None) -> list[Tensor]:
        self.check_rows(x, smooth_scales)
        return [Tensor(self.code_dtype, x.shape), Tensor(F32, (x.shape or ())[:-1])]

    def compute(self, x: Array, smooth: Array | None) -> list[Array]:
        """The expansion's numbers, also for i4, to which no op casts."""
        dtype, rows = self.code_dtype, x.astype(np.float32)
        rows = rows if smooth is None else rows * smooth.astype(np.float32)
        scale = np.abs(rows).max(-1, keepdims=True, initial=0) / np.float32(dtype.max)
        y = (rows / np.where(scale == 0, 1, scale)).clip(-dtype.max, dtype.max)
        y = np.nan_to_num(np.rint(y)).astype(np.int8) if dtype.is_int else y
        return [y.astype(dtype.numpy), scale[..., 0]]

    def expand(self, b: Body, x: SSAValue, smooth: SSAValue | None) -> list[SSAValue]:
        check(self.code_dtype is not I4, "gives i4, which only GE's own op can")
        dtype, rows = self.code_dtype, b.mul(b.widen(x), b.widen(smooth)) if smooth else b.widen(x)
        scale = b.real_div(b.reduce_max(b.abs(rows), [-1], keep_dims=True), dtype.max)
        y = b.real_div(rows, b.select_v2(b.equal(scale, 0), 1, scale))
        y = b.clip_by_value(b.round(y) if dtype is I8 else y, -dtype.max, dtype.max)
        return [b.cast(y, dtype), b.squeeze(scale, axis=[-1])]


@ascend_op
class AddRmsNormDynamicQuantV2Op(_RowQuantOp):
    """y4 and x of `add_rms_norm`, y4 as y3 in f32, and `dynamic_quant` of y4 once or twice."""

    name = "ascend.add_rms_norm_dynamic_quant_v2"
    x1 = operand()
    x2 = operand()
    gamma = operand()
    smooth_scale1 = optional_operand()
    smooth_scale2 = optional_operand()
    y1 = result_def()
    y2 = result_def()
    y3 = result_def()
    y4 = result_def()
    x = result_def()
    scale1 = result_def()
    scale2 = result_def()
    epsilon = number(1e-6)
    traits = traits_def(Kernel(["910b", "950"], _HALVES))

    def infer(self, x1: Tensor, x2: Tensor, *lists: Tensor | None) -> Tensor | list[Tensor]:
        check(lists[1] or not lists[2], "smooth_scale2 needs smooth_scale1")
        self.check_rows(x1, *lists)
        return super().infer(x1, x2, *lists)

    def expand(
        self, b: Body, x1: SSAValue, x2: SSAValue, gamma: SSAValue, *smooth: SSAValue | None
    ) -> list[SSAValue]:
        y, x = b.add_rms_norm(x1, x2, gamma, epsilon=self.epsilon)
        y1, scale1, y2, scale2 = self.two_codes(b, y, smooth)
        return [y1, y2, b.cast(y, F32), y, x, scale1, scale2]


def addend_count(inputs: Sequence[Tensor]) -> int:
    """How many operands of a `multi_add_rms_norm_dynamic_quant` come before gamma."""
    return next((index for index, each in enumerate(inputs) if each.rank == 1), 0)


@ascend_op
class MultiAddRmsNormDynamicQuantOp(_RowQuantOp):
    """x sums 2 to 6 operands, y is its `rms_norm`, and y goes through `dynamic_quant` to i8.

    The addends are followed by gamma, and by up to two smoothing scales.
    """

    name = "ascend.multi_add_rms_norm_dynamic_quant"
    inputs = variadic_operand()
    y1 = result_def()
    y2 = result_def()
    x = result_def()
    y = result_def()
    scale1 = result_def()
    scale2 = result_def()
    epsilon = number(1e-6)
    traits = traits_def(Kernel(["910b", "A3", "950"], _HALVES))

    @property
    def code_dtype(self) -> DType:
        return I8

    def infer(self, *inputs: Tensor) -> Tensor | list[Tensor]:
        count = addend_count(inputs)
        is_whole = 2 <= count <= MAX_ADDENDS and len(inputs) <= count + 3
        check(is_whole, f"needs 2 to {MAX_ADDENDS} addends, gamma, and up to 2 smoothing scales")
        check(all(map(inputs[0].may_be, inputs[:count])), "the addends must have the same type")
        self.check_rows(inputs[0], *inputs[count:])
        return super().infer(*inputs)

    def expand(self, b: Body, *inputs: SSAValue) -> list[SSAValue]:
        count = addend_count([tensor_of(each) for each in inputs])
        *first, last = inputs[:count]
        y, x = b.add_rms_norm(reduce(b.add, first), last, inputs[count], epsilon=self.epsilon)
        y1, scale1, y2, scale2 = self.two_codes(b, y, inputs[count + 1 :])
        return [y1, y2, x, y, scale1, scale2]

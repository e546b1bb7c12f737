"""ONNX's quantisation ops. GE has none of them, and their expansions compute in floats."""

from __future__ import annotations

from typing import Any

import numpy as np
from xdsl.ir import SSAValue
from xdsl.irdl import result_def, traits_def

from ascend_dialect.dtypes import F32, F64, I8, I16, I32, UI8, UI16, DType
from ascend_dialect.errors import check
from ascend_dialect.ir.tensors import Array, Tensor, tensor_of
from ascend_dialect.ops.checks import check_float, check_same_dtype, known_rank
from ascend_dialect.ops.conversions import CastOp
from ascend_dialect.ops.convolutions import Conv1DOp, Conv2DOp, Conv3DOp, ConvolutionOp
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.fused import COMPOSITE, Body, FusedOp
from ascend_dialect.ops.operands import operand, optional_operand
from ascend_dialect.ops.products import BatchMatMulV2Op, MatMulV2Op
from ascend_dialect.ops.properties import integer, ints, text
from ascend_dialect.ops.quantization import along, check_per_axis, saturated
from ascend_dialect.ops.traits import Quantizes, Role

_CODES = (I8, UI8, I16, UI16)


def _centred(b: Body, x: SSAValue, zero_point: SSAValue | None, axis: int, to: DType) -> SSAValue:
    """x - zero_point as floats. A weight stays an integer constant, behind a cast."""
    y = b(CastOp(x, to=to))
    if zero_point is None or b.is_all(zero_point, 0):
        return y
    return b.sub(y, along(b, b.cast(zero_point, to), x, axis))


def _check_bytes(*tensors: Tensor) -> None:
    check(all(x.dtype in (I8, UI8) for x in tensors), "the operands must hold i8 or ui8")


class QuantizedOp(FusedOp):
    """One of ONNX's quantisation ops."""

    y = result_def()
    traits = traits_def(COMPOSITE)


class LinearMapOp(QuantizedOp):
    """The scale and the zero point are scalars, or lists along `axis`."""

    x = operand()
    scale = operand(Role.PARAMETER)
    zero_point = optional_operand(Role.PARAMETER)
    axis = integer(1)
    traits = traits_def(Quantizes(is_marker=True))

    def check_parameters(self, x: Tensor, scale: Tensor, zero_point: Tensor | None) -> None:
        check_float(scale, "the scale")
        check_per_axis(scale, x, self.axis, "the scale")
        check_per_axis(zero_point or scale, x, self.axis, "the zero point")


@ascend_op
class QuantizeLinearOp(LinearMapOp):
    """round(x / scale) + zero_point, saturated to the result's dtype. Halves round to even."""

    name = "ascend.quantize_linear"

    def infer(self, x: Tensor, scale: Tensor, zero_point: Tensor | None) -> Tensor:
        self.check_parameters(x, scale, zero_point)
        check_same_dtype(x, scale)
        dtype = (zero_point or self.requested).dtype
        check(dtype in _CODES, "the result must hold integers of 8 or 16 bits")
        return x.with_dtype(dtype)

    def expand(
        self, b: Body, x: SSAValue, scale: SSAValue, zero_point: SSAValue | None
    ) -> SSAValue:
        dtype = tensor_of(self.y).dtype
        y = b.round(b.real_div(b.widen(x), along(b, b.widen(scale), x, self.axis)))
        if zero_point is not None and not b.is_all(zero_point, 0):
            y = b.add(y, along(b, b.cast(zero_point, tensor_of(y).dtype), x, self.axis))
        return saturated(b, y, dtype)


@ascend_op
class DequantizeLinearOp(LinearMapOp):
    """(x - zero_point) * scale, in the scale's dtype."""

    name = "ascend.dequantize_linear"

    def infer(self, x: Tensor, scale: Tensor, zero_point: Tensor | None) -> Tensor:
        self.check_parameters(x, scale, zero_point)
        check(x.dtype in (*_CODES, I32), "x must hold i32, or integers of 8 or 16 bits")
        check_same_dtype(x, zero_point)
        return x.with_dtype(scale.dtype)

    def expand(
        self, b: Body, x: SSAValue, scale: SSAValue, zero_point: SSAValue | None
    ) -> SSAValue:
        factor = along(b, b.widen(scale), x, self.axis)
        y = b.mul(_centred(b, x, zero_point, self.axis, tensor_of(factor).dtype), factor)
        return b.cast(y, tensor_of(scale).dtype)


@ascend_op
class DynamicQuantizeLinearOp(QuantizedOp):
    """x in ui8, with the scale and the zero point that span its elements and 0."""

    name = "ascend.dynamic_quantize_linear"
    x = operand()
    y = result_def()
    scale = result_def()
    zero_point = result_def()

    def infer(self, x: Tensor) -> list[Tensor]:
        check(x.dtype is F32, "x must hold f32")
        return [x.with_dtype(UI8), Tensor(F32, ()), Tensor(UI8, ())]

    def expand(self, b: Body, x: SSAValue) -> list[SSAValue]:
        rank = tensor_of(x).rank
        flat, axes = (x, [*range(rank)]) if rank else (b.reshape(x, [-1]), [0])
        low = b.minimum(b.reduce_min(flat, axes), 0)
        span = b.sub(b.maximum(b.reduce_max(flat, axes), 0), low)
        # For all zeros, onnxruntime gives the scale 1.
        scale = b.select_v2(b.greater(span, 0), b.real_div(span, UI8.max), 1)
        zero = b.round(b.clip_by_value(b.real_div(b.neg(low), scale), UI8.min, UI8.max))
        zero_point = b.cast(zero, UI8)
        return [b.quantize_linear(x, scale, zero_point), scale, zero_point]


class IntegerOp(QuantizedOp):
    """Sums of products of x1 - x1_zero_point and x2 - x2_zero_point, in i32.

    The numpy function is exact. The expansion sums in f32, which is exact up to 2^24.
    """

    x1 = operand()
    x2 = operand()
    x1_zero_point = optional_operand(Role.PARAMETER)
    x2_zero_point = optional_operand(Role.PARAMETER)

    def axes(self) -> tuple[int, int]:
        """The axes of x1 and x2 that a list of zero points runs along."""
        raise NotImplementedError

    def product(self, b: Body, x1: SSAValue, x2: SSAValue) -> SSAValue:
        raise NotImplementedError

    def infer(self, *inputs: Any) -> Tensor | list[Tensor]:
        _check_bytes(*inputs[:2])
        for x, zero_point, axis in zip(inputs[:2], inputs[2:], self.axes()):
            check_same_dtype(x, zero_point)
            if zero_point is not None:
                check_per_axis(zero_point, x, axis, "a zero point")
        return super().infer(*inputs)

    def expand(self, b: Body, *operands: Any) -> SSAValue:
        # Only `compute` passes floats, and they are wide enough for any i32.
        to = F64 if tensor_of(operands[0]).dtype is F64 else F32
        pairs = zip(operands[:2], operands[2:], self.axes())
        return b.cast(self.product(b, *(_centred(b, *each, to) for each in pairs)), I32)

    def compute(self, x1: Array, *others: Any) -> Any:
        return super().compute(x1.astype(np.float64), *others)


class QLinearOp(QuantizedOp):
    """Dequantises x1 and x2, takes their product, and quantises that."""

    x1 = operand()
    x1_scale = operand(Role.PARAMETER)
    x1_zero_point = operand(Role.PARAMETER)
    x2 = operand()
    x2_scale = operand(Role.PARAMETER)
    x2_zero_point = operand(Role.PARAMETER)
    y_scale = operand(Role.PARAMETER)
    y_zero_point = operand(Role.PARAMETER)

    def infer(self, *inputs: Any) -> Tensor | list[Tensor]:
        _check_bytes(inputs[0], inputs[3], inputs[7])
        is_scalar = all(inputs[index].size == 1 for index in (1, 2, 6, 7))
        check(is_scalar, "x1 and the result must have one scale and one zero point")
        return super().infer(*inputs)


class ConvolvingOp(QuantizedOp):
    """x1 is a channel-first image, and x2 the filter. The lists are as for `conv2d`."""

    strides = ints()
    dilations = ints()
    pads = ints()
    auto_pad = text("NOTSET")
    groups = integer(1)

    def convolution(self, x: SSAValue, filter: SSAValue, bias: SSAValue | None) -> ConvolutionOp:
        check(len(self.strides) in (3, 4, 5), "strides needs 3, 4 or 5 entries")
        kind = (Conv1DOp, Conv2DOp, Conv3DOp)[len(self.strides) - 3]
        return kind(x, filter, bias, **self.property_values())


def _mat_mul(b: Body, x1: SSAValue, x2: SSAValue) -> SSAValue:
    are_matrices = known_rank(x1, "x1") == known_rank(x2, "x2") == 2
    return b((MatMulV2Op if are_matrices else BatchMatMulV2Op)(x1, x2))


@ascend_op
class MatMulIntegerOp(IntegerOp):
    """The matrix product in i32, less zero points for each row of x1 and each column of x2."""

    name = "ascend.mat_mul_integer"

    def axes(self) -> tuple[int, int]:
        return -2, -1

    def product(self, b: Body, x1: SSAValue, x2: SSAValue) -> SSAValue:
        return _mat_mul(b, x1, x2)


@ascend_op
class ConvIntegerOp(IntegerOp, ConvolvingOp):
    """The convolution in i32, less a zero point for x1 and one for each output channel."""

    name = "ascend.conv_integer"

    def axes(self) -> tuple[int, int]:
        return 1, 0

    def product(self, b: Body, x1: SSAValue, x2: SSAValue) -> SSAValue:
        return b(self.convolution(x1, x2, None))


@ascend_op
class QLinearMatMulOp(QLinearOp):
    """The matrix product of dequantised operands, quantised. x2 may have a scale per column."""

    name = "ascend.q_linear_mat_mul"

    def expand(self, b: Body, *operands: Any) -> SSAValue:
        x1, x2 = b.dequantize_linear(*operands[:3]), b.dequantize_linear(*operands[3:6], axis=-1)
        return b.quantize_linear(_mat_mul(b, x1, x2), *operands[6:])


class _BiasedOp(QuantizedOp):
    """A base of its own, so that the bias comes after `QLinearOp`'s operands."""

    bias = optional_operand(Role.PARAMETER)


@ascend_op
class QLinearConvOp(QLinearOp, _BiasedOp, ConvolvingOp):
    """The convolution of dequantised operands, quantised. The i32 bias has both their scales."""

    name = "ascend.q_linear_conv"

    def expand(self, b: Body, *operands: Any) -> SSAValue:
        x, filter = b.dequantize_linear(*operands[:3]), b.dequantize_linear(*operands[3:6], axis=0)
        if (bias := operands[8]) is not None:
            bias = b.dequantize_linear(bias, b.mul(operands[1], operands[4]), axis=0)
        return b.quantize_linear(b(self.convolution(x, filter, bias)), *operands[6:8])

"""Activation functions."""

import math
from typing import ClassVar

import numpy as np
from xdsl.ir import SSAValue
from xdsl.irdl import traits_def

from ascend_dialect.dtypes import F64
from ascend_dialect.errors import check
from ascend_dialect.ir.tensors import Array, Tensor, tensor_of
from ascend_dialect.ops.checks import check_number, check_same_dtype
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.elementwise import ElementwiseOp, broadcast_tensors
from ascend_dialect.ops.fused import COMPOSITE, Body, FusedOp
from ascend_dialect.ops.operands import operand
from ascend_dialect.ops.properties import number, text
from ascend_dialect.ops.traits import (
    BoundedResult,
    Kernel,
    KernelTables,
    Saturates,
)
from ascend_dialect.ops.unary import FloatUnaryOp, NumericUnaryOp


@ascend_op
class ReluOp(NumericUnaryOp):
    """max(x, 0)"""

    name = "ascend.relu"
    traits = traits_def(KernelTables("Relu"))

    def formula(self, x: Array) -> Array:
        return np.maximum(x, 0)


@ascend_op
class SigmoidOp(FloatUnaryOp):
    """1 / (1 + exp(-x))"""

    name = "ascend.sigmoid"
    traits = traits_def(BoundedResult(), Saturates())

    def formula(self, x: Array) -> Array:
        return 1 / (1 + np.exp(-x))


class FusedActivationOp(FusedOp, FloatUnaryOp):
    ROUNDS_ONCE: ClassVar[bool] = True

    def infer(self, x: Tensor) -> Tensor:
        return FloatUnaryOp.infer(self, x)


@ascend_op
class HardSwishOp(FusedActivationOp):
    """x * clip(x / 6 + 1 / 2, 0, 1)"""

    name = "ascend.hard_swish"
    traits = traits_def(Kernel())

    def expand(self, b: Body, x: SSAValue) -> SSAValue:
        if tensor_of(x).dtype is F64:  # `hard_sigmoid` holds its slope in f32.
            return b.mul(x, b.clip_by_value(b.add(b.real_div(x, 6), 0.5), 0, 1))
        return b.mul(x, b.hard_sigmoid(x))


@ascend_op
class HardSigmoidOp(FloatUnaryOp):
    """clip(alpha * x + beta, 0, 1)"""

    name = "ascend.hard_sigmoid"
    alpha = number(1 / 6)
    beta = number(0.5)
    traits = traits_def(BoundedResult())

    def formula(self, x: Array) -> Array:
        return np.clip(self.alpha * x + self.beta, 0, 1)


@ascend_op
class LeakyReluOp(FloatUnaryOp):
    """x, times `negative_slope` where it is negative."""

    name = "ascend.leaky_relu"
    negative_slope = number(0.0)

    def formula(self, x: Array) -> Array:
        return np.where(x < 0, x * self.negative_slope, x)


@ascend_op
class PReluOp(FusedOp, ElementwiseOp):
    """x, times `weight` where it is negative. The two broadcast, as for `mul`."""

    name = "ascend.p_relu"
    x = operand()
    weight = operand()
    traits = traits_def(COMPOSITE)

    def infer(self, x: Tensor, weight: Tensor) -> Tensor:
        check_number(x)
        check_same_dtype(x, weight)
        return broadcast_tensors(x.dtype, x, weight)

    def expand(self, b: Body, x: SSAValue, weight: SSAValue) -> SSAValue:
        return b.select_v2(b.less(x, 0), b.mul(x, weight), x)


def _elu(x: Array, alpha: float, scale: float) -> Array:
    return scale * np.where(x < 0, alpha * np.expm1(x), x)


@ascend_op
class EluOp(FloatUnaryOp):
    """scale * x, or scale * alpha * (exp(x) - 1) where x is negative."""

    name = "ascend.elu"
    alpha = number(1.0)
    scale = number(1.0)

    def formula(self, x: Array) -> Array:
        return _elu(x, self.alpha, self.scale)


SELU_ALPHA, SELU_SCALE = 1.67326319217681884765625, 1.05070102214813232421875


@ascend_op
class SeluOp(FloatUnaryOp):
    """`elu` with alpha = 1.6732632 and scale = 1.050701."""

    name = "ascend.selu"

    def formula(self, x: Array) -> Array:
        return _elu(x, SELU_ALPHA, SELU_SCALE)


@ascend_op
class CeluV2Op(FusedActivationOp):
    """alpha * elu(x / alpha)"""

    name = "ascend.celu_v2"
    alpha = number(1.0)
    traits = traits_def(COMPOSITE)

    def infer(self, x: Tensor) -> Tensor:
        check(self.alpha > 0, "alpha must be positive")
        return super().infer(x)

    def expand(self, b: Body, x: SSAValue) -> SSAValue:
        y = b.mul(b.elu(b.real_div(b.widen(x), self.alpha)), self.alpha)
        return b.cast(y, tensor_of(x).dtype)


@ascend_op
class ThresholdedReluOp(FusedActivationOp):
    """x where it is above `alpha`, and 0 elsewhere."""

    name = "ascend.thresholded_relu"
    alpha = number(1.0)
    traits = traits_def(COMPOSITE)

    def expand(self, b: Body, x: SSAValue) -> SSAValue:
        return b.select_v2(b.greater(b.widen(x), self.alpha), x, 0)


@ascend_op
class ShrinkOp(FloatUnaryOp):
    """x + bias below -lambd, x - bias above lambd, and 0 between them."""

    name = "ascend.shrink"
    lambd = number(0.5)
    bias = number(0.0)

    def formula(self, x: Array) -> Array:
        return np.where(x < -self.lambd, x + self.bias, np.where(x > self.lambd, x - self.bias, 0))


@ascend_op
class SoftsignOp(FloatUnaryOp):
    """x / (1 + abs(x))"""

    name = "ascend.softsign"
    traits = traits_def(BoundedResult())

    def formula(self, x: Array) -> Array:
        return x / (1 + np.abs(x))


@ascend_op
class SoftplusOp(FloatUnaryOp):
    """log(1 + exp(x)), which does not overflow."""

    name = "ascend.softplus"

    def formula(self, x: Array) -> Array:
        return np.logaddexp(x, 0)


@ascend_op
class MishOp(FusedActivationOp):
    """x * tanh(softplus(x))"""

    name = "ascend.mish"
    traits = traits_def(Kernel())

    def expand(self, b: Body, x: SSAValue) -> SSAValue:
        return b.mul(x, b.tanh(b.softplus(x)))


def _swish(b: Body, x: SSAValue, scale: float) -> SSAValue:
    dtype = tensor_of(x).dtype
    x = x if dtype.holds_number(scale) else b.widen(x)
    return b.cast(b.mul(x, b.sigmoid(x if scale == 1 else b.mul(x, scale))), dtype)


@ascend_op
class SwishOp(FusedActivationOp):
    """x * sigmoid(scale * x)"""

    name = "ascend.swish"
    scale = number(1.0)
    traits = traits_def(Kernel())

    def expand(self, b: Body, x: SSAValue) -> SSAValue:
        return _swish(b, x, self.scale)


@ascend_op
class FastGeluOp(FusedActivationOp):
    """x * sigmoid(1.702 * x)"""

    name = "ascend.fast_gelu"
    traits = traits_def(Kernel())

    def expand(self, b: Body, x: SSAValue) -> SSAValue:
        return _swish(b, x, 1.702)


@ascend_op
class GeluOp(FusedActivationOp):
    """GELU in its tanh form: x / 2 * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x^3)))"""

    name = "ascend.gelu"
    traits = traits_def(Kernel())

    def expand(self, b: Body, x: SSAValue) -> SSAValue:
        return b.gelu_v2(x, approximate="tanh")


@ascend_op
class GeluV2Op(FusedActivationOp):
    """x / 2 * (1 + erf(x / sqrt(2))) or, if `approximate` is "tanh", the same as `gelu`."""

    name = "ascend.gelu_v2"
    approximate = text("none")
    traits = traits_def(Kernel())

    def infer(self, x: Tensor) -> Tensor:
        check(self.approximate in ("none", "tanh"), 'approximate must be "none" or "tanh"')
        return super().infer(x)

    def expand(self, b: Body, x: SSAValue) -> SSAValue:
        dtype = tensor_of(x).dtype
        x = b.widen(x)  # Adding 1 to a 16-bit gate would cancel most of its digits.
        if self.approximate == "tanh":
            inner = b.add(x, b.mul(b.pow(x, 3), 0.044715))
            gate = b.tanh(b.mul(inner, math.sqrt(2 / math.pi)))
        else:
            gate = b.erf(b.real_div(x, math.sqrt(2)))
        # Halved first, the product cannot overflow.
        return b.cast(b.mul(b.mul(x, 0.5), b.add(gate, 1)), dtype)

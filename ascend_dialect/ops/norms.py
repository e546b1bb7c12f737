"""Batch, layer and RMS norm, and softmax. A GE node whose statistics are used is opaque."""

from typing import ClassVar

import numpy as np
from xdsl.ir import SSAValue
from xdsl.irdl import opt_result_def, result_def, traits_def

from ascend_dialect.dtypes import F32
from ascend_dialect.errors import check
from ascend_dialect.ir.dims import Shape, normal_axes, normal_axis, unify
from ascend_dialect.ir.tensors import Array, Tensor, layout_of, tensor_of
from ascend_dialect.ops.base import TypedOp
from ascend_dialect.ops.checks import (
    check_broadcasts_to,
    check_float,
    check_same_dtype,
    known_rank,
    shape_of_rank,
)
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.fused import COMPOSITE, Body, FusedOp
from ascend_dialect.ops.operands import operand, optional_operand
from ascend_dialect.ops.properties import integer, ints, number
from ascend_dialect.ops.traits import (
    AnyAxisOrder,
    BoundedResult,
    FormatBound,
    Kernel,
    KernelTables,
    Role,
    Saturates,
)
from ascend_dialect.reference.arithmetic import wide
from ascend_dialect.targets import ASCEND_310P, Target


def check_parameters(x: Tensor, shape: Shape | None, *parameters: Tensor) -> None:
    check_float(x)
    for parameter in parameters:
        check(parameter.dtype in (x.dtype, F32), "parameters must hold f32 or x's dtype")
        check(not parameter.layout.is_blocked, "parameters need a plain format")
        if shape is not None:
            for a, b in zip(shape, shape_of_rank(parameter, len(shape), "each parameter")):
                unify(a, b, "x's and a parameter's dimensions")


def _normalise_trailing(x: Tensor, rank: int | None, *parameters: Tensor) -> Tensor:
    if x.shape is None or rank is None:
        check_parameters(x, None, *parameters)
    else:
        check(1 <= rank <= len(x.shape), "gamma's rank must be from 1 to x's")
        check_parameters(x, x.shape[-rank:], *parameters)
    return x


def _sum(x1: Tensor, x2: Tensor) -> Tensor:
    check_same_dtype(x1, x2)
    check(x1.may_be(x2), "x1 and x2 must have the same shape and format")
    return x2 if x1.shape is None else x1


def _scaled(b: Body, x: SSAValue, count: int, gamma: SSAValue, epsilon: float) -> SSAValue:
    """gamma * x over its root mean square in the last `count` axes."""
    squares = b.reduce_mean(b.pow(x, 2), list(range(-count, 0)), keep_dims=True)
    y = b.real_div(x, b.sqrt(b.add(squares, epsilon)))
    return y if b.is_all(gamma, 1) else b.mul(y, b.cast(gamma, tensor_of(x).dtype))


@ascend_op
class BNInferOp(TypedOp):
    """scale * (x - mean) / sqrt(variance + epsilon) + offset, for each channel."""

    name = "ascend.bn_infer"
    x = operand()
    scale = operand(Role.STATISTIC)
    offset = operand(Role.STATISTIC)
    mean = operand(Role.STATISTIC)
    variance = operand(Role.STATISTIC)
    y = result_def()
    epsilon = number()
    TAKES_BLOCKED: ClassVar[bool] = True
    traits = traits_def(FormatBound(), KernelTables("BNInfer", "BatchNorm"))

    def infer(self, x: Tensor, *parameters: Tensor) -> Tensor:
        channels = None
        if x.shape is not None:
            check(len(x.shape) >= 2, "x needs rank 2 or more")
            channels = (x.shape[x.layout.axes(len(x.shape)).index("C")],)
        check_parameters(x, channels, *parameters)
        return x

    def compute(self, x: Array, *parameters: Array) -> Array:
        along = [-1 if axis == "C" else 1 for axis in layout_of(self.x).axes(x.ndim)]
        scale, offset, mean, variance = (wide(each).reshape(along) for each in parameters)
        return (wide(x) - mean) * (scale / np.sqrt(variance + self.epsilon)) + offset


@ascend_op
class LayerNormOp(FusedOp):
    """gamma * (x - mean) / sqrt(variance + epsilon) + beta, from `begin_norm_axis` on."""

    name = "ascend.layer_norm"
    x = operand()
    gamma = operand()
    beta = operand()
    y = result_def()
    begin_norm_axis = integer(0)
    begin_params_axis = integer(0)
    epsilon = number(1e-7)
    traits = traits_def(BoundedResult(), Kernel())

    def infer(self, x: Tensor, gamma: Tensor, beta: Tensor) -> Tensor:
        if x.rank is None:
            return _normalise_trailing(x, None, gamma, beta)
        normal_axis(self.begin_norm_axis, x.rank)
        rank = x.rank - normal_axis(self.begin_params_axis, x.rank)
        return _normalise_trailing(x, rank, gamma, beta)

    @property
    def axis_count(self) -> int:
        """How many of the last axes are normalised."""
        axis = self.begin_norm_axis
        return -axis if axis < 0 else known_rank(self.x, "x") - axis

    def expand(self, b: Body, x: SSAValue, gamma: SSAValue, beta: SSAValue) -> SSAValue:
        y, count = b.widen(x), self.axis_count
        y = b.sub(y, b.reduce_mean(y, list(range(-count, 0)), keep_dims=True))
        y = _scaled(b, y, count, gamma, self.epsilon)
        y = y if b.is_all(beta, 0) else b.add(y, b.cast(beta, tensor_of(y).dtype))
        return b.cast(y, tensor_of(x).dtype)


@ascend_op
class RmsNormOp(FusedOp):
    """gamma * x / sqrt(mean(x^2) + epsilon), over the last rank(gamma) axes."""

    name = "ascend.rms_norm"
    x = operand()
    gamma = operand()
    y = result_def()
    epsilon = number(1e-6)
    traits = traits_def(BoundedResult(), Kernel(["310p", "910", "910b", "A3", "950"]))

    def infer(self, x: Tensor, gamma: Tensor) -> Tensor:
        return _normalise_trailing(x, gamma.rank, gamma)

    @property
    def axis_count(self) -> int:
        return known_rank(self.gamma, "gamma")

    def expand(self, b: Body, x: SSAValue, gamma: SSAValue) -> SSAValue:
        y = _scaled(b, b.widen(x), self.axis_count, gamma, self.epsilon)
        return b.cast(y, tensor_of(x).dtype)


@ascend_op
class AddLayerNormOp(FusedOp):
    """x = x1 + x2, and y = `layer_norm` of x over the last axis."""

    name = "ascend.add_layer_norm"
    x1 = operand()
    x2 = operand()
    gamma = operand()
    beta = operand()
    y = result_def()
    x = result_def()
    epsilon = number(1e-5)
    traits = traits_def(Kernel(["310p", "910b", "A3", "950"]))

    def infer(self, x1: Tensor, x2: Tensor, gamma: Tensor, beta: Tensor) -> list[Tensor]:
        return [_normalise_trailing(_sum(x1, x2), 1, gamma, beta)] * 2

    def expand(self, b: Body, x1: SSAValue, x2: SSAValue, *parameters: SSAValue) -> list[SSAValue]:
        x, last = b.add(x1, x2), {"begin_norm_axis": -1, "begin_params_axis": -1}
        return [b.layer_norm(x, *parameters, epsilon=self.epsilon, **last), x]

    def check_limits(self, target: Target, x1: Tensor, *others: Tensor) -> None:
        width = x1.shape[-1] if x1.shape else None
        is_wide = isinstance(width, int) and width * x1.dtype.size >= 32
        check(is_wide or target is not ASCEND_310P, "needs a last axis of 32 bytes or more")


@ascend_op
class AddRmsNormOp(FusedOp):
    """x = x1 + x2, and y = `rms_norm` of x."""

    name = "ascend.add_rms_norm"
    x1 = operand()
    x2 = operand()
    gamma = operand()
    y = result_def()
    x = result_def()
    epsilon = number(1e-6)
    traits = traits_def(Kernel(["310p", "910b", "A3", "950"]))

    def infer(self, x1: Tensor, x2: Tensor, gamma: Tensor) -> list[Tensor]:
        return [_normalise_trailing(_sum(x1, x2), gamma.rank, gamma)] * 2

    def expand(self, b: Body, x1: SSAValue, x2: SSAValue, gamma: SSAValue) -> list[SSAValue]:
        x = b.add(x1, x2)
        return [b.rms_norm(x, gamma, epsilon=self.epsilon), x]

    def check_limits(self, target: Target, x1: Tensor, x2: Tensor, gamma: Tensor) -> None:
        check(gamma.dtype is x1.dtype, "needs gamma in x's dtype")


@ascend_op
class LayerNormalizationOp(FusedOp):
    """A layer norm from `axis` on whose gamma and beta broadcast. Its statistics are f32."""

    name = "ascend.layer_normalization"
    x = operand()
    gamma = operand()
    beta = optional_operand()
    y = result_def()
    mean = opt_result_def()
    rstd = opt_result_def()
    axis = integer(-1)
    epsilon = number(1e-5)
    traits = traits_def(COMPOSITE)

    def infer(self, x: Tensor, gamma: Tensor, beta: Tensor | None) -> list[Tensor]:
        check_float(x)
        check_same_dtype(x, gamma, beta)
        for parameter in filter(None, (gamma, beta)):
            check_broadcasts_to(parameter, x, "a parameter")
        if x.shape is None:
            return [x, Tensor(F32, None), Tensor(F32, None)]
        kept = x.shape[: normal_axis(self.axis, len(x.shape))]
        return [x, *[Tensor(F32, kept + (1,) * (len(x.shape) - len(kept)))] * 2]

    def expand(
        self, b: Body, x: SSAValue, gamma: SSAValue, beta: SSAValue | None
    ) -> list[SSAValue]:
        axes = list(range(self.axis, 0 if self.axis < 0 else known_rank(x, "x")))
        mean = b.reduce_mean(y := b.widen(x), axes, keep_dims=True)
        variance = b.reduce_mean(b.pow(y := b.sub(y, mean), 2), axes, keep_dims=True)
        rstd = b.rsqrt(b.add(variance, self.epsilon))
        y = b.mul(b.mul(y, rstd), b.widen(gamma))
        y = b.cast(y if beta is None else b.add(y, b.widen(beta)), tensor_of(x).dtype)
        return [y, *(b.cast(each, F32) for each in (mean, rstd)[: len(self.results) - 1])]


class _SoftmaxOp(TypedOp):
    x = operand()
    y = result_def()
    axes = ints((-1,))
    traits = traits_def(AnyAxisOrder("axes"))

    def infer(self, x: Tensor) -> Tensor:
        check_float(x)
        check(self.axes, "needs an axis")
        if x.rank is not None:
            normal_axes(self.axes, x.rank)
        return x

    def shifted(self, x: Array) -> Array:
        return (x := wide(x)) - x.max(self.axes, keepdims=True, initial=-np.inf)


@ascend_op
class SoftmaxV2Op(_SoftmaxOp):
    """exp(x) over its sum along `axes`."""

    name = "ascend.softmax_v2"
    traits = traits_def(BoundedResult(), Saturates())

    def compute(self, x: Array) -> Array:
        powers = self.shifted(x)
        np.exp(powers, out=powers)
        totals = powers.sum(self.axes, keepdims=True, dtype=np.float64)
        # In place, the quotient is still taken in f64 and rounded once, but needs no array of f64.
        return np.divide(powers, totals, out=powers if powers.dtype == x.dtype else None)


@ascend_op
class LogSoftmaxV2Op(_SoftmaxOp):
    """The logarithm of `softmax_v2`."""

    name = "ascend.log_softmax_v2"

    def compute(self, x: Array) -> Array:
        x = self.shifted(x)
        # The largest term is 1. Kept out of the sum, it does not swallow small ones.
        others = np.where(x == 0, 0, np.exp(x)).sum(self.axes, keepdims=True, dtype=np.float64)
        return x - np.log1p(others + ((x == 0).sum(self.axes, keepdims=True) - 1))

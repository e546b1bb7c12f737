"""Normalisations. GE's outputs for statistics are not modelled: an op that needs them is opaque."""

from typing import ClassVar

from xdsl.irdl import operand_def, result_def

from ascend_dialect.dtypes import F32
from ascend_dialect.errors import check
from ascend_dialect.ir.dims import Shape, normal_axes, normal_axis, unify
from ascend_dialect.ir.tensors import Tensor
from ascend_dialect.ops.base import TypedOp, ascend_op, check_float, check_same_dtype, shape_of_rank
from ascend_dialect.ops.properties import integer, ints, number


def _check_parameters(x: Tensor, shape: Shape | None, *parameters: Tensor) -> None:
    check_float(x)
    for parameter in parameters:
        check(parameter.dtype in (x.dtype, F32), "parameters must hold f32 or x's dtype")
        check(not parameter.layout.is_blocked, "parameters need a plain format")
        if shape is not None:
            for a, b in zip(shape, shape_of_rank(parameter, len(shape), "each parameter")):
                unify(a, b, "x's and a parameter's dimensions")


def _normalise_trailing(x: Tensor, rank: int | None, *parameters: Tensor) -> Tensor:
    if x.shape is None or rank is None:
        _check_parameters(x, None, *parameters)
    else:
        check(1 <= rank <= len(x.shape), "gamma's rank must be from 1 to x's")
        _check_parameters(x, x.shape[-rank:], *parameters)
    return x


def _sum(x1: Tensor, x2: Tensor) -> Tensor:
    check_same_dtype(x1, x2)
    check(x1.may_be(x2), "x1 and x2 must have the same shape and format")
    return x2 if x1.shape is None else x1


@ascend_op
class BNInferOp(TypedOp):
    """scale * (x - mean) / sqrt(variance + epsilon) + offset, for each channel."""

    name = "ascend.bn_infer"
    x = operand_def()
    scale = operand_def()
    offset = operand_def()
    mean = operand_def()
    variance = operand_def()
    y = result_def()
    epsilon = number()
    TAKES_BLOCKED: ClassVar[bool] = True

    def infer(self, x: Tensor, *parameters: Tensor) -> Tensor:
        channels = None
        if x.shape is not None:
            check(len(x.shape) >= 2, "x needs rank 2 or more")
            channels = (x.shape[x.layout.axes(len(x.shape)).index("C")],)
        _check_parameters(x, channels, *parameters)
        return x


@ascend_op
class LayerNormOp(TypedOp):
    """gamma * (x - mean) / sqrt(variance + epsilon) + beta, from `begin_norm_axis` on."""

    name = "ascend.layer_norm"
    x = operand_def()
    gamma = operand_def()
    beta = operand_def()
    y = result_def()
    begin_norm_axis = integer(0)
    begin_params_axis = integer(0)
    epsilon = number(1e-7)

    def infer(self, x: Tensor, gamma: Tensor, beta: Tensor) -> Tensor:
        if x.rank is None:
            return _normalise_trailing(x, None, gamma, beta)
        normal_axis(self.begin_norm_axis, x.rank)
        rank = x.rank - normal_axis(self.begin_params_axis, x.rank)
        return _normalise_trailing(x, rank, gamma, beta)


@ascend_op
class RmsNormOp(TypedOp):
    """gamma * x / sqrt(mean(x^2) + epsilon), over the last rank(gamma) axes."""

    name = "ascend.rms_norm"
    x = operand_def()
    gamma = operand_def()
    y = result_def()
    epsilon = number(1e-6)

    def infer(self, x: Tensor, gamma: Tensor) -> Tensor:
        return _normalise_trailing(x, gamma.rank, gamma)


@ascend_op
class AddLayerNormOp(TypedOp):
    """x = x1 + x2, and y = `layer_norm` of x over the last axis."""

    name = "ascend.add_layer_norm"
    x1 = operand_def()
    x2 = operand_def()
    gamma = operand_def()
    beta = operand_def()
    y = result_def()
    x = result_def()
    epsilon = number(1e-5)

    def infer(self, x1: Tensor, x2: Tensor, gamma: Tensor, beta: Tensor) -> list[Tensor]:
        return [_normalise_trailing(_sum(x1, x2), 1, gamma, beta)] * 2


@ascend_op
class AddRmsNormOp(TypedOp):
    """x = x1 + x2, and y = `rms_norm` of x."""

    name = "ascend.add_rms_norm"
    x1 = operand_def()
    x2 = operand_def()
    gamma = operand_def()
    y = result_def()
    x = result_def()
    epsilon = number(1e-6)

    def infer(self, x1: Tensor, x2: Tensor, gamma: Tensor) -> list[Tensor]:
        return [_normalise_trailing(_sum(x1, x2), gamma.rank, gamma)] * 2


@ascend_op
class SoftmaxV2Op(TypedOp):
    """exp(x) over its sum along `axes`."""

    name = "ascend.softmax_v2"
    x = operand_def()
    y = result_def()
    axes = ints((-1,))

    def infer(self, x: Tensor) -> Tensor:
        check_float(x)
        check(self.axes, "needs an axis")
        if x.rank is not None:
            normal_axes(self.axes, x.rank)
        return x

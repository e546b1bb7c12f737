"""Norms over the spatial axes of a tensor whose first two axes are batch and channel."""

from typing import ClassVar

import numpy as np
from xdsl.ir import SSAValue
from xdsl.irdl import result_def, traits_def

from ascend_dialect.dtypes import F16, F32, I64
from ascend_dialect.errors import check
from ascend_dialect.ir.dims import Shape, may_be_multiple
from ascend_dialect.ir.tensors import Tensor, tensor_of
from ascend_dialect.ops.checks import check_same_dtype, known_rank
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.fused import Body, FusedOp
from ascend_dialect.ops.norms import check_parameters
from ascend_dialect.ops.operands import operand
from ascend_dialect.ops.properties import integer, number
from ascend_dialect.ops.structure import const_of
from ascend_dialect.ops.traits import BoundedResult, Kernel
from ascend_dialect.targets import Target


class _ImageNormOp(FusedOp):
    x = operand()
    gamma = operand()
    beta = operand()
    y = result_def()
    traits = traits_def(BoundedResult())
    ROUNDS_ONCE: ClassVar[bool] = True


def _channels(x: Tensor, least_rank: int) -> Shape | None:
    if x.shape is None:
        return None
    check(len(x.shape) >= least_rank, f"x needs rank {least_rank} or more")
    check(x.layout.axes(len(x.shape)).startswith("NC"), "x's channels must be its second axis")
    return x.shape[1:2]


def _affine(b: Body, x: SSAValue, gamma: SSAValue, beta: SSAValue) -> SSAValue:
    """x * gamma + beta, for each channel."""
    ones = (1,) * (known_rank(x, "x") - 2)
    for combine, parameter, neutral in ((b.mul, gamma, 1), (b.add, beta, 0)):
        if not b.is_all(parameter, neutral):
            if const := const_of(parameter):
                parameter = b.const(const.array().reshape(-1, *ones))
            elif ones:
                parameter = b.reshape(parameter, [-1, *ones])
            x = combine(x, b.cast(parameter, tensor_of(x).dtype))
    return x


@ascend_op
class InstanceNormOp(_ImageNormOp):
    """gamma * (x - mean) / sqrt(variance + epsilon) + beta, for each channel of each sample."""

    name = "ascend.instance_norm"
    epsilon = number(1e-6)
    traits = traits_def(Kernel())

    def infer(self, x: Tensor, gamma: Tensor, beta: Tensor) -> Tensor:
        check_parameters(x, _channels(x, 3), gamma, beta)
        return x

    def expand(self, b: Body, x: SSAValue, gamma: SSAValue, beta: SSAValue) -> SSAValue:
        y, axes = b.widen(x), list(range(2, known_rank(x, "x")))
        y = b.sub(y, b.reduce_mean(y, axes, keep_dims=True))
        y = b.real_div(
            y, b.sqrt(b.add(b.reduce_mean(b.mul(y, y), axes, keep_dims=True), self.epsilon))
        )
        return b.cast(_affine(b, y, gamma, beta), tensor_of(x).dtype)


def _grouped_channels(x: Tensor, groups: int) -> Shape | None:
    check(groups > 0, "num_groups must be positive")
    channels = _channels(x, 2)
    check(
        not channels or may_be_multiple(channels[0], groups), "num_groups must divide the channels"
    )
    return channels


def _by_group(b: Body, parameter: SSAValue, groups: int) -> SSAValue | None:
    """One number for each group, if the parameter is a constant that says no more."""
    if (const := const_of(parameter)) is None or not (array := const.array()).size:
        return None
    rows = array.reshape(groups, -1)
    return b.const(rows[:, 0].copy()) if np.all(rows == rows[:, :1]) else None


def _reshaped_like(b: Body, y: SSAValue, x: SSAValue) -> SSAValue:
    """y in x's shape. The two have the same first dimension."""
    shape = tensor_of(x).shape or ()
    sizes = [0, *(size if isinstance(size, int) and size else -1 for size in shape[1:])]
    return b.reshape(y, sizes if shape and sizes.count(-1) <= 1 else b.shape(x, to=I64))


@ascend_op
class GroupNormOp(_ImageNormOp):
    """`instance_norm` over groups of channels. gamma and beta are per channel, or per group."""

    name = "ascend.group_norm"
    num_groups = integer()
    eps = number(1e-4)
    traits = traits_def(Kernel(dtypes=(F16, F32)))

    def infer(self, x: Tensor, gamma: Tensor, beta: Tensor) -> Tensor:
        check_same_dtype(x, gamma, beta)
        channels = _grouped_channels(x, self.num_groups)
        check_parameters(
            x, gamma.shape if gamma.shape == (self.num_groups,) else channels, gamma, beta
        )
        return x

    @property
    def is_per_group(self) -> bool:
        return tensor_of(self.gamma).shape == (self.num_groups,)

    def expand(self, b: Body, x: SSAValue, gamma: SSAValue, beta: SSAValue) -> SSAValue:
        groups, dtype = self.num_groups, tensor_of(x).dtype.numpy
        y = b.reshape(x, [0, groups, -1])
        if self.is_per_group:
            return _reshaped_like(b, b.instance_norm(y, gamma, beta, epsilon=self.eps), x)
        if all(inner := [_by_group(b, each, groups) for each in (gamma, beta)]):
            return _reshaped_like(b, b.instance_norm(y, *inner, epsilon=self.eps), x)
        neutral = (b.const(np.full(groups, each, dtype)) for each in (1, 0))
        y = _reshaped_like(b, b.instance_norm(y, *neutral, epsilon=self.eps), x)
        return _affine(b, y, gamma, beta)


@ascend_op
class GroupNormSiluOp(_ImageNormOp):
    """`swish` of `group_norm`, with gamma and beta for each channel."""

    name = "ascend.group_norm_silu"
    num_groups = integer()
    eps = number(1e-5)
    traits = traits_def(Kernel(["310p"], (F16, F32)), Kernel(["910b", "A3", "950"]))

    def infer(self, x: Tensor, gamma: Tensor, beta: Tensor) -> Tensor:
        check_same_dtype(gamma, beta)
        check_parameters(x, _grouped_channels(x, self.num_groups), gamma, beta)
        return x

    def expand(self, b: Body, x: SSAValue, *parameters: SSAValue) -> SSAValue:
        dtype, common = tensor_of(x).dtype, tensor_of(parameters[0]).dtype
        y = b.group_norm(b.cast(x, common), *parameters, num_groups=self.num_groups, eps=self.eps)
        return b.cast(b.swish(y), dtype)

    def check_limits(self, target: Target, x: Tensor, gamma: Tensor, beta: Tensor) -> None:
        check(x.rank is not None and x.rank <= 8, "needs a known rank, up to 8")
        check(x.size != 0, "takes no empty tensor")
        check(self.eps > 0, "needs an epsilon above 0")

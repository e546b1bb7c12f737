"""Layer norm and RMS norm from their formulas."""

from typing import Any

import numpy as np
from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import F32
from ascend_dialect.ir.dims import Shape
from ascend_dialect.ir.tensors import all_static, tensor_of
from ascend_passes.engine.builder import Builder, require
from ascend_passes.matching import constant, constant_ints, is_constant, known, stops_reading
from ascend_passes.patterns import Formula, Match, Number, OneOf, Op, Optional, Value, mean, sqrt
from ascend_passes.patterns.rule import Rule

x, gamma, beta, epsilon = Value(), Value(), Value(), Number()
centred = x - mean(x)

_MAX_MADE_UP_PARAMETER = 1 << 18


def _normalised_shape(match: Match, build: Builder) -> Shape:
    shape = build.tensor(match[x]).shape or ()
    found: set[tuple[int, ...]] = set()
    for op in match.ops:
        if isinstance(op, ops.ReduceMeanOp):
            require(build.tensor(op.x).rank == len(shape), "a broadcast may widen the result")
            axes = known(constant_ints(op.axes), "the axes are not constant")
            found.add(op.reduced_axes(axes, len(shape)))
    require(len(found) == 1, "the means are over different axes")
    (axes,) = found
    require(axes and axes[0] == len(shape) - len(axes), "the means are not over the last axes")
    return shape[axes[0] :]


def _check_parameter(value: SSAValue, match: Match, shape: Shape, build: Builder) -> None:
    tensor = build.tensor(value)
    require(tensor.dtype in (match.dtype, F32), f"a parameter is {tensor.dtype}")
    own = tensor.shape or ()
    ones = (1,) * (len(own) - len(shape)) if is_constant(value) else ()
    require(own == ones + shape, "a scale or offset is not one for each normalised element")


def _checked_shape(match: Match, build: Builder, keep_dims: bool = True) -> Shape:
    """The normalised dimensions, if the fused op can take the match's epsilon and parameters."""
    means = [op for op in match.ops if isinstance(op, ops.ReduceMeanOp)]
    require(all(op.keep_dims == keep_dims for op in means), "a mean drops its dimensions")
    shape = _normalised_shape(match, build)
    require(0 <= match[epsilon] < F32.max, "epsilon is negative or not finite")
    for parameter in (gamma, beta):
        if parameter in match:
            _check_parameter(match[parameter], match, shape, build)
    return shape


def _parameter(
    match: Match, which: Value, default: float, shape: Shape, build: Builder
) -> SSAValue:
    value = match.get(which)
    if value is not None and tensor_of(value).rank == len(shape):
        return value
    sizes = known(all_static(shape), "there is no scale or offset, and no size to make one")
    if value is not None:
        return build.const(constant(value, "a parameter").reshape(sizes))
    require(np.prod(sizes, dtype=float) <= _MAX_MADE_UP_PARAMETER, "a scale would be too large")
    return build.const(np.full(sizes, default, match.dtype.numpy))


def _layer_norm(match: Match, shape: Shape, build: Builder) -> SSAValue:
    scale = _parameter(match, gamma, 1, shape, build)
    offset = _parameter(match, beta, 0, shape, build)
    axes: dict[str, Any] = {"begin_norm_axis": -len(shape), "begin_params_axis": -len(shape)}
    return build(ops.LayerNormOp(match[x], scale, offset, epsilon=match[epsilon], **axes))


class LayerNorm(Rule):
    """(x - mean) / sqrt(variance + epsilon) * gamma + beta -> layer_norm(x) [over the last axes]"""

    name = "LayerNormFusionPass"
    scale, offset = Optional(gamma) / sqrt(mean(centred**2) + epsilon), Optional(beta)
    pattern = Formula(
        centred * scale + offset,
        x * scale + (offset - mean(x) * scale),  # TensorFlow's.
        x * scale + (beta + -mean(x) * scale),  # Keras 3's.
        of=x,
    )

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        return _layer_norm(match, _checked_shape(match, build), build)


class FlaxLayerNorm(Rule):
    """a layer norm whose variance is max(mean(x^2) - mean(x)^2, 0) -> layer_norm(x) [in f32]"""

    name = "FlaxLayerNormFusionPass"
    difference = mean(x**2) - mean(x) ** 2
    variance = OneOf(Op(ops.MaximumOp, difference, 0), Op(ops.ReluOp, difference), difference)
    # Flax's means drop their axes, and a reshape of each statistic puts them back.
    views = Op(ops.ViewOp, mean(x), ...), Op(ops.ViewOp, variance, ...)
    pattern = Formula(
        centred * Optional(gamma) / sqrt(variance + epsilon) + Optional(beta),
        (x - views[0]) * Optional(gamma) / sqrt(views[1] + epsilon) + Optional(beta),
        of=x,
    )

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        means = [op for op in match.ops if isinstance(op, ops.ReduceMeanOp)]
        is_wide = all(tensor_of(op.y).dtype.holds(F32) for op in means)
        require(is_wide, "in 16 bits, this variance is too far from the true one")
        views = [match.op(view) for view in self.views if view in match]
        shape = _checked_shape(match, build, keep_dims=not views)
        kept = (build.tensor(match[x]).shape or ())[: -len(shape)] + (1,) * len(shape)
        for view in views:
            require(build.tensor(view.y).shape == kept, "a reshape does not put the axes back")
            stops_reading(build, view.operands[1:])
        return _layer_norm(match, shape, build)


class RmsNorm(Rule):
    """x / sqrt(mean(x^2) + epsilon) * gamma -> rms_norm(x) [over the last axes]"""

    name = "RmsNormFusionPass"
    targets = ops.RmsNormOp.targets()
    pattern = Formula(x / sqrt(mean(x**2) + epsilon) * Optional(gamma), of=x)
    source = Value()
    centring = Formula(source - mean(source), of=source)

    def rewrite(self, match: Match, build: Builder) -> SSAValue | None:
        if match.computes(match[x], self.centring):
            return None  # The second half of a layer norm.
        scale = _parameter(match, gamma, 1, _checked_shape(match, build), build)
        return build(ops.RmsNormOp(match[x], scale, epsilon=match[epsilon]))

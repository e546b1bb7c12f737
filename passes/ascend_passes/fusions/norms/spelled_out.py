"""Layer norm and RMS norm from their formulas."""

from typing import Any

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import F32
from ascend_dialect.ir.dims import Shape
from ascend_dialect.ir.tensors import all_static, tensor_of
from ascend_passes.engine.builder import Builder, require
from ascend_passes.matching import constant, constant_ints, is_constant, known
from ascend_passes.patterns import Formula, Match, Number, Optional, Value, mean, sqrt
from ascend_passes.patterns.rule import Rule

x, gamma, beta, epsilon = Value(), Value(), Value(), Number()
centred = x - mean(x)

_MAX_MADE_UP_PARAMETER = 1 << 18


def _normalised_shape(match: Match, build: Builder) -> Shape:
    shape = build.tensor(match[x]).shape or ()
    found: set[tuple[int, ...]] = set()
    for op in match.ops:
        if isinstance(op, ops.ReduceMeanOp):
            require(op.keep_dims, "a mean drops its dimensions")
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


def _checked_shape(match: Match, build: Builder) -> Shape:
    """The normalised dimensions, if the fused op can take the match's epsilon and parameters."""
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
    import numpy as np

    require(np.prod(sizes, dtype=float) <= _MAX_MADE_UP_PARAMETER, "a scale would be too large")
    return build.const(np.full(sizes, default, match.dtype.numpy))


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
        shape = _checked_shape(match, build)
        scale = _parameter(match, gamma, 1, shape, build)
        offset = _parameter(match, beta, 0, shape, build)
        axes: dict[str, Any] = {"begin_norm_axis": -len(shape), "begin_params_axis": -len(shape)}
        return build(ops.LayerNormOp(match[x], scale, offset, epsilon=match[epsilon], **axes))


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

"""Layer norm and RMS norm from their formulas, and with the residual sum before them."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, ClassVar

from xdsl.ir import BlockArgument, Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import F32
from ascend_dialect.ir.dims import Shape
from ascend_dialect.ir.tensors import all_static, tensor_of
from ascend_passes.engine.builder import Builder, Declined, require
from ascend_passes.engine.fusion import Fusion, Stage
from ascend_passes.formulas import Formula, Match, Number, Value, find, is_near, mean, sqrt
from ascend_passes.matching import constant, constant_ints, is_constant, known, producer

x, gamma, beta, epsilon = Value(), Value(), Value(), Number()

_MAX_MADE_UP_PARAMETER = 1 << 18


def _normalised_shape(match: Match, build: Builder) -> Shape:
    shape = build.tensor(match.values[x]).shape or ()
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


def _is_near_a_mean(op: Operation) -> bool:
    return is_near(op, ops.ReduceMeanOp, 8)


class _NormFusion(Fusion):
    root = (ops.AddOp, ops.MulOp, ops.RealDivOp, ops.CastOp)
    FORMS: ClassVar[Sequence[Formula]]

    def match(self, op: Operation, build: Builder) -> Match | None:
        if not (match := find(op, x, build, *self.FORMS)):
            return None
        shape = _normalised_shape(match, build)
        require(0 <= match.numbers[epsilon] < F32.max, "epsilon is negative or not finite")
        for parameter in (gamma, beta):
            if parameter in match.values:
                _check_parameter(match.values[parameter], match, shape, build)
        return match

    def longest_match(self, op: Operation, build: Builder) -> Match | None:
        """The match that ends at `op`, unless one ends at a scale, offset or cast further on."""
        if not _is_near_a_mean(op):
            return None
        later = op
        for _ in range(4):
            later = later.results[0].get_user_of_unique_use()
            if not isinstance(later, self.root):
                break
            with suppress(Declined):
                if _is_near_a_mean(later) and self.match(later, build):
                    return None
        return self.match(op, build)

    def parameter(self, match: Match, which: Value, default: float, build: Builder) -> SSAValue:
        shape, value = _normalised_shape(match, build), match.values.get(which)
        if value is not None and tensor_of(value).rank == len(shape):
            return value
        sizes = known(all_static(shape), "there is no scale or offset, and no size to make one")
        if value is not None:
            return build.const(constant(value, "a parameter").reshape(sizes))
        import numpy as np

        require(np.prod(sizes, dtype=float) <= _MAX_MADE_UP_PARAMETER, "a scale would be too large")
        return build.const(np.full(sizes, default, match.dtype.numpy))


class LayerNorm(_NormFusion):
    """(x - mean) / sqrt(variance + epsilon) * gamma + beta -> layer_norm(x) [over the last axes]"""

    name = "LayerNormFusionPass"

    centred = x - mean(x)
    spread = sqrt(mean(centred**2) + epsilon)
    FORMS = (
        centred / spread * gamma + beta,
        x / spread * gamma + (beta - mean(x) / spread * gamma),  # TensorFlow's.
        x / spread * gamma + (beta + -mean(x) / spread * gamma),  # Keras 3's.
        x / spread * gamma + -mean(x) / spread * gamma,
        x / spread + (beta - mean(x) / spread),
        x / spread + -mean(x) / spread,
        centred / spread * gamma,
        centred / spread + beta,
        centred / spread,
    )

    def rewrite(self, op: Operation, build: Builder) -> SSAValue | None:
        if not (match := self.longest_match(op, build)):
            return None
        scale, offset = (
            self.parameter(match, gamma, 1, build),
            self.parameter(match, beta, 0, build),
        )
        axis = -len(_normalised_shape(match, build))
        axes: dict[str, Any] = {"begin_norm_axis": axis, "begin_params_axis": axis}
        source = match.values[x]
        return build(ops.LayerNormOp(source, scale, offset, epsilon=match.numbers[epsilon], **axes))


class RmsNorm(_NormFusion):
    """x / sqrt(mean(x^2) + epsilon) * gamma -> rms_norm(x) [over the last axes]"""

    name = "RmsNormFusionPass"
    targets = ops.RmsNormOp.targets()

    FORMS = (x / sqrt(mean(x**2) + epsilon) * gamma, x / sqrt(mean(x**2) + epsilon))

    def rewrite(self, op: Operation, build: Builder) -> SSAValue | None:
        if not (match := self.longest_match(op, build)):
            return None
        source = match.values[x]
        centred = Value()
        if any((centred - mean(centred)).matches(source, match)):
            return None  # The second half of a layer norm.
        scale = self.parameter(match, gamma, 1, build)
        return build(ops.RmsNormOp(source, scale, epsilon=match.numbers[epsilon]))


class _AddNormFusion(Fusion):
    stage = Stage.LATE
    exact = True

    def fuse(
        self, op: ops.LayerNormOp | ops.RmsNormOp, fused: type[ops.TypedOp], build: Builder
    ) -> SSAValue | None:
        if not (add := producer(op.x, ops.AddOp)):
            return None
        a, b = build.tensor(add.x1), build.tensor(add.x2)
        require(a.is_like(b), "the sum may broadcast")
        parameters = list(op.operands[1:])
        is_shared = not add.y.has_one_use()
        if is_shared:  # Its other users may come before the norm.
            require(add.parent is op.parent, "the sum is in another block")
            build.before(add)
            parameters = [self._early(value, build) for value in parameters]
        new = fused(add.x1, add.x2, *parameters, epsilon=op.epsilon)
        build(new)
        if is_shared:
            build.replace(add.y, new.results[1])
        return new.results[0]

    def _early(self, value: SSAValue, build: Builder) -> SSAValue:
        if isinstance(value, BlockArgument):
            return value
        reason = "the sum is used elsewhere, and a parameter is computed"
        return build(known(producer(value, ops.ConstOp), reason).clone())


class AddLayerNorm(_AddNormFusion):
    """layer_norm(x1 + x2) -> add_layer_norm(x1, x2) [equal shapes, over the last axis]"""

    name = "AddLayerNormFusionPass"
    root = ops.LayerNormOp
    targets = ops.AddLayerNormOp.targets()

    def rewrite(self, op: ops.LayerNormOp, build: Builder) -> SSAValue | None:
        if producer(op.x, ops.AddOp):
            last = (-1, known(tensor_of(op.x).rank, "the input's rank is unknown") - 1)
            is_last = op.begin_norm_axis in last and op.begin_params_axis in last
            require(is_last, "the norm is not over the last axis alone")
        return self.fuse(op, ops.AddLayerNormOp, build)


class AddRmsNorm(_AddNormFusion):
    """rms_norm(x1 + x2) -> add_rms_norm(x1, x2) [equal shapes]"""

    name = "AddRmsNormFusionGraphPass"
    root = ops.RmsNormOp
    targets = ops.AddRmsNormOp.targets()

    def rewrite(self, op: ops.RmsNormOp, build: Builder) -> SSAValue | None:
        return self.fuse(op, ops.AddRmsNormOp, build)

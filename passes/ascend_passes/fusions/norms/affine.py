"""A constant scale or offset after a norm, folded into the norm's own."""

import numpy as np
from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import BF16, F16, F32
from ascend_dialect.ir.tensors import Array, layout_of, stored_size, tensor_of
from ascend_passes.engine.builder import Builder, require
from ascend_passes.fusions.linear.channels import rounded
from ascend_passes.matching import constant, known, require_no_growth
from ascend_passes.patterns import Constant, Match, Op
from ascend_passes.patterns.rule import Rule

c = Constant()

_WOULD_ROUND = "gamma would be rounded, which --precision-mode allows in f16"


def _along_parameters(match: Match, norm: ops.LayerNormOp | ops.RmsNormOp) -> Array:
    """The constant, in a shape that broadcasts to gamma's."""
    require(layout_of(match.root.y) == layout_of(norm.y), "the format would change")
    shape = known(tensor_of(norm.gamma).static_shape, "the size of gamma is dynamic")
    rank = known(tensor_of(norm.y).rank, "the input's rank is unknown")
    own, allowed = tensor_of(match[c]).static_shape or (), (1,) * (rank - len(shape)) + shape
    require(len(own) <= rank, "a broadcast may widen the result")
    fits = all(dim in (1, size) for dim, size in zip(own[::-1], allowed[::-1]))
    require(fits, "the constant is not one value for each normalised element")
    array = constant(match[c], "the operand").astype("float64")
    return array.reshape(own[max(len(own) - len(shape), 0) :])


def _folded(match: Match, norm: Op, name: str, build: Builder) -> SSAValue:
    """The norm's parameter `name`, after the root's arithmetic."""
    op = match.op(norm)
    old, other = getattr(op, name), _along_parameters(match, op)
    array = constant(old, name).astype(np.float64)
    require_no_growth(stored_size(tensor_of(old)), [old], op)
    with np.errstate(all="ignore"):
        exact = match.root.formula(array, other)
    # An offset does no harm by being small beside the others, so all count as one channel.
    channels = exact.reshape(-1) if name == "gamma" else exact.reshape(1, -1)
    return build.const(rounded(channels, tensor_of(old).dtype).reshape(array.shape), layout_of(old))


class LayerNormAffine(Rule):
    """layer_norm(x) * c, or + c -> layer_norm(x) [c is constant, along the normalised axes]"""

    name = "LayerNormAffineFusionPass"
    norm = Op(ops.LayerNormOp, ...).called("the norm's result")
    pattern = Op((ops.MulOp, ops.RealDivOp, ops.AddOp, ops.SubOp), norm, c)

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        norm, scales = match.op(self.norm), isinstance(match.root, ops.MulOp | ops.RealDivOp)
        gamma = _folded(match, self.norm, "gamma", build) if scales else norm.gamma
        beta = _folded(match, self.norm, "beta", build)
        return build(ops.LayerNormOp(norm.x, gamma, beta, to=None, **norm.properties))


class RmsNormScale(Rule):
    """rms_norm(x) * c -> rms_norm(x) [c is constant, along the normalised axes; past a cast]"""

    name = "RmsNormScaleFusionPass"
    targets = ops.RmsNormOp.targets()
    norm = Op(ops.RmsNormOp, ...).called("the norm's result")
    cast = Op(ops.CastOp, norm)  # Llama rounds to 16 bits before it scales.
    pattern = Op((ops.MulOp, ops.RealDivOp), cast.skippable(), c)

    def rewrite(self, match: Match, build: Builder) -> SSAValue | None:
        norm = match.op(self.norm)
        is_narrowed = match.dtype in (F16, BF16) and tensor_of(norm.y).dtype is F32
        if self.cast in match and not is_narrowed:
            return None
        gamma = _folded(match, self.norm, "gamma", build)
        y = build(ops.RmsNormOp(norm.x, gamma, epsilon=norm.epsilon))
        return build(ops.CastOp(y, to=match.dtype)) if self.cast in match else y


class RmsNormGamma(Rule):
    """rms_norm(x1 + x2) with gamma in f32 -> gamma in x's dtype [exactly, or under fp16]"""

    name = "RmsNormGammaPass"
    targets = ops.AddRmsNormOp.targets()
    pattern = Op(ops.RmsNormOp, Op(ops.AddOp, ...).shared(), c)

    def rewrite(self, match: Match, build: Builder) -> SSAValue | None:
        """Gemma scales by 1 + w in f32, and add_rms_norm's kernel takes no mixed dtypes."""
        if tensor_of(match[c]).dtype is match.dtype:
            return None
        exact = constant(match[c], "gamma").astype(np.float64)
        gamma = rounded(exact.reshape(1, -1), match.dtype).reshape(exact.shape)
        may_round = build.options.lowers_precision and match.dtype is F16
        require(may_round or np.array_equal(gamma.astype(np.float64), exact), _WOULD_ROUND)
        return build(ops.RmsNormOp(match.root.x, build.const(gamma), epsilon=match.root.epsilon))

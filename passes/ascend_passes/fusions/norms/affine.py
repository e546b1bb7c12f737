"""A constant scale or offset after a norm, folded into the norm's own."""

from typing import Any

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


def _along(term: SSAValue, rank: int, shape: tuple[int, ...], what: str, after: int = 0) -> Array:
    """A constant operand in the `shape` of a norm's parameters, which `after` more axes follow."""
    own = tensor_of(term).static_shape or ()
    allowed = (1,) * (rank - len(shape) - after) + shape + (1,) * after
    require(len(own) <= rank, "a broadcast may widen the result")
    fits = all(dim in (1, size) for dim, size in zip(own[::-1], allowed[::-1]))
    require(fits, f"the constant is not one value for each {what}")
    return np.broadcast_to(constant(term, "the operand").astype(np.float64), allowed).reshape(shape)


def _folded(match: Match, norm: Op, name: str, build: Builder) -> SSAValue:
    """The norm's parameter `name`, after the root's arithmetic."""
    op = match.op(norm)
    require(layout_of(match.root.y) == layout_of(op.y), "the format would change")
    shape = known(tensor_of(op.gamma).static_shape, "the size of gamma is dynamic")
    rank = known(tensor_of(op.y).rank, "the input's rank is unknown")
    old, term = getattr(op, name), _along(match[c], rank, shape, "normalised element")
    array, dtype = constant(old, name).astype(np.float64), tensor_of(old).dtype
    require_no_growth(stored_size(tensor_of(old)), [old], op)
    with np.errstate(all="ignore"):
        exact = match.root.formula(array, term)
    new = rounded(exact.reshape(-1), dtype, 0 if name == "gamma" else None)
    return build.const(new.reshape(array.shape), layout_of(old))


def with_term(
    old: list[Array], op: Any, term: SSAValue, x: SSAValue, build: Builder
) -> list[Array]:
    """The gamma and beta of x's group norm, after `op` has multiplied by `term`, or added it."""
    shape = known(build.tensor(x).shape, "the input's rank is unknown")
    channels = known(shape[1] if isinstance(shape[1], int) else None, "the channels are dynamic")
    require(build.tensor(op.y).is_like(build.tensor(x)), "a broadcast may widen the result")
    array = _along(term, len(shape), (channels,), "channel", len(shape) - 2)
    require(all(each.size for each in old), "a parameter is empty")
    gamma, beta = (np.repeat(each, channels // each.size).astype(np.float64) for each in old)
    with np.errstate(all="ignore"):
        exact = [gamma * array if isinstance(op, ops.MulOp) else gamma, op.formula(beta, array)]
        new = [each.astype(was.dtype) for each, was in zip(exact, old)]
        for a, b in zip(new, exact):
            error = np.abs(a.astype(np.float64) - b)
            require(np.all(error <= np.abs(b) * 2.0**-23), "the new parameters would be rounded")
    return new


class GroupNormAffine(Rule):
    """group_norm(x) * c or + c -> group_norm(x) [c is constant, one for each channel]"""

    name = "GroupNormAffineFusionPass"
    norm = Op(ops.GroupNormOp, ...)
    pattern = Op((ops.MulOp, ops.AddOp), norm, c)

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        op = match.op(self.norm)
        old = [constant(op.gamma, "the scale"), constant(op.beta, "the offset")]
        new = map(build.const, with_term(old, match.root, match[c], op.x, build))
        return build(ops.GroupNormOp(op.x, *new, num_groups=op.num_groups, eps=op.eps))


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
        gamma = rounded(exact, match.dtype, None)
        may_round = build.options.lowers_precision and match.dtype is F16
        require(may_round or np.array_equal(gamma.astype(np.float64), exact), _WOULD_ROUND)
        return build(ops.RmsNormOp(match.root.x, build.const(gamma), epsilon=match.root.epsilon))

"""Activations that exporters spell out."""

import math

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import F32
from ascend_passes.engine.builder import Builder, require
from ascend_passes.patterns import (
    Formula,
    Match,
    Number,
    OneOf,
    Op,
    Optional,
    Value,
    clip,
    erf,
    sigmoid,
    tanh,
)
from ascend_passes.patterns.rule import Rule

x = Value()
scale, shift, low, limit = Number(), Number(), Number(), Number()

_C, _K = math.sqrt(2 / math.pi), 0.044715


class GeluErf(Rule):
    """x / 2 * (1 + erf(x / sqrt(2))) -> gelu_v2(x)"""

    name = "GeluErfFusionPass"
    pattern = Formula(
        x / 2 * (1 + erf(x / math.sqrt(2))),
        x * (0.5 + erf(x / math.sqrt(2)) / 2),
        x / 2 * (1 - erf(-x / math.sqrt(2))),  # From erfc.
        of=x,
    )

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        return build(ops.GeluV2Op(match[x]))


class GeluTanh(Rule):
    """x / 2 * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))) -> gelu(x)"""

    name = "GeluFusionPass"
    pattern = Formula(
        x / 2 * (1 + tanh(_C * (x + _K * x**3))),
        x / 2 * (1 + tanh(_C * x * (1 + _K * x**2))),
        x / 2 * (1 + tanh(_C * x + _C * _K * x**3)),
        x / 2 * (1 + tanh(x * (_C + _C * _K * x**2))),
        of=x,
    )

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        return build(ops.GeluOp(match[x]))


class FastGelu(Rule):
    """x * sigmoid(1.702 * x) -> fast_gelu(x)"""

    name = "FastGeluFusionPass"
    pattern = Formula(x * sigmoid(1.702 * x), of=x)

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        return build(ops.FastGeluOp(match[x]))


class Swish(Rule):
    """x * sigmoid(scale * x) -> swish(x)"""

    name = "SwishFusionPass"
    pattern = Formula(x * sigmoid(scale * x), of=x)

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        require(1e-30 < abs(match[scale]) < F32.max, "the scale does not fit f32")
        return build(ops.SwishOp(match[x], scale=match[scale]))


class HardSigmoid(Rule):
    """clip(x + shift, 0, limit) / limit -> hard_sigmoid(x)"""

    name = "HardSigmoidFusionPass"
    hard_swish = x * scale * clip(x + shift, low, limit)  # x may come in before the scale.
    pattern = Formula(scale * clip(x + Optional(shift), low, limit), hard_swish, of=x)

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        alpha, offset = match[scale], match.get(shift, 0)
        require(match[low] == 0 < alpha, "the range does not start at 0")
        top = match.expecting("the top of the range", alpha * match[limit], 1)
        require(not top.flaw, top.flaw)
        require(abs(alpha * offset) < F32.max, "the shift does not fit f32")
        gate = build(ops.HardSigmoidOp(match[x], alpha=alpha, beta=alpha * offset))
        return build(ops.MulOp(match[x], gate)) if self.hard_swish in match else gate


class Mish(Rule):
    """x * tanh(softplus(x)) -> mish(x)"""

    name = "MishFusionPass"
    power = Op(ops.ExpOp, x)
    softplus = OneOf(Op(ops.SoftplusOp, x), Op(ops.Log1pOp, power), Op(ops.LogOp, power + 1))
    pattern = Formula(x * tanh(softplus), of=x)

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        return build(ops.MishOp(match[x]))

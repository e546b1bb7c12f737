"""Hard sigmoid and hard swish, from the clamps that exporters write for them."""

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import F32
from ascend_passes.engine.builder import Builder, require
from ascend_passes.patterns import Formula, Match, Number, OneOf, Op, Optional, Value, clip
from ascend_passes.patterns.language import Pattern
from ascend_passes.patterns.rule import Rule

x = Value()
scale, slope, divisor, shift, low, limit = (Number() for _ in range(6))


def _sloped(y: Pattern) -> Pattern:
    # A product would also match y alone, and leave the multiplication outside.
    return OneOf(Op(ops.MulOp, y, slope), Op(ops.RealDivOp, y, divisor))


def _clamped(y: Pattern) -> Pattern:
    capped = Op(ops.MinimumOp, y, limit)
    return OneOf(
        clip(y, low, limit),
        Op(ops.MinimumOp, OneOf(Op(ops.MaximumOp, y, low), Op(ops.ReluOp, y)), limit),
        Op(ops.MaximumOp, capped, low),
        Op(ops.ReluOp, capped),
    )


class HardSigmoid(Rule):
    """clip(slope * x + shift, 0, limit) / limit -> hard_sigmoid(x)"""

    name = "HardSigmoidFusionPass"
    shifted_first = _sloped(x + shift)
    line = OneOf(_sloped(x) + shift, shifted_first)
    ramp, unscaled = _clamped(OneOf(line, x + Optional(shift))), _clamped(line)
    hard_swish = x * scale * ramp  # x may come in before the scale.
    pattern = Formula(unscaled, scale * ramp, hard_swish, of=x)

    def rewrite(self, match: Match, build: Builder) -> SSAValue | None:
        if match[limit] != 1 and isinstance(match.root, self.unscaled.roots or ()):
            return None  # The division by the limit may follow.
        height = match.get(scale, 1)
        require(match.get(low, 0) == 0 < height, "the range does not start at 0")
        top = match.expecting("the top of the range", height * match[limit], 1)
        require(not top.flaw, top.flaw)
        require(match.get(divisor) != 0, "the divisor is 0")
        alpha = height * match.get(slope, 1) / match.get(divisor, 1)
        require(1e-30 < alpha < F32.max, "the slope is not a positive f32")
        beta = match.get(shift, 0) * (alpha if self.shifted_first in match else height)
        require(abs(beta) < F32.max, "the shift does not fit f32")
        gate = build(ops.HardSigmoidOp(match[x], alpha=alpha, beta=beta))
        return build(ops.MulOp(match[x], gate)) if self.hard_swish in match else gate


class HardSwish(Rule):
    """x * hard_sigmoid(x) -> hard_swish(x) [alpha is 1 / 6, and beta 1 / 2]"""

    name = "HardSwishFusionPass"
    gate = Op(ops.HardSigmoidOp, x)
    pattern = Formula(x * gate, of=x)

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        gate = match.op(self.gate)
        checked = match.expecting("alpha", gate.alpha, 1 / 6).expecting("beta", gate.beta, 0.5)
        require(not checked.flaw, checked.flaw)
        return build(ops.HardSwishOp(match[x]))

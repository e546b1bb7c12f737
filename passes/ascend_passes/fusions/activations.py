"""Activations that exporters spell out."""

import math

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import F32
from ascend_passes.engine.builder import Builder, require
from ascend_passes.patterns import Formula, Match, Number, OneOf, Op, Value, erf, sigmoid, tanh
from ascend_passes.patterns.rule import Rule

x = Value()
scale = Number()

_C, _K = math.sqrt(2 / math.pi), 0.044715
_TANH_IS_ONE = 10
"""From here on, tanh rounds to 1 in f32."""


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
    pattern = formula = Formula(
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


class Mish(Rule):
    """x * tanh(softplus(x)) -> mish(x)"""

    name = "MishFusionPass"
    power = Op(ops.ExpOp, x)
    softplus = OneOf(Op(ops.SoftplusOp, x), Op(ops.Log1pOp, power), Op(ops.LogOp, power + 1))
    threshold = Number()  # Above it, PyTorch's softplus gives x itself.
    guarded = Op(ops.SelectV2Op, Op(ops.GreaterOp, x, threshold), x, softplus)
    pattern = Formula(x * tanh(OneOf(softplus, guarded)), of=x)

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        is_flat = match.get(self.threshold, math.inf) >= _TANH_IS_ONE
        require(is_flat, f"softplus gives way to x below {_TANH_IS_ONE}")
        return build(ops.MishOp(match[x]))

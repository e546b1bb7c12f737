"""Activations that exporters spell out."""

import math

from xdsl.ir import Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import F32
from ascend_passes.engine.builder import Builder, require
from ascend_passes.engine.fusion import Fusion
from ascend_passes.formulas import Match, Number, Value, clip, erf, find, is_near, sigmoid, tanh

x = Value()
scale, shift, limit = Number(), Number(), Number()

_PRODUCTS = (ops.MulOp, ops.RealDivOp)
_C, _K = math.sqrt(2 / math.pi), 0.044715


class GeluErf(Fusion):
    """x / 2 * (1 + erf(x / sqrt(2))) -> gelu_v2(x)"""

    name = "GeluErfFusionPass"
    root = _PRODUCTS
    FORMS = (
        x / 2 * (1 + erf(x / math.sqrt(2))),
        x * (0.5 + erf(x / math.sqrt(2)) / 2),
        x / 2 * (1 - erf(-x / math.sqrt(2))),  # From erfc.
    )

    def rewrite(self, op: Operation, build: Builder) -> SSAValue | None:
        match = is_near(op, ops.ErfOp, 5) and find(op, x, build, *self.FORMS)
        return build(ops.GeluV2Op(match.values[x])) if match else None


class GeluTanh(Fusion):
    """x / 2 * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))) -> gelu(x)"""

    name = "GeluFusionPass"
    root = _PRODUCTS
    FORMS = (
        x / 2 * (1 + tanh(_C * (x + _K * x**3))),
        x / 2 * (1 + tanh(_C * x * (1 + _K * x**2))),
        x / 2 * (1 + tanh(_C * x + _C * _K * x**3)),
        x / 2 * (1 + tanh(x * (_C + _C * _K * x**2))),
    )

    def rewrite(self, op: Operation, build: Builder) -> SSAValue | None:
        match = is_near(op, ops.TanhOp, 5) and find(op, x, build, *self.FORMS)
        return build(ops.GeluOp(match.values[x])) if match else None


class FastGelu(Fusion):
    """x * sigmoid(1.702 * x) -> fast_gelu(x)"""

    name = "FastGeluFusionPass"
    root = ops.MulOp
    FORM = x * sigmoid(1.702 * x)

    def rewrite(self, op: Operation, build: Builder) -> SSAValue | None:
        match = is_near(op, ops.SigmoidOp, 2) and find(op, x, build, self.FORM)
        return build(ops.FastGeluOp(match.values[x])) if match else None


class Swish(Fusion):
    """x * sigmoid(scale * x) -> swish(x)"""

    name = "SwishFusionPass"
    root = ops.MulOp
    FORM = x * sigmoid(scale * x)

    def rewrite(self, op: Operation, build: Builder) -> SSAValue | None:
        if not (match := is_near(op, ops.SigmoidOp, 2) and find(op, x, build, self.FORM)):
            return None
        require(1e-30 < abs(match.numbers[scale]) < F32.max, "the scale does not fit f32")
        return build(ops.SwishOp(match.values[x], scale=match.numbers[scale]))


class HardSigmoid(Fusion):
    """clip(x + shift, 0, limit) / limit -> hard_sigmoid(x)"""

    name = "HardSigmoidFusionPass"
    root = _PRODUCTS
    low = Number()
    FORMS = (scale * clip(x + shift, low, limit), scale * clip(x, low, limit))
    GATED = x * scale * clip(x + shift, low, limit)
    """Hard swish, where x may be multiplied in before the scale."""

    def rewrite(self, op: Operation, build: Builder) -> SSAValue | None:
        if not is_near(op, ops.ClipByValueOp, 2):
            return None
        if match := find(op, x, build, *self.FORMS):
            return self._gate(match, build)
        if match := find(op, x, build, self.GATED):
            return build(ops.MulOp(match.values[x], self._gate(match, build)))
        return None

    def _gate(self, match: Match, build: Builder) -> SSAValue:
        alpha, offset = match.numbers[scale], match.numbers.get(shift, 0)
        require(match.numbers[self.low] == 0 < alpha, "the range does not start at 0")
        top = match.expecting("the top of the range", alpha * match.numbers[limit], 1)
        require(not top.flaw, top.flaw)
        require(abs(alpha * offset) < F32.max, "the shift does not fit f32")
        return build(ops.HardSigmoidOp(match.values[x], alpha=alpha, beta=alpha * offset))

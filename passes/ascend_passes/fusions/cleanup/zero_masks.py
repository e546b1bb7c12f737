"""The attention mask that masks nothing, as it is left once the shapes are fixed."""

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_passes.engine.builder import Builder
from ascend_passes.matching import constant
from ascend_passes.patterns import Constant, Match, Op, Value
from ascend_passes.patterns.rule import Rule

x, mask = Value(), Constant()


class ZeroMask(Rule):
    """softmax(x + zeros) -> softmax(x) [elsewhere, the sum would turn -0.0 into 0.0]"""

    name = "ZeroMaskRemovePass"
    total = Op(ops.AddOp, x, mask)
    pattern = Op((ops.SoftmaxV2Op, ops.LogSoftmaxV2Op), total)

    def rewrite(self, match: Match, build: Builder) -> SSAValue | None:
        op, scores = match.root, match[x]
        keeps_shape = build.tensor(scores).is_like(build.tensor(op.x))
        if not keeps_shape or constant(match[mask], "the mask").any():
            return None
        return build(type(op)(scores, to=None, **op.properties))

"""A norm with the residual sum before it, which the fused op gives as its second result."""

from collections.abc import Sequence

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.ir.tensors import tensor_of
from ascend_passes.engine.builder import Builder, require
from ascend_passes.engine.fusion import Stage
from ascend_passes.matching import known
from ascend_passes.patterns import Match, Op, Property, Value
from ascend_passes.patterns.rule import Rule

x1, x2, gamma, beta, epsilon = Value(), Value(), Value(), Value(), Property()
total = Op(ops.AddOp, x1, x2)


class _AddNorm(Rule):
    stage = Stage.LATE
    exact = True

    def fused(self, kind: type[ops.TypedOp], match: Match, build: Builder) -> Sequence[SSAValue]:
        require(build.tensor(match[x1]).is_like(build.tensor(match[x2])), "the sum may broadcast")
        new = kind(match[x1], match[x2], match[gamma], match.get(beta), epsilon=match[epsilon])
        build(new)
        return new.results[:2]


class AddLayerNorm(_AddNorm):
    """layer_norm(x1 + x2) -> add_layer_norm(x1, x2) [equal shapes, over the last axis]"""

    name = "AddLayerNormFusionPass"
    targets = ops.AddLayerNormOp.targets()
    pattern = Op(ops.LayerNormOp, total, gamma, beta, epsilon=epsilon), total

    def rewrite(self, match: Match, build: Builder) -> Sequence[SSAValue]:
        last = {-1, known(tensor_of(match[total]).rank, "the input's rank is unknown") - 1}
        axes = {match.root.begin_norm_axis, match.root.begin_params_axis}
        require(axes <= last, "the norm is not over the last axis alone")
        return self.fused(ops.AddLayerNormOp, match, build)


class AddRmsNorm(_AddNorm):
    """rms_norm(x1 + x2) -> add_rms_norm(x1, x2) [equal shapes]"""

    name = "AddRmsNormFusionGraphPass"
    targets = ops.AddRmsNormOp.targets()
    pattern = Op(ops.RmsNormOp, total, gamma, epsilon=epsilon), total

    def rewrite(self, match: Match, build: Builder) -> Sequence[SSAValue]:
        return self.fused(ops.AddRmsNormOp, match, build)

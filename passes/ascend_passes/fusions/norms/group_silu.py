"""A group norm with the SiLU after it, as in each block of a diffusion UNet."""

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_passes.engine.builder import Builder, require
from ascend_passes.fusions.norms.affine import with_term
from ascend_passes.fusions.norms.groups import GroupNorm, by_channel
from ascend_passes.patterns import Constant, Match, OneOf, Op
from ascend_passes.patterns.rule import Rule
from ascend_passes.probes import is_one_node

scale, offset = Constant(), Constant()


class GroupNormSilu(Rule):
    """swish(group_norm(x)) -> group_norm_silu(x)"""

    name = "GroupNormSiluFusionPass"
    targets = ops.GroupNormSiluOp.targets()
    norm = Op(ops.GroupNormOp, ...).called("the norm's result")
    # Both parts stay spelled out where the output format has no node for either alone.
    scaled = Op(ops.MulOp, GroupNorm.result, scale)
    shifted = Op(ops.AddOp, scaled.skippable(), offset)
    source = OneOf(norm, shifted.skippable())
    gate = Op(ops.SigmoidOp, source)
    pattern = OneOf(Op(ops.SwishOp, source, scale=1), Op(ops.MulOp, source, gate))

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        if self.norm in match:
            norm = match.op(self.norm)
            x, gamma, beta, groups, eps = *norm.operands, norm.num_groups, norm.eps
        else:
            x, arrays, groups, eps = by_channel(match, build)
            for step, term in ((self.scaled, scale), (self.shifted, offset)):
                if step in match:
                    arrays = with_term(arrays, match.op(step), match[term], x, build)
            gamma, beta = map(build.const, arrays)
        y = build(new := ops.GroupNormSiluOp(x, gamma, beta, num_groups=groups, eps=eps))
        require(is_one_node(build, new), "the output format has no node for it")
        return y

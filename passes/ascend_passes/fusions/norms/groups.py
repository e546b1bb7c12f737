"""Group norm, as PyTorch exports it."""

import numpy as np
from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.ir.tensors import Array, tensor_of
from ascend_passes.engine.builder import Builder, require
from ascend_passes.matching import constant, known, stops_reading
from ascend_passes.patterns import Constant, Match, Op, Value
from ascend_passes.patterns.rule import Rule

x = Value()
gamma, beta = Constant("the scale is not constant"), Constant("the offset is not constant")


class GroupNorm(Rule):
    """reshape(instance_norm(reshape(x, [N, groups, ...])), x's shape) -> group_norm(x)"""

    name = "GroupNormFusionPass"
    norm = Op(ops.InstanceNormOp, Op(ops.ReshapeOp, x, ...), gamma, beta)
    pattern = result = Op(ops.ReshapeOp, norm, ...)

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        source, arrays, groups, eps = by_channel(match, build)
        return build(ops.GroupNormOp(source, *map(build.const, arrays), num_groups=groups, eps=eps))


def by_channel(match: Match, build: Builder) -> tuple[SSAValue, list[Array], int, float]:
    """Of a match that holds the pattern: x, gamma and beta for each channel, groups and epsilon."""
    norm, source = match.op(GroupNorm.norm), build.tensor(match[x])
    shape = known(source.shape, "the input's rank is unknown")
    grouped = known(build.tensor(norm.x).shape, "the rank of the groups is unknown")
    require(len(shape) >= 2, "the input has no channels")
    require(source.is_like(build.tensor(match[GroupNorm.result])), "the result has another shape")
    require(source.layout.axes(len(shape)).startswith("NC"), "the channels do not come second")
    require(grouped[0] == shape[0], "a group may span several samples")
    own = [constant(match[each], "a parameter") for each in (gamma, beta)]
    channels = known(shape[1] if isinstance(shape[1], int) else None, "the channels are dynamic")
    groups = own[0].size
    require(groups and channels % groups == 0, "the groups do not divide the channels")
    dtypes = {tensor_of(each).dtype for each in norm.operands}
    require(len(dtypes) == 1, "a parameter has another dtype")
    stops_reading(build, (op.shape for op in match.ops if isinstance(op, ops.ReshapeOp)))
    return match[x], [np.repeat(each, channels // groups) for each in own], groups, norm.epsilon

"""Ops that no target has a kernel for, as the ops that do."""

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.ir.tensors import layout_of, tensor_of
from ascend_dialect.ops.reductions import spatial_axes
from ascend_passes.engine.builder import Builder, require
from ascend_passes.engine.fusion import Stage
from ascend_passes.engine.options import GeVersion
from ascend_passes.matching import stops_reading, transposed
from ascend_passes.patterns import Match, Op, Value
from ascend_passes.patterns.rule import Rule

x, axes, target = Value(), Value(), Value()


class PermuteToTranspose(Rule):
    """permute(x) -> transpose_d(x), or on 950 transpose(x, perm)"""

    name = "PermuteFusionPass"
    pattern = Op(ops.PermuteOp, x)
    since = GeVersion(9, 1)
    stage = Stage.CLEAN
    exact = True

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        return transposed(build, match[x], match.root.permutation, layout_of(match.root.y))


class GlobalAveragePoolToMean(Rule):
    """global_average_pool(x) -> reduce_mean(x, spatial axes) [rank 3 to 5]"""

    name = "GlobalavgpoolPass"
    pattern = Op(ops.GlobalAveragePoolOp, x)
    since = GeVersion(9, 1)
    stage = Stage.CLEAN
    exact = True

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        image = tensor_of(match[x])
        require(image.rank in (3, 4, 5), "the input is not 3-, 4- or 5-dimensional")
        return build(ops.ReduceMeanOp(match[x], build.ints(spatial_axes(image)), keep_dims=True))


class SplitMeanWithCast(Rule):
    """reduce_mean_with_cast(x, axes) -> reduce_mean(cast(x), axes), with no cast if no dtype"""

    name = "ReduceMeanWithCastFusionPass"
    pattern = Op(ops.ReduceMeanWithCastOp, x, axes)
    since = GeVersion(9, 1)
    stage = Stage.CLEAN
    exact = True

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        op = match.root
        source = match[x] if op.dtype is None else build(ops.CastOp(match[x], to=op.dtype))
        flags = {"keep_dims": op.keep_dims, "noop_with_empty_axes": op.noop_with_empty_axes}
        return build(ops.ReduceMeanOp(source, match[axes], **flags))


class CastLikeToCast(Rule):
    """cast_like(x, target) -> cast(x)"""

    name = "CastlikeFusionPass"
    pattern = Op(ops.CastLikeOp, x, target)
    takes_blocked = True
    stage = Stage.CLEAN
    exact = True

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        stops_reading(build, [match[target]])
        return build(ops.CastOp(match[x], to=match.dtype))

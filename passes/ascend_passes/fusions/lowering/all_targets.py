"""Ops that no target has a kernel for, as the ops that do."""

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.ir.tensors import layout_of, tensor_of
from ascend_dialect.ops.reductions import spatial_axes
from ascend_passes.engine.builder import Builder, require
from ascend_passes.engine.fusion import Fusion, Stage
from ascend_passes.engine.options import GeVersion
from ascend_passes.matching import is_constant, require_plain, transposed


class PermuteToTranspose(Fusion):
    """permute(x) -> transpose_d(x), or on 950 transpose(x, perm)"""

    name = "PermuteFusionPass"
    root = ops.PermuteOp
    since = GeVersion(9, 1)
    stage = Stage.CLEAN
    exact = True

    def rewrite(self, op: ops.PermuteOp, build: Builder) -> SSAValue:
        return transposed(build, op.x, op.permutation, layout_of(op.y))


class GlobalAveragePoolToMean(Fusion):
    """global_average_pool(x) -> reduce_mean(x, spatial axes) [rank 3 to 5]"""

    name = "GlobalavgpoolPass"
    root = ops.GlobalAveragePoolOp
    since = GeVersion(9, 1)
    stage = Stage.CLEAN
    exact = True

    def rewrite(self, op: ops.GlobalAveragePoolOp, build: Builder) -> SSAValue:
        require_plain(op)
        x = tensor_of(op.x)
        require(x.rank in (3, 4, 5), "the input is not 3-, 4- or 5-dimensional")
        return build(ops.ReduceMeanOp(op.x, build.ints(spatial_axes(x)), keep_dims=True))


class SplitMeanWithCast(Fusion):
    """reduce_mean_with_cast(x, axes) -> reduce_mean(cast(x), axes), with no cast if no dtype"""

    name = "ReduceMeanWithCastFusionPass"
    root = ops.ReduceMeanWithCastOp
    since = GeVersion(9, 1)
    stage = Stage.CLEAN
    exact = True

    def rewrite(self, op: ops.ReduceMeanWithCastOp, build: Builder) -> SSAValue:
        require_plain(op)
        x = op.x if op.dtype is None else build(ops.CastOp(op.x, to=op.dtype))
        noop = op.noop_with_empty_axes
        return build(
            ops.ReduceMeanOp(x, op.axes, keep_dims=op.keep_dims, noop_with_empty_axes=noop)
        )


class CastLikeToCast(Fusion):
    """cast_like(x, target) -> cast(x)"""

    name = "CastlikeFusionPass"
    root = ops.CastLikeOp
    stage = Stage.CLEAN
    exact = True

    def rewrite(self, op: ops.CastLikeOp, build: Builder) -> SSAValue:
        if not is_constant(op.target):
            build.may_cut_edges()
        return build(ops.CastOp(op.x, to=tensor_of(op.y).dtype))

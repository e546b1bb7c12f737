"""Two means, as one."""

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.ir.tensors import tensor_of
from ascend_passes.engine.builder import Builder, require
from ascend_passes.engine.fusion import Fusion, Stage
from ascend_passes.matching import constant_ints, known, require_plain
from ascend_passes.patterns.control_edges import Path


class MergeMeans(Fusion):
    """reduce_mean(reduce_mean(x, a), b) -> reduce_mean(x, merged) [floats, equal keep_dims]"""

    name = "FuseMeanWithMeanPass"
    root = ops.ReduceMeanOp
    stage = Stage.CLEAN

    def rewrite(self, op: ops.ReduceMeanOp, build: Builder) -> SSAValue | None:
        path = Path(op)
        if not (inner := path.up(op.x, ops.ReduceMeanOp)):
            return None
        require_plain(inner)
        x = tensor_of(inner.x)
        require(x.dtype.is_float, "each integer mean truncates")
        require(op.keep_dims == inner.keep_dims, "keep_dims differs")
        rank = known(x.rank, "the input's rank is unknown")
        require(rank >= 2, "the input has fewer than 2 dimensions")
        a, b = (
            known(constant_ints(path.beside(mean, mean.axes)), "the axes are not constant")
            for mean in (inner, op)
        )
        first = inner.reduced_axes(a, rank)
        left = [axis for axis in range(rank) if op.keep_dims or axis not in first]
        merged = {*first, *(left[axis] for axis in op.reduced_axes(b, len(left)))}
        source = path.ordered_source(build)
        return build(ops.ReduceMeanOp(source, build.ints(sorted(merged)), keep_dims=op.keep_dims))

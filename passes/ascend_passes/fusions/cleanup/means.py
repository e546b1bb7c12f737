"""Two means, as one."""

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.ir.tensors import tensor_of
from ascend_passes.engine.builder import Builder, require
from ascend_passes.engine.fusion import Stage
from ascend_passes.matching import constant_ints, known
from ascend_passes.patterns import Constant, Match, Op, Value
from ascend_passes.patterns.rule import Rule

_COMPUTED = "the axes are not constant"
x, first_axes, second_axes = Value(), Constant(_COMPUTED), Constant(_COMPUTED)


class MergeMeans(Rule):
    """reduce_mean(reduce_mean(x, a), b) -> reduce_mean(x, merged) [floats, equal keep_dims]"""

    name = "FuseMeanWithMeanPass"
    stage = Stage.CLEAN
    inner = Op(ops.ReduceMeanOp, x, first_axes)
    pattern = Op(ops.ReduceMeanOp, inner, second_axes)
    shares = True
    control_edges_to = x

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        op, inner, source = match.root, match.op(self.inner), tensor_of(match[x])
        require(source.dtype.is_float, "each integer mean truncates")
        require(op.keep_dims == inner.keep_dims, "keep_dims differs")
        rank = known(source.rank, "the input's rank is unknown")
        require(rank >= 2, "the input has fewer than 2 dimensions")
        a, b = (known(constant_ints(match[axes]), _COMPUTED) for axes in (first_axes, second_axes))
        first = inner.reduced_axes(a, rank)
        left = [axis for axis in range(rank) if op.keep_dims or axis not in first]
        merged = {*first, *(left[axis] for axis in op.reduced_axes(b, len(left)))}
        return build(ops.ReduceMeanOp(match[x], build.ints(sorted(merged)), keep_dims=op.keep_dims))

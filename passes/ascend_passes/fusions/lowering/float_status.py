"""MindSpore's overflow check, as its one op."""

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import BF16, F16, F32
from ascend_dialect.ir.tensors import tensor_of
from ascend_passes.engine.builder import Builder, require
from ascend_passes.engine.fusion import Stage
from ascend_passes.matching import constant_ints, known, scalar
from ascend_passes.patterns import Constant, Match, OneOf, Op, Value
from ascend_passes.patterns.rule import Rule

_CHECKED = (F16, BF16, F32)
_NOT_ONE = "the minuend is not a constant with one element equal to 1"
_COMPUTED = "the axes are not constant"

x, one, axes, shape = Value(), Constant(_NOT_ONE), Constant(_COMPUTED), Constant()


class FloatStatus(Rule):
    """[reshape](1 - cast(reduce_all(is_finite([cast](x))))) -> float_status(x) [over all axes]"""

    name = "FloatStatusFusion"
    stage = Stage.CLEAN
    exact = True
    cast = Op(ops.CastOp, x)
    finite = Op(ops.IsFiniteOp, cast.skippable())
    check = Op(ops.SubOp, one, Op(ops.CastOp, Op(ops.ReduceAllOp, finite, axes)))
    pattern = OneOf(check, Op(ops.ReshapeOp, Op(ops.FloatStatusOp, x), OneOf(shape, Value())))
    shares = True
    control_edges_to = x

    def rewrite(self, match: Match, build: Builder) -> SSAValue | None:
        source, result = tensor_of(match[x]), tensor_of(match.root.y)
        if self.cast in match and not tensor_of(match[self.cast]).dtype.holds(source.dtype):
            return None  # f32 -> f16 can overflow, and then the cast is what the check is about.
        if self.check in match:
            require(result.dtype is F32, "the flag is not cast to f32")
            require(scalar(match[one]) == 1, _NOT_ONE)
            if listed := known(constant_ints(match[axes]), _COMPUTED):
                rank = known(source.rank, "the input's rank is unknown")
                require(len(listed) == rank, "the reduction does not cover every axis")
            require(source.dtype in _CHECKED, "the input is not f16, bf16 or f32")
        elif shape not in match:
            build.may_cut_edges()
        require(result.rank is not None, "the result's rank is unknown")  # The op reads it there.
        return build(ops.FloatStatusOp(match[x], to=result))

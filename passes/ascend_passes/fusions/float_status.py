"""MindSpore's overflow check, as its one op."""

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import BF16, F16, F32
from ascend_dialect.tensors import tensor_of
from ascend_passes.builder import Builder, require
from ascend_passes.fusion import Fusion, Stage
from ascend_passes.matching import (
    constant_ints,
    is_constant,
    known,
    producer,
    require_plain,
    scalar,
)

_CHECKED = (F16, BF16, F32)


class FloatStatus(Fusion):
    """[reshape](1 - cast(reduce_all(is_finite([cast](x))))) -> float_status(x) [over all axes]"""

    name = "FloatStatusFusion"
    root = (ops.SubOp, ops.ReshapeOp)
    stage = Stage.CLEAN
    exact = True

    def rewrite(self, op: ops.SubOp | ops.ReshapeOp, build: Builder) -> SSAValue | None:
        x = self._checked_value(op) if isinstance(op, ops.SubOp) else self._reshaped(op, build)
        if x is None:
            return None
        result = build.tensor(op.y)
        require(result.rank is not None, "the result's rank is unknown")
        return build(ops.FloatStatusOp(x, to=result))

    def _reshaped(self, op: ops.ReshapeOp, build: Builder) -> SSAValue | None:
        if not (status := producer(op.x, ops.FloatStatusOp)):
            return None
        require_plain(status)
        if not is_constant(op.shape):
            build.may_cut_edges()
        return status.x

    def _checked_value(self, op: ops.SubOp) -> SSAValue | None:
        flag = producer(op.x2, ops.CastOp)
        every = flag and producer(flag.x, ops.ReduceAllOp)
        finite = every and producer(every.x, ops.IsFiniteOp)
        if not (every and finite):
            return None
        require_plain(finite)
        require(tensor_of(op.y).dtype is F32, "the flag is not cast to f32")
        require(scalar(op.x1) == 1, "the minuend is not a constant with one element equal to 1")
        if axes := known(constant_ints(every.axes), "the axes are not constant"):
            rank = known(tensor_of(every.x).rank, "the input's rank is unknown")
            require(len(axes) == rank, "the reduction does not cover every axis")
        x = finite.x
        if cast := producer(x, ops.CastOp):
            source = tensor_of(cast.x).dtype
            # f32 -> f16 can overflow, and then the cast is what the check is about.
            x = cast.x if source in _CHECKED and tensor_of(x).dtype.holds(source) else x
        require(tensor_of(x).dtype in _CHECKED, "the input is not f16, bf16 or f32")
        return x

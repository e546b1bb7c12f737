"""MindSpore's overflow check, as its one op."""

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import BF16, F16, F32
from ascend_dialect.ir.tensors import tensor_of
from ascend_passes.engine.builder import Builder, require
from ascend_passes.engine.fusion import Fusion, Stage
from ascend_passes.matching import (
    constant_ints,
    is_constant,
    known,
    require_plain,
    scalar,
)
from ascend_passes.patterns.control_edges import Path

_CHECKED = (F16, BF16, F32)


class FloatStatus(Fusion):
    """[reshape](1 - cast(reduce_all(is_finite([cast](x))))) -> float_status(x) [over all axes]"""

    name = "FloatStatusFusion"
    root = (ops.SubOp, ops.ReshapeOp)
    stage = Stage.CLEAN
    exact = True

    def rewrite(self, op: ops.SubOp | ops.ReshapeOp, build: Builder) -> SSAValue | None:
        path = Path(op)
        if isinstance(op, ops.SubOp):
            is_match = self._is_check(op, path)
        else:
            is_match = self._is_reshaped(op, path, build)
        if not is_match:
            return None
        result = tensor_of(op.y)  # The new op reads its rank from its type.
        require(result.rank is not None, "the result's rank is unknown")
        return build(ops.FloatStatusOp(path.ordered_source(build), to=result))

    def _is_reshaped(self, op: ops.ReshapeOp, path: Path, build: Builder) -> bool:
        if not (status := path.up(op.x, ops.FloatStatusOp)):
            return False
        require_plain(status)
        if not is_constant(path.beside(op, op.shape)):
            build.may_cut_edges()
        return True

    def _is_check(self, op: ops.SubOp, path: Path) -> bool:
        flag = path.up(op.x2, ops.CastOp)
        every = flag and path.up(flag.x, ops.ReduceAllOp)
        finite = every and path.up(every.x, ops.IsFiniteOp)
        if not (every and finite):
            return False
        require_plain(finite)
        require(tensor_of(op.y).dtype is F32, "the flag is not cast to f32")
        one, axes = scalar(path.beside(op, op.x1)), constant_ints(path.beside(every, every.axes))
        require(one == 1, "the minuend is not a constant with one element equal to 1")
        if axes := known(axes, "the axes are not constant"):
            rank = known(tensor_of(every.x).rank, "the input's rank is unknown")
            require(len(axes) == rank, "the reduction does not cover every axis")
        if cast := path.peek(finite.x, ops.CastOp):
            source = tensor_of(cast.x).dtype
            # f32 -> f16 can overflow, and then the cast is what the check is about.
            if source in _CHECKED and tensor_of(cast.y).dtype.holds(source):
                path.up(finite.x, ops.CastOp)
        require(tensor_of(path.source).dtype in _CHECKED, "the input is not f16, bf16 or f32")
        return True

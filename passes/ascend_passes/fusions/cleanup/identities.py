"""Ops that give their input back."""

import math
from collections.abc import Iterator

from xdsl.ir import Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops.traits import Commutative, has
from ascend_passes.engine.builder import Builder
from ascend_passes.engine.fusion import Fusion, Stage
from ascend_passes.matching import constant_ints, stops_reading

# x + 0.0 is not x: it turns -0.0 into 0.0.
_NEUTRAL: dict[type[Operation], float] = {
    ops.AddOp: -0.0,
    ops.SubOp: 0.0,
    ops.MulOp: 1,
    ops.RealDivOp: 1,
    ops.PowOp: 1,
    ops.LogicalAndOp: 1,
    ops.LogicalOrOp: 0,
}


def _is_all(value: SSAValue, number: float) -> bool:
    values = constant_ints(value)
    if values is None or any(each != number for each in values):
        return False
    signs = {math.copysign(1, each) for each in values}
    return not tensor_of(value).dtype.is_float or signs <= {math.copysign(1, number)}


def _candidates(op: Operation, build: Builder) -> Iterator[SSAValue]:
    """The operands that `op` gives back, provided that it gives their shape."""
    if isinstance(op, ops.BinaryOp):
        if _is_all(op.x2, _NEUTRAL[type(op)]):
            yield op.x1
        if has(op, Commutative) and _is_all(op.x1, _NEUTRAL[type(op)]):
            yield op.x2
    elif isinstance(op, ops.SelectV2Op):
        yield from (x for x, when in ((op.x1, 1), (op.x2, 0)) if _is_all(op.condition, when))
    elif isinstance(op, ops.PadV3Op):
        if _is_all(op.paddings, 0):
            yield op.x
    elif isinstance(op, ops.StridedSliceV2Op):
        if _is_all(op.strides, 1):
            yield op.x
    elif isinstance(op, ops.ConcatDOp):
        filled = [x for x in op.xs if build.tensor(x).size != 0]
        yield from filled if len(filled) == 1 else op.xs[:1] if not filled else ()
    elif isinstance(op, ops.NumericReductionOp):
        if op.noop_with_empty_axes and constant_ints(op.axes) == ():
            yield op.x
    else:
        yield op.operands[0]


class RemoveIdentity(Fusion):
    """identity, x * 1, a whole slice, a pad, expand or concat that adds nothing, and so on -> x"""

    name = "IdentityPass"
    root = (
        *_NEUTRAL,
        ops.IdentityOp,
        ops.SelectV2Op,
        ops.PadV3Op,
        ops.StridedSliceV2Op,
        ops.ConcatDOp,
        ops.SplitVDOp,
        ops.ExpandOp,
        ops.TileOp,
        ops.NumericReductionOp,
    )
    stage = Stage.CLEAN
    exact = True

    def rewrite(self, op: Operation, build: Builder) -> SSAValue | None:
        if isinstance(op, ops.IdentityOp):
            return op.x
        for x in _candidates(op, build) if len(op.results) == 1 else ():
            if build.tensor(x).is_like(build.tensor(op.results[0])):
                stops_reading(build, (other for other in op.operands if other is not x))
                return x
        return None

"""Constant operands as properties, so that other fusions have one form of an op to match."""

from collections.abc import Sequence
from typing import Any

from xdsl.ir import Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.ir.dims import normal_axis
from ascend_dialect.ir.tensors import all_static
from ascend_passes.engine.builder import Builder
from ascend_passes.engine.fusion import Fusion, Stage
from ascend_passes.matching import constant_ints


def _split(op: ops.SplitOp | ops.SplitVOp, build: Builder) -> Operation | None:
    axis, shape = constant_ints(op.split_dim), build.tensor(op.x).shape
    if axis is None:
        return None
    if isinstance(op, ops.SplitVOp):
        sizes = constant_ints(op.size_splits)
    else:
        sizes = shape and all_static(tuple(op.sizes(shape[normal_axis(axis[0], len(shape))])))
    return ops.SplitVDOp(op.x, size_splits=sizes, split_dim=axis[0]) if sizes else None


def _concat(op: ops.ConcatOp) -> Operation | None:
    axis = constant_ints(op.concat_dim)
    return None if axis is None else ops.ConcatDOp(*op.xs, concat_dim=axis[0])


def _view(op: ops.SqueezeV3Op | ops.UnsqueezeV3Op) -> Operation | None:
    axes = () if op.axes is None else constant_ints(op.axes)
    if axes is None:
        return None
    if isinstance(op, ops.SqueezeV3Op):
        return ops.SqueezeOp(op.x, axis=axes)
    return ops.UnsqueezeOp(op.x, axes=axes)


class ConstantsToProperties(Fusion):
    """split(_v) -> split_v_d; concat -> concat_d; (un)squeeze_v3 -> (un)squeeze [constant lists]"""

    name = "ConstToAttrPass"
    root = (ops.SplitOp, ops.SplitVOp, ops.ConcatOp, ops.SqueezeV3Op, ops.UnsqueezeV3Op)
    stage = Stage.CLEAN
    exact = True

    def rewrite(self, op: Any, build: Builder) -> Sequence[SSAValue] | None:
        if isinstance(op, ops.ConcatOp):
            new = _concat(op)
        else:
            new = _split(op, build) if isinstance(op, ops.SplitOp | ops.SplitVOp) else _view(op)
        if new is None:
            return None
        build(new)
        return new.results

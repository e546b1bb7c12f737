"""Fusions with a planted bug. Each is right on some of what it matches."""

import numpy as np

from ascend_dialect import ops
from ascend_dialect.ir.tensors import tensor_of
from ascend_passes import Fusion, Stage
from ascend_passes.matching import constant_ints, producer


class _Planted(Fusion):
    stage = Stage.CLEAN


class UpstreamMeans(_Planted):
    """Counts the second mean's negative axes from the rank of the first one's input."""

    name = "UpstreamMeans"
    root = ops.ReduceMeanOp

    def rewrite(self, op, build):
        if not (inner := producer(op.x, ops.ReduceMeanOp)):
            return None
        rank = tensor_of(inner.x).rank
        first = {axis % rank for axis in constant_ints(inner.axes)}
        left = [axis for axis in range(rank) if axis not in first]
        merged = first | {left[axis % rank] for axis in constant_ints(op.axes)}
        return build(ops.ReduceMeanOp(inner.x, build.ints(sorted(merged)), keep_dims=op.keep_dims))


class ReversedPermute(_Planted):
    """Permutes in the reverse direction, which is the same for a swap."""

    name = "ReversedPermute"
    root = ops.PermuteOp

    def rewrite(self, op, build):
        return build(ops.TransposeDOp(op.x, perm=np.argsort(op.perm).tolist()))


class DropCastPair(_Planted):
    """Drops a cast there and back, also through a narrower type."""

    name = "DropCastPair"
    root = ops.CastOp

    def rewrite(self, op, build):
        inner = producer(op.x, ops.CastOp)
        return inner.x if inner and inner.x.type == op.y.type else None

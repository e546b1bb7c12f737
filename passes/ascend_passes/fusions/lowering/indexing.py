"""CANN's passes on gathers, searches and scatters."""

import math
from itertools import pairwise
from typing import ClassVar

import numpy as np
from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import BF16, BOOL, F16, F32, F64, I8, I16, I32, I64, UI8, UI16, UI32
from ascend_dialect.reference.arithmetic import cast
from ascend_passes import Builder, GeVersion, Rule, Stage, require
from ascend_passes.matching import known, stops_reading
from ascend_passes.patterns import Match, OneOf, Op, Value

x, indices, updates = Value(), Value(), Value()


class _Lowering(Rule):
    stage = Stage.LOWER
    lowers = True
    exact = True


class GatherToV2(_Lowering):
    """gather(x, indices) -> gather_v2(x, indices, 0)"""

    name = "GatherToGatherV2FusionPass"
    pattern = Op(ops.GatherOp, x, indices)
    targets = ("950",)
    since = GeVersion(9)
    stage = Stage.CLEAN

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        return build(ops.GatherV2Op(match[x], match[indices], build.scalar(0, I64)))


class WhereToNonZero(_Lowering):
    """where(x) -> non_zero(x) [bool, or a number of up to 32 bits but no f8]"""

    name = "WhereFusionPass"
    pattern = Op(ops.WhereOp, x)
    targets = ("950",)
    stage = Stage.CLEAN

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        dtype = build.tensor(match[x]).dtype
        has_kernel = dtype in (BOOL, I8, UI8, I16, UI16, I32, UI32, F16, BF16, F32)
        require(has_kernel, f"950 has no kernel for non_zero on {dtype}")
        return build(ops.NonZeroOp(match[x], to=I64))


class BucketizeToV2(_Lowering):
    """bucketize(x) -> bucketize_v2(x, boundaries) [not f64; in f32 if x's dtype would not do]"""

    name = "BucketizeFusionPass"
    pattern = Op(ops.BucketizeOp, x)
    targets = ("950",)

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        op, source, dtype = match.root, match[x], build.tensor(match[x]).dtype
        require(dtype is not F64, "x holds f64")
        ascend = op.boundaries and all(a < b for a, b in pairwise(op.boundaries))
        require(ascend, "there are no boundaries, or one repeats")
        exact = np.array(op.boundaries, np.float32)
        with np.errstate(all="ignore"):
            boundaries = cast(exact, dtype)
        # From 2^24 on, an integer may round to a boundary that it does not equal.
        rounds = not F32.holds(dtype) and np.abs(exact).max() >= 2**F32.digits
        if rounds or not np.array_equal(cast(boundaries, F32), exact):
            source, boundaries = build(ops.CastOp(source, to=F32)), exact
        listed = build.const(boundaries)
        return build(ops.BucketizeV2Op(source, listed, right=op.right, to=match.dtype))


class StaticIndex(_Lowering):
    """index_by_tensor(x, indices) -> index(x, mask, mask, indices) [static shapes]"""

    name = "IndexByTensorStaticFusionPass"
    pattern = Op(ops.IndexByTensorOp, x, ...)

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        op = match.root
        for value in (op.x, op.y):
            require(build.tensor(value).static_shape is not None, "a shape is dynamic")
        mask = build.ints(op.indices_mask)
        return build(ops.IndexOp(op.x, mask, mask, *op.indices))


class DeterministicIndexPut(_Lowering):
    """index_put_v2 -> sort and index_put_with_sort_v2, or index_put_v3 [with --deterministic]"""

    name = "IndexPutV2FusionPass"
    pattern = Op(ops.IndexPutV2Op, x, updates, ...)
    targets = ("950",)
    exact = False

    def rewrite(self, match: Match, build: Builder) -> SSAValue | None:
        if not build.options.deterministic:
            return None
        op, dtype = match.root, match.dtype
        require(dtype.is_float or not op.accumulate, f"sums of {dtype} are deterministic anyway")
        unread = set(op.indices) - set(op.subscript.used(op.indices))
        stops_reading(build, [op.indexed_strides, *unread])
        if any(build.tensor(each).static_shape is None for each in (op.x, op.value, *op.indices)):
            flags = {"accumulate": op.accumulate, "deterministic": True}
            return build(ops.IndexPutV3Op(op.x, op.value, op.indexed_sizes, *op.indices, **flags))

        subscript, shape = op.subscript, known(build.tensor(op.x).static_shape, "x is dynamic")
        used = subscript.used(op.indices)
        types = [*map(build.tensor, used)]
        size = subscript.selection(build.tensor(op.x), types).size
        require(subscript.is_adjacent, "the indexed axes are not adjacent")
        require(all(map(types[0].is_like, types)), "the indices differ in shape or dtype")
        require(build.tensor(op.value).size == size, "the value is broadcast")
        require(size and 0 < math.prod(shape) <= I32.max, "a tensor is empty, or too large for i32")
        strides = build.ints([math.prod(shape[axis + 1 :]) for axis in subscript.axes], I32)
        sizes = build.ints([shape[axis] for axis in subscript.axes], I32)
        build(sort := ops.SortOp(build(ops.LinearIndexV2Op(*used, strides, sizes)), stable=True))
        mask = [int(axis in subscript.axes) for axis in range(len(shape))]
        flags = {"indexed_sizes": mask, "accumulate": op.accumulate}
        return build(ops.IndexPutWithSortV2Op(op.x, *sort.results, op.value, **flags))


class _CopyThenScatter(_Lowering):
    SCATTER: ClassVar[type[ops.SliceScatterOp]]
    """Its `Kernel` trait has the dtypes for which the pass fires."""

    def rewrite(self, match: Match, build: Builder) -> SSAValue | None:
        return build(self.SCATTER(build(ops.TensorMoveOp(match[x])), *match.root.operands[1:]))


class InplaceAdd(_CopyThenScatter):
    """inplace_add(x, ...) -> scatter_add(tensor_move(x), ...) [f16, bf16, f32, i8, ui8 or i32]"""

    name = "AInplaceAddFusionPass"
    pattern = Op(ops.InplaceAddOp, x, indices, updates)
    since = GeVersion(9)
    SCATTER = ops.ScatterAddOp


class InplaceSub(_CopyThenScatter):
    """inplace_sub(x, ...) -> scatter_sub(tensor_move(x), ...) [f16, bf16, f32, i8, ui8 or i32]"""

    name = "AInplaceSubFusionPass"
    pattern = Op(ops.InplaceSubOp, x, indices, updates)
    since = GeVersion(9)
    SCATTER = ops.ScatterSubOp


class InplaceUpdate(_CopyThenScatter):
    """inplace_update(x, ...) -> scatter_update(tensor_move(x), ...) [not i1, i16, ui16 or f64]"""

    name = "AInplaceUpdateFusionPass"
    pattern = Op(ops.InplaceUpdateOp, x, indices, updates)
    since = GeVersion(9)
    SCATTER = ops.ScatterUpdateOp


class TensorScatterAdd(_CopyThenScatter):
    """a scatter that adds to a copy of x -> scatter_nd_add(tensor_move(x), ...) [not bf16 or f8]"""

    name = "TensorScatterAddFusionPass"
    non_aliasing = Op(ops.ScatterNonAliasingAddOp, x, indices, updates)
    pattern = OneOf(Op(ops.TensorScatterUpdateOp, x, indices, updates), non_aliasing)
    SCATTER = ops.ScatterNdAddOp

    def rewrite(self, match: Match, build: Builder) -> SSAValue | None:
        if self.non_aliasing in match:
            require(build.options.target.name != "950", "950 has a kernel for the op itself")
        elif match.root.reduction != "add":
            return None
        return super().rewrite(match, build)

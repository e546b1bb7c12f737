"""Reshapes and slices that merge into the op before them."""

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.ir.dims import Dim, normal_axis
from ascend_dialect.ops.movement import python_slice
from ascend_passes.engine.builder import Builder, require
from ascend_passes.engine.fusion import Fusion, Stage
from ascend_passes.matching import (
    constant_ints,
    is_constant,
    known,
    producer,
    require_sole_use,
    stops_reading,
)
from ascend_passes.patterns import Constant, Match, Op, Value
from ascend_passes.patterns.rule import Rule
from ascend_passes.reshaping import nonzero_dims, view


class MergeReshapes(Fusion):
    """reshapes, squeezes, unsqueezes and flattens in a row -> one at most, with a constant shape"""

    name = "ReshapeRemovePass"
    root = ops.ViewOp
    stage = Stage.CLEAN
    exact = True

    def rewrite(self, op: ops.ViewOp, build: Builder) -> SSAValue | None:
        result, inner = build.tensor(op.y), producer(op.x, ops.ViewOp)
        stops_reading(build, [*op.operands[1:], *(inner.operands[1:] if inner else ())])
        nonzero = nonzero_dims(op, build)
        if inner and (merged := view(build, inner.x, result, nonzero + nonzero_dims(inner, build))):
            return merged
        has_computed_shape = isinstance(op, ops.ReshapeOp) and not is_constant(op.shape)
        could_be_simpler = has_computed_shape or result.is_like(build.tensor(op.x))
        if could_be_simpler and (simpler := view(build, op.x, result, nonzero)):
            return simpler
        if not inner:
            return None
        require(isinstance(op, ops.ReshapeOp), "the merged shape is known only at run time")
        assert isinstance(op, ops.ReshapeOp)
        require(self._copies_alike(op, inner, build), "a 0 in the shape would copy another size")
        return build(ops.ReshapeOp(inner.x, op.shape, allowzero=op.allowzero, to=result.layout))

    def _copies_alike(self, op: ops.ReshapeOp, inner: ops.ViewOp, build: Builder) -> bool:
        entries = build.tensor(op.shape).elements
        old, new = build.tensor(op.x).shape or (), build.tensor(inner.x).shape or ()
        return op.allowzero or (
            entries is not None
            and all(
                (isinstance(entry, int) and entry != 0) or old[i : i + 1] == new[i : i + 1] != ()
                for i, entry in enumerate(entries)
            )
        )


class KeepDims(Rule):
    """reshape(reduce(x)) -> reduce(x) with keep_dims [the reshape puts the reduced axes back]"""

    name = "ReduceKeepDimsFusionPass"
    stage = Stage.CLEAN
    exact = True
    reduce = Op(ops.ReductionOp, Value(), Constant()).shared()
    pattern = Op(ops.ViewOp, reduce, ...)

    def rewrite(self, match: Match, build: Builder) -> SSAValue | None:
        op, reduce = match.root, match.op(self.reduce)
        x, axes, result = build.tensor(reduce.x), constant_ints(reduce.axes), build.tensor(op.y)
        if reduce.keep_dims or x.shape is None or axes is None or x.rank != result.rank:
            return None
        reduced = reduce.reduced_axes(axes, len(x.shape))
        kept = tuple(1 if axis in reduced else dim for axis, dim in enumerate(x.shape))
        require((kept, x.layout) == (result.shape, result.layout), "other axes or formats change")
        require_sole_use(reduce.y, "the reduction")
        stops_reading(build, op.operands[1:])
        properties = reduce.properties | {"keep_dims": True}
        return build(type(reduce)(*reduce.operands, to=result.dtype, **properties))


_Bounds = tuple[int, int, int]


def _bounds_by_axis(op: ops.StridedSliceV2Op, rank: int) -> dict[int, _Bounds]:
    lists = (known(constant_ints(x), "the bounds are not constant") for x in op.operands[1:])
    return {normal_axis(axis, rank): (a, b, step) for a, b, axis, step in zip(*lists)}


def _compose(size: Dim, first: _Bounds, second: _Bounds) -> _Bounds:
    require(isinstance(size, int), "both slice the same dynamic dimension")
    assert isinstance(size, int)
    kept = range(size)[python_slice(size, *first)]
    kept = kept[python_slice(len(kept), *second)]
    if len(kept) <= 1:
        return (kept[0], kept[0] + 1, 1) if kept else (0, 0, 1)
    # Going backwards, an end of -1 would mean the last element.
    return kept.start, kept.stop if kept.stop >= 0 else -size - 1, kept.step


class MergeSlices(Rule):
    """slice(slice(x)) -> slice(x) [constant bounds; a shared axis is static]"""

    name = "SliceMergePass"
    inner = Op(ops.StridedSliceV2Op, ...).shared()
    pattern = Op(ops.StridedSliceV2Op, inner, ...)
    stage = Stage.CLEAN
    exact = True

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        op, inner = match.root, match.op(self.inner)
        shape = known(build.tensor(inner.x).shape, "the input's rank is unknown")
        merged = _bounds_by_axis(inner, len(shape))
        for axis, bounds in _bounds_by_axis(op, len(shape)).items():
            merged[axis] = _compose(shape[axis], merged[axis], bounds) if axis in merged else bounds
        axes = sorted(merged)
        begin, end, strides = (build.ints(merged[axis][i] for axis in axes) for i in range(3))
        return build(ops.StridedSliceV2Op(inner.x, begin, end, build.ints(axes), strides))

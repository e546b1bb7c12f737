"""Typed ops that no GE prototype says in one node, as several that do."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from xdsl.ir import Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.analysis.facts import Facts
from ascend_dialect.dtypes import F32, I64
from ascend_dialect.errors import check
from ascend_dialect.formats import ND, plain
from ascend_dialect.ir.dims import normal_axis
from ascend_dialect.ir.graph import OpBuilder
from ascend_dialect.ir.tensors import Tensor, layout_of, tensor_of
from ascend_dialect.ops.movement import TO_THE_END
from ascend_dialect.ops.reductions import spatial_axes


class _Builder(OpBuilder):
    def __init__(self, anchor: Operation, facts: Facts) -> None:
        super().__init__(facts)
        self.anchor = anchor

    def insert(self, op: Operation) -> None:
        assert self.anchor.parent is not None
        op.location = self.anchor.location
        self.anchor.parent.insert_op_before(op, self.anchor)

    def unblocked(self, x: SSAValue) -> SSAValue:
        layout = layout_of(x)
        return self(ops.TransDataOp(x, to=plain(layout.origin))) if layout.is_blocked else x

    def scalar_view(self, x: SSAValue) -> SSAValue:
        rank = tensor_of(x).rank
        return self(ops.SqueezeOp(x, axis=range(rank))) if rank else x


def _float_status(op: ops.FloatStatusOp, build: _Builder) -> SSAValue:
    finite = build(ops.IsFiniteOp(build.unblocked(op.x)))
    every = build(ops.ReduceAllOp(finite, build.ints(range(tensor_of(finite).rank or 0))))
    result = tensor_of(op.y)
    shape = (1,) * (1 if result.rank is None else result.rank)
    one = build.inline([1.0], Tensor(F32, shape, result.layout))
    return build(ops.SubOp(one, build(ops.CastOp(every, to=F32))))


def _shape(op: ops.ShapeOp, build: _Builder) -> SSAValue | None:
    if op.start == 0 and op.end is None:
        return None
    whole = build(ops.ShapeOp(op.x, to=op.requested.dtype))
    lists = (op.start, TO_THE_END if op.end is None else op.end, 0, 1)
    return build(ops.StridedSliceV2Op(whole, *(build.ints([entry]) for entry in lists)))


def _reshape(op: ops.ReshapeOp, build: _Builder) -> SSAValue | None:
    """Only some of GE's shape rules read `allowzero`, so it must not matter where we can tell."""
    shape = build.tensor(op.shape)
    if not op.allowzero or shape.elements is None:
        return None
    check(0 not in shape.elements, "a size of 0 under allowzero")
    return None if shape.ints is None else build(ops.ReshapeOp(op.x, op.shape, to=op.requested))


def _gather_elements(op: ops.GatherElementsOp, build: _Builder) -> SSAValue | None:
    """GE documents no negative indices here, so they are taken modulo the dimension."""
    const, x, dtype = op.index.owner, tensor_of(op.x), tensor_of(op.index).dtype
    if isinstance(const, ops.ConstOp) and const.array().min(initial=0) >= 0:
        return None
    size = None if x.shape is None else x.shape[normal_axis(op.dim, len(x.shape))]
    if isinstance(size, int):
        modulus = build.scalar(min(size, int(dtype.max)), dtype)
    else:
        place = build.scalar(op.dim, I64), build.scalar(0, I64)
        modulus = build(ops.GatherV2Op(build(ops.ShapeOp(op.x, to=dtype)), *place))
    return build(ops.GatherElementsOp(op.x, build(ops.FloorModOp(op.index, modulus)), dim=op.dim))


def _global_average_pool(op: ops.GlobalAveragePoolOp, build: _Builder) -> SSAValue | None:
    """GE's op takes the axes from 2 on, whatever the format."""
    x = tensor_of(op.x)
    if (axes := spatial_axes(x)) == spatial_axes(x.with_layout(ND)):
        return None
    return build(ops.ReduceMeanOp(op.x, build.ints(axes), keep_dims=True))


def _bn_infer(op: ops.BNInferOp, build: _Builder) -> SSAValue | None:
    """GE's op needs an image, and parameters in f32."""
    rank = tensor_of(op.x).rank
    extra = range(rank or 4, 4)
    if not extra and all(tensor_of(each).dtype is F32 for each in op.operands[1:]):
        return None
    x = build(ops.UnsqueezeOp(op.x, axes=extra)) if extra else op.x
    parameters = [
        each if tensor_of(each).dtype is F32 else build(ops.CastOp(each, to=F32))
        for each in op.operands[1:]
    ]
    y = build(ops.BNInferOp(x, *parameters, epsilon=op.epsilon))
    return build(ops.SqueezeOp(y, axis=extra)) if extra else y


def _with_scalars(first: int) -> Callable[[ops.TypedOp, _Builder], SSAValue | None]:
    """For an op whose operands from `first` on have one element, which GE wants at rank 0."""

    def rule(op: ops.TypedOp, build: _Builder) -> SSAValue | None:
        if not any(tensor_of(each).rank for each in op.operands[first:]):
            return None
        return build(type(op)(*op.operands[:first], *map(build.scalar_view, op.operands[first:])))

    return rule


_RULES: dict[type, Callable[[Any, _Builder], SSAValue | None]] = {
    ops.FloatStatusOp: _float_status,
    ops.ShapeOp: _shape,
    ops.ReshapeOp: _reshape,
    ops.GatherElementsOp: _gather_elements,
    ops.GlobalAveragePoolOp: _global_average_pool,
    ops.BNInferOp: _bn_infer,
    ops.FillOp: _with_scalars(1),
    ops.RangeOp: _with_scalars(0),
}


def lower(op: Operation, facts: Facts) -> None:
    """Replace `op` if it needs it. Raises VerifyException where GE cannot say what it means."""
    if type(op) in _RULES and (new := _RULES[type(op)](op, _Builder(op, facts))) is not None:
        facts.carry(op.results[0], new)
        op.results[0].replace_all_uses_with(new)
        op.detach()
        op.erase()

"""Tracing a query, key or value back through what a kernel does by itself."""

from __future__ import annotations

import math
from typing import NamedTuple

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.formats import ND
from ascend_dialect.ir.dims import Shape, normal_axis
from ascend_dialect.ir.tensors import layout_of, tensor_of
from ascend_dialect.ops.structure import const_of
from ascend_passes.fusions.attention.draft import Draft
from ascend_passes.matching import permutation_of, producer, scalar

IN_ORDER = (0, 1, 2, 3)


class Operand(NamedTuple):
    """scale * value, transposed by `perm`. No op computes that yet."""

    value: SSAValue
    perm: tuple[int, ...]
    scale: float = 1.0

    def flipped(self) -> Operand:
        return self._replace(perm=(*self.perm[:-2], self.perm[-1], self.perm[-2]))

    def shape(self, d: Draft) -> Shape:
        return tuple(d.dims(self.value)[axis] for axis in self.perm)


def scaling(op: object) -> tuple[SSAValue, float] | None:
    """For a product or quotient with a positive number: the other operand, and the factor."""
    if isinstance(op, ops.MulOp | ops.RealDivOp):
        is_product = isinstance(op, ops.MulOp)
        for x, other in ((op.x1, op.x2), (op.x2, op.x1))[: 1 + is_product]:
            number, tensor = scalar(other), tensor_of(x)
            keeps_type = tensor.dtype.is_float and tensor.rank == tensor_of(op.y).rank
            if keeps_type and number and 0 < number < math.inf:
                return x, number if is_product else 1 / number
    return None


def traced(d: Draft, x: Operand, through_scales: bool, through_casts: bool = True) -> Operand:
    """x in terms of the value above its transposes, widening casts and scales."""
    while (op := producer(x.value, ops.TypedOp)) and op.operands:
        if any(layout_of(each) != ND for each in op.operands):
            break
        if perm := permutation_of(op):
            x = Operand(op.operands[0], tuple(perm[axis] for axis in x.perm), x.scale)
        elif through_scales and (scaled := scaling(op)):
            x = Operand(scaled[0], x.perm, x.scale * scaled[1])
        elif through_casts and isinstance(op, ops.CastOp) and _widens(op):
            x = x._replace(value=op.x)
        else:
            break
    return x


def _widens(op: ops.CastOp) -> bool:
    narrow, wide = tensor_of(op.x).dtype, tensor_of(op.y).dtype
    return narrow.is_float and narrow.size > 1 and wide.is_float and wide.holds(narrow)


def _unrepeated(d: Draft, x: SSAValue, axis: int) -> SSAValue | None:
    """What x holds with each entry along `axis` several times in a row."""
    shape = d.dims(x)
    before, count, after = shape[:axis], shape[axis], shape[axis + 1 :]
    if gather := producer(x, ops.GatherV2Op):
        own, indices, along = (
            d.tensor(gather.x).shape,
            const_of(gather.indices),
            scalar(gather.axis),
        )
        if not (own and indices and along is not None and isinstance(count, int)):
            return None
        is_along = len(own) == len(shape) and normal_axis(int(along), len(own)) == axis
        if not (is_along and isinstance(groups := own[axis], int) and 0 < groups < count):
            return None
        in_a_row = [head * groups // count for head in range(count)]
        return gather.x if count % groups == 0 and indices.array().tolist() == in_a_row else None
    merge = producer(x, ops.ViewOp)
    copies = merge.x if merge else x
    if not (copy := producer(copies, ops.ExpandOp) or producer(copies, ops.TileOp)):
        return None
    own, result = d.tensor(copy.x).shape, d.tensor(copies).shape
    if own is None or result is None or len(own) != len(result):
        return None
    if own == (*before, 1, *after) and result == shape:
        return copy.x
    if len(own) != len(shape) + 1 or own != (*before, own[axis], 1, *after):
        return None
    is_in_a_row = result == (*before, own[axis], result[axis + 1], *after)
    return d.reshaped(copy.x, (*before, own[axis], *after)) if is_in_a_row else None


def ungrouped(d: Draft, x: Operand, through_scales: bool) -> Operand:
    """A key or value in BNSD, without the copies of its heads."""
    source = _unrepeated(d, x.value, x.perm[1])
    return traced(d, x._replace(value=source), through_scales) if source else x

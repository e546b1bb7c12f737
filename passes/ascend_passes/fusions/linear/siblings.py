"""Matrix products of one value with constant weights, joined into one wider product."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
from xdsl.ir import Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.formats import ND
from ascend_dialect.ir.tensors import Array, layout_of, stored_size, tensor_of
from ascend_passes.engine.builder import Builder
from ascend_passes.engine.fusion import Fusion, Stage
from ascend_passes.matching import constant, is_constant, require_no_growth

_MAX_USERS = 64


def is_projection(op: object) -> bool:
    """Whether it is a product of floats with a constant matrix, and a constant bias or none."""
    if not isinstance(op, ops.ProductOp) or not all(map(is_constant, op.operands[1:])):
        return False
    is_plain = all(layout_of(each) == ND for each in (*op.operands, op.y))
    weights = tensor_of(op.x2)
    return is_plain and weights.rank == 2 and weights.dtype.is_float and not is_constant(op.x1)


def are_siblings(a: ops.ProductOp, b: ops.ProductOp) -> bool:
    """Whether two projections differ in nothing but their weights and biases."""
    biases = {tensor_of(op.bias).dtype for op in (a, b) if op.bias}
    is_alike = type(a) is type(b) and tensor_of(a.y).dtype is tensor_of(b.y).dtype
    return is_alike and a.x1 is b.x1 and a.transposed[0] == b.transposed[0] and len(biases) < 2


def _sides(op: ops.ProductOp) -> tuple[int, ...]:
    """The weights' inner size, and their number of columns."""
    return (tensor_of(op.x2).static_shape or ())[:: -1 if op.transposed[1] else 1]


def joined(
    build: Builder, products: Sequence[ops.ProductOp], columns: Array | slice = slice(None)
) -> SSAValue:
    """One product with the columns of all, side by side. `columns` reorders them."""
    old = [op.x2 for op in products]
    require_no_growth(sum(stored_size(tensor_of(each)) for each in old), old, *products)
    first, bias = products[0], None
    matrices = [constant(op.x2, "a weight") for op in products]
    matrices = [each.T if op.transposed[1] else each for each, op in zip(matrices, products)]
    weights = np.concatenate(matrices, 1)[:, columns]
    if given := [op.bias for op in products if op.bias]:
        dtype = tensor_of(given[0]).dtype.numpy
        parts = [
            constant(op.bias, "a bias") if op.bias else np.zeros(_sides(op)[1], dtype)
            for op in products
        ]
        bias = build.const(np.concatenate(parts)[columns])
    matrix = build.const(np.ascontiguousarray(weights.T if first.transposed[1] else weights))
    return build(type(first)(first.x1, matrix, bias, to=tensor_of(first.y), **first.properties))


class JoinProjections(Fusion):
    """matmul(x, a), matmul(x, b) -> split(matmul(x, [a, b])) [it moves fewer bytes]"""

    name = "MatMulJoinFusionPass"
    root = ops.ProductOp
    stage = Stage.LOWER

    def rewrite(self, op: ops.ProductOp, build: Builder) -> Sequence[SSAValue] | None:
        if not is_projection(op) or _gain(op) <= 0:
            return None
        users: list[Operation] = [use.operation for use in islice(op.x1.uses, _MAX_USERS)]
        group = [
            each
            for each in dict.fromkeys([op, *users[::-1]])
            if isinstance(each, ops.ProductOp) and each.parent is op.parent
            if is_projection(each) and are_siblings(op, each) and _gain(each) > 0
        ]
        is_alike = all(are_siblings(a, b) for a in group for b in group)
        if not is_alike or sum(map(_gain, group)) <= _row_bytes(op):
            return None
        sizes = [_sides(each)[1] for each in group]
        build(split := ops.SplitVDOp(joined(build, group), size_splits=sizes, split_dim=-1))
        for each, piece in zip(group, split.ys):
            build.replace(each.y, piece)
        return ()


def _row_bytes(op: ops.ProductOp) -> int:
    return _sides(op)[0] * tensor_of(op.x1).dtype.size


def _gain(op: ops.ProductOp) -> int:
    """For each row: x is not read again, but the split reads and writes the product's result."""
    columns = _sides(op)[1]
    return columns and _row_bytes(op) - 2 * columns * tensor_of(op.y).dtype.size

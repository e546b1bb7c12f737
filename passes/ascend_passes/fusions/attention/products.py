"""A MatMul or an Einsum, read as a product of two stacks of matrices."""

from collections.abc import Iterator
from typing import NamedTuple

from xdsl.ir import Operation

from ascend_dialect import ops
from ascend_dialect.ir.tensors import tensor_of
from ascend_passes.fusions.attention.operands import Operand


class Product(NamedTuple):
    """An op's result, as left @ right in the order of axes `perm`."""

    left: Operand
    right: Operand
    perm: tuple[int, ...]


def readings(op: Operation) -> Iterator[Product]:
    """A product as it stands, and as the transpose of the product of the transposes."""
    if isinstance(op, ops.ProductOp):
        ranks = [tensor_of(x).rank or 0 for x in (op.x1, op.x2, op.y)]
        if min(ranks) >= 2:
            a, b, y = (Operand(x, tuple(range(n))) for x, n in zip((op.x1, op.x2, op.y), ranks))
            a, b = (x.flipped() if flag else x for x, flag in zip((a, b), op.transposed))
            yield Product(a, b, y.perm)
            yield Product(b.flipped(), a.flipped(), y.flipped().perm)
    elif isinstance(op, ops.EinsumOp) and len(op.xs) == 2:
        *terms, result = op.terms
        spare = max((tensor_of(x).rank or 0) - len(term) + 1 for x, term in zip(op.xs, terms))
        *terms, result = (term.replace(".", "01234567"[:spare]) for term in (*terms, result))
        for (a, left), (b, right) in (pair := list(zip(op.xs, terms)), pair[::-1]):
            batch = [axis for axis in result if axis in left and axis in right]
            rows, columns, inner = {*left} - {*right}, {*right} - {*left}, {*left} - {*result}
            orders = [*batch, *rows, *inner], [*batch, *inner, *columns], [*batch, *rows, *columns]
            ranks = tensor_of(a).rank, tensor_of(b).rank, len(result)
            if len(rows) == len(columns) == len(inner) == 1 and all(
                sorted(order) == sorted(term) and len({*term}) == rank
                for order, term, rank in zip(orders, (left, right, result), ranks)
            ):
                yield Product(
                    Operand(a, tuple(map(left.index, orders[0]))),
                    Operand(b, tuple(map(right.index, orders[1]))),
                    tuple(map(orders[2].index, result)),
                )

"""Sibling products with a bias, as of q, k and v. ONNX has one node for each only on matrices."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from xdsl.ir import Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.formats import ND
from ascend_dialect.ir.tensors import tensor_of
from ascend_passes.engine.builder import Builder
from ascend_passes.engine.fusion import Fusion, Stage
from ascend_passes.matching import constant_ints

_MAX_SIBLINGS = 16


class _Projection(NamedTuple):
    product: ops.BatchMatMulV2Op
    bias: SSAValue
    reshape: ops.ReshapeOp


def _sole_user(value: SSAValue) -> Operation | None:
    return next(iter(value.uses)).operation if value.has_one_use() else None


def _projections(a: SSAValue, root: Operation) -> Iterator[_Projection]:
    """Each reshape(a @ w + bias) in the root's block, for a matrix w and a constant shape."""
    for use in islice(a.uses, _MAX_SIBLINGS):
        product = use.operation
        if not isinstance(product, ops.BatchMatMulV2Op) or use.index or product.adj_x1:
            continue
        if product.parent is not root.parent:
            continue
        y, bias, user = tensor_of(product.y), product.bias, _sole_user(product.y)
        if bias is None and isinstance(user, ops.AddOp):
            (bias,), user = set(user.operands) - {product.y}, _sole_user(user.y)
        if bias is None or not isinstance(user, ops.ReshapeOp) or user.parent is not root.parent:
            continue
        is_row = y.static_shape and tensor_of(bias).shape == y.static_shape[-1:]
        is_fixed = 0 not in (constant_ints(user.shape) or (0,))  # A 0 would copy another size.
        is_plain = y.dtype.is_float and y.dtype is tensor_of(a).dtype and y.layout == ND
        if is_row and is_fixed and is_plain and tensor_of(product.x2).rank == 2:
            yield _Projection(product, bias, user)


class SharedRows(Fusion):
    """reshape(a @ w + bias), several of one a -> mat_muls of a's rows [for ONNX, which has Gemm]"""

    name = "SharedRowsMatMulPass"
    root = ops.BatchMatMulV2Op
    stage = Stage.LATE

    def rewrite(self, op: ops.BatchMatMulV2Op, build: Builder) -> Sequence[SSAValue] | None:
        shape = tensor_of(op.x1).static_shape
        if build.options.size_of is None or not shape or len(shape) < 3 or 0 in shape:
            return None
        found = list(_projections(op.x1, op))
        if len(found) < 2 or all(each.product is not op for each in found):
            return None
        rows = build(ops.ReshapeOp(op.x1, build.ints([-1, shape[-1]])))
        for product, bias, reshape in found:
            y = build(ops.MatMulV2Op(rows, product.x2, bias, transpose_x2=product.adj_x2))
            new = ops.ReshapeOp(y, reshape.shape, to=tensor_of(reshape.y))
            build.replace(reshape.y, build(new))
        return ()

"""What folds into a matrix product."""

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.formats import ND
from ascend_dialect.ir.tensors import tensor_of
from ascend_passes.engine.builder import Builder, require
from ascend_passes.engine.fusion import Fusion
from ascend_passes.fusions.cleanup.reshapes import has_computed_shape, nonzero_dims
from ascend_passes.fusions.cleanup.reshaping import view
from ascend_passes.fusions.linear.channels import either_order, fold_batch_norm, fold_binary
from ascend_passes.matching import (
    is_constant,
    known,
    permutation_of,
    producer,
    require_plain,
    require_sole_use,
)


class MatMulBias(Fusion):
    """matmul(a, b) + c -> matmul(a, b) with a bias [c is one for each column]"""

    name = "MatMulBiasAddFusionPass"
    root = ops.AddOp

    def rewrite(self, op: ops.AddOp, build: Builder) -> SSAValue | None:
        for product, other in either_order(op, ops.ProductOp):
            result, addend = tensor_of(product.y), tensor_of(other)
            if addend.rank == 1 and addend.shape == (result.shape or ())[-1:] and not product.bias:
                require_plain(op)
                require(result.dtype.is_float, "it does not compute in floats")
                require_sole_use(product.y, "the product")
                return build(
                    type(product)(*product.operands, other, to=result, **product.properties)
                )
            if is_constant(other):
                return fold_binary(op, product, other, build)
        return None


class MatMulScale(Fusion):
    """matmul(a, b) * c, or its bn_infer -> matmul(a, b) [constant b; c is one for each column]"""

    name = "MatMulScaleFusionPass"
    root = (ops.MulOp, ops.RealDivOp, ops.BNInferOp)

    def rewrite(self, op: ops.BinaryOp | ops.BNInferOp, build: Builder) -> SSAValue | None:
        if isinstance(op, ops.BNInferOp):
            return self._batch_norm(op, build)
        for product, other in either_order(op, ops.ProductOp):
            if is_constant(other) and is_constant(product.x2):
                return fold_binary(op, product, other, build)
        return None

    def _batch_norm(self, op: ops.BNInferOp, build: Builder) -> SSAValue | None:
        rows = producer(op.x, ops.ViewOp)  # A batch of matrices is flattened first.
        if not (product := producer(rows.x if rows else op.x, ops.ProductOp)):
            return None
        shape, columns = build.tensor(op.x).shape or (), (build.tensor(product.y).shape or ())[-1:]
        require(
            len(shape) == 2 and shape[1:] == columns, "the channels are not the product's columns"
        )
        if not rows:
            return fold_batch_norm(product, op, build)
        require_sole_use(rows.y, "the flattened product")
        folded = fold_batch_norm(product, op, build)
        return build(
            type(rows)(folded, *rows.operands[1:], to=tensor_of(rows.y), **rows.properties)
        )


class TransposeIntoMatMul(Fusion):
    """matmul(transpose(a), b) -> matmul(a, b) with a flag [the last two axes are swapped]"""

    name = "BatchMatMulTransposeFusionPass"
    root = ops.ProductOp

    def rewrite(self, op: ops.ProductOp, build: Builder) -> SSAValue | None:
        operands, flags = list(op.operands), list(op.transposed)
        for index in (0, 1):
            perm = permutation_of(transpose := operands[index].owner) or ()
            rank = len(perm)
            if perm == (*range(rank - 2), rank - 1, rank - 2):
                assert isinstance(transpose, ops.Transposition)
                operands[index], flags[index] = transpose.x, not flags[index]
        if tuple(flags) == op.transposed:
            return None
        return build(type(op)(*operands, to=tensor_of(op.y), **dict(zip(op.FLAGS, flags))))


class ReshapesIntoMatMul(Fusion):
    """reshape(mat_mul(reshape(a), b)) -> batch_mat_mul(a, b) [the reshapes keep the last axis]"""

    name = "ReshapeMatMulFusionPass"
    root = ops.ReshapeOp

    def rewrite(self, op: ops.ReshapeOp, build: Builder) -> SSAValue | None:
        product = producer(op.x, ops.MatMulV2Op)
        rows = product and producer(product.x1, ops.ViewOp)
        if not (product and rows):
            return None
        result, matrix = build.tensor(op.y), build.tensor(product.x1)
        shape, columns = result.shape or (), (build.tensor(op.x).shape or ())[1:]
        require_plain(product)
        require(not product.transpose_x1, "the rows are transposed")
        require(len(shape) > 2 and shape[-1:] == columns != (0,), "the last axis changes")
        require(result.layout == ND, "the format would change")
        require_sole_use(product.y, "the product")
        if has_computed_shape(op) or has_computed_shape(rows):
            build.may_cut_edges()
        wanted = matrix.with_layout(ND).with_shape(shape[:-1] + (matrix.shape or ())[1:])
        reason = "the input's shape is known only at run time"
        a = known(view(build, rows.x, wanted, nonzero_dims(op, build)), reason)
        flag = product.transpose_x2
        return build(ops.BatchMatMulV2Op(a, product.x2, product.bias, adj_x2=flag, to=result))

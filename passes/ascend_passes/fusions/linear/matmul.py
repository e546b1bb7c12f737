"""What folds into a matrix product."""

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import I8
from ascend_dialect.formats import ND
from ascend_dialect.ir.tensors import tensor_of
from ascend_passes.engine.builder import Builder, require
from ascend_passes.engine.fusion import Fusion, Stage
from ascend_passes.fusions.linear.channels import (
    fold,
    fold_batch_norm,
    fold_binary,
    per_channel,
    rounded,
    scale_or_offset,
)
from ascend_passes.matching import is_constant, known, require_sole_use, stops_reading, without_swap
from ascend_passes.patterns import Constant, Match, OneOf, Op, Value
from ascend_passes.patterns.rule import Rule
from ascend_passes.reshaping import nonzero_dims, view

_QUANTIZED = "ATC finds the zero point and the scales of an i8 product by its neighbours"

c = Value()


class MatMulBias(Rule):
    """matmul(a, b) + c -> matmul(a, b) with a bias [c is one for each column]"""

    name = "MatMulBiasAddFusionPass"
    product = Op(ops.ProductOp, ...).shared()
    pattern = Op(ops.AddOp, product, c)

    def rewrite(self, match: Match, build: Builder) -> SSAValue | None:
        product, addend = match.op(self.product), tensor_of(match[c])
        result = tensor_of(product.y)
        if addend.rank == 1 and addend.shape == (result.shape or ())[-1:] and not product.bias:
            require(result.dtype.is_float, "it does not compute in floats")
            require_sole_use(product.y, "the product")
            return build(
                type(product)(*product.operands, match[c], to=result, **product.properties)
            )
        if not is_constant(match[c]):
            return None
        require_sole_use(product.y, f"the result of {product.name}")
        return fold_binary(match.root, product, match[c], build)


class MatMulScale(Rule):
    """matmul(a, b) * c, or its bn_infer -> matmul(a, b) [constant b; c is one for each column]"""

    name = "MatMulScaleFusionPass"
    factor, product = (
        Constant(),
        Op(ops.ProductOp, Value(), Constant(), ...).called("the result of {}"),
    )
    rows = Op(ops.ViewOp, product, ...).called("the flattened product")  # Of a batch of matrices.
    pattern = OneOf(
        Op((ops.MulOp, ops.RealDivOp), product, factor), Op(ops.BNInferOp, rows.skippable(), ...)
    )

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        op, product = match.root, match.op(self.product)
        if self.factor in match:
            return fold_binary(op, product, match[self.factor], build)
        shape, columns = build.tensor(op.x).shape or (), (build.tensor(product.y).shape or ())[-1:]
        require(
            len(shape) == 2 and shape[1:] == columns, "the channels are not the product's columns"
        )
        folded = fold_batch_norm(product, op, build)
        if self.rows not in match:
            return folded
        rows = match.op(self.rows)
        return build(
            type(rows)(folded, *rows.operands[1:], to=tensor_of(rows.y), **rows.properties)
        )


class MatMulAddScale(Rule):
    """(matmul(a, b) + bias) * c -> matmul(a, b) + bias [constants, where the sum is not fused]"""

    name = "MatMulAddScaleFusionPass"
    stage = Stage.LATE
    bias, factor = Constant(), Constant()
    product = Op(ops.ProductOp, Value(), Constant()).called("the product")
    pattern = Op((ops.MulOp, ops.RealDivOp), Op(ops.AddOp, product, bias).called("the sum"), factor)

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        product = match.op(self.product)
        scale, _ = scale_or_offset(match.root, product, match[self.factor])
        bias = per_channel(product, match[self.bias], "the bias") * scale
        scaled = fold(product, scale, None, build)
        return build(ops.AddOp(scaled, build.const(rounded(bias, match.dtype, None))))


class TransposeIntoMatMul(Fusion):
    """matmul(transpose(a), b) -> matmul(a, b) with a flag [the last two axes are swapped]"""

    name = "BatchMatMulTransposeFusionPass"
    root = ops.ProductOp

    def rewrite(self, op: ops.ProductOp, build: Builder) -> SSAValue | None:
        operands, flags = list(op.operands), list(op.transposed)
        for index in (0, 1):
            if source := without_swap(operands[index]):
                operands[index], flags[index] = source, not flags[index]
        if tuple(flags) == op.transposed:
            return None
        require(tensor_of(op.x1).dtype is not I8, _QUANTIZED)
        return build(type(op)(*operands, to=tensor_of(op.y), **dict(zip(op.FLAGS, flags))))


class ReshapesIntoMatMul(Rule):
    """reshape(mat_mul(reshape(a), b)) -> batch_mat_mul(a, b) [the reshapes keep the last axis]"""

    name = "ReshapeMatMulFusionPass"
    rows = Op(ops.ViewOp, ...).shared()
    product = Op(ops.MatMulV2Op, rows, ...).called("the product")
    pattern = Op(ops.ReshapeOp, product, ...)

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        op, product, rows = match.root, match.op(self.product), match.op(self.rows)
        result, matrix = build.tensor(op.y), build.tensor(product.x1)
        shape, columns = result.shape or (), (build.tensor(op.x).shape or ())[1:]
        require(matrix.dtype is not I8, _QUANTIZED)
        require(not product.transpose_x1, "the rows are transposed")
        require(len(shape) > 2 and shape[-1:] == columns != (0,), "the last axis changes")
        require(result.layout == ND, "the format would change")
        stops_reading(build, [op.shape, *rows.operands[1:]])
        wanted = matrix.with_layout(ND).with_shape(shape[:-1] + (matrix.shape or ())[1:])
        reason = "the input's shape is known only at run time"
        a = known(view(build, rows.x, wanted, nonzero_dims(op, build)), reason)
        flag = product.transpose_x2
        return build(ops.BatchMatMulV2Op(a, product.x2, product.bias, adj_x2=flag, to=result))

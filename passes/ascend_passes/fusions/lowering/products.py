"""CANN's passes that respell a matrix product."""

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import F16, F32, I8
from ascend_dialect.ops.contractions import is_vector_product
from ascend_passes import Builder, GeVersion, Rule, Stage, require
from ascend_passes.patterns import Match, OneOf, Op, Value

_WITH_FIXPIPE = ("310b", "910b", "A3", "950")
"""The targets whose Cube unit converts its sums as it writes them."""

a, b, c, alpha, beta, scale = (Value() for _ in range(6))


class GemmToMatMul(Rule):
    """scaled_mat_mul(a, b, c, alpha, beta) -> mat_mul_v2(a, b) * alpha + c * beta [2-D c]"""

    name = "GemmToMatmulFusionPass"
    targets = _WITH_FIXPIPE
    since = GeVersion(9, 0)
    stage = Stage.CLEAN
    exact = lowers = True
    pattern = Op(ops.ScaledMatMulOp, a, b, c, alpha, beta)

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        require(build.tensor(match[c]).rank == 2, "c is not a matrix")
        require(match.dtype is not I8, "the result is i8")
        factors = [match[a], match[b]]
        if build.tensor(match[a]).dtype is I8 and match.dtype.is_float:
            factors = [build(ops.CastOp(each, to=F16)) for each in factors]
        flags = {"transpose_x1": match.root.transpose_a, "transpose_x2": match.root.transpose_b}
        product = build(ops.MatMulV2Op(*factors, to=match.dtype, **flags))
        scaled = build(ops.MulOp(product, match[alpha]))
        return build(ops.AddOp(scaled, build(ops.MulOp(match[c], match[beta]))))


class VectorsToMatrices(Rule):
    """matmul with a vector -> squeeze(matmul(unsqueeze(vector))) [a dequant goes before it]"""

    name = "MatMulUnsqueezeSqueezeFusionPass"
    since = GeVersion(9, 0)
    stage = Stage.CLEAN
    lowers = True
    product = Op((ops.VectorMatMulOp, ops.EinsumOp), ...)
    dequant = Op(ops.AscendDequantOp, product, scale)
    pattern = OneOf(dequant, product)

    def rewrite(self, match: Match, build: Builder) -> SSAValue | None:
        op = match.op(self.product)
        inputs, result = [*map(build.tensor, op.operands)], build.tensor(op.y)
        if isinstance(op, ops.EinsumOp) and not is_vector_product(op, inputs):
            return None
        added = [axis for axis, each in zip((-2, -1), inputs) if each.rank == 1]
        if self.dequant in match and not self._moves(match, added, build):
            return None
        x1, x2, *bias = op.operands
        x1 = build(ops.UnsqueezeOp(x1, axes=[0])) if -2 in added else x1
        x2 = build(ops.UnsqueezeOp(x2, axes=[1])) if -1 in added else x2
        is_batch = any((each.rank or 0) > 2 for each in inputs)
        kind = ops.BatchMatMulV2Op if is_batch else ops.MatMulV2Op
        values = {}
        if isinstance(op, ops.VectorMatMulOp):
            values = dict(zip((*kind.FLAGS, "zero_point"), (op.adj_x1, op.adj_x2, op.zero_point)))
        y = build(kind(x1, x2, *bias, to=result.dtype, **values))
        if self.dequant in match:
            values = match.root.property_values() | {"axis": -1}
            y = build(ops.AscendDequantOp(y, match[scale], to=match.dtype, **values))
        return y if build.tensor(y).rank == result.rank else build(ops.SqueezeOp(y, axis=added))

    def _moves(self, match: Match, added: list[int], build: Builder) -> bool:
        """Whether the dequant joins the product. Its scales must then run along the columns."""
        last = -1, (build.tensor(match.root.x).rank or 0) - 1
        fits = build.tensor(match[scale]).size == 1 or (added == [-2] and match.root.axis in last)
        return fits and build.options.target.name in _WITH_FIXPIPE


class CastIntoMatMul(Rule):
    """cast(matmul(a, b)) -> matmul(a, b) with an f32 result [f16 operands]"""

    name = "MatmulCastFusionPass"
    targets = ("310p", "910")
    stage = Stage.LOWER  # A formula that computes in f32 begins at the cast.
    lowers = True
    product = Op(ops.ProductOp, ...).called("the product")
    pattern = Op(ops.CastOp, product)

    def rewrite(self, match: Match, build: Builder) -> SSAValue | None:
        op = match.op(self.product)
        if (build.tensor(op.x1).dtype, match.dtype) != (F16, F32):
            return None
        return build(type(op)(*op.operands, to=build.tensor(match.root.y), **op.properties))

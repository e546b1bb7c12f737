"""A batch of products whose result is wanted with its rows first."""

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import F32
from ascend_dialect.formats import ND
from ascend_dialect.ops.product_forms import COLUMNS_FIRST, IN_ORDER, MAX_STRIDE, ROWS_FIRST
from ascend_dialect.targets import ASCEND_950
from ascend_passes import Builder, Rule, Stage, require
from ascend_passes.matching import known, permutation_of, producer, stops_reading
from ascend_passes.patterns import Chain, Match, OneOf, Op, Value

_ALIGNMENT = 128
x1, x2 = Value(), Value()


def _shapes(op: ops.BatchMatMulOp, build: Builder) -> list[tuple[int, ...]]:
    """The operands' shapes, under the conditions of every form."""
    tensors = [build.tensor(each) for each in (op.x1, op.x2, op.y)]
    require(not op.bias, "the product has a bias")
    require(not op.adj_x1, "x1 is transposed")
    require(tensors[0].dtype is tensors[2].dtype, "the result is wider than the operands")
    require(all(each.layout == ND for each in tensors), "a format is not ND")
    return [known(each.static_shape, "a shape is dynamic") for each in tensors[:2]]


class TransposedBatches(Rule):
    """transpose(batch_mat_mul(transpose(a), b)) -> transpose_batch_mat_mul(a, b) [static shapes]"""

    name = "BatchMatMul2TransposeBatchMatMulFusionPass"
    targets = ops.TransposeBatchMatMulOp.targets()
    stage = Stage.LOWER
    lowers = True
    product, alone = (Op(ops.BatchMatMulOp, ...).called("the product") for _ in range(2))
    fused = Op(ops.TransposeBatchMatMulOp, x1, x2, batch_split_factor=1)
    views = Chain(ops.ViewOp, fused)
    pattern = OneOf(Op(ops.Transposition, OneOf(product, views), ...), alone)

    def rewrite(self, match: Match, build: Builder) -> SSAValue | None:
        if self.alone in match:
            return self._single_rows(match.root, build)
        if permutation_of(match.root) != ROWS_FIRST or build.tensor(match.root.y).layout != ND:
            return None
        if self.fused in match:
            return self._split(match, build)
        return self._rows_first(match.op(self.product), build)

    def _rows_first(self, op: ops.BatchMatMulOp, build: Builder) -> SSAValue:
        a, b = _shapes(op, build)
        require(len(a) == len(b) and a[0] == b[0], "a batch is broadcast")
        transpose = producer(op.x1, ops.Transposition)
        if permutation_of(transpose) != ROWS_FIRST or not op.x1.has_one_use():
            transpose = None
        if build.options.target is not ASCEND_950:
            require(not op.adj_x2, "x2 is transposed")
            is_aligned = b[1] % _ALIGNMENT == b[2] % _ALIGNMENT == 0
            is_free = transpose and build.tensor(op.y).dtype is F32
            require(is_aligned or is_free, f"K or N is not a multiple of {_ALIGNMENT}")
            transpose = transpose if a[0] * a[2] <= MAX_STRIDE else None
        x, perm = (transpose.x, ROWS_FIRST) if transpose else (op.x1, IN_ORDER)
        perm_x2 = COLUMNS_FIRST if op.adj_x2 else IN_ORDER
        return build(ops.TransposeBatchMatMulOp(x, op.x2, perm_x1=perm, perm_x2=perm_x2))

    def _split(self, match: Match, build: Builder) -> SSAValue:
        """[M, B, N] is reshaped to [M, S, B * N / S], and transposed again."""
        op, shape = match.op(self.fused), build.tensor(match.root.y).static_shape
        parts, rows, _ = known(shape, "a shape is dynamic")
        old = known(build.tensor(op.y).static_shape, "a shape is dynamic")
        require(rows == old[0], "the reshape changes the rows")
        require(parts > 1 and old[1] % parts == 0, "the reshape does not cut the batch")
        stops_reading(build, (x for view in match.chain(self.views) for x in view.operands[1:]))
        values = op.property_values()
        values["batch_split_factor"] = parts
        return build(ops.TransposeBatchMatMulOp(op.x1, op.x2, **values))

    def _single_rows(self, op: ops.BatchMatMulOp, build: Builder) -> SSAValue | None:
        """[M, B, 1, K] times [1, B, K, N] in f32: the single rows of a batch are one matrix."""
        a, b = (build.tensor(each).shape or [] for each in (op.x1, op.x2))
        is_form = len(a) == len(b) == 4 and a[2] == b[0] == 1 and a[1] == b[1]
        if not (is_form and build.tensor(op.x1).dtype is F32):
            return None
        _shapes(op, build)
        rows, weights = build(ops.SqueezeOp(op.x1, axis=[2])), build(ops.SqueezeOp(op.x2, axis=[0]))
        perm_x2 = COLUMNS_FIRST if op.adj_x2 else IN_ORDER
        y = build(ops.TransposeBatchMatMulOp(rows, weights, perm_x1=ROWS_FIRST, perm_x2=perm_x2))
        return build(ops.UnsqueezeOp(y, axes=[2]))

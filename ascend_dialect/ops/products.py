"""Matrix products, and the rules that they share with convolution."""

from typing import Any, ClassVar

import numpy as np
from xdsl.irdl import result_def, traits_def

from ascend_dialect.dtypes import BF16, F16, F32, I8, I32, DType
from ascend_dialect.errors import check
from ascend_dialect.ir.dims import Dim, Shape, broadcast, unify
from ascend_dialect.ir.tensors import Array, Tensor
from ascend_dialect.ops.base import TypedOp
from ascend_dialect.ops.checks import check_number, check_same_dtype, shape_of_rank
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.operands import operand, optional_operand
from ascend_dialect.ops.properties import flag, integer
from ascend_dialect.ops.traits import Cube, KernelTables, Role
from ascend_dialect.reference.arithmetic import wide

_ACCUMULATORS = {F16: F32, BF16: F32, I8: I32}


def product_dtype(op: Any, x1: Tensor, x2: Tensor, bias: Tensor | None) -> DType:
    """The cube unit's bias and result have the operands' dtype, or the accumulator's."""
    check_number(x1)
    check_same_dtype(x1, x2)
    check(x1.dtype is I8 or not op.zero_point, "only i8 has a zero_point")
    allowed = (x1.dtype, _ACCUMULATORS.get(x1.dtype))
    check(bias is None or bias.dtype in allowed, "the bias has the wrong dtype")
    wanted: DType = op.requested.dtype
    return wanted if wanted in allowed else x1.dtype


def with_bias(channels: Dim, bias: Tensor | None) -> Dim:
    if bias is None:
        return channels
    check(not bias.layout.is_blocked, "the bias needs a plain format")
    return unify(channels, shape_of_rank(bias, 1, "the bias")[0], "the bias and the channels")


def accumulated(x: Array) -> Array:
    """x in the type that its products are summed in."""
    return x.astype(np.int64) if x.dtype.kind in "iu" else wide(x)


def centred(x: Array, zero_point: int) -> Array:
    """x less its zero point, in the type that its products are summed in."""
    return accumulated(x) - zero_point if zero_point else accumulated(x)


def matrix_product(a: Array, b: Array) -> Array:
    """a @ b. Numpy is slow on integers, so they go through f64 where that is exact."""
    if a.dtype.kind == "i":
        x, y = a.astype(np.float64), b.astype(np.float64)
        if np.abs(x).max(initial=0) * np.abs(y).max(initial=0) * a.shape[-1] < 2**53:
            return (x @ y).astype(a.dtype)
    return a @ b


class TransposingOp(TypedOp):
    """Its first two operands are batches of matrices, and each has a flag that transposes it."""

    FLAGS: ClassVar[tuple[str, str]] = ("transpose_x1", "transpose_x2")
    """The names of those properties."""

    @property
    def transposed(self) -> tuple[bool, bool]:
        return getattr(self, self.FLAGS[0]), getattr(self, self.FLAGS[1])

    def matrices(self, *shapes: Shape) -> list[Shape]:
        """Each operand's rows and columns, after its transposition."""
        return [each[:-3:-1] if flip else each[-2:] for each, flip in zip(shapes, self.transposed)]


class ProductOp(TransposingOp):
    """The matrix product of the last two dimensions, either of them transposed, plus a bias.

    `zero_point` is first taken from an x1 of i8.
    """

    x1 = operand()
    x2 = operand()
    bias = optional_operand(Role.PARAMETER)
    y = result_def()
    zero_point = integer(0)
    traits = traits_def(Cube())
    TAKES_BLOCKED: ClassVar[bool] = True

    def infer(self, x1: Tensor, x2: Tensor, bias: Tensor | None) -> Tensor:
        dtype, layout = product_dtype(self, x1, x2, bias), self.requested.layout
        for each in (x1.layout, x2.layout, layout):
            check(each.format in (each.origin, "FRACTAL_NZ"), "needs plain formats or FRACTAL_NZ")
        if x1.shape is None or x2.shape is None:
            return Tensor(dtype, None, layout)
        check(min(len(x1.shape), len(x2.shape)) >= 2, "both operands need rank 2 or more")
        (m, k1), (k2, n) = self.matrices(x1.shape, x2.shape)
        unify(k1, k2, "the inner dimensions")
        batch = broadcast(x1.shape[:-2], x2.shape[:-2])
        return Tensor(dtype, (*batch, m, with_bias(n, bias)), layout)

    def compute(self, x1: Array, x2: Array, bias: Array | None) -> Array:
        # BLAS sums in an order that depends on the strides, so the operands are made contiguous.
        a, b = (
            np.ascontiguousarray(accumulated(x.swapaxes(-1, -2) if transposed else x))
            for x, transposed in zip((centred(x1, self.zero_point), x2), self.transposed)
        )
        y = matrix_product(a, b)
        return y if bias is None else y + accumulated(bias)


class MatMulOp(ProductOp):
    transpose_x1 = flag(False)
    transpose_x2 = flag(False)

    def infer(self, x1: Tensor, x2: Tensor, bias: Tensor | None) -> Tensor:
        x1, x2 = (x.with_shape(shape_of_rank(x, 2, "each operand")) for x in (x1, x2))
        return super().infer(x1, x2, bias)


class BatchMatMulOp(ProductOp):
    adj_x1 = flag(False)
    adj_x2 = flag(False)
    FLAGS: ClassVar[tuple[str, str]] = ("adj_x1", "adj_x2")


@ascend_op
class MatMulV2Op(MatMulOp):
    """The product of two matrices, plus a bias for each column."""

    name = "ascend.mat_mul_v2"
    traits = traits_def(KernelTables("MatMulV2", "MatMulV3"))


@ascend_op
class MatMulV3Op(MatMulOp):
    """950's `mat_mul_v2`."""

    name = "ascend.mat_mul_v3"
    traits = traits_def(KernelTables("MatMulV3"))


@ascend_op
class BatchMatMulV2Op(BatchMatMulOp):
    """`mat_mul_v2` on the last two dimensions. The others broadcast."""

    name = "ascend.batch_mat_mul_v2"
    traits = traits_def(KernelTables("BatchMatMulV2", "BatchMatMulV3"))


@ascend_op
class BatchMatMulV3Op(BatchMatMulOp):
    """950's `batch_mat_mul_v2`."""

    name = "ascend.batch_mat_mul_v3"
    traits = traits_def(KernelTables("BatchMatMulV3"))

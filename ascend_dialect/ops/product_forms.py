"""GE's other forms of a matrix product: scaled, with a vector, and between transposes."""

from typing import cast

from xdsl.ir import SSAValue
from xdsl.irdl import result_def, traits_def

from ascend_dialect.dtypes import F16, I8
from ascend_dialect.errors import check
from ascend_dialect.ir.dims import unify
from ascend_dialect.ir.tensors import Tensor, tensor_of
from ascend_dialect.ops.checks import (
    check_broadcasts_to,
    check_float,
    check_same_dtype,
    shape_of_rank,
)
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.fused import COMPOSITE, Body, FusedOp
from ascend_dialect.ops.operands import operand, optional_operand
from ascend_dialect.ops.properties import flag, integer, ints
from ascend_dialect.ops.traits import Kernel, Role
from ascend_dialect.targets import ASCEND_950, Target

IN_ORDER, ROWS_FIRST, COLUMNS_FIRST = (0, 1, 2), (1, 0, 2), (0, 2, 1)
"""The orders in which `transpose_batch_mat_mul` takes a batch of matrices."""
MAX_STRIDE = 65535
"""Before 950, the most elements between the rows of one of its operands."""


@ascend_op
class ScaledMatMulOp(FusedOp):
    """GE's GEMM: alpha * a @ b + beta * c, in c's dtype. alpha and beta are lists of one."""

    name = "ascend.scaled_mat_mul"
    a = operand()
    b = operand()
    c = operand(Role.PARAMETER)
    alpha = operand(Role.PARAMETER)
    beta = operand(Role.PARAMETER)
    y = result_def()
    transpose_a = flag(False)
    transpose_b = flag(False)
    traits = traits_def(COMPOSITE)

    def infer(self, a: Tensor, b: Tensor, c: Tensor, alpha: Tensor, beta: Tensor) -> Tensor:
        check_same_dtype(c, alpha, beta)
        check(alpha.shape == beta.shape == (1,), "alpha and beta must be lists of one")
        rows = shape_of_rank(a, 2, "a")[self.transpose_a]
        y = Tensor(c.dtype, (rows, shape_of_rank(b, 2, "b")[not self.transpose_b]))
        check_broadcasts_to(c, y, "c")
        super().infer(a, b, c, alpha, beta)
        return y

    def expand(self, b: Body, x1: SSAValue, x2: SSAValue, *others: SSAValue) -> SSAValue:
        (c, alpha, beta), dtype = others, tensor_of(others[0]).dtype
        if tensor_of(x1).dtype is tensor_of(x2).dtype is I8 and dtype.is_float:
            x1, x2 = b.cast(x1, F16), b.cast(x2, F16)
        flags = {"transpose_x1": self.transpose_a, "transpose_x2": self.transpose_b}
        return b.add(b.mul(b.mat_mul_v2(x1, x2, to=dtype, **flags), alpha), b.mul(c, beta))


@ascend_op
class VectorMatMulOp(FusedOp):
    """`batch_mat_mul_v2` with a vector as x1's one row or x2's one column, and less that axis.

    Two vectors give a 1 x 1 matrix, as in GE, unless the result is declared a scalar.
    """

    name = "ascend.vector_mat_mul"
    x1 = operand()
    x2 = operand()
    bias = optional_operand(Role.PARAMETER)
    y = result_def()
    adj_x1 = flag(False)
    adj_x2 = flag(False)
    zero_point = integer(0)
    traits = traits_def(COMPOSITE)

    def infer(self, x1: Tensor, x2: Tensor, bias: Tensor | None) -> Tensor | list[Tensor]:
        check(x1.rank and x2.rank and 1 in (x1.rank, x2.rank), "needs known ranks, one of them 1")
        flips = (x1.rank, self.adj_x1), (x2.rank, self.adj_x2)
        check((1, True) not in flips, "a vector cannot be transposed")
        return super().infer(x1, x2, bias)

    def expand(self, b: Body, x1: SSAValue, x2: SSAValue, bias: SSAValue | None) -> SSAValue:
        added = [axis for axis, x in ((-2, x1), (-1, x2)) if tensor_of(x).rank == 1]
        x1 = b.unsqueeze(x1, axes=[0]) if -2 in added else x1
        x2 = b.unsqueeze(x2, axes=[1]) if -1 in added else x2
        y = b.batch_mat_mul_v2(x1, x2, bias, to=self.requested.dtype, **self.property_values())
        return b.squeeze(y, axis=added) if len(added) == 1 or self.requested.rank == 0 else y


@ascend_op
class TransposeBatchMatMulOp(FusedOp):
    """The products of [B, M, K] and [B, K, N], which `perm_x1` and `perm_x2` give, as [M, B, N].

    With a `batch_split_factor` S above 1, the result is cut into [S, M, B * N / S].
    """

    name = "ascend.transpose_batch_mat_mul"
    x1 = operand()
    x2 = operand()
    y = result_def()
    perm_x1 = ints(IN_ORDER)
    perm_x2 = ints(IN_ORDER)
    batch_split_factor = integer(1)
    traits = traits_def(Kernel(["910b", "A3", "950"]))

    def infer(self, x1: Tensor, x2: Tensor) -> Tensor:
        check_float(x1)
        check_same_dtype(x1, x2)
        is_known = self.perm_x1 in (IN_ORDER, ROWS_FIRST)
        is_known &= self.perm_x2 in (IN_ORDER, COLUMNS_FIRST)
        check(is_known, "perm_x1 may swap the first two axes, and perm_x2 the last two")
        (batch, m, k), (other, depth, n) = (
            [shape_of_rank(x, 3, "each operand")[axis] for axis in perm]
            for x, perm in ((x1, self.perm_x1), (x2, self.perm_x2))
        )
        batch, _ = unify(batch, other, "the batches"), unify(k, depth, "the inner dimensions")
        if (parts := self.batch_split_factor) == 1:
            return Tensor(x1.dtype, (m, batch, n))
        is_whole = isinstance(batch, int) and 1 < parts <= batch and batch % parts == 0
        check(
            is_whole and isinstance(n, int),
            "batch_split_factor must divide a static batch, with a static N",
        )
        return Tensor(x1.dtype, (parts, m, cast(int, batch) // parts * n))

    def expand(self, b: Body, x1: SSAValue, x2: SSAValue) -> SSAValue:
        y = b.batch_mat_mul_v2(b.permuted(x1, self.perm_x1), x2, adj_x2=self.perm_x2 != IN_ORDER)
        y = b.permuted(y, ROWS_FIRST)
        if (parts := self.batch_split_factor) == 1:
            return y
        *_, width = self.infer(b.tensor(x1), b.tensor(x2)).shape or [0]
        return b.permuted(b.reshape(y, [0, parts, width]), ROWS_FIRST)

    def check_limits(self, target: Target, x1: Tensor, x2: Tensor) -> None:
        a, b = x1.static_shape, x2.static_shape
        check(a and b and 0 not in a + b, "needs static shapes that are not empty")
        if a and b and target is not ASCEND_950:
            stride = a[2] * (a[1] if self.perm_x1 == ROWS_FIRST else 1)
            check(max(stride, *b) <= MAX_STRIDE, f"takes sizes and strides up to {MAX_STRIDE}")

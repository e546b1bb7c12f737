"""Sorting, and the searches that CANN has beside `non_zero` and `top_k`."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from xdsl.ir import SSAValue
from xdsl.irdl import result_def, traits_def

from ascend_dialect.dtypes import BF16, F16, F32, I8, I16, I32, I64, UI8
from ascend_dialect.errors import check
from ascend_dialect.ir.dims import normal_axis
from ascend_dialect.ir.tensors import Array, Tensor
from ascend_dialect.ops.checks import check_number, check_same_dtype, shape_of_rank
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.fused import COMPOSITE, Body, FusedOp
from ascend_dialect.ops.operands import operand
from ascend_dialect.ops.properties import flag, integer, numbers, optional_dtype
from ascend_dialect.ops.selection import SelectionOp
from ascend_dialect.ops.traits import Kernel
from ascend_dialect.reference.arithmetic import wide


@ascend_op
class WhereOp(FusedOp, SelectionOp):
    """TensorFlow's Where: a row of i64 coordinates for each element that is not 0."""

    name = "ascend.where"
    x = operand()
    y = result_def()
    traits = traits_def(COMPOSITE)

    def expand(self, b: Body, x: SSAValue) -> SSAValue:
        return b.non_zero(x, to=I64)


@ascend_op
class SortOp(FusedOp, SelectionOp):
    """x sorted along `axis`, and where each element came from, by default in i32.

    Of equal elements the earlier comes first. Unless `stable`, a kernel may give any order.
    """

    name = "ascend.sort"
    x = operand()
    y1 = result_def()
    y2 = result_def()
    axis = integer(-1)
    descending = flag(False)
    stable = flag(False)
    y2_dtype = optional_dtype()
    traits = traits_def(COMPOSITE)

    def infer(self, x: Tensor) -> list[Tensor]:
        check_number(x)
        check(self.y2_dtype in (None, I32, I64), "y2_dtype must be i32 or i64")
        if x.rank is not None:
            normal_axis(self.axis, x.rank)
        return [Tensor(x.dtype, x.shape), Tensor(self.y2_dtype or I32, x.shape)]

    def expand(self, b: Body, x: SSAValue) -> Sequence[SSAValue]:
        count, order = b.extent(x, self.axis), {"dim": self.axis, "largest": self.descending}
        return b.top_k(x, count, indices_dtype=self.y2_dtype, **order)


class BucketOp(FusedOp, SelectionOp):
    right = flag(False)

    def buckets(self, x: Array, boundaries: Array) -> Array:
        found = np.searchsorted(np.sort(boundaries), x, "right" if self.right else "left")
        return np.where(np.isnan(x), 0, found)

    def spelled(self, b: Body, x: SSAValue, boundaries: SSAValue) -> SSAValue:
        compare = b.greater_equal if self.right else b.greater
        passed = compare(b.unsqueeze(x, axes=[-1]), boundaries)
        return b.reduce_sum(b.cast(passed, self.index_dtype(I32)), [-1])


@ascend_op
class BucketizeOp(BucketOp):
    """How many `boundaries` lie below each element of x or, if `right`, at or below it.

    It compares in f32, whatever x's dtype is.
    """

    name = "ascend.bucketize"
    x = operand()
    y = result_def()
    boundaries = numbers()
    right = flag(True)
    traits = traits_def(COMPOSITE)

    def infer(self, x: Tensor) -> Tensor:
        check_number(x)
        check(all(a <= b for a, b in pairwise(self.boundaries)), "the boundaries must be sorted")
        return Tensor(self.index_dtype(I32), x.shape)

    def expand(self, b: Body, x: SSAValue) -> SSAValue:
        return self.spelled(b, b.cast(x, F32), b.const(np.array(self.boundaries, np.float32)))

    def compute(self, x: Array) -> Array:
        return self.buckets(x.astype(np.float32), np.array(self.boundaries, np.float32))


@ascend_op
class BucketizeV2Op(BucketOp):
    """`bucketize` in x's own dtype, with the boundaries as an operand. They ascend strictly."""

    name = "ascend.bucketize_v2"
    x = operand()
    boundaries = operand()
    y = result_def()
    traits = traits_def(Kernel(["950"], (F16, BF16, F32, I8, I16, I32, I64, UI8)))

    def infer(self, x: Tensor, boundaries: Tensor) -> Tensor:
        check_number(x)
        check_same_dtype(x, boundaries)
        shape_of_rank(boundaries, 1, "boundaries")
        return Tensor(self.index_dtype(I32), x.shape)

    def expand(self, b: Body, x: SSAValue, boundaries: SSAValue) -> SSAValue:
        return self.spelled(b, x, boundaries)

    def compute(self, x: Array, boundaries: Array) -> Array:
        return self.buckets(wide(x), wide(boundaries))

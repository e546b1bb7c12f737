"""Products that are more general than those of the Cube unit."""

import re
from collections.abc import Sequence

import numpy as np
from xdsl.ir import SSAValue
from xdsl.irdl import result_def, traits_def

from ascend_dialect.dtypes import BF16, F16, F32
from ascend_dialect.errors import check
from ascend_dialect.ir.dims import Dim, Shape, broadcast, unify
from ascend_dialect.ir.tensors import Array, Tensor, tensor_of
from ascend_dialect.ops.base import TypedOp
from ascend_dialect.ops.checks import (
    check_broadcasts_to,
    check_number,
    check_same_dtype,
    known_rank,
    shape_of_rank,
)
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.fused import COMPOSITE, Body, FusedOp
from ascend_dialect.ops.operands import operand, optional_operand, variadic_operand
from ascend_dialect.ops.products import accumulated
from ascend_dialect.ops.properties import flag, number, text


@ascend_op
class GemmOp(FusedOp):
    """alpha * x1 @ x2 + beta * x3. x2 is a matrix, and x3 broadcasts to the product."""

    name = "ascend.gemm"
    x1 = operand()
    x2 = operand()
    x3 = optional_operand()
    y = result_def()
    alpha = number(1.0)
    beta = number(1.0)
    transpose_x1 = flag(False)
    transpose_x2 = flag(False)
    traits = traits_def(COMPOSITE)

    def infer(self, x1: Tensor, x2: Tensor, x3: Tensor | None) -> Tensor:
        check_number(x1, "x1")
        check_same_dtype(x1, x2, x3)
        check(x1.dtype.is_float or self.alpha == self.beta == 1, "only floats can be scaled")
        k, n = shape_of_rank(x2, 2, "x2")[:: -1 if self.transpose_x2 else 1]
        if (rows := x1.shape) is None:
            return Tensor(x1.dtype, None)
        check(rows, "x1 needs rank 1 or more")
        rows = (*rows[:-2], *rows[:-3:-1]) if self.transpose_x1 else rows
        unify(rows[-1], k, "the inner dimensions")
        y = Tensor(x1.dtype, (*rows[:-1], n))
        if x3 is not None:
            check_broadcasts_to(x3, y, "x3")
        return y

    def expand(self, b: Body, x1: SSAValue, x2: SSAValue, x3: SSAValue | None) -> SSAValue:
        rank, dtype = known_rank(x1, "x1"), tensor_of(x1).dtype
        wide = F32 if dtype in (F16, BF16) else dtype
        flip = self.transpose_x1 and rank > 1
        if rank > 2:
            y = b.batch_mat_mul_v2(x1, x2, adj_x1=flip, adj_x2=self.transpose_x2, to=wide)
        else:
            x1 = b.unsqueeze(x1, axes=[0]) if rank == 1 else x1
            y = b.mat_mul_v2(x1, x2, transpose_x1=flip, transpose_x2=self.transpose_x2, to=wide)
            y = b.squeeze(y, axis=[0]) if rank == 1 else y
        y = y if self.alpha == 1 else b.mul(y, self.alpha)
        if x3 is not None:
            x3 = b.cast(x3, wide)
            y = b.add(y, x3 if self.beta == 1 else b.mul(x3, self.beta))
        return b.cast(y, dtype)


_TERM = r"[a-zA-Z]*(\.\.\.)?[a-zA-Z]*"
_EQUATION = re.compile(rf"{_TERM}(,{_TERM})*->{_TERM}")


def _labelled(term: str, shape: Shape) -> dict[str, Shape]:
    """The dimensions that each label stands for. "." is the ellipsis."""
    more = len(shape) - len(term)
    check(more >= -1 if "." in term else not more, f"an operand's rank does not fit '{term}'")
    found: dict[str, Shape] = {}
    for label in term:
        count = more + 1 if label == "." else 1
        dims, shape = shape[:count], shape[count:]
        before: Sequence[Dim] = found.get(label, dims)
        found[label] = tuple(unify(a, b, "a diagonal's dimensions") for a, b in zip(before, dims))
    return found


@ascend_op
class EinsumOp(TypedOp):
    """A sum of products in Einstein's notation, with its `->`. Dimensions of 1 broadcast."""

    name = "ascend.einsum"
    xs = variadic_operand()
    y = result_def()
    equation = text()

    @property
    def terms(self) -> list[str]:
        """The labels of each operand, and then of the result. An ellipsis is one dot."""
        return re.split(",|->", self.equation.replace("...", "."))

    def infer(self, *xs: Tensor) -> Tensor:
        check(_EQUATION.fullmatch(self.equation), "the equation must look like ...ij,jk->...ik")
        *terms, result = self.terms
        check(len(terms) == len(xs), "the equation is for another number of operands")
        check_number(xs[0])
        check_same_dtype(*xs)
        labels = set("".join(terms))
        is_chosen = len(set(result)) == len(result) and set(result) <= {*labels, "."}
        check(is_chosen, "the result's labels must differ, and be those of operands")
        check("." in result or "." not in labels, "the result needs the ellipsis")
        if any(x.shape is None for x in xs):
            return Tensor(xs[0].dtype, None)
        sizes: dict[str, Shape] = {".": ()}
        for term, x in zip(terms, xs):
            for label, dims in _labelled(term, x.shape or ()).items():
                sizes[label] = broadcast(sizes.get(label, ()), dims)
        return Tensor(xs[0].dtype, tuple(dim for label in result for dim in sizes[label]))

    def compute(self, *xs: Array) -> Array:
        # BLAS sums in an order that depends on the strides, so the operands are made contiguous.
        operands = (np.asarray(accumulated(x), order="C") for x in xs)
        return np.einsum(self.equation, *operands, optimize=True)


WITH_VECTORS = {
    (True, True): "k,k->",
    (True, False): "k,...kn->...n",
    (False, True): "...mk,k->...m",
}
"""The equations of a matrix product, by which of its operands are vectors."""


def is_vector_product(op: EinsumOp, inputs: Sequence[Tensor]) -> bool:
    """Whether it has one of those equations, and neither inner dimension is known to broadcast."""
    if op.equation not in WITH_VECTORS.values():
        return False
    a, b = (x.shape for x in inputs)
    return (a[-1] == 1) == (b[-2:][0] == 1) if a and b else False

"""Einsum. ATC's ONNX plugin spells a Gemm out, and so does its expansion."""

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops.contractions import is_vector_product
from ascend_dialect.ops.fused import Body
from ascend_tools.ge.ops.table import OPERAND_COUNT, lowers, same_names

same_names("Einsum", "x*", "y", OPERAND_COUNT)


@lowers(ops.EinsumOp)
def _vector_product(op: ops.EinsumOp, b: Body) -> SSAValue | None:
    """A product with a vector is one with a matrix of one row or column."""
    if not is_vector_product(op, [*map(b.tensor, op.xs)]):
        return None
    (x1, x2), added = op.xs, list[int]()
    if tensor_of(x1).rank == 1:
        x1, added = b.unsqueeze(x1, axes=[0]), [-2]
    if tensor_of(x2).rank == 1:
        x2, added = b.unsqueeze(x2, axes=[1]), [*added, -1]
    return b.squeeze(b.batch_mat_mul_v2(x1, x2), axis=added)

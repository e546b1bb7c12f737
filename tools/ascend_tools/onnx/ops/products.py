"""Matrix products."""

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import DType
from ascend_dialect.errors import check
from ascend_dialect.ir.tensors import tensor_of
from ascend_tools.onnx.emitter import Emitter, Value
from ascend_tools.onnx.node import Node, constant_array
from ascend_tools.onnx.ops.table import reads, writes


def accumulator(*values: SSAValue) -> DType:
    """ONNX gives a product, its operands and its bias one dtype."""
    return max((tensor_of(v).dtype for v in values), key=lambda t: t.size)


@reads("MatMul")
def _read_mat_mul(node: Node) -> ops.TypedOp:
    are_matrices = (len(node.shape(0)), len(node.shape(1))) == (2, 2)
    return (ops.MatMulV2Op if are_matrices else ops.BatchMatMulV2Op)(node[0], node[1])


@reads("Gemm")
def _read_gemm(node: Node) -> ops.TypedOp:
    flags, bias = (node.attribute("transA", 0), node.attribute("transB", 0)), node.optional(2)
    if bias is None:
        node.ignore("beta")
    else:
        check(len(node.shape(1)) == 2, "B is no matrix")
        columns = node.shape(1)[0 if flags[1] else 1]
        check(node.shape(2) in ((columns,), (1, columns)), "C is no bias")
        if len(node.shape(2)) == 2:
            bias = node.build.const(constant_array(bias)[0])
    node.expect(alpha=1.0, beta=1.0)
    return ops.MatMulV2Op(node[0], node[1], bias, transpose_x1=flags[0], transpose_x2=flags[1])


@writes(ops.MatMulV2Op, ops.MatMulV3Op, ops.BatchMatMulV2Op, ops.BatchMatMulV3Op)
def _write_product(e: Emitter, op: ops.ProductOp, a: Value, b: Value, bias: Value | None) -> Value:
    dtype, (flip_a, flip_b) = accumulator(*op.operands, op.y), op.transposed
    a, b, bias = e.cast(a, dtype), e.cast(b, dtype), bias and e.cast(bias, dtype)
    are_matrices = tensor_of(op.y).rank == 2 or op.infer_results(op.local_inputs())[0].rank == 2
    if are_matrices and (bias or flip_a or flip_b) and dtype.is_float:  # Runtimes lack the rest.
        addend = bias or (0 if e.opset < 11 else None)
        y = e("Gemm", a, b, addend, transA=int(flip_a) or None, transB=int(flip_b) or None)
    else:
        operands = [a, b]
        for index in (index for index in (0, 1) if op.transposed[index]):
            rank = 2 if are_matrices else e.rank(op.operands[index])
            operands[index] = e.transpose(operands[index], [*range(rank - 2), rank - 1, rank - 2])
        y = e("MatMul", *operands)
        y = e("Add", y, bias) if bias else y
    return e.cast(y, op.requested.dtype)

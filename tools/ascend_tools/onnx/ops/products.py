"""Matrix products."""

import re
from collections.abc import Sequence
from functools import partial

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import F16, F32, I8, I32, DType
from ascend_dialect.errors import check
from ascend_dialect.ir.dims import Dim, Shape, unify
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops.contractions import WITH_VECTORS, is_vector_product
from ascend_dialect.ops.structure import const_of
from ascend_tools.onnx.emitter import Emitter, Value
from ascend_tools.onnx.node import Node
from ascend_tools.onnx.ops.integer_nodes import integer_node, stays_integer
from ascend_tools.onnx.ops.table import reads, writes


def accumulator(*values: SSAValue) -> DType:
    """ONNX gives a product, its operands and its bias one dtype."""
    return max((tensor_of(v).dtype for v in values), key=lambda t: t.size)


def centred(e: Emitter, op: ops.FilterOp | ops.ProductOp, x: Value, dtype: DType) -> Value:
    """x in `dtype`, less the op's zero point."""
    return e("Sub", e.cast(x, dtype), op.zero_point) if op.zero_point else e.cast(x, dtype)


def _mat_mul(node: Node) -> ops.TypedOp:
    are_matrices = (len(node.shape(0)), len(node.shape(1))) == (2, 2)
    return (ops.MatMulV2Op if are_matrices else ops.BatchMatMulV2Op)(node[0], node[1])


@reads("MatMul")
def _read_mat_mul(node: Node) -> ops.TypedOp:
    vectors = len(node.shape(0)) == 1, len(node.shape(1)) == 1
    if not any(vectors):
        return _mat_mul(node)
    check(node.shape(0) and node.shape(1), "an operand is a scalar")
    unify(node.shape(0)[-1], node.shape(1)[-1 if vectors[1] else -2], "the inner dimensions")
    return ops.EinsumOp(node[0], node[1], equation=WITH_VECTORS[vectors])


def _is_mat_mul(terms: Sequence[str], shapes: Sequence[Shape]) -> bool:
    """Whether an Einsum is what MatMul computes, with no transposition."""
    if (len(terms), len(shapes)) != (3, 2) or any(len(set(term)) != len(term) for term in terms):
        return False
    a, b, y = terms
    if len(y) < 2 or "." in a[-2:] + b[-2:] or min(map(len, (a, b, *shapes))) < 2:
        return False
    batch = max(a[:-2], b[:-2], key=len)
    has_batch = batch.endswith(a[:-2]) and batch.endswith(b[:-2]) and "." not in batch[1:]
    is_product = y == batch + a[-2] + b[-1] and a[-1] == b[-2]
    return has_batch and is_product and shapes[0][-1] == shapes[1][-2]


@reads("Einsum")
def _read_einsum(node: Node) -> ops.TypedOp:
    equation = node.attribute("equation").replace(" ", "")
    if "->" not in equation:
        once = "".join(sorted(x for x in equation if x.isalpha() and equation.count(x) == 1))
        check(once in (once.lower(), once.upper()), "runtimes order its result's axes differently")
        equation += "->" + "..." * ("..." in equation) + once
    terms = re.split(",|->", equation.replace("...", "."))
    is_common = node.tensor().dtype in (F16, F32)  # Runtimes lack a MatMul for some others.
    if is_common and _is_mat_mul(
        terms, [node.build.tensor(x).shape or () for x in node.inputs if x]
    ):
        return _mat_mul(node)
    if equation in WITH_VECTORS.values():  # It stays an Einsum, in which `k` may broadcast.
        equation = equation.replace("k", "j")
    return ops.EinsumOp(*node.inputs, equation=equation)


@writes(ops.EinsumOp)
def _write_einsum(e: Emitter, op: ops.EinsumOp, *xs: Value) -> Value:
    # Before opset 12 there is no Einsum. A MatMul fails where it would have to broadcast.
    must_be_mat_mul = e.opset < 12 and op.equation in WITH_VECTORS.values()
    if must_be_mat_mul or is_vector_product(op, [*map(e.facts, op.xs)]):
        return e("MatMul", *xs)
    return e("Einsum", *xs, equation=op.equation)


def _bias(node: Node, columns: Dim) -> SSAValue | None:
    """Gemm's C, if it is one number for each column."""
    if node.shape(2) == (1, columns) and (const := const_of(node[2])):
        return node.build.const(const.array()[0])
    return node[2] if node.shape(2) == (columns,) else None


@reads("Gemm")
def _read_gemm(node: Node) -> ops.TypedOp:
    flips = {
        "transpose_x1": node.attribute("transA", 0),
        "transpose_x2": node.attribute("transB", 0),
    }
    alpha, beta = node.attribute("alpha", 1.0), node.attribute("beta", 1.0)
    addend = node.optional(2) if beta else None
    beta = beta if addend else 1.0
    rank = node.tensor().rank
    check(node.opset >= 29 or rank in (None, 2), "A is no matrix")
    if alpha == beta == 1 and (rank == 2 or node.opset < 29):
        check(len(node.shape(1)) == 2, "B is no matrix")
        bias = addend and _bias(node, node.shape(1)[0 if flips["transpose_x2"] else 1])
        if bias or not addend:
            return ops.MatMulV2Op(node[0], node[1], bias, **flips)
    return ops.GemmOp(node[0], node[1], addend, alpha=alpha, beta=beta, **flips)


@writes(ops.GemmOp)
def _write_gemm(e: Emitter, op: ops.GemmOp, a: Value, b: Value, c: Value | None) -> Value | None:
    if e.opset < 29 and tensor_of(op.x1).rank not in (None, 2):
        return None
    given = {"alpha": op.alpha, "beta": op.beta}
    attributes = {name: value for name, value in given.items() if value != 1}
    flips = {"transA": int(op.transpose_x1) or None, "transB": int(op.transpose_x2) or None}
    return e("Gemm", a, b, c or (0 if e.opset < 11 else None), **attributes, **flips)


@writes(ops.MatMulV2Op, ops.MatMulV3Op, ops.BatchMatMulV2Op, ops.BatchMatMulV3Op)
def _write_product(e: Emitter, op: ops.ProductOp, a: Value, b: Value, bias: Value | None) -> Value:
    dtype, (flip_a, flip_b) = accumulator(*op.operands, op.y), op.transposed
    node = partial(integer_node, e, op) if (is_integer := stays_integer(e, op)) else e
    if not is_integer:
        dtype = F32 if e.header.atc and a.dtype is I8 and dtype is I32 else dtype
        a, b = centred(e, op, a, dtype), e.cast(b, dtype)
    bias = bias and e.cast(bias, dtype)
    are_matrices = tensor_of(op.y).rank == 2 or op.infer_results(op.local_inputs())[0].rank == 2
    has_gemm = dtype.is_float or is_integer  # Runtimes lack the rest.
    if are_matrices and (bias or flip_a or flip_b) and has_gemm:
        addend = bias or (e.literal(0, dtype) if e.opset < 11 and not is_integer else None)
        y = node("Gemm", a, b, addend, transA=int(flip_a) or None, transB=int(flip_b) or None)
    else:
        check(not (is_integer and flip_a and op.zero_point), "would lose its zero point")
        operands = [a, b]
        for index in (index for index in (0, 1) if op.transposed[index]):
            rank = 2 if are_matrices else e.rank(op.operands[index])
            swap = [*range(rank - 2), rank - 1, rank - 2]
            operands[index] = e.transpose(operands[index], swap, fold=is_integer)
        y = node("MatMul", *operands)
        y = e("Add", y, bias) if bias else y
    return e.cast(y, op.requested.dtype)

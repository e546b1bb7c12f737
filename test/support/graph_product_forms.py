"""Motifs for CANN's passes on matrix products and norms."""

from ascend_dialect import ops
from ascend_dialect.dtypes import BF16, F16, F32, I8, I32


def _sizes(m, count):
    return [m.between(1, 4) for _ in range(count)]


def scaled_and_vector_products(m):
    (rows, depth, columns), (dtype, wide) = _sizes(m, 3), m.pick((F32, F32), (F16, F32), (I8, I32))
    a, b = m.input(dtype, [rows, depth]), m.parameter(dtype, [depth, columns])
    c, alpha, beta = (m.parameter(wide, shape) for shape in ([m.pick(rows, 1), columns], [1], [1]))
    m(ops.ScaledMatMulOp, a, b, c, alpha, beta)
    y = m(ops.BatchMatMulV2Op, m.input(F32, [2, rows, depth]), m.const(F32, [depth, columns]))
    m(ops.MulOp, m(ops.AddOp, y, m.const(F32, [columns])), m.const(F32, [columns]))
    vector = m.input(dtype, [depth])
    m(ops.VectorMatMulOp, *m.pick((vector, b), (a, vector), (vector, vector)), to=wide)


def transposed_batches(m):
    (batch, rows, depth, columns), dtype = _sizes(m, 4), m.pick(F32, F16)
    x = m(ops.TransposeDOp, m.input(dtype, [rows, batch, depth]), perm=[1, 0, 2])
    y = m(ops.BatchMatMulV2Op, x, m.parameter(dtype, [m.pick(batch, batch, 1), depth, columns]))
    m(ops.TransposeDOp, y, perm=m.pick([1, 0, 2], [1, 0, 2], [2, 0, 1]))
    square = m.input(F16, [depth, depth])
    m(ops.CastOp, m(ops.MatMulV2Op, square, square), to=F32)


def broadcast_norm(m):
    x = m.input(F32, shape := _sizes(m, 3))
    first, target = m.between(1, 2), m.ints(shape)
    gamma, beta = (m(ops.ExpandOp, m.parameter(F32, shape[first:]), target) for _ in range(2))
    m(ops.LayerNormOp, x, gamma, beta, begin_norm_axis=m.pick(first, first - 3, 0))


def quantised_norm(m):
    shape, dtype = [m.dim(), m.between(1, 8)], m.pick(F16, BF16)
    x = m.input(dtype, shape)
    for _ in range(m.between(0, 2)):
        x = m(ops.AddOp, x, m.input(dtype, shape))
    y = m(ops.AddRmsNormOp, x, m.input(dtype, shape), m.parameter(dtype, shape[1:]))
    for _ in range(m.between(1, 2)):
        m(ops.DynamicQuantOp, y, *[m.parameter(dtype, shape[1:])][: m.pick(1, 1, 0)])
    if m.chance(50):
        m(ops.CastOp, y, to=F32)


def product_forms(m):
    m.pick(scaled_and_vector_products, transposed_batches, broadcast_norm, quantised_norm)(m)

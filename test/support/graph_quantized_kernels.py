"""Motifs for CANN's passes on quantised products and caches."""

from ascend_dialect import ops
from ascend_dialect.dtypes import BF16, F8E4M3FN, F16, F32, I4, I8, I32


def _matrix(m, dtype, rows, columns, is_flagged=False):
    """As the op reads it, and most often behind a transpose."""
    shape = [columns, rows] if is_flagged else [rows, columns]
    if m.chance(25):
        return m.input(dtype, shape)
    return m.graph(ops.TransposeDOp(m.input(dtype, shape[::-1]), perm=[1, 0]))


def integer_products(m):
    rows, k, n = m.dim(), m.pick(2, 3), 65536 if m.chance(15) else 3
    flags = {"transpose_x1": m.chance(30), "transpose_x2": m.chance(30)}
    x1, x2 = (
        _matrix(m, I8, rows, k, flags["transpose_x1"]),
        _matrix(m, I8, k, n, flags["transpose_x2"]),
    )
    scale = m.const(F32, [1], 0.001, 0.01)
    if n > 3:
        m.values.append(m.graph(ops.QuantBatchMatmulV3Op(x1, x2, scale, to=F32, **flags)))
        return
    m(ops.QuantBatchMatmulV4Op, x1, x2, None, None, scale, to=m.pick(F16, I8), **flags)
    m(ops.MatMulV2Op, x1, x2, to=I32, **flags)


def small_weights(m):
    scale, flag = _matrix(m, F16, 2, 3), m.chance(30)
    x = _matrix(m, F16, m.dim(), 64, flag)
    values = {"transpose_x": flag, "antiquant_group_size": 32}
    m(ops.WeightQuantBatchMatmulV2Op, x, _matrix(m, I8, 64, 3), scale, **values)
    x = m.input(F8E4M3FN, [2, 64])
    m(ops.QuantBatchMatmulV4Op, x, _matrix(m, F32, 8, 3), None, None, scale, to=F16)


def caches(m):
    x, at = m.input(BF16, [2, 1, 8]), m.input(I32, [2])
    step = m(ops.AscendQuantV2Op, x, m.const(BF16, [8], 1, 50), sqrt_mode=m.chance(15))
    m(ops.ScatterOp, m.input(I8, [2, 3, 8]), at, step, axis=1)

    y, scale, offset = m(ops.DynamicQuantV2Op, x).owner.results
    m.values.remove(y)
    words = m.graph(ops.BitcastOp(m.graph(ops.UnsqueezeOp(y, axes=[2])), to=I32))
    step = m(ops.UnsqueezeOp, words, axes=[2])
    written = m(ops.ScatterOp, m.input(I32, [2, 3, 1, 1]), at, step, axis=1)
    m.graph(ops.BitcastOp(written, to=I4))
    for each in (scale, offset if m.chance(15) else m(ops.NegOp, offset)):
        m(ops.ScatterOp, m.input(F32, [2, 3]), at, each, axis=1)


def quantized_kernels(m):
    m.pick(integer_products, small_weights, caches, integer_products)(m)

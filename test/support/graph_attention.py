"""Attention blocks in many spellings, and now and then nearly so."""

import math

from ascend_dialect import ops
from ascend_dialect.dtypes import BF16, BOOL, F16, F32, I64
from graph_steps import commuted, transpose


def _heads(m, dtype, batch, count, length, width):
    """A value in BNSD, which may come from BSND or BSH."""
    if m.chance(40):
        return m.input(dtype, [batch, count, length, width])
    if m.chance(50):
        x = m.input(dtype, [batch, length, count, width])
    else:
        x = m.input(dtype, [batch, length, count * width])
        x = m(ops.ReshapeOp, x, m.ints([0, 0, count, width]))
    return transpose(m, x, [0, 2, 1, 3])


def _repeated(m, x, count, times, width):
    """Each head several times in a row, or else all heads several times over."""
    if times == 1 or (count == 1 and m.chance(50)):
        return x
    if m.chance(20):
        heads = sorted([*range(count)] * times) if m.chance(70) else [*range(count)] * times
        return m(ops.GatherV2Op, x, m.ints(heads), m.graph.scalar(1, I64))
    axis = m.pick(2, 2, 2, 1)
    copies = m.ints([times if i == axis else 1 for i in range(5)])
    x = m(m.pick(ops.ExpandOp, ops.TileOp), m(ops.UnsqueezeOp, x, axes=[axis]), copies)
    length = length if isinstance(length := m.shape(x)[3], int) else -1
    return m(ops.ReshapeOp, x, m.ints([0, count * times, length, width]))


def _scaled(m, x):
    if m.chance(60):
        return x
    factor = m.number(m.pick(0.25, 0.5, 0.5, 2, 0.25, -0.5), x)
    return m(ops.RealDivOp, x, factor) if m.chance(20) else commuted(m, ops.MulOp, x, factor)


def _mask_shape(m, sizes):
    batch, heads, queries, keys = sizes
    return m.pick(
        [batch, 1, queries, keys],
        [batch, 1, 1, keys],
        [queries, keys],
        [1, heads, queries, keys],
        [batch, heads, 1, keys],
        [keys],
        [queries, 1],
    )


def _condition(m, sizes):
    shape = _mask_shape(m, sizes)
    is_static = all(isinstance(dim, int) for dim in shape)
    return m.const(BOOL, shape) if is_static and m.chance(30) else m.input(BOOL, shape)


def _masked(m, scores, sizes):
    """The scores under one more mask or bias, and the condition if it is a select on them."""
    dtype, kind = m.dtype(scores), m.pick("choice", "select", "bias", "choice", "integers")
    fill = m.number(m.pick(-math.inf, dtype.min, -math.inf, dtype.min, -1e4, -30), scores)
    if kind == "select":
        keep = _condition(m, sizes)
        return m(ops.SelectV2Op, keep, scores, fill), keep
    if kind == "bias":
        addend = m.input(dtype, _mask_shape(m, sizes))
        addend = m(ops.TanhOp, addend) if m.chance(50) else addend
    elif kind == "integers":
        whole = m(ops.CastOp, _condition(m, sizes), to=dtype)
        addend = m(ops.MulOp, m(ops.SubOp, m.number(1, whole), whole), m.number(dtype.min, whole))
    else:
        other = m(ops.TanhOp, m.input(dtype, _mask_shape(m, sizes))) if m.chance(20) else None
        sides = m.shuffled([other or m.number(0, scores), fill])
        addend = m(ops.SelectV2Op, _condition(m, sizes), *sides)
    return commuted(m, ops.AddOp, scores, addend), None


def _scores(m, q, k):
    if m.chance(15):
        return m(ops.EinsumOp, q, k, equation=m.pick("bhid,bhjd->bhij", "...id,...jd->...ij"))
    if m.chance(40):
        return m(ops.BatchMatMulV2Op, q, k, adj_x2=True)
    rank = len(m.shape(k))
    turned = transpose(m, k, [*range(rank - 2), rank - 1, rank - 2])
    return m(ops.BatchMatMulV2Op, q, _scaled(m, turned))


def _operands(m):
    dtype, width = m.pick(F16, F16, F16, F16, BF16, F32), m.pick(16, 16, 16, 4)
    batch, queries = ("n", "m") if m.is_dynamic else (m.pick(2, 1), m.pick(3, 2, 1))
    keys, groups, times = m.pick(queries, 4), m.pick(2, 1), m.pick(1, 1, 2)
    q = _heads(m, dtype, batch, groups * times, queries, width)
    k = _heads(m, dtype, 1 if m.chance(4) else batch, groups, keys, width)
    v = _heads(m, dtype, batch, groups, keys, other := 8 if m.chance(4) else width)
    k, v = _repeated(m, k, groups, times, width), _repeated(m, v, groups, times, other)
    return q, k, v, (batch, groups * times, queries, keys)


def attention(m):
    q, k, v, sizes = _operands(m)
    q, dtype, keep = _scaled(m, q), m.dtype(q), None
    is_flat = not (m.is_dynamic or m.has_edges) and m.chance(
        25
    )  # One axis for the batch and the heads.

    def flat(x):
        return m(ops.ReshapeOp, x, m.ints([-1, *m.shape(x)[2:]])) if is_flat else x

    scores = _scaled(m, _scores(m, flat(q), flat(k)))
    if is_flat:
        scores = m(ops.ReshapeOp, scores, m.ints(sizes))
    if m.chance(15):
        scores = m(ops.CastOp, scores, to=F32)
    if m.chance(4):
        scores = m(ops.TanhOp, scores)
    for _ in range(m.pick(1, 0, 1, 1, 2)):
        scores, keep = _masked(m, scores, sizes)
    weights = m(ops.SoftmaxV2Op, scores, axes=[m.pick(-1, 3, -1, -1, -1, -1, -1, 2)])
    if keep and m.chance(30):
        weights = m(ops.SelectV2Op, keep, weights, m.number(0, weights))
    elif m.chance(60):
        weights = m(ops.SelectV2Op, m(ops.IsNanOp, weights), m.number(0, weights), weights)
    weights = weights if m.dtype(weights) is dtype else m(ops.CastOp, weights, to=dtype)
    y = m(ops.BatchMatMulV2Op, flat(weights), flat(v))
    if not is_flat and m.chance(60):
        _merged(m, y)


def _merged(m, y):
    hidden = m.shape(y)[1] * m.shape(y)[3]
    y = transpose(m, y, [0, 2, 1, 3])
    if m.chance(70):
        m(ops.ReshapeOp, y, m.ints([0, 0, hidden if isinstance(hidden, int) else -1]))


def onnx_attention(m):
    q, k, v, (batch, heads, queries, keys) = _operands(m)
    shape = m.pick([batch, 1, queries, keys], [queries, keys], [heads, 1, keys])
    mask = m.input(m.pick(BOOL, m.dtype(q)), shape) if m.chance(60) else None
    options = {"is_causal": m.chance(40), "softcap": 2.0 * m.chance(10)}
    y = m(ops.AttentionOp, q, k, v, mask, scale=0.25, **options)
    if m.chance(60):
        _merged(m, y)


def turned_in_a_batch(m):
    """A transpose between two reshapes, as torch's exporter writes that of the keys."""
    rows, columns = m.pick(3, 2), m.pick(4, 2)
    x = m.input(m.pick(F32, F16), [m.dim(), 2, rows, columns])
    x = m(ops.ReshapeOp, x, m.ints([-1, *m.pick([rows, columns], [columns, rows])]))
    x = transpose(m, x, m.pick([0, 2, 1], [0, 2, 1], [1, 0, 2]))
    m(ops.ReshapeOp, x, m.ints([-1, 2, *m.pick([columns, rows], [rows, columns])]))


def scaled_queries(m):
    """A projection with a bias, and then the scale of the scores, as in Whisper."""
    x = m.input(dtype := m.pick(F32, F16), [m.dim(), m.dim(), 3])
    y = m(ops.BatchMatMulV2Op, x, m.const(dtype, (3, 4)))
    y = commuted(m, ops.AddOp, y, m.const(dtype, (4,)))
    m(m.pick(ops.MulOp, ops.RealDivOp), y, m.number(0.25, y))

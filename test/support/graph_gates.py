"""Rotary embeddings and gated activations, in several spellings, and now and then nearly so."""

from ascend_dialect import ops
from ascend_dialect.dtypes import BF16, BOOL, F16, F32, I32, I64
from graph_maker import FLOATS
from graph_steps import commuted, transpose


def _cut(m, x, begin, end, step=1, axis=-1):
    return m(ops.StridedSliceV2Op, x, *(m.ints([each]) for each in (begin, end, axis, step)))


def _two_parts(m, x, width, interleaved):
    if interleaved and m.chance(40):
        pairs = m(ops.ReshapeOp, x, m.ints([*[0] * (len(m.shape(x)) - 1), width // 2, 2]))
        last = m.graph.scalar(-1, m.dtype(m.ints([0])))
        return [m(ops.GatherV2Op, pairs, m.graph.scalar(i, m.dtype(last)), last) for i in (0, 1)]
    if interleaved:
        return [_cut(m, x, start, width, 2) for start in (0, 1)]
    if m.chance(50):
        return m(ops.SplitVDOp, x, size_splits=[width // 2] * 2, split_dim=-1).owner.results
    return _cut(m, x, 0, width // 2), _cut(m, x, width // 2, m.pick(width, 2**31 - 1))


def _joined(m, parts, width, interleaved):
    if not interleaved:
        return m(ops.ConcatDOp, *parts, concat_dim=-1)
    pairs = m(ops.ConcatDOp, *(m(ops.UnsqueezeOp, y, axes=[-1]) for y in parts), concat_dim=-1)
    return m(ops.ReshapeOp, pairs, m.ints([*[0] * (len(m.shape(pairs)) - 2), width]))


def _heads(m, width):
    """A value of the shape [batch, heads, tokens, width], and the shapes that a table may have."""
    dtype, batch, heads, tokens = m.pick(*FLOATS), m.dim(), m.pick(2, 1, 3), m.dim()
    if m.chance(50):
        x = m.input(dtype, [batch, tokens, heads, width])
        x = transpose(m, x, [0, 2, 1, 3])
    else:
        x = m.input(dtype, [batch, heads, tokens, width])
    rows = [1, 1, tokens], [tokens], [batch, 1, tokens], [1, heads, tokens], [2, 1, tokens]
    return (m(ops.CastOp, x, to=F32) if m.chance(10) else x), m.pick(*rows[:3], *rows)


def rotation(m):
    width, rest, interleaved = m.pick(4, 64, 2, 6), m.pick(0, 0, 2), m.chance(40)
    whole, rows = _heads(m, width + rest)
    x = _cut(m, whole, 0, width) if rest else whole
    is_per_pair = m.chance(45)
    cos, sin = (m.input(m.dtype(x), [*rows, width // (1 + is_per_pair)]) for _ in "cs")
    a, b = _two_parts(m, m.partner(x) if m.chance(4) else x, width, interleaved)
    a, b = (b, a) if m.chance(6) else (a, b)
    interleaved ^= m.chance(6)

    def total(kind, p, c, q, s):
        return m(kind, commuted(m, ops.MulOp, p, c), commuted(m, ops.MulOp, q, s))

    if is_per_pair:
        second = (b, sin, a, cos) if m.chance(6) else (b, cos, a, sin)
        parts = total(ops.SubOp, a, cos, b, sin), total(ops.AddOp, *second)
        y = _joined(m, parts, width, interleaved)
    else:
        turned = _joined(m, [b if m.chance(10) else m(ops.NegOp, b), a], width, interleaved)
        y = total(ops.SubOp if m.chance(10) else ops.AddOp, x, cos, turned, sin)
    if rest:
        m(ops.ConcatDOp, y, _cut(m, whole, width, width + rest), concat_dim=-1)


def onnx_rotation(m):
    width, batch, tokens = m.pick(4, 64), m.pick(1, 2), m.dim()
    shape = m.pick([batch, 2, tokens, width], [batch, tokens, 2 * width])
    x, turned = m.input(m.pick(*FLOATS), shape), m.pick(0, 0, 2)
    tables = [m.input(m.dtype(x), [1, tokens, (turned or width) // 2]) for _ in "cs"]
    tables = [m(ops.ExpandOp, each, m.ints([batch, 1, 1])) for each in tables]
    properties = {"interleaved": m.chance(40), "rotary_embedding_dim": turned, "num_heads": 2}
    if len(shape) == 4 and m.chance(60):
        x = m.input(m.dtype(x), [batch, tokens, 2, width])
        x = m(ops.TransposeDOp, x, perm=[0, 2, 1, 3])
    m(ops.RotaryEmbeddingOp, x, *tables, **properties)


def _projection(m, x, columns):
    is_transposed, dtype = m.chance(25), m.dtype(x)
    weights = m.parameter(dtype, [m.shape(x)[-1], columns][:: -1 if is_transposed else 1])
    bias = m.parameter(dtype, [columns]) if m.chance(40) else None
    return m(ops.BatchMatMulV2Op, x, weights, bias, adj_x2=is_transposed)


def _silu(m, x):
    if m.chance(40):
        return commuted(m, ops.MulOp, x, m(ops.SigmoidOp, x))
    return m(ops.SwishOp, x, scale=1.5 if m.chance(8) else 1)


def gated(m):
    width, dtype = m.pick(3, 32, 2), m.pick(*FLOATS)
    x = m.input(dtype, [m.dim(), m.dim(), 2 * width])
    if m.chance(50):
        parts = [_projection(m, x, width), _projection(m, x, 1 if m.chance(8) else width)]
    else:
        x = _projection(m, x, 2 * width) if m.chance(50) else x
        parts = _two_parts(m, x, 2 * width, m.chance(8))
    gate, other = m.shuffled(parts)
    if m.chance(50):
        active = _silu(m, gate)
    else:
        active = m(ops.GeluV2Op, gate, approximate=m.pick("tanh", "none"))
    commuted(m, ops.MulOp, active, gate if m.chance(5) else other)


def group_norm_and_silu(m):
    x = m.input(m.pick(*FLOATS), [m.dim(), 4, m.pick(3, m.dim())])
    size = 2 if m.chance(10) else 4
    _silu(m, m(ops.GroupNormOp, x, *(m.parameter(m.dtype(x), [size]) for _ in "gb"), num_groups=2))


def narrow_projections(m):
    x = m.input(m.pick(*FLOATS), [m.dim(), m.dim(), m.pick(16, 9)])
    for _ in range(m.between(2, 3)):
        _projection(m, x, m.pick(1, 2, 3, 8))


def scaled_rms_norm(m):
    """Llama's order of cast and scale, or Gemma's gamma in f32."""
    dtype, size = m.pick(F16, BF16, F32), m.pick(4, 16)
    x = m(ops.AddOp, *(m.input(dtype, [2, size]) for _ in "ab"))
    gamma = m.const(m.pick(dtype, F32), [size]) if m.chance(30) else _exact_gamma(m, size)
    y = m(ops.CastOp, m(ops.RmsNormOp, x, gamma), to=m.pick(F16, BF16, F32, I32))
    commuted(m, ops.MulOp, y, m.parameter(m.dtype(y), [size]))


def _exact_gamma(m, size):
    return m.graph.const(m.numbers.integers(1, 9, size).astype("f4") / 4)


def _count(m, x, axis, axes):
    """0, 1, 2 and so on along one of x's axes, with these axes of 1 around it."""
    start, step = (m.graph.scalar(n, I64) for n in (int(m.chance(5)), 1))
    counts = m(ops.RangeOp, start, _size(m, x, axis), step)
    return m(ops.UnsqueezeOp, counts, axes=axes)


def _size(m, x, axis):
    sizes = m(ops.ShapeOp, x, to=I64)
    return m(ops.GatherV2Op, sizes, *(m.graph.scalar(n, I64) for n in (axis, 0)))


def mask_by_indices(m):
    mask = m.input(m.pick(BOOL, F32), [m.dim(), m.dim()])
    axes = m.shuffled([[1, 2], [0, 1]]) if m.chance(25) else [[1, 2], [0, 1]]
    rows, columns = (_count(m, mask, axis, axes[axis]) for axis in (0, 1))
    if m.chance(50):
        starts = commuted(m, ops.MulOp, rows, _size(m, mask, 1))
        flat, axis = m(ops.FlattenOp, mask, axis=2), m.graph.scalar(0, I64)
        return m(ops.GatherV2Op, flat, commuted(m, ops.AddOp, starts, columns), axis)
    shape = m(ops.ShapeOp, m(ops.MaximumOp, rows, columns), to=I64)
    both = (m(ops.UnsqueezeOp, m(ops.ExpandOp, y, shape), axes=[-1]) for y in (rows, columns))
    m(ops.GatherNdOp, mask, m(ops.ConcatDOp, *both, concat_dim=-1))

"""What JAX, tf2onnx and Paddle spell in ways of their own, and now and then slightly otherwise."""

from ascend_dialect import ops
from ascend_dialect.dtypes import F16, F32, I32, I64
from graph_layers import about, over_root, power, scaled
from graph_maker import FLOATS
from graph_steps import ARITHMETIC, commuted, size_of


def hard_swish(m):
    x = m.value(FLOATS)
    if m.chance(30):
        gate = m(ops.HardSigmoidOp, x, alpha=m.pick(1 / 6, 1 / 6, 0.2))
        return commuted(m, ops.MulOp, x, gate)
    y, is_scaled_inside = commuted(m, ops.AddOp, x, about(m, 3, x)), m.chance(30)
    y = scaled(m, y, 1 / 6) if is_scaled_inside else y
    bounds = (ops.MaximumOp, 0), (ops.MinimumOp, 1 if is_scaled_inside else 6)
    for kind, bound in m.shuffled(bounds):
        is_relu = bound == 0 and m.chance(40)
        y = m(ops.ReluOp, y) if is_relu else commuted(m, kind, y, about(m, bound, x))
    y = commuted(m, ops.MulOp, x, y)
    return y if is_scaled_inside else scaled(m, y, 1 / 6)


def summed_mean(m, x, keep_dims):
    total, count = m(ops.ReduceSumOp, x, m.ints([-1]), keep_dims=keep_dims), m.shape(x)[-1]
    if isinstance(count, int):
        return scaled(m, total, 1 / max(count, 1))
    size = size_of(m, x, 0 if m.chance(10) else -1)
    return m(ops.RealDivOp, total, m(ops.CastOp, size, to=m.dtype(x)))


def flax_norm(m):
    dtype, keep_dims = m.pick(F32, F32, *FLOATS), m.chance(40)
    x = m.input(dtype, [m.dim(), m.pick(5, 8, 5, m.dim())])
    mean, second = (summed_mean(m, y, keep_dims) for y in (x, power(m, x, 2)))
    variance = m(ops.SubOp, second, power(m, mean, 2))
    variance = commuted(m, ops.MaximumOp, variance, m.number(0.5 if m.chance(5) else 0, variance))
    if not keep_dims:
        axes = [0 if m.chance(5) else 1]
        mean, variance = (m(ops.UnsqueezeOp, y, axes=axes) for y in (mean, variance))
    affine(m, over_root(m, m(ops.SubOp, x, mean), variance))


def affine(m, y):
    for _ in range(m.between(1, 3)):
        other = m.partner(y) if m.chance(30) else m.parameter(m.dtype(y), m.shape(y)[-1:])
        y = commuted(m, m.pick(ops.MulOp, *ARITHMETIC), y, other)


def norm_and_affine(m):
    x = m.value(FLOATS, (2, 3))
    gamma, beta = (m.parameter(m.dtype(x), m.shape(x)[-1:]) for _ in "gb")
    if m.chance(50):
        return affine(m, m(ops.RmsNormOp, x, gamma))
    affine(m, m(ops.LayerNormOp, x, gamma, beta, begin_norm_axis=-1, begin_params_axis=-1))


def shape_in_floats(m):
    x = m.value(ranks=(2, 3))
    sizes = m(ops.CastOp, m(ops.ShapeOp, x, to=m.pick(I64, I32)), to=m.pick(F32, F32, F16))
    more = m(ops.CastOp, m.ints([1]), to=m.dtype(sizes))
    sizes = m(ops.ConcatDOp, *m.shuffled([sizes, more]), concat_dim=0)
    m(ops.ReshapeOp, x, m(ops.CastOp, sizes, to=I64))


def sibling_products(m):
    dtype, width = m.pick(*FLOATS), m.between(1, 3)
    x = m.input(dtype, [m.between(1, 2), m.between(1, 3), width])
    for _ in range(m.between(2, 3)):
        y = m(ops.BatchMatMulV2Op, x, m.parameter(dtype, (width, 4)))
        y = m(ops.AddOp, y, m.parameter(dtype, m.pick((4,), (4,), (4,), (1, 4))))
        m(ops.ReshapeOp, y, m.ints([m.pick(1, 1, 1, 0), -1, 2, 2]))


def scaled_scores(m):
    dtype = m.pick(*FLOATS)
    y = m(ops.BatchMatMulV2Op, m.input(dtype, [m.dim(), 2, 3]), m.const(dtype, (3, 2)))
    y = m(ops.AddOp, y, m.const(dtype, m.pick((2,), (1, 2), (2, 1))))
    y = m(m.pick(ops.MulOp, ops.RealDivOp), y, m.const(dtype, m.pick((), (2,), (2, 1)), 1, 2))
    if m.chance(50):
        y = m(ops.AbsOp, y)
        m(ops.SoftmaxV2Op, m(ops.AddOp, y, m.number(m.pick(0, 0, 1), y)), axes=[-1])

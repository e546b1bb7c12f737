"""A network's layers as exporters spell them, and now and then slightly otherwise."""

import math

from ascend_dialect import ops
from ascend_dialect.dtypes import F16, F32, F64, I32, I64
from ascend_dialect.formats import HWCN, NCHW, ND, NHWC
from graph_maker import FLOATS
from graph_steps import ARITHMETIC, commuted, pad, transpose


def normalised(m, y):
    dtype, shape = m.dtype(y), m.shape(y)
    size = (shape[m.tensor(y).layout.axes(len(shape)).index("C")],)
    statistics = [m.parameter(dtype, size, low) for low in (-2, -2, -2, 0.1)]
    return m(ops.BNInferOp, y, *statistics, epsilon=1e-3)


def per_channel(m, y, axis):
    """Up to three scales, offsets and batch norms, some of them along the wrong axis."""
    for _ in range(m.between(0, 3)):
        dtype, shape = m.dtype(y), m.shape(y)
        if m.chance(30):
            y = normalised(m, y)
        else:
            other = m.partner(y) if m.chance(25) else None
            along = (shape[axis], *[1] * (-1 - axis))
            y = commuted(m, m.pick(*ARITHMETIC), y, other or m.parameter(dtype, along))
    return y


def batch_norm(m):
    y = normalised(m, m.value(FLOATS, (4, 2, 3)))
    rank = len(m.shape(y))
    per_channel(m, y, m.tensor(y).layout.axes(rank).index("C") - rank)


def classifier(m):
    """A product whose columns reach a batch norm through another shape, or do not."""
    dtype, k, n = m.pick(*FLOATS), m.between(1, 3), m.pick(2, 4, 1, 6)
    x = m.input(dtype, m.pick([m.dim(), k], [m.dim(), 1, k], [2, m.dim(), k]))
    kind = ops.MatMulV2Op if len(m.shape(x)) == 2 else ops.BatchMatMulV2Op
    y = m(kind, x, m.const(dtype, (k, n)), m.const(dtype, (n,)) if m.chance(40) else None)
    shape = m.ints(m.pick([-1, n], [-1, n, 1, 1], [-1, n, 1], [-1, 2, n // 2], [n, -1], [1, n, -1]))
    y = m(ops.FlattenOp, y, axis=m.pick(-1, 1)) if m.chance(30) else m(ops.ReshapeOp, y, shape)
    normalised(m, y)


def convolution(m):
    layout, dtype, groups = m.pick(ND, NCHW, NHWC), m.pick(*FLOATS), m.pick(1, 1, 2)
    axes, inputs, outputs = layout.axes(4), m.between(1, 2), groups * m.between(1, 2)
    dims = {"N": m.dim(), "C": groups * inputs, "H": m.pick(4, m.dim()), "W": m.pick(3, outputs)}
    x = m.input(dtype, [dims[axis] for axis in axes], layout)
    if m.chance(40):
        x = pad(m, x, None if m.chance(10) else [axes.index("H"), axes.index("W")])

    def spatial(*options):
        return [m.pick(*options) if axis in "HW" else 1 for axis in axes]

    own = m.pick(ND, NCHW, HWCN, NHWC)
    kernel = {"N": outputs, "C": inputs, "H": m.between(1, 2), "W": m.between(1, 2)}
    filter = m.const(dtype, [kernel[axis] for axis in own.axes(4)], layout=own)
    for _ in range(m.pick(1, 1, 1, 2)):
        bias = m.parameter(dtype, (outputs,)) if m.chance(50) else None
        values = {"strides": spatial(1, 1, 2), "dilations": spatial(1, 1, 1, 2), "groups": groups}
        y = m(ops.Conv2DOp, x, filter, bias, pads=[m.between(0, 1) for _ in "tblr"], **values)
        y = per_channel(m, y, axes.index("C") - 4)
    if m.chance(20):
        kind = m.pick(ops.MaxPoolV3Op, ops.AvgPoolV2Op)
        m(kind, y, ksize=spatial(1, 2), strides=spatial(1, 2), ceil_mode=m.chance(50))


def any_convolution(m):
    """In one to three dimensions, and transposed or not."""
    rank, dtype, groups = m.between(1, 3), m.pick(*FLOATS), m.pick(1, 2)
    inputs, outputs, is_transposed = m.between(1, 2), m.between(1, 2), m.chance(50)
    x = m.input(dtype, [m.pick(1, m.dim()), groups * inputs, *[2] * (rank - 1), m.pick(3, m.dim())])
    if m.chance(40):
        x = pad(m, x, range(2, rank + 2))
    channels = (groups * inputs, outputs) if is_transposed else (groups * outputs, inputs)
    filter = m.const(dtype, [*channels, *(m.between(1, 2) for _ in range(rank))])
    bias = m.parameter(dtype, (groups * outputs,)) if m.chance(50) else None
    values = {"groups": groups, "strides": [1, 1, *(m.pick(1, 2) for _ in range(rank))]}
    if is_transposed:
        kind = getattr(ops, f"Conv{rank}DTransposeOp")
        y = m(kind, m.graph.ints([0] * (rank + 2)), x, filter, bias, **values)
    else:
        mode = m.pick("NOTSET", "SAME_UPPER", "SAME_LOWER")
        y = m(getattr(ops, f"Conv{rank}DOp"), x, filter, bias, auto_pad=mode, **values)
    per_channel(m, y, -1 - rank)


def product(m):
    x = original = m.value((*FLOATS, I32), (2, 3, 4), (ND,))
    shape, flags = m.shape(x), (m.chance(15), m.chance(30))
    is_flattened = len(shape) > 2 and m.chance(40)
    if is_flattened:
        x = m(ops.FlattenOp, x, axis=-1)
    elif m.chance(40):
        x = transpose(m, x, [*range(len(shape) - 2), len(shape) - 1, len(shape) - 2])
    k, n = m.shape(x)[-2 if flags[0] else -1], m.between(1, 4)
    is_swapped = m.chance(25)
    weights = m.parameter(m.dtype(x), (n, k) if flags[1] != is_swapped else (k, n))
    weights = transpose(m, weights, [1, 0]) if is_swapped else weights
    kind = ops.MatMulV2Op if len(m.shape(x)) == 2 and not m.chance(20) else ops.BatchMatMulV2Op
    bias = m.parameter(m.dtype(x), (n,)) if m.chance(30) else None
    y = m(kind, x, weights, bias, **dict(zip(kind.FLAGS, flags)))
    if is_flattened and not flags[0]:
        rows = m(ops.ShapeOp, original, end=-1, to=I64)
        y = m(ops.ReshapeOp, y, m(ops.ConcatDOp, rows, m.graph.ints([n]), concat_dim=0))
    if m.dtype(y).is_float:
        per_channel(m, y, -1)


def about(m, value, x):
    """A formula's constant, and now and then one that is slightly or plainly wrong."""
    return m.number(value * (m.pick(1.001, 1.03, 2, -1) if m.chance(5) else 1), x)


def scaled(m, x, factor):
    if m.chance(8):
        x, factor = m(ops.NegOp, x), -factor
    if m.chance(40):
        return m(ops.RealDivOp, x, about(m, 1 / factor, x))
    return commuted(m, ops.MulOp, x, about(m, factor, x))


def power(m, x, exponent):
    if m.chance(50):
        return m(ops.PowOp, x, m.number(exponent + m.chance(8), x))
    square = m(ops.MulOp, x, x)
    return square if exponent == 2 else commuted(m, ops.MulOp, square, x)


def over_root(m, x, variance):
    variance = commuted(m, ops.AddOp, variance, m.number(m.pick(1e-5, 1e-3, 1e-12), variance))
    spelling = m.between(0, 3)
    if spelling == 0:
        return m(ops.RealDivOp, x, m(ops.SqrtOp, variance))
    if spelling == 1:
        return commuted(m, ops.MulOp, x, m(ops.RsqrtOp, variance))
    if spelling == 2:
        return m(ops.MulOp, x, m(ops.ReciprocalOp, m(ops.SqrtOp, variance)))
    return m(ops.MulOp, x, m(ops.PowOp, variance, m.number(-0.5, variance)))


def norm(m):
    x = m.value(FLOATS, (2, 3, 1))
    x = m(ops.AddOp, x, m.pick(m(ops.NegOp, m(ops.AbsOp, x)), m.partner(x))) if m.chance(35) else x
    dtype, shape = m.dtype(x), m.shape(x)
    count = min(m.pick(1, 1, 1, 2), len(shape))
    if m.chance(15):
        gamma, beta = (m.parameter(dtype, shape[-count:]) for _ in "gb")
        if m.chance(50):
            return m(ops.RmsNormOp, x, gamma)
        return m(ops.LayerNormOp, x, gamma, beta, begin_norm_axis=-count, begin_params_axis=-count)

    def mean(y):
        axes = m.axes(len(shape)) if m.chance(5) else range(-count, 0)
        return m(ops.ReduceMeanOp, y, m.ints(axes), keep_dims=not m.chance(3))

    y = m(ops.CastOp, x, to=m.pick(F32, F32, F16, F64)) if m.chance(25) else x
    is_centred = m.chance(55)
    y = m(ops.SubOp, y, mean(y)) if is_centred else y
    y = over_root(m, y, mean(power(m, y, 2)))
    y = y if m.dtype(y) is dtype else m(ops.CastOp, y, to=dtype)
    for kind in (ops.MulOp, ops.AddOp)[: 1 + is_centred]:
        if not m.chance(20):
            other = m.partner(y) if m.chance(15) else m.parameter(dtype, shape[-count:])
            y = commuted(m, kind, y, other)


def keras_norm(m):
    """x * factor + (beta - mean * factor)"""
    x = m.value(FLOATS, (2, 3))
    dtype, size, axes = m.dtype(x), m.shape(x)[-1:], m.ints([-1])
    mean = m(ops.ReduceMeanOp, x, axes, keep_dims=True)
    variance = m(ops.ReduceMeanOp, power(m, m(ops.SubOp, x, mean), 2), axes, keep_dims=True)
    factor = m(ops.RsqrtOp, m(ops.AddOp, variance, m.number(1e-3, variance)))
    factor = m(ops.MulOp, factor, m.parameter(dtype, size)) if m.chance(70) else factor
    if m.chance(40):
        shift = m(ops.SubOp, m.parameter(dtype, size), m(ops.MulOp, mean, factor))
    else:
        shift = m(ops.MulOp, mean if m.chance(8) else m(ops.NegOp, mean), factor)
        shift = commuted(m, ops.AddOp, shift, m.parameter(dtype, size)) if m.chance(60) else shift
    commuted(m, ops.AddOp, m(ops.MulOp, x, factor), shift)


def activation(m):
    x, form = m.value(FLOATS), m.between(0, 3)
    inner = m.partner(x) if m.chance(5) else x
    if form == 0:
        inner = scaled(m, inner, m.pick(1.702, 1.702, 1, -2)) if m.chance(70) else inner
        return commuted(m, ops.MulOp, x, m(ops.SigmoidOp, inner))
    if form == 1:
        shifted = commuted(m, ops.AddOp, x, about(m, 3, x))
        gate = m(ops.ClipByValueOp, shifted, m.number(0, x), about(m, 6, x))
        return scaled(m, commuted(m, ops.MulOp, inner, gate) if m.chance(40) else gate, 1 / 6)
    is_erfc = form == 2 and m.chance(30)
    if form == 2:
        curve = m(ops.ErfOp, scaled(m, inner, math.sqrt(0.5) * (-1 if is_erfc else 1)))
    else:
        cubic = commuted(m, ops.AddOp, inner, scaled(m, power(m, x, 3), 0.044715))
        curve = m(ops.TanhOp, scaled(m, cubic, math.sqrt(2 / math.pi)))
    one = about(m, 1, x)
    gate = m(ops.SubOp, one, curve) if is_erfc else commuted(m, ops.AddOp, curve, one)
    a, b = m.shuffled([x, gate])
    if m.chance(50):
        return scaled(m, m(ops.MulOp, a, b), 0.5)
    return m(ops.MulOp, scaled(m, a, 0.5), b)


def _affine(m, y, shape):
    for kind in (ops.MulOp, ops.AddOp):
        y = commuted(m, kind, y, m.parameter(m.dtype(y), shape)) if m.chance(70) else y


def group_norm(m):
    groups = m.between(1, 3)
    shape = [2, groups * 2, 3, 2]
    x = m.input(m.pick(*FLOATS), shape)
    y = m(ops.ReshapeOp, x, m.ints([1 if m.chance(10) else 0, groups, -1]))
    y = m(ops.InstanceNormOp, y, *(m.parameter(m.dtype(x), [groups]) for _ in "gb"), epsilon=1e-3)
    _affine(
        m, m(ops.ReshapeOp, y, m.ints(shape)), m.pick([groups * 2, 1, 1], [groups * 2, 1, 1], [2])
    )


def mish(m):
    x = m.value(FLOATS)
    inner = m.partner(x) if m.chance(10) else x
    commuted(m, ops.MulOp, x, m(ops.TanhOp, m(ops.SoftplusOp, inner)))

"""Motifs for CANN's passes on convolution and pooling."""

import numpy as np

from ascend_dialect import ops
from ascend_dialect.dtypes import F16, F32, I8, I32, I64
from ascend_dialect.formats import HWCN, NCHW, ND, NHWC
from ascend_dialect.ops.quantization import pack_scales
from graph_layers import per_channel
from graph_maker import FLOATS


def shaped(layout, n, c, h, w):
    return [dict(zip("NCHW", (n, c, h, w)))[axis] for axis in layout.axes(4)]


def formats(m):
    """For an image and its filter."""
    return m.pick((ND, ND), (NHWC, HWCN), (NCHW, NCHW), (NCHW, HWCN))


def steps(m, layout, *options):
    return shaped(layout, 1, 1, m.pick(*options), m.pick(*options))


def depthwise(m):
    (layout, own), dtype, multiplier = formats(m), m.pick(*FLOATS), m.between(1, 2)
    x = m.input(dtype, shaped(layout, m.dim(), 2, 3, 3), layout)
    n, c = m.pick((multiplier, 2), (2 * multiplier, 1))
    filter = m.const(dtype, shaped(own, n, c, 2, m.between(1, 2)), layout=own)
    y = m(ops.DepthwiseConv2DOp, x, filter, groups=2, strides=steps(m, layout, 1, 2))
    per_channel(m, y, layout.axes(4).index("C") - 4)


def deformable(m):
    (layout, own), dtype, groups = formats(m), m.pick(F32, F16), m.between(1, 2)
    x = m.input(dtype, shaped(layout, 1, 2, 3, 3), layout)
    offsets = m.input(dtype, shaped(layout, 1, 6 * groups, 2, 3), layout)
    filter = m.const(dtype, shaped(own, 2, 2, 2, 1), layout=own)
    y = m(ops.DeformableConv2DOp, x, filter, offsets, deformable_groups=groups)
    per_channel(m, y, layout.axes(4).index("C") - 4)


def max_pool(m):
    layout, dtype = m.pick(ND, NHWC), m.pick(*FLOATS)
    x = m.input(dtype, shaped(layout, m.dim(), 2, 4, 3), layout)
    kind = m.pick(ops.MaxPoolOp, ops.MaxPoolWithArgmaxV1Op, ops.MaxPoolWithArgmaxV2Op)
    order = NHWC if kind is ops.MaxPoolWithArgmaxV1Op else layout
    values = {"ksize": steps(m, order, 2, 3), "strides": steps(m, order, 1, 2)}
    if kind is ops.MaxPoolOp:
        m(kind, x, auto_pad=m.pick("NOTSET", "SAME_UPPER"), **values)
    else:
        more = {"ceil_mode": m.chance(50), "dtype": m.pick(None, I64), "pads": [1, 1, 0, 0]}
        m(kind, x, result_count=m.between(1, 2), **values, **more)


def split_convolutions(m):
    (layout, own), dtype, groups = formats(m), m.pick(F32, F16), m.between(1, 2)
    x, axis = m.input(dtype, shaped(layout, m.dim(), 4, 3, 3), layout), layout.axes(4).index("C")
    pieces = m(ops.SplitVDOp, x, size_splits=[2, 2], split_dim=m.signed(axis, 4)).owner.results
    ys = []
    for piece in pieces[:: -1 if m.chance(15) else 1]:
        filter = m.const(dtype, shaped(own, 2, 2 // groups, 2, 1), layout=own)
        pads = [0, 1, 0, 0] if m.chance(10) else [1, 0, 0, 0]
        ys.append(m(ops.Conv2DOp, piece, filter, groups=groups, pads=pads))
    m(ops.ConcatOp, m.graph.scalar(m.signed(axis, 4), I32), *ys)


def sibling_convolutions(m):
    (layout, own), dtype = formats(m), m.pick(F32, F16)
    x = m.input(dtype, shaped(layout, 1, 2, 3, 3), layout)
    for count in m.pick((6, 10), (8, 8, 16), (8, 4)):
        filter = m.const(dtype, shaped(own, count, 2, 2, 1), layout=own)
        pads = [0, 1, 0, 0] if m.chance(10) else [1, 0, 0, 0]
        y = m(ops.ReluOp, m(ops.Conv2DOp, x, filter, m.const(dtype, (count,)), pads=pads))
        m(ops.Conv2DOp, y, m.const(dtype, (1, count, 1, 1)))


def _scaled(m, sums, axis):
    scales = pack_scales(m.numbers.uniform(-0.02, 0.1, m.pick(2, 1)))
    kind, values = ops.AscendDequantOp, {"to": m.pick(F16, F16, F16, F32)}
    if m.chance(30):
        kind, values, scales = ops.AscendRequantOp, {}, scales | np.uint64(m.pick(0, 500) << 37)
    y = m(kind, sums, m.graph.const(scales), axis=axis, relu_flag=m.chance(20), **values)
    if m.chance(50):
        m(ops.ReluOp, y)


def quantised_convolution(m):
    rank, zero_point = m.between(1, 3), m.pick(0, -3)
    x = m.input(F16, [m.dim(), 2, *[2] * rank])
    x = m(ops.AscendQuantOp, x, scale=20, offset=zero_point)
    x = m(ops.UnsqueezeOp, x, axes=[2]) if rank == 1 else x
    kind, spatial = (ops.Conv3DOp, 3) if rank == 3 else (ops.Conv2DOp, 2)
    filter, bias = m.const(I8, (2, 2, *[1] * (spatial - 1), 2)), m.const(I32, (2,))
    pads = [0] * (2 * spatial - 1) + [1]
    y = m(kind, x, filter, bias if m.chance(50) else None, to=I32, zero_point=zero_point, pads=pads)
    y = m(ops.SqueezeOp, y, axis=[2]) if rank == 1 else y
    for _ in range(m.pick(1, 1, 1, 2, 3)):
        _scaled(m, y, 1)


def rectified_convolution(m):
    (layout, own), dtype = formats(m), m.pick(F16, F16, F32)
    x = m.input(dtype, shaped(layout, m.dim(), 2, 3, 3), layout)
    y = m(ops.Conv2DOp, x, m.const(dtype, shaped(own, 2, 2, 2, 1), layout=own))
    for _ in range(m.between(1, 2)):
        m(m.pick(ops.ReluOp, ops.ReluOp, ops.NegOp), y)


def cann_convolution(m):
    m.pick(depthwise, deformable, max_pool, max_pool, split_convolutions, sibling_convolutions)(m)


def post_cube(m):
    m.pick(rectified_convolution, *[quantised_convolution] * 4)(m)

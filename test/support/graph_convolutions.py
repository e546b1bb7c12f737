"""Motifs for CANN's passes on convolution and pooling."""

from ascend_dialect import ops
from ascend_dialect.dtypes import F16, F32, I32, I64
from ascend_dialect.formats import HWCN, NCHW, ND, NHWC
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


def cann_convolution(m):
    m.pick(depthwise, deformable, max_pool, max_pool, split_convolutions, sibling_convolutions)(m)

"""Random graphs, made of motifs: small groups of ops that a fusion matches, or nearly does."""

from contextlib import suppress

import numpy as np
from xdsl.utils.exceptions import VerifyException

from ascend_dialect import ops
from ascend_dialect.dtypes import BF16, F16, F32, F64, I8, I32, I64
from ascend_dialect.formats import HWCN, NCHW, ND, NHWC, Layout, permutation
from graph_attention import attention, onnx_attention, scaled_queries, turned_in_a_batch
from graph_control import axes_as_operands, branch, loop, recurrent
from graph_convolutions import cann_convolution, post_cube
from graph_gates import (
    gated,
    group_norm_and_silu,
    mask_by_indices,
    narrow_projections,
    onnx_rotation,
    rotation,
    scaled_rms_norm,
)
from graph_indexing import indexing
from graph_layers import (
    activation,
    any_convolution,
    batch_norm,
    classifier,
    convolution,
    group_norm,
    keras_norm,
    mish,
    norm,
    product,
)
from graph_maker import FLOATS, USUAL, Maker, Unfit
from graph_product_forms import product_forms
from graph_quantized import quantized_convolution, quantized_product
from graph_quantized_kernels import quantized_kernels
from graph_spellings import (
    flax_norm,
    hard_swish,
    norm_and_affine,
    scaled_scores,
    shape_in_floats,
    sibling_products,
)
from graph_steps import (
    FORMATS,
    FRACTAL_Z,
    NC1HWC0,
    NUMBERS,
    REDUCTIONS,
    binary,
    cast,
    concat,
    convert,
    cut,
    pad,
    reduction,
    size_of,
    softmax,
    split,
    ternary,
    transpose,
    unary,
    view,
)


def conversion_tree(m):
    tree = [m.value(ranks=(4,), layouts=(NCHW, NHWC, ND)) if m.chance(75) else m.value()]
    for _ in range(m.between(2, 6)):
        x = m.pick(*tree) if m.chance(25) else tree[-1]
        tree.append(m.pick(unary, view)(m, x) if m.chance(10) else convert(m, x))


def blocked_input(m):
    x = m.input(m.pick(F16, F32), [m.pick(1, 2), m.pick(3, 17), 2, 2], m.pick(*FORMATS))
    convert(m, m.pick(convert, unary, binary, reduction)(m, x))


def casts_around_moves(m):
    x = m.value((F16, BF16, F32, I8, I32), (4, 4, 2, 3))
    y = m(ops.CastOp, x, to=m.pick(F32, F64, F32, I64, F16))
    for _ in range(m.between(1, 3)):
        if len(m.shape(y)) == 4 and m.chance(30):
            y = m(ops.TransDataOp, y, to=m.pick(*FORMATS))
        else:
            y = view(m, y) if m.chance(50) else transpose(m, y, m.shuffled(range(len(m.shape(y)))))
    m(ops.CastOp, y, to=m.dtype(x))


def transpose_into_blocks(m):
    source, middle = m.shuffled((HWCN, NCHW, NHWC))[:2]
    x = m.value((F16, F32), (4,), (source,))
    x = transpose(m, x, permutation(source.format, middle.format), middle)
    blocked = Layout(m.pick("FRACTAL_Z", "NC1HWC0"), middle.format, 16)
    m(ops.TransDataOp, x, to=m.pick(blocked, blocked, source, *FORMATS))


def casts_into_one_format(m):
    x = m.value((F16, F32), (4,), (NCHW, NHWC))
    layout = m.pick(NC1HWC0, NC1HWC0, FRACTAL_Z, *FORMATS)
    for _ in range(m.between(2, 3)):
        m(ops.TransDataOp, cast(m, x) if m.chance(70) else x, to=layout)


def means(m):
    x, keep_dims = m.value((*FLOATS, I32)), m.chance(50)
    if m.chance(25):
        x, keep_dims = m(ops.GlobalAveragePoolOp, x), True
    for _ in range(m.between(1, 3)):
        kind = ops.ReduceMeanWithCastOp if m.chance(15) else ops.ReduceMeanOp
        x = reduction(m, x, kind, keep_dims != m.chance(10))


def axes_put_back(m):
    x = m.value(NUMBERS, (2, 3, 4, 1))
    axes = m.axes(len(m.shape(x))) or [0]
    y = m(m.pick(*REDUCTIONS), x, m.ints(axes), keep_dims=False)
    if m.chance(25):
        return view(m, y)
    m(ops.UnsqueezeOp, y, axes=[m.axis(len(m.shape(x))) for _ in axes] if m.chance(15) else axes)


def histogram(m):
    low, high = m.pick((0, 0), (-1, 2), (0, 3), (0.1, 200), (1, 1), (-128, 127), (-3e9, 1e5))
    values = {"bins": m.between(1, 5), "to": m.pick(F32, I32, I32, I64)}
    m(
        ops.HistogramOp,
        m.value((F32, F16, I32, I8) if m.chance(70) else NUMBERS),
        min=low,
        max=high,
        **values,
    )


def float_status(m):
    x = m.value(FLOATS)
    x = m(ops.CastOp, x, to=m.pick(F32, *FLOATS)) if m.chance(50) else x
    rank = len(m.shape(x))
    axes = m.ints(m.pick([], range(rank), range(-rank, 0), m.axes(rank)))
    every = m(ops.ReduceAllOp, m(ops.IsFiniteOp, x), axes, keep_dims=m.chance(30))
    flag = m(ops.CastOp, every, to=F16 if m.chance(10) else F32)
    y = m(ops.SubOp, m.number(2 if m.chance(10) else 1, flag), flag)
    if m.chance(50):
        m(ops.ReshapeOp, y, m.ints([1] * m.between(0, 2)))


def slices(m):
    x = m.value()
    for _ in range(m.between(1, 3)):
        x = cut(m, x)


def transposes(m):
    x = m.value(ranks=(2, 3, 4), layouts=(ND,))
    perm = m.shuffled(range(len(m.shape(x))))
    if m.chance(25):
        transpose(m, m.pick(x, m(ops.NegOp, x)), perm)
    x = transpose(m, x, perm)
    moves = (unary, binary, binary, ternary, cast, reduction, concat, split, cut, pad, softmax)
    for _ in range(m.between(0, 3)):
        with suppress(VerifyException, Unfit):
            x = m.pick(*moves)(m, x)
    if len(m.shape(x)) == len(perm) and not m.chance(10):
        transpose(m, x, m.shuffled(perm) if m.chance(20) else np.argsort(perm))


def views(m):
    x = m.value()
    for _ in range(m.between(1, 3)):
        x = view(m, x)


def shape_arithmetic(m):
    x = m.value(ranks=(2, 1, 3, 4))
    size = size_of(m, x, m.axis(len(m.shape(x))))
    for _ in range(m.between(0, 2)):
        other = m.graph.ints([m.pick(1, 2)]) if m.chance(60) else size_of(m, x, 0)
        kind = m.pick(ops.AddOp, ops.MulOp, ops.RealDivOp, ops.MaximumOp, ops.FloorModOp)
        size = m(kind, size, other)
    zero, one = (m.graph.ints([n]) for n in (0, 1))
    use = m.between(0, 5)
    if use == 0:
        m(ops.RangeOp, zero, size, m.pick(one, m.graph.ints([2])))
    elif use == 1:
        binary(m, m(ops.FillOp, m(ops.ShapeOp, x, to=I64), m.number(1, x)))
    elif use == 2:
        m(ops.ExpandOp, m.pick(x, m.partner(x)), m(ops.ShapeOp, x, to=m.pick(I64, I32)))
    elif use == 3:
        table = m.pick(x, m.const(F32, (4,)))
        m(ops.ShapeOp, m(ops.StridedSliceV2Op, table, zero, size, zero, one), to=I64)
    elif use == 4:
        m(ops.SelectV2Op, m(ops.EqualOp, size, m.graph.ints([m.pick(-1, 0, 1)])), one, size)
    else:
        cast(m, cast(m, size))


def gather(m):
    x = m.parameter(m.pick(*FLOATS), (m.between(1, 4), 3))
    kind = m.pick(ops.GatherV2Op, ops.GatherElementsOp, ops.GatherNdOp)
    index = m.input(I64, (m.dim(), 1)) if m.chance(70) else m.graph.const(np.zeros((2, 1), "i4"))
    m(kind, x, index, *([m.graph.scalar(m.axis(2), I64)] if kind is ops.GatherV2Op else []))


def constant_expression(m):
    x = m.const(m.pick(*USUAL), [m.between(1, 3) for _ in range(m.pick(2, 4, 1))])
    for _ in range(m.between(1, 3)):
        x = m.pick(unary, binary, convert, view, cut, reduction, concat, split, pad)(m, x)


def twin(m):
    op = m.pick(*(x.owner for x in m.values[-5:] if isinstance(x.owner, ops.TypedOp)))
    m.graph.insert(copy := op.clone())
    m.values += copy.results


WEIGHTS = {
    1: (
        *(shape_in_floats, ternary, concat, blocked_input, gather, recurrent, axes_as_operands),
        *(quantized_convolution, quantized_product),
    ),
    2: (
        *(onnx_attention, scaled_queries, turned_in_a_batch),
        *(onnx_rotation, group_norm_and_silu, narrow_projections, mask_by_indices, scaled_rms_norm),
        *(reduction, histogram, float_status, slices, constant_expression, twin),
        *(casts_around_moves, transpose_into_blocks, casts_into_one_format, batch_norm, classifier),
        *(any_convolution, branch, loop, sibling_products, scaled_scores),
    ),
    3: (unary, binary, means, shape_arithmetic, keras_norm, axes_put_back),
    4: (group_norm, mish, flax_norm, hard_swish, norm_and_affine),
    6: (attention, product_forms, rotation, gated),
    5: (post_cube, indexing, quantized_kernels, views, convolution, product),
    7: (cann_convolution, conversion_tree, transposes, norm, activation),
}
MOTIFS = [motif for weight, motifs in WEIGHTS.items() for motif in motifs * weight]


def random_graph(random, motifs=MOTIFS):
    """A module, from a `random.Random`."""
    m = Maker(random)
    for _ in range(m.pick(1, 1, 1, 2, 2, 3)):
        with suppress(VerifyException, Unfit):
            m.pick(*motifs)(m)
    if m.has_edges and m.values:
        m.marker(m.values[-1])
    return m.finish()

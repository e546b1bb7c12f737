"""One random op of each family, on a given value or else on one that the maker picks."""

import math

import numpy as np

from ascend_dialect import ops
from ascend_dialect.dtypes import BOOL, DTYPES, F16, F32, I32, I64
from ascend_dialect.formats import HWCN, NCHW, ND, NHWC, Layout, permutation
from graph_maker import FLOATS, USUAL, Unfit

NUMBERS = tuple(dtype for dtype in USUAL if dtype is not BOOL)
NC1HWC0, FRACTAL_Z = Layout("NC1HWC0", "NCHW", 16), Layout("FRACTAL_Z", "NCHW", 16)
FORMATS = (
    *(NCHW, NHWC, NC1HWC0) * 3,
    *(ND, HWCN, Layout("NC1HWC0", "NHWC", 16), Layout("NC1HWC0", "NCHW", 32)),
    *(FRACTAL_Z, Layout("FRACTAL_NZ", "ND", 16)),
)


def _kinds(base):
    kinds = (getattr(ops, name) for name in ops.__all__)
    return [kind for kind in kinds if issubclass(kind, base) and "name" in vars(kind)]


UNARY, BINARY, REDUCTIONS = map(_kinds, (ops.UnaryOp, ops.BinaryOp, ops.ReductionOp))
ARITHMETIC = (ops.AddOp, ops.MulOp, ops.SubOp, ops.RealDivOp)


def commuted(m, kind, a, b):
    return m(kind, b, a) if m.chance(40) else m(kind, a, b)


def transpose(m, x, perm, to=ND):
    kind = m.pick(ops.TransposeDOp, ops.TransposeOp, ops.PermuteOp)
    if kind is ops.TransposeOp:
        return m(kind, x, m.ints(perm), to=to)
    name = m.pick("perm", "order") if kind is ops.PermuteOp else "perm"
    return m(kind, x, to=to, **{name: perm})


def unary(m, x=None):
    return m(m.pick(ops.ReluOp, ops.IdentityOp, ops.NegOp, *UNARY), x or m.value(FLOATS))


def binary(m, x=None):
    x = x or m.value()
    logical = (ops.LogicalAndOp, ops.LogicalOrOp, ops.EqualOp)
    kind = m.pick(*logical) if m.dtype(x) is BOOL else m.pick(*ARITHMETIC * 4, *BINARY)
    is_risky = m.dtype(x).is_int and kind in (ops.RealDivOp, ops.FloorModOp, ops.PowOp)
    return m(kind, x, m.number(m.pick(1, 2), x)) if is_risky else commuted(m, kind, x, m.partner(x))


def ternary(m, x=None):
    x = x or m.value(NUMBERS)
    if m.chance(50):
        return m(ops.ClipByValueOp, x, m.partner(x), m.partner(x))
    condition = m.const(BOOL, ()) if m.chance(40) else m(ops.LessOp, x, m.partner(x))
    return m(ops.SelectV2Op, condition, x, m.partner(x))


def cast(m, x):
    if m.chance(8):
        return m(ops.CastLikeOp, x, m.pick(*m.values))
    earlier = [m.dtype(y) for y in m.values[-4:]]
    return m(ops.CastOp, x, to=m.pick(*earlier * 6, F16, F32, F16, F32, *DTYPES))


def convert(m, x):
    t = m.tensor(x)
    if t.rank != 4 or m.chance(45):
        return cast(m, x)
    if t.layout in (NCHW, NHWC) and m.chance(25):
        to = NHWC if t.layout == NCHW else NCHW
        return transpose(m, x, permutation(t.layout.format, to.format), to)
    return m(ops.TransDataOp, x, to=m.pick(*FORMATS))


def reduction(m, x=None, kind=None, keep_dims=None):
    x, kind = x or m.value(NUMBERS), kind or m.pick(*REDUCTIONS)
    values = {"keep_dims": m.chance(50) if keep_dims is None else keep_dims}
    if kind is not ops.ReduceAllOp:
        values["noop_with_empty_axes"] = m.chance(60)
    if kind is ops.ReduceMeanWithCastOp:
        values["dtype"] = m.pick(None, *FLOATS, I32)
    return m(kind, x, m.ints(m.axes(len(m.shape(x)))), **values)


def concat(m, x=None):
    x = x or m.value()
    twins = [y for y in m.values[-8:] if m.tensor(y)[:3] == m.tensor(x)[:3]]
    axis, others = m.axis(len(m.shape(x))), [m.pick(x, *twins) for _ in range(m.between(0, 2))]
    if m.chance(30):
        shape = list(m.shape(x))
        shape[axis] = m.pick(0, 1, 2)
        others.append(m.parameter(m.dtype(x), shape))
    return m(ops.ConcatDOp, *m.shuffled([x, *others]), concat_dim=axis)


def split(m, x):
    axis = m.axis(len(m.shape(x)))
    if not isinstance(size := m.shape(x)[axis], int):
        raise Unfit
    cut = m.between(0, size)
    return m(ops.SplitVDOp, x, size_splits=m.pick([cut, size - cut], [size]), split_dim=axis)


def cut(m, x):
    axes = m.axes(len(m.shape(x)))
    bounds = [
        m.pick((0, 2**31 - 1, 1), (1, 9, 1), (0, -1, 1), (-1, -9, -1), (0, 9, 2), (0, 2, 1))
        if m.chance(70)
        else (m.between(-4, 4), m.between(-4, 4), m.pick(1, -1, 2, -2))
        for _ in axes
    ]
    begin, end, strides = (m.graph.ints(each[i] for each in bounds) for i in range(3))
    return m(ops.StridedSliceV2Op, x, begin, end, m.graph.ints(axes), strides)


def pad(m, x, axes=None):
    shape, is_contiguous = m.shape(x), m.chance(50)
    can_crop = all(isinstance(dim, int) and dim > 2 for dim in shape)
    pairs = [
        [m.pick(0, 1, 0, 2, -can_crop) if axes is None or axis in axes else 0 for _ in "ab"]
        for axis in range(len(shape))
    ]
    amounts = np.array(pairs, int).reshape(-1, 2).ravel("C" if is_contiguous else "F")
    mode = m.pick("edge", "reflect") if m.chance(15) and 0 not in shape else "constant"
    fill = m.number(m.pick(0, 1, -0.0), x) if m.chance(30) else None
    return m(ops.PadV3Op, x, m.ints(amounts), fill, mode=mode, paddings_contiguous=is_contiguous)


def softmax(m, x):
    return m(ops.SoftmaxV2Op, x, axes=m.axes(len(m.shape(x))))


def size_of(m, x, axis):
    """One dimension as a list, in one of the ways that exporters spell it."""
    axis %= len(m.shape(x))
    if m.chance(30):
        return m(ops.ShapeOp, x, start=axis, end=axis + 1, to=I64)
    shape, zero = m(ops.ShapeOp, x, to=I64), m.graph.scalar(0, I64)
    if m.chance(50):
        return m(ops.GatherV2Op, shape, m.ints([axis]), zero)
    return m(ops.UnsqueezeOp, m(ops.GatherV2Op, shape, m.graph.scalar(axis, I64), zero), axes=[0])


def reshape(m, x):
    shape, groups = m.shape(x), []
    for axis in m.shuffled(range(len(shape))) if m.chance(20) else range(len(shape)):
        if not groups or m.chance(65):
            groups += [[], []] if m.chance(10) else [[]]
        groups[-1].append(axis)
    free, entries = m.between(0, 2 * len(groups)), []
    for index, group in enumerate(groups):
        size = math.prod(shape[axis] for axis in group)
        if index == free or (group == [index] and m.chance(25)):
            entries.append(-1 if index == free else 0)
        elif not group or (isinstance(size, int) and not m.chance(10)):
            entries.append(size)
        else:
            first, *rest = (size_of(m, x, axis) for axis in group)
            for each in rest:
                first = m(ops.MulOp, first, each)
            entries.append(first)
    if all(isinstance(entry, int) for entry in entries):
        wanted = m.ints(entries)
    else:
        lists = [m.graph.ints([each]) if isinstance(each, int) else each for each in entries]
        wanted = m(ops.ConcatDOp, *lists, concat_dim=0)
    allowzero = 0 not in entries and m.chance(30)
    to = m.pick(ND, ND, NCHW) if len(entries) == 4 else ND
    return m(ops.ReshapeOp, x, wanted, allowzero=allowzero, to=to)


def view(m, x):
    shape = m.shape(x)
    kind = m.pick(ops.ReshapeOp, ops.ReshapeOp, ops.UnsqueezeOp, ops.SqueezeOp, ops.FlattenOp)
    if kind is ops.UnsqueezeOp:
        return m(kind, x, axes=[m.axis(len(shape) + 1)])
    if kind is ops.SqueezeOp and 1 in shape:
        return m(kind, x, axis=m.pick([m.signed(shape.index(1), len(shape))], []))
    if kind is ops.FlattenOp:
        return m(kind, x, axis=m.between(-len(shape), len(shape)))
    return reshape(m, x)

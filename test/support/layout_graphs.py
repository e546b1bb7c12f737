"""Random graphs in which the choice of formats matters: cube ops among ops that may follow them."""

import numpy as np

from ascend_dialect import GraphBuilder, ops
from ascend_dialect.dtypes import F16, F32
from ascend_dialect.formats import NCHW, ND, NHWC
from ascend_dialect.ir.tensors import tensor_of

SIZES = (3, 16, 1, 20, 32)
UNARY = (ops.ReluOp, ops.SigmoidOp, ops.CosOp, ops.TanhOp, ops.NegOp, ops.AbsOp)
BINARY = (ops.AddOp, ops.MulOp, ops.SubOp, ops.MaximumOp)


class _Maker:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.g = GraphBuilder()
        self.values = []

    def pick(self, *options):
        return options[self.random.integers(len(options))]

    def weight(self, like, *shape, low=-0.4, layout=ND):
        array = self.random.uniform(low, 0.4, shape).astype(tensor_of(like).dtype.numpy)
        return self.g.const(array, layout)

    def channel_axis(self, x):
        x = tensor_of(x)
        return x.layout.axes(4).index("C") if x.rank == 4 else x.rank - 1

    def channels(self, x):
        return tensor_of(x).shape[self.channel_axis(x)]

    def partner(self, x, ignoring=()):
        def key(value):
            dtype, shape, layout, _ = tensor_of(value)
            return dtype, layout, [n for axis, n in enumerate(shape) if axis not in ignoring]

        return self.pick(*(y for y in self.values if key(y) == key(x)))

    def cube(self, x):
        c = self.channels(x)
        n = self.pick(c, self.pick(*SIZES))
        bias = self.pick(None, self.weight(x, n))
        if tensor_of(x).rank == 4:
            groups = self.pick(1, 1, c) if n == c else 1
            filter = self.weight(x, n, c // groups, 1, 1, layout=self.pick(ND, NCHW))
            return ops.Conv2DOp(x, filter, bias, groups=groups)
        return ops.BatchMatMulV2Op(x, self.weight(x, c, n), bias)

    def second_cube(self, x):
        """Pooling, or a product of two run-time values."""
        if tensor_of(x).rank == 4:
            ksize = [1, 1, 1, 1]
            ksize[tensor_of(x).layout.axes(4).index("H")] = 2
            kind = self.pick(ops.MaxPoolV3Op, ops.AvgPoolV2Op)
            return kind(x, ksize=ksize, pads=[1, 0, 0, 0])
        if self.pick(True, False):
            return ops.BatchMatMulV2Op(x, self.partner(x, [1]), adj_x2=True)
        return ops.BatchMatMulV2Op(x, self.partner(x, [2]), adj_x1=True)

    def unary(self, x):
        return self.pick(*UNARY)(x)

    def binary(self, x):
        return self.pick(*BINARY)(x, self.partner(x))

    def with_weight(self, x):
        shape = [self.pick(1, n) for n in tensor_of(x).shape][self.pick(0, 1, 9) :]
        return self.pick(*BINARY, ops.RealDivOp)(x, self.weight(x, *shape, low=0.3))

    def gate(self, x):
        axes = self.g.ints(self.pick([2], [1], [1, 2], [-1], [-2, -1]))
        self.values.append(mean := self.g(ops.ReduceMeanOp(x, axes, keep_dims=True)))
        return ops.MulOp(x, mean)

    def concat(self, x):
        axis = self.pick(self.channel_axis(x), 1, 2)
        return ops.ConcatDOp(x, self.partner(x, [axis]), concat_dim=axis)

    def norm(self, x):
        if tensor_of(x).rank != 4:
            return ops.SoftmaxV2Op(x, axes=[-1])
        vectors = (self.weight(x, self.channels(x), low=low) for low in (-1, -1, -1, 0.2))
        return ops.BNInferOp(x, *vectors, epsilon=self.pick(1e-3, 0.0))

    def cast(self, x):
        return ops.CastOp(x, to=F16 if tensor_of(x).dtype is F32 else F32)

    def wait(self, x):
        return ops.DependOp(x, self.pick(*self.values))


def random_graph(seed, size):
    """A graph of about `size` ops, on images or on matrices, and inputs for it."""
    m = _Maker(seed)
    shape, layout = m.pick(
        ((1, m.pick(*SIZES), 2, 3), m.pick(ND, NCHW)),
        ((2, 2, 3, m.pick(*SIZES)), NHWC),
        ((2, m.pick(*SIZES), m.pick(*SIZES)), ND),
    )
    dtype = m.pick(F16, F32)
    m.values.append(m.g.input("x", dtype, shape, layout))
    kinds = (
        *(m.cube, m.cube, m.cube, m.second_cube, m.unary, m.unary, m.binary, m.binary),
        *(m.with_weight, m.with_weight, m.gate, m.concat, m.norm, m.cast, m.wait),
    )
    for _ in range(size):
        m.values.append(m.g(m.pick(*kinds)(m.pick(m.values[-1], m.pick(*m.values[-4:])))))
    results = [y for y in m.values[1:] if y.first_use is None or m.random.random() < 0.1]
    module = m.g.finish(**{f"y{index}": y for index, y in enumerate(results)})
    return module, [m.random.uniform(-1, 1, shape).astype(dtype.numpy)]

"""The means to build a random, valid graph. What it builds is in `graph_motifs`."""

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.utils.exceptions import VerifyException

from ascend_dialect import GraphBuilder, ops
from ascend_dialect.dtypes import BF16, BOOL, DTYPES, F16, F32, F64, I8, I32, I64, UI8
from ascend_dialect.formats import NCHW, ND, NHWC
from ascend_dialect.ir.names import Port
from ascend_dialect.ir.tensors import tensor_of

FLOATS = (F32, F32, F32, F16, F16, BF16, F64)
USUAL = (*FLOATS, *FLOATS, I8, UI8, I32, I64, BOOL, *DTYPES)
MAX_ELEMENTS = 4000


class Unfit(Exception):
    """This motif cannot go on. What it has built so far stays."""


def run_marker(op, arrays):
    """The evaluator for markers, which give their operand back."""
    return arrays[:1]


class Maker:
    """Every choice comes from `random`, and the first option is the simplest."""

    def __init__(self, random):
        self.random = random
        self.graph = GraphBuilder()
        self.tensor = self.graph.tensor
        self.values = []
        self.numbers = np.random.default_rng(self.between(0, 255))
        self.is_dynamic = self.chance(35)
        self.has_edges = self.chance(20)
        self.markers = 0

    def between(self, low, high):
        return self.random.randint(low, high)

    def chance(self, percent):
        return self.between(0, 99) >= 100 - percent

    def pick(self, *options):
        if not options:
            raise Unfit
        return options[self.between(0, len(options) - 1)]

    def shuffled(self, items):
        items = list(items)
        return [items.pop(self.between(0, len(items) - 1)) for _ in range(len(items))]

    def signed(self, axis, rank):
        return axis - rank if self.chance(30) else axis

    def axis(self, rank):
        return self.signed(self.pick(*range(rank)), rank)

    def axes(self, rank):
        chosen = self.shuffled(range(rank))[: self.between(0, rank)]
        return [self.signed(axis, rank) for axis in chosen]

    def dim(self):
        if self.is_dynamic and self.chance(40):
            return self.pick("n", "m", "n", "?")
        return 0 if self.chance(2) else self.pick(2, 3, 1, 4, 2, 3, 1, 5)

    def input(self, dtype, shape, layout=ND):
        x = self.graph.input(f"x{len(self.graph.block.args)}", dtype, shape, layout)
        self.values.append(x)
        return self.marker(x) if self.has_edges and self.chance(50) else x

    def value(self, dtypes=USUAL, ranks=(2, 3, 4, 1, 4, 3, 0, 5), layouts=None):
        """A value that exists already, most often the latest, or else a new input."""
        fitting = [
            x
            for x in self.values[-12:]
            if (t := self.tensor(x)).dtype in dtypes
            and t.rank in ranks
            and (t.layout in layouts if layouts else not t.layout.is_blocked)
        ]
        if fitting and not self.chance(10):
            return self.pick(*fitting) if self.chance(35) else fitting[-1]
        shape = [self.dim() for _ in range(self.pick(*ranks))]
        named = (ND, ND, ND, NCHW, NHWC) if len(shape) == 4 else (ND,)
        return self.input(self.pick(*dtypes), shape, self.pick(*(layouts or named)))

    def shape(self, x):
        if (shape := self.tensor(x).shape) is None:
            raise Unfit
        return shape

    def dtype(self, x):
        return tensor_of(x).dtype

    def const(self, dtype, shape, low=-2, high=2, layout=ND):
        array = self.numbers.uniform(low, high, shape)
        array = array > 0 if dtype is BOOL else array if dtype.is_float else np.abs(array) * 3 + 1
        return self.graph.const(np.asarray(array).astype(dtype.numpy), layout)

    def number(self, value, like):
        shape = self.pick((), (), (), (1,)) if self.shape(like) else ()
        with np.errstate(all="ignore"):
            return self.graph.const(np.full(shape, value).astype(self.dtype(like).numpy))

    def ints(self, values):
        return self.graph.ints(values, self.pick(I64, I64, I32))

    def parameter(self, dtype, shape, low=-2, high=2):
        """Usually a constant."""
        if all(isinstance(dim, int) for dim in shape) and (low > 0 or not self.chance(10)):
            return self.const(dtype, shape, low, high)
        return self.input(dtype, self.named(shape))

    def named(self, shape):
        names = {
            dim: name
            for port, x in zip(self.graph._inputs, self.graph.block.args)
            for dim, name in zip(self.shape(x), port.dims)
        }
        if not all(isinstance(dim, int) or names.get(dim) for dim in shape):
            raise Unfit
        return [dim if isinstance(dim, int) else names[dim] for dim in shape]

    def partner(self, x):
        """A value that broadcasts against x."""
        t = self.tensor(x)
        twins = [y for y in self.values[-12:] if self.tensor(y)[:3] == t[:3]]
        if twins and self.chance(45):
            return self.pick(*twins)
        if t.layout.is_blocked or self.chance(25):
            return self.number(self.pick(2, 1, 0, -0.0, 0.5, -1), x)
        shape = [dim if isinstance(dim, int) and self.chance(60) else 1 for dim in self.shape(x)]
        shape = [2, *shape] if self.chance(4) else shape[self.between(0, len(shape)) :]
        return self.parameter(t.dtype, shape)

    def marker(self, x):
        """An op that no fusion may touch, so that what comes before it can be told afterwards."""
        self.markers += 1
        op = ops.OpaqueOp([x], [x.type], op_type=f"Marker{self.markers}", domain="test")
        self.graph.insert(op)
        self.tensor.record(op.results[0], self.tensor(x)._replace(elements=None))
        self.values.append(op.results[0])
        return op.results[0]

    def ordered(self, x):
        after = [self.pick(*self.values[-8:]) for _ in range(self.between(1, 2))]
        after = [self.marker(each) if self.chance(50) else each for each in after]
        self.values.append(y := self.graph(ops.DependOp(x, *dict.fromkeys(after))))
        return y

    def __call__(self, kind, *operands, **values):
        """Add an op, and return its first result."""
        if self.has_edges and self.chance(20):
            at = self.pick(*(i for i, x in enumerate(operands) if x is not None))
            operands = (*operands[:at], self.ordered(operands[at]), *operands[at + 1 :])
        op = kind(*operands, **values)
        try:
            results = op.infer_results([self.tensor(x) for x in op.operands])
            if any(isinstance(y.size, int) and y.size > MAX_ELEMENTS for y in results):
                raise Unfit
        except (VerifyException, Unfit):
            op.drop_all_references()
            raise
        self.graph(op)
        self.values += op.results
        return op.results[0]

    def _blur(self, op):
        """Declare less of a result's type than is known, as a sloppy exporter does."""
        t = tensor_of(op.results[0])
        is_read = all(isinstance(use.operation, ops.TypedOp) for use in op.results[0].uses)
        if t.layout == ND and t.shape and is_read and len(op.results) == 1:
            shape = None if self.chance(30) else [self.pick(None, dim) for dim in t.shape]
            if not isinstance(op, ops.FloatStatusOp):
                exact = op.result_types
                op.retype([t.with_shape(shape).type])
                try:
                    for use in op.results[0].uses:
                        use.operation.verify_()
                except VerifyException:  # Some ops need ranks, or static sizes.
                    op.retype(exact)

    def finish(self):
        block = self.graph.block
        typed = [op for op in block.ops if isinstance(op, ops.TypedOp)]
        if typed and self.chance(8):
            self._blur(self.pick(*typed))
        made = [y for op in block.ops if not isinstance(op, ops.ConstOp) for y in op.results]
        results = [y for y in made if self.chance(3) != (y.first_use is None)] or made[-1:]
        ports = [Port(f"y{index}") for index in range(len(results))]
        return ModuleOp([self.graph.function(results, ports)])

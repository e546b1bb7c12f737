"""Motifs with branches, loops and recurrent ops, and with operands where properties could be."""

from xdsl.ir import Block

from ascend_dialect import ops
from ascend_dialect.dtypes import BOOL, F16, F32, I64
from ascend_dialect.ir.tensors import Tensor
from graph_maker import FLOATS


def _condition(m):
    return m.input(BOOL, ()) if m.chance(50) else m.graph.scalar(m.pick(0, 1), BOOL)


def _fill(m, block, values, first=()):
    """End `block` with each value, as it is or after one op."""
    kinds = [m.pick(ops.NegOp, ops.AbsOp, None) for _ in values]
    made = [kind and kind(x) for kind, x in zip(kinds, values)]
    block.add_ops(op for op in made if op)
    block.add_op(ops.YieldOp(*first, *(op.y if op else x for op, x in zip(made, values))))
    return block


def _add(m, op):
    m.graph(op)
    m.values += op.results
    m(ops.ReluOp, m.pick(*op.results))


def branch(m):
    values = [m.value(FLOATS) for _ in range(m.between(1, 2))]
    _add(m, ops.IfOp([_condition(m)], [_fill(m, Block(), values) for _ in range(2)]))


def loop(m):
    values = [m.value(FLOATS) for _ in range(m.between(1, 2))]
    counters = [Tensor(dtype, ()).type for dtype in (I64, BOOL)]
    body = Block(arg_types=[*counters, *(x.type for x in values)])
    _fill(m, body, body.args[2:], first=body.args[1:2])
    _add(m, ops.LoopOp([m.graph.scalar(m.pick(0, 1, 3), I64), _condition(m), *values], [body]))


def recurrent(m):
    dtype, batch = m.pick(F32, F16), m.between(1, 2)
    kind, gates = m.pick((ops.CommonGRUOp, 3), (ops.CommonLSTMOp, 4))
    x = m.input(dtype, [m.between(1, 3), batch, 2])
    w, r = (m.parameter(dtype, (1, 2 * gates, 2)) for _ in range(2))
    state = m(ops.FillOp, m.ints([1, batch, 2]), m.graph.scalar(m.pick(0, 0, -0.0, 1), dtype))
    m(kind, x, w, r, None, None, state)


def axes_as_operands(m):
    x = m.value()
    rank = len(m.shape(x))
    if m.chance(50):
        m(ops.SplitOp, m.graph.scalar(m.axis(rank), I64), x, num_split=m.between(1, 2))
    else:
        axes = m.ints([m.axis(rank + 1)])
        m(ops.SqueezeV3Op, m(ops.UnsqueezeV3Op, x, axes), axes)

"""Motifs for CANN's passes on gathers, searches and scatters."""

from ascend_dialect import ops
from ascend_dialect.dtypes import F16, F32, I32, I64
from ascend_dialect.formats import ND
from graph_steps import NUMBERS


def _table(m, least_rank=1):
    shape = [m.between(1, 4) for _ in range(m.between(least_rank, 3))]
    return m.input(m.pick(F32, F16, I32, I64), shape)


def searches(m):
    x = m.value(NUMBERS, (2, 1, 3), (ND,))
    boundaries = sorted(m.shuffled((-1, 0, 2, 0.1, 30, 2**24))[: m.between(1, 3)])
    m(ops.BucketizeOp, x, boundaries=boundaries, right=m.chance(50), to=m.pick(I32, I64))
    m(ops.WhereOp, x)
    m(ops.GatherOp, _table(m), m.input(I32, [m.dim()]))


def scatters(m):
    x, count = _table(m), m.between(1, 3)
    rows, updates = m.input(I32, [count]), m.input(m.dtype(x), [count, *m.shape(x)[1:]])
    for kind in m.shuffled((ops.InplaceAddOp, ops.InplaceSubOp, ops.InplaceUpdateOp))[:2]:
        x = m(kind, x, rows, updates)
    m(ops.TensorScatterUpdateOp, x, m.input(I64, [count, 1]), updates, reduction="add")


def subscripts(m):
    x, shape = _table(m), [m.dim() for _ in range(m.between(1, 2))]
    mask = m.shuffled([1, *(m.between(0, 1) for _ in m.shape(x)[1:])])
    indices = [m.input(I64, shape[m.chance(15) :]) for _ in range(sum(mask))]
    value = m(ops.NegOp, m(ops.IndexByTensorOp, x, *indices, indices_mask=mask))
    mask = m.graph.ints(mask)
    put = ops.IndexPutV2Op(x, value, mask, mask, *indices, accumulate=m.chance(50))
    m.values.append(m.graph(put))


def indexing(m):
    m.pick(searches, scatters, subscripts)(m)

"""Mean + Mean against numpy, for every pair of axis sets up to rank 4."""

from itertools import product

import numpy as np
import pytest

from ascend_dialect import GraphBuilder, ops
from ascend_dialect.dtypes import F64
from ascend_passes import fuse
from ascend_tools.numerics import run


def axis_lists(rank):
    """Each axis is absent, or counted from the front, or from the back."""
    spellings = [([], [axis], [axis - rank]) for axis in range(rank)]
    return [[axis for entry in choice for axis in entry] for choice in product(*spellings)]


def reductions(rank):
    """(axes, noop_with_empty_axes, what numpy calls that)"""
    return [(axes, True, tuple(axes)) for axes in axis_lists(rank)] + [([], False, None)]


@pytest.mark.parametrize("keep_dims", [False, True])
@pytest.mark.parametrize("rank", [0, 1, 2, 3, pytest.param(4, marks=pytest.mark.slow)])
def test_every_pair_of_axis_sets(rank, keep_dims):
    array = np.random.default_rng(0).standard_normal((2, 3, 4, 5)[:rank])
    graph = GraphBuilder()
    x, lists = graph.input("x", F64, array.shape), {}

    def mean(value, axes, noop):
        if (key := tuple(axes)) not in lists:
            lists[key] = graph.ints(axes)
        flags = {"keep_dims": keep_dims, "noop_with_empty_axes": noop}
        return graph(ops.ReduceMeanOp(value, lists[key], **flags))

    results, expected = {}, {}
    for a, a_noop, a_numpy in reductions(rank):
        inner, middle = mean(x, a, a_noop), array.mean(a_numpy, keepdims=keep_dims)
        for b, b_noop, b_numpy in reductions(middle.ndim):
            name = f"{a_numpy} then {b_numpy}"
            results[name] = mean(inner, b, b_noop)
            expected[name] = middle.mean(b_numpy, keepdims=keep_dims)
    module = graph.finish(**results)
    log = fuse(module, "950", only=["FuseMeanWithMeanPass"])
    assert log.count().total() == (len(results) if rank >= 2 else 0)
    for name, actual in run(module, {"x": array}).items():
        assert actual.shape == expected[name].shape, name
        assert np.abs(actual - expected[name]).max() < 1e-14, name

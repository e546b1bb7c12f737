"""Symbolic reasoning is sound: whatever it concludes holds for every concrete size."""

import itertools
import math
import random

import numpy as np
import pytest
from xdsl.utils.exceptions import VerifyException

from ascend_dialect import GraphBuilder, ops, verify
from ascend_dialect.analysis.facts import Facts
from ascend_dialect.dtypes import F32, I64
from ascend_dialect.ir.dims import (
    Sym,
    broadcast,
    ceil_div,
    clamp,
    differ,
    exact_quotient,
    floor_div,
    is_size,
    normal_axes,
    symbol,
)
from ascend_dialect.ir.graph import main_function
from ascend_dialect.ir.input_shapes import fix_input_shapes
from ascend_dialect.ir.tensors import Tensor

A, B = symbol("a"), symbol("b")
SIZES = [{"a": a, "b": b} for a, b in itertools.product((0, 1, 2, 3, 7), repeat=2)]


def value(dim, sizes):
    """`dim` for these sizes, or None if it depends on a size without a name."""
    if not isinstance(dim, Sym):
        return dim
    total = 0
    for monomial, factor in dim.terms.items():
        for atom, power in monomial:
            if isinstance(atom, tuple):
                size = value(atom.size, sizes)
                size = None if size is None else min(size, atom.limit)
            else:
                size = sizes.get(atom)
            if size is None:
                return None
            factor *= size**power
        total += factor
    return total


def expression(rng, depth=3):
    """A random polynomial, as a function that takes symbols and integers alike."""
    if depth == 0 or rng.random() < 0.2:
        constant = rng.randrange(-2, 7)
        return rng.choice([lambda a, b: a, lambda a, b: b, lambda a, b: constant])
    left, right = expression(rng, depth - 1), expression(rng, depth - 1)
    combine = rng.choice([lambda x, y: x + y, lambda x, y: x - y, lambda x, y: x * y])
    return lambda a, b: combine(left(a, b), right(a, b))


def test_arithmetic_agrees_with_integers():
    rng, quotients = random.Random(0), 0
    for _ in range(1200):
        f, g, divisor = expression(rng), expression(rng, 1), rng.randrange(1, 5)
        x, y = f(A, B), g(A, B)
        quotient, low, high = exact_quotient(x, y), floor_div(x, divisor), ceil_div(x, divisor)
        quotients += isinstance(quotient, Sym)
        for sizes in SIZES:
            i, j = f(**sizes), g(**sizes)
            assert value(x, sizes) == i
            assert i >= 0 or not is_size(x)
            assert i != j or not differ(x, y)
            assert i == j or x != y
            assert quotient is None or value(quotient, sizes) * j == i
            assert value(low, sizes) in (None, i // divisor)
            assert value(high, sizes) in (None, math.ceil(i / divisor))
    assert quotients > 10


def test_what_can_be_proved():
    assert (A + B) * (A - B) == A * A - B * B
    assert A + 3 - A == 3
    assert exact_quotient(A * B * 768, B * 64) == A * 12
    assert exact_quotient(A * 3, 2) is None
    assert symbol() != symbol()
    assert not differ(A, B)


def test_broadcasting_agrees_with_numpy():
    dims = [0, 1, 2, A, B, A + 1, A * B, clamp(A, 2), clamp(A, 1), clamp(B, 3)]
    for x, y in itertools.product(dims, repeat=2):
        try:
            (result,) = broadcast((x,), (y,))
        except VerifyException:
            assert {x, y} == {0, 2}
            continue
        for sizes in SIZES:
            i, j = value(x, sizes), value(y, sizes)
            if None not in (i, j) and (i == j or 1 in (i, j)):
                assert value(result, sizes) in (None, np.broadcast_shapes(i, j)[0])


def test_axes():
    assert normal_axes([-1, 0], 3) == (2, 0)
    for axes in ([3], [-4], [2, -1]):
        with pytest.raises(VerifyException):
            normal_axes(axes, 3)


def dimension(build, x, axis):
    return build(ops.ShapeOp(x, to=I64, start=axis, end=axis + 1))


def step(rng, build, x):
    """A random op on x, and what it does to an array."""
    rank = build.tensor(x).rank
    axis, other, n = rng.randrange(rank), rng.randrange(rank), rng.randrange(1, 4)
    begin, end = rng.choice([0, 0, 1, -2]), rng.choice([2, -1, 2**31 - 1])

    def cut(x, begin, end, stride):
        lists = build.ints([begin]), end, build.ints([axis]), build.ints([stride])
        return ops.StridedSliceV2Op(x, *lists)

    def along(index):
        return (slice(None),) * axis + (index,)

    def reshaped():
        parts = dimension(build, x, axis), build.ints([-1])
        return ops.ReshapeOp(x, build(ops.ConcatDOp(*parts, concat_dim=0)))

    def table():
        rows = build.const(np.zeros((4,) * rank, np.float32))
        return cut(rows, 0, dimension(build, x, other), 1)

    def counted():
        limit = build(ops.SubOp(dimension(build, x, axis), build.ints([begin])))
        return ops.RangeOp(build.ints([0]), limit, build.ints([n]))

    perm = rng.sample(range(rank), rank)
    return rng.choice(
        [
            (lambda: ops.TransposeDOp(x, perm=perm), lambda a: a.transpose(perm)),
            (lambda: ops.ConcatDOp(x, x, concat_dim=axis), lambda a: np.concatenate([a, a], axis)),
            (lambda: ops.UnsqueezeOp(x, axes=[axis]), lambda a: np.expand_dims(a, axis)),
            (lambda: ops.PadV3Op(x, build.ints([n, 0] * rank)), lambda a: np.pad(a, (n, 0))),
            (lambda: cut(x, begin, build.ints([end]), n), lambda a: a[along(slice(begin, end, n))]),
            (
                lambda: cut(x, 0, dimension(build, x, other), 1),
                lambda a: a[along(slice(a.shape[other]))],
            ),
            (table, lambda a: np.zeros((4,) * rank)[along(slice(a.shape[other]))]),
            (reshaped, lambda a: a.reshape(a.shape[axis], -1)),
            (counted, lambda a: np.arange(0, a.shape[axis] - begin, n)),
            (
                lambda: ops.AddOp(x, build(ops.TransposeDOp(x, perm=perm))),
                lambda a: a + a.transpose(perm),
            ),
            (
                lambda: ops.FlattenOp(x, axis=axis),
                lambda a: a.reshape(math.prod(a.shape[:axis]), -1),
            ),
            (
                lambda: ops.ReduceSumOp(x, build.ints([axis]), keep_dims=True),
                lambda a: a.sum(axis, keepdims=True),
            ),
        ]
    )


def test_the_facts_of_random_graphs_hold_for_concrete_sizes():
    rng, symbolic = random.Random(1), 0
    for _ in range(250):
        build = GraphBuilder()
        x, steps = build.input("x", F32, ["a", "b", 3]), []
        for _ in range(4):
            make, compute = step(rng, build, x)
            try:
                x = build(make())
            except VerifyException:
                continue
            steps.append((x, compute))
        verify(build.finish(y=x))
        facts = Facts()
        for sizes in SIZES:
            array = np.zeros((sizes["a"], sizes["b"], 3))
            for result, compute in steps:
                try:
                    array = compute(array)
                except ValueError:  # The graph does not run on these sizes.
                    break
                for dim, size in zip(facts(result).shape, array.shape, strict=True):
                    assert value(dim, sizes) in (None, size), (result.owner, sizes)
                    symbolic += isinstance(dim, Sym) and value(dim, sizes) is not None
    assert symbolic > 5000


@pytest.mark.parametrize(
    "name, same", [("batch", True), ("批", True), ("?", False), ("None", False), ("-1", False)]
)
def test_only_a_real_name_makes_two_sizes_equal(name, same):
    build = GraphBuilder()
    x, y = build.input("x", F32, [name]), build.input("y", F32, [name])
    build.finish(x=x)
    facts = Facts()
    assert (facts(x).shape == facts(y).shape) == same


def test_a_fixed_size_reaches_every_input_of_its_name_and_the_result():
    build = GraphBuilder()
    x, y = build.input("x", F32, ["n", 2]), build.input("y", F32, ["n", "m"])
    module = build.finish(z=build(ops.ConcatDOp(x, y, concat_dim=0)))
    fix_input_shapes(module, {"x": [3, None]})
    expected = "(tensor<3x2xf32>, tensor<3x?xf32>) -> tensor<6x2xf32>"
    assert str(main_function(module).function_type) == expected


def test_facts_do_not_recurse_with_depth():
    build = GraphBuilder()
    x = build.input("x", F32, ["n"])
    for _ in range(3000):
        x = build(ops.ReluOp(x))
    build.finish(y=x)
    assert Facts()(x).shape == (symbol("n"),)


def test_sizes_are_not_followed_through_float_arithmetic():
    g = GraphBuilder()
    sizes = g(ops.CastOp(g(ops.ShapeOp(g.input("x", F32, [4, 9]), to=I64)), to=F32))
    root = ops.SqrtOp(sizes)
    root.retype([Tensor(F32, None).type])
    assert Facts()(root.y) == Tensor(F32, (2,))

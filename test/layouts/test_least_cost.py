"""The cost of an assignment against two exhaustive searches, and past the time limit."""

from functools import cache
from itertools import combinations, product
from math import inf, prod

import numpy as np
import pytest

from ascend_dialect import AscendError, GraphBuilder, ops, verify
from ascend_dialect.dtypes import F16
from ascend_dialect.ir.graph import main_function
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.reference.execute import execute
from ascend_dialect.targets import target_named
from ascend_passes.layouts import assign_layouts, conversions_in
from ascend_passes.layouts.problem import Problem
from ascend_passes.precision import assign_precision
from layout_device import run_on_storage
from layout_graphs import random_graph


def assigned_cost(module, target, mode="origin"):
    assign_layouts(module, target_named(target), mode)
    return sum(conversion.bytes for conversion in conversions_in(module))


def two_format_graph(random):
    """Convolutions need NC1HWC0, softmax needs ND, and relu and add take either."""
    g = GraphBuilder()
    values = [g.input("x", F16, (1, 16, 2, 2))]
    for kind in random.choice(["conv", "softmax", "relu", "add"], 12, p=[0.25, 0.15, 0.3, 0.3]):
        x = values[random.integers(max(0, len(values) - 4), len(values))]
        if kind == "conv":
            shape = random.choice([3, 16, 40]), tensor_of(x).shape[1], 1, 1
            op = ops.Conv2DOp(x, g.const(np.ones(shape, np.float16)))
        elif kind == "add":
            partners = [y for y in values if y.type == x.type]
            op = ops.AddOp(x, partners[random.integers(len(partners))])
        else:
            op = ops.ReluOp(x) if kind == "relu" else ops.SoftmaxV2Op(x, axes=[1])
        values.append(g(op))
    return g.finish(**{f"y{i}": y for i, y in enumerate(values) if y.first_use is None}), values


def two_format_minimum(values):
    """From the rules alone, with none of the solver's code."""
    free = [x.owner for x in values if isinstance(x.owner, ops.ReluOp | ops.AddOp)]

    def total(blocked):
        def is_blocked(op):
            return isinstance(op, ops.Conv2DOp) or blocked.get(op, False)

        converted = (
            tensor_of(x).shape[1]
            for x in values
            if any(is_blocked(use.operation) != is_blocked(x.owner) for use in x.uses)
        )
        return sum((c + -(-c // 16) * 16) * 2 * 2 * F16.size for c in converted)

    return min(total(dict(zip(free, each))) for each in product([False, True], repeat=len(free)))


@pytest.mark.parametrize("seed", range(40))
def test_two_formats_against_brute_force(seed):
    module, values = two_format_graph(np.random.default_rng(seed))
    expected = two_format_minimum(values)
    assert assigned_cost(module, "910b") == expected


@cache
def cheapest_tree(value, start, goals):
    """The cheapest set of conversions that leads from one form to all of several."""
    free = [step for step, cost in value.steps.items() if not cost]

    def reaches(steps):
        seen = {start}
        while fresh := {step.result for step in steps if step.source in seen} - seen:
            seen |= fresh
        return goals <= seen

    paid = [step for step, cost in value.steps.items() if cost]
    best, cheapest = inf, sorted(map(value.steps.get, paid))
    for count in range(len(paid) + 1 if reaches(free + paid) else 0):
        if sum(cheapest[:count]) >= best:
            break
        for steps in combinations(paid, count):
            if (total := sum(map(value.steps.get, steps))) < best and reaches([*free, *steps]):
                best = total
    return best


def exhaustive_minimum(problem):
    """Over every combination of the ops' choices, with casts, paddings and several formats."""

    def total(chosen):
        own = sum(node.costs[node.choices.index(choice)] for node, choice in chosen.items())
        return own + sum(
            cheapest_tree(
                value,
                chosen[value.maker].outputs[value.index],
                frozenset(chosen[user].inputs[index] for user, index in value.uses),
            )
            for value in problem.values.values()
        )

    every = product(*(node.choices for node in problem.nodes))
    return min(total(dict(zip(problem.nodes, choices))) for choices in every)


@pytest.mark.parametrize("target, mode", [("310p", "fp16"), ("910b", "fp16"), ("910b", "origin")])
@pytest.mark.slow
def test_all_forms_against_brute_force(target, mode):
    searched = 0
    for seed in range(50):
        module, _ = random_graph(seed, size=6)
        lowered = module.clone()
        if mode == "fp16":
            assign_precision(lowered, target_named(target), before_layouts=True)
        problem = Problem(main_function(lowered), target_named(target))
        if 4 <= prod(len(node.choices) for node in problem.nodes) <= 300:
            expected = exhaustive_minimum(problem)
            assert assigned_cost(module, target, mode) == expected, seed
            searched += 1
    assert searched >= 20


def test_without_time_the_answer_is_valid_and_says_so():
    module, inputs = random_graph(21, size=30)
    expected, least = execute(main_function(module), inputs), assigned_cost(module.clone(), "310p")
    log = assign_layouts(module, target_named("310p"), time_limit=0)
    verify(module)
    assert not log.is_optimal
    assert any("there may be cheaper ones" in note for note in log.notes)
    assert sum(conversion.bytes for conversion in conversions_in(module)) >= least
    for actual, wanted in zip(run_on_storage(module, inputs), expected):
        np.testing.assert_allclose(actual, wanted, 0, 4e-3 * np.abs(wanted).max())


@pytest.mark.parametrize("limit", [-1, float("nan")])
def test_a_senseless_time_limit_is_refused(limit):
    with pytest.raises(AscendError, match="time limit"):
        assign_layouts(random_graph(0, size=1)[0], target_named("910b"), time_limit=limit)

"""Picking a choice for each op and routes for each value, so that conversions move the least.

As an integer program: a 0/1 variable for each choice and each step of a value. Every use draws one
unit of flow from the form that the value is made in to the form that the user wants, through open
steps only. A step is paid for once, however many flows pass.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import gcd, inf

import numpy as np

from ascend_passes.layouts.forms import Choice, Form, declared
from ascend_passes.layouts.kernels import values_of
from ascend_passes.layouts.problem import Node, Problem, Value, wanted
from ascend_passes.layouts.routes import Step, cheapest_routes, total_cost

_MAX_COEFFICIENT = 1e9
"""Beyond this HiGHS loses precision, so larger costs are scaled down."""


@dataclass
class Plan:
    choices: dict[Node, Choice]
    routes: dict[Value, dict[Form, tuple[Step, ...]]]
    """The steps to each form that the value is used in."""

    @staticmethod
    def of(choices: dict[Node, Choice], steps: Mapping[Value, Mapping[Step, int]]) -> Plan:
        """These choices, joined through the given steps or, for other values, the cheapest."""
        routes: dict[Value, dict[Form, tuple[Step, ...]]] = {}
        for node, choice in choices.items():
            for value, made in zip(node.outputs, choice.outputs):
                tree = cheapest_routes(made, steps.get(value, value.steps))
                forms = (choices[user].inputs[index] for user, index in value.uses)
                routes[value] = {form: tree[form] for form in forms if form is not None}
        return Plan(choices, routes)

    @property
    def cost(self) -> int:
        casts = sum(node.costs[node.choices.index(each)] for node, each in self.choices.items())
        return casts + sum(total_cost(r.values(), value.steps) for value, r in self.routes.items())


def _has_clean_channels(choice: Choice) -> bool:
    return all(not form.padding or form.padding[-1] == 0 for form in choice.outputs)


def greedy_choices(problem: Problem) -> dict[Node, Choice]:
    """For each op in turn, what is cheapest to reach from its operands as they come.

    It cannot see who will read a result, so it keeps zeros in the padding of channels.
    """
    chosen: dict[Node, Choice] = {}
    for node in problem.nodes:
        costs = dict(zip(node.choices, node.costs))
        costs = {each: cost for each, cost in costs.items() if _has_clean_channels(each)} or costs
        for index, x in enumerate(node.inputs if len(costs) > 1 else ()):
            if x is not None:
                tree = cheapest_routes(chosen[x.maker].outputs[x.index], x.steps)
                costs = {
                    choice: cost + total_cost([tree[form]], x.steps)
                    for choice, cost in costs.items()
                    if (form := choice.inputs[index]) is not None and form in tree
                }
        chosen[node] = min(costs, key=costs.__getitem__)
    return chosen


class _Program:
    """An integer program over variables from 0 to 1, built row by row."""

    def __init__(self) -> None:
        self.bytes: list[int] = []
        self.changes: list[bool] = []
        self.integral: list[bool] = []
        self.entries: list[tuple[int, int, int]] = []
        self.bounds: list[tuple[float, float]] = []

    def variable(self, bytes: int = 0, changes: bool = False, integral: bool = True) -> int:
        self.bytes.append(bytes)
        self.changes.append(changes)
        self.integral.append(integral)
        return len(self.bytes) - 1

    def require(self, terms: Iterable[tuple[int, int]], low: float, high: float) -> None:
        self.entries += [(factor, len(self.bounds), variable) for variable, factor in terms]
        self.bounds.append((low, high))

    def solve(self, time_limit: float) -> tuple[list[bool] | None, bool]:
        """The best solution found, and whether it is proven the best."""
        from scipy.optimize import Bounds, LinearConstraint, milp
        from scipy.sparse import csc_array

        # Among equally cheap answers, all changes together weigh less than one unit of cost.
        unit = max(gcd(*self.bytes), max(self.bytes) / _MAX_COEFFICIENT, 1)
        objective = np.array([cost / unit for cost in self.bytes])
        objective += np.array(self.changes) / (sum(self.changes) + 1)
        factors, rows, columns = np.array(self.entries, np.int32).T
        matrix = csc_array((factors, (rows, columns)), (len(self.bounds), len(self.bytes)))
        result = milp(
            objective,
            integrality=self.integral,
            bounds=Bounds(0, 1),
            constraints=LinearConstraint(matrix, *np.array(self.bounds).T),
            options={"time_limit": time_limit, "mip_rel_gap": 0},
        )
        return None if result.x is None else list(result.x > 0.5), result.status == 0


def _changes(node: Node, choice: Choice) -> bool:
    forms = zip(values_of(node.op), choice.forms)
    return any(form is not None and form.layout != declared(x).layout for x, form in forms)


def _add_flows(program: _Program, value: Value, picks: Mapping[Node, list[int]]) -> dict[Step, int]:
    """Tie a value's users to its maker, and return the variables that open its steps."""
    opened = {step: program.variable(cost, step.is_op) for step, cost in value.steps.items()}
    for user, index in value.uses:
        balance: dict[Form, list[tuple[int, int]]] = defaultdict(list)
        for form, pick in zip(value.made(), picks[value.maker]):
            balance[form].append((pick, 1))
        for form, pick in zip(wanted(user, index), picks[user]):
            balance[form].append((pick, -1))
        for step, flow in opened.items():
            if len(value.uses) > 1:
                flow = program.variable(integral=False)
                program.require([(opened[step], 1), (flow, -1)], 0, inf)
            balance[step.source].append((flow, -1))
            balance[step.result].append((flow, 1))
        for terms in balance.values():
            program.require(terms, 0, 0)
    return opened


def _is_settled(value: Value) -> bool:
    """Whether a value has one form to start from, and at most one other to reach."""
    made = set(value.made())
    asked = {form for use in value.uses for form in wanted(*use)}
    has_choice = any(len(set(wanted(*use))) > 1 for use in value.uses)
    return len(made) == 1 and not has_choice and len(asked - made) <= 1


def solve(problem: Problem, time_limit: float) -> tuple[Plan, bool]:
    """The cheapest plan found within `time_limit` seconds, and whether none is cheaper."""
    values = [value for value in problem.values.values() if not _is_settled(value)]
    if not values:
        return Plan.of(greedy_choices(problem), {}), True
    program = _Program()
    picks: dict[Node, list[int]] = {}
    for node in problem.nodes:
        options = zip(node.choices, node.costs)
        picks[node] = [program.variable(cost, _changes(node, each)) for each, cost in options]
        program.require([(pick, 1) for pick in picks[node]], 1, 1)
    opened = {value: _add_flows(program, value, picks) for value in values if value.uses}
    taken, is_optimal = program.solve(time_limit)
    plans: list[Plan] = []
    if taken is not None:
        choices = {
            node: next(choice for choice, pick in zip(node.choices, picks[node]) if taken[pick])
            for node in problem.nodes
        }
        steps = {
            value: {step: cost for step, cost in value.steps.items() if taken[variables[step]]}
            for value, variables in opened.items()
        }
        plans.append(Plan.of(choices, steps))
    if not is_optimal:
        plans.append(Plan.of(greedy_choices(problem), {}))
    return min(plans, key=lambda plan: plan.cost), is_optimal

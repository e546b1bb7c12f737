"""The conversions that lead from the forms that a value is made in to those that it is used in."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import count, permutations
from typing import NamedTuple

from ascend_dialect.formats import Layout
from ascend_dialect.targets import Target
from ascend_passes.layouts.forms import Form, bytes_moved


class Step(NamedTuple):
    """A cast, a trans_data or, between ND and NCHW, a reshape. Or no op, where a form serves."""

    source: Form
    result: Form

    @property
    def is_op(self) -> bool:
        return not self.source.serves(self.result)

    @property
    def is_cast(self) -> bool:
        return self.source.dtype is not self.result.dtype

    @property
    def is_trans_data(self) -> bool:
        a, b = self.source.layout, self.result.layout
        return a != b and (a.is_blocked or b.is_blocked)

    def cost(self, shape: tuple[int, ...]) -> int:
        return bytes_moved(shape, *self) if self.is_cast or self.is_trans_data else 0


@lru_cache(maxsize=1024)
def possible_steps(
    target: Target, made: tuple[Form, ...], wanted: tuple[Form, ...], origin: Layout
) -> Sequence[Step]:
    """Every step that a route from `made` to `wanted` could take.

    A value is cast once at most, so that no route rounds it on the way. A trans_data without a
    kernel is offered only if there is no way round it.
    """
    ends, dtype = (*made, *wanted), made[0].dtype
    dtypes = dict.fromkeys(form.dtype for form in ends)
    layouts = dict.fromkeys([origin, *(form.layout for form in ends)])
    # A cast keeps zeros, but may round any other number in the padding.
    after_casts = (
        Form(to, form.layout, tuple(0.0 if n == 0 else None for n in form.padding))
        for form in ends
        for to in dtypes
    )
    clean = (Form(to, layout) for to in dtypes for layout in layouts)
    steps: list[Step] = []
    slow: list[Step] = []
    for a, b in permutations(dict.fromkeys([*ends, *clean, *after_casts]), 2):
        step = Step(a, b)
        if step.is_cast:
            is_exact = all(n in (0, None) for n in a.padding)
            if a.dtype is dtype and is_exact and a._replace(dtype=b.dtype) == b:
                steps.append(step)
        elif not step.is_trans_data:
            if a.layout != b.layout or a.serves(b):
                steps.append(step)
        elif not b.padding:
            if target.has_trans_data(a.dtype, a.layout, b.layout):
                steps.append(step)
            elif not (a.layout.is_blocked and b.layout.is_blocked):
                slow.append(step)
    needed = {Form(form.dtype, form.layout) for form in wanted}
    free = dict.fromkeys(steps, 0)
    is_enough = all(needed <= cheapest_routes(form, free).keys() for form in made)
    return steps if is_enough else steps + slow


def cheapest_routes(start: Form, costs: Mapping[Step, int]) -> dict[Form, tuple[Step, ...]]:
    """A tree of routes to every form that can be reached: the fewest bytes, then the fewest ops."""
    routes: dict[Form, tuple[Step, ...]] = {}
    order = count()
    pending: list[tuple[int, int, int, Form, tuple[Step, ...]]] = [(0, 0, next(order), start, ())]
    while pending:
        total, length, _, form, route = heapq.heappop(pending)
        if form not in routes:
            routes[form] = route
            for step, cost in costs.items():
                if step.source == form and step.result not in routes:
                    key = total + cost, length + step.is_op, next(order)
                    heapq.heappush(pending, (*key, step.result, (*route, step)))
    return routes


def total_cost(routes: Iterable[Sequence[Step]], costs: Mapping[Step, int]) -> int:
    """The bytes that these routes move, with a step that they share counted once."""
    return sum(costs[step] for step in {step for route in routes for step in route})

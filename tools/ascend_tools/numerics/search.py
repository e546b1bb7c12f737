"""The search for random inputs on which a function runs."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice, product
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.analysis.facts import names_a_size
from ascend_dialect.dtypes import OPAQUE
from ascend_dialect.ir.names import input_ports
from ascend_dialect.ir.regions import inputs_of
from ascend_dialect.ir.tensors import stored_size, tensor_of
from ascend_dialect.reference.execute import Evaluator, ExecutionError, body_of
from ascend_dialect.reference.foreign import held_as
from ascend_tools.numerics import samples
from ascend_tools.numerics.compare import could_tell_more, is_all_nan
from ascend_tools.numerics.region import ops_between
from ascend_tools.numerics.trials import Runner, Trial, default_of, run_declared, run_trial

MAX_RANDOM_BYTES = 1 << 30
MAX_GUESSED = 1 << 22
"""The largest product of one input's dynamic sizes that is tried."""
MAX_ATTEMPTS = 300
MAX_SEARCH_BYTES = 8 << 30
"""The search gives up once its failed runs have read this much."""

_SIZES = ((2, 3, 5, 4, 7, 6), (3, 8, 2, 6, 4, 5), (1,))
"""For each trial, the first guesses at dynamic dimensions: unlike each other, and lastly all 1."""
_IMAGE_SIZES = (8, 16, 28, 32, 64, 96, 128, 224, 256, 299, 384, 512, 640)
_LONGER_SIZES = (16, 64, 256, 1024, 4096)
"""Tried where a result is empty, for as long as the inputs stay small."""
_MAX_LONGER_RUNS = 16
_MAX_FLAGS = 4
_SMALL = 4096
_RANKS = (2, 4, 3, 1, 5, 0)
_WEIGHING = (ops.SoftmaxV2Op, ops.AttentionOp, ops.AttentionKernelOp)

_Plan: TypeAlias = dict[Hashable, int]
"""The size of each dynamic dimension, and for each input its "rank", "style" and "draw"."""


class _Failure(NamedTuple):
    progress: int
    error: ExecutionError
    op: Operation | None
    shapes: list[tuple[int, ...]]


def _blanks(func: FuncOp, trial: Trial) -> int:
    return sum(map(could_tell_more, trial.results, body_of(func)[1]))


class _Search:
    """Guesses, runs, and changes whatever the op that failed suggests, while that gets further."""

    def __init__(
        self, func: FuncOp, seed: Sequence[int], evaluate: Evaluator | None, fallback: Runner | None
    ) -> None:
        self.func, self.seed, self.evaluate, self.fallback = func, seed, evaluate, fallback
        self.ports = input_ports(func)
        self.tensors = [held_as(argument) for argument in func.args]
        self.uses = [
            samples.steering_uses(argument) if tensor.dtype.is_int else []
            for argument, tensor in zip(func.args, self.tensors)
        ]
        self.has_tokens = any(samples.index_limit(uses) for uses in self.uses)
        self.attempts = self.bytes = 0

    def _is_mask(self, i: int) -> bool:
        """Other integers than 0 and 1 would leave each query one key, and the scores no effect."""
        if self.uses[i] or self.has_tokens:
            return not self.uses[i]
        softmaxes = (op for op in self.func.walk() if isinstance(op, _WEIGHING))
        return samples.is_used_as_mask(self.func.args[i]) and any(softmaxes)

    def _dims(self, i: int, plan: _Plan) -> list[Hashable]:
        """Input i's dimensions, with the plan's key in place of each dynamic one."""
        shape, names = self.tensors[i].shape, self.ports[i].dims
        dims = (None,) * plan.get(("rank", i), _RANKS[0]) if shape is None else shape
        return [
            dim if isinstance(dim, int) else ("size", name if names_a_size(name) else (i, axis))
            for axis, (dim, name) in enumerate(zip(dims, names or [""] * len(dims)))
        ]

    def _shapes(self, plan: _Plan, guesses: Sequence[int]) -> list[list[int]]:
        """Completes `plan` with guesses."""
        return [
            [
                dim
                if isinstance(dim, int)
                else plan.setdefault(dim, guesses[len(plan) % len(guesses)])
                for dim in self._dims(i, plan)
            ]
            for i in range(len(self.tensors))
        ]

    def _sample(self, i: int, shape: Sequence[int], plan: _Plan) -> Any:
        tensor = self.tensors[i]
        if (default := default_of(self.ports[i], tensor)) is not None:
            return default
        rng = np.random.default_rng([*self.seed, i, plan.get(("draw", i), 0)])
        if tensor.dtype.is_int:
            first = samples.INT_RANGES.index((0, 1)) if self._is_mask(i) else 0
            if any(use.operation.regions for use in self.func.args[i].uses):  # A count of trips.
                return samples.integers(tensor.dtype, shape, (), plan.get(("style", i), 1), rng)
            style = plan.get(("style", i), first)
            return samples.integers(tensor.dtype, shape, self.uses[i], style, rng)
        if tensor.dtype.is_float and ("positive", None) in plan:
            return samples.positive(tensor.dtype, shape, rng)
        return samples.moderate(tensor.dtype, shape, rng)

    def _attempt(self, plan: _Plan, guesses: Sequence[int]) -> Trial | _Failure:
        shapes = self._shapes(plan, guesses)
        size = sum(stored_size(x.with_shape(shape)) for x, shape in zip(self.tensors, shapes))
        if size > MAX_RANDOM_BYTES:
            limit = f"the limit for random inputs is {MAX_RANDOM_BYTES >> 30} GiB"
            return _Failure(-1, ExecutionError(f"the inputs take {size} bytes; {limit}"), None, [])
        inputs = [self._sample(i, shape, plan) for i, shape in enumerate(shapes)]
        progress, last, seen = 0, None, []

        def step(op: Operation, operands: Sequence[Any]) -> list[Any]:
            nonlocal progress, last, seen
            arrays = [x for x in operands if isinstance(x, np.ndarray)]
            progress, last, seen = progress + 1, op, [x.shape for x in arrays]
            self.bytes += sum(x.nbytes for x in arrays)
            return run_declared(op, operands, self.evaluate)

        self.attempts += 1
        try:
            return run_trial(self.func, inputs, step, self.fallback)
        except ExecutionError as error:
            return _Failure(progress, error, last, seen)

    def _suspects(self, op: Operation) -> list[int]:
        """The inputs that `op` depends on."""
        op = self.func.body.block.find_ancestor_op_in_block(op) or op
        above: set[SSAValue] = set(inputs_of(op))
        for each in ops_between((), inputs_of(op)):
            above.update(inputs_of(each))
        return [i for i, argument in enumerate(self.func.args) if argument in above]

    def _changes(self, plan: _Plan, failure: _Failure) -> Iterator[Mapping[Any, int]]:
        op = failure.op
        if not isinstance(op, ops.TypedOp) and not (isinstance(op, ops.OpaqueOp) and self.evaluate):
            return
        suspects = self._suspects(op)
        axes = {
            dim: axis
            for i in suspects
            for axis, dim in enumerate(self._dims(i, plan))
            if not isinstance(dim, int)
        }
        declared = [dim for y in op.results for dim in tensor_of(y).shape or ()]
        met = [dim for shape in failure.shapes for dim in shape]
        met = list(dict.fromkeys([*met, *(dim for dim in declared if isinstance(dim, int))]))
        first = {axis: plan[key] for key, axis in reversed(axes.items())}
        yield {key: first[axis] for key, axis in axes.items()}
        ints = [i for i in suspects if self.tensors[i].dtype.is_int]
        for style in range(1, len(samples.INT_RANGES)):
            yield from ({("style", i): style} for i in ints[:8])
            yield {("style", i): style for i in ints}
        resized: list[Mapping[Any, int]] = [
            *({key: n} for key in reversed(axes) if plan[key] in met for n in met if n > 1),
            *({("rank", i): n for i in suspects if self.tensors[i].shape is None} for n in _RANKS),
            *(dict.fromkeys(axes, size) for size in (*met, 1, 2, 4)),
            *({key: size for key, axis in axes.items() if axis > 0} for size in _IMAGE_SIZES),
        ]
        counts = [math.prod(shape) for shape in failure.shapes] + met
        for key in reversed(axes):
            ratios = {plan[key] * a / b for a in counts for b in counts if a and b}
            resized += [{key: int(n)} for n in (1, *sorted(ratios)) if n % 1 == 0 and n <= 4096]
        yield from self._small_first(plan, resized)
        for draw in range(1, 60):
            yield {("draw", i): draw for i in ints if self.uses[i]}

    def _volume(self, plan: _Plan) -> int:
        """The largest product of one input's dynamic sizes."""
        shapes = (self._dims(i, plan) for i in range(len(self.tensors)))
        return max((math.prod(plan.get(dim, 1) for dim in shape) for shape in shapes), default=1)

    def _small_first(
        self, plan: _Plan, changes: Sequence[Mapping[Any, int]]
    ) -> list[Mapping[Any, int]]:
        """Those that leave the inputs small keep their order, and the others follow by size."""
        small = max(_SMALL, self._volume(plan))
        allowed = [each for each in changes if 0 < self._volume({**plan, **each}) <= MAX_GUESSED]
        return sorted(allowed, key=lambda each: max(self._volume({**plan, **each}), small))

    def _longer(self, plan: _Plan) -> Iterator[_Plan]:
        """The plan with larger sizes: all together, and then each alone."""
        dims = (dim for i in range(len(self.tensors)) for dim in self._dims(i, plan))
        keys = list(dict.fromkeys(dim for dim in dims if not isinstance(dim, int)))
        groups = dict.fromkeys([tuple(keys), *((key,) for key in reversed(keys))] if keys else ())
        for size, group in product(_LONGER_SIZES, groups):
            if self._volume(longer := plan | dict.fromkeys(group, size)) <= 4 * _SMALL:
                yield longer

    def _most_telling(self, plan: _Plan, guesses: Sequence[int], best: Trial) -> Trial:
        """Roots and logarithms need positive inputs, and slices and windows long enough ones."""
        may_grow = guesses is _SIZES[0] and not any(map(is_all_nan, best.results))
        longer = islice(self._longer(plan), _MAX_LONGER_RUNS if may_grow else 0)
        for candidate in (plan | {("positive", None): 1}, *longer):
            if not (blanks := _blanks(self.func, best)):
                break
            trial = self._attempt(candidate, guesses)
            if isinstance(trial, Trial) and _blanks(self.func, trial) < blanks:
                best = trial
        return best

    def run(self, guesses: Sequence[int]) -> Trial:
        plan: _Plan = {}
        best = self._attempt(plan, guesses)
        tried = {frozenset(plan.items())}
        while isinstance(best, _Failure):
            for change in self._changes(plan, best):
                if self.attempts >= MAX_ATTEMPTS or self.bytes > MAX_SEARCH_BYTES:
                    raise best.error
                if (key := frozenset((candidate := {**plan, **change}).items())) not in tried:
                    tried.add(key)
                    result = self._attempt(candidate, guesses)
                    if isinstance(result, Trial) or result.progress > best.progress:
                        plan, best = candidate, result
                        break
            else:
                raise best.error
        return self._most_telling(plan, guesses, best)


def _other_branches(
    func: FuncOp, trial: Trial, evaluate: Evaluator | None, fallback: Runner | None
) -> Iterator[Trial]:
    """The trial again with each input that is one flag turned over, if there are regions."""
    flags = [i for i, x in enumerate(trial.inputs) if x.dtype == bool and x.size == 1]
    if flags and any(op.regions for op in func.body.ops):
        for flag in flags[:_MAX_FLAGS]:
            inputs = [np.asarray(~x) if i == flag else x for i, x in enumerate(trial.inputs)]
            with suppress(ExecutionError):
                yield run_trial(func, inputs, partial(run_declared, evaluate=evaluate), fallback)


def random_trials(
    func: FuncOp, seed: int, evaluate: Evaluator | None, fallback: Runner | None = None
) -> Iterator[Trial]:
    """Runs on seeded inputs: one, or with dynamic dimensions up to three of different sizes.

    Raises ExecutionError if there is none.
    """
    body_of(func)
    for port, argument in zip(input_ports(func), func.args):
        if held_as(argument).dtype is OPAQUE:
            raise ExecutionError(f"there are no random values for '{port.name}', a {argument.type}")
    is_static = all(held_as(argument).static_shape is not None for argument in func.args)
    seen: list[list[tuple[int, ...]]] = []
    for number, guesses in enumerate(_SIZES[:1] if is_static else _SIZES):
        try:
            trial = _Search(func, (seed, number), evaluate, fallback).run(guesses)
        except ExecutionError:
            if not seen:
                raise
            continue
        if (shapes := [array.shape for array in trial.inputs]) not in seen:
            seen.append(shapes)
            yield trial
            yield from _other_branches(func, trial, evaluate, fallback)

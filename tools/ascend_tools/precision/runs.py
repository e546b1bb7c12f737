"""Running a graph on the samples: once as it is, and then with each choice of ops to keep."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ascend_dialect.ir.graph import main_function
from ascend_dialect.ir.names import output_ports
from ascend_dialect.ir.tensors import Array, tensor_of
from ascend_dialect.ops import TypedOp
from ascend_dialect.ops.noise import seeded
from ascend_dialect.reference.arithmetic import wide
from ascend_dialect.reference.execute import ExecutionError, describe
from ascend_passes.precision.apply import lowered_copy
from ascend_passes.precision.plan import plan_for
from ascend_passes.precision.rules import Rules
from ascend_tools import budget
from ascend_tools.files import evaluator_for
from ascend_tools.numerics.compare import MASKED, compare, float_dtype, widened
from ascend_tools.numerics.outcome import budget_for
from ascend_tools.numerics.trials import Trial, run_function, run_step
from ascend_tools.precision.work import multiply_adds

_PROBES = 2048
"""How many elements of each inner tensor are held, to follow the error along the graph."""

_Watcher = Callable[[int, Operation, Sequence[Any], Sequence[Any]], None]
"""Sees the sample's number, and each op with its operands and results."""


class Deviation(NamedTuple):
    """How far a run is from the reference."""

    error: float
    """That of the worst result, on the worst sample."""
    result: str
    """That result's name."""
    errors: dict[Operation, float]
    """That of each op's results, estimated from some of their elements."""


def peak(x: Array) -> float:
    """The largest finite magnitude."""
    x = wide(x)
    top = max(-x.min(initial=0), x.max(initial=0))
    return float(top if np.isfinite(top) else np.abs(x[np.isfinite(x)]).max(initial=0))


def _probes(results: Sequence[Any]) -> list[Array]:
    return [widened(y.flat[:: y.size // _PROBES | 1]) for y in results if float_dtype(y)]


def _probed_error(expected: Array, actual: Array) -> float:
    if expected.shape != actual.shape:
        return math.inf
    counts = np.isfinite(expected) & (expected > MASKED) | (abs(expected) < 1e9)
    scale = np.abs(expected[counts]).max(initial=0)
    error = np.abs(actual[counts] - expected[counts]).max(initial=0)
    return math.inf if math.isnan(error) else float(error / scale if scale else error)


@dataclass
class Bench:
    """A module, its samples, and what it does on them in its own dtypes."""

    module: ModuleOp
    rules: Rules
    trials: Sequence[Trial]
    """Their results are those of the graph as it was read."""
    multiply_adds: Counter[Operation] = field(default_factory=Counter)
    """Those of floats."""
    elements: Counter[Operation] = field(default_factory=Counter)
    """How many each op reads and writes. One that never ran is absent."""
    peaks: dict[Operation, float] = field(default_factory=dict)
    """The largest magnitude among each op's float results."""
    latest: list[list[Any]] = field(default_factory=list)
    """The results of the last run, by sample."""
    _probes: dict[tuple[int, Operation], list[Array]] = field(default_factory=dict)

    def survey(self) -> Deviation:
        """Run the module as it is. No choice of ops to keep can be expected to do better."""

        def watch(n: int, op: Operation, operands: Sequence[Any], results: Sequence[Any]) -> None:
            arrays = [x for x in (*operands, *results) if isinstance(x, np.ndarray)]
            self.elements[op] += sum(x.size for x in arrays)
            if isinstance(op, TypedOp) and any(map(float_dtype, operands[:2])):
                values = (*op.operands, *op.results)
                tensors = [describe(x, tensor_of(value)) for x, value in zip(arrays, values)]
                count = len(operands)
                self.multiply_adds[op] += multiply_adds(op, tensors[:count], tensors[count:])
            if floats := list(filter(float_dtype, results)):
                self.peaks[op] = max(self.peaks.get(op, 0), *map(peak, floats))
                self._probes[n, op] = _probes(floats)

        return Deviation(*self._run(self.module, watch), {})

    def lowered(self, keep: Collection[Operation]) -> tuple[ModuleOp, dict[Operation, Operation]]:
        """A copy in f16 but for `keep`, and for each of its ops the one that it is a copy of."""
        return lowered_copy(self.module, plan_for(self.rules, keep), self.rules.target)

    def attempt(self, keep: Collection[Operation]) -> Deviation:
        return self.judge(*self.lowered(keep))

    def judge(self, module: ModuleOp, originals: dict[Operation, Operation]) -> Deviation:
        errors: dict[Operation, float] = {}

        def watch(n: int, twin: Operation, _: Sequence[Any], results: Sequence[Any]) -> None:
            if (op := originals.get(twin)) and (expected := self._probes.get((n, op))):
                found[n, op] = max(map(_probed_error, expected, _probes(results)), default=0)

        found: dict[tuple[int, Operation], float] = {}  # In a loop, the last trip counts.
        limits = budget_for(module)  # The samples ran within these, and f16 is slower here.
        limits = replace(limits, seconds=4 * limits.seconds, node_seconds=4 * limits.node_seconds)
        try:
            with budget.within(limits):
                error, result = self._run(module, watch)
        except (ExecutionError, budget.OverBudget):  # An index overflowed, or a loop stalled.
            error, result = math.inf, output_ports(main_function(module))[0].name
        for (_, op), each in found.items():
            errors[op] = max(errors.get(op, 0), each)
        return Deviation(error, result, errors)

    def _run(self, module: ModuleOp, watch: _Watcher) -> tuple[float, str]:
        func, evaluate, worst = main_function(module), evaluator_for(module), (0.0, "")
        self.latest = []
        for number, trial in enumerate(self.trials):

            def step(op: Operation, operands: Sequence[Any], number: int = number) -> list[Any]:
                results = run_step(op, operands, evaluate)
                watch(number, op, operands, results)
                return results

            with seeded(0):
                results = run_function(func, trial.inputs, step)
            self.latest.append(results)
            for port, expected, actual in zip(output_ports(func), trial.results, results):
                worst = max(worst, (compare(expected, actual).error, port.name))
        return worst

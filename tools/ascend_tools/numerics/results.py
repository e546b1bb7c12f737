"""Comparing whole graphs' results over several trials, and saying how that went."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from xdsl.dialects.func import FuncOp

from ascend_dialect.dtypes import F16
from ascend_dialect.ir.names import output_ports
from ascend_dialect.reference.execute import Evaluator
from ascend_tools.numerics import npz
from ascend_tools.numerics.compare import (
    TOLERANCES,
    Difference,
    any_mismatch,
    compare,
    float_dtype,
    is_all_nan,
    worst,
)
from ascend_tools.numerics.outcome import Settings
from ascend_tools.numerics.rounding import compare_up_to_rounding
from ascend_tools.numerics.search import random_trials
from ascend_tools.numerics.trials import Runner, Trial, given_trial, run_function


def trials_for(
    func: FuncOp, settings: Settings, evaluate: Evaluator | None, fallback: Runner | None = None
) -> list[Trial]:
    """Raises ExecutionError if the function does not run, and AscendError for bad inputs."""
    given = settings.inputs
    if given is None:
        return list(random_trials(func, settings.seed, evaluate, fallback))
    arrays = npz.read(given) if isinstance(given, Path) else given
    return [given_trial(func, arrays, evaluate, fallback)]


@dataclass
class Reference:
    """What a function gives, for others to be held against."""

    func: FuncOp
    trials: Sequence[Trial]
    evaluate: Evaluator | None
    prefix: str = ""
    """Tells it from a module's other functions."""

    def differences(
        self, actual: Sequence[Sequence[Any]], tolerance: float | None
    ) -> list[Difference]:
        """The worst of each result."""
        rows = [
            [compare(a, b, tolerance) for a, b in zip(trial.results, results, strict=True)]
            for trial, results in zip(self.trials, actual)
        ]
        return [worst(column) for column in zip(*rows)]

    def is_beyond_rounding(self, actual: Sequence[Sequence[Any]], settings: Settings) -> bool:
        """Whether results that exceed the tolerance are wrong. A given tolerance is final."""
        if settings.tolerance is not None:
            return True
        precision = F16 if settings.lossy_precision else None
        rows = [
            compare_up_to_rounding(
                trial.results,
                results,
                partial(run_function, self.func, trial.inputs),
                self.evaluate,
                TOLERANCES[precision] if precision else None,
                precision,
                np.max,  # Many layers mix the noise, so any element may get the worst of it.
            )
            for trial, results in zip(self.trials, actual)
        ]
        return any(map(any_mismatch, rows))

    def all_nan(self) -> list[str]:
        """The names of the results that no trial tells anything about."""
        columns = zip(*(trial.results for trial in self.trials))
        return [
            f"{self.prefix}{port.name!r}"
            for port, column in zip(output_ports(self.func), columns)
            if all(map(is_all_nan, column))
        ]

    def lines(self, differences: Sequence[Difference], settings: Settings) -> list[str]:
        if (tolerance := settings.tolerance) is None and settings.lossy_precision:
            return self._costs(differences)
        lines: list[str] = []
        for port, y, each in zip(output_ports(self.func), self.trials[0].results, differences):
            dtype = float_dtype(y)
            if each.is_same:
                text = "largest error 0, the same bits"
            elif math.isfinite(each.error):
                text = f"largest error {each.error:.1e}"
                if dtype is not None:
                    text += f", tolerance {TOLERANCES[dtype] if tolerance is None else tolerance:g}"
            else:
                text = "not equal"
            detail = f" ({each.mismatch})" if each.mismatch else ""
            lines.append(f"  {self.prefix}{port.name!r}: {text}{detail}")
        return lines

    def _costs(self, differences: Sequence[Difference]) -> list[str]:
        return [
            f"  {self.prefix}{port.name!r}: computing in fp16 "
            + (
                f"costs a largest error of {each.error:.1e}"
                if math.isfinite(each.error)
                else f"changes it ({each.mismatch})"
            )
            for port, each in zip(output_ports(self.func), differences)
        ]

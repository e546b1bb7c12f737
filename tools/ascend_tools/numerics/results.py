"""Comparing whole graphs' results over several trials, and saying how that went."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any, Literal

import numpy as np
from xdsl.dialects.func import FuncOp

from ascend_dialect.dtypes import F16
from ascend_dialect.ir.names import output_ports
from ascend_dialect.reference.execute import Evaluator, ExecutionError, body_of
from ascend_tools.numerics import npz
from ascend_tools.numerics.chance import require_no_chance, require_repeatable
from ascend_tools.numerics.compare import (
    TOLERANCES,
    Difference,
    any_mismatch,
    compare,
    could_tell_more,
    float_dtype,
    is_all_nan,
    is_blank,
    worst,
)
from ascend_tools.numerics.outcome import Settings
from ascend_tools.numerics.rounding import (
    CEILINGS,
    ceiling_of,
    compare_up_to_rounding,
    least_scale,
)
from ascend_tools.numerics.search import random_trials
from ascend_tools.numerics.trials import Keeper, Runner, Trial, given_trial, run_function


def trials_for(
    func: FuncOp,
    settings: Settings,
    evaluate: Evaluator | None,
    fallback: Runner | None = None,
    keepers: Sequence[Keeper] = (),
) -> list[Trial]:
    """Raises ExecutionError if the function does not run, and AscendError for bad inputs.

    There may be a keeper for each of the given samples.
    """
    try:
        if (arrays := given_arrays(settings)) is None:
            trials = list(random_trials(func, settings.seed, evaluate, fallback))
        else:
            trials = [
                given_trial(func, each, evaluate, fallback, keep)
                for each, keep in zip_longest(arrays, keepers)
            ]
    except ExecutionError:
        require_no_chance(func.walk())  # The draw may be what failed.
        raise
    for trial in trials:
        require_repeatable(func, trial.inputs, evaluate)
    return trials


def given_arrays(settings: Settings) -> list[Mapping[str, Any]] | None:
    """Those of each sample."""
    if (given := settings.inputs) is None:
        return None
    samples = given if isinstance(given, Sequence) else [given]
    return [npz.read(each) if isinstance(each, Path) else each for each in samples]


def fp16_failure(settings: Settings, kind: str) -> str:
    """Why a graph that computes in f16 fails, for results of this kind."""
    if settings.tolerance is not None:
        return "computing in fp16 costs more than the tolerance allows"
    if kind == "amplified":
        return f"computing in fp16 costs more than the ceiling of {CEILINGS[F16]:g}"
    return "computing in fp16 costs more than its rounding explains"


@dataclass
class Reference:
    """What a function gives, for others to be held against."""

    func: FuncOp
    trials: Sequence[Trial]
    evaluate: Evaluator | None
    prefix: str = ""
    """Tells it from a module's other functions."""
    is_foreign: bool = False
    """Whether the results come from another runtime, and not from our numpy functions."""
    is_lossy: bool = False
    """Whether what is held against it computes in f16."""

    def _least_scales(self) -> list[float]:
        return [0 if self.is_lossy else least_scale(y) for y in body_of(self.func)[1]]

    def differences(
        self, actual: Sequence[Sequence[Any]], tolerance: float | None
    ) -> list[Difference]:
        """The worst of each result."""
        scales = self._least_scales()
        rows = [
            [
                compare(a, b, tolerance, None, scale)
                for a, b, scale in zip(trial.results, results, scales, strict=True)
            ]
            for trial, results in zip(self.trials, actual)
        ]
        return [worst(column) for column in zip(*rows)]

    def above_ceiling(self, differences: Sequence[Difference], settings: Settings) -> str | None:
        """Describes the first result that differs by more than any rounding may excuse."""
        least = CEILINGS[F16] if settings.lossy_precision else 0
        for port, y, each in zip(output_ports(self.func), body_of(self.func)[1], differences):
            if each.mismatch and each.error > (ceiling := max(ceiling_of(y), least)):
                if not math.isfinite(each.error):
                    return f"{self.prefix}{port.name!r} differs"
                error = f"{each.error:.1e}, above the ceiling of {ceiling:g}"
                return f"{self.prefix}{port.name!r} differs by {error}"
        return None

    def judge(
        self, actual: Sequence[Sequence[Any]], settings: Settings
    ) -> Literal["close", "amplified", "wrong"]:
        """Results are amplified if rounding explains an error above the ceiling.

        A given tolerance is final.
        """
        differences = self.differences(actual, settings.tolerance)
        if not any_mismatch(differences):
            return "close"
        if settings.tolerance is not None:
            return "wrong"
        is_large = self.above_ceiling(differences, settings) is not None
        if is_large and settings.lossy_precision:
            return "amplified"  # It fails whatever the cause, so that is not measured.
        precision = F16 if settings.lossy_precision else None
        rows = (
            compare_up_to_rounding(
                trial.results,
                results,
                partial(run_function, self.func, trial.inputs),
                self.evaluate,
                self._least_scales(),
                TOLERANCES[precision] if precision else None,
                precision,
                np.max,  # Many layers mix the noise, so any element may get the worst of it.
                self.is_foreign,
            )
            for trial, results in zip(self.trials, actual)
        )
        if any(map(any_mismatch, rows)):
            return "wrong"
        return "amplified" if is_large else "close"

    def blanks(self) -> list[str]:
        """Describes the results that no trial tells anything about.

        One that is empty by its type has no other value, so it counts only if all are blank.
        """
        columns = list(zip(*(trial.results for trial in self.trials)))
        is_all_blank = all(is_blank(y) for column in columns for y in column)
        return [
            f"the result {self.prefix}{port.name!r} is "
            + ("all NaN" if any(map(is_all_nan, column)) else "empty")
            for port, y, column in zip(output_ports(self.func), body_of(self.func)[1], columns)
            if is_all_blank or all(could_tell_more(each, y) for each in column)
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

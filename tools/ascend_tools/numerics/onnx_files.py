"""Two ONNX files under onnxruntime, which shares no code with our importer, exporter or kernels."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from xdsl.dialects.builtin import ModuleOp

from ascend_dialect.errors import AscendError
from ascend_dialect.ir.graph import main_function
from ascend_dialect.ir.names import input_ports
from ascend_dialect.reference.execute import ExecutionError
from ascend_tools import files
from ascend_tools.numerics.compare import any_mismatch
from ascend_tools.numerics.outcome import Outcome, Settings, counted, placed
from ascend_tools.numerics.results import Reference, trials_for
from ascend_tools.numerics.trials import Trial

_TITLE = "numerics under onnxruntime"


def _runner(path: Path) -> Callable[[Mapping[str, Any]], list[Any]]:
    from ascend_tools import onnx

    return onnx.runner(path)


def check_onnx_files(
    before_path: Path, after_path: Path, before_module: ModuleOp, settings: Settings
) -> Outcome:
    """Whether both files give the same results. `before_module` is the first, as imported."""
    func, evaluate = main_function(before_module), files.evaluator_for(before_module)

    def feed(inputs: Sequence[Any]) -> Mapping[str, Any]:
        """Left to itself, each file uses its own defaults, and so these are compared too."""
        return {
            port.name: array
            for port, array in zip(input_ports(func), inputs)
            if port.default is None or settings.inputs is not None
        }

    original = cache(partial(_runner, before_path))
    try:
        ours = trials_for(func, settings, evaluate, lambda inputs: original()(feed(inputs)))
    except ExecutionError as error:
        return Outcome("unchecked", [f"{_TITLE}: unchecked: {placed(error)}"])
    feeds = [feed(trial.inputs) for trial in ours]
    try:
        expected = list(map(original(), feeds * 2))
    except AscendError as error:
        return Outcome("unchecked", [f"{_TITLE}: unchecked: the input does not run: {error}"])
    original.cache_clear()  # One session at a time, since each holds all the weights.
    try:
        actual = list(map(_runner(after_path), feeds))
    except AscendError as error:
        return Outcome("failed", [f"{_TITLE}: failed: the output does not run: {error}"])

    trials = [Trial(trial.inputs, results) for trial, results in zip(ours, expected)]
    reference = Reference(func, trials, evaluate)
    differences = reference.differences(actual, settings.tolerance)
    lines = reference.lines(differences, settings)
    if any_mismatch(differences):
        again = reference.differences(expected[len(ours) :], settings.tolerance)
        if any_mismatch(again):
            reason = "the results differ from one run to the next"
            return Outcome("unchecked", [f"{_TITLE}: unchecked: {reason}"])
        if reference.is_beyond_rounding(actual, settings):
            return Outcome("failed", [f"{_TITLE}: failed: the two files' results differ", *lines])
        if not settings.lossy_precision:
            lines.append("  the graph amplifies rounding, which explains the difference")
    if names := reference.all_nan():
        return Outcome("unchecked", [f"{_TITLE}: unchecked: the result {names[0]} is all NaN"])
    return Outcome("passed", [f"{_TITLE}: passed on {counted(len(ours), 'set')} of inputs", *lines])

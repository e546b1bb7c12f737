"""Two ONNX files under onnxruntime, which shares no code with the rest of this project."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from xdsl.dialects.builtin import ModuleOp

from ascend_dialect.dtypes import I8, UI8
from ascend_dialect.errors import counted
from ascend_dialect.ir.graph import main_function
from ascend_dialect.ir.names import input_ports
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops.qdq import IntegerOp, QLinearOp
from ascend_dialect.reference.execute import ExecutionError
from ascend_tools import budget, files
from ascend_tools.numerics.chance import require_repeatable
from ascend_tools.numerics.compare import any_mismatch
from ascend_tools.numerics.outcome import Outcome, Settings, budget_for, placed
from ascend_tools.numerics.overflow import not_simulated
from ascend_tools.numerics.results import Reference, fp16_failure, given_arrays, trials_for
from ascend_tools.numerics.trials import Trial, bind

_TITLE = "numerics under onnxruntime"


def _unchecked(reason: str, lines: Sequence[str] = ()) -> Outcome:
    return Outcome("unchecked", [f"{_TITLE}: unchecked: {reason}", *lines])


def _failed(reason: str, lines: Sequence[str] = ()) -> Outcome:
    return Outcome("failed", [f"{_TITLE}: failed: {reason}", *lines])


def check_onnx_files(
    before_path: Path, after_path: Path, before_module: ModuleOp, settings: Settings
) -> Outcome:
    """Whether both files give the same results. `before_module` is the first, as imported."""
    try:
        with budget.within(budget_for(before_module)):
            return _check(before_path, after_path, before_module, settings)
    except (budget.OverBudget, ExecutionError) as error:
        return _unchecked(placed(error))


def _check(
    before_path: Path, after_path: Path, before_module: ModuleOp, settings: Settings
) -> Outcome:
    from ascend_tools import onnx

    func, evaluate = main_function(before_module), files.evaluator_for(before_module)

    def feed(inputs: Sequence[Any]) -> Mapping[str, Any]:
        """Left to itself, each file uses its own defaults, and so these are compared too."""
        return {
            port.name: array
            for port, array in zip(input_ports(func), inputs)
            if port.default is None or settings.inputs is not None
        }

    original = cache(partial(onnx.runner, before_path))

    @cache
    def ours() -> list[Trial]:
        return trials_for(func, settings, evaluate, lambda inputs: original()(feed(inputs)))

    if (given := given_arrays(settings)) is None:  # To find random inputs, the graph must run.
        inputs = [trial.inputs for trial in ours()]
    else:
        inputs = [bind(func, each) for each in given]
        for each in inputs:
            require_repeatable(func, each, evaluate)
    feeds = list(map(feed, inputs))
    try:
        expected = list(map(original(), feeds))
    except ExecutionError as error:
        return _unchecked(f"the input does not run: {error}")
    original.cache_clear()  # One session at a time, since each holds all the weights.
    try:
        actual = list(map(onnx.runner(after_path), feeds))
    except ExecutionError as error:
        if name := onnx.missing_custom_op(error, before_module):
            return _unchecked(f"the output has the custom op {name}, which onnxruntime lacks")
        return _failed(f"the output does not run: {error}")

    trials = list(map(Trial, inputs, expected))
    reference = Reference(
        func, trials, evaluate, is_foreign=True, is_lossy=settings.lossy_precision
    )
    outcome = _verdict(reference, lambda: list(map(original(), feeds)), actual, settings)
    if outcome.status != "passed" and any(map(_may_saturate, func.walk())):
        exact = replace(reference, trials=ours())
        is_off = any_mismatch(exact.differences(expected, None))
        if is_off and exact.judge(actual, settings) != "wrong":
            reason = "on this CPU it saturates the input's sums of ui8 times i8, and so is no judge"
            return _unchecked(reason, outcome.lines[1:])
    return outcome


def _may_saturate(op: object) -> bool:
    """Without VNNI, onnxruntime's x86 kernels add pairs of such products in 16 bits."""
    if not isinstance(op, IntegerOp | QLinearOp):
        return False
    return (tensor_of(op.x1).dtype, tensor_of(op.x2).dtype) == (UI8, I8)


def _verdict(
    reference: Reference,
    again: Callable[[], Sequence[Sequence[Any]]],
    actual: Sequence[Sequence[Any]],
    settings: Settings,
) -> Outcome:
    """`again` runs the input file a second time."""
    differences = reference.differences(actual, settings.tolerance)
    lines = reference.lines(differences, settings)
    if any_mismatch(differences):
        if any_mismatch(reference.differences(again(), settings.tolerance)):
            return _unchecked("the results differ from one run to the next")
        kind = reference.judge(actual, settings)
        if kind != "close" and settings.lossy_precision:
            return _failed(fp16_failure(settings, kind), lines)
        if kind == "wrong":
            return _failed("the two files' results differ", lines)
        if kind == "amplified":
            excess = reference.above_ceiling(differences, settings)
            return _unchecked(f"the graph amplifies any rounding: {excess}", lines)
        if not settings.lossy_precision:
            lines.append("  the graph amplifies rounding, which explains the difference")
    if blanks := reference.blanks():
        return _unchecked(blanks[0])
    if settings.lossy_precision and (gap := not_simulated(reference.func)):
        return _unchecked(gap, lines)
    runs = counted(len(reference.trials), "set")
    return Outcome("passed", [f"{_TITLE}: passed on {runs} of inputs", *lines])

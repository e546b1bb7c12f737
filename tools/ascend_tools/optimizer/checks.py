"""`--check-numerics`: what the checks are given, and what their outcome means for the run."""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable
from pathlib import Path

from xdsl.dialects.builtin import ModuleOp

from ascend_dialect.errors import AscendError
from ascend_dialect.ir.graph import main_function
from ascend_tools import numerics
from ascend_tools.atc.attention import padded_rows_note
from ascend_tools.files import evaluator_for
from ascend_tools.ge.switches import switch_entry
from ascend_tools.optimizer.request import Request
from ascend_tools.optimizer.samples import given_samples
from ascend_tools.optimizer.steps import Record
from ascend_tools.streams.diagnostics import Diagnostic
from ascend_tools.streams.output import is_stream
from ascend_tools.streams.progress import progress


class CheckError(AscendError):
    """The numeric check failed or, with `strict`, could not be made."""

    def __init__(self, message: str, outcome: numerics.Outcome) -> None:
        super().__init__(message)
        self.outcome = outcome
        self.add_note("\n".join(outcome.lines))

    def __reduce__(self) -> tuple[type, tuple[str, numerics.Outcome]]:
        return CheckError, (str(self), self.outcome)


def _reproducer_path(request: Request) -> Path | None:
    """A name that nothing has yet, beside the output or else in the working directory."""
    if request.output is None:
        return None
    folder = Path() if is_stream(request.output) else request.output.parent
    files = (path for path in (request.output, request.source_path) if path and not is_stream(path))
    stem = next((path.stem for path in files), "graph")
    paths = (folder / f"{stem}.repro{n if n > 1 else ''}.mlir" for n in itertools.count(1))
    return next(
        path
        for path in paths
        if not any(os.path.lexists(path.with_suffix(suffix)) for suffix in (".mlir", ".inputs.npz"))
    )


class Checks:
    """The checks of one graph. Their joint outcome is kept in the record."""

    def __init__(
        self, request: Request, before: ModuleOp, record: Record, tell: Callable[[object], None]
    ) -> None:
        self.request, self.before, self.record, self.tell = request, before, record, tell
        self.settings = numerics.Settings(
            tolerance=request.tolerance,
            inputs=request.inputs and given_samples(request, main_function(before)),
            reproducer=_reproducer_path(request),
            lossy_precision=record.is_lossy,
        )

    def compare_graphs(self, after: ModuleOp) -> None:
        phases, evaluate = self.record.phases, evaluator_for(self.before) or evaluator_for(after)
        replay = next((each.replay for each in phases if each.start is None), None)
        later = [(each.start, each.replay) for each in phases if each.start is not None]
        self._conclude(
            numerics.check_numerics(self.before, after, replay, self.settings, evaluate, later)
        )

    def compare_onnx_files(self, original: Path | bytes, written: Path) -> None:
        from ascend_tools import onnx

        with (
            progress("check under onnxruntime"),
            onnx.edited_file(original, self.request.edits) as path,
        ):
            outcome = numerics.check_onnx_files(path, written, self.before, self.settings)
            self._conclude(outcome, self.record.log and padded_rows_note(self.record.log))

    def _conclude(self, outcome: numerics.Outcome, suspicion: str | None = None) -> None:
        """`suspicion` is a likely cause of a failure."""
        for line in outcome.lines:
            self.tell(line)
        if earlier := self.record.outcome:
            status = earlier.status if outcome.status == "passed" else outcome.status
            outcome = numerics.Outcome(status, earlier.lines + outcome.lines, outcome.blamed)
        self.record.outcome = outcome
        if suspicion and outcome.status == "failed":
            self.tell(Diagnostic("note", suspicion))
        if blamed := outcome.blamed:
            how = f"--disable-fusions={blamed}, or this in a --fusion-switch-file"
            self.tell(Diagnostic("note", f"to turn it off, use {how}: {switch_entry(blamed)}"))
        elif outcome.status == "failed" and self.request.precision_mode == "fp16":
            how = "--precision-mode=mixed finds the nodes that need f32"
            self.tell(Diagnostic("note", f"if fp16 is the cause, {how}"))
        if outcome.status == "failed":
            raise CheckError("the results differ, so the output is not written", outcome)
        if outcome.status == "unchecked" and self.request.strict:
            message = "the results are unchecked, so with --strict the output is not written"
            raise CheckError(message, outcome)

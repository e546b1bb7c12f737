"""`--check-numerics`: what the checks are given, and what their outcome means for the run."""

from __future__ import annotations

import itertools
import os
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from xdsl.dialects.builtin import ModuleOp

from ascend_dialect.errors import AscendError
from ascend_passes.engine.driver import Observer
from ascend_tools import numerics
from ascend_tools.files import evaluator_for
from ascend_tools.opt.steps import Record, Step
from ascend_tools.streams.diagnostics import Diagnostic, tell
from ascend_tools.streams.output import is_stream


def _reproducer_path(args: Namespace) -> Path:
    """A name that nothing has yet, beside the output or else in the working directory."""
    folder = Path() if is_stream(args.output) else args.output.parent
    stem = next((path.stem for path in (args.output, args.input) if not is_stream(path)), "graph")
    paths = (folder / f"{stem}.repro{n if n > 1 else ''}.mlir" for n in itertools.count(1))
    return next(
        path
        for path in paths
        if not any(os.path.lexists(path.with_suffix(suffix)) for suffix in (".mlir", ".inputs.npz"))
    )


class Checks:
    def __init__(self, args: Namespace, before: ModuleOp, record: Record) -> None:
        self.args, self.before = args, before
        self.settings = numerics.Settings(
            tolerance=args.tolerance,
            inputs=args.inputs,
            reproducer=_reproducer_path(args),
            lossy_precision=record.is_lossy,
        )

    def compare_graphs(self, after: ModuleOp, steps: Sequence[Step]) -> None:
        rewrites = [step for step in steps if not step.is_layout]

        def replay(module: ModuleOp, observe: Observer) -> None:
            for step in rewrites:
                step.run(module, Record(observe=observe))

        evaluate = evaluator_for(self.before)
        self._conclude(
            numerics.check_numerics(
                self.before, after, replay if rewrites else None, self.settings, evaluate
            )
        )

    def compare_onnx_files(self, original: Path, written: Path) -> None:
        self._conclude(numerics.check_onnx_files(original, written, self.before, self.settings))

    def _conclude(self, outcome: numerics.Outcome) -> None:
        tell(*outcome.lines)
        if outcome.status == "unchecked" and self.args.strict:
            raise AscendError(
                "the results are unchecked, so with --strict the output is not written"
            )
        if outcome.status != "failed":
            return
        if outcome.blamed:
            from ascend_tools.ge.switches import switch_entry

            how = f"--disable-fusions={outcome.blamed}, or this in a --fusion-switch-file"
            tell(Diagnostic("note", f"to turn it off, use {how}: {switch_entry(outcome.blamed)}"))
        raise AscendError("the results differ, so the output is not written")

"""One run: read, verify, rewrite, verify, check, write."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from xdsl.dialects.builtin import ModuleOp

from ascend_dialect import AscendError, verify
from ascend_dialect.ir.graph import kept_self_contained
from ascend_dialect.ir.names import REASON, read_name
from ascend_dialect.ops import OpaqueOp
from ascend_dialect.targets import Target
from ascend_tools import files, mlir
from ascend_tools.atc.attention import unfused_attention_notes
from ascend_tools.atc.findings import AtcError
from ascend_tools.atc.quantization import float_spelling_note
from ascend_tools.extensions import load_extensions
from ascend_tools.formats import MLIR, ONNX, FileOptions, edit
from ascend_tools.optimizer import egraphs
from ascend_tools.optimizer.request import Request
from ascend_tools.optimizer.steps import Phase, Record, plan_steps
from ascend_tools.streams.diagnostics import Diagnostic
from ascend_tools.streams.input import as_file
from ascend_tools.streams.output import STANDARD_STREAM, is_stream
from ascend_tools.streams.progress import progress

if TYPE_CHECKING:
    from ascend_passes import Fusion, Log
    from ascend_tools.report.stats import Totals


class Job:
    """Call `read`, `process`, `write` and `finish`, in this order. All messages go to `tell`."""

    def __init__(self, request: Request, tell: Callable[[object], None]) -> None:
        request.check()
        self.request, self.source, self.tell = request, request.source, tell
        self.emit: Callable[[Diagnostic], None] = tell
        """Takes the messages about a place in the graph."""
        extra, context = load_extensions(request.load_fusions or ()), None
        if request.input_format is MLIR or request.passes:
            context = mlir.new_context(request.allow_unregistered_dialect)
        style = mlir.Style(request.print_op_generic, request.print_debuginfo)
        self.options = FileOptions(
            request.edits,
            context,
            request.onnx_opset,
            style,
            tell=tell,
            for_atc=request.atc,
            for_npu=request.npu_quantization,
        )
        # GE has no functions, and a call is opaque, so its function could not be run in f16.
        if request.output_format not in (MLIR, ONNX) or request.lowers_precision:
            self.options = replace(self.options, inline_functions=True)
        self.steps = plan_steps(request, extra, self.options)
        self.explained: Sequence[type[Fusion]] = ()
        if request.explain:
            from ascend_tools.optimizer.fusions import choose_fusions

            self.explained = choose_fusions(request.explain, (), extra)
        self.record = Record()
        self.times: dict[str, float] = {}

    @contextmanager
    def timed(self, name: str, file: object = None) -> Iterator[None]:
        """One phase of the run. It shows progress unless its `file` is a standard stream, which
        may be the terminal too."""
        start = time.perf_counter()
        with nullcontext() if file == STANDARD_STREAM else progress(name):
            yield
        self.times[name] = self.times.get(name, 0) + time.perf_counter() - start

    def read(self) -> ModuleOp:
        with self.timed("read", self.request.source_path):
            if isinstance(self.source, ModuleOp):
                verify(self.source)
                return edit(self.source.clone(), self.options.edits)
            if isinstance(self.source, bytes):
                return ONNX.read(self.source, self.options)
            if self.request.input_format is not MLIR:
                self.source = as_file(self.source)  # The checks read it again.
            return self.request.input_format.read(self.source, self.options)

    def process(self, module: ModuleOp) -> ModuleOp:
        """Rewrite `module` in place, check it and report on it."""
        request, self.record = self.request, Record()
        outputs = request.output, request.report, request.fusion_result, request.write_keep_dtype
        files.check_keeps_weights(module, request.source_path, request.input_format, outputs)
        before = module
        if self.steps and (request.check_numerics or request.stats or request.report):
            before = module.clone()
        if request.remarks:
            self._explain_opaque_ops(module)
        output = request.output
        is_text_stream = request.output_format is MLIR and output and is_stream(output)
        with kept_self_contained(module) if self.steps and is_text_stream else nullcontext():
            self._rewrite(module)
        self._remark()
        totals = cache(partial(self._totals, before, module))
        if request.stats:
            from ascend_tools.report.stats import format_stats

            with progress("statistics"):
                stats = format_stats(totals())
            self.tell(stats.rstrip())
        if request.check_numerics:
            self._check(before, module)
        try:
            if request.check_atc:
                self._check_atc(module)
        finally:
            self._write_reports(totals)
        return module

    def write(self, module: ModuleOp) -> None:
        request, options = self.request, self.options
        is_silent = request.atc or request.check_atc or not request.output or not self._target()
        if request.output_format is ONNX and not is_silent:
            from ascend_tools.optimizer.atc_note import note_errors

            options = replace(options, inspect=partial(note_errors, request, self.tell))
        with self.timed("write", request.output), self._destination() as path:
            nodes = path and request.output_format.write(module, path, options)
        if request.write_keep_dtype and (account := self.record.account):
            from ascend_tools.precision.keep_list import write_list

            write_list(request.write_keep_dtype, account.names)
        if nodes is not None and (request.atc or request.npu_quantization):
            is_fused = bool(request.fusion_pipeline)
            if note := float_spelling_note(module, request.npu_quantization, is_fused):
                self.tell(Diagnostic("note", note))
        if request.stats and nodes is not None:
            from ascend_tools.report.stats import format_written

            if line := format_written(module, nodes):
                self.tell(line)

    def finish(self) -> None:
        if self.request.time_passes:
            for name, seconds in (*self.times.items(), ("total", sum(self.times.values()))):
                self.tell(f"{seconds:9.3f} s  {name}")
        if verdict := self.record.atc:
            for line in verdict.lines():
                self.tell(line)
            if verdict.errors:
                raise AtcError("ATC would likely refuse or misread the model", verdict)

    @contextmanager
    def _destination(self) -> Iterator[Path | None]:
        """Without an output, a file that is to be checked is written and then dropped."""
        if self.request.output or not self.options.check:
            yield self.request.output
            return
        import tempfile

        with tempfile.TemporaryDirectory() as folder:
            yield Path(folder, "graph")

    def _target(self) -> Target | None:
        return self.record.target or self.request.target

    def _rewrite(self, module: ModuleOp) -> None:
        if self.explained:
            from ascend_passes.explain import Explanation

            self.record.explanations = [Explanation(each) for each in self.explained]
        if self.request.lowers_precision:
            from ascend_tools.precision.lowering import Lowering

            with self.timed("read the list, run the samples"):
                lowering = self.record.lowering = Lowering(self.request, self.options, module)
            self.record.observe = lowering.matches and lowering.matches.observe
        for index, step in enumerate(self.steps):
            if self.request.check_numerics and not step.changes_storage:
                if index == 0 or self.steps[index - 1].changes_storage:
                    start = module.clone() if index else None
                    self.record.phases.append(Phase(start, self.record.log, []))
                self.record.phases[-1].steps.append(step)
            with self.timed(step.name):
                step.run(module, self.record)
            if self.request.print_between_passes:
                self.tell(f"// IR after {step.name}\n{mlir.to_text(module, self.options.style)}")
            with self.timed("verify"):
                _verify_after(step.name, module)
        if self.record.lowering:
            with self.timed("name the nodes"):
                self.record.lowering.finish(module)

    def _check(self, before: ModuleOp, after: ModuleOp) -> None:
        from ascend_tools.optimizer.checks import Checks

        checks = Checks(self.request, before, self.record, self.tell)
        with self.timed("check numerics"):
            checks.compare_graphs(after)
        if self.request.input_format is self.request.output_format is ONNX:
            assert not isinstance(self.source, ModuleOp)
            compare = partial(checks.compare_onnx_files, self.source)
            self.options = replace(self.options, check=compare)

    def _check_atc(self, module: ModuleOp) -> None:
        from ascend_tools.optimizer.atc import judge

        try:
            with self.timed("check for ATC"):
                given = self.request, self.source, module, self.options
                self.record.atc = judge(*given, is_rewritten=bool(self.steps))
        except AtcError as error:  # From --for-atc. The report shows it too.
            self.record.atc = error.verdict
            raise

    def _explain_opaque_ops(self, module: ModuleOp) -> None:
        """A front end notes why a node of a type that we model did not become a typed op."""
        for op in module.walk():
            if isinstance(op, OpaqueOp) and (why := read_name(op.attributes.get(REASON))):
                self.emit(Diagnostic.at(op.location, "remark", f"{op.op_type} stays opaque: {why}"))

    def _remark(self) -> None:
        log, layouts = self.record.log, self.record.layouts
        for kind, fusion, message, location, *_ in log.remarks if log else ():
            if kind == "warning":
                self.emit(Diagnostic.at(location, "warning", f"{fusion}: {message}"))
            elif self.request.remarks:
                verb = " declined" if kind == "missed" else ""
                self.emit(Diagnostic.at(location, "remark", f"{fusion}{verb}: {message}"))
        if log and self.request.npu_ops and not self.request.remarks:
            for note in unfused_attention_notes(log):
                self.tell(Diagnostic("note", note))
        account = self.record.account
        for line in account.lines(self.request.remarks) if account else ():
            self.tell(line)
        for each in filter(None, (account, self.record.precision, layouts)):
            for note in each.notes:
                self.tell(Diagnostic("note", note))
        if log and (self.request.explain or self.request.max_rewrites is not None):
            self._explain(log)

    def _explain(self, log: Log) -> None:
        from ascend_tools.optimizer.explaining import explanation_messages, limit_messages
        from ascend_tools.optimizer.fusions import pipeline_options

        for each in self.record.explanations:
            for message in explanation_messages(each, log, pipeline_options(self.request)):
                self.emit(message)
        if self.request.max_rewrites is not None:
            for message in limit_messages(log):
                self.tell(message)

    def _totals(self, before: ModuleOp, after: ModuleOp) -> Totals:
        from ascend_tools.report.stats import Totals

        log, layouts = self.record.log, self.record.layouts
        return Totals.of(before, after, log, layouts, self._target(), self.request.atc_lowers)

    def _write_reports(self, totals: Callable[[], Totals]) -> None:
        """These come before the output, which may replace the weights that they read."""
        request, log = self.request, self.record.log
        if request.report:
            from ascend_tools.report.page import write_report

            path = request.source_path or Path("graph")
            title = "standard input" if path == STANDARD_STREAM else path.name
            with self.timed("report"):
                write_report(request.report, title, totals(), self.record.atc, self.record.account)
        if request.fusion_result:
            from ascend_passes import Log
            from ascend_tools.ge.fusion_result import write_fusion_result

            write_fusion_result(request.fusion_result, log or Log())


def _verify_after(step: str, module: ModuleOp) -> None:
    if step == egraphs.EXTRACTION:
        egraphs.restore_dominance(module)
    try:
        verify(module)
    except AscendError as error:
        raise AscendError(f"after {step}, {error}", error.op) from None

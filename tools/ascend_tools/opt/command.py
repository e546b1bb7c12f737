"""One run of `ascend-opt`: read, verify, rewrite, verify, check, write."""

from __future__ import annotations

import re
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path

from xdsl.dialects.builtin import ModuleOp

from ascend_dialect import AscendError, verify
from ascend_dialect.ir.graph import fix_input_shapes, kept_self_contained
from ascend_dialect.ir.names import REASON, read_name
from ascend_dialect.ops import OpaqueOp
from ascend_tools import files, mlir
from ascend_tools.mlir.literals import Splats
from ascend_tools.opt.arguments import parse_arguments
from ascend_tools.opt.steps import Record, plan_steps
from ascend_tools.streams.diagnostics import Diagnostic, UsageError, tell
from ascend_tools.streams.input import as_file, input_name, read_text
from ascend_tools.streams.output import STANDARD_STREAM, is_stream

_MARKER = re.compile(rf"^[ \t]*{mlir.SPLIT_MARKER}[ \t]*$", re.MULTILINE)
_BINARY = ("onnx", "air")
_ONLY_COMMENTS = re.compile(r"(?:\s++|//[^\n]*+)*+")


class _Command:
    def __init__(self, args: Namespace) -> None:
        self.args = args
        self.source: Path = args.input
        self.splats = Splats()
        self.context = None
        if args.input_format == "mlir" or args.passes:
            self.context = mlir.new_context(bool(args.allow_unregistered_dialect))
        self.steps = plan_steps(args, self.context)
        self.style = mlir.Style(bool(args.print_op_generic), bool(args.print_debuginfo))
        self.emit: Callable[[Diagnostic], None] = tell
        self.check_onnx: Callable[[Path], None] | None = None
        self.times: dict[str, float] = {}

    @contextmanager
    def timed(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.times[name] = self.times.get(name, 0) + time.perf_counter() - start

    def run(self) -> int:
        args = self.args
        if args.split_input_file or args.verify_diagnostics:
            status = self.run_parts()
        else:
            with self.timed("read"):
                if args.input_format != "mlir":
                    self.source = as_file(args.input)  # The check of an ONNX file reads it again.
                module = files.read_graph(
                    self.source,
                    args.input_format,
                    args.input_shape,
                    onnx_opset=args.onnx_opset,
                    context=self.context,
                )
            self.process(module)
            self.write([module])
            status = 0
        if args.time_passes:
            self.times["total"] = sum(self.times.values())
            tell(*(f"{seconds:9.3f} s  {name}" for name, seconds in self.times.items()))
        return status

    def run_parts(self) -> int:
        """Go on past a part that fails. Then only standard output gets the others."""
        text, name = read_text(self.args.input), input_name(self.args.input)
        modules: list[ModuleOp] = []
        has_failed, line = False, 1
        for part in _MARKER.split(text) if self.args.split_input_file else [text]:
            messages: list[Diagnostic] = []
            if self.args.verify_diagnostics:
                self.emit = messages.append
            try:
                if not _ONLY_COMMENTS.fullmatch(part):
                    modules.append(self.process(self.parse(part, name, line)))
            except AscendError as error:
                messages.append(Diagnostic.of(error))
            if self.args.verify_diagnostics:
                from ascend_tools.opt.expected import mismatches

                messages = mismatches(messages, part, name, line)
            tell(*messages)
            has_failed |= bool(messages)
            line += part.count("\n")
        if self.args.output == STANDARD_STREAM or (modules and not has_failed):
            self.write(modules)
        return int(has_failed)

    def parse(self, text: str, name: str, line: int) -> ModuleOp:
        with self.timed("read"):
            module = mlir.parse(text, name, self.context, line, self.splats)
            if self.args.input_shape:
                fix_input_shapes(module, self.args.input_shape)
        return module

    def process(self, module: ModuleOp) -> ModuleOp:
        args, record = self.args, Record()
        outputs = args.output, args.report, args.fusion_result
        files.check_keeps_weights(module, args.input, args.input_format, outputs)
        before = module
        if self.steps and (args.check_numerics or args.stats or args.report):
            before = module.clone()
        if args.remarks:
            self.explain_opaque_ops(module)
        has_no_side_file = self.steps and args.output_format == "mlir" and is_stream(args.output)
        with kept_self_contained(module) if has_no_side_file else nullcontext():
            self.rewrite(module, record)
        self.remark(record)
        if args.stats:
            from ascend_tools.report.stats import format_stats

            tell(format_stats(before, module, record.log, record.layouts, record.target).rstrip())
        if args.check_numerics:
            from ascend_tools.opt.checks import Checks

            checks = Checks(args, before, record)
            with self.timed("check numerics"):
                checks.compare_graphs(module, self.steps)
            if args.input_format == "onnx":
                self.check_onnx = partial(checks.compare_onnx_files, self.source)
        self.write_reports(before, module, record)
        return module

    def rewrite(self, module: ModuleOp, record: Record) -> None:
        for step in self.steps:
            with self.timed(step.name):
                step.run(module, record)
            if self.args.print_between_passes:
                tell(f"// IR after {step.name}\n{mlir.to_text(module, self.style)}")
            with self.timed("verify"):
                _verify_after(step.name, module)

    def explain_opaque_ops(self, module: ModuleOp) -> None:
        """A front end notes why a node of a type that we model did not become a typed op."""
        for op in module.walk():
            if isinstance(op, OpaqueOp) and (why := read_name(op.attributes.get(REASON))):
                self.emit(Diagnostic.at(op.location, "remark", f"{op.op_type} stays opaque: {why}"))

    def remark(self, record: Record) -> None:
        for kind, fusion, message, location, *_ in record.log.remarks if record.log else ():
            if kind == "warning":
                self.emit(Diagnostic.at(location, "warning", f"{fusion}: {message}"))
            elif self.args.remarks:
                verb = " declined" if kind == "missed" else ""
                self.emit(Diagnostic.at(location, "remark", f"{fusion}{verb}: {message}"))
        for note in record.layouts.notes if record.layouts else ():
            tell(Diagnostic("note", note))

    def write_reports(self, before: ModuleOp, after: ModuleOp, record: Record) -> None:
        """These come before the output, which may replace the weights that they read."""
        args = self.args
        if args.report:
            from ascend_tools.report.page import write_report

            title = "standard input" if args.input == STANDARD_STREAM else args.input.name
            with self.timed("report"):
                log, layouts = record.log, record.layouts
                write_report(args.report, before, after, log, layouts, record.target, title)
        if args.fusion_result:
            from ascend_passes import Log
            from ascend_tools.ge.fusion_result import write_fusion_result

            write_fusion_result(args.fusion_result, record.log or Log())

    def write(self, modules: Sequence[ModuleOp]) -> None:
        args = self.args
        with self.timed("write"):
            if args.output_format == "mlir":
                if absent := mlir.write(modules, args.output, self.style):
                    reason = f"{absent} of its weights were printed as references to no file"
                    tell(Diagnostic("warning", f"{args.output} cannot be run: {reason}"))
            else:
                files.write_graph(
                    modules[0],
                    args.output,
                    args.output_format,
                    onnx_opset=args.onnx_opset,
                    check_onnx=self.check_onnx,
                )


def _verify_after(step: str, module: ModuleOp) -> None:
    try:
        verify(module)
    except AscendError as error:
        raise AscendError(f"after {step}, {error}", error.op) from None


def run(argv: Sequence[str] | None) -> int:
    args = parse_arguments(argv)
    if args.version:
        from importlib.metadata import version

        print(f"ascend-opt {version('ascend-opt')} (xDSL {version('xdsl')})")
    elif args.list_fusions:
        from ascend_tools.opt.fusions import list_fusions

        list_fusions(args)
    elif argv is None and len(sys.argv) == 1 and sys.stdin.isatty():
        raise UsageError("there is no input; see ascend-opt --help")
    elif args.output == STANDARD_STREAM and args.output_format in _BINARY and sys.stdout.isatty():
        raise UsageError(f"the format {args.output_format} is not text; name a file with -o")
    else:
        return _Command(args).run()
    return 0

"""One run of `ascend-opt`."""

from __future__ import annotations

import re
import sys
from collections.abc import Sequence
from pathlib import Path

from xdsl.dialects.builtin import ModuleOp

from ascend_dialect import AscendError
from ascend_dialect.targets import TARGETS
from ascend_tools import mlir
from ascend_tools.extensions import load_extensions
from ascend_tools.formats import MLIR, edit
from ascend_tools.mlir.literals import Splats
from ascend_tools.opt.arguments import parse_arguments
from ascend_tools.opt.expected import mismatches
from ascend_tools.optimizer.job import Job
from ascend_tools.optimizer.request import Request
from ascend_tools.streams.diagnostics import Diagnostic, UsageError, prints_as_messages, tell
from ascend_tools.streams.input import input_name, read_text
from ascend_tools.streams.launch import keep_freed_memory
from ascend_tools.streams.output import STANDARD_STREAM

_ONLY_COMMENTS = re.compile(r"(?:\s++|//[^\n]*+)*+")


def _run_parts(job: Job, source: Path, output: Path) -> int:
    """Go on past a part that fails. Then only standard output gets the others."""
    request, text, name = job.request, read_text(source), input_name(source)
    modules: list[ModuleOp] = []
    has_failed, splats = False, Splats()
    for part, line in mlir.split(text) if request.split_input_file else [(text, 1)]:
        messages: list[Diagnostic] = []
        if request.verify_diagnostics:
            job.emit = messages.append
        try:
            if not _ONLY_COMMENTS.fullmatch(part):
                with job.timed("read"):
                    module = mlir.parse(part, name, job.options.context, line, splats)
                with prints_as_messages():
                    modules.append(job.process(edit(module, request.edits)))
        except AscendError as error:
            messages.append(Diagnostic.of(error))
        if request.verify_diagnostics:
            messages = mismatches(messages, part, name, line)
        tell(*messages)
        has_failed |= bool(messages)
    if output == STANDARD_STREAM or (modules and not has_failed):
        with job.timed("write", output):
            MLIR.write(modules, output, job.options)
    return int(has_failed)


def _optimize(request: Request) -> int:
    assert request.source_path
    format, status = request.output_format, 0
    if request.output == STANDARD_STREAM and not format.is_text and sys.stdout.isatty():
        raise UsageError(f"the format {format.name} is not text; name a file with -o")
    with prints_as_messages():
        job = Job(request, tell)
    if request.split_input_file or request.verify_diagnostics:
        assert request.output
        status = _run_parts(job, request.source_path, request.output)
    else:
        with prints_as_messages():
            module = job.process(job.read())
        job.write(module)
    job.finish()
    return status


def _list_fusions(request: Request) -> None:
    """Print the fusions or, given a target, those that would run."""
    from ascend_tools.optimizer.fusions import pipeline_fusions, pipeline_options

    with prints_as_messages():
        extra = load_extensions(request.load_fusions or ())
    for fusion in pipeline_fusions(request, extra, tell):
        if request.target is None or fusion.applies(pipeline_options(request)):
            targets = fusion.target_list()
            where = "all targets" if len(targets) == len(TARGETS) else " ".join(map(str, targets))
            since = f", from GE {fusion.since}" if any(fusion.since) else ""
            print(f"{fusion.name} ({where}{since})\n    {fusion.rule()}")


def run(argv: Sequence[str] | None) -> int:
    options = parse_arguments(argv)
    if options.pop("version"):
        from importlib.metadata import version

        print(f"ascend-opt {version('ascend-opt')} (xDSL {version('xdsl')})")
        return 0
    is_listing = options.pop("list_fusions")
    request = Request.of(options.pop("input"), tell, **options)
    if is_listing:
        _list_fusions(request)
        return 0
    if argv is None and len(sys.argv) == 1 and sys.stdin.isatty():
        raise UsageError("there is no input; see ascend-opt --help")
    if argv is None and request.check_numerics:
        keep_freed_memory()
    return _optimize(request)

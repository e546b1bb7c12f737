"""`--check-atc` in a run: which graph is judged, and the command for it."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from xdsl.dialects.builtin import ModuleOp

from ascend_passes.engine.options import DEFAULT_GE_VERSION
from ascend_tools.atc import engines
from ascend_tools.atc.check import Setting, check
from ascend_tools.atc.command import command, path_findings, soc_version
from ascend_tools.atc.findings import Finding, Verdict
from ascend_tools.atc.graph import AIR_FRAMEWORK, Graph
from ascend_tools.atc.line_files import keep_list_findings, switch_file_findings
from ascend_tools.formats import MLIR, FileOptions
from ascend_tools.optimizer.request import Request
from ascend_tools.streams.output import is_stream


def _flags(request: Request) -> dict[str, object]:
    """ATC's flags that follow from ours."""
    # ATC lowers to f16 whatever is not listed, and only a list that we wrote is known to be whole.
    mode = "fp16" if request.write_keep_dtype else "origin"
    return {
        "precision_mode_v2": None if request.atc_lowers else mode,
        "keep_dtype": request.write_keep_dtype or request.keep_dtype,
        "fusion_switch_file": request.fusion_switch_file,
        "deterministic": 1 if request.deterministic else None,
    }


def _file_findings(request: Request, model: Path) -> Iterator[Finding]:
    """About the files that the command names."""
    yield from path_findings(model)
    if listed := request.write_keep_dtype or request.keep_dtype:
        yield from path_findings(listed)
    if request.keep_dtype and not request.write_keep_dtype:
        yield from keep_list_findings(request.keep_dtype)
    if request.fusion_switch_file:
        yield from switch_file_findings(request.fusion_switch_file)


def _verdict(graph: Graph, request: Request, file: Path | None, is_text: bool) -> Verdict:
    target, flags, notes = request.target, _flags(request), list[str]()
    assert target is not None
    version = request.ge_version or DEFAULT_GE_VERSION
    findings = check(graph, Setting(target, version, request.atc_lowers))
    if not engines.has_table(target):
        notes.append(f"{target} has no published table of AI CPU ops, so only f64 was looked for")
    if (verdict := Verdict(findings, None, tuple(notes))).errors:
        return verdict
    if is_text or file is None or is_stream(file):
        kind = "an .air file" if graph.framework == AIR_FRAMEWORK else "an .onnx file"
        return Verdict(findings, None, (*notes, f"for the atc command, write {kind} with -o"))
    soc, is_named = soc_version(target, request.soc_version)
    if not is_named:
        notes.append(f"{soc} is one chip of {target}; npu-smi info shows the name of yours")
    findings += tuple(_file_findings(request, file))
    return Verdict(findings, command(graph, file, soc, flags), tuple(notes))


def judge(
    request: Request,
    source: Path | ModuleOp | bytes,
    module: ModuleOp,
    options: FileOptions,
    is_rewritten: bool,
) -> Verdict:
    """Judge the output. Without one for ATC, judge the input as it is, unless flags change it."""
    has_output = request.output is not None and request.output_format is not MLIR
    format = request.input_format if request.output_format is MLIR else request.output_format
    is_edited = request.edits.changes_interface or request.edits.input_shapes
    is_converted = request.atc or request.onnx_opset or format is not request.input_format
    if has_output or is_rewritten or is_edited or is_converted:
        graph, file = format.atc_graph(module, options), request.output if has_output else None
    else:
        graph, file = format.atc_graph(source, options), request.source_path
    return _verdict(graph, request, file, format.is_text)

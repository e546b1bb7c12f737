"""`--for-atc`: the export in the best opset in which ATC would find no fault."""

from collections.abc import Callable
from typing import TypeAlias

from onnx import ModelProto
from xdsl.dialects.builtin import ModuleOp

from ascend_dialect.errors import AscendError, counted
from ascend_passes.engine.options import DEFAULT_GE_VERSION
from ascend_tools.atc.errors import OTHER_OPSET, parser_findings
from ascend_tools.atc.findings import AtcError, Finding, Verdict, grouped
from ascend_tools.atc.profile import ForAtc
from ascend_tools.onnx.atc_graph import View
from ascend_tools.onnx.header import Header
from ascend_tools.onnx.mends import mend_model
from ascend_tools.onnx.opset_choice import ranked_opsets
from ascend_tools.onnx.saving import Weight
from ascend_tools.onnx.validity import ensure_valid

Written: TypeAlias = tuple[ModelProto, list[Weight]]


def _unmended(finding: Finding, reasons: dict[str, str]) -> Finding:
    if reason := finding.names and reasons.get(finding.names[0]):
        return finding._replace(cause=f"{finding.cause}, and {reason}")
    return finding


def _mended(written: Written, header: Header, is_final: bool) -> Written:
    (model, weights), atc = written, header.atc or ForAtc()
    reasons = mend_model(model, weights, atc.target, is_final)
    found = parser_findings(View(model, weights).graph, atc.ge_version or DEFAULT_GE_VERSION)
    if errors := grouped(_unmended(x, reasons) for x in found if x.severity == "error"):
        head = (
            f"--for-atc cannot mend {counted(len(errors), 'error')}, so the output is not written"
        )
        raise AtcError("\n".join([head, *map(str, errors)]), Verdict(errors))
    if header.is_valid:
        ensure_valid(model, weights)
    return written


def export_for_atc(
    module: ModuleOp, opset: int | None, atc: ForAtc, export: Callable[[Header], Written]
) -> Written:
    """An op that ATC parses in some opset is spelled out only if no opset suits all ops."""
    opsets = ranked_opsets(module, atc) if opset is None else [opset]
    failures: dict[int, AscendError] = {}
    attempts = [(each, opset is not None) for each in opsets]
    for each, is_final in attempts:  # It grows meanwhile.
        header = Header.of(module, each, atc)
        try:
            return _mended(export(header), header, is_final)
        except AtcError as error:
            if is_final or all(x.rule != OTHER_OPSET for x in error.verdict.errors):
                raise
            attempts.append((each, True))
        except AscendError as error:
            failures[each] = error
    raise failures[max(failures)]

"""The note on an ONNX output that ATC would not take. It needs only the parser's tables."""

from collections.abc import Callable

from ascend_dialect.errors import counted
from ascend_passes.engine.options import DEFAULT_GE_VERSION
from ascend_tools.atc.errors import parser_findings
from ascend_tools.atc.findings import grouped
from ascend_tools.atc.graph import Graph
from ascend_tools.optimizer.request import Request
from ascend_tools.streams.diagnostics import Diagnostic


def note_errors(request: Request, tell: Callable[[object], None], graph: Graph) -> None:
    """The line that an ONNX output gets, if ATC would not take it and no flag says so."""
    found = parser_findings(graph, request.ge_version or DEFAULT_GE_VERSION)
    if errors := grouped(each for each in found if each.severity == "error"):
        message = f"ATC would likely refuse or misread this model ({counted(len(errors), 'error')})"
        tell(Diagnostic("note", f"{message}; see --check-atc and --for-atc"))

"""What ATC's ONNX parser would refuse or misread."""

from collections import Counter
from collections.abc import Iterator

from ascend_passes.engine.options import GeVersion
from ascend_tools.atc.findings import Finding
from ascend_tools.atc.graph import Graph, Node
from ascend_tools.atc.limits import FOR_ATC, Limit, broken_limits, facts
from ascend_tools.atc.parsers import OPSETS, parsers, registered_opsets

NO_PARSER, OTHER_OPSET = "no-parser", "other-opset"
_PLUGIN_FAILED = "E11010"
_SPELL = "--for-atc spells it out, if ONNX defines it in terms of other ops"
_REPLACE = "replace the node, or install a plugin for it"


def about(node: Node, severity: str, rule: str, cause: str, remedy: str, **more: str) -> Finding:
    label = f"{node.domain}::{node.op_type}" if node.domain else node.op_type
    return Finding(severity, rule, f"{label} node", (node.name,), cause, remedy, **more)


def lacks_parser(node: Node, graph: Graph) -> bool:
    if node.op_type == "Constant":  # The parser itself reads these, in any opset.
        return False
    return graph.imports.get(node.domain) not in registered_opsets(node.op_type, node.domain)


def _no_parser(node: Node, graph: Graph, version: GeVersion) -> Finding:
    parser, opset = facts()["parser"], graph.imports.get(node.domain)
    code = [
        code for since, code in parser["no_parser"].items() if GeVersion.parse(since) <= version
    ]
    more = {"code": code[-1], "source": parser["names_source"]}
    known = sorted(registered_opsets(node.op_type, node.domain).intersection(OPSETS))
    if not known:
        remedy = (
            _REPLACE if node.domain else facts()["no_parser_remedies"].get(node.op_type, _SPELL)
        )
        return about(node, "error", NO_PARSER, "no parser is known", remedy, **more)
    if not node.domain and opset and not min(registered_opsets("Relu")) <= opset <= OPSETS[-1]:
        cause = f"no parser is known at opset {opset}; ATC takes {OPSETS[0]} to {OPSETS[-1]}"
        return Finding("error", OTHER_OPSET, "node", (node.name,), cause, FOR_ATC, **more)
    cause = f"no parser is known at opset {opset}, only at {', '.join(map(str, known))}"
    return about(node, "error", OTHER_OPSET, cause, FOR_ATC, **more)


def limit_finding(node: Node, limit: Limit) -> Finding:
    severity = "warning" if limit.effect == "doubtful" else "error"
    cause = limit.cause if severity == "warning" else f"{limit.effect}: {limit.cause}"
    code = _PLUGIN_FAILED if limit.effect == "refused" else ""
    source = limit.source or parsers()[node.op_type].source
    return about(node, severity, limit.rule, cause, limit.remedy, code=code, source=source)


def _of_nodes(graph: Graph, version: GeVersion) -> Iterator[Finding]:
    for node in graph.nodes:
        if node.is_call:
            cause, source = "ATC does not read local functions", facts()["parser"]["source"]
            code = _no_parser(node, graph, version).code
            yield about(node, "error", "local-function", cause, FOR_ATC, code=code, source=source)
        elif lacks_parser(node, graph):
            yield _no_parser(node, graph, version)
        yield from (limit_finding(node, limit) for limit in broken_limits(node, graph))


def _repeated_names(graph: Graph) -> Iterator[Finding]:
    """ATC makes a node of each input, under the input's name."""
    counts = Counter((node.scope, node.name) for node in graph.nodes)
    counts.update((0, each.name) for each in graph.inputs if not each.has_default)
    cause, source = "several nodes or inputs have this name", facts()["parser"]["names_source"]
    for (_, name), count in counts.items():
        if count > 1:
            yield Finding(
                "error", "repeated-name", "name", (name,), cause, FOR_ATC, "E13009", source
            )


def _of_model(graph: Graph, version: GeVersion) -> Iterator[Finding]:
    parser = facts()["parser"]
    is_standard = any(not x.domain and x.op_type != "Constant" for x in graph.nodes)
    if len(graph.imports) > 1 and is_standard:
        is_refused = version < GeVersion.parse(until := parser["second_import_until"])
        others = ", ".join(repr(domain) for domain in graph.imports if domain)
        cause = f"it also imports {others}, and GE before {until} refuses a second opset import"
        remedy = "--for-atc drops unused imports, and takes Huawei's nodes out of their domain"
        severity = "error" if is_refused else "warning"
        yield Finding(severity, "second-import", "", (), cause, remedy, "E16005", parser["source"])
    if not graph.inputs:
        remedy = "give it an input"
        yield Finding(
            "error", "no-input", "", (), "it has no input", remedy, "E16001", parser["source"]
        )


def _of_tensors(graph: Graph, version: GeVersion) -> Iterator[Finding]:
    parser = facts()["parser"]
    later = (
        x for x, since in parser["later_element_types"].items() if GeVersion.parse(since) <= version
    )
    known = {*parser["element_types"], *later}
    for name, kind in graph.stored:
        if kind == "sparse":
            cause = "the parser does not read sparse initializers"
            yield Finding(
                "error", "sparse", "tensor", (name,), cause, FOR_ATC, "", parser["source"]
            )
        elif kind not in known:
            cause, remedy = f"the parser has no type {kind}", "export the model in other types"
            source = parser["types_source"]
            yield Finding("error", "element-type", "tensor", (name,), cause, remedy, "", source)


def parser_findings(graph: Graph, version: GeVersion) -> Iterator[Finding]:
    """Nearly all are errors. They need no target, and seldom a tensor's type."""
    yield from _of_model(graph, version)
    yield from _repeated_names(graph)
    yield from _of_tensors(graph, version)
    yield from _of_nodes(graph, version)

"""`--check-atc`: all that is found in a graph, for a target."""

from collections.abc import Iterator
from typing import NamedTuple

from ascend_dialect.dtypes import BF16, F32, F64, I64
from ascend_dialect.targets import ASCEND_310B, Target
from ascend_passes.engine.options import GeVersion
from ascend_tools.atc import engines
from ascend_tools.atc.errors import about, parser_findings
from ascend_tools.atc.findings import Finding, grouped
from ascend_tools.atc.graph import ONNX_FRAMEWORK, Graph, Node
from ascend_tools.atc.limits import facts
from ascend_tools.ge.prototypes import prototype_named

_SHAPE_PAGE = "ge: docs/zh/user_guides/atc_tools/CLI_options/--input_shape.md"


class Setting(NamedTuple):
    """How ATC will be run."""

    target: Target
    ge_version: GeVersion
    lowers: bool = True
    """Whether f32 runs in f16, as in its default precision mode."""


def _ai_cpu(node: Node, graph: Graph, setting: Setting) -> Iterator[Finding]:
    ge_op, target, lowers = engines.ge_op_of(node, graph), setting.target, setting.lowers
    dtype = ge_op and engines.ai_cpu_dtype(
        ge_op, target, lambda index: graph.operand(node, index).dtype, lowers
    )
    if not dtype:
        return
    remedy = "use another op or dtype, if it proves slow"
    if dtype in (I64, F64):
        remedy = "--for-atc narrows it where that is exact; otherwise export it in 32 bits"
    elif dtype in (F32, BF16) and not lowers:
        remedy = "let it run in f16, if the target has that"
    cause = f"likely on AI CPU, since {target} has no AI Core kernel for it in {dtype}"
    yield about(node, "warning", "ai-cpu", cause, remedy, source=engines.SOURCE)


def _no_kernel(node: Node, graph: Graph, target: Target) -> Iterator[Finding]:
    """A fused op that the file names, such as RmsNorm, runs only where it has a kernel."""
    ge_op = engines.ge_op_of(node, graph)
    prototype = prototype_named(ge_op)
    is_named = graph.framework != ONNX_FRAMEWORK or node.op_type.startswith("NPU")
    if prototype and is_named and target not in prototype.op.targets():
        cause, remedy = f"no kernel for {ge_op} is known on {target}", "write it for this target"
        if graph.framework == ONNX_FRAMEWORK:
            remedy = "--for-atc spells it out"
        yield about(node, "error", "no-kernel", cause, remedy, source=engines.SOURCE)


def _data_dependent(node: Node, graph: Graph, fixed: set[str]) -> Iterator[Finding]:
    sizes = map(node.input, facts()["sized_by"].get(node.op_type, ()))
    if engines.selects_by_value(engines.ge_op_of(node, graph)):
        sizes = node.inputs
    if not node.domain and not fixed.issuperset(sizes):
        cause = (
            "the shape of its result depends on the data, so what follows is compiled as dynamic"
        )
        remedy = "cut the model before it with --out-nodes, or fix its sizes with --input-value"
        yield about(node, "warning", "data-dependent", cause, remedy)


def _of_inputs(graph: Graph, target: Target) -> Iterator[Finding]:
    for name, shape, has_default in graph.inputs:
        if has_default:
            rule, cause = "input-default", "it has an initializer, so ATC makes a constant of it"
            remedy = "remove the initializer, if it is to be fed"
            source = facts()["parser"]["source"]
        elif shape is None or None in shape:
            rule, cause = "dynamic-input", "the shape is dynamic, so ATC needs --input_shape"
            remedy, source = "fix it with --input-shape", _SHAPE_PAGE
            if ";" in name:
                remedy = "rename it, since ATC splits that list at each ';'"
            elif shape is None:
                cause = "the rank is unknown, so ATC needs --input_shape"
            elif target is ASCEND_310B:
                remedy += f", or give ATC --dynamic_dims, since {target} takes no ranges"
            else:
                remedy += ", or keep the atc command's -1, which means any size"
        else:
            continue
        yield Finding("warning", rule, "input", (name,), cause, remedy, source=source)


def _findings(graph: Graph, setting: Setting) -> Iterator[Finding]:
    if graph.framework == ONNX_FRAMEWORK:
        yield from parser_findings(graph, setting.ge_version)
    origins = engines.Origins.of(graph)
    for node in graph.nodes:
        yield from _no_kernel(node, graph, setting.target)
        yield from _data_dependent(node, graph, origins.fixed)
        if not origins.lists.issuperset(node.outputs):
            yield from _ai_cpu(node, graph, setting)
    yield from _of_inputs(graph, setting.target)
    if graph.blocked:
        cause = "it gives a blocked format, but ATC infers shapes again from origin formats"
        remedy = "give ATC the graph without --assign-layouts"
        yield Finding("warning", "blocked-format", "node", tuple(graph.blocked), cause, remedy)


def check(graph: Graph, setting: Setting) -> tuple[Finding, ...]:
    return grouped(_findings(graph, setting))

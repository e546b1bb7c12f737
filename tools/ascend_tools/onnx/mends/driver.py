"""Applies the mends to a model until none is left to apply."""

from collections.abc import Callable, Sequence
from functools import partial

from onnx import GraphProto, ModelProto, NodeProto

from ascend_dialect.errors import AscendError
from ascend_dialect.targets import Target
from ascend_tools.atc.errors import lacks_parser
from ascend_tools.atc.graph import Graph, Node
from ascend_tools.atc.limits import broken_limits
from ascend_tools.atc.parsers import OPSETS, registered_opsets
from ascend_tools.onnx.accessors import domain_of, keep
from ascend_tools.onnx.atc_graph import View, name_apart
from ascend_tools.onnx.mends.mend import MENDS, Mend, Mender
from ascend_tools.onnx.mends.narrowing import Narrowing
from ascend_tools.onnx.opaque import ONNX_ERRORS, first_line, operand_names
from ascend_tools.onnx.opsets import by_definition
from ascend_tools.onnx.saving import Weight
from ascend_tools.onnx.schemas import signature
from ascend_tools.onnx.scopes import nested_graphs, nested_nodes, subgraphs

_MAX_ROUNDS = 12
"""A mend may give nodes that need another, as an unrolled loop gives the loops inside it."""


def _by_definition(m: Mend) -> list[str]:
    results = m.rename_results()
    m.before += by_definition(m.node, m.opset, m.scope)
    return results


def _into_default_domain(m: Mend) -> list[str]:
    m.node.ClearField("domain")
    return m.keep()


def _mender(node: Node, graph: Graph, is_final: bool) -> Mender | None:
    opset = graph.imports.get("", 0)
    if node.domain and not lacks_parser(node, graph) and opset in registered_opsets(node.op_type):
        return _into_default_domain
    if not node.domain and lacks_parser(node, graph):
        if node.op_type in MENDS:
            return MENDS[node.op_type]
        schema = signature(node.op_type, opset)
        can_wait = not is_final and not registered_opsets(node.op_type).isdisjoint(OPSETS)
        return _by_definition if schema and schema.has_definition and not can_wait else None
    return next((MENDS[x.rule] for x in broken_limits(node, graph) if x.rule in MENDS), None)


def _used(graph: GraphProto) -> set[str]:
    used = {name for node in nested_nodes(graph.node) for name in node.input}
    return used | {value.name for each in nested_graphs(graph) for value in each.output}


def _replace(
    view: View,
    graph: GraphProto,
    scope: int,
    new: Callable[[NodeProto, Node], Sequence[NodeProto] | None],
) -> bool:
    old = [pair for pair in view.nodes if pair[1].scope == scope]
    replaced = [new(*pair) for pair in old]
    if all(each is None for each in replaced):
        return False
    copy = GraphProto(node=[x for (own, _), xs in zip(old, replaced) for x in xs or [own]])
    del graph.node[:]
    graph.node.extend(copy.node)
    return True


def _round(view: View, is_final: bool, reasons: dict[str, str]) -> bool:
    """Mend each graph. One inside a changed graph has been copied, and waits for a new view."""
    opset, changed, skipped = view.graph.imports.get("", 0), False, set[int]()

    def mend(graph: GraphProto, proto: NodeProto, node: Node) -> list[NodeProto] | None:
        if (mender := _mender(node, view.graph, is_final)) is None:
            return None
        view.scope.used = view.scope.used or _used(view.model.graph)
        try:
            nodes = (m := Mend(proto, view.scope, opset)).nodes(mender(m))
        except (AscendError, *ONNX_ERRORS, LookupError, TypeError) as error:
            is_ours = isinstance(error, AscendError)
            reasons[node.name] = first_line(error) if is_ours else "it is not valid ONNX"
            return None
        graph.value_info.extend(m.declared)
        return nodes

    for scope, graph in enumerate(view.graphs):
        inner = [*map(id, nested_graphs(graph))]
        if id(graph) not in skipped and _replace(view, graph, scope, partial(mend, graph)):
            changed = True
            skipped.update(inner)
    return changed


def _narrow(view: View, target: Target) -> bool:
    """The graphs inside go first, since a node is copied with them."""
    opset = view.graph.imports.get("", 0)
    scopes = list(enumerate(view.graphs))
    return any([_replace(view, x, i, Narrowing(view, target, opset)) for i, x in reversed(scopes)])


def _prune(graph: GraphProto, spared: set[str]) -> None:
    """Remove what the mends left unused. `spared` values were unused before, and stay."""
    live = {value.name for value in graph.output}
    for index in reversed(range(len(graph.node))):
        node = graph.node[index]
        if live.isdisjoint(node.output) and not spared.issuperset(filter(None, node.output)):
            del graph.node[index]
            continue
        for body in subgraphs(node):
            _prune(body, spared)
        live.update(operand_names(node))
    made = {name for node in graph.node for name in node.output} - {x.name for x in graph.output}
    keep(graph.value_info, [value.name in made for value in graph.value_info])


def _drop_unused_imports(model: ModelProto) -> None:
    used = {"", *map(domain_of, nested_nodes(model.graph.node))}
    for index in reversed(range(len(model.opset_import))):
        entry = model.opset_import[index]
        if (domain := domain_of(entry)) in used:
            used.remove(domain)
            entry.domain = domain
        else:
            del model.opset_import[index]


def mend_model(
    model: ModelProto, weights: list[Weight], target: Target | None, is_final: bool
) -> dict[str, str]:
    """Edits `model` and `weights`. Gives, by the node's name, why one could not be mended.

    Unless `is_final`, a node that has a parser in another opset is left for that one.
    """
    used, reasons = _used(model.graph), dict[str, str]()
    spared = {y for node in nested_nodes(model.graph.node) for y in node.output} - used
    has_changed = False
    for _ in range(_MAX_ROUNDS):
        name_apart(model.graph, [value.name for value in model.graph.input])
        reasons.clear()
        if not _round(view := View(model, weights), is_final, reasons):
            has_changed |= target is not None and _narrow(view, target)
            break
        has_changed = True
    if has_changed:
        _prune(model.graph, spared)
        name_apart(model.graph, [value.name for value in model.graph.input])
        kept = _used(model.graph) | {value.name for value in model.graph.input}
        weights[:] = [each for each in weights if each.header.name in kept]
    _drop_unused_imports(model)
    return reasons

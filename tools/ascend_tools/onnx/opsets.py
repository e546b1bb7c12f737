"""Taking opaque nodes to another opset. Typed ops need none of this: their rules know each one.

ONNX's own converter and inliner are not used: both change some results without a word.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from onnx import GraphProto, ModelProto, NodeProto, TypeProto, defs, helper
from onnx.shape_inference import infer_shapes

from ascend_dialect.errors import AscendError
from ascend_tools.onnx import opaque, validity
from ascend_tools.onnx.accessors import attribute_value, domain_of, imports_of
from ascend_tools.onnx.constant_nodes import constants_of
from ascend_tools.onnx.functions import definition, inlined
from ascend_tools.onnx.header import Header
from ascend_tools.onnx.inference import forget_declared_sizes
from ascend_tools.onnx.schemas import EXPERIMENTAL, signature
from ascend_tools.onnx.scopes import names_in, nested_graphs, nested_nodes, subgraphs
from ascend_tools.onnx.steps import DOWN, NEWEST_KNOWN, UP, Draft, Scope, need

_MAX_NESTING = 4
"""How often a definition may use another op that the opset lacks."""
_MAX_CALL_DEPTH = 100
_MAX_INLINED_NODES = 1_000_000

_WITHDRAWN = EXPERIMENTAL - {"ATen"}
"""Runtimes have these only before opset 10."""
_ADOPTED = {"LayerNormalization", "MeanVarianceNormalization", "ThresholdedRelu"}
"""Runtimes had these, with the same meaning, before the standard did."""


class _Refusal(AscendError):
    """An error that already says which node it is about."""


@contextmanager
def _blaming(node: NodeProto, header: Header) -> Iterator[None]:
    label = f"{node.op_type} '{node.name}'" if node.name else node.op_type
    try:
        yield
    except _Refusal:
        raise
    except (*opaque.ONNX_ERRORS, AscendError) as error:
        opsets, reason = f"{header.opset} to {header.target}", opaque.first_line(error)
        raise _Refusal(f"{label} does not convert from opset {opsets}: {reason}") from error


def _is_missing(node: NodeProto, header: Header) -> bool:
    """Whether the opset to write lacks this standard op, which ONNX defines by others."""
    own = None if domain_of(node) else signature(node.op_type, header.opset)
    if own is None or not own.has_definition:
        return False
    other = signature(node.op_type, header.target)
    return other is None or other.is_deprecated or own.is_deprecated


def is_spelled_out(node: NodeProto, header: Header) -> bool:
    """Whether the node is written as the nodes that define it."""
    return header.converts and (header.function(node) is not None or _is_missing(node, header))


def _version(op_type: str, opset: int) -> int | None:
    schema = signature(op_type, opset)
    return schema and schema.since


def changes(node: NodeProto, header: Header) -> bool:
    """Whether the node may mean something else, or nothing, in the opset to write."""
    if not header.converts:
        return False
    nodes, functions = header.reached(node)
    op_types = {each.op_type for each in nodes if not domain_of(each)}
    return bool(functions or op_types & _WITHDRAWN) or any(
        _version(each, header.opset) != _version(each, header.target) for each in op_types
    )


def _replace(graph: GraphProto, expand: Callable[[NodeProto], Sequence[NodeProto]]) -> None:
    """Put what `expand` gives in the place of each node, in the bodies first."""
    nodes: list[NodeProto] = []
    for node in GraphProto(node=graph.node).node:
        for body in subgraphs(node):
            _replace(body, expand)
        nodes += expand(node)
    del graph.node[:]
    graph.node.extend(nodes)


def _scope(model: ModelProto) -> Scope:
    scope, bare = Scope(names_in(model.graph), {}, {}), ModelProto()
    bare.CopyFrom(model)
    forget_declared_sizes(bare.graph.node)
    for dim in (dim for value in bare.graph.input for dim in value.type.tensor_type.shape.dim):
        if not dim.WhichOneof("value"):  # With a name, inference can tell where it comes out.
            dim.dim_param = scope.names.fresh("size")
    for graph in nested_graphs(infer_shapes(bare).graph):
        scope.types.update((v.name, v.type) for v in (*graph.value_info, *graph.input))
        scope.types.update((v.name, v.type) for v in graph.output if v.name not in scope.types)
        fed = {value.name for value in graph.input if graph.name != model.graph.name}
        scope.constants.update((k, t) for k, t in constants_of(graph).items() if k not in fed)
    for name, tensor in scope.constants.items():
        scope.types[name] = helper.make_tensor_type_proto(tensor.data_type, tensor.dims)
    return scope


def _follow_schemas(draft: Draft, old: defs.OpSchema, new: defs.OpSchema) -> None:
    """Drop the attributes that go, and spell out those whose default changes."""
    theirs = new.attributes
    draft.pop("consumed_inputs")  # A hint of opsets 1 to 5.
    for name, attribute in old.attributes.items():
        has_default = bool(attribute.default_value.type)
        default = attribute_value(attribute.default_value) if has_default else None
        if name not in theirs:
            value = draft.pop(name, default)
            is_neutral = name == "dilations" and set(value or ()) <= {1}
            need(value == default or is_neutral, f"the attribute {name} would be lost")
        elif has_default and theirs[name].default_value != attribute.default_value:
            draft.set(name, draft.get(name, default))


def stepped(node: NodeProto, opset: int, target: int, scope: Scope) -> list[NodeProto]:
    """The nodes that mean in `target` what `node` means in `opset`. Its bodies are left alone."""
    op_type, direction = node.op_type, 1 if target > opset else -1
    if domain_of(node) or opset == target:
        return [node]
    if (version := _version(op_type, opset)) is None:
        need(op_type not in _WITHDRAWN or target < 10, "the op was withdrawn in opset 10")
        is_free = _version(op_type, target) is None or op_type in _ADOPTED
        need(is_free, "its name would come to mean a standard op")
        return [node]
    for other in range(opset + direction, target + direction, direction):
        if (reached := _version(op_type, other)) == version:
            continue
        step = UP.get((op_type, other)) if direction > 0 else DOWN.get((op_type, version))
        need(reached or step, f"the op first comes in opset {version}")
        need(max(version, reached or 0) <= NEWEST_KNOWN, "its newest version is not modelled")
        draft = Draft(node, scope)
        if step:
            step(draft)
        if node.op_type == op_type:
            _follow_schemas(draft, *(defs.get_schema(op_type, each) for each in (opset, other)))
        nodes = (*draft.before, node, *draft.after)
        return [new for each in nodes for new in stepped(each, other, target, scope)]
    return [node]


def _inline_calls(model: ModelProto, header: Header) -> None:
    fresh = names_in(model.graph).fresh

    def expand(node: NodeProto) -> list[NodeProto]:
        if (function := header.function(node)) is None:
            return [node]
        own = imports_of(function).get("", header.opset)
        for each in (each for each in nested_nodes(function.node) if not domain_of(each)):
            versions = {_version(each.op_type, opset) for opset in (own, header.opset)}
            need(len(versions) == 1, f"{each.op_type} differs between its opset and the model's")
        return inlined(node, function, fresh)

    for _ in range(_MAX_CALL_DEPTH):
        called = list(map(header.function, nested_nodes(model.graph.node)))
        if all(function is None for function in called):
            del model.functions[:]
            return
        size = sum(1 if function is None else len(function.node) for function in called)
        need(size <= _MAX_INLINED_NODES, f"it has over {_MAX_INLINED_NODES:,} nodes when inlined")
        _replace(model.graph, expand)
    raise AscendError(f"its functions call each other over {_MAX_CALL_DEPTH} deep")


def by_definition(node: NodeProto, opset: int, scope: Scope) -> Sequence[NodeProto]:
    """The nodes by which ONNX defines a standard node, in its own opset."""
    function = definition(node, opset, [scope.types.get(name, TypeProto()) for name in node.input])
    body = GraphProto(node=inlined(node, function, scope.names.fresh))
    _replace(body, partial(stepped, opset=imports_of(function)[""], target=opset, scope=scope))
    return body.node


def _defined(node: NodeProto, header: Header, scope: Scope) -> Sequence[NodeProto]:
    if not _is_missing(node, header):
        return [node]
    with _blaming(node, header):
        return by_definition(node, header.opset, scope)


def spelled_out(model: ModelProto, header: Header) -> ModelProto:
    """A model of one node, without functions and, where possible, without missing ops."""
    result = ModelProto()
    result.CopyFrom(model)
    with _blaming(model.graph.node[0], header):
        _inline_calls(result, header)
        for _ in range(_MAX_NESTING):
            if any(_is_missing(node, header) for node in nested_nodes(result.graph.node)):
                _replace(result.graph, partial(_defined, header=header, scope=_scope(result)))
    return result


def converted(model: ModelProto, header: Header) -> ModelProto:
    """A model of one node, in the opset to write."""
    opaque.check_node(model.graph.node[0], header)
    result = spelled_out(model, header)

    def convert(node: NodeProto) -> list[NodeProto]:
        with _blaming(node, header):
            nodes = stepped(node, header.opset, header.target, scope)
            for each in nodes:
                opaque.check_node(each, after)
        return nodes

    with _blaming(model.graph.node[0], header):
        scope = _scope(result)
        for entry in result.opset_import:
            entry.version = entry.version if entry.domain else header.target
        after = Header(result)
        _replace(result.graph, convert)
        # A stale size in a body misleads runtimes once there are more nodes behind it.
        forget_declared_sizes(result.graph.node)
        if (fault := validity.type_fault(result)) and not validity.type_fault(model):
            raise AscendError(fault)
    return result

"""An ONNX model as the check for ATC sees it."""

from collections.abc import Iterable, Iterator
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

from onnx import GraphProto, ModelProto, NodeProto, TensorProto, TypeProto, helper, numpy_helper
from onnx.shape_inference import infer_shapes

from ascend_dialect.dtypes import OPAQUE
from ascend_dialect.ir.weights import Source
from ascend_tools.atc.graph import ONNX_FRAMEWORK, Graph, Input, Node, Operand
from ascend_tools.onnx.accessors import attribute_of, domain_of, imports_of
from ascend_tools.onnx.constant_nodes import constants_of, tensor_of_constant
from ascend_tools.onnx.header import Header
from ascend_tools.onnx.loading import open_model
from ascend_tools.onnx.opaque import ONNX_ERRORS
from ascend_tools.onnx.scopes import Names, defined_names, names_in, nested_graphs, rename_inside
from ascend_tools.onnx.steps import Scope
from ascend_tools.onnx.validity import MAX_SHOWN_BYTES, outline
from ascend_tools.onnx.value_types import dtype_for, element_name, shape_of

Weights = Iterable[tuple[TensorProto, Source | None]]


def _attribute(node: NodeProto, name: str) -> Any:
    value = attribute_of(node, name)
    is_array = isinstance(value, TensorProto) and _is_small(value)
    return numpy_helper.to_array(value) if is_array else value


def _is_small(tensor: TensorProto) -> bool:
    is_here = tensor.data_location != TensorProto.EXTERNAL
    is_plain = is_here and dtype_for(tensor.data_type) is not OPAQUE
    return is_plain and tensor.ByteSize() <= 2 * MAX_SHOWN_BYTES


def given_names(graph: GraphProto) -> Iterator[tuple[NodeProto, str]]:
    """Each node with its name. ATC numbers those that have none."""
    count = 0
    for node in graph.node:
        yield node, node.name or f"{node.op_type}_{count}"
        count += not node.name


def name_apart(graph: GraphProto, inputs: Iterable[str] = ()) -> None:
    """Name every node, and unlike any other. ATC also makes a node of each of `inputs`."""
    named = [pair for each in nested_graphs(graph) for pair in given_names(each)]
    seen = set(inputs)
    taken = Names([*seen, *(name for _, name in named)])
    for node, name in sorted(named, key=lambda pair: not pair[0].name):
        node.name = taken.fresh(name) if name in seen else name
        seen.add(name)


class View:
    """A model, and the weights that it does not hold. Types are inferred only when asked for."""

    def __init__(self, model: ModelProto, weights: Weights) -> None:
        self.model, self.weights = model, list(weights)
        self.graphs = list(nested_graphs(model.graph))
        self.nodes: list[tuple[NodeProto, Node]] = []
        header = Header(model)
        for scope, graph in enumerate(self.graphs):
            for x, name in given_names(graph):
                ports, attribute = (x.input, x.output), partial(_attribute, x)
                is_call = header.function(x) is not None
                self.nodes.append(
                    (x, Node(name, x.op_type, *ports, attribute, domain_of(x), scope, is_call))
                )

    @cached_property
    def scope(self) -> Scope:
        """A declared shape goes before an inferred one: ours know more, and doubt more."""
        shown = outline(self.model, (), self.weights)
        scope = Scope(names_in(shown.graph), {}, {})
        try:
            inferred = infer_shapes(shown)
        except ONNX_ERRORS:
            inferred = shown
        for graph in nested_graphs(inferred.graph):
            scope.types.update((x.name, x.type) for x in (*graph.output, *graph.value_info))
        for graph in nested_graphs(shown.graph):
            declared = (*graph.value_info, *graph.input)
            scope.types.update((x.name, x.type) for x in declared if shape_of(x.type) is not None)
            scope.types.update((x.name, x.type) for x in graph.input)
            fed = {each.name for each in graph.input}
            tensors = {name: t for name, t in constants_of(graph).items() if name not in fed}
            for name, tensor in tensors.items():
                scope.types[name] = helper.make_tensor_type_proto(tensor.data_type, tensor.dims)
                if _is_small(tensor):
                    scope.constants[name] = tensor
        return scope

    def _tensor(self, name: str) -> Operand:
        type, tensor = self.scope.types.get(name, TypeProto()), self.scope.constants.get(name)
        array = None if tensor is None else numpy_helper.to_array(tensor)
        return Operand(dtype_for(type.tensor_type.elem_type), shape_of(type), array)

    def _stored(self, tensors: Iterable[TensorProto]) -> Iterator[tuple[str, str]]:
        yield from ((each.name, element_name(each.data_type)) for each in tensors)
        for value in self.model.graph.input:
            code, kind = value.type.tensor_type.elem_type, value.type.WhichOneof("value") or "none"
            yield value.name, element_name(code) if code else kind.removesuffix("_type")
        for proto, node in self.nodes:
            if (tensor := tensor_of_constant(proto)) is not None:
                yield node.outputs[0], element_name(tensor.data_type)
        for graph in self.graphs:
            yield from ((each.values.name, "sparse") for each in graph.sparse_initializer)

    @cached_property
    def graph(self) -> Graph:
        tensors = [x for x, _ in self.weights] + [x for g in self.graphs for x in g.initializer]
        constants = frozenset(each.name for each in tensors)
        return Graph(
            ONNX_FRAMEWORK,
            [node for _, node in self.nodes],
            [Input(x.name, shape_of(x.type), x.name in constants) for x in self.model.graph.input],
            cache(self._tensor),
            constants,
            imports_of(self.model),
            list(self._stored(tensors)),
        )


def graph_of_file(source: Path | bytes) -> Graph:
    """A model as its file has it, with the faults that reading and writing it would mend."""
    file = open_model(source)
    model, tensors = file.header, zip(file.graph.initializer, file.lazy)
    weights = [(tensor, file.stored(tensor, lazy)) for tensor, lazy in tensors]
    model.graph.CopyFrom(file.graph)
    del model.graph.initializer[:]
    # Two bodies may each have a value of one name, and a view knows values only by their names.
    names = Names([*defined_names(model.graph), *(tensor.name for tensor, _ in weights)])
    for node in model.graph.node:
        rename_inside(node, {}, names.fresh)
    return View(model, weights).graph

"""A model's own functions as private functions of the module, so that fusions reach into them.

Calls stay opaque, and the header keeps each function as it was read. A private function is that
function for the types and attribute values that its calls have. Export writes it in the
original's place, if it has fewer nodes.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce

from onnx import AttributeProto, FunctionProto, GraphProto, ModelProto, NodeProto
from xdsl.dialects.builtin import IntegerAttr, ModuleOp, StringAttr, i64
from xdsl.dialects.func import FuncOp
from xdsl.utils.exceptions import VerifyException

from ascend_dialect.dtypes import OPAQUE
from ascend_dialect.errors import AscendError, check
from ascend_dialect.ir.names import Port
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops import OpaqueOp
from ascend_dialect.ops.control import either
from ascend_tools.onnx import opaque
from ascend_tools.onnx.accessors import domain_of, imports_of
from ascend_tools.onnx.constant_nodes import constant_node
from ascend_tools.onnx.custom import custom_kind
from ascend_tools.onnx.emitter import Emitter, Value
from ascend_tools.onnx.functions import bind_attributes
from ascend_tools.onnx.graph_reader import GraphReader
from ascend_tools.onnx.graph_writer import GraphWriter
from ascend_tools.onnx.header import Header
from ascend_tools.onnx.loading import ModelFile
from ascend_tools.onnx.scopes import nested_nodes

_INDEX = "onnx.function"
"""The attribute that tells which of the header's functions a private function stands for."""

_Call = tuple[OpaqueOp, NodeProto]


def _calls(func: FuncOp, header: Header) -> Iterator[tuple[int, _Call]]:
    """Each call, with the `id` of the function that it calls."""
    for op in func.walk():
        if isinstance(op, OpaqueOp) and not opaque.is_initializer(op):
            node = opaque.payload_of(op).node[0]
            if (function := header.function(node)) is not None:
                yield id(function), (op, node)


def _common_attributes(
    function: FunctionProto, calls: Sequence[_Call]
) -> dict[str, AttributeProto]:
    given = [{x.name: x for x in (*function.attribute_proto, *node.attribute)} for _, node in calls]
    read = {x.ref_attr_name for node in nested_nodes(function.node) for x in node.attribute}
    agree = all(each.get(name) == given[0].get(name) for each in given for name in read)
    check(agree, "its calls differ in an attribute")
    return given[0]


def _read(
    function: FunctionProto, calls: Sequence[_Call], file: ModelFile, header: Header
) -> FuncOp:
    check(imports_of(function).get("") == header.opset, "it has another opset")
    check(all(len(op.operands) == len(function.input) for op, _ in calls), "an input is left out")
    check(not any(custom_kind(x) for x in nested_nodes(function.node)), "it holds a user's op")
    graph = GraphProto(node=function.node, value_info=function.value_info)
    for values, names in ((graph.input, function.input), (graph.output, function.output)):
        for name in names:
            values.add(name=name)
    bind_attributes(graph.node, _common_attributes(function, calls))
    reader = GraphReader(file, header, graph)
    for index, name in enumerate(function.input):
        first, *others = (tensor_of(op.operands[index]) for op, _ in calls)
        is_alike = first.dtype is not OPAQUE and all(x.dtype is first.dtype for x in others)
        check(is_alike, "its calls differ in a dtype")
        reader.values[name] = reader.build.argument(Port(name), reduce(either, others, first).type)
    results = reader.read(graph, reader.sorted_nodes(graph))
    check(all(tensor_of(y).dtype is not OPAQUE for y in results), "a result is not modelled")
    return reader.function(results, [Port(name) for name in function.output])


def read_functions(main: FuncOp, file: ModelFile, header: Header) -> list[FuncOp]:
    """Those whose calls are all known and agree. A caller is read before what it calls."""
    if header.converts or not header.model.functions:
        return []
    functions = list(header.model.functions)
    nodes = nested_nodes(node for each in (file.graph, *functions) for node in each.node)
    expected = Counter(id(header.function(node)) for node in nodes)
    places = {id(each): index for index, each in enumerate(functions)}
    found: dict[int, list[_Call]] = {}
    funcs = [main]
    for func in funcs:  # It grows meanwhile.
        for key, call in _calls(func, header):
            found.setdefault(key, []).append(call)
            if len(found[key]) < expected[key] or (index := places.pop(key, None)) is None:
                continue
            try:
                callee = _read(functions[index], found[key], file, header)
            except (AscendError, VerifyException):  # It stays as it is.
                continue
            callee.sym_name = StringAttr(f"function{index}")
            callee.sym_visibility = StringAttr("private")
            callee.attributes[_INDEX] = IntegerAttr(index, i64)
            funcs.append(callee)
    return funcs[1:]


def _size(nodes: Iterable[NodeProto]) -> int:
    return sum(node.op_type != "Constant" for node in nested_nodes(nodes))


def _write(func: FuncOp, function: FunctionProto, main: Emitter) -> None:
    """Replace the body of `function` with `func`, if that has fewer nodes."""
    e, graph = Emitter(main.header), GraphProto()
    e.functions = dict(main.functions)
    writer, inputs = GraphWriter(func, e), [Value(tensor_of(x).dtype) for x in func.args]
    writer.names.update(zip(inputs, function.input, strict=True))
    outputs = writer.own_outputs(writer.emit(func.body.block, dict(zip(func.args, inputs))))
    names = [writer.name(value, "result") for value in outputs]
    writer.write_nodes(e.nodes, graph)
    declared = {"", *(entry.domain for entry in function.opset_import)}
    is_covered = {domain_of(node) for node in nested_nodes(graph.node)} <= declared | e.domains
    if not is_covered or _size(graph.node) >= _size(function.node):
        return
    main.domains |= e.domains
    main.functions |= e.functions
    for domain in sorted(e.domains - declared):
        function.opset_import.add(domain=domain, version=main.header.opsets.get(domain, 1))
    del function.node[:], function.value_info[:]
    for tensor, source in writer.weights:
        name, tensor.raw_data = tensor.name, bytes(source.read(0, source.size))
        function.node.append(constant_node(tensor, name))
    function.node.extend(graph.node)
    function.output[:] = names


def write_functions(module: ModuleOp, model: ModelProto, main: Emitter) -> None:
    """Put the module's private functions in the place of those of `model` that they stand for."""
    for func in () if main.header.converts else module.ops:
        if isinstance(func, FuncOp) and isinstance(
            index := func.attributes.get(_INDEX), IntegerAttr
        ):
            functions = dict(enumerate(model.functions))
            function = functions.get(index.value.data)
            counts = len(func.args), len(func.function_type.outputs)
            if function is None or counts != (len(function.input), len(function.output)):
                raise AscendError(f"the model has no function that fits {_INDEX} = {index}", func)
            _write(func, function, main)

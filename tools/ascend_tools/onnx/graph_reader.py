"""The nodes of a graph and its bodies as ops: typed where a rule fits exactly, or else opaque."""

from collections.abc import Callable, Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple, cast

from onnx import GraphProto, NodeProto, TensorProto, TypeProto, helper
from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation, SSAValue
from xdsl.utils.exceptions import VerifyException

from ascend_dialect.dtypes import OPAQUE
from ascend_dialect.errors import AscendError, check
from ascend_dialect.ir.constants import blob
from ascend_dialect.ir.input_shapes import check_sizes
from ascend_dialect.ir.names import (
    REASON,
    Port,
    name_attr,
    name_location,
    set_tensor_name,
    tensor_name,
)
from ascend_dialect.ir.tensors import Tensor, tensor_of, unknown_shape
from ascend_dialect.ir.weights import Source, WeightError
from ascend_dialect.ops import ConstOp, OpaqueOp, TypedOp, YieldOp
from ascend_tools.onnx import opaque, validity
from ascend_tools.onnx import opsets as conversion
from ascend_tools.onnx.accessors import domain_of
from ascend_tools.onnx.constant_nodes import constants_of, tensor_of_constant
from ascend_tools.onnx.header import Header
from ascend_tools.onnx.import_opaque import LoneNode
from ascend_tools.onnx.loading import ModelFile, shape_of_tensor
from ascend_tools.onnx.node import Builder, Node
from ascend_tools.onnx.reader_choice import choose_reader, has_reader
from ascend_tools.onnx.schemas import is_rare
from ascend_tools.onnx.scopes import (
    Names,
    defined_names,
    nested_nodes,
    rename_inside,
    subgraphs,
)
from ascend_tools.onnx.value_types import dtype_for, tensor_type

_MAX_LITERAL_BYTES = 128

_Numbered = Sequence[tuple[int, NodeProto]]


class NpuReading(NamedTuple):
    """One of Huawei's nodes as typed ops."""

    inputs: Sequence[SSAValue | None]
    ops: Sequence[Operation]
    results: Sequence[SSAValue]


def _in_order(nodes: Sequence[NodeProto], reads: Sequence[list[str]]) -> Sequence[int]:
    """The standard wants nodes sorted, but runtimes do not, and so some exporters do not sort."""
    makers = {name: index for index, node in enumerate(nodes) for name in node.output}
    needs = {i: [makers[name] for name in names if name in makers] for i, names in enumerate(reads)}
    if all(maker < index for index, each in needs.items() for maker in each):
        return range(len(nodes))
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        raise AscendError("the graph has a cycle") from error


class GraphReader:
    """Reads one graph. Its bodies are renamed first, so that a name means one value throughout."""

    def __init__(
        self, file: ModelFile, header: Header, graph: GraphProto, lazy: Iterable[Source | None] = ()
    ) -> None:
        self.file, self.header = file, header
        self.build = Builder()
        self.values: dict[str, SSAValue] = {}
        self.constants: dict[str, tuple[TensorProto, Source | None]] = {
            tensor.name: (tensor, source) for tensor, source in zip(graph.initializer, lazy)
        }
        """Those not yet built. Each goes right before its first user."""
        self.literals: dict[bytes, str] = {}
        self.aliases: dict[str, str] = {}
        """Exporters repeat small Constant nodes by the hundred. The first stands for them all."""
        self.declared: dict[str, TypeProto] = {}
        self.names = Names(defined_names(graph))
        self.outputs: set[str] = set()
        self.used: set[str] = set()
        self.calls: list[NodeProto] = []
        """The nodes that stay opaque, and so still call any function that they did."""
        self.npu_readings: dict[tuple[str, ...], NpuReading] = {}
        """By the node's outputs."""
        self.has_hidden_fault = False
        """Whether a node is invalid for types that come through Huawei's nodes, as an AveragePool
        of i8 codes is. ONNX's checker sees that only once those types are declared."""
        self.is_resized = False
        self._bodies: list[Block] = []
        for node in graph.node:
            rename_inside(node, {}, self.names.fresh)

    def sorted_nodes(self, graph: GraphProto) -> _Numbered:
        nodes = [
            helper.make_node("Constant", [], [sparse.values.name], sparse_value=sparse)
            for sparse in graph.sparse_initializer
            if sparse.values.name not in self.values
        ]
        nodes += graph.node
        reads = [opaque.operand_names(node) for node in nodes]
        self.used.update(name for names in reads for name in names)
        return [(index, nodes[index]) for index in _in_order(nodes, reads)]

    def read(
        self, graph: GraphProto, nodes: _Numbered, advance: Callable[[int], object] = lambda _: None
    ) -> list[SSAValue]:
        """Add these nodes of the graph, whose inputs are in `values`, and give its outputs."""
        self.declared.update((each.name, each.type) for each in (*graph.value_info, *graph.output))
        for names in (self.outputs, self.used):
            names.update(value.name for value in graph.output)
        for index, node in nodes:
            try:
                self._node(node)
            except (AscendError, VerifyException) as error:
                label = repr(node.name) if node.name else f"{index} ({node.op_type})"
                raise AscendError(f"node {label}: {error}") from error
            advance(1)
        return [self._value(output.name) for output in graph.output]

    def function(self, results: Sequence[SSAValue], ports: Sequence[Port]) -> FuncOp:
        """End the graph, without the bodies and constants of readers that then declined."""
        func = self.build.function(results, ports)
        for body in self._bodies:
            if not func.is_ancestor(body):
                body.drop_all_references()
        for op in list(self.build.block.ops):
            if isinstance(op, ConstOp) and op.y.first_use is None:
                self.build.block.erase_op(op)
        return func

    def _body(self, graph: GraphProto, arguments: Sequence[Tensor]) -> Block:
        """A loop's reader may ask again, with other arguments. The constants are built once."""
        self._bodies.append(block := Block(arg_types=[tensor.type for tensor in arguments]))
        for value, argument, tensor in zip(graph.input, block.args, arguments):
            self.values[value.name] = argument
            self.build.tensor.record(argument, tensor)
            set_tensor_name(argument, value.name)
        self.constants.update(
            (x.name, (x, None)) for x in graph.initializer if self._is_new(x.name)
        )
        nodes = [
            (index, node)
            for index, node in self.sorted_nodes(graph)
            if tensor_of_constant(node) is None or self._is_new(node.output[0])
        ]
        with self.build.inside(block):
            self.build.insert(YieldOp(*self.read(graph, nodes)))
        for name in defined_names(graph).keys() - constants_of(graph).keys():
            self.values.pop(name, None)
        return block

    def _is_new(self, name: str) -> bool:
        return name not in self.values and name not in self.constants

    def hoist_weights(self, nodes: _Numbered) -> None:
        """Make the subgraphs capture their external weights, which can then be streamed."""
        external = TensorProto.EXTERNAL
        for graph in (g for each in nested_nodes(x for _, x in nodes) for g in subgraphs(each)):
            ports = {value.name for value in (*graph.input, *graph.output)}
            for index, tensor in reversed(list(enumerate(graph.initializer))):
                if tensor.data_location == external and tensor.name not in ports:
                    self.constants[tensor.name] = graph.initializer.pop(index), None

    def _value(self, name: str) -> SSAValue:
        name = self.aliases.get(name, name)
        if name not in self.values:
            if name not in self.constants:
                raise AscendError(f"nothing defines the value '{name}'")
            self.values[name] = self._constant(*self.constants.pop(name), name)
        return self.values[name]

    def _constant(self, proto: TensorProto, lazy: Source | None = None, name: str = "") -> SSAValue:
        code, shape = proto.data_type, shape_of_tensor(proto)
        if code == TensorProto.STRING:
            op = self._opaque(helper.make_node("Constant", [], [name or "text"], value=proto))
        elif dtype_for(code) is OPAQUE:
            payload = blob(lazy or self.file.source(proto), name)
            type = tensor_type(code, shape)
            op = OpaqueOp([], [type], op_type=opaque.INITIALIZER, pure=True, payload=payload)
        else:
            source = lazy or self.file.source(proto)
            try:
                op = ConstOp(source, Tensor(dtype_for(code), shape), name or None)
            except WeightError as error:
                raise AscendError(f"the tensor '{name}' is damaged: {error}") from error
        op.location = name_location(name)
        set_tensor_name(op.results[0], name)
        self.build.block.add_op(op)
        return op.results[0]

    def _node(self, node: NodeProto) -> None:
        outputs = opaque.result_names(node)
        for name in outputs:
            if not self._is_new(name) or outputs.count(name) > 1:
                raise AscendError(f"the value '{name}' is defined twice")
        if (tensor := tensor_of_constant(node)) is not None:
            self.constants[name := node.output[0]] = tensor, None
            if tensor.ByteSize() <= _MAX_LITERAL_BYTES:
                self.aliases[name] = self.literals.setdefault(tensor.SerializeToString(), name)
            return
        must_run = self.is_resized and not self.build.depth
        try:
            built, results = self._typed(node, self._value)
            outputs = list(node.output)
        except VerifyException as reason:
            if must_run and not any(subgraphs(node)):  # A body may never run.
                self._check_sizes(node)
            is_spelled_out = conversion.is_spelled_out(node, self.header)
            if is_spelled_out and (parts := self._alone(node).parts(self.names.fresh)):
                self.used.update(name for part in parts for name in opaque.operand_names(part))
                for part in parts:
                    self._node(part)
                return
            self.build.insert(op := self._opaque(node))
            self.calls.append(node)
            built, results = [op], op.results
            if has_reader(node):
                op.attributes[REASON] = name_attr(str(reason))
        for op in built:
            op.location = name_location(node.name)
            if must_run and isinstance(op, TypedOp):
                check_sizes(op, [self.build.tensor(operand) for operand in op.operands])
        # A result that stands twice is named after the output that is used.
        for name, value in sorted(zip(outputs, results), key=lambda x: x[0] not in self.used):
            if name:
                self.values[name] = value
                set_tensor_name(value, tensor_name(value) or name)

    def _check_sizes(self, node: NodeProto) -> None:
        """Raise if only its operands' sizes keep the node from being typed or inferred."""
        stand_ins, actual = Block(), dict[SSAValue, SSAValue]()

        def without_sizes(name: str) -> SSAValue:
            value = self._value(name)
            tensor = tensor_of(value)
            if isinstance(value.owner, ConstOp) or tensor.dtype is OPAQUE or not tensor.shape:
                return value
            type = tensor.with_shape(unknown_shape(len(tensor.shape))).type
            actual[stand_in := stand_ins.insert_arg(type, 0)] = value
            return stand_in

        try:
            built = self._typed(node, without_sizes)[0]
        except VerifyException:
            validity.check_sizes(self._alone(node).model)
        else:
            tensors = [[self.build.tensor(actual.get(x, x)) for x in op.operands] for op in built]
            self._erase(built)
            if not node.op_type.endswith("Pool"):  # Runtimes let their window outgrow the image.
                for op, inputs in zip(built, tensors):
                    check_sizes(cast(TypedOp, op), inputs)

    def _erase(self, built: Sequence[Operation]) -> None:
        for op in reversed(built):
            self.build.tensor.forget(op)
            self.build.current.erase_op(op)

    def _typed(
        self, proto: NodeProto, value_of: Callable[[str], SSAValue]
    ) -> tuple[list[Operation], Sequence[SSAValue]]:
        """Add the typed ops for a node. Gives them, without their constants, and its results."""
        inputs = [value_of(name) if name else None for name in proto.input]
        reader, is_npu, is_integer = choose_reader(proto, inputs, self.header)
        given = [*inputs]
        while inputs and inputs[-1] is None:
            inputs.pop()
        node = Node(
            proto, inputs, self.header.opset, self.build, self._constant, self._body, self.used
        )
        outer, built = self.build.built, list[Operation]()
        self.build.built = built
        try:
            results = reader(node)
            if isinstance(results, Operation):
                self.build(results)
                results = results.results
            results = [results] if isinstance(results, SSAValue) else results
            for name in node.unread:
                raise VerifyException(f"its attribute {name} is not modelled")
            further = proto.output[len(results) :]
            check(self.used.isdisjoint(further), "its further output is not modelled")
        except VerifyException:
            self._erase(built)
            raise
        finally:
            self.build.built = outer
        if is_rare(proto.op_type, tensor_of(results[0]).dtype, self.header.opset):
            self.header.rare_ops.add(proto.op_type)
        if is_npu:
            self.header.npu_nodes[proto.op_type] = domain_of(proto)
        if is_npu or is_integer:
            self.npu_readings[tuple(proto.output)] = NpuReading(given, built, results)
        return built, results

    def _alone(self, node: NodeProto) -> LoneNode:
        operands = [self._value(name) for name in opaque.operand_names(node)]
        return LoneNode(node, operands, self.build.tensor, self.file, self.header)

    def _opaque(self, node: NodeProto) -> OpaqueOp:
        alone = self._alone(node)
        if self.npu_readings and all(tensor_of(x).dtype is not OPAQUE for x in alone.operands):
            self._note_fault(validity.type_fault(alone.model))
        return alone.op(self.declared, self.outputs)

    def _note_fault(self, fault: str | None) -> None:
        atc = self.header.atc
        if fault and atc and not atc.npu_ops and not self.build.depth:  # A body may never run.
            raise AscendError(f"it is not standard ONNX ({fault}); --npu-ops keeps it as it is")
        self.has_hidden_fault |= bool(fault)

"""The nodes of a graph and its bodies as ops: typed where a rule fits exactly, or else opaque."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple, cast

from onnx import GraphProto, ModelProto, NodeProto, TensorProto, TypeProto, helper
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Block, Operation, SSAValue
from xdsl.utils.exceptions import VerifyException

from ascend_dialect.dtypes import OPAQUE
from ascend_dialect.errors import AscendError, check
from ascend_dialect.ir.constants import blob
from ascend_dialect.ir.graph import check_sizes
from ascend_dialect.ir.names import (
    REASON,
    Port,
    name_attr,
    name_location,
    set_tensor_name,
    tensor_name,
)
from ascend_dialect.ir.tensors import OpaqueType, Tensor, tensor_of, unknown_shape
from ascend_dialect.ir.weights import Source, WeightError
from ascend_dialect.ops import ConstOp, OpaqueOp, TypedOp, YieldOp
from ascend_tools.onnx import opaque, validity
from ascend_tools.onnx import opsets as conversion
from ascend_tools.onnx.constant_nodes import tensor_of_constant
from ascend_tools.onnx.custom import custom_kind, read_custom
from ascend_tools.onnx.header import Header, domain_of
from ascend_tools.onnx.inference import forget_sizes, inferred_types
from ascend_tools.onnx.loading import ModelFile, shape_of_tensor
from ascend_tools.onnx.node import Builder, Node
from ascend_tools.onnx.ops.integer_nodes import is_integer_node, read_integer_node
from ascend_tools.onnx.ops.npu_nodes import is_npu_node, npu_reader
from ascend_tools.onnx.ops.table import MODELLED_OPSETS, READERS, Reader
from ascend_tools.onnx.schemas import OLDEST_OPSET, is_rare, signature
from ascend_tools.onnx.scopes import (
    Names,
    defined_names,
    nested_nodes,
    nested_tensors,
    rename_inside,
    rename_node,
    subgraphs,
)
from ascend_tools.onnx.value_types import CODES, dtype_for, export_type, import_type, tensor_type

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
        """End the graph, without what rules made before they gave up."""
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
        own = defined_names(graph)
        constants = [*graph.initializer, *(x for x in graph.node if tensor_of_constant(x))]
        for each in constants:
            own.pop(each.name if isinstance(each, TensorProto) else each.output[0], None)
        for name in own:
            self.values.pop(name, None)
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
            if conversion.is_spelled_out(node, self.header) and (parts := self._parts(node)):
                for part in parts:
                    self._node(part)
                return
            self.build.insert(op := self._opaque(node))
            self.calls.append(node)
            built, results = [op], op.results
            is_modelled = node.op_type in READERS and not domain_of(node)
            if is_modelled or custom_kind(node) or is_npu_node(node):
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
            validity.check_sizes(self._alone(node)[1])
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
        kind = custom_kind(proto) if proto.domain else None
        function = self.header.function(proto)
        is_npu = kind is None and function is None and is_npu_node(proto)
        if is_npu:
            check(self.header.target >= OLDEST_OPSET, "the opset is too old to spell it in")
            reader = npu_reader(proto)
        else:
            reader = partial(read_custom, kind) if kind else self._reader(proto)
        check(function is None or not function.attribute_proto, "its function has defaults")
        inputs = [value_of(name) if name else None for name in proto.input]
        if is_integer := is_integer_node(proto, inputs):
            reader = partial(read_integer_node, reader)
        if kind is None and not is_npu and not any(subgraphs(proto)):
            self._check_signature(proto, inputs, any_dtypes=is_integer)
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

    def _reader(self, proto: NodeProto) -> Reader:
        opset, reader = self.header.opset, READERS.get(proto.op_type)
        schema = signature(proto.op_type, opset) if reader and not domain_of(proto) else None
        if reader is None or schema is None or self.header.function(proto) is not None:
            raise VerifyException(f"it is no standard op of opset {opset}")
        check(opset in MODELLED_OPSETS, "its opset is not modelled")
        return reader

    def _check_signature(
        self, proto: NodeProto, inputs: Sequence[SSAValue | None], any_dtypes: bool
    ) -> None:
        schema = signature(proto.op_type, self.header.opset)
        assert schema is not None
        check(len(inputs) in schema.arity, "it has too few or too many inputs")
        check(any(proto.output), "it has no output")
        dtypes: dict[str, object] = {}
        for index, value in enumerate(() if any_dtypes else inputs):
            variable, allowed, is_optional = schema.input(index)
            dtype = None if value is None else tensor_of(value).dtype
            fits = dtype in allowed and dtypes.setdefault(variable, dtype) is dtype
            check(fits or (value is None and is_optional), "the type of an input is not modelled")
        for each in proto.attribute:
            fits = schema.attributes.get(each.name) == each.type and not each.ref_attr_name
            check(fits, f"its attribute {each.name} is not modelled")

    def _alone(self, node: NodeProto) -> tuple[list[SSAValue], ModelProto]:
        """A node's operands, and a model of its anonymous copy with all that is known of them."""
        operands = [self._value(name) for name in opaque.operand_names(node)]
        bare = opaque.anonymous(node)
        for tensor in nested_tensors([bare]):
            self.file.embed(tensor)
        opaque.check_node(bare, self.header)
        known = map(self._known_contents, operands, opaque.operand_names(bare))
        types = [export_type(operand.type) for operand in operands]
        return operands, opaque.model_of(bare, self.header, types, (), filter(None, known))

    def _parts(self, node: NodeProto) -> Sequence[NodeProto]:
        """The nodes that define `node`. Imported in its place, they can be folded and fused."""
        model = self._alone(node)[1]
        bare, parts = model.graph.node[0], conversion.spelled_out(model, self.header).graph.node
        if any(conversion.is_spelled_out(part, self.header) for part in parts):
            return []
        names = dict(zip(opaque.operand_names(bare), opaque.operand_names(node)))
        names.update(zip(opaque.result_names(bare), opaque.result_names(node)))
        for part in parts:
            inner = [name for name in opaque.result_names(part) if name not in names]
            names.update((name, self.names.fresh(name)) for name in inner)
            rename_node(part, names, self.names.fresh)
            part.name = node.name and f"{node.name}/{part.op_type}"
            self.used.update(opaque.operand_names(part))
        return parts

    def _opaque(self, node: NodeProto) -> OpaqueOp:
        operands, model = self._alone(node)
        payload = GraphProto(node=model.graph.node)
        bare = payload.node[0]
        results: list[Attribute] = []
        for name, alias, type in zip(
            opaque.result_names(node), opaque.result_names(bare), inferred_types(model, self.header)
        ):
            if import_type(type) == import_type(TypeProto()) and name in self.declared:
                # Only the model knows this type. Its sizes may be stale, so they only pass through.
                payload.value_info.add(name=alias, type=self.declared[name])
                type.CopyFrom(self.declared[name])
                forget_sizes(type)
            results.append(import_type(type))
            tensor_of(results[-1])
        # Merged, two outputs would need an Identity, which takes few types but tensors.
        is_pinned = any(
            isinstance(type, OpaqueType) and name in self.outputs
            for name, type in zip(opaque.result_names(node), results)
        )
        return OpaqueOp(
            operands,
            results,
            op_type=node.op_type,
            domain="onnx:ge" if node.domain == "ge" else domain_of(node),
            pure=opaque.is_pure(bare, self.header) and not is_pinned,
            payload=blob(payload.SerializeToString()),
        )

    def _known_contents(self, value: SSAValue, name: str) -> TensorProto | None:
        """A small constant, which a result's shape may depend on."""
        tensor, owner = self.build.tensor(value), value.owner
        values = owner.inline_values() if isinstance(owner, ConstOp) else tensor.ints
        if values is None or tensor.static_shape is None:
            return None
        return helper.make_tensor(name, CODES[tensor.dtype], tensor.static_shape, values)

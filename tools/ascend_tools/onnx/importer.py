"""An ONNX model as a module: typed ops where a rule fits exactly, and opaque ones elsewhere."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import cast

from onnx import GraphProto, ModelProto, NodeProto, TensorProto, TypeProto, helper
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, Block, Operation, SSAValue
from xdsl.utils.exceptions import VerifyException

from ascend_dialect.dtypes import OPAQUE
from ascend_dialect.errors import AscendError, check
from ascend_dialect.ir.constants import blob, contents_from
from ascend_dialect.ir.graph import check_sizes, resized_inputs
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
from ascend_dialect.ops import ConstOp, OpaqueOp, TypedOp
from ascend_tools.onnx import opaque, validity
from ascend_tools.onnx import opsets as conversion
from ascend_tools.onnx.constant_nodes import tensor_of_constant
from ascend_tools.onnx.custom import custom_kind, drop_replaced_functions, read_custom
from ascend_tools.onnx.header import Header, domain_of, remember_files
from ascend_tools.onnx.inference import forget_sizes, inferred_types
from ascend_tools.onnx.inner_tensors import reserve_names
from ascend_tools.onnx.loading import ModelFile, shape_of_tensor, text
from ascend_tools.onnx.node import Builder, Node
from ascend_tools.onnx.ops.table import MODELLED_OPSETS, READERS, Reader
from ascend_tools.onnx.schemas import is_rare, signature
from ascend_tools.onnx.scopes import (
    Names,
    defined_names,
    nested_graphs,
    nested_nodes,
    nested_tensors,
    rename_inside,
    rename_node,
    subgraphs,
)
from ascend_tools.onnx.value_types import CODES, dtype_for, export_type, import_type, tensor_type
from ascend_tools.streams.progress import progress

InputShapes = Mapping[str, Sequence[int | None]]

_MAX_LITERAL_BYTES = 128


def read(
    path: Path | str, input_shapes: InputShapes | None = None, opset: int | None = None
) -> ModuleOp:
    """Import a model. `opset` is the one that it will be written in, by default its own."""
    with placed_in(path):
        return import_model(ModelFile(Path(path)), input_shapes or {}, opset)


def import_model(file: ModelFile, input_shapes: InputShapes, opset: int | None) -> ModuleOp:
    return _Importer(file, opset).run(input_shapes)


@contextmanager
def placed_in(path: Path | str) -> Iterator[None]:
    try:
        yield
    except (AscendError, VerifyException) as error:
        raise AscendError(f"{path}: {error}") from error


def _check_names(file: ModelFile) -> None:
    functions = file.header.functions
    nodes = list(nested_nodes(node for each in (file.graph, *functions) for node in each.node))
    names = [entry.domain for each in (file.header, *functions) for entry in each.opset_import]
    for node in nodes:
        names += (node.name, node.op_type, node.domain, node.overload, *node.input, *node.output)
        names += (attribute.name for attribute in node.attribute)
    for graph in (file.graph, *(graph for node in nodes for graph in subgraphs(node))):
        names += defined_names(graph)
        names += (value.name for value in (*graph.output, *graph.value_info))
    for name in names:
        text(name)


def _port(name: str, declared: TypeProto, type: Attribute) -> Port:
    shape, dims = tensor_of(type).shape, declared.tensor_type.shape.dim
    if shape is None or len(shape) != len(dims):
        return Port(name)
    names = ("" if isinstance(own, int) else text(dim.dim_param) for own, dim in zip(shape, dims))
    return Port(name, tuple(names))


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


class _Importer:
    def __init__(self, file: ModelFile, opset: int | None) -> None:
        _check_names(file)
        self.file, self.graph = file, file.graph
        self.build = Builder()
        self.values: dict[str, SSAValue] = {}
        self.constants: dict[str, tuple[TensorProto, Source | None]] = {
            tensor.name: (tensor, lazy) for tensor, lazy in zip(self.graph.initializer, file.lazy)
        }
        """Those not yet built. Each goes right before its first user."""
        self.literals: dict[bytes, str] = {}
        self.aliases: dict[str, str] = {}
        """Exporters repeat small Constant nodes by the hundred. The first stands for them all."""
        self.declared = {
            each.name: each.type for each in (*self.graph.value_info, *self.graph.output)
        }
        self.names = Names(defined_names(self.graph))
        self.outputs = {value.name for value in self.graph.output}
        self.used = set(self.outputs)
        self.header = self._header(opset)
        self.calls: list[NodeProto] = []
        """The nodes that stay opaque, and so still call any function that they did."""
        self.is_resized = False

    def _header(self, opset: int | None) -> Header:
        model = self.file.header
        model.ClearField("training_info")  # It names weights that fusions replace.
        if model.ir_version < 4:  # Every initializer is listed as an input, but is a constant.
            del model.graph.input[:]
            model.graph.input.extend(v for v in self.graph.input if v.name not in self.constants)
            for body in list(nested_graphs(self.graph))[1:]:
                constants = {tensor.name for tensor in body.initializer}
                for value in [each for each in body.input if each.name in constants]:
                    body.input.remove(value)
        for tensor in nested_tensors(node for each in model.functions for node in each.node):
            self.file.embed(tensor)
        return Header(model, opset)

    def run(self, input_shapes: InputShapes) -> ModuleOp:
        self.is_resized = bool(input_shapes)
        self._arguments(input_shapes)
        nodes = [
            helper.make_node("Constant", [], [sparse.values.name], sparse_value=sparse)
            for sparse in self.graph.sparse_initializer
            if sparse.values.name not in self.values
        ]
        nodes += self.graph.node
        for node in nodes:
            self._hoist_weights(node)
        weights = list(self.constants.values())
        reads = [opaque.operand_names(node) for node in nodes]
        self.used.update(name for names in reads for name in names)
        with progress("reading", len(nodes), " nodes") as advance:
            for index in (order := _in_order(nodes, reads)):
                node = nodes[index]
                try:
                    self._node(node)
                except (AscendError, VerifyException) as error:
                    label = repr(node.name) if node.name else f"{index} ({node.op_type})"
                    raise AscendError(f"node {label}: {error}") from error
                advance(1)
        results = [self._value(output.name) for output in self.graph.output]
        ports = [_port(out.name, out.type, y.type) for out, y in zip(self.graph.output, results)]
        module = ModuleOp([self.build.function(results, ports)])
        for op in list(self.build.block.ops):  # What rules made before they gave up.
            if isinstance(op, ConstOp) and op.y.first_use is None:
                self.build.block.erase_op(op)
        self.header.is_valid = self._is_valid([nodes[index] for index in order], weights)
        drop_replaced_functions(self.header.model, self.calls)
        self.header.attach(module)
        reserve_names(module, (*self.values, *self.constants))
        remember_files(module, self.file.path, self.file.data_files.values())
        return module

    def _is_valid(
        self, nodes: Sequence[NodeProto], weights: list[tuple[TensorProto, Source | None]]
    ) -> bool:
        """Whether the model passes the full checker, but for faults that import mends."""
        kept: list[NodeProto] = []
        for node in nodes:
            if (tensor := tensor_of_constant(node)) is not None:
                tensor.name = node.output[0]
                weights.append((tensor, None))
            else:
                kept.append(node)
        for tensor in nested_tensors(kept) if self.file.data_files else ():
            self.file.embed(tensor)
        external = TensorProto.EXTERNAL
        try:
            weights = [
                (tensor, self.file.source(tensor) if tensor.data_location == external else lazy)
                for tensor, lazy in weights
            ]
        except AscendError:  # The data of a weight that nothing uses is missing.
            return False
        model = validity.outline(self.header.model, kept, weights)
        model.ir_version = max(model.ir_version, 4)
        return validity.fault(model) is None

    def _arguments(self, input_shapes: InputShapes) -> None:
        inputs = self.header.model.graph.input
        types = [import_type(value.type) for value in inputs]
        ports = [_port(value.name, value.type, type) for value, type in zip(inputs, types)]
        tensors = resized_inputs(ports, [tensor_of(type) for type in types], input_shapes)
        for value, type, tensor in zip(inputs, types, tensors):
            if not value.name or value.name in self.values:
                raise AscendError(f"the input name '{value.name}' is empty or given twice")
            if value.type.tensor_type.elem_type:
                type = import_type(export_type(type, tensor))
            port = _port(value.name, value.type, type)._replace(
                default=self._default(value.name, type)
            )
            self.values[value.name] = self.build.argument(port, type)

    def _default(self, name: str, type: Attribute) -> Attribute | None:
        """An input's initializer. If the input's type does not describe it, the header keeps it."""
        if name not in self.constants:
            return None
        proto, lazy = self.constants.pop(name)
        tensor = Tensor(dtype_for(proto.data_type), shape_of_tensor(proto))
        if tensor.dtype is not OPAQUE and tensor.type == type:
            return contents_from(lazy or self.file.source(proto), tensor, name)
        self.file.embed(proto, lazy)
        self.header.model.graph.initializer.append(proto)
        return None

    def _hoist_weights(self, node: NodeProto) -> None:
        """Make the subgraphs capture their external weights, which can then be streamed."""
        external = TensorProto.EXTERNAL
        if not any(tensor.data_location == external for tensor in nested_tensors([node])):
            return
        rename_inside(node, {}, self.names.fresh)
        for graph in (graph for each in nested_nodes([node]) for graph in subgraphs(each)):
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
        return self.build(op)

    def _node(self, node: NodeProto) -> None:
        outputs = opaque.result_names(node)
        for name in outputs:
            if name in self.values or name in self.constants or outputs.count(name) > 1:
                raise AscendError(f"the value '{name}' is defined twice")
        if (tensor := tensor_of_constant(node)) is not None:
            self.constants[name := node.output[0]] = tensor, None
            if tensor.ByteSize() <= _MAX_LITERAL_BYTES:
                self.aliases[name] = self.literals.setdefault(tensor.SerializeToString(), name)
            return
        try:
            built, results = self._typed(node, self._value)
            outputs = list(node.output)
        except VerifyException as reason:
            if self.is_resized:
                self._check_sizes(node)
            if conversion.is_spelled_out(node, self.header) and (parts := self._parts(node)):
                for part in parts:
                    self._node(part)
                return
            self.build.insert(op := self._opaque(node))
            self.calls.append(node)
            built, results = [op], op.results
            if (node.op_type in READERS and not domain_of(node)) or custom_kind(node):
                op.attributes[REASON] = name_attr(str(reason))
        for op in built:
            op.location = name_location(node.name)
            if self.is_resized and isinstance(op, TypedOp):
                check_sizes(op, [self.build.tensor(operand) for operand in op.operands])
        for name, value in zip(outputs, results):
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
            if not any(subgraphs(node)):  # A body may never run.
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
            self.build.block.erase_op(op)

    def _typed(
        self, proto: NodeProto, value_of: Callable[[str], SSAValue]
    ) -> tuple[list[Operation], Sequence[SSAValue]]:
        """Add the typed ops for a node. Gives them, without their constants, and its results."""
        kind = custom_kind(proto) if proto.domain else None
        reader = partial(read_custom, kind) if kind else self._reader(proto)
        function = self.header.function(proto)
        check(function is None or not function.attribute_proto, "its function has defaults")
        inputs = [value_of(name) if name else None for name in proto.input]
        if kind is None:
            self._check_signature(proto, inputs)
        while inputs and inputs[-1] is None:
            inputs.pop()
        node = Node(proto, inputs, self.header.opset, self.build, self._constant)
        built = self.build.built = []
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
            self.build.built = []
        if is_rare(proto.op_type, tensor_of(results[0]).dtype):
            self.header.rare_ops.add(proto.op_type)
        return built, results

    def _reader(self, proto: NodeProto) -> Reader:
        opset, reader = self.header.opset, READERS.get(proto.op_type)
        schema = signature(proto.op_type, opset) if reader and not domain_of(proto) else None
        if reader is None or schema is None or self.header.function(proto) is not None:
            raise VerifyException(f"it is no standard op of opset {opset}")
        check(opset in MODELLED_OPSETS, "its opset is not modelled")
        return reader

    def _check_signature(self, proto: NodeProto, inputs: Sequence[SSAValue | None]) -> None:
        schema = signature(proto.op_type, self.header.opset)
        assert schema is not None
        check(len(inputs) in schema.arity, "it has too few or too many inputs")
        check(any(proto.output), "it has no output")
        dtypes: dict[str, object] = {}
        for index, value in enumerate(inputs):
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

"""A GE model as a module, with one function for each of its graphs.

The model itself, less the bytes of its constants, rides on the module, and each op names its node
in it. So the writer has all that the dialect does not say, and the text stays readable.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from google.protobuf.message import DecodeError
from xdsl.dialects.builtin import IntegerAttr, ModuleOp, StringAttr, UnitAttr, i64
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Block, Operation, SSAValue
from xdsl.utils.exceptions import VerifyException

from ascend_dialect import ops
from ascend_dialect.dtypes import BOOL, F32, I4, OPAQUE
from ascend_dialect.errors import AscendError, check
from ascend_dialect.ir.constants import blob, read_bytes
from ascend_dialect.ir.graph import GraphBuilder
from ascend_dialect.ir.names import GE_NODE, OVERWRITES, REASON, Port, name_attr, name_location
from ascend_dialect.ir.tensors import OpaqueType, Tensor, stored_size
from ascend_dialect.ir.weights import InMemory
from ascend_dialect.ops.base import label_of
from ascend_dialect.ops.structure import const_of
from ascend_tools.ge import container
from ascend_tools.ge.attributes import get
from ascend_tools.ge.descriptors import NOT_INFERRED, read_descriptor, same_order
from ascend_tools.ge.external import CONSTANTS, file_constant, weight_file
from ascend_tools.ge.pinning import pinned_nodes, writes_in_place
from ascend_tools.ge.prototypes import prototype_named
from ascend_tools.ge.schema import GraphDef, Message, ModelDef
from ascend_tools.ge.subgraphs import IFS, WHILES, read_call
from ascend_tools.ge.topology import Ref, Topology
from ascend_tools.ge.torchair import META, traced_shape
from ascend_tools.ge.typed import check_ordinary, result_ports, typed_op

MODEL, GRAPH, WEIGHT = "ge.model", "ge.graph", "ge.weight"
"""Our attributes: of the module, of a function, and of an opaque op."""

OUTPUT_NAME = "_origin_output_tensor_name"
DIM_NAMES = "_ascend_opt_dim_names"
"""On a Data node. GE has no place for the names that say which dynamic dimensions are equal."""
_NO_BYTES = "the file lacks its bytes, as under DUMP_GE_GRAPH=2"
_CONSTANT_ATTRIBUTES = ("value", "dtype", "location", "length")
_MAX_DEPTH = 16
_CONTROL = OpaqueType(name_attr("control"))


def stored_model(module: ModuleOp) -> Message:
    """The model that the module was read from. It is empty if there is none."""
    stored = module.attributes.get(MODEL)
    try:
        return ModelDef.FromString(b"" if stored is None else read_bytes(stored))
    except DecodeError:
        raise AscendError(f"the module's {MODEL} is damaged") from None


def graph_number(function: Operation) -> int | None:
    """Which of the stored model's graphs a function was read from."""
    index = function.attributes.get(GRAPH)
    return index.value.data if isinstance(index, IntegerAttr) else None


def input_type(node: Message, is_main: bool) -> Attribute:
    desc = read_descriptor(node.output_desc[0])
    if not desc.is_blank:
        return desc.type
    is_declared = is_main and node.type == "Data" and desc.dtype is not OPAQUE
    return Tensor(desc.dtype, None).type if is_declared else NOT_INFERRED


def _input_port(node: Message) -> Port:
    names, desc = get(node, DIM_NAMES), read_descriptor(node.output_desc[0])
    if isinstance(names, tuple) and desc.tensor and len(names) == desc.tensor.rank:
        return Port(node.name, tuple(map(str, names)))
    return Port(node.name)


def output_name(descs: Sequence[Message], ref: Ref | None) -> str:
    """The name of a graph's output: the one in its descriptor, if any, or else its source."""
    given = get(descs[0], OUTPUT_NAME) if descs else None
    return given if given and isinstance(given, str) else str(ref)


def output_names(topology: Topology) -> list[str]:
    """A distinct name for each of a graph's outputs."""
    names = [
        output_name(node.input_desc[port : port + 1], ref)
        for name, node in topology.sinks.items()
        for port, ref in enumerate(topology.linked(name).data)
        if ref
    ]
    for ref in topology.loose_outputs:
        names.append(output_name([topology.nodes[ref.node].output_desc[ref.port]], ref))
    counts = Counter(names)
    return [name if counts[name] == 1 else f"{name}#{i}" for i, name in enumerate(names)]


def constant_tensor(node: Message) -> Tensor:
    """What a constant holds. Raises VerifyException unless its value and its output agree."""
    check(node.type in CONSTANTS and "value" in node.attr, "it has no value")
    check(len(node.output_desc) == 1, "it has not just one output")
    inner, outer = read_descriptor(node.attr["value"].t.desc), read_descriptor(node.output_desc[0])
    inner.check_modelled()
    held = inner.tensor
    declared = held if outer.is_blank else outer.tensor
    disagree = "its value and its output disagree"
    check(held and declared and same_order(held.layout, declared.layout), disagree)
    assert held is not None and declared is not None
    is_alike = held.dtype is declared.dtype and held.shape == declared.shape
    check(held.static_shape is not None and is_alike, disagree)
    check(held.dtype is not I4, "constants of i4 are not modelled")
    return declared


class _GraphReader:
    def __init__(
        self, graph: Message, index: int, folder: Path, unread: dict[str, Message]
    ) -> None:
        self.unread = unread
        """The subgraphs that are neither a function nor a region yet."""
        self.topology = Topology(graph)
        self.index, self.depth = index, 0
        self.folder = folder
        self.build = GraphBuilder(f"subgraph{index}" if index else "main")
        self.pinned = pinned_nodes(self.topology)
        self.values: dict[Ref, SSAValue] = {}
        self.done: dict[str, SSAValue] = {}
        """For each node, the value to wait for."""

    def read(self) -> FuncOp:
        arguments = [
            self.build.argument(_input_port(node), input_type(node, self.index == 0))
            for node in self.topology.inputs.values()
        ]
        results = self._nodes(arguments)
        function = self.build.function(results, list(map(Port, output_names(self.topology))))
        function.attributes[GRAPH] = IntegerAttr(self.index, i64)
        return function

    def _nodes(self, inputs: Sequence[SSAValue]) -> list[SSAValue]:
        topology = self.topology
        for name, value in zip(topology.inputs, inputs):
            self.values[Ref(name, 0)] = self.done[name] = value
        for name in topology.order():
            if name not in topology.inputs and name not in topology.sinks:
                self._add(topology.nodes[name])
        results = [y for name in topology.sinks for y in self._inputs(name) if y is not None]
        return results + [self.values[ref] for ref in topology.loose_outputs]

    def _inline(self, graph: Message, inputs: Sequence[SSAValue], block: Block) -> list[SSAValue]:
        copy = GraphDef()
        copy.CopyFrom(graph)  # Reading takes the bytes out of its constants.
        reader = _GraphReader(copy, self.index, self.folder, self.unread)
        reader.build.block, reader.depth = block, self.depth + 1
        results = reader._nodes(inputs)
        for op in block.ops:
            check(not isinstance(op, ops.DependOp), "a subgraph has control edges")
            check(not isinstance(op, ops.OpaqueOp), f"{label_of(op)} in a subgraph is not modelled")
        return results

    def _add_call(self, node: Message) -> None:
        """An If or a While as an op with regions. Raises VerifyException if it is none."""
        data, control = self.topology.linked(node.name)
        check(node.name not in self.pinned, self.pinned.get(node.name, ""))
        check(all(data) and not control, "it has a control edge, or an input that is not connected")
        check(self.depth < _MAX_DEPTH, "it is nested too deeply")
        unread, blocks = dict(self.unread), [Block() for _ in range(3)]
        graphs = [self.unread.pop(name) for name in node.subgraph_name if name in self.unread]
        inputs = [self.values[ref] for ref in filter(None, data)]
        try:
            op, results = read_call(node, inputs, graphs, self._inline, blocks)
        except (VerifyException, AscendError) as error:  # The latter recurs, with its place.
            self.unread.update(unread)
            for block in blocks:
                block.drop_all_references()
            raise VerifyException(str(error)) from error
        op.location = name_location(node.name)
        for each in list(blocks[0].ops):
            self.build.insert(blocks[0].detach_op(each))
        self.build.insert(op)
        del node.subgraph_name[:]
        self.values.update((Ref(node.name, port), y) for port, y in enumerate(results))
        self.done[node.name] = op.results[0]

    def _after(self, value: SSAValue, name: str) -> ops.DependOp:
        depend = ops.DependOp(value, *(self.done[n] for n in self.topology.linked(name).control))
        depend.location = name_location(name)
        self.build.insert(depend)
        return depend

    def _inputs(self, name: str) -> list[SSAValue | None]:
        """The value on each port. The first one carries the node's control edges."""
        data, control = self.topology.linked(name)
        values = [ref and self.values[ref] for ref in data]
        first = next((port for port, value in enumerate(values) if value is not None), None)
        if control and first is not None and (value := values[first]):
            values[first] = self._after(value, name).y
        return values

    def _constant(self, node: Message) -> ops.ConstOp:
        check_ordinary(node, _CONSTANT_ATTRIBUTES)
        check(not any(self.topology.edges[node.name].data), "it has an input")
        check("value" in node.attr, _NO_BYTES)
        tensor, value = constant_tensor(node), node.attr["value"].t
        source = InMemory(value.data)
        if "location" in node.attr:
            source = weight_file(node, self.folder)
            check(source, f"there is no file {get(node, 'location')!r} in the model's folder")
            assert source is not None
            check(source.size == get(node, "length") and not value.data, "its length is wrong")
        size = stored_size(tensor)
        check(source.size or not size, _NO_BYTES)
        check(source.size == size, f"it has {source.size} bytes, not {size}")
        value.ClearField("data")
        return ops.ConstOp(source, tensor, node.name)

    def _typed(self, node: Message, inputs: list[SSAValue | None]) -> Operation:
        check(node.name not in self.pinned, self.pinned.get(node.name, ""))
        if node.type in CONSTANTS:
            return self._constant(node)
        for port in set(range(len(node.output_desc))) - set(result_ports(node)):
            check(Ref(node.name, port) not in self.topology.used, f"its output {port} is used")
        op = typed_op(node, inputs)
        for const in filter(None, map(const_of, op.operands)):
            if const.parent is None:
                self.build.insert(const)
        return op

    def _opaque_type(self, desc: Message) -> Attribute:
        said = read_descriptor(desc)
        if said.is_blank and META in desc.attr and said.format == "ND":
            traced = Tensor(said.dtype, traced_shape(desc))
            return NOT_INFERRED if said.dtype is OPAQUE else traced.type
        # Older parsers give an origin even to a descriptor that they have not filled in.
        is_default = not said.shape and said.dtype is F32 and not self._is_inferred
        return NOT_INFERRED if said.is_blank or is_default else said.type

    @cached_property
    def _is_inferred(self) -> bool:
        nodes = self.topology.nodes
        descs = (nodes[ref.node].output_desc[ref.port] for ref in self.topology.used)
        return not any(read_descriptor(desc).is_blank for desc in descs)

    def _opaque(self, node: Message, inputs: list[SSAValue | None]) -> ops.OpaqueOp:
        operands = [value for value in inputs if value is not None]
        if not operands and self.topology.linked(node.name).control:
            nothing = self.build.inline([], Tensor(BOOL, (0,)))
            operands = [self._after(nothing, node.name).y]
        types = [self._opaque_type(desc) for desc in node.output_desc]
        if len(types) == 1 and (held := file_constant(node)) is not None:
            types = [held.type]
        if not types and node.name in self.topology.awaited:
            types = [_CONTROL]
        payload = name_attr(node.name)
        op = ops.OpaqueOp(operands, types, op_type=node.type, domain="ge", payload=payload)
        if (file := weight_file(node, self.folder)) is not None:
            op.attributes[WEIGHT] = blob(file, node.name)
        return op

    def _op(self, node: Message) -> Operation:
        inputs = self._inputs(node.name)
        if node.type not in CONSTANTS and prototype_named(node.type) is None:
            return self._opaque(node, inputs)
        try:
            op = self._typed(node, inputs)
            op.attributes[GE_NODE] = name_attr(node.name)
        except VerifyException as reason:
            op = self._opaque(node, inputs)
            op.attributes[REASON] = name_attr(str(reason))
            if writes_in_place(node):  # Its neighbours may be typed.
                op.attributes[OVERWRITES] = UnitAttr()
        return op

    def _add(self, node: Message) -> None:
        reason = None
        if node.type in (*IFS, *WHILES):
            try:
                return self._add_call(node)
            except VerifyException as error:
                reason = name_attr(str(error))
        op = self._op(node)
        if reason is not None:
            op.attributes[REASON] = reason
        op.location = name_location(node.name)
        self.build.insert(op)
        if isinstance(op, ops.ConstOp) and self.topology.linked(node.name).control:
            op = self._after(op.y, node.name)
            op.attributes[GE_NODE] = name_attr(node.name)
        ports = result_ports(node) if isinstance(op, ops.TypedOp) else range(len(op.results))
        self.values.update((Ref(node.name, port), y) for port, y in zip(ports, op.results))
        if op.results:
            self.done[node.name] = op.results[0]


def read_model(path: Path, binary: bool) -> ModuleOp:
    model = container.load(path, binary)
    functions: list[FuncOp] = []
    names = Counter(name for each in model.graph for op in each.op for name in op.subgraph_name)
    names.update(graph.name for graph in model.graph)
    # A subgraph can become a region if it has its name to itself, and one node calls it.
    unread = {graph.name: graph for graph in model.graph[1:] if names[graph.name] == 2}
    candidates = set(unread)
    while (index := len(functions)) < len(model.graph):
        graph = model.graph[index]
        if graph.name in candidates and unread.pop(graph.name, None) is None:
            del model.graph[index]
            continue
        try:
            functions.append(_GraphReader(graph, index, path.parent, unread).read())
        except AscendError as error:
            place = f"{path}, subgraph {graph.name!r}" if index else path
            raise AscendError(f"{place}: {error}") from None
    for function in functions[1:]:
        function.sym_visibility = StringAttr("private")
    return ModuleOp(functions, {MODEL: blob(model.SerializeToString(deterministic=True), MODEL)})

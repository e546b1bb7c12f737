"""A GE model as a module, with one function for each of its graphs.

The model itself, less the bytes of its constants, rides on the module, and each op names its node
in it. So the writer has all that the dialect does not say, and the text stays readable.
"""

from __future__ import annotations

from collections import Counter
from pathlib import Path

from xdsl.dialects.builtin import IntegerAttr, ModuleOp, StringAttr, i64
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.constants import blob, stored_size
from ascend_dialect.dtypes import BOOL, OPAQUE
from ascend_dialect.errors import AscendError
from ascend_dialect.graph import GraphBuilder
from ascend_dialect.names import Port, name_attr, name_location
from ascend_dialect.tensors import OpaqueType, Tensor
from ascend_dialect.weights import InMemory
from ascend_tools.ge import container
from ascend_tools.ge.attributes import get
from ascend_tools.ge.descriptors import NOT_INFERRED, read_descriptor, same_order
from ascend_tools.ge.external import CONSTANTS, weight_file
from ascend_tools.ge.schema import Message
from ascend_tools.ge.topology import Ref, Topology
from ascend_tools.ge.typed import is_ordinary, result_ports, typed_op

MODEL, GRAPH, NODE, WEIGHT = "ge.model", "ge.graph", "ge.node", "ge.weight"
"""Our attributes: of the module, of a function, of a typed op, and of an opaque one."""

OUTPUT_NAME = "_origin_output_tensor_name"
_CONSTANT_ATTRIBUTES = ("value", "dtype", "location", "length")
_CONTROL = OpaqueType(name_attr("control"))


def input_type(node: Message, is_main: bool) -> Attribute:
    desc = read_descriptor(node.output_desc[0])
    if not desc.is_blank:
        return desc.type
    is_declared = is_main and node.type == "Data" and desc.dtype is not OPAQUE
    return Tensor(desc.dtype, None).type if is_declared else NOT_INFERRED


def constant_tensor(node: Message) -> Tensor | None:
    """What a constant holds, if its value and its output agree on that."""
    value = node.attr.get("value")
    if node.type not in CONSTANTS or value is None or len(node.output_desc) != 1:
        return None
    inner, outer = read_descriptor(value.t.desc), read_descriptor(node.output_desc[0])
    held = inner.tensor
    declared = held if outer.is_blank else outer.tensor
    if not (held and declared and same_order(held.layout, declared.layout)):
        return None
    return declared if held.static_shape is not None and held[:2] == declared[:2] else None


class _GraphReader:
    def __init__(self, graph: Message, index: int, folder: Path) -> None:
        self.topology = Topology(graph)
        self.index = index
        self.folder = folder
        self.build = GraphBuilder(f"subgraph{index}" if index else "main")
        self.pinned = self.topology.pinned() | self._converted_sources()
        self.values: dict[Ref, SSAValue] = {}
        self.done: dict[str, SSAValue] = {}
        """For each node, the value to wait for."""

    def _converted_sources(self) -> set[str]:
        """Where an edge's ends name different formats, GE converts: both must stay as they are."""
        sources: set[str] = set()
        for name, node in self.topology.nodes.items():
            for ref, desc in zip(self.topology.edges[name].data, node.input_desc):
                source = ref and self.topology.nodes[ref.node].output_desc[ref.port]
                if ref and source and source.layout != desc.layout:
                    a, b = read_descriptor(source), read_descriptor(desc)
                    x, y = a.tensor, b.tensor
                    is_inferred = not (a.is_blank or b.is_blank)
                    if is_inferred and not (x and y and same_order(x.layout, y.layout)):
                        sources.add(ref.node)
        return sources

    def read(self) -> FuncOp:
        topology = self.topology
        for name, node in topology.inputs.items():
            argument = self.build.argument(Port(name), input_type(node, self.index == 0))
            self.values[Ref(name, 0)] = self.done[name] = argument
        for name in topology.order():
            if name not in topology.inputs and name not in topology.sinks:
                self._add(topology.nodes[name])
        results: list[SSAValue] = []
        names: list[str] = []
        for name, node in topology.sinks.items():
            refs = topology.linked(name).data
            for port, value in enumerate(self._inputs(name)):
                if value is not None:
                    given = port < len(node.input_desc) and get(node.input_desc[port], OUTPUT_NAME)
                    results.append(value)
                    names.append(given if given and isinstance(given, str) else str(refs[port]))
        results += [self.values[ref] for ref in topology.loose_outputs]
        names += map(str, topology.loose_outputs)
        counts = Counter(names)
        ports = [Port(name if counts[name] == 1 else f"{name}#{i}") for i, name in enumerate(names)]
        function = self.build.function(results, ports)
        function.attributes[GRAPH] = IntegerAttr(self.index, i64)
        return function

    def _after(self, value: SSAValue, name: str) -> SSAValue:
        depend = ops.DependOp(value, *(self.done[n] for n in self.topology.linked(name).control))
        depend.location = name_location(name)
        self.build.insert(depend)
        return depend.y

    def _inputs(self, name: str) -> list[SSAValue | None]:
        """The value on each port. The first one carries the node's control edges."""
        data, control = self.topology.linked(name)
        values = [ref and self.values[ref] for ref in data]
        first = next((port for port, value in enumerate(values) if value is not None), None)
        if control and first is not None and (value := values[first]):
            values[first] = self._after(value, name)
        return values

    def _constant(self, node: Message) -> ops.ConstOp | None:
        tensor = constant_tensor(node)
        if tensor is None or any(node.input) or not is_ordinary(node, _CONSTANT_ATTRIBUTES):
            return None
        value = node.attr["value"].t
        source = InMemory(value.data)
        if "location" in node.attr:
            source = weight_file(node, self.folder)
            if source is None or source.size != get(node, "length") or value.data:
                return None
        if source.size != stored_size(tensor):
            return None
        value.ClearField("data")
        return ops.ConstOp(source, tensor, node.name)

    def _typed(self, node: Message, inputs: list[SSAValue | None]) -> Operation | None:
        if node.name in self.pinned:
            return None
        if node.type in CONSTANTS:
            return self._constant(node)
        if (op := typed_op(node, inputs)) is None:
            return None
        unmodelled = set(range(len(node.output_desc))) - set(result_ports(node))
        if any(Ref(node.name, port) in self.topology.used for port in unmodelled):
            op.drop_all_references()
            return None
        return op

    def _opaque(self, node: Message, inputs: list[SSAValue | None]) -> ops.OpaqueOp:
        operands = [value for value in inputs if value is not None]
        if not operands and self.topology.linked(node.name).control:
            nothing = self.build.inline([], Tensor(BOOL, (0,)))
            operands = [self._after(nothing, node.name)]
        descs = map(read_descriptor, node.output_desc)
        types = [NOT_INFERRED if desc.is_blank else desc.type for desc in descs]
        if not types and node.name in self.topology.awaited:
            types = [_CONTROL]
        payload = name_attr(node.name)
        op = ops.OpaqueOp(operands, types, op_type=node.type, domain="ge", payload=payload)
        if (file := weight_file(node, self.folder)) is not None:
            op.attributes[WEIGHT] = blob(file, node.name)
        return op

    def _add(self, node: Message) -> None:
        inputs = self._inputs(node.name)
        if (op := self._typed(node, inputs)) is None:
            op = self._opaque(node, inputs)
        else:
            op.attributes[NODE] = name_attr(node.name)
        op.location = name_location(node.name)
        self.build.insert(op)
        ports = result_ports(node) if isinstance(op, ops.TypedOp) else range(len(op.results))
        self.values.update((Ref(node.name, port), y) for port, y in zip(ports, op.results))
        if op.results:
            self.done[node.name] = op.results[0]


def read_model(path: Path, binary: bool) -> ModuleOp:
    model = container.load(path, binary)
    functions: list[FuncOp] = []
    for index, graph in enumerate(model.graph):
        try:
            functions.append(_GraphReader(graph, index, path.parent).read())
        except AscendError as error:
            place = f"{path}, subgraph {graph.name!r}" if index else path
            raise AscendError(f"{place}: {error}") from None
    for function in functions[1:]:
        function.sym_visibility = StringAttr("private")
    return ModuleOp(functions, {MODEL: blob(model.SerializeToString(deterministic=True), MODEL)})

"""A function as a GE graph. A node that still says what its op says is written as it came."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Sequence
from itertools import count

from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Operation, SSAValue
from xdsl.utils.exceptions import VerifyException

from ascend_dialect import ops
from ascend_dialect.analysis.facts import Facts
from ascend_dialect.dtypes import OPAQUE
from ascend_dialect.errors import AscendError, check
from ascend_dialect.ir.constants import source_of
from ascend_dialect.ir.names import (
    GE_NODE,
    input_ports,
    node_name,
    node_names,
    output_ports,
    read_name,
)
from ascend_dialect.ir.opaque_nodes import OpaqueNode, built_node
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ir.weights import Source
from ascend_dialect.ops.base import label_of
from ascend_dialect.ops.structure import const_of
from ascend_dialect.ops.traits import ChangesStorage, Cube, has
from ascend_passes.precision.names import name_of
from ascend_tools.ge import external
from ascend_tools.ge.attributes import put
from ascend_tools.ge.descriptors import resize_descriptor
from ascend_tools.ge.hf32 import inherit_mode
from ascend_tools.ge.lowering import lower_block
from ascend_tools.ge.naming import NodeNames, keep_output_names
from ascend_tools.ge.nodes import constant_node, inherit_origin, new_node, typed_node
from ascend_tools.ge.opaque import node_for
from ascend_tools.ge.reader import (
    DIM_NAMES,
    GRAPH,
    MODEL,
    OUTPUT_NAME,
    WEIGHT,
    input_type,
    output_name,
    output_names,
)
from ascend_tools.ge.relink import check_sources, set_inputs, update_notes
from ascend_tools.ge.schema import GraphDef, Message, OpDef
from ascend_tools.ge.subgraphs import PARENT_INDEX, call_for
from ascend_tools.ge.survivors import surviving_nodes
from ascend_tools.ge.topology import Edges, Ref, Topology
from ascend_tools.ge.typed import port_values, result_ports


def _data_and_control(
    values: Sequence[SSAValue], nodes: Container[SSAValue]
) -> tuple[list[SSAValue], list[SSAValue]]:
    """The values without the `depend` ops on top of them, and all that those wait for.

    A `depend` whose result is among `nodes` has become part of a node, and counts as one.
    """
    data: list[SSAValue] = []
    awaited: list[SSAValue] = []
    seen: set[SSAValue] = set()
    for value in values:
        pending: list[SSAValue] = []
        while isinstance(value.owner, ops.DependOp) and value not in nodes:
            pending += reversed(value.owner.after)
            value = value.owner.x
        data.append(value)
        while pending:
            if (other := pending.pop()) in seen:
                continue
            seen.add(other)
            if isinstance(other.owner, ops.DependOp) and other not in nodes:
                pending += reversed(other.owner.operands)
            else:
                awaited.append(other)
    return data, awaited


class GraphWriter:
    """Turns one function, which it changes, into the nodes of the graph that it was read from."""

    def __init__(self, function: FuncOp, graph: Message, is_main: bool, names: NodeNames) -> None:
        if len(function.body.blocks) != 1:
            raise AscendError("a GE graph has one block", function)
        self.function, self.graph, self.is_main, self.names = function, graph, is_main, names
        self.is_new = GRAPH not in function.attributes
        self.before = Topology(graph)
        self.kept = surviving_nodes(function, self.before.nodes)
        """The node that an op still is."""
        self.nodes: dict[str, Message] = {}
        self.refs: dict[SSAValue, Ref] = {}
        self.constants: dict[str, Source] = {}
        self.files: dict[str, Source] = {}
        self.refused: Counter[str] = Counter()
        self.refusals: set[Operation] = set()
        self.subgraphs: list[GraphWriter] = []
        """Those of the graphs that its regions become, at any depth."""

        self.inputs = self.before.inputs
        """The input nodes that remain."""
        input_names = dict.fromkeys(port.name for port in input_ports(function))
        if is_main and input_names.keys() < self.inputs.keys():
            self.inputs = {name: self.inputs[name] for name in input_names}
        is_named = is_main and function.res_attrs is not None
        results = [port.name for port in output_ports(function)]
        self.has_new_outputs = self.is_new or (is_named and results != output_names(self.before))
        self.kept_names = {*self.inputs, *(() if self.has_new_outputs else self.before.sinks)}
        self.kept_names.update(node.name for node in self.kept.values())
        names.taken |= self.kept_names
        names.wished.update(filter(None, map(node_name, function.walk())))

    def write(self) -> None:
        self._inputs()
        body = self.function.body
        if self.is_main or not self.is_new:  # A new subgraph was lowered with its parent.
            lower_block(body.block, self.kept, Facts(), self._refuse)
        # From the end, so that of the ops that replace a node, the last has its name.
        unnamed = [op for op in reversed(body.ops) if isinstance(op, ops.TypedOp)]
        names = {op: self._name(op) for op in unnamed if op not in self.kept}
        for op in body.ops:
            try:
                if op in self.kept:
                    self._kept(op, self.kept[op])
                elif isinstance(op, ops.TypedOp):
                    self._new(op, names[op])
                elif isinstance(op, ops.RegionOp):
                    self._call(op)
                elif isinstance(op, ReturnOp):
                    self._outputs(op.operands)
                elif isinstance(op, ops.OpaqueOp):
                    if op.domain == "ge" and (built := built_node(op)):
                        self._built(op, built)
                        continue
                    check(op.domain != "ge", f"{op.op_type}: the module's {MODEL} lacks its node")
                    self.refused[f"{op.domain}.{op.op_type}".lstrip(".")] += 1
                elif isinstance(op, ops.DependOp):
                    self._gate(op)
                elif not isinstance(op, ops.ConstOp):
                    self.refused[op.name] += 1
            except VerifyException as reason:
                self._refuse(op, reason)

    def _refuse(self, op: Operation, reason: VerifyException) -> None:
        if op not in self.refusals:
            self.refusals.add(op)
            self.refused[f"{op.name} ({reason})"] += 1

    def _call(self, op: ops.RegionOp) -> None:
        name = self._name(op)
        node, inputs, first_result, subgraphs = call_for(op, name)
        set_inputs(self._add(node, name), self._edges(inputs))
        self.refs.update((y, Ref(name, first_result + y.index)) for y in op.results)
        for role, function, first_input, gives_outputs in subgraphs:
            graph = GraphDef(name=self.names.new(f"{name}/{role}"))
            node.subgraph_name.append(graph.name)
            writer = GraphWriter(function, graph, False, self.names)
            writer.write()
            for each in writer.nodes.values():
                if each.type == "Data":
                    put(each, {PARENT_INDEX: first_input + each.attr["index"].i})
                elif each.type == "NetOutput" and gives_outputs:
                    for port, desc in enumerate(each.input_desc):
                        put(desc, {PARENT_INDEX: port})
            self.subgraphs += [writer, *writer.subgraphs]

    def _name(self, op: Operation) -> str:
        return self.names.new(name_of(op) or label_of(op))

    def _add(self, node: Message, name: str) -> Message:
        self.nodes[name] = node
        node.name = name
        return node

    def _copy(self, node: Message) -> Message:
        self.nodes[node.name] = copy = OpDef()
        copy.CopyFrom(node)
        return copy

    def _ref(self, value: SSAValue) -> Ref:
        """Where a value comes from. A new constant becomes a node once something reads it."""
        if value not in self.refs and (const := const_of(value)):
            if (node := self.kept.get(const)) is None:
                node = self._add(constant_node(tensor_of(value)), self._name(const))
            else:
                self._relink(node, ())
            self.constants[node.name] = const.source()
            self.refs[value] = Ref(node.name, 0)
        return self.refs.get(value, Ref("", 0))  # Only a refused op has none.

    def _edges(self, values: Sequence[SSAValue], ports: int | None = None) -> Edges:
        """The edges into a node, whose first `ports` operands are data."""
        data, awaited = _data_and_control(values, self.refs)
        refs: list[Ref | None] = [self._ref(value) for value in data[:ports]]
        return Edges(refs, list(dict.fromkeys(self._ref(value).node for value in awaited)))

    def _inputs(self) -> None:
        arguments, ports = self.function.args, input_ports(self.function)
        if not self.is_new:
            if len(arguments) != len(self.inputs):
                raise AscendError(f"the function no longer has the inputs of its {MODEL}")
            for argument, node in zip(arguments, map(self._copy, self.inputs.values())):
                self.refs[argument] = Ref(node.name, 0)
                tensor = tensor_of(argument)
                if argument.type != input_type(node, self.is_main) and tensor.dtype is not OPAQUE:
                    for desc in (*node.input_desc, *node.output_desc):
                        resize_descriptor(desc, tensor)
            if gone := self.before.inputs.keys() - self.inputs.keys():
                for index, name in enumerate(self.inputs):
                    put(self.nodes[name], {"index": index})
                listed = [each for each in self.graph.input if each.rpartition(":")[0] not in gone]
                self.graph.input[:] = listed
            return
        for argument, port in zip(arguments, ports):
            tensor, name = tensor_of(argument), self.names.new(port.name)
            self.refs[argument] = Ref(name, 0)
            if tensor.dtype is OPAQUE:
                self.refused[f"the input {port.name!r} ({argument.type})"] += 1
            elif port.default is not None and tensor.static_shape is not None:
                self._add(constant_node(tensor), name)
                self.constants[name] = source_of(port.default, tensor)
            else:
                node = self._add(new_node("Data", [("x", tensor)], [("y", tensor)]), name)
                node.input.append("")
                put(node, {"index": len(self.graph.input), DIM_NAMES: port.dims or None})
                self.graph.input.append(f"{name}:0")

    def _relink(self, node: Message, values: Sequence[SSAValue]) -> None:
        """Write a node as it came, with its linked ports on `values`."""
        old, linked = self.before.edges[node.name], self.before.linked(node.name)
        ports = [port for port, ref in enumerate(linked.data) if ref]
        check(len(values) >= len(ports), f"the node {node.name!r} has more inputs")
        new = self._edges(values, len(ports))
        node, data = self._copy(node), list(old.data)
        for port, ref in zip(ports, new.data):
            data[port] = ref
        control = [*new.control, *sorted(set(old.control) - set(linked.control))]
        if data != old.data or set(control) != set(old.control):
            set_inputs(node, Edges(data, control))

    def _output(self, ref: Ref | None) -> Message | None:
        node = self.nodes.get(ref.node) if ref else None
        return node.output_desc[ref.port] if ref and node and node.output_desc else None

    def _kept(self, op: Operation, node: Message) -> None:
        if isinstance(op, ops.ConstOp):
            self._ref(op.y)
            return
        check(len(op.results) <= max(len(node.output_desc), 1), f"{node.name!r} has fewer outputs")
        is_typed = isinstance(op, ops.TypedOp)
        self._relink(node, [*filter(None, port_values(node, op))] if is_typed else op.operands)
        ports = result_ports(node) if isinstance(op, ops.TypedOp) else count()
        self.refs.update((result, Ref(node.name, port)) for result, port in zip(op.results, ports))
        if WEIGHT in op.attributes and (name := external.location(node)):
            self.files[name] = source_of(op.attributes[WEIGHT])

    def _gate(self, op: ops.DependOp) -> None:
        """Control edges that entered a constant do so again, unless others share it by now."""
        const = const_of(op.x)
        if const and const in self.kept and const.y.has_one_use():
            node = self.kept[const]
            if read_name(op.attributes.get(GE_NODE)) == node.name:
                self._relink(node, [op.y])
                self.refs[op.y] = self._ref(op.x)

    def _new(self, op: ops.TypedOp, name: str) -> None:
        linked, control = self._edges(op.operands)
        node, connected, ports = typed_node(op)
        data = [*map(dict(zip(connected, linked)).get, range(len(node.input_desc)))]
        set_inputs(node, Edges(data, control))
        if has(op, ChangesStorage) and (source := self._output(data[0])):
            inherit_origin(node, source)
        if has(op, Cube):
            inherit_mode(node, filter(None, map(self.before.nodes.get, node_names(op))))
        self._add(node, name)
        self.refs.update((result, Ref(name, port)) for result, port in zip(op.results, ports))

    def _built(self, op: ops.OpaqueOp, built: OpaqueNode) -> None:
        data, control = self._edges(op.operands)
        for port in sorted(built.absent):
            data.insert(port, None)
        node = self._add(node_for(op, built), self.names.new(node_name(op) or op.op_type))
        set_inputs(node, Edges(data, control))
        self.refs.update((result, Ref(node.name, port)) for port, result in enumerate(op.results))

    def _outputs(self, values: Sequence[SSAValue]) -> None:
        if self.has_new_outputs:
            edges = self._edges(values)
            node = new_node(
                "NetOutput", [(f"x{i}", tensor_of(y)) for i, y in enumerate(values)], []
            )
            for desc, port in zip(node.input_desc, output_ports(self.function)):
                put(desc, {OUTPUT_NAME: port.name})
            set_inputs(self._add(node, self.names.new("Node_Output")), edges)
            self.graph.output[:] = map(str, edges.data)
            return
        taken = {name: [*filter(None, self.before.linked(name).data)] for name in self.before.sinks}
        loose = self.before.loose_outputs
        if len(values) != sum(map(len, taken.values())) + len(loose):
            raise AscendError(f"the function no longer has the results of its {MODEL}")
        moved: dict[Ref | None, Ref | None] = {}
        rest, outputs = iter(values), list[tuple[Message, Ref | None, str]]()
        for name, refs in taken.items():
            own = [next(rest) for _ in refs]
            self._relink(self.before.nodes[name], own)
            moved.update(zip(refs, self._edges(own).data))
            for ref, desc in zip(self.before.linked(name).data, self.nodes[name].input_desc):
                if ref:
                    outputs.append((desc, moved[ref], output_name([desc], ref)))
        for ref, value in zip(loose, rest):
            moved[ref] = new = self._loose_output(value)
            name = output_name([self.before.nodes[ref.node].output_desc[ref.port]], ref)
            if (desc := self._output(new)) is not None and OUTPUT_NAME not in desc.attr:
                outputs.append((desc, new, name))
        keep_output_names(outputs)
        if self.before.listed:
            for index, ref in enumerate(self.before.listed):
                if ref and moved[ref] != ref:
                    self.graph.output[index] = str(moved[ref])
        elif loose and self._is_changed():
            self.graph.output.extend(str(moved[ref]) for ref in loose)

    def _loose_output(self, value: SSAValue) -> Ref | None:
        """Without a NetOutput, control edges into an output need a node to end at."""
        edges = self._edges([value])
        if not edges.control:
            return edges.data[0]
        node = new_node("Identity", [("x", tensor_of(value))], [("y", tensor_of(value))])
        set_inputs(self._add(node, self.names.new("output")), edges)
        return Ref(node.name, 0)

    def _is_changed(self) -> bool:
        old = self.before.nodes
        if self.nodes.keys() != old.keys() or self.kept_names != old.keys():
            return True
        return any(node.input != old[name].input for name, node in self.nodes.items())

    def finish(self) -> None:
        """Put the nodes into the graph: the old in their order, each new one before a user."""
        place = {name: index for index, name in enumerate(self.before.nodes)}
        rank, ranks = len(place), {}
        for name in reversed(self.nodes):
            rank = place[name] if name in self.kept_names else rank
            ranks[name] = rank
        nodes = [self.nodes[name] for name in sorted(self.nodes, key=ranks.__getitem__)]
        ids = count(min(max((node.id for node in self.graph.op), default=-1), 2**62) + 1)
        for node in nodes:
            node.id = node.id if node.name in self.kept_names else next(ids)
        if self._is_changed():
            check_sources(self.nodes)
            update_notes(self.nodes, self.before, self.kept_names)
        del self.graph.op[:]
        self.graph.op.extend(nodes)

"""A module as a GE model. A node that still says what its op says is written as it came."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from google.protobuf.message import DecodeError
from xdsl.dialects.builtin import IntegerAttr, ModuleOp
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Operation, SSAValue
from xdsl.utils.exceptions import VerifyException

from ascend_dialect import ops
from ascend_dialect.constants import read_bytes, source_of
from ascend_dialect.dtypes import OPAQUE
from ascend_dialect.errors import AscendError, check
from ascend_dialect.facts import Facts
from ascend_dialect.graph import main_function
from ascend_dialect.names import input_ports, node_name, output_ports, read_name
from ascend_dialect.tensors import tensor_of
from ascend_dialect.weights import Source
from ascend_tools.ge import container, external
from ascend_tools.ge.attributes import put
from ascend_tools.ge.descriptors import resize_descriptor
from ascend_tools.ge.lowering import lower
from ascend_tools.ge.nodes import constant_node, inherit_origin, new_node, typed_node
from ascend_tools.ge.reader import (
    GRAPH,
    MODEL,
    NODE,
    OUTPUT_NAME,
    WEIGHT,
    constant_tensor,
    input_type,
)
from ascend_tools.ge.relink import drop_stale_notes, set_inputs
from ascend_tools.ge.schema import GraphDef, Message, ModelDef, OpDef
from ascend_tools.ge.topology import Edges, Ref, Topology
from ascend_tools.ge.typed import result_ports, typed_op
from ascend_tools.output import replacing


class _Names:
    """Hands out node names that no graph of the model has yet."""

    def __init__(self) -> None:
        self.taken: set[str] = set()
        self._counters: dict[str, Iterator[int]] = {}

    def new(self, wish: str) -> str:
        name = wish = wish.encode(errors="replace").decode()
        while name in self.taken:
            name = f"{wish}_{next(self._counters.setdefault(wish, count(1)))}"
        self.taken.add(name)
        return name


def _says_the_same(node: Message, op: Operation) -> bool:
    if isinstance(op, ops.ConstOp):
        tensor = constant_tensor(node)
        return tensor is not None and tensor.type == op.y.type
    if (twin := typed_op(node, op.operands)) is None:
        return False
    twin.drop_all_references()
    return (type(twin), twin.properties, twin.result_types) == (
        (type(op), op.properties, op.result_types)
    )


def _data_and_control(values: Sequence[SSAValue]) -> tuple[list[SSAValue], list[SSAValue]]:
    """The values without the `depend` ops on top of them, and all that those wait for."""
    data: list[SSAValue] = []
    awaited: dict[SSAValue, None] = {}
    for value in values:
        pending: list[SSAValue] = []
        while isinstance(value.owner, ops.DependOp):
            pending += reversed(value.owner.after)
            value = value.owner.x
        data.append(value)
        while pending:
            if (other := pending.pop()) not in awaited:
                awaited[other] = None
                if isinstance(other.owner, ops.DependOp):
                    pending += reversed(other.owner.operands)
    return data, [value for value in awaited if not isinstance(value.owner, ops.DependOp)]


class _GraphWriter:
    """Turns one function, which it changes, into the nodes of the graph that it was read from."""

    def __init__(self, function: FuncOp, graph: Message, is_main: bool, names: _Names) -> None:
        if len(function.body.blocks) != 1:
            raise AscendError("a GE graph has one block", function)
        self.function, self.graph, self.is_main, self.names = function, graph, is_main, names
        self.is_new = GRAPH not in function.attributes
        self.before = Topology(graph)
        self.kept: dict[Operation, Message] = {}
        """The node that an op still is."""
        self.nodes: dict[str, Message] = {}
        self.refs: dict[SSAValue, Ref] = {}
        self.is_changed = False
        self.constants: dict[str, Source] = {}
        self.files: dict[str, Source] = {}
        self.refused: Counter[str] = Counter()

        unclaimed = dict(self.before.nodes)
        for op in function.body.ops:
            is_opaque = isinstance(op, ops.OpaqueOp) and op.domain == "ge"
            name = read_name(op.properties.get("payload") if is_opaque else op.attributes.get(NODE))
            node = unclaimed.get(name) if name is not None else None
            if node is not None and (is_opaque or _says_the_same(node, op)):
                self.kept[op] = unclaimed.pop(node.name)
        self.kept_names = {*self.before.inputs, *self.before.sinks}
        self.kept_names.update(node.name for node in self.kept.values())
        names.taken |= self.kept_names

    def write(self) -> None:
        self._inputs()
        facts, body = Facts(), self.function.body
        for op in [op for op in body.ops if op not in self.kept]:
            try:
                lower(op, facts)
            except VerifyException as reason:
                self.refused[f"{op.name} ({reason})"] += 1
        # From the end, so that of the ops that replace a node, the last has its name.
        unnamed = [op for op in reversed(body.ops) if isinstance(op, ops.TypedOp)]
        names = {op: self._name(op) for op in unnamed if op not in self.kept}
        for op in body.ops:
            try:
                if op in self.kept:
                    self._kept(op, self.kept[op])
                elif isinstance(op, ops.TypedOp):
                    self._new(op, names[op])
                elif isinstance(op, ReturnOp):
                    self._outputs(op.operands)
                elif isinstance(op, ops.OpaqueOp):
                    check(op.domain != "ge", f"{op.op_type}: the module's {MODEL} lacks its node")
                    self.refused[f"{op.domain}.{op.op_type}".lstrip(".")] += 1
                elif not isinstance(op, ops.DependOp | ops.ConstOp):
                    self.refused[op.name] += 1
            except VerifyException as reason:
                self.refused[f"{op.name} ({reason})"] += 1

    def _name(self, op: Operation) -> str:
        return self.names.new(read_name(op.attributes.get(NODE)) or node_name(op) or op.name[7:])

    def _add(self, node: Message, name: str) -> Message:
        self.is_changed = True
        self.nodes[name] = node
        node.name = name
        return node

    def _copy(self, node: Message) -> Message:
        self.nodes[node.name] = copy = OpDef()
        copy.CopyFrom(node)
        return copy

    def _ref(self, value: SSAValue) -> Ref:
        """Where a value comes from. A new constant becomes a node once something reads it."""
        if value not in self.refs and isinstance(const := value.owner, ops.ConstOp):
            node = self._copy(self.kept[const]) if const in self.kept else None
            node = node or self._add(constant_node(tensor_of(value)), self._name(const))
            self.constants[node.name] = const.source()
            self.refs[value] = Ref(node.name, 0)
        return self.refs.get(value, Ref("", 0))  # Only a refused op has none.

    def _edges(self, values: Sequence[SSAValue], ports: int | None = None) -> Edges:
        """The edges into a node, whose first `ports` operands are data."""
        data, awaited = _data_and_control(values)
        refs: list[Ref | None] = [self._ref(value) for value in data[:ports]]
        return Edges(refs, list(dict.fromkeys(self._ref(value).node for value in awaited)))

    def _inputs(self) -> None:
        arguments, ports = self.function.args, input_ports(self.function)
        if not self.is_new:
            if len(arguments) != len(self.before.inputs):
                raise AscendError(f"the function no longer has the inputs of its {MODEL}")
            for argument, node in zip(arguments, map(self._copy, self.before.inputs.values())):
                self.refs[argument] = Ref(node.name, 0)
                tensor = tensor_of(argument)
                if argument.type != input_type(node, self.is_main) and tensor.dtype is not OPAQUE:
                    for desc in (*node.input_desc, *node.output_desc):
                        resize_descriptor(desc, tensor)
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
                put(node, {"index": len(self.graph.input)})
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
            self.is_changed = True
            set_inputs(node, Edges(data, control))

    def _output(self, ref: Ref | None) -> Message | None:
        node = self.nodes.get(ref.node) if ref else None
        return node.output_desc[ref.port] if ref and node and node.output_desc else None

    def _kept(self, op: Operation, node: Message) -> None:
        if isinstance(op, ops.ConstOp):
            self._ref(op.y)
            return
        check(len(op.results) <= max(len(node.output_desc), 1), f"{node.name!r} has fewer outputs")
        self._relink(node, op.operands)
        ports = result_ports(node) if isinstance(op, ops.TypedOp) else count()
        self.refs.update((result, Ref(node.name, port)) for result, port in zip(op.results, ports))
        if WEIGHT in op.attributes and (name := external.location(node)):
            self.files[name] = source_of(op.attributes[WEIGHT])

    def _new(self, op: ops.TypedOp, name: str) -> None:
        data, control = self._edges(op.operands)
        node, ports = typed_node(op)
        set_inputs(node, Edges(data + [None] * (len(node.input_desc) - len(data)), control))
        if isinstance(op, ops.CastOp | ops.TransDataOp) and (source := self._output(data[0])):
            inherit_origin(node, source)
        self._add(node, name)
        self.refs.update((result, Ref(name, port)) for result, port in zip(op.results, ports))

    def _outputs(self, values: Sequence[SSAValue]) -> None:
        if self.is_new:
            edges = self._edges(values)
            node = new_node(
                "NetOutput", [(f"x{i}", tensor_of(y)) for i, y in enumerate(values)], []
            )
            for desc, port in zip(node.input_desc, output_ports(self.function)):
                put(desc, {OUTPUT_NAME: port.name})
            set_inputs(self._add(node, self.names.new("Node_Output")), edges)
            self.graph.output.extend(map(str, edges.data))
            return
        taken = {name: [*filter(None, self.before.linked(name).data)] for name in self.before.sinks}
        loose = self.before.loose_outputs
        if len(values) != sum(map(len, taken.values())) + len(loose):
            raise AscendError(f"the function no longer has the results of its {MODEL}")
        moved: dict[Ref | None, Ref | None] = {}
        rest = iter(values)
        for name, refs in taken.items():
            own = [next(rest) for _ in refs]
            self._relink(self.before.nodes[name], own)
            moved.update(zip(refs, self._edges(own).data))
        for ref, value in zip(loose, rest):
            moved[ref] = self._loose_output(value)
        if self.before.listed:
            for index, ref in enumerate(self.before.listed):
                if ref and moved[ref] != ref:
                    self.graph.output[index] = str(moved[ref])
        elif loose and self.is_changed | any(moved[ref] != ref for ref in loose):
            self.graph.output.extend(str(moved[ref]) for ref in loose)

    def _loose_output(self, value: SSAValue) -> Ref | None:
        """Without a NetOutput, control edges into an output need a node to end at."""
        edges = self._edges([value])
        if not edges.control:
            return edges.data[0]
        node = new_node("Identity", [("x", tensor_of(value))], [("y", tensor_of(value))])
        set_inputs(self._add(node, self.names.new("output")), edges)
        return Ref(node.name, 0)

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
        if self.is_changed or len(nodes) != len(place):
            drop_stale_notes(nodes, self.before, self.kept_names)
        del self.graph.op[:]
        self.graph.op.extend(nodes)


def _writers(module: ModuleOp) -> tuple[Message, list[_GraphWriter]]:
    names = _Names()
    main = main_function(module)
    if GRAPH not in main.attributes:
        model = ModelDef(name=main.sym_name.data, graph=[GraphDef(name=main.sym_name.data)])
        return model, [_GraphWriter(main, model.graph[0], True, names)]
    if MODEL not in module.attributes:
        raise AscendError(f"the function has a {GRAPH}, but its module has no {MODEL}")
    try:
        model = ModelDef.FromString(read_bytes(module.attributes[MODEL]))
    except DecodeError:
        raise AscendError(f"the module's {MODEL} is damaged") from None
    graphs, writers = dict(enumerate(model.graph)), []
    for function in module.ops:
        index = function.attributes.get(GRAPH)
        if isinstance(function, FuncOp) and index is not None:
            number = index.value.data if isinstance(index, IntegerAttr) else -1
            if number not in graphs:
                raise AscendError(f"the module's {MODEL} has no graph for {GRAPH} = {index}")
            writers.append(_GraphWriter(function, graphs.pop(number), number == 0, names))
    names.taken.update(node.name for graph in graphs.values() for node in graph.op)
    return model, writers


def _place_weights(model: Message, writers: Sequence[_GraphWriter]) -> dict[str, Source]:
    """Give the constants their bytes. Returns the files that must lie beside the model."""
    files = {name: source for writer in writers for name, source in writer.files.items()}
    inner: list[tuple[Message, Source]] = []
    for writer in writers:
        for node in writer.graph.op:
            if (source := writer.constants.get(node.name)) is None:
                continue
            if name := external.location(node):
                files[name] = source
            else:
                inner.append((node, source))
    size = model.ByteSize() + sum(source.size + 256 for _, source in inner)
    for node, source in sorted(inner, key=lambda pair: -pair[1].size):
        if size > container.MAX_BYTES and source.size:
            files[external.move_out(node, source)] = source
            size -= source.size
        else:
            node.attr["value"].t.data = bytes(source.read(0, source.size))
    return files


def write_model(module: ModuleOp, path: Path, binary: bool) -> None:
    model, writers = _writers(module.clone())
    refused: Counter[str] = Counter()
    for writer in writers:
        writer.write()
        refused += writer.refused
    if refused:
        listed = ", ".join(what if n == 1 else f"{what} ({n} times)" for what, n in refused.items())
        raise AscendError(f"cannot write {path}: GE has no prototype for {listed}")
    for writer in writers:
        writer.finish()
    files = _place_weights(model, writers)
    data = container.serialize(model, binary)
    with replacing(path) as file:
        external.write_weight_files(files, path)
        file.write(data)

"""GE's If and While, whose subgraphs capture nothing: each value comes in through a Data node."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation, SSAValue
from xdsl.utils.exceptions import VerifyException

from ascend_dialect import ops
from ascend_dialect.dtypes import BOOL, I64, OPAQUE
from ascend_dialect.errors import check
from ascend_dialect.ir.constants import WeightAttr
from ascend_dialect.ir.graph import GraphBuilder
from ascend_dialect.ir.names import Port
from ascend_dialect.ir.regions import blocks_of, captures, yielded
from ascend_dialect.ir.tensors import Tensor, tensor_of
from ascend_dialect.ops.control import UNBOUNDED
from ascend_dialect.ops.structure import const_of
from ascend_tools.ge.attributes import get
from ascend_tools.ge.descriptors import Descriptor, read_descriptor
from ascend_tools.ge.nodes import new_node
from ascend_tools.ge.schema import Message
from ascend_tools.ge.topology import Topology
from ascend_tools.ge.typed import check_ordinary, declare_results

PARENT_INDEX = "_parent_node_index"
"""On a subgraph's Data node, and on an input of its NetOutput: the port of the parent node."""

IFS, WHILES = ("If", "StatelessIf"), ("While", "StatelessWhile")
_NOTES = ("parallel_iterations", "output_shapes", "Tcond", "Tin", "Tout")


class Subgraph(NamedTuple):
    role: str
    function: FuncOp
    first_input: int
    """The parent's input that its first argument is."""
    gives_outputs: bool = True


class Call(NamedTuple):
    """A node with subgraphs, still without its edges."""

    node: Message
    inputs: Sequence[SSAValue]
    first_result: int
    subgraphs: Sequence[Subgraph]


def _is_passed(value: SSAValue, op: Operation) -> bool:
    """A subgraph has its own constants, but for the weights that others use too."""
    if (const := const_of(value)) is None:
        return True
    users = [use.operation for use in value.uses]
    is_private = any(all(map(block.is_ancestor, users)) for block in blocks_of(op))
    return isinstance(const.value, WeightAttr) and not is_private


def _function(
    name: str, arguments: Sequence[SSAValue], body: Sequence[Operation], results: Sequence[SSAValue]
) -> FuncOp:
    """A copy of `body`. All that it reads is among `arguments`, or a constant."""
    build = GraphBuilder(name)
    copies = {x: build.argument(Port(f"{name}/in{i}"), x.type) for i, x in enumerate(arguments)}
    used = [*results, *(x for op in body for each in op.walk() for x in each.operands)]
    own = {each for op in body for each in op.walk()}
    for const in filter(None, map(const_of, dict.fromkeys(used))):
        if const not in own and const.y not in copies:
            build.insert(const.clone(copies))
    for op in body:
        build.insert(op.clone(copies))
    ports = [Port(f"{name}/out{index}") for index in range(len(results))]
    return build.function([copies[value] for value in results], ports)


def _ports(stem: str, values: Sequence[SSAValue]) -> list[tuple[str, Tensor]]:
    return [(f"{stem}{index}", tensor_of(value)) for index, value in enumerate(values)]


def call_for(op: ops.RegionOp, name: str) -> Call:
    """The node for an op that has been lowered."""
    passed = [value for value in captures(op) if _is_passed(value, op)]
    bodies = [(list(block.ops)[:-1], list(yielded(block))) for block in blocks_of(op)]
    if isinstance(op, ops.IfOp):
        inputs = [("cond", tensor_of(op.cond)), *_ports("input", passed)]
        branches = [
            Subgraph(role, _function(f"{name}/{role}", passed, *body), 1)
            for role, body in zip(("then_branch", "else_branch"), bodies)
        ]
        node = new_node("If", inputs, _ports("output", op.results))
        return Call(node, [op.cond, *passed], 0, branches)
    state, (body, results) = [*blocks_of(op)[0].args[1:], *passed], bodies[0]
    inputs = [*op.operands[1:], *passed]
    graphs = [
        Subgraph("cond", _function(f"{name}/cond", state, [], state[:1]), 0, False),
        Subgraph("body", _function(f"{name}/body", state, body, [*results, *passed]), 0),
    ]
    outputs = _ports("output", [state[0], *op.results, *passed])
    return Call(new_node("While", _ports("input", inputs), outputs), inputs, 1, graphs)


class Callee:
    """A subgraph, with the parent's port for each of its inputs and outputs."""

    def __init__(self, graph: Message, first_input: int) -> None:
        self.graph, topology = graph, Topology(graph)
        check(len(topology.sinks) == 1 and not topology.loose_outputs, "it needs one NetOutput")
        (sink,) = topology.sinks.values()
        self.inputs = [
            (_port(node, _port(node, place, "index") + first_input), node)
            for place, node in enumerate(topology.inputs.values())
        ]
        refs = topology.linked(sink.name).data
        self.outputs = [_port(desc, place) for place, desc in enumerate(sink.input_desc)]
        is_whole = all(refs) and sorted(self.outputs) == list(range(len(refs)))
        check(is_whole, "a subgraph does not give each output once")
        ports = {node.name: port for port, node in self.inputs}
        pairs = zip(self.outputs, filter(None, refs))
        self.unchanged = {port for port, ref in pairs if ports.get(ref.node) == port}

    def read(self, values: Sequence[SSAValue], block: Block, inline: Inliner) -> list[SSAValue]:
        """Add its ops to `block`, for these values on the parent's input ports."""
        check(all(0 <= port < len(values) for port, _ in self.inputs), "a Data node has no input")
        results = inline(self.graph, [values[port] for port, _ in self.inputs], block)
        return [results[self.outputs.index(port)] for port in range(len(results))]


Inliner: TypeAlias = Callable[[Message, Sequence[SSAValue], Block], Sequence[SSAValue]]
"""Adds a graph's ops to a block, for these inputs. Raises VerifyException unless all are typed."""


def _port(holder: Message, default: int, name: str = PARENT_INDEX) -> int:
    return port if isinstance(port := get(holder, name), int) else default


def _truth(value: SSAValue, block: Block) -> SSAValue:
    tensor = tensor_of(value)
    check(tensor.rank == 0 and tensor.dtype is not OPAQUE, "its condition is not a scalar")
    if tensor.dtype is BOOL:
        return value
    block.add_op(cast := ops.CastOp(value, to=BOOL))
    return cast.y


def _carried_type(first: SSAValue, port: int, body: Callee) -> Tensor:
    """Only a descriptor that is filled in says which sizes hold for all trips."""
    nodes = (node for place, node in body.inputs if place == port)
    descs = (read_descriptor(node.output_desc[0]) for node in nodes)
    said = next((desc.tensor for desc in descs if not desc.is_blank), None)
    return tensor_of(first).with_shape(said.shape if said else None)


def read_call(
    node: Message,
    inputs: Sequence[SSAValue],
    graphs: Sequence[Message],
    inline: Inliner,
    blocks: Sequence[Block],
) -> tuple[ops.RegionOp, list[SSAValue]]:
    """The op for an If or a While, and the value on each of the node's output ports.

    `blocks` are empty: one for what goes before the op, and one for each subgraph.
    """
    check_ordinary(node, _NOTES, len(graphs))
    check(len(graphs) == 2 and inputs, "it needs two subgraphs, and an input")
    before, outputs = blocks[0], [read_descriptor(desc) for desc in node.output_desc]
    if node.type in IFS:
        for graph, block in zip(graphs, blocks[1:]):
            block.add_op(ops.YieldOp(*Callee(graph, 1).read(inputs, block, inline)))
        op = ops.IfOp([_truth(inputs[0], before)], blocks[1:])
        return op, _declared(op, outputs)

    cond, body, block = Callee(graphs[0], 0), Callee(graphs[1], 0), blocks[1]
    check(len(cond.outputs) == 1, "it has not just one condition")
    check(len(body.outputs) == len(inputs) == len(outputs), "its body does not fit it")
    carried = [port for port in range(len(inputs)) if port not in body.unchanged]
    check(carried, "it carries nothing")
    for tensor in (Tensor(I64, ()), Tensor(BOOL, ())):
        block.insert_arg(tensor.type, len(block.args))
    state, results = list(inputs), list(inputs)
    for port in carried:
        type = _carried_type(inputs[port], port, body).type
        state[port] = block.insert_arg(type, len(block.args))
    nexts = body.read(state, block, inline)
    going = _truth(cond.read(nexts, block, inline)[0], block)
    block.add_op(ops.YieldOp(going, *(nexts[port] for port in carried)))
    start = _truth(cond.read(inputs, before, inline)[0], before)
    before.add_op(limit := ops.ConstOp.from_array(np.array(UNBOUNDED, np.int64)))
    op = ops.LoopOp([limit.y, start, *(inputs[port] for port in carried)], [block])
    for port, result in zip(carried, _declared(op, [outputs[port] for port in carried])):
        results[port] = result
    return op, results


def _declared(op: ops.RegionOp, outputs: Sequence[Descriptor]) -> list[SSAValue]:
    try:
        check(outputs, "it has no output")
        declare_results(op, outputs)
    except VerifyException:
        op.drop_all_references()
        raise
    return list(op.results)

"""If and Loop."""

from collections.abc import Sequence
from typing import Any

from onnx import GraphProto
from xdsl.ir import Block, SSAValue
from xdsl.utils.exceptions import VerifyException

from ascend_dialect import ops
from ascend_dialect.analysis.facts import widened
from ascend_dialect.dtypes import BOOL, I64, OPAQUE
from ascend_dialect.errors import check
from ascend_dialect.ir.dims import Dim
from ascend_dialect.ir.regions import block_of, yielded
from ascend_dialect.ir.tensors import Tensor
from ascend_dialect.ops.control import UNBOUNDED, truth_of
from ascend_tools.onnx.emitter import Body, Emitter, Value
from ascend_tools.onnx.node import Node
from ascend_tools.onnx.ops.table import reads, writes
from ascend_tools.onnx.value_types import shape_of

_MAX_LOOP_DEPTH = 6
"""A loop's body may be read several times, so the cost grows exponentially with the depth."""


def _graph(node: Node, name: str) -> GraphProto:
    graph = node.attribute(name)
    check(isinstance(graph, GraphProto), f"its {name} is no graph")
    return graph


def _check_tensors(node: Node, values: Sequence[SSAValue]) -> None:
    is_modelled = all(node.build.tensor(value).dtype is not OPAQUE for value in values)
    check(is_modelled, "a value that it passes on is not a tensor of a modelled type")


def _verified(op: ops.RegionOp) -> ops.RegionOp:
    op.verify_()
    return op


def _inlined(node: Node, block: Block) -> Sequence[SSAValue]:
    *body, end = block.ops
    results = list(end.operands)
    for value in results:
        if block_of(value) is block:  # It takes the name of the If's output.
            value.name_hint = None
    block.erase_op(end)
    for op in body:
        node.build.current.add_op(block.detach_op(op))
    return results


@reads("If")
def read_if(node: Node) -> ops.RegionOp | Sequence[SSAValue]:
    graphs = _graph(node, "then_branch"), _graph(node, "else_branch")
    is_whole = all(not each.input and len(each.output) == node.output_count for each in graphs)
    check(is_whole and len(node.inputs) == 1 and not node.unread, "its branches do not fit it")
    blocks = [node.body(graph, ()) for graph in graphs]
    types = [[value.type for value in yielded(block)] for block in blocks]
    # The nodes below can be typed only if they get the shapes of the branch that runs.
    if (truth := truth_of(node.tensor())) is not None and types[0] != types[1]:
        return _inlined(node, blocks[0 if truth else 1])
    _check_tensors(node, [value for block in blocks for value in yielded(block)])
    return _verified(ops.IfOp([node[0]], blocks))


@writes(ops.IfOp)
def write_if(e: Emitter, op: ops.IfOp, cond: Value, *branches: Body) -> list[Value]:
    check(op.results, "has no result")
    if e.opset < 11 <= e.header.opset:
        pairs = zip(*(map(e.facts, yielded(each.block)) for each in branches))
        is_alike = all(a.is_like(b) for a, b in pairs)
        check(is_alike, "needs opset 11, since its branches may differ in shape")
    return e.with_bodies(op, "If", [cond], then_branch=branches[0], else_branch=branches[1])


def _read_body(node: Node, graph: GraphProto, initial: Sequence[SSAValue]) -> Block:
    """The body, on the best shapes that hold for all trips, which those it declares may not."""
    ones = [(1,) if len(shape_of(each.type) or ()) == 1 else () for each in graph.input[:2]]
    controls = Tensor(I64, ones[0]), Tensor(BOOL, ones[1], elements=(1,))
    assumed = [node.build.tensor(value)._replace(elements=None) for value in initial]
    varying: set[Dim] = set()
    while True:
        block = node.body(graph, [*controls, *assumed])
        _check_tensors(node, yielded(block))
        wider = [
            widened(old, node.build.tensor(following), old.with_shape(None), varying)
            for old, following in zip(assumed, yielded(block)[1:])
        ]
        if wider == assumed:
            return block
        assumed = wider


@reads("Loop")
def read_loop(node: Node) -> ops.RegionOp:
    graph, build = _graph(node, "body"), node.build
    initial = [node[index] for index in range(2, len(node.inputs))]
    is_whole = len(graph.input) == 2 + len(initial) and len(graph.output) == 1 + node.output_count
    check(is_whole and len(initial) <= node.output_count, "its body does not fit it")
    check(build.depth < _MAX_LOOP_DEPTH, "it is nested too deeply")
    _check_tensors(node, initial)
    block = _read_body(node, graph, initial)
    if node.optional(1) is None and not truth_of(build.tensor(yielded(block)[0])):
        raise VerifyException("it has no condition, and runtimes disagree on heeding its body's")
    count = node.optional(0) or build.scalar(UNBOUNDED, I64)
    cond = node.optional(1) or build.scalar(True, BOOL)
    return _verified(ops.LoopOp([count, cond, *initial], [block]))


@writes(ops.LoopOp)
def write_loop(e: Emitter, op: ops.LoopOp, count: Value, cond: Value, *rest: Any) -> list[Value]:
    *initial, body = rest
    check(op.results, "has no result")
    check(initial or e.opset >= 11, "carries no value, which a Loop must before opset 11")
    limit = None if e.facts(op.trip_count).ints == (UNBOUNDED,) else count
    return e.with_bodies(op, "Loop", [limit, cond, *initial], body=body)

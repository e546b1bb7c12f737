"""Branches and loops, in the forms that GE's If and While can hold. `subgraphs.py` writes those."""

from collections.abc import Sequence

from xdsl.ir import Block, SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import BOOL, I64
from ascend_dialect.ir.dims import Dim
from ascend_dialect.ir.regions import blocks_of, yielded
from ascend_dialect.ir.tensors import Tensor, tensor_of
from ascend_dialect.ops.control import UNBOUNDED, either, empty_stack
from ascend_dialect.ops.fused import Body
from ascend_tools.ge.ops.table import lowers


def _scalar(x: SSAValue, build: Body) -> SSAValue:
    """GE takes a condition of any other rank to be true unless it is empty."""
    return x if tensor_of(x).rank == 0 else build.reshape(x, build.ints([]))


def _like(x: SSAValue, argument: SSAValue, build: Body) -> SSAValue:
    rank = tensor_of(argument).rank
    return build.reshape(x, [1] * rank) if rank else x


def _block(build: Body, *results: SSAValue) -> Block:
    return Block([*build.ops, ops.YieldOp(*results)])


@lowers(ops.IfOp)
def _if(op: ops.IfOp, build: Body) -> Sequence[SSAValue] | None:
    if tensor_of(op.cond).rank == 0:
        return None
    blocks = [region.detach_block(0) for region in op.regions]
    build.insert(new := ops.IfOp([_scalar(op.cond, build)], blocks, op.result_types))
    return new.results


def _appended(stack: SSAValue, value: SSAValue, trip: SSAValue, build: Body) -> SSAValue:
    row = build.unsqueeze(value, axes=[0])
    if tensor_of(value).static_shape is not None:
        return build.concat_d(stack, row, concat_dim=0)
    # Only the first row tells the sizes, so there is no empty stack to join it to.
    first, later = Body(build.tensor), Body(build.tensor)
    blocks = _block(first, row), _block(later, later.concat_d(stack, row, concat_dim=0))
    return build(ops.IfOp([build.equal(trip, 0)], blocks))


@lowers(ops.LoopOp)
def _loop(op: ops.LoopOp, build: Body) -> Sequence[SSAValue]:
    """A loop that only its condition ends. It carries its own count, and what it has scanned."""
    (old,), scanned = blocks_of(op), list(op.scanned)
    number, running, *arguments = old.args
    is_bounded = build.tensor(op.trip_count).ints != (UNBOUNDED,)
    is_counted = is_bounded or bool(scanned) or number.first_use is not None

    stacks = list(map(empty_stack, scanned, op.results[len(arguments) :]))
    initial = [*op.initial, *map(build.const, stacks), *[build.scalar(0, I64)] * is_counted]
    types = [Tensor(I64, ()).type, Tensor(BOOL, ()).type, *(x.type for x in arguments)]
    for empty, value in zip(initial[len(arguments) :], scanned):
        row = tensor_of(value)
        types.append(either(tensor_of(empty), row.with_shape(_one_more(row))).type)
    body = Block(arg_types=types + types[:1] * is_counted)
    trip, before, after = body.args[-1], Body(build.tensor), Body(build.tensor)
    for argument in body.args:
        build.tensor.record(argument, tensor_of(argument))
    if number.first_use is not None:
        number.replace_all_uses_with(_like(trip, number, before))
    running.replace_all_uses_with(_like(before.scalar(True, BOOL), running, before))
    for argument, new in zip(arguments, body.args[2:]):
        argument.replace_all_uses_with(new)

    cond, *nexts = yielded(old)
    start, cond = _scalar(op.cond, build), _scalar(cond, after)
    for index in range(len(arguments), len(nexts)):
        nexts[index] = _appended(body.args[2 + index], nexts[index], trip, after)
    if is_counted:
        nexts.append(after.add(trip, 1))
    if is_bounded:
        limit = _scalar(op.trip_count, build)
        start = build.logical_and(start, build.less(initial[-1], limit))
        cond = after.logical_and(cond, after.less(nexts[-1], limit))
    inner = [old.detach_op(each) for each in list(old.ops)[:-1]]
    body.add_ops([*before.ops, *inner, *after.ops, ops.YieldOp(cond, *nexts)])
    operands = [build.scalar(UNBOUNDED, I64), start, *initial]
    # A stack starts empty, so its type cannot state the number of trips.
    results = [
        *op.result_types[: len(arguments)],
        *(x.type for x in body.args[2 + len(arguments) :]),
    ]
    build.insert(loop := ops.LoopOp(operands, [body], results))
    return loop.results


def _one_more(row: Tensor) -> tuple[Dim, ...] | None:
    return None if row.shape is None else (1, *row.shape)

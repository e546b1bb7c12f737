"""Branches and loops: those whose course is known, and the values that they need not pass on."""

from collections.abc import Collection, Iterable, Sequence

from xdsl.ir import Block, Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.ir.regions import blocks_of, inputs_of, yielded
from ascend_dialect.ops.control import truth_of
from ascend_passes.engine.builder import Builder
from ascend_passes.engine.effects import is_pure
from ascend_passes.engine.fusion import Fusion, Stage


def _typed_as(value: SSAValue, place: SSAValue, build: Builder) -> SSAValue:
    """`value` for the users of `place`, which may need its very type."""
    if value.type == place.type or (
        value.owner in build.new_ops and isinstance(value.owner, ops.TypedOp)
    ):
        return value
    return build(ops.IdentityOp(value))


def _live(block: Block, wanted: Iterable[SSAValue]) -> tuple[list[Operation], set[SSAValue]]:
    """The block's ops that have effects or compute `wanted`, and all values that they read."""
    values, needed = set(wanted), list[Operation]()
    for op in list(block.ops)[-2::-1]:
        if not (values.isdisjoint(op.results) and is_pure(op)):
            values.update(inputs_of(op))
            needed.append(op)
    return needed[::-1], values


def _copy(block: Block, wanted: Sequence[SSAValue], copies: dict[SSAValue, SSAValue]) -> Block:
    """A block that yields only `wanted`. It lacks the arguments that `copies` has values for."""
    copy = Block()
    for argument in block.args:
        if argument not in copies:
            copies[argument] = copy.insert_arg(argument.type, len(copy.args))
            copies[argument].name_hint = argument.name_hint
    copy.add_ops(op.clone(copies) for op in _live(block, wanted)[0])
    copy.add_op(ops.YieldOp(*(copies.get(value, value) for value in wanted)))
    return copy


class InlineBranch(Fusion):
    """if with a known condition -> the ops of the branch that runs"""

    name = "CondRemovePass"
    root = ops.IfOp
    stage = Stage.CLEAN
    exact = True

    def rewrite(self, op: ops.IfOp, build: Builder) -> Sequence[SSAValue] | None:
        if (branch := op.taken(build.tensor)) is None:
            return None
        build.may_cut_edges()
        copies: dict[SSAValue, SSAValue] = {}
        for each in _live(branch, yielded(branch))[0]:
            build.move(each, copies)
        for value in yielded(branch):
            if value in copies:  # It takes the name of the result.
                copies[value].name_hint = None
        pairs = zip(yielded(branch), op.results)
        return [_typed_as(copies.get(value, value), result, build) for value, result in pairs]


class SkipLoop(Fusion):
    """loop that makes no trip, and scans nothing -> its initial values"""

    name = "LoopRemovePass"
    root = ops.LoopOp
    stage = Stage.CLEAN
    exact = True

    def rewrite(self, op: ops.LoopOp, build: Builder) -> Sequence[SSAValue] | None:
        counts = build.tensor(op.trip_count).ints
        is_idle = truth_of(build.tensor(op.cond)) is False or (counts and counts[0] <= 0)
        if op.scanned or not is_idle:
            return None
        build.may_cut_edges()
        return [_typed_as(value, result, build) for value, result in zip(op.initial, op.results)]


class PruneResults(Fusion):
    """if or loop -> the same without the results that are unused, or that it only hands on"""

    name = "UnusedResultsRemovePass"
    root = ops.RegionOp
    stage = Stage.CLEAN
    exact = True

    def rewrite(self, op: ops.RegionOp, build: Builder) -> Sequence[SSAValue] | None:
        used = {index for index, result in enumerate(op.results) if result.first_use is not None}
        if not used:
            return None
        known = self._handed_on(op)
        kept = used - known.keys()
        if isinstance(op, ops.LoopOp):
            kept = self._with_state(op, kept, known)
        if not kept and not op.is_pure:  # No file format has such an op without results.
            return None
        if len(kept) == len(op.results):
            return None
        build.may_cut_edges()
        for index in sorted(used - kept):
            build.replace(op.results[index], _typed_as(known[index], op.results[index], build))
        if kept:
            new = self._with_only(op, sorted(kept))
            build.insert(new)
            for index, result in zip(sorted(kept), new.results):
                build.replace(op.results[index], result)
        return ()

    def _handed_on(self, op: ops.RegionOp) -> dict[int, SSAValue]:
        """The results that are values from outside, whatever the op does."""
        if isinstance(op, ops.LoopOp):
            return {
                index: first
                for index, (first, argument, following) in enumerate(op.carried[1:])
                if following in (argument, first) and first.type == argument.type
            }
        pairs = enumerate(zip(*map(yielded, blocks_of(op))))
        return {index: a for index, (a, b) in pairs if a is b}

    def _with_state(self, loop: ops.LoopOp, kept: set[int], known: Collection[int]) -> set[int]:
        """With the carried values that the condition or a kept value depends on."""
        block = loop.body.block
        cond, *values = yielded(block)
        while True:
            read = _live(block, [cond, *(values[index] for index in kept)])[1]
            needed = {i for i, x in enumerate(block.args[2:]) if x in read and i not in known}
            if needed <= kept:
                break
            kept = kept | needed
        # Before opset 11, ONNX has no loop that carries nothing.
        is_bare = kept and loop.initial and min(kept) >= len(loop.initial)
        return self._with_state(loop, kept | {0}, ()) if is_bare else kept

    def _with_only(self, op: ops.RegionOp, kept: Sequence[int]) -> ops.RegionOp:
        types = [op.results[index].type for index in kept]
        if not isinstance(op, ops.LoopOp):
            blocks = [_copy(each, [yielded(each)[i] for i in kept], {}) for each in blocks_of(op)]
            return ops.IfOp(op.operands, blocks, types)
        cond, *values = yielded(op.body.block)
        gone = {x.argument: x.initial for i, x in enumerate(op.carried[1:]) if i not in kept}
        body = _copy(op.body.block, [cond, *(values[index] for index in kept)], gone)
        initial = [x for index, x in enumerate(op.initial) if index in kept]
        return ops.LoopOp([op.trip_count, op.cond, *initial], [body], types)

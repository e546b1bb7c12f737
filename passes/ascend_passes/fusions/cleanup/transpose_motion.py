"""Moving transposes through the ops that do not care about the order of axes.

A *region* of such ops can be computed in another order, that of a transposed input before its
transpose. Transposes of that permutation then vanish from the region's inputs, and their inverses
from its outputs; other inputs and outputs need new ones. The region grows op by op from the root,
and the one that leaves the fewest transposes is taken, if that is fewer than before.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, TypeGuard

from xdsl.ir import Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.formats import ND
from ascend_dialect.ir.tensors import layout_of, stored_size, tensor_of
from ascend_dialect.ops.base import operands_in
from ascend_dialect.ops.traits import AnyAxisOrder, Elementwise, Role, has, trait_of
from ascend_passes.engine.builder import Builder
from ascend_passes.engine.fusion import Fusion, Stage
from ascend_passes.matching import (
    MAX_GROWTH,
    constant,
    constant_ints,
    is_constant,
    permutation_of,
    producer,
    require_no_replaced_operand,
    transposed,
)

MAX_REGION = 48
_MAX_USERS = 16


def _data(op: Operation) -> Sequence[SSAValue]:
    """The operands that have the axes of the result, unlike bounds and lists of axes."""
    return op.operands[:1] if isinstance(op, ops.PadV3Op) else operands_in(op, Role.DATA)


def _axis_list(op: Operation) -> SSAValue | None:
    if isinstance(op, ops.PadV3Op):
        return op.paddings
    return next(iter(operands_in(op, Role.AXES)), None)


def _takes_any_order(op: object) -> TypeGuard[ops.TypedOp]:
    is_free = has(op, Elementwise, AnyAxisOrder) or isinstance(op, ops.PadV3Op)
    return is_free and isinstance(op, ops.TypedOp) and op.is_pure


def _users(value: SSAValue) -> list[Operation]:
    return [use.operation for use in islice(value.uses, _MAX_USERS + 1)]


class _Region:
    """Ops whose values are each to be `transpose(new value, perm)`."""

    def __init__(self, transpose: Operation, perm: tuple[int, ...], build: Builder) -> None:
        self.like, self.perm, self.build = transpose, perm, build
        self.inverse = tuple(sorted(range(len(perm)), key=perm.__getitem__))
        self.ops: dict[Operation, None] = {}
        self._new: dict[SSAValue, SSAValue] = {}

    def _is_free(self, value: SSAValue) -> bool:
        """Whether an input needs no transpose at run time."""
        tensor = tensor_of(value)
        if is_constant(value):
            return value.has_one_use() or stored_size(tensor) <= MAX_GROWTH
        return tensor.size == 1

    def _reduced(self, op: ops.ReductionOp) -> tuple[int, ...]:
        return op.reduced_axes(constant_ints(op.axes) or (), len(self.perm))

    def _drops_axes(self, op: object) -> bool:
        return isinstance(op, ops.ReductionOp) and not op.keep_dims

    def admits(self, op: object) -> bool:
        if not _takes_any_order(op) or op.parent is not self.build.root.parent:
            return False
        rank, axes = len(self.perm), _axis_list(op)
        if axes is not None and constant_ints(axes) is None:
            return False
        if any(layout_of(value) != ND for value in (*_data(op), *op.results)):
            return False
        if not all(tensor_of(x).rank == rank or self._is_free(x) for x in _data(op)):
            return False
        if isinstance(op, ops.ReductionOp) and not op.keep_dims:
            # Its result stays as it is, so the axes that are left must be in order.
            left = [old for axis, old in enumerate(self.perm) if axis not in self._reduced(op)]
            return tensor_of(op.x).rank == rank and left == sorted(left)
        return all(tensor_of(y).rank == rank for y in op.results)

    def _is_plain_transpose(self, op: object, perm: tuple[int, ...]) -> bool:
        if permutation_of(op) != perm or not isinstance(op, ops.Transposition):
            return False
        if tensor_of(op.x).rank is None:  # Then only the transpose tells its users the rank.
            return False
        return op.parent is self.build.root.parent and layout_of(op.x) == layout_of(op.y) == ND

    def _is_inside(self, value: SSAValue) -> bool:
        return value.owner in self.ops and not self._drops_axes(value.owner)

    def _added(self, value: SSAValue) -> int:
        """How many more transposes there would be at `value`."""
        users = _users(value)
        outside = [user for user in users if user not in self.ops]
        is_all = len(users) <= _MAX_USERS
        if self._is_inside(value):
            undone = sum(self._is_plain_transpose(user, self.inverse) for user in outside)
            return (undone < len(outside) or not is_all) - undone
        if (is_all and len(outside) == len(users)) or self._is_free(value):
            return 0
        if self._is_plain_transpose(value.owner, self.perm):
            return -(is_all and not outside)
        return 1

    def _neighbours(self, op: Operation) -> Iterator[object]:
        for value in (*_data(op), *(() if self._drops_axes(op) else op.results)):
            if len(users := _users(value)) <= _MAX_USERS and not self._drops_axes(value.owner):
                yield from users if value.owner is op else [value.owner]

    def grow(self, root: Operation) -> bool:
        """Become the best region around `root`, and tell whether it leaves fewer transposes."""
        queue, added, best = [root], 0, (0, 0)
        counted: dict[SSAValue, int] = {}
        for op in queue:
            self.ops[op] = None
            for value in (*_data(op), *op.results):
                added -= counted.get(value, 0)
                counted[value] = self._added(value)
                added += counted[value]
            best = min(best, (added, len(self.ops)))
            for near in self._neighbours(op):
                if len(queue) < MAX_REGION and near not in queue and self.admits(near):
                    queue.append(near)  # pyright: ignore[reportArgumentType]
        self.ops = dict.fromkeys(queue[: best[1]])
        # The running count misses an op that reads a value as its bounds or fill, not as data.
        return sum(map(self._added, {v for op in self.ops for v in (*_data(op), *op.results)})) < 0

    def _input(self, value: SSAValue) -> SSAValue:
        build, tensor = self.build, tensor_of(value)
        if self._is_plain_transpose(transpose := value.owner, self.perm):
            return transpose.operands[0]  # pyright: ignore[reportAttributeAccessIssue]
        if tensor.size == 1:
            return value
        if self._is_free(value):
            array = constant(value, "an operand")
            array = array.reshape((1,) * (len(self.perm) - array.ndim) + array.shape)
            return build.const(array.transpose(self.inverse))
        return transposed(build, value, self.inverse, like=self.like)

    def rebuild(self, op: Operation) -> None:
        """Build `op` in the new order, after the region's ops that feed it."""
        if op.results[0] in self._new:
            return
        for value in _data(op):
            if self._is_inside(value):
                self.rebuild(value.owner)  # pyright: ignore[reportArgumentType]
        build = self.build
        build.before(op)
        data = [self._new[x] if self._is_inside(x) else self._input(x) for x in _data(op)]
        new = self._reordered(op, data)
        build(new)
        for old, value in zip(op.results, new.results):
            self._new[old] = value
            self._hand_over(old, value)

    def _reordered(self, op: Any, data: list[SSAValue]) -> Operation:
        build, perm, values = self.build, self.perm, dict[str, object](op.properties)
        renewed = dict(zip(_data(op), data))
        operands = [
            renewed[x] if role is Role.DATA and x in renewed else x
            for x, role in zip(op.operands, op.roles)
        ]
        if isinstance(op, ops.ReductionOp):
            operands[1] = build.ints(sorted(perm[axis] for axis in self._reduced(op)))
        elif isinstance(op, ops.PadV3Op):
            pairs = op.pairs(constant_ints(op.paddings) or ())
            amounts = build.ints(pairs[axis][side] for side in (0, 1) for axis in self.inverse)
            operands[1:] = [amounts, *op.operands[2:]]
            values["paddings_contiguous"] = False
        elif (axes := _axis_list(op)) is not None:
            moved = [perm[axis] for axis in constant_ints(axes) or ()]
            operands[op.roles.index(Role.AXES)] = build.inline(moved, tensor_of(axes))
        if (trait := trait_of(op, AnyAxisOrder)) and (name := trait.axis_property):
            old = getattr(op, name)
            values[name] = perm[old] if isinstance(old, int) else sorted(perm[i] for i in old)
        to = tensor_of(op.results[0]).dtype
        return type(op)(*op.in_place(operands), to=to, result_count=len(op.results), **values)

    def _hand_over(self, old: SSAValue, new: SSAValue) -> None:
        build = self.build
        if not self._is_inside(old):
            return build.replace(old, new)
        outside = [use.operation for use in old.uses if use.operation not in self.ops]
        undoing = [user for user in outside if self._is_plain_transpose(user, self.inverse)]
        for user in undoing:
            build.replace(user.results[0], new)
        if len(undoing) < len(outside):
            build.replace(old, transposed(build, new, self.perm, like=self.like))


class MoveTransposes(Fusion):
    """transposes around elementwise ops, reductions, concat, pad and slice -> fewer transposes"""

    name = "TransposeMotionPass"
    root = ops.TypedOp
    stage = Stage.LATE

    def rewrite(self, op: Operation, build: Builder) -> Sequence[SSAValue] | None:
        for value in _data(op) if _takes_any_order(op) else ():
            if (perm := permutation_of(transpose := producer(value, Operation))) is None:
                continue
            assert transpose is not None
            region = _Region(transpose, perm, build)
            if region.admits(op) and region.grow(op):
                for member in region.ops:
                    region.rebuild(member)
                require_no_replaced_operand(
                    build, "a value leaves the ops and comes back into them"
                )
                return ()
        return None

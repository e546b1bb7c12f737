"""Where a rewrite's new ops go, so that every value is still defined before its uses."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from xdsl.ir import Operation, OpResult, SSAValue

from ascend_dialect.ops.structure import is_ordering
from ascend_passes.engine.builder import Builder, Declined, require
from ascend_passes.engine.effects import is_pure
from ascend_passes.matching import is_constant

_NO_PLACE = "the replacement needs a value that is computed after one of its users"


class Placement:
    """Each new op stays at its anchor if it can, goes down below its operands if it must, and up
    above its users. Of the old ops, only constants move. Raises Declined if there is no place."""

    def __init__(self, build: Builder, removed: Collection[Operation]) -> None:
        self._block, self._order = build.sweep.block, build.sweep.order
        self.places: dict[Operation, Operation] = {}
        """Each new op, with the old op that it goes before."""
        self.hoisted: dict[Operation, Operation] = {}
        """The same for the old constants that must move up."""
        for op, anchor in build.new_ops.items():
            require(anchor.parent is self._block, "a new op would be in another block")
            self.places[op] = self._below_operands(op, anchor)
        for value, user in _future_uses(build, set(removed)):
            self._define_before(value, user)
        for op in reversed(build.new_ops):
            for operand in op.operands:
                self._define_before(operand, self.places[op])
        for op, anchor in build.new_ops.items():
            if self.places[op] is not anchor and not is_pure(op):
                crossed = self._order.between(self.places[op], anchor)
                is_free = all(each in removed or is_pure(each) for each in crossed)
                require(is_free, "an op with effects would move past another")

    def _below_operands(self, op: Operation, place: Operation) -> Operation:
        for operand in op.operands:
            if not isinstance(operand, OpResult):
                continue
            if operand.op in self.places:
                earliest = self.places[operand.op]
            elif operand.op.parent is self._block and not is_constant(operand):
                earliest = operand.op.next_op
                while earliest and earliest.results and is_constant(earliest.results[0]):
                    earliest = earliest.next_op  # A constant is no landmark: it may move.
            else:
                continue
            if earliest is None:
                raise Declined(_NO_PLACE)
            if self._order.is_before(place, earliest):
                place = earliest
        return place

    def _define_before(self, value: SSAValue, user: Operation) -> None:
        owner = value.owner
        is_new = owner in self.places
        home = self._block if is_new else owner.parent if isinstance(owner, Operation) else owner
        assert home is not None
        point = user if user.parent is home else home.find_ancestor_op_in_block(user)
        if point is None:
            # Among the blocks of one region, trust that what dominated the root still does.
            is_sibling = home.parent is not None and home.parent.is_ancestor(user)
            require(is_sibling, "the replacement would be used outside its region")
            return
        if not isinstance(owner, Operation):
            return
        if is_new:
            if self._order.is_before(point, self.places[owner]):
                self.places[owner] = point
        elif not self._order.is_before(self.hoisted.get(owner, owner), point):
            require(is_constant(value), _NO_PLACE)
            self.hoisted[owner] = point


def _future_uses(build: Builder, removed: set[Operation]) -> Iterator[tuple[SSAValue, Operation]]:
    """Each value that an op which stays will begin to use, with that op."""
    for old, new in build.replacements.items():
        yield from ((new, use.operation) for use in old.uses if use.operation not in removed)
    for old, awaited in build.reorderings.items():
        for use in old.uses:
            if is_ordering(use) and use.operation.parent and use.operation not in removed:
                yield from ((value, use.operation) for value in awaited)

"""The searches that led to no rewrite, so that a later sweep repeats only those that may end
differently.

A search reads the ops above its root. The guards of a match also read their uses, and the match's
neighbours. So a failure stands until a rewrite changes an operand anywhere above the root or, if
there was a match, a use above the root or an operand or a use of a neighbour. Time is counted in
rewrites.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from xdsl.ir import Block, Operation

_MAX_USERS = 16
"""How many users of one value count as its neighbours."""


class Failure(NamedTuple):
    time: int
    neighbours: frozenset[Operation | Block]
    miss: Exception | None
    """The near miss that the search ended in, if any."""


def _neighbours(op: Operation) -> Iterator[Operation | Block]:
    yield op
    yield from (operand.owner for operand in op.operands)
    for result in op.results:
        yield from (use.operation for use in islice(result.uses, _MAX_USERS))


class Failures:
    def __init__(self) -> None:
        self._now = 0
        self._failures: dict[tuple[Hashable, Operation], Failure] = {}
        self._changed_above: dict[Operation | Block, int] = {}
        """When an operand of each op, or of an op above it, last changed."""
        self._touched: dict[Operation | Block, int] = {}
        """When an operand of each op, or a use of its results, last changed."""
        self._touched_above: dict[Operation | Block, int] = {}
        """When a use of the results of each op, or of an op above it, last changed."""

    def add(
        self, rule: Hashable, root: Operation, matched: Iterable[Operation], miss: Exception | None
    ) -> None:
        neighbours = frozenset(each for op in matched for each in _neighbours(op))
        self._failures[rule, root] = Failure(self._now, neighbours, miss)

    def standing(self, rule: Hashable, root: Operation) -> Failure | None:
        """The rule's last failure at `root`, if nothing that it read has changed since."""
        failure = self._failures.get((rule, root))
        if failure is None or self._changed_above.get(root, 0) > failure.time:
            return None
        if failure.neighbours and self._touched_above.get(root, 0) > failure.time:
            return None
        is_touched = any(self._touched.get(op, 0) > failure.time for op in failure.neighbours)
        return None if is_touched else failure

    def note_rewrite(self, users: Iterable[Operation], used: Iterable[Operation | Block]) -> None:
        """`users` get other operands, and the results of `used` gain or lose a use."""
        self._now += 1
        for op in users:
            self._changed_above[op] = self._touched[op] = self._now
        for op in used:
            self._touched_above[op] = self._touched[op] = self._now

    def reach(self, op: Operation) -> None:
        """A sweep calls this for each op in turn, which passes changes down the graph."""
        for operand in op.operands:
            for times in (self._changed_above, self._touched_above):
                if (time := times.get(operand.owner, 0)) > times.get(op, 0):
                    times[op] = time

    def forget_matches(self) -> None:
        """For a change that any guard may see. Where nothing matched, no guard ran."""
        self._failures = {key: each for key, each in self._failures.items() if not each.neighbours}

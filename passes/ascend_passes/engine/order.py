"""Which of two ops of a block comes first, without walking the block for each question."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cmp_to_key
from typing import TypeVar

from xdsl.ir import Operation

_Op = TypeVar("_Op", bound=Operation)


class Order:
    """Ops are numbered on demand. One that is inserted later shares its successor's number."""

    def __init__(self) -> None:
        self._ranks: dict[Operation, int] = {}

    def is_before(self, a: Operation, b: Operation) -> bool:
        ranks = self._ranks
        if a not in ranks or b not in ranks:
            assert a.parent is not None
            ranks.update((op, rank) for rank, op in enumerate(a.parent.ops))
        if a is b or ranks[a] != ranks[b]:
            return ranks[a] < ranks[b]
        later = a.next_op
        while later is not None and later is not b and ranks.get(later, ranks[a]) == ranks[a]:
            later = later.next_op
        return later is b

    def sorted(self, ops: Iterable[_Op]) -> list[_Op]:
        return sorted(ops, key=cmp_to_key(lambda a, b: -1 if self.is_before(a, b) else 1))

    def between(self, a: Operation, b: Operation) -> Iterator[Operation]:
        """The ops from the earlier of the two up to, but without, the later."""
        op, end = (a, b) if self.is_before(a, b) else (b, a)
        while op is not None and op is not end:
            yield op
            op = op.next_op

    def inserted(self, op: Operation, before: Operation) -> None:
        if before in self._ranks:
            self._ranks[op] = self._ranks[before]
        else:
            self._ranks.pop(op, None)

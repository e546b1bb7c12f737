"""Matching through control edges, and relinking them to what replaces the match."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeVar

from xdsl.ir import Operation, SSAValue

from ascend_dialect.ops import DependOp
from ascend_dialect.ops.structure import is_ordering
from ascend_passes.engine.builder import Builder
from ascend_passes.matching import producer

_Op = TypeVar("_Op", bound=Operation)


def _behind_edges(value: SSAValue) -> tuple[SSAValue, list[DependOp]]:
    """The value that `value` is once it has waited, and the waits, from the top."""
    waits: list[DependOp] = []
    while depend := producer(value, DependOp):
        value = depend.x
        waits.append(depend)
    return value, waits[::-1]


class Path:
    """Ops of which each feeds the next, with any `depend` between them. The root is last."""

    def __init__(self, *ops: Operation) -> None:
        self.ops = list(ops)
        self._side_waits: dict[Operation, list[DependOp]] = {}

    @property
    def source(self) -> SSAValue:
        return self.ops[0].operands[0]

    def peek(self, value: SSAValue, kind: type[_Op]) -> _Op | None:
        """The op of this kind that computes `value`, behind any control edges."""
        return producer(_behind_edges(value)[0], kind)

    def up(self, value: SSAValue, kind: type[_Op]) -> _Op | None:
        """The same for an operand of the first op. The path then starts there."""
        source, waits = _behind_edges(value)
        if op := producer(source, kind):
            self.ops[:0] = [op, *waits]
        return op

    def beside(self, op: Operation, operand: SSAValue) -> SSAValue:
        """An operand that is off the path, behind any control edges. `op` goes on waiting."""
        source, waits = _behind_edges(operand)
        self._side_waits.setdefault(op, []).extend(waits)
        return source

    def dying(self) -> list[Operation]:
        """The ops that no other path needs, once what waits for them waits for something else."""
        for index in reversed(range(len(self.ops) - 1)):
            user = self.ops[index + 1]
            uses = self.ops[index].results[0].uses
            if any(use.operation is not user and not is_ordering(use) for use in uses):
                return self.ops[index + 1 :]
        return self.ops

    def _waits(self, op: Operation) -> Iterable[DependOp]:
        return [op] if isinstance(op, DependOp) else self._side_waits.get(op, ())

    def ordered_source(self, build: Builder) -> SSAValue:
        """The source, behind all the path's control edges. Edges that left it are relinked."""
        dying, after = set(self.dying()), dict[SSAValue, None]()
        for op in self.ops:
            for wait in self._waits(op):
                # What waits for a removed op is to wait for things that are in the list already.
                after |= {value: None for value in wait.after if value not in build.reorderings}
            if op in dying and op is not self.ops[-1]:
                build.reorder(op.results[0], [self.source, *after])
        return build(DependOp(self.source, *after)) if after else self.source

"""Following a graph while it is rewritten: its values, and its ops."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping, Sequence
from functools import partial
from heapq import heappop, heappush
from itertools import count
from typing import Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Block, BlockArgument, Operation, SSAValue

from ascend_dialect.errors import AscendError
from ascend_dialect.ir.regions import inputs_of
from ascend_dialect.reference.execute import (
    Evaluator,
    ExecutionError,
    first_arguments,
    operands_read,
    run_ops,
)
from ascend_passes.engine.rewrite import Rewrite
from ascend_tools.numerics.region import ops_between
from ascend_tools.numerics.trials import run_step

MAX_KEPT_BYTES = 512 << 20
"""Of each trial's inner values. Those beyond it are computed again when they are needed."""
_FULL_TRIALS = 4
"""More trials share the memory of this many."""


class Values:
    """One trial's values in a graph that is being rewritten, computed on demand."""

    def __init__(
        self, func: FuncOp, inputs: Sequence[Any], evaluate: Evaluator | None, limit: int
    ) -> None:
        self.given: dict[SSAValue, Any] = dict(zip(func.args, inputs))
        """Those that cannot be computed again."""
        self.evaluate, self.limit = evaluate, limit
        self.kept: dict[SSAValue, Any] = {}
        self.bytes = 0
        self._queue: list[tuple[float, int, SSAValue]] = []
        """The kept values by the time at which each may go, as a heap."""
        self._now, self._order = 0.0, count()
        self.broken: set[Operation] = set()
        """The ops that did not run. To try again could take as long again."""

    def __contains__(self, value: object) -> bool:
        return value in self.kept or value in self.given

    def forget(self, values: Sequence[SSAValue]) -> None:
        self.bytes -= sum(getattr(self.kept.pop(value, None), "nbytes", 0) for value in values)

    def keep(self, values: Sequence[SSAValue], arrays: Sequence[Any]) -> None:
        """Old values make room, and large ones sooner (GreedyDual-Size).

        So the small values between a model's layers stay, and no later stage starts from the top.
        """
        self.forget(values)
        sizes = [getattr(array, "nbytes", 0) for array in arrays]
        self.bytes += sum(sizes)
        while self.bytes > self.limit and self._queue:
            self._now, _, value = heappop(self._queue)
            self.forget([value])
        self.kept.update(zip(values, arrays))
        for value, size in zip(values, sizes):
            heappush(self._queue, (self._now + 1 / (size + 1), next(self._order), value))

    def assume(self, replacements: Mapping[SSAValue, SSAValue]) -> None:
        """Take each new value to equal the old one that it replaces."""
        self.given.update(zip(replacements.values(), self(list(replacements))))

    def _enter_loop(self, block: Block) -> None:
        """A loop's body is judged on the values of its first trip."""
        loop = block.parent_op()
        assert loop is not None
        self.given.update(zip(block.args, first_arguments(loop, self(loop.operands))))

    def _step(self, own: Container[Operation], op: Operation, operands: Sequence[Any]) -> list[Any]:
        if op not in own:  # It is in a region of one that is.
            return run_step(op, operands, self.evaluate)
        try:
            results = run_step(op, operands, self.evaluate)
        except AscendError:
            self.broken.add(op)
            raise
        self.keep(op.results, results)
        return results

    def __call__(self, wanted: Sequence[SSAValue]) -> list[Any]:
        """Raises AscendError if an op above them does not run."""
        missing = ops_between(self, wanted)
        if not self.broken.isdisjoint(missing):
            raise ExecutionError("an op above does not run")
        needed = [*wanted, *(operand for op in missing for operand in inputs_of(op))]
        for value in needed:
            if isinstance(value, BlockArgument) and value not in self:
                self._enter_loop(value.block)
                return self(wanted)
        known = {x: self.kept.get(x, self.given.get(x)) for x in needed if x in self}
        return run_ops(missing, known, wanted, partial(self._step, set(missing)))


def values_of(
    func: FuncOp, trials: Sequence[Sequence[Any]], evaluate: Evaluator | None
) -> list[Values]:
    """Those of each trial, from its inputs."""
    limit = MAX_KEPT_BYTES * _FULL_TRIALS // max(len(trials), _FULL_TRIALS)
    return [Values(func, inputs, evaluate, limit) for inputs in trials]


class Ledger:
    """What each op must be, if the graph changes only as the rewrites say."""

    def __init__(self, module: ModuleOp) -> None:
        self.entries: dict[Operation, tuple[Sequence[SSAValue], dict[str, Attribute]]] = {}
        self.moves: dict[SSAValue, SSAValue] = {}
        self._enter(module.walk())

    def _enter(self, new_ops: Iterable[Operation]) -> None:
        self.entries.update((op, (operands_read(op), dict(op.properties))) for op in new_ops)

    def record(self, rewrite: Rewrite) -> None:
        self._enter(each for op in rewrite.build.new_ops for each in op.walk())
        self.moves.update(rewrite.build.replacements)
        for op in rewrite.removed:
            self.entries.pop(op, None)

    def _current(self, value: SSAValue) -> SSAValue:
        path: list[SSAValue] = []
        while value in self.moves:
            path.append(value)
            value = self.moves[value]
        self.moves.update(dict.fromkeys(path, value))
        return value

    def is_kept(self, op: Operation) -> bool:
        operands, properties = self.entries.get(op, ((), None))
        expected = [self._current(operand) for operand in operands]
        return properties == op.properties and expected == operands_read(op)

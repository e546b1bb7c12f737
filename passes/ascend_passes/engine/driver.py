"""The greedy driver: forward sweeps over each block, until none changes anything.

xDSL's own offers every op to every pattern, loses locations and never gives up on a loop.
"""

from __future__ import annotations

import traceback
from collections.abc import Callable, Sequence
from typing import TypeAlias

from xdsl.ir import Block, Operation
from xdsl.pattern_rewriter import PatternRewriter
from xdsl.rewriter import InsertPoint

from ascend_dialect.analysis.facts import Facts
from ascend_dialect.errors import AscendError
from ascend_passes.engine.builder import Declined, Sweep
from ascend_passes.engine.fusion import Fusion, Stage
from ascend_passes.engine.log import Log, Remark
from ascend_passes.engine.options import Options
from ascend_passes.engine.rewrite import Rewrite, erase_dead
from ascend_passes.engine.stash import Stash
from ascend_passes.engine.wide_ops import editable_operands

Observer: TypeAlias = Callable[[Rewrite], None]
"""Sees each rewrite just before it is made."""

_REWRITES_PER_OP = 20
_SPARE_REWRITES = 500


class _Dispatch(dict[type[Operation], list[Fusion]]):
    """The fusions for each class of op, in their order."""

    def __init__(self, fusions: Sequence[Fusion]) -> None:
        self.fusions = fusions

    def __missing__(self, kind: type[Operation]) -> list[Fusion]:
        self[kind] = [fusion for fusion in self.fusions if issubclass(kind, fusion.root)]
        return self[kind]


class _Driver:
    def __init__(self, block: Block, options: Options, observe: Observer | None) -> None:
        self.block = block
        self.options = options
        self.observe = observe
        self.rewriter = PatternRewriter(InsertPoint.at_end(block))
        self.budget = _SPARE_REWRITES + _REWRITES_PER_OP * len(block.ops)
        self.facts, self.stash = Facts(), Stash()
        self.remarks: list[Remark] = []
        self.misses: dict[tuple[Operation, str], str] = {}

    def run(self, fusions: Sequence[Fusion]) -> list[Remark]:
        erase_dead(self.block.ops, self.rewriter, self.facts)
        for stage in Stage:
            newcomers = [fusion for fusion in fusions if fusion.stage == stage]
            if newcomers and self._sweep(_Dispatch(newcomers)):
                everyone = _Dispatch([fusion for fusion in fusions if fusion.stage <= stage])
                while self._sweep(everyone):
                    pass
        return self.remarks + [
            Remark("missed", name, reason, op.location, op)
            for (op, name), reason in self.misses.items()
            if op.parent is not None
        ]

    def _sweep(self, dispatch: _Dispatch) -> bool:
        sweep, budget = Sweep(self.block, self.options, self.facts, self.stash), self.budget
        pending = list(self.block.ops)[::-1]
        while pending:
            op = pending.pop()
            if op.parent is None:
                continue
            for fusion in dispatch[type(op)]:
                if (rewrite := self._attempt(fusion, op, sweep)) is not None:
                    self._commit(rewrite)
                    new_ops = rewrite.build.new_ops
                    pending += [new for new in reversed(new_ops) if new_ops[new] is op]
                    break
        if self.budget != budget:
            self.facts = Facts()  # The old ones still hold, but more may follow now.
        return self.budget != budget

    def _attempt(self, fusion: Fusion, op: Operation, sweep: Sweep) -> Rewrite | None:
        if self.misses:
            self.misses.pop((op, fusion.name), None)
        try:
            return fusion.attempt(op, sweep)
        except Declined as reason:
            self.misses[op, fusion.name] = str(reason)
            return None
        except (AscendError, MemoryError):
            raise
        except Exception as error:  # It may be a user's fusion, so say where it broke.
            frame = traceback.extract_tb(error.__traceback__)[-1]
            cause = f"{type(error).__name__}: {error} ({frame.filename}:{frame.lineno})"
            raise AscendError(f"{fusion.name} failed with {cause}", op) from error

    def _commit(self, rewrite: Rewrite) -> None:
        self.budget -= 1
        if self.budget < 0:
            names = sorted({remark.fusion for remark in self.remarks[-_SPARE_REWRITES // 2 :]})
            raise AscendError(
                f"rewriting does not end; in the loop: {', '.join(names)}", rewrite.root
            )
        if self.observe is not None:
            self.observe(rewrite)
        location = rewrite.root.location
        self.remarks.append(Remark("fused", rewrite.fusion, rewrite.summary(), location))
        for warning in rewrite.build.warnings:
            self.remarks.append(Remark("warning", rewrite.fusion, warning, location))
        rewrite.commit(self.rewriter)


def apply_fusions(
    module: Operation,
    fusions: Sequence[type[Fusion]],
    options: Options,
    observe: Observer | None = None,
) -> Log:
    """Rewrite `module` with those of `fusions` that apply to the target, and remove dead ops."""
    patterns = [fusion(options) for fusion in fusions if fusion.applies(options)]
    log = Log([pattern.name for pattern in patterns])
    for block in list(module.walk_blocks()):
        with editable_operands(block):
            log.remarks += _Driver(block, options, observe).run(patterns)
    return log

"""The greedy driver: forward sweeps over a function and its regions, until none changes anything.

Between sweeps it keeps the facts, unless a rewrite may have added to them, and the searches that
failed, unless a rewrite changed what they read.

xDSL's own offers every op to every pattern, loses locations and never gives up on a loop.
"""

from __future__ import annotations

import math
import traceback
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import suppress
from itertools import starmap
from typing import TypeAlias

from xdsl.ir import Block, Operation
from xdsl.pattern_rewriter import PatternRewriter
from xdsl.rewriter import InsertPoint
from xdsl.traits import IsolatedFromAbove

from ascend_dialect.analysis.facts import Facts
from ascend_dialect.errors import AscendError
from ascend_dialect.ir.regions import inputs_of
from ascend_passes.engine.builder import Declined, Mismatch, Sweep
from ascend_passes.engine.dispatch import Dispatch
from ascend_passes.engine.effects import erase_dead, restrains_others
from ascend_passes.engine.failures import Failures
from ascend_passes.engine.fusion import Fusion, Stage
from ascend_passes.engine.log import Log, Remark
from ascend_passes.engine.options import Options
from ascend_passes.engine.order import Order
from ascend_passes.engine.rewrite import Rewrite
from ascend_passes.engine.stash import Stash
from ascend_passes.engine.wide_ops import editable_operands

Observer: TypeAlias = Callable[[Rewrite], None]
"""Sees each rewrite just before it is made."""

_REWRITES_PER_OP = 20
_SPARE_REWRITES = 500


class _LimitReached(Exception):
    """The run has made its `max_rewrites`."""


def _blocks(op: Operation) -> list[Block]:
    return [block for region in op.regions for block in region.blocks]


def _is_scope(op: Operation) -> bool:
    """Whether `op` is like a function: its regions use no value from outside."""
    return bool(op.regions) and op.has_trait(IsolatedFromAbove)


def _ops_within(scope: Operation) -> Iterator[Operation]:
    """The ops of a scope, at any depth, but not those of the scopes inside it."""
    for block in _blocks(scope):
        for op in block.ops:
            yield op
            if op.regions and not _is_scope(op):
                yield from _ops_within(op)


class _Driver:
    """Rewrites one scope."""

    def __init__(
        self, scope: Operation, options: Options, observe: Observer | None, log: Log
    ) -> None:
        self.scope = scope
        self.log = log
        limit = options.max_rewrites
        self.allowed = math.inf if limit is None else limit - log.count().total()
        self.options = options
        self.observe = observe
        self.rewriter = PatternRewriter(InsertPoint.at_end(_blocks(scope)[0]))
        self.budget = _SPARE_REWRITES
        self.facts, self.stash, self.order = Facts(), Stash(), Order()
        self.failures = Failures()
        self.knows_more = False
        """Whether this sweep's rewrites may have added to what is known of the whole graph."""
        self.remarks: list[Remark] = []
        self.misses: dict[tuple[Operation, str], tuple[str, bool]] = {}
        """Each near miss's reason, and whether it is a mere mismatch."""

    def run(self, fusions: Sequence[Fusion], first: Stage) -> list[Remark]:
        ops = list(_ops_within(self.scope))
        self.budget += _REWRITES_PER_OP * len(ops)
        erase_dead(ops, self.rewriter, self.facts)
        with suppress(_LimitReached):
            self._run_stages(Dispatch(fusions, ops), {each.stage for each in fusions}, first)
        return self.remarks + self._near_misses()

    def _run_stages(self, dispatch: Dispatch, used: Container[Stage], first: Stage) -> None:
        for stage in list(Stage)[first:]:
            dispatch.select([stage])
            if stage in used and self._sweep(dispatch):
                dispatch.select(list(Stage)[: stage + 1])
                while self._sweep(dispatch):
                    pass

    def _near_misses(self) -> list[Remark]:
        """Those on ops that are left. Where an op is one fusion's pattern, it is no news that it
        is not another's."""
        recognised = {op for (op, _), (_, is_mismatch) in self.misses.items() if not is_mismatch}
        return [
            Remark("missed", name, reason, op.location, op)
            for (op, name), (reason, is_mismatch) in self.misses.items()
            if self.scope.is_ancestor(op) and not (is_mismatch and op in recognised)
        ]

    def _sweep(self, dispatch: Dispatch) -> bool:
        budget = self.budget
        with self.facts.lent():  # To the output format, which counts the nodes of an op.
            for block in _blocks(self.scope):
                self._sweep_block(block, dispatch, None)
        if self.knows_more:
            self.facts, self.knows_more = Facts(), False  # The old ones hold, but more may follow.
            self.failures.forget_matches()
        return self.budget != budget

    def _sweep_block(self, block: Block, dispatch: Dispatch, outer: Sweep | None) -> None:
        sweep = Sweep(block, self.options, self.facts, self.stash, self.order, outer, self.failures)
        pending = list(iter(block.ops))[::-1]  # Without `iter`, it would walk the block to count.
        while pending:
            op = pending.pop()
            if op.regions and op.parent is not None and not _is_scope(op):
                for inner in _blocks(op):
                    self._sweep_block(inner, dispatch, sweep)
            if op.parent is None:
                continue
            self.failures.reach(op)
            for fusion in dispatch[type(op)]:
                if (rewrite := self._attempt(fusion, op, sweep)) is not None:
                    self._commit(rewrite)
                    dispatch.note(rewrite.build.new_ops)
                    places = rewrite.placement.places
                    pending += [new for new in reversed(places) if places[new] is op]
                    break

    def _attempt(self, fusion: Fusion, op: Operation, sweep: Sweep) -> Rewrite | None:
        if self.misses:
            self.misses.pop((op, fusion.name), None)
        try:
            return fusion.attempt(op, sweep)
        except Declined as reason:
            self.misses[op, fusion.name] = str(reason), isinstance(reason, Mismatch)
            return None
        except (AscendError, MemoryError):
            raise
        except Exception as error:  # It may be a user's fusion, so say where it broke.
            frame = traceback.extract_tb(error.__traceback__)[-1]
            cause = f"{type(error).__name__}: {error} ({frame.filename}:{frame.lineno})"
            raise AscendError(f"{fusion.name} failed with {cause}", op) from error

    def _commit(self, rewrite: Rewrite) -> None:
        remark = Remark("fused", rewrite.fusion, rewrite.summary(), rewrite.root.location)
        if self.allowed <= 0:
            self.log.unmade = self.log.unmade or remark
            rewrite.build.discard()
            raise _LimitReached
        self.allowed -= 1
        self.budget -= 1
        if self.budget < 0:
            names = sorted({remark.fusion for remark in self.remarks[-_SPARE_REWRITES // 2 :]})
            raise AscendError(
                f"rewriting does not end; in the loop: {', '.join(names)}", rewrite.root
            )
        if self.observe is not None:
            self.observe(rewrite)
        self.remarks.append(remark)
        for warning in rewrite.build.warnings:
            self.remarks.append(Remark("warning", rewrite.fusion, warning, remark.location))
        self._note_changes(rewrite)
        rewrite.commit(self.rewriter)

    def _note_changes(self, rewrite: Rewrite) -> None:
        build = rewrite.build
        swapped = [*rewrite.removed, *build.new_ops]
        users = [use.operation for x in (*build.replacements, *build.reorderings) for use in x.uses]
        used = [*build.replacements.values(), *(x for op in swapped for x in inputs_of(op))]
        self.failures.note_rewrite([*users, *build.new_ops], [value.owner for value in used])
        self.knows_more = (
            self.knows_more
            or any(starmap(self.facts.may_gain, build.replacements.items()))
            or any(map(restrains_others, swapped))
        )


def apply_fusions(
    module: Operation,
    fusions: Sequence[type[Fusion]],
    options: Options,
    observe: Observer | None = None,
    first: Stage = Stage.CLEAN,
) -> Log:
    """Rewrite `module` with those of `fusions` that apply to the target, and remove dead ops.

    Those of a stage before `first` join in only once a later one has fired.
    """
    patterns = [fusion(options) for fusion in fusions if fusion.applies(options)]
    log = Log([pattern.name for pattern in patterns])
    for scope in [op for op in module.walk() if op is module or _is_scope(op)]:
        if _blocks(scope):
            with editable_operands(_ops_within(scope)):
                log.remarks += _Driver(scope, options, observe, log).run(patterns, first)
    return log

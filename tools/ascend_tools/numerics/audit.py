"""Each rewrite on its own: the old ops against the new, on the values that reach them.

A fault shows here even when later ops wash it out, and rounding cannot be mistaken for one
because a later op amplifies it. Where no values reach the ops, or only empty ones or NaNs, values
are made up.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from xdsl.dialects.builtin import LocationAttr, ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, SSAValue

from ascend_dialect.errors import AscendError
from ascend_dialect.reference.execute import Evaluator, ExecutionError
from ascend_passes.engine.driver import Observer
from ascend_passes.engine.rewrite import Rewrite
from ascend_tools.budget import OverBudget
from ascend_tools.numerics.chance import require_independent
from ascend_tools.numerics.judge import Finding, Judge, Unknown
from ascend_tools.numerics.made_up import made_up_inputs
from ascend_tools.numerics.outcome import Settings
from ascend_tools.numerics.probes import Probes
from ascend_tools.numerics.region import Region
from ascend_tools.numerics.tracking import Ledger, Values, values_of

Replay: TypeAlias = Callable[[ModuleOp, Observer], object]
"""Makes the same rewrites again, on another module."""

Inputs: TypeAlias = Mapping[int, Sequence[Sequence[Any]]]
"""For each function that has inputs, by its index, the arguments of each trial."""

_Source: TypeAlias = Callable[[Region], tuple[Region, Sequence[Any]]]
"""Gives a region that holds the one it is asked for, and values on which that runs."""
_GROWTH = 3
"""How often a region is grown, to find what a fusion knows of the ops above its match."""


def functions(module: ModuleOp) -> list[FuncOp]:
    return [op for op in module.walk() if isinstance(op, FuncOp) and not op.is_declaration]


@dataclass
class Fault(Exception):
    """A rewrite that changed the numbers. It ends the replay."""

    fusion: str
    location: LocationAttr
    description: str
    graph: ModuleOp
    """The old ops alone, which show the fault on `inputs`."""
    inputs: Sequence[Any]


class Unchecked(NamedTuple):
    """A rewrite that was shown neither right nor wrong on its own."""

    fusion: str
    location: LocationAttr
    reason: str
    is_covered: bool = False
    """Whether telling values passed through it to the function's results."""


class Audit:
    """Watches a replay, and raises Fault for the first rewrite that breaks its claim."""

    def __init__(
        self,
        module: ModuleOp,
        inputs: Inputs,
        replay: Replay,
        settings: Settings,
        evaluate: Evaluator | None,
        is_confirming: bool = False,
    ) -> None:
        self._copies: dict[SSAValue, SSAValue] = {}
        self.module, self.replay = module.clone(self._copies), replay
        self.settings, self.evaluate, self.is_confirming = settings, evaluate, is_confirming
        self.trials: dict[Block, list[Values]] = {
            func.body.block: values_of(func, inputs[index], evaluate)
            for index, func in enumerate(functions(self.module))
            if index in inputs
        }
        self.rng = np.random.default_rng(settings.seed)
        self.probes = Probes(self.rng)
        self.judge = Judge(settings.tolerance, evaluate)
        self.count = self.checked = self.made_up = 0
        """The rewrites so far, those found right, and those of them on made-up values."""
        self.unchecked: list[Unchecked] = []
        self.rounded: dict[str, None] = {}
        """The fusions that changed a bit."""
        self.excused: dict[str, None] = {}
        """The fusions that changed more, where random inputs led out of the finite range."""
        self.unknown: dict[str, str] = {}
        """The fusions that put in an op that does not run, each with the reason."""
        self._ledger = Ledger(self.module)

    def _trials_at(self, rewrite: Rewrite) -> Sequence[Values]:
        block = rewrite.build.sweep.block
        while block is not None and block not in self.trials:
            block = block.parent_block()
        return self.trials[block] if block else ()

    def take_over(self, index: int, runs: Sequence[Values]) -> None:
        """Start from the values that a function's trials had in the original module."""
        for own, run in zip(self.trials[functions(self.module)[index].body.block], runs):
            for value, array in run.kept.items():
                own.keep([self._copies[value]], [array])
            run.kept.clear()

    def run(self) -> None:
        try:
            self.replay(self.module, self._observe)
        finally:  # The runs that follow need the memory.
            self.trials.clear()
            self.probes.drawn.clear()
            self.judge.release()

    def saw_everything(self) -> bool:
        """False if a fusion edited the graph itself, and not through its builder."""
        return all(map(self._ledger.is_kept, self.module.walk()))

    def run_until(self, count: int) -> Fault | None:
        """Make only `count` rewrites, unchecked, and describe the next."""

        def observe(rewrite: Rewrite) -> None:
            self.count += 1
            if self.count > count:
                region = Region.of(rewrite)
                trials = self._trials_at(rewrite)
                arrays = trials[0](region.inputs) if trials else []
                reason = "right up to rounding, but from here on the results exceed the tolerance"
                raise self._fault(region, arrays, reason)

        try:
            self.replay(self.module, observe)
        except Fault as fault:
            return fault
        return None

    def _observe(self, rewrite: Rewrite) -> None:
        self.count += 1
        self._ledger.record(rewrite)
        region, trials = Region.of(rewrite), self._trials_at(rewrite)
        try:
            require_independent(region.old_ops, rewrite.build.replacements)
            self._check(region, trials if region.inputs else trials[:1])
        except AscendError as error:
            self.unchecked.append(Unchecked(rewrite.fusion, rewrite.root.location, str(error)))
            if isinstance(error, Unknown):
                self.unknown.setdefault(rewrite.fusion, str(error))
                for values in trials:  # The later rewrites can still get their real values.
                    with suppress(AscendError):
                        values.assume(rewrite.build.replacements)
        for values in trials:
            values.forget([result for op in rewrite.removed for result in op.results])

    def _check(self, region: Region, trials: Sequence[Values]) -> None:
        """Raises Fault if the rewrite is wrong, and AscendError if it cannot be checked."""
        rewrite = region.rewrite
        real = [each for values in trials if (each := self._on_real_values(region, values))]
        if self.is_confirming:
            return
        telling = [(values, finding) for values, finding in real if not finding.is_blank]
        if not telling:
            self._probe(region, self._on_made_up_values)
            self.made_up += 1
        else:
            self._probe(region, lambda each: (each, telling[0][0](each.inputs)))
            if not all(finding.is_right for _, finding in telling):
                reason = "its ops amplify any rounding, or meet values that are not finite"
                self.unchecked.append(
                    Unchecked(rewrite.fusion, rewrite.root.location, reason, is_covered=True)
                )
                return
        self.checked += 1

    def _on_real_values(self, region: Region, values: Values) -> tuple[Values, Finding] | None:
        """None if the graph does not run as far as the rewrite's results."""
        try:
            finding = self.judge(region, values(region.inputs))
            if finding.difference.mismatch:
                # Values kept from before an earlier rewrite may be off by a last digit.
                values.forget(list(values.kept))
                finding = self.judge(region, values(region.inputs))
        except Unknown:
            raise
        except AscendError:
            return None
        mismatch = finding.difference.mismatch
        if finding.is_beyond_claim and self.settings.inputs is None:
            self.excused[region.rewrite.fusion] = None
        elif mismatch:  # On the user's own inputs, any change counts.
            if finding.is_beyond_claim:
                mismatch = f"the old ops meet or make values that are not finite; {mismatch}"
            shown = region if self.is_confirming else self._smallest_reproducer(region, values)
            raise self._fault(shown, values(shown.inputs), mismatch)
        if not finding.difference.is_same:
            self.rounded[region.rewrite.fusion] = None
        return values, finding

    def _smallest_reproducer(self, region: Region, values: Values) -> Region:
        depth, shown = 1, region
        while not self._reproduces(shown, values(shown.inputs)):
            if (wider := region.grown(depth)).inputs == shown.inputs:
                break
            depth, shown = depth * 2, wider
        return shown

    def _on_made_up_values(self, region: Region, depth: int = 0) -> tuple[Region, list[Any]]:
        """The region, perhaps grown, and values on which the rewrite is right."""
        errors: list[ExecutionError] = []
        for arrays in made_up_inputs(region, self.rng, self.evaluate):
            try:
                finding = self.judge(region, arrays)
            except Unknown:
                raise
            except ExecutionError as error:
                errors.append(error)
                continue
            if not finding.difference.is_same:
                self.rounded[region.rewrite.fusion] = None
            if finding.is_right:
                return region, arrays
            if finding.is_wrong:
                mismatch = f"on made-up values, {finding.difference.mismatch}"
                wider = self._blame_or_grow(region, arrays, mismatch, depth)
                return self._on_made_up_values(wider, depth + 1)
            errors.insert(0, ExecutionError("its ops give NaN or nothing, or amplify any rounding"))
        raise errors[0]

    def _probe(self, region: Region, source: _Source, depth: int = 0) -> None:
        """Try other values than those from `source`, which may happen to hide a fault."""
        region, base = source(region)
        for words, arrays in self.probes(region, base, self.judge.is_exact(region.rewrite)):
            try:
                finding = self.judge(region, arrays)
            except ExecutionError:
                continue
            if finding.is_wrong:
                mismatch = f"on {words}, {finding.difference.mismatch}"
                wider = self._blame_or_grow(region, arrays, mismatch, depth)
                return self._probe(wider, source, depth + 1)

    def _blame_or_grow(
        self, region: Region, arrays: Sequence[Any], mismatch: str, depth: int
    ) -> Region:
        """The rewrite is wrong on `arrays`, which is a fault unless the ops above rule them out.

        They may if the fusion looked at them, and then it does not fire on the region alone.
        """
        arguments = (x.owner.parent_op() for x in region.inputs if isinstance(x.owner, Block))
        is_whole = sum(isinstance(op, FuncOp) for op in arguments) == len(region.inputs)
        if is_whole or self._reproduces(region, arrays):
            raise self._fault(region, arrays, mismatch)
        if depth >= _GROWTH:
            raise ExecutionError("it differs on made-up values, which the graph may rule out")
        return region.grown(2**depth)

    def _reproduces(self, region: Region, arrays: Sequence[Any]) -> bool:
        """Whether the same fusion goes wrong on the region alone."""
        graph, inputs = region.extract(), {0: [arrays]}
        try:
            Audit(
                graph, inputs, self.replay, self.settings, self.evaluate, is_confirming=True
            ).run()
        except Fault as fault:
            return fault.fusion == region.rewrite.fusion
        except OverBudget:
            raise
        except AscendError:
            pass
        return False

    def _fault(self, region: Region, arrays: Sequence[Any], mismatch: str) -> Fault:
        rewrite = region.rewrite
        description = f"rewrite {self.count}, {rewrite.summary()}: {mismatch}"
        if rewrite.build.is_lossy:
            description += "; --allow-lossy-casts let it through, and --tolerance can accept it"
        return Fault(rewrite.fusion, rewrite.root.location, description, region.extract(), arrays)

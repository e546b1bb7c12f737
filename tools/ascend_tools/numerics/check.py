"""`--check-numerics`: each rewrite on its own, and then the results of the whole graph."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from xdsl.dialects.builtin import ModuleOp

from ascend_dialect.dtypes import F16
from ascend_dialect.errors import AscendError, counted
from ascend_dialect.ir.graph import main_function
from ascend_dialect.ir.packing import pack
from ascend_dialect.ir.tensors import layout_of
from ascend_dialect.ir.weights import WeightError
from ascend_dialect.reference.execute import Evaluator, ExecutionError
from ascend_passes.engine.rewrite import Rewrite
from ascend_tools import budget, mlir
from ascend_tools.budget import OverBudget
from ascend_tools.numerics import npz
from ascend_tools.numerics.audit import Audit, Fault, Replay, Unchecked, functions
from ascend_tools.numerics.compare import TOLERANCES, Difference, any_mismatch
from ascend_tools.numerics.outcome import Outcome, Settings, at, budget_for, placed
from ascend_tools.numerics.overflow import Watched, first_overflow, not_simulated, run_watched
from ascend_tools.numerics.results import Reference, fp16_failure, given_arrays, trials_for
from ascend_tools.numerics.tracking import Values, values_of
from ascend_tools.numerics.trials import Contradiction, Trial, bind, run_function, run_step

_SHOWN = 10
"""How many reasons for unchecked rewrites are listed."""


def _write_reproducer(fault: Fault, path: Path) -> str:
    arguments, inputs = main_function(fault.graph).args, path.with_suffix(".inputs.npz")
    try:
        mlir.write(fault.graph, path)
        stored = (pack(x, layout_of(value)) for x, value in zip(fault.inputs, arguments))
        npz.write(inputs, {f"arg{index}": array for index, array in enumerate(stored)})
    except AscendError as error:
        return f"  the reproducer is incomplete: {error}"
    return f"  reproducer: {path}; check it with the same flags and --inputs={inputs}"


@dataclass
class _Check:
    before: ModuleOp
    after: ModuleOp
    replay: Replay | None
    settings: Settings
    evaluate: Evaluator | None
    later: Sequence[tuple[ModuleOp, Replay]] = ()
    references: dict[int, Reference] = field(default_factory=dict)
    """By the function's index in the module."""
    inputs: dict[int, list[list[Any]]] = field(default_factory=dict)
    """Those of each trial, also for a function that does not run to its end on the given ones."""
    recorded: dict[int, list[Values]] = field(default_factory=dict)
    """The inner values of the runs on given inputs, so that the audit need not compute them."""
    watched: list[Watched] = field(default_factory=list)
    """Under fp16, the runs of the new function that was compared last."""
    audit: Audit | None = None
    """That of the rewrites which start from `before`."""
    audits: list[Audit] = field(default_factory=list)
    """That one, and those of the later rewrites."""
    gaps: list[str] = field(default_factory=list)
    """Why the check cannot pass."""
    lines: list[str] = field(default_factory=list)

    def run(self) -> Outcome:
        try:
            failure = self._failure()
        except OverBudget as error:
            failure = None
            self.gaps.append(placed(error))
        return failure or self._verdict()

    def _failure(self) -> Outcome | None:
        try:
            self._run_before()
        except Contradiction as error:
            return self._failed(f"the rewrites trust a type that is wrong: {placed(error)}")
        self.audit = self._audit()
        self.audits = [*filter(None, [self.audit]), *self._later_audits()]
        try:
            for audit in self.audits:
                audit.run()
        except Fault as fault:
            with suppress(OverBudget):
                for index in self.references:
                    self._compare(index)
            return self._blame(fault)
        if unknown := {x: y for audit in self.audits for x, y in audit.unknown.items()}:
            self.gaps += [f"what {x} puts in does not run: {y}" for x, y in unknown.items()]
            return None
        return next(filter(None, map(self._judge, self.references)), None)

    def _run_before(self) -> None:
        funcs, arrays = functions(self.before), given_arrays(self.settings)
        given = None if arrays is None else main_function(self.before)
        if not funcs:
            self.gaps.append("there is no function to run")
        for index, func in enumerate(funcs):
            prefix = f"@{func.sym_name.data} " if len(funcs) > 1 else ""
            settings = replace(self.settings, inputs=arrays if func is given else None)
            if arrays is not None and func is given:
                self.inputs[index] = [bind(func, each) for each in arrays]
            runs = values_of(func, self.inputs.get(index, ()) if self.replay else (), self.evaluate)
            try:
                trials = trials_for(func, settings, self.evaluate, None, [x.keep for x in runs])
            except (ExecutionError, WeightError, OverBudget) as error:
                if isinstance(error, Contradiction) and self._has_rewrites():
                    raise
                self.gaps.append(f"{prefix or 'the graph '}does not run: {placed(error)}")
                if isinstance(error, OverBudget):  # It would take as long again.
                    self.inputs.pop(index, None)
                continue
            self.inputs[index], self.recorded[index] = [trial.inputs for trial in trials], runs
            self.references[index] = Reference(
                func, trials, self.evaluate, prefix, is_lossy=settings.lossy_precision
            )
            self.gaps += self.references[index].blanks()

    def _has_rewrites(self) -> bool:
        rewrites: list[Rewrite] = []
        if self.replay is not None:
            self.replay(self.before.clone(), rewrites.append)
        return bool(rewrites)

    def _audit(self) -> Audit | None:
        if self.replay is None:
            return None
        audit = Audit(self.before, self.inputs, self.replay, self.settings, self.evaluate)
        while self.recorded:
            audit.take_over(*self.recorded.popitem())
        return audit

    def _later_audits(self) -> list[Audit]:
        settings = self.settings
        if settings.lossy_precision:
            # These rewrites may spare a rounding to f16, or an overflow. The results judge both.
            is_loose = (settings.tolerance or 0) > TOLERANCES[F16]
            tolerance = settings.tolerance if is_loose else None
            settings = replace(settings, inputs=None, tolerance=tolerance)
        return [
            Audit(start, self.inputs, replay, settings, self.evaluate)
            for start, replay in self.later
        ]

    def _results(self, module: ModuleOp, index: int) -> list[list[Any]]:
        func, step = functions(module)[index], partial(run_step, evaluate=self.evaluate)
        return [run_function(func, inputs, step) for inputs in self.inputs[index]]

    def _new_results(self, index: int) -> list[list[Any]]:
        if not self.settings.lossy_precision:
            return self._results(self.after, index)
        func = functions(self.after)[index]
        self.watched = [run_watched(func, each, self.evaluate) for each in self.inputs[index]]
        return [run.results for run in self.watched]

    def _agrees(self, module: ModuleOp, index: int) -> bool:
        try:
            results = self._results(module, index)
        except ExecutionError:
            return False
        reference, tolerance = self.references[index], self.settings.tolerance
        return not any_mismatch(reference.differences(results, tolerance))

    def _compare(self, index: int) -> tuple[list[list[Any]], list[Difference]] | None:
        """Report on the new graph's results, and return them."""
        reference, tolerance = self.references[index], self.settings.tolerance
        try:
            results = self._new_results(index)
        except ExecutionError as error:
            self.lines.append(f"  {reference.prefix}the new graph does not run: {placed(error)}")
            return None
        differences = reference.differences(results, tolerance)
        self.lines += reference.lines(differences, self.settings)
        return results, differences

    def _report_fp16(self, index: int) -> None:
        reference, after = self.references[index], functions(self.after)[index]
        if gap := not_simulated(after):
            self.gaps.append(f"{reference.prefix}{gap}")
        for trial, run in zip(reference.trials, self.watched, strict=True):
            if op := first_overflow(reference.func, run, trial.inputs, self.evaluate):
                self.lines.append(f"  the first op to overflow is '{op.name}'{at(op.location)}")
                return
        if not gap:
            self.lines.append(f"  {reference.prefix}no op overflows in fp16 on these inputs")

    def _judge(self, index: int) -> Outcome | None:
        """The failure of one function's results, given that no rewrite is wrong on its own."""
        audit, settings, original = self.audit, self.settings, self.references[index]
        if (compared := self._compare(index)) is None:
            return self._bisect(index) or self._failed("the new graph does not run")
        results, differences = compared
        if settings.lossy_precision:
            self._report_fp16(index)
        if not any_mismatch(differences):
            return None
        if not self._agrees(self.before, index):
            self.gaps.append(f"{original.prefix}the results differ from one run to the next")
            return None
        reference, cause = original, "the graph amplifies rounding, which explains the difference"
        is_strict = settings.tolerance is not None
        if audit and (is_strict or not audit.rounded or not audit.saw_everything()):
            if failure := self._bisect(index):
                return failure
        elif audit and not self._agrees(audit.module, index):
            # The fused graph follows from the old one step by step, so it becomes the reference.
            try:
                fused = self._results(audit.module, index)
            except ExecutionError:
                return self._bisect(index)
            trials = [Trial(each.inputs, ys) for each, ys in zip(original.trials, fused)]
            reference = replace(original, func=functions(audit.module)[index], trials=trials)
            cause = f"later ops amplify the rounding of {', '.join(audit.rounded)}"
            if audit.excused:
                cause = f"values that are not finite arise in {', '.join(audit.excused)}"
            if not audit.unchecked:
                cause = f"each rewrite is right; {cause}"
        excess = original.above_ceiling(differences, settings)
        is_excused = audit is not None and audit.excused
        kind = reference.judge(results, settings)
        if settings.lossy_precision:
            if kind != "close":
                return self._failed(fp16_failure(settings, kind))
            if not (is_excused or excess):
                return None
        elif kind == "wrong":
            return self._failed(f"the results differ{', through no fusion' if audit else ''}")
        self.lines.append(f"  {cause}")
        if excess:
            self.gaps.append(
                excess if is_excused else f"the graph amplifies any rounding: {excess}"
            )
        return None

    def _bisect(self, index: int) -> Outcome | None:
        """Blame the rewrite with which the results leave the tolerance, if the rewrites do that."""
        if (audit := self.audit) is None or self._agrees(audit.module, index):
            return None
        faults: dict[int, Fault | None] = {}

        def is_wrong(count: int) -> bool:
            again = self._audit()
            assert again is not None
            faults[count] = again.run_until(count)
            return not self._agrees(again.module, index)

        fault = faults.get(bisect_left(range(audit.count), True, key=is_wrong) - 1)
        if fault is None or not audit.saw_everything():
            return self._failed("the results differ, because a fusion edited the graph directly")
        return self._blame(fault)

    def _blame(self, fault: Fault) -> Outcome:
        self.lines.append(f"  {fault.description}")
        if self.settings.reproducer is not None:
            self.lines.append(_write_reproducer(fault, self.settings.reproducer))
        outcome = self._failed(f"{fault.fusion} changed the numbers{at(fault.location)}")
        return replace(outcome, blamed=fault.fusion)

    def _failed(self, reason: str) -> Outcome:
        return Outcome("failed", [f"numerics: failed: {reason}", *self.lines])

    def _verdict(self) -> Outcome:
        audits, gaps = self.audits, list(self.gaps)
        unchecked = [each for audit in audits for each in audit.unchecked]
        groups: dict[tuple[str, str], list[Unchecked]] = {}
        for each in unchecked:
            groups.setdefault((each.fusion, each.reason), []).append(each)
        details = [
            f"  not checked: {counted(len(group), 'rewrite')} of {fusion}{at(group[0].location)}: "
            + reason
            for (fusion, reason), group in list(groups.items())[:_SHOWN]
        ]
        if not gaps and (count := sum(not each.is_covered for each in unchecked)):
            gaps.append(f"the results do not cover {counted(count, 'unchecked rewrite')}")
        tally = ""
        if audits:
            tally = f"{counted(sum(audit.checked for audit in audits), 'rewrite')} checked"
            if made_up := sum(audit.made_up for audit in audits):
                tally += f" ({made_up} on made-up values)"
        if gaps:
            tallies = [f"  {tally}, {len(unchecked)} not checked"] if audits else []
            titles = (f"numerics: unchecked: {gap}" for gap in gaps)
            return Outcome("unchecked", [*titles, *tallies, *details, *self.lines])
        tally += f", and {len(unchecked)} only through the results" if unchecked else ""
        runs = counted(max(len(each.trials) for each in self.references.values()), "set")
        source = "random" if self.settings.inputs is None else "given"
        title = f"numerics: passed on {runs} of {source} inputs{tally and f', with {tally}'}"
        return Outcome("passed", [title, *details, *self.lines])


def check_numerics(
    before: ModuleOp,
    after: ModuleOp,
    replay: Replay | None,
    settings: Settings,
    evaluate: Evaluator | None = None,
    later: Sequence[tuple[ModuleOp, Replay]] = (),
) -> Outcome:
    """Whether `after` computes what `before` does.

    `replay(module, observer)` applies the same fusions to another copy of `before`. Without it
    only the results are compared, and no fusion is blamed. `later` has the fusions that follow a
    change of precision or layouts, each replay with the graph that it starts from.
    """
    with budget.within(budget_for(before)):
        return _Check(before, after, replay, settings, evaluate, later).run()

"""`--check-numerics`: each rewrite on its own, and then the results of the whole graph."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from xdsl.dialects.builtin import ModuleOp

from ascend_dialect.errors import AscendError
from ascend_dialect.ir.graph import main_function
from ascend_dialect.ir.packing import pack
from ascend_dialect.ir.tensors import layout_of
from ascend_dialect.ir.weights import WeightError
from ascend_dialect.reference.execute import Evaluator, ExecutionError, compute
from ascend_passes.engine.rewrite import Rewrite
from ascend_tools import mlir
from ascend_tools.numerics import npz
from ascend_tools.numerics.audit import Audit, Fault, Replay, functions
from ascend_tools.numerics.compare import Difference, any_mismatch
from ascend_tools.numerics.outcome import Outcome, Settings, at, counted, placed
from ascend_tools.numerics.overflow import first_overflow
from ascend_tools.numerics.results import Reference, trials_for
from ascend_tools.numerics.trials import Contradiction, Trial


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
    references: dict[int, Reference] = field(default_factory=dict)
    """By the function's index in the module."""
    gaps: list[str] = field(default_factory=list)
    """Why the check cannot pass."""
    lines: list[str] = field(default_factory=list)

    def run(self) -> Outcome:
        try:
            self._run_before()
        except Contradiction as error:
            return self._failed(f"the rewrites trust a type that is wrong: {placed(error)}")
        if not self.references:
            return self._verdict(None)
        audit, is_followed = self._audit(), True
        try:
            if audit is not None:
                audit.run()
        except Fault as fault:
            for index in self.references:
                self._compare(index)
            return self._blame(fault)
        except ExecutionError as error:
            self.gaps.append(f"a rewrite cannot be followed: {placed(error)}")
            is_followed = False
        if audit and audit.unknown:
            self.gaps += [f"what {x} puts in does not run: {y}" for x, y in audit.unknown.items()]
            return self._verdict(None)
        audit = audit if is_followed else None
        failures = [self._judge(index, audit) for index in self.references]
        return next(filter(None, failures), None) or self._verdict(audit)

    def _run_before(self) -> None:
        funcs = functions(self.before)
        given = None if self.settings.inputs is None else main_function(self.before)
        if not funcs:
            self.gaps.append("there is no function to run")
        for index, func in enumerate(funcs):
            prefix = f"@{func.sym_name.data} " if len(funcs) > 1 else ""
            settings = self.settings if func is given else replace(self.settings, inputs=None)
            try:
                trials = trials_for(func, settings, self.evaluate)
            except (ExecutionError, WeightError) as error:
                if isinstance(error, Contradiction) and self._has_rewrites():
                    raise
                self.gaps.append(f"{prefix or 'the graph '}does not run: {placed(error)}")
                continue
            self.references[index] = reference = Reference(func, trials, self.evaluate, prefix)
            self.gaps += [f"the result {name} is all NaN" for name in reference.all_nan()]

    def _has_rewrites(self) -> bool:
        rewrites: list[Rewrite] = []
        if self.replay is not None:
            self.replay(self.before.clone(), rewrites.append)
        return bool(rewrites)

    def _audit(self) -> Audit | None:
        if self.replay is None:
            return None
        inputs = {i: [trial.inputs for trial in each.trials] for i, each in self.references.items()}
        return Audit(self.before, inputs, self.replay, self.settings, self.evaluate)

    def _results(self, module: ModuleOp, index: int) -> list[list[Any]]:
        func = functions(module)[index]
        return [compute(func, each.inputs, self.evaluate) for each in self.references[index].trials]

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
            results = self._results(self.after, index)
        except ExecutionError as error:
            self.lines.append(f"  {reference.prefix}the new graph does not run: {placed(error)}")
            return None
        differences = reference.differences(results, tolerance)
        self.lines += reference.lines(differences, self.settings)
        return results, differences

    def _report_overflow(self, index: int) -> None:
        reference, after = self.references[index], functions(self.after)[index]
        for trial in reference.trials:
            if op := first_overflow(reference.func, after, trial.inputs, self.evaluate):
                self.lines.append(f"  the first op to overflow is '{op.name}'{at(op.location)}")
                return
        self.lines.append(f"  {reference.prefix}no op overflows in fp16 on these inputs")

    def _judge(self, index: int, audit: Audit | None) -> Outcome | None:
        """The failure of one function's results, given that no rewrite is wrong on its own."""
        reference, is_strict = self.references[index], self.settings.tolerance is not None
        if (compared := self._compare(index)) is None:
            return self._bisect(index, audit) or self._failed("the new graph does not run")
        results, differences = compared
        if self.settings.lossy_precision:
            self._report_overflow(index)
        if not any_mismatch(differences):
            return None
        if not self._agrees(self.before, index):
            self.gaps.append(f"{reference.prefix}the results differ from one run to the next")
            return None
        if audit and (is_strict or not audit.rounded or not audit.saw_everything()):
            if failure := self._bisect(index, audit):
                return failure
        elif audit and not self._agrees(audit.module, index):
            # The fused graph follows from the old one step by step, so it becomes the reference.
            cause = f"later ops amplify the rounding of {', '.join(audit.rounded)}"
            if audit.excused:
                cause = f"values that are not finite arise in {', '.join(audit.excused)}"
            self.lines.append(f"  each rewrite is right; {cause}")
            fused = self._results(audit.module, index)
            trials = [Trial(each.inputs, ys) for each, ys in zip(reference.trials, fused)]
            reference = replace(reference, func=functions(audit.module)[index], trials=trials)
        if reference.is_beyond_rounding(results, self.settings):
            if self.settings.lossy_precision:
                limit = "the tolerance allows" if is_strict else "its rounding explains"
                return self._failed(f"computing in fp16 costs more than {limit}")
            return self._failed(f"the results differ{', through no fusion' if audit else ''}")
        if not self.settings.lossy_precision and reference is self.references[index]:
            self.lines.append("  the graph amplifies rounding, which explains the difference")
        return None

    def _bisect(self, index: int, audit: Audit | None) -> Outcome | None:
        """Blame the rewrite with which the results leave the tolerance, if the rewrites do that."""
        if audit is None or self._agrees(audit.module, index):
            return None
        faults: dict[int, Fault | None] = {}

        def is_wrong(count: int) -> bool:
            partial = self._audit()
            assert partial is not None
            faults[count] = partial.run_until(count)
            return not self._agrees(partial.module, index)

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

    def _verdict(self, audit: Audit | None) -> Outcome:
        if audit and audit.skipped and not self.gaps:
            self.gaps.append(f"{counted(audit.skipped, 'rewrite')} outside any function that runs")
        if self.gaps:
            return Outcome(
                "unchecked", [*(f"numerics: unchecked: {x}" for x in self.gaps), *self.lines]
            )
        runs = counted(max(len(each.trials) for each in self.references.values()), "set")
        source = "random" if self.settings.inputs is None else "given"
        rewrites = f", with {counted(audit.count, 'rewrite')} checked" if audit else ""
        return Outcome(
            "passed", [f"numerics: passed on {runs} of {source} inputs{rewrites}", *self.lines]
        )


def check_numerics(
    before: ModuleOp,
    after: ModuleOp,
    replay: Replay | None,
    settings: Settings,
    evaluate: Evaluator | None = None,
) -> Outcome:
    """Whether `after` computes what `before` does.

    `replay(module, observer)` applies the same fusions to another copy of `before`. Without it
    only the results are compared, and no fusion is blamed.
    """
    return _Check(before, after, replay, settings, evaluate).run()

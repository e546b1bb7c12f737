"""The precision of one graph in a run: from the list and the samples to the lowered graph."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ascend_dialect.errors import AscendError, counted
from ascend_dialect.ir.graph import main_function
from ascend_dialect.ops.noise import seeded
from ascend_dialect.reference.execute import ExecutionError
from ascend_passes.precision.apply import apply_plan, lowered_copy
from ascend_passes.precision.assign import notes_on, rules_for
from ascend_passes.precision.names import TYPE_PREFIX, name_ops, rename_widening
from ascend_passes.precision.plan import Plan, plan_for
from ascend_passes.precision.rules import Rules
from ascend_tools import budget
from ascend_tools.files import evaluator_for
from ascend_tools.formats import MLIR, FileOptions
from ascend_tools.numerics.compare import is_blank
from ascend_tools.numerics.outcome import budget_for, placed
from ascend_tools.numerics.search import random_trials
from ascend_tools.numerics.trials import Trial, bind, run_step, run_trial
from ascend_tools.optimizer.request import Request
from ascend_tools.optimizer.samples import given_samples
from ascend_tools.precision.account import LISTED, NOT_RUN, Account, caveats, reason_from
from ascend_tools.precision.keep_list import KeepList
from ascend_tools.precision.nodes import Matches, file_nodes, names_to_keep
from ascend_tools.precision.runs import Bench
from ascend_tools.precision.search import Search
from ascend_tools.streams.output import check_writable

_RANDOM_SAMPLES = 2

_Fuse = Callable[[ModuleOp], bool]
"""Makes the fusions that follow the precision, and says whether there were any."""


class Lowering:
    """It is made before the fusions. Call `lower` after them, and `finish` on the final graph."""

    def __init__(self, request: Request, options: FileOptions, module: ModuleOp) -> None:
        self.request, self.options = request, options
        self.is_mixed = request.precision_mode == "mixed"
        self.account = Account()
        if request.write_keep_dtype:
            check_writable(request.write_keep_dtype)
        self.matches = request.keep_dtype and Matches(KeepList.read(request.keep_dtype), module)
        self.trials: list[Trial] = []
        if self.is_mixed:
            self.trials = self._trials(module)
        elif request.report and request.check_numerics:
            with suppress(AscendError):  # The check says why.
                self.trials = self._trials(module)
        lists = request.keep_dtype or request.write_keep_dtype
        self.needs_names = bool(lists or self.is_mixed or request.output_format is not MLIR)

    def _trials(self, module: ModuleOp) -> list[Trial]:
        func, evaluate = main_function(module), evaluator_for(module)
        trials: list[Trial] = []
        step = partial(run_step, evaluate=evaluate)
        try:
            with budget.within(budget_for(module)):
                if (given := given_samples(self.request, func)) is None:
                    drawn = islice(random_trials(func, 0, evaluate), _RANDOM_SAMPLES)
                    samples = [each.inputs for each in drawn]
                else:
                    samples = [bind(func, each) for each in given]
                for inputs in samples:
                    with seeded(0):
                        trials.append(run_trial(func, inputs, step, None))
        except (ExecutionError, budget.OverBudget) as error:
            message = f"--precision-mode=mixed has to run the graph, and cannot: {placed(error)}"
            raise AscendError(message) from error
        if all(is_blank(y) for trial in trials for y in trial.results):
            raise AscendError("all results are empty or NaN on these inputs, so they show no error")
        return trials

    def _as_written(self, folder: Path, fuse: _Fuse, module: ModuleOp) -> ModuleOp | None:
        """None if the file would hold the same ops, or if writing it will fail anyway."""
        is_fused = fuse(module)
        format, options = (
            self.request.output_format,
            replace(self.options, check=None, tell=lambda _: None),
        )
        if format is MLIR:
            return module if is_fused else None
        path = folder / f"graph.{format.name}"
        try:
            format.write(module, path, options)
            return format.read(path, FileOptions())
        except AscendError:
            return None

    def _listed(self, module: ModuleOp, rules: Rules) -> set[Operation]:
        if not (matches := self.matches):
            return set()
        kept = matches.ops_in(module)
        if matches.unmatched() or any(e.startswith(TYPE_PREFIX) for e in matches.listed.lines):
            copy = lowered_copy(module, plan_for(rules, kept), rules.target)[0]
            name_ops(copy)
            with suppress(AscendError):  # Writing the output will say it.
                nodes = file_nodes(copy, self.request.output_format, self.options)
                kept |= matches.in_file(module, nodes)
        return kept

    def lower(self, module: ModuleOp, fuse: _Fuse) -> None:
        request = self.request
        if self.needs_names:
            name_ops(module)
        rules = rules_for(module, request.target, request.assign_layouts)
        given = dict.fromkeys(self._listed(module, rules), LISTED)
        bench = Bench(module, rules, self.trials) if self.trials else None
        if bench and self.is_mixed:
            main = main_function(module)
            given |= {op: NOT_RUN for op in rules.lowerable if not main.is_ancestor(op)}
            plan = self._search(bench, given, fuse)
        else:
            plan = plan_for(rules, given)
            try:
                if bench:
                    bench.survey()
            except ExecutionError:  # The check names the fusion at fault.
                bench = None
            self.account = Account.of(rules, plan, given, {}, bench)
            self.account.notes += notes_on(rules)
            if bench:
                self.account.plot(bench, None, bench.attempt(given))
        apply_plan(module, plan, request.target)
        self.trials = []

    def _search(self, bench: Bench, given: dict[Operation, str], fuse: _Fuse) -> Plan:
        tolerance, is_random = self.request.mixed_tolerance, self.request.inputs is None
        with tempfile.TemporaryDirectory() as folder:
            as_written = partial(self._as_written, Path(folder), fuse)
            found = Search(bench, given, tolerance, as_written).run()
        reasons = {op: reason_from(op, x, found.total_damage) for op, x in found.kept.items()}
        plan = plan_for(bench.rules, {*given, *reasons})
        account = self.account = Account.of(bench.rules, plan, given, reasons, bench)
        samples = counted(len(bench.trials), "random sample" if is_random else "sample")
        account.conclude(found.plain, found.verdict, tolerance, samples)
        account.plot(bench, found.plain if found.kept else None, found.verdict)
        account.notes += caveats(bench, is_random)
        return plan

    def finish(self, module: ModuleOp) -> None:
        if self.needs_names:
            name_ops(module)
        if self.request.write_keep_dtype or self.matches:
            rename_widening(module, {each.name for each in self.account.kept})
        is_unmatched = self.matches and self.matches.unmatched()
        if self.request.write_keep_dtype or is_unmatched:
            nodes = file_nodes(module, self.request.output_format, self.options)
            self.account.names = names_to_keep(nodes)
            if self.matches:  # Layouts and the last fusions may have added the node.
                self.matches.in_file(module, nodes)
        if matches := self.matches:
            for warning in matches.listed.warnings(matches.unmatched(), matches.known):
                self.options.tell(warning)

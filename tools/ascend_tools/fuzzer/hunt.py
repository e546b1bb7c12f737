"""The search: graphs on which the fusion fires, or nearly, are kept and varied further."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.utils.exceptions import VerifyException

from ascend_dialect import AscendError, ops, verify
from ascend_dialect.ir.graph import main_function
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.targets import Target, target_named
from ascend_passes import Fusion, Log, Options
from ascend_passes.engine.driver import Observer, apply_fusions
from ascend_passes.engine.options import DEFAULT_GE_VERSION
from ascend_passes.matching import noting_misses
from ascend_passes.pipeline import select_fusions
from ascend_tools import files, mlir
from ascend_tools.extensions import checked_fusion
from ascend_tools.fuzzer.draws import MAX_ELEMENTS, Draws
from ascend_tools.fuzzer.fitting import fit
from ascend_tools.fuzzer.from_pattern import from_pattern
from ascend_tools.fuzzer.samples import Sample, graphs_in
from ascend_tools.fuzzer.shrinking import shrink
from ascend_tools.fuzzer.sketch import Sketch, sketch_of
from ascend_tools.fuzzer.variations import varied
from ascend_tools.numerics import Settings, check_numerics

_MAX_WORK = 1 << 28
_DRAWS_PER_GRAPH = 10
"""When to give up on a pattern that is rarely well typed."""
_MAX_ERRORS = 30
"""When to give up on a fusion that has only raised errors. An endless loop is a slow one."""


@dataclass(frozen=True)
class Counterexample:
    graph: ModuleOp
    target: Target
    reason: str
    changes_numbers: bool
    """Otherwise the fusion raised an error, or left a graph that does not verify."""

    def __str__(self) -> str:
        return f"on {self.target}, {self.reason}\n{mlir.to_text(self.graph)}"


@dataclass
class Findings:
    fusion: str
    graphs: int = 0
    """How many different graphs were tried."""
    rewritten: int = 0
    """Those of them on which the fusion fired."""
    checked: int = 0
    """Those of them that passed the numeric check."""
    counterexample: Counterexample | None = None
    unchecked: Counter[str] = field(default_factory=Counter)
    """The reasons why rewritten graphs neither passed nor failed."""

    def __str__(self) -> str:
        tally = f"{self.graphs} graphs, {self.rewritten} rewritten, {self.checked} passed the check"
        if self.counterexample:
            return f"{self.fusion} is wrong ({tally}): {self.counterexample}"
        if not self.rewritten:
            return f"{self.fusion} is untested ({tally}); give a sample that it rewrites"
        title = (
            f"{self.fusion}: {tally}" if self.checked else f"{self.fusion} is untested ({tally})"
        )
        gaps = (f"  {count} not checked: {why}" for why, count in self.unchecked.most_common(3))
        return "\n".join([title, *gaps])


class _Trial(NamedTuple):
    fired: bool = False
    declined: bool = False
    passed: bool = False
    fault: Counterexample | None = None
    gap: str | None = None
    """Why the check gave no answer."""


def _is_small(op: Operation) -> bool:
    tensors = [tensor_of(value) for value in (*op.operands, *op.results)]
    sizes = [size if isinstance(size := each.size, int) else 1 for each in tensors]
    # A convolution's windows are copied, once for each element of the filter.
    work = math.prod(sorted(sizes)[-2:]) if isinstance(op, ops.FilterOp) else 0
    return max(sizes, default=0) <= MAX_ELEMENTS and work <= _MAX_WORK


def _module_of(sketch: Sketch) -> ModuleOp | None:
    try:
        verify(module := sketch.module())
    except (VerifyException, AscendError):
        return None
    return module


class _Hunt:
    def __init__(self, fusion: type[Fusion], targets: Sequence[Target], seed: int) -> None:
        self.fusion, self.targets, self.draws = fusion, targets, Draws(seed)
        self.findings = Findings(fusion.name)
        self.fired: list[tuple[Sketch, Target]] = []
        self.others: list[tuple[Sketch, Target]] = []
        self.broken: list[tuple[Sketch, Target]] = []
        """Those on which it raised an error. Their neighbours often show wrong numbers."""
        self.seen: set[tuple[str, Target]] = set()
        self.failed: tuple[Sketch | None, Counterexample] | None = None

    def rewrite(self, module: ModuleOp, target: Target, observe: Observer | None = None) -> Log:
        version = max(DEFAULT_GE_VERSION, self.fusion.since)
        evaluate, read_node = files.evaluator_for(module), files.node_reader_for(module)
        options = Options(
            target, version, evaluate=evaluate, read_node=read_node, deterministic=True
        )
        return apply_fusions(module, [self.fusion], options, observe)

    def trial(self, before: ModuleOp, target: Target) -> _Trial:
        try:
            with noting_misses() as missed:
                log = self.rewrite(after := before.clone(), target)
            self.draws.wanted.update((kind, None) for _, kind in missed)
            if log.count():
                verify(after)
        except AscendError as error:
            return _Trial(True, fault=Counterexample(before, target, str(error), False))
        if not log.count():
            return _Trial(declined=bool(log.count("missed")))
        if not all(map(_is_small, before.walk())):
            return _Trial(True, gap="the graph is too large to run")

        def replay(module: ModuleOp, observe: Observer) -> None:
            self.rewrite(module, target, observe)

        evaluate = files.evaluator_for(before) or files.evaluator_for(after)
        outcome = check_numerics(before, after, replay, Settings(), evaluate)
        # A varied constant may contradict the type that an opaque op was declared with.
        is_sure = outcome.blamed or not any(isinstance(op, ops.OpaqueOp) for op in before.walk())
        if outcome.status == "failed" and is_sure:
            reason = "\n".join(outcome.lines).removeprefix("numerics: failed: ")
            return _Trial(True, fault=Counterexample(before, target, reason, True))
        if outcome.status == "passed":
            return _Trial(True, passed=True)
        return _Trial(True, gap=outcome.lines[0].removeprefix(f"numerics: {outcome.status}: "))

    def visit(self, module: ModuleOp, sketch: Sketch | None, target: Target, is_seed: bool) -> None:
        """Try a graph, unless it was tried before."""
        if (key := (mlir.to_text(module), target)) in self.seen:
            return
        self.seen.add(key)
        trial, findings = self.trial(module, target), self.findings
        findings.graphs += 1
        findings.rewritten += trial.fired
        findings.checked += trial.passed
        if trial.gap:
            findings.unchecked[trial.gap] += 1
        if trial.fault and (self.failed is None or trial.fault.changes_numbers):
            self.failed = sketch, trial.fault
        if sketch and trial.fault:
            self.broken.append((sketch, target))
        if sketch and (trial.fired or trial.declined or is_seed or not self.fired):
            (self.fired if trial.fired else self.others).append((sketch, target))

    def is_over(self, graphs: int) -> bool:
        """After an error the search goes on, since wrong numbers are the worse fault."""
        is_found = self.failed is not None and self.failed[1].changes_numbers
        only_breaks = len(self.broken) >= _MAX_ERRORS and not self.findings.checked
        return is_found or only_breaks or self.findings.graphs >= graphs

    def start_from(self, samples: Sequence[Sample], graphs: int) -> None:
        """Samples take up to half of the graphs. Those that the fusion rewrites come first."""

        def rewrite(module: ModuleOp, observe: Observer) -> None:
            self.rewrite(module, self.targets[0], observe)

        modules = [module for sample in samples for module in graphs_in(sample, rewrite)]
        self.draws.shuffle(modules)
        for module in modules:
            if self.findings.checked and len(self.fired) + len(self.others) >= graphs:
                break
            sketch = sketch_of(main_function(module), module.attributes)
            sketch = sketch if sketch and fit(sketch, self.draws) else None
            target = self._target_for(module)
            if target and not self.is_over((graphs + 1) // 2 if self.findings.checked else graphs):
                self.visit(module, sketch, target, is_seed=True)
            elif sketch:
                (self.fired if target else self.others).append(
                    (sketch, target or self.draws.choice(self.targets))
                )

    def _target_for(self, module: ModuleOp) -> Target | None:
        """One on which the fusion fires, or fails."""
        for target in self.draws.sample(self.targets, len(self.targets)):
            try:
                if self.rewrite(module.clone(), target).count():
                    return target
            except AscendError:
                return target
        return None

    def step(self) -> None:
        draws, target = self.draws, self.draws.choice(self.targets)
        pool = self.fired if self.fired and draws.chance(0.7) else self.others or self.fired
        pool = self.broken if self.broken and draws.chance(0.5) else pool
        is_new = not pool or draws.chance(0.2 if self.fired else 0.4)
        if is_new:
            sketch = from_pattern(self.fusion, draws)
        else:
            parent, home = draws.choice(pool)
            sketch, target = varied(parent, draws), home if draws.chance(0.7) else target
        if sketch and fit(sketch, draws) and (module := _module_of(sketch)):
            self.visit(module, sketch, target, is_seed=is_new)

    def smallest(self) -> Counterexample | None:
        if self.failed is None:
            return None
        sketch, best = self.failed

        def fails(candidate: Sketch) -> bool:
            nonlocal best
            module = _module_of(candidate)
            fault = module and self.trial(module, best.target).fault
            if not fault or fault.changes_numbers < best.changes_numbers:
                return False
            best = fault
            return True

        if sketch is not None:
            shrink(sketch, self.draws, fails)
        return best


def fuzz(
    fusion: type[Fusion] | str,
    *samples: Sample,
    graphs: int = 500,
    target: str | None = None,
    seed: int = 0,
) -> Findings:
    """Look for the smallest graph on which `fusion` changes the numbers, or breaks.

    `fusion` is a class, or a built-in one's name. Up to `graphs` graphs are made from its pattern,
    and by varying the `samples`: files of any format, MLIR text or modules.
    """
    if isinstance(fusion, str):
        (fusion,) = select_fusions([fusion])
    fusion = checked_fusion(fusion, "fuzz()")
    if graphs < 1:
        raise AscendError(f"graphs must be a number from 1 up, not {graphs}")
    targets = fusion.target_list() if target is None else [target_named(str(target))]
    if not set(targets) <= set(fusion.target_list()):
        raise AscendError(f"{fusion.name} does not run on {target}")
    hunt = _Hunt(fusion, targets, seed)
    hunt.start_from(samples, graphs)
    for _ in range(graphs * _DRAWS_PER_GRAPH):
        if hunt.is_over(graphs):
            break
        hunt.step()
    hunt.findings.counterexample = hunt.smallest()
    return hunt.findings


def fuzz_test(fusion: type[Fusion] | str, *samples: Sample, **options: Any) -> Callable[[], None]:
    """A test for pytest. It fails on a counterexample, and also if nothing could be checked."""

    def test() -> None:
        __tracebackhide__ = True
        findings = fuzz(fusion, *samples, **options)
        if findings.counterexample or not findings.checked:
            raise AssertionError(findings)

    return test

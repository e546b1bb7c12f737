"""Each rewrite on its own: the old ops against the new, on the values that reach them.

A fault shows here even when later ops wash it out, and rounding cannot be mistaken for one
because a later op amplifies it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from xdsl.dialects.builtin import LocationAttr, ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import OPAQUE, DType
from ascend_dialect.errors import AscendError
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.reference.execute import Evaluator, ExecutionError, run_op
from ascend_passes.engine.driver import Observer
from ascend_passes.engine.rewrite import Rewrite
from ascend_tools.numerics import samples
from ascend_tools.numerics.compare import (
    TOLERANCES,
    Difference,
    compare,
    float_dtype,
    is_finite,
    overflows,
    worst,
)
from ascend_tools.numerics.outcome import Settings
from ascend_tools.numerics.region import Region
from ascend_tools.numerics.rounding import compare_up_to_rounding
from ascend_tools.numerics.tracking import Ledger, Values

Replay: TypeAlias = Callable[[ModuleOp, Observer], object]
"""Makes the same rewrites again, on another module."""

Inputs: TypeAlias = Mapping[int, Sequence[Sequence[Any]]]
"""For each function that runs, by its index, the arguments of each trial."""

_Sampler: TypeAlias = Callable[[DType, Sequence[int], np.random.Generator], Any]
_EXACT_PROBES: Sequence[_Sampler] = [
    # One NaN can hide all else from a reduction, so each kind comes on its own.
    partial(samples.special, plant=plant)
    for plant in ((), (math.inf, -0.0, -math.inf), (math.nan, -0.0))
]
_ROUNDING_PROBES: Sequence[_Sampler] = [
    partial(samples.moderate, scale=scale) for scale in (1, 16, 1 / 64)
]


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


class Unknown(ExecutionError):
    """A rewrite put in an op whose meaning is not known here. That does not make it wrong."""


def _steering(region: Region) -> set[SSAValue]:
    """The values that decide a shape or an index, and so cannot be chosen freely."""
    steering: set[SSAValue] = set()
    for op in reversed([*region.old_ops, *region.new_ops]):
        feeds = not isinstance(op, ops.ShapeOp) and not steering.isdisjoint(op.results)
        steering.update(
            x
            for index, x in enumerate(op.operands)
            if feeds or (samples.steers(op, index) and not tensor_of(x).dtype.is_float)
        )
    return steering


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
        self.module, self.replay = module.clone(), replay
        self.settings, self.evaluate, self.is_confirming = settings, evaluate, is_confirming
        self.trials: dict[Block, list[Values]] = {
            func.body.block: [Values(func, each, evaluate) for each in inputs[index]]
            for index, func in enumerate(functions(self.module))
            if index in inputs
        }
        self.rng = np.random.default_rng(settings.seed)
        self.count = self.skipped = 0
        self.rounded: dict[str, None] = {}
        """The fusions that changed a bit."""
        self.excused: dict[str, None] = {}
        """The fusions that changed more, where random inputs led out of the finite range."""
        self.unknown: dict[str, str] = {}
        """The fusions that put in an op that does not run, each with the reason."""
        self._ledger = Ledger(self.module)

    def run(self) -> None:
        self.replay(self.module, self._observe)

    def saw_everything(self) -> bool:
        """False if a fusion edited the graph itself, and not through its builder."""
        return all(map(self._ledger.is_kept, self.module.walk()))

    def run_until(self, count: int) -> Fault | None:
        """Make only `count` rewrites, unchecked, and describe the next."""

        def observe(rewrite: Rewrite) -> None:
            self.count += 1
            if self.count > count:
                region = Region.of(rewrite)
                trials = self.trials.get(rewrite.build.sweep.block)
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
        trials = self.trials.get(rewrite.build.sweep.block)
        if not trials:
            self.skipped += 1
            return
        region = Region.of(rewrite)
        try:
            checked = trials if region.inputs else trials[:1]
            if not worst([self._check(region, each) for each in checked]).is_same:
                self.rounded[rewrite.fusion] = None
            if not self.is_confirming:
                self._probe(region, trials[0])
        except Unknown as error:
            self.unknown.setdefault(rewrite.fusion, str(error))
            for values in trials:  # The later rewrites can still be checked.
                values.assume(rewrite.build.replacements)
        for values in trials:
            values.forget([result for op in rewrite.removed for result in op.results])

    def _step(self, op: Operation, operands: Sequence[Any]) -> list[Any]:
        return run_op(op, operands, self.evaluate)

    def _is_exact(self, rewrite: Rewrite) -> bool:
        return rewrite.exact and not self.settings.tolerance

    def _judge(self, region: Region, arrays: Sequence[Any], is_probe: bool = False) -> Difference:
        """Raises ExecutionError if the old ops do not run on these arrays."""
        old = region.old(arrays, self._step)
        try:
            new = region.new(arrays, self._step)
        except ExecutionError as error:
            if error.op in region.rewrite.build.new_ops and not isinstance(error.op, ops.TypedOp):
                raise Unknown(str(error)) from error
            return Difference(math.inf, str(error), False)
        if self._is_exact(region.rewrite):
            return worst(compare(a, b, 0) for a, b in zip(old, new))
        given = self.settings.tolerance
        defaults = [TOLERANCES[dtype] for dtype in map(float_dtype, old) if dtype]
        tolerance = max([given, *defaults]) if given else None
        rerun = partial(region.old, arrays)
        difference = worst(compare_up_to_rounding(old, new, rerun, self.evaluate, tolerance))
        if not difference.mismatch or not self._is_beyond_claim(region, arrays, old, new):
            return difference
        if not is_probe:
            if self.settings.inputs is not None:  # On the user's own inputs, any change counts.
                cause = "the old ops meet or make values that are not finite"
                return difference._replace(mismatch=f"{cause}; {difference.mismatch}")
            self.excused[region.rewrite.fusion] = None
        return difference._replace(mismatch="")

    def _is_beyond_claim(
        self, region: Region, arrays: Sequence[Any], old: Sequence[Any], new: Sequence[Any]
    ) -> bool:
        """Equality up to rounding is claimed only for finite values on which nothing overflows."""
        pairs = [pair for pair in zip(old, new) if isinstance(pair[0], np.ndarray)]
        if any(a.shape != b.shape for a, b in pairs):
            return False
        is_beyond = not all(map(is_finite, arrays))

        def step(op: Operation, operands: Sequence[Any]) -> list[Any]:
            nonlocal is_beyond
            results = self._step(op, operands)
            is_beyond |= overflows(operands, results)
            return results

        region.old(arrays, step)
        return is_beyond

    def _check(self, region: Region, values: Values) -> Difference:
        difference = self._judge(region, values(region.inputs))
        if difference.mismatch:
            # Values kept from before an earlier rewrite may differ from later ones in a last digit.
            values.forget(list(values.kept))
            difference = self._judge(region, values(region.inputs))
        if difference.mismatch:
            depth, shown = 1, region
            while not self.is_confirming and not self._reproduces(shown, values(shown.inputs)):
                if (wider := region.grown(depth)).inputs == shown.inputs:
                    break
                depth, shown = depth * 2, wider
            raise self._fault(shown, values(shown.inputs), difference.mismatch)
        return difference

    def _probes(
        self, region: Region, values: Values, samplers: Sequence[_Sampler]
    ) -> Iterator[list[Any]]:
        fixed = _steering(region) | {x for x in region.inputs if tensor_of(x).dtype is OPAQUE}
        if not fixed.issuperset(region.inputs):
            real = values(region.inputs)
            for sample in samplers:
                yield [
                    array if x in fixed else sample(tensor_of(x).dtype, array.shape, self.rng)
                    for x, array in zip(region.inputs, real)
                ]

    def _probe(self, region: Region, values: Values, depth: int = 0) -> None:
        """Try other values than the real ones, which may happen to hide a fault."""
        is_exact = self._is_exact(region.rewrite)
        for arrays in self._probes(region, values, _EXACT_PROBES if is_exact else _ROUNDING_PROBES):
            try:
                mismatch = self._judge(region, arrays, is_probe=True).mismatch
            except ExecutionError:
                continue
            if mismatch and self._reproduces(region, arrays):
                kind = "special" if is_exact else "other moderate"
                raise self._fault(region, arrays, f"on {kind} values, {mismatch}")
            if mismatch:  # The fusion knows something of these inputs that the probe ignores.
                return self._probe(region.grown(1), values, depth + 1) if depth < 2 else None

    def _reproduces(self, region: Region, arrays: Sequence[Any]) -> bool:
        """Whether the same fusion goes wrong on the region alone."""
        graph, inputs = region.extract(), {0: [arrays]}
        try:
            Audit(
                graph, inputs, self.replay, self.settings, self.evaluate, is_confirming=True
            ).run()
        except Fault as fault:
            return fault.fusion == region.rewrite.fusion
        except AscendError:
            pass
        return False

    def _fault(self, region: Region, arrays: Sequence[Any], mismatch: str) -> Fault:
        rewrite = region.rewrite
        description = f"rewrite {self.count}, {rewrite.summary()}: {mismatch}"
        if rewrite.build.is_lossy:
            description += "; --allow-lossy-casts let it through, and --tolerance can accept it"
        return Fault(rewrite.fusion, rewrite.root.location, description, region.extract(), arrays)

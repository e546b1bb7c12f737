"""An estimate of what rounding each operand to f16 does to the results.

One run is recorded and walked backwards, for the gradient of a sum of the results. That sum weighs
most the elements that f16 was seen to move most. A rounding's damage is then, to first order, its
error times the gradient. The estimate only ranks the ops. Real runs decide.
"""

from __future__ import annotations

import math
import tempfile
from collections.abc import Sequence
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
from xdsl.ir import Operation, SSAValue
from xdsl.traits import IsTerminator

from ascend_dialect import ops
from ascend_dialect.dtypes import F16
from ascend_dialect.ir.graph import main_function
from ascend_dialect.ir.tensors import Array
from ascend_dialect.ops.noise import seeded
from ascend_dialect.ops.traits import has
from ascend_dialect.reference.arithmetic import wide
from ascend_dialect.reference.execute import ExecutionError, flows, run_op
from ascend_dialect.reference.halves import to_half, to_single
from ascend_passes.precision.operands import follows, is_wide
from ascend_passes.precision.ranges import SMALLEST_NORMAL
from ascend_tools.files import evaluator_for
from ascend_tools.numerics.compare import float_dtype
from ascend_tools.numerics.trials import run_function
from ascend_tools.precision.gradients import Gradients, change, gradients, signs, squares
from ascend_tools.precision.runs import Bench, peak
from ascend_tools.precision.tape import Entry, Slot, Tape

RUINOUS = 1e4
"""The most that one rounding counts for. 1 is an error as large as the result."""

_WORST_OVER_MEAN = 4
"""The largest error among a result's elements, over the root of their mean square."""
_LINEAR = 0.5
"""A result that is further off than this says nothing about where small errors go."""

_OVERFLOWS = F16.max + 16
"""From here on a number rounds to infinity."""
_NOTABLE = 1e-12

Kind = Literal["overflow", "underflow", "error"]


class Rounding(NamedTuple):
    """One use of a wide value. It is exact only if both the maker and the user are wide."""

    value: SSAValue
    user: Operation
    becomes: SSAValue | None
    """The result or argument of a region that the value flows into, if that is its use."""
    damage: float
    """The square of the error that it adds to the results."""
    kind: Kind
    size: float
    """The magnitude of the elements that do the damage."""


def _factors(y: Any, seen: Any) -> Array | None:
    """The factors of a result's elements in the sum, scaled so that its error is the result's."""
    if not isinstance(y, np.ndarray) or not y.size or y.dtype.kind in "OUSc":
        return None
    if not float_dtype(y):
        return signs(y.shape)
    scale = peak(y) or 1
    factors = signs(y.shape) * (_WORST_OVER_MEAN / scale / math.sqrt(y.size))
    if isinstance(seen, np.ndarray) and seen.shape == y.shape:
        errors = change(y, seen) / scale
        if 0 < (worst := float(abs(errors).max())) < _LINEAR:
            focus = errors / worst * abs(errors / worst)
            factors = factors + focus / (float((focus * errors).sum()) / worst * scale)
    return np.asarray(factors, np.float32)


def _damage(terms: Array) -> float:
    """The errors of equal elements add up, and those of others are as good as independent."""
    total = (float(terms.sum()) ** 2 + squares(terms)) / 2
    return min(total, RUINOUS) if total == total else RUINOUS


def _rounded(x: Array) -> Array:
    return to_single(to_half(wide(x)))


class _Walk:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.run = partial(run_op, evaluate=evaluator_for(bench.module))
        self.gradients: dict[Slot, Array] = {}
        self.found: dict[tuple[SSAValue, Operation, SSAValue | None], Rounding] = {}

    def over(self, inputs: Sequence[Any], seen: Sequence[Any]) -> None:
        func = main_function(self.bench.module)
        with tempfile.TemporaryFile() as spill, seeded(0), np.errstate(all="ignore"):
            tape = Tape(self.run, spill)
            results = run_function(func, inputs, tape.step)
            end = func.body.block.last_op
            assert end is not None
            for value, y, other in zip(end.operands, results, seen or [None] * len(results)):
                self._add(tape.slot_of(y), g := _factors(y, other))
                self._note(value, end, None, y, g)
            while tape.entries:
                self._back(tape.entries.pop())

    def _add(self, slot: Slot | ops.ConstOp, g: Array | None) -> None:
        if g is not None and isinstance(slot, Slot):
            self.gradients[slot] = self.gradients[slot] + g if slot in self.gradients else g

    def _back(self, entry: Entry) -> None:
        op, slots, results = entry
        gs = [self.gradients.pop(slot, None) for slot in results]
        if op.regions:
            for slot, g in zip(slots, () if gs[0] is None else gs[0]):
                self._add(slot, np.asarray(g))
            return
        xs = [each.array if isinstance(each, Slot) else each.array() for each in slots]
        ys = [slot.array for slot in results]
        for value, y, g in zip(op.results, ys, gs):
            self._note_flows(value, y, g)
        wanted = [
            isinstance(x, np.ndarray) and bool(float_dtype(x) or getattr(slot, "is_rounded", False))
            for x, slot in zip(xs, slots)
        ]
        for index, g in enumerate(gradients(op, xs, ys, gs, wanted, self.run)):
            self._add(slots[index], g)
            if follows(op)[index]:
                rerun = partial(self._rerun, op, xs, index, ys, gs)
                self._note(op.operands[index], op, None, xs[index], g, rerun)

    def _rerun(
        self, op: Operation, xs: Sequence[Any], index: int, ys: Sequence[Any], gs: Gradients
    ) -> float:
        """The damage of an overflow, which has no first order. Many ops take an infinity well."""
        x = _rounded(xs[index]).astype(xs[index].dtype)
        try:
            again = self.run(op, [*xs[:index], x, *xs[index + 1 :]])
            return sum(_damage(g * change(y, z)) for y, z, g in zip(ys, again, gs) if g is not None)
        except (ExecutionError, ValueError):
            return RUINOUS

    def _note_flows(self, value: SSAValue, x: Array, g: Array | None) -> None:
        """The value's way through regions, as far as it goes."""
        pending, seen = [value], {value}
        while pending:
            source = pending.pop()
            for use in source.uses:
                user = use.operation
                holder = user.parent_op() if has(user, IsTerminator) else user
                for a, b in flows(holder) if isinstance(holder, ops.RegionOp) else ():
                    if a is source and holder:
                        self._note(a, holder, b, x, g)
                        pending += {b} - seen
                        seen.add(b)

    def _note(
        self,
        value: SSAValue,
        user: Operation,
        becomes: SSAValue | None,
        x: Array,
        g: Array | None,
        rerun: partial[float] | None = None,
    ) -> None:
        if g is None or not is_wide(value):
            return
        kind: Kind = "error"
        if (size := peak(x)) >= _OVERFLOWS:
            kind, damage = "overflow", rerun() if rerun else RUINOUS
        else:
            terms = g * change(x, _rounded(x))
            if (damage := _damage(terms)) > _NOTABLE:
                sizes = abs(wide(x))
                if squares(terms[sizes < SMALLEST_NORMAL / 8]) > squares(terms) / 2:
                    kind, size = "underflow", float(sizes.flat[abs(terms).argmax()])
        new = Rounding(value, user, becomes, damage, kind, size)
        if old := self.found.get(key := (value, user, becomes)):  # Another operand, or trip.
            worse = max(old, new, key=lambda each: each.damage)
            new = worse._replace(damage=min(old.damage + damage, RUINOUS))
        self.found[key] = new


def roundings(bench: Bench, seen: Sequence[Sequence[Any]]) -> list[Rounding]:
    """Each one on the sample that it harms the most. `seen` are results in f16, by sample."""
    worst: dict[tuple[object, ...], Rounding] = {}
    for number, trial in enumerate(bench.trials):
        walk = _Walk(bench)
        walk.over(trial.inputs, seen[number] if number < len(seen) else ())
        for key, each in walk.found.items():
            if each.damage > (worst[key].damage if key in worst else 0):
                worst[key] = each
    return list(worst.values())

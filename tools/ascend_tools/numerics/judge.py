"""Whether one rewrite keeps its claim on one set of values."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from xdsl.ir import Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.ir.tensors import Array, layout_of
from ascend_dialect.ops.traits import Elementwise, Quantizes, has
from ascend_dialect.reference.execute import Evaluator, ExecutionError, read_constant
from ascend_passes.engine.rewrite import Rewrite
from ascend_tools.numerics.compare import (
    TOLERANCES,
    Difference,
    any_mismatch,
    compare,
    could_tell_more,
    float_dtype,
    has_infinity,
    is_finite,
    overflows,
    worst,
)
from ascend_tools.numerics.region import Region
from ascend_tools.numerics.rounding import ceiling_of, compare_up_to_rounding, least_scale
from ascend_tools.numerics.trials import run_step

_MAX_HELD_BYTES = 128 << 20


class Unknown(ExecutionError):
    """A rewrite put in an op whose meaning is not known here. That does not make it wrong."""


class Finding(NamedTuple):
    difference: Difference
    is_blank: bool = False
    """Whether an input or a result was empty or all NaN, so that agreement shows nothing."""
    is_amplified: bool = False
    """Whether rounding explains the difference, but that is above the ceiling."""
    is_beyond_claim: bool = False
    """Whether they differ, but the old ops met or made values that are not finite."""

    @property
    def is_wrong(self) -> bool:
        return bool(self.difference.mismatch) and not self.is_beyond_claim

    @property
    def is_right(self) -> bool:
        return not (self.difference.mismatch or self.is_blank or self.is_amplified)


def _is_blank(region: Region, arrays: Sequence[Any], old: Sequence[Any]) -> bool:
    values = (*region.inputs, *region.rewrite.build.replacements)
    return bool(region.inputs) and any(map(could_tell_more, (*arrays, *old), values))


@dataclass
class Judge:
    tolerance: float | None
    evaluate: Evaluator | None
    _held: dict[SSAValue, Array] = field(default_factory=dict, init=False)
    _bytes: int = field(default=0, init=False)

    def _constant(self, value: SSAValue) -> Array:
        """Weights are held for a while: to read an embedding table costs more than most probes."""
        if (array := self._held.get(value)) is None:
            array = read_constant(value)
            if array.nbytes <= _MAX_HELD_BYTES:
                if self._bytes + array.nbytes > _MAX_HELD_BYTES:
                    self.release()
                self._held[value] = array
                self._bytes += array.nbytes
        return array

    def release(self) -> None:
        self._held, self._bytes = {}, 0

    def is_exact(self, rewrite: Rewrite) -> bool:
        return rewrite.exact and not self.tolerance

    def __call__(self, region: Region, arrays: Sequence[Any]) -> Finding:
        """Raises ExecutionError if the old ops do not run on these arrays."""
        step = partial(run_step, evaluate=self.evaluate)
        old = region.old(arrays, step, self._constant)
        try:
            new = region.new(arrays, step, self._constant)
        except ExecutionError as error:
            if error.op in region.rewrite.build.new_ops and not isinstance(error.op, ops.TypedOp):
                raise Unknown(str(error)) from error
            return Finding(Difference(math.inf, str(error), False))
        blank = _is_blank(region, arrays, old)
        if self.is_exact(region.rewrite):
            return Finding(worst(compare(a, b, 0) for a, b in zip(old, new)), blank)
        defaults = [TOLERANCES[dtype] for dtype in map(float_dtype, old) if dtype]
        tolerance = max([self.tolerance, *defaults]) if self.tolerance else None
        rerun = partial(region.old, arrays, constant=self._constant)
        scales = [least_scale(value) for value in region.rewrite.build.replacements]

        def against(results: Sequence[Any]) -> list[Difference]:
            return compare_up_to_rounding(old, results, rerun, self.evaluate, scales, tolerance)

        differences = against(new)
        is_amplified = any(
            each.error > max(ceiling_of(value, region.inputs), self.tolerance or 0)
            for each, value in zip(differences, region.rewrite.build.replacements)
        )
        difference = worst(differences)
        is_beyond = bool(difference.mismatch) and self._is_beyond_claim(
            region, arrays, old, new, against
        )
        return Finding(difference, blank, is_amplified, is_beyond)

    def _is_beyond_claim(
        self,
        region: Region,
        arrays: Sequence[Any],
        old: Sequence[Any],
        new: Sequence[Any],
        against: Callable[[Sequence[Any]], list[Difference]],
    ) -> bool:
        """Equality up to rounding is claimed only for finite values on which nothing overflows."""
        pairs = [pair for pair in zip(old, new) if isinstance(pair[0], np.ndarray)]
        if any(a.shape != b.shape for a, b in pairs):
            return False
        # Old ops that turn every NaN into a number are a guard, which the new ones must keep.
        is_guard = all(map(is_finite, old)) and not any(map(has_infinity, arrays))
        is_guard &= not any(has(op, Quantizes) for op in region.old_ops)  # A NaN has no code.
        is_beyond = not is_guard and not all(map(is_finite, arrays))
        meets_infinity = False

        def step(op: Operation, operands: Sequence[Any]) -> list[Any]:
            nonlocal is_beyond, meets_infinity
            meets_infinity |= any(map(has_infinity, operands))
            results = run_step(op, operands, self.evaluate)
            is_beyond |= overflows(*_where_finite(op, operands, results))
            return results

        region.old(arrays, step, self._constant)
        if is_beyond or not meets_infinity or all(map(is_finite, old)):
            return is_beyond
        return not any_mismatch(against([*map(_with_old_nans, old, new)]))


def _where_finite(
    op: Operation, operands: Sequence[Any], results: Sequence[Any]
) -> tuple[Sequence[Any], Sequence[Any]]:
    """An elementwise op may overflow in one place, and hand on a mask's -inf in another."""
    is_plain = not any(layout_of(x).is_blocked for x in op.operands)
    if not (has(op, Elementwise) and is_plain) or all(map(is_finite, operands)):
        return operands, results
    places = np.ones(results[0].shape, bool)
    for x in filter(float_dtype, operands):
        places &= np.isfinite(x)
    return (), [results[0][places]]


def _with_old_nans(old: Any, new: Any) -> Any:
    """`new` with NaN again where it put a number for one, as for a softmax over no keys."""
    if not float_dtype(old):
        return new
    return np.where(np.isnan(old) & np.isfinite(new), old, new)

"""The search for the cheapest ops to keep that meet a tolerance."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ascend_dialect.errors import AscendError
from ascend_tools.precision.choice import Chooser
from ascend_tools.precision.damage import Rounding, roundings
from ascend_tools.precision.runs import Bench, Deviation
from ascend_tools.streams.progress import progress

_MARGIN = 0.8
"""Of the tolerance. Another machine sums in another order, and so rounds some values otherwise."""
_WORK = 1e11
"""What the runs may take together, in multiply-adds. An element counts as 50, and an op as 5e5."""
_FEWEST_RUNS, _MOST_RUNS = 14, 60

_Kept = frozenset[Operation]


class Found(NamedTuple):
    kept: dict[Operation, list[Rounding]]
    """Each op, with the roundings that keeping it avoids."""
    total_damage: float
    """Of all roundings that are neither an overflow nor an underflow."""
    plain: Deviation
    """With none of them kept."""
    verdict: Deviation


def _damage(roundings: Collection[Rounding]) -> float:
    return sum(each.damage for each in roundings)


class Search:
    """The ops in `fixed` are kept anyway. `as_written` gives a module as its file would hold it."""

    def __init__(
        self,
        bench: Bench,
        fixed: Collection[Operation],
        tolerance: float,
        as_written: Callable[[ModuleOp], ModuleOp | None],
    ) -> None:
        self.bench, self.fixed, self.as_written = bench, fixed, as_written
        self.tolerance = tolerance
        self.verdicts: dict[_Kept, Deviation] = {}
        self.runs = 0
        self.advance: Callable[[int], object] = lambda _: None

    def _verdict(self, kept: _Kept) -> Deviation:
        if kept not in self.verdicts:
            self.verdicts[kept] = self.bench.attempt({*kept, *self.fixed})
            self.runs += 1
            self.advance(1)
        return self.verdicts[kept]

    def _serves(self, kept: _Kept, chooser: Chooser) -> bool:
        """Where each op mends a fault of its own, no more are kept for the margin's sake."""
        if (error := self._verdict(kept).error) <= _MARGIN * self.tolerance:
            return True
        damages = map(_damage, chooser.avoided(kept).values())
        return error <= self.tolerance < math.sqrt(min(damages, default=0))

    def _final(self, kept: _Kept) -> Deviation:
        """A file may spell an op as several nodes, each of which rounds."""
        verdict = self._verdict(kept)
        if verdict.error > self.tolerance:
            return verdict
        if (written := self.as_written(self.bench.lowered({*kept, *self.fixed})[0])) is None:
            return verdict
        self.runs += 1
        again = self.bench.judge(written, {})
        return again._replace(errors=verdict.errors) if again.error > verdict.error else verdict

    def run(self) -> Found:
        bench = self.bench
        with progress("running in f32", 1, "run"):
            best = bench.survey()
        work = bench.multiply_adds.total() + 50 * bench.elements.total() + 5e5 * len(bench.elements)
        allowed = int(min(max(_WORK / max(work, 1), _FEWEST_RUNS), _MOST_RUNS))
        with progress("finding the ops that need f32", allowed, "run") as self.advance:
            plain = self._final(frozenset())
            if plain.error <= self.tolerance:
                return Found({}, 0, plain, plain)
            if best.error > self.tolerance:
                hint = "; a fusion is the likely cause, so try --disable-fusions"
                raise self._failure(min(best, plain, key=lambda each: each.error), hint)
            chooser = Chooser(bench, roundings(bench, bench.latest), self.fixed)
            ladder = list(chooser.ladder(self.tolerance))
            rung = self._lowest(ladder, chooser)
            pruned = self._pruned(ladder[rung], chooser, allowed) if ladder else []
            for kept in (*reversed(pruned), *ladder[rung:]):
                if (verdict := self._final(kept)).error <= self.tolerance:
                    ordinary = [e.rounding for e in chooser.edges if e.rounding.kind == "error"]
                    return Found(chooser.avoided(kept), _damage(ordinary), plain, verdict)
        raise self._failure(self._final(ladder[-1]) if ladder else plain)

    def _failure(self, best: Deviation, hint: str = "") -> AscendError:
        return AscendError(
            f"the tolerance of {self.tolerance:g} cannot be met: the best error is "
            f"{best.error:.1e}, in {best.result!r}, even with every op in its own dtype{hint}"
        )

    def _lowest(self, ladder: list[_Kept], chooser: Chooser) -> int:
        """The first rung that serves, or else the last. No rung far above it is tried."""
        low, high, stride = -1, len(ladder) - 1, 1
        rung = chooser.first_likely(ladder, self.tolerance)
        is_bounded = False
        while high - low > 1:
            if self._serves(ladder[rung := min(max(rung, low + 1), high - 1)], chooser):
                high, is_bounded = rung, True
            else:
                low = rung
            stride *= 2
            rung = (low + high) // 2 if is_bounded else low + stride
        return max(high, 0)

    def _pruned(self, kept: _Kept, chooser: Chooser, allowed: int) -> list[_Kept]:
        """Ever smaller choices that serve. The least useful ops go first, several at a time."""
        steps: list[_Kept] = []
        needed: set[Operation] = set()
        count = max(len(kept) // 4, 1)
        while self.runs < allowed and kept - needed:
            avoided = chooser.avoided(kept)
            worth = {op: _damage(avoided[op]) / chooser.costs[op] for op in avoided}
            going = sorted((op for op in worth if op not in needed), key=worth.__getitem__)[:count]
            if self._serves(smaller := kept.difference(going), chooser):
                steps.append(kept := smaller)
                count += (count + 1) // 2
            elif len(going) == 1:
                needed.update(going)
            else:
                count = len(going) // 2
        return steps

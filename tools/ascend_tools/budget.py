"""Limits of time and memory for a stretch of work, which long computations look at as they go."""

from __future__ import annotations

import math
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from ascend_dialect.errors import AscendError


class OverBudget(AscendError):
    """Work was stopped at a limit. That says nothing about whether the graph is right."""


def _peak_bytes() -> int:
    if sys.platform == "win32":
        return 0
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


@dataclass
class Budget:
    seconds: float
    bytes: int
    """By how much the process's peak memory may grow."""
    node_seconds: float
    """For one run of one loop or opaque op, which may never end."""
    model_seconds: float
    """For one run of a whole file in another runtime."""
    started: float = field(default_factory=time.monotonic)
    peak_at_start: int = field(default_factory=_peak_bytes)
    _growth: int = field(default=0, init=False)
    _measured: float = field(default=-math.inf, init=False)

    def growth(self, now: float) -> int:
        """Of the peak memory. A system call costs more than a small op, so it may be 2 ms old."""
        if now - self._measured > 0.002:
            self._growth, self._measured = _peak_bytes() - self.peak_at_start, now
        return self._growth


_current: ContextVar[Budget | None] = ContextVar("budget", default=None)


def current() -> Budget | None:
    return _current.get()


@contextmanager
def within(budget: Budget) -> Iterator[None]:
    token = _current.set(budget)
    try:
        yield
    finally:
        _current.reset(token)


def check(needed_bytes: int = 0) -> None:
    """Raise OverBudget if the budget, where there is one, is spent or too small for the need."""
    if (budget := current()) is None:
        return
    if (now := time.monotonic()) - budget.started > budget.seconds:
        raise OverBudget(f"the check reached its time limit of {budget.seconds:g} s")
    if max(needed_bytes, budget.growth(now)) > budget.bytes:
        raise OverBudget(f"the check reached its memory limit of {budget.bytes / 2**30:.3g} GiB")

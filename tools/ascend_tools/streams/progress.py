"""Progress of long work. It shows on a terminal only, and only once the run has taken a second."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_DELAY = 1
_TICK = 0.25
_IS_SHOWN = ContextVar("is_shown", default=True)
_START: ContextVar[float | None] = ContextVar("start", default=None)
_bars: list[Any] = []
"""The open bars, which share one line. The last is the innermost, and the one that shows."""


@contextmanager
def shown(is_shown: bool) -> Iterator[None]:
    """One run. The delay counts from its start, so many short steps do not add up to silence."""
    token, start = _IS_SHOWN.set(is_shown), _START.set(time.monotonic())
    try:
        yield
    finally:
        _IS_SHOWN.reset(token)
        _START.reset(start)


def _delay() -> float:
    """Even late in a run a step waits a little, so that the shortest ones do not flicker."""
    start = _START.get()
    return _DELAY if start is None else max(start + _DELAY - time.monotonic(), _DELAY / 5)


def _tick(bar: Any, is_done: threading.Event) -> None:
    """Keep the clock running while the work reports nothing."""
    while not is_done.wait(_TICK):
        with bar.get_lock():
            if _bars[-1] is bar:
                bar.update(0)


@contextmanager
def progress(
    title: str, total: int | None = None, unit: str = ""
) -> Iterator[Callable[[int], object]]:
    """Yields a function that takes the amount of work that was just done.

    Without a total, the line has the title, the time so far and, if there is a unit, the amount.
    """
    if not _IS_SHOWN.get() or sys.stderr is None or not sys.stderr.isatty():
        yield lambda amount: None
        return
    from tqdm import tqdm

    open_ended = "{desc}: {n:,}{unit} [{elapsed}]" if unit else "{desc} [{elapsed}]"
    bar = tqdm(
        desc=title,
        total=total,
        unit=unit,
        unit_scale=True,
        bar_format=open_ended if total is None else None,
        delay=_delay(),
        miniters=0,
        position=0,
        leave=False,
    )
    is_done = threading.Event()
    ticker = threading.Thread(target=_tick, args=(bar, is_done), daemon=True)
    with line_cleared():
        _bars.append(bar)
    ticker.start()
    try:
        yield bar.update
    finally:
        is_done.set()
        ticker.join()
        _bars.remove(bar)
        bar.close()


@contextmanager
def line_cleared() -> Iterator[None]:
    """For printing a message. The next tick draws the bar again below it."""
    if not _bars:
        yield
        return
    with _bars[-1].get_lock():
        for bar in _bars:
            if bar.format_dict["elapsed"] >= bar.delay:
                bar.clear()
        yield

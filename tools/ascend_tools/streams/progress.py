"""Progress bars for long work. They show on a terminal only, and only after a second."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_DELAY = 1
_IS_SHOWN = ContextVar("is_shown", default=True)


@contextmanager
def shown(is_shown: bool) -> Iterator[None]:
    token = _IS_SHOWN.set(is_shown)
    try:
        yield
    finally:
        _IS_SHOWN.reset(token)


@contextmanager
def progress(title: str, total: int, unit: str) -> Iterator[Callable[[int], object]]:
    """Yields a function that takes the amount of work that was just done."""
    if not _IS_SHOWN.get() or sys.stderr is None or not sys.stderr.isatty():
        yield lambda amount: None
        return
    from tqdm import tqdm

    with tqdm(
        desc=title, total=total, unit=unit, unit_scale=True, delay=_DELAY, leave=False
    ) as bar:
        yield bar.update

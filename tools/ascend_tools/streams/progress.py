"""Progress bars for long work. They show on a terminal only, and only after a second."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_DELAY = 1


@contextmanager
def progress(title: str, total: int, unit: str) -> Iterator[Callable[[int], object]]:
    """Yields a function that takes the amount of work that was just done."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield lambda amount: None
        return
    from tqdm import tqdm

    with tqdm(
        desc=title, total=total, unit=unit, unit_scale=True, delay=_DELAY, leave=False
    ) as bar:
        yield bar.update

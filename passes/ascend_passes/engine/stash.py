"""Where the weights that fusions compute are kept. In a large model, all of them may be new."""

from __future__ import annotations

import os
import weakref
from dataclasses import dataclass
from functools import cached_property
from typing import IO

from ascend_dialect.ir.weights import Source, WeightError

MAX_HELD = 128 << 20
_MIN_SPILLED = 64 << 10


class Stash:
    """Holds weights in memory up to a budget, and the rest in a temporary file."""

    def __init__(self) -> None:
        self._held: weakref.WeakSet[Source] = weakref.WeakSet()

    @cached_property
    def file(self) -> IO[bytes]:
        import tempfile

        file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file

    def keep(self, source: Source) -> Source:
        if source.size < _MIN_SPILLED:
            return source
        if source.size + sum(each.size for each in self._held) <= MAX_HELD:
            self._held.add(source)
            return source
        try:
            offset = self.file.seek(0, os.SEEK_END)
            self.file.write(source.read(0, source.size))
            self.file.flush()
        except OSError as error:
            raise WeightError(f"cannot write a temporary file: {error.strerror}") from error
        return _Spilled(self, offset, source.size)


@dataclass(frozen=True)
class _Spilled:
    stash: Stash
    offset: int
    size: int

    def read(self, start: int, stop: int) -> bytes:
        self.stash.file.seek(self.offset + start)
        return self.stash.file.read(stop - start)

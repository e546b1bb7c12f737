"""A file whose weights are read late, and which may have been replaced by then."""

from __future__ import annotations

import os
import weakref
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG
from typing import NamedTuple

from ascend_dialect.errors import AscendError

_MAX_HELD = 128  # A process may have as few as 256 open files.


class WeightError(AscendError):
    """A weight's bytes cannot be had."""


class Version(NamedTuple):
    """Tells a file from a later one of the same name. A rename keeps it."""

    inode: int
    modified: int
    size: int

    @staticmethod
    def of(file: Path | int) -> Version | None:
        """None unless it is a regular file."""
        try:
            status = os.stat(file)
        except (OSError, ValueError):
            return None
        version = Version(status.st_ino, status.st_mtime_ns, status.st_size)
        return version if S_ISREG(status.st_mode) else None


class WeightFile:
    """A file as it was when a graph named it. Reading gives those bytes or an error."""

    def __init__(self, path: Path, version: Version | None) -> None:
        self.path, self.version = path, version
        self.size = version.size if version else 0
        self.descriptor: int | None = None
        """Set by `hold`."""

    @staticmethod
    def at(path: Path) -> WeightFile:
        """The one object for the file that is at `path` now."""
        key = path, Version.of(path)
        return _IN_USE.setdefault(key, WeightFile(*key))

    def read(self, offset: int, size: int) -> bytes:
        try:
            data = self._read(offset, size)
        except OSError as error:
            message = f"cannot read the weight file {self.path}: {error.strerror}"
            raise WeightError(message) from error
        if len(data) != size:
            raise WeightError(f"the weight file {self.path} is truncated")
        return data

    def _read(self, offset: int, size: int) -> bytes:
        if self.descriptor is not None:
            step, stop = 1 << 30, offset + size  # One call gives less than 2 GiB.
            starts = range(offset, stop, step)
            return b"".join(os.pread(self.descriptor, min(step, stop - at), at) for at in starts)
        if not S_ISREG(self.path.stat().st_mode):  # Opening a pipe would wait for ever.
            raise WeightError(f"the weight file {self.path} is not a regular file")
        with self.path.open("rb") as file:
            if Version.of(file.fileno()) != self.version:
                raise WeightError(f"{self.path} has changed since its graph was read")
            file.seek(offset)
            return file.read(size)


_IN_USE: weakref.WeakValueDictionary[tuple[Path, Version | None], WeightFile] = (
    weakref.WeakValueDictionary()
)


def hold(paths: Iterable[Path]) -> None:
    """Keep files that are about to be replaced or removed open for the modules that read them."""
    if os.name != "posix":  # Windows replaces no open file.
        return
    files, versions = list(_IN_USE.values()), set(map(Version.of, paths)) - {None}
    room = _MAX_HELD - sum(file.descriptor is not None for file in files)
    for file in [f for f in files if f.descriptor is None and f.version in versions][:room]:
        with suppress(OSError):
            if Version.of(file.path) == file.version:
                file.descriptor = os.open(file.path, os.O_RDONLY)
                weakref.finalize(file, os.close, file.descriptor)

"""Writing files so that a failed or killed run leaves the old ones as they were."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from ascend_dialect.errors import AscendError

STANDARD_STREAM = Path("-")


def is_stream(path: Path) -> bool:
    """Whether `path` is `-`, a device or a pipe, which can be neither replaced nor given a twin."""
    return (
        path == STANDARD_STREAM
        or path.parent in (Path("/dev"), Path("/dev/fd"))
        or (os.path.exists(path) and not os.path.isfile(path))
    )


def behind_link(path: Path) -> Path:
    """The file that `path` links to, if it is a link: that is where a graph's weights lie."""
    return Path(os.path.realpath(path)) if os.path.islink(path) and not is_stream(path) else path


def is_read_only(path: Path) -> bool:
    """A rename would not ask. The mode counts for root too."""
    return path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222)


def check_writable(path: Path) -> None:
    if is_read_only(path):
        raise AscendError(f"cannot write {path}: it is read-only")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Report the system's errors as failures to write `path`."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise AscendError(f"cannot write {path}: {error.strerror}") from error


def _sync(descriptor: int) -> None:
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # Some file systems have no fsync.
            raise


def sync_folder(folder: Path) -> None:
    """Put a folder's renames on the disk, so that no later step gets there before them."""
    try:
        descriptor = os.open(folder, os.O_RDONLY)
    except PermissionError:  # Windows, or a folder that may not be listed.
        return
    try:
        _sync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def new_file(path: Path) -> Iterator[IO[bytes]]:
    """A file that is on the disk when the block ends."""
    with path.open("xb") as file:
        yield file
        file.flush()
        _sync(file.fileno())


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` if the block ends without an error.

    A graph may have weight files, and is written by `pairs.write_pair` instead.
    """
    with writing(path):
        if is_stream(path):
            with path.open("wb") as file:
                yield file
            return
        check_writable(path)
        final = Path(os.path.realpath(path))
        temporary = final.with_name(f".{final.name[:40]}.{os.urandom(4).hex()}.tmp")
        try:
            with new_file(temporary) as file:
                if final.exists():
                    shutil.copymode(final, temporary)
                yield file
            temporary.replace(final)
            sync_folder(final.parent)
        finally:
            temporary.unlink(missing_ok=True)

"""Writing files so that a failed or killed run leaves the old ones as they were."""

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


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` if the block ends without an error."""
    try:
        if is_stream(path):
            with path.open("wb") as file:
                yield file
            return
        final = Path(os.path.realpath(path))
        if final.exists() and not os.access(final, os.W_OK):  # A rename would not ask.
            raise AscendError(f"cannot write {path}: it is read-only")
        temporary = final.with_name(f".{final.name[:40]}.{os.urandom(4).hex()}.tmp")
        try:
            with temporary.open("xb") as file:
                yield file
            if final.exists():
                shutil.copymode(final, temporary)
            temporary.replace(final)
        finally:
            temporary.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise AscendError(f"cannot write {path}: {error.strerror}") from error

"""Writing files so that a failed or killed run leaves the old ones as they were."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from ascend_dialect.errors import AscendError


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` if the block ends without an error."""
    try:
        if path.exists() and not path.is_file():  # /dev/null, or a pipe.
            with path.open("wb") as file:
                yield file
            return
        final = Path(os.path.realpath(path))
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

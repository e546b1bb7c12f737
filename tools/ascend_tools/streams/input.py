"""Reading a file or standard input, up to a limit: a stream may never end."""

import atexit
import shutil
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from ascend_dialect.errors import AscendError
from ascend_tools.streams.output import STANDARD_STREAM, is_stream

MAX_TEXT_BYTES = 512 << 20
MAX_STREAM_BYTES = 2 << 30
"""For the formats that are protobuf messages, none of which can be larger."""

_CHUNK = 1 << 20


def input_name(path: Path) -> str:
    return "<stdin>" if path == STANDARD_STREAM else str(path)


def _chunks(path: Path, limit: int) -> Iterator[bytes]:
    name, size = input_name(path), 0
    try:
        with nullcontext(sys.stdin.buffer) if path == STANDARD_STREAM else path.open("rb") as file:
            known_size = 0 if is_stream(path) else path.stat().st_size
            while chunk := file.read(_CHUNK):
                size += len(chunk)
                if max(size, known_size) > limit:
                    raise AscendError(f"{name} is above the limit of {limit >> 20} MiB")
                yield chunk
    except OSError as error:
        raise AscendError(f"cannot read {name}: {error.strerror}") from error


def read_text(path: Path) -> str:
    """UTF-8, with or without a byte order mark, and with any kind of line end."""
    try:
        text = b"".join(_chunks(path, MAX_TEXT_BYTES)).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise AscendError(
            f"{input_name(path)} is not UTF-8 text (line {line}); "
            "save it as UTF-8 or, if it is not MLIR, name its format with -f"
        ) from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


def as_file(path: Path) -> Path:
    """`path` or, for a stream, a copy that lasts as long as the process: weights are read late."""
    if not is_stream(path):
        return path
    import tempfile

    folder = tempfile.mkdtemp(prefix="ascend-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    copy = Path(folder, "stdin" if path == STANDARD_STREAM else path.name)
    with copy.open("wb") as file:
        file.writelines(_chunks(path, MAX_STREAM_BYTES))
    return copy

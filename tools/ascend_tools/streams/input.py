"""Reading a file or standard input, up to a limit: a stream may never end."""

import atexit
import io
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO

from ascend_dialect.errors import AscendError
from ascend_tools.streams.output import STANDARD_STREAM, is_stream, writing

MAX_TEXT_BYTES = 512 << 20
MAX_LIST_BYTES = 16 << 20
"""For a keep-dtype list or a fusion switch file."""
MAX_STREAM_BYTES = 2 << 30
"""For ONNX and GE, the formats that are protobuf messages, none of which can be larger."""

_CHUNK = 1 << 20


def input_name(path: Path) -> str:
    return "<stdin>" if path == STANDARD_STREAM else str(path)


def check_size(name: object, size: int, limit: int) -> None:
    if size > limit:
        stated = f"{limit >> 30} GiB" if limit >> 30 else f"{limit >> 20} MiB"
        raise AscendError(f"{name} is above the limit of {stated}")


def _chunks(file: IO[bytes], name: str, limit: int) -> Iterator[bytes]:
    with suppress(OSError):  # Only a file's size is known before it is read.
        check_size(name, os.fstat(file.fileno()).st_size - file.tell(), limit)
    size = 0
    while chunk := file.read(_CHUNK):
        size += len(chunk)
        check_size(name, size, limit)
        yield chunk


def read_up_to(file: IO[bytes], name: str, limit: int) -> bytes:
    """The rest of an open file, which is refused if it has more than `limit` bytes."""
    contents = io.BytesIO()  # Joining the chunks would hold them twice.
    contents.writelines(_chunks(file, name, limit))
    return contents.getvalue()


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    try:
        with nullcontext(sys.stdin.buffer) if path == STANDARD_STREAM else path.open("rb") as file:
            yield file
    except OSError as error:
        raise AscendError(f"cannot read {input_name(path)}: {error.strerror}") from error


def read_bytes(path: Path, limit: int) -> bytes:
    with opened(path) as file:
        return read_up_to(file, input_name(path), limit)


def decode(data: bytes, path: Path, alternative: str = "") -> str:
    """UTF-8, with or without a byte order mark, and with any kind of line end.

    `alternative` is a second remedy for the error message, in case the file is binary.
    """
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        message = f"{input_name(path)}:{line}: this is not UTF-8 text; save it as UTF-8"
        raise AscendError(f"{message} or, {alternative}" if alternative else message) from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    data = read_bytes(path, MAX_TEXT_BYTES)
    return decode(data, path, "if it is not MLIR, name its format with -f")


def read_list(path: Path) -> str:
    return decode(read_bytes(path, MAX_LIST_BYTES), path)


def as_file(path: Path) -> Path:
    """`path` or, for a stream, a copy that lasts as long as the process: weights are read late."""
    if not is_stream(path):
        return path
    import tempfile

    folder = tempfile.mkdtemp(prefix="ascend-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    copy = Path(folder, "stdin" if path == STANDARD_STREAM else path.name)
    with opened(path) as stream, copy.open("wb") as file:
        for chunk in _chunks(stream, input_name(path), MAX_STREAM_BYTES):
            with writing(copy):
                file.write(chunk)
                file.flush()
    return copy

"""Messages on standard error, and how a command ends."""

import io
import os
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, redirect_stdout, suppress
from typing import NamedTuple

from xdsl.dialects.builtin import LocationAttr

from ascend_dialect.errors import AscendError
from ascend_dialect.ir.names import describe_location, file_position
from ascend_tools.streams.progress import line_cleared, shown

MAX_SHOWN_LINE = 200
MAX_MESSAGE = 1000


class UsageError(AscendError):
    """An option is wrong, or does not go with another."""


class SourceError(AscendError):
    """An error at a place in a text file. Lines and columns count from 1."""

    def __init__(self, message: str, file: str, line: int, column: int, text: str = "") -> None:
        if len(message) > MAX_MESSAGE:  # It may quote a token of any length.
            message = message[:MAX_MESSAGE] + "..."
        super().__init__(f"{file}:{line}:{column}: {message}")
        place, excerpt = f"{file}:{line}:{column}", _excerpt(text, column)
        self.diagnostic = Diagnostic("error", message, place, line, excerpt)


class Diagnostic(NamedTuple):
    severity: str
    message: str
    place: str | None = None
    line: int | None = None
    excerpt: str = ""

    def __str__(self) -> str:
        head = f"{self.place}: " if self.place else ""
        return f"{head}{self.severity}: {self.message}{self.excerpt}"

    @staticmethod
    def at(location: LocationAttr, severity: str, message: str) -> "Diagnostic":
        position = file_position(location)
        line = None if position is None else position.line.data
        return Diagnostic(severity, message, describe_location(location), line)

    @staticmethod
    def of(error: AscendError) -> "Diagnostic":
        if isinstance(error, SourceError):
            return error.diagnostic
        if error.op is None:
            return Diagnostic("error", str(error))
        return Diagnostic.at(error.op.location, "error", str(error))


def _excerpt(text: str, column: int) -> str:
    """The part of a source line around a column, with a caret under it."""
    if not text.strip():
        return ""
    start = max(0, min(column - MAX_SHOWN_LINE // 2, len(text) - MAX_SHOWN_LINE))
    shown = "".join(c if c.isprintable() else " " for c in text[start : start + MAX_SHOWN_LINE])
    return f"\n{shown.rstrip()}\n{' ' * (column - 1 - start)}^"


def tell(*lines: object) -> None:
    """Print on standard error."""
    with line_cleared():
        for line in lines:
            print(line, file=sys.stderr)


def prints_as_messages() -> AbstractContextManager[object]:
    """What a user's code prints must not end up in a command's output."""
    return redirect_stdout(sys.stderr)


def _drop_output() -> None:
    """Keep Python from failing again when it flushes the streams at exit."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _prepare_streams() -> None:
    """Python gives a closed stream as None, and `print` would then put messages into the IR."""
    if sys.stdin is None:
        sys.stdin = open(os.devnull)  # noqa: SIM115
    if sys.stdout is None:  # Writing to this fails, as it should.
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w", errors="replace")  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")


def run_tool(action: Callable[[], int]) -> int:
    """Run a command. All but a bug of ours becomes a message and an exit status."""
    _prepare_streams()
    try:
        try:
            with shown(True):
                status = action()
        except SystemExit as exit:  # From argparse.
            status = exit.code if isinstance(exit.code, int) else 1
        except AscendError as error:
            tell(Diagnostic.of(error))
            status = 2 if isinstance(error, UsageError) else 1
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        status, message = 141, None
    except KeyboardInterrupt:
        status, message = 130, "interrupted"
    except MemoryError:
        status, message = 1, "out of memory"
    except OSError as error:
        status, message = 1, f"{error.filename or 'cannot write'}: {error.strerror or error}"
    if message:
        with suppress(OSError):
            tell(Diagnostic("error", message))
    _drop_output()
    return status

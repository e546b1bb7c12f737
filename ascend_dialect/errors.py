"""The errors that bad input causes. Anything else that escapes is a bug of ours."""

import contextlib
import traceback
from collections.abc import Iterable, Iterator
from pathlib import Path

from xdsl.ir import Operation
from xdsl.utils.exceptions import VerifyException


class AscendError(Exception):
    """A failure that the user can act on, and the op that it concerns, if any."""

    def __init__(self, message: str, op: Operation | None = None) -> None:
        super().__init__(message)
        self.op = op


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def punctuation_hint(text: str) -> str:
    """The end of a message about `text`, if it has marks that only look like a flag's."""
    mark = next((each for each in text if each in "：；，“”‘’"), None)
    return f" ({mark!r} is not ASCII punctuation)" if mark else ""


def no_such_input(name: str, names: Iterable[str]) -> AscendError:
    hint = punctuation_hint(name)
    return AscendError(f"there is no input {name!r}{hint}; the inputs are {', '.join(names)}")


def check(condition: object, message: str) -> None:
    """State one verifier rule."""
    if not condition:
        raise VerifyException(message)


@contextlib.contextmanager
def user_code(what: str, raised: type[Exception] = AscendError) -> Iterator[None]:
    """Report a bug in a user's function in one line, with its place."""
    try:
        yield
    except (AscendError, VerifyException, MemoryError):
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        ours = str(Path(__file__).parent), contextlib.__file__
        frame = next((each for each in frames if not each.filename.startswith(ours)), frames[-1])
        cause = f"{type(error).__name__}: {error} ({frame.filename}:{frame.lineno})"
        raise raised(f"{what} failed with {cause}") from error

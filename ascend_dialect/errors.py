"""The errors that bad input causes. Anything else that escapes is a bug of ours."""

from xdsl.ir import Operation
from xdsl.utils.exceptions import VerifyException


class AscendError(Exception):
    """A failure that the user can act on, and the op that it concerns, if any."""

    def __init__(self, message: str, op: Operation | None = None) -> None:
        super().__init__(message)
        self.op = op


def check(condition: object, message: str) -> None:
    """State one verifier rule."""
    if not condition:
        raise VerifyException(message)

"""One run of `ascend-update-checks`."""

from __future__ import annotations

import codecs
from collections.abc import Collection, Sequence
from pathlib import Path

from ascend_dialect import AscendError
from ascend_tools.flags import Parser
from ascend_tools.goldens.checks import updated
from ascend_tools.goldens.runs import runs_of
from ascend_tools.streams.diagnostics import UsageError, tell
from ascend_tools.streams.input import read_text
from ascend_tools.streams.output import is_stream, replacing


def _update(test: Path, only: Collection[str]) -> bool:
    """Whether the file changed. It keeps its line ends and its byte order mark."""
    if is_stream(test):
        raise UsageError(f"{test} is not a file")
    old = read_text(test)
    runs, lines = runs_of(test, old), old.split("\n")
    try:
        new = updated(lines, runs, only)
    except AscendError as error:
        raise AscendError(f"{test}: {error}") from None
    if new != lines:
        stored = test.read_bytes()
        text = ("\r\n" if b"\r\n" in stored else "\n").join(new)
        with replacing(test) as file:
            file.write(text.encode("utf-8-sig" if stored.startswith(codecs.BOM_UTF8) else "utf-8"))
    return new != lines


def run(argv: Sequence[str] | None) -> int:
    parser = Parser(
        "ascend-update-checks",
        description="Run the RUN lines of lit tests, and write what they print as CHECK lines. "
        "These replace the tests' old ones, so read the difference before you commit it.",
    )
    add = parser.add_argument
    add("tests", nargs="+", type=Path, metavar="TEST.mlir")
    add("--function", action="append", default=[], metavar="NAME", help="update only this function")
    args = parser.parse(argv)
    for test in args.tests:
        has_changed = _update(test, [name.removeprefix("@") for name in args.function])
        tell(f"{test}: {'updated' if has_changed else 'unchanged'}")
    return 0

"""Running a lit test's RUN lines, to see what each `filecheck` in them is given."""

from __future__ import annotations

import argparse
import io
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

from ascend_dialect import AscendError
from ascend_tools import opt

try:
    from lit.ShUtil import ShParser
except ImportError as error:
    raise AscendError("this command needs lit: pip install 'ascend-opt[test]'") from error

_DIRECTIVE = re.compile(r"\b(RUN|DEFINE|REDEFINE):(.*)")
_MACRO = re.compile(r"%\{[\w:-]+\}")


class Run(NamedTuple):
    """One call of `filecheck` on the test itself."""

    line: int
    prefixes: tuple[str, ...]
    output: str


def _commands(text: str) -> Iterator[tuple[int, str]]:
    """The RUN lines with their numbers, joined where they end in a backslash, macros expanded."""
    macros, pending = dict[str, str](), ""
    for number, line in enumerate(text.split("\n"), 1):
        if line.rstrip().endswith("END."):
            return
        if not (found := _DIRECTIVE.search(line)):
            continue
        command, pending = pending + found[2].strip(), ""
        if command.endswith("\\"):
            pending = command[:-1] + " "
        elif found[1] == "RUN":
            for _ in macros:  # One may use another.
                command = _MACRO.sub(lambda name: macros.get(name[0], name[0]), command)
            yield number, command
        else:
            name, _, value = command.partition("=")
            macros[name.strip()] = value.strip()


def _pipelines(node: Any) -> list[Any]:
    if not hasattr(node, "op"):
        return [node]
    if node.op not in (";", "&&"):
        raise ValueError(f"'{node.op}' is not supported")
    return _pipelines(node.lhs) + _pipelines(node.rhs)


def _execute(words: Sequence[str], given: str) -> tuple[int, str, str]:
    """The status, the output and the messages. `ascend-opt` runs in this process, for speed."""
    if words[0] == "not" and words[1:]:
        status, out, err = _execute(words[1:], given)
        return int(not status), out, err
    if words[0] != "ascend-opt":
        done = subprocess.run(words, input=given, capture_output=True, encoding="utf-8")
        return done.returncode, done.stdout, done.stderr
    out, err, stdin = io.StringIO(), io.StringIO(), io.TextIOWrapper(io.BytesIO(given.encode()))
    with redirect_stdout(out), redirect_stderr(err), patch.object(sys, "stdin", stdin):
        return opt.main(words[1:]), out.getvalue(), err.getvalue()


def _filecheck_flags(words: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    names = [f"{dashes}check-prefix{s}" for dashes in ("-", "--") for s in ("", "es")]
    parser.add_argument(*names, dest="prefixes", action="append", default=[])
    parser.add_argument("--input-file", "-input-file", dest="input")
    return parser.parse_known_args(words)[0]


class _Shell:
    def __init__(self, test: Path, scratch: Path) -> None:
        self.test = str(test.absolute())
        folder, temporary = str(test.absolute().parent), str(scratch / "test.tmp")
        self.names = {"%s": self.test, "%S": folder, "%p": folder, "%t": temporary, "%%": "%"}

    def _expanded(self, word: object) -> str:
        return re.sub("%.", lambda name: self.names.get(name[0], name[0]), str(word))

    def run(self, line: int, pipeline: Any) -> Iterator[Run]:
        text = ""
        for command in pipeline.commands:
            words = [self._expanded(word) for word in command.args]
            files = {how: self._expanded(file) for how, file in command.redirects}
            if source := files.pop(("<",), None):
                text = Path(source).read_text("utf-8")
            if words[0].lower() != "filecheck":
                text = self._command(words, text, files)
            elif self.test in words:
                flags = _filecheck_flags(words[1:])
                prefixes = tuple(",".join(flags.prefixes or ["CHECK"]).split(","))
                yield Run(
                    line, prefixes, Path(flags.input).read_text("utf-8") if flags.input else text
                )

    def _command(self, words: Sequence[str], given: str, files: dict[Any, str]) -> str:
        status, out, err = _execute(words, given)
        if status:
            raise ValueError(f"{words[0]} ended with status {status}\n{err.rstrip()}")
        is_merged = files.pop((">&", 2), None) == "1"
        for how, file in files.items():
            if how not in ((">",), (">", 1), (">", 2)):
                raise ValueError(f"the redirection '{how[0]}' is not supported")
            Path(file).write_text(err if how == (">", 2) else out, "utf-8")
            out = out if how == (">", 2) else ""
        return err + out if is_merged else out


def runs_of(test: Path, text: str) -> list[Run]:
    runs: list[Run] = []
    with tempfile.TemporaryDirectory() as scratch:
        shell = _Shell(test, Path(scratch))
        for line, command in _commands(text):
            try:
                for pipeline in _pipelines(ShParser(command).parse()):
                    runs += shell.run(line, pipeline)
            except (ValueError, OSError, argparse.ArgumentError) as error:
                raise AscendError(f"{test}:{line}: cannot follow this RUN line: {error}") from error
    if not runs:
        example = "// RUN: ascend-opt %s --fusion-pipeline=910b | filecheck %s"
        raise AscendError(f"{test} has no RUN line that calls filecheck on it, such as: {example}")
    return runs

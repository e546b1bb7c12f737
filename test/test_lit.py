"""Each lit file as one test. `lit test/filecheck` runs the same files, many times slower."""

import io
import os
import subprocess
import sys
import unittest
from contextlib import chdir, redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from unittest.mock import patch

import filecheck.main
import pytest
from lit.LitTestCase import load_test_suite

from ascend_tools import opt
from forked import ForkingPopen

ROOT = Path(__file__).with_name("filecheck")
FILES = sorted(path for path in ROOT.rglob("*.mlir") if "Inputs" not in path.parts)


def call(main, args, text):
    out, err, stdin = io.StringIO(), io.StringIO(), io.TextIOWrapper(io.BytesIO(text.encode()))
    with redirect_stdout(out), redirect_stderr(err), patch.object(sys, "stdin", stdin):
        try:
            status = main(list(args))
        except SystemExit as exit:
            status = exit.code
    return status, out.getvalue(), err.getvalue()


class Finished:
    """What lit uses of a Popen, for a command that has run in this process."""

    def __init__(self, outcome, stdout, stderr):
        self.returncode, out, err = outcome
        if stderr == subprocess.STDOUT:
            out, err, stderr = err + out, "", subprocess.PIPE
        self.stdin, self.stdout, self.stderr = io.StringIO(), None, None
        for name, stream, text in (("stdout", stdout, out), ("stderr", stderr, err)):
            if stream == subprocess.PIPE:
                setattr(self, name, io.StringIO(text))
            else:
                os.write(stream.fileno(), text.encode())

    def communicate(self):
        return [stream.read() if stream else "" for stream in (self.stdout, self.stderr)]

    def wait(self):
        return self.returncode


def starter():
    """Starting processes would be most of the cost. Targets that print the same share a check."""
    check = cache(call)

    def start(args, *, stdin, stdout, stderr, cwd, **options):
        name = Path(args[0]).name
        text = "" if stdin == subprocess.PIPE else stdin.read()
        with chdir(cwd):
            if name == "ascend-opt":
                outcome = call(opt.main, args[1:], text)
            elif name == "filecheck":
                outcome = (check if text else call)(filecheck.main.main, tuple(args), text)
            else:
                pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
                with ForkingPopen(args, **pipes, **options) as process:
                    printed = process.communicate(text)
                outcome = process.returncode, *printed
        return Finished(outcome, stdout, stderr)

    return start


@pytest.fixture(scope="module")
def cases():
    return {case.id().partition(" :: ")[2]: case for case in load_test_suite([str(ROOT)])}


@pytest.mark.parametrize("name", [path.relative_to(ROOT).as_posix() for path in FILES])
def test_lit(name, cases, monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", starter())
    result = cases[name].run(unittest.TestResult())
    if not result.wasSuccessful():
        pytest.fail("\n".join(text for _, text in result.errors + result.failures), pytrace=False)


@pytest.mark.parametrize(
    "command",
    [
        "ascend-opt %s | filecheck %s --check-prefix=ABSENT",
        "ascend-opt %s --nope",
        "not ascend-opt %s",
        "ascend-opt %s | xdsl-opt | filecheck %s --check-prefix=ABSENT",
    ],
)
def test_a_wrong_golden_fails(command, tmp_path, monkeypatch):
    (tmp_path / "lit.cfg").write_bytes((ROOT / "lit.cfg").read_bytes())
    (tmp_path / "a.mlir").write_text(
        "// RUN: ascend-opt %s | filecheck %s\n"
        f"// RUN: {command}\n// CHECK: @f\n// ABSENT: @g\nfunc.func private @f()\n"
    )
    (case,) = load_test_suite([str(tmp_path)])
    monkeypatch.setattr(subprocess, "Popen", starter())
    ((_, report),) = case.run(unittest.TestResult()).failures
    assert "RUN: at line 2" in report


def test_the_manuals_configuration_takes_spaces_in_paths(tmp_path, monkeypatch):
    (folder := tmp_path / "my tests").mkdir()
    (folder / "lit.cfg").write_bytes((ROOT.parents[1] / "docs/examples/lit.cfg").read_bytes())
    (folder / "a b.mlir").write_text(
        "// RUN: ascend-opt %s -o %t.mlir\n"
        '// RUN: filecheck "%s" < %t.mlir\n// CHECK: @f\nfunc.func private @f()\n'
    )
    (case,) = load_test_suite([str(folder)])
    monkeypatch.setattr(subprocess, "Popen", starter())
    assert case.run(unittest.TestResult()).wasSuccessful()

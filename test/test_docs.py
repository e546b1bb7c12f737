"""The examples in the README and the manual, run in a scratch copy of docs/examples.

A `console` block holds `$ command` lines, each followed by what it prints, with `...` for anything.
A command may fail only where its output shows an error. A `python` block is executed. The blocks
of one page run in order, in one folder and one namespace.
"""

import os
import re
import shlex
import shutil
import subprocess
import sysconfig
import textwrap
from pathlib import Path

import numpy as np
import pytest

from ascend_tools import opt
from forked import COMMANDS, ForkingPopen

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"^( *)```(console|python)\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if BLOCK.search(page.read_text("utf-8"))
]


def matches(expected, actual):
    def tidy(text):
        return "".join(line.rstrip() + "\n" for line in text.strip("\n").splitlines())

    whole_lines = re.sub(r"^ *\.\.\.\n", "...", tidy(expected), flags=re.MULTILINE)
    pattern = ".*?".join(map(re.escape, whole_lines.split("...")))
    return re.fullmatch(pattern, tidy(actual), re.DOTALL) is not None


def run(command):
    words = shlex.split(command.replace("\\\n", " "))
    is_plain = words[0] in COMMANDS and not re.search(r"[|<>;&*$#]", command)
    with ForkingPopen(
        words if is_plain else ["sh", "-c", command],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    ) as process:
        return process.communicate()[0], process.returncode


def test_wildcards():
    assert matches("a ... c\n...\nz\n", "a b c\nz\n")
    assert matches("a\n  ...\nz\n", "a\nb\nc\nz\n")
    assert not matches("a\n", "a\nb\n")
    assert not matches("", "a\n")
    assert not matches("a\n...\nz\n", "a\nb\n")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "docs" / "examples", tmp_path / "examples"))
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    text, namespace = page.read_text("utf-8"), {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        line, body = text.count("\n", 0, block.start(3)), textwrap.dedent(block[3])
        if block[2] == "python":
            exec(compile("\n" * line + body, page, "exec"), namespace)
            continue
        assert body.startswith("$ "), f"{page.name}:{line} does not start with a command"
        for command, expected in COMMAND.findall(body):
            output, status = run(command)
            report = f"{page.name}:{line}: $ {command}\nexited with {status}, and printed\n{output}"
            if not matches(expected, output) or (status != 0 and "error" not in expected):
                pytest.fail(report, pytrace=False)


def test_the_examples_in_the_help(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "docs/examples/model.onnx", "model.onnx")
    shutil.copy(ROOT / "docs/examples/leaky.py", "mine.py")
    np.savez("sample.npz", input=np.ones((1, 3, 32, 32), np.float32))
    assert opt.main(["--help"]) == 0
    text = capsys.readouterr().out.replace("\\\n", "")
    examples = re.findall(r"^  ascend-opt (.*)", text, re.MULTILINE)
    assert [opt.main(shlex.split(each)) for each in examples] == [0, 0, 0]

"""Each lit file as one test. `lit test/filecheck` runs the same files, a few times slower."""

import subprocess
import unittest
from importlib import import_module
from pathlib import Path

import pytest
from lit.LitTestCase import load_test_suite

from ascend_dialect.targets import TARGETS
from ascend_tools import mlir
from forked import ForkingPopen

ROOT = Path(__file__).with_name("filecheck")
FILES = sorted(path for path in ROOT.rglob("*.mlir") if "Inputs" not in path.parts)
# Once, for all the forks.
PRELOADED = [f"ascend_tools.opt.{name}" for name in ("command", "checks", "fusions", "expected")]
PRELOADED += ["ascend_dialect.reference.execute", "ml_dtypes", "scipy.special"]


@pytest.fixture(scope="module")
def cases():
    for module in PRELOADED:
        import_module(module)
    TARGETS[0].kernels("Cast")
    mlir.new_context()
    suite = load_test_suite([str(ROOT)])
    return {case.id().partition(" :: ")[2]: case for case in suite}


@pytest.mark.parametrize("name", [path.relative_to(ROOT).as_posix() for path in FILES])
def test_lit(name, cases, monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", ForkingPopen)
    result = cases[name].run(unittest.TestResult())
    if not result.wasSuccessful():
        pytest.fail("\n".join(text for _, text in result.errors + result.failures), pytrace=False)

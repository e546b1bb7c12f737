"""Every FileCheck golden of the fusions that can be executed, checked numerically."""

import re
from collections import Counter
from functools import cache
from pathlib import Path

import pytest
from xdsl.dialects.builtin import ModuleOp

from ascend_dialect.targets import target_named
from ascend_passes import GeVersion, Options
from ascend_passes.engine.driver import apply_fusions
from ascend_passes.engine.options import DEFAULT_GE_VERSION
from ascend_passes.fusions import FUSIONS
from ascend_passes.pipeline import select_fusions
from ascend_tools import files, mlir, onnx
from ascend_tools.numerics import Settings, check_numerics

FILES = sorted((Path(__file__).parents[1] / "filecheck" / "fusions").glob("*.mlir"))


def runs_of(text):
    """The fusions and the options of each RUN line that fuses."""
    for name, value in re.findall(r"DEFINE: (%\{\w+\}) = (.*)", text):
        text = text.replace(name, value)
    for line in re.findall(r"RUN: (.*--fusion-pipeline.*)", text):
        flags = dict(re.findall(r"--([a-z-]+)=?(\S*)", line))
        only = flags["only-fusions"].split(",") if "only-fusions" in flags else None
        version = GeVersion.parse(flags.get("ge-version", str(DEFAULT_GE_VERSION)))
        target = target_named(flags["fusion-pipeline"])
        size_of = onnx.size_of(ModuleOp([])) if "-t onnx" in line else None
        is_lossy = "allow-lossy-casts" in flags
        more = {"size_of": size_of, "deterministic": "deterministic" in flags}
        more["npu_quantization"] = "-t air" in line or "%t.air" in line
        yield select_fusions(only), Options(target, version, is_lossy, **more)


@cache
def check_file(path):
    """The reports of the failures, and the rewrites of the goldens that passed and did not run."""
    text, context = path.read_text("utf-8"), mlir.new_context()
    failures, passed, unchecked = [], Counter(), Counter()
    runs = list(runs_of(text))
    for part in text.split(mlir.SPLIT_MARKER):
        before, seen = mlir.parse(part, path.name, context), set()
        for fusions, options in runs:

            def replay(module, observe=None, fusions=fusions, options=options):
                return apply_fusions(module, fusions, options, observe)

            log = replay(after := before.clone())
            # Most targets make the same of a golden, and many goldens are left alone.
            if not log.count() or (output := mlir.to_text(after)) in seen:
                continue
            seen.add(output)
            settings = Settings(tolerance=1e-2 if options.allow_lossy_casts else None)
            outcome = check_numerics(before, after, replay, settings, files.evaluator_for(before))
            if outcome.status == "failed":
                failures.append("\n".join([f"on {options.target}", *outcome.lines, part]))
            (passed if outcome.status == "passed" else unchecked).update(log.count())
    return failures, passed, unchecked


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_the_goldens_keep_their_numbers(path):
    failures, passed, unchecked = check_file(path)
    assert not failures, "\n".join(failures)
    assert passed.total() > unchecked.total()


def test_every_fusion_fires_in_a_golden_that_runs():
    passed = sum((check_file(path)[1] for path in FILES), Counter())
    assert [fusion.name for fusion in FUSIONS if not passed[fusion.name]] == []

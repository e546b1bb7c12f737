"""Programs that were written against a release keep working."""

import inspect
import json
import pkgutil
import re
import runpy
import shutil

import pytest
from xdsl.universe import Universe

from ascend_dialect import ops
from ascend_passes.pipeline import select_fusions
from ascend_tools import opt, run
from shared_data import ROOT

STORED = ROOT / "test/data/format-1"
RELEASED = json.loads((STORED / "interface.json").read_text("utf-8"))


@pytest.mark.parametrize(("name", "parameters"), RELEASED["signatures"].items())
def test_a_name_takes_the_same_calls(name, parameters):
    public = pkgutil.resolve_name(name)
    if parameters is None:
        return
    signature, words = inspect.signature(public), parameters.split()
    named = [word.rstrip("=") for word in words if not word.startswith("*")]
    positional = parameters.partition("*")[0].replace("=", "").split()
    assert list(signature.parameters)[: len(positional)] == positional
    signature.bind(**dict.fromkeys(named))
    signature.bind(**dict.fromkeys(word for word in words if word.isidentifier()))
    if re.search(r"(?<!\*)\*\w", parameters):
        signature.bind(*positional, "more", "and more")


@pytest.mark.parametrize(("name", "parts"), RELEASED["ops"].items())
def test_an_op_keeps_its_parts(name, parts):
    text_name, operands, results, properties = (part.split() for part in parts.split("|"))
    op = getattr(ops, name)
    definition = op.get_irdl_definition()
    assert [op.name] == text_name
    assert [name for name, _ in definition.operands][: len(operands)] == operands
    assert [name for name, _ in definition.results][: len(results)] == results
    assert set(properties) <= set(definition.properties)


@pytest.mark.parametrize(("family", "members"), RELEASED["op_families"].items())
def test_a_family_keeps_its_ops(family, members):
    assert all(issubclass(getattr(ops, name), getattr(ops, family)) for name in members.split())


@pytest.mark.parametrize(("command", "main"), [("ascend-opt", opt.main), ("ascend-run", run.main)])
def test_the_flags_remain(command, main, capsys):
    assert main(["--help"]) == 0
    listed = re.findall(r"(?<![\w-])--?[a-z][a-z-]*", capsys.readouterr().out)
    assert set(RELEASED["flags"][command].split()) <= set(listed)


def test_the_fusions_and_passes_remain():
    assert set(RELEASED["fusions"].split()) <= {fusion.name for fusion in select_fusions()}
    assert set(RELEASED["passes"].split()) <= set(Universe.get_multiverse().all_passes)


@pytest.mark.parametrize("program", ["embedding", "fusion_by_hand"])
def test_the_manuals_programs_run(program, tmp_path, monkeypatch):
    """They assert their own results."""
    shutil.copy(ROOT / "docs/examples/model.onnx", tmp_path)
    monkeypatch.chdir(tmp_path)
    assert "module" in runpy.run_path(str(STORED / f"{program}.py.txt"))


def test_the_tutorials_fusion_loads(tmp_path, capsys):
    plugin = shutil.copy(STORED / "leaky.py.txt", tmp_path / "leaky.py")
    flags = ["--fusion-pipeline=910b", f"--load-fusions={plugin}"]
    assert opt.main([str(STORED / "leaky.mlir"), *flags]) == 0
    assert capsys.readouterr().out.count("ascend.leaky_relu") == 1

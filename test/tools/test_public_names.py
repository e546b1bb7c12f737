"""The names and flags that the manual promises are the ones that there are."""

import re
from importlib import import_module

import pytest

from ascend_tools import opt
from shared_data import ROOT

API = (ROOT / "docs/embedding.md").read_text("utf-8").partition("## The public API")[2]
PUBLIC = {}
for module, names in re.findall(r"^\| `([\w.]+)` \|([^|]*)\|", API, re.MULTILINE):
    PUBLIC.setdefault(module, []).extend(re.findall(r"`(\w+)`", names))


@pytest.mark.parametrize("module", PUBLIC)
def test_listed_names_exist(module):
    assert [name for name in PUBLIC[module] if not hasattr(import_module(module), name)] == []


@pytest.mark.parametrize(
    "package", ["ascend_dialect", "ascend_passes", "ascend_passes.patterns", "ascend_tools"]
)
def test_exported_names_are_listed(package):
    assert sorted(import_module(package).__all__) == sorted(PUBLIC[package])


def test_the_manual_has_every_flag_and_no_other(capsys):
    def flags(text):
        return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*[a-z]\b", text))

    assert opt.main(["--help"]) == 0
    listed = re.findall(r"^  (-.*?)(?:  |$)", capsys.readouterr().out, re.MULTILINE)
    page = (ROOT / "docs/command-line.md").read_text("utf-8")
    documented = re.findall(r"^\| (.*?) \|", page, re.MULTILINE)
    assert flags(" ".join(documented)) == flags(" ".join(listed))

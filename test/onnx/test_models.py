"""Whole models, and ONNX's own node tests, against onnxruntime."""

import onnx
import pytest
from onnx_conformance import collect, outcomes, with_constants
from onnx_models import LIGHT, ascend_opt, compare, typed_share

from shared_data import ROOT, SHARED, needs_shared, shared_files

DATA = ROOT / "test" / "data"


@pytest.mark.parametrize("path", sorted(DATA.glob("models/*.onnx")), ids=lambda path: path.stem)
def test_a_model_agrees_with_its_original(tmp_path, path):
    assert compare(path, tmp_path, ["910b", "950"]) < 1e-2


@pytest.mark.parametrize("path", shared_files("models/*.onnx"))
@pytest.mark.slow
def test_a_shared_model_agrees_with_its_original(tmp_path, path):
    assert compare(path, tmp_path, ["910b", "950"]) < (1e-2 if "fp16" in path.stem else 1e-6)


@needs_shared
@pytest.mark.slow
def test_nearly_all_shared_nodes_are_typed():
    typed, nodes = map(sum, zip(*map(typed_share, SHARED.glob("models/*.onnx"))))
    assert typed >= 0.95 * nodes > 0


@pytest.mark.parametrize("name", ["bvlc_alexnet", "squeezenet", "shufflenet"])
def test_a_light_model_passes_the_checker(tmp_path, name):
    ascend_opt(LIGHT / f"light_{name}.onnx", "--fusion-pipeline=910b", "-o", tmp_path / "out.onnx")
    onnx.checker.check_model(tmp_path / "out.onnx", full_check=True)


@pytest.mark.slow
def test_a_slice_of_the_node_tests(tmp_path):
    cases = [case for case in collect() if "_expanded" not in case.name][::12]
    cases += [with_constants(case, 1) for case in cases[::3]]
    results = [(case.name, *outcome) for case in cases for outcome in outcomes(case, tmp_path)]
    assert [each for each in results if each[2] != "passed"] == []
    assert {each[1] for each in results} == {"onnxruntime", "checker", "kernels"}

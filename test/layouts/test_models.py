"""Whole models: the cost beside the baseline's, and the results beside onnxruntime's."""

import runpy
from functools import cache

import pytest

from ascend_dialect.targets import TARGETS, target_named
from ascend_passes import fuse
from ascend_passes.layouts import PRECISION_MODES
from ascend_tools import files, opt
from shared_data import ROOT, SHARED, needs_shared, shared_files

pytest.importorskip("onnxruntime")

MODELS = ROOT / "test/data/models"


@cache
def benchmark():
    return runpy.run_path(str(ROOT / "tools/benchmarks/layout_cost.py"))


def check_model(path, targets):
    module = benchmark()["read_static"](path)
    oracle = benchmark()["Oracle"](path, module)
    is_half = oracle.results[0].dtype == "float16"
    results = {}
    for target in targets:
        fuse(fused := module.clone(), target.name)
        for mode in PRECISION_MODES:
            result = results[target.name, mode] = benchmark()["measure"](fused, target, mode)
            assert result.is_optimal
            assert result.assigned.bytes <= result.baseline.bytes
            assert oracle.error(result.module) < (5e-3 if is_half or mode == "fp16" else 5e-6)
            assert target.name != "950" or result.assigned.trans_datas == 0
    return results


def test_a_resnet_converts_only_at_its_ends():
    results = check_model(MODELS / "resnet_legacy14.onnx", TARGETS)
    found = {name: r.assigned[1:] for (name, mode), r in results.items() if mode == "fp16"}
    assert found == {
        **dict.fromkeys(["310b", "910b", "A3"], (2, 2)),
        **dict.fromkeys(["310p", "910"], (2, 4)),
        "950": (2, 0),
    }


def test_a_transformer_costs_less_than_op_by_op():
    result = check_model(MODELS / "bert_legacy14.onnx", [target_named("310p")])["310p", "fp16"]
    assert result.assigned.bytes < result.baseline.bytes


@pytest.mark.parametrize("path", shared_files("models/*.onnx"))
@pytest.mark.slow
def test_shared_models(path):
    """One target of each kind. The benchmark runs all six."""
    check_model(path, map(target_named, ["310p", "910b", "950"]))


def test_the_benchmark_prints_its_table(monkeypatch, capsys):
    model = str(MODELS / "resnet_legacy14.onnx")
    monkeypatch.setattr("sys.argv", ["layout_cost.py", model, "--targets=950", "--counts"])
    assert benchmark()["main"]() == 0
    # 3 x 32 x 32 pixels and 10 classes, each cast between 4 bytes and 2.
    assert "| resnet_legacy14 | 18,492 (2, 0) → 18,492 (2, 0) |" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["resnet_legacy14", "bert_legacy14"])
@pytest.mark.slow
def test_dynamic_models_pass_the_check_and_are_read_back(name, tmp_path, capsys):
    flags = "--fusion-pipeline=310p --assign-layouts --precision-mode=fp16 --check-numerics"
    output = tmp_path / "out.mlir"
    assert opt.main([str(MODELS / f"{name}.onnx"), *flags.split(), "-o", str(output)]) == 0
    assert "--input-shape" in capsys.readouterr().err
    assert any(op.name == "ascend.trans_data" for op in files.read_graph(output).walk())


@needs_shared
def test_ge_s_own_assignment_gains_no_conversion(tmp_path):
    dump, output = SHARED / "ge/ge_proto_00046_afterUBMatch.txt", tmp_path / "out.mlir"
    assert opt.main([str(dump), "--fusion-pipeline=310p", "--assign-layouts", f"-o={output}"]) == 0
    names = [op.name for op in files.read_graph(output).walk()]
    assert (names.count("ascend.cast"), names.count("ascend.trans_data")) == (1, 1)

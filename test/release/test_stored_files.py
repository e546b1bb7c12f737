"""Files that a release wrote still open, run and export."""

import shutil

import numpy as np
import onnx
import onnxruntime
import pytest

from ascend_tools import files, mlir, opt
from ascend_tools.numerics import run
from shared_data import ROOT

STORED = ROOT / "test/data/format-1"
EXPORTS = {
    "custom.mlir": ("mlir", "onnx", "air"),
    "generic.mlir": ("mlir", "onnx", "air"),
    "blocked.mlir": ("mlir", "air"),
    "opaque.mlir": ("mlir", "onnx"),
    "model.air": ("mlir", "onnx", "air", "txt"),
    "from_air.mlir": ("mlir", "onnx", "air"),
    "from_ge.mlir": ("mlir", "air", "txt"),
}
IN_F16 = "blocked.mlir", "from_ge.mlir"


def arrays(name, prefix):
    with np.load((STORED / name).with_suffix(".npz")) as stored:
        return {key.removeprefix(prefix): stored[key] for key in stored if key.startswith(prefix)}


def assert_same_results(results, name):
    expected = arrays(name, "out.")
    assert list(results) == list(expected)
    for key, array in expected.items():
        assert results[key].dtype == array.dtype
        np.testing.assert_allclose(results[key], array, atol=4e-3 if name in IN_F16 else 2e-5)


@pytest.mark.parametrize("name", EXPORTS)
def test_it_runs(name):
    assert_same_results(run(files.read_graph(STORED / name), arrays(name, "in.")), name)


@pytest.mark.parametrize("flags", [[], ["--fusion-pipeline=910b"]], ids=["as it is", "fused"])
@pytest.mark.parametrize(
    ("name", "format"), [(name, format) for name in EXPORTS for format in EXPORTS[name]]
)
def test_it_exports(name, format, flags, tmp_path):
    output, inputs = tmp_path / f"out.{format}", arrays(name, "in.")
    assert opt.main([str(STORED / name), *flags, "-o", str(output)]) == 0
    assert_same_results(run(files.read_graph(output), inputs), name)
    if format == "onnx":
        onnx.checker.check_model(output, full_check=True)
        session = onnxruntime.InferenceSession(output)
        names = [port.name for port in session.get_outputs()]
        assert_same_results(dict(zip(names, session.run(None, inputs))), name)


@pytest.mark.parametrize("name", ["custom.mlir", "generic.mlir", "opaque.mlir", "model.air"])
def test_it_can_be_rewritten_in_place(name, tmp_path):
    for path in STORED.glob(f"{name.partition('.')[0]}.*"):
        shutil.copy(path, tmp_path)
    path = str(tmp_path / name)
    assert opt.main([path, "--fusion-pipeline=910b", "-o", path]) == 0
    assert_same_results(run(files.read_graph(path), arrays(name, "in.")), name)


def test_an_opaque_ge_node_is_written_back(tmp_path):
    output = tmp_path / "out.txt"
    assert opt.main([str(STORED / "from_ge_opaque.mlir"), "-o", str(output)]) == 0
    assert 'type: "Mish"' in output.read_text("utf-8")
    assert 'input: "ready:-1"' in output.read_text("utf-8")


@pytest.mark.parametrize("name", ["every_op.mlir", "every_op_generic.mlir"])
def test_every_op_reads_as_it_did(name):
    assert mlir.to_text(mlir.read(STORED / name)) == (STORED / "every_op.mlir").read_text("utf-8")

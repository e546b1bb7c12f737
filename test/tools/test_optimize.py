"""`optimize()`: the command as a function."""

import gc
import os
import pickle
import signal
from pathlib import Path

import numpy as np
import onnx
import pytest

from ascend_dialect import AscendError, ops
from ascend_passes import Fusion
from ascend_tools import CheckError, files, mlir, opt, optimize
from shared_data import ROOT, shared_files

MODELS = sorted((ROOT / "test/data/models").glob("*.onnx"))
MODEL = ROOT / "docs/examples/model.onnx"
GRAPH = """
func.func @main(%x: tensor<?x8x7x7xf32> {ascend.name = "x"}) -> tensor<?x8x1x1xf32> {
  %r = ascend.relu %x : tensor<?x8x7x7xf32>
  %y = ascend.global_average_pool %r : tensor<?x8x1x1xf32>
  return %y : tensor<?x8x1x1xf32>
}"""


class DropRelu(Fusion):
    """relu(x) -> x"""

    name = "DropRelu"
    root = ops.ReluOp

    def rewrite(self, op, build):
        return op.x


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_same_bytes(model, name):
    for folder in ("command", "function"):
        os.mkdir(folder)
    assert opt.main([str(model), "--fusion-pipeline=910b", "-o", f"command/{name}"]) == 0
    optimize(model, "910b", output=f"function/{name}")
    command, function = (
        {path.name: path.read_bytes() for path in Path(folder).iterdir()}
        for folder in ("command", "function")
    )
    assert name in command
    assert command == function


@pytest.mark.parametrize(("model", "name"), list(zip(MODELS, ["a.onnx", "a.mlir", "a.air"])))
def test_it_writes_the_commands_bytes(model, name):
    assert_same_bytes(model, name)


@pytest.mark.parametrize("model", shared_files("models/*.onnx"))
@pytest.mark.slow
def test_it_writes_the_commands_bytes_for_every_shared_model(model):
    assert_same_bytes(model, "a.onnx")


def test_a_proto_gives_what_its_file_gives_and_is_not_changed():
    proto = onnx.load(MODEL)
    before = proto.SerializeToString()
    result = optimize(proto, "910b", check_numerics=True, strict=True)
    assert proto.SerializeToString() == before
    assert os.listdir() == []
    assert any("under onnxruntime: passed" in line for line in result.outcome.lines)
    optimize(MODEL, "910b", output="a.onnx")
    assert result.to_onnx() == onnx.load("a.onnx")


def test_a_module_is_not_changed():
    module = mlir.parse(GRAPH)
    before = mlir.to_text(module)
    result = optimize(module, 950, input_shape={"x": [2, -1, None, 7]})
    assert mlir.to_text(module) == before
    assert result.log.count() == {"GlobalavgpoolPass": 1}
    assert "-> tensor<2x8x1x1xf32>" in mlir.to_text(result.graph)
    assert result.outcome is None


def test_the_output_may_not_replace_a_modules_weights():
    Path("a.onnx").write_bytes(MODELS[0].read_bytes())
    with pytest.raises(AscendError, match="data file of the input"):
        optimize(files.read_graph("a.onnx"), "950", output="a.onnx")


@pytest.mark.parametrize(
    ("target", "options"),
    [
        (None, {}),
        ("950", {"fusion_pipeline": False}),
        (None, {"passes": ["cse", "dce"]}),
        ("950", {"only_fusions": []}),
        ("950", {"disable_fusions": "GlobalavgpoolPass"}),
        ("950", {"disable_fusions": ["GlobalavgpoolPass"]}),
    ],
)
def test_ways_to_leave_a_fusion_out(target, options):
    assert not optimize(mlir.parse(GRAPH), target, **options).log.count()


def test_it_is_silent_and_leaves_the_process_alone(capfd):
    def state():
        handlers = map(signal.getsignal, (signal.SIGINT, signal.SIGTERM))
        return gc.isenabled(), gc.get_freeze_count(), *handlers

    before = state()
    result = optimize(MODEL, "Ascend910B", output="a.onnx", check_numerics=True)
    assert state() == before
    assert tuple(capfd.readouterr()) == ("", "")
    assert "Atlas A2 is 910b" in result.messages[0]
    result = optimize(mlir.parse(GRAPH), "950", stats=True)
    assert capfd.readouterr().err.splitlines() == "\n".join(result.messages).splitlines() != []


def test_a_failed_check_raises_with_its_outcome():
    inputs = {"x": -np.ones((1, 8, 7, 7), np.float32)}
    options = {"load_fusions": [DropRelu], "check_numerics": True, "inputs": inputs}
    with pytest.raises(CheckError, match="the results differ") as caught:
        optimize(mlir.parse(GRAPH), "950", **options)
    outcome = pickle.loads(pickle.dumps(caught.value)).outcome
    assert (outcome.status, outcome.blamed) == ("failed", "DropRelu")
    assert os.listdir() == []


def test_unchecked_raises_only_under_strict():
    module = mlir.parse(GRAPH.replace("relu %x", 'opaque %x {op_type = "A", domain = "ge"}'))
    assert optimize(module, "950", check_numerics=True).outcome.status == "unchecked"
    with pytest.raises(CheckError) as caught:
        optimize(module, "950", output="a.mlir", check_numerics=True, strict=True)
    assert caught.value.outcome.status == "unchecked"
    assert os.listdir() == []


@pytest.mark.parametrize(
    ("source", "options", "error", "message"),
    [
        ("no.onnx", {}, AscendError, "no.onnx"),
        (onnx.ModelProto(), {}, AscendError, "empty"),
        (b"bytes", {}, TypeError, "not bytes"),
        (MODEL, {"strict": True}, AscendError, "--strict needs --check-numerics"),
        (MODEL, {"tolerance": -1, "check_numerics": True}, AscendError, "from 0 up"),
        (MODEL, {"input_shape": {"input": [1.5]}}, AscendError, "is not like"),
        (MODEL, {"load_fusions": [int]}, AscendError, "nor a subclass of Fusion"),
        (MODEL, {"output": "no/a.onnx"}, AscendError, "there is no folder"),
        (MODEL, {"check_numeric": True}, TypeError, "check_numeric"),
        (MODEL, {"split_input_file": True}, TypeError, "for the command only"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_calls(source, options, error, message):
    with pytest.raises(error, match=message):
        optimize(source, "950", **options)

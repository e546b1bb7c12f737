"""What `--check-numerics` reports, other than blame."""

import re
from pathlib import Path

import numpy as np
import onnx
import pytest

from ascend_dialect import GraphBuilder, ops
from ascend_dialect.dtypes import F32
from ascend_dialect.targets import target_named
from ascend_passes import Options
from ascend_passes.engine.driver import apply_fusions
from ascend_passes.fusions import FUSIONS
from ascend_tools import files, mlir
from ascend_tools.numerics import Settings, check_numerics, check_onnx_files
from shared_data import ROOT, shared_files

CHECK = "ascend-opt in.mlir --fusion-pipeline=910b --check-numerics"
FP16 = f"{CHECK} --assign-layouts --precision-mode=fp16"
MODELS = ROOT / "test" / "data" / "models"


def write(*lines, type="tensor<4x8xf32>"):
    body = "".join(f"  {line} : {type}\n" if " : " not in line else f"  {line}\n" for line in lines)
    Path("in.mlir").write_text(f"func.func @f(%x: {type}) -> {type} {{\n{body}return %y : {type}}}")


def test_dynamic_dimensions_get_several_sizes(command):
    write("%y = ascend.identity %x", type="tensor<?x8xf32>")
    assert "passed on 3 sets of random inputs, with 1 rewrite checked" in command(CHECK)


def test_given_inputs_are_used_and_checked(command):
    write("%a = ascend.log %x", "%y = ascend.identity %a")
    np.savez("good.npz", arg0=np.ones((4, 8), np.float32))
    np.savez("negative.npz", arg0=-np.ones((4, 8), np.float32))
    np.savez("misshapen.npz", arg0=np.ones(3, np.float32))
    assert "passed on 1 set of given inputs" in command(f"{CHECK} --inputs=good.npz")
    assert "unchecked" in command(f"{CHECK} --inputs=negative.npz")
    assert "the input 'arg0' must be" in command(f"{CHECK} --inputs=misshapen.npz", 1)


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        (["%a = ascend.sub %x, %x", "%y = ascend.real_div %a, %a"], "'result0' is all NaN"),
        (
            ['%y = ascend.opaque %x {op_type = "Aipp", domain = "ge"}'],
            "no numpy function for the opaque op Aipp at in.mlir:2:3",
        ),
    ],
    ids=["all NaN", "no numpy function"],
)
def test_unchecked_is_not_passed(command, lines, reason):
    write(*lines)
    report = command(f"{CHECK} -o out.mlir")
    assert report.startswith("numerics: unchecked: ")
    assert reason in report
    assert "passed" not in report
    assert Path("out.mlir").exists()


def test_lossy_casts_need_a_tolerance(command):
    write("%a = ascend.cast %x : tensor<4x8xf16>", "%y = ascend.cast %a")
    assert "the same bits" in command(CHECK)
    report = command(f"{CHECK} --allow-lossy-casts", 1)
    assert "failed: TransOpWithoutReshapeFusionPass" in report
    assert "--allow-lossy-casts let it through" in report
    assert "tolerance 0.001" in command(f"{CHECK} --allow-lossy-casts --tolerance=1e-3")


def test_a_reproducer_replaces_no_file(command):
    write("%a = ascend.cast %x : tensor<4x8xf16>", "%y = ascend.cast %a")
    Path("in.repro.mlir").write_text("mine")
    assert "reproducer: in.repro2.mlir" in command(f"{CHECK} --allow-lossy-casts", 1)
    assert Path("in.repro.mlir").read_text() == "mine"


def test_fp16_reports_its_cost(command):
    write("%a = ascend.mul %x, %x", "%y = ascend.tanh %a")
    report = command(FP16)
    assert 1e-5 < float(re.search(r"fp16 costs a largest error of (\S+)", report)[1]) < 4e-3
    assert "no op overflows" in report
    assert "more than the tolerance allows" in command(f"{FP16} --tolerance=1e-5", 1)


@pytest.mark.parametrize(("last", "status"), [("log", 1), ("tanh", 0)])
def test_fp16_names_the_first_op_that_overflows(command, last, status):
    write(
        "%k = ascend.const dense<400.0> : tensor<f32>",
        "%a = ascend.mul %x, %k",
        "%b = ascend.mul %a, %a",
        "%c = ascend.add %b, %b",
        f"%y = ascend.{last} %c",
    )
    assert "the first op to overflow is 'ascend.mul' at in.mlir:4:3" in command(FP16, status)


@pytest.mark.parametrize(("target", "mode"), [("910b", "origin"), ("310p", "fp16")])
def test_a_blocked_network(command, target, mode):
    flags = f"--fusion-pipeline={target} --assign-layouts --precision-mode={mode} --check-numerics"
    assert "numerics: passed" in command(
        f"ascend-opt {MODELS / 'resnet_legacy14.onnx'} {flags} -o out.mlir"
    )
    assert "NC1HWC0" in Path("out.mlir").read_text()


def test_fp16_is_allowed_its_cost_under_onnxruntime_too(command):
    flags = "--fusion-pipeline=950 --assign-layouts --precision-mode=fp16 --check-numerics"
    report = command(f"ascend-opt {MODELS / 'resnet_legacy14.onnx'} {flags} -o out.onnx")
    assert "numerics under onnxruntime: passed" in report
    assert report.count("computing in fp16 costs a largest error of") == 2


def test_token_ids_and_masks_are_made_up(command):
    model = MODELS / "bert_legacy14.onnx"
    report = command(f"ascend-opt {model} --fusion-pipeline=950 --check-numerics -o out.onnx")
    assert "numerics: passed on 3 sets" in report
    assert "numerics under onnxruntime: passed on 3 sets" in report


def test_rewrites_that_trust_a_wrong_type_fail():
    text = """func.func @f(%x: tensor<4xf32>) -> tensor<1xi64> {
        %a = ascend.opaque %x {op_type = "Halve"} : tensor<3xf32>
        %y = ascend.shape %a : tensor<1xi64>
        return %y : tensor<1xi64>
    }"""

    def halve(op, arrays):
        return [arrays[0][:2]]

    def replay(module, observe=None):
        return apply_fusions(module, FUSIONS, Options(target_named("950")), observe)

    before, after = mlir.parse(text), mlir.parse(text)
    assert check_numerics(before, after, None, Settings(), halve).status == "unchecked"
    replay(after)
    outcome = check_numerics(before, after, replay, Settings(), halve)
    assert outcome.status == "failed"
    assert "Halve must be tensor<3xf32>, not float32 [2]" in outcome.lines[0]


@pytest.mark.parametrize("inputs", [None, {"x": -np.ones((2, 4), np.float32)}])
@pytest.mark.parametrize("runs_here", [True, False])
def test_two_onnx_files_that_differ(tmp_path, runs_here, inputs):
    for op in ("Relu", "Abs"):
        header = '<ir_version: 8, opset_import: ["" : 14]>'
        text = f"{header} g (float[n, 4] x) => (float[n, 4] y) {{ y = {op}(x) }}"
        onnx.save(onnx.parser.parse_model(text), tmp_path / f"{op}.onnx")
    relu, other = tmp_path / "Relu.onnx", tmp_path / "Abs.onnx"
    module, settings = files.read_graph(relu), Settings(inputs=inputs)
    if not runs_here:
        graph = GraphBuilder()
        x = graph.input("x", F32, ("n", 4))
        module = graph.finish(y=graph(ops.OpaqueOp([x], [x.type], op_type="Relu", domain="ge")))
    assert check_onnx_files(relu, relu, module, settings).status == "passed"
    assert check_onnx_files(relu, other, module, settings).status == "failed"


@pytest.mark.parametrize("path", shared_files("models/*.onnx"))
@pytest.mark.slow
def test_no_false_alarm_on_the_corpus(command, path):
    report = command(f"ascend-opt {path} --fusion-pipeline=950 --check-numerics -o out.mlir")
    assert report.startswith("numerics: passed")

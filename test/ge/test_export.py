"""Graphs from ONNX and MLIR as GE files."""

import numpy as np
import pytest

from ascend_dialect import ops
from ascend_dialect.ir.names import input_ports
from ascend_tools import opt
from ascend_tools.files import read_graph
from ascend_tools.run import main as ascend_run
from ge_graphs import ascend_opt, assert_same_results, load, nodes_of, results_of
from shared_data import ROOT, shared_files

RESNET = ROOT / "test/data/models/resnet_legacy14.onnx"
PIPELINE = "--fusion-pipeline=910b"
LAYOUTS = (PIPELINE, "--assign-layouts")


def assert_all_typed(path):
    opaque = [op for op in read_graph(path).walk() if isinstance(op, ops.OpaqueOp)]
    assert [(op.op_type, op.attributes) for op in opaque] == []


@pytest.mark.parametrize("flags", [(), (PIPELINE,), ("--fusion-pipeline=950",), LAYOUTS])
def test_resnet_gives_onnxruntimes_results(tmp_path, flags):
    session = pytest.importorskip("onnxruntime").InferenceSession(RESNET)
    (port,) = session.get_inputs()
    shape = [size if isinstance(size, int) else 2 for size in port.shape]
    inputs = {port.name: np.random.default_rng(0).standard_normal(shape, np.float32)}
    np.savez(tmp_path / "in.npz", **inputs)
    ascend_opt(RESNET, *flags, "-o", model := tmp_path / "resnet.air")
    assert ascend_run([str(model), f"--inputs={tmp_path}/in.npz", f"-o{tmp_path}/out.npz"]) == 0
    with np.load(tmp_path / "out.npz") as results:
        for output, expected in zip(session.get_outputs(), session.run(None, inputs)):
            np.testing.assert_allclose(results[output.name], expected, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("flags", [(), LAYOUTS], ids=["as it is", "with layouts"])
@pytest.mark.parametrize("model", shared_files("models/*.onnx"))
@pytest.mark.slow
def test_every_reference_model_keeps_its_results(tmp_path, model, flags):
    """Against the same graph as MLIR, so that only the export can make a difference."""
    ascend_opt(model, *flags, "-o", tmp_path / "a.mlir")
    ascend_opt(tmp_path / "a.mlir", "-o", tmp_path / "b.air")
    assert_same_results(tmp_path / "a.mlir", tmp_path / "b.air")


def exported(folder, signature, body, result):
    text = f"func.func @main({signature}) -> {result} {{\n{body}\nfunc.return %y : {result}\n}}"
    (folder / "in.mlir").write_text(text)
    ascend_opt(folder / "in.mlir", "-o", folder / "out.txt")
    assert_all_typed(folder / "out.txt")
    assert_same_results(folder / "in.mlir", folder / "out.txt")
    return nodes_of(load(folder / "out.txt"))


@pytest.mark.parametrize("result", ["tensor<f32>", "tensor<1x1xf32>"])
def test_float_status_is_written_as_its_expansion(tmp_path, result):
    nodes = exported(
        tmp_path, "%x: tensor<3xf16>", f"%y = ascend.float_status %x : {result}", result
    )
    types = [node.type for node in nodes.values() if node.type != "Const"]
    assert types == ["Data", "IsFinite", "ReduceAll", "Cast", "Sub", "NetOutput"]
    for last, status in ((1, 0), (np.inf, 1), (np.nan, 1)):
        (y,) = results_of(tmp_path / "out.txt", {"arg0": np.float16([0, 1, last])}).values()
        assert y.item() == status


def test_a_grouped_format_is_packed_into_one_integer(tmp_path):
    result = "tensor<18x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [32, 1, 3, 3], groups = 32>>"
    signature = "%x: tensor<32x1x3x3xf16, #ascend.format<NCHW>>"
    nodes = exported(tmp_path, signature, f"%y = ascend.trans_data %x : {result}", result)
    node = nodes["trans_data"]
    assert node.output_desc[0].attr["format_for_int"].i == 0x05_0020_04
    assert (node.attr["groups"].i, node.attr["dst_format"].s) == (32, b"FRACTAL_Z")


def test_depend_becomes_a_control_edge(tmp_path):
    body = """%a = ascend.neg %x : tensor<?xf32>
              %d = ascend.depend %x, %a : tensor<?xf32>
              %y = ascend.relu %d : tensor<?xf32>"""
    nodes = exported(tmp_path, "%x: tensor<?xf32>", body, "tensor<?xf32>")
    assert nodes["relu"].input == ["arg0:0", "neg:-1"]
    assert nodes["arg0"].output_desc[0].shape.dim == [-1]


def test_names_of_dimensions_survive(tmp_path):
    signature = ", ".join(f'%{x}: tensor<?x2xf32> {{ascend.dims = ["batch", ""]}}' for x in "ab")
    exported(tmp_path, signature, "%y = ascend.add %a, %b : tensor<?x2xf32>", "tensor<?x2xf32>")
    (main,) = read_graph(tmp_path / "out.txt").ops
    assert [port.dims for port in input_ports(main)] == [("batch", "")] * 2


def test_the_error_lists_every_op_without_a_prototype(tmp_path, capsys):
    onnx = pytest.importorskip("onnx")
    model = onnx.parser.parse_model("""<ir_version: 8, opset_import: ["" : 17]>
        g (float[2, 2] x) => (float[2, 2] y) {
            a = Hardmax(x)  b = Relu(a)  c = Hardmax(b)  y = MeanVarianceNormalization(c) }""")
    onnx.save(model, tmp_path / "in.onnx")
    assert opt.main([str(tmp_path / "in.onnx"), "-o", str(tmp_path / "out.air")]) == 1
    assert capsys.readouterr().err.endswith(
        "prototype is known for Hardmax (2 times), MeanVarianceNormalization\n"
    )
    assert not (tmp_path / "out.air").exists()

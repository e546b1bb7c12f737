"""The weight file beside a `.mlir` file."""

import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from ascend_dialect import AscendError, GraphBuilder, ops
from ascend_dialect.dtypes import F32
from ascend_dialect.ir.constants import array_source, blob, contents_from, read_bytes
from ascend_dialect.ir.names import Port, input_ports
from ascend_dialect.ir.tensors import Tensor
from ascend_tools import mlir
from ascend_tools.opt import main

A, B = np.arange(100, dtype=np.float32), np.arange(100, 200, dtype=np.float32)
VECTOR = Tensor(F32, (100,))


def graph(*arrays, key="w"):
    g = GraphBuilder()
    values = [g(ops.ConstOp(array_source(a), Tensor(F32, a.shape), key)) for a in arrays]
    return g.finish(**{f"y{index}": value for index, value in enumerate(values)})


def constants(path):
    return [op.array().tolist() for op in mlir.read(path).walk() if isinstance(op, ops.ConstOp)]


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("key", ["w", "__metadata__", '权重 "1"%41', "\udcff", "", "k" * 9999])
def test_equal_labels_get_their_own_valid_keys(key):
    mlir.write(graph(A, B, key=key), "模型.mlir")
    assert constants("模型.mlir") == [A.tolist(), B.tolist()]
    assert sorted(a.tolist() for a in load_file("模型.safetensors").values()) == constants(
        "模型.mlir"
    )


def test_one_source_is_written_once_for_each_type():
    g, source = GraphBuilder(), array_source(A)
    a, b, c = (g(ops.ConstOp(source, t)) for t in (VECTOR, VECTOR, Tensor(F32, (4, 25))))
    mlir.write(g.finish(a=a, b=b, c=c), "m.mlir")
    assert sorted(a.shape for a in load_file("m.safetensors").values()) == [(4, 25), (100,)]


def test_a_stored_weight_can_be_viewed_in_another_shape():
    mlir.write(graph(A), "m.mlir")
    stored = next(op for op in mlir.read("m.mlir").walk() if isinstance(op, ops.ConstOp))
    view = ops.ConstOp(stored.source(), Tensor(F32, (4, 25)))
    assert view.array().tolist() == A.reshape(4, 25).tolist()


def test_defaults_and_payloads_are_kept():
    g, payload = GraphBuilder(), bytes(range(256)) * 20
    x = g.argument(Port("x", default=contents_from(array_source(A), VECTOR, "x")), VECTOR.type)
    y = g(ops.OpaqueOp([x], [VECTOR.type], op_type="Op", payload=blob(payload, "x")))
    mlir.write(g.finish(y=y), "m.mlir")
    assert main(["m.mlir", "-o", "n.mlir", "--print-op-generic"]) == 0
    func = mlir.read("n.mlir").ops.first
    assert read_bytes(input_ports(func)[0].default) == A.tobytes()
    assert read_bytes(func.body.block.first_op.payload) == payload
    assert load_file("n.safetensors")["x"].tolist() == A.tolist()


def test_output_may_be_the_input_and_keeps_only_live_weights(folder):
    g = GraphBuilder()
    g.const(A)
    mlir.write(g.finish(y=g.const(B)), "m.mlir")
    assert main(["m.mlir", "-o", "m.mlir", "--fusion-pipeline=950"]) == 0
    assert constants("m.mlir") == [B.tolist()]
    assert len(load_file("m.safetensors")) == 1
    assert names(folder) == ["m.mlir", "m.safetensors"]


def test_weights_that_a_copy_refers_to_are_kept(folder):
    mlir.write(graph(A), "m.mlir")
    shutil.copy("m.mlir", "copy.mlir")
    for _ in range(2):
        mlir.write(graph(B), "m.mlir")
    assert (constants("copy.mlir"), constants("m.mlir")) == ([A.tolist()], [B.tolist()])
    assert names(folder) == ["copy.mlir", "m.1.safetensors", "m.mlir", "m.safetensors"]


def test_weights_that_the_input_refers_to_from_above_are_kept(folder):
    (folder / "sub").mkdir()
    mlir.write(graph(A, B), "sub/m.mlir")
    text = (folder / "sub/m.mlir").read_text().replace('"m.safe', '"sub/m.safe')
    (folder / "top.mlir").write_text(text.replace('"w"', '"w_1"'))
    before = (folder / "sub/m.safetensors").read_bytes()
    assert main(["top.mlir", "-o", "sub/m.mlir"]) == 0
    assert (folder / "sub/m.safetensors").read_bytes() == before
    assert constants("sub/m.mlir") == [B.tolist()] * 2


def test_a_users_own_safetensors_file_is_read_and_never_replaced(folder):
    save_file({"w": A, "other": B}, "m.safetensors")
    (folder / "m.mlir").write_text(mlir.to_text(graph(A)).replace('<""', '<"m.safetensors"'))
    assert main(["m.mlir", "-o", "m.mlir"]) == 0
    assert constants("m.mlir") == [A.tolist()]
    assert set(load_file("m.safetensors")) == {"w", "other"}


def test_standard_output_gets_references_and_no_file(folder, capsys):
    mlir.write(graph(A), "m.mlir")
    (folder / "m.safetensors").unlink()
    assert main(["m.mlir", "--fusion-pipeline=950"]) == 0
    assert '#ascend.weight<"m.safetensors", "w">' in capsys.readouterr().out
    assert names(folder) == ["m.mlir"]


@pytest.mark.parametrize("size", [4, 100])
@pytest.mark.parametrize("flags", ["-t mlir -o", "-t air -o", "--report"])
def test_no_output_replaces_an_onnx_data_file(folder, capsys, flags, size):
    import onnx

    a = onnx.numpy_helper.from_array(A[:size], "a")
    y = onnx.helper.make_tensor_value_info("y", a.data_type, [size])
    relu = onnx.helper.make_node("Relu", ["a"], ["y"])
    model = onnx.helper.make_model(onnx.helper.make_graph([relu], "g", [], [y], [a]))
    onnx.save(model, "m.onnx", save_as_external_data=True, location="w.bin", size_threshold=0)
    assert main(["m.onnx", *flags.split(), "w.bin"]) == 1
    assert "it is a data file of the input" in capsys.readouterr().err
    assert (folder / "w.bin").read_bytes() == A[:size].tobytes()


def test_nor_a_side_file():
    mlir.write(graph(A), "m.mlir")
    assert main(["m.mlir", "-t", "mlir", "-o", "m.safetensors"]) == 1
    assert constants("m.mlir") == [A.tolist()]


def test_a_graph_without_weights_stays_whole_on_standard_output(folder, capsys):
    (folder / "m.mlir").write_text(
        f"func.func @f() -> {VECTOR.type} {{\n"
        f"  %a = ascend.const dense<{A.tolist()}> : {VECTOR.type}\n"
        f"  %b = ascend.add %a, %a : {VECTOR.type}\n"
        f"  return %b : {VECTOR.type}\n}}"
    )
    assert main(["m.mlir", "--fusion-pipeline=950"]) == 0
    (folder / "printed.mlir").write_text(capsys.readouterr().out)
    assert constants("printed.mlir") == [(2 * A).tolist()]


def test_a_file_without_its_weights_gets_a_warning(folder, capsys):
    (folder / "printed.mlir").write_text(mlir.to_text(graph(A, B)))
    assert main(["printed.mlir", "-o", "m.mlir"]) == 0
    assert "warning: m.mlir cannot be run: 2 of its weights" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:-1], "is truncated"),
        (lambda data: b"version https://git-lfs", "is not a safetensors file"),
        (lambda data: data.replace(b'"w"', b'"v"'), "has no tensor 'w'"),
        (lambda data: data.replace(b"F32", b"I32"), "is I32 [100], not F32 [100]"),
    ],
)
def test_a_bad_weight_file_leaves_the_output_alone(folder, capsys, damage, message):
    mlir.write(graph(B), "out.mlir")
    mlir.write(graph(A), "m.mlir")
    (folder / "m.safetensors").write_bytes(damage((folder / "m.safetensors").read_bytes()))
    assert main(["m.mlir", "-o", "out.mlir"]) == 1
    error = capsys.readouterr().err
    assert error.startswith("m.mlir:3:5: error: ")
    assert message in error
    assert constants("out.mlir") == [B.tolist()]
    assert len(names(folder)) == 4


@pytest.mark.parametrize("file", ["../m.safetensors", "/m.safetensors", "C:m", "a%5C..%5C..%5Cm"])
def test_a_reference_cannot_leave_the_folder(file):
    with pytest.raises(AscendError, match="must lie inside the folder"):
        mlir.parse(mlir.to_text(graph(A)).replace('<""', f'<"{file}"'))


def test_weights_lie_beside_the_file_that_a_link_names(folder):
    (folder / "sub").mkdir()
    (folder / "latest.mlir").symlink_to("sub/m.mlir")
    mlir.write(graph(A), "latest.mlir")
    assert names(folder / "sub") == ["m.mlir", "m.safetensors"]
    assert constants("latest.mlir") == constants("sub/m.mlir") == [A.tolist()]


def test_a_linked_weight_file_cannot_leave_the_folder(folder):
    (folder / "sub").mkdir()
    mlir.write(graph(A), "m.mlir")
    shutil.copy("m.mlir", "sub")
    (folder / "sub/m.safetensors").symlink_to(folder / "m.safetensors")
    with pytest.raises(AscendError, match="a link that leaves its folder"):
        constants("sub/m.mlir")

"""What a write does to the files around its output, and to modules that still read them."""

import os
import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest

from ascend_dialect import AscendError
from ascend_tools import files, opt, run
from ascend_tools.onnx.references import references
from onnx_text import parse
from weight_pairs import FORMATS, make, names, number_in, number_of, pair_names

each_format = pytest.mark.parametrize("format", FORMATS)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    (tmp_path / "out").mkdir()
    monkeypatch.chdir(tmp_path / "out")


def write(number, output, format=None, status=0):
    format = format or Path(output).suffix[1:]
    source = Path(f"../{number}/m.{format}")
    if not source.exists():
        make(source, number)
    assert opt.main([str(source), "-t", format, "-o", output]) == status


def contents():
    return {name: Path(name).read_bytes() for name in names()}


@each_format
def test_a_second_write_keeps_the_names(format):
    for number in (1, 2, 3):
        write(number, f"模型.{format}")
        assert names() == pair_names(f"模型.{format}", number)
        assert number_of(f"模型.{format}") == number


@each_format
@pytest.mark.parametrize("copy", ["keep.{}", "m.{}.bak", "keep", ".keep"])
def test_a_copy_keeps_its_weights(format, copy):
    write(1, path := f"m.{format}")
    shutil.copy(path, copy := copy.format(format))
    for number in (2, 3):
        write(number, path)
        assert (number_of(copy, format), number_of(path), len(names())) == (1, number, 4)


def test_so_does_a_text_dump():
    write(1, "m.air")
    assert opt.main(["m.air", "-o", "m.txt"]) == 0
    write(2, "m.air")
    assert number_of("m.txt") == 1
    assert opt.main(["m.air", "-o", "m.txt"]) == 0
    assert names() == [*pair_names("m.air", 2), "m.txt"]


def test_so_does_a_copy_that_an_editor_has_saved():
    write(1, "m.mlir")
    Path("keep").write_text("\n// 注释\n" + Path("m.mlir").read_text(), "utf-8-sig", newline="\r\n")
    write(2, "m.mlir")
    assert number_of("keep") == 1


@pytest.mark.parametrize("format", ["mlir", "onnx"])
def test_a_graph_that_has_lost_its_weights_gets_no_others(format):
    write(1, path := f"m.{format}")
    os.rename(path, "keep")
    os.remove(*set(names()) - {"keep"})
    write(2, path)
    with pytest.raises(AscendError, match=r"No such file|is missing"):
        number_in(files.read_graph("keep", format))


@pytest.mark.parametrize(
    "outputs", [("net.v1", "net.v2"), ("model", "model.mlir"), ("a.v1", "a.mlir", "a.1.mlir")]
)
def test_graphs_of_one_stem_have_their_own_weights(outputs):
    for first in (1, 4):
        for number, output in enumerate(outputs, first):
            write(number, output, "mlir")
        assert [number_of(output, "mlir") - first for output in outputs] == [*range(len(outputs))]
        assert len(names()) == 2 * len(outputs)


@pytest.mark.parametrize("format", ["mlir", "onnx"])
def test_a_write_during_another_shares_no_file_with_it(format, monkeypatch):
    make(f"../2/m.{format}", 2)
    module, fsync = files.read_graph(make(f"../1/m.{format}", 1)), os.fsync

    def meanwhile(descriptor):
        monkeypatch.setattr(os, "fsync", fsync)
        write(2, "net.v1", format)
        shutil.copy("net.v1", "net.v2")

    monkeypatch.setattr(os, "fsync", meanwhile)
    files.write_graph(module, "net.v1", format)
    assert (number_of("net.v1", format), number_of("net.v2", format), len(names())) == (1, 2, 4)


@pytest.mark.parametrize("data", ["a.onnx.data", "a.onnx.2.data", "weights.bin"])
def test_writing_in_place_keeps_one_copy_of_the_weights(data):
    make("a.onnx", 2, data)
    for _ in range(3):
        assert opt.main(["a.onnx", "-o", "a.onnx"]) == 0
        assert (names(), number_of("a.onnx")) == (["a.onnx", "a.onnx.data"], 2)


def test_a_data_file_of_the_users_naming_stays_when_another_model_replaces_its_graph():
    make("a.onnx", 1, "weights.bin")
    write(2, "a.onnx")
    assert names() == ["a.onnx", "a.onnx.data", "weights.bin"]


def test_so_does_one_that_two_models_share():
    shutil.copy(make("a.onnx", 1, "weights.bin"), "b.onnx")
    assert opt.main(["a.onnx", "-o", "a.onnx"]) == 0
    assert (number_of("a.onnx"), number_of("b.onnx")) == (1, 1)


def test_an_input_in_another_folder_keeps_its_data_file():
    write(1, "m.onnx")
    model = onnx.load("m.onnx", load_external_data=False)
    model.graph.initializer[0].external_data[0].value = "out/m.onnx.data"
    Path("../top.onnx").write_bytes(model.SerializeToString())
    assert opt.main(["../top.onnx", "-o", "m.onnx"]) == 0
    assert names() == ["m.onnx", "m.onnx.1.data", "m.onnx.data"]


@each_format
def test_a_graph_without_weights_takes_the_old_ones_away(format):
    write(1, path := f"m.{format}")
    onnx.save(parse("g (float[3] x) => (float[3] y) { y = Relu(x) }"), "../relu.onnx")
    assert opt.main(["../relu.onnx", "-o", path]) == 0
    assert names() == [path]


def test_data_files_are_found_in_bodies_and_behind_large_weights():
    model = parse("""g (bool c) => (float[9] y) { y = If(c) <
        then_branch = p () => (float[9] r) { r = Identity(b) },
        else_branch = q () => (float[9] r) { r = Identity(b) }> }""")
    decoy = b"\x0a\x08location\x12\x01x" * 100_000
    for graph, name in ((model.graph, "a"), (model.graph.node[0].attribute[0].g, "权重" * 40)):
        graph.initializer.append(onnx.numpy_helper.from_array(np.frombuffer(decoy, "u1")))
        graph.initializer.add().external_data.add(key="location", value=name)
    assert sorted(references(model.SerializeToString())) == ["a", "权重" * 40]


@pytest.mark.parametrize(
    "name", ["m.mlir", "m.safetensors", "m.onnx", "m.onnx.data", "m.air"], ids=str
)
def test_a_read_only_file_is_refused(name, capsys):
    write(1, path := name.replace("safetensors", "mlir").removesuffix(".data"))
    os.chmod(name, 0o444)
    before = contents()
    write(2, path, status=1)
    assert f"{name}: it is read-only" in capsys.readouterr().err
    assert contents() == before


@pytest.mark.parametrize("format", ["mlir", "onnx"])
@pytest.mark.parametrize("has_copy", [False, True])
def test_modes_are_kept(format, has_copy):
    write(1, path := f"m.{format}")
    for name in names():
        os.chmod(name, 0o640 if name == path else 0o600)
    if has_copy:
        shutil.copy(path, "keep")
    write(2, path)
    for name in names():
        assert os.stat(name).st_mode & 0o777 == (0o640 if name in (path, "keep") else 0o600)


@pytest.mark.parametrize("format", ["onnx", "air"])
def test_a_link_into_another_folder_is_refused(format, capsys):
    target = make(f"../real/m.{format}", 1)
    os.symlink(target, link := f"link.{format}")
    write(2, link, status=1)
    assert "it is a link into another folder" in capsys.readouterr().err
    assert (names(), number_of(target)) == ([link], 1)


@each_format
def test_a_link_within_the_folder_is_written_through(format):
    write(1, path := f"m.{format}")
    os.symlink(path, link := f"link.{format}")
    write(2, link)
    assert os.path.islink(link)
    assert (number_of(link), number_of(path), len(names())) == (2, 2, 3)


@each_format
def test_a_module_keeps_the_weights_that_its_process_overwrites(format):
    write(1, path := f"m.{format}")
    module = files.read_graph(path)
    write(2, path)
    assert number_in(module) == 1
    files.write_graph(module, path)
    assert (number_of(path), names()) == (1, pair_names(path, 1))


@each_format
def test_weights_that_another_process_replaced_are_an_error(format):
    write(2, path := f"m.{format}")
    module, (weights,) = files.read_graph(path), set(names()) - {path}
    two, three = (np.float32(number).tobytes() for number in (2, 3))
    Path("other").write_bytes(Path(weights).read_bytes().replace(two, three))
    os.replace("other", weights)
    with pytest.raises(AscendError, match="has changed since its graph was read"):
        number_in(module)


@pytest.mark.parametrize(
    ("name", "flag", "limit"),
    [
        ("ge_proto.txt", "", "2 GiB"),
        ("m.air", "", "2 GiB"),
        ("m.onnx", "", "2 GiB"),
        ("m.mlir", "", "512 MiB"),
        ("switch.cfg", "--fusion-switch-file=", "16 MiB"),
    ],
)
def test_a_huge_input_is_refused_unread(name, flag, limit, capsys):
    with open(name, "wb") as file:
        file.truncate(3 << 30)  # It takes no room.
    rest = [str(make("small.mlir", 1)), "--fusion-pipeline=910b"] if flag else []
    assert opt.main([flag + name, *rest]) == 1
    assert f"is above the limit of {limit}" in capsys.readouterr().err


@pytest.mark.skipif(not os.path.exists("/dev/zero"), reason="there is no /dev/zero")
def test_endless_inputs_are_refused(capsys):
    assert run.main([str(make("m.mlir", 1)), "--inputs", "/dev/zero"]) == 1
    assert "it is a device" in capsys.readouterr().err


@pytest.mark.parametrize(("format", "data"), [("mlir", "m.safetensors"), ("onnx", "m.onnx.data")])
def test_an_output_may_not_replace_another_graphs_weights(format, data, capsys):
    write(1, f"m.{format}")
    before = contents()
    write(2, data, format, status=1)
    assert "it holds the weights of another graph" in capsys.readouterr().err
    assert contents() == before

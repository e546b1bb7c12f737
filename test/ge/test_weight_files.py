"""Weights that lie in files of their own."""

import numpy as np
import pytest

from ascend_tools import opt
from ascend_tools.ge import container
from ge_graphs import Desc, Graph, ascend_opt, load, nodes_of, results_of, save, set_attributes

WEIGHT = np.arange(300, dtype=np.float32)
NAME = "air_weight/model/w_file"


def model_in(folder, location=NAME, type="Const"):
    g = Graph()
    g.output(g.node("sum", "Add", [g.data("x", Desc("f32", (300,))), g.const("w", WEIGHT)]))
    if location:
        g.nodes["w"].type = type
        g.nodes["w"].attr["value"].t.ClearField("data")
        set_attributes(g.nodes["w"], location=location, length=WEIGHT.nbytes)
    (folder / NAME).parent.mkdir(parents=True)
    (folder / NAME).write_bytes(WEIGHT.tobytes())
    return save(g, folder / "model.air")


def weight_seen_by(path):
    return results_of(path, {"x": np.zeros(300, np.float32)})["sum:0"]


@pytest.mark.parametrize("type", ["Const", "FileConstant"])
def test_they_follow_the_model_through_mlir(tmp_path, type):
    source = model_in(tmp_path / "a", type=type)
    ascend_opt(source, "-o", tmp_path / "model.mlir")
    ascend_opt(tmp_path / "model.mlir", "-o", tmp_path / "model.air")
    assert load(tmp_path / "model.air") == load(source)
    assert (tmp_path / NAME).read_bytes() == WEIGHT.tobytes()


def test_a_model_may_replace_itself(tmp_path):
    path = model_in(tmp_path)
    ascend_opt(path, "--fusion-pipeline=950", "-o", path)
    np.testing.assert_array_equal(weight_seen_by(path), WEIGHT)


def test_another_models_weights_are_not_overwritten(tmp_path, capsys):
    source, other = model_in(tmp_path / "a"), model_in(tmp_path / "b")
    (other.parent / NAME).write_bytes(b"theirs")
    assert opt.main([str(source), "-o", str(other.parent / "new.air")]) == 1
    assert "holds other weights" in capsys.readouterr().err
    assert (other.parent / NAME).read_bytes() == b"theirs"
    assert not (other.parent / "new.air").exists()


@pytest.mark.parametrize("location", ["missing", f"../b/{NAME}", f"link/{NAME}"])
def test_a_file_that_is_not_in_the_folder_is_only_named(tmp_path, capsys, location):
    source = model_in(tmp_path / "a", location)
    (tmp_path / "a" / "link").symlink_to(model_in(tmp_path / "b").parent)
    ascend_opt(source)
    assert f"there is no file '{location}' in the model's folder" in capsys.readouterr().out
    ascend_opt(source, "-o", tmp_path / "out.air")
    assert load(tmp_path / "out.air") == load(source)


def test_weights_move_out_of_a_model_that_would_be_too_large(tmp_path, monkeypatch):
    source, output = model_in(tmp_path / "a", None), tmp_path / "out.air"
    ascend_opt(source, "-o", tmp_path / "model.mlir")
    monkeypatch.setattr(container, "MAX_BYTES", source.stat().st_size - 100)
    ascend_opt(tmp_path / "model.mlir", "-o", output)
    node = nodes_of(load(output))["w"]
    assert (node.attr["value"].t.data, node.attr["length"].i) == (b"", WEIGHT.nbytes)
    np.testing.assert_array_equal(weight_seen_by(output), WEIGHT)

"""Random ops: what fusions, the check and `ascend-run` make of them."""

import numpy as np
import onnx
import pytest

from ascend_tools import files, optimize
from ascend_tools.numerics import run
from onnx_text import op_types, parse

X = np.float32([1, 2, 3, 4])
VOICE = """g (float[4] x, float scale) => (float[4] y) {
    noise = RandomNormalLike(x)  spread = Exp(x)  shaped = Mul(noise, spread)
    scaled = Mul(shaped, scale)  sum = Add(x, scaled)  y = Identity(sum)
}"""


def saved(folder, text, **weights):
    onnx.save(parse(text, **weights), folder / "in.onnx")
    return folder / "in.onnx"


def test_it_is_never_merged_folded_or_removed(tmp_path):
    text = """g () => (float[4] y) {
        a = RandomNormalLike(x)  b = RandomNormalLike(x)  idle = RandomNormalLike(x)  y = Sub(a, b)
    }"""
    optimize(saved(tmp_path, text, x=X), "910b", output=tmp_path / "out.onnx")
    assert op_types(onnx.load(tmp_path / "out.onnx")) == ["RandomNormalLike"] * 3 + ["Sub"]
    assert run(files.read_graph(tmp_path / "out.onnx"), {})["y"].all()


@pytest.mark.parametrize("name", ["out.onnx", "out.air"])
def test_the_seed_decides_the_draw_in_every_format(tmp_path, name):
    text = """g (int64[n] x) => (float[n] y) {
        y = RandomNormalLike<dtype = 1, mean = 5.0, scale = 2.0, seed = 7.0>(x)
    }"""
    optimize(source := saved(tmp_path, text), "910b", output=tmp_path / name)
    inputs = {"x": np.zeros(4000, np.int64)}
    y, other = (run(files.read_graph(source), inputs, seed)["y"] for seed in (1, 2))
    assert [y.mean(), y.std()] == pytest.approx([5, 2], abs=0.15)
    assert np.corrcoef(y, other)[0, 1] == pytest.approx(0, abs=0.1)
    np.testing.assert_allclose(run(files.read_graph(tmp_path / name), inputs, 1)["y"], y, atol=1e-5)


@pytest.mark.parametrize(("scale", "verdict"), [(0, "passed"), (1e-30, "unchecked")])
def test_results_are_compared_only_with_the_noise_at_zero(tmp_path, command, scale, verdict):
    saved(tmp_path, VOICE)
    np.savez(tmp_path / "in.npz", x=X, scale=np.float32(scale))
    line = "ascend-opt in.onnx --fusion-pipeline=910b --check-numerics --inputs=in.npz -o out.onnx"
    report = command(line)
    assert f"numerics: {verdict}" in report
    assert f"numerics under onnxruntime: {verdict}" in report


def test_zeros_that_were_drawn_silence_nothing(tmp_path, command):
    text = """g (float[4] x) => (float[4] y) {
        noise = RandomNormalLike<mean = -9.0>(x)  rare = Relu(noise)  y = Mul(x, rare)
    }"""
    saved(tmp_path, text)
    report = command("ascend-opt in.onnx --fusion-pipeline=910b --check-numerics -o out.onnx")
    assert "numerics: unchecked" in report
    assert "is random" in report


@pytest.mark.parametrize(("op_type", "verdict"), [("Abs", "passed"), ("NonZero", "unchecked")])
def test_the_shape_of_noise_is_random_only_behind_a_selection(tmp_path, command, op_type, verdict):
    text = f"""g (float[n] x) => (int64[m] y) {{
        noise = RandomNormalLike(x)  picked = {op_type}(noise)  dims = Shape(picked)
        own = Shape(x)  y = Concat<axis = 0>(own, dims)
    }}"""
    saved(tmp_path, text)
    report = command("ascend-opt in.onnx --fusion-pipeline=910b --check-numerics -o out.onnx")
    assert f"numerics: {verdict}" in report

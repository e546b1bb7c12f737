"""Convolution, pooling and resampling against onnxruntime, in every format."""

import numpy as np
import onnx
import pytest
from onnx_models import ascend_opt

from ascend_dialect import AscendError, ops
from ascend_dialect.ir.names import REASON, read_name
from ascend_tools.files import read_graph
from ascend_tools.numerics import run
from image_models import MAKERS, Case, resize
from onnx_text import op_types, parse


def onnxruntimes(path, feeds):
    return pytest.importorskip("onnxruntime").InferenceSession(path).run(None, feeds)[0]


def ours(path, feeds):
    return next(iter(run(read_graph(path), feeds).values()))


def assert_close(actual, expected, seed=None):
    np.testing.assert_allclose(actual, expected, 1e-4, 1e-4, err_msg=f"seed {seed}", strict=True)


@pytest.mark.parametrize("maker", MAKERS)
@pytest.mark.slow
def test_random_nodes(tmp_path, maker):
    source, back, air = (tmp_path / name for name in ("in.onnx", "out.onnx", "out.air"))
    seeds, compared = range(40 if maker is resize else 12), 0
    for seed in seeds:
        case = Case(seed, maker)
        onnx.save(case.model(), source)
        if opaque := [op for op in read_graph(source).walk() if isinstance(op, ops.OpaqueOp)]:
            assert "runtimes disagree" in read_name(opaque[0].attributes[REASON])
            continue
        expected = onnxruntimes(source, case.feeds)
        assert_close(ours(source, case.feeds), expected, seed)
        ascend_opt(source, "-o", back)
        assert len(onnx.load(back).graph.node) == 1
        assert_close(onnxruntimes(back, case.feeds), expected, seed)
        try:
            ascend_opt(source, "-o", air)
        except AscendError as error:
            assert "GE has no" in str(error)
            continue
        assert_close(ours(air, case.feeds), expected, seed)
        compared += 1
    assert compared > len(seeds) / 2


def test_batch_norm_folds_into_1d_and_transposed_convolutions(optimize):
    text = """g (float[1,2,8] x, float[1,4,4,4] z) => (float[1,2,8] y, float[1,2,8,8] u) {
        c = Conv<pads = [1, 1]>(x, w)
        y = BatchNormalization(c, s, b, m, v)
        d = ConvTranspose<strides = [2, 2], group = 2>(z, k)
        u = BatchNormalization(d, s, b, m, v)
    }"""
    model = parse(text, w=(2, 2, 3), k=(4, 1, 2, 2), s=(2,), b=(2,), m=(2,), v=np.float32([4, 2]))
    assert op_types(optimize(model)) == ["Conv", "ConvTranspose"]


ASYMMETRIC = 'coordinate_transformation_mode = "asymmetric", nearest_mode = "floor"'
SHIFTED = 'coordinate_transformation_mode = "tf_half_pixel_for_nn", nearest_mode'


@pytest.mark.parametrize(
    ("call", "source", "target", "written"),
    [
        (f'Resize<{ASYMMETRIC}, antialias = 0>(x, "", twice)', 18, 11, ["Resize"]),
        (f'Resize<{ASYMMETRIC}, axes = [3, 2]>(x, "", "", pair)', 18, 9, ["Upsample"]),
        (f'Resize<{SHIFTED} = "floor">(x, none, none, sizes)', 11, 18, ["Resize"]),
        (f'Resize<{SHIFTED} = "ceil">(x, none, none, sizes)', 11, 18, ["Gather", "Gather"]),
        ('Upsample<mode = "linear", scales = [1.0, 1.0, 2.0, 1.5]>(x)', 7, 13, ["Resize"]),
    ],
)
def test_resize_in_other_opsets(optimize, call, source, target, written):
    lists = {"twice": np.float32([1, 1, 2, 2]), "none": np.float32([])}
    text = f"g (float[1,1,3,5] x) => (float[1,1,h,w] y) {{ y = {call} }}"
    model = parse(text, source, sizes=[1, 1, 7, 8], pair=[10, 9], **lists)
    assert op_types(optimize(model, f"--onnx-opset={target}")) == written


@pytest.mark.parametrize(
    ("shape", "scales"), [([1, 2, 3], [1, 2, 1.5]), ([1, 2, 3, 2], [1, 2, 1.5, 1])]
)
def test_a_resize_of_the_second_axis_reaches_ge(tmp_path, shape, scales):
    dims = ",".join("abcd"[: len(shape)])
    text = f"""g (float[{dims}] x) => (float[{dims.upper()}] y) {{
        y = Resize<mode = "linear">(x, "", scales)
    }}"""
    onnx.save(parse(text, scales=np.float32(scales)), source := tmp_path / "in.onnx")
    ascend_opt(source, "-o", air := tmp_path / "out.air")
    feeds = {"x": np.random.default_rng(0).standard_normal(shape, np.float32)}
    assert_close(ours(air, feeds), ours(source, feeds))
    (resize,) = (op for op in read_graph(air).walk() if isinstance(op, ops.ResizeOp))
    assert resize.scales.owner.array().tolist() == [1, 1, 2, 1.5]


def test_fp16_keeps_scales_and_grids_in_f32(tmp_path):
    text = """g (float[1,1,3,5] x, float[1,2,2,2] at) => (float[1,1,2,2] y) {
        large = Resize<mode = "linear">(x, "", twice)
        grid = Tanh(at)
        y = GridSample(large, grid)
    }"""
    onnx.save(parse(text, twice=np.float32([1, 1, 2, 2])), tmp_path / "in.onnx")
    flags = "--fusion-pipeline=910b", "--assign-layouts", "--precision-mode=fp16"
    ascend_opt(tmp_path / "in.onnx", *flags, "-o", tmp_path / "out.mlir")
    found = {op.name: op for op in read_graph(tmp_path / "out.mlir").walk()}
    assert str(found["ascend.resize"].y.type) == "tensor<1x1x6x10xf16>"
    assert str(found["ascend.resize"].scales.type) == "tensor<4xf32>"
    assert str(found["ascend.tanh"].y.type) == "tensor<1x2x2x2xf32>"


def test_antialias_stays_on_a_resize_that_enlarges(optimize):
    text = """g (float[1,2,H,W] x) => (float[?,?,?,?] y) <float[4] s = {1, 1, 1.5, 1.3}> {
        y = Resize<antialias = 1, mode = "linear">(x, "", s)
    }"""
    (node,) = optimize(parse(text, 21)).graph.node
    assert [each.i for each in node.attribute if each.name == "antialias"] == [1]

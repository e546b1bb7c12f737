"""CANN's passes on convolution and pooling, from a GE graph to a GE graph."""

import re
from collections import Counter

import numpy as np
import pytest
from onnx import helper
from onnx.reference import ReferenceEvaluator

from ascend_dialect import ops
from ascend_passes import fuse
from ascend_tools import files, mlir, optimize
from ascend_tools.ge.attributes import get
from ascend_tools.numerics import run
from ge_graphs import Desc, Graph, assert_same_results, results_of, rewritten
from shared_data import ROOT

GOLDENS = """
    argmax_pool_v3 conv2d_transpose_to_3d conv3d_transpose_v2 conv3d_v2 deformable_conv
    depthwise_filter depthwise_to_conv extend_conv2d grouped_conv max_pool_v3 quant_conv3d
    quant_unsqueeze_conv same_input_convs
"""
NUMBERS = np.random.default_rng(0)


def normal(*shape):
    return NUMBERS.normal(size=shape).astype("float32")


def fused(g, folder, target="950"):
    """The new nodes by their types. The results must be as before."""
    model = rewritten(g, folder, f"--fusion-pipeline={target}")
    assert_same_results(folder / "in.txt", folder / "out.air", 1e-5)
    plumbing = ("Data", "Const", "NetOutput")
    return {node.type: node for node in model.graph[0].op if node.type not in plumbing}


def attributes(node, *names):
    return [get(node, name) for name in names]


def onnx_results(op_type, arrays, count=1, **values):
    node = helper.make_node(op_type, [*arrays], [f"y{i}" for i in range(count)], **values)
    return ReferenceEvaluator(node).run(None, arrays)


def assert_exports(folder, inputs):
    """The ONNX output, which another runtime computes, agrees with the GE graph."""
    optimize(folder / "in.txt", "950", output=folder / "out.onnx", onnx_opset=19)
    actual = ReferenceEvaluator(str(folder / "out.onnx")).run(None, inputs)
    for y, expected in zip(actual, results_of(folder / "in.txt", inputs).values(), strict=True):
        np.testing.assert_allclose(y, expected, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("name", GOLDENS.split())
def test_each_golden_fuses_in_a_ge_file_as_it_does_in_text(name, tmp_path):
    text = (ROOT / f"test/filecheck/fusions/{name}.mlir").read_text("utf-8")
    only = re.search(r"--only-fusions=(\S+)", text)[1].split(",")
    target = "310p" if name in ("grouped_conv", "same_input_convs") else "950"
    before, after, total = tmp_path / "in.air", tmp_path / "out.air", Counter()
    for part in text.split(mlir.SPLIT_MARKER):
        expected = fuse(mlir.parse(part), target, only=only).count()
        if expected and "ascend.opaque" not in part:
            files.write_graph(mlir.parse(part), before)
            result = optimize(before, target, output=after, only_fusions=only)
            assert result.log.count() == expected, part
            assert not any(isinstance(op, ops.OpaqueOp) for op in files.read_graph(after).walk())
            assert_same_results(before, after, 1e-2)
            total += expected
    assert sorted(total) == sorted(only)


def test_tensorflows_depthwise_convolution_takes_its_bias(tmp_path):
    g, x, w, bias = Graph(), normal(1, 4, 4, 3), normal(2, 2, 3, 2), normal(6)
    inputs = [g.data("x", Desc("f32", x.shape, "NHWC")), g.const("w", w, format="HWCN")]
    window = {"strides": [1, 1, 1, 1], "pads": [0, 0, 0, 0], "_op_impl_mode_enum": 0x40}
    y = g.node("conv", "DepthwiseConv2D", inputs, Desc("f32", (1, 3, 3, 6), "NHWC"), **window)
    g.output(g.node("add", "Add", [y, g.const("bias", bias)]))
    (conv,) = fused(g, tmp_path).values()
    assert [conv.type, *attributes(conv, "groups", "enable_hf32")] == ["Conv2DV2", 3, True]
    taps = (x[:, i : i + 3, j : j + 3, :, None] * w[i, j] for i, j in np.ndindex(2, 2))
    (actual,) = results_of(tmp_path / "out.air", {"x": x}).values()
    np.testing.assert_allclose(actual, sum(taps).reshape(1, 3, 3, 6) + bias, atol=1e-5)
    (kept,) = fused(g, tmp_path, "310p").values()
    assert (kept.type, get(kept, "groups")) == ("DepthwiseConv2D", None)
    assert [*kept.input_desc[1].shape.dim] == [2, 2, 1, 6]


def test_deformable_convolution_is_onnxs_with_other_offsets(tmp_path):
    g, x, w, offsets = Graph(), normal(2, 4, 5, 4), normal(2, 2, 2, 2), normal(2, 24, 3, 3)
    image, shifts = (Desc("f32", each.shape, "NCHW") for each in (x, offsets))
    inputs = [g.data("x", image), g.const("w", w, format="NCHW"), g.data("offsets", shifts)]
    window = {"strides": [1, 1, 2, 1], "pads": [1, 0, 0, 1], "dilations": [1, 1, 1, 2]}
    result = Desc("f32", (2, 2, 3, 3), "NCHW")
    g.output(
        g.node("y", "DeformableConv2D", inputs, result, groups=2, deformable_groups=2, **window)
    )
    sampling, conv = fused(g, tmp_path, "310p").values()
    assert attributes(sampling, "ksize", "modulated", "data_format") == [(2, 2), True, "NCHW"]
    assert attributes(conv, "strides", "_op_impl_mode_enum") == [(1, 1, 2, 2), 0x20]
    across, down, mask = np.split(offsets, 3, 1)
    pairs = np.stack([down, across], 2).reshape(2, 16, 3, 3)
    arrays = {"x": x, "w": w, "offsets": pairs, "bias": np.zeros(2, "float32"), "mask": mask}
    values = {"strides": [2, 1], "pads": [1, 0, 0, 1], "dilations": [1, 2], "kernel_shape": [2, 2]}
    (expected,) = onnx_results("DeformConv", arrays, group=2, offset_group=2, **values)
    (actual,) = results_of(tmp_path / "out.air", {"x": x, "offsets": offsets}).values()
    np.testing.assert_allclose(actual, expected, atol=1e-5)
    assert_exports(tmp_path, {"x": x, "offsets": offsets})


@pytest.mark.parametrize("concat", ["Concat", "ConcatV2"])
def test_a_split_and_a_concat_with_their_axes_as_inputs(concat, tmp_path):
    g, piece = Graph(), Desc("f32", (1, 3, 3, 2), "NHWC")
    x, axis = g.data("x", Desc("f32", (1, 3, 3, 4), "NHWC")), g.const("axis", np.int32(3))
    g.node("split", "Split", [axis, x], [piece, piece], num_split=2)
    window = {"strides": [1, 1, 1, 1], "pads": [0, 0, 0, 0]}
    filters = [g.const(f"w{i}", normal(1, 1, 2, 2), format="HWCN") for i in range(2)]
    ys = [g.node(f"y{i}", "Conv2D", [f"split:{i}", filters[i]], **window) for i in range(2)]
    inputs = [axis, *ys] if concat == "Concat" else [*ys, axis]
    g.output(g.node("joined", concat, inputs, g.desc(x), N=2))
    assert {type: get(n, "groups") for type, n in fused(g, tmp_path, "310p").items()} == {
        "Conv2D": 2
    }
    assert [*rewritten(g, tmp_path).graph[0].op] == [*g.proto.op]


def pool(type, format, outputs, **values):
    g = Graph()
    x = g.data("x", Desc("f32", (1, 2, 6, 7) if format == "NCHW" else (1, 6, 7, 2), format))
    g.node("pool", type, x, outputs, **values)
    return g


@pytest.mark.parametrize("missing", [None, "ksize", "strides", "padding"])
def test_max_pool_needs_its_attributes(missing, tmp_path):
    values = {"ksize": [1, 3, 3, 1], "strides": [1, 1, 1, 1], "padding": "SAME"}
    values.pop(missing, None)
    g = pool("MaxPool", "NHWC", None, **values)
    g.output("pool")
    node = rewritten(g, tmp_path, "--fusion-pipeline=950").graph[0].op[1]
    expected = ["MaxPool", None] if missing else ["MaxPoolV3", "SAME"]
    assert [node.type, get(node, "padding_mode")] == expected


@pytest.mark.parametrize(
    "version, format, ksize, strides",
    [
        ("V1", "NCHW", [1, 3, 2, 1], [1, 2, 3, 1]),
        ("V2", "NCHW", [1, 1, 3, 2], [1, 1, 2, 3]),
        ("V2", "NHWC", [1, 3, 2, 1], [1, 2, 3, 1]),
    ],
)
def test_a_pool_with_indices(version, format, ksize, strides, tmp_path):
    shape, order = (
        ((1, 2, 3, 2), (0, 1, 2, 3)) if format == "NCHW" else ((1, 3, 2, 2), (0, 2, 3, 1))
    )
    outputs = [Desc("f32", shape, format), Desc("i32", shape, format)]
    values = {"ksize": ksize, "strides": strides, "pads": [1, 1, 0, 1], "dtype": 3}
    g = pool(f"MaxPoolWithArgmax{version}", format, outputs, **values)
    g.output("pool:0", "pool:1")
    new = fused(g, tmp_path)["MaxPoolWithArgmaxV3"]
    names = "ksize", "strides", "pads", "dilation", "dtype", "data_format"
    assert attributes(new, *names) == [(3, 2), (2, 3), (1, 0), (1, 1), 3, format]
    x = normal(1, 2, 6, 7)
    window = {"kernel_shape": [3, 2], "strides": [2, 3], "pads": [1, 0, 1, 0]}
    y, places = onnx_results("MaxPool", {"x": x}, 2, **window)
    actual = results_of(tmp_path / "out.air", {"x": x.transpose(order)}).values()
    for each, expected in zip(actual, (y, places % 42), strict=True):
        np.testing.assert_array_equal(each, expected.transpose(order))
    assert_exports(tmp_path, {"x": x.transpose(order)})


@pytest.mark.parametrize(
    "used, more, type",
    [
        (["pool:0"], {}, "MaxPoolWithArgmaxV3"),
        (["pool:0", "pool:1"], {}, "MaxPoolWithArgmaxV1"),
        (["pool:0"], {"dilation": [1, 1, 1]}, "MaxPoolWithArgmaxV1"),
    ],
)
def test_a_pool_with_a_mask_is_lowered_only_if_nothing_reads_that(used, more, type, tmp_path):
    outputs = [Desc("f32", (1, 2, 3, 3), "NCHW"), Desc("ui16", (1, 2, 4, 2), "NCHW")]
    window = {"ksize": [1, 2, 2, 1], "strides": [1, 2, 2, 1], "pads": [1, 0, 0, 1]}
    g = pool("MaxPoolWithArgmaxV1", "NCHW", outputs, **window, **more)
    g.output(*used)
    assert rewritten(g, tmp_path, "--fusion-pipeline=950").graph[0].op[1].type == type


def test_argmax_is_the_first_maximum_or_the_last_nan():
    module = mlir.parse("""
    func.func @main(%x: tensor<1x1x1x6xf32>) -> tensor<1x1x1x3xi32> {
      %y, %at = ascend.max_pool_with_argmax_v3 %x {ksize = [1, 1, 1, 3], strides = [1, 1, 1, 2],
        pads = [0, 0, 1, 1]} : tensor<1x1x1x3xf32>, tensor<1x1x1x3xi32>
      return %at : tensor<1x1x1x3xi32>
    }""")
    x = np.float32([-np.inf, -np.inf, 1, 1, np.nan, np.nan]).reshape(1, 1, 1, 6)
    (places,) = run(module, {"arg0": x}).values()
    assert places.ravel().tolist() == [0, 2, 5]

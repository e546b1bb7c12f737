"""Attention at sizes that the kernels take, against onnxruntime on every row."""

import re

import numpy as np
import onnx
import onnxruntime
import pytest
from attention import TOLERANCE, errors
from npu_plugins import on_plugins

from ascend_dialect import AscendError, ops
from ascend_dialect.dtypes import BF16
from ascend_dialect.ir.graph import main_function
from ascend_tools import CheckError, files, mlir, optimize
from ascend_tools.numerics import run
from ascend_tools.numerics.search import random_trials
from ascend_tools.opt import main
from onnx_text import op_types, parse
from shared_data import SHARED, needs_shared

SIZES = {"B": 2, "S": 6, "T": 9}
INPUTS = {
    "q": "float[B,4,S,16]",
    "k": "float[B,4,T,16]",
    "v": "float[B,4,T,16]",
    "k2": "float[B,2,T,16]",
    "v2": "float[B,2,T,16]",
    "x": "float[B,16,16,16]",
    "flat_q": "float[B,S,64]",
    "flat_k": "float[B,T,64]",
    "keep": "bool[B,1,S,T]",
    "keep_by_head": "bool[1,4,S,T]",
    "real": "int64[B,1,1,T]",
    "bias": "float[1,4,S,T]",
    "given": "float[B,1,S,T]",
}
LOWEST = np.finfo("f4").min
CONSTANTS = {
    **{"zero": 0.0, "one": 1.0, "half": 0.5, "seven": 7.0, "quarter": 0.25, "small": -5.0},
    **{"inf": -np.inf, "lowest": LOWEST, "low": -1e4, "billion": -1e9, "least": -65504.0},
    "by_head": [[[0.1]], [[0.2]], [[0.3]], [[0.4]]],
}
LISTS = {
    **{"heads": [0, 0, 4, 16], "merged": [0, 0, 64], "axis2": [2], "axis1": [1]},
    **{"in_a_row": [1, 1, 2, 1, 1], "all_over": [1, 2, 1, 1, 1], "four": [0, 4, -1, 16]},
    **{"no_batch": [-1, 16, 16], "batch": [-1, 16, 16, 16], "diagonal": 4},
    **{"each_head": [1, 4, 1, 1], "both": [[0], [1]]},
}
SCORES = "kt = Transpose<perm = [0, 1, 3, 2]>(k) p = MatMul(q, kt) s = Mul(p, quarter)"
END = "w = Softmax(m) y = MatMul(w, v)"
GUARDED = "w = Softmax(m) n = IsNaN(w) g = Where(n, zero, w) y = MatMul(g, v)"
PADDING = "f = Cast<to = 1>(real) pad = Sub(one, f)"


def grouped(axis, copies):
    repeat = "u{0} = Unsqueeze({0}2, {1}) e{0} = Expand(u{0}, {2}) r{0} = Reshape(e{0}, four) "
    return "".join(repeat.format(x, axis, copies) for x in "kv") + (
        'm = Einsum<equation = "bhid,bhjd->bhij">(q, rk) w = Softmax(m) y = MatMul(w, rv)'
    )


# Each has the kernel's bias and mask, and what else must hold of it.
FUSED = {
    "no scale": ("kt = Transpose<perm = [0, 1, 3, 2]>(k) m = MatMul(q, kt) " + END, ""),
    "an odd scale": (f"{SCORES} m = Div(s, seven) {END}", ""),
    "a key permutation that moves the heads": (
        "kt = Transpose<perm = [0, 2, 3, 1]>(x) p = MatMul(x, kt) m = Mul(p, quarter)"
        " w = Softmax(m) y = MatMul(w, x)",
        "",
    ),
    "heads in the batch": (
        "r = Reshape(x, no_batch) kt = Transpose<perm = [0, 2, 1]>(r) p = MatMul(r, kt)"
        " m = Mul(p, quarter) w = Softmax(m) o = MatMul(w, r) y = Reshape(o, batch)",
        "",
    ),
    "the weights transposed": (
        f"{SCORES} w = Softmax(s) wt = Transpose<perm = [0, 1, 3, 2]>(w)"
        " vt = Transpose<perm = [0, 1, 3, 2]>(v) y = MatMul(vt, wt)",
        "",
    ),
    "einsums in BSND": (
        "a = Reshape(flat_q, heads) b = Reshape(flat_k, heads)"
        ' m = Einsum<equation = "bqhd,bkhd->bhqk">(a, b) w = Softmax(m)'
        ' y = Einsum<equation = "bhqk,bkhd->bqhd">(w, b)',
        "",
    ),
    "the row's maximum taken off": (
        f"{SCORES} top = ReduceMax<axes = [-1]>(s) m = Sub(s, top) {END}",
        "",
    ),
    "grouped heads": (grouped("axis2", "in_a_row"), "grouped"),
    "heads that repeat all over": (grouped("axis1", "all_over"), ""),
    "-inf and a guard": (f"{SCORES} a = Where(keep, zero, inf) m = Add(s, a) {GUARDED}", "mask"),
    "the lowest float added": (
        f"{SCORES} a = Where(keep, zero, lowest) m = Add(a, s) {END}",
        "mask",
    ),
    "-10000 added": (f"{SCORES} a = Where(keep, zero, low) m = Add(s, a) {END}", "mask"),
    "a finite fill": (f"{SCORES} m = Where(keep, s, billion) {END}", "mask"),
    "-10000 as a fill": (f"{SCORES} m = Where(keep, s, low) {END}", "mask"),
    "a mask before the scale": (
        f"{SCORES} a = Where(keep, s, lowest) m = Mul(a, half) {END}",
        "mask",
    ),
    "a clamp after the mask": (
        f"{SCORES} a = Where(keep, zero, inf) b = Add(s, a) m = Max(b, lowest) {END}",
        "mask",
    ),
    "the mask again after the softmax": (
        f"{SCORES} m = Where(keep, s, lowest) w = Softmax(m) g = Where(keep, w, zero)"
        " y = MatMul(g, v)",
        "mask",
    ),
    "padding as integers": (f"{SCORES} {PADDING} a = Mul(pad, lowest) m = Add(s, a) {END}", "mask"),
    "two masks": (
        f"{SCORES} {PADDING} a = Mul(pad, billion) c = Where(keep, zero, billion) b = Add(s, c)"
        f" m = Add(b, a) {END}",
        "mask",
    ),
    "causal from the last key": (
        f"{SCORES} size = Shape<start = 2>(s) all = Expand(billion, size)"
        f" a = Trilu<upper = 1>(all, diagonal) m = Add(s, a) {END}",
        "mask",
    ),
    "one mask copied for each head": (
        f"{SCORES} size = Shape(keep) none = ConstantOfShape(size) a = Where(keep, none, lowest)"
        f" b = Expand(a, each_head) m = Add(s, b) {END}",
        "mask",
    ),
    "a mask for each head": (f"{SCORES} m = Where(keep_by_head, s, lowest) {END}", "bias"),
    "a bias": (f"{SCORES} a = Tanh(bias) m = Add(s, a) {END}", "bias"),
    "a mask too weak to hide": (
        f"{SCORES} a = Where(keep, zero, small) m = Add(s, a) {END}",
        "bias",
    ),
    "a bias under a mask": (
        f"{SCORES} t = Tanh(bias) a = Where(keep, t, lowest) m = Add(s, a) {END}",
        "bias mask",
    ),
    "a bias beside a mask": (
        f"{SCORES} t = Tanh(bias) c = Where(keep, zero, low) a = Add(t, c) m = Add(s, a) {END}",
        "bias mask",
    ),
    "a mask that is assigned to a slice": (
        f"{SCORES} c = Where(keep, zero, lowest) size = Shape(keep) none = ConstantOfShape(size)"
        f" a = ScatterND(none, both, c) m = Add(s, a) {END}",
        "bias",
    ),
    "-inf from a division": (
        f"{SCORES} c = Cast<to = 1>(keep) r = Div(one, c) a = Sub(one, r) m = Add(s, a) {GUARDED}",
        "bias",
    ),
    "a mask that is an input": (f"{SCORES} m = Add(s, given) {END}", "bias"),
}
DECLINED = {
    "not over the keys": f"{SCORES} w = Softmax<axis = 2>(s) y = MatMul(w, v)",
    "does not hide them": f"{SCORES} m = Where(keep, s, small) {END}",
    "one positive constant": f"{SCORES} m = Mul(s, by_head) {END}",
    "into -inf": f"{SCORES} a = Where(keep, zero, lowest) b = Add(s, a) h = Cast<to = 10>(b)"
    f" m = Cast<to = 1>(h) {GUARDED}",
    "hide wholly": f"{SCORES} c = Where(keep, s, low) m = Mul(c, seven) {GUARDED}",
    "soft cap": f"{SCORES} m = Tanh(s) {END}",
    "elsewhere": f"{SCORES} w = Softmax(s) o = MatMul(w, v) u = ReduceMax(w) y = Add(o, u)",
    "after the softmax": f"{SCORES} w = Softmax(s) g = Where(keep, w, zero) y = MatMul(g, v)",
    "would change": f"{SCORES} c = Where(keep, s, low) t = Tanh(bias) m = Add(c, t) {END}",
}


def case(body, opset=17, dtype="f4"):
    """A model and its inputs, whose masks hide the whole of a first row."""
    words, random, feed = set(re.findall(r"\w+", body)), np.random.default_rng(0), {}
    ports = {name: type for name, type in INPUTS.items() if name in words}
    for name, type in ports.items():
        x = random.normal(size=[SIZES.get(d) or int(d) for d in re.findall(r"\w+", type)[1:]])
        keeps = x > -0.3
        keeps[0, :, 0] = False
        masks = {"given": np.where(keeps, x, LOWEST).astype("f4"), "real": keeps.astype("i8")}
        feed[name] = masks.get(name, keeps if "bool" in type else x.astype(dtype))
    weights = {name: np.array(x, dtype) for name, x in CONSTANTS.items() if name in words}
    weights |= {name: np.int64(x) for name, x in LISTS.items() if name in words}
    signature = ", ".join(f"{type} {name}" for name, type in ports.items())
    header = f"g ({signature}) => (float[?,?,?,?] y)"
    header = header.replace("float", "float16") if dtype == "f2" else header
    return parse(f"{header} {{ {body} }}", opset, **weights), feed


def on_runtime(model, feed):
    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, feed)[0]


def kernels(graph):
    return [op for op in graph.walk() if isinstance(op, ops.AttentionKernelOp)]


def reasons(result):
    return " ".join(x.message for x in result.log.remarks if x.fusion == "AttentionFusionPass")


@pytest.mark.parametrize("name", FUSED)
def test_each_spelling_keeps_every_row(name, tmp_path):
    body, traits = FUSED[name]
    model, feed = case(body)
    expected = on_runtime(model, feed)
    target = ("910b", "950")[len(name) % 2]
    result = optimize(model, target, precision_mode="fp16", output=tmp_path / "out.air")
    (kernel,) = kernels(graph := files.read_graph(tmp_path / "out.air")) or [reasons(result)]
    found = {"bias": kernel.pse_shift, "mask": kernel.atten_mask}
    found["grouped"] = kernel.num_key_value_heads not in (0, kernel.num_heads)
    assert " ".join(word for word in found if found[word]) == traits
    np.testing.assert_allclose(run(graph, feed)["y"], expected, atol=1e-2)

    if traits or name == "einsums in BSND":  # The rest differ only before the kernel.
        plugged = optimize(model, "910b", precision_mode="fp16", npu_ops=True).to_onnx()
        assert op_types(plugged).count("NPUPromptFlashAttention") == 1
        np.testing.assert_allclose(on_plugins(plugged, feed)[0], expected, atol=1e-2)

    standard = optimize(model, "310b", onnx_opset=23).to_onnx()
    assert len(standard.graph.node) <= len(model.graph.node)
    assert "Attention" in op_types(standard) or traits
    np.testing.assert_allclose(on_runtime(standard, feed), expected, atol=2e-3)


@pytest.mark.parametrize("reason", DECLINED)
def test_near_misses_say_why(reason):
    result = optimize(case(DECLINED[reason])[0], "910b", precision_mode="fp16", output_format="air")
    assert not kernels(result.graph) and reason in reasons(result)


def test_a_row_without_keys_or_a_guard_becomes_finite():
    model, feed = case(f"{SCORES} a = Where(keep, zero, inf) m = Add(s, a) {END}")
    expected = on_runtime(model, feed)
    for target, is_checked in (("910b", True), ("950", False)):
        options = {"precision_mode": "fp16", "output_format": "air", "check_numerics": is_checked}
        y = run(optimize(model, target, **options).graph, feed)["y"]
        assert np.isnan(expected).any() and np.isfinite(y).all()
        np.testing.assert_allclose(y, np.where(np.isnan(expected), y, expected), atol=1e-2)


def test_minus_10000_in_f16_keeps_the_scores_of_a_hidden_row():
    body = f"{SCORES} a = Where(keep, zero, low) m = Add(s, a) {END}"
    model, feed = case(body, dtype="f2")
    result = optimize(model, "910b", output_format="air")
    assert kernels(result.graph)
    np.testing.assert_allclose(run(result.graph, feed)["y"], on_runtime(model, feed), atol=1e-2)


def bf16_block(lines):
    x, scores = "tensor<1x2x4x16xbf16>", "tensor<1x2x4x4xbf16>"
    return mlir.parse(f"""
    func.func @main(%q: {x}, %k: {x}, %keep: tensor<4x4xi1>) -> {x} {{
      %zero = ascend.const dense<0.0> : tensor<bf16>
      %low = ascend.const dense<-9984.0> : tensor<bf16>
      %lower = ascend.const dense<-1.0e9> : tensor<bf16>
      %s = ascend.batch_mat_mul_v2 %q, %k {{adj_x2 = true}} : {scores}
      {lines} : {scores}
      %w = ascend.softmax_v2 %m : {scores}
      %y = ascend.batch_mat_mul_v2 %w, %k : {x}
      func.return %y : {x}
    }}""")


ADDED = "%a = ascend.select_v2 {}, %zero, {} : tensor<4x4xbf16> %m = ascend.add %s, %a"
FIRST_KEYS = f"%first = ascend.const dense<{[[1, 1, 0, 0]] * 4}> : tensor<4x4xi1> "
SCALED_LATER = """
    %a = ascend.select_v2 %keep, %zero, %low : tensor<4x4xbf16>
    %b = ascend.add %s, %a : tensor<1x2x4x4xbf16>
    %eighth = ascend.const dense<0.125> : tensor<bf16>
    %m = ascend.mul %b, %eighth"""
BESIDE_A_BIAS_AND_INF = """
    %bias = ascend.const dense<[0.3, 0.7, -0.2, 0xFF80]> : tensor<4xbf16>
    %a = ascend.select_v2 %keep, %zero, %low : tensor<4x4xbf16>
    %b = ascend.add %a, %bias : tensor<4x4xbf16>
    %m = ascend.add %s, %b"""


@pytest.mark.parametrize(
    ("lines", "is_fused"),
    [
        (ADDED.format("%keep", "%low"), False),
        (ADDED.format("%keep", "%lower"), True),
        (FIRST_KEYS + ADDED.format("%first", "%low"), True),
        ("%m = ascend.select_v2 %keep, %s, %low", True),
        (SCALED_LATER, False),
        (BESIDE_A_BIAS_AND_INF, False),
    ],
)
def test_a_row_without_keys_keeps_its_value_at_large_scores(lines, is_fused):
    x = np.random.default_rng(0).integers(-16, 17, (2, 1, 2, 4, 16)).astype(BF16.numpy)
    feed = {"arg0": x[0], "arg1": x[1], "arg2": np.tri(4, k=-1, dtype=bool)}
    result = optimize(bf16_block(lines), "910b", output_format="air")
    assert bool(kernels(result.graph)) == is_fused
    assert is_fused or "sees no key" in reasons(result)
    (expected,), (y,) = (run(each, feed).values() for each in (bf16_block(lines), result.graph))
    np.testing.assert_allclose(y.astype("f4"), expected.astype("f4"), atol=0.5)


def test_a_billion_added_in_f32_stays_out_of_onnx_attention():
    model, _ = case(f"{SCORES} a = Where(keep, zero, billion) m = Add(s, a) {END}")
    assert "sees no key" in reasons(optimize(model, "310b", onnx_opset=23, output_format="onnx"))


def test_a_missing_kernel_is_named_before_the_mask():
    model, _ = case(f"{SCORES} a = Where(keep, zero, billion) m = Add(s, a) {END}")
    assert "no kernel" in reasons(optimize(model, "910b", output_format="air"))


@pytest.mark.parametrize(
    "masking",
    [
        f"{PADDING} a = Mul(pad, low) m = Add(s, a)",
        "b = Cast<to = 9>(real) m = Where(b, s, low)",
    ],
)
def test_an_integer_mask_without_tokens_is_drawn_from_0_and_1(masking):
    model, _ = case(f"{SCORES} {masking} {END}")
    trials = random_trials(main_function(optimize(model, None).graph), 0, None)
    assert {x for trial in trials for x in trial.inputs[-1].flat} == {0, 1}
    options = {"precision_mode": "fp16", "output_format": "air", "check_numerics": True}
    assert optimize(model, "910b", **options).outcome.status == "passed"


def test_other_integers_keep_their_range():
    model, _ = case(f"{SCORES} f = Cast<to = 1>(real) a = Mul(f, half) m = Add(s, a) {END}")
    trial = next(random_trials(main_function(optimize(model, None).graph), 0, None))
    assert trial.inputs[-1].min() < -1


def test_a_padded_row_that_onnxruntime_reads_otherwise_is_explained(tmp_path, capsys):
    body = f"{SCORES} a = Where(keep, zero, least) m = Add(s, a) {END}"
    model, feed = case(body, opset=16, dtype="f2")
    onnx.save(model, tmp_path / "in.onnx")
    np.savez(tmp_path / "in.npz", **feed)
    flags = ["--fusion-pipeline=910b", "--npu-ops", "--precision-mode=fp16", "--check-numerics"]
    paths = [f"{tmp_path}/in.onnx", f"--inputs={tmp_path}/in.npz", "-o", f"{tmp_path}/out.onnx"]
    assert main([*flags, *paths]) == 1
    report = capsys.readouterr().err
    assert "onnxruntime: failed" in report and "a query that sees no key" in report


def test_mixed_precision_says_that_a_fusion_is_beyond_its_reach():
    model, feed = case(f"{SCORES} a = Where(keep, zero, billion) m = Add(s, a) {END}")
    feed |= {name: feed[name] * 16 for name in "qk"}
    with pytest.raises(AscendError, match="--disable-fusions"):
        optimize(model, "910b", precision_mode="mixed", inputs=feed, output_format="air")


def test_a_replaced_nan_hides_no_overflow():
    body = f"{SCORES} a = Where(keep, zero, inf) m = Add(s, a) w = Softmax(m) o = MatMul(w, v)"
    model = case(f"{body} u = Mul(o, low) t = Mul(u, low) y = Mul(t, o)")[0]
    shapes = {"q": [2, 4, 8, 16], "k": [2, 4, 2, 16], "v": [2, 4, 2, 16], "keep": [2, 1, 8, 2]}
    options = {"precision_mode": "fp16", "output_format": "air", "input_shape": shapes}
    with pytest.raises(CheckError) as raised:
        optimize(model, "910b", check_numerics=True, **options)
    lines = raised.value.outcome.lines
    assert "failed: computing in fp16" in lines[0] and "first op to overflow" in lines[-1]


def test_a_replaced_nan_beside_rounded_scores_is_no_fault():
    body = f"{SCORES} a = Where(keep, zero, low) b = Add(s, a) m = Where(keep_by_head, b, inf)"
    shapes = {"q": [2, 4, 8, 16], "k": [2, 4, 2, 16], "v": [2, 4, 2, 16]}
    shapes |= {"keep": [2, 1, 8, 2], "keep_by_head": [1, 4, 8, 2]}
    options = {"precision_mode": "fp16", "output_format": "air", "input_shape": shapes}
    model = case(f"{body} {END}", dtype="f2")[0]
    with pytest.raises(CheckError) as raised:
        optimize(model, "910b", check_numerics=True, strict=True, **options)
    assert raised.value.outcome.status == "unchecked"


def test_f32_needs_a_precision_mode_and_older_opsets_stay_spelled_out():
    model = case(FUSED["a finite fill"][0])[0]
    assert "--precision-mode=fp16 would" in reasons(optimize(model, "910b", output_format="air"))
    result = optimize(model, "910b", precision_mode="fp16")
    assert "--npu-ops" in reasons(result) and "Softmax" in op_types(result.to_onnx())


def test_npu_ops_notes_attention_that_is_not_fused():
    def notes(**options):
        messages = optimize(case(FUSED["a finite fill"][0])[0], "910b", **options).messages
        return [each for each in messages if each.startswith("note: attention")]

    (note,) = notes(npu_ops=True)
    assert "not fused in 1 place: " in note and "--precision-mode=fp16 would" in note
    assert not notes(npu_ops=True, precision_mode="fp16")
    assert not notes(for_atc=True)


def test_310p_gets_a_mask_at_fixed_sizes_and_only_in_air():
    model, feed = case(FUSED["-inf and a guard"][0])
    options = {"precision_mode": "fp16", "output_format": "air"}
    assert "--input-shape" in reasons(optimize(model, "310p", **options))
    sizes = {6: 128, 9: 128}
    feed = {name: np.resize(x, [sizes.get(n, n) for n in x.shape]) for name, x in feed.items()}
    feed["keep"][1, 0, :5] = False
    shapes = {name: x.shape for name, x in feed.items()}
    graph = optimize(model, "310p", input_shape=shapes, **options).graph
    assert [op.inner_precise for op in kernels(graph)] == [1]
    np.testing.assert_allclose(run(graph, feed)["y"], on_runtime(model, feed), atol=1e-2)
    result = optimize(model, "310p", input_shape=shapes, precision_mode="fp16", npu_ops=True)
    assert not kernels(result.graph) and "only with a bias" in reasons(result)


def test_a_kernel_in_a_graph_is_written_with_a_bias_and_read_back(tmp_path):
    model, feed = case(FUSED["-inf and a guard"][0])
    optimize(model, "910b", precision_mode="fp16", output=tmp_path / "out.mlir")
    plugged = optimize(tmp_path / "out.mlir", "910b", npu_ops=True, output_format="onnx").to_onnx()
    np.testing.assert_allclose(on_plugins(plugged, feed)[0], on_runtime(model, feed), atol=1e-2)
    assert len(kernels(optimize(plugged, None).graph)) == 1
    (node,) = (each for each in plugged.graph.node if each.op_type.startswith("NPU"))
    node.attribute.remove(next(each for each in node.attribute if each.name == "next_tokens"))
    assert not kernels(optimize(plugged, None).graph)  # The window then ends at the diagonal.


def test_old_standard_onnx_is_not_promised_a_kernel_in_f16():
    model, _ = case(FUSED["-inf and a guard"][0])
    found = reasons(optimize(model, "910b", output_format="onnx"))
    assert "no node for the kernel" in found and "--precision-mode" not in found


@needs_shared
def test_a_padded_decoder_agrees_at_its_real_tokens(tmp_path):
    path = SHARED / "transformers" / "llamaeager_dynamo18.onnx"
    *found, nodes = errors(path, "910b", tmp_path)
    assert max(found) < TOLERANCE
    assert nodes["NPUPromptFlashAttention"] == op_types(onnx.load(path)).count("Softmax")

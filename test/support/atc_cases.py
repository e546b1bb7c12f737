# ruff: noqa: E501
"""For each rule of `--check-atc`, a model that breaks it and one that does not."""

from typing import NamedTuple

import numpy as np

from onnx_text import parse


class Case(NamedTuple):
    rule: str
    text: str
    """A graph, in which `@` stands for `bad` or `good`."""
    bad: str
    good: str | None
    """None where another case of the rule has it."""
    opset: int = 17
    weights: dict = {}  # noqa: RUF012
    is_mendable: bool = True

    def model(self, part):
        domains = [name for name in ("npu", "local") if f"{name}." in part]
        return parse(self.text.replace("@", part), self.opset, domains, **self.weights)


def graph(inputs, outputs, body="y = @"):
    return f"g ({inputs}) => ({outputs}) {{ {body} }}"


def unary(shape, result=None, body="y = @"):
    """On floats. The result has the rank of `result`, by default the input's."""
    unknown = ",".join("?" * (result or len(shape.split(","))))
    return graph(f"float[{shape}] x", f"float[{unknown}] y", body)


def ints(*values):
    return np.array(values, np.int64)


def floats(*values):
    return np.array(values, np.float32)


def nearest(shape, scales, bad, good='"asymmetric", nearest_mode = "floor"', **more):
    text = unary(shape, body='y = Resize<coordinate_transformation_mode = @>(x, "", s)')
    return Case("resize-nearest", text, bad, good, weights={"s": floats(*scales)}, **more)


def recurrent(op, gates, bad, good="hidden_size = 3", more="", sides=1, rule="recurrent-cell"):
    results = "y, h, c" if op == "LSTM" else "y, h"
    outputs = "float[?,?,?,?] y, float[?,?,?] h" + ", float[?,?,?] c" * (op == "LSTM")
    text = graph("float[4,2,5] x", outputs, f"{results} = {op}<@>(x, w, r, b{more})")
    weights = {"w": (sides, gates * 3, 5), "r": (sides, gates * 3, 3), "b": (sides, gates * 6)}
    weights |= {"n": np.array([4, 2], "i4"), "s": (sides, 2, 3), "p": (sides, 9)}
    return Case(rule, text, f"hidden_size = 3, {bad}", good, weights=weights)


FLOOR = '"asymmetric", nearest_mode = "floor"'
BOTH_WAYS = 'hidden_size = 3, direction = "bidirectional"'
MATRICES = {"a": (3, 4), "c": (4,)}
IMAGE, CUBE = "1,2,5,6", "1,2,D,H,W"
LOOP = """y, all = Loop(@, "", x) <body = b (int64 i, bool c, float[2] v) => (bool d, float[2] w, float[2] s) {
    d = Identity(c)
    f = Cast<to = 1>(i)
    w = Add(v, f)
    s = Mul(w, w)
}>"""
SCAN = """Scan(a, x) <num_scan_inputs = 1, scan_input_axes = [1], scan_input_directions = [1],
    scan_output_axes = [1], body = b (float[2] v, float[2] e) => (float[2] w, float[2] s) {
        w = Add(v, e)
        s = Neg(w)
}>"""
QKV = graph("float16[1,16,32] x", "float16[1,16,32] y")
HEADS = 'num_heads = 2, input_layout = "BSH"'

# fmt: off
CASES = [
    Case("shape-bounds", graph("float[N,3,M] x", "int64[?] y"), "Shape<start = 1, end = -1>(x)", "Shape<end = 3>(x)"),
    *(
        Case("floored-remainder", graph(f"{t}[16] x", f"{t}[16] y"), "Mod(x, k)", "Mod<fmod = 1>(x, k)",
             weights={"k": np.array([3, -3] * 8, t)})
        for t in ("int8", "int32", "int64")
    ),
    Case("floored-remainder", graph("float[N] x", "int64[1] y", "s = Shape(x)\nn = Neg(s)\ny = @"),
         "Mod(n, k)", "Mod(s, k)", weights={"k": ints(2)}),
    Case("gemm-alpha", unary("2,3"), "Gemm<alpha = 2.0>(x, a)", "Gemm<alpha = 2.0>(x, a, c)", weights=MATRICES),
    Case("transpose-perm", unary("2,3"), "Transpose(x)", "Transpose<perm = [1, 0]>(x)"),
    Case("conv-attributes", unary(IMAGE), "Conv(x, w)", "Conv<strides = [1, 1]>(x, w)", weights={"w": (2, 2, 3, 3)}),
    *(
        Case("conv-3d-same", unary(CUBE, body="y = Conv<strides = [2, 1, 2], auto_pad = @>(x, w)"), mode, '"VALID"',
             weights={"w": (2, 2, 3, 2, 2)})
        for mode in ('"SAME_UPPER"', '"SAME_LOWER"')
    ),
    Case("conv-transpose-kernel", unary(IMAGE), "ConvTranspose(x, w)", "ConvTranspose<kernel_shape = [3, 3]>(x, w)",
         weights={"w": (2, 2, 3, 3)}),
    Case("pool-indices", unary(IMAGE, body="@ = MaxPool<kernel_shape = [2, 2]>(x)"), "y, i", "y"),
    Case("pool-indices", graph(f"float[{IMAGE}] x", "float[?,?,?,?] y", "@\ny = Cast<to = 1>(i)"),
         "m, i = MaxPool<kernel_shape = [2, 2]>(x)", "i = Relu(x)", is_mendable=False),
    Case("pool-storage-order", unary(IMAGE, body="y = MaxPool<kernel_shape = [2, 2], storage_order = @>(x)"), "1", "0"),
    *(
        Case("pool-same-lower", unary("1,2,H,W", body=f'y = {op}<auto_pad = "SAME_LOWER", @>(x)'),
             "kernel_shape = [3, 2], strides = [2, 2]", "kernel_shape = [3, 3]")
        for op in ("MaxPool", "AveragePool")
    ),
    Case("pool-size", unary("1,1,20,20", body="y = MaxPool<kernel_shape = @>(x)"), "[17, 17]", "[16, 16]"),
    Case("lp-pool", unary(IMAGE, body="y = LpPool<kernel_shape = [2, 2], dilations = @>(x)"), "[2, 2]", "[1, 1]", 18,
         is_mendable=False),
    *(
        Case("last-index", graph("float[3,N] x", "int64[?] y", f"r = Sign(x)\ny = {op}<axis = 1, keepdims = 0, @>(r)"),
             "select_last_index = 1", "select_last_index = 0")
        for op in ("ArgMax", "ArgMin")
    ),
    Case("gather-batch", unary("2,3,4", 3), "GatherND<batch_dims = 1>(x, i)", "GatherND(x, j)",
         weights={"i": ints(2, 0, 1, -1).reshape(2, 2, 1), "j": ints(1).reshape(1, 1)}),
    *(
        Case(rule, unary("4", body='y = ScatterND<reduction = "@">(x, i, u)'), bad, "none",
             weights={"i": ints(1, 2).reshape(2, 1), "u": (2,)}, is_mendable=False)
        for rule, bad in (("scatter-product", "mul"), ("scatter-reduction", "add"))
    ),
    Case("clip-bounds", unary("4"), "Clip(x)", "Clip(x, low)", weights={"low": np.float32(0)}),
    *(
        Case("one-infinity", graph("float[8] x", "bool[8] y", "q = Div(x, z)\ny = @"), f"IsInf<{name} = 0>(q)",
             "IsInf(q)", weights={"z": floats(0, 0, 0, 0, 0, 0, 1, 1)})
        for name in ("detect_negative", "detect_positive")
    ),
    Case("selu-constants", unary("8"), "Selu<alpha = 2.0, gamma = 3.0>(x)", "Selu<alpha = 1.6732632>(x)"),
    Case("lrn-even", unary("1,6,2,2", body="y = LRN<alpha = 0.5, size = @>(x)"), "4", "3"),
    Case("block-size", unary("1,4,2,2", body="y = DepthToSpace<blocksize = @>(x)"), "1", "2"),
    Case("pad-axes", unary("2,3"), 'Pad(x, p, "", a)', "Pad(x, q)", 18,
         {"p": ints(1, 2), "a": ints(-1), "q": ints(0, 1, 0, 2)}),
    Case("pad-axes", graph("float[2,1] x", "float[?,?] y", "p = Shape(x)\ny = @"), 'Pad(x, p, "", a)', "Pad(x, q)", 18,
         {"a": ints(-1), "q": ints(0, 1, 0, 2)}),
    Case("split-uneven", graph("float[@] x", "float[?] y, float[?] z", "y, z = Split<num_outputs = 2>(x)"), "N", "6", 18),
    nearest(IMAGE, (1, 1, 2, 3), '"asymmetric", nearest_mode = "ceil"', '"half_pixel"'),
    nearest("N,2,H,W", (1, 1, 2, 1.5), '"half_pixel", nearest_mode = "floor"', None),
    nearest("N,C,W", (1, 0.25, 2.5), '"pytorch_half_pixel"', None),
    nearest("1,2,H,W", (1, 1, 1.7, 1), FLOOR, None, is_mendable=False),
    Case("resize-old", unary(IMAGE, body="y = Resize<mode = @>(x, s)"), '"linear"', '"nearest"', 10, {"s": floats(1, 1, 2, 2)}),
    nearest(IMAGE, (1, 1, 2, 2), '"align_corners", nearest_mode = "floor"'),
    Case("resize-nearest", unary("1,2,5,6", body=f'y = Resize<coordinate_transformation_mode = {FLOOR}>(x, "", @)'), "s", "t",
         weights={"s": floats(1, 1, 1.7, 1), "t": floats(1, 1, 0.5, 2)}),
    *(
        nearest(shape, scales, FLOOR)._replace(good=None)
        for shape, scales in (("1,2,L", (1, 1, 3)), (CUBE, (1, 1, 2, 2, 2)), ("1,H,W,2", (1, 2, 2, 1)))
    ),
    Case("resize-filter", unary(IMAGE, body='y = Resize<mode = "cubic", @>(x, "", s)'), "cubic_coeff_a = -0.5",
         "cubic_coeff_a = -0.75", weights={"s": floats(1, 1, 2, 1.5)}),
    Case("resize-filter", unary("N,2,8,9", body='y = Resize<mode = "linear", antialias = 1>(x, "", @)'), "s", "t", 18,
         {"s": floats(1, 1, 0.5, 0.4), "t": floats(1, 1, 2, 2)}),
    Case("resize-axes", unary("1,2,H,W", body='y = Resize<mode = "linear"@)'), ', axes = [3]>(x, "", s', '>(x, "", t', 18,
         {"s": floats(2), "t": floats(1, 1, 1, 2)}),
    Case("resize-axes", unary(IMAGE, body='y = Resize<mode = "linear", @'),
         'axes = [2, 3], keep_aspect_ratio_policy = "not_larger">(x, "", "", s)', 'antialias = 0>(x, "", "", t)', 18,
         {"s": ints(10, 20), "t": ints(1, 2, 10, 20)}),
    recurrent("LSTM", 4, "layout = 1", rule="recurrent-layout"),
    recurrent("GRU", 3, "linear_before_reset = 1"),
    recurrent("GRU", 3, 'direction = "bidirectional", clip = 0.5', BOTH_WAYS, ", n, s", 2),
    recurrent("LSTM", 4, "clip = 0.4", more=', "", s, s, p'),
    recurrent("LSTM", 4, 'direction = "reverse", input_forget = 1', more=", n, s, s, p"),
    recurrent("LSTM", 4, 'activations = ["HardSigmoid", "Relu", "Tanh"], activation_alpha = [0.3], activation_beta = [0.4]'),
    Case("constant-value", unary("2", body="k = Constant<@>()\ny = Add(x, k)"), "value_floats = [1.0, 2.0]",
         "value = float[2] {1, 2}"),
    Case("cast-type", unary("2", body="k = Cast<to = @>(x)\ny = Cast<to = 1>(k)"), "17", "10", 19, is_mendable=False),
    Case("random-type", unary("2", body="k = RandomNormalLike<dtype = @>(x)\ny = Cast<to = 1>(k)"), "16", "1", 22,
         is_mendable=False),
    Case("uniform-type", unary("2", body="k = RandomUniform<shape = [2], dtype = @>()\ny = Cast<to = 1>(k)"), "11", "1",
         is_mendable=False),
    Case("npu-epsilon", unary("2,4", body="y = NPURmsNorm<epsilon = @>(x, w)"), "1e-2", "1e-6", weights={"w": (4,)}),
    *(
        Case(rule, QKV, f"{op}<{bad}>({inputs})", f"{op}<{good}>({inputs})", 16, is_mendable=False)
        for rule, op, inputs, bad, good in (
            ("npu-rotary-mode", "NPURotaryMul", "x, x, x", 'rotary_mode = "quarter"', 'rotary_mode = "half"'),
            ("npu-geglu", "NPUGeglu", "x", "dim = 1", "dim = -1"),
            ("npu-quant-type", "NPUDynamicQuantV2", "x", "dst_type = 29", "dst_type = 2"),
            ("npu-group-quant", "NPUGroupQuant", "x, x, x", "dst_type = 29", "dst_type = 2"),
            ("npu-attention-attributes", "NPUPromptFlashAttention", "x, x, x", "num_heads = 2", HEADS),
            ("npu-attention-heads", "NPUIncreFlashAttention", "x, x, x", f"{HEADS}, num_key_value_heads = 2", HEADS),
            ("npu-training-attention", "NPUFlashAttention", "x, x, x", 'head_num = 2, input_layout = "BNSD"',
             'head_num = 2, input_layout = "BSH"'),
        )
    ),
    Case("npu-attention-inputs", QKV, f"NPUPromptFlashAttention<{HEADS}>(x, x, x, x, x, x)",
         f"NPUPromptFlashAttention<{HEADS}>(x, x, x)", 16, is_mendable=False),
    Case("other-opset", unary("N,4"), 'Pad<mode = "wrap">(x, p)', None, 19, {"p": ints(1, 3, 0, 6)}),
    Case("other-opset", unary("2,2,3", 4), "AffineGrid(x, s)", None, 20, {"s": ints(2, 1, 3, 4)}),
    Case("other-opset", unary("2,3,4", 5), "AffineGrid<align_corners = 1>(x, s)", None, 20, {"s": ints(2, 1, 2, 1, 4)}),
    Case("no-parser", unary("2,4"), "Gelu(x)", "Relu(x)", 20),
    Case("no-parser", unary("1,4,3"), "GroupNormalization<num_groups = 2>(x, w, w)", "Relu(x)", 21, {"w": (4,)}),
    Case("no-parser", unary("4,6"), "CenterCropPad(x, s)", "Relu(x)", 18, {"s": ints(2, 8)}),
    Case("no-parser", unary("2,4"), "Unheard(x)", "Relu(x)", is_mendable=False),
    Case("no-parser", graph("float[2] x", "float[2] y, float[?,2] all", "@"), LOOP.replace("@", "n"),
         "y = Relu(x)\nall = Unsqueeze(x, a)", weights={"n": np.int64(3), "a": ints(0)}),
    Case("no-parser", graph("float[2] x, int64 n", "float[2] y, float[?,2] all", "@"), LOOP.replace("@", "n"),
         "y = Relu(x)\nall = Unsqueeze(x, a)", weights={"a": ints(0)}, is_mendable=False),
    Case("no-parser", graph("float[2,3] x", "float[2] z, float[2,3] y", "@"), f"z, y = {SCAN}", "z = Relu(a)\ny = Relu(x)",
         weights={"a": (2,)}),
    recurrent("RNN", 1, 'direction = "bidirectional"', more=", n", sides=2, rule="no-parser")._replace(good=None),
    *(
        Case("no-parser", unary(shape), bad, "Relu(x)", weights={"n": np.int64(8), "m": np.int64(4)})
        for shape, bad in (("N,6,1", "DFT<onesided = 1>(x)"), ("2,6,3,2", "DFT<inverse = 1>(x, n)"), ("2,3,6,2", "DFT<axis = 2>(x, m)"))
    ),
    Case("no-parser", unary("2,L,1", 4), "STFT(x, step, w)", "Unsqueeze(x, a)",
         weights={"step": np.int64(2), "w": (4,), "a": ints(0)}),
    Case("other-opset", unary("2,4", body="y = @(x)"), "ReduceL2", "ReduceSum", 18),
    Case("local-function", unary("2,4") + '\n<domain: "local", opset_import: ["": 17]> f (a) => (b) { b = Neg(a) }',
         "local.f(x)", "Neg(x)"),
    Case("second-import", unary("2,4", body="r = Relu(x)\ny = @(r)"), "npu.NPUFastGelu", "NPUFastGelu"),
    Case("repeated-name", unary("2,4", body='[n] r = Relu(x)\n[@] y = Neg(r)'), "n", "m"),
    Case("repeated-name", unary("2,4", body='[@] y = Neg(x)'), "x", "y"),
    Case("no-input", graph("@", "float[2] y", "y = RandomNormal<shape = [2]>()"), "", "float x", is_mendable=False),
    Case("element-type", graph("float[2] x, @[2] k", "float[2] y", "y = Relu(x)"), "float8e4m3fnuz", "int8", is_mendable=False),
    Case("ai-cpu", graph("@[4] x", "@[4] y", "y = Exp(x)"), "double", "float"),
    Case("ai-cpu", graph("@[4] x", "@[4] y", "y = Abs(x)"), "int64", "int32"),
    Case("data-dependent", graph("float[4] x", "int64[?,?] y"), "NonZero(x)", "NonZero(k)", weights={"k": (4,)}),
    Case("data-dependent", graph("float[4] x, int64[1] n", "float[?] y", "s = Shape(x)\ny = Tile(x, @)"), "n", "s"),
    Case("dynamic-input", unary("@", body="y = Relu(x)"), "N", "4"),
    Case("input-default", graph("float[4] x@", "float[4] y", "y = Add(x, k)"), ", float[4] k", "", weights={"k": (4,)}),
]
# fmt: on

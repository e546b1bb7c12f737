"""What is not modelled passes through, and still runs."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnx_models import ascend_opt, error_of, outputs_of

from ascend_dialect import AscendError
from ascend_tools import opt, run
from ascend_tools.onnx import read
from onnx_text import op_types, parse

IF = """
g (float[N,2] x, bool c) => (float[N,2] y) {
    same = Identity(x)
    scale = Neg(w)
    y = If(c) <
        then_branch = a () => (float[N,2] r) { r = Mul(same, scale) },
        else_branch = b () => (float[N,2] r) {
            t = Sin(x)
            r = If(c) <then_branch = p () => (float[N,2] u) { u = Identity(t) },
                       else_branch = q () => (float[N,2] u) { u = Add(t, same) }>
        }>
}"""
LOOP = """
g (float[N,2] x) => (float[N,2] y, float[3,N,2] all) <int64 n = {3}> {
    step = Mul(x, w)
    y, all = Loop(n, "", x) <body = b (int64 i, bool go, float[N,2] v)
                                     => (bool on, float[N,2] next, float[N,2] seen) {
        on = Identity(go)
        next = Add(v, step)
        seen = Identity(v)
    }>
}"""
SCAN = """
g (float[N,2] x) => (float[2] total, float[N,2] y) {
    total, y = Scan(w, x) <num_scan_inputs = 1, body = b (float[2] sum, float[2] row)
                                                        => (float[2] next, float[2] out) {
        next = Add(sum, row)
        out = Mul(next, w)
    }>
}"""
FUNCTIONS = """
g (float[N,2] x) => (float[N,2] y) { t = local.Outer<alpha = 0.5>(x, w) y = Relu(t) }
<domain: "local", opset_import: ["": 18, "local": 1]>
Outer <alpha> (a, b) => (r) { t = local.Relu<alpha: float = @alpha>(a) r = Add(t, b) }
<domain: "local", opset_import: ["": 18]>
Relu <alpha> (a) => (r) { r = LeakyRelu<alpha: float = @alpha>(a) }
"""
SEQUENCE = """
g (float[N,2] x) => (seq(float[N,2]) all, float[N,2] y) <int64 last = {-1}> {
    t = Add(x, w)
    all = SequenceConstruct(x, t)
    some = Optional(all)
    back = OptionalGetElement(some)
    picked = SequenceAt(back, last)
    y = Relu(picked)
}"""
QUANTIZED = """
g (float[N,2] x) => (float[N,2] y) <float s = {0.1}, int8 z = {0}, int8[2,2] q = {1, -2, 3, 4}> {
    xq = QuantizeLinear(x, s, z)
    xd = DequantizeLinear(xq, s, z)
    wd = DequantizeLinear(q, s, z)
    p = MatMul(xd, wd)
    y = Add(p, w)
}"""
CONTRIB = """
g (float[N,2] x) => (float[N,2] y) <float[N,2] t> {
    t = com.microsoft.BiasGelu(x, w)
    y = Relu(t)
}"""
SAME = 'auto_pad = "SAME_UPPER"'
MODELS = {
    "if": parse(IF, w=(2,)),
    "loop": parse(LOOP, w=(2,)),
    "scan": parse(SCAN, w=(2,)),
    "functions": parse(FUNCTIONS, domains=["local"], w=(2,)),
    "sequence": parse(SEQUENCE, w=(2,)),
    "quantized": parse(QUANTIZED, w=(2,)),
    "contrib": parse(CONTRIB, domains=["com.microsoft"], w=(2,)),
}


def inputs_for(name):
    x = np.random.default_rng(0).normal(size=(3, 2)).astype("f4")
    return [{"x": x, "c": np.array(c)} for c in (True, False)] if name == "if" else [{"x": x}]


@pytest.mark.parametrize("name", MODELS)
def test_it_passes_through(optimize, name):
    model = MODELS[name]
    result = optimize(model, inputs=inputs_for(name))
    assert set(op_types(model)) - set(op_types(result)) <= {"Identity", "Neg", "MatMul", "Add"}
    assert (result.opset_import, result.functions) == (model.opset_import, model.functions)
    assert result.graph.output == model.graph.output


@pytest.mark.parametrize("name", MODELS)
def test_it_converts_to_a_newer_opset(optimize, name):
    result = optimize(MODELS[name], "--onnx-opset=21", inputs=inputs_for(name))
    assert result.opset_import[0].version == 21


@pytest.mark.parametrize("name", MODELS)
def test_check_numerics_covers_it(tmp_path, capsys, name):
    onnx.save(MODELS[name], source := tmp_path / "in.onnx")
    flags = ["--fusion-pipeline=910b", "--check-numerics", "-o", str(tmp_path / "out.onnx")]
    assert opt.main([str(source), *flags]) == 0
    messages = capsys.readouterr().err
    assert "numerics: passed" in messages
    assert "numerics under onnxruntime: passed" in messages


@pytest.mark.parametrize("name", ["if", "functions", "contrib"])
def test_ascend_run_computes_it(tmp_path, name):
    source, inputs, outputs = (tmp_path / each for each in ("in.onnx", "in.npz", "out.npz"))
    onnx.save(MODELS[name], source)
    np.savez(inputs, **inputs_for(name)[-1])
    assert run.main([str(source), "--inputs", str(inputs), "-o", str(outputs)]) == 0
    with np.load(outputs) as actual:
        error_of([actual["y"]], outputs_of(source, inputs_for(name))[-1])


def test_an_unknown_op_keeps_its_attributes_gaps_and_types(optimize):
    model = parse(
        """g (float[2] x) => (float[2] y) <float[2] t> {
            "", t = acme.Magic<level = 3, mode = "é", table = float[2] {1, 2}>(x, "", x)
            u = acme.Untyped(t)
            v = Relu(u)
            y = Add(v, t)
        }""",
        domains=["acme"],
    )
    result = optimize(model, inputs=[])
    assert op_types(result) == op_types(model)
    old, new = model.graph.node[0], result.graph.node[0]
    assert (new.domain, new.attribute, new.input) == (old.domain, old.attribute, old.input)
    assert new.output[0] == ""
    assert [(v.name, v.type) for v in result.graph.value_info] == [
        (new.output[1], model.graph.value_info[0].type)
    ]


@pytest.mark.parametrize(
    "call",
    [
        "RandomUniformLike(w)",
        "RandomNormal<shape = [2]>()",
        "Dropout(w, half, yes)",
        "acme.Counter(w)",
        "local.Noise(w)",
        """If(flag) <then_branch = p () => (float[2] r) { r = RandomNormalLike(w) },
                     else_branch = q () => (float[2] r) { r = Identity(w) }>""",
    ],
    ids=lambda call: call.partition("(")[0],
)
def test_what_may_be_random_is_neither_merged_nor_folded(optimize, call):
    model = parse(
        f"""g (bool flag) => (float[2] y) <float half = {{0.5}}, bool yes = {{1}}> {{
            a = {call}
            b = {call}
            y = Sub(a, b)
        }}
        <domain: "local", opset_import: ["": 18]> Noise (a) => (r) {{ r = RandomNormalLike(a) }}""",
        domains=["acme", "local"],
        w=(2,),
    )
    assert op_types(optimize(model, inputs=[])) == op_types(model)


def test_a_pure_op_is_merged_and_folded(optimize):
    model = parse(
        """g (float[2] x) => (float[2] y) {
            a = Hardmax(x)
            b = Hardmax(x)
            c = Hardmax(w)
            d = Mul(a, b)
            y = Add(d, c)
        }""",
        w=(2,),
    )
    assert op_types(optimize(model)) == ["Hardmax", "Mul", "Add"]


@pytest.mark.parametrize(
    ("call", "sizes"),
    [
        ('Resize(x, "", odd)', "1x2x?x?"),
        ('Resize(x, "", whole)', "1x2x20x30"),
        ('Einsum<equation = "abcd,abcd->abcd">(unit, x)', "1x2x10x30"),
        ("ConvTranspose<strides = [2, 2]>(x, w)", "1x2x21x61"),
        (f"ConvTranspose<strides = [2, 2], output_padding = [1, 1], {SAME}>(x, w)", "1x2x20x60"),
        (f"ConvTranspose<strides = [4, 4], {SAME}>(x, w)", "1x2x?x?"),
        (f"MaxPool<kernel_shape = [2, 2], dilations = [2, 2], {SAME}>(x)", "1x2x?x?"),
        ("Slice(x, last, largest, last, last)", "?x?x?x?"),
        ("local.Pool(x)", "?x?x?x?"),
        ("Hardmax(x)", "1x2x10x30"),
    ],
)
def test_a_size_is_believed_only_where_runtimes_agree(optimize, tmp_path, call, sizes):
    model = parse(
        f"""g (float[1,2,10,30] x) => (int64[4] y) {{ t = {call} y = Shape(t) }}
        <domain: "local", opset_import: ["": 18]>
        Pool (a) => (r) {{ r = MaxPool<kernel_shape = [1, 1], strides = [2, 2], ceil_mode = 1>(a) }}
        """,
        domains=["local"],
        odd=np.float32([1, 1, 0.7, 0.7]),
        whole=np.float32([1, 1, 2, 1]),
        unit=(1, 1, 1, 1),
        w=(2, 2, 3, 3),
        last=[-1],
        largest=[2**63 - 1],
    )
    optimize(model)
    (op,) = (op for op in read(tmp_path / "in.onnx").walk() if op.name == "ascend.shape")
    assert str(op.x.type) == f"tensor<{sizes}xf32>"


def test_equal_sequences_that_are_outputs_need_no_identity(optimize):
    calls = "a = SequenceConstruct(x) b = SequenceConstruct(x)"
    model = parse(f"g (float[2] x) => (seq(float[2]) a, seq(float[2]) b) {{ {calls} }}", 11)
    assert op_types(optimize(model)) == op_types(model)


@pytest.mark.parametrize(
    ("call", "why"),
    [
        ('Conv<auto_pad = "SAME">(x, x)', "its auto_pad is unknown"),
        ("Mod(x, x)", "the inputs are floats"),
    ],
)
def test_remarks_say_why_a_node_stays_opaque(tmp_path, capsys, call, why):
    onnx.save(
        parse(f"g (float[1,1,1] x) => (float[1,1,1] y) {{ y = {call} }}"), tmp_path / "a.onnx"
    )
    assert opt.main([str(tmp_path / "a.onnx"), "--remarks"]) == 0
    assert f"stays opaque: {why}" in capsys.readouterr().err


def test_weights_of_unmodelled_types_keep_their_bits(optimize):
    model = parse(
        """g (float[9001] x) => (float[9001] y, string[2] words) <float s = {0.5}> {
            w = DequantizeLinear(packed, s)
            y = Add(x, w)
            words = Identity(table)
        }""",
        21,
        table=np.array(["a", "词"], object),
    )
    nibbles = helper.make_tensor("packed", TensorProto.INT4, [9001], np.arange(9001) % 16 - 8)
    model.graph.initializer.append(nibbles)
    kept = {tensor.name: tensor for tensor in optimize(model).graph.initializer}
    assert numpy_helper.to_array(kept["packed"]).tolist() == numpy_helper.to_array(nibbles).tolist()


def test_a_sparse_initializer_passes_through(optimize):
    model = parse("g (float[4] x) => (float[4] y) { y = Add(x, w) }")
    values, places = numpy_helper.from_array(np.float32([5]), "w"), np.int64([2])
    sparse = helper.make_sparse_tensor(values, numpy_helper.from_array(places), [4])
    model.graph.sparse_initializer.append(sparse)
    assert op_types(optimize(model))[-1] == "Add"


def test_a_model_of_traditional_ml_keeps_its_maps_and_its_domain(optimize):
    model = parse(
        """g (float[N,2] x) => (seq(map(int64, float)) y) {
            y = ai.onnx.ml.ZipMap<classlabels_int64s = [4, 7]>(x)
        }""",
        domains=["ai.onnx.ml"],
    )
    del model.opset_import[0]
    result = optimize(model)
    assert (result.opset_import, result.graph.output) == (model.opset_import, model.graph.output)


def test_names_inside_a_body_do_not_clash_with_new_ones(optimize):
    model = parse("""
        g (float[2] x, bool c) => (float[2] y) {
            t = Relu(x)
            y = If(c) <
                then_branch = a () => (float[2] r) {
                    Relu_output_0 = Neg(t)
                    x0 = Sin(t)
                    c0 = Mul(x0, Relu_output_0)
                    r = Add(c0, t)
                },
                else_branch = b () => (float[2] r) { r = Identity(t) }>
        }""")
    inputs = [{"x": np.float32([1, 2]), "c": np.array(True)}]
    assert op_types(optimize(model, inputs=inputs)) == ["Relu", "If"]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("y = Relu(t)", "nothing defines the value 't'"),
        ("t = Relu(y) y = Relu(t)", "has a cycle"),
        ("y = Relu(x) y = Neg(x)", "'y' is defined twice"),
        ("[bad] y = Elu(x, x)", "node 'bad': Elu is not valid"),
    ],
)
def test_an_invalid_graph_is_refused(tmp_path, body, message):
    onnx.save(parse(f"g (float[2] x) => (float[2] y) {{ {body} }}"), tmp_path / "in.onnx")
    with pytest.raises(AscendError, match=message):
        ascend_opt(tmp_path / "in.onnx")

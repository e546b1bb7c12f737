"""If and Loop as ops with regions: to ONNX and to GE, against onnxruntime."""

import numpy as np
import onnx
import onnxruntime
import pytest

from ascend_dialect import ops
from ascend_tools import files, numerics, opt
from ascend_tools.onnx.scopes import nested_nodes
from onnx_text import parse

HEAD = "g (float[N,3] x, bool c, int64 n) =>"
MODELS = {
    "branches of different shapes": """(float[?,3] y) {
        y = If(c) <then_branch = p () => (float[?,3] r) { r = Concat<axis = 0>(x, w) },
                   else_branch = q () => (float[?,3] r) <float[1] k = {2}> { r = Mul(x, k) }>
    }""",
    "a condition of rank 1": """(float[N,3] y) <int64[1] one = {1}> {
        d = Reshape(c, one)
        y = If(d) <then_branch = p () => (float[N,3] r) { r = Identity(x) },
                   else_branch = q () => (float[N,3] r) { r = Neg(x) }>
    }""",
    "a value that grows, though it is declared not to": """(float[?,3] y, int64[2] s) {
        y = Loop(n, "", x) <body = b (int64 i, bool go, float[N,3] v) => (bool d, float[?,3] r) {
            d = Identity(go) r = Concat<axis = 0>(v, w)
        }>
        s = Shape(y)
    }""",
    "scanned values": """(float[N,3] y, float[?,?,3] rows, int64[?] trips) {
        y, rows, trips = Loop(n, c, x) <body = b (int64 i, bool go, float[?,3] v)
                => (bool d, float[?,3] r, float[?,3] row, int64 trip) {
            d = Identity(go) r = Add(v, x) row = Neg(r) trip = Identity(i)
        }>
    }""",
    "a known number of scanned values": """(float[2,?,3] rows) <int64 two = {2}> {
        rows = Loop(two, "") <body = b (int64 i, bool go) => (bool d, float[?,3] row) {
            d = Identity(go) row = Neg(x)
        }>
    }""",
    "no trip count, and a branch inside": """(float[N,3] y) {
        y = Loop("", c, x) <body = b (int64 i, bool go, float[?,3] v) => (bool d, float[?,3] r) {
            d = Less(i, n)
            r = If(d) <then_branch = p () => (float[?,3] t) { t = Add(v, x) },
                       else_branch = q () => (float[?,3] t) { t = Neg(v) }>
        }>
    }""",
}


@pytest.mark.parametrize("suffix", ["onnx", "air"])
@pytest.mark.parametrize("name", MODELS)
def test_bodies_keep_their_meaning(tmp_path, name, suffix):
    model = parse(f"{HEAD} {MODELS[name]}", 17, w=(2, 3))
    source, output = tmp_path / "in.onnx", tmp_path / f"out.{suffix}"
    onnx.save(model, source)
    assert opt.main([str(source), "--fusion-pipeline=910b", "-o", str(output)]) == 0
    module = files.read_graph(output)
    assert not any(isinstance(op, ops.OpaqueOp) for op in module.walk())
    session = onnxruntime.InferenceSession(source)
    for c, n in ((True, 3), (False, 2), (True, 0)):
        inputs = {"x": np.float32([[1, 2, 3]] * 4), "c": np.array(c), "n": np.array(n)}
        expected, results = session.run(None, inputs), [numerics.run(module, inputs).values()]
        if suffix == "onnx":
            results.append(onnxruntime.InferenceSession(output).run(None, inputs))
        for actual in results:
            for a, b in zip(actual, expected, strict=True):
                np.testing.assert_array_equal(a, b, strict=True)


def test_fixed_shapes_inline_the_branch_that_can_run(tmp_path):
    text = """g (float[2,H] x) => (float[?] y) <int64[1] one = {1}> {
        s = Shape(x) h = Gather(s, one) c = Equal(h, one)
        t = If(c) <then_branch = p () => (float[2] r) { r = Squeeze(x, one) },
                   else_branch = q () => (float[2,H] r) { r = Identity(x) }>
        y = Neg(t)
    }"""
    source, output = tmp_path / "in.onnx", tmp_path / "out.onnx"
    onnx.save(parse(text, 13), source)
    for size, types in ((1, ["Squeeze", "Neg"]), (5, ["Neg"])):
        flags = ["--fusion-pipeline=910b", f"--input-shape=x:2,{size}", "-o", str(output)]
        assert opt.main([str(source), *flags]) == 0
        assert [node.op_type for node in nested_nodes(onnx.load(output).graph.node)] == types


@pytest.mark.parametrize(
    ("second", "types"),
    [("", ["LeakyRelu"]), ("<a = 0.2>", ["Identity", "LeakyRelu", "Identity"])],
)
def test_a_function_is_optimized_if_its_calls_agree(optimize, second, types):
    text = f"""g (float[9] x, float[N] u) => (float[9] y, float[N] z) {{
            y = local.Outer(x) z = local.Outer{second}(u)
        }}
        <domain: "local", opset_import: ["": 16, "local": 1]>
        Outer <a: float = 0.7> (p) => (q) {{ q = local.Inner<b: float = @a>(p) }}
        <domain: "local", opset_import: ["": 16]>
        Inner <b> (p) => (q) {{
            s = Identity(p) t = LeakyRelu<alpha: float = @b>(s) q = Identity(t)
        }}"""
    model = parse(text, 16, ["local"])
    model.ir_version = 9
    assert [node.op_type for node in optimize(model).functions[1].node] == types


def test_functions_are_inlined_for_ge(tmp_path):
    text = """g (float[2] x) => (float[2] y) { y = local.Swish(x) }
        <domain: "local", opset_import: ["": 16]>
        Swish (p) => (q) { s = Sigmoid(p) q = Mul(p, s) }"""
    source, output = tmp_path / "in.onnx", tmp_path / "out.air"
    onnx.save(parse(text, 16, ["local"]), source)
    assert opt.main([str(source), "--fusion-pipeline=910b", "-o", str(output)]) == 0
    typed = [op.name for op in files.read_graph(output).walk() if isinstance(op, ops.AscendOp)]
    assert typed == ["ascend.swish"]

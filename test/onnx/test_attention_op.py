"""ONNX's Attention: typed, right by ONNX's reference, one node again, and spelled out elsewhere."""

import re

import numpy as np
import onnxruntime
import pytest
from onnx.reference import ReferenceEvaluator

from ascend_dialect.ops import OpaqueOp
from ascend_tools import files, optimize
from ascend_tools.numerics import run
from onnx_text import op_types, parse

SIZES = {"B": 2, "S": 3, "P": 2, "T": 5, "M": 4}
INPUTS = {
    "q": ("float", "B,4,S,8"),
    "k": ("float", "B,2,T,8"),
    "v": ("float", "B,2,T,6"),
    "q3": ("float", "B,S,32"),
    "k3": ("float", "B,S,16"),
    "past": ("float", "B,2,P,8"),
    "keep": ("bool", "B,1,S,T"),
    "short": ("bool", "S,M"),
    "bias": ("float", "4,S,T"),
    "lengths": ("int64", "B"),
}
HEADS = "q_num_heads = 4, kv_num_heads = 2"
FORMS = [
    ("y = Attention(q, k, v)", 23),
    ("y = Attention<is_causal = 1, softcap = 2.0, scale = 0.3>(q, k, v, bias)", 23),
    ("y = Attention<softmax_precision = 11>(q, k, v, keep)", 23),
    (f"y = Attention<{HEADS}>(q3, k3, k3)", 23),
    (f"y, a, b = Attention<{HEADS}, is_causal = 1>(q3, k3, k3, keep, past, past)", 23),
    ("y = Attention(q, k, v, short)", 24),
    ('y = Attention<is_causal = 1>(q, k, v, "", "", "", lengths)', 24),
    ("y = Attention<left_window_size = 1, right_window_size = 2>(q, k, v)", 25),
]


def model_and_inputs(node, opset):
    used = {name: INPUTS[name] for name in re.findall(r"\w+", node) if name in INPUTS}
    ports = ", ".join(f"{kind}[{dims}] {name}" for name, (kind, dims) in used.items())
    results = "float[?,?,?] y" if "q3" in used else "float[?,?,?,?] y"
    results += ", float[?,?,?,?] a, float[?,?,?,?] b" * ("past" in used)
    random, inputs = np.random.default_rng(0), {}
    for name, (kind, dims) in used.items():
        x = random.normal(size=[SIZES.get(dim) or int(dim) for dim in dims.split(",")])
        inputs[name] = x > 0 if kind == "bool" else x.astype("f4")
        if kind == "bool":
            inputs[name][..., 0, :] = False
    inputs |= {"lengths": np.int64([2, 4])} if "lengths" in used else {}
    return parse(f"g ({ports}) => ({results}) {{ {node} }}", opset), inputs


@pytest.mark.parametrize(("node", "opset"), FORMS)
def test_each_form(tmp_path, node, opset):
    model, inputs = model_and_inputs(node, opset)
    expected = ReferenceEvaluator(model).run(None, inputs)
    result = optimize(model, "310b")
    assert not any(isinstance(op, OpaqueOp) for op in result.graph.walk())
    written, older = result.to_onnx(), optimize(model, "310b", onnx_opset=14).to_onnx()
    assert op_types(written) == ["Attention"]
    optimize(model, "910b", output=tmp_path / "out.air")
    for actual in (
        run(result.graph, inputs).values(),
        run(files.read_graph(tmp_path / "out.air"), inputs).values(),
        ReferenceEvaluator(written).run(None, inputs),
        onnxruntime.InferenceSession(older.SerializeToString()).run(None, inputs),
    ):
        for a, b in zip(actual, expected, strict=True):
            np.testing.assert_allclose(a, b, atol=1e-5)


def test_a_node_that_gives_its_scores_stays_opaque():
    text = """g (float[1,2,3,4] x) => (float[1,2,3,3] s) { y, "", "", s = Attention(x, x, x) }"""
    result = optimize(parse(text, 23), "910b")
    assert [op.op_type for op in result.graph.walk() if isinstance(op, OpaqueOp)] == ["Attention"]

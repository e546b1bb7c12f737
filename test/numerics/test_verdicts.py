"""When the check may say "passed", and what it says where the numbers do not agree."""

import re
from pathlib import Path

import numpy as np
import onnx
import pytest

from ascend_dialect import GraphBuilder, define_op
from ascend_dialect.dtypes import F32
from ascend_dialect.ops.traits import Random
from ascend_tools import files
from ascend_tools.numerics import Settings, check_numerics, check_onnx_files

CHECK = "ascend-opt in.onnx --fusion-pipeline=910b --check-numerics -o out.onnx"
FP16 = f"{CHECK} --assign-layouts --precision-mode=fp16"


def save(text, path="in.onnx", **weights):
    header = '<ir_version: 8, opset_import: ["" : 17, "npu" : 1]>'
    model = onnx.parser.parse_model(f"{header} {text}")
    for name, array in weights.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.float32(array), name))
    onnx.save(model, path)


def verdicts(report):
    return re.findall(r"^numerics[a-z ]*: (\w+)", report, re.MULTILINE)


def test_fp16_fails_above_the_ceiling_unless_a_tolerance_allows_it(command):
    save("g (float[4] a, float[4] b) => (float[4] y) { y = Sub(a, b) }")
    late, early = np.arange(4000, 4004, dtype="f4"), np.arange(4, dtype="f4")
    np.savez("late.npz", a=late + 1, b=late)
    np.savez("early.npz", a=early + 1, b=early)
    report = command(f"{FP16} --inputs=late.npz", 1)
    assert "failed: computing in fp16 costs more than the ceiling of 0.05" in report
    assert "note: if fp16 is the cause, --precision-mode=mixed finds" in report
    assert not Path("out.onnx").exists()
    assert verdicts(command(f"{FP16} --inputs=early.npz")) == ["passed"] * 2
    assert verdicts(command(f"{FP16} --inputs=late.npz --tolerance=2")) == ["passed"] * 2


def test_fp16_fails_where_an_outlier_overflows(command):
    save("""g (float[4,16] x) => (float[4,16] y) {
        square = Mul(x, x)
        mean = ReduceMean<axes = [0]>(square)
        y = Div(x, mean)
    }""")
    x = np.random.default_rng(0).standard_normal((4, 16), np.float32)
    x[:, 3] *= 600
    np.savez("in.npz", x=x)
    report = command(f"{FP16} --inputs=in.npz --tolerance=1e-4", 1)
    assert "the first op to overflow is 'ascend.mul'" in report


def test_fp16_says_what_it_did_not_simulate(command):
    save("""g (float[1,1,64] x) => (float[1,1,64] y) <float k = {2}> {
        large = Mul(x, k)
        y = Hardmax(large)
    }""")
    report = command(FP16)
    assert verdicts(report) == ["unchecked"] * 2
    assert "not simulated in opaque ops, which onnxruntime computes in f32: Hardmax" in report
    assert "no op overflows" not in report
    assert verdicts(command(CHECK)) == ["passed"] * 2


def save_oscillator(gain):
    """As in Kokoro's vocoder: a fusion rounds a pitch differently, which becomes a phase."""
    rng = np.random.default_rng(0)
    text = """g (float[1,3,8,8] x) => (float[1,4,6,6] y) {
        c = Conv(x, w)
        pitch = BatchNormalization(c, scale, bias, mean, variance)
        phase = Mul(pitch, pitch)
        angle = Mul(phase, gain)
        y = Sin(angle)
    }"""
    norm = {name: rng.uniform(0.5, 2, 4) for name in ("scale", "bias", "mean", "variance")}
    save(text, w=rng.standard_normal((4, 3, 3, 3)) / 5, gain=gain, **norm)


def test_amplified_rounding_passes_only_below_the_ceiling(command):
    save_oscillator(20)
    report = command(CHECK)
    assert verdicts(report) == ["passed"] * 2
    assert "later ops amplify the rounding" in report
    save_oscillator(1e5)
    report = command(CHECK)
    assert verdicts(report) == ["unchecked"] * 2
    assert report.count("the graph amplifies any rounding: 'y' differs by") == 2
    assert "above the ceiling of 0.001" in report
    assert "each rewrite is right" in report
    assert verdicts(command(f"{CHECK} --tolerance=2")) == ["passed"] * 2


def test_strict_writes_nothing_that_is_unchecked(command):
    save_oscillator(1e5)
    assert "numerics: unchecked" in command(f"{CHECK} --strict", 1)
    assert not Path("out.onnx").exists()
    save_oscillator(1)
    command(f"{CHECK} --strict")
    assert Path("out.onnx").exists()


@pytest.mark.parametrize(
    ("last", "expected"), [("Identity(s)", "passed"), ("Mul(s, s)", "unchecked")]
)
def test_the_tail_of_a_sigmoid_is_no_fault(command, last, expected):
    """onnxruntime's sigmoid moves in steps of 3e-08 there, as in a text detector's empty map."""
    text = f"""g (float[1,3,128,128] x) => (float[1,1,126,126] y) {{
        c = Conv(x, w)
        m = Mul(c, k)
        a = Add(m, b)
        s = Sigmoid(a)
        y = {last}
    }}"""
    save(text, w=np.random.default_rng(0).standard_normal((1, 3, 3, 3)) * 0.03, k=[1.37], b=[-15.3])
    assert verdicts(command(CHECK)) == ["passed", expected]


SELECTION = """g (float[100] score, float[100,4] box) => (float[?,4] y) <float t = {5}> {
    keep = Greater(score, t)
    kept = Compress<axis = 0>(box, keep)
    y = Exp(kept)
}"""
EXP_IS_NEG = """
from ascend_dialect import ops
from ascend_passes import Fusion

class ExpIsNeg(Fusion):
    name = "ExpIsNegPass"
    root = ops.ExpOp

    def rewrite(self, op, build):
        return build(ops.NegOp(op.x))
"""


def test_an_empty_result_is_unchecked_and_hides_no_fault(command):
    save(SELECTION)
    report = command(CHECK)
    assert verdicts(report) == ["unchecked"] * 2
    assert "the result 'y' is empty" in report
    Path("wrong.py").write_text(EXP_IS_NEG)
    assert "failed: ExpIsNegPass" in command(f"{CHECK} --load-fusions=wrong.py", 1)


@pytest.mark.parametrize(
    ("body", "name"),
    [
        ("y = Bernoulli(x)", "Bernoulli"),
        ("y = RandomNormalLike<seed = 1.0>(x)", "'ascend.random_normal_like'"),
        ("y = Dropout(x, half, yes)", "Dropout"),
        (
            """y = If(yes) <then_branch = a () => (float[1] p) { p = RandomUniformLike(x) },
                            else_branch = b () => (float[1] q) { q = Identity(x) }>""",
            "RandomUniformLike",
        ),
    ],
    ids=["plain", "seeded", "training", "in a body"],
)
def test_a_random_op_is_always_unchecked(command, body, name):
    save(f"g (float[1] x) => (float[1] y) <float half = {{0.5}}, bool yes = {{1}}> {{ {body} }}")
    report = command(CHECK)
    assert verdicts(report) == ["unchecked"] * 2
    assert report.count(f"{name} is random") == 2


def test_a_users_random_op_is_unchecked_even_if_two_runs_agree():
    @define_op(shape=lambda x: x, traits=[Random()])
    def rarely_drop(x):
        return x

    graph = GraphBuilder()
    module = graph.finish(y=graph(rarely_drop(graph.input("x", F32, [4]))))
    outcome = check_numerics(module, module.clone(), None, Settings())
    assert outcome.status == "unchecked"
    assert "rarely_drop' is random" in outcome.lines[0]


def test_a_custom_op_that_onnxruntime_lacks_is_unchecked(command):
    graph = "g (float[4] x) => (float[4] y) {{ y = {}(x) }}"
    save(graph.format("npu.NPUOwnGelu"), "custom.onnx")
    assert verdicts(command(CHECK.replace("in.onnx", "custom.onnx"))) == ["unchecked"] * 2

    def check():
        module = files.read_graph(Path("in.onnx"))
        return check_onnx_files(Path("in.onnx"), Path("custom.onnx"), module, Settings())

    save(graph.format("Relu"))
    assert check().status == "unchecked"
    assert "the custom op npu::NPUOwnGelu" in check().lines[0]
    function = '<domain: "npu", opset_import: ["" : 17]> NPUOwnGelu (a) => (b) { b = Relu(a) }'
    save(graph.format("npu.NPUOwnGelu") + function)
    assert check().status == "failed", "the output lost a function that it calls"

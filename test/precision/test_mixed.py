"""`--precision-mode=mixed`, judged by ONNX's reference evaluator, which really stores f16."""

import re
from pathlib import Path

import numpy as np
import onnx
import pytest

from ascend_dialect import AscendError
from ascend_dialect.ir.graph import main_function
from ascend_dialect.reference.execute import run_op
from ascend_tools import optimize
from ascend_tools.files import read_graph
from ascend_tools.numerics import run
from ascend_tools.numerics.trials import run_function
from ascend_tools.precision import tape
from ascend_tools.precision.gradients import gradients
from onnx_text import parse
from planted_faults import FAULTS, error_of, least, network


def mixed(model, inputs, target="910b", output="out.onnx", **options):
    """The written list, and all messages."""
    options |= {"precision_mode": "mixed", "write_keep_dtype": "keep.cfg"}
    result = optimize(model, target, output=output, inputs=inputs, **options)
    return Path("keep.cfg").read_text("utf-8").splitlines(), "\n".join(result.messages)


def named(model):
    for node in model.graph.node:
        node.name = node.output[0]
    return model


@pytest.mark.parametrize(
    "fault, reason",
    [
        ("overflow", r"overflow: its result reaches \d.*e\+0"),
        ("underflow", r"underflow: its result holds \d.*e-0"),
        ("cancellation", r"about \d+\.\d% of the error"),
        ("phase", r"about \d+\.\d% of the error"),
    ],
)
def test_a_planted_fault_is_found(fault, reason):
    model, inputs = network(list(FAULTS).index(fault), [fault])
    names, messages = mixed(model, inputs)
    assert names == least(fault)
    assert re.search(rf"'{fault}_bad1' \(\w+\): {reason}", messages)
    assert error_of(onnx.load("out.onnx"), model, inputs) < 1e-2


@pytest.mark.parametrize("suffix", ["onnx", "air", "mlir"])
def test_the_list_serves_the_input_and_the_written_file(suffix):
    model, inputs = network(1, ["overflow", "phase"], depth=3)
    for node in model.graph.node:
        node.name = "twin" if node.op_type == "Mul" else ""
    first = Path(f"first.{suffix}")
    mixed(model, inputs, output=first)
    expected, written = run(optimize(model, None).graph, inputs), run(read_graph(first), inputs)
    np.testing.assert_allclose(written["y"], expected["y"], 0, 1e-2 * abs(expected["y"]).max())
    for source in (model, first):
        options = {"output": f"again.{suffix}", "precision_mode": "fp16", "keep_dtype": "keep.cfg"}
        assert optimize(source, "910b", **options).messages == []
        np.testing.assert_equal(run(read_graph(f"again.{suffix}"), inputs), written)


SQUARE = "g (float[4] x) => (float[4] y) { t = Relu(x) s = Mul(t, t) y = Log(s) }"
SMALL, LARGE = ({"x": np.float32([2, 3, 4, top])} for top in (5, 500))


def test_every_sample_counts():
    model = named(parse(SQUARE))
    assert "0 of 3 ops stay in f32" in mixed(model, SMALL)[1]
    names, messages = mixed(model, [SMALL, LARGE], check_numerics=True)
    assert names == ["s", "y"] and "passed on 2 sets of given inputs" in messages


def test_random_inputs_are_said_to_show_little():
    assert "the inputs were random, which shows little" in mixed(parse(SQUARE), None)[1]


def test_a_sample_that_misses_a_name_is_named():
    np.savez("good.npz", **SMALL)
    np.savez("bad.npz", X=SMALL["x"])
    with pytest.raises(AscendError, match=r"bad.npz: the input 'x'.* is missing; 'X' is given"):
        mixed(parse(SQUARE), ["good.npz", "bad.npz"])


def test_a_tolerance_out_of_reach_fails_with_the_best_error():
    text = "g (float[4] x) => (float[4] y) { h = Cast<to = 10>(x) w = Cast<to = 1>(h) y = Exp(w) }"
    inputs = {"x": np.float32([1.001, 2.002, 3.003, 4.004])}
    with pytest.raises(AscendError, match=r"1e-06 cannot be met: the best error is \d.\de-0"):
        mixed(parse(text), inputs, tolerance=1e-6, allow_lossy_casts=True)
    assert not list(Path().iterdir())


def test_an_error_near_the_tolerance_gets_a_note():
    model = parse("g (float[1] x) => (float[1] y) { y = Neg(x) }")
    options = {"precision_mode": "mixed", "inputs": {"x": np.float32([1.0004])}}
    assert "over half" in optimize(model, None, tolerance=5e-4, **options).messages[-1]
    assert "over half" not in optimize(model, None, tolerance=1e-3, **options).messages[-1]


def test_what_a_convolution_costs_on_a_target_without_an_f32_kernel():
    text = "g (float[1,1,2,2] x) => (float[1,1,1,1] y) { p = Conv(x, x) y = Log(p) }"
    messages = mixed(named(parse(text)), {"x": np.full((1, 1, 2, 2), 200, "f4")}, "310p")[1]
    assert "310p has no f32 kernel for it, so it likely runs on AI CPU, with 100.0% of" in messages


def test_a_fault_in_a_loop_and_a_branch_that_never_ran(monkeypatch):
    monkeypatch.setattr(tape, "MAX_HELD_BYTES", 0)
    model = parse("""g (float[n] x, bool c) => (float[n] y) <int64 n = {3}, float k = {50}> {
        grown = Loop(n, , x) <body = b (int64 i, bool on, float[n] a) => (bool go, float[n] z) {
            go = Identity(on) [grow] z = Mul(a, k)
        }>
        [log] small = Log(grown)
        y = If(c) <then_branch = t () => (float[n] p) { p = Neg(small) },
                   else_branch = f () => (float[n] q) { [idle] q = Exp(small) }>
    }""")
    inputs = {"x": np.full(1 << 18, 2, "f4"), "c": np.array(True)}
    names, messages = mixed(model, inputs)
    assert {"grow", "log"} < set(names) and len(names) == 3  # And the loop, which carries f32.
    assert "never ran on these inputs, and are lowered unchecked, such as 'idle'" in messages


def test_a_result_of_integers_must_be_equal():
    text = "g (float[4] x) => (int64 y) { a = Abs(x) b = Sqrt(a) y = ArgMax<keepdims = 0>(b) }"
    assert mixed(named(parse(text)), {"x": np.float32([9, 9.001, 1, 2])})[0] == ["a", "b", "y"]


def test_the_report_plots_range_and_error():
    model = named(parse(SQUARE))
    model.graph.node[1].name = "<b>s"
    mixed(model, LARGE, report="report.html")
    page = Path("report.html").read_text("utf-8")
    assert "Error along the graph" in page and "Range along the graph" in page
    assert "&lt;b&gt;s (mul): largest value 2.5e+05" in page and "<b>s" not in page
    assert page.count('<rect class="kept"') == 4


@np.errstate(all="ignore")
def test_gradients_agree_with_differences():
    text = """g (float[2,3,4] x) => (float[2,3] y) <int64[1] last = {2}, int64[3] ids = {0,2,2}> {
        n = LayerNormalization(x, gamma, beta) t = Transpose<perm = [0,2,1]>(n)
        p = MatMul(n, t) s = Softmax(p) c = Concat<axis = 2>(s, x) g = Gather<axis = 2>(c, ids)
        e = Tanh(g) d = Div(e, s) y = ReduceMean<keepdims = 0>(d, last)
    }"""
    random, seen = np.random.default_rng(0), []

    def step(op, xs):
        ys = run_op(op, xs)
        factors, wanted = random.normal(size=ys[0].shape), [x.dtype.kind == "f" for x in xs]
        for index, g in enumerate(gradients(op, xs, ys, [factors], wanted, run_op)):
            if g is not None:
                nudge = np.float32(1e-2 * xs[index] * random.normal(size=g.shape))
                up, down = (
                    run_op(op, [*xs[:index], xs[index] + d, *xs[index + 1 :]])[0]
                    for d in (nudge, -nudge)
                )
                expected = (factors * (up - down)).sum() / 2
                assert (g * nudge).sum() == pytest.approx(expected, 1e-2, 1e-5), op.name
                seen.append(op)
        return ys

    graph = optimize(parse(text, gamma=(4,), beta=(4,)), None).graph
    run_function(main_function(graph), [random.normal(size=(2, 3, 4)).astype("f4")], step)
    assert len(set(seen)) == 9

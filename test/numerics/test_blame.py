"""A wrong fusion is caught, named, and shown in a reproducer."""

import re
import shutil
import types
from pathlib import Path

import numpy as np
import pytest

import graph_bugs
from ascend_dialect import ops
from ascend_dialect.targets import target_named
from ascend_passes import Fusion, Options
from ascend_passes.engine.driver import apply_fusions
from ascend_passes.matching import producer
from ascend_tools import mlir
from ascend_tools.numerics import Settings, check_numerics

CUBE, PLANE = "tensor<4x4x4x4xf32>", "tensor<4x4xf32>"
HARMLESS = {"perm": [0, 1, 3, 2], "through": "f64", "axis": 1}
BUGS = {
    "UpstreamMeans": ({"axis": -2}, "mean"),
    "ReversedPermute": ({"perm": [0, 2, 3, 1]}, "moved"),
    "DropCastPair": ({"through": "f16"}, "back"),
}
"""What brings each bug out, and the value that it gets wrong."""
CHECK = "--fusion-pipeline=910b --check-numerics --load-fusions=bugs.py"


def layer(i, perm, through, axis):
    return f"""\
  %there{i} = ascend.cast %x{i} : tensor<4x4x4x4x{through}>
  %back{i} = ascend.cast %there{i} : {CUBE}
  %moved{i} = ascend.permute %back{i} {{perm = {perm}}} : {CUBE}
  %first{i} = ascend.const dense<0> : tensor<1xi64>
  %inner{i} = ascend.reduce_mean %moved{i}, %first{i} : tensor<4x4x4xf32>
  %second{i} = ascend.const dense<{axis}> : tensor<1xi64>
  %mean{i} = ascend.reduce_mean %inner{i}, %second{i} : {PLANE}
  %sum{i} = ascend.add %moved{i}, %mean{i} : {CUBE}
  %x{i + 1} = ascend.sin %sum{i} : {CUBE}
"""


def network(trigger, wrong=14, count=16):
    layers = (layer(i, **HARMLESS | (trigger if i == wrong else {})) for i in range(count))
    return (
        f"func.func @main(%x0: {CUBE}) -> {CUBE} {{\n{''.join(layers)}return %x{count} : {CUBE}}}"
    )


@pytest.fixture
def bugs(command):
    shutil.copy(graph_bugs.__file__, "bugs.py")


def test_the_planted_fusions_pass_where_they_are_right(command, bugs):
    Path("in.mlir").write_text(network({}))
    report = command(f"ascend-opt in.mlir {CHECK} --remarks -o out.mlir")
    assert all(report.count(f"remark: {name}:") == 16 for name in BUGS)
    assert int(re.search(r"numerics: passed .* (\d+) rewrites checked", report)[1]) >= 50


@pytest.mark.parametrize("name", BUGS)
def test_a_planted_bug_is_blamed_among_many_rewrites(command, bugs, name):
    trigger, value = BUGS[name]
    Path("in.mlir").write_text(text := network(trigger))
    Path("out.mlir").write_text("as it was")
    report = command(f"ascend-opt in.mlir {CHECK} --remarks -o out.mlir", 1)
    line = text.count("\n", 0, text.index(f"%{value}14 =")) + 1
    assert f"numerics: failed: {name} changed the numbers at in.mlir:{line}:3" in report
    assert int(re.search(r"  rewrite (\d+), ", report)[1]) >= 50
    assert re.search(r"'result0': largest error \d", report)
    assert Path("out.mlir").read_text() == "as it was"

    Path("in.mlir").unlink()
    assert Path("out.repro.mlir").read_text().count(" = ascend.") <= 4
    again = f"ascend-opt out.repro.mlir {CHECK} --inputs=out.repro.inputs.npz"
    assert f"numerics: failed: {name} changed the numbers at out.repro.mlir" in command(again, 1)
    assert "numerics: passed" in command(f"{again} --disable-fusions={name}")


def test_the_first_of_two_bugs_is_blamed(command, bugs):
    text = network({"through": "f16"}, 2, 3).replace("[0, 1, 3, 2]", "[0, 2, 3, 1]", 1)
    Path("in.mlir").write_text(text)
    assert "failed: ReversedPermute" in command(f"ascend-opt in.mlir {CHECK}", 1)


def check(body, root, rewrite, type="tensor<8x32xf32>", exact=False, **settings):
    """The outcome for one fusion, on a function from %x to %y. `T` in `body` is their type."""
    members = {"name": "Mine", "root": root, "exact": exact}
    members["rewrite"] = lambda self, op, build: rewrite(op, build)
    fusion = types.new_class("Mine", (Fusion,), exec_body=lambda space: space.update(members))
    text = f"func.func @main(%x: T) -> T {{\n{body}\nreturn %y : T}}"
    before = mlir.parse(re.sub(r"\bT\b", type, text))

    def replay(module, observe=None):
        return apply_fusions(module, [fusion], Options(target_named("950")), observe)

    after = before.clone()
    assert replay(after).count()
    return check_numerics(before, after, replay, Settings(**settings))


@pytest.mark.parametrize("dtype", ["f32", "f16"])
def test_a_wrong_epsilon(dtype):
    body = f"""%gamma = ascend.const dense<1.0> : tensor<32x{dtype}>
        %y = ascend.rms_norm %x, %gamma {{epsilon = 1.0e-6}} : T"""

    def rewrite(op, build):
        return build(ops.RmsNormOp(op.x, op.gamma, epsilon=1e-5)) if op.epsilon < 2e-6 else None

    assert check(body, ops.RmsNormOp, rewrite, f"tensor<8x32x{dtype}>").blamed == "Mine"


def test_an_error_that_a_later_op_hides():
    body = """%gelu = ascend.gelu %x : T
        %far = ascend.const dense<50.0> : tensor<f32>
        %sum = ascend.add %gelu, %far : T
        %y = ascend.tanh %sum : T"""
    outcome = check(body, ops.GeluOp, lambda op, build: build(ops.GeluV2Op(op.x)))
    assert outcome.blamed == "Mine"
    assert "  'result0': largest error 0, the same bits" in outcome.lines


def test_an_error_beside_a_mask():
    body = """%k = ascend.const dense<0.125> : tensor<f32>
        %mask = ascend.const dense<[0.0, 0.0, 0.0, -1.0e+30]> : tensor<4xf32>
        %scaled = ascend.mul %x, %k : T
        %y = ascend.add %scaled, %mask : T"""

    def drop_scale(op, build):
        scaled = producer(op.x1, ops.MulOp)
        return scaled and build(ops.AddOp(scaled.x1, op.x2))

    assert check(body, ops.AddOp, drop_scale, "tensor<8x4xf32>").blamed == "Mine"


def test_an_error_that_only_larger_values_show():
    body = """%low = ascend.const dense<0.0> : tensor<f32>
        %high = ascend.const dense<6.0> : tensor<f32>
        %y = ascend.clip_by_value %x, %low, %high : T"""
    outcome = check(body, ops.ClipByValueOp, lambda op, build: build(ops.ReluOp(op.x)))
    assert outcome.blamed == "Mine"


def test_an_error_that_only_one_size_shows():
    def first_rows(op, build):
        row = build(ops.StridedSliceV2Op(op.x, *(build.ints([n]) for n in (0, 2, 0, 1))))
        return build(ops.NegOp(row)) if op.x.owner is op.parent else None

    assert check("%y = ascend.neg %x : T", ops.NegOp, first_rows, "tensor<?x4xf32>").blamed


@pytest.mark.parametrize(
    "body",
    [
        "%zero = ascend.const dense<0.0> : tensor<f32>\n%y = ascend.add %x, %zero : T",
        "%zero = ascend.sub %x, %x : T\n%y = ascend.add %x, %zero : T",
    ],
    ids=["negative zero", "infinity"],
)
def test_special_values_count_only_against_an_exact_fusion(body):
    assert check(body, ops.AddOp, lambda op, build: op.x1).status == "passed"
    outcome = check(body, ops.AddOp, lambda op, build: op.x1, exact=True)
    assert outcome.blamed == "Mine"
    assert "on special values" in outcome.lines[-1]


def test_integers_are_compared_exactly():
    body = """%two = ascend.const dense<2> : tensor<i64>
        %half = ascend.real_div %x, %two : T
        %y = ascend.mul %half, %two : T"""
    settings = {"inputs": {"arg0": np.array([10**15 + 1])}, "tolerance": 0.5}
    outcome = check(body, ops.MulOp, lambda op, _: op.x1.owner.x1, "tensor<1xi64>", **settings)
    assert outcome.blamed == "Mine"


def test_a_tolerance_of_zero_blames_mere_rounding():
    body = "%three = ascend.const dense<3.0> : tensor<f32>\n%y = ascend.real_div %x, %three : T"

    def rewrite(op, build):
        return build(ops.MulOp(op.x1, build.const(np.array(1 / 3, np.float32))))

    assert check(body, ops.RealDivOp, rewrite).status == "passed"
    assert check(body, ops.RealDivOp, rewrite, tolerance=1e-6).status == "passed"
    outcome = check(body, ops.RealDivOp, rewrite, tolerance=0)
    assert outcome.blamed == "Mine"
    assert "right up to rounding" in outcome.lines[-1]


def test_rounding_that_a_later_op_amplifies_is_no_fault():
    body = """%three = ascend.const dense<3.0> : tensor<f32>
        %large = ascend.const dense<1.0e+4> : tensor<f32>
        %third = ascend.real_div %x, %three : T
        %angle = ascend.mul %third, %large : T
        %y = ascend.sin %angle : T"""

    def rewrite(op, build):
        return build(ops.MulOp(op.x1, build.const(np.array(1 / 3, np.float32))))

    outcome = check(body, ops.RealDivOp, rewrite)
    assert outcome.status == "passed"
    assert "later ops amplify the rounding of Mine" in outcome.lines[-1]


def test_a_tail_that_the_old_ops_round_away_is_no_fault():
    body = """%one = ascend.const dense<1.0> : tensor<f32>
        %curve = ascend.tanh %x : T
        %y = ascend.add %curve, %one : T"""

    def rewrite(op, build):  # tanh(x) + 1 = 2 * sigmoid(2 * x)
        two = build.const(np.array(2, np.float32))
        gate = build(ops.SigmoidOp(build(ops.MulOp(op.x1.owner.x, two))))
        return build(ops.MulOp(gate, two))

    inputs = {"arg0": np.float32([-12])}
    assert check(body, ops.AddOp, rewrite, "tensor<1xf32>", inputs=inputs).status == "passed"


def test_an_overflow_that_a_fusion_removes_counts_only_on_given_inputs():
    body = """%k = ascend.const dense<6.0e+4> : tensor<f16>
        %large = ascend.mul %x, %k : T
        %y = ascend.real_div %large, %k : T"""
    arguments = body, ops.RealDivOp, lambda op, _: op.x1.owner.x1, "tensor<64xf16>"
    outcome = check(*arguments)
    assert (outcome.status, outcome.blamed) == ("unchecked", None)
    assert "values that are not finite arise in Mine" in outcome.lines[-1]
    assert check(*arguments, inputs={"arg0": np.full(64, 0.5, np.float16)}).status == "passed"
    assert check(*arguments, inputs={"arg0": np.full(64, 2, np.float16)}).blamed == "Mine"


def test_an_overflow_beside_a_mask_excuses_no_other_fault():
    body = """%k = ascend.const dense<[6.0e+4, 1.0]> : tensor<2xf16>
        %mask = ascend.const dense<[0.0, 0xFC00]> : tensor<2xf16>
        %masked = ascend.add %x, %mask : T
        %large = ascend.mul %masked, %k : T
        %y = ascend.real_div %large, %k : T"""

    def doubled(op, build):
        return build(ops.AddOp(op.x1.owner.x1, op.x1.owner.x1))

    right = check(body, ops.RealDivOp, lambda op, _: op.x1.owner.x1, "tensor<32x2xf16>")
    assert right.status == "unchecked"
    assert check(body, ops.RealDivOp, doubled, "tensor<32x2xf16>").blamed == "Mine"


@pytest.mark.parametrize("inputs", [None, {"arg0": np.ones((8, 32), np.float32)}])
def test_a_nan_that_no_infinity_causes_must_stay(inputs):
    def rewrite(op, build):
        return build(ops.AbsOp(op.x1.owner.x))

    body = "%root = ascend.sqrt %x : T\n%y = ascend.mul %root, %root : T"
    assert check(body, ops.MulOp, rewrite, inputs=inputs).blamed == "Mine"


def test_a_fusion_that_edits_the_graph_directly_fails():
    def rewrite(op, build):
        op.x.owner.operands = op.x.owner.operands[::-1]
        return op.x

    body = "%a = ascend.abs %x : T\n%b = ascend.sub %a, %x : T\n%y = ascend.identity %b : T"
    assert check(body, ops.IdentityOp, rewrite).status == "failed"


def test_a_fusion_to_an_unknown_op_is_unchecked_and_hides_no_other_fault():
    def rewrite(op, build):
        if isinstance(op, ops.ReluOp):
            return op.x
        return build(ops.OpaqueOp([op.x], [op.y.type], op_type="MyGelu"))

    outcome = check("%y = ascend.gelu %x : T", ops.GeluOp, rewrite)
    assert outcome.status == "unchecked"
    assert "what Mine puts in does not run" in outcome.lines[0]
    body = "%a = ascend.gelu %x : T\n%y = ascend.relu %a : T"
    assert check(body, (ops.GeluOp, ops.ReluOp), rewrite).blamed == "Mine"

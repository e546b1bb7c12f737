"""The fuzzer finds planted faults and shrinks them, and finds none in CANN's ported passes."""

import re

import pytest

from ascend_dialect import AscendError, ops
from ascend_passes import Rule
from ascend_passes.fusions import FUSIONS
from ascend_passes.patterns import Op, Opaque, Value
from ascend_tools import mlir, optimize
from ascend_tools.fuzzer import fuzz, fuzz_test
from graph_bugs import DropCastPair, ReversedPermute
from manual import cann_passes
from shared_data import ROOT

GOLDENS = {path: path.read_text("utf-8") for path in ROOT.glob("test/filecheck/fusions/*.mlir")}
PORTED = sorted({row["pass"] for row in cann_passes()} & {fusion.name for fusion in FUSIONS})
x = Value()


def body(findings):
    computed = (op for op in findings.counterexample.graph.walk() if isinstance(op, ops.TypedOp))
    return [op.label for op in computed]


@pytest.mark.parametrize("name", PORTED)
@pytest.mark.slow
def test_a_ported_pass_is_right_on_variations_of_its_goldens(name):
    runs = re.compile(rf"--only-fusions=\S*\b{name}\b")
    fuzz_test(name, *sorted(path for path in GOLDENS if runs.search(GOLDENS[path])), graphs=4)()


def test_a_fusion_without_a_pattern_is_led_by_what_it_looks_for():
    findings = fuzz(DropCastPair)
    assert findings.counterexample.changes_numbers
    assert body(findings) == ["cast", "cast"]


def test_a_sample_on_which_the_fusion_is_right_is_varied_and_shrunk():
    sample = """func.func @f(%x: tensor<6x7x9xf16>) -> tensor<7x6x9xf16> {
      %a = ascend.abs %x : tensor<6x7x9xf16>
      %p = ascend.permute %a {perm = [1, 0, 2]} : tensor<7x6x9xf16>
      %y = ascend.tanh %p : tensor<7x6x9xf16>
      return %y : tensor<7x6x9xf16>
    }"""
    assert fuzz(ReversedPermute, sample, graphs=1).checked == 1
    findings = fuzz(ReversedPermute, sample)
    assert body(findings) == ["permute"]
    assert "%x0: tensor<2x2x2xf32>" in mlir.to_text(findings.counterexample.graph)


def test_a_shared_value_is_tried():
    class Greedy(Rule):
        inner = Op(ops.NegOp, x).shared()
        pattern = Op(ops.AbsOp, inner)

        def rewrite(self, match, build):
            build.replace(match[self.inner], match[x])
            return build(ops.AbsOp(match[x]))

    with pytest.raises(AssertionError, match=r"Greedy is wrong .*changed the numbers"):
        fuzz_test(Greedy)()


def test_a_crash_is_reported_with_its_graph():
    class Fragile(Rule):
        pattern = Op(ops.ReluOp, x)

        def rewrite(self, match, build):
            assert build.tensor(match[x]).shape[1] is not None

    found = (findings := fuzz(Fragile)).counterexample
    assert findings.rewritten == 30
    assert not found.changes_numbers
    assert "Fragile failed with IndexError" in found.reason


def test_a_fusion_that_never_fired_does_not_pass():
    class Unreached(Rule):
        pattern = Opaque("Hardmax", x)

        def rewrite(self, match, build):
            return match[x]

    with pytest.raises(AssertionError, match="Unreached is untested"):
        fuzz_test(Unreached)()


def test_a_seed_decides_the_run():
    assert fuzz("SwishFusionPass", graphs=8, seed=3) == fuzz("SwishFusionPass", graphs=8, seed=3)
    with pytest.raises(AscendError, match="does not run on 910b"):
        fuzz("MatMulToMatmulV3FusionPass", target="910b")


def tanh_to(op_type, domain=""):
    class TanhToNode(Rule):
        pattern = Op(ops.TanhOp, x)

        def rewrite(self, match, build):
            return build.opaque(op_type, [match[x]], [build.tensor(match[x])], domain=domain)

    return TanhToNode


def test_a_new_onnx_node_is_run_though_the_graph_had_none():
    found = fuzz(tanh_to("Softsign"), graphs=10).counterexample
    assert found.changes_numbers
    for op_type, status in ("Softsign", "failed"), ("Tanh", "passed"):
        options = {"load_fusions": [tanh_to(op_type)], "check_numerics": True}
        try:
            outcome = optimize(found.graph.clone(), "950", **options).outcome
        except AscendError as error:
            outcome = error.outcome
        assert outcome.status == status


def test_graphs_without_a_verdict_are_told_with_their_reason():
    with pytest.raises(AssertionError, match=r"untested .*\n  \d not checked: .* opaque op Foo"):
        fuzz_test(tanh_to("Foo", "ge"), graphs=3)()


def test_an_unfinished_fusion_is_refused():
    class Unfinished(Rule):
        pattern = Op(ops.TanhOp, x)

    with pytest.raises(AscendError, match="needs a method `rewrite`"):
        fuzz(Unfinished)
    with pytest.raises(AscendError, match="from 1 up, not 0"):
        fuzz("SwishFusionPass", graphs=0)


def test_the_window_of_a_convolution_is_varied():
    seen = {name: set() for name in ("strides", "dilations", "pads")}

    class Watcher(Rule):
        pattern = Op(ops.Conv2DOp, x, Value())

        def rewrite(self, match, build):
            for name, values in seen.items():
                values.add(tuple(getattr(match.root, name)))

    fuzz(Watcher, graphs=40)
    assert all(len(values) > 1 for values in seen.values()), seen

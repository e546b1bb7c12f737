"""What the driver does for every fusion, and what it does about a faulty one."""

import re
import sys
from pathlib import Path

import pytest
from xdsl.pattern_rewriter import GreedyRewritePatternApplier, PatternRewriteWalker

from ascend_dialect import AscendError, GraphBuilder, ops, verify
from ascend_dialect.dtypes import F16, F32
from ascend_dialect.ir.names import describe_location, name_location, node_name
from ascend_dialect.targets import TARGETS, target_named
from ascend_passes import Fusion, Options, Stage, fuse, require
from ascend_passes.engine.driver import apply_fusions
from ascend_passes.engine.wide_ops import WIDE
from ascend_passes.fusions import FUSIONS
from ascend_tools import mlir

GOLDENS = Path(__file__).parents[1] / "filecheck" / "fusions"


def unary(*kinds):
    build = GraphBuilder()
    x = build.input("x", F32, ["n", 4])
    for kind in kinds:
        x = build(kind(x))
    return build.finish(y=x)


def names(module):
    return [op.name.removeprefix("ascend.") for op in module.walk() if isinstance(op, ops.AscendOp)]


def fusion(name, root, rewrite, **fields):
    body = {"name": name, "root": root, "rewrite": lambda self, op, build: rewrite(op, build)}
    return type(name, (Fusion,), body | fields)


def renaming(name, old, new, **fields):
    return fusion(name, old, lambda op, build: build(new(op.x)), **fields)


def test_a_loop_is_stopped_with_the_names_in_it():
    there, back = renaming("There", ops.SinOp, ops.CosOp), renaming("Back", ops.CosOp, ops.SinOp)
    with pytest.raises(AscendError, match=r"does not end; in the loop: Back, There$"):
        fuse(unary(ops.IdentityOp, ops.SinOp), "950", extra=[there, back])


def test_a_fusion_that_grows_without_end_is_stopped():
    grow = fusion("Grow", ops.SinOp, lambda op, build: build(ops.SinOp(build(ops.NegOp(op.x)))))
    with pytest.raises(AscendError, match="in the loop: Grow"):
        fuse(unary(ops.SinOp), "950", extra=[grow])


def test_a_declined_fusion_leaves_no_trace_but_its_reason():
    def rewrite(op, build):
        build(ops.NegOp(op.x))
        require(False, "not today")

    module = unary(ops.SinOp)
    before = mlir.to_text(module)
    log = fuse(module, "950", extra=[fusion("Shy", ops.SinOp, rewrite)])
    assert mlir.to_text(module) == before
    assert [remark[:3] for remark in log.remarks] == [("missed", "Shy", "not today")]
    assert log.remarks[0].op.x.has_one_use()


def test_a_near_miss_on_an_op_that_goes_later_is_not_reported():
    shy = fusion("Shy", ops.SinOp, lambda op, build: require(False, "not today"))
    late = renaming("Late", ops.SinOp, ops.CosOp, stage=Stage.LATE)
    log = fuse(unary(ops.SinOp), "950", extra=[shy, late])
    assert (log.count(), log.count("missed")) == ({"Late": 1}, {})


def test_earlier_stages_go_first_and_go_on():
    late = renaming("Late", ops.SinOp, ops.CosOp, stage=Stage.LATE)
    early = renaming("Early", (ops.SinOp, ops.ExpOp), ops.NegOp, stage=Stage.CLEAN)
    lower = renaming("Lower", ops.TanhOp, ops.ExpOp, stage=Stage.LOWER)
    module = unary(ops.SinOp, ops.TanhOp)
    log = fuse(module, "950", extra=[late, lower, early])
    assert [remark.fusion for remark in log.remarks] == ["Early", "Lower", "Early"]
    assert names(module) == ["neg", "neg"]


@pytest.mark.parametrize(
    "rewrite, message",
    [
        (lambda op, build: 1 / 0, r"Bad failed with ZeroDivisionError.*test_driver\.py:\d+"),
        (lambda op, build: build(ops.CastOp(op.x, to=F16)), "Bad changed a result from"),
        (lambda op, build: [op.x, op.x], "Bad must return a value for each result"),
        (lambda op, build: ops.NegOp(op.x), "Bad must return a value for each result"),
        (lambda op, build: True, "Bad must return a value for each result"),
        (lambda op, build: ops.NegOp(op.x).y, r"Bad uses ascend.neg without build\(\)"),
        (
            lambda op, build: build(ops.AbsOp(ops.NegOp(op.x).y)),
            r"Bad uses ascend.neg without build\(\)",
        ),
        (lambda op, build: build(ops.NegOp(op.y)), "Bad uses a value that it replaces"),
        (lambda op, build: op.y, "Bad uses a value that it replaces"),
    ],
)
def test_a_faulty_fusion_is_named_and_changes_nothing(rewrite, message):
    module = unary(ops.SinOp)
    before = mlir.to_text(module)
    with pytest.raises(AscendError, match=message):
        fuse(module, "950", extra=[fusion("Bad", ops.SinOp, rewrite)])
    assert mlir.to_text(module) == before


def test_names_are_unique_in_any_letter_case():
    with pytest.raises(AscendError, match="two fusions called identitypass"):
        fuse(unary(), "950", extra=[renaming("identitypass", ops.SinOp, ops.CosOp)])


def test_a_new_op_stands_at_the_places_of_those_that_it_replaces():
    build = GraphBuilder()
    x = build.input("x", F32, [4])
    gate = build(ops.SigmoidOp(x))
    y = build(ops.MulOp(x, gate))
    gate.owner.location, y.owner.location = name_location("门"), name_location("product")
    module = build.finish(y=y)
    (remark,) = fuse(module, "910b").remarks
    (swish,) = (op for op in module.walk() if isinstance(op, ops.SwishOp))
    assert describe_location(remark.location) == "node 'product'"
    assert node_name(swish) == "product"
    assert [describe_location(each) for each in swish.location.locations] == [
        "node 'product'",
        "node '门'",
    ]


def test_dead_ops_go_unless_they_may_have_effects():
    module = mlir.parse("""
    func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
      %a = ascend.neg %x : tensor<4xf32>
      %b = ascend.opaque %a {op_type = "Pure", pure = true} : tensor<4xf32>
      %c = ascend.abs %x : tensor<4xf32>
      %d = ascend.opaque %c {op_type = "Print"} : tensor<4xf32>
      return %x : tensor<4xf32>
    }""")
    fuse(module, "950")
    assert names(module) == ["abs", "opaque"]


def test_an_op_that_the_output_format_spells_out_must_save_nodes():
    def left(size):
        build = GraphBuilder()
        x = build.input("x", F32, [4])
        module = build.finish(y=build(ops.MulOp(x, build(ops.SigmoidOp(x)))))
        options = Options(TARGETS[0], size_of=lambda op: size if op.name == "ascend.swish" else 1)
        apply_fusions(module, FUSIONS, options)
        return names(module)

    assert (left(1), left(2)) == (["swish"], ["sigmoid", "mul"])


def test_nothing_recurses_with_the_depth_of_the_graph():
    depth = sys.getrecursionlimit()
    module = mlir.parse(mlir.to_text(unary(*[ops.NegOp, ops.IdentityOp] * depth)))
    assert fuse(module, "950").count() == {"IdentityPass": depth}
    verify(module)


@pytest.mark.parametrize("path", sorted(GOLDENS.glob("*.mlir")), ids=lambda path: path.stem)
@pytest.mark.slow
def test_xdsls_own_driver_can_run_each_fusion(path):
    """It may take other steps, but leaves as little to do."""
    text = path.read_text("utf-8")
    chosen = re.search(r"--only-fusions=(\S+)", text)
    fusions = [each for each in FUSIONS if not chosen or each.name in chosen[1].split(",")]
    options = Options(target_named("950"))
    for part in text.split(mlir.SPLIT_MARKER):
        module = mlir.parse(part)
        patterns = [each(options) for each in fusions]
        PatternRewriteWalker(GreedyRewritePatternApplier(patterns)).rewrite_module(module)
        verify(module)
        assert apply_fusions(module, fusions, options).count() == {}


CORE = {
    *("PermuteFusionPass", "GlobalavgpoolPass", "ReduceMeanWithCastFusionPass"),
    *("HistogramFusionPass", "FloatStatusFusion", "FuseMeanWithMeanPass"),
    "TransOpWithoutReshapeFusionPass",
}


@pytest.mark.parametrize("each", FUSIONS, ids=lambda each: each.name)
def test_each_fusion_has_goldens_on_the_targets_that_matter(each):
    texts = [path.read_text("utf-8") for path in GOLDENS.glob("*.mlir")]
    own = "".join(text for text in texts if re.search(rf"fusions=\S*\b{each.name}\b", text))
    tried, everywhere = set(re.findall(r"pipeline=(\w+)", own)), set(map(str, TARGETS))
    applies = set(map(str, each.target_list()))
    assert tried & applies
    assert tried - applies or applies == everywhere, "no golden for a target that lacks it"
    assert tried >= everywhere or each.name not in CORE
    assert " -> " in each.rule()


def test_a_warning_comes_with_the_rewrite():
    module = mlir.parse("""
    func.func @main(%x: tensor<9xf32>) -> tensor<4xi32> {
      %y = ascend.histogram %x {bins = 4} : tensor<4xi32>
      return %y : tensor<4xi32>
    }""")
    fused, warning = fuse(module, "950", only=["HistogramFusionPass"]).remarks
    assert (fused.kind, warning.kind) == ("fused", "warning")
    assert warning.message.startswith("min = max")


def test_the_operands_of_a_wide_op_are_replaced_and_left_as_xdsl_keeps_them():
    build = GraphBuilder()
    x = build.input("x", F32, [1])
    parts = [build(ops.IdentityOp(x)) for _ in range(2 * WIDE)]
    joined = build(ops.ConcatDOp(*parts, concat_dim=0))
    module = build.finish(y=joined)
    fuse(module, "950")
    verify(module)
    assert sorted(use.index for use in x.uses) == list(range(2 * WIDE))
    assert hash(joined.owner.operands) == hash((x,) * 2 * WIDE)

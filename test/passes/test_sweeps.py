"""What a later sweep repeats, and what it does not."""

from collections import Counter

import pytest

from ascend_dialect import GraphBuilder, ops
from ascend_dialect.dtypes import F32
from ascend_passes import Fusion, Stage, fuse, require
from ascend_passes.patterns import OneOf, Op, Optional, Value
from ascend_passes.patterns.rule import Rule
from ascend_tools import mlir, optimize

x = Value()


class SinOfNeg(Rule):
    pattern = Op(ops.SinOp, Op(ops.NegOp, x))

    def rewrite(self, match, build):
        return build(ops.NegOp(build(ops.SinOp(match[x]))))


def late(kind, replace):
    members = {"name": "Late", "root": kind, "stage": Stage.LATE}
    return type("Late", (Fusion,), members | {"rewrite": lambda _, op, build: replace(op, build)})


def graph(**outputs):
    """Each output is a chain of unary ops on one input. Chains share their equal beginnings."""
    build = GraphBuilder()
    values = {(): build.input("x", F32, ["n", 4])}
    for kinds in outputs.values():
        for count, kind in enumerate(kinds):
            if kinds[: count + 1] not in values:
                values[kinds[: count + 1]] = build(kind(values[kinds[:count]]))
    return build.finish(**{name: values[kinds] for name, kinds in outputs.items()})


def test_a_declined_match_is_not_tried_again_after_a_rewrite_elsewhere():
    calls = []

    class Shy(SinOfNeg):
        def rewrite(self, match, build):
            calls.append(match.root)
            require(False, "not today")

    module = graph(y=(ops.AbsOp, ops.NegOp, ops.SinOp, ops.AbsOp), z=(ops.ExpOp, ops.CosOp))
    to_tanh = late(ops.CosOp, lambda op, build: build(ops.TanhOp(op.x)))
    log = fuse(module, "950", extra=[Shy, to_tanh])
    assert (len(calls), log.count(), log.count("missed")) == (1, {"Late": 1}, {"Shy": 1})


def test_a_declined_match_is_tried_again_once_its_other_user_is_gone():
    module = graph(y=(ops.NegOp, ops.SinOp), z=(ops.NegOp, ops.CosOp))

    def without_neg(op, build):
        return build(ops.CosOp(op.x.owner.x)) if isinstance(op.x.owner, ops.NegOp) else None

    is_even = late(ops.CosOp, without_neg)
    assert fuse(module, "950", extra=[SinOfNeg, is_even]).count() == {"Late": 1, "SinOfNeg": 1}


@pytest.mark.parametrize("distance", [0, 30])
def test_a_declined_match_is_tried_again_after_a_rewrite_far_above(distance):
    class AfterTanh(SinOfNeg):
        def rewrite(self, match, build):
            top = match[x].owner
            while isinstance(top, ops.ExpOp):
                top = top.x.owner
            require(isinstance(top, ops.TanhOp), "there is no tanh above")
            return super().rewrite(match, build)

    module = graph(y=(ops.CosOp, *[ops.ExpOp] * distance, ops.NegOp, ops.SinOp))
    to_tanh = late(ops.CosOp, lambda op, build: build(ops.TanhOp(op.x)))
    assert fuse(module, "950", extra=[AfterTanh, to_tanh]).count() == {"Late": 1, "AfterTanh": 1}


def test_a_declined_match_is_tried_again_once_a_value_far_above_loses_a_user():
    class Alone(SinOfNeg):
        def rewrite(self, match, build):
            require(match[x].owner.x.owner.x.has_one_use(), "the value above is shared")
            return super().rewrite(match, build)

    chain = (ops.AbsOp, ops.ExpOp, ops.ExpOp, ops.NegOp, ops.SinOp, ops.ExpOp)
    module = graph(y=chain, z=(ops.AbsOp, ops.CosOp))
    to_tanh = late(ops.CosOp, lambda op, build: build(ops.TanhOp(op.x.owner.x)))
    assert fuse(module, "950", extra=[Alone, to_tanh]).count() == {"Late": 1, "Alone": 1}


def test_two_equal_chains_merge_in_one_sweep():
    offers = Counter()

    class Watch(Fusion):
        name, root, stage = "Watch", ops.ExpOp, Stage.CLEAN

        def rewrite(self, op, build):
            offers[op] += 1

    build = GraphBuilder()
    ends = [build.input("x", F32, [4])] * 2
    for chain in range(2):
        for _ in range(20):
            ends[chain] = build(ops.ExpOp(ends[chain]))
    log = fuse(build.finish(y=ends[0], z=ends[1]), "950", extra=[Watch])
    assert log.count() == {"CommonSubexpressionEliminationPass": 20}
    assert max(offers.values()) == 2


def test_counting_onnx_nodes_does_not_walk_the_graph_again(monkeypatch, tmp_path):
    def shape_rule_calls(layers):
        build = GraphBuilder()
        y = build.input("x", F32, ["n", 4])
        for _ in range(layers):
            y = build(ops.MulOp(y, build(ops.SigmoidOp(y))))
        calls, infer = [], ops.SigmoidOp.infer
        with monkeypatch.context() as patch:
            patch.setattr(ops.SigmoidOp, "infer", lambda *args: calls.append(1) or infer(*args))
            optimize(build.finish(y=y), "950", output=tmp_path / "out.onnx")
        return len(calls)

    assert shape_rule_calls(40) <= 10 * shape_rule_calls(4)


def test_a_rule_is_not_tried_in_a_graph_that_lacks_one_of_its_ops():
    roots = []

    class Watched(SinOfNeg):
        def attempt(self, op, sweep):
            roots.append(op)
            return super().attempt(op, sweep)

    fuse(graph(y=(ops.AbsOp, ops.SinOp)), "950", extra=[Watched])
    assert not roots
    to_neg = late(ops.AbsOp, lambda op, build: build(ops.NegOp(op.x)))
    log = fuse(graph(y=(ops.AbsOp, ops.SinOp)), "950", extra=[Watched, to_neg])
    assert log.count() == {"Late": 1, "Watched": 1}


def test_a_fusion_may_choose_its_root_for_each_run():
    class Drop(late(ops.AbsOp, lambda op, build: op.x)):
        def __init__(self, options):
            super().__init__(options)
            self.root = ops.SinOp

    assert fuse(graph(y=(ops.SinOp,)), "950", extra=[Drop]).count() == {"Late": 1}


def test_optional_parts_and_alternatives_need_not_be_in_the_graph():
    class Either(Rule):
        inner = OneOf(Op(ops.CosOp, x), Op(ops.AbsOp, x))
        pattern = Op(ops.SinOp, inner * Optional(Op(ops.TanhOp, x)))

        def rewrite(self, match, build):
            return match[x]

    assert fuse(graph(y=(ops.AbsOp, ops.SinOp)), "950", extra=[Either]).count() == {"Either": 1}


def test_a_chain_of_shape_arithmetic_folds_in_one_rewrite():
    module = mlir.parse("""
        func.func @main(%x: tensor<?x6xf32>) -> tensor<1xi64> {
          %shape = ascend.shape %x : tensor<2xi64>
          %one = ascend.const dense<1> : tensor<i64>
          %zero = ascend.const dense<0> : tensor<i64>
          %six = ascend.gather_v2 %shape, %one, %zero : tensor<i64>
          %seven = ascend.add %six, %one : tensor<i64>
          %list = ascend.unsqueeze %seven {axes = [0]} : tensor<1xi64>
          return %list : tensor<1xi64>
        }""")
    assert fuse(module, "950").count() == {"ShapeFoldingPass": 1}
    assert "dense<7> : tensor<1xi64>" in mlir.to_text(module)

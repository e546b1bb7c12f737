"""What is remembered between runs: it saves work, and must not let a bad run through."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

from ascend_dialect import GraphBuilder, ops
from ascend_dialect.dtypes import F32, I32
from ascend_dialect.ir.graph import main_function
from ascend_dialect.reference.execute import ExecutionError, body_of, run_op
from ascend_dialect.targets import target_named
from ascend_passes import Options
from ascend_passes.engine.driver import apply_fusions
from ascend_passes.fusions import FUSIONS
from ascend_tools import mlir
from ascend_tools.numerics import Settings, check_numerics, tracking
from ascend_tools.streams.launch import keep_freed_memory


def test_the_shape_rule_sees_new_shapes_elements_and_properties():
    graph = GraphBuilder()
    x, axes = graph.input("x", F32, ["n", "m"]), graph.input("axes", I32, [1])
    ones, last = np.ones((2, 3), np.float32), np.array([1], np.int32)
    total = graph(ops.ReduceSumOp(x, axes, keep_dims=True)).owner
    assert run_op(total, [ones, last])[0].tolist() == [[3], [3]]
    with pytest.raises(ExecutionError, match="out of range"):
        run_op(total, [ones, last + 1])

    softmax = graph(ops.SoftmaxV2Op(x, axes=[1])).owner
    run_op(softmax, [ones])
    softmax.properties |= softmax.encode({"axes": [2]})
    with pytest.raises(ExecutionError, match="out of range"):
        run_op(softmax, [ones])

    huge = np.broadcast_to(np.float32(1), (1 << 16, 1 << 16))
    negation = graph(ops.NegOp(x)).owner
    run_op(negation, [ones])
    with pytest.raises(ExecutionError, match="above the limit"):
        run_op(negation, [huge])


def test_a_constant_that_is_given_another_value_reads_as_that():
    first, second = (ops.ConstOp.from_array(np.array([each])) for each in (True, False))
    assert not first.array().flags.writeable
    first.properties["value"] = second.value
    assert first.array().tolist() == [False]


CHAIN = """func.func @main(%x: tensor<64xf32>) -> tensor<64xf32> {
    %small = ascend.opaque %x {op_type = "Counted", pure = true} : tensor<64xf32>
    %sizes = ascend.const dense<[16, 64]> : tensor<2xi64>
    %a = ascend.expand %small, %sizes : tensor<16x64xf32>
    %b = ascend.neg %a : tensor<16x64xf32>
    %c = ascend.exp %b : tensor<16x64xf32>
    %y = ascend.identity %small : tensor<64xf32>
    return %y : tensor<64xf32>
}"""


def test_large_values_make_room_before_small_ones(monkeypatch):
    monkeypatch.setattr(tracking, "MAX_KEPT_BYTES", 10_000)
    func = main_function(mlir.parse(CHAIN))
    small, _, _, _, last, _ = (op.results[0] for op in body_of(func)[0])
    trials = [[np.zeros(64, np.float32)]] * 8  # Each gets half of the limit.
    values = tracking.values_of(func, trials, lambda op, arrays: arrays)[0]
    assert (values([last])[0] == 1).all()
    assert list(values.kept) == [small, last]


def test_the_audit_starts_from_the_values_of_the_first_run():
    calls = []

    def evaluate(op, arrays):
        calls.append(op)
        return arrays

    def replay(module, observe=None):
        return apply_fusions(module, FUSIONS, Options(target_named("910b")), observe)

    before = mlir.parse(CHAIN)
    replay(after := before.clone())
    settings = Settings(inputs={"arg0": np.ones(64, np.float32)})
    outcome = check_numerics(before, after, replay, settings, evaluate)
    assert outcome.lines[0].endswith("given inputs, with 1 rewrite checked")
    assert [op.get_toplevel_object() for op in calls] == [before, after]


@pytest.mark.parametrize("stand_in", [None, SimpleNamespace(CDLL=lambda name: object())])
def test_a_python_that_cannot_call_the_allocator_does_without(monkeypatch, stand_in):
    monkeypatch.setitem(sys.modules, "ctypes", stand_in)
    assert keep_freed_memory() is None

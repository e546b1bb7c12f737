"""What the executor remembers from one run of an op must not let a bad second run through."""

import numpy as np
import pytest

from ascend_dialect import GraphBuilder, ops
from ascend_dialect.dtypes import F32, I32
from ascend_dialect.reference.execute import ExecutionError, run_op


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

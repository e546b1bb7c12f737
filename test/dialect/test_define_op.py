"""Ordinary mistakes in a user's op, and what the op must not do to the rest of the graph."""

import numpy as np
import pytest
from xdsl.interpreter import Interpreter
from xdsl.interpreters.func import FuncFunctions

from ascend_dialect import AscendError, GraphBuilder, define_op, ops
from ascend_dialect.dtypes import F32, I32
from ascend_dialect.ops import base, custom
from ascend_dialect.ops.traits import MovesData, Random
from ascend_tools.interpreter import AscendFunctions
from ascend_tools.numerics import run


@pytest.fixture(autouse=True)
def forget_new_ops(monkeypatch):
    monkeypatch.setattr(custom, "_CUSTOM", list(custom._CUSTOM))
    before = set(base.OPS)
    yield
    for name in base.OPS.keys() - before:
        del base.OPS[name]


def value(dtype=F32):
    return GraphBuilder().input("x", dtype, [2])


def halved(b, x):
    return b.mul(x, 0.5)


def test_a_numpy_function_that_works_in_place_changes_no_other_value():
    @define_op(shape=lambda x: x)
    def bump(x):
        x += 1
        return x

    g = GraphBuilder()
    shared = g(ops.ReluOp(g.input("x", F32, [2])))
    results = run(g.finish(a=g(bump(shared)), b=g(ops.NegOp(shared))), {"x": np.float32([1, 2])})
    assert (results["a"].tolist(), results["b"].tolist()) == ([2, 3], [-1, -2])


def test_an_expansion_does_not_truncate_a_number():
    with pytest.raises(AscendError, match=r"uses 0\.5, which i32 cannot hold"):
        define_op()(halved)(value(I32))


def test_an_op_that_expands_to_a_random_one_is_not_pure():
    @define_op(shape=lambda x: x, traits=[Random()])
    def jitter(x):
        return x

    def outer(b, x):
        return b.jitter(x)

    with pytest.raises(AscendError, match="outer expands to jitter, which has effects"):
        define_op()(outer)(value())
    assert not define_op(traits=[Random()])(outer)(value()).is_pure


@pytest.mark.parametrize(
    "arguments", [{"traits": [Random]}, {"dtypes": ["f32"]}, {"roles": {"x": "index"}}]
)
def test_an_argument_of_the_wrong_kind_is_named(arguments):
    with pytest.raises(AscendError, match=f"op halved: {next(iter(arguments))} takes values such"):
        define_op(**arguments)(halved)


def test_an_expansion_must_return_values():
    @define_op()
    def three(b, x):
        return 3

    with pytest.raises(AscendError, match="the expansion of three must return each of its results"):
        three(value())


def test_an_operand_must_be_a_value():
    for wrong in 2.0, ops.ReluOp(value()):
        with pytest.raises(TypeError, match="an operand of mul must be a value"):
            ops.MulOp(value(), wrong)


def test_the_interpreter_runs_an_op_that_is_newer_than_its_functions():
    functions, g = AscendFunctions(), GraphBuilder()
    module = g.finish(y=g(define_op()(halved)(g.input("x", F32, [2]))))
    interpreter = Interpreter(module)
    interpreter.register_implementations(functions)
    interpreter.register_implementations(FuncFunctions())
    (y,) = interpreter.call_op("main", (np.float32([2, 4]),))
    assert y.tolist() == [1, 2]


def test_a_decorator_without_brackets_is_named():
    with pytest.raises(AscendError, match=r"write @define_op\(\)"):
        define_op(halved)


def test_an_expansion_without_its_builder_is_named():
    def doubled(x, *, times: int = 2):
        return x

    with pytest.raises(AscendError, match=r"takes a builder first, as in doubled\(b, x\)"):
        define_op()(doubled)


@pytest.mark.parametrize("values", [{"n": 1.5}, {"n": "2"}, {"axes": 1}, {"gain": "high"}])
def test_a_property_of_the_wrong_type_is_named_and_never_truncated(values):
    @define_op()
    def tuned(b, x, *, n: int = 1, axes: list[int] = (0,), gain: float = 1.0):
        return b.neg(x)

    with pytest.raises(TypeError, match=f"property '{next(iter(values))}' of ascend.user.tuned"):
        tuned(value(), **values)


def test_a_shape_rule_that_returns_its_operand_says_nothing_of_the_contents():
    @define_op(shape=lambda x: x)
    def ascending(x):
        return np.sort(x)

    g = GraphBuilder()
    x = g.input("x", F32, [3, 2])
    y = g(ops.ReshapeOp(x, g(ascending(g(ops.ShapeOp(x, to=I32))))))
    assert g.tensor(y).shape == (2, 3)


def test_an_expansion_that_moves_data_takes_sizes_that_are_not_known():
    @define_op(traits=[MovesData()])
    def swapped(b, x):
        return b.concat_d(*b.split(0, x, num_split=2)[::-1], concat_dim=0)

    g = GraphBuilder()
    y = g(swapped(g(ops.ShapeOp(g.input("x", F32, ["n", 2]), to=I32))))
    assert run(g.finish(y=y), {"x": np.zeros((3, 2), np.float32)})["y"].tolist() == [2, 3]

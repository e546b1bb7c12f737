"""Graphs with regions run, are checked, and get shapes, layouts and fp16."""

import re
from pathlib import Path

import numpy as np
import pytest
from xdsl.interpreter import Interpreter
from xdsl.interpreters.func import FuncFunctions

from ascend_dialect import ops
from ascend_dialect.analysis.facts import Facts
from ascend_dialect.ir.graph import main_function
from ascend_dialect.ir.regions import yielded
from ascend_tools import mlir, numerics
from ascend_tools.interpreter import AscendFunctions
from ascend_tools.numerics import outcome

SCF = """func.func @main(%x: T, %w: T, %n: index, %flag: i1) -> T {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %bias = arith.constant dense<0.5> : T
  %y = scf.for %i = %zero to %n step %one iter_args(%sum = %x) -> (T) {
    %next = scf.if %flag -> (T) {
      %product = ascend.mat_mul_v2 %sum, %w : T
      scf.yield %product : T
    } else {
      %shifted = ascend.add %sum, %bias : T
      scf.yield %shifted : T
    }
    scf.yield %next : T
  }
  return %y : T
}"""
GROWING = """func.func @main(%x: tensor<?x2xf32>, %n: tensor<i64>) -> (U, U, U) {
  %true = ascend.const dense<true> : tensor<i1>
  %long, %same, %rows = ascend.loop %n, %true, %x, %x : U, U, U
      (%i: tensor<i64>, %go: tensor<i1>, %a: U, %b: U) {
    %longer = ascend.concat_d %a, %b {concat_dim = 0} : U
    %negated = ascend.neg %b : tensor<?x2xf32>
    ascend.yield %go, %longer, %negated, %negated
  }
  return %long, %same, %rows : U, U, U
}"""
CONVOLVING = """func.func @main(%x: I, %n: tensor<i64>, %go: tensor<i1>) -> I {
  %w = ascend.const dense<0.125> : tensor<16x16x1x1xf32, #ascend.format<NCHW>>
  %y = ascend.loop %n, %go, %x : I (%i: tensor<i64>, %more: tensor<i1>, %v: I) {
    %a = ascend.conv2d %v, %w : I
    %b = ascend.conv2d %x, %w : I
    %next = ascend.add %a, %b : I
    ascend.yield %more, %next
  }
  %z = ascend.conv2d %x, %w : I
  %sum = ascend.add %y, %z : I
  return %sum : I
}"""
TYPES = {
    "T": "tensor<2x2xf32>",
    "U": "tensor<*xf32>",
    "I": "tensor<1x16x4x4xf32, #ascend.format<NCHW>>",
}
X = np.array([[1, 2], [3, 4]], np.float32)


def save(text, path=Path("in.mlir"), **types):
    path.write_text(re.sub(r"\b[TUI]\b", lambda name: (TYPES | types)[name[0]], text))
    return mlir.read(path)


@pytest.mark.parametrize(
    ("n", "flag", "expected"), [(0, True, X), (2, True, X @ X @ X), (3, False, X + 1.5)]
)
def test_scf_runs(tmp_path, n, flag, expected):
    inputs = {"arg0": X, "arg1": X, "arg2": np.int64(n), "arg3": np.bool_(flag)}
    results = numerics.run(save(SCF, tmp_path / "in.mlir"), inputs)
    np.testing.assert_array_equal(results["result0"], expected)


def test_the_check_takes_both_branches(command):
    save(SCF)
    flags = "--target=910b --assign-layouts --precision-mode=fp16 --check-numerics --strict"
    assert "passed on 2 sets of random inputs" in command(f"ascend-opt in.mlir {flags}")


def test_input_shapes_reach_into_scf(command):
    save(SCF.replace("%bias = arith.constant dense<0.5>", "%bias = ascend.neg %w"), T=TYPES["U"])
    text = command("ascend-opt in.mlir --input-shape=arg0:2,2;arg1:2,2")
    assert "%bias = ascend.neg %w : tensor<2x2xf32>" in text
    assert "ascend.identity %x : tensor<*xf32>" in text


@pytest.mark.parametrize("n", [-1, 0, 1, 3])
def test_a_loop_carries_and_scans(tmp_path, n):
    module = save(GROWING, tmp_path / "in.mlir")
    long, same, rows = numerics.run(module, {"arg0": X, "arg1": np.int64(n)}).values()
    signs = [1, -1, 1][: max(n, 0)]
    np.testing.assert_array_equal(long, np.concatenate([X, *(X * sign for sign in signs)]))
    np.testing.assert_array_equal(same, -X if signs else X)
    assert rows.tolist() == [(-X * sign).tolist() for sign in signs]
    assert rows.shape == ((n, 2, 2) if signs else (0, 0, 2))


def test_xdsls_interpreter_runs_a_loop(tmp_path):
    interpreter = Interpreter(save(GROWING, tmp_path / "in.mlir"))
    interpreter.register_implementations(FuncFunctions())
    interpreter.register_implementations(AscendFunctions())
    long, _, _ = interpreter.call_op("main", (X, np.array(2)))
    np.testing.assert_array_equal(long, np.concatenate([X, X, -X]))


def test_only_sizes_that_every_trip_keeps_are_known(tmp_path):
    func, facts = main_function(save(GROWING, tmp_path / "in.mlir")), Facts()
    long, same, rows = map(facts, yielded(func.body.block))
    size = facts(func.args[0]).shape[0]
    assert same.shape == (size, 2)
    assert long.shape[0] != size and long.shape[1] == 2
    assert size not in rows.shape and rows.shape[2] == 2


def test_input_shapes_reach_into_a_loop(command):
    save(GROWING)
    text = command("ascend-opt in.mlir --input-shape=arg0:5,2")
    assert "%a: tensor<?x2xf32>, %b: tensor<5x2xf32>" in text
    assert ": tensor<?x2xf32>, tensor<5x2xf32>, tensor<?x5x2xf32>" in text


def test_an_endless_loop_is_unchecked(command, monkeypatch):
    monkeypatch.setattr(outcome, "MAX_NODE_SECONDS", 0.05)
    save("""func.func @main(%x: T) -> T {
      %n = ascend.const dense<9223372036854775807> : tensor<i64>
      %true = ascend.const dense<true> : tensor<i1>
      %y = ascend.loop %n, %true, %x : T (%i: tensor<i64>, %go: tensor<i1>, %v: T) {
        ascend.yield %go, %v
      }
      return %y : T
    }""")
    report = command("ascend-opt in.mlir --check-numerics --strict", 1)
    assert "unchecked: the graph does not run: 'ascend.loop' did not end in 0.05 s" in report


def test_layouts_convert_captured_values_once(command):
    save(CONVOLVING)
    flags = "--target=310p --assign-layouts --precision-mode=fp16 --check-numerics --strict"
    command(f"ascend-opt in.mlir {flags} --stats --report=report.html -o out.mlir")
    func = main_function(mlir.read(Path("out.mlir")))
    (loop,) = (op for op in func.body.ops if isinstance(op, ops.LoopOp))
    _, inner, outer = (op for op in func.walk() if isinstance(op, ops.Conv2DOp))
    assert inner.operands == outer.operands
    assert isinstance(inner.operands[1].owner, ops.ConstOp)
    assert "FRACTAL_Z" in str(inner.operands[1].type)
    assert [op.name.removeprefix("ascend.") for op in loop.body.ops].count("trans_data") == 2


def test_a_mask_stays_f32_beyond_a_branch(command):
    save("""func.func @main(%x: T, %flag: tensor<i1>) -> T {
      %mask = ascend.const dense<-1.0e+30> : T
      %masked = ascend.if %flag : T {
        %sum = ascend.add %x, %mask : T
        ascend.yield %sum
      } else {
        ascend.yield %x
      }
      %y = ascend.neg %masked : T
      return %y : T
    }""")
    text = command("ascend-opt in.mlir --target=910b --assign-layouts --precision-mode=fp16")
    assert "%y = ascend.neg %masked : tensor<2x2xf32>" in text

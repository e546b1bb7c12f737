"""`ascend-run`, its Python function, and the adapter for xDSL's interpreter."""

import pickle
import weakref
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from xdsl.interpreter import Interpreter
from xdsl.interpreters.func import FuncFunctions

from ascend_dialect import AscendError, GraphBuilder
from ascend_dialect.ir.graph import main_function
from ascend_dialect.reference.execute import compute
from ascend_tools import mlir
from ascend_tools.interpreter import AscendFunctions
from ascend_tools.numerics import run

GRAPH = """\
func.func @main(
  %a: tensor<?x3xf32> {ascend.name = "输入/a:0", ascend.dims = ["n", ""]},
  %b: tensor<?x3xf32> {ascend.dims = ["n", ""]}
) -> (tensor<?x3xf32> {ascend.name = "file"}, tensor<?x3xi1>) {
  %difference = ascend.sub %a, %b : tensor<?x3xf32>
  %less = ascend.less %a, %b : tensor<?x3xi1>
  return %difference, %less : tensor<?x3xf32>, tensor<?x3xi1>
}
"""
BLOCKED = """\
!plain = tensor<1x3x2x2xf16, #ascend.format<NCHW>>
!blocked = tensor<1x1x2x2x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 2, 2]>>
func.func @main(%x: !plain) -> !blocked {
  %one = ascend.const dense<1.0> : tensor<f16>
  %0 = ascend.trans_data %x : !blocked
  %1 = ascend.depend %0, %one : !blocked
  %2 = ascend.add %1, %one : !blocked
  return %2 : !blocked
}
"""
A, B = np.arange(6, dtype=np.float32).reshape(2, 3), np.full((2, 3), 2.5, np.float32)
INPUTS = {"输入/a:0": A, "arg1": B}
RUN = "ascend-run graph.mlir --inputs in.npz -o out.npz"


@pytest.fixture(autouse=True)
def graph(command):
    Path("graph.mlir").write_text(GRAPH, "utf-8")


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_inputs_and_results_go_by_name(command, save):
    save("in.npz", **{"arg1": np.asfortranarray(B.astype(">f4")), "输入/a:0": A})
    assert "'file': float32 [2, 3], from -2.5 to 2.5" in command(RUN)
    with np.load("out.npz") as results:
        assert results.files == ["file", "result1"]
        np.testing.assert_array_equal(results["file"], A - B, strict=True)
        np.testing.assert_array_equal(results["result1"], A < B, strict=True)


def test_random_inputs_follow_the_seed(command):
    for name, seed in (("a", 0), ("b", 0), ("c", 1)):
        command(f"ascend-run graph.mlir --seed={seed} -o {name}.npz")
    assert Path("a.npz").read_bytes() == Path("b.npz").read_bytes() != Path("c.npz").read_bytes()
    assert "float32 [7, 3]" in command("ascend-run graph.mlir --input-shape=arg1:7,3")


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"输入/a:0": A}, "the input 'arg1', a tensor<?x3xf32>, is missing"),
        ({"输入/a:0": A, "b": B}, "is missing; 'b' is given, but is no input"),
        (INPUTS | {"c": B}, "there is no input 'c'"),
        (INPUTS | {"arg1": B.T}, "the input 'arg1' must be tensor<?x3xf32>, not float32 [3, 2]"),
        (
            INPUTS | {"arg1": B.astype(float)},
            "the input 'arg1' must be tensor<?x3xf32>, not float64",
        ),
        (INPUTS | {"arg1": B[:1]}, "'n' is 1 in the input 'arg1', but 2 in '输入/a:0'"),
    ],
    ids=["missing", "misnamed", "extra", "misshapen", "mistyped", "unequal"],
)
def test_a_bad_input_is_named(command, arrays, message):
    np.savez("in.npz", **arrays)
    Path("out.npz").write_text("as it was")
    assert message in command(RUN, 1)
    assert Path("out.npz").read_text() == "as it was"


class Witness:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


def test_nothing_is_unpickled(command):
    np.savez("in.npz", arg1=np.array([Witness()]))
    assert "'arg1' in in.npz holds pickled objects" in command(RUN, 1)
    Path("in.npz").write_bytes(pickle.dumps(Witness()))
    assert "in.npz is not an intact .npz file" in command(RUN, 1)
    assert not Path("unpickled").exists()


def test_a_missing_or_truncated_file(command):
    assert "cannot read in.npz" in command(RUN, 1)
    np.savez("in.npz", **INPUTS)
    Path("in.npz").write_bytes(Path("in.npz").read_bytes()[:-30])
    assert "in.npz is not an intact .npz file" in command(RUN, 1)


@pytest.mark.parametrize("name", ["graph.mlir", "./in.npz"])
def test_the_output_replaces_no_input(command, name):
    np.savez("in.npz", **INPUTS)
    before = Path(name).read_bytes()
    assert "would overwrite" in command(RUN.replace("out.npz", name), 2)
    assert Path(name).read_bytes() == before


@pytest.mark.parametrize(
    ("name", "dtype"),
    [
        ("bf16", ml_dtypes.bfloat16),
        ("f8E4M3FN", ml_dtypes.float8_e4m3fn),
        ("f8E5M2", ml_dtypes.float8_e5m2),
    ],
)
def test_types_that_numpy_lacks(command, name, dtype):
    t = f"tensor<2x3x{name}>"
    text = f"func.func @f(%x: {t}) -> {t} {{\n%y = ascend.neg %x : {t}\nreturn %y : {t}}}"
    Path("graph.mlir").write_text(text)
    for array in (A.astype(dtype), A):
        np.savez("in.npz", arg0=array)
        command(RUN)
        with np.load("out.npz") as results:
            np.testing.assert_array_equal(results["result0"], -A, strict=True)
    np.savez("in.npz", arg0=A / 7)
    assert f"the input 'arg0' must be {t}, not float32" in command(RUN, 1)


def test_an_op_that_cannot_run_is_placed(command):
    Path("graph.mlir").write_text(GRAPH.replace('["n", ""]', '["", ""]'), "utf-8")
    np.savez("in.npz", **INPUTS | {"arg1": np.zeros((5, 3), np.float32)})
    assert "graph.mlir:5:3: error: 'ascend.sub' cannot run" in command(RUN, 1)


def test_a_value_is_checked_against_its_declared_type():
    module = mlir.parse("""func.func @f(%x: tensor<?x3xf32>) -> tensor<5x3xf32> {
        %y = ascend.neg %x : tensor<5x3xf32>
        return %y : tensor<5x3xf32>
    }""")
    with pytest.raises(AscendError, match=r"must be tensor<5x3xf32>, not float32 \[2, 3\]"):
        run(module, {"arg0": A})


def test_a_value_is_freed_after_its_last_use():
    t = "tensor<2x3xf32>"
    chain = "".join(f"%x{i + 1} = ascend.neg %x{i} : {t}\n" for i in range(9))
    module = mlir.parse(f"func.func @f(%x0: {t}) -> {t} {{\n{chain}return %x9 : {t}}}")
    made, alive = [], []

    def observe(op, operands, results):
        made.append(weakref.ref(results[0]))
        alive.append(sum(each() is not None for each in made))

    compute(main_function(module), [A], observe=observe)
    assert alive == [1] + [2] * 8


def test_the_function_and_the_interpreter_give_blocked_storage():
    module, x = mlir.parse(BLOCKED), np.arange(12, dtype=np.float16).reshape(1, 3, 2, 2)
    expected = np.zeros((1, 1, 2, 2, 16), np.float16)
    expected[0, 0, :, :, :3] = x[0].transpose(1, 2, 0) + 1
    np.testing.assert_array_equal(run(module, {"arg0": x})["result0"], expected, strict=True)
    interpreter = Interpreter(module)
    interpreter.register_implementations(FuncFunctions())
    interpreter.register_implementations(AscendFunctions())
    np.testing.assert_array_equal(interpreter.call_op("main", (x,))[0], expected, strict=True)
    with pytest.raises(AscendError, match="must be tensor<1x3x2x2xf16"):
        interpreter.call_op("main", (x.astype(np.float32),))


def test_the_output_replaces_no_weights(command):
    graph = GraphBuilder()
    mlir.write(graph.finish(y=graph.const(np.arange(5000, dtype=np.float32))), "graph.mlir")
    before = Path("graph.safetensors").read_bytes()
    assert "a data file of the input" in command("ascend-run graph.mlir -o graph.safetensors", 1)
    assert Path("graph.safetensors").read_bytes() == before

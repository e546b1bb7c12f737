"""Each rewrite is checked on its own, whether or not values reach it."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from shared_data import ROOT, shared_files

CHECK = "ascend-opt in.mlir --fusion-pipeline=910b --check-numerics -o out.mlir"
WRONG = f"{CHECK} --load-fusions=wrong_gelu.py"
FOO = 'ascend.opaque %x {op_type = "Foo", domain = "ge"}'
GELU = "%i = ascend.identity %a : T\n%g = ascend.gelu_v2 %i : T"

PLACES = {
    "before an opaque op": f"""%a = ascend.neg %x : T
        {GELU}
        %y = {FOO.replace("%x", "%g")} : T""",
    "behind an opaque op": f"%a = {FOO} : T\n{GELU}\n%y = ascend.neg %g : T",
    "behind NaNs": f"""%z = ascend.sub %x, %x : T
        %a = ascend.real_div %z, %z : T
        {GELU}
        %y = ascend.neg %g : T""",
    "in a loop": f"""%zero = arith.constant 0 : index
        %one = arith.constant 1 : index
        %y = scf.for %n = %zero to %one step %one iter_args(%a = %x) -> (T) {{
            {GELU}
            scf.yield %g : T
        }}""",
    "in a loop of no trips": f"""%one = arith.constant 1 : index
        %y = scf.for %n = %one to %one step %one iter_args(%a = %x) -> (T) {{
            {GELU}
            scf.yield %g : T
        }}""",
    "in a branch that is not taken": f"""%no = arith.constant false
        %a = ascend.neg %x : T
        %y = scf.if %no -> (T) {{
            {GELU}
            scf.yield %g : T
        }} else {{
            scf.yield %x : T
        }}""",
    "in another function": f"""%y = func.call @other(%x) : (T) -> T
        return %y : T
    }}
    func.func private @other(%x: T) -> T {{
        %a = {FOO} : T
        {GELU}
        %y = ascend.neg %g : T""",
}


def write(body, type="tensor<4x64xf32>"):
    text = f"func.func @main(%x: T) -> T {{\n{body}\nreturn %y : T }}"
    Path("in.mlir").write_text(re.sub(r"\bT\b", type, text))
    shutil.copy(ROOT / "docs" / "examples" / "wrong_gelu.py", ".")


@pytest.mark.parametrize("type", ["tensor<4x64xf32>", "tensor<?x?xf32>"])
@pytest.mark.parametrize("place", PLACES)
def test_a_rewrite_is_checked_wherever_it_is(command, place, type):
    write(PLACES[place], type)
    report = command(CHECK)
    assert "1 rewrite checked" in report
    is_reached = place in ("in a loop", "in a branch that is not taken")
    assert ("(1 on made-up values)" in report) != is_reached
    assert "failed: CheaperGeluPass changed the numbers" in command(WRONG, 1)
    again = WRONG.replace("in.mlir", "out.repro.mlir --inputs=out.repro.inputs.npz")
    assert "failed: CheaperGeluPass changed the numbers at out.repro.mlir" in command(again, 1)


def test_a_value_of_unknown_rank_is_made_up(command):
    write(PLACES["behind an opaque op"], "tensor<*xf32>")
    assert "failed: CheaperGeluPass" in command(WRONG, 1)


def test_given_inputs_reach_the_rewrites_before_an_opaque_op(command):
    write(PLACES["before an opaque op"])
    np.savez("in.npz", arg0=np.ones((4, 64), np.float32))
    assert "\n  1 rewrite checked, 0 not checked" in command(f"{CHECK} --inputs=in.npz")


def test_made_up_values_keep_to_what_is_known_of_sizes(command):
    """The reshape is dropped only because its shape is that of its operand."""
    write(
        f"""%a = {FOO} : T
        %shape = ascend.shape %a : tensor<2xi64>
        %b = ascend.exp %a : T
        %y = ascend.reshape %b, %shape : T""",
        "tensor<?x?xf32>",
    )
    assert "1 rewrite checked (1 on made-up values), 0 not checked" in command(CHECK)


def test_a_rewrite_of_ops_without_a_kernel_is_counted_as_not_checked(command):
    pure = FOO.replace("}", ", pure = true}")
    write(
        f"%a = {pure} : T\n%b = {pure} : T\n%c = ascend.add %a, %b : T\n%y = ascend.identity %c : T"
    )
    report = command(CHECK)
    assert "1 rewrite checked (1 on made-up values), 1 not checked" in report
    assert re.search(
        r"not checked: 1 rewrite of \w+ at in.mlir:3:1: there is no numpy function", report
    )


NOISY = """
import numpy as np
from ascend_dialect import ops
from ascend_passes import Fusion
from ascend_passes.matching import producer

class Noisy(Fusion):
    name = "NoisyPass"
    root = ops.SinOp

    def rewrite(self, op, build):
        if (inner := producer(op.x, ops.RealDivOp)) is not None:
            factor = build.const(np.array(1 / 3e-7, np.float32))
            return build(ops.SinOp(build(ops.MulOp(inner.x1, factor))))
"""


@pytest.mark.parametrize(
    ("source", "verdict"),
    [
        ("ascend.neg %x", "passed on 1 set of random inputs, with 0 rewrites checked, and 1 only"),
        ("ascend.log %below", "unchecked: the results do not cover 1 unchecked rewrite"),
    ],
    ids=["real values", "NaN"],
)
def test_a_rewrite_that_amplifies_rounding_passes_only_through_the_results(
    command, source, verdict
):
    write(f"""%k = ascend.const dense<3.0e-7> : tensor<f32>
        %two = ascend.const dense<2.0> : tensor<f32>
        %size = ascend.abs %x : T
        %below = ascend.neg %size : T
        %a = {source} : T
        %angle = ascend.real_div %a, %k : T
        %wave = ascend.sin %angle : T
        %high = ascend.greater %wave, %two : tensor<4x64xi1>
        %y = ascend.select_v2 %high, %size, %x : T""")
    Path("noisy.py").write_text(NOISY)
    report = command(f"{CHECK} --load-fusions=noisy.py --only-fusions=NoisyPass")
    assert f"numerics: {verdict}" in report
    assert "amplify any rounding" in report


@pytest.mark.parametrize("path", shared_files("ge/ge_proto_00017*.txt"))
@pytest.mark.slow
def test_the_rewrites_of_a_real_dump_are_checked(command, path):
    report = command(f"ascend-opt {path} --fusion-pipeline=950 --check-numerics -o out.mlir")
    assert "no numpy function for the opaque op" in report
    assert re.search(r"  \d\d+ rewrites checked \(\d+ on made-up values\), 0 not checked", report)

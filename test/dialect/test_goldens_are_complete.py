"""The files in test/filecheck/dialect/ leave out no op, property, format or verifier rule."""

import ast
import re
import traceback
from pathlib import Path

import pytest

import ascend_dialect
from ascend_dialect import Ascend, AscendError, verify
from ascend_dialect.dtypes import DTYPES
from ascend_dialect.formats import BLOCKED, NAMED
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops.custom import custom_ops
from ascend_tools import mlir
from shared_data import ROOT

GOLDENS = ROOT / "test/filecheck/dialect"
DIALECT = Path(ascend_dialect.__file__).parent
BUILT_IN = [op for op in Ascend.operations if op not in custom_ops()]
RULE = re.compile(r"check(_\w+)?|VerifyException|raise_error|unify|normal_ax[ei]s")
NOT_FOR_THE_VERIFIER = """
    for_each_query_head check_call _check_prompt_limits _at_most
    reordered compute formula expand known_rank check_limits encode _encode_float _check_parts
    _check_result_order _check_table_limits
"""


def test_every_op_and_property_makes_the_round_trip():
    paths = list(GOLDENS.glob("ops*.mlir"))
    found = [op for path in paths for op in mlir.read(path).walk()]
    assert {op.name for op in BUILT_IN} - {op.name for op in found} == set()
    text = "".join(path.read_text() for path in paths)
    names = {name for op in BUILT_IN for name in op.PROPERTIES} - {"value"}
    assert {name for name in names if not re.search(rf"[{{ ]{name} = ", text)} == set()


def test_every_dtype_and_format_makes_the_round_trip():
    ops = mlir.read(GOLDENS / "types.mlir").walk()
    tensors = [tensor_of(value) for op in ops for value in (*op.operands, *op.results)]
    assert {tensor.dtype for tensor in tensors} == set(DTYPES)
    assert {tensor.layout.format for tensor in tensors} == {"ND", *NAMED, *BLOCKED}


def reachable_from_text(node):
    if getattr(node, "name", None) not in NOT_FOR_THE_VERIFIER.split():
        yield node
        for child in ast.iter_child_nodes(node):
            yield from reachable_from_text(child)


def rules():
    """Each call in the dialect that states a rule, as its file and its lines."""
    paths = [*DIALECT.glob("*.py"), *DIALECT.glob("ir/*.py"), *DIALECT.glob("ops/*.py")]
    for path in sorted(set(paths) - {DIALECT / "ops/custom.py", DIALECT / "ir/input_shapes.py"}):
        for node in reachable_from_text(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call):
                name = ast.unparse(node.func)
                if RULE.fullmatch(name.removeprefix("parser.")):
                    yield path, range(node.lineno, node.end_lineno + 1)


def test_every_rule_has_an_input_that_breaks_it():
    reached = set()
    for path in GOLDENS.glob("invalid-*.mlir"):
        for case in path.read_text().split("// -----"):
            with pytest.raises(AscendError) as caught:
                verify(mlir.parse(case))
            error = caught.value
            while error is not None:
                frames = traceback.walk_tb(error.__traceback__)
                reached |= {(Path(frame.f_code.co_filename), line) for frame, line in frames}
                error = error.__context__
    found = list(rules())
    missing = [f"{p.name}:{at[0]}" for p, at in found if reached.isdisjoint((p, n) for n in at)]
    assert len(found) > 150
    assert not missing, f"add a case to {GOLDENS.name}/invalid-*.mlir for {', '.join(missing)}"

"""Our generic form, through a native MLIR tool and back."""

import shutil
import subprocess
from random import Random

import pytest

from ascend_dialect.dtypes import BOOL, DTYPES
from ascend_dialect.ir.names import node_name
from ascend_tools import files, mlir
from shared_data import ROOT

TOOL = shutil.which("iree-opt") or shutil.which("mlir-opt")

pytestmark = pytest.mark.skipif(not TOOL, reason="neither iree-opt nor mlir-opt is on the PATH")


def meaning(module):
    """Dense attributes are equal only if their bytes are."""
    return [
        (op.name, node_name(op), tuple(op.result_types), op.properties, op.attributes)
        for op in module.walk()
    ]


def check(module):
    text = mlir.to_text(module, mlir.Style(generic=True))
    command = [TOOL, "--allow-unregistered-dialect", "--mlir-print-debuginfo"]
    back = subprocess.check_output(command, input=text, encoding="utf-8")
    assert meaning(mlir.parse(back)) == meaning(mlir.parse(text))


@pytest.mark.parametrize("name", ["generic", "ops", "types"])
def test_goldens(name):
    text = (ROOT / f"test/filecheck/dialect/{name}.mlir").read_text("utf-8")
    check(mlir.parse(text.replace(mlir.SPLIT_MARKER, "")))


def test_an_imported_model():
    check(files.read_graph(ROOT / "docs/examples/model.onnx"))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_random_constants(dtype):
    random, lines = Random(0), []
    for count in (1, 2, 8, 50, 128) * 10:
        data = random.randbytes(count * dtype.size)
        data = bytes(byte & 1 for byte in data) if dtype is BOOL else data
        lines.append(f'ascend.const dense<"0x{data.hex()}"> : tensor<{count}x{dtype}>')
    body = "".join(f"%{index} = {line}\n" for index, line in enumerate(lines))
    check(mlir.parse(f"func.func @f() {{\n{body}return\n}}"))

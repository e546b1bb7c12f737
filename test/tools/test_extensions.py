"""Users' fusions and ops, from a module and from a package that pip has installed."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

from ascend_tools import extensions, opt, run
from forked import ForkingPopen

GRAPH = """
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %r = ascend.relu %x : tensor<4xf32>
  %y = ascend.relu %r : tensor<4xf32>
  return %y : tensor<4xf32>
}"""
FUSIONS = '''
from ascend_dialect import ops
from ascend_passes import Fusion
from ascend_passes.matching import producer


class Twice(Fusion):
    """relu(relu(x)) -> relu(x)"""

    name = "TwicePass"
    root = ops.ReluOp

    def rewrite(self, op, build):
        return op.x if producer(op.x, ops.ReluOp) else None
'''
OPS = '''
from ascend_dialect import define_op


@define_op(ge="AcmeCube", onnx="com.acme::Cube")
def acme_cube(b, x):
    """x^3"""
    return b.mul(b.mul(x, x), x)
'''
WITH_OP = GRAPH.replace("%r = ascend.relu %x", "%r = ascend.user.acme_cube %x")
INFO = "acme_npu-1.0.dist-info"
WHEEL = {
    "acme_npu/__init__.py": "from acme_npu import ops\nfrom acme_npu.fusions import Twice",
    "acme_npu/ops.py": OPS,
    "acme_npu/fusions.py": FUSIONS,
    f"{INFO}/METADATA": "Metadata-Version: 2.1\nName: acme-npu\nVersion: 1.0\n",
    f"{INFO}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    f"{INFO}/entry_points.txt": "[ascend_opt.plugins]\nacme = acme_npu\n",
    f"{INFO}/RECORD": "",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.mlir").write_text(GRAPH)


def test_a_package_that_pip_installed_needs_no_flag():
    pytest.importorskip("pip")
    with zipfile.ZipFile(wheel := "acme_npu-1.0-py3-none-any.whl", "w") as archive:
        for name, text in WHEEL.items():
            archive.writestr(name, text)
    pip = [sys.executable, "-m", "pip", "install", "-q", "--disable-pip-version-check"]
    subprocess.run([*pip, "--no-index", "--no-compile", "--target=site", wheel], check=True)
    Path("op.mlir").write_text(WITH_OP)
    np.savez("x.npz", arg0=np.float32([-1, 0, 2, 3]))
    code = """if True:
        from xdsl.xdsl_opt_main import xDSLOptMain
        xDSLOptMain(args=["op.mlir", "-o", "stock_op.mlir"]).run()
        stock = ["in.mlir", "-p", "ascend-fusion-pipeline{target=950}", "-o", "stock.mlir"]
        xDSLOptMain(args=stock).run()

        from ascend_tools import opt, optimize, run
        assert opt.main(["in.mlir", "--fusion-pipeline=950", "-o", "command.mlir"]) == 0
        assert run.main(["stock_op.mlir", "--inputs=x.npz", "-o", "y.npz"]) == 0
        result = optimize("in.mlir", "950", output="function.mlir", load_fusions="acme_npu.fusions")
        assert result.log.count() == {"TwicePass": 1}
    """
    path = os.pathsep.join(filter(None, ["site", os.environ.get("PYTHONPATH")]))
    subprocess.run([sys.executable, "-c", code], env=os.environ | {"PYTHONPATH": path}, check=True)
    for name in ("stock", "command", "function"):
        assert Path(f"{name}.mlir").read_text().count("ascend.relu") == 1
    assert np.load("y.npz")["result0"].tolist() == [0, 0, 8, 27]


@pytest.mark.parametrize("command", ["ascend-opt", "ascend-run"])
def test_a_file_may_define_only_ops(command):
    Path("op.mlir").write_text(WITH_OP)
    Path("only_ops.py").write_text(OPS)
    with ForkingPopen([command, "op.mlir", "--load-fusions=only_ops.py"]) as process:
        assert process.wait() == 0


@pytest.mark.parametrize("main", [opt.main, run.main])
def test_a_broken_plug_in_is_named(main, monkeypatch, capsys):
    os.mkdir(INFO)
    for name in (f"{INFO}/METADATA", f"{INFO}/entry_points.txt"):
        Path(name).write_text(WHEEL[name])
    Path("acme_npu.py").write_text("\nimport a_missing_library")
    monkeypatch.syspath_prepend(Path.cwd())
    extensions.installed_fusions.cache_clear()
    assert main(["in.mlir"]) == 1
    (message,) = capsys.readouterr().err.splitlines()
    assert message.startswith("error: cannot load the plug-in 'acme' of the package acme-npu: ")
    assert "a_missing_library" in message
    assert message.endswith("acme_npu.py:2)")


def test_a_module_is_loaded_by_its_name(capsys):
    os.mkdir("by_name")
    Path("by_name/fusions.py").write_text(FUSIONS)
    search_path = list(sys.path)
    assert opt.main(["in.mlir", "--fusion-pipeline=950", "--load-fusions=by_name.fusions"]) == 0
    assert capsys.readouterr().out.count("ascend.relu") == 1
    assert sys.path == search_path
    assert opt.main(["in.mlir", "--load-fusions=by_name.nope"]) == 1
    assert "cannot load the module by_name.nope" in capsys.readouterr().err


@pytest.mark.parametrize("main", [opt.main, run.main])
def test_a_file_is_loaded_before_the_input_is_read(main, capsys):
    Path("mine.py").write_text(f"{FUSIONS}\nprint('loaded')")
    assert main(["missing.mlir", "--load-fusions=mine.py"]) == 1
    assert capsys.readouterr().err.startswith("loaded\nerror: cannot read missing.mlir")

"""The `ascend-opt` command: usage, files, checks, and how it ends."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from ascend_dialect import AscendError
from ascend_passes.fusions import FUSIONS
from ascend_tools import opt
from ascend_tools.formats import FORMATS
from ascend_tools.surgery.edits import parse_input_shapes
from forked import ForkingPopen

GRAPH = """\
func.func @main(%x: tensor<?x8x7x7xf32> {ascend.name = "x:0"}) -> tensor<?x8x1x1xf32> {
  %r = ascend.relu %x : tensor<?x8x7x7xf32>
  %y = ascend.global_average_pool %r : tensor<?x8x1x1xf32>
  return %y : tensor<?x8x1x1xf32>
}
"""
WRONG_FUSION = '''\
from ascend_dialect import ops
from ascend_passes import Fusion


class DropRelu(Fusion):
    """relu(x) -> x"""

    name = "DropRelu"
    root = ops.ReluOp

    def rewrite(self, op, build):
        build.warn("this is wrong")
        return op.x
'''
FUSE = "--fusion-pipeline=950"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.mlir").write_text(GRAPH)
    Path("wrong.py").write_text(WRONG_FUSION)


@pytest.fixture
def run(capsys):
    def run(line, status=0):
        actual = opt.main(line.split())
        captured = capsys.readouterr()
        assert actual == status, captured.err
        return captured

    return run


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--fusion-pipeline=920", "the targets are 310b, 310p, 910, 910b, A3, 950"),
        (f"{FUSE} --only-fusions=Nope", "unknown fusion 'Nope'; the fusions are "),
        (f"{FUSE} --disable-fusions=Nope", "PermuteFusionPass"),
        (f"{FUSE} --ge-version=nine", "is not a GE version"),
        ("--only-fusions=PermuteFusionPass", "--only-fusions needs --fusion-pipeline"),
        ("--assign-layouts", "--assign-layouts needs --fusion-pipeline"),
        ("--tolerance=0", "--tolerance needs --check-numerics"),
        (f"{FUSE} --target=910b", "--target=910b contradicts --fusion-pipeline=950"),
        ("--target=950 --only-fusions=A", "--only-fusions needs --fusion-pipeline"),
        ("--strict", "--strict needs --check-numerics"),
        ("--check-numerics --tolerance=nan", "takes a number from 0 up"),
        ("--onnx-opset=18", "needs an ONNX input or output"),
        ("--input-shape=x:1,a", "is not like 'name:1,3,224,224'"),
        ("-o out.om", "cannot tell the format of out.om"),
        ("-o .", "names a folder"),
        ("-o new/", "names a folder"),
        ("--report=in.safetensors", "--report does not write .safetensors files"),
        ("out.mlir", "there is a second input, out.mlir"),
        ("--input_shape=x:1", "did you mean --input-shape?"),
        ("--soc_version=Ascend310P3", "did you mean --fusion-pipeline?"),
        ("--model=in.onnx", "did you mean the file's name without a flag?"),
        ("--for-atc", "needs an ONNX output, such as -o out.onnx"),
        ("-only-fusions=A", "--only-fusions needs --fusion-pipeline"),
        ("--input-shape=x:1 --input-shape=x:2", "'x' is given twice"),
        ("-o out.onnx --split-input-file", "needs MLIR in and out"),
        ("--report=./in.mlir", "--report would overwrite in.mlir"),
        ("-o a.mlir --report=a.mlir", "--report would overwrite a.mlir"),
        (f"{FUSE} --report=a --fusion-result=a", "--fusion-result would overwrite a"),
        (f"{FUSE} --load-fusions=wrong.py -o wrong.py -t mlir", "would overwrite wrong.py"),
        ("-p nope", "unknown pass 'nope'"),
        ("-p dce{", "-p: "),
        ("-p ascend-fusion-pipeline", "target"),
        ("-p ascend-fusion-pipeline{target=1}", "unknown target '1'"),
        ("-p ascend-assign-layouts{target=1}", "unknown target '1'"),
        ("--nope", "unknown flag --nope; see"),
    ],
)
def test_bad_usage(run, line, message):
    assert message in run(f"in.mlir {line}", 2).err
    assert sorted(os.listdir()) == ["in.mlir", "wrong.py"]


def test_bad_input_is_placed_and_leaves_the_output(run):
    Path("in.mlir").write_text(GRAPH.replace("relu", "add"))
    Path("out.mlir").write_text("old")
    assert run("in.mlir -o out.mlir", 1).err == (
        "in.mlir:2:3: error: 'ascend.add' op Expected 2 operands, but got 1\n"
        "  %r = ascend.add %x : tensor<?x8x7x7xf32>\n"
        "  ^\n"
    )
    assert Path("out.mlir").read_text() == "old"


def test_missing_files(run):
    assert run("no.mlir", 1).err == "error: cannot read no.mlir: No such file or directory\n"
    assert run("in.mlir -o no/out.mlir", 1).err.startswith("error: cannot write no/out.mlir")


def test_help_version_and_list(run):
    assert "--fusion-pipeline TARGET" in run("--help").out
    assert run("--version").out.startswith("ascend-opt ")
    listed = run("--list-fusions --load-fusions=wrong.py").out
    assert listed.startswith("DropRelu (all targets)\n    relu(x) -> x\n")
    assert all(fusion.rule() in listed for fusion in FUSIONS)
    assert "Globalavgpool" not in run(f"--list-fusions {FUSE} --ge-version=8.0").out


@pytest.mark.parametrize(
    ("text", "shapes"),
    [
        ("a:1,3;b:10", {"a": (1, 3), "b": (10,)}),
        (' "x:0: 1, -1 ;输入:2~8,0;s:;" ', {"x:0": (1, None), "输入": (None, 0), "s": ()}),
    ],
)
def test_input_shape_syntax(text, shapes):
    assert parse_input_shapes(text) == shapes


@pytest.mark.parametrize(
    "text", ["", "1,2", "a:1,,2", "a:-2", "a:1;a:1", "a：1", "a:1，2", "a:1x2"]
)
def test_bad_input_shapes(text):
    with pytest.raises(AscendError, match="--input-shape"):
        parse_input_shapes(text)


def test_input_shape(run):
    assert "-> tensor<4x8x1x1xf32>" in run("in.mlir --input-shape=x:0:4,8,7,7").out
    assert "the inputs are x:0" in run("in.mlir --input-shape=y:1", 1).err


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (('name = "DropRelu"', "pass"), "DropRelu in wrong.py needs a `name`"),
        (("ops.ReluOp", '"relu"'), "needs an op class as its `root`"),
        (("ops.ReluOp", "ops.Nope"), "cannot load wrong.py:9: AttributeError"),
        (("def rewrite", "def def"), "SyntaxError"),
        (("def rewrite", "def rewrit"), "needs a method `rewrite`"),
        (("    root", "    stage = 'late'\n    root"), "needs a Stage"),
        (("    root", "    def __init__(self): ...\n    root"), "from its options alone"),
        (("(Fusion)", ""), "defines no subclass of Fusion"),
        (("op.x", "op.nope"), "in.mlir:2:3: error: DropRelu failed with AttributeError"),
    ],
)
def test_bad_user_fusions(run, edit, message):
    Path("wrong.py").write_text(WRONG_FUSION.replace(*edit))
    assert message in run(f"in.mlir {FUSE} --load-fusions=wrong.py", 1).err


def test_a_fusion_file_may_import_its_neighbours_and_print(run):
    os.mkdir("mine")
    Path("mine/neighbour.py").write_text("print('loaded')")
    code = WRONG_FUSION.replace('build.warn("this is wrong")', "print('matched')")
    Path("mine/a.py").write_text(f"import neighbour\n{code}")
    result = run(f"in.mlir {FUSE} --load-fusions=mine/a.py --load-fusions=mine/../mine/a.py")
    assert result.err == "loaded\nmatched\n"
    assert result.out.startswith("builtin.module")


def test_the_parts_of_a_file_share_the_limit_on_splats(run, monkeypatch):
    monkeypatch.setattr("ascend_tools.mlir.literals.MAX_SPLAT_BYTES", 250)
    Path("in.mlir").write_text("%c = ascend.const dense<1> : tensor<100xi8>\n// -----\n" * 3)
    assert run("in.mlir --split-input-file", 1).err.startswith("in.mlir:5:24: error: splat")


def test_warnings_print_without_remarks(run):
    result = run(f"in.mlir {FUSE} --load-fusions=wrong.py")
    assert result.err == "in.mlir:2:3: warning: DropRelu: this is wrong\n"
    assert "relu" not in result.out


@pytest.mark.parametrize("pipeline", [FUSE, "-p ascend-fusion-pipeline{target=950}"])
def test_a_wrong_fusion_is_blamed_and_its_switch_turns_it_off(run, pipeline):
    os.mkdir("out")
    Path("out/a.repro.mlir").write_text("mine")
    check = "in.mlir --load-fusions=wrong.py --check-numerics -o out/a.mlir"
    note = run(f"{check} {pipeline}", 1).err.splitlines()[-2]
    assert not Path("out/a.mlir").exists()
    assert Path("out/a.repro.mlir").read_text() == "mine"
    assert "ascend.relu" in Path("out/a.repro2.mlir").read_text()
    Path("off.json").write_text(note[note.index("{") :])
    run(f"{check} {FUSE} --fusion-switch-file=off.json")
    assert "ascend.relu" in Path("out/a.mlir").read_text()


def test_inputs_and_tolerance_reach_the_check(run):
    np.savez("wrong.npz", **{"x:0": np.ones((2, 8), np.float32)})
    assert "x:0" in run(f"in.mlir {FUSE} --check-numerics --inputs=wrong.npz", 1).err
    run(f"in.mlir {FUSE} --load-fusions=wrong.py --check-numerics --tolerance=1e30")


def test_unchecked_is_said_and_the_output_written(run):
    Path("in.mlir").write_text(GRAPH.replace("relu %x", 'opaque %x {op_type = "A", domain = "ge"}'))
    messages = run(f"in.mlir {FUSE} --check-numerics -o out.mlir").err
    assert "unchecked" in messages
    assert "passed" not in messages
    assert "reduce_mean" in Path("out.mlir").read_text()


def test_strict_refuses_an_unchecked_graph(run):
    assert "passed" in run(f"in.mlir {FUSE} --check-numerics --strict").err
    Path("in.mlir").write_text(GRAPH.replace("relu %x", 'opaque %x {op_type = "A", domain = "ge"}'))
    assert "unchecked" in run(f"in.mlir {FUSE} --check-numerics --strict -o out.mlir", 1).err
    assert not Path("out.mlir").exists()


def test_strict_refuses_files_that_onnxruntime_cannot_run(run):
    Path("in.mlir").write_text(GRAPH.replace("f32", "bf16"))
    run("in.mlir -o a.onnx --onnx-opset=22")
    assert "onnxruntime: unchecked" in run("a.onnx --check-numerics -o b.onnx").err
    assert "numerics: passed" in run("a.onnx --check-numerics --strict -o c.onnx", 1).err
    assert not Path("c.onnx").exists()


@pytest.mark.parametrize("suffix", ["ONNX", "air", "txt"])
def test_every_format_goes_out_and_in(run, suffix):
    run(f"in.mlir -o a.{suffix}")
    run(f"a.{suffix} {FUSE} --check-numerics -o a.{suffix}")
    assert "ascend.relu" in run(f"a.{suffix}").out


def test_format_flags_override_suffixes(run):
    Path("graph.data").write_text(run("in.mlir -t txt").out)
    assert "ascend.global_average_pool" in run("graph.data -f txt").out


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_comes_from_standard_input(run, monkeypatch, format):
    run(f"in.mlir -o a.{format}")
    with open(f"a.{format}") as file:
        monkeypatch.setattr(sys, "stdin", file)
        assert "passed" in run(f"-f {format} {FUSE} --check-numerics -o b.{format}").err
    run(f"a.{format} {FUSE} -o c.{format}")
    assert Path(f"b.{format}").read_bytes() == Path(f"c.{format}").read_bytes()


@pytest.mark.skipif(not os.path.exists("/dev/zero"), reason="there is no /dev/zero")
@pytest.mark.parametrize("line", ["in.mlir", "/dev/zero", "/dev/zero -f onnx"])
def test_input_ends_at_its_limit(run, monkeypatch, line):
    monkeypatch.setattr("ascend_tools.streams.input.MAX_TEXT_BYTES", 100)
    monkeypatch.setattr("ascend_tools.streams.input.MAX_STREAM_BYTES", 3 << 20)
    assert "is above the limit" in run(line, 1).err


def test_closed_streams(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    assert "there is no operation" in run("-", 1).err
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", None)
        assert "cannot write" in run("in.mlir", 1).err
    monkeypatch.setattr(sys, "stderr", None)
    assert run(f"in.mlir {FUSE} --remarks").out.startswith("builtin.module")


def test_a_read_only_output_is_left(run, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # For root, no mode would do.
    assert "read-only" in run(f"in.mlir {FUSE} -o in.mlir", 1).err
    assert Path("in.mlir").read_text() == GRAPH


def test_an_ambiguous_soc_version_is_pointed_out(run):
    assert "Atlas A2 is 910b" in run("in.mlir --fusion-pipeline=Ascend910B").err
    assert run("in.mlir --fusion-pipeline=Ascend910B4").err == ""


def test_passes_add_up(run):
    lines = run("in.mlir -p cse -p dce --print-between-passes").err.splitlines()
    assert [line for line in lines if "//" in line] == ["// IR after cse", "// IR after dce"]


def test_remarks_say_why_an_op_is_opaque(run):
    opaque = 'opaque %x {op_type = "Relu"} attributes {ascend.reason = "it is odd"}'
    Path("in.mlir").write_text(GRAPH.replace("relu %x", opaque))
    assert run("in.mlir --remarks").err == "in.mlir:2:3: remark: Relu stays opaque: it is odd\n"
    assert run("in.mlir").err == ""


def test_onnx_opset(run):
    import onnx

    run("in.mlir -o a.onnx --onnx-opset=13")
    run("a.onnx -o b.onnx --onnx-opset=20")
    assert [onnx.load(f"{name}.onnx").opset_import[0].version for name in "ab"] == [13, 20]


def test_reports_go_to_standard_error_or_their_files(run):
    flags = "--stats --time-passes --print-between-passes --report=r.html --fusion-result=r.json"
    result = run(f"in.mlir {FUSE} {flags}")
    assert result.out == run(f"in.mlir {FUSE}").out
    assert "// IR after ascend-fusion-pipeline" in result.err
    assert "s  total" in result.err
    for text in (result.err, Path("r.html").read_text("utf-8"), Path("r.json").read_text()):
        assert "GlobalavgpoolPass" in text
    assert json.loads(Path("r.json").read_text())


def test_layouts_by_flag_and_by_pass(run):
    shape = "in.mlir --input-shape=x:0:1,8,7,7"
    by_flag = run(f"{shape} {FUSE} --only-fusions= --assign-layouts --precision-mode=fp16")
    assert "xf16" in by_flag.out
    assert run(f"{shape} -p ascend-assign-layouts{{target=950}}").out == run(shape).out


def test_a_target_alone_runs_no_fusion(run):
    shape, layouts = "in.mlir --input-shape=x:0:1,8,7,7", "--assign-layouts --precision-mode=fp16"
    assert run(f"{shape} --target=950").out == run(shape).out
    assert "likely AI CPU fallbacks" in run(f"{shape} --target=950 --stats").err
    by_target = run(f"{shape} --target=950 {layouts}").out
    assert by_target == run(f"{shape} {FUSE} --only-fusions= {layouts}").out
    assert run(f"{shape} --target=950 {FUSE}").out == run(f"{shape} {FUSE}").out


def test_stats_count_the_nodes_that_are_written(run):
    import onnx

    assert "written file" not in run("in.mlir --stats -o a.onnx").err
    Path("in.mlir").write_text(GRAPH.replace("ascend.relu", "ascend.gelu"))
    last = run("in.mlir --stats -o a.onnx --onnx-opset=13").err.splitlines()[-1]
    count = len(onnx.load("a.onnx").graph.node)
    assert count > 2
    assert last.startswith(f"nodes in the written file, for these 2 ops: {count} (")


def start(*arguments, **options):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return ForkingPopen(["ascend-opt", *arguments], **streams | options)


def test_a_closed_pipe_is_silent():
    reader, writer = os.pipe()
    os.close(reader)
    with start("in.mlir", stdout=writer) as process:
        os.close(writer)
        assert (process.communicate()[1], process.returncode) == ("", 141)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
@pytest.mark.parametrize("output", ["-", "/dev/full"])
def test_a_full_disk_is_one_message(output):
    with open("/dev/full", "w") as full, start("in.mlir", "-o", output, stdout=full) as process:
        (message,) = process.communicate()[1].splitlines()
    assert message.endswith("No space left on device")
    assert process.returncode == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_is_one_message(number):
    Path("slow.py").write_text("import time\nprint('ready', flush=True)\ntime.sleep(60)\n")
    with start("in.mlir", FUSE, "--load-fusions=slow.py", "-o", "out.mlir") as process:
        process.stderr.readline()
        process.send_signal(number)
        assert (process.communicate()[1], process.returncode) == ("error: interrupted\n", 130)
    assert not Path("out.mlir").exists()


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="the interrupt is not put off here")
def test_an_import_cannot_swallow_an_interrupt():
    Path("library.py").write_text(
        "import contextlib, signal\n"
        "with contextlib.suppress(KeyboardInterrupt):\n"
        "    signal.raise_signal(signal.SIGTERM)\n"
    )
    Path("slow.py").write_text("import library, time\ntime.sleep(60)\n")
    with start("in.mlir", FUSE, "--load-fusions=slow.py") as process:
        assert (process.communicate()[1], process.returncode) == ("error: interrupted\n", 130)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="the interrupt is not put off here")
@pytest.mark.parametrize("command", ["opt", "run"])
def test_an_interrupt_at_start_up_gives_no_traceback(command):
    code = f"""if True:
        import signal, sys
        class Interrupter:
            def find_spec(name, path, target):
                if name == "ascend_dialect":
                    signal.raise_signal(signal.SIGTERM)
        sys.meta_path.insert(0, Interrupter)
        from ascend_tools.{command} import main
        sys.exit(main())
    """
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}  # It waits for its input.
    with subprocess.Popen([sys.executable, "-c", code, "-"], text=True, **pipes) as process:
        process.wait(120)
        assert process.stderr.read() in ("", "error: interrupted\n")
    assert process.returncode == 130


def test_a_plain_run_imports_no_large_library_and_gives_the_same_bytes(run):
    code = f"""if True:
        import sys, ascend_tools.opt
        ascend_tools.opt.main(["in.mlir", "{FUSE}", "--remarks"])
        assert not {{"scipy", "onnx", "google.protobuf"}} & set(sys.modules)
    """
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (result.stdout, result.stderr) == tuple(run(f"in.mlir {FUSE} --remarks"))

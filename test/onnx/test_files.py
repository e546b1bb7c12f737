"""External data, damaged inputs, and outputs that are whole or absent."""

import errno
import io
import os
import re
import signal
import subprocess
import sys
import tracemalloc
from types import SimpleNamespace

import numpy as np
import onnx
import pytest
from onnx_models import ascend_opt, error_of, feeds, outputs_of

from ascend_dialect import AscendError
from ascend_dialect.ir import weights
from ascend_tools.onnx import saving
from ascend_tools.streams import progress
from onnx_text import parse

GRAPH = """g (float[N,40] x, bool c) => (float[N,40] y) {
    t = MatMul(x, a)
    u = Identity(t)
    y = MatMul(u, b)
}"""
LFS = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n"
FUSE = "--fusion-pipeline=910b"


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(path="in.onnx", data="in.data", model=None, **options):
    """Saves a model, and returns a function that checks a result against it."""
    model = model or parse(GRAPH, a=(40, 40), b=(40, 40))
    inputs = list(feeds(model))
    onnx.save(model, path, save_as_external_data=bool(data), location=data, **options)
    expected = outputs_of(path, inputs)

    def check(result):
        onnx.checker.check_model(result, full_check=True)
        error_of(outputs_of(result, inputs), expected)

    return check


def listing(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.mark.parametrize("steps", [["out/模型.onnx"], ["out/a.mlir", "out/模型.onnx"]])
@pytest.mark.parametrize("one_file", [True, False])
def test_external_data_stays_external(tmp_path, steps, one_file):
    check = saved(all_tensors_to_one_file=one_file)
    (tmp_path / "out").mkdir()
    for source, result in zip(["in.onnx", *steps], steps):
        ascend_opt(source, FUSE, "-o", result)
    for name in listing(tmp_path):
        os.remove(name)
    check("out/模型.onnx")
    assert os.path.getsize("out/模型.onnx") < 1000 < os.path.getsize("out/模型.onnx.data")


def test_a_model_in_one_file_stays_in_one(tmp_path):
    check = saved(data=None)
    ascend_opt("in.onnx", FUSE, "-o", "in.onnx")
    check("in.onnx")
    assert list(listing(tmp_path)) == ["in.onnx"]


def test_a_model_too_large_for_one_file_gets_a_data_file(tmp_path, monkeypatch):
    monkeypatch.setattr(saving, "MAX_MODEL_BYTES", 10_000)
    check = saved(data=None)
    ascend_opt("in.onnx", "-o", "out.onnx")
    check("out.onnx")
    assert sorted(listing(tmp_path)) == ["in.onnx", "out.onnx", "out.onnx.data"]


def test_external_weights_in_constants_and_bodies_are_carried(tmp_path):
    model = parse("""g (float[N,40] x, bool c) => (float[N,40] y) {
        a = Constant<value = float {0}>()
        t = MatMul(x, a)
        y = If(c) <then_branch = p () => (float[N,40] r) { r = MatMul(t, b) },
                   else_branch = q () => (float[N,40] r) { r = MatMul(x, b) }>
    }""")
    tensors = parse(GRAPH, a=(40, 40), b=(40, 40)).graph.initializer
    model.graph.node[0].attribute[0].t.CopyFrom(tensors[0])
    for branch in model.graph.node[2].attribute:
        branch.g.initializer.append(tensors[1])
    check = saved(model=model, convert_attribute=True)
    ascend_opt("in.onnx", FUSE, "-o", "out.onnx")
    os.remove("in.data")
    check("out.onnx")
    assert os.path.getsize("out.onnx") < 1000


@pytest.mark.parametrize("output", ["in.onnx", "out.onnx"])
def test_the_inputs_weights_survive_an_output_that_wants_their_name(tmp_path, output):
    check = saved(data=f"{output}.data")
    before = listing(tmp_path)[f"{output}.data"]
    ascend_opt("in.onnx", FUSE, "-o", output)
    check(output)
    assert listing(tmp_path)[f"{output}.data"] == before


def test_the_inputs_data_file_cannot_be_the_output(tmp_path):
    saved()
    before = listing(tmp_path)
    with pytest.raises(AscendError, match="it is a data file of the input"):
        ascend_opt("in.onnx", "-t", "onnx", "-o", "in.data")
    assert listing(tmp_path) == before


def test_another_models_data_file_is_left_alone(tmp_path):
    check_other, check = saved("other.onnx", "out.onnx.data"), saved()
    for _ in range(2):
        ascend_opt("in.onnx", "-o", "out.onnx")
    check_other("other.onnx")
    check("out.onnx")
    assert [name for name in sorted(listing(tmp_path)) if name.startswith("out")] == [
        *("out.onnx", "out.onnx.1.data", "out.onnx.data")
    ]


@pytest.mark.parametrize("data", ["in.data", None])
def test_a_full_disk_leaves_the_old_output(tmp_path, monkeypatch, data):
    def fail(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    saved(data=data)
    ascend_opt("in.onnx", "-o", "out.onnx")
    before = listing(tmp_path)
    monkeypatch.setattr(saving, "_copy", fail)
    with pytest.raises(AscendError, match=r"cannot write out\.onnx: No space left"):
        ascend_opt("in.onnx", FUSE, "-o", "out.onnx")
    assert listing(tmp_path) == before
    assert len(os.listdir()) == len(before)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the test forks")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("data", ["in.data", None])
def test_a_killed_run_leaves_the_old_output(data):
    check = saved(data=data)
    ascend_opt("in.onnx", "-o", "out.onnx")
    if not (child := os.fork()):
        try:
            saving._copy = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
            ascend_opt("in.onnx", FUSE, "-o", "out.onnx")
        finally:
            os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
    check("out.onnx")


@pytest.mark.parametrize("storage", ["external", "raw", "listed", "constants"])
@pytest.mark.parametrize("output", ["out.onnx", "out.mlir"])
def test_weights_are_never_held_whole(monkeypatch, storage, output):
    monkeypatch.setattr(weights, "_CHUNK", 1 << 16)
    wide = np.random.default_rng(0).random((2, 40, 12_000), "f4")
    model = parse(GRAPH, a=wide[0], b=wide[1].T)
    for tensor in model.graph.initializer:
        if storage == "listed":
            tensor.float_data.extend(np.frombuffer(tensor.raw_data, "f4").tolist())
            tensor.ClearField("raw_data")
        elif storage == "constants":
            node = onnx.helper.make_node("Constant", [], [tensor.name], value=tensor)
            model.graph.node.insert(0, node)
    if storage == "constants":
        model.graph.ClearField("initializer")
    check = saved(data="in.data" if storage == "external" else None, model=model)
    ascend_opt("in.onnx", FUSE, "-o", output)  # Imports take memory too.
    ascend_opt(output, "-o", "final.onnx")
    check("final.onnx")
    tracemalloc.start()
    try:
        ascend_opt("in.onnx", FUSE, "-o", output)
        assert tracemalloc.get_traced_memory()[1] < wide[0].nbytes / 2
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("in.onnx", lambda data: data[: len(data) // 2], "truncated"),
        ("in.onnx", lambda data: data[:-4], "truncated"),
        ("in.onnx", lambda data: b"", "the file is empty"),
        ("in.onnx", lambda data: b"<!DOCTYPE html>", "not an ONNX model"),
        ("in.onnx", lambda data: LFS, "Git LFS pointer"),
        ("in.onnx", lambda data: data.replace(b"in.data", b"../data"), "inside the model's folder"),
        ("in.onnx", lambda data: data.replace(b"in.data", b"no.data"), r"no\.data is missing"),
        ("in.data", lambda data: data[:-1], r"in\.data is truncated"),
        ("in.data", lambda data: LFS, r"in\.data is a Git LFS pointer"),
    ],
)
def test_a_damaged_input_is_named(tmp_path, name, damage, message):
    saved()
    (tmp_path / name).write_bytes(damage((tmp_path / name).read_bytes()))
    with pytest.raises(AscendError, match=rf"in\.onnx: .*{message}"):
        ascend_opt("in.onnx", "-o", "out.onnx")
    assert sorted(listing(tmp_path)) == ["in.data", "in.onnx"]


def test_a_missing_extra_is_named():
    script = (
        "import sys; sys.modules['onnx'] = None; from ascend_tools.opt import main; exit(main())"
    )
    saved()
    done = subprocess.run([sys.executable, "-c", script, "in.onnx"], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "pip install 'ascend-opt[onnx]'" in done.stderr


def test_the_delay_of_progress_counts_from_the_start_of_the_run(monkeypatch):
    now = 100.0
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: now))
    with progress.shown(True):
        now += 0.25
        assert progress._delay() == 0.75
        now += 5
        assert progress._delay() == 0.2
    assert progress._delay() == 1


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_on_a_terminal_only(monkeypatch, is_terminal):
    from ascend_tools import opt

    saved()
    monkeypatch.setattr(progress, "_DELAY", 0)
    monkeypatch.setattr(sys, "stderr", stream := io.StringIO())
    monkeypatch.setattr(stream, "isatty", lambda: is_terminal, raising=False)
    assert opt.main(["in.onnx", "-o", "out.onnx", "--fusion-pipeline=950", "--check-numerics"]) == 0
    text = stream.getvalue()
    titles = ["reading", "fusing", "check numerics", "check under onnxruntime", "writing"]
    assert [title in text for title in titles] == [is_terminal] * len(titles)
    assert re.search(r"(^|\r)numerics: passed", text), "a message starts on a cleared line"

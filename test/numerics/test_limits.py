"""The check ends within its limits, and a signal ends onnxruntime."""

import os
import signal
import subprocess
import sys
import threading

import numpy as np
import onnx
import pytest

from ascend_dialect.ir.graph import main_function
from ascend_tools import files
from ascend_tools.numerics import outcome, search
from ascend_tools.onnx import runner

CHECK = "ascend-opt in.onnx --fusion-pipeline=910b --check-numerics -o out.onnx"
HEADER = '<ir_version: 8, opset_import: ["" : 16]>'
# Without a condition of its own, the Loop stays opaque and onnxruntime runs it.
ENDLESS = """g (float x) => (float y) {
    first = Identity(x)
    y = Loop("", "", first) <body = t (int64 i, bool c, float v) => (bool more, float w) {
        w = Abs(v)
        more = GreaterOrEqual(w, v)
    }>
}"""


def save(text):
    onnx.save(onnx.parser.parse_model(f"{HEADER} {text}"), "in.onnx")


def test_a_loop_that_does_not_end_is_unchecked(command, monkeypatch):
    monkeypatch.setattr(outcome, "MAX_NODE_SECONDS", 0.1)
    save(ENDLESS)
    report = command(CHECK)
    assert report.count("stopped at its time limit of 0.1 s in Loop") == 2
    assert "1 rewrite checked (1 on made-up values), 0 not checked" in report
    assert "passed" not in report


@pytest.mark.parametrize(("limit", "words"), [("MAX_SECONDS", "time"), ("MAX_BYTES", "memory")])
def test_a_spent_budget_is_unchecked(command, monkeypatch, limit, words):
    monkeypatch.setattr(outcome, limit, -1)
    save("g (float[4] x) => (float[4] y) { a = Identity(x) y = Relu(a) }")
    report = command(CHECK)
    assert report.count(f"the check reached its {words} limit") >= 2
    assert "0 rewrites checked, 1 not checked" in report
    assert "passed" not in report


@pytest.fixture
def interrupt_soon():
    """Ctrl-C, once onnxruntime has a thread. Afterwards, that thread must have ended."""
    before, done = set(threading.enumerate()), threading.Event()

    def others():
        return set(threading.enumerate()) - before - {watcher}

    def watch():
        while not done.wait(0.05):
            if others():
                return os.kill(os.getpid(), signal.SIGINT)

    (watcher := threading.Thread(target=watch)).start()
    yield
    done.set()
    watcher.join()
    for thread in others():
        thread.join(10)
    assert not others()


def test_a_signal_ends_a_whole_file(command, interrupt_soon):
    save(ENDLESS)
    with pytest.raises(KeyboardInterrupt):
        runner("in.onnx")({"x": np.ones((), np.float32)})


@pytest.mark.parametrize(("name", "number"), [("opt", signal.SIGTERM), ("run", signal.SIGINT)])
def test_a_signal_ends_a_command(command, name, number):
    save(ENDLESS)
    arguments = CHECK.split()[1:] if name == "opt" else ["in.onnx", "-o", "out.npz"]
    script = f"""
import os, threading, time
from ascend_tools.{name} import main

def watch():
    while threading.active_count() < 3:
        time.sleep(0.05)
    time.sleep(0.1)
    os.kill(os.getpid(), {int(number)})

threading.Thread(target=watch, daemon=True).start()
raise SystemExit(main())
"""
    ended = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True, timeout=120
    )
    assert (ended.returncode, ended.stderr) == (130, "error: interrupted\n")
    assert os.listdir() == ["in.onnx"]


def test_sizes_stay_small_where_batch_height_and_width_are_dynamic(command, monkeypatch):
    """As in a text classifier: the op that fails on a tiny image has 200 channels."""
    save("""g (float[n,3,h,w] x) => (float[n,200,?,?] y) <int64[4] shape = {200, 3, 1, 1}> {
        weights = ConstantOfShape<value = float[1] {1}>(shape)
        c = Conv<strides = [4, 4]>(x, weights)
        y = MaxPool<kernel_shape = [6, 6], strides = [6, 6]>(c)
    }""")
    tried, run_trial = [], search.run_trial

    def record(func, inputs, *rest):
        tried.append(inputs[0].size)
        return run_trial(func, inputs, *rest)

    monkeypatch.setattr(search, "run_trial", record)
    module = files.read_graph("in.onnx")
    trials = list(search.random_trials(main_function(module), 0, files.evaluator_for(module)))
    assert all(trial.results[0].size for trial in trials)
    assert max(tried) <= 3 * 64 * 64

"""Runs `--precision-mode=mixed` on real models, and judges the files with another evaluator.

python tools/benchmarks/mixed_precision.py MODEL.onnx:INPUTS.npz ... [--target T] [--flag=FLAG]

The evaluator runs each node alone in onnxruntime, in f32, and stores its results in f16 where the
file says so. It shares no code with the search. Times are CPU seconds of whole commands.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper


def _session(model: bytes | Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    return onnxruntime.InferenceSession(model, options)


def in_stored_dtypes(path: Path, inputs: Mapping[str, Any]) -> list[Any]:
    """The results of a model that has no subgraphs."""
    model, values = onnx.load(path), dict(inputs)
    weights = {each.name: each for each in model.graph.initializer}
    for node in model.graph.node:
        names = filter(None, node.input)
        feed = {x: values[x] if x in values else numpy_helper.to_array(weights[x]) for x in names}
        is_half = node.op_type != "Cast" and any(x.dtype == np.float16 for x in feed.values())
        if is_half:
            feed = {k: x.astype("f4") if x.dtype == np.float16 else x for k, x in feed.items()}
        declared = [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
            for name, x in feed.items()
        ]
        outputs = [onnx.ValueInfoProto(name=name) for name in node.output if name]
        alone = helper.make_model(
            helper.make_graph([node], "node", declared, outputs),
            opset_imports=model.opset_import,
            ir_version=model.ir_version,
        )
        for output, y in zip(outputs, _session(alone.SerializeToString()).run(None, feed)):
            y = np.asarray(y)
            values[output.name] = y.astype("f2") if is_half and y.dtype == np.float32 else y
    return [values[output.name] for output in model.graph.output]


def _command(name: str, *words: object) -> tuple[float, str]:
    before = os.times()
    line = [Path(sys.executable).with_name(name), *map(str, words)]
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return sum(os.times()[2:4]) - sum(before[2:4]), done.stderr


def measure(model: Path, sample: Path, flags: list[str], folder: Path) -> None:
    inputs = dict(np.load(sample))
    expected = _session(model).run(None, inputs)

    def error(path: Path) -> str:
        pairs = zip(in_stored_dtypes(path, inputs), map(np.asarray, expected))
        return f"{max(abs(a - b).max() / abs(b).max() for a, b in pairs):.1e}"

    out, again, listed = (folder / name for name in ("mixed.onnx", "again.onnx", "keep.cfg"))
    one_run = _command("ascend-run", model, f"--inputs={sample}", "-o", folder / "y.npz")[0]
    mixed = "--precision-mode=mixed", f"--inputs={sample}", f"--write-keep-dtype={listed}"
    seconds, messages = _command("ascend-opt", model, *flags, *mixed, "-o", out)
    print(f"## {model.name} on {sample.name}\n{messages.rstrip()}")
    print(f"{seconds:.1f} s, or {seconds / one_run:.1f} runs of ascend-run ({one_run:.1f} s)")
    print(f"{len(listed.read_text('utf-8').splitlines())} nodes listed; error {error(out)}")
    for source in (model, out):
        fp16 = "--precision-mode=fp16", f"--keep-dtype={listed}"
        messages = _command("ascend-opt", source, *flags, *fp16, "-o", again)[1]
        outcome = "the same file" if again.read_bytes() == out.read_bytes() else error(again)
        print(f"the list on {source.name}: {outcome}, {messages.count('warning')} warnings")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", nargs="+", metavar="MODEL:INPUTS")
    parser.add_argument("--target", default="910b")
    parser.add_argument("--flag", action="append", default=[], help="another for ascend-opt")
    args = parser.parse_args()
    for pair in args.pairs:
        model, _, sample = pair.rpartition(":")
        with tempfile.TemporaryDirectory() as folder:
            flags = [f"--fusion-pipeline={args.target}", *args.flag]
            measure(Path(model), Path(sample), flags, Path(folder))
        sys.stdout.flush()


if __name__ == "__main__":
    main()

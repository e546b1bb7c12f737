"""CPU time and peak memory of ascend-opt, as ratios to its peers. Each run is a whole process.

    python tools/benchmarks/speed.py [--small MODELS] [--full MODELS] [--check MODEL.onnx]

It needs onnxslim on the path, and a system with `wait4`. `deep_llama.py` makes one of the models.
"""

import argparse
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, geometric_mean
from subprocess import DEVNULL, PIPE
from typing import NamedTuple

import synthetic

_ONNXRUNTIME = """
import sys, onnxruntime as ort
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
options.optimized_model_filepath = sys.argv[2]
ort.InferenceSession(sys.argv[1], options, providers=["CPUExecutionProvider"])
"""

_RUN_ONCE = """
import sys, numpy, onnxruntime as ort
session = ort.InferenceSession(sys.argv[1], providers=["CPUExecutionProvider"])
session.run(None, dict(numpy.load(sys.argv[2])))
"""

_FEW_OPS = 20

Command = Sequence[str | Path]


class Cost(NamedTuple):
    time: float
    memory: float

    def over(self, peer: "Cost") -> "Cost":
        return Cost(self.time / peer.time, self.memory / peer.memory)


def _once(command: Command) -> Cost:
    """It runs in an empty folder, so that no tool pays for deleting another's output.

    A numeric check that ends in a verdict counts, whichever that is.
    """
    with tempfile.TemporaryDirectory() as folder:
        process = subprocess.Popen(command, cwd=folder, stdout=DEVNULL, stderr=PIPE)
        assert process.stderr is not None
        messages = process.stderr.read().decode(errors="replace").splitlines()
        _, status, usage = os.wait4(process.pid, 0)
    if verdicts := [line for line in messages if line.startswith("numerics")]:
        print(*verdicts, sep="\n", file=sys.stderr)
    elif status:
        raise SystemExit("\n".join([f"failed: {' '.join(map(str, command))}", *messages]))
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)


def costs(repeats: int, *commands: Command) -> list[Cost]:
    """The least that each command took, in runs that take turns."""
    rounds = [[_once(command) for command in commands] for _ in range(repeats)]
    return [Cost(*map(min, zip(*runs))) for runs in zip(*rounds)]


def tool(name: str) -> Path:
    """From this Python's environment, or else from the path."""
    if not (found := shutil.which(name, path=sysconfig.get_path("scripts")) or shutil.which(name)):
        raise SystemExit(f"{name} is not installed")
    return Path(found).absolute()


def row(work: str, peer: str, ratio: Cost) -> None:
    print(f"| {work} | {peer} | {ratio.time:.2f} | {ratio.memory:.2f} |", flush=True)


def _mean(ratios: Sequence[Cost]) -> Cost:
    return Cost(*map(geometric_mean, zip(*ratios)))


def models(label: str, folder: Path, repeats: int) -> None:
    out = "out.onnx"
    slim: dict[Path, Cost] = {}
    runtime: list[Cost] = []
    for model in sorted(folder.glob("*.onnx")):
        ours, peer, native = costs(
            repeats,
            [tool("ascend-opt"), "--fusion-pipeline=910b", model, "-o", out],
            [tool("onnxslim"), model, out],
            [sys.executable, "-c", _ONNXRUNTIME, model, out],
        )
        slim[model] = ours.over(peer)
        runtime.append(ours.over(native))
        print(f"{model.name}: {ours.time:.2f} s, {slim[model]}", file=sys.stderr)
    row(f"{len(slim)} {label} models, geometric mean", "onnxslim", _mean(list(slim.values())))
    row("the same, the worst", "onnxslim", Cost(*map(max, zip(*slim.values()))))
    if large := [ratio for model, ratio in slim.items() if model.stat().st_size > 100e6]:
        row(f"the {len(large)} over 100 MB, the worst", "onnxslim", Cost(*map(max, zip(*large))))
    row(f"{len(slim)} {label} models, geometric mean", "onnxruntime", _mean(runtime))


def check(model: Path, repeats: int) -> None:
    inputs = model.with_suffix(".npz")
    command = [tool("ascend-opt"), "--fusion-pipeline=910b", model, "-o", "out.onnx"]
    command += ["--check-numerics", "--inputs", inputs]
    peer = [sys.executable, "-c", _RUN_ONCE, model, inputs]
    plain, halved, once = costs(repeats, command, [*command, "--precision-mode=fp16"], peer)
    row(f"`--check-numerics` on {model.stem}", "one run in onnxruntime", plain.over(once))
    row("the same, under fp16", "one run in onnxruntime", halved.over(once))


def text(scratch: Path, native: str | None, repeats: int) -> None:
    opt, stock, source = tool("ascend-opt"), tool("xdsl-opt"), scratch / "in.mlir"
    source.write_text(synthetic.chain(5))
    ours, peer = costs(5 * repeats, [opt, source], [stock, source])
    row("Start-up on five ops", "xdsl-opt", ours.over(peer))
    passes = ["-p", "ascend-fusion-pipeline{target=950}"]
    ours, peer = costs(
        5 * repeats, [opt, source, "--fusion-pipeline=950"], [stock, source, *passes]
    )
    row("the same, with the pipeline", "xdsl-opt", ours.over(peer))
    for work, make in (("no two alike", synthetic.distinct), ("a chain", synthetic.chain)):
        source.write_text(make(20_000))
        ours, peer = costs(repeats, [opt, source], [stock, source])
        row(f"Read and print 20,000 ops, {work}", "xdsl-opt", ours.over(peer))
    generic = scratch / "generic.mlir"
    _once([opt, source, "--print-op-generic", "-o", generic])
    ours, peer = costs(repeats, [opt, generic], [stock, generic])
    row("the same, from the generic form", "xdsl-opt", ours.over(peer))
    if native:
        (peer,) = costs(repeats, [tool(native), "--allow-unregistered-dialect", generic])
        row("the same, from the generic form", Path(native).name, ours.over(peer))


def _growth(shape: str, count: int, flags: Command, scratch: Path, repeats: int) -> Cost:
    """Ten times the ops against `count`. The time of start-up would hide a growth, so it is taken
    off both. Each gets its mean, since the least would favour the short runs: only those fit into
    a moment when the machine is fast."""
    commands: list[Command] = []
    for size in (_FEW_OPS, count, 10 * count):
        source = scratch / f"{size}.mlir"
        source.write_text(synthetic.SHAPES[shape](size))
        commands.append([tool("ascend-opt"), "--fusion-pipeline=950", source, *flags])
    runs: list[list[Cost]] = [[], [], []]
    for place in (0, 1, 0, 1, 2, 0, 1, 0, 1) * repeats:
        runs[place].append(_once(commands[place]))
    start, small, large = (Cost(*map(fmean, zip(*each))) for each in runs)
    return Cost((large.time - start.time) / (small.time - start.time), large.memory / small.memory)


def scaling(scratch: Path, repeats: int) -> None:
    row("100,000 ops, chain", "10,000 ops", _growth("chain", 10_000, [], scratch, repeats))
    flags = ["--check-atc", "--report", "report.html", "-o", "out.onnx"]
    for shape in synthetic.SHAPES:
        ratio = _growth(shape, 2_000, flags, scratch, repeats)
        row(f"20,000 ops, {shape}, with `--check-atc` and `--report`", "2,000 ops", ratio)


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure ascend-opt against its peers.")
    parser.add_argument("--small", type=Path, help="a folder of small ONNX models")
    parser.add_argument("--full", type=Path, help="a folder of full-size ONNX models")
    parser.add_argument("--check", type=Path, help="a model, with its inputs in an .npz beside it")
    parser.add_argument("--native", help="a native MLIR tool, such as iree-opt")
    parser.add_argument("--repeats", type=int, default=2)
    args = parser.parse_args()
    print("| Work | Peer | CPU time | Peak memory |\n|---|---|---:|---:|")
    for label, source in (("full-size", args.full), ("small", args.small)):
        if source:
            models(label, source.absolute(), args.repeats)
    if args.check:
        check(args.check.absolute(), args.repeats)
    # Text comes last: a child's peak memory starts at ours, which making the text raises.
    with tempfile.TemporaryDirectory() as folder:
        text(Path(folder), args.native, args.repeats)
        scaling(Path(folder), args.repeats)


if __name__ == "__main__":
    main()

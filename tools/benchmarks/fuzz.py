"""Feed ascend-opt seeded mutations of valid files, and report tracebacks, hangs and damage.

    python tools/benchmarks/fuzz.py [READER ...] [--count N] [--seeds FOLDER] [--keep FOLDER]

Each input goes through the whole command, in a child process with capped memory. A run must either
fail with a message and leave its output alone, or write an output that reads again.
"""

import argparse
import gc
import io
import multiprocessing
import re
import resource
import sys
import tempfile
import traceback
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stderr, redirect_stdout, suppress
from functools import cache
from multiprocessing.connection import Connection
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from mutations import mutate_bytes, mutate_protobuf, mutate_text
from xdsl.dialects.builtin import ModuleOp

from ascend_dialect import AscendError, GraphBuilder, ops
from ascend_dialect.dtypes import F16, F32
from ascend_dialect.targets import TARGETS
from ascend_tools import files, mlir, opt

MEMORY_CAP = 4 << 30
SECONDS_PER_INPUT = 60
TESTS = Path(__file__).resolve().parents[2] / "test"

_OLD_OUTPUT = b"the old output"
_HIDDEN_BUG = re.compile(r"error: (\w+ failed with .*|after ascend-.*|out of memory)")
_SWITCHES = [
    b'{"Switch": {"GraphFusion": {"ALL": "off", "PermuteFusionPass": "on"}, "UBFusion": {}}}',
    b"PermuteFusionPass:off\nConvBatchnormFusionPass:on\nOther:off\n",
]


def sample_graph() -> ModuleOp:
    g, weights = GraphBuilder(), np.random.default_rng(0)
    x = g.input("x", F32, ["batch", 3, "?", 8])
    y = g(ops.Conv2DOp(x, g.const(weights.random((4, 3, 3, 3), np.float32)), pads=[1, 1, 1, 1]))
    y = g(ops.ReluOp(g(ops.MulOp(y, g.const(weights.random((4, 1, 1), np.float32))))))
    y = g(ops.ReshapeOp(g(ops.GlobalAveragePoolOp(y)), g.ints([-1, 4])))
    y = g(ops.MatMulV2Op(y, g.const(weights.random((4, 20), np.float32))))
    return g.finish(y=g(ops.CastOp(g(ops.TransposeOp(y, g.ints([1, 0]))), to=F16)))


Seed = Callable[[Random, Path], bytes]
"""Picks a valid input, with a scratch folder. If it raises AscendError, another is picked."""


@cache
def _golden_texts() -> list[str]:
    paths = sorted(path for path in TESTS.glob("filecheck/*/*.mlir") if "invalid" not in path.name)
    texts = (re.sub(r"(?m)^\s*//(?! -----).*\n", "", path.read_text("utf-8")) for path in paths)
    return [part for text in texts for part in text.split(mlir.SPLIT_MARKER)]


@cache
def _golden(text: str, name: str, folder: Path) -> bytes:
    """A case of the lit tests, in the format of the file called `name`."""
    module = mlir.parse(text)
    if name == "custom":
        return text.encode()
    if name == "generic":
        return mlir.to_text(module, mlir.Style(generic=True, debuginfo=True)).encode()
    files.write_graph(module, folder / name)
    return (folder / name).read_bytes()


@cache
def _sample(name: str, folder: Path) -> bytes:
    if not (folder / name).exists():
        files.write_graph(sample_graph(), folder / name)
    return (folder / name).read_bytes()


def _goldens(name: str) -> Seed:
    return lambda random, folder: _golden(random.choice(_golden_texts()), name, folder)


def _samples(name: str) -> Seed:
    return lambda _, folder: _sample(name, folder)


def _onnx_case(random: Random, _: Path) -> bytes:
    """These have what our exporter does not write: subgraphs, old opsets and opaque nodes."""
    from onnx.parser import parse_model

    path = random.choice(sorted(TESTS.glob("data/onnx-cases/*.onnxtxt")))
    return parse_model(path.read_text("utf-8")).SerializeToString()


def _one_of(inputs: Sequence[bytes]) -> Seed:
    return lambda random, _: random.choice(inputs)


def _graphs(suffix: str) -> list[Seed]:
    return [_samples(f"sample.{suffix}"), _goldens(f"golden.{suffix}")]


def _mutate_weights(data: bytes, random: Random) -> bytes:
    end = 8 + int.from_bytes(data[:8], "little")
    if random.random() < 0.2:
        return mutate_bytes(data, random)
    header = mutate_text(data[8:end], random)
    return len(header).to_bytes(8, "little") + header + data[end:]


class Reader(NamedTuple):
    file: str
    """Where the mutated bytes go."""
    seeds: Sequence[Seed]
    mutate: Callable[[bytes, Random], bytes]
    arguments: Sequence[str] = ("{file}",)
    output: str = "out.mlir"


READERS = {
    "custom": Reader("in.mlir", [_goldens("custom")], mutate_text),
    "generic": Reader("in.mlir", [_goldens("generic")], mutate_text),
    "weights": Reader(
        "sample.safetensors", [_samples("sample.safetensors")], _mutate_weights, ["{sample}"]
    ),
    "input-shape": Reader(
        "shape",
        [_one_of([b"x:1,3,8,8", b'"x:-1,3,2~9,8;"', b"x: 2, 3, 16, 8"])],
        mutate_text,
        ["{sample}", "--input-shape={text}"],
    ),
    "switches": Reader(
        "in.cfg", [_one_of(_SWITCHES)], mutate_text, ["{sample}", "--fusion-switch-file={file}"]
    ),
    "onnx": Reader("in.onnx", [*_graphs("onnx"), _onnx_case], mutate_protobuf, output="out.onnx"),
    "ge-text": Reader("in.txt", _graphs("txt"), mutate_text, output="out.txt"),
    "ge-binary": Reader("in.air", _graphs("air"), mutate_protobuf, output="out.air"),
}


class Finding(NamedTuple):
    number: int
    problem: str
    data: bytes


def _run(arguments: Sequence[str]) -> tuple[int, str]:
    text = io.StringIO()
    with redirect_stdout(text), redirect_stderr(text):
        return opt.main(arguments), text.getvalue()


class Campaign:
    """The inputs for one reader. Input number n is the same on every run with the same seeds."""

    def __init__(self, reader: Reader, folder: Path, seed: int, extra: Path | None) -> None:
        self.reader, self.folder, self.seed = reader, folder, seed
        mlir.write(sample_graph(), folder / "sample.mlir")
        self.seeds = list(reader.seeds)
        _sample("sample.safetensors", folder)  # Before an input takes its place.
        suffix = Path(reader.file).suffix
        if extra and suffix and (paths := sorted(extra.glob(f"*{suffix}"))):
            self.seeds.append(_one_of([path.read_bytes() for path in paths]))

    def input(self, number: int) -> bytes:
        random, data = Random(f"{self.seed} {number}"), None
        while data is None:
            with suppress(AscendError):
                data = random.choice(self.seeds)(random, self.folder)
        for _ in range(random.choice((1, 1, 1, 2, 3))):
            data = self.reader.mutate(data, random)
        return data

    def attempt(self, number: int) -> str:
        """`accepted`, `refused`, or else what went wrong."""
        data, file = self.input(number), self.folder / self.reader.file
        output = self.folder / (self.reader.output if number % 2 else "out.mlir")
        file.write_bytes(data)
        output.write_bytes(_OLD_OUTPUT)
        text = data.replace(b"\0", b"").decode(errors="surrogateescape")  # As in a command line.
        values = {"file": file, "text": text, "sample": self.folder / "sample.mlir"}
        arguments = [argument.format(**values) for argument in self.reader.arguments]
        target = TARGETS[number // 2 % len(TARGETS)]
        status, messages = _run([*arguments, f"--fusion-pipeline={target}", "-o", str(output)])
        if bug := _HIDDEN_BUG.search(messages):
            return bug[1]
        if status != 0:
            is_clean = "error: " in messages and output.read_bytes() == _OLD_OUTPUT
            return "refused" if is_clean else "a failed run said nothing, or changed its output"
        status, again = _run([str(output)])
        if status != 0:
            return f"the output does not read again: {again.partition('error: ')[2]}"
        if output.suffix == ".mlir" and again != output.read_text("utf-8"):
            return "the output changes when it is read again"
        return "accepted"

    def work(self, numbers: range, pipe: Connection) -> None:
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
        gc.freeze()
        for number in numbers:
            try:
                pipe.send(self.attempt(number))
            except Exception as error:
                pipe.send(f"{type(error).__name__}\n{traceback.format_exc(-6)}")

    def outcomes(self, numbers: range) -> Iterator[str]:
        """One for each number. A child that hangs or dies is followed by another."""
        while numbers:
            receiver, sender = multiprocessing.Pipe(duplex=False)
            child = multiprocessing.get_context("fork").Process(
                target=self.work, args=(numbers, sender)
            )
            child.start()
            sender.close()
            try:
                while numbers:
                    numbers = numbers[1:]
                    if not receiver.poll(SECONDS_PER_INPUT):
                        yield f"no end after {SECONDS_PER_INPUT} s"
                        break
                    yield receiver.recv()
            except EOFError:
                yield "the process died"
            finally:
                child.kill()
                child.join()


def fuzz(
    name: str, numbers: range, seed: int = 0, extra: Path | None = None
) -> tuple[Counter[str], list[Finding]]:
    """How many inputs were accepted and refused, and those that were neither."""
    counts: Counter[str] = Counter()
    findings: list[Finding] = []
    with tempfile.TemporaryDirectory() as folder:
        campaign = Campaign(READERS[name], Path(folder), seed, extra)
        for number, outcome in zip(numbers, campaign.outcomes(numbers), strict=True):
            if outcome in ("accepted", "refused"):
                counts[outcome] += 1
            else:
                findings.append(Finding(number, outcome, campaign.input(number)))
    return counts, findings


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0] if __doc__ else None)
    parser.add_argument("readers", nargs="*", help=f"of {', '.join(READERS)}; default: all")
    parser.add_argument("--count", type=int, default=10_000, help="inputs for each reader")
    parser.add_argument("--start", type=int, default=0, help="the first input's number")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--seeds", type=Path, help="a folder of more valid files, by suffix")
    parser.add_argument("--keep", type=Path, help="a folder for the inputs that found something")
    args = parser.parse_args()
    if unknown := set(args.readers) - set(READERS):
        parser.error(f"unknown reader {unknown.pop()}")
    status = 0
    for name in args.readers or READERS:
        numbers = range(args.start, args.start + args.count)
        counts, findings = fuzz(name, numbers, args.seed, args.seeds)
        for finding in {re.sub(r"'.*'|\d+", "", f.problem): f for f in findings[::-1]}.values():
            print(f"{name} input {finding.number}: {finding.problem[:3000]}")
            if args.keep:
                args.keep.mkdir(parents=True, exist_ok=True)
                (args.keep / f"{name}-{finding.number}-{READERS[name].file}").write_bytes(
                    finding.data
                )
        accepted, refused = counts["accepted"], counts["refused"]
        print(f"{name}: {accepted} accepted, {refused} refused, {len(findings)} faults", flush=True)
        status |= bool(findings)
    return status


if __name__ == "__main__":
    sys.exit(main())

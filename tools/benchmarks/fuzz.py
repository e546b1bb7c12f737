"""Feed ascend-opt seeded mutations of valid files, and report tracebacks, hangs and damage.

    python tools/benchmarks/fuzz.py [READER ...] [--count N] [--seeds FOLDER] [--keep FOLDER]

Each input goes through the whole command, in a child process with capped memory. A run must either
fail with a message and leave its output alone, or write an output that reads again.
"""

import argparse
import gc
import io
import multiprocessing
import os
import re
import resource
import sys
import tempfile
import traceback
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stderr, redirect_stdout, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from random import Random
from typing import NamedTuple

from fuzz_seeds import (
    Seed,
    goldens,
    graphs,
    named_graph,
    one_of,
    onnx_cases,
    regions,
    sample,
    sample_graph,
    samples,
)
from mutations import mutate_bytes, mutate_onnx, mutate_protobuf, mutate_text

from ascend_dialect import AscendError
from ascend_dialect.targets import TARGETS
from ascend_tools import files, mlir, opt

MEMORY_CAP = 4 << 30
SECONDS_PER_INPUT = 60

_SCRATCH = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
"""In memory if possible: on a disk, syncing the output takes as long as the rest of a run."""
_OLD_OUTPUT = b"the old output"
_HIDDEN_BUG = re.compile(
    r"error: (\w+ failed with .*|after ascend-.*|out of memory|the result would not be valid.*)"
)
_MISFIT = re.compile(r"(the opaque op cannot take its operands.*)")
"""Only MLIR text can give an opaque op other operands. In any other format, we did that."""
_SWITCHES = [
    b'{"Switch": {"GraphFusion": {"ALL": "off", "PermuteFusionPass": "on"}, "UBFusion": {}}}',
    b"PermuteFusionPass:off\nConvBatchnormFusionPass:on\nOther:off\n",
]
_KEEP_LISTS = ["/层/Mul\n/层/If\n".encode(), "# 注\nOpType::Exp\n\n/层/Add\nOpType::Mul".encode()]
_VALUES = [b"flag:true;gain:0.5", b'"shape:3,2;x:1,2,3,4,5,6e-1;"', b"codes: 1, 2, 255; flag: 0"]
_OUT_NODES = ["/层/Split:1;/层/If:0".encode(), '"sum; /层/Cast:0;"'.encode(), b"top;y;scaled"]
_ATC_FLAGS = ("", "--check-atc", "--for-atc", "--for-atc --check-atc", "--npu-ops --check-atc")
_NAMED_FILES = ("named.onnx", "named.mlir", "named.air")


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
    variants: Sequence[str] = ("",)
    """More flags, of which an input gets one line. Half of the inputs go to MLIR without any."""


def _onnx_reader(*seeds: Seed) -> Reader:
    return Reader("in.onnx", seeds, mutate_onnx, output="out.onnx", variants=_ATC_FLAGS)


def _flag_reader(inputs: Sequence[bytes], *flags: str) -> Reader:
    return Reader("in.cfg", [one_of(inputs)], mutate_text, ["{named}", *flags], "out.onnx")


READERS = {
    "custom": Reader("in.mlir", [goldens("custom")], mutate_text),
    "generic": Reader("in.mlir", [goldens("generic")], mutate_text),
    "weights": Reader(
        "sample.safetensors", [samples("sample.safetensors")], _mutate_weights, ["{sample}"]
    ),
    "input-shape": Reader(
        "shape",
        [one_of([b"x:1,3,8,8", b'"x:-1,3,2~9,8;"', b"x: 2, 3, 16, 8"])],
        mutate_text,
        ["{sample}", "--input-shape={text}"],
    ),
    "switches": Reader(
        "in.cfg", [one_of(_SWITCHES)], mutate_text, ["{sample}", "--fusion-switch-file={file}"]
    ),
    "onnx": Reader(
        "in.onnx", [*graphs("onnx"), onnx_cases("onnx-cases/*")], mutate_protobuf, output="out.onnx"
    ),
    "ge-text": Reader("in.txt", graphs("txt"), mutate_text, output="out.txt"),
    "ge-binary": Reader("in.air", graphs("air"), mutate_protobuf, output="out.air"),
    "regions-mlir": Reader("in.mlir", regions("mlir"), mutate_text, output="out.onnx"),
    "regions-onnx": _onnx_reader(*regions("onnx")),
    "regions-ge-text": Reader("in.txt", regions("txt"), mutate_text, output="out.txt"),
    "regions-ge-binary": Reader("in.air", regions("air"), mutate_protobuf, output="out.air"),
    "npu-nodes": _onnx_reader(onnx_cases("fuzz-seeds/npu-*")),
    "quantization": _onnx_reader(onnx_cases("fuzz-seeds/quant-*")),
    "keep-dtype": _flag_reader(_KEEP_LISTS, "--keep-dtype={file}", "--precision-mode=fp16"),
    "input-value": _flag_reader(_VALUES, "--input-value={text}"),
    "out-nodes": _flag_reader(_OUT_NODES, "--out-nodes={text}"),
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
        if "{named}" in reader.arguments:
            module = named_graph(folder)
            for name in _NAMED_FILES[1:]:
                files.write_graph(module, folder / name)
        self.seeds = list(reader.seeds)
        sample("sample.safetensors", folder)  # Before an input takes its place.
        suffix = Path(reader.file).suffix
        if extra and suffix and (paths := sorted(extra.glob(f"*{suffix}"))):
            self.seeds.append(one_of([path.read_bytes() for path in paths]))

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
        data, file, random = self.input(number), self.folder / self.reader.file, Random(number)
        output = self.folder / (self.reader.output if number % 2 else "out.mlir")
        file.write_bytes(data)
        output.write_bytes(_OLD_OUTPUT)
        text = data.replace(b"\0", b"").decode(errors="surrogateescape")  # As in a command line.
        values = {"file": file, "text": text, "sample": self.folder / "sample.mlir"}
        values["named"] = self.folder / random.choice(_NAMED_FILES)
        arguments = [argument.format(**values) for argument in self.reader.arguments]
        arguments += random.choice(self.reader.variants).split() if number % 2 else []
        target = TARGETS[number // 2 % len(TARGETS)]
        status, messages = _run([*arguments, f"--fusion-pipeline={target}", "-o", str(output)])
        if bug := _HIDDEN_BUG.search(messages) or (
            file.suffix != ".mlir" and _MISFIT.search(messages)
        ):
            return bug[1]
        is_unchanged = output.read_bytes() == _OLD_OUTPUT
        # Where `--check-atc` finds errors, the command fails and still writes its output.
        if status != 0 and (is_unchanged or "--check-atc" not in arguments):
            is_clean = "error: " in messages and is_unchanged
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
        gc.set_threshold(100_000)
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
    with tempfile.TemporaryDirectory(dir=_SCRATCH) as folder:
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

"""Random ONNX models through the pipeline, against their originals under onnxruntime.

    python tools/benchmarks/onnx_differential.py [--count 20000] [--first 0] [--via ROUTE]
    python tools/benchmarks/onnx_differential.py --seed N [--keep FOLDER]

A seed decides the model, its inputs and its route: the target, and whether it changes its opset,
goes through text or gets `--input-shape`. The run goes on until onnxruntime has run `--count`
models. `--seed` prints one model, its commands and its outcome. `--via` sends every model through
`.air`, or through `--for-atc` or `--npu-ops`, and back to standard ONNX.
"""

import argparse
import multiprocessing
import re
import tempfile
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import count
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
import onnx_bodies  # noqa: F401
import onnx_layers  # noqa: F401
import onnx_steps  # noqa: F401
from onnx_maker import Maker, Value, declared, is_tame, session
from onnx_models import ascend_opt

from ascend_dialect import AscendError

AGREED, REFUSED, NOT_RUNNABLE = "agreed", "cleanly refused", "source not runnable"
NO_KERNEL = "valid, but onnxruntime has no kernel in the new opset"
FAULTS = WRONG, UNLOADABLE, TRACEBACK = "wrong", "unloadable", "traceback"

OPSETS = range(9, 24)
_SECONDS = 60
_TOLERANCES = {"float16": 3e-2, "float32": 2e-4, "float64": 2e-4}
"""As a share of the output's largest element, or of 1. A model's narrowest floats decide."""


class Outcome(NamedTuple):
    kind: str
    detail: str = ""


class Case(NamedTuple):
    model: onnx.ModelProto
    feeds: list[dict[str, Any]]
    commands: list[list[str]]
    """In a folder with in.onnx, they make out.onnx."""
    converts: bool


def _commands(g: Maker, opset: int, shapes: str) -> list[list[str]]:
    first = ["in.onnx", f"--fusion-pipeline={g.one('910b', '910b', '950', '310p')}"]
    flags = [f"--onnx-opset={opset}"] * (opset != g.opset)
    flags += [f"--input-shape={shapes}"] * bool(shapes)
    if g.chance(0.8):
        return [[*first, *flags, "-o", "out.onnx"]]
    late = [flag for flag in flags if g.chance()]
    early = [flag for flag in flags if flag not in late]
    return [[*first, *early, "-o", "out.mlir"], ["out.mlir", *late, "-o", "out.onnx"]]


def _detour(first: list[str], via: str) -> list[list[str]]:
    """In place of a route's commands. Each of these may refuse a model."""
    start = [a for a in first[: first.index("-o")] if not a.startswith("--onnx-opset")]
    if via == "for-atc":
        return [[*start, "--for-atc", "-o", "out.onnx"]]
    if via == "air":
        return [[*start, "-o", "out.air"], ["out.air", "-o", "out.onnx"]]
    # Without --for-atc, a model keeps Huawei's nodes.
    return [
        [*start, "--npu-ops", "-o", "out.npu.onnx"],
        ["out.npu.onnx", "--for-atc", "-o", "out.onnx"],
    ]


def make_case(seed: int, via: str | None = None) -> Case:
    g = Maker(seed, OPSETS[seed % len(OPSETS)])
    inputs: list[onnx.ValueInfoProto] = []
    other: dict[str, Any] = {}
    for index in range(g.one(1, 1, 2)):
        shape = [g.one(1, 2, 2, 3, 4, 4, 5, 6) for _ in range(g.one(1, 2, 2, 3, 3, 4, 4, 4, 5))]
        dtype = g.one(*["float32"] * 12, "float16", "float64", "int64", "int32")
        share = g.one(0, 0.3, 0.6)
        dims = [g.one(f"s{size}", None) if g.chance(share) else size for size in shape]
        g.values.append(value := Value(f"x{index}", g.array(shape, dtype)))
        inputs.append(declared(value, dims))
        resized = [size if size == dim else size % 6 + 1 for size, dim in zip(shape, dims)]
        other[value.name] = g.array(resized, dtype)
    feeds = [{value.name: value.array for value in g.values}, other]
    if g.chance(0.15):  # What follows from a constant is folded.
        array = g.array(g.values[0].shape, g.values[0].dtype)
        g.values.append(Value(g("Identity", g.const(array)), array))
    g.grow(g.one(1, 2, 3, 4, 5))
    results = [v for v in g.values[len(inputs) :] if v.name not in g.picked or g.chance(0.1)]
    is_static = all(feeds[0][name].shape == other[name].shape for name in other)
    outputs = [declared(v, v.shape if is_static and g.chance() else None) for v in results]
    model = g.model(g.graph(inputs, outputs))
    if g.chance(0.3):
        model = onnx.shape_inference.infer_shapes(model)
    shapes = ""
    if not is_static and g.chance(0.3):
        del feeds[1]
        shapes = ";".join(f"{k}:{','.join(map(str, v.shape))}" for k, v in feeds[0].items())
    opset = g.one(11, 13, 17, 18, *OPSETS) if g.chance(0.6) else g.opset
    commands = _commands(g, opset, shapes)
    if via:
        return Case(model, feeds, _detour(commands[0], via), converts=True)
    return Case(model, feeds, commands, opset != g.opset)


def _checker_fault(model: onnx.ModelProto | Path) -> str:
    try:
        onnx.checker.check_model(model, full_check=True)
    except Exception as error:
        return str(error)
    return ""


def _runs(case: Case) -> list[tuple[dict[str, Any], list[Any]]]:
    """The inputs that the source runs on, with its outputs. The first must be among them."""
    runs: list[tuple[dict[str, Any], list[Any]]] = []
    try:
        source = session(case.model.SerializeToString())
        for feed in case.feeds:
            outputs = source.run(None, feed)
            if not all(map(is_tame, outputs)):
                break
            runs.append((feed, outputs))
    except Exception:  # onnxruntime's errors share no narrower base.
        pass
    return runs


def _difference(actual: Any, expected: Any, tolerance: float) -> str:
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return f"{actual.dtype}{actual.shape} for {expected.dtype}{expected.shape}"
    if expected.dtype.kind != "f":
        return "" if np.array_equal(actual, expected) else "other integers"
    error = np.abs(actual.astype(float) - expected).max(initial=0)
    return (
        "" if error <= tolerance * np.abs(expected).max(initial=1) else f"an error of {error:.3g}"
    )


def _judge(case: Case, runs: list[tuple[dict[str, Any], list[Any]]], result: Path) -> Outcome:
    if (fault := _checker_fault(result)) and not _checker_fault(case.model):
        return Outcome(UNLOADABLE, fault)
    text = onnx.printer.to_text(case.model)
    tolerance = _TOLERANCES["float16" if re.search(r"float16|to: int = 10", text) else "float32"]
    try:
        loaded = session(str(result))
    except Exception as error:
        lacks_kernel = case.converts and "NOT_IMPLEMENTED" in str(error)
        return Outcome(NO_KERNEL if lacks_kernel else UNLOADABLE, str(error))
    for feed, expected in runs:
        try:
            actual = loaded.run(None, feed)
        except Exception as error:
            return Outcome(WRONG, str(error))
        for output, *pair in zip(case.model.graph.output, actual, expected, strict=True):
            if difference := _difference(pair[0], pair[1], tolerance):
                return Outcome(WRONG, f"{output.name}: {difference}")
    return Outcome(AGREED)


def try_case(case: Case, folder: Path, if_it_dies: Callable[[str], object] = str) -> Outcome:
    """`if_it_dies` hears what a native crash would mean from then on."""
    if not case.model.graph.output or not (runs := _runs(case)):
        return Outcome(NOT_RUNNABLE)
    onnx.save(case.model, folder / "in.onnx")
    if_it_dies(TRACEBACK)
    try:
        for command in case.commands:
            ascend_opt(*(folder / a if a.startswith(("in.", "out.")) else a for a in command))
    except AscendError as error:
        # A model that runs may be refused only for another opset, or for a pool that is typed
        # already when --input-shape makes its image smaller than its window.
        has_reason = case.converts or "the window is larger than the image" in str(error)
        return Outcome(REFUSED if has_reason else UNLOADABLE, str(error).replace(f"{folder}/", ""))
    except Exception:
        return Outcome(TRACEBACK, traceback.format_exc(-3))
    if_it_dies(UNLOADABLE)
    return _judge(case, runs, folder / "out.onnx")


def _work(
    first: int, via: str | None, folder: Path, pipe: Connection, other_end: Connection
) -> None:
    other_end.close()  # So that the pipe breaks, and this process ends, when its parent does.
    for seed in count(first):
        pipe.send(try_case(make_case(seed, via), folder, pipe.send))


def outcomes(first: int, via: str | None = None) -> Iterator[tuple[int, Outcome]]:
    """The outcome of each seed from `first` on, from a worker that is replaced when it dies."""
    context, seed = multiprocessing.get_context("fork"), first
    with tempfile.TemporaryDirectory() as folder:
        while True:
            ours, theirs = context.Pipe(duplex=False)
            arguments = seed, via, Path(folder), theirs, ours
            worker = context.Process(target=_work, args=arguments, daemon=True)
            worker.start()
            theirs.close()
            verdict = NOT_RUNNABLE
            try:
                while ours.poll(_SECONDS):
                    if isinstance(message := ours.recv(), str):
                        verdict = message
                    else:
                        yield seed, message
                        seed, verdict = seed + 1, NOT_RUNNABLE
            except EOFError:
                pass
            finally:
                worker.kill()
                worker.join()
            yield seed, Outcome(verdict, "the process died or hung")
            seed += 1


def _show(seed: int, via: str | None, keep: Path | None) -> int:
    case = make_case(seed, via)
    print(onnx.printer.to_text(case.model))
    print(*(" ".join(["ascend-opt", *command]) for command in case.commands), sep="\n")
    with tempfile.TemporaryDirectory() as scratch:
        (folder := keep or Path(scratch)).mkdir(parents=True, exist_ok=True)
        outcome = try_case(case, folder)
    print(*outcome, sep="\n")
    return int(outcome.kind in FAULTS)


def main() -> int:
    parser = argparse.ArgumentParser(description="Compare random models with what becomes of them.")
    parser.add_argument("--count", type=int, default=20_000, help="models that onnxruntime runs")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--seed", type=int, help="show this seed alone")
    parser.add_argument("--via", choices=("air", "for-atc", "npu-ops"), help="take this route")
    parser.add_argument("--keep", type=Path, help="a folder for the files of --seed")
    parser.add_argument("--verbose", action="store_true", help="list the refusals too")
    args = parser.parse_args()
    if args.seed is not None:
        return _show(args.seed, args.via, args.keep)
    kinds = Counter[str]()
    for seed, (kind, detail) in outcomes(args.first, args.via):
        kinds[kind] += 1
        if kind in FAULTS or (args.verbose and detail):
            print(f"seed {seed}: {kind}: {' '.join(detail.split())[:400]}", flush=True)
        if kinds.total() - kinds[NOT_RUNNABLE] >= args.count:
            break
    for kind in (AGREED, REFUSED, NO_KERNEL, NOT_RUNNABLE, *FAULTS):
        print(f"{kinds[kind]:7,} {kind}")
    return int(any(kinds[kind] for kind in FAULTS))


if __name__ == "__main__":
    raise SystemExit(main())

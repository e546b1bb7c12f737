"""What `--check-numerics` says of correct rewrites: any "failed" is a false alarm.

    python tools/benchmarks/check_outcomes.py MODEL.onnx...

Each model is fused and written as ONNX for each target, on random inputs and on the `.npz` file
beside it, if there is one. The runs that do not pass are printed with their reasons.
"""

from __future__ import annotations

import argparse
import io
import tempfile
from collections import Counter
from collections.abc import Sequence
from contextlib import redirect_stderr
from pathlib import Path

from ascend_tools import opt


def outcome_of(flags: Sequence[str]) -> tuple[str, list[str]]:
    """The worse outcome of both comparisons, and the lines that give its reasons."""
    with tempfile.TemporaryDirectory() as folder, redirect_stderr(io.StringIO()) as messages:
        status = opt.main([*flags, "--check-numerics", "-o", f"{folder}/out.onnx"])
    lines = messages.getvalue().splitlines()
    reasons = [line for line in lines if ": unchecked: " in line]
    return ("failed", lines) if status else ("unchecked" if reasons else "passed", reasons)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--targets", default="910b,950")
    args = parser.parse_args()
    counts = Counter[str]()
    for model in args.models:
        inputs = model.with_suffix(".npz")
        for target in args.targets.split(","):
            for given in ([], [f"--inputs={inputs}"]) if inputs.exists() else ([],):
                outcome, lines = outcome_of([str(model), f"--fusion-pipeline={target}", *given])
                counts[outcome] += 1
                if outcome != "passed":
                    title = f"{model.stem}, {target}, {'given' if given else 'random'} inputs"
                    print(f"{title}: {outcome}", *lines, sep="\n    ", flush=True)
    print(", ".join(f"{counts[each]} {each}" for each in ("passed", "unchecked", "failed")))
    return int(counts["failed"] > 0)


if __name__ == "__main__":
    raise SystemExit(main())

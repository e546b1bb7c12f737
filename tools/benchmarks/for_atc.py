"""Takes models through `--for-atc --check-atc`, ONNX's full checker and onnxruntime.

    python tools/benchmarks/for_atc.py FOLDER_OR_MODEL... [--targets 310p 910b] [--npu-ops]

A model's inputs are read from the `.npz` beside it, or else are random. The exit status is 1 if any
output is invalid or gives other results.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import onnx

from ascend_dialect.errors import AscendError
from ascend_tools import AtcError, optimize


def errors_before(model: Path, target: str) -> int:
    """How many errors the check finds after the fusions alone."""
    try:
        optimize(model, target, check_atc=True)
    except AtcError as error:
        return len(error.verdict.errors)
    return 0


def run(model: Path, target: str, npu_ops: bool, output: Path) -> tuple[str, str]:
    """The outcome in a word, and its details."""
    inputs = path if (path := model.with_suffix(".npz")).exists() else None
    flags = {"for_atc": True, "npu_ops": npu_ops, "check_atc": True, "check_numerics": True}
    try:
        result = optimize(model, target, output=output, inputs=inputs, **flags)
    except AtcError as error:
        return "not mendable", "; ".join(f"{x.counted}: {x.cause}" for x in error.verdict.errors)
    except AscendError as error:
        return "FAILED", str(error)
    assert result.outcome and result.atc and result.atc.command
    if not npu_ops:  # The checker refuses Huawei's nodes.
        onnx.checker.check_model(output, full_check=True)
    (opset,) = onnx.load(output, load_external_data=False).opset_import
    warnings = ", ".join(f"{x.rule} ({x.counted})" for x in result.atc.findings)
    return result.outcome.status, f"opset {opset.version}; {warnings or 'no warnings'}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--targets", nargs="+", default=["310p", "910b"])
    parser.add_argument("--npu-ops", action="store_true")
    parser.add_argument("--before", action="store_true", help="also check without --for-atc")
    given = parser.parse_args()
    models = [x for p in given.paths for x in (sorted(p.glob("*.onnx")) if p.is_dir() else [p])]
    totals: Counter[tuple[str, str]] = Counter()
    for model in models:
        for target in given.targets:
            with tempfile.TemporaryDirectory() as folder:
                word, details = run(model, target, given.npu_ops, Path(folder, "model.onnx"))
            totals[target, word] += 1
            if given.before and errors_before(model, target):
                totals[target, "had errors without --for-atc"] += 1
            print(f"{model.parent.name}/{model.stem} {target}: {word}: {details}", flush=True)
    for (target, word), count in sorted(totals.items()):
        print(f"{target}: {count} of {len(models)} {word}")
    return int(any(word == "FAILED" for _, word in totals))


if __name__ == "__main__":
    raise SystemExit(main())

"""What the attention fusion does to whole models, under `--precision-mode=fp16`.

    python tools/benchmarks/attention.py blocks MODEL...
    python tools/benchmarks/attention.py results [--target T] MODEL...

`blocks` prints a table of the blocks that are fused on each target, and the reasons for the rest.
`results` counts ops and bytes, and compares the `.air` file and the `--npu-ops` file with the
model under onnxruntime, at the real tokens of the inputs in MODEL.npz, padded right and left.
"""

import argparse
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from npu_plugins import on_plugins
from onnx_models import outputs_of
from xdsl.dialects.builtin import ModuleOp

from ascend_dialect import ops
from ascend_dialect.targets import TARGETS
from ascend_tools import files, optimize
from ascend_tools.numerics import run
from ascend_tools.report.memory import traffic_of

TOLERANCE = 2e-2
_FUSION = "AttentionFusionPass"
_FOR_GE: dict[str, Any] = {"precision_mode": "fp16", "output_format": "air"}


def _count(graph: ModuleOp, *kinds: type) -> int:
    return sum(isinstance(op, kinds) and not isinstance(op, ops.ConstOp) for op in graph.walk())


def blocks(paths: Sequence[Path]) -> None:
    reasons: dict[str, int] = {}
    print("| Model | Blocks |", " | ".join(each.name for each in TARGETS), "|")
    print("|---" * (2 + len(TARGETS)) + "|")
    for path in paths:
        source, cells = files.read_graph(path), list[str]()
        for target in TARGETS:
            result = optimize(source, target, **_FOR_GE)
            missed = (x for x in result.log.remarks if (x.kind, x.fusion) == ("missed", _FUSION))
            texts = {re.sub(r"^\w+ has no", "the target has no", x.message) for x in missed}
            notes = sorted(reasons.setdefault(text, len(reasons) + 1) for text in sorted(texts))
            fused = _count(result.graph, ops.AttentionKernelOp)
            cells.append(f"{fused}{''.join(f' ({note})' for note in notes)}")
        total = _count(source, ops.SoftmaxV2Op, ops.AttentionOp)
        print(f"| {path.stem} | {total} | {' | '.join(cells)} |", flush=True)
    print(*(f"{number}. {text}" for text, number in reasons.items()), sep="\n")


def padded(inputs: dict[str, Any]) -> Iterator[tuple[dict[str, Any], Any]]:
    """The inputs with a third of the last sequence as padding, and where the real tokens are."""
    if (mask := inputs.get("attention_mask")) is None:
        yield inputs, None
        return
    for padding in (slice(-(mask.shape[1] // 3), None), slice(mask.shape[1] // 3)):
        mask = np.ones_like(mask)
        mask[-1, padding] = 0
        yield inputs | {"attention_mask": mask}, mask.astype(bool)


def error_at(real: Any, actual: Sequence[Any], expected: Sequence[Any]) -> float:
    """The largest error as a share of the largest element. NaN anywhere is an infinite error."""
    worst = 0.0
    for a, b in zip(actual, expected, strict=True):
        a, b = a.astype(np.float64), b.astype(np.float64)
        if not np.isfinite(a).all():
            return np.inf
        if real is not None and a.ndim > 2:
            a, b = (x if x.ndim == 3 else x.swapaxes(1, 2) for x in (a, b))  # A cache has heads.
            a, b = (x[real[:, -x.shape[1] :]] for x in (a, b))
        worst = max(worst, np.abs(a - b).max() / np.abs(b).max())
    return worst


def errors(path: Path, target: str, folder: Path) -> tuple[float, float, Counter[str]]:
    """Through `.air` and through `--npu-ops`, with the nodes of the latter."""
    air, plugged = folder / "out.air", folder / "out.onnx"
    optimize(path, target, output=air, precision_mode="fp16")
    optimize(path, target, output=plugged, precision_mode="fp16", npu_ops=True)
    graph, model, cases = files.read_graph(air), onnx.load(plugged), [*padded(_inputs(path))]
    pairs = [
        [error_at(real, ys, expected) for ys in ([*run(graph, x).values()], on_plugins(model, x))]
        for (x, real), expected in zip(cases, outputs_of(path, [x for x, _ in cases]))
    ]
    return *np.max(pairs, 0), Counter(node.op_type for node in model.graph.node)


def _inputs(path: Path) -> dict[str, Any]:
    return dict(np.load(path.with_suffix(".npz")))


def _megabytes(path: Path, target: str, **options: Any) -> float:
    """For one sequence of 128 tokens, if the model takes nothing else."""
    inputs, options = _inputs(path), options | _FOR_GE
    shapes = {name: [1, 128] for name, x in inputs.items() if x.ndim == 2}
    if len(shapes) < len(inputs):
        return np.nan
    return traffic_of(optimize(path, target, input_shape=shapes, **options).graph).bytes / 1e6


def results(paths: Sequence[Path], target: str) -> int:
    print("Model | Ops | Softmaxes | Negations | MB | MB unfused | .air | --npu-ops | Nodes")
    total, worst = 0, 0.0
    for path in paths:
        graph = optimize(path, target, **_FOR_GE).graph
        counts = [_count(graph, kind) for kind in (ops.AscendOp, ops.SoftmaxV2Op, ops.NegOp)]
        with tempfile.TemporaryDirectory() as folder:
            air, plugged, nodes = errors(path, target, Path(folder))
        total, worst = total + counts[0], max(worst, air, plugged)
        fused = ", ".join(f"{n} {name}" for name, n in nodes.items() if name.startswith("NPU"))
        sizes = (f"{_megabytes(path, target, disable_fusions=x):.2f}" for x in ([], [_FUSION]))
        print(
            path.stem, *counts, *sizes, f"{air:.1e}", f"{plugged:.1e}", fused, sep=" | ", flush=True
        )
    print(f"{total} ops; the largest error is {worst:.1e}")
    return int(worst > TOLERANCE)


def main() -> int:
    parser = argparse.ArgumentParser(description="Measure the attention fusion on whole models.")
    parser.add_argument("table", choices=["blocks", "results"])
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--target", default="910b")
    args = parser.parse_args()
    if args.table == "results":
        return results(args.models, args.target)
    blocks(args.models)
    return 0


if __name__ == "__main__":
    raise SystemExit(main())

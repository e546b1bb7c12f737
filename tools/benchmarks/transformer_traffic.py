"""The ops of transformers, and the bytes that they move, without and with the big kernels.

Both columns are fused for the target. The first has no precision mode, and leaves out the fusions
that make attention, rotary embedding and gates. Bytes are for a batch of 1, and only for models
whose inputs are all [batch, tokens].
"""

import argparse
import re
from pathlib import Path
from typing import Any

import onnx

from ascend_passes.fusions import FUSIONS
from ascend_tools import optimize
from ascend_tools.report.memory import traffic_of
from ascend_tools.report.stats import Census

_KERNELS = re.compile("Attention|Rotary|Glu")


def measured(path: Path, target: str, tokens: int, **options: Any) -> tuple[int, int | None]:
    """The ops with dynamic sizes, and the bytes at this many tokens."""
    ops = Census.of(optimize(path, target, output_format="mlir", **options).graph).ops.total()
    inputs = onnx.load(path, load_external_data=False).graph.input
    if any(len(each.type.tensor_type.shape.dim) != 2 for each in inputs):
        return ops, None
    shapes = {each.name: [1, tokens] for each in inputs}
    graph = optimize(path, target, output_format="mlir", input_shape=shapes, **options).graph
    return ops, traffic_of(graph).bytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--target", default="910b")
    parser.add_argument("--tokens", type=int, default=128)
    args = parser.parse_args()
    kernels = [each.name for each in FUSIONS if _KERNELS.search(each.name)]
    print("| Model | Ops without | Ops with | Bytes without | Bytes with |\n|---|---|---|---|---|")
    for path in args.models:
        old = measured(path, args.target, args.tokens, disable_fusions=kernels)
        new = measured(path, args.target, args.tokens, precision_mode="fp16")
        cells = ("" if n is None else f"{n:,}" for pair in zip(old, new) for n in pair)
        print(f"| {path.stem} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()

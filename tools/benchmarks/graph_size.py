"""How many nodes the pipeline leaves, beside the peers.

    python tools/benchmarks/graph_size.py MODELS [--target 910b]

MODELS holds .onnx files and, for the peers' columns, a peers.json:
{model: {peer: {"nodes": n, "transpose": n}}}, where "ort_ext" may write non-standard ops.
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path

import onnx

from ascend_dialect import ops
from ascend_tools import files, opt

COLUMNS = ("Nodes", "ONNX", "Best standard peer", "Transposes", "Fewest", "Ascend ops", "Best peer")
_FORMULA_PARTS = (ops.ErfOp, ops.SqrtOp, ops.RsqrtOp, ops.TanhOp)


def _node_types(path: Path) -> list[str]:
    nodes = onnx.load(path, load_external_data=False).graph.node
    return [node.op_type for node in nodes if node.op_type != "Constant"]


def _fused(model: Path, target: str, output: Path) -> Path:
    if opt.main([str(model), f"--fusion-pipeline={target}", "-o", str(output)]):
        raise SystemExit(f"{model} failed")
    return output


def measure(model: Path, target: str) -> tuple[list[str], list[ops.AscendOp]]:
    """The fused model's ONNX node types, and its Ascend ops, both without constants."""
    with tempfile.TemporaryDirectory() as folder:
        nodes = _node_types(_fused(model, target, Path(folder, "out.onnx")))
        module = files.read_graph(_fused(model, target, Path(folder, "out.mlir")))
    graph = [op for op in module.walk() if isinstance(op, ops.AscendOp)]
    return nodes, [op for op in graph if not isinstance(op, ops.ConstOp)]


def main() -> None:
    parser = argparse.ArgumentParser(description="Count the nodes that the pipeline leaves.")
    parser.add_argument("models", type=Path)
    parser.add_argument("--target", default="910b")
    args = parser.parse_args()
    table = args.models / "peers.json"
    peers = json.loads(table.read_text("utf-8")) if table.exists() else {}
    print(f"| Model | {' | '.join(COLUMNS)} |\n|---|{'---:|' * len(COLUMNS)}")
    rows: list[list[int]] = []
    left: dict[str, Counter[str]] = {}
    for model in sorted(args.models.glob("*.onnx")):
        nodes, graph = measure(model, args.target)
        every = {name: row for name, row in peers.get(model.stem, {}).items() if name != "original"}
        standard = [row for name, row in every.items() if name != "ort_ext"]
        rows.append(
            [
                len(_node_types(model)),
                len(nodes),
                min((row["nodes"] for row in standard), default=0),
                nodes.count("Transpose"),
                min((row["transpose"] for row in standard), default=0),
                len(graph),
                min((row["nodes"] for row in every.values()), default=0),
            ]
        )
        print(f"| {model.stem} | {' | '.join(map(str, rows[-1]))} |", flush=True)
        left[model.stem] = Counter(op.name for op in graph if isinstance(op, _FORMULA_PARTS))
    print(f"| **All** | {' | '.join(f'**{sum(column):,}**' for column in zip(*rows))} |")
    print("\nOps that may be part of an unfused norm or GELU:")
    print({model: dict(counts) for model, counts in left.items() if counts} or "none")


if __name__ == "__main__":
    main()

"""The bytes that run-time conversions move: the optimal assignment beside GE's way.

    python tools/benchmarks/layout_cost.py MODEL.onnx... [--targets 310p,910b] [--check]

A dynamic first dimension of an input is set to 1, and any other to 16. A cell is the baseline's
bytes, then the assignment's. The exit status is 1 if an assignment costs more than its baseline.
"""

import argparse
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from layout_baseline import wrap_and_fuse
from xdsl.dialects.builtin import ModuleOp

from ascend_dialect import ops, verify
from ascend_dialect.ir.graph import main_function
from ascend_dialect.ir.names import input_ports
from ascend_dialect.ir.tensors import Array, tensor_of
from ascend_dialect.reference.execute import execute
from ascend_dialect.targets import TARGETS, Target, target_named
from ascend_passes import fuse
from ascend_passes.layouts import PRECISION_MODES, assign_layouts, conversions_in
from ascend_tools import files, onnx


class Cost(NamedTuple):
    bytes: int
    casts: int
    trans_datas: int

    @staticmethod
    def of(module: ModuleOp) -> "Cost":
        verify(module)
        found = conversions_in(module)
        kinds = [type(conversion.op) for conversion in found]
        size = sum(conversion.bytes for conversion in found)
        return Cost(size, kinds.count(ops.CastOp), kinds.count(ops.TransDataOp))


class Result(NamedTuple):
    baseline: Cost
    assigned: Cost
    seconds: float
    """The CPU time of the assignment alone."""
    is_optimal: bool
    module: ModuleOp


def read_static(path: Path) -> ModuleOp:
    func = main_function(files.read_graph(path))
    shapes = {
        port.name: [
            dim if isinstance(dim, int) else 16 if axis else 1
            for axis, dim in enumerate(tensor_of(x).shape or ())
        ]
        for port, x in zip(input_ports(func), func.args)
    }
    return files.read_graph(path, input_shapes=shapes)


def measure(fused: ModuleOp, target: Target, precision_mode: str) -> Result:
    baseline, assigned = fused.clone(), fused.clone()
    wrap_and_fuse(baseline, target, precision_mode)
    start = time.process_time()
    log = assign_layouts(assigned, target, precision_mode)
    seconds = time.process_time() - start
    return Result(Cost.of(baseline), Cost.of(assigned), seconds, log.is_optimal, assigned)


class Oracle:
    """The model's file under onnxruntime, on one seeded input."""

    def __init__(self, path: Path, module: ModuleOp) -> None:
        func, random = main_function(module), np.random.default_rng(0)
        self.inputs: dict[str, Array] = {}
        for port, x in zip(input_ports(func), func.args):
            tensor = tensor_of(x)
            shape = tensor.static_shape or ()
            # Integers are token ids, masks or segments, and all of these may be 0 or 1.
            array = random.standard_normal(shape)
            array = array if tensor.dtype.is_float else array > -1
            self.inputs[port.name] = np.asarray(array).astype(tensor.dtype.numpy)
        self.results = onnx.runner(path)(self.inputs)

    def error(self, module: ModuleOp) -> float:
        """The largest difference in any result, relative to that result's largest element."""
        inputs = list(self.inputs.values())
        actual = execute(main_function(module), inputs, files.evaluator_for(module))
        pairs = ((a.astype(float), b.astype(float)) for a, b in zip(actual, self.results))
        return float(np.max([np.abs(a - b).max() / np.abs(b).max() for a, b in pairs]))


def main() -> int:
    parser = argparse.ArgumentParser(description="Compare layout assignment with GE's way.")
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--targets", default=",".join(target.name for target in TARGETS))
    parser.add_argument("--precision-mode", choices=PRECISION_MODES, default="fp16")
    parser.add_argument("--counts", action="store_true", help="add (Casts, TransDatas) to cells")
    parser.add_argument("--check", action="store_true", help="compare results with onnxruntime")
    args = parser.parse_args()
    targets = [target_named(name) for name in args.targets.split(",")]

    def cell(*costs: Cost) -> str:
        form = "{:,} ({}, {})" if args.counts else "{:,}"
        return " → ".join(form.format(*cost) for cost in costs)

    columns = [*(target.name for target in targets), "CPU s", *["Error"] * args.check]
    print(f"| Model | {' | '.join(columns)} |\n|---|{'---:|' * len(columns)}")
    costs: list[list[tuple[Cost, Cost]]] = []
    stopped = 0
    for path in args.models:
        module = read_static(path)
        oracle = Oracle(path, module) if args.check else None
        results: list[Result] = []
        for target in targets:
            fuse(fused := module.clone(), target.name)
            results.append(measure(fused, target, args.precision_mode))
        costs.append([(result.baseline, result.assigned) for result in results])
        stopped += sum(not result.is_optimal for result in results)
        cells = [*(cell(*pair) for pair in costs[-1]), f"{max(r.seconds for r in results):.2f}"]
        if oracle:
            cells.append(f"{np.max([oracle.error(result.module) for result in results]):.1e}")
        print(f"| {path.stem} | {' | '.join(cells)} |", flush=True)
    totals = (cell(*(Cost(*map(int, each)) for each in pair)) for pair in np.sum(costs, axis=0))
    print(f"| All | {' | '.join(totals)} |{' |' * (1 + args.check)}\n")
    gains = [old.bytes - new.bytes for row in costs for old, new in row]
    worse = sum(gain < 0 for gain in gains)
    print(
        f"Of {len(gains)} assignments, {sum(gain > 0 for gain in gains)} cost less than the "
        f"baseline, {worse} cost more, and {stopped} reached the time limit."
    )
    return int(worse > 0)


if __name__ == "__main__":
    raise SystemExit(main())

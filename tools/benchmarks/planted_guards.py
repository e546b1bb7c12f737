"""Drops one guard from each of several built-in fusions, and lets the fuzzer find it unaided.

python tools/benchmarks/planted_guards.py [SEEDS]
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_passes import Builder, Fusion, require
from ascend_passes.fusions.cleanup import means
from ascend_passes.matching import constant_ints
from ascend_passes.patterns import Match
from ascend_passes.pipeline import select_fusions
from ascend_tools.fuzzer import fuzz

GUARDS = {
    "PadConv2dFusionPass": "the padding is not zeros",
    "RmsNormFusionPass": "the means are not over the last axes",
    "LayerNormFusionPass": "a mean drops its dimensions",
    "ReshapeMatMulFusionPass": "the rows are transposed",
    "MatMulScaleFusionPass": "the channels are not the product's columns",
}


class UpstreamMeans(means.MergeMeans):
    """Counts the second mean's axes among those that the first leaves, even under keep_dims."""

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        op, inner, x = match.root, match.op(self.inner), match[means.x]
        rank = build.tensor(x).rank or 0
        require(match.dtype.is_float and rank >= 2, "x is not a matrix of floats, or more")
        require(op.keep_dims == inner.keep_dims, "keep_dims differs")
        first = inner.reduced_axes(constant_ints(inner.axes) or (), rank)
        left = [axis for axis in range(rank) if axis not in first]
        merged = {*first, *(left[axis % rank] for axis in constant_ints(op.axes) or ())}
        return build(ops.ReduceMeanOp(x, build.ints(sorted(merged)), keep_dims=op.keep_dims))


@contextmanager
def without_guard(name: str) -> Iterator[type[Fusion]]:
    (fusion,) = select_fusions([name])

    def lax(condition: object, reason: str) -> None:
        require(condition or reason == GUARDS[name], reason)

    with patch.object(sys.modules[fusion.__module__], "require", lax):
        yield fusion


def report(fusion: type[Fusion], seeds: int) -> bool:
    """Whether every seed led to a graph on which the numbers change."""
    runs = [fuzz(fusion, seed=seed) for seed in range(seeds)]
    found = [run for run in runs if run.counterexample and run.counterexample.changes_numbers]
    graphs = ", ".join(str(run.graphs) for run in found)
    print(f"{fusion.name}: found with {len(found)} of {seeds} seeds, after {graphs} graphs")
    print(found[0].counterexample if found else runs[0], flush=True)
    return len(found) == seeds


def main(seeds: int) -> int:
    results = [report(UpstreamMeans, seeds)]
    for name in GUARDS:
        with without_guard(name) as fusion:
            results.append(report(fusion, seeds))
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 1))

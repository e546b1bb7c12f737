"""What must hold for every graph and target. Run as a script, this is the long hunt.

python test/support/graph_properties.py --graphs 50000
"""

import argparse
import gc
import random
import sys
import textwrap
import time
import traceback
from collections import Counter

import numpy as np
from tqdm import tqdm
from xdsl.dialects.func import ReturnOp

from ascend_dialect import ops, verify
from ascend_dialect.ir.graph import main_function
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.reference.execute import ExecutionError, compute
from ascend_dialect.targets import TARGETS
from ascend_passes import Options
from ascend_passes.engine.driver import apply_fusions
from ascend_passes.fusions import FUSIONS
from ascend_passes.matching import is_constant
from ascend_tools import mlir
from ascend_tools.numerics import Settings, check_numerics
from graph_maker import run_marker
from graph_motifs import random_graph


def orderings(module, by_control_edge):
    """The pairs (a, b) of a marker a, and a marker or result b that cannot be computed before it.

    That is, a path of operands leads from a to b. With `by_control_edge`, only those paths count
    that enter at least one `depend` as an `after` value. Every ordering survives if each such pair
    of the old graph is still joined, by any path, in the new one.
    """
    above, ordered, pairs = {}, {}, set()
    for op in main_function(module).body.block.ops:
        anyhow = [above.get(x, frozenset()) for x in op.operands]
        edges = [ordered.get(x, frozenset()) for x in op.operands]
        if isinstance(op, ops.DependOp):
            edges[1:] = anyhow[1:]
        counted, own = edges if by_control_edge else anyhow, set()
        if isinstance(op, ReturnOp):
            pairs |= {(a, f"result {i}") for i, markers in enumerate(counted) for a in markers}
        elif isinstance(op, ops.OpaqueOp):
            pairs |= {(a, op.op_type) for a in counted[0]}
            own = {op.op_type}
        for result in op.results:
            above[result] = frozenset().union(own, *anyhow)
            ordered[result] = frozenset().union(*edges)
    return pairs


def _check_empty_inputs(before, after):
    """With all dynamic dimensions 0, if the old graph allows that, the shapes must be kept."""
    tensors = [tensor_of(argument) for argument in main_function(before).args]
    if all(t.static_shape is not None for t in tensors):
        return
    shapes = [[dim if isinstance(dim, int) else 0 for dim in t.shape] for t in tensors]
    inputs = [np.zeros(shape, t.dtype.numpy) for shape, t in zip(shapes, tensors)]

    def observe(op, operands, results):
        # The fusions take a computed size for a size, also where it is 0 and so means "copy".
        is_computed = isinstance(op, ops.ReshapeOp) and not is_constant(op.shape)
        if is_computed and any(n and not x for x, n in zip(operands[1].flat, results[0].shape)):
            raise ExecutionError("a computed 0 copies another size")

    try:
        expected = compute(main_function(before), inputs, run_marker, observe)
    except ExecutionError:
        return
    actual = compute(main_function(after), inputs, run_marker)
    assert [y.shape for y in actual] == [y.shape for y in expected], "empty inputs change shapes"


def random_case(random):
    """A graph and the fusions for it: at times only half, since some take others' matches away."""
    module, is_partial = random_graph(random), random.randint(0, 4) == 4
    return module, [each for each in FUSIONS if not is_partial or random.randint(0, 1) == 0]


def check_properties(before, fusions, target):
    """Returns the numeric check's status, and the log of the fusions."""

    def replay(module, observe=None):
        options = Options(target, deterministic=True, npu_quantization=True)
        return apply_fusions(module, fusions, options, observe)

    verify(before)
    after = before.clone()
    log = replay(after)
    text = mlir.to_text(after)
    reread = mlir.parse(text)  # It verifies.
    assert mlir.to_text(reread) == text, "the output does not round-trip"
    assert main_function(after).function_type == main_function(before).function_type
    lost = orderings(before, by_control_edge=True) - orderings(after, by_control_edge=False)
    assert not lost, f"orderings are lost: {sorted(lost)}"
    outcome = check_numerics(before, after, replay, Settings(), run_marker)
    assert outcome.status != "failed", "\n".join(outcome.lines)
    _check_empty_inputs(before, after)
    again = replay(after).count()
    assert not again, f"a second run makes more rewrites: {dict(again)}"
    return outcome.status, log


def hunt(seeds):
    """Graph number n is made from seed n, for target n mod 6. Those that fail are printed."""
    statuses, fired = Counter(), Counter()
    for seed in seeds:
        (module, fusions), target = random_case(random.Random(seed)), TARGETS[seed % len(TARGETS)]
        try:
            status, log = check_properties(module, fusions, target)
            fired += log.count()
        except Exception:
            status, disabled = "failed", ",".join(x.name for x in FUSIONS if x not in fusions)
            print(f"// graph {seed}: --fusion-pipeline={target} --disable-fusions={disabled}")
            print(textwrap.indent(traceback.format_exc(-1), "// "))
            print(mlir.to_text(module), flush=True)
        statuses[status] += 1
    return statuses, fired


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Check the fusions on random graphs.")
    parser.add_argument("--graphs", type=int, default=50_000)
    parser.add_argument("--first", type=int, default=0, help="the number of the first graph")
    args = parser.parse_args()
    gc.freeze()
    gc.set_threshold(100_000)  # So that most graphs are dead by their first collection.
    statuses, fired = hunt(tqdm(range(args.first, args.first + args.graphs), disable=None))
    for fusion in FUSIONS:
        print(f"{fired[fusion.name]:8} {fusion.name}")
    counts = ", ".join(f"{statuses[each]} {each}" for each in ("passed", "unchecked", "failed"))
    print(f"{counts}; {fired.total()} rewrites; {time.process_time():.0f} s of CPU")
    sys.exit(statuses["failed"] > 0)

"""Plants faults in deep random networks, and counts the nodes that `mixed` keeps beyond the least.

python tools/benchmarks/planted_precision.py [--seeds N] [--depth LAYERS]
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from ascend_tools import optimize

sys.path.insert(0, str(Path(__file__).parents[2] / "test" / "support"))
from planted_faults import FAULTS, error_of, least, network  # pyright: ignore[reportMissingImports]


def _lowered(model: Any, names: list[str], **options: Any) -> tuple[Any, list[str]]:
    """The written model and its list. `names` are kept."""
    with tempfile.TemporaryDirectory() as folder:
        given, listed = Path(folder, "given.cfg"), Path(folder, "written.cfg")
        given.write_text("\n".join(names), "utf-8")
        lists = {"keep_dtype": given if names else None, "write_keep_dtype": listed}
        written = optimize(model, "910b", **lists, **options).to_onnx()
        return written, listed.read_text("utf-8").splitlines()


def _outcome(seed: int, faults: list[str], depth: int) -> tuple[str, float]:
    model, inputs = network(seed, faults, depth)
    written, names = _lowered(model, [], precision_mode="mixed", inputs=inputs)
    error = error_of(written, model, inputs)
    planted = [name for kind in faults for name in least(kind)]
    alone = _lowered(model, planted, precision_mode="fp16")[0]
    if error_of(alone, model, inputs) > 1e-2:
        return "the planted nodes are not enough", error
    if missed := set(planted) - set(names):
        return f"{len(missed)} planted nodes not needed", error
    return f"{len(names) - len(planted)} more nodes", error


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=8)
    parser.add_argument("--depth", type=int, default=30)
    args = parser.parse_args()
    for faults in (*([each] for each in FAULTS), [*FAULTS]):
        kinds, errors = zip(*(_outcome(seed, faults, args.depth) for seed in range(args.seeds)))
        print(f"{' + '.join(faults)}: {dict(Counter(kinds))}, largest error {max(errors):.1e}")


if __name__ == "__main__":
    main()

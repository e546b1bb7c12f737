"""Plants faults in deep random networks, and counts the nodes that `mixed` keeps beyond the least.

python tools/benchmarks/planted_precision.py [--seeds N] [--depth LAYERS]
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

from ascend_tools import optimize

sys.path.insert(0, str(Path(__file__).parents[2] / "test" / "support"))
from planted_faults import FAULTS, LEAST, error_of, network  # pyright: ignore[reportMissingImports]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--depth", type=int, default=40)
    args = parser.parse_args()
    for faults in (*([each] for each in FAULTS), [*FAULTS]):
        extra: Counter[int] = Counter()
        worst, harmless = 0.0, 0
        for seed in range(args.seeds):
            model, inputs = network(seed, faults, args.depth)
            with tempfile.TemporaryDirectory() as folder:
                listed = Path(folder, "keep.cfg")
                options = {"precision_mode": "mixed", "inputs": inputs, "write_keep_dtype": listed}
                written = optimize(model, "910b", **options).to_onnx()
                names = listed.read_text("utf-8").splitlines()
            found = [kind for kind in faults if any(name.startswith(kind) for name in names)]
            harmless += len(faults) - len(found)
            if found:
                extra[len(names) - sum(LEAST[kind] for kind in found)] += 1
            worst = max(worst, error_of(written, model, inputs))
        print(
            f"{' + '.join(faults)}: networks by extra nodes {dict(sorted(extra.items()))}, "
            f"{harmless} faults left in f16, largest error {worst:.1e}"
        )


if __name__ == "__main__":
    main()

"""The lines of each ported CANN pass, beside upstream's.

    python tools/benchmarks/pass_lines.py

On both sides a pass has the lines of its file, without blank lines and comments, divided by the
number of passes in that file. Helpers in other files are not counted.
"""

import ast
import csv
import inspect
from collections import Counter
from pathlib import Path
from statistics import median
from types import ModuleType

from ascend_passes.fusions import FUSIONS

CATALOGUE = Path(__file__).resolve().parents[2] / "docs" / "cann-passes.tsv"


def code_lines(module: ModuleType) -> int:
    source = inspect.getsource(module)
    docstrings = {
        number
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        for number in range(node.lineno, (node.end_lineno or node.lineno) + 1)
    }
    lines = enumerate(map(str.strip, source.splitlines()), 1)
    return sum(line[:1] not in ("", "#") and number not in docstrings for number, line in lines)


def main() -> None:
    modules = {each.name: module for each in FUSIONS if (module := inspect.getmodule(each))}
    sharing = Counter(modules.values())
    with CATALOGUE.open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["pass"] in modules]
    ours = [code_lines(module := modules[row["pass"]]) / sharing[module] for row in rows]
    theirs = [int(row["lines"]) for row in rows]
    print(f"{'Here':>5} {'Upstream':>8}")
    for row, here, upstream in zip(rows, ours, theirs):
        print(f"{here:5.0f} {upstream:8}  {row['pass']}")
    print(f"{median(ours):5.0f} {median(theirs):8.0f}  the median of {len(rows)} passes")


if __name__ == "__main__":
    main()

"""The six Ascend targets: their names, and what they have kernels for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ascend_dialect.dtypes import DTYPES, F8E4M3FN, F32, I8, I32, UI8, DType
from ascend_dialect.errors import AscendError
from ascend_dialect.formats import Layout


class KernelRow(NamedTuple):
    """One row of an op's kernel table."""

    operands: Mapping[str, tuple[DType, str]]
    """The dtype and format of each operand and result, by GE's name. "*" is any format."""
    condition: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class Target:
    name: str
    product: str
    soc_versions: tuple[str, ...]
    """The spellings of ATC's `--soc_version`."""
    f32_cube: bool = True

    def __repr__(self) -> str:
        return self.name

    def kernels(self, op: str) -> Sequence[KernelRow]:
        """The AI Core kernels of the op that GE calls `op`. Empty if there is no table."""
        return _tables().get((self.name, op), ())

    def has_kernel(self, op: str, x: tuple[DType, str], y: tuple[DType, str]) -> bool:
        """Whether Cast, TransData, Transpose or TransposeD has exactly this row."""
        return (x, y) in _conversions(self, op)

    def has_trans_data(self, dtype: DType, source: Layout, result: Layout) -> bool:
        """Whether TransData converts between these layouts. ND stands for the other's origin."""

        def name(end: Layout, other: Layout) -> str:
            if end.is_blocked:
                return end.format
            if other.format == "FRACTAL_NZ":
                return "ND"
            return other.origin if end.format == "ND" else end.format

        lengths = (0, self.c0(dtype), self.c0(dtype, cube=True))
        x, y = (dtype, name(source, result)), (dtype, name(result, source))
        return source.c0 in lengths and result.c0 in lengths and self.has_kernel("TransData", x, y)

    def c0(self, dtype: DType, cube: bool = False) -> int:
        """The innermost block length, at a convolution or matmul if `cube` is set."""
        if dtype in (I8, UI8, F8E4M3FN):
            return 32
        if self is ASCEND_950:
            return 8 if dtype in (I32, F32) else 16
        return 8 if dtype is F32 and cube and self.f32_cube else 16


def _spellings(stem: str, endings: str) -> tuple[str, ...]:
    return tuple(stem + ending for ending in endings.split())


ASCEND_310B = Target(
    "310b",
    "Atlas 200I/500 A2 inference",
    _spellings("Ascend310B", "1 2 3 4"),
)
ASCEND_310P = Target(
    "310p", "Atlas inference series", _spellings("Ascend310P", "1 3 5 7"), f32_cube=False
)
ASCEND_910 = Target(
    "910",
    "Atlas training series",
    # As a --soc_version, Ascend910B is this first-generation chip, not Atlas A2.
    _spellings("Ascend910", "A B ProA ProB PremiumA"),
    f32_cube=False,
)
ASCEND_910B = Target("910b", "Atlas A2", _spellings("Ascend910B", "1 2 2C 3 4 4-1"))
ASCEND_A3 = Target("A3", "Atlas A3", _spellings("Ascend910_", "9362 9363 9372 9381 9382 9391 9392"))
ASCEND_950 = Target(
    "950",
    "Ascend 950PR and 950DT",
    _spellings("Ascend950PR_", "950z 9579 957b 957bx 957c 957d 9589 958b 9599")
    + _spellings(
        "Ascend950DT_",
        "950x 950y 9571 9572 9573 9574 9575 9576 9577 9578 9581 9582 9583 9584 9585 9586 9587 "
        "9588 9581x 9582x 9591 9592 9595 9596 95A1 95A2",
    ),
)

TARGETS = (ASCEND_310B, ASCEND_310P, ASCEND_910, ASCEND_910B, ASCEND_A3, ASCEND_950)


@cache  # Each run of the pipeline asks for the targets of every fusion.
def target_named(name: str) -> Target:
    """The target with this name or `--soc_version` spelling, in any letter case."""
    for target in TARGETS:
        if name.strip().lower() in map(str.lower, (target.name, *target.soc_versions)):
            return target
    raise AscendError(
        f"unknown target '{name}'; the targets are {', '.join(t.name for t in TARGETS)}, "
        "or a --soc_version such as Ascend310P3"
    )


@cache
def _tables() -> dict[tuple[str, str], list[KernelRow]]:
    dtypes = {dtype.name: dtype for dtype in DTYPES}
    tables: dict[tuple[str, str], list[KernelRow]] = {}
    for line in Path(__file__).with_name("kernels.tsv").read_text("ascii").splitlines():
        if not line.startswith("#"):
            op, targets, row, *condition = line.split("\t")
            cells = (cell.replace("=", ":").split(":") for cell in row.split())
            operands = {name: (dtypes[dtype], format) for name, dtype, format in cells}
            for target in targets.split():
                tables.setdefault((target, op), []).append(KernelRow(operands, *condition))
    return tables


@cache
def _conversions(target: Target, op: str) -> set[tuple[tuple[DType, str], ...]]:
    return {tuple(kernel.operands.values()) for kernel in target.kernels(op)}

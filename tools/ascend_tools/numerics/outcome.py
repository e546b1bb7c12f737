"""What a check is told, and what it answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeAlias

from xdsl.dialects.builtin import LocationAttr, ModuleOp

from ascend_dialect.errors import AscendError
from ascend_dialect.ir.names import describe_location
from ascend_dialect.ir.tensors import stored_size, tensor_of
from ascend_dialect.ops import ConstOp
from ascend_tools.budget import Budget

MAX_SECONDS = 600
MAX_NODE_SECONDS = 15
MAX_MODEL_SECONDS = 120
MAX_BYTES = 8 << 30

Sample: TypeAlias = Path | Mapping[str, Any]


@dataclass(frozen=True)
class Settings:
    tolerance: float | None = None
    """The largest error that a float result may have. 0 is bit for bit, None the defaults."""
    inputs: Sample | Sequence[Sample] | None = None
    """An `.npz` file or arrays by name, or several such, in place of random inputs."""
    seed: int = 0
    reproducer: Path | None = None
    """The `.mlir` file to write when a rewrite is to blame. Its inputs go beside it."""
    lossy_precision: bool = False
    """Whether the new graph is meant to compute in f16 what the old one did in f32."""

    def __post_init__(self) -> None:
        if self.tolerance is not None and not self.tolerance >= 0:
            raise AscendError(f"the tolerance must be a number from 0 up, not {self.tolerance}")


@dataclass
class Outcome:
    status: Literal["passed", "failed", "unchecked"]
    lines: list[str] = field(default_factory=list)
    """The report, for standard error."""
    blamed: str | None = None
    """The name of the fusion that changed the numbers."""


def budget_for(module: ModuleOp) -> Budget:
    """The limits of one comparison, which starts now."""
    weights = (stored_size(tensor_of(op.y)) for op in module.walk() if isinstance(op, ConstOp))
    return Budget(MAX_SECONDS, MAX_BYTES + 2 * sum(weights), MAX_NODE_SECONDS, MAX_MODEL_SECONDS)


def at(location: LocationAttr) -> str:
    place = describe_location(location)
    return f" at {place}" if place else ""


def placed(error: AscendError) -> str:
    return f"{error}{at(error.op.location) if error.op else ''}"

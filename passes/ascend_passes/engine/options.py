"""What a run of the pipeline is told about its surroundings."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from xdsl.ir import Operation

from ascend_dialect.errors import AscendError
from ascend_dialect.targets import Target

if TYPE_CHECKING:
    from ascend_dialect.ir.opaque_nodes import NodeReader
    from ascend_dialect.reference.execute import Evaluator


class GeVersion(NamedTuple):
    major: int
    minor: int = 0
    patch: int = 0

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}.{self.patch}"

    @staticmethod
    def parse(text: str) -> GeVersion:
        if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9}){0,2}", text.strip()):
            raise AscendError(f"'{text}' is not a GE version such as 9.1.0")
        return GeVersion(*map(int, text.split(".")))


DEFAULT_GE_VERSION = GeVersion(9, 1)


@dataclass(frozen=True)
class Options:
    target: Target
    ge_version: GeVersion = DEFAULT_GE_VERSION
    allow_lossy_casts: bool = False
    evaluate: Evaluator | None = None
    """Runs opaque ops, so that they can be folded."""
    size_of: Callable[[Operation], int] | None = None
    """How many nodes an op becomes in the output format. A fusion to an op that takes several
    is made only if it still leaves fewer."""
    read_node: NodeReader | None = None
    """Decodes the opaque ops that came from a file, so that a fusion can read their attributes."""
    deterministic: bool = False
    """Whether to prefer kernels that give the same bits in each run, as ATC's flag asks."""
    max_rewrites: int | None = None
    lowers_precision: bool = False
    """Whether a precision mode follows, so that a kernel may be chosen for what will be f16."""
    npu_quantization: bool = False
    """Whether the output is one that takes Huawei's quantisation ops in place of ONNX's."""

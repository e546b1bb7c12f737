"""What a run of the pipeline did, and what it left."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from xdsl.dialects.builtin import LocationAttr
from xdsl.ir import Operation


class Remark(NamedTuple):
    kind: Literal["fused", "missed", "warning"]
    fusion: str
    message: str
    """`old ops -> new ops`, the reason for a near miss, or the warning."""
    location: LocationAttr
    op: Operation | None = None
    """The op that a near miss left in the graph."""


@dataclass
class Log:
    fusions: list[str] = field(default_factory=list)
    """The names of those that ran."""
    remarks: list[Remark] = field(default_factory=list)
    """The rewrites in their order, and then the near misses that remain in the final graph."""
    unmade: Remark | None = None
    """The rewrite before which `max_rewrites` stopped the run."""

    def count(self, kind: str = "fused") -> Counter[str]:
        """The number of remarks of one kind, by fusion."""
        return Counter(remark.fusion for remark in self.remarks if remark.kind == kind)

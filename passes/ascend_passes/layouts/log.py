"""What an assignment found."""

from dataclasses import dataclass, field

from xdsl.ir import Operation


@dataclass
class LayoutLog:
    fallbacks: list[Operation] = field(default_factory=list)
    """The ops whose kernel table has no row for them. They probably run on AI CPU."""
    unknown: list[Operation] = field(default_factory=list)
    """The ops without a table, which were left in their origin format."""
    is_optimal: bool = True
    """False if the solver ran out of time."""
    notes: list[str] = field(default_factory=list)
    """What the user should be told, a sentence each."""

"""The pattern for a run of ops of any length."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from xdsl.ir import Operation, SSAValue

from ascend_passes.patterns.language import Kinds, Pattern
from ascend_passes.patterns.match import Match

MAX_CHAIN = 32
"""How many ops a chain looks back, so that one that cannot fuse costs linear time."""


class Chain(Pattern):
    """`least` or more ops of these kinds, from `source`, each the first operand of the next.

    The longest run is tried first. `match.chain(pattern)` gives its ops, from the top.
    """

    def __init__(
        self,
        kinds: type[Operation] | Kinds,
        source: Pattern,
        *,
        least: int = 1,
        where: Callable[[Operation], bool] = lambda op: True,
    ) -> None:
        self.kinds = kinds if isinstance(kinds, tuple) else (kinds,)
        self.parts, self.least, self.where = (source,), least, where
        self.heads = self.kinds if least else source.heads and (*self.kinds, *source.heads)

    def matches(self, value: SSAValue, match: Match) -> Iterator[Match]:
        runs: list[tuple[SSAValue, tuple[Operation, ...], tuple[Operation, ...]]] = [
            (value, (), ())
        ]
        while len(runs[-1][2]) < MAX_CHAIN:
            top, links, covered = runs[-1]
            top, edges = match.behind(top, casts=0)
            op = match.producer(top)
            if not (isinstance(op, self.kinds) and top is op.results[0] and self.where(op)):
                break
            runs.append((op.operands[0], (op, *links), (*covered, *edges, op)))
        if len(runs) <= self.least:
            match.stopped(self, runs[-1][0], "the chain is too short")
        for top, links, covered in reversed(runs[self.least :]):
            match.search.step()
            for found in match.plus({self: value}, *covered).binding((self, "chain"), links):
                yield from self.parts[0].matches(top, found)

"""Finding a pattern at an op, and the conditions that hold for every match."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from xdsl.ir import Operation, SSAValue

from ascend_dialect.ops.structure import is_ordering
from ascend_passes.engine.builder import Declined, Mismatch, require
from ascend_passes.engine.effects import producers
from ascend_passes.matching import is_constant, require_plain
from ascend_passes.patterns.language import Pattern
from ascend_passes.patterns.match import Match, Search
from ascend_passes.patterns.op import Op

MAX_VISITED = 256
"""How many ops below a shared value are looked at for another root."""


def matches(roots: Sequence[Pattern], search: Search) -> Iterator[Match]:
    """Each match, flawed or not, whose first root is the search's."""
    found = roots[0].ending_at(search.root, Match(search, {}))
    for pattern in roots[1:]:
        found = _with_root(pattern, found)
    return found


def _with_root(pattern: Pattern, partials: Iterator[Match]) -> Iterator[Match]:
    for match in partials:
        for op in _candidates(pattern, match):
            for found in pattern.ending_at(op, match):
                if len(set(found.outputs)) == len(found.outputs):
                    yield found
        match.stopped(pattern, match.root, "no other root fits")


def _candidates(pattern: Pattern, match: Match) -> list[Operation]:
    """The ops at which `pattern` may end: those below a value that it shares with the match."""
    parts = pattern.walk()
    shared = [value for part in parts if isinstance(value := match.bound.get(part), SSAValue)]
    if not shared:
        return []
    start, sweep = min(shared, key=is_constant), match.search.sweep
    seen = dict.fromkeys(producers([start]))
    values = [*dict.fromkeys([start, *(y for op in seen for y in op.results[:MAX_VISITED])])]
    for value in values:
        for use in islice(value.uses, MAX_VISITED):
            op = use.operation
            if op.parent is sweep.block and op not in seen and len(seen) < MAX_VISITED:
                seen[op] = None
                values += op.results[:MAX_VISITED]
    found = [op for op in seen if op.parent is sweep.block and isinstance(op, pattern.roots or ())]
    return sweep.order.sorted(found)


def check(match: Match, *, shares: bool = False, takes_blocked: bool = False) -> None:
    """Decline a match that is flawed, or whose inner ops would have to stay for other users."""
    if match.flaw:
        raise Mismatch(match.flaw)
    require(not match.objection, match.objection)
    inside, free = set(match.ops), {match.root, *producers(match.outputs)}
    waits_are_relinked = match.search.through_control_edges
    for op in match.ops:
        if not takes_blocked:
            require_plain(op)
        if shares or op in free:
            continue
        for use in (use for result in op.results for use in result.uses):
            if use.operation not in inside and not (waits_are_relinked and is_ordering(use)):
                _require_shared(op, match)
                break


def _require_shared(op: Operation, match: Match) -> None:
    parts = [part for part in match.values if isinstance(part, Op) and match.op(part) is op]
    label = next((part.label for part in parts if part.label), "the result of the inner {}")
    what = label.replace("{}", getattr(op, "op_type", op.name))
    require(any(part.is_shared for part in parts), f"{what} is also used elsewhere")


def nearest(misses: Sequence[Declined]) -> Declined:
    """The miss to report: the first that had the right constants, or else the first."""
    return min(misses, key=lambda miss: isinstance(miss, Mismatch))

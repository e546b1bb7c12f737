"""A fusion that is a pattern, guards and a replacement."""

from __future__ import annotations

from collections.abc import Iterator, Set
from contextlib import suppress
from copy import copy
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any, ClassVar

from xdsl.ir import Operation

from ascend_passes.engine.builder import Builder, Declined, Sweep
from ascend_passes.engine.fusion import Fusion, Replacement
from ascend_passes.engine.rewrite import Rewrite
from ascend_passes.patterns.control_edges import relink
from ascend_passes.patterns.language import Pattern, Value
from ascend_passes.patterns.match import Match, Search
from ascend_passes.patterns.search import check, matches, nearest

_MAX_LOOKAHEAD = 4
_FIRST_TEST_DEPTH = 4


def _has_work(match: Match) -> bool:
    """An op stays for its other results, so one result that is replaced already is no match."""
    outputs = match.outputs
    return any(each.first_use for each in outputs) or set(match.root.results) <= set(outputs)


class Rule(Fusion):
    """A fusion whose `rewrite` is given each match of its `pattern`, until it accepts one."""

    pattern: ClassVar[Pattern | tuple[Pattern, ...]]
    """A tuple has several roots. Each shares a part with one before it."""
    shares: ClassVar[bool] = False
    """Whether any inner op may have users outside the match. It then stays for them."""
    takes_blocked: ClassVar[bool] = False
    """Whether the matched ops may be in blocked formats."""
    control_edges_to: ClassVar[Value | None] = None
    """Match through control edges, and make this input of the replacement wait for them."""

    _roots: ClassVar[tuple[Pattern, ...]]

    if TYPE_CHECKING:

        def rewrite(self, match: Match, build: Builder) -> Replacement: ...  # pyright: ignore[reportIncompatibleMethodOverride]

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if not hasattr(cls, "pattern"):
            return
        cls._roots = cls.pattern if isinstance(cls.pattern, tuple) else (cls.pattern,)
        seen: set[Pattern] = set()
        for root in cls._roots or [None]:
            if not (isinstance(root, Pattern) and root.roots):
                raise TypeError(f"the pattern of {cls.__name__} must end in an op")
            if seen and seen.isdisjoint(root.walk()):
                raise TypeError(f"the roots of {cls.__name__} must share a part")
            seen.update(root.walk())
        cls.root = cls._roots[0].roots or ()
        if "name" not in vars(cls) and cls.rewrite is not Fusion.rewrite:
            cls.name = cls.__name__

    @classmethod
    def roots(cls) -> tuple[Pattern, ...]:
        return cls._roots

    def may_occur(self, present: Set[type]) -> bool:
        return all(root.may_occur(present) for root in self._roots)

    def search(self, op: Operation, sweep: Sweep) -> Search:
        return Search(op, sweep, self.control_edges_to is not None)

    def attempt(self, op: Operation, sweep: Sweep) -> Rewrite | None:
        if not self._may_end_at(op):
            return None
        if failure := sweep.failures.standing(self, op):
            if failure.miss:
                raise copy(failure.miss)
            return None
        search = self.search(op, sweep)
        try:
            if (rewrite := self.run(search)) is None:
                self._remember(op, search, None)
        except Declined as miss:
            self._remember(op, search, copy(miss))  # A copy has no traceback to keep alive.
            raise
        return rewrite

    def _remember(self, root: Operation, search: Search, miss: Declined | None) -> None:
        """Another root or a twin may turn up far from the match, so those are looked for again."""
        if len(self._roots) == 1 and not self.finds_twins:
            search.sweep.failures.add(self, root, search.matched, miss)

    def _may_end_at(self, op: Operation) -> bool:
        return not op.results or self._roots[0].may_be(op.results[0], _FIRST_TEST_DEPTH)

    def run(self, search: Search) -> Rewrite | None:
        """The first match's rewrite. If there is none, `search.stop` tells how far it got."""
        found = matches(self._roots, search)
        if (first := next(found, None)) is None:
            return None
        if self._roots[0].has_optional_end and self._ends_later(search):
            return None
        misses: list[Declined] = []
        for _, build in self._accepted(chain([first], found), misses):
            try:
                return self._prepare(build)
            except Declined as miss:
                misses.insert(0, miss)
        if misses:
            raise nearest(misses)
        return None

    def _accepted(
        self, found: Iterator[Match], misses: list[Declined]
    ) -> Iterator[tuple[Match, Builder]]:
        for match in found:
            search = match.search
            search.matched.update(match.ops)
            if not _has_work(match):
                continue
            try:
                check(match, shares=self.shares, takes_blocked=self.takes_blocked)
                replace = partial(self._replace, match)
                build = self._build(search.root, match.outputs, search.sweep, replace)
            except Declined as miss:
                misses.append(miss)
            else:
                if build is not None:
                    yield match, build

    def _replace(self, match: Match, build: Builder) -> Replacement:
        if (source := self.control_edges_to) is not None:
            match = match.plus({source: relink(match, match[source], build)})
        for op in match.ops:
            build.absorb(op)
        return self.rewrite(match, build)

    def _ends_later(self, search: Search) -> bool:
        """Whether a match with more of the pattern's optional end covers the search's root."""
        sweep, below = search.sweep, [search.root]
        while len(below) <= _MAX_LOOKAHEAD and below[-1].results:
            user = below[-1].results[0].get_user_of_unique_use()
            if not isinstance(user, self.root) or user.parent is not sweep.block:
                break
            below.append(user)
        for end in filter(self._may_end_at, reversed(below[1:])):
            longer = self.search(end, sweep)
            longer.matched = search.matched
            with suppress(Declined):
                for match, build in self._accepted(matches(self._roots, longer), []):
                    build.discard()
                    if search.root in match.ops:
                        for op in below[1 : below.index(end)]:  # These need not ask again.
                            self._remember(op, search, None)
                        return True
        return False

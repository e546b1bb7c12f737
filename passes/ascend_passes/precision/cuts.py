"""Minimum cuts, which decide where casts go and which ops are worth keeping."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable
from itertools import pairwise
from math import inf


class Network:
    """Nodes are any hashable objects. Capacities are floats of any size, which scipy's are not."""

    def __init__(self) -> None:
        self.source, self.sink = object(), object()
        self._room: dict[Hashable, dict[Hashable, float]] = {self.source: {}, self.sink: {}}

    def connect(self, a: Hashable, b: Hashable, capacity: float = inf) -> None:
        """It costs `capacity` to have `a` on the source's side, and `b` not."""
        ahead = self._room.setdefault(a, {})
        ahead[b] = ahead.get(b, 0) + capacity
        self._room.setdefault(b, {}).setdefault(a, 0)

    def source_side(self) -> set[Hashable]:
        """The smallest side of a minimum cut, by Dinic's method. The cut must be finite."""
        while self.sink in (levels := self._levels()):
            self._saturate(levels)
        return set(levels)

    def _levels(self) -> dict[Hashable, int]:
        levels: dict[Hashable, int] = {self.source: 0}
        queue = deque(levels)
        while queue:
            a = queue.popleft()
            for b, room in self._room[a].items():
                if room > 0 and b not in levels:
                    levels[b] = levels[a] + 1
                    queue.append(b)
        return levels

    def _saturate(self, levels: dict[Hashable, int]) -> None:
        room, path = self._room, list[Hashable]([self.source])
        ahead = {a: [b for b in room[a] if levels.get(b) == n + 1] for a, n in levels.items()}
        while path:
            if (a := path[-1]) is self.sink:
                edges = list(pairwise(path))
                flow = min(room[a][b] for a, b in edges)
                for a, b in edges:
                    room[a][b] -= flow
                    room[b][a] += flow
                del path[1:]
            elif not ahead[a]:
                path.pop()
                if path:
                    ahead[path[-1]].pop()
            elif room[a][ahead[a][-1]] > 0:
                path.append(ahead[a][-1])
            else:
                ahead[a].pop()

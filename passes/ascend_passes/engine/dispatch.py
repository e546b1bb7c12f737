"""Which fusions an op is offered to. One that needs an op that the graph lacks costs nothing."""

from __future__ import annotations

from collections.abc import Container, Iterable, Sequence
from functools import lru_cache
from typing import Any

from xdsl.ir import Operation

from ascend_passes.engine.fusion import Fusion, Stage


@lru_cache(maxsize=4096)
def _rooted_at(kind: type[Operation], roots: tuple[Any, ...]) -> list[int]:
    return [index for index, root in enumerate(roots) if issubclass(kind, root)]


class Dispatch(dict[type[Operation], list[Fusion]]):
    """For each class of op, those fusions of the selected stages that may match, in their order."""

    def __init__(self, fusions: Sequence[Fusion], ops: Iterable[Operation]) -> None:
        self._fusions, self._roots = fusions, tuple(fusion.root for fusion in fusions)
        self._stages: Container[Stage] = ()
        self._present: set[type] = set()
        self._possible: set[int] = set()
        self.note(ops)

    def select(self, stages: Container[Stage]) -> None:
        self._stages = stages
        self.clear()

    def note(self, ops: Iterable[Operation]) -> None:
        """These ops are in the graph, with all that their regions hold."""
        kinds = {type(each) for op in ops for each in (op.walk() if op.regions else [op])}
        for kind in kinds - self._present:
            self._present.update(kind.__mro__)
            self.clear()

    def _may_occur(self, index: int) -> bool:
        if index not in self._possible and self._fusions[index].may_occur(self._present):
            self._possible.add(index)
        return index in self._possible

    def __missing__(self, kind: type[Operation]) -> list[Fusion]:
        self[kind] = [
            self._fusions[index]
            for index in _rooted_at(kind, self._roots)
            if self._fusions[index].stage in self._stages and self._may_occur(index)
        ]
        return self[kind]

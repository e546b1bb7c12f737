"""The names of the nodes and the outputs of a graph that is being written."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count

from ascend_tools.ge.attributes import get, put
from ascend_tools.ge.reader import OUTPUT_NAME, output_name
from ascend_tools.ge.schema import Message
from ascend_tools.ge.topology import Ref


class NodeNames:
    """Hands out node names that no graph of the model has yet."""

    def __init__(self) -> None:
        self.taken: set[str] = set()
        self.wished: set[str] = set()
        """Ops' own names. No other node gets one by having a number added."""
        self._counters: dict[str, Iterator[int]] = {}

    def new(self, wish: str) -> str:
        name = wish = wish.encode(errors="replace").decode()
        while name in self.taken or (name != wish and name in self.wished):
            name = f"{wish}_{next(self._counters.setdefault(wish, count(1)))}"
        self.taken.add(name)
        return name


def keep_output_names(outputs: Sequence[tuple[Message, Ref | None, str]]) -> None:
    """An output is called after its source, so one that has a new source must be told its name.

    GE reads such names only if every output has one. Each comes as its descriptor, source and name.
    """
    if any(output_name([desc], source) != name for desc, source, name in outputs):
        for desc, _, name in outputs:
            if not get(desc, OUTPUT_NAME):
                put(desc, {OUTPUT_NAME: name})

"""`--out-nodes`: from the names that the user typed to the values that they mean."""

from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from typing import TypeVar

from ascend_dialect.errors import AscendError, punctuation_hint

_Value = TypeVar("_Value")


def _miss(entry: str, names: Sequence[str]) -> AscendError:
    nearest = ", ".join(map(repr, get_close_matches(entry, set(names), 3, 0.3)))
    hint = f"; the nearest are {nearest}" if nearest else ""
    shown = f"{entry[:200]!r}{punctuation_hint(entry)}"
    return AscendError(f"--out-nodes: no node's output and no tensor is called {shown}{hint}")


def find_outputs(
    entries: Sequence[str],
    tensors: Mapping[str, Sequence[_Value]],
    nodes: Mapping[str, Sequence[Callable[[], Mapping[int, _Value]]]],
) -> dict[_Value, str]:
    """The value that each entry names, with that entry.

    Names need not be unique, so each maps to a list. A node gives its outputs by their index.
    """
    found: dict[_Value, str] = {}
    for entry in entries:
        name, _, index = (part.strip() for part in entry.rpartition(":"))
        meanings = list(tensors.get(entry, ()))
        if index.isascii() and index.isdigit() and len(index) < 10 and name in nodes:
            outputs = [node() for node in nodes[name]]
            meanings += [each[int(index)] for each in outputs if int(index) in each]
            if not meanings:
                listed = ", ".join(map(str, outputs[0])) or "none"
                raise AscendError(f"--out-nodes: {name!r} has no output {index}; it has {listed}")
        elif not meanings:
            meanings = [value for node in nodes.get(entry, ()) for value in node().values()]
        if not meanings:
            raise _miss(entry, [*tensors, *(f"{node}:0" for node in nodes if node)])
        value, *others = dict.fromkeys(meanings)
        if others:
            names = [repr(name) for name, each in tensors.items() if set(each) & set(meanings)]
            hint = f": {', '.join(names[:4])}" if len(names) > 1 else ""
            raise AscendError(f"--out-nodes: {entry!r} could mean {len(others) + 1} tensors{hint}")
        if value in found:
            raise AscendError(f"--out-nodes: {found[value]!r} and {entry!r} are the same tensor")
        found[value] = entry
    return found

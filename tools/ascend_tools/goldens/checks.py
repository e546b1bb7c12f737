"""A test's text with new check lines above each function."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from ascend_dialect import AscendError
from ascend_tools.goldens.runs import Run

_FUNCTION = re.compile(r'(\s*)func\.func (?:\w+ )?(@(?:"[^"]*"|[\w$.-]+))\(')
_MESSAGE = re.compile(r".*?:(\d+):\d+: ((?:remark|warning|note|error): .*)")
_STRING = r'"(?:[^"\\]|\\.)*"'
_SUFFIX = r"(?:-(?:LABEL|NEXT|SAME|NOT|DAG|EMPTY|COUNT-\d+))?(?:\{LITERAL\})?"


class Function(NamedTuple):
    name: str
    indent: str
    start: int
    end: int
    """Indices of lines. That of the end is the one after the function."""


def functions_in(lines: Sequence[str]) -> Iterator[Function]:
    """Those that have a body."""
    for start, line in enumerate(lines):
        if not (found := _FUNCTION.match(line)):
            continue
        depth = 0
        for end in range(start, len(lines)):
            if end > start and _FUNCTION.match(lines[end]):
                break
            code = re.sub(rf"{_STRING}|//.*", "", lines[end]).rstrip()
            depth += sum(map(code.count, "({")) - sum(map(code.count, ")}"))
            if depth <= 0 and code.endswith("}") and (end > start or "return" in code):
                yield Function(found[2], found[1], start, end + 1)
                break


def _literal(text: str) -> str:
    """FileCheck gives `[[` and `{{` a meaning, and lit would take a directive from any line."""
    special = r"\[{2,}|\{{2,}|(?<=[A-Z]):|(?<=END)\."
    return re.sub(special, lambda found: "{{" + re.escape(found[0]) + "}}", text.strip())


_Checks = tuple[tuple[str, str], ...]
"""Each line's suffix, such as -NEXT, and its pattern."""


def _expected(run: Run, functions: Sequence[Function]) -> list[_Checks]:
    """For each function, the messages about its lines, and what it has become."""
    lines = run.output.split("\n")
    bodies: dict[str, list[Sequence[str]]] = {}
    for printed in functions_in(lines):
        bodies.setdefault(printed.name, []).append(lines[printed.start + 1 : printed.end - 1])
    messages = [(int(found[1]), found[2]) for line in lines if (found := _MESSAGE.fullmatch(line))]
    if bodies and messages:
        raise AscendError(
            f"line {run.line} gives filecheck both messages and the graph; send the messages to "
            "'2> %t', and check that file under a prefix of its own"
        )
    expected: list[_Checks] = []
    for name, _, start, end in functions:
        checks = [("", _literal(text)) for line, text in messages if start < line <= end]
        if bodies.get(name):
            checks.append(("-LABEL", _literal(f"{name}(")))
            checks += [("-NEXT", _literal(line)) for line in bodies[name].pop(0)]
        expected.append(tuple(checks))
    return expected


def _by_prefix(name: str, runs: Sequence[Run], checks: Sequence[_Checks]) -> dict[str, _Checks]:
    """Each run gets its lines through one prefix, which as many runs share as agree."""
    users: dict[str, list[int]] = {}
    for index, run in enumerate(runs):
        for prefix in run.prefixes:
            users.setdefault(prefix, []).append(index)
    chosen, left = dict[str, _Checks](), set(range(len(runs)))
    for prefix, indices in sorted(users.items(), key=lambda entry: -len(entry[1])):
        if left.issuperset(indices) and len({checks[index] for index in indices}) == 1:
            chosen[prefix] = checks[indices[0]]
            left -= set(indices)
    if left:
        raise AscendError(
            f"for {name}, line {runs[min(left)].line} gives another output than the RUN lines that "
            "share its prefixes; add a prefix of its own, as in --check-prefixes=CHECK,OTHER"
        )
    return chosen


def _divided(run: Run) -> tuple[str, str]:
    """The output in two parts: what new checks say nothing about, and the rest."""
    lines = run.output.split("\n")
    inside = {at for each in functions_in(lines) for at in range(each.start, each.end)}
    parts: tuple[list[str], list[str]] = [], []
    for at, line in enumerate(lines):
        parts[at in inside or bool(_MESSAGE.fullmatch(line))].append(line)
    return "\n".join(parts[False]), "\n".join(parts[True])


class _OldChecks:
    """Tells the check lines that new ones replace from those that only their author can write."""

    def __init__(self, runs: Sequence[Run], expected: Sequence[Sequence[_Checks]]) -> None:
        self.outputs = {prefix: _divided(run) for run in runs for prefix in run.prefixes}
        self.renewed = {x for run, each in zip(runs, expected) if any(each) for x in run.prefixes}
        prefixes = "|".join(map(re.escape, self.outputs))
        code = rf'(?:{_STRING}|[^"/]|/(?!/))*'
        self.parse = re.compile(rf"({code})//+\s*({prefixes})({_SUFFIX}):(.*)").match

    def _stays(self, prefix: str, suffix: str, pattern: str) -> bool:
        """Whether the line checks something else, such as a declaration or "numerics: passed"."""
        unrecorded, recorded = self.outputs[prefix]
        words = max(re.split(r"\{\{.*?\}\}|\[\[.*?\]\]", pattern), key=len).strip()
        is_elsewhere = suffix in ("", "-LABEL") and words in unrecorded and words not in recorded
        return is_elsewhere or prefix not in self.renewed

    def removed_from(self, lines: Sequence[str]) -> tuple[list[str], int]:
        """The lines that stay, and the place for new checks, which keeps the checks' order."""
        kept, place, has_removed = list[str](), None, False
        for line in lines:
            found = self.parse(line)
            if found and not self._stays(*found.groups()[1:]):
                kept += [found[1].rstrip()] if found[1].strip() else []
                has_removed = True
                continue
            if found and has_removed and place is None and found[2] in self.renewed:
                place = len(kept)
            kept.append(line)
        return kept, len(kept) if place is None else place


def updated(lines: Sequence[str], runs: Sequence[Run], only: Collection[str] = ()) -> list[str]:
    """`lines` with new checks for each function, or for those in `only`. Other comments stay."""
    functions = list(functions_in(lines))
    expected = [_expected(run, functions) for run in runs]
    if not any(map(any, expected)):
        raise AscendError("its RUN lines print none of its functions, and no message about one")
    if unknown := set(only) - {function.name[1:] for function in functions}:
        raise AscendError(f"it has no function @{min(unknown)}")
    old, result, done = _OldChecks(runs, expected), list[str](), 0
    for index, (name, indent, start, end) in enumerate(functions):
        end = len(lines) if index == len(functions) - 1 and not only else end
        if only and name[1:] not in only:
            result += lines[done:end]
        else:
            above, place = old.removed_from(lines[done:start])
            above[place:place] = [
                f"{indent}// {prefix}{suffix}: {text}"
                for prefix, checks in _by_prefix(name, runs, [x[index] for x in expected]).items()
                for suffix, text in checks
            ]
            result += above + old.removed_from(lines[start:end])[0]
        done = end
    return [*result, *lines[done:]]

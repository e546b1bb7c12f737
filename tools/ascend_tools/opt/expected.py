"""`--verify-diagnostics`: the comments that say which messages an input must cause."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ascend_tools.streams.diagnostics import Diagnostic, SourceError

_KEYWORD = re.compile(r"//.*?\b(expected-(error|warning|remark|note))\b")
_REST = re.compile(r"(-re)?\s*(?:@([+-][0-9]{1,9}|above|below|unknown))?\s*\{\{(.*)\}\}\s*")


class _Expectation(NamedTuple):
    severity: str
    text: str
    pattern: re.Pattern[str]
    line: int | None
    place: str


def _pattern(text: str, has_patterns: bool) -> re.Pattern[str]:
    parts = re.split(r"\{\{(.*?)\}\}", text) if has_patterns else [text]
    return re.compile("".join(f"(?:{p})" if i % 2 else re.escape(p) for i, p in enumerate(parts)))


def _expectations(text: str, name: str, first_line: int) -> Iterator[_Expectation]:
    lines = dict(enumerate(text.split("\n"), first_line))
    found = {number: match for number, line in lines.items() if (match := _KEYWORD.search(line))}
    for number, match in found.items():
        where = name, number, match.start(1) + 1
        try:
            if not (rest := _REST.fullmatch(lines[number], match.end())):
                raise re.error("it must end in {{text}}")
            pattern = _pattern(rest[3], bool(rest[1]))
        except re.error as error:
            raise SourceError(f"bad {match[1]}: {error}", *where, lines[number]) from None
        line = number
        if step := {"above": -1, "below": 1}.get(rest[2]):
            while line in found:
                line += step
        else:
            line = None if rest[2] == "unknown" else number + int(rest[2] or 0)
        yield _Expectation(match[2], rest[3], pattern, line, ":".join(map(str, where)))


def mismatches(
    diagnostics: Iterable[Diagnostic], text: str, name: str, first_line: int
) -> list[Diagnostic]:
    """An error for each diagnostic that `text` does not expect, and for each that it misses."""
    waiting: dict[tuple[str, int | None], list[_Expectation]] = {}
    for expected in _expectations(text, name, first_line):
        waiting.setdefault((expected.severity, expected.line), []).append(expected)
    errors: list[Diagnostic] = []
    for actual in diagnostics:
        candidates = waiting.get((actual.severity, actual.line), [])
        if met := next((each for each in candidates if each.pattern.search(actual.message)), None):
            candidates.remove(met)
        else:
            message = f"unexpected {actual.severity}: {actual.message}"
            errors.append(actual._replace(severity="error", message=message))
    return errors + [
        Diagnostic("error", f'expected {each.severity} "{each.text}" was not produced', each.place)
        for candidates in waiting.values()
        for each in candidates
    ]

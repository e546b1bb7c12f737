"""What the check finds, and how it is told."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from ascend_dialect.errors import AscendError, counted

CAVEAT = "no ATC has read this file, and the list of its parsers is incomplete"
_MAX_NAMED, _MAX_NAME = 3, 100


class Finding(NamedTuple):
    severity: str
    """It is "error" for what ATC would refuse or misread, and otherwise "warning"."""
    rule: str
    subject: str
    """What `names` are the names of, such as "Shape node" or "input". Empty for the whole model."""
    names: tuple[str, ...]
    cause: str
    remedy: str
    code: str = ""
    """ATC's error code, where it gives one."""
    source: str = ""
    """The file of CANN's that the rule was read from."""

    @property
    def counted(self) -> str:
        """`3 Shape nodes`."""
        count = len(self.names)
        return f"{count:,} {self.subject}s" if count > 1 else self.subject or "the model"

    def __str__(self) -> str:
        named = ", ".join(repr(name[:_MAX_NAME]) for name in self.names[:_MAX_NAMED])
        if (rest := len(self.names) - _MAX_NAMED) > 0:
            named += f" and {rest:,} more"
        place = f"{self.counted} ({named})" if len(self.names) > 1 else f"{self.counted} {named}"
        code = f" [{self.code}]" if self.code else ""
        lines = f"{self.severity}: {place.rstrip()}: {self.cause}{code}", f"  remedy: {self.remedy}"
        return "\n".join("".join(x if x.isprintable() else "?" for x in line) for line in lines)


def grouped(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Those that differ only in their names become one. Errors come first."""
    groups: dict[Finding, list[str]] = {}
    for finding in findings:
        groups.setdefault(finding._replace(names=()), []).extend(finding.names)
    merged = (key._replace(names=tuple(names)) for key, names in groups.items())
    return tuple(sorted(merged, key=lambda finding: finding.severity))


@dataclass(frozen=True)
class Verdict:
    """The outcome of `--check-atc`."""

    findings: tuple[Finding, ...]
    command: str | None = None
    """For a POSIX shell. None if there are errors, or no file that ATC could be given."""
    notes: tuple[str, ...] = ()

    @property
    def errors(self) -> tuple[Finding, ...]:
        return tuple(each for each in self.findings if each.severity == "error")

    @property
    def summary(self) -> str:
        errors = len(self.errors)
        counts = {"error": errors, "warning": len(self.findings) - errors}
        return ", ".join(counted(n, noun) if n else f"no {noun}s" for noun, n in counts.items())

    def lines(self) -> list[str]:
        lines = [*map(str, self.findings), f"ATC check: {self.summary} ({CAVEAT})"]
        return [*lines, *filter(None, [self.command]), *(f"note: {each}" for each in self.notes)]


class AtcError(AscendError):
    """`--check-atc` found errors, or `--for-atc` could not mend them."""

    def __init__(self, message: str, verdict: Verdict) -> None:
        super().__init__(message)
        self.verdict = verdict

    def __reduce__(self) -> tuple[type, tuple[str, Verdict]]:
        return AtcError, (str(self), self.verdict)

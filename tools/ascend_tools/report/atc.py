"""The page's section on `--check-atc`."""

from xml.etree.ElementTree import Element

from ascend_tools.atc.findings import CAVEAT, Finding, Verdict
from ascend_tools.report.markup import code, h
from ascend_tools.report.parts import MAX_ROWS, cut_note, section, some
from ascend_tools.report.stats import printable


def _row(finding: Finding) -> Element:
    title = (
        h("strong", printable(finding.counted)),
        " ",
        code(finding.code) if finding.code else None,
    )
    return h(
        "details",
        h(
            "summary",
            h("b", finding.severity),
            h("span", title, h("span.reason", printable(finding.cause))),
        ),
        h(
            "div.body",
            h("p", "Remedy: ", finding.remedy, "."),
            h("p.places", "At ", some(finding.names, code)) if finding.names else None,
            h("p.places", "Read from ", finding.source) if finding.source else None,
        ),
        **({"open": ""} if finding.severity == "error" else {}),
    )


def atc_section(verdict: Verdict) -> Element:
    rows = [*map(_row, verdict.findings[:MAX_ROWS])]
    # Unlike a name, the command is not cut short: it is there to be pasted.
    command = verdict.command and verdict.command.encode(errors="replace").decode()
    return section(
        "atc",
        "ATC",
        f"{verdict.summary.capitalize()}, by CANN's published sources: {CAVEAT}.",
        (h("div.list", rows), cut_note(len(verdict.findings))) if rows else None,
        h("p.empty", h("code", command)) if command else None,
        (h("p.note", "Note: ", note, ".") for note in verdict.notes),
    )

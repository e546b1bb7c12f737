"""The ONNX nodes that ATC is known to parse, from `parsers.tsv`."""

from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

OPSETS = range(11, 19)
"""Those that ATC's manual promises."""
PREFERRED_OPSET = 17
"""The newest in which all of its standard ops are registered."""


class Parser(NamedTuple):
    opsets: Mapping[str, frozenset[int]]
    """By domain. The default domain is ""."""
    ge_op: str
    """The one that does the work, where the plugin builds several."""
    source: str


def rows(name: str) -> Iterator[list[str]]:
    """The rows of one of this package's tables."""
    for line in Path(__file__).with_name(name).read_text("utf-8").splitlines():
        if not line.startswith("#"):
            yield line.split("\t")


def _versions(text: str) -> frozenset[int]:
    spans = ([*map(int, span.split("-"))] for span in text.split(","))
    return frozenset(each for span in spans for each in range(span[0], span[-1] + 1))


@cache
def parsers() -> Mapping[str, Parser]:
    table: dict[str, Parser] = {}
    for op_type, domains, ge_op, source in rows("parsers.tsv"):
        entries = (each.split("=") for each in domains.split())
        opsets = {name.replace("ai.onnx", ""): _versions(text) for name, text in entries}
        table[op_type] = Parser(opsets, ge_op, source)
    return table


def registered_opsets(op_type: str, domain: str = "") -> frozenset[int]:
    """ATC looks a node up by the model's import of its domain, and never tries a lower one."""
    parser = parsers().get(op_type)
    return parser.opsets.get(domain, frozenset()) if parser else frozenset()

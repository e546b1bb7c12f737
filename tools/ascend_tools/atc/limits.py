"""The limits in `limits.toml`, and which of them a node breaks."""

import math
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from ascend_tools.atc import conditions
from ascend_tools.atc.graph import Graph, Node

FOR_ATC = "--for-atc mends this"


@cache
def facts() -> Mapping[str, Any]:
    return tomllib.loads(Path(__file__).with_name("limits.toml").read_text("utf-8"))


def _is_among(value: Any, allowed: Sequence[Any]) -> bool:
    if isinstance(value, float):  # The file holds an f32.
        return any(isinstance(x, float) and math.isclose(value, x, rel_tol=1e-6) for x in allowed)
    return value is None or any(type(x) is type(value) and x == value for x in allowed)


@dataclass(frozen=True)
class Limit:
    rule: str
    nodes: Sequence[str]
    effect: str
    cause: str
    only: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    needs: Sequence[str] = ()
    needs_any: Sequence[str] = ()
    when: str = ""
    remedy: str = FOR_ATC
    source: str = ""

    def _has_such_attributes(self, node: Node) -> bool:
        def lacks(name: str) -> bool:
            value = node.attribute(name)
            return value is None or (isinstance(value, list) and not value)

        return (
            not (self.only or self.needs or self.needs_any)
            or any(not _is_among(node.attribute(name), x) for name, x in self.only.items())
            or any(map(lacks, self.needs))
            or (bool(self.needs_any) and all(map(lacks, self.needs_any)))
        )

    def is_broken(self, node: Node, graph: Graph) -> bool:
        try:
            if not self._has_such_attributes(node):
                return False
            return not self.when or bool(getattr(conditions, self.when)(node, graph))
        except (ArithmeticError, LookupError, TypeError, ValueError):
            return True  # The node is not valid ONNX.


@cache
def limits() -> Mapping[str, Limit]:
    return {rule: Limit(rule, **entry) for rule, entry in facts()["limits"].items()}


@cache
def _limits_of(op_type: str) -> Sequence[Limit]:
    return [limit for limit in limits().values() if op_type in limit.nodes]


def broken_limits(node: Node, graph: Graph) -> Iterator[Limit]:
    if node.domain in ("", "npu") and not node.is_call:
        yield from (limit for limit in _limits_of(node.op_type) if limit.is_broken(node, graph))

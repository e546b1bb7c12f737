"""Models repeat their layers, so most lines differ from an earlier one only in their names.

The first such line is parsed. The others are copies of its op.
"""

from __future__ import annotations

import re

from xdsl.context import Context
from xdsl.dialects.builtin import LocationAttr, NameLoc, NoneAttr, StringAttr, UnknownLoc
from xdsl.ir import Operation

from ascend_tools.mlir.lexer import VALUE_NAME
from ascend_tools.mlir.literals import LiteralParser, Splats

# One whole op of ours, in either syntax: it has no comment, and the next line starts another.
_LINE = re.compile(
    rf'%(?P<result>{VALUE_NAME}) = (?P<name>ascend\.\w++ |"ascend\.\w++"\()'
    rf"(?P<operands>%{VALUE_NAME}(?:, %{VALUE_NAME})*+)?+"
    r'(?P<rest>[^\n/]{0,400}?)(?: loc\("(?P<node>[^"\\\n\v\f]*+)"\))?\n *+(?=%)',
    re.ASCII,
)
_UNKNOWN, _NONE = UnknownLoc(), NoneAttr()


def _location(node: str | None) -> LocationAttr:
    return _UNKNOWN if node is None else NameLoc(StringAttr(node), _NONE)


class RepeatParser(LiteralParser):
    def __init__(self, ctx: Context, text: str, name: str, splats: Splats) -> None:
        super().__init__(ctx, text, name, splats)
        self._firsts: dict[tuple[object, ...], Operation] = {}

    def parse_operation(self) -> Operation:
        line = _LINE.match(self.text, self.pos)
        names = line["operands"][1:].split(", %") if line and line["operands"] else ()
        if not (line and all(map(self.ssa_values.get, names))):
            return self.nested(super().parse_operation)
        operands = [self.ssa_values[name][0] for name in names]
        location = _location(line["node"])
        key = line["name"], line["rest"], location is _UNKNOWN, *(id(x.type) for x in operands)
        if (first := self._firsts.get(key)) is None:
            expanded = self.expanded
            op = self.nested(super().parse_operation)
            is_as_matched = list(op.operands) == operands and op.location == location
            is_alone = self.pos == line.end() and not (op.regions or op.successors)
            if is_as_matched and is_alone and self.expanded == expanded:
                self._firsts[key] = op
            return op
        op = first.create(
            operands=operands,
            result_types=first.result_types,
            properties=first.properties,
            attributes=first.attributes,
            location=location,
        )
        self._register_ssa_definition(line["result"], op.results, self._current_token.span)
        self._resume_from(line.end())
        return op

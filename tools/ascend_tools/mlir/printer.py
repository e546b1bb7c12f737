"""A module to text that reads back as the same module."""

from __future__ import annotations

import io
import re
from collections.abc import Callable
from typing import NamedTuple

from xdsl.dialects.builtin import DenseIntOrFPElementsAttr, TensorType
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.printer import Printer

from ascend_dialect.ir.constants import WeightAttr, print_dense
from ascend_dialect.ir.names import node_name, quote

_PLAIN_NAME = re.compile(r"[A-Za-z$._-][A-Za-z0-9$._-]*")
_NUMBERING = re.compile(r"(?:[0-9]++_)*+")
_ESCAPED = re.compile(r'["\\\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]')

Relocate = Callable[[WeightAttr, Operation], WeightAttr]
"""Gives the reference to print for one of an op's weights."""


class Style(NamedTuple):
    generic: bool = False
    debuginfo: bool = False
    """Whether to print whole locations. Node names are always printed."""


def _escape(match: re.Match[str]) -> str:
    data = match[0].encode(errors="surrogateescape")
    return "\\\\" if data == b"\\" else "".join(f"\\{byte:02X}" for byte in data)


class _Printer(Printer):
    def __init__(self, style: Style, relocate: Relocate | None) -> None:
        self.buffer = io.StringIO()
        super().__init__(self.buffer, style.generic, print_debuginfo=style.debuginfo)
        self.relocate = relocate
        self.ops: list[Operation] = []
        self.types: dict[int, tuple[Attribute, str]] = {}
        """The text of each type by its id, with the type, to keep that id its own."""

    def print_string(self, text: str, *, indent: int | None = None) -> None:
        if "\n" in text:
            super().print_string(text, indent=indent)
        else:
            self.buffer.write(text)

    def print_string_literal(self, string: str) -> None:
        """Chinese stays legible, and stock xDSL cannot read it back from escapes."""
        self.buffer.write(f'"{_ESCAPED.sub(_escape, string)}"')

    def print_ssa_value(self, value: SSAValue) -> str:
        if (name := self._ssa_values.get(value)) is None:
            name = self._ssa_values[value] = self._new_name(value.name_hint or "")
        self.buffer.write(f"%{name}")
        return name

    def _new_name(self, hint: str) -> str:
        """xDSL's own would print `a_1` for both the second `a` and the first `a_1`."""
        if hint and (numbering := _NUMBERING.match(hint[::-1])):
            hint = hint[: len(hint) - numbering.end()]
        if not _PLAIN_NAME.fullmatch(hint):
            return self._get_new_valid_name_id()
        count = self.ssa_names.get(hint, 0)
        self.ssa_names[hint] = count + 1
        return f"{hint}_{count}" if count else hint

    def print_attribute(self, attribute: Attribute) -> None:
        if known := self.types.get(id(attribute)):
            self.buffer.write(known[1])
        elif type(attribute) is TensorType:
            outer = self.buffer
            self.stream = self.buffer = io.StringIO()
            super().print_attribute(attribute)
            self.types[id(attribute)] = attribute, self.buffer.getvalue()
            outer.write(self.buffer.getvalue())
            self.stream = self.buffer = outer
        elif type(attribute) is DenseIntOrFPElementsAttr:
            print_dense(self, attribute)
        elif type(attribute) is WeightAttr and self.relocate:
            super().print_attribute(self.relocate(attribute, self.ops[-1]))
        else:
            super().print_attribute(attribute)

    def print_op(self, op: Operation) -> None:
        self.ops.append(op)
        super().print_op(op)
        self.ops.pop()
        if not self.print_debuginfo and (name := node_name(op)):
            self.buffer.write(f' loc("{quote(name)}")')


def to_text(module: Operation, style: Style = Style(), relocate: Relocate | None = None) -> str:  # noqa: B008
    """The module as MLIR. Weights are printed as references."""
    printer = _Printer(style, relocate)
    printer.print_op(module)
    return printer.buffer.getvalue() + "\n"

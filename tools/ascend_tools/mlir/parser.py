"""Text to a verified module, with a place for each op and each error."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from xdsl.context import Context
from xdsl.dialects.builtin import FileLineColLoc, IntAttr, LocationAttr, ModuleOp, UnknownLoc
from xdsl.ir import Dialect, Operation
from xdsl.parser import UnresolvedOperand
from xdsl.utils.exceptions import ParseError
from xdsl.utils.mlir_lexer import MLIRTokenKind

from ascend_dialect import Ascend, AscendError, verify
from ascend_dialect.ir.names import name_attr
from ascend_tools.mlir.literals import Splats
from ascend_tools.mlir.repeats import RepeatParser
from ascend_tools.streams.diagnostics import SourceError
from ascend_tools.streams.output import behind_link


@cache
def _dialects() -> dict[str, Callable[[], Dialect]]:
    from xdsl.universe import Universe

    return Universe.get_multiverse().all_dialects | {"ascend": lambda: Ascend}


def new_context(allow_unregistered: bool = False) -> Context:
    """A context that loads any installed dialect when it is first named."""
    context = Context(allow_unregistered)
    for name, factory in _dialects().items():
        context.register_dialect(name, factory)
    return context


class _Parser(RepeatParser):
    def __init__(self, ctx: Context, text: str, name: str, first_line: int, splats: Splats) -> None:
        super().__init__(ctx, text, str(behind_link(Path(name))), splats)
        self.starts: dict[Operation, int] = {}
        self._file = name_attr(name)
        self._line, self._line_start, self._counted = first_line, 0, 0
        self._first_uses: dict[str, UnresolvedOperand] = {}

    def _here(self, position: int) -> LocationAttr:
        """Ops start in rising order, so lines are counted only once."""
        if newlines := self.text.count("\n", self._counted, position):
            self._line += newlines
            self._line_start = self.text.rindex("\n", self._counted, position) + 1
        self._counted = position
        column = position - self._line_start + 1
        return FileLineColLoc(self._file, IntAttr(self._line), IntAttr(column))

    def parse_operation(self) -> Operation:
        start = self.pos
        location = self._here(start)
        op = super().parse_operation()
        self.starts[op] = start
        if isinstance(op.location, UnknownLoc):
            op.location = location
        return op

    def resolve_operand(self, operand: UnresolvedOperand, type: Any) -> Any:
        if operand.operand_name not in self.ssa_values:
            self._first_uses.setdefault(operand.operand_name, operand)
        return super().resolve_operand(operand, type)

    def module(self) -> ModuleOp:
        try:
            self.parse_location_aliases()
            return self.parse_module()
        except ParseError as error:
            if error.msg.startswith("values used but not defined"):
                use = self._first_uses[next(iter(self.forward_ssa_references))].span
                self.raise_error(f"{use.text} is never defined", use)
            if error.msg == "Could not parse entire input!":
                is_empty = self._current_token.kind is MLIRTokenKind.EOF
                self.raise_error("there is no operation" if is_empty else "expected an operation")
            if error.msg == " in block definition":
                place = error.span.start, error.span.end
                self.raise_error("expected an operation, a block's label or '}'", *place)
            raise
        except MemoryError:
            raise
        except RecursionError:
            self.raise_error("nesting is too deep")
        except Exception as error:  # On bad input, xDSL's dialects raise whatever they run into.
            self.raise_error(" ".join(str(error).split()) or "this cannot be parsed")


def parse(
    text: str,
    name: str = "<string>",
    context: Context | None = None,
    first_line: int = 1,
    splats: Splats | None = None,
) -> ModuleOp:
    """Parse and verify MLIR. Weights are looked for beside the file called `name`."""

    def error_at(position: int, message: str) -> SourceError:
        start, end = text.rfind("\n", 0, position) + 1, text.find("\n", position)
        line = first_line + text.count("\n", 0, start)
        shown = text[start:] if end < 0 else text[start:end]
        return SourceError(message, name, line, position - start + 1, shown)

    try:
        parser = _Parser(context or new_context(), text, name, first_line, splats or Splats())
        module = parser.module()
    except ParseError as error:
        raise error_at(error.span.start, error.msg) from None
    try:
        verify(module)
    except AscendError as error:
        raise error_at(parser.starts.get(error.op or module, 0), str(error)) from None
    return module

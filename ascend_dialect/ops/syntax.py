"""The parts of an op's text.

    %y = ascend.name %operand, ... {property = value, ...} attributes {...} : result types

An optional operand that is left out before another is written `none`.
"""

from collections.abc import Mapping, Sequence

from xdsl.ir import Attribute, SSAValue
from xdsl.irdl import IRDLOperation
from xdsl.parser import Parser
from xdsl.printer import Printer

from ascend_dialect.ops.properties import Kind


def parse_optional_operands(parser: Parser) -> list[SSAValue | None]:
    operands: list[SSAValue | None] = []
    while not operands or parser.parse_optional_punctuation(","):
        if operand := parser.parse_optional_unresolved_operand():
            values = parser.ssa_values.get(operand.operand_name, ())
            if operand.index >= len(values):
                message = f"{operand.span.text} is used before it is defined"
                parser.raise_error(message, operand.span)
            operands.append(values[operand.index])
        elif parser.parse_optional_keyword("none"):
            operands.append(None)
        elif operands:
            parser.raise_error("expected an operand")
        else:
            break
    return operands


def parse_operands(parser: Parser) -> list[SSAValue]:
    """For an op that has no optional operand."""
    start, operands = parser.pos, parse_optional_operands(parser)
    if None in operands:
        parser.raise_error("this op has no optional operand", start)
    return [operand for operand in operands if operand is not None]


def print_operands(printer: Printer, operands: Sequence[SSAValue | None]) -> None:
    separator, operands = " ", list(operands)
    while operands and operands[-1] is None:
        operands.pop()
    for operand in operands:
        printer.print_string(separator if operand else f"{separator}none")
        if operand:
            printer.print_ssa_value(operand)
        separator = ", "


def parse_properties(parser: Parser, op_name: str, kinds: Mapping[str, Kind]) -> dict[str, object]:
    values: dict[str, object] = {}

    def entry() -> None:
        start = parser.pos
        name = parser.parse_identifier()
        if name not in kinds:
            known = ", ".join(kinds) or "none"
            parser.raise_error(f"{op_name} has no property '{name}'; it has {known}", start)
        if name in values:
            parser.raise_error(f"the property '{name}' is given twice", start)
        parser.parse_punctuation("=")
        values[name] = kinds[name].parse(parser)

    parser.parse_optional_comma_separated_list(parser.Delimiter.BRACES, entry)
    return values


def print_properties(printer: Printer, op: IRDLOperation, kinds: Mapping[str, Kind]) -> None:
    """A property that has its default is left out."""
    separator, definitions = " {", op.get_irdl_definition().properties
    for name, kind in kinds.items():
        value = op.properties.get(name)
        if value is not None and value != definitions[name].default_value:
            printer.print_string(f"{separator}{name} = ")
            kind.print(printer, value)
            separator = ", "
    if separator == ", ":
        printer.print_string("}")


def parse_attributes(parser: Parser) -> Mapping[str, Attribute]:
    attributes = parser.parse_optional_attr_dict_with_keyword()
    return attributes.data if attributes else {}


def parse_result_types(parser: Parser) -> Sequence[Attribute]:
    parser.parse_punctuation(":", " before the result type")
    if parser.parse_optional_punctuation("("):
        parser.parse_punctuation(")")
        return ()
    return parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_type)


def print_result_types(printer: Printer, types: Sequence[Attribute]) -> None:
    printer.print_string(" : " if types else " : ()")
    printer.print_list(types, printer.print_attribute)

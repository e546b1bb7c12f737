"""The kinds of property that ops have: each is stored as an attribute, and read as a value."""

from __future__ import annotations

import math
import struct
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from xdsl.dialects.builtin import (
    BoolAttr,
    DenseArrayBase,
    FloatAttr,
    IntegerAttr,
    StringAttr,
    f32,
    i64,
)
from xdsl.ir import Attribute, TypeAttribute
from xdsl.irdl import AnyAttr, AttrConstraint, base, irdl_to_attr_constraint, opt_prop_def, prop_def
from xdsl.parser import Parser
from xdsl.printer import Printer

from ascend_dialect.dtypes import F32, DType, dtype_of
from ascend_dialect.errors import check
from ascend_dialect.ir.names import name_attr, read_name, unquote


class Kind(NamedTuple):
    constraint: AttrConstraint
    encode: Callable[[Any], Attribute]
    decode: Callable[[Any], Any]
    parse: Callable[[Parser], Any]
    print: Callable[[Printer, Any], None] = lambda printer, attr: printer.print_attribute(attr)


def _parse_integer(parser: Parser) -> int:
    start = parser.pos
    value = parser.parse_integer(allow_boolean=False)
    if not -(2**63) <= value < 2**63:
        parser.raise_error("the integer does not fit in 64 bits", start)
    return value


def _parse_float(parser: Parser) -> float:
    start = parser.pos
    is_bits = parser.lexer.input.content.startswith("0x", start)
    value = parser.parse_number()
    try:
        packed = struct.pack("<I" if is_bits else "<f", value)
    except (struct.error, OverflowError):
        parser.raise_error("the number does not fit in f32", start)
    return struct.unpack("<f", packed)[0]


def _encode_float(value: float) -> Attribute:
    """Rounding to f32 is harmless, but overflow and underflow would change the op's results."""
    value, message = float(value), f"{value} does not fit in an f32 property"
    check(not F32.max < abs(value) < math.inf, message)
    attr = FloatAttr(value, f32)
    check(math.isnan(value) or math.isclose(attr.value.data, value, rel_tol=2**-23), message)
    return attr


def _print_numbers(printer: Printer, attr: Any) -> None:
    with printer.in_square_brackets():
        printer.print_list(attr.get_values(), lambda value: printer.print_float(value, f32))


def _whole(value: Any) -> int:
    if (number := int(value)) != value:
        raise ValueError("not an integer")
    return number


@lru_cache(maxsize=1024)  # xDSL verifies each attribute that it makes, and a graph has few.
def _integer(value: int) -> Attribute:
    return IntegerAttr(value, i64)


@lru_cache(maxsize=1024)
def _integers(values: tuple[int, ...]) -> Attribute:
    return DenseArrayBase.from_list(i64, values)


_BOOLS = BoolAttr.from_bool(False), BoolAttr.from_bool(True)

FLAG = Kind(
    irdl_to_attr_constraint(BoolAttr),
    lambda value: _BOOLS[bool(value)],
    lambda attr: bool(attr.value.data),
    Parser.parse_boolean,
)
INTEGER = Kind(
    IntegerAttr.constr(i64),
    lambda value: _integer(_whole(value)),
    lambda attr: attr.value.data,
    _parse_integer,
    lambda printer, attr: printer.print_string(str(attr.value.data)),
)
NUMBER = Kind(
    FloatAttr.constr(f32),
    _encode_float,
    lambda attr: attr.value.data,
    _parse_float,
    lambda printer, attr: attr.print_without_type(printer),
)
INTS = Kind(
    DenseArrayBase.constr(i64),
    lambda values: _integers(tuple(map(_whole, values))),
    lambda attr: struct.unpack(f"<{len(attr.data.data) // 8}q", attr.data.data),
    lambda parser: parser.parse_comma_separated_list(
        parser.Delimiter.SQUARE, lambda: _parse_integer(parser)
    ),
    lambda printer, attr: printer.print_string(str(list(INTS.decode(attr)))),
)
NUMBERS = Kind(
    DenseArrayBase.constr(f32),
    lambda values: DenseArrayBase.from_list(f32, [float(value) for value in values]),
    lambda attr: tuple(attr.get_values()),
    lambda parser: parser.parse_comma_separated_list(
        parser.Delimiter.SQUARE, lambda: _parse_float(parser)
    ),
    _print_numbers,
)
TEXT = Kind(
    base(StringAttr), name_attr, read_name, lambda parser: unquote(parser.parse_str_literal())
)
DTYPE = Kind(base(TypeAttribute), lambda dtype: dtype.type, dtype_of, Parser.parse_type)
ATTRIBUTE = Kind(AnyAttr(), lambda attr: attr, lambda attr: attr, Parser.parse_attribute)

KINDS = (FLAG, INTEGER, NUMBER, INTS, NUMBERS, TEXT, DTYPE, ATTRIBUTE)


def define(kind: Kind, default: object) -> Any:
    return prop_def(kind.constraint, None if default is None else kind.encode(default))


def flag(default: bool) -> bool:
    return define(FLAG, default)


def integer(default: int | None = None) -> int:
    return define(INTEGER, default)


def number(default: float | None = None) -> float:
    return define(NUMBER, default)


def ints(default: Sequence[int] | None = None) -> tuple[int, ...]:
    return define(INTS, default)


def numbers(default: Sequence[float] | None = None) -> tuple[float, ...]:
    return define(NUMBERS, default)


def text(default: str | None = None) -> str:
    return define(TEXT, default)


def attribute() -> Attribute:
    return define(ATTRIBUTE, None)


def optional(kind: Kind) -> Any:
    return opt_prop_def(kind.constraint)


def optional_integer() -> int | None:
    return optional(INTEGER)


def optional_ints() -> tuple[int, ...] | None:
    return optional(INTS)


def optional_dtype() -> DType | None:
    return optional(DTYPE)


def optional_attribute() -> Attribute | None:
    return optional(ATTRIBUTE)

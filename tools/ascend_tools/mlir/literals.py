"""Attributes and types as our parser reads them: exactly, quickly and within limits."""

from __future__ import annotations

import math
import re
import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from xdsl.context import Context
from xdsl.dialects.builtin import (
    AnyFloat,
    BytesAttr,
    ComplexType,
    DenseArrayBase,
    DenseIntOrFPElementsAttr,
    IndexType,
    IntegerType,
    LocationAttr,
    MemRefType,
    TensorType,
    VectorType,
    i1,
)
from xdsl.ir import Attribute, TypeAttribute
from xdsl.parser import AttrParser, Parser, ParserState
from xdsl.utils.exceptions import VerifyException
from xdsl.utils.lexer import Input
from xdsl.utils.mlir_lexer import MLIRTokenKind

from ascend_dialect.ir.constants import NONZERO_TO_FF
from ascend_tools.mlir.lexer import Lexer

MAX_NESTING = 64
MAX_SPLAT_BYTES = 256 << 20
"""For all the splat constants of a file together."""
MAX_ALIAS_GROWTH = 32
"""How many times its size a file may have with its aliases spelled out, beyond 1 MiB."""
MAX_INTEGER_BITS = 1024
MAX_SHAPE_LENGTH = 1000

_TENSOR = re.compile(r"tensor<[^<>\n]*+(?:<[^<>\n]*+>)?>")
_LOCATION_ALIAS = re.compile(r"(?:\A|\n)(?=#\w++ = loc\()")
_T = TypeVar("_T")


@dataclass
class Splats:
    """What a file's splat constants take so far. The parts of a split file share one."""

    bytes: int = 0


class LiteralParser(Parser):
    def __init__(self, ctx: Context, text: str, name: str, splats: Splats) -> None:
        super().__init__(ctx, "", name)
        self._parser_state = ParserState(Lexer(Input(text, name)))
        self.text = text
        self._types: dict[str, TypeAttribute] = {}
        self._depth = self._deepest = 0
        self._splats, self._alias_characters = splats, 0
        self._aliases: dict[str, tuple[int, int]] = {}
        """The length and depth of each, spelled out."""
        self._early_aliases: dict[int, int] = {}
        """The end of each definition that was read ahead, by its start."""

    @property
    def expanded(self) -> int:
        """Rises with all that counts against the limits on splats and aliases."""
        return self._splats.bytes + self._alias_characters

    def _reach(self, depth: int) -> None:
        if depth > self._deepest:
            self._deepest = depth
            if depth > MAX_NESTING:
                self.raise_error(f"nesting is above the limit of {MAX_NESTING} levels")

    def nested(self, parse: Callable[[], _T]) -> _T:
        self._depth += 1
        self._reach(self._depth)
        parsed = parse()
        self._depth -= 1
        return parsed

    def parse_optional_type(self) -> TypeAttribute | None:
        """xDSL parses each type anew, which is most of its time. Equal text is parsed once here."""
        match = _TENSOR.match(self.text, self.pos)
        if match and (type := self._types.get(match[0])):
            self._resume_from(match.end())
            return type
        expanded = self._alias_characters
        type = self.nested(super().parse_optional_type)
        has_alias = expanded != self._alias_characters
        if match and type and not has_alias and self._ends_at(match.end()):
            self._types[match[0]] = type
        return type

    def _ends_at(self, end: int) -> bool:
        """Whether the current token is the first after `end`."""
        return end <= self.pos and not self.text[end : self.pos].strip()

    def parse_optional_attribute(self) -> Attribute | None:
        return self.nested(super().parse_optional_attribute)

    def _parse_optional_shape_delimiter(self) -> str | None:
        """The rest of `2x3x4xf32` is lexed again at each `x`, which is quadratic."""
        if self._current_token.span.len > MAX_SHAPE_LENGTH:
            self.raise_error(f"the shape is above the limit of {MAX_SHAPE_LENGTH} characters")
        return super()._parse_optional_shape_delimiter()

    def _parse_location(self) -> LocationAttr:
        return self.nested(super()._parse_location)

    def _parse_tensor_literal(self) -> tuple[list[AttrParser._TensorLiteralElement], list[int]]:
        return self.nested(super()._parse_tensor_literal)

    def _parse_optional_integer_or_float_type(self) -> TypeAttribute | None:
        start = self.pos
        type = super()._parse_optional_integer_or_float_type()
        if isinstance(type, IntegerType) and not 0 < type.bitwidth <= MAX_INTEGER_BITS:
            self.raise_error(f"an integer type has 1 to {MAX_INTEGER_BITS} bits", start)
        return type

    def parse_location_aliases(self) -> None:
        """Native MLIR defines them at the end of the file, below their uses."""
        for match in _LOCATION_ALIAS.finditer(self.text):
            self._resume_from(match.end())
            self._parse_alias_def()
            self._early_aliases[match.end()] = self.pos
        self._resume_from(0)

    def _parse_alias_def(self) -> None:
        name, start, expanded = self._current_token.text, self.pos, self._alias_characters
        if end := self._early_aliases.get(start):
            return self._resume_from(end)
        self._deepest = 0
        super()._parse_alias_def()
        self._aliases[name] = self.pos - start + self._alias_characters - expanded, self._deepest

    def _parse_extended_type_or_attribute(self, attr_or_dialect_name: str, is_type: Any) -> Any:
        if alias := self._aliases.get(("!" if is_type else "#") + attr_or_dialect_name):
            self._alias_characters += alias[0]
            self._reach(self._depth + alias[1])
            if self._alias_characters > MAX_ALIAS_GROWTH * len(self.text) + (1 << 20):
                self.raise_error(
                    f"aliases expand above the limit of {MAX_ALIAS_GROWTH} times the file's size"
                )
        return super()._parse_extended_type_or_attribute(attr_or_dialect_name, is_type)

    def _parse_builtin_dense_resource_attr(self) -> Any:
        self.raise_error("dense_resource is not supported; use dense or #ascend.weight")

    def _parse_builtin_densearray_attr(self) -> DenseArrayBase:
        """xDSL's cannot read the floats that it prints as bits."""
        with self.in_angle_brackets():
            start, type = self.pos, self.parse_type()
            if not isinstance(type, IntegerType | AnyFloat):
                self.raise_error("an array holds integers or floats", start)
            elements = []
            if self.parse_optional_punctuation(":"):
                elements = self.parse_list(self.Delimiter.NONE, self._parse_tensor_literal_element)
        return DenseArrayBase(type, BytesAttr(b"".join(self._pack(e, type) for e in elements)))

    def parse_dense_int_or_fp_elements_attr(self, type: Any) -> DenseIntOrFPElementsAttr:
        """xDSL's reads a float's bits as an integer, and builds a splat of any size."""
        start = self.pos
        elements, shape, digits = [], None, None
        with self.in_angle_brackets():
            is_empty = self._current_token.kind is MLIRTokenKind.GREATER
            if not is_empty and (digits := self.parse_optional_str_literal()) is None:
                elements, shape = self._parse_tensor_literal()
        if type is None:
            self.parse_punctuation(":", " and a type after a dense literal")
            type = self._parse_dense_literal_type()
        if shape and shape != list(type.get_shape()):
            self.raise_error(f"the literal has shape {shape}, not {list(type.get_shape())}", start)
        if digits is None:
            data = b"".join([self._pack(element, type.element_type) for element in elements])
        elif re.fullmatch("0x[0-9a-fA-F]*", digits) and len(digits) % 2 == 0:
            data = bytes.fromhex(digits[2:])
        else:
            self.raise_error("expected 0x and pairs of hexadecimal digits", start)
        if type.element_type == i1:
            data = data.translate(NONZERO_TO_FF)
        count, size = math.prod(type.get_shape()), type.element_type.compile_time_size
        if len(data) == size and count != 1:
            if self._splats.bytes + size * count > MAX_SPLAT_BYTES:
                limit = f"{MAX_SPLAT_BYTES >> 20} MiB"
                self.raise_error(f"splat constants are above the limit of {limit} a file", start)
            self._splats.bytes += size * count
            data *= count
        elif len(data) != size * count:
            self.raise_error(f"the literal has {len(data)} bytes, not {size * count}", start)
        return DenseIntOrFPElementsAttr(type, BytesAttr(data))

    def _parse_dense_literal_type(self) -> Any:
        """xDSL's builds a constraint anew for each literal, which takes a millisecond."""
        start, type = self.pos, self.parse_type()
        if not isinstance(type, TensorType | VectorType | MemRefType) or not isinstance(
            type.element_type, IntegerType | IndexType | AnyFloat | ComplexType
        ):
            self.raise_error("a dense literal needs a tensor type that holds numbers", start)
        if any(size < 0 for size in type.get_shape()):
            self.raise_error("a dense literal needs a static shape", start)
        return type

    def _pack(self, element: AttrParser._TensorLiteralElement, type: Any) -> bytes:
        try:
            if isinstance(type, AnyFloat) and "0x" in element.span.text:
                return element.to_int(self).to_bytes(type.compile_time_size, "little")
            value: Any = element.to_type(self, type)
            if isinstance(type, IntegerType):
                value = type.get_normalized_value(value)
            data = type.pack((value,))
            if not isinstance(value, float) or math.isfinite(type.unpack(data, 1)[0]):
                return data
        except (OverflowError, ValueError, VerifyException, struct.error):
            pass
        except NotImplementedError:
            self.raise_error(f"literals of {type} are not supported", element.span)
        self.raise_error(f"{element.span.text} does not fit in {type}", element.span)

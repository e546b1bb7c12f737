"""What all ops share: one constructor, one syntax, and a verifier made of the shape rule."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Self, TypeVar

from xdsl.ir import Attribute, Operation, OpResult, SSAValue, SSAValues
from xdsl.irdl import IRDLOperation, OpDef, VerificationContext, irdl_op_definition, traits_def
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import Pure
from xdsl.utils.exceptions import VerifyException

from ascend_dialect.dtypes import I32, I64, OPAQUE, DType
from ascend_dialect.errors import check
from ascend_dialect.formats import ND, Layout
from ascend_dialect.ir.dims import Shape
from ascend_dialect.ir.tensors import Tensor, tensor_of, unknown_shape
from ascend_dialect.ops.properties import KINDS, Kind


class AscendOp(IRDLOperation):
    """An op of the dialect.

    %y = ascend.name %operand, ... {property = value, ...} attributes {...} : result types
    """

    PROPERTIES: ClassVar[Mapping[str, Kind]] = {}

    @classmethod
    def encode(cls, values: Mapping[str, object]) -> dict[str, Attribute]:
        """Properties from Python values. None leaves one at its default."""
        return {
            name: value if isinstance(value, Attribute) else cls.PROPERTIES[name].encode(value)
            for name, value in values.items()
            if value is not None
        }

    @property
    def is_pure(self) -> bool:
        """Whether the op may be removed, merged with its twin, or run at compile time."""
        return True

    def known_elements(self) -> tuple[int, ...] | None:
        """The result's elements, if the op spells them out."""
        return None

    def retype(self, types: Sequence[Attribute]) -> None:
        """Give the op results of other types. Their users follow."""
        old = self.results
        self.results = SSAValues(OpResult(type, self, index) for index, type in enumerate(types))
        for before, after in zip(old, self.results):
            after.name_hint = before.name_hint
            before.replace_all_uses_with(after)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        operands = parser.parse_optional_undelimited_comma_separated_list(
            lambda: _parse_operand(parser),
            lambda: parser.expect(lambda: _parse_operand(parser), "expected an operand"),
        )
        properties = cls.parse_properties(parser)
        attributes = parser.parse_optional_attr_dict_with_keyword()
        parser.parse_punctuation(":", " before the result type")
        types: Sequence[Attribute] = ()
        if parser.parse_optional_punctuation("("):
            parser.parse_punctuation(")")
        else:
            types = parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_type)
        return cls.create(
            operands=operands or (),
            result_types=types,
            properties=properties,
            attributes=attributes.data if attributes else {},
        )

    @classmethod
    def parse_properties(cls, parser: Parser) -> dict[str, Attribute]:
        values: dict[str, object] = {}

        def entry() -> None:
            start = parser.pos
            name = parser.parse_identifier()
            if name not in cls.PROPERTIES:
                known = ", ".join(cls.PROPERTIES) or "none"
                parser.raise_error(f"{cls.name} has no property '{name}'; it has {known}", start)
            if name in values:
                parser.raise_error(f"the property '{name}' is given twice", start)
            parser.parse_punctuation("=")
            values[name] = cls.PROPERTIES[name].parse(parser)

        parser.parse_optional_comma_separated_list(parser.Delimiter.BRACES, entry)
        return cls.encode(values)

    def print(self, printer: Printer) -> None:
        separator = " "
        for operand in self.operands:
            printer.print_string(separator)
            printer.print_ssa_value(operand)
            separator = ", "
        separator = " {"
        for name, definition in self.get_irdl_definition().properties.items():
            value = self.properties.get(name)
            if value is not None and value != definition.default_value:
                printer.print_string(f"{separator}{name} = ")
                self.PROPERTIES[name].print(printer, value)
                separator = ", "
        if separator == ", ":
            printer.print_string("}")
        printer.print_op_attributes(self.attributes, print_keyword=True)
        printer.print_string(" : " if self.results else " : ()")
        printer.print_list(self.result_types, printer.print_attribute)


def _parse_operand(parser: Parser) -> SSAValue | None:
    operand = parser.parse_optional_unresolved_operand()
    if operand is None:
        return None
    values = parser.ssa_values.get(operand.operand_name, ())
    if operand.index >= len(values):
        parser.raise_error(f"{operand.span.text} is used before it is defined", operand.span)
    return values[operand.index]


class TypedOp(AscendOp):
    """A pure op whose meaning is known. `infer` is its shape rule, and raises for a bad graph."""

    traits = traits_def(Pure())

    TAKES_BLOCKED: ClassVar[bool] = False

    def __init__(
        self, *operands: SSAValue | None, to: DType | Layout | Tensor | None = None, **values: Any
    ) -> None:
        """Build the op, with result types from its shape rule.

        `to` is what only the result's type says: a cast's dtype, a conversion's layout, or both.
        """
        present = [operand for operand in operands if operand is not None]
        dtype = tensor_of(present[0]).dtype
        if not isinstance(to, Tensor):
            to = Tensor(to if isinstance(to, DType) else dtype, None, _layout(to))
        Operation.__init__(self, operands=present, properties=self.encode(values))
        self._requested = to
        try:
            self.retype([result.type for result in self.infer_results(self.local_inputs())])
        except VerifyException:
            self.drop_all_references()
            raise
        finally:
            del self._requested

    @property
    def requested(self) -> Tensor:
        """The first result as declared, for a rule that reads its dtype or layout from there."""
        return getattr(self, "_requested", None) or tensor_of(self.results[0])

    def infer(self, *inputs: Any, **unused: Any) -> Tensor | list[Tensor]:
        raise NotImplementedError

    def local_inputs(self) -> list[Tensor]:
        """What the operands' types say, with the elements of those that are constants."""
        return [local_tensor(operand) for operand in self.operands]

    def infer_results(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        for tensor in inputs:
            check(tensor.dtype is not OPAQUE, "an operand is not a tensor of a modelled type")
            if tensor.layout.is_blocked and not self.TAKES_BLOCKED:
                raise VerifyException(f"needs a plain format, not {tensor.layout.format}")
        results = self.infer(*inputs)
        return results if isinstance(results, list) else [results]

    def verify_(self) -> None:
        declared = [tensor_of(result) for result in self.results]
        for tensor in declared:
            check(tensor.dtype is not OPAQUE, "a result is not a tensor of a modelled type")
        inferred = self.infer_results(self.local_inputs())
        check(len(inferred) == len(declared), "has the wrong number of results")
        for result, actual, expected in zip(self.results, declared, inferred):
            if not actual.may_be(expected):
                raise VerifyException(f"the result must be {expected}, not {result.type}")


def _layout(to: DType | Layout | None) -> Layout:
    return to if isinstance(to, Layout) else ND


def local_tensor(value: SSAValue) -> Tensor:
    tensor, owner = tensor_of(value), value.owner
    if tensor.dtype.is_float or not isinstance(owner, AscendOp):
        return tensor
    return Tensor(tensor.dtype, tensor.shape, tensor.layout, owner.known_elements())


_Op = TypeVar("_Op", bound=AscendOp)


def ascend_op(cls: type[_Op]) -> type[_Op]:
    """`irdl_op_definition`, with properties that read as Python values."""
    rule = cls.verify_
    cls = irdl_op_definition(cls)
    cls.verify_ = _verifier(cls.get_irdl_definition(), rule)
    cls.PROPERTIES = {
        name: next(kind for kind in KINDS if kind.constraint == definition.constr)
        for name, definition in cls.get_irdl_definition().properties.items()
    }
    for name, kind in cls.PROPERTIES.items():
        setattr(cls, name, _reader(name, kind))
    return cls


def _verifier(definition: OpDef, rule: Callable[[Any], None]) -> Callable[..., None]:
    """IRDL's check, then the op's rule.

    The former costs more, yet constrains no operand or result type here. So it is made once for
    each count of those and each set of properties, and after that only on the properties' values.
    """
    valid: set[tuple[object, ...]] = set()

    def verify_(self: Operation) -> None:
        parts = self.operands, self.results, self.regions, self.successors
        if (form := (*map(len, parts), *self.properties)) in valid:
            for name, value in self.properties.items():
                definition.properties[name].constr.verify(value, VerificationContext())
        else:
            definition.verify(self)
            valid.add(form)
        rule(self)

    return verify_


def _reader(name: str, kind: Kind) -> property:
    def read(op: Operation) -> object:
        attr = op.properties.get(name)
        return None if attr is None else kind.decode(attr)

    return property(read)


def check_float(x: Tensor, name: str = "x") -> None:
    if not x.dtype.is_float:
        raise VerifyException(f"{name} must hold floats, not {x.dtype}")


def check_number(x: Tensor, name: str = "x") -> None:
    check(x.dtype.kind != "bool", f"{name} must hold numbers, not i1")


def check_same_dtype(first: Tensor, *others: Tensor | None) -> None:
    for other in others:
        if other is not None and other.dtype is not first.dtype:
            raise VerifyException(f"operands mix {first.dtype} and {other.dtype}")


def check_index(x: Tensor, name: str) -> None:
    if x.dtype not in (I32, I64):
        raise VerifyException(f"{name} must hold i32 or i64, not {x.dtype}")


def check_index_list(x: Tensor, name: str) -> None:
    check_index(x, name)
    check(x.rank in (None, 0, 1), f"{name} must be a scalar or a list")


def check_one_element(x: Tensor, name: str) -> None:
    check(not isinstance(x.size, int) or x.size == 1, f"{name} must have one element")


def check_plain(layout: Layout) -> Layout:
    check(not layout.is_blocked, f"needs a plain format, not {layout.format}")
    return layout


def shape_of_rank(x: Tensor, rank: int, name: str) -> Shape:
    """x's shape, which must have the given rank."""
    check(x.rank in (None, rank), f"{name} must have rank {rank}, not {x.rank}")
    return unknown_shape(rank) if x.shape is None else x.shape

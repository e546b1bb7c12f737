"""What all ops share: one constructor, and a verifier made of the shape rule."""

from __future__ import annotations

from abc import ABCMeta
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self, TypeVar

from xdsl.dialects.builtin import UNKNOWN_LOC
from xdsl.ir import Attribute, Operation, OpResult, SSAValue, SSAValues, Use
from xdsl.irdl import (
    IRDLOperation,
    OptionalDef,
    VarIRConstruct,
    verify_variadic_size,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import is_side_effect_free
from xdsl.utils.exceptions import VerifyException

from ascend_dialect.dtypes import F32, I4, OPAQUE, DType
from ascend_dialect.errors import check
from ascend_dialect.formats import ND, Layout
from ascend_dialect.ir.dims import Dim
from ascend_dialect.ir.tensors import Tensor, tensor_of
from ascend_dialect.ops import syntax
from ascend_dialect.ops.operands import OPERAND_SEGMENTS, RESULT_SEGMENTS, Places, segments
from ascend_dialect.ops.properties import Kind
from ascend_dialect.ops.traits import Kernel, Role, has
from ascend_dialect.targets import TARGETS, Target

OPS: dict[str, type[AscendOp]] = {}
"""Every op of the dialect by its name, users' ops too."""

_T = TypeVar("_T")


class _OpClass(ABCMeta):
    """xDSL's ops are abstract classes, on which `isinstance` takes ten times as long. No op is
    registered as a virtual subclass, so the plain test gives the same answer."""

    __instancecheck__ = type.__instancecheck__
    __subclasscheck__ = type.__subclasscheck__


class AscendOp(IRDLOperation, metaclass=_OpClass):
    """An op of the dialect."""

    PROPERTIES: ClassVar[Mapping[str, Kind]] = {}
    PLACES: ClassVar[Places] = Places((), 0)
    ALWAYS_PURE: ClassVar[bool] = False

    # xDSL spells the same out in Python, which doubles the cost of a dictionary of ops.
    __eq__ = object.__eq__  # pyright: ignore[reportAssignmentType]
    __hash__ = object.__hash__

    @classmethod
    def encode(cls, values: Mapping[str, object]) -> dict[str, Attribute]:
        """Properties from Python values. None leaves one at its default."""
        for name in values.keys() - cls.get_irdl_definition().properties.keys():
            raise VerifyException(f"{cls.name} has no property '{name}'")
        encoded: dict[str, Attribute] = {}
        for name, value in values.items():
            if isinstance(value, Attribute):
                encoded[name] = value
            elif value is not None:
                try:
                    encoded[name] = cls.PROPERTIES[name].encode(value)
                except (TypeError, ValueError, AttributeError) as error:
                    message = f"the property '{name}' of {cls.name} cannot be {value!r}"
                    raise TypeError(message) from error
        return encoded

    def property_values(self) -> dict[str, Any]:
        """The properties as Python values, to build a similar op with."""
        return {name: getattr(self, name) for name in self.PROPERTIES}

    @property
    def is_pure(self) -> bool:
        """Whether the op may be removed, merged with an equal op, or run at compile time."""
        return self.ALWAYS_PURE or is_side_effect_free(self)

    @property
    def label(self) -> str:
        """What messages call this kind of op."""
        return self.name.removeprefix("ascend.").removeprefix("user.")

    @property
    def roles(self) -> Sequence[Role]:
        """The role of each of `operands`."""
        return self.PLACES.roles_in(self)

    def in_place(self, items: Sequence[_T]) -> Sequence[_T | None]:
        """`items`, one for each of `operands`, with None where an optional operand is absent."""
        return self.PLACES.filled(self, items)

    @classmethod
    def _segments(cls, operands: Sequence[object | None], results: int) -> dict[str, Attribute]:
        definition, found = cls.get_irdl_definition(), dict[str, Attribute]()
        present = [operand is not None for operand in operands]
        if OPERAND_SEGMENTS in definition.properties:
            found[OPERAND_SEGMENTS] = segments(present, len(definition.operands))
        elif present != sorted(present, reverse=True):
            raise VerifyException(f"{cls.name} needs its operand {present.index(False)}")
        if RESULT_SEGMENTS in definition.properties:
            found[RESULT_SEGMENTS] = segments([True] * results, len(definition.results))
        return found

    def infer_results(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        """What is known of the results, given what is known of `operands`."""
        return [tensor_of(result) for result in self.results]

    def compute(self, *arrays: Any, **unused: Any) -> Any:
        """The result, or a list of them. Arrays have their origin shapes; an absent one is None.

        A float result may be wider than its type: the executor rounds it, once.
        """
        raise NotImplementedError

    def compute_size(self, *sizes: Any, **unused: Any) -> Dim | None:
        """For an elementwise op on integers that may be symbols: the result, if it follows."""
        return None

    def indexed_operand(self) -> SSAValue:
        """What an INDEX operand points into."""
        return self.operands[0]

    def indexed_axes(self) -> Sequence[int] | None:
        """The axes of `indexed_operand` that an INDEX operand points into. None is any of them."""
        return None

    def magnified(self) -> Sequence[SSAValue]:
        """The operands whose small values give a large result, as a divisor's do."""
        return ()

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
        start, operands = parser.pos, syntax.parse_optional_operands(parser)
        properties = cls.encode(syntax.parse_properties(parser, cls.name, cls.PROPERTIES))
        attributes, types = syntax.parse_attributes(parser), syntax.parse_result_types(parser)
        try:
            properties |= cls._segments(operands, len(types))
        except VerifyException as error:
            parser.raise_error(str(error), start)
        return cls.create(
            operands=[operand for operand in operands if operand is not None],
            result_types=types,
            properties=properties,
            attributes=attributes,
        )

    def print(self, printer: Printer) -> None:
        syntax.print_operands(printer, self.in_place(self.operands))
        syntax.print_properties(printer, self, self.PROPERTIES)
        printer.print_op_attributes(self.attributes, print_keyword=True)
        syntax.print_result_types(printer, self.result_types)


class TypedOp(AscendOp):
    """An op whose meaning is known: `infer` is its shape rule, and `compute` its numpy function.

    `infer` takes a `Tensor` for each operand, or None for an absent one. It gives all results,
    optional ones too, and raises VerifyException for a bad graph.
    """

    TAKES_BLOCKED: ClassVar[bool] = False
    TAKES_I4: ClassVar[bool] = False
    OPTIONAL_RESULTS: ClassVar[int] = 0

    def __init__(
        self,
        *operands: SSAValue | None,
        to: DType | Layout | Tensor | None = None,
        result_count: Any = None,
        **values: Any,
    ) -> None:
        """Build the op, with result types from its shape rule.

        `to` is what only the result's type says: a cast's dtype, a conversion's layout, or both.
        Optional results come last, and are left out unless `result_count` includes them.
        """
        present = [operand for operand in operands if operand is not None]
        for operand in present:
            if not isinstance(operand, SSAValue):  # pyright: ignore[reportUnnecessaryIsInstance]
                raise TypeError(
                    f"an operand of {self.label} must be a value, such as build(op) or "
                    f"build.scalar(...) gives, and not of the type {type(operand).__name__}"
                )
        if not isinstance(to, Tensor):
            dtype = tensor_of(present[0]).dtype if present else F32
            layout = to if isinstance(to, Layout) else ND
            to = Tensor(to if isinstance(to, DType) else dtype, None, layout)
        if result_count is None and self.OPTIONAL_RESULTS:
            result_count = len(self.get_irdl_definition().results) - self.OPTIONAL_RESULTS
        properties = self.encode(values) | self._segments(operands, result_count or 0)
        Operation.__init__(self, operands=present, properties=properties, location=UNKNOWN_LOC)
        self._requested = to
        try:
            self._check_parts()
            results = self.infer_all(self.local_inputs())[:result_count]
            self.retype([result.type for result in results])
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
        return [local_tensor(operand) for operand in self.operands]

    @classmethod
    def targets(cls) -> tuple[Target, ...]:
        """The targets that have the op."""
        if not (kernels := cls.get_traits_of_type(Kernel)):
            return TARGETS
        return tuple(each for each in TARGETS if any(each in k.targets for k in kernels))

    def check_limits(self, target: Target, *inputs: Any, **unused: Any) -> None:
        """Raise VerifyException if the operands are beyond the limits of the target's kernel."""

    def why_no_kernel(self, target: Target, inputs: Sequence[Tensor]) -> str | None:
        """Why the target cannot run the op on these operands, by its `Kernel` traits."""
        if not has(self, Kernel):
            return None
        if not (dtypes := kernel_dtypes(self, target)):
            return f"{target} has no kernel for {self.label}"
        dtype = inputs[0].dtype if inputs else self.requested.dtype
        if dtype not in dtypes:
            return f"{target} has no kernel for {self.label} on {dtype}"
        try:
            self.check_limits(target, *self.in_place(inputs))
        except VerifyException as limit:
            return f"{target}'s kernel for {self.label} {limit}"
        return None

    def _check_parts(self) -> None:
        definition = self.get_irdl_definition()
        for name in definition.properties.keys() - self.properties.keys():
            is_optional = isinstance(definition.properties[name], OptionalDef)
            check(is_optional, f"needs the property {name}")
        if len(self.operands) != len(definition.operands) or len(definition.options):
            verify_variadic_size(self, definition, VarIRConstruct.OPERAND)

    def infer_results(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        results = self.infer_all(inputs)
        return results[: len(self.results)] if self.OPTIONAL_RESULTS else results

    def _models(self, tensor: Tensor) -> bool:
        return tensor.dtype is not OPAQUE and (tensor.dtype is not I4 or self.TAKES_I4)

    def infer_all(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        for tensor in inputs:
            check(self._models(tensor), "an operand is not a tensor of a modelled type")
            if tensor.layout.is_blocked and not self.TAKES_BLOCKED:
                raise VerifyException(f"needs a plain format, not {tensor.layout.format}")
        results = self.infer(*self.in_place(inputs))
        return results if isinstance(results, list) else [results]

    def _check_result_order(self) -> None:
        if (sizes := self.properties.get(RESULT_SEGMENTS)) is not None:
            first = segments([True] * len(self.results), len(self.get_irdl_definition().results))
            check(sizes == first, "may leave out only its last results")

    def verify_(self) -> None:
        declared = [tensor_of(result) for result in self.results]
        for tensor in declared:
            check(self._models(tensor), "a result is not a tensor of a modelled type")
        self._check_result_order()
        inferred = self.infer_results(self.local_inputs())
        check(len(inferred) == len(declared), "has the wrong number of results")
        for result, actual, expected in zip(self.results, declared, inferred):
            if not actual.may_be(expected):
                raise VerifyException(f"the result must be {expected}, not {result.type}")


def kernel_dtypes(op: Operation, target: Target) -> set[DType]:
    """The dtypes for which the target has a kernel, by the op's `Kernel` traits."""
    kernels = [each for each in op.get_traits_of_type(Kernel) if target in each.targets]
    return {dtype for each in kernels for dtype in each.dtypes}


def local_tensor(value: SSAValue) -> Tensor:
    """What the value's type says, with its elements if it is a small integer constant."""
    tensor, owner = tensor_of(value), value.owner
    if tensor.dtype.is_float or not isinstance(owner, AscendOp):
        return tensor
    return Tensor(tensor.dtype, tensor.shape, tensor.layout, owner.known_elements())


def roles_of(op: Operation) -> Sequence[Role]:
    """The role of each operand. Another dialect's op is taken to compute on them all."""
    return op.roles if isinstance(op, AscendOp) else [Role.DATA] * len(op.operands)


def role_of(use: Use) -> Role:
    op = use.operation
    return op.PLACES.role_at(op, use.index) if isinstance(op, AscendOp) else Role.DATA


def operands_in(op: Operation, *roles: Role) -> list[SSAValue]:
    return [x for x, role in zip(op.operands, roles_of(op)) if role in roles]


def data_operands(op: Operation) -> list[SSAValue]:
    """The operands whose elements the op computes on or moves, parameters among them."""
    return [x for x, role in zip(op.operands, roles_of(op)) if role.is_data]


def label_of(op: Operation) -> str:
    return op.label if isinstance(op, AscendOp) else op.name

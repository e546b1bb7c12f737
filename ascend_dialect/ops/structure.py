"""The ops that compute nothing of their own: constants, control edges, and what is not modelled."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Self, cast

from xdsl.dialects.builtin import DenseIntOrFPElementsAttr
from xdsl.ir import Attribute, Operation, SSAValue, Use
from xdsl.irdl import result_def, traits_def, var_result_def
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import EffectInstance, MemoryEffect

from ascend_dialect.dtypes import BOOL, DTYPES
from ascend_dialect.errors import check
from ascend_dialect.formats import ND, Layout
from ascend_dialect.ir.constants import (
    MAX_INLINE_ELEMENTS,
    BitsAttr,
    WeightAttr,
    array_source,
    contents_from,
    dtype_of_array,
    is_exact_as_text,
    print_dense,
    read_array,
    source_of,
)
from ascend_dialect.ir.packing import pack
from ascend_dialect.ir.tensors import Array, Tensor, stored_size, tensor_of
from ascend_dialect.ir.weights import Source
from ascend_dialect.ops import syntax
from ascend_dialect.ops.base import AscendOp, role_of
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.operands import operand, variadic_operand
from ascend_dialect.ops.properties import attribute, flag, optional_attribute, text
from ascend_dialect.ops.traits import (
    MovesData,
    NeedsNoKernel,
    Role,
)


def check_contents(contents: Attribute, type: Attribute) -> None:
    """The rules for a constant's value, and for an argument's default."""
    tensor = tensor_of(type)
    check(tensor.dtype in DTYPES, "a constant must be a tensor of a modelled type")
    check(tensor.static_shape is not None, "a constant needs a static shape")
    if isinstance(contents, DenseIntOrFPElementsAttr):
        same = contents.type is type or contents.type == type
        check(same, "the value's type is not the result's")
        size = len(contents.data.data)
    elif isinstance(contents, BitsAttr):
        size = len(contents.data)
    else:
        check(isinstance(contents, WeightAttr), "the value must be dense, bits or a weight")
        return
    check(size == stored_size(tensor), f"the value has {size} bytes, not {stored_size(tensor)}")


@ascend_op
class ConstOp(AscendOp):
    """A constant tensor."""

    name = "ascend.const"
    y = result_def()
    value = attribute()

    def __init__(self, source: Source, tensor: Tensor, key: str | None = None) -> None:
        value = contents_from(source, tensor, key)
        Operation.__init__(self, result_types=[tensor.type], properties={"value": value})

    @classmethod
    def create(cls, **parts: Any) -> Self:
        """A small literal from text gets the form that it would have from `contents_from`."""
        op = super().create(**parts)
        value = op.properties.get("value")
        if not isinstance(value, DenseIntOrFPElementsAttr) or len(value) > MAX_INLINE_ELEMENTS:
            return op
        if not is_exact_as_text(value) and op.result_types == (value.type,):
            op.properties["value"] = BitsAttr(value.data.data)
        return op

    @staticmethod
    def from_array(
        array: Array, layout: Layout = ND, keep: Callable[[Source], Source] = lambda source: source
    ) -> ConstOp:
        """The constant that holds `array`, given in its origin shape, in `layout`."""
        tensor = Tensor(dtype_of_array(array), array.shape, layout)
        return ConstOp(keep(array_source(pack(array, layout))), tensor)

    def source(self) -> Source:
        """The stored bytes."""
        return source_of(self.value, tensor_of(self.y))

    def array(self) -> Array:
        """The value, in its origin shape. The array may be read-only."""
        kept = getattr(self, "_small", None)
        if kept is not None and kept[0] is self.value and kept[1] is self.results:
            return kept[2]
        array = read_array(self.value, tensor_of(self.y))
        if array.size <= MAX_INLINE_ELEMENTS and not isinstance(self.value, WeightAttr):
            array.flags.writeable = False
            self._small = self.value, self.results, array
        return array

    def compute(self) -> Array:
        return self.array()

    def inline_values(self) -> tuple[Any, ...] | None:
        """The elements of a small constant, row-major, without numpy or any file."""
        value = self.value
        if getattr(self, "_unpacked", None) is not value:
            self._unpacked, self._values = value, self._unpack(value)
        return self._values

    def _unpack(self, value: Attribute) -> tuple[Any, ...] | None:
        tensor = tensor_of(self.y)
        if isinstance(value, WeightAttr) or tensor.layout.is_blocked or tensor.dtype not in DTYPES:
            return None
        source = source_of(value)
        count, rest = divmod(source.size, tensor.dtype.size)
        if rest or count != tensor.size or count > MAX_INLINE_ELEMENTS:
            return None
        data = source.read(0, source.size)
        if tensor.dtype is BOOL:
            return tuple(min(byte, 1) for byte in data)
        packer: Any = tensor.dtype.type
        return tuple(packer.unpack(data, count))

    def known_elements(self) -> tuple[int, ...] | None:
        return self.inline_values()

    def verify_(self) -> None:
        check_contents(self.value, self.y.type)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        attributes = syntax.parse_attributes(parser)
        value = parser.parse_attribute()
        if isinstance(value, DenseIntOrFPElementsAttr):
            type = value.type
        else:
            parser.parse_punctuation(":", " before the result type")
            type = parser.parse_type()
        return cls.create(result_types=[type], properties={"value": value}, attributes=attributes)

    def print(self, printer: Printer) -> None:
        printer.print_op_attributes(self.attributes, print_keyword=True)
        printer.print_string(" ")
        if isinstance(self.value, DenseIntOrFPElementsAttr):
            print_dense(printer, self.value)
        else:
            printer.print_attribute(self.value)
            printer.print_string(" : ")
            printer.print_attribute(self.y.type)


def const_of(value: SSAValue) -> ConstOp | None:
    owner = value.owner
    return owner if isinstance(owner, ConstOp) else None


@ascend_op
class DependOp(AscendOp):
    """x, once every `after` value is computed: GE's control edge."""

    name = "ascend.depend"
    x = operand()
    after = variadic_operand(Role.ORDERING)
    y = result_def()
    traits = traits_def(MovesData(), NeedsNoKernel())

    def __init__(self, x: SSAValue, *after: SSAValue) -> None:
        Operation.__init__(self, operands=[x, *after], result_types=[x.type])

    def verify_(self) -> None:
        check(self.y.type == self.x.type, "the result must have x's type")
        for value in self.operands:
            tensor_of(value)

    def infer_results(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        # Without the elements: a pass that used them instead would lose the ordering.
        return [inputs[0]._replace(elements=None)]

    def compute(self, x: Any, *after: Any) -> Any:
        return x


def is_ordering(use: Use) -> bool:
    """Whether a use only waits for the value, without reading it."""
    return role_of(use) is Role.ORDERING


class _EffectsUnlessPure(MemoryEffect):
    @classmethod
    def get_effects(cls, op: Operation) -> frozenset[EffectInstance] | None:
        return frozenset() if cast(OpaqueOp, op).pure else None


@ascend_op
class OpaqueOp(AscendOp):
    """An op that is not modelled, with all that its front end needs to write it back."""

    name = "ascend.opaque"
    inputs = variadic_operand()
    outputs = var_result_def()
    op_type = text()
    domain = text("")
    pure = flag(False)
    payload = optional_attribute()
    traits = traits_def(_EffectsUnlessPure())

    def __init__(
        self, inputs: Sequence[SSAValue], result_types: Sequence[Attribute], **values: Any
    ) -> None:
        properties = self.encode(values)
        Operation.__init__(self, operands=inputs, result_types=result_types, properties=properties)

    @property
    def label(self) -> str:
        return self.op_type

    def verify_(self) -> None:
        for value in (*self.operands, *self.results):
            tensor_of(value)  # It checks storage against origin.

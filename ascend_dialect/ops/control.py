"""Control flow: ops whose regions run zero, one or many times, and may use values from outside."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.irdl import region_def, traits_def, var_result_def
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import IsTerminator, RecursiveMemoryEffect
from xdsl.utils.exceptions import VerifyException

from ascend_dialect.dtypes import BOOL, I64, OPAQUE, DType
from ascend_dialect.errors import check
from ascend_dialect.formats import ND
from ascend_dialect.ir.dims import Dim, is_size, symbol
from ascend_dialect.ir.regions import blocks_of, yielded
from ascend_dialect.ir.tensors import Array, Tensor, tensor_of
from ascend_dialect.ops import syntax
from ascend_dialect.ops.base import AscendOp, local_tensor
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.operands import operand, variadic_operand
from ascend_dialect.ops.traits import NeedsNoKernel, Role

Known: TypeAlias = Callable[[SSAValue], Tensor]
"""Gives what is known of a value."""

RegionRunner: TypeAlias = Callable[..., list[Any]]
"""Runs a region on its arguments, and gives what it yields."""

UNBOUNDED = 2**63 - 1
"""The trip count of a loop that only its condition ends."""


def either(a: Tensor, b: Tensor) -> Tensor:
    """What is known of a value that is `a` or `b`."""
    if a.shape is None or b.shape is None or len(a.shape) != len(b.shape):
        return a.with_shape(None)
    joined = a.with_shape(i if i == j else symbol() for i, j in zip(a.shape, b.shape))
    if a.shape != b.shape or a.elements is None or b.elements is None:
        return joined
    return joined._replace(
        elements=tuple(i if i == j else None for i, j in zip(a.elements, b.elements))
    )


def truth_of(cond: Tensor) -> bool | None:
    """A condition's value, if that is known."""
    values = cond.ints
    return bool(values[0]) if values is not None and len(values) == 1 else None


def _check_one(value: SSAValue, dtype: DType, what: str) -> None:
    tensor = tensor_of(value)
    is_one = all(dim == 1 or not isinstance(dim, int) for dim in tensor.shape or ())
    check(tensor.dtype is dtype and is_one, f"{what} must be one {dtype}, not {value.type}")


def _check_fits(value: SSAValue, place: SSAValue, what: str) -> None:
    check(tensor_of(place).dtype is not OPAQUE, f"{what} is not a tensor of a modelled type")
    if not tensor_of(value).may_be(tensor_of(place)):
        raise VerifyException(f"{what} is {place.type}, and gets {value.type}")


def _the_one(array: Array, what: str) -> Any:
    if array.size != 1:
        raise ValueError(f"{what} has {array.size} elements, not one")
    return array.item()


@ascend_op
class YieldOp(AscendOp):
    """The end of a region, with the values that it gives."""

    name = "ascend.yield"
    values = variadic_operand()
    traits = traits_def(IsTerminator(), NeedsNoKernel())

    def __init__(self, *values: SSAValue) -> None:
        Operation.__init__(self, operands=values)

    @property
    def is_pure(self) -> bool:
        """It has no effects, but its region cannot do without it."""
        return False

    def verify_(self) -> None:
        check(isinstance(self.parent_op(), RegionOp), "must end a region of an if or a loop")

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        operands, attributes = syntax.parse_operands(parser), syntax.parse_attributes(parser)
        return cls.create(operands=operands, attributes=attributes)

    def print(self, printer: Printer) -> None:
        syntax.print_operands(printer, self.values)
        printer.print_op_attributes(self.attributes, print_keyword=True)


class RegionOp(AscendOp):
    """An op with regions of one block each. It is pure if all ops in them are.

    %y = ascend.name %operand, ... attributes {...} : result types (%argument: type, ...) {...}

    `compute` takes a `RegionRunner` for each region after the operands.
    """

    def __init__(
        self,
        operands: Sequence[SSAValue],
        blocks: Sequence[Block],
        result_types: Sequence[Attribute] | None = None,
    ) -> None:
        Operation.__init__(self, operands=operands, regions=[Region(block) for block in blocks])
        if result_types is None:
            result_types = [tensor.type for tensor in self.infer_from(local_tensor)]
        self.retype(result_types)

    def infer_from(self, known: Known) -> list[Tensor]:
        """The shape rule: the results, from the operands, the arguments and what is yielded."""
        raise NotImplementedError

    def flows(self) -> Sequence[tuple[SSAValue, SSAValue]]:
        """Pairs of a value, and an argument or a result of the op that it may become."""
        raise NotImplementedError

    def _check_blocks(self) -> None:
        for region in self.regions:
            has_end = len(region.blocks) == 1 and isinstance(region.block.last_op, YieldOp)
            check(has_end, "a region must be one block that ends in ascend.yield")

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        operands, attributes = syntax.parse_operands(parser), syntax.parse_attributes(parser)
        types = syntax.parse_result_types(parser)
        regions: list[Region] = []
        for _ in cls.get_irdl_definition().regions:
            if regions:
                parser.parse_keyword("else")
            arguments = parser.parse_optional_comma_separated_list(
                parser.Delimiter.PAREN, parser.parse_argument
            )
            regions.append(parser.parse_region(arguments))
        return cls.create(
            operands=operands, result_types=types, attributes=attributes, regions=regions
        )

    def print(self, printer: Printer) -> None:
        super().print(printer)
        for index, block in enumerate(blocks_of(self)):
            printer.print_string(" else " if index else " ")
            if block.args:
                with printer.in_parens():
                    printer.print_list(block.args, printer.print_block_argument)
                printer.print_string(" ")
            printer.print_region(self.regions[index], print_entry_block_args=False)


@ascend_op
class IfOp(RegionOp):
    """What the first region yields if `cond` is true, and else what the second does."""

    name = "ascend.if"
    cond = operand()
    outputs = var_result_def()
    then_branch = region_def()
    else_branch = region_def()
    traits = traits_def(RecursiveMemoryEffect(), NeedsNoKernel())

    def taken(self, known: Known) -> Block | None:
        """The branch that runs, if the condition is known."""
        truth = truth_of(known(self.cond))
        return None if truth is None else self.regions[0 if truth else 1].block

    def infer_from(self, known: Known) -> list[Tensor]:
        return [either(known(a), known(b)) for a, b in zip(*map(yielded, blocks_of(self)))]

    def flows(self) -> Sequence[tuple[SSAValue, SSAValue]]:
        return [pair for block in blocks_of(self) for pair in zip(yielded(block), self.outputs)]

    def verify_(self) -> None:
        self._check_blocks()
        _check_one(self.cond, BOOL, "the condition")
        for block in blocks_of(self):
            check(not block.args, "a branch takes no arguments")
            check(len(yielded(block)) == len(self.outputs), "a branch must yield each result")
        for value, result in self.flows():
            _check_fits(value, result, "a result")

    def compute(
        self, cond: Array, then_branch: RegionRunner, else_branch: RegionRunner
    ) -> list[Any]:
        return then_branch() if _the_one(cond, "the condition") else else_branch()


class Carried(NamedTuple):
    """A value that each trip of a loop hands to the next."""

    initial: SSAValue
    argument: SSAValue
    next: SSAValue


@ascend_op
class LoopOp(RegionOp):
    """Runs its body at most `trip_count` times, while the condition holds.

    The body takes the trip's number, the condition and the carried values. It yields the next
    condition, the next carried values and then the scanned values. The results are the last
    carried values, and then each scanned value of all trips, stacked on a new first axis.
    """

    name = "ascend.loop"
    trip_count = operand(Role.SIZES)
    cond = operand()
    initial = variadic_operand()
    outputs = var_result_def()
    body = region_def()
    traits = traits_def(RecursiveMemoryEffect(), NeedsNoKernel())

    @property
    def carried(self) -> list[Carried]:
        """The condition first, and then those that become results."""
        block = self.body.block
        return list(map(Carried, self.operands[1:], block.args[1:], yielded(block)))

    @property
    def scanned(self) -> Sequence[SSAValue]:
        return yielded(self.body.block)[1 + len(self.initial) :]

    def ignores_condition(self, known: Known) -> bool:
        """Whether the condition is true throughout."""
        first, argument, following = self.carried[0]
        stays = following is argument or truth_of(known(following))
        return bool(stays and truth_of(known(first)))

    def _trips(self, known: Known) -> Dim:
        count = (known(self.trip_count).elements or (None,))[0]
        if count is None or count == UNBOUNDED or not is_size(count):
            return symbol()
        return count if self.ignores_condition(known) else symbol()

    def infer_from(self, known: Known) -> list[Tensor]:
        finals = [
            either(either(known(first), known(argument)), known(following))._replace(elements=None)
            for first, argument, following in self.carried[1:]
        ]
        trips = self._trips(known)

        # With no trip, only the type tells the shape of a scanned value.
        rows = map(known if isinstance(trips, int) and trips else tensor_of, self.scanned)
        return [*finals, *(_stacked(row, trips) for row in rows)]

    def flows(self) -> Sequence[tuple[SSAValue, SSAValue]]:
        pairs = [(x, each.argument) for each in self.carried for x in (each.initial, each.next)]
        ends = [*zip(self.initial, self.outputs), *zip(yielded(self.body.block)[1:], self.outputs)]
        return pairs + ends

    def verify_(self) -> None:
        self._check_blocks()
        block, count = self.body.block, len(self.initial)
        check(len(block.args) == 2 + count, "the body must take an argument for each operand")
        is_complete = count <= len(self.outputs) == len(yielded(block)) - 1
        check(is_complete, "the body must yield a condition, and a value for each result")
        for value in (self.trip_count, block.args[0]):
            _check_one(value, I64, "a count of trips")
        for value in self.carried[0]:
            _check_one(value, BOOL, "the condition")
        for (first, argument, following), result in zip(self.carried[1:], self.outputs):
            for value in (first, following):
                _check_fits(value, argument, "a carried value")
                _check_fits(value, result, "a result")
        for value, result in zip(self.scanned, self.outputs[count:]):
            row = tensor_of(value)
            is_plain = row.dtype is not OPAQUE and row.layout == ND
            check(is_plain, "a scanned value must be a tensor in the format ND")
            if not tensor_of(result).may_be(stacked := _stacked(row, symbol())):
                raise VerifyException(f"the result must be {stacked}, not {result.type}")

    def compute(self, trip_count: Array, cond: Array, *rest: Any) -> list[Any]:
        *carried, body = rest
        count, limit = len(carried), _the_one(trip_count, "the trip count")
        rows: list[list[Array]] = [[] for _ in self.scanned]
        shapes = [(1,) * (tensor_of(value).rank or 0) for value in self.body.block.args[:2]]
        trip = 0
        while trip < limit and _the_one(cond, "the condition"):
            number = np.full(shapes[0], trip, np.int64)
            cond, *values = body(number, cond.reshape(shapes[1]), *carried)
            carried, trip = values[:count], trip + 1
            for row, value in zip(rows, values[count:]):
                row.append(value)
        if not trip:
            return [*carried, *map(empty_stack, self.scanned, self.outputs[count:])]
        return [*carried, *map(np.stack, rows)]


def _stacked(row: Tensor, trips: Dim) -> Tensor:
    return row.with_shape(None if row.shape is None else (trips, *row.shape))


def empty_stack(scanned: SSAValue, result: SSAValue) -> Array:
    """The stack of no trips. A size that no type states is 0."""
    tensors = _stacked(tensor_of(scanned), 0), tensor_of(result)
    shapes = [each.shape for each in tensors if each.shape is not None] or [(0,)]
    sizes = [max(dim if isinstance(dim, int) else 0 for dim in dims) for dims in zip(*shapes)]
    return np.zeros([0, *sizes[1:]], tensors[0].dtype.numpy)

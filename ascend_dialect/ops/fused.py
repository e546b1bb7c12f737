"""Fused ops. One body in terms of other ops gives the shape, the numbers and every spelling."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple

import numpy as np
from xdsl.ir import Attribute, Block, Operation, SSAValue
from xdsl.irdl import traits_def
from xdsl.traits import is_side_effect_free

from ascend_dialect.analysis.facts import Facts
from ascend_dialect.dtypes import DTYPES, F32, I64, DType
from ascend_dialect.errors import AscendError
from ascend_dialect.formats import ND, plain
from ascend_dialect.ir.builder import OpBuilder
from ascend_dialect.ir.constants import dtype_of_array
from ascend_dialect.ir.tensors import Array, Tensor, layout_of, tensor_of
from ascend_dialect.ops.base import OPS, TypedOp, label_of
from ascend_dialect.ops.structure import const_of
from ascend_dialect.ops.traits import Elementwise, Kernel, has
from ascend_dialect.reference.arithmetic import cast, wide
from ascend_dialect.reference.execute import Schedule, describe, run_op

COMPOSITE = Kernel(dtypes=DTYPES)
"""The trait of an op that needs no kernel of its own, since every target runs its expansion."""


def built_in(name: str) -> type | None:
    return OPS.get(f"ascend.{name}")


class Body(OpBuilder):
    """Builds an expansion. `b.mul(x, 0.5)` adds an `ascend.mul`, and so for every op.

    A number is a scalar of the first operand's dtype. As an axis, size or index, a number or a
    list is an i64 constant. An op with several results gives a tuple.
    """

    def __init__(self, facts: Facts, find: Callable[[str], type | None] = built_in) -> None:
        super().__init__(facts)
        self._find = find
        self.ops: list[Operation] = []

    def insert(self, op: Operation) -> None:
        self.ops.append(op)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if (kind := self._find(name)) is None:
            raise AttributeError(f"there is no op ascend.{name}")
        return self._adder(kind)

    def _adder(self, kind: Any) -> Callable[..., Any]:
        def add(*operands: Any, **properties: Any) -> Any:
            roles = kind.PLACES.roles + kind.PLACES.roles[-1:] * len(operands)
            data = (
                x for x, role in zip(operands, roles) if isinstance(x, SSAValue) if role.is_data
            )
            dtypes = [dtype for x in data if (dtype := tensor_of(x).dtype).kind != "bool"] or [F32]
            values = (
                self._operand(x, dtypes[0] if role.is_data else I64)
                for x, role in zip(operands, roles)
            )
            self(op := kind(*values, **properties))
            return op.results[0] if len(op.results) == 1 else tuple(op.results)

        return add

    def _operand(self, x: Any, dtype: DType) -> SSAValue | None:
        if x is None or isinstance(x, SSAValue):
            return x
        with np.errstate(over="ignore", invalid="ignore"):
            array = np.array(x).astype(dtype.numpy)
        if not dtype.is_float and not np.array_equal(array, x):
            raise AscendError(f"an expansion uses {x}, which {dtype} cannot hold")
        return self.const(array)

    def cast(self, x: SSAValue, to: DType) -> SSAValue:
        """x in the dtype `to`, with no op if it has it already or is constant."""
        if tensor_of(x).dtype is to:
            return x
        if const := const_of(x):
            return self.const(cast(const.array(), to), layout_of(x))
        return self._adder(built_in("cast"))(x, to=to)

    def widen(self, x: SSAValue) -> SSAValue:
        """A float in 32 bits or more. An integer stays as it is."""
        dtype = tensor_of(x).dtype
        return self.cast(x, F32) if dtype.is_float and dtype.size < 4 else x

    def extent(self, x: SSAValue, axis: int) -> SSAValue:
        """The size of one of x's axes, as an i64 scalar. It is a constant if it is known."""
        shape = self.tensor(x).shape
        if shape and isinstance(size := shape[axis], int):
            return self.scalar(size, I64)
        sizes = self._adder(built_in("shape"))(x, to=I64)
        return self._adder(built_in("gather_v2"))(sizes, axis, 0)

    def permuted(self, x: SSAValue, perm: Iterable[int]) -> SSAValue:
        """x transposed, with no op if the axes keep their order."""
        perm = list(perm)
        return x if perm == sorted(perm) else self._adder(built_in("transpose"))(x, perm)

    def is_all(self, x: SSAValue, number: float) -> bool:
        """Whether x is a constant that holds nothing but `number`."""
        const = const_of(x)
        return const is not None and bool(np.all(const.array() == number))

    def discard(self) -> None:
        for op in self.ops:
            self.tensor.forget(op)
            op.drop_all_references()


class Expansion(NamedTuple):
    """Ops that are in no block yet. Insert them, or discard the body."""

    body: Body
    results: Sequence[SSAValue]


class Program(NamedTuple):
    """An expansion that is ready to run. Its ops are shared, and must not be changed."""

    arguments: Sequence[SSAValue]
    expansion: Expansion
    schedule: Schedule


class FusedOp(TypedOp):
    """An op that `expand` defines. It runs on no target but those that its `Kernel` traits list.

    Its numbers are those of the expansion, in which each op rounds. An `infer` of its own adds the
    rules that its operands must meet.
    """

    traits = traits_def(Kernel(targets=()))
    ROUNDS_ONCE: ClassVar[bool] = False
    """Whether the expansion runs on floats of at least 32 bits, so that only the result rounds."""

    def expand(self, b: Body, *operands: Any, **unused: Any) -> SSAValue | Sequence[SSAValue]:
        raise NotImplementedError

    def op_named(self, name: str) -> type | None:
        """The op that `b.name` adds in this op's expansion."""
        return built_in(name)

    def expansion(self, facts: Facts, operands: Sequence[SSAValue] | None = None) -> Expansion:
        """The ops that compute this one from `operands`, by default its own."""
        body = Body(facts, self.op_named)
        try:
            y = self.expand(body, *self.in_place(self.operands if operands is None else operands))
        except BaseException:
            body.discard()
            raise
        return Expansion(body, [y] if isinstance(y, SSAValue) else y)

    def on_arguments(self, inputs: Sequence[Tensor]) -> tuple[Sequence[SSAValue], Expansion]:
        """Stand-ins for operands of which only `inputs` is known, and the expansion on them."""
        arguments, facts = Block(arg_types=[x.type for x in inputs]).args, Facts()
        for argument, x in zip(arguments, inputs):
            facts.record(argument, x)
        return arguments, self.expansion(facts, arguments)

    def infer(self, *inputs: Any, **unused: Any) -> Tensor | list[Tensor]:
        body, results = self.on_arguments([x for x in inputs if x is not None])[1]
        for op in body.ops if self.ALWAYS_PURE else ():
            if not is_side_effect_free(op):  # Or else it would be merged, folded or removed.
                raise AscendError(
                    f"{self.label} expands to {label_of(op)}, which has effects, "
                    "so it needs a trait such as Random() too"
                )
        return [body.tensor(y) for y in results]

    def program(self, present: Sequence[Array]) -> Program:
        """`on_arguments` for these arrays."""
        inputs: list[Tensor] = []
        for array, value in zip(present, self.operands):
            layout = ND if has(self, Elementwise) else plain(layout_of(value).origin)
            inputs.append(describe(array, Tensor(dtype_of_array(array), None, layout)))
        form = tuple(self.properties.items()), tuple(self.result_types), tuple(inputs)
        return _program(type(self), *form)

    def compute(self, *arrays: Any, **unused: Any) -> Any:
        present = [wide(x) if self.ROUNDS_ONCE else x for x in arrays if x is not None]
        arguments, _, schedule = self.program(present)
        ys: list[Array] = schedule.run(dict(zip(arguments, present)), run_op)
        return ys[0] if len(ys) == 1 else ys


@lru_cache(maxsize=256)  # A model repeats its layers, and building costs more than a small run.
def _program(
    kind: type[FusedOp],
    properties: tuple[tuple[str, Attribute], ...],
    result_types: tuple[Attribute, ...],
    inputs: tuple[Tensor, ...],
) -> Program:
    operands = Block(arg_types=[x.type for x in inputs]).args
    op = kind.create(operands=operands, result_types=result_types, properties=dict(properties))
    arguments, expansion = op.on_arguments(inputs)
    return Program(arguments, expansion, Schedule(expansion.body.ops, expansion.results))

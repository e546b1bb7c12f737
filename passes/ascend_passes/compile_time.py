"""The values that are known at compile time, and their conversion there."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from ascend_dialect import ops
from ascend_dialect.analysis.facts import Facts
from ascend_dialect.dtypes import DType
from ascend_dialect.formats import Layout, permutation
from ascend_dialect.ir.builder import OpBuilder
from ascend_dialect.ir.constants import WeightAttr, array_source, read_array
from ascend_dialect.ir.packing import pack
from ascend_dialect.ir.regions import block_of
from ascend_dialect.ir.tensors import Array, Tensor, layout_of, stored_size, tensor_of
from ascend_dialect.ir.weights import Source
from ascend_dialect.ops.structure import const_of
from ascend_dialect.ops.traits import Quantizes, has
from ascend_dialect.reference.arithmetic import cast
from ascend_dialect.reference.execute import run_op

_MAX_COMPUTED_BYTES = 1 << 30


class Weights:
    """Constants, what is computed from them alone, and either of these behind a `depend`."""

    def __init__(self, graph: Iterable[Operation]) -> None:
        self.ops: set[Operation] = set()
        self._under: dict[SSAValue, SSAValue] = {}
        self._computed: dict[SSAValue, ops.ConstOp] = {}
        for op in graph:
            if isinstance(op, ops.DependOp) and op.x in self:
                self._under[op.y] = self._under.get(op.x, op.x)
                self.ops.add(op)
            elif isinstance(op, ops.ConstOp) or self._can_fold(op):
                self.ops.add(op)

    def __contains__(self, value: SSAValue) -> bool:
        return value.owner in self.ops

    def _can_fold(self, op: Operation) -> bool:
        return (
            isinstance(op, ops.TypedOp)
            and op.is_pure
            and not has(op, Quantizes)
            and all(x in self and x not in self._under for x in op.operands)
            and all(
                y.static_shape is not None and stored_size(y) <= _MAX_COMPUTED_BYTES
                for y in map(tensor_of, op.results)
            )
        )

    def constant(self, value: SSAValue) -> ops.ConstOp:
        """A `const` with the contents of `value`. It is computed on first demand."""

        def found(value: SSAValue) -> ops.ConstOp | None:
            return const_of(value) or self._computed.get(value)

        value = self._under.get(value, value)
        pending = [value]
        while (const := found(value)) is None:
            op = pending[-1].owner
            assert isinstance(op, Operation)
            if missing := [x for x in op.operands if found(x) is None]:
                pending += missing
            elif found(pending.pop()) is None:
                arrays = [x.array() for x in map(found, op.operands) if x is not None]
                for y, array in zip(op.results, run_op(op, arrays)):
                    self._computed[y] = ops.ConstOp.from_array(array, layout_of(y))
        return const

    def converted(
        self,
        value: SSAValue,
        build: OpBuilder,
        dtype: DType,
        layout: Layout,
        shape: tuple[int, ...] | None = None,
    ) -> SSAValue:
        """Add `value` in this form, broadcast to `shape`, under its name and its control edges.

        A large one is converted when its bytes are read, and not kept.
        """
        const = self.constant(value)
        old = tensor_of(const.y)
        assert old.shape is not None
        order = tuple(range(len(old.shape)))
        axes = old.layout.axes(len(order)), layout.axes(len(order))
        if shape is None and axes[0] != axes[1]:
            order = permutation(*axes)
        tensor = Tensor(dtype, shape or tuple(old.shape[i] for i in order), layout)
        key = const.value.data.key if isinstance(const.value, WeightAttr) else None
        const = ops.ConstOp(_Converted(const.value, old, order, tensor), tensor, key)
        new, owner, after = build(const), value.owner, list[SSAValue]()
        while isinstance(owner, ops.DependOp):
            after += owner.after
            owner = owner.x.owner
        if isinstance(owner, Operation):
            const.location, new.name_hint = owner.location, owner.results[0].name_hint
        return build(ops.DependOp(new, *after)) if after else new


class Inserter(OpBuilder):
    """Adds ops that convert `x` for `user`, under its name.

    They go in the block that defines `x`, where all users share them and no loop repeats them.
    """

    def __init__(self, user: Operation, x: SSAValue) -> None:
        super().__init__(Facts())
        self.user = user
        block = block_of(x)
        self.place = (block and block.find_ancestor_op_in_block(user)) or user

    def insert(self, op: Operation) -> None:
        Rewriter.insert_op(op, InsertPoint.before(self.place))

    def __call__(self, op: Operation) -> SSAValue:
        op.location = self.user.location
        self.insert(op)
        return op.results[0]


@dataclass(frozen=True, eq=False)
class _Converted:
    contents: Attribute
    old: Tensor
    order: tuple[int, ...]
    new: Tensor

    @property
    def size(self) -> int:
        return stored_size(self.new)

    def read(self, start: int, stop: int) -> bytes | memoryview:
        return _convert(self).read(start, stop)


@lru_cache(maxsize=1)  # A writer reads one weight at a time, in chunks.
def _convert(weight: _Converted) -> Source:
    new = weight.new
    with np.errstate(over="ignore"):
        array: Array = cast(read_array(weight.contents, weight.old), new.dtype)
    array = np.broadcast_to(array.transpose(weight.order), new.static_shape or ())
    return array_source(pack(array, new.layout))

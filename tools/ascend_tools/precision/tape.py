"""One run of a function, recorded so that it can be walked backwards."""

from __future__ import annotations

import weakref
from collections.abc import Sequence
from typing import IO, Any, NamedTuple

import numpy as np
from xdsl.ir import Operation

from ascend_dialect import ops
from ascend_dialect.ops.control import RegionRunner
from ascend_dialect.ops.structure import const_of
from ascend_dialect.reference.execute import Step, operands_read
from ascend_tools.numerics.compare import float_dtype

MAX_HELD_BYTES = 1 << 30
"""Arrays beyond these go to a temporary file."""


class Slot:
    """An array of the run. Arrays pass through regions unchanged, and so keep their slots."""

    def __init__(self, array: Any, is_rounded: bool) -> None:
        self.array = array
        self.is_rounded = is_rounded
        """Whether it is a float, or was computed from one."""


class Entry(NamedTuple):
    op: Operation
    operands: Sequence[Slot | ops.ConstOp]
    """A constant is read again when it is needed. For a loop, these are the rows of one result."""
    results: Sequence[Slot]


class Tape:
    def __init__(self, run: Step, spill: IO[bytes]) -> None:
        self.run, self.spill = run, spill
        self.entries: list[Entry] = []
        self._slots: dict[int, tuple[weakref.ref[Any], Slot]] = {}
        self._held = 0

    def _stored(self, array: Any) -> Any:
        if not isinstance(array, np.ndarray) or array.nbytes < 1 << 20 or array.dtype.hasobject:
            return array
        self._held += array.nbytes
        if self._held <= MAX_HELD_BYTES:
            return array
        offset = self.spill.seek(0, 2)
        self.spill.write(np.ascontiguousarray(array).view(np.uint8).data)
        self.spill.flush()
        return np.asarray(np.memmap(self.spill, array.dtype, "r", offset, array.shape))

    def _new(self, array: Any, is_rounded: bool) -> Slot:
        slot = Slot(self._stored(array), is_rounded or bool(float_dtype(array)))
        if isinstance(array, np.ndarray):
            self._slots[id(array)] = weakref.ref(array), slot
        return slot

    def slot_of(self, array: Any) -> Slot:
        reference, slot = self._slots.get(id(array), (None, None))
        return slot if slot and reference and reference() is array else self._new(array, False)

    def step(self, op: Operation, operands: Sequence[Any]) -> list[Any]:
        if isinstance(op, ops.LoopOp):
            return self._loop(op, operands)
        results = list(self.run(op, operands))
        if not op.regions:
            pairs = zip(operands_read(op), operands)
            slots = [const_of(value) or self.slot_of(x) for value, x in pairs]
            reads_floats = any(isinstance(each, Slot) and each.is_rounded for each in slots)
            is_rounded = reads_floats and not isinstance(op, ops.ShapeOp | ops.SizeOp)
            # A view is another object, and so has its own slot if the op hands its operand on.
            results = [y.view() if isinstance(y, np.ndarray) else y for y in results]
            self.entries.append(Entry(op, slots, [self._new(y, is_rounded) for y in results]))
        return results

    def _loop(self, op: ops.LoopOp, operands: Sequence[Any]) -> list[Any]:
        body: RegionRunner = operands[-1]
        count, trips = len(op.initial), list[list[Slot]]()

        def trip(*arrays: Any) -> list[Any]:
            trips.append([*map(self.slot_of, (ys := body(*arrays))[1 + count :])])
            return ys

        results = list(self.run(op, [*operands[:-1], trip]))
        for stack, rows in zip(results[count:], zip(*trips)):
            self.entries.append(Entry(op, rows, [self._new(stack, True)]))
        return results

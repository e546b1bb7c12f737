"""The ops of xDSL's own dialects that run here: `scf.if`, `scf.for` and `arith.constant`.

A scalar such as an `index` is held as an array of rank 0.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from xdsl.dialects.builtin import DenseIntOrFPElementsAttr, FloatAttr, IndexType, IntegerAttr
from xdsl.ir import Operation, SSAValue

from ascend_dialect.dtypes import I64, OPAQUE, dtype_of
from ascend_dialect.errors import check
from ascend_dialect.ir.constants import read_array
from ascend_dialect.ir.regions import blocks_of, yielded
from ascend_dialect.ir.tensors import Tensor, tensor_of


def held_as(value: SSAValue) -> Tensor:
    """The array that holds a value while a graph runs."""
    scalar = I64 if isinstance(value.type, IndexType) else dtype_of(value.type)
    return tensor_of(value) if scalar is OPAQUE else Tensor(scalar, ())


def _constant(op: Operation) -> list[Any]:
    value, tensor = op.properties["value"], held_as(op.results[0])
    check(tensor.dtype is not OPAQUE, "its type is not modelled")
    if isinstance(value, IntegerAttr | FloatAttr):
        return [np.array(value.value.data).astype(tensor.dtype.numpy)]
    check(isinstance(value, DenseIntOrFPElementsAttr), "its value is not a literal")
    return [read_array(value, tensor)]


def _if(op: Operation, condition: Any, *branches: Callable[[], list[Any]]) -> list[Any]:
    return branches[0 if condition else 1]()


def _for(op: Operation, start: Any, stop: Any, step: Any, *rest: Any) -> list[Any]:
    *carried, body = rest
    check(step > 0, "the step must be positive")
    for index in range(int(start), int(stop), int(step)):
        carried = body(np.array(index, start.dtype), *carried)
    return carried


FUNCTIONS: dict[str, Callable[..., list[Any]]] = {
    "arith.constant": _constant,
    "scf.for": _for,
    "scf.if": _if,
}
"""Each takes the op, its operands, and a function for each of its regions."""


def flows(op: Operation) -> Sequence[tuple[SSAValue, SSAValue]]:
    """Pairs of a value, and an argument or a result of `op` that it may become."""
    pairs: list[tuple[SSAValue, SSAValue]] = []
    for block in blocks_of(op) if op.name in FUNCTIONS else ():
        sources = [yielded(block), op.operands[3:]] if op.name == "scf.for" else [yielded(block)]
        for values in sources:
            pairs += [*zip(values, op.results), *zip(values, block.args[1:])]
    return pairs

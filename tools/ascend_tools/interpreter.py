"""The ops' numpy functions, for xDSL's interpreter."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from xdsl.interpreter import (
    Interpreter,
    InterpreterFunctions,
    OpImpl,
    ReturnedValues,
    impl,
    impl_terminator,
    register_impls,
)
from xdsl.ir import Operation, Region

from ascend_dialect.ir.packing import pack, unpack
from ascend_dialect.ir.regions import yielded
from ascend_dialect.ir.tensors import layout_of, tensor_of
from ascend_dialect.ops import YieldOp
from ascend_dialect.ops.base import OPS
from ascend_dialect.reference.execute import Evaluator, check_value, run_op


def _run_region(interpreter: Interpreter, region: Region, *arrays: Any) -> list[Any]:
    stored = tuple(pack(x, layout_of(value)) for x, value in zip(arrays, region.block.args))
    results = interpreter.run_ssacfg_region(region, stored)
    return [unpack(y, tensor_of(value)) for y, value in zip(results, yielded(region.block))]


def _yield(
    self: AscendFunctions, interpreter: Interpreter, op: Operation, args: tuple[Any, ...]
) -> tuple[ReturnedValues, tuple[Any, ...]]:
    return ReturnedValues(args), ()


def _run(
    self: AscendFunctions, interpreter: Interpreter, op: Operation, args: tuple[Any, ...]
) -> tuple[Any, ...]:
    operands = [unpack(array, tensor_of(value)) for array, value in zip(args, op.operands)]
    for index, (array, value) in enumerate(zip(operands, op.operands)):
        check_value(array, value, f"operand {index} of '{op.name}'", op)
    bodies = [partial(_run_region, interpreter, region) for region in op.regions]
    results = run_op(op, [*operands, *bodies], self.evaluate)
    return tuple(pack(y, layout_of(value)) for y, value in zip(results, op.results))


@register_impls
@dataclass
class AscendFunctions(InterpreterFunctions):
    """Runs every op of the dialect. Values are numpy arrays in their storage shapes."""

    evaluate: Evaluator | None = None

    @classmethod
    def _impls(cls) -> Iterable[tuple[type[Operation], OpImpl[Any, Any]]]:
        """Asked for on registration with an interpreter, so users' ops until then are included."""
        kinds = (kind for kind in OPS.values() if kind is not YieldOp)
        ours: dict[type[Operation], Any] = {kind: impl(kind)(_run) for kind in kinds}
        ours[YieldOp] = impl_terminator(YieldOp)(_yield)
        return (ours | dict(super()._impls())).items()  # A subclass's own come first.

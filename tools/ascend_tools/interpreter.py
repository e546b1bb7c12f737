"""The reference kernels, for xDSL's interpreter."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any

from xdsl.interpreter import (
    Interpreter,
    InterpreterFunctions,
    ReturnedValues,
    impl,
    impl_terminator,
    register_impls,
)
from xdsl.ir import Operation, Region

from ascend_dialect import Ascend
from ascend_dialect.ir.packing import pack, unpack
from ascend_dialect.ir.regions import yielded
from ascend_dialect.ir.tensors import layout_of, tensor_of
from ascend_dialect.ops import YieldOp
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


@dataclass
class AscendFunctions(InterpreterFunctions):
    """Runs every op of the dialect. Values are numpy arrays in their storage shapes."""

    evaluate: Evaluator | None = None


for _op in Ascend.operations:
    _function = impl_terminator(_op)(_yield) if _op is YieldOp else impl(_op)(_run)
    setattr(AscendFunctions, f"run_{_op.__name__}", _function)
register_impls(AscendFunctions)

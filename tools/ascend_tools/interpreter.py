"""The reference kernels, for xDSL's interpreter."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from xdsl.interpreter import Interpreter, InterpreterFunctions, impl, register_impls
from xdsl.ir import Operation

from ascend_dialect import Ascend
from ascend_dialect.ir.packing import pack, unpack
from ascend_dialect.ir.tensors import layout_of, tensor_of
from ascend_dialect.reference.execute import Evaluator, check_value, run_op


def _run(
    self: AscendFunctions, interpreter: Interpreter, op: Operation, args: tuple[Any, ...]
) -> tuple[Any, ...]:
    operands = [unpack(array, tensor_of(value)) for array, value in zip(args, op.operands)]
    for index, (array, value) in enumerate(zip(operands, op.operands)):
        check_value(array, value, f"operand {index} of '{op.name}'", op)
    results = run_op(op, operands, self.evaluate)
    return tuple(pack(y, layout_of(value)) for y, value in zip(results, op.results))


@dataclass
class AscendFunctions(InterpreterFunctions):
    """Runs every op of the dialect. Values are numpy arrays in their storage shapes."""

    evaluate: Evaluator | None = None


for _op in Ascend.operations:
    setattr(AscendFunctions, f"run_{_op.__name__}", impl(_op)(_run))
register_impls(AscendFunctions)

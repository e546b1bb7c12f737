"""Running ops and graphs on the CPU.

Padding is no part of a value, so inside a graph every array has its origin shape. Blocked storage
is real wherever it can be seen: in arguments, results and constants.

An op with regions gets, after its operands, a function for each region that runs it.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Operation, Region, SSAValue
from xdsl.utils.exceptions import VerifyException

from ascend_dialect.dtypes import OPAQUE, dtype_of_numpy
from ascend_dialect.errors import AscendError
from ascend_dialect.ir.constants import MAX_INLINE_ELEMENTS
from ascend_dialect.ir.names import REASON, read_name
from ascend_dialect.ir.packing import pack, unpack
from ascend_dialect.ir.regions import captures, yielded
from ascend_dialect.ir.tensors import Array, Tensor, element_dtype, fits, layout_of, tensor_of
from ascend_dialect.ops.base import AscendOp, TypedOp, roles_of
from ascend_dialect.ops.control import RegionOp, RegionRunner
from ascend_dialect.ops.structure import OpaqueOp, const_of
from ascend_dialect.ops.traits import Role
from ascend_dialect.reference import foreign
from ascend_dialect.reference.arithmetic import stored_as

Evaluator: TypeAlias = Callable[[OpaqueOp, Sequence[Any]], Sequence[Any]]
"""A front end's way to run its opaque ops. It raises ExecutionError for one that it cannot."""

Observer: TypeAlias = Callable[[Operation, Sequence[Any], Sequence[Any]], None]
"""Sees each op with its operands and results."""

Step: TypeAlias = Callable[[Operation, Sequence[Any]], Sequence[Any]]
"""Gives an op's results for its operands: `run_op`, or something around it."""

Fetch: TypeAlias = Callable[[SSAValue], Any]
"""Gives a value from outside the ops that are run."""

MAX_TENSOR_BYTES = 4 << 30


class ExecutionError(AscendError):
    """A graph cannot be run, or not on these inputs."""


def _elements(array: Array) -> tuple[int, ...] | None:
    is_list = array.dtype.kind in "iu" and array.size <= MAX_INLINE_ELEMENTS
    return tuple(array.ravel().tolist()) if is_list else None


def describe(array: Array, declared: Tensor) -> Tensor:
    """All that a shape rule may want to know of an array."""
    return Tensor(declared.dtype, array.shape, declared.layout, _elements(array))


def _check_shapes(op: TypedOp, arrays: Sequence[Array]) -> None:
    """The shape rule, on the true shapes, refuses what numpy would broadcast or wrap around.

    It costs more than a small op, and so is not asked the same question twice in a row.
    """
    shapes = [(array.shape, _elements(array)) for array in arrays]
    question = shapes, tuple(op.operands), op.results, op.properties.copy()
    fields: Any = op.__dict__
    if question == fields.get("_accepted"):
        return
    inputs = [describe(array, tensor_of(value)) for array, value in zip(arrays, op.operands)]
    for result in op.infer_results(inputs):
        if isinstance(size := result.size, int) and size * result.dtype.size > MAX_TENSOR_BYTES:
            raise MemoryError(f"{result} is above the limit of {MAX_TENSOR_BYTES >> 30} GiB")
    fields["_accepted"] = question


def run_typed(op: TypedOp, arrays: Sequence[Array], rounds: bool = True) -> list[Array]:
    """Unless it `rounds`, the results stay in the dtypes that the op's arithmetic gave."""
    try:
        _check_shapes(op, arrays)
        with np.errstate(all="ignore"):
            results = op.compute(*op.in_place(arrays))
            return [
                stored_as(np.asarray(array), element_dtype(value)) if rounds else np.asarray(array)
                for array, value in zip(
                    results if isinstance(results, (list, tuple)) else [results], op.results
                )
            ]
    except (VerifyException, ValueError, IndexError, ArithmeticError, MemoryError) as error:
        raise ExecutionError(f"'{op.name}' cannot run: {error}", op) from error


def _run_control(op: Operation, arrays: Sequence[Any]) -> list[Any]:
    try:
        if isinstance(op, RegionOp):
            return op.compute(*arrays)
        return foreign.FUNCTIONS[op.name](op, *arrays)
    except (VerifyException, ValueError, MemoryError) as error:
        raise ExecutionError(f"'{op.name}' cannot run: {error}", op) from error


def check_value(array: Any, value: SSAValue, what: str, op: Operation | None = None) -> None:
    """Raise unless `array`, in its origin shape, is of the value's declared type."""
    declared = tensor_of(value)
    if declared.dtype is OPAQUE and (declared := foreign.held_as(value)).dtype is OPAQUE:
        return
    if not isinstance(array, np.ndarray):
        raise ExecutionError(f"{what} must be {value.type}, not {type(array).__name__}", op)
    if not declared.may_be(Tensor(dtype_of_numpy(array.dtype), array.shape, declared.layout)):
        actual = f"{array.dtype.name} {list(array.shape)}"
        raise ExecutionError(f"{what} must be {value.type}, not {actual}", op)


def run_op(op: Operation, arrays: Sequence[Any], evaluate: Evaluator | None = None) -> list[Any]:
    """One op's results, checked against their declared types."""
    if isinstance(op, TypedOp):
        results = run_typed(op, arrays)
    elif isinstance(op, OpaqueOp):
        if evaluate is None:
            reason = read_name(op.attributes.get(REASON))
            why = f": {reason}" if reason else ""
            raise ExecutionError(
                f"there is no numpy function for the opaque op {op.op_type}{why}", op
            )
        results = [np.asarray(y) if isinstance(y, np.generic) else y for y in evaluate(op, arrays)]
    elif isinstance(op, RegionOp) or op.name in foreign.FUNCTIONS:
        results = _run_control(op, arrays)
    elif isinstance(op, AscendOp):
        results = [op.compute(*arrays)]
    else:
        raise ExecutionError(f"there is no numpy function for '{op.name}'", op)
    for array, value in zip(results, op.results, strict=True):
        if not (isinstance(array, np.ndarray) and fits(array, value)):
            check_value(array, value, f"the result of '{op.name}'", op)
    return results


def operands_read(op: Operation) -> list[SSAValue]:
    """The operands that a step is given: all but those that are only waited for."""
    return [x for x, role in zip(op.operands, roles_of(op)) if role is not Role.ORDERING]


def flows(op: Operation) -> Sequence[tuple[SSAValue, SSAValue]]:
    """Pairs of a value, and an argument or a result of `op` that it becomes through a region."""
    return op.flows() if isinstance(op, RegionOp) else foreign.flows(op)


def read_constant(value: SSAValue) -> Array:
    """A weight is read at each use, so that it does not stay in memory in between."""
    if (const := const_of(value)) is None:
        raise ExecutionError("a value comes from outside the function")
    return const.array()


class Schedule:
    """The ops that `wanted` is computed from. An op that is only waited for does not run.

    It can run many times, for as long as the ops stay as they are.
    """

    def __init__(self, ops: Sequence[Operation], wanted: Sequence[SSAValue]) -> None:
        self.wanted = wanted
        self.steps: list[tuple[Operation, list[SSAValue], list[SSAValue]]] = []
        """Each op, with the operands that it reads and the values that are dead after it."""
        live = set(wanted)
        for op in reversed(ops):
            if live.isdisjoint(op.results) or const_of(op.results[0]):
                continue
            operands = operands_read(op)
            touched = [*operands, *captures(op), *op.results]
            self.steps.append((op, operands, [value for value in touched if value not in live]))
            live.update(touched)
        self.steps.reverse()

    def run(
        self, known: Mapping[SSAValue, Any], step: Step, outer: Fetch = read_constant
    ) -> list[Any]:
        values = dict(known)

        def fetch(value: SSAValue) -> Any:
            return values[value] if value in values else outer(value)

        for op, operands, dead in self.steps:
            arrays = list(map(fetch, operands))
            if op.regions:
                arrays += [_body(region, fetch, step) for region in op.regions]
            values.update(zip(op.results, step(op, arrays)))
            for value in dead:
                values.pop(value, None)
        return [fetch(value) for value in self.wanted]


def _body(region: Region, outer: Fetch, step: Step) -> RegionRunner:
    @cache
    def schedule() -> Schedule:
        return Schedule(list(region.block.ops), yielded(region.block))

    def run(*arrays: Any) -> list[Any]:
        if not region.blocks:
            return []
        op, arguments = region.parent, region.block.args
        for index, (array, argument) in enumerate(zip(arrays, arguments, strict=True)):
            check_value(array, argument, f"argument {index} of the body", op)
        return schedule().run(dict(zip(arguments, arrays)), step, outer)

    return run


def run_ops(
    ops: Sequence[Operation], known: Mapping[SSAValue, Any], wanted: Sequence[SSAValue], step: Step
) -> list[Any]:
    """Compute `wanted` with `ops` from the `known` values, freeing each after its last use.

    `step` also runs the ops inside their regions.
    """
    return Schedule(ops, wanted).run(known, step)


class _Entered(Exception):
    pass


def first_arguments(op: Operation, operands: Sequence[Any]) -> Sequence[Any]:
    """What a loop passes to its body on the first trip."""

    def body(*arrays: Any) -> list[Any]:
        raise _Entered(*arrays)

    try:
        run_op(op, [*operands, *[body] * len(op.regions)])
    except _Entered as entered:
        return entered.args
    raise ExecutionError("the loop makes no trip", op)


def body_of(func: FuncOp) -> tuple[list[Operation], Sequence[SSAValue]]:
    """A function's ops, and the values that it returns."""
    if len(func.body.blocks) != 1:
        raise ExecutionError("only a function of one block can run", func)
    *body, end = func.body.block.ops
    if not isinstance(end, ReturnOp):
        raise ExecutionError(f"there is no numpy function for '{end.name}'", end)
    return body, end.operands


def compute(
    func: FuncOp,
    inputs: Sequence[Any],
    evaluate: Evaluator | None = None,
    observe: Observer | None = None,
) -> list[Any]:
    """Run a function on arrays in their origin shapes."""

    def step(op: Operation, operands: Sequence[Any]) -> list[Any]:
        results = run_op(op, operands, evaluate)
        if observe is not None:
            observe(op, operands, results)
        return results

    body, returned = body_of(func)
    return run_ops(body, dict(zip(func.args, inputs, strict=True)), returned, step)


def execute(func: FuncOp, inputs: Sequence[Any], evaluate: Evaluator | None = None) -> list[Any]:
    """Run a function on arrays as they are stored."""
    origins = [unpack(array, tensor_of(arg)) for array, arg in zip(inputs, func.args, strict=True)]
    for index, (array, argument) in enumerate(zip(origins, func.args)):
        check_value(array, argument, f"argument {index}", func)
    results = compute(func, origins, evaluate)
    return [pack(y, layout_of(type)) for y, type in zip(results, func.function_type.outputs)]

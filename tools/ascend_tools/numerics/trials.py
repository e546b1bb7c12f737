"""One run of a function, and the check of the inputs that a user gives for it."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.analysis.facts import names_a_size
from ascend_dialect.dtypes import OPAQUE, DType, dtype_of_numpy
from ascend_dialect.errors import AscendError, no_such_input
from ascend_dialect.ir.constants import read_array
from ascend_dialect.ir.names import Port, input_ports
from ascend_dialect.ir.packing import unpack
from ascend_dialect.ir.tensors import Array, Tensor
from ascend_dialect.ops.control import RegionRunner
from ascend_dialect.reference.execute import (
    Evaluator,
    ExecutionError,
    Step,
    body_of,
    check_value,
    run_op,
    run_ops,
)
from ascend_dialect.reference.foreign import held_as
from ascend_tools import budget

Runner: TypeAlias = Callable[[Sequence[Any]], list[Any]]
"""Another way to run the whole function, for where ours fails. It raises ExecutionError too."""

Keeper: TypeAlias = Callable[[Sequence[SSAValue], Sequence[Any]], None]
"""Is given the results of each op outside any region."""


class Contradiction(ExecutionError):
    """An opaque op ran, and gave a value that its declared type rules out."""


class Trial(NamedTuple):
    """One run. The arrays have their origin shapes."""

    inputs: list[Any]
    results: list[Any]


def _timed(op: Operation, body: RegionRunner) -> RegionRunner:
    started = time.monotonic()

    def run(*arrays: Any) -> list[Any]:
        budget.check()
        if (limits := budget.current()) and time.monotonic() - started > limits.node_seconds:
            raise budget.OverBudget(f"'{op.name}' did not end in {limits.node_seconds:g} s", op)
        return body(*arrays)

    return run


def run_step(op: Operation, operands: Sequence[Any], evaluate: Evaluator | None) -> list[Any]:
    """`run_op`, while the check's time and memory last."""
    budget.check()
    if op.regions:
        count = len(operands) - len(op.regions)
        operands = [*operands[:count], *(_timed(op, body) for body in operands[count:])]
    return run_op(op, operands, evaluate)


def run_function(func: FuncOp, inputs: Sequence[Any], step: Step) -> list[Any]:
    body, returned = body_of(func)
    return run_ops(body, dict(zip(func.args, inputs, strict=True)), returned, step)


def run_trial(func: FuncOp, inputs: list[Any], step: Step, fallback: Runner | None) -> Trial:
    try:
        return Trial(inputs, run_function(func, inputs, step))
    except ExecutionError:
        if fallback is not None:
            with suppress(ExecutionError):
                return Trial(inputs, fallback(inputs))
        raise


def run_declared(op: Operation, operands: Sequence[Any], evaluate: Evaluator | None) -> list[Any]:
    """`run_op`, but an opaque op's result of another type than declared is a Contradiction."""
    if not isinstance(op, ops.OpaqueOp) or evaluate is None:
        return run_step(op, operands, evaluate)
    budget.check()
    results = evaluate(op, operands)
    try:
        return run_op(op, operands, lambda *_: results)
    except ExecutionError as error:
        raise Contradiction(str(error).replace(f"'{op.name}'", op.op_type), op) from error


def default_of(port: Port, tensor: Tensor) -> Array | None:
    if port.default is None or tensor.static_shape is None:
        return None
    return read_array(port.default, tensor)


def _as_dtype(array: Array, dtype: DType) -> Array:
    """bf16 and fp8 come out of an `.npz` file as raw bytes, or as f32 that they hold exactly."""
    if not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder("="))
    if not dtype.is_float or dtype.numpy.isbuiltin == 1:
        return array
    if array.dtype == np.dtype(f"V{dtype.size}") and dtype_of_numpy(array.dtype) is OPAQUE:
        return array.view(dtype.numpy)
    if array.dtype != np.float32:
        return array
    narrow = array.astype(dtype.numpy)
    return narrow if np.array_equal(narrow.astype(np.float32), array, equal_nan=True) else array


def bind(func: FuncOp, given: Mapping[str, Any]) -> list[Any]:
    """The function's arguments, from stored arrays by name. Raises AscendError for a bad one."""
    ports = input_ports(func)
    names = [port.name for port in ports]
    unknown = [name for name in given if name not in names]
    inputs: list[Any] = []
    sizes: dict[str, tuple[int, str]] = {}
    for port, argument in zip(ports, func.args):
        tensor, what = held_as(argument), f"the input '{port.name}'"
        array = given[port.name] if port.name in given else default_of(port, tensor)
        if array is None:
            others = f"; '{unknown[0]}' is given, but is no input" if unknown else ""
            raise AscendError(f"{what}, a {argument.type}, is missing{others}")
        if port.name in given and tensor.dtype is not OPAQUE:
            array = _as_dtype(np.asarray(array), tensor.dtype)
            try:
                array = unpack(array, tensor)
            except AscendError as error:
                raise AscendError(f"{what} does not fit: {error}") from error
        try:
            check_value(array, argument, what)
        except ExecutionError as error:  # The fault is the caller's, and not the graph's.
            raise AscendError(str(error)) from error
        for name, size in zip(port.dims, getattr(array, "shape", ())):
            first, owner = sizes.setdefault(name, (size, port.name))
            if size != first and names_a_size(name):
                raise AscendError(f"'{name}' is {size} in {what}, but {first} in '{owner}'")
        inputs.append(array)
    if unknown:
        raise no_such_input(unknown[0], names)
    return inputs


def given_trial(
    func: FuncOp,
    given: Mapping[str, Any],
    evaluate: Evaluator | None,
    fallback: Runner | None = None,
    keep: Keeper | None = None,
) -> Trial:
    def step(op: Operation, operands: Sequence[Any]) -> list[Any]:
        results = run_declared(op, operands, evaluate)
        if keep is not None and op.parent is func.body.block:
            keep(op.results, results)
        return results

    return run_trial(func, bind(func, given), step, fallback)

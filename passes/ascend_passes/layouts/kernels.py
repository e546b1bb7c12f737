"""Which rows of a target's kernel tables an op can use, and which ops are left without one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import cast

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Operation, SSAValue
from xdsl.traits import ConstantLike, IsTerminator

from ascend_dialect import ops
from ascend_dialect.dtypes import BF16, F16, F32, DType
from ascend_dialect.formats import BLOCKED, Layout, plain
from ascend_dialect.ir.tensors import layout_of, tensor_of
from ascend_dialect.ops.base import roles_of
from ascend_dialect.ops.traits import (
    ConvertsDType,
    Cube,
    Elementwise,
    FormatBound,
    Kernel,
    KernelTables,
    NeedsNoKernel,
    Role,
    has,
    trait_of,
)
from ascend_dialect.targets import KernelRow, Target
from ascend_passes.compile_time import Weights
from ascend_passes.layouts.forms import Choice, Form, origin

_WITHOUT_TABLE = ops.ConcatDOp, ModuleOp, FuncOp, ReturnOp
_DYNAMIC_ONLY = "dynamic-shape column only"
_STATIC_ONLY = "static shapes; BatchMatMulV2 also needs rank > 2, equal batch dims and N != 1"

Dtypes = Sequence[DType]
"""One for each operand of an op, and then one for each result."""


def table(op: Operation, target: Target) -> Sequence[KernelRow]:
    tables = trait_of(op, KernelTables)
    return next(filter(None, map(target.kernels, tables.names if tables else ())), ())


def values_of(op: Operation) -> list[SSAValue]:
    return [*op.operands, *op.results]


def _holds(condition: str, op: Operation, rows: Sequence[KernelRow]) -> bool:
    """Whether a row's condition is known to be met."""
    if not condition:
        return True
    shapes = [tensor_of(x).static_shape for x in op.operands]
    if condition == _DYNAMIC_ONLY:  # A table without a static column serves static shapes too.
        return None in shapes or all(row.condition == condition for row in rows)
    if condition != _STATIC_ONLY or None in shapes:
        return False
    a, b, y = shapes[0] or (), shapes[1] or (), tensor_of(op.results[0]).shape or (1,)
    return isinstance(op, ops.MatMulOp) or (len(a) > 2 and a[:-2] == b[:-2] and y[-1] != 1)


def _cells(op: Operation, row: KernelRow) -> list[tuple[DType, str]]:
    """The row's entries for the operands and the result. It may list other operands, or fewer."""
    *inputs, output = row.operands.values()
    count = len(op.operands)
    return [*(inputs + inputs[-1:] * count)[:count], output]


def _layout(format: str, value: SSAValue, c0: int, groups: int, is_free: bool) -> Layout | None:
    """What a row's format means for `value`, if the value can be brought into it."""
    own, rank = origin(value), tensor_of(value).rank or 0
    if format in ("ND", own.axes(rank)):
        return own
    if format == "FRACTAL_NZ":
        return Layout(format, own.origin, c0)
    if format not in BLOCKED:
        return plain(format) if is_free else None
    if own.axes(rank) not in BLOCKED[format]:
        return None
    return Layout(format, own.axes(rank), c0, groups if format == "FRACTAL_Z" else 1)


def is_parameter(op: Operation, index: int) -> bool:
    """Whether an operand is a bias or one of batch norm's vectors, which a kernel may widen."""
    if not has(op, FormatBound) or index >= len(op.operands):
        return False
    return roles_of(op)[index] in (Role.PARAMETER, Role.STATISTIC)


def kernel_choices(
    op: Operation, dtypes: Dtypes, target: Target, weights: Weights
) -> Iterator[Choice]:
    """The ways to run a format-bound op that its table allows, with zeros in all padding."""
    rows = table(op, target)
    convolution = op if isinstance(op, ops.ConvolutionOp) else None
    is_convolution, is_cube = convolution is not None, has(op, Cube)
    groups = convolution.groups if convolution else 1
    for row in rows:
        forms: list[Form] = []
        for index, (value, (dtype, format)) in enumerate(zip(values_of(op), _cells(op, row))):
            if is_parameter(op, index):
                layout, fits = origin(value), dtype.holds(dtypes[index])
            else:
                is_free = is_convolution and index == 1 and value in weights
                layout = _layout(format, value, target.c0(dtype, is_cube), groups, is_free)
                fits = dtype is dtypes[index] and (is_convolution or format != "FRACTAL_Z")
            if layout is None or not fits:
                break
            forms.append(Form(dtype, layout))
        else:
            if _holds(row.condition, op, rows):
                yield Choice(tuple(forms[:-1]), (forms[-1],))


def has_unknown_rank(op: Operation) -> bool:
    return any(tensor_of(value).rank is None for value in values_of(op))


def _needs_no_table(op: Operation) -> bool:
    """Elementwise ops and concat are taken to have a kernel in any format."""
    is_cast = has(op, ConvertsDType)
    return (has(op, Elementwise, NeedsNoKernel) and not is_cast) or isinstance(op, _WITHOUT_TABLE)


def has_kernel(op: Operation, dtypes: Dtypes, target: Target, weights: Weights) -> bool | None:
    """Whether the target can run `op` on these dtypes in some format. None if we cannot tell."""
    if isinstance(op, ops.TransDataOp):
        return target.has_trans_data(dtypes[0], layout_of(op.x), layout_of(op.y))
    if has(op, Kernel) and target not in cast(ops.TypedOp, op).targets():
        return False
    if not (rows := table(op, target)):
        return True if _needs_no_table(op) else None
    if has(op, FormatBound):
        return None if has_unknown_rank(op) else any(kernel_choices(op, dtypes, target, weights))
    wanted = (dtypes[0], dtypes[-1])
    return any((cells[0][0], cells[-1][0]) == wanted for cells in (_cells(op, r) for r in rows))


def likely_fallbacks(
    module: ModuleOp, target: Target, lowers: bool = False
) -> tuple[list[Operation], list[Operation]]:
    """The ops that `target` has no kernel for in their dtypes, and those that have no table.

    With `lowers`, a kernel in f16 also serves f32 and bf16, as in ATC's default precision mode.
    """

    def verdict(op: Operation) -> bool | None:
        dtypes = [tensor_of(x).dtype for x in values_of(op)]
        if (found := has_kernel(op, dtypes, target, weights)) is not False or not lowers:
            return found
        return has_kernel(op, [F16 if x in (F32, BF16) else x for x in dtypes], target, weights)

    weights = Weights(module.walk())
    verdicts = {
        op: verdict(op)
        for op in module.walk()
        if op not in weights.ops and not (has(op, IsTerminator, ConstantLike) or op.regions)
    }
    return (
        [op for op, verdict in verdicts.items() if verdict is False],
        [op for op, verdict in verdicts.items() if verdict is None],
    )

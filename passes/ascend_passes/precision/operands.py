"""Which operands of an op change their dtype when it is lowered to f16."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import Operation, SSAValue

from ascend_dialect.dtypes import BF16, F16, F32, DType
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops.base import operands_in, roles_of
from ascend_dialect.ops.traits import ConvertsDType, MovesData, Role, has

LOWERED_ROLES = Role.DATA, Role.PARAMETER, Role.SIZES


def is_wide(value: SSAValue) -> bool:
    """Whether the value has a dtype that is lowered. f64 is left alone."""
    return tensor_of(value).dtype in (F32, BF16)


def hands_on(op: object) -> bool:
    """Whether the op only moves or casts its elements."""
    return has(op, MovesData, ConvertsDType)


def lowered_operands(op: Operation) -> Sequence[SSAValue]:
    return operands_in(op, *LOWERED_ROLES)


def follows(op: Operation) -> list[bool]:
    """For each operand, whether it becomes f16 with `op`."""
    # A `cast_like` gives the dtype of its target, so the target is lowered too.
    is_cast = has(op, ConvertsDType)
    return [
        is_wide(x) and (is_cast or role in LOWERED_ROLES)
        for x, role in zip(op.operands, roles_of(op))
    ]


def lowered_dtype(value: SSAValue, is_lowered: bool = True) -> DType:
    return F16 if is_lowered and is_wide(value) else tensor_of(value).dtype

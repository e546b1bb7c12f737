"""TensorFlow's scatters: those that give a copy, and those that overwrite their first operand."""

from collections.abc import Sequence
from typing import ClassVar

from xdsl.ir import SSAValue
from xdsl.irdl import result_def, traits_def
from xdsl.traits import MemoryAllocEffect

from ascend_dialect.dtypes import (
    BF16,
    DTYPES,
    F8E4M3FN,
    F8E5M2,
    F16,
    F32,
    I8,
    I32,
    I64,
    UI8,
    UI32,
    UI64,
)
from ascend_dialect.ir.tensors import Tensor, tensor_of
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.fused import COMPOSITE, Body, FusedOp
from ascend_dialect.ops.operands import operand
from ascend_dialect.ops.traits import InPlace, KeepsPrecision, Kernel, Role

_SUMMED = (F16, BF16, F32, I8, UI8, I32)


@ascend_op
class TensorMoveOp(FusedOp):
    """A copy of x, for an op to overwrite. It is never merged, folded or removed."""

    name = "ascend.tensor_move"
    x = operand()
    y = result_def()
    traits = traits_def(COMPOSITE, MemoryAllocEffect(), KeepsPrecision())

    def infer(self, x: Tensor) -> Tensor:
        return x.with_shape(x.shape)

    def expand(self, b: Body, x: SSAValue) -> SSAValue:
        return x


class SliceScatterOp(FusedOp):
    """The operands are those of `tensor_scatter_update`."""

    x = operand()
    indices = operand(Role.INDEX)
    updates = operand()
    y = result_def()
    REDUCTION: ClassVar[str] = "add"

    def expand(self, b: Body, x: SSAValue, indices: SSAValue, updates: SSAValue) -> SSAValue:
        return b.tensor_scatter_update(x, indices, updates, reduction=self.REDUCTION)


@ascend_op
class ScatterNonAliasingAddOp(SliceScatterOp):
    """x with `updates` added to the slices at the coordinates along `indices`' last axis."""

    name = "ascend.scatter_non_aliasing_add"
    traits = traits_def(COMPOSITE)


@ascend_op
class ScatterNdAddOp(SliceScatterOp):
    """`scatter_non_aliasing_add`, in place."""

    name = "ascend.scatter_nd_add"
    traits = traits_def(
        InPlace(),
        KeepsPrecision(),
        Kernel(dtypes=[each for each in DTYPES if each not in (BF16, F8E4M3FN, F8E5M2)]),
    )


class RowScatterOp(SliceScatterOp):
    """Each index names a slice along x's first axis."""

    NEGATES: ClassVar[bool] = False

    def expand(self, b: Body, x: SSAValue, indices: SSAValue, updates: SSAValue) -> SSAValue:
        if self.NEGATES:  # Unsigned integers have no neg, and 0 - 0.0 has the wrong sign.
            updates = b.neg(updates) if tensor_of(updates).dtype.is_float else b.sub(0, updates)
        return super().expand(b, x, b.unsqueeze(indices, axes=[-1]), updates)

    def indexed_axes(self) -> Sequence[int]:
        return [0]


@ascend_op
class InplaceAddOp(RowScatterOp):
    """x with `updates` added to the rows at `indices`. Despite its name, it gives a copy."""

    name = "ascend.inplace_add"
    traits = traits_def(COMPOSITE)


@ascend_op
class InplaceSubOp(RowScatterOp):
    """A copy of x with `updates` subtracted from the rows at `indices`."""

    name = "ascend.inplace_sub"
    traits = traits_def(COMPOSITE)
    NEGATES: ClassVar[bool] = True


@ascend_op
class InplaceUpdateOp(RowScatterOp):
    """A copy of x with `updates` as the rows at `indices`, which name no row twice."""

    name = "ascend.inplace_update"
    traits = traits_def(COMPOSITE)
    REDUCTION: ClassVar[str] = "none"


@ascend_op
class ScatterAddOp(RowScatterOp):
    """`inplace_add`, in place."""

    name = "ascend.scatter_add"
    traits = traits_def(InPlace(), KeepsPrecision(), Kernel(dtypes=_SUMMED))


@ascend_op
class ScatterSubOp(RowScatterOp):
    """`inplace_sub`, in place."""

    name = "ascend.scatter_sub"
    traits = traits_def(InPlace(), KeepsPrecision(), Kernel(dtypes=_SUMMED))
    NEGATES: ClassVar[bool] = True


@ascend_op
class ScatterUpdateOp(RowScatterOp):
    """`inplace_update`, in place."""

    name = "ascend.scatter_update"
    traits = traits_def(
        InPlace(), KeepsPrecision(), Kernel(dtypes=(*_SUMMED, I64, UI32, UI64, F8E4M3FN, F8E5M2))
    )
    REDUCTION: ClassVar[str] = "none"

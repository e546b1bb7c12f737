"""Ops that change a tensor's dtype, format or axis order."""

from collections.abc import Sequence
from typing import ClassVar

from xdsl.irdl import result_def, traits_def
from xdsl.utils.exceptions import VerifyException

from ascend_dialect.dtypes import F32, I32, I64
from ascend_dialect.errors import check
from ascend_dialect.formats import Layout, permutation
from ascend_dialect.ir.dims import Dim, differ
from ascend_dialect.ir.tensors import Array, Tensor, layout_of, tensor_of, unknown_shape
from ascend_dialect.ops.base import TypedOp
from ascend_dialect.ops.checks import check_index_list, check_plain
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.operands import operand
from ascend_dialect.ops.properties import ints, optional_ints
from ascend_dialect.ops.traits import (
    ChangesStorage,
    ConvertsDType,
    Elementwise,
    KernelTables,
    MovesData,
    Role,
)
from ascend_dialect.reference.arithmetic import cast, indices


@ascend_op
class CastOp(TypedOp):
    """x in the result's dtype. Floats round to nearest even, and truncate to integers."""

    name = "ascend.cast"
    x = operand()
    y = result_def()
    TAKES_BLOCKED: ClassVar[bool] = True
    traits = traits_def(Elementwise(), ConvertsDType(), ChangesStorage(), KernelTables("Cast"))

    def infer(self, x: Tensor) -> Tensor:
        return x.with_dtype(self.requested.dtype)

    def compute(self, x: Array) -> Array:
        return cast(x, self.requested.dtype)

    def compute_size(self, x: Dim) -> Dim | None:
        both_hold_sizes = {tensor_of(self.x).dtype, self.requested.dtype} <= {I32, I64, F32}
        return x if both_hold_sizes else None


@ascend_op
class CastLikeOp(TypedOp):
    """x in the dtype of `target`, whose values are not read."""

    name = "ascend.cast_like"
    x = operand()
    target = operand(Role.TYPE)
    y = result_def()
    TAKES_BLOCKED: ClassVar[bool] = True
    traits = traits_def(ConvertsDType())

    def infer(self, x: Tensor, target: Tensor) -> Tensor:
        return x.with_dtype(target.dtype)

    def compute(self, x: Array, target: Array) -> Array:
        return cast(x, self.requested.dtype)


def origin_permutation(source: Layout, destination: Layout) -> tuple[int, ...] | None:
    """How a `trans_data` reorders the origin axes, or None if an ND end leaves them as they are."""
    if "ND" in (source.origin, destination.origin):
        return None
    return permutation(source.origin, destination.origin)


@ascend_op
class TransDataOp(TypedOp):
    """The same values in the result's format."""

    name = "ascend.trans_data"
    x = operand()
    y = result_def()
    TAKES_BLOCKED: ClassVar[bool] = True
    traits = traits_def(MovesData(), ChangesStorage())

    def infer(self, x: Tensor) -> Tensor:
        layout = self.requested.layout
        perm = origin_permutation(x.layout, layout)
        if perm is None or x.shape is None:
            return x.with_layout(layout)
        return Tensor(x.dtype, tuple(x.shape[axis] for axis in perm), layout)

    def compute(self, x: Array) -> Array:
        perm = origin_permutation(layout_of(self.x), self.requested.layout)
        return x if perm is None else x.transpose(perm)


class Transposition(TypedOp):
    """Dimension i of the result is dimension perm[i] of x."""

    x = operand()
    y = result_def()
    traits = traits_def(MovesData())

    def permuted(self, x: Tensor, perm: Sequence[int]) -> Tensor:
        shape = unknown_shape(len(perm)) if x.shape is None else x.shape
        if sorted(perm) != list(range(len(shape))):
            raise VerifyException(f"{list(perm)} is not a permutation of x's {len(shape)} axes")
        return Tensor(x.dtype, tuple(shape[i] for i in perm), check_plain(self.requested.layout))


@ascend_op
class PermuteOp(Transposition):
    """x transposed by `perm` or, without it, by `order`."""

    name = "ascend.permute"
    perm = optional_ints()
    order = optional_ints()
    traits = traits_def(KernelTables("TransposeD", "Transpose"))

    @property
    def permutation(self) -> tuple[int, ...]:
        return (self.order or ()) if self.perm is None else self.perm

    def infer(self, x: Tensor) -> Tensor:
        check(self.perm is not None or self.order is not None, "needs perm or order")
        return self.permuted(x, self.permutation)

    def compute(self, x: Array) -> Array:
        return x.transpose(self.permutation)


@ascend_op
class TransposeDOp(Transposition):
    """x transposed by the property `perm`."""

    name = "ascend.transpose_d"
    perm = ints()
    traits = traits_def(KernelTables("TransposeD", "Transpose"))

    def infer(self, x: Tensor) -> Tensor:
        return self.permuted(x, self.perm)

    def compute(self, x: Array) -> Array:
        return x.transpose(self.perm)


@ascend_op
class TransposeOp(Transposition):
    """x transposed by the operand `perm`."""

    name = "ascend.transpose"
    x = operand()
    perm = operand(Role.AXES)
    traits = traits_def(KernelTables("Transpose"))

    def infer(self, x: Tensor, perm: Tensor) -> Tensor:
        check_index_list(perm, "perm")
        if perm.ints is not None:
            return self.permuted(x, perm.ints)
        check(x.rank is None or not differ(perm.size, x.rank), "perm needs one entry for each axis")
        return x.with_unknown_dims().with_layout(check_plain(self.requested.layout))

    def compute(self, x: Array, perm: Array) -> Array:
        return x.transpose(indices(perm))

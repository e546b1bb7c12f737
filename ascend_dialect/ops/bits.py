"""Reading the bits of a tensor as another dtype."""

from typing import ClassVar

import numpy as np
from xdsl.irdl import result_def, traits_def

from ascend_dialect.dtypes import BOOL, I4
from ascend_dialect.errors import check
from ascend_dialect.formats import ND
from ascend_dialect.ir.tensors import Array, Tensor
from ascend_dialect.ops.base import TypedOp
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.operands import operand
from ascend_dialect.ops.traits import KeepsPrecision, NeedsNoKernel


def _packed(x: Array) -> Array:
    """The bytes of x. Of two i4, the first is the low half."""
    if x.dtype != I4.numpy:
        return np.ascontiguousarray(x).reshape(-1).view(np.uint8)
    low, high = (x.astype(np.int8).view(np.uint8) & 15).reshape(-1, 2).T
    return low | high << 4


@ascend_op
class BitcastOp(TypedOp):
    """x's bits in the result's dtype. A narrower one adds a last axis, and a wider one takes it."""

    name = "ascend.bitcast"
    x = operand()
    y = result_def()
    traits = traits_def(NeedsNoKernel(), KeepsPrecision())
    TAKES_I4: ClassVar[bool] = True

    def infer(self, x: Tensor) -> Tensor:
        old, new, shape = x.dtype, self.requested.dtype, x.shape
        check(BOOL not in (old, new) and old is not new, "needs two dtypes, and no i1")
        if shape is not None and old.bits > new.bits:
            shape = (*shape, old.bits // new.bits)
        elif shape is not None and old.bits < new.bits:
            count = new.bits // old.bits
            check(shape[-1:] == (count,), f"the last axis must have {count} elements")
            shape = shape[:-1]
        return Tensor(new, shape, x.layout if old.bits == new.bits else ND)

    def compute(self, x: Array) -> Array:
        y, data = self.infer(Tensor(self.local_inputs()[0].dtype, x.shape)), _packed(x)
        if y.dtype is I4:
            halves = np.stack([data << 4, data], -1).view(np.int8) >> 4
            return halves.astype(I4.numpy).reshape(y.static_shape)
        return data.view(y.dtype.numpy).reshape(y.static_shape)

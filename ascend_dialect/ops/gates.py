"""Gated activations: one half of x, activated, times the other half."""

from typing import ClassVar

from xdsl.ir import SSAValue
from xdsl.irdl import result_def, traits_def

from ascend_dialect.dtypes import F16, F32, I32
from ascend_dialect.errors import check
from ascend_dialect.ir.dims import exact_quotient, floor_div, may_be_multiple, normal_axis, product
from ascend_dialect.ir.tensors import Tensor
from ascend_dialect.ops.checks import check_float
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.fused import Body, FusedOp
from ascend_dialect.ops.operands import operand
from ascend_dialect.ops.properties import flag, integer
from ascend_dialect.ops.traits import Kernel
from ascend_dialect.targets import ASCEND_310P, Target


class GatedOp(FusedOp):
    """Its result is half as long as x along `dim`."""

    x = operand()
    y = result_def()
    dim = integer(-1)
    traits = traits_def(Kernel(["310p"], (F16, F32)), Kernel(["910b", "A3", "950"]))
    ROUNDS_ONCE: ClassVar[bool] = True

    def infer(self, x: Tensor) -> Tensor:
        check_float(x)
        if x.shape is None:
            return x
        size = x.shape[axis := normal_axis(self.dim, len(x.shape))]
        check(may_be_multiple(size, 2), "the dimension to halve must be even")
        return x.with_dim(axis, floor_div(size, 2))

    def halves(self, b: Body, x: SSAValue) -> tuple[SSAValue, SSAValue]:
        return b.split(b.scalar(self.dim, I32), x, num_split=2)

    def check_limits(self, target: Target, x: Tensor) -> None:
        check(x.rank is not None and x.rank <= 8, "needs a known rank, up to 8")
        check(x.size != 0, "takes no empty tensor")


@ascend_op
class SwiGluOp(GatedOp):
    """swish(a) * b, where a and b are the halves of x along `dim`."""

    name = "ascend.swi_glu"

    def expand(self, b: Body, x: SSAValue) -> SSAValue:
        gate, other = self.halves(b, x)
        return b.mul(b.swish(gate), other)

    def check_limits(self, target: Target, x: Tensor) -> None:
        super().check_limits(target, x)
        row = product((x.shape or ())[self.dim :]) * x.dtype.size
        is_aligned = target is not ASCEND_310P or exact_quotient(row, 128) is not None
        check(is_aligned, "needs each half of a row to be a multiple of 64 bytes")


@ascend_op
class GeGluV2Op(GatedOp):
    """a * gelu(b) of x's halves, or gelu(a) * b with `activate_left`. `approximate` 1 is tanh."""

    name = "ascend.ge_glu_v2"
    approximate = integer(1)
    activate_left = flag(False)

    def infer(self, x: Tensor) -> Tensor:
        check(self.approximate in (0, 1), "approximate must be 0 or 1")
        return super().infer(x)

    def expand(self, b: Body, x: SSAValue) -> SSAValue:
        gate, other = self.halves(b, x)[:: 1 if self.activate_left else -1]
        return b.mul(b.gelu_v2(gate, approximate="tanh" if self.approximate else "none"), other)

    def check_limits(self, target: Target, x: Tensor) -> None:
        super().check_limits(target, x)
        check(self.approximate or target is not ASCEND_310P, "has only GELU's tanh form")

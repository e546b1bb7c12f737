"""950's convolutions with the work of its FixPipe unit, which scales sums as it stores them."""

from typing import Any, ClassVar

from xdsl.ir import SSAValue
from xdsl.irdl import opt_result_def, result_def, traits_def

from ascend_dialect.dtypes import F16, I8, I32, UI64, DType
from ascend_dialect.errors import check
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.fused import Body, FusedOp
from ascend_dialect.ops.operands import operand, optional_operand
from ascend_dialect.ops.properties import flag, integer, optional_dtype
from ascend_dialect.ops.traits import Cube, Kernel, Role
from ascend_dialect.ops.windows import Window3DOp, WindowOp


class FixPipeOp(WindowOp, FusedOp):
    """An x of i8 is padded with `offset_x`."""

    groups = integer(1)
    offset_x = integer(0)
    traits = traits_def(Cube())
    TAKES_BLOCKED: ClassVar[bool] = False

    def sums(self, b: Body, x: SSAValue, filter: SSAValue, bias: SSAValue | None) -> SSAValue:
        """The convolution alone."""
        is_integer = b.tensor(x).dtype is I8
        check(is_integer or not self.offset_x, "offset_x needs an x of i8")
        if self.offset_x:  # The convolution takes it from all of x, so the bias gives it back.
            axes = [i for i, axis in enumerate(self.axes_of(b.tensor(filter))) if axis != "N"]
            more = b.mul(b.reduce_sum(b.cast(filter, I32), axes), self.offset_x)
            bias = more if bias is None else b.add(bias, more)
        names = "strides", "dilations", "pads", "auto_pad", "groups"
        values = {name: getattr(self, name) for name in names} | {"zero_point": self.offset_x}
        conv = b.conv3d if "D" in self.SPATIAL else b.conv2d
        return conv(x, filter, bias, to=I32 if is_integer else None, **values)

    def stored(
        self, b: Body, sums: SSAValue, scale: SSAValue | None, relu: bool, dtype: DType
    ) -> SSAValue:
        if scale is None:
            check(dtype is b.tensor(sums).dtype, "a result of another dtype needs a scale")
            return b.relu(sums) if relu else sums
        is_known = b.tensor(scale).dtype is UI64 and dtype in (F16, I8)
        check(is_known, "a scale must hold ui64, and give f16 or i8")
        axis = self.axes_of(b.tensor(sums)).index("C")
        scaled = b.ascend_requant if dtype is I8 else b.ascend_dequant
        return scaled(sums, scale, axis=axis, relu_flag=relu, to=dtype)


@ascend_op
class ExtendConv2DOp(FixPipeOp):
    """`conv2d`, then for each result `ascend_dequant` or `ascend_requant` if it has a scale, and
    a ReLU if that is enabled. A result has x's dtype unless it names another.

    Without `dual_output`, y1 is y0.
    """

    name = "ascend.extend_conv2d"
    x = operand()
    filter = operand()
    bias = optional_operand(Role.PARAMETER)
    scale0 = optional_operand(Role.PARAMETER)
    scale1 = optional_operand(Role.PARAMETER)
    y = result_def()
    y1 = opt_result_def()
    enable_relu0 = flag(False)
    enable_relu1 = flag(False)
    dtype0 = optional_dtype()
    dtype1 = optional_dtype()
    dual_output = flag(False)
    traits = traits_def(Kernel(["950"], (F16, I8)))

    def expand(
        self, b: Body, x: SSAValue, filter: SSAValue, bias: SSAValue | None, *scales: Any
    ) -> list[SSAValue]:
        sums, dtype = self.sums(b, x, filter, bias), b.tensor(x).dtype
        y = self.stored(b, sums, scales[0], self.enable_relu0, self.dtype0 or dtype)
        if not self.dual_output:
            return [y, y]
        return [y, self.stored(b, sums, scales[1], self.enable_relu1, self.dtype1 or dtype)]


@ascend_op
class QuantConv3DOp(Window3DOp, FixPipeOp):
    """`conv3d` on i8, then `ascend_dequant` to f16 with a scale for each channel."""

    name = "ascend.quant_conv3d"
    x = operand()
    filter = operand()
    scale = operand(Role.PARAMETER)
    bias = optional_operand(Role.PARAMETER)
    traits = traits_def(Kernel(["950"], (I8,)))

    def expand(
        self, b: Body, x: SSAValue, filter: SSAValue, scale: SSAValue, bias: SSAValue | None
    ) -> SSAValue:
        return self.stored(b, self.sums(b, x, filter, bias), scale, False, F16)

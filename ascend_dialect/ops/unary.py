"""Elementwise functions of one tensor, activations among them. They keep its shape and format."""

from xdsl.irdl import operand_def

from ascend_dialect.dtypes import BOOL
from ascend_dialect.errors import check
from ascend_dialect.ir.tensors import Tensor
from ascend_dialect.ops.base import ascend_op, check_float, check_number
from ascend_dialect.ops.elementwise import ElementwiseOp
from ascend_dialect.ops.properties import number, text


class UnaryOp(ElementwiseOp):
    x = operand_def()

    def infer(self, x: Tensor) -> Tensor:
        return x.with_dtype(x.dtype)


class _NumericUnaryOp(UnaryOp):
    def infer(self, x: Tensor) -> Tensor:
        check_number(x)
        return super().infer(x)


class _FloatUnaryOp(UnaryOp):
    def infer(self, x: Tensor) -> Tensor:
        check_float(x)
        return x


@ascend_op
class IdentityOp(UnaryOp):
    """x itself."""

    name = "ascend.identity"


@ascend_op
class ReluOp(_NumericUnaryOp):
    """max(x, 0)"""

    name = "ascend.relu"


@ascend_op
class NegOp(_NumericUnaryOp):
    """-x"""

    name = "ascend.neg"


@ascend_op
class AbsOp(_NumericUnaryOp):
    """The magnitude of x."""

    name = "ascend.abs"


@ascend_op
class SqrtOp(_FloatUnaryOp):
    """The square root of x."""

    name = "ascend.sqrt"


@ascend_op
class RsqrtOp(_FloatUnaryOp):
    """1 / sqrt(x)"""

    name = "ascend.rsqrt"


@ascend_op
class ReciprocalOp(_FloatUnaryOp):
    """1 / x"""

    name = "ascend.reciprocal"


@ascend_op
class ExpOp(_FloatUnaryOp):
    """e to the power x."""

    name = "ascend.exp"


@ascend_op
class LogOp(_FloatUnaryOp):
    """The natural logarithm of x."""

    name = "ascend.log"


@ascend_op
class SinOp(_FloatUnaryOp):
    """The sine of x."""

    name = "ascend.sin"


@ascend_op
class CosOp(_FloatUnaryOp):
    """The cosine of x."""

    name = "ascend.cos"


@ascend_op
class TanhOp(_FloatUnaryOp):
    """The hyperbolic tangent of x."""

    name = "ascend.tanh"


@ascend_op
class ErfOp(_FloatUnaryOp):
    """The error function of x."""

    name = "ascend.erf"


@ascend_op
class FloorOp(_FloatUnaryOp):
    """x rounded down."""

    name = "ascend.floor"


@ascend_op
class CeilOp(_FloatUnaryOp):
    """x rounded up."""

    name = "ascend.ceil"


@ascend_op
class SigmoidOp(_FloatUnaryOp):
    """1 / (1 + exp(-x))"""

    name = "ascend.sigmoid"


@ascend_op
class HardSwishOp(_FloatUnaryOp):
    """x * clip(x / 6 + 1 / 2, 0, 1)"""

    name = "ascend.hard_swish"


@ascend_op
class HardSigmoidOp(_FloatUnaryOp):
    """clip(alpha * x + beta, 0, 1)"""

    name = "ascend.hard_sigmoid"
    alpha = number(1 / 6)
    beta = number(0.5)


@ascend_op
class LeakyReluOp(_FloatUnaryOp):
    """x, times `negative_slope` where it is negative."""

    name = "ascend.leaky_relu"
    negative_slope = number(0.0)


@ascend_op
class SwishOp(_FloatUnaryOp):
    """x * sigmoid(scale * x)"""

    name = "ascend.swish"
    scale = number(1.0)


@ascend_op
class FastGeluOp(_FloatUnaryOp):
    """x * sigmoid(1.702 * x)"""

    name = "ascend.fast_gelu"


@ascend_op
class GeluOp(_FloatUnaryOp):
    """GELU in its tanh form: x / 2 * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x^3)))"""

    name = "ascend.gelu"


@ascend_op
class GeluV2Op(_FloatUnaryOp):
    """x / 2 * (1 + erf(x / sqrt(2))) or, if `approximate` is "tanh", the same as `gelu`."""

    name = "ascend.gelu_v2"
    approximate = text("none")

    def infer(self, x: Tensor) -> Tensor:
        check(self.approximate in ("none", "tanh"), 'approximate must be "none" or "tanh"')
        return super().infer(x)


@ascend_op
class LogicalNotOp(UnaryOp):
    """not x"""

    name = "ascend.logical_not"

    def infer(self, x: Tensor) -> Tensor:
        check(x.dtype is BOOL, "x must hold i1")
        return super().infer(x)


@ascend_op
class IsFiniteOp(UnaryOp):
    """False for NaN and the infinities."""

    name = "ascend.is_finite"

    def infer(self, x: Tensor) -> Tensor:
        return x.with_dtype(BOOL)

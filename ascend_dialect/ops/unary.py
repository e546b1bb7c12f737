"""Elementwise functions of one tensor. They keep its shape and format."""

from collections.abc import Sequence

import numpy as np
from xdsl.ir import SSAValue
from xdsl.irdl import traits_def

from ascend_dialect.dtypes import BOOL
from ascend_dialect.errors import check
from ascend_dialect.ir.tensors import Array, Tensor
from ascend_dialect.ops.checks import check_float, check_number
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.elementwise import ElementwiseOp, plain_function
from ascend_dialect.ops.operands import operand
from ascend_dialect.ops.traits import BoundedResult, KeepsSmall, MovesData, Saturates


class UnaryOp(ElementwiseOp):
    x = operand()

    def infer(self, x: Tensor) -> Tensor:
        return x.with_dtype(x.dtype)


class NumericUnaryOp(UnaryOp):
    def infer(self, x: Tensor) -> Tensor:
        check_number(x)
        return super().infer(x)


class FloatUnaryOp(UnaryOp):
    def infer(self, x: Tensor) -> Tensor:
        check_float(x)
        return x


@ascend_op
class IdentityOp(UnaryOp):
    """x itself."""

    name = "ascend.identity"
    traits = traits_def(MovesData())

    def compute(self, x: Array) -> Array:
        return x


@ascend_op
class NegOp(NumericUnaryOp):
    """-x"""

    name = "ascend.neg"
    traits = traits_def(KeepsSmall())
    formula = plain_function(np.negative)


@ascend_op
class AbsOp(NumericUnaryOp):
    """The magnitude of x."""

    name = "ascend.abs"
    traits = traits_def(KeepsSmall())
    formula = plain_function(np.abs)


@ascend_op
class SqrtOp(FloatUnaryOp):
    """The square root of x."""

    name = "ascend.sqrt"
    traits = traits_def(KeepsSmall())
    formula = plain_function(np.sqrt)


@ascend_op
class RsqrtOp(FloatUnaryOp):
    """1 / sqrt(x)"""

    name = "ascend.rsqrt"

    def formula(self, x: Array) -> Array:
        return 1 / np.sqrt(x)

    def magnified(self) -> Sequence[SSAValue]:
        return [self.x]


@ascend_op
class ReciprocalOp(FloatUnaryOp):
    """1 / x"""

    name = "ascend.reciprocal"
    formula = plain_function(np.reciprocal)

    def magnified(self) -> Sequence[SSAValue]:
        return [self.x]


@ascend_op
class ExpOp(FloatUnaryOp):
    """e to the power x."""

    name = "ascend.exp"
    traits = traits_def(Saturates())
    formula = plain_function(np.exp)


@ascend_op
class LogOp(FloatUnaryOp):
    """The natural logarithm of x."""

    name = "ascend.log"
    traits = traits_def(BoundedResult())
    formula = plain_function(np.log)

    def magnified(self) -> Sequence[SSAValue]:
        return [self.x]


@ascend_op
class Expm1Op(FloatUnaryOp):
    """exp(x) - 1, accurate near 0."""

    name = "ascend.expm1"
    traits = traits_def(KeepsSmall())
    formula = plain_function(np.expm1)


@ascend_op
class Log1pOp(FloatUnaryOp):
    """log(1 + x), accurate near 0."""

    name = "ascend.log1p"
    traits = traits_def(BoundedResult(), KeepsSmall())
    formula = plain_function(np.log1p)


@ascend_op
class ErfOp(FloatUnaryOp):
    """The error function of x."""

    name = "ascend.erf"
    traits = traits_def(BoundedResult(), Saturates())

    def formula(self, x: Array) -> Array:
        from scipy.special import erf  # It is slow to import.

        return erf(x)


@ascend_op
class FloorOp(FloatUnaryOp):
    """x rounded down."""

    name = "ascend.floor"
    formula = plain_function(np.floor)


@ascend_op
class CeilOp(FloatUnaryOp):
    """x rounded up."""

    name = "ascend.ceil"
    formula = plain_function(np.ceil)


@ascend_op
class RoundOp(FloatUnaryOp):
    """The nearest whole number. A half goes to the even one."""

    name = "ascend.round"
    formula = plain_function(np.rint)


@ascend_op
class SignOp(NumericUnaryOp):
    """1, -1 or 0, as x is positive, negative or 0. NaN stays."""

    name = "ascend.sign"
    traits = traits_def(BoundedResult())
    formula = plain_function(np.sign)

    def magnified(self) -> Sequence[SSAValue]:
        return [self.x]


@ascend_op
class LogicalNotOp(UnaryOp):
    """not x"""

    name = "ascend.logical_not"
    formula = plain_function(np.logical_not)

    def infer(self, x: Tensor) -> Tensor:
        check(x.dtype is BOOL, "x must hold i1")
        return super().infer(x)


@ascend_op
class IsFiniteOp(UnaryOp):
    """False for NaN and the infinities."""

    name = "ascend.is_finite"
    formula = plain_function(np.isfinite)

    def infer(self, x: Tensor) -> Tensor:
        return x.with_dtype(BOOL)


class _FloatTestOp(UnaryOp):
    def infer(self, x: Tensor) -> Tensor:
        check_float(x)
        return x.with_dtype(BOOL)


@ascend_op
class IsNanOp(_FloatTestOp):
    """Whether x is NaN."""

    name = "ascend.is_nan"
    formula = plain_function(np.isnan)


@ascend_op
class IsInfOp(_FloatTestOp):
    """Whether x is infinite."""

    name = "ascend.is_inf"
    formula = plain_function(np.isinf)


@ascend_op
class IsPosInfOp(_FloatTestOp):
    """Whether x is positive infinity."""

    name = "ascend.is_pos_inf"
    formula = plain_function(np.isposinf)


@ascend_op
class IsNegInfOp(_FloatTestOp):
    """Whether x is negative infinity."""

    name = "ascend.is_neg_inf"
    formula = plain_function(np.isneginf)

"""The circular and hyperbolic functions, and their inverses."""

import numpy as np
from xdsl.irdl import traits_def

from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.elementwise import plain_function
from ascend_dialect.ops.traits import BoundedResult, Periodic, Saturates
from ascend_dialect.ops.unary import FloatUnaryOp


@ascend_op
class SinOp(FloatUnaryOp):
    """The sine of x."""

    name = "ascend.sin"
    traits = traits_def(BoundedResult(), Saturates(), Periodic())
    formula = plain_function(np.sin)


@ascend_op
class CosOp(FloatUnaryOp):
    """The cosine of x."""

    name = "ascend.cos"
    traits = traits_def(BoundedResult(), Saturates(), Periodic())
    formula = plain_function(np.cos)


@ascend_op
class TanhOp(FloatUnaryOp):
    """The hyperbolic tangent of x."""

    name = "ascend.tanh"
    traits = traits_def(BoundedResult(), Saturates())
    formula = plain_function(np.tanh)


@ascend_op
class TanOp(FloatUnaryOp):
    """The tangent of x."""

    name = "ascend.tan"
    traits = traits_def(Periodic())
    formula = plain_function(np.tan)


@ascend_op
class SinhOp(FloatUnaryOp):
    """The hyperbolic sine of x."""

    name = "ascend.sinh"
    formula = plain_function(np.sinh)


@ascend_op
class CoshOp(FloatUnaryOp):
    """The hyperbolic cosine of x."""

    name = "ascend.cosh"
    formula = plain_function(np.cosh)


@ascend_op
class AsinOp(FloatUnaryOp):
    """The inverse sine of x."""

    name = "ascend.asin"
    traits = traits_def(BoundedResult())
    formula = plain_function(np.arcsin)


@ascend_op
class AcosOp(FloatUnaryOp):
    """The inverse cosine of x."""

    name = "ascend.acos"
    traits = traits_def(BoundedResult())
    formula = plain_function(np.arccos)


@ascend_op
class AtanOp(FloatUnaryOp):
    """The inverse tangent of x."""

    name = "ascend.atan"
    traits = traits_def(BoundedResult())
    formula = plain_function(np.arctan)


@ascend_op
class AsinhOp(FloatUnaryOp):
    """The inverse hyperbolic sine of x."""

    name = "ascend.asinh"
    traits = traits_def(BoundedResult())
    formula = plain_function(np.arcsinh)


@ascend_op
class AcoshOp(FloatUnaryOp):
    """The inverse hyperbolic cosine of x."""

    name = "ascend.acosh"
    traits = traits_def(BoundedResult())
    formula = plain_function(np.arccosh)


@ascend_op
class AtanhOp(FloatUnaryOp):
    """The inverse hyperbolic tangent of x."""

    name = "ascend.atanh"
    traits = traits_def(BoundedResult())
    formula = plain_function(np.arctanh)

"""The rule for ops that work element by element, and those of them that take several tensors."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import numpy as np
from xdsl.ir import SSAValue
from xdsl.irdl import result_def, traits_def
from xdsl.utils.exceptions import VerifyException

from ascend_dialect.dtypes import BOOL, F32, F64, I64, DType
from ascend_dialect.errors import check
from ascend_dialect.formats import ND
from ascend_dialect.ir.dims import Dim, Shape, broadcast, exact_quotient, is_size
from ascend_dialect.ir.tensors import Array, Tensor, tensor_of
from ascend_dialect.ops.base import TypedOp
from ascend_dialect.ops.checks import (
    check_number,
    check_same_dtype,
)
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.operands import operand
from ascend_dialect.ops.structure import const_of
from ascend_dialect.ops.traits import (
    Commutative,
    Elementwise,
    KeepsSmall,
    KernelTables,
)
from ascend_dialect.reference.arithmetic import truncating_divide, wide


def plain_function(function: Callable[..., Any]) -> Any:
    """A function as a method that needs nothing of its op."""
    return staticmethod(function)


class ElementwiseOp(TypedOp):
    """Each element of the result depends on the operands' elements at its place alone."""

    y = result_def()
    TAKES_BLOCKED: ClassVar[bool] = True
    traits = traits_def(Elementwise())

    def formula(self, *operands: Any, **unused: Any) -> Any:
        """The numpy function, on floats of at least 32 bits."""
        raise NotImplementedError

    def compute(self, *operands: Any, **unused: Any) -> Any:
        return self.formula(*(x if x is None else wide(x) for x in operands))

    def bounds(self) -> tuple[Sequence[int], Sequence[int]]:
        """The operands that only bound the result from below, and those that do from above."""
        return (), ()


def broadcast_tensors(dtype: DType, *inputs: Tensor) -> Tensor:
    """Origin shapes broadcast. A blocked operand's partners are scalars, or in its format."""
    shape: Shape | None = ()
    for x in inputs:
        shape = None if shape is None or x.shape is None else broadcast(shape, x.shape)
    formatted = [x for x in inputs if x.layout != ND]
    if not formatted:
        return Tensor(dtype, shape)
    lead = max(formatted, key=lambda x: (x.layout.is_blocked, x.size != 1, x.rank))
    layout = lead.layout
    for x in inputs:
        if x.layout != layout and x.size != 1 and (layout.is_blocked or x.layout != ND):
            raise VerifyException(f"operands mix the formats {layout} and {x.layout}")
    if shape is not None and len(shape) != lead.rank and layout.origin != "ND":
        check(not layout.is_blocked, f"broadcasting cannot raise the rank of {layout.format}")
        return Tensor(dtype, shape)
    return Tensor(dtype, shape, layout)


class BinaryOp(ElementwiseOp):
    x1 = operand()
    x2 = operand()


class _ArithmeticOp(BinaryOp):
    def infer(self, x1: Tensor, x2: Tensor) -> Tensor:
        check_number(x1, "x1")
        check_same_dtype(x1, x2)
        return broadcast_tensors(x1.dtype, x1, x2)


class _ComparisonOp(BinaryOp):
    def infer(self, x1: Tensor, x2: Tensor) -> Tensor:
        check_same_dtype(x1, x2)
        return broadcast_tensors(BOOL, x1, x2)


class LogicalOp(BinaryOp):
    def infer(self, x1: Tensor, x2: Tensor) -> Tensor:
        check(x1.dtype is x2.dtype is BOOL, "both operands must hold i1")
        return broadcast_tensors(BOOL, x1, x2)


@ascend_op
class AddOp(_ArithmeticOp):
    """x1 + x2"""

    name = "ascend.add"
    traits = traits_def(Commutative(), KeepsSmall(), KernelTables("Add"))
    formula = plain_function(np.add)
    compute_size = plain_function(operator.add)


@ascend_op
class SubOp(_ArithmeticOp):
    """x1 - x2"""

    name = "ascend.sub"
    traits = traits_def(KeepsSmall())
    formula = plain_function(np.subtract)
    compute_size = plain_function(operator.sub)


@ascend_op
class MulOp(_ArithmeticOp):
    """x1 * x2"""

    name = "ascend.mul"
    traits = traits_def(Commutative(), KeepsSmall())
    formula = plain_function(np.multiply)
    compute_size = plain_function(operator.mul)


@ascend_op
class RealDivOp(_ArithmeticOp):
    """x1 / x2. Integers truncate."""

    name = "ascend.real_div"

    def formula(self, a: Array, b: Array) -> Array:
        return a / b if a.dtype.kind == "f" else truncating_divide(a, b)

    def compute_size(self, a: Dim, b: Dim) -> Dim | None:
        if isinstance(a, int) and isinstance(b, int) and a >= 0 and b > 0:
            return a // b
        return exact_quotient(a, b)

    def magnified(self) -> Sequence[SSAValue]:
        return [self.x2]


class _RemainderOp(_ArithmeticOp):
    def compute(self, a: Array, b: Array) -> Array:
        if np.issubdtype(b.dtype, np.integer) and np.any(b == 0):
            raise ZeroDivisionError("integer division by zero")
        return super().compute(a, b)

    def magnified(self) -> Sequence[SSAValue]:
        return [self.x2]


@ascend_op
class FloorModOp(_RemainderOp):
    """The remainder of x1 / x2, with the sign of x2."""

    name = "ascend.floor_mod"
    formula = plain_function(np.mod)


@ascend_op
class ModOp(_RemainderOp):
    """The remainder of x1 / x2, with the sign of x1."""

    name = "ascend.mod"
    formula = plain_function(np.fmod)


@ascend_op
class PowOp(BinaryOp):
    """x1 to the power x2, in x1's dtype. x2 may have another."""

    name = "ascend.pow"
    traits = traits_def(KeepsSmall())

    def infer(self, x1: Tensor, x2: Tensor) -> Tensor:
        check_number(x1, "x1")
        check_number(x2, "x2")
        return broadcast_tensors(x1.dtype, x1, x2)

    @property
    def common_dtype(self) -> DType:
        """The dtype that the power is taken in."""
        base, exponent = tensor_of(self.x1).dtype, tensor_of(self.x2).dtype
        choices = (base, I64) if base.is_int and exponent.is_int else (base, F32)
        return next((each for each in choices if each.holds(base) and each.holds(exponent)), F64)

    def formula(self, a: Array, b: Array) -> Array:
        if a.dtype != b.dtype:
            a, b = (wide(x.astype(self.common_dtype.numpy)) for x in (a, b))
        is_cube = b.ndim == 0 and b == 3  # GELU's, for which numpy's general power is slow.
        return a * a * a if is_cube else np.power(a, b)

    def magnified(self) -> Sequence[SSAValue]:
        const = const_of(self.x2)
        exponents = const.inline_values() if const else None
        return () if exponents and min(exponents) >= 1 else [self.x1]


@ascend_op
class MaximumOp(_ArithmeticOp):
    """The larger of x1 and x2, or NaN if either is."""

    name = "ascend.maximum"
    traits = traits_def(Commutative(), KeepsSmall())
    formula = plain_function(np.maximum)

    def bounds(self) -> tuple[Sequence[int], Sequence[int]]:
        return (0, 1), ()


@ascend_op
class MinimumOp(_ArithmeticOp):
    """The smaller of x1 and x2, or NaN if either is."""

    name = "ascend.minimum"
    traits = traits_def(Commutative(), KeepsSmall())
    formula = plain_function(np.minimum)

    def bounds(self) -> tuple[Sequence[int], Sequence[int]]:
        return (), (0, 1)


@ascend_op
class EqualOp(_ComparisonOp):
    """x1 == x2"""

    name = "ascend.equal"
    traits = traits_def(Commutative())
    formula = plain_function(np.equal)

    def compute_size(self, a: Dim, b: Dim) -> Dim | None:
        if a == b:
            return 1
        return 0 if is_size(a - b - 1) or is_size(b - a - 1) else None


@ascend_op
class LessOp(_ComparisonOp):
    """x1 < x2"""

    name = "ascend.less"
    formula = plain_function(np.less)


@ascend_op
class LessEqualOp(_ComparisonOp):
    """x1 <= x2"""

    name = "ascend.less_equal"
    formula = plain_function(np.less_equal)


@ascend_op
class GreaterOp(_ComparisonOp):
    """x1 > x2"""

    name = "ascend.greater"
    formula = plain_function(np.greater)


@ascend_op
class GreaterEqualOp(_ComparisonOp):
    """x1 >= x2"""

    name = "ascend.greater_equal"
    formula = plain_function(np.greater_equal)


@ascend_op
class LogicalAndOp(LogicalOp):
    """x1 and x2"""

    name = "ascend.logical_and"
    traits = traits_def(Commutative())
    formula = plain_function(np.logical_and)


@ascend_op
class LogicalOrOp(LogicalOp):
    """x1 or x2"""

    name = "ascend.logical_or"
    traits = traits_def(Commutative())
    formula = plain_function(np.logical_or)


@ascend_op
class SelectV2Op(ElementwiseOp):
    """x1 where the condition holds, and x2 elsewhere."""

    name = "ascend.select_v2"
    condition = operand()
    x1 = operand()
    x2 = operand()
    traits = traits_def(KeepsSmall())
    formula = plain_function(np.where)

    def infer(self, condition: Tensor, x1: Tensor, x2: Tensor) -> Tensor:
        check(condition.dtype is BOOL, "the condition must hold i1")
        check_same_dtype(x1, x2)
        return broadcast_tensors(x1.dtype, condition, x1, x2)

    def compute_size(self, condition: Dim, a: Dim, b: Dim) -> Dim:
        return a if condition else b


@ascend_op
class ClipByValueOp(ElementwiseOp):
    """minimum(maximum(x, min), max)"""

    name = "ascend.clip_by_value"
    x = operand()
    min = operand()
    max = operand()
    traits = traits_def(KeepsSmall())

    def infer(self, x: Tensor, low: Tensor, high: Tensor) -> Tensor:
        check_number(x)
        check_same_dtype(x, low, high)
        return broadcast_tensors(x.dtype, x, low, high)

    def formula(self, x: Array, low: Array, high: Array) -> Array:
        return np.minimum(np.maximum(x, low), high)

    def bounds(self) -> tuple[Sequence[int], Sequence[int]]:
        return [1], [2]

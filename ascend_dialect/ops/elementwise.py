"""The rule for ops that work element by element, and those of them that take several tensors."""

from typing import ClassVar

from xdsl.irdl import operand_def, result_def

from ascend_dialect.dtypes import BOOL, DType
from ascend_dialect.errors import check
from ascend_dialect.formats import ND
from ascend_dialect.ir.dims import Shape, broadcast
from ascend_dialect.ir.tensors import Tensor
from ascend_dialect.ops.base import TypedOp, ascend_op, check_number, check_same_dtype


class ElementwiseOp(TypedOp):
    """Each element of the result depends on the operands' elements at its place alone."""

    y = result_def()
    TAKES_BLOCKED: ClassVar[bool] = True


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
            check(False, f"operands mix the formats {layout} and {x.layout}")
    if shape is not None and len(shape) != lead.rank and layout.origin != "ND":
        check(not layout.is_blocked, f"broadcasting cannot raise the rank of {layout.format}")
        return Tensor(dtype, shape)
    return Tensor(dtype, shape, layout)


class BinaryOp(ElementwiseOp):
    x1 = operand_def()
    x2 = operand_def()
    COMMUTES: ClassVar[bool] = False


class _ArithmeticOp(BinaryOp):
    def infer(self, x1: Tensor, x2: Tensor) -> Tensor:
        check_number(x1, "x1")
        check_same_dtype(x1, x2)
        return broadcast_tensors(x1.dtype, x1, x2)


class _ComparisonOp(BinaryOp):
    def infer(self, x1: Tensor, x2: Tensor) -> Tensor:
        check_same_dtype(x1, x2)
        return broadcast_tensors(BOOL, x1, x2)


class _LogicalOp(BinaryOp):
    def infer(self, x1: Tensor, x2: Tensor) -> Tensor:
        check(x1.dtype is x2.dtype is BOOL, "both operands must hold i1")
        return broadcast_tensors(BOOL, x1, x2)


@ascend_op
class AddOp(_ArithmeticOp):
    """x1 + x2"""

    name = "ascend.add"
    COMMUTES: ClassVar[bool] = True


@ascend_op
class SubOp(_ArithmeticOp):
    """x1 - x2"""

    name = "ascend.sub"


@ascend_op
class MulOp(_ArithmeticOp):
    """x1 * x2"""

    name = "ascend.mul"
    COMMUTES: ClassVar[bool] = True


@ascend_op
class RealDivOp(_ArithmeticOp):
    """x1 / x2. Integers truncate."""

    name = "ascend.real_div"


@ascend_op
class FloorModOp(_ArithmeticOp):
    """The remainder of x1 / x2, with the sign of x2."""

    name = "ascend.floor_mod"


@ascend_op
class PowOp(_ArithmeticOp):
    """x1 to the power x2."""

    name = "ascend.pow"


@ascend_op
class MaximumOp(_ArithmeticOp):
    """The larger of x1 and x2, or NaN if either is."""

    name = "ascend.maximum"
    COMMUTES: ClassVar[bool] = True


@ascend_op
class MinimumOp(_ArithmeticOp):
    """The smaller of x1 and x2, or NaN if either is."""

    name = "ascend.minimum"
    COMMUTES: ClassVar[bool] = True


@ascend_op
class EqualOp(_ComparisonOp):
    """x1 == x2"""

    name = "ascend.equal"
    COMMUTES: ClassVar[bool] = True


@ascend_op
class LessOp(_ComparisonOp):
    """x1 < x2"""

    name = "ascend.less"


@ascend_op
class LessEqualOp(_ComparisonOp):
    """x1 <= x2"""

    name = "ascend.less_equal"


@ascend_op
class GreaterOp(_ComparisonOp):
    """x1 > x2"""

    name = "ascend.greater"


@ascend_op
class GreaterEqualOp(_ComparisonOp):
    """x1 >= x2"""

    name = "ascend.greater_equal"


@ascend_op
class LogicalAndOp(_LogicalOp):
    """x1 and x2"""

    name = "ascend.logical_and"
    COMMUTES: ClassVar[bool] = True


@ascend_op
class LogicalOrOp(_LogicalOp):
    """x1 or x2"""

    name = "ascend.logical_or"
    COMMUTES: ClassVar[bool] = True


@ascend_op
class SelectV2Op(ElementwiseOp):
    """x1 where the condition holds, and x2 elsewhere."""

    name = "ascend.select_v2"
    condition = operand_def()
    x1 = operand_def()
    x2 = operand_def()

    def infer(self, condition: Tensor, x1: Tensor, x2: Tensor) -> Tensor:
        check(condition.dtype is BOOL, "the condition must hold i1")
        check_same_dtype(x1, x2)
        return broadcast_tensors(x1.dtype, condition, x1, x2)


@ascend_op
class ClipByValueOp(ElementwiseOp):
    """minimum(maximum(x, min), max)"""

    name = "ascend.clip_by_value"
    x = operand_def()
    min = operand_def()
    max = operand_def()

    def infer(self, x: Tensor, low: Tensor, high: Tensor) -> Tensor:
        check_number(x)
        check_same_dtype(x, low, high)
        return broadcast_tensors(x.dtype, x, low, high)

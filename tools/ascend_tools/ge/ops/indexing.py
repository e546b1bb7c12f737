"""Scatters, running sums and triangles."""

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import BOOL, F16, F32, I8, I32, UI8
from ascend_dialect.errors import check
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops.fused import Body
from ascend_tools.ge.ops.movement import from_the_front
from ascend_tools.ge.ops.table import Tolerated, lowers, prototype, same_names

same_names("Cumsum", "x axis")
same_names("Trilu", "x k?")

for _type, _reduction in (("TensorScatterUpdate", "none"), ("TensorScatterAdd", "add")):
    prototype(
        _type,
        ops.TensorScatterUpdateOp,
        "x indices updates",
        "y",
        {"reduction": Tolerated()},
        when=lambda op, reduction=_reduction: op.reduction == reduction,
        defaults={"reduction": _reduction},
    )


@lowers(ops.TensorScatterUpdateOp)
def _scatter_nd(op: ops.TensorScatterUpdateOp, build: Body) -> SSAValue | None:
    check(op.reduction in ("none", "add"), f"GE has no {op.reduction} that leaves x as it is")
    dtype = tensor_of(op.x).dtype
    has_sums = dtype in (F16, F32, I8, I32, UI8)
    check(op.reduction == "none" or has_sums, f"TensorScatterAdd does not take {dtype}")
    return _with_wrapped_indices(op, build)


def _with_wrapped_indices(
    op: ops.TensorScatterUpdateOp | ops.ScatterNdAddOp, build: Body
) -> SSAValue | None:
    """GE's kernels refuse negative indices."""
    shape = build.tensor(op.indices).shape
    if shape and isinstance(shape[-1], int):
        axes = build.ints(range(shape[-1]))
    else:
        axes = build.range(0, build.extent(op.indices, -1), 1)
    if (indices := from_the_front(op.indices, op.x, axes, build)) is op.indices:
        return None
    return build(type(op)(op.x, indices, op.updates, **op.property_values()))


lowers(ops.ScatterNdAddOp)(_with_wrapped_indices)

_ELEMENT_REDUCTIONS = ("none", "add", "mul")
"""GE's kernel takes any other for none."""

same_names(
    "ScatterElements", "data indices updates", when=lambda op: op.reduction in _ELEMENT_REDUCTIONS
)


@lowers(ops.ScatterElementsOp)
def _scatter_elements(op: ops.ScatterElementsOp, build: Body) -> SSAValue | None:
    """GE's prototype has neither negative indices nor bools."""
    check(op.reduction in _ELEMENT_REDUCTIONS, f"GE's op has no reduction {op.reduction}")
    indices = from_the_front(op.indices, op.x, build.scalar(op.axis, I32), build)
    dtype = tensor_of(op.x).dtype
    if indices is op.indices and dtype is not BOOL:
        return None
    x, updates = (build.cast(each, I32 if dtype is BOOL else dtype) for each in (op.x, op.updates))
    y = build.scatter_elements(x, indices, updates, axis=op.axis, reduction=op.reduction)
    return build.cast(y, dtype)

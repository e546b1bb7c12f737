"""LSTM and GRU."""

from collections.abc import Sequence

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import F16, F32
from ascend_dialect.errors import check
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops.fused import Body
from ascend_tools.ge.ops.table import Tolerated, lowers, same_names

_INPUTS = "x w r b? sequence_lens? initial_h?"
_ATTRIBUTES = {
    **dict.fromkeys(("activation_alpha", "activation_beta", "activations"), Tolerated([()])),
    "clip": -1.0,
    "batch_first": Tolerated(),
}

same_names(
    "CommonLSTM", f"{_INPUTS} initial_c? p?", "y y_h y_c", {**_ATTRIBUTES, "input_forget": 0}
)
same_names("CommonGRU", _INPUTS, "y y_h", _ATTRIBUTES)


@lowers(ops.CommonLSTMOp)
@lowers(ops.CommonGRUOp)
def _steps_first(op: ops.RecurrentOp, build: Body) -> Sequence[SSAValue] | None:
    dtype = tensor_of(op.x).dtype
    check(dtype in (F16, F32), f"GE's op does not take {dtype}")
    if not op.batch_first:
        return None

    def swapped(x: SSAValue | None) -> SSAValue | None:
        return x and build.transpose(x, [1, 0, 2])

    x, w, r, b, lengths, *rest = op.in_place(op.operands)
    operands = swapped(x), w, r, b, lengths, *map(swapped, rest[:2]), *rest[2:]
    properties = {name: getattr(op, name) for name in op.PROPERTIES if name != "batch_first"}
    build(new := type(op)(*operands, result_count=len(op.results), **properties))
    y, *states = new.results
    return build.transpose(y, [2, 0, 1, 3]), *(build.transpose(x, [1, 0, 2]) for x in states)

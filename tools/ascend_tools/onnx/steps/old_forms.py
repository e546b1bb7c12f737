"""What many ops lacked in the oldest opsets."""

import numpy as np

from ascend_tools.onnx.steps.draft import DOWN, UP, Draft, need, step
from ascend_tools.onnx.steps.inputs import REDUCTIONS

# Before opset 11, axes do not count from the end.


def _axes_from_the_start(d: Draft) -> None:
    op_type = d.node.op_type
    for name in ("axis", "axes"):
        listed = np.array(d.get(name, 0))
        if (listed < 0).any():
            rank = d.rank() + (listed.size if op_type == "Unsqueeze" else 0)
            d.set(name, np.where(listed < 0, listed + rank, listed).tolist())


step(DOWN, 11, f"{REDUCTIONS} ReduceSum ArgMax ArgMin Compress Concat Flatten Split")(
    _axes_from_the_start
)
step(DOWN, 11, "Gather Hardmax LogSoftmax Softmax Squeeze Unsqueeze")(_axes_from_the_start)


@step(DOWN, 11, "Slice")
def _slice_11_down(d: Draft) -> None:
    if (axes := d.known(3)) is not None and (axes < 0).any():
        d.set_input(3, d.constant(axes % d.rank(), d.code(3)))


@step(DOWN, 11, "Scan")
def _scan_down(d: Draft) -> None:
    axes = [*d.get("scan_input_axes", ()), *d.get("scan_output_axes", ())]
    need(min(axes, default=0) >= 0, "the older op has no negative axes")


# Before opset 7, attributes asked for what is now always so.


@step(UP, 7, "Add And Div Equal Gemm Greater Less Mul Or Pow Sub Xor")
def _broadcast_up(d: Draft) -> None:
    is_aligned, axis = d.pop("broadcast"), d.pop("axis")
    if is_aligned and axis is not None and (ones := range(d.rank(1), d.rank() - axis % d.rank())):
        d.set_input(1, d.add("Unsqueeze", d.input(1), axes=[*ones]))


step(UP, 7, "BatchNormalization Dropout")(lambda d: d.pop("is_test"))
step(UP, 7, "PRelu")(lambda d: need(d.shape(1) in ((), (1,)), "its slope is by channel"))

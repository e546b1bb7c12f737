"""Each op's ONNX form, with reading and writing side by side. The families are the dialect's."""

from ascend_tools.onnx.ops import (  # noqa: F401
    activations,
    attention,
    control,
    convolutions,
    elementwise,
    indexing,
    movement,
    noise,
    norms,
    pixels,
    products,
    qdq,
    recurrent,
    reductions,
    resizing,
    rotary,
    selection,
    shapes,
    splits,
    windows,
)

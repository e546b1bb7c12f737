"""Each op's GE prototype, which serves reading and writing. The families are the dialect's."""

from ascend_tools.ge.ops import (  # noqa: F401
    contractions,
    control,
    convolutions,
    elementwise,
    gates,
    indexing,
    movement,
    noise,
    norms,
    pixels,
    products,
    quantization,
    recurrent,
    reductions,
    resizing,
    rotary,
    selection,
    shapes,
    splits,
    windows,
)

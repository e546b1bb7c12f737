"""Each op's GE prototype, which serves reading and writing. The families are the dialect's."""

from ascend_tools.ge.ops import (  # noqa: F401
    elementwise,
    indexing,
    movement,
    noise,
    norms,
    products,
    recurrent,
    reductions,
    selection,
    shapes,
    splits,
    windows,
)

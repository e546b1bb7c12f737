"""How much work an op is."""

from __future__ import annotations

import math
from collections.abc import Sequence

from xdsl.ir import Operation

from ascend_dialect import ops
from ascend_dialect.ir.tensors import Tensor
from ascend_dialect.ops.convolutions import FilterOp, TransposedConvolutionOp
from ascend_dialect.ops.fused import FusedOp
from ascend_dialect.ops.recurrent import RecurrentOp
from ascend_dialect.ops.traits import Cube, Elementwise, has


def _size(tensor: Tensor) -> int:
    return math.prod(tensor.static_shape or (1,))


def _places(image: Tensor) -> int:
    """The number of an image's pixels, over the whole batch."""
    shape = image.static_shape or (1, 1)
    return _size(image) // max(shape[image.layout.axes(len(shape)).index("C")], 1)


def multiply_adds(op: Operation, inputs: Sequence[Tensor], results: Sequence[Tensor]) -> int:
    """Those of a product, a convolution or a recurrent op, also inside a fused op."""
    if isinstance(op, ops.ProductOp):
        shape = inputs[0].static_shape or (1, 1)
        return _size(results[0]) * shape[-2 if op.transposed[0] else -1]
    if isinstance(op, FilterOp):
        tensors = dict(zip(op.operands, inputs))
        image = tensors[op.x] if isinstance(op, TransposedConvolutionOp) else results[0]
        return _places(image) * _size(tensors[op.filter])
    if isinstance(op, RecurrentOp):
        x, w, r = inputs[:3]
        return math.prod((x.static_shape or ())[:2]) * (_size(w) + _size(r))
    if isinstance(op, FusedOp) and not has(op, Elementwise):
        body = op.on_arguments(inputs)[1].body
        return sum(
            multiply_adds(
                part, [*map(body.tensor, part.operands)], [*map(body.tensor, part.results)]
            )
            for part in body.ops
        )
    if (has(op, Cube) or isinstance(op, ops.EinsumOp)) and len(inputs) > 1:
        # Exact for two matrices, since each of the three sizes is in two of the tensors.
        return math.isqrt(_size(inputs[0]) * _size(inputs[1]) * _size(results[0]))
    return 0

"""Products with a bias on a batch of matrices. ONNX has one node for each only on a matrix.

Flattening the batch costs a Reshape before and one after, which siblings and chains share.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from xdsl.ir import Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.formats import ND
from ascend_dialect.ir.tensors import tensor_of
from ascend_passes.engine.builder import Builder
from ascend_passes.engine.fusion import Fusion, Stage
from ascend_passes.matching import (
    constant_ints,
    is_constant,
    require_no_replaced_operand,
    sole_user,
)

_MAX_SIBLINGS, _MAX_CHAIN = 16, 8


class _Layer(NamedTuple):
    """activation(a @ w + bias), and what may go on with its rows."""

    product: ops.BatchMatMulV2Op
    bias: SSAValue
    activation: ops.UnaryOp | None
    y: SSAValue
    next: _Layer | None
    reshape: ops.ReshapeOp | None

    @property
    def gain(self) -> int:
        """The nodes saved: an Add for each layer, less a Reshape if none follows anyway."""
        return 1 + self.next.gain if self.next else int(self.reshape is not None)


def _layer(product: Operation | None, depth: int = _MAX_CHAIN) -> _Layer | None:
    if not isinstance(product, ops.BatchMatMulV2Op) or product.adj_x1 or not depth:
        return None
    y, bias, result = product.y, product.bias, tensor_of(product.y)
    if bias is None and isinstance(add := sole_user(y), ops.AddOp):
        (bias,), y = set(add.operands) - {y}, add.y
    shape, is_matrix = result.static_shape, tensor_of(product.x2).rank == 2
    is_plain = result.dtype.is_float and result.dtype is tensor_of(product.x1).dtype
    if not (is_plain and is_matrix and is_constant(product.x2) and result.layout == ND):
        return None
    if bias is None or not shape or 0 in shape or tensor_of(bias).shape != shape[-1:]:
        return None
    activation = sole_user(y)
    if isinstance(activation, ops.UnaryOp) and activation.is_pure and activation.y.type == y.type:
        y = activation.y
    else:
        activation = None
    user = sole_user(y)
    # A 0 in a reshape would copy another size.
    is_fixed = isinstance(user, ops.ReshapeOp) and 0 not in (constant_ints(user.shape) or (0,))
    reshape = user if isinstance(user, ops.ReshapeOp) and is_fixed else None
    following = _layer(user, depth - 1) if user and user.operands[0] is y else None
    return _Layer(product, bias, activation, y, following, reshape)


def _on_rows(layer: _Layer, rows: SSAValue, build: Builder) -> None:
    product, after = layer.product, layer.activation
    y = build(ops.MatMulV2Op(rows, product.x2, layer.bias, transpose_x2=product.adj_x2))
    y = build(type(after)(y, to=None, **after.properties)) if after else y
    if layer.next:
        return _on_rows(layer.next, y, build)
    old = layer.reshape.y if layer.reshape else layer.y
    shape = layer.reshape.shape if layer.reshape else build.ints(tensor_of(old).static_shape or ())
    build.replace(old, build(ops.ReshapeOp(y, shape, to=tensor_of(old))))


class SharedRows(Fusion):
    """a @ w + bias, side by side or in a chain -> mat_muls of a's rows [if ONNX gets smaller]"""

    name = "SharedRowsMatMulPass"
    root = ops.BatchMatMulV2Op
    stage = Stage.LATE

    def rewrite(self, op: ops.BatchMatMulV2Op, build: Builder) -> Sequence[SSAValue] | None:
        shape = tensor_of(op.x1).static_shape
        if build.options.size_of is None or not shape or len(shape) < 3 or 0 in shape:
            return None
        users = (use.operation for use in islice(op.x1.uses, _MAX_SIBLINGS) if use.index == 0)
        found = (_layer(user) for user in users if user.parent is op.parent)
        layers = [layer for layer in found if layer and layer.gain]
        if sum(layer.gain for layer in layers) < 2 or all(x.product is not op for x in layers):
            return None
        rows = build(ops.ReshapeOp(op.x1, build.ints([-1, shape[-1]])))
        for layer in layers:
            _on_rows(layer, rows, build)
        require_no_replaced_operand(build, "a bias is the result of another of the products")
        return ()

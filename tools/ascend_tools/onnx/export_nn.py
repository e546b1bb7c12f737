"""Export rules for convolution, pooling, matrix products and normalisations."""

from collections.abc import Sequence

import numpy as np

from ascend_dialect import ops
from ascend_dialect.dtypes import F32, DType
from ascend_dialect.errors import AscendError
from ascend_dialect.formats import permutation
from ascend_dialect.ir.dims import normal_axes
from ascend_dialect.ir.tensors import all_static, layout_of, tensor_of
from ascend_tools.onnx.emitter import Emitter, Value, rule

_Norm = ops.LayerNormOp | ops.RmsNormOp | ops.AddLayerNormOp | ops.AddRmsNormOp


def _accumulator(op: ops.TypedOp) -> DType:
    """ONNX gives a product, its operands and its bias one dtype."""
    return max((tensor_of(v).dtype for v in (*op.operands, *op.results)), key=lambda t: t.size)


def _onnx_pads(pads: Sequence[int]) -> list[int]:
    return [*pads[::2], *pads[1::2]]


@rule(ops.Conv2DOp, ops.Conv2DV2Op)
def _conv(
    e: Emitter, op: ops.ConvolutionOp, x: Value, filter: Value, bias: Value | None = None
) -> Value:
    axes, weights, dtype = layout_of(op.x).axes(4), tensor_of(op.filter), _accumulator(op)
    perm = permutation(weights.layout.axes(4), "NCHW")
    kernel = weights.shape and all_static(tuple(weights.shape[axis] for axis in perm[2:]))
    y = e(
        "Conv",
        e.cast(e.transpose(x, permutation(axes, "NCHW")), dtype),
        e.cast(e.transpose(filter, perm, fold=True), dtype),
        bias and e.cast(bias, dtype),
        dilations=op.height_width("dilations", axes),
        group=op.groups,
        kernel_shape=kernel,
        pads=_onnx_pads(op.pads),
        strides=op.height_width("strides", axes),
    )
    return e.transpose(e.cast(y, op.requested.dtype), permutation("NCHW", axes))


def _floored_pads(op: ops.PoolOp) -> tuple[list[int] | None, bool]:
    """Pads that give the same windows without `ceil_mode`, if the image's size is static, and
    whether a last window is dropped because it would start beyond the image."""
    x = tensor_of(op.x)
    axes, pads, drops = x.layout.axes(4), list(op.pads), False
    window, strides = op.height_width("ksize", axes), op.height_width("strides", axes)
    before, after = op.image(x), op.slide(x, window, ceil=True)
    for index, axis in enumerate("HW"):
        reach = (after[axis] - 1) * strides[index] + window[index] - before[axis] - pads[2 * index]
        if not isinstance(reach, int):
            return None, False
        drops |= reach < pads[2 * index + 1]
        pads[2 * index + 1] = max(reach, 0)
    return pads, drops


@rule(ops.MaxPoolV3Op, ops.AvgPoolV2Op)
def _pool(e: Emitter, op: ops.PoolOp, x: Value) -> Value:
    axes, pads, ceil_mode = layout_of(op.x).axes(4), op.pads, op.ceil_mode
    counts_pads = isinstance(op, ops.AvgPoolV2Op) and not op.exclusive
    if ceil_mode and e.opset < 22:
        # These opsets lack ceil_mode, or keep a last window that starts in the padding.
        floored, drops = _floored_pads(op)
        grows = floored is None or any(new > old for new, old in zip(floored, pads))
        if counts_pads and grows and e.opset < 19:
            raise AscendError("ceil_mode with padding that counts needs opset 19")
        if floored is not None and not (counts_pads and grows):
            if e.opset < 10 or drops:
                pads, ceil_mode = floored, False
        elif e.opset < 10:
            raise AscendError("ceil_mode on an image of dynamic size needs opset 10")
    y = e(
        "AveragePool" if isinstance(op, ops.AvgPoolV2Op) else "MaxPool",
        e.transpose(x, permutation(axes, "NCHW")),
        ceil_mode=int(ceil_mode) or None,
        count_include_pad=int(counts_pads) or None,
        kernel_shape=op.height_width("ksize", axes),
        pads=_onnx_pads(pads),
        strides=op.height_width("strides", axes),
    )
    return e.transpose(y, permutation("NCHW", axes))


@rule(ops.MatMulV2Op, ops.MatMulV3Op, ops.BatchMatMulV2Op, ops.BatchMatMulV3Op)
def _product(e: Emitter, op: ops.ProductOp, a: Value, b: Value, bias: Value | None = None) -> Value:
    dtype, (flip_a, flip_b) = _accumulator(op), op.transposed
    a, b, bias = e.cast(a, dtype), e.cast(b, dtype), bias and e.cast(bias, dtype)
    are_matrices = isinstance(op, ops.MatMulOp) or tensor_of(op.y).rank == 2
    if are_matrices and (bias or flip_a or flip_b) and dtype.is_float:  # Runtimes lack the rest.
        addend = bias or (0 if e.opset < 11 else None)
        y = e("Gemm", a, b, addend, transA=int(flip_a) or None, transB=int(flip_b) or None)
    else:
        operands = [a, b]
        for index in (index for index in (0, 1) if op.transposed[index]):
            rank = 2 if are_matrices else e.rank(op.operands[index])
            operands[index] = e.transpose(operands[index], [*range(rank - 2), rank - 1, rank - 2])
        y = e("MatMul", *operands)
        y = e("Add", y, bias) if bias else y
    return e.cast(y, op.requested.dtype)


@rule(ops.BNInferOp)
def _batch_norm(e: Emitter, op: ops.BNInferOp, x: Value, *parameters: Value) -> Value:
    tensor, dtypes = tensor_of(op.x), [each.dtype for each in (x, *parameters)]
    if len(set(dtypes)) > 1 and (e.opset < 15 or dtypes[1::2] != dtypes[2::2]):
        wide = max(dtypes, key=lambda dtype: dtype.size)
        x, parameters = e.cast(x, wide), tuple(e.cast(each, wide) for each in parameters)
    axes = "" if tensor.layout.origin == "ND" else tensor.layout.origin
    first = "".join(sorted(axes, key="NCDHW".index))
    x = e.transpose(x, permutation(axes, first))
    y = e("BatchNormalization", x, *parameters, epsilon=op.epsilon)
    return e.cast(e.transpose(y, permutation(first, axes)), tensor.dtype)


def _unless_all(number: int, value: Value | None) -> Value | None:
    is_neutral = value is not None and value.constant and np.all(value.array() == number)
    return None if is_neutral else value


def _normalise(
    e: Emitter, op: _Norm, x: Value, count: int, gamma: Value, beta: Value | None = None
) -> Value:
    """Layer norm over the last `count` axes or, without `beta`, RMS norm."""
    dtype, epsilon = x.dtype, op.epsilon
    op_type = "LayerNormalization" if beta else "RMSNormalization"
    is_whole = e.has(op_type) and tensor_of(op.gamma).rank == count
    is_uniform = all(each.dtype is dtype for each in (gamma, beta or gamma))
    wide = dtype if dtype.size >= 4 or (is_whole and is_uniform) else F32
    x, gamma, beta = e.cast(x, wide), e.cast(gamma, wide), beta and e.cast(beta, wide)
    if is_whole:
        return e.cast(e(op_type, x, gamma, beta, axis=-count, epsilon=epsilon), dtype)
    axes = [e.axis(axis, op.operands[0]) for axis in range(-count, 0)]
    if beta:
        x = e("Sub", x, e.with_axes("ReduceMean", x, axes))
    variance = e.with_axes("ReduceMean", e("Pow", x, 2), axes)
    y = e("Div", x, e("Sqrt", e("Add", variance, epsilon)))
    y = e("Mul", y, gamma) if _unless_all(1, gamma) else y
    return e.cast(e("Add", y, beta) if _unless_all(0, beta) else y, dtype)


@rule(ops.LayerNormOp)
def _layer_norm(e: Emitter, op: ops.LayerNormOp, x: Value, gamma: Value, beta: Value) -> Value:
    axis = op.begin_norm_axis
    return _normalise(e, op, x, -axis if axis < 0 else e.rank(op.x) - axis, gamma, beta)


@rule(ops.RmsNormOp)
def _rms_norm(e: Emitter, op: ops.RmsNormOp, x: Value, gamma: Value) -> Value:
    return _normalise(e, op, x, e.rank(op.gamma), gamma)


@rule(ops.AddLayerNormOp, ops.AddRmsNormOp)
def _add_norm(
    e: Emitter, op: ops.AddLayerNormOp | ops.AddRmsNormOp, a: Value, b: Value, *parameters: Value
) -> list[Value]:
    x = e("Add", a, b)
    count = 1 if isinstance(op, ops.AddLayerNormOp) else e.rank(op.gamma)
    return [_normalise(e, op, x, count, *parameters), x]


@rule(ops.SoftmaxV2Op)
def _softmax(e: Emitter, op: ops.SoftmaxV2Op, x: Value) -> Value:
    if len(op.axes) == 1 and (e.opset >= 13 or op.axes == (-1,)):
        return e("Softmax", x, axis=e.axis(op.axes[0], op.x))
    rank = e.rank(op.x)
    axes = sorted(normal_axes(op.axes, rank))
    if e.opset < 13:  # Softmax takes all axes from `axis` on.
        perm = [axis for axis in range(rank) if axis not in axes] + axes
        y = e("Softmax", e.transpose(x, perm), axis=rank - len(axes))
        return e.transpose(y, [perm.index(axis) for axis in range(rank)])
    is_filled = 0 not in (tensor_of(op.x).static_shape or (0,))
    if axes == [*range(axes[0], rank)] and (is_filled or e.opset >= 14):
        rows = e("Softmax", e("Flatten", x, axis=axes[0]))
        return e("Reshape", rows, e("Shape", x), allowzero=None if is_filled else 1)
    wide = e.cast(x, F32) if x.dtype.size < 4 else x
    powers = e("Exp", e("Sub", wide, e.with_axes("ReduceMax", wide, axes)))
    return e.cast(e("Div", powers, e.with_axes("ReduceSum", powers, axes)), x.dtype)

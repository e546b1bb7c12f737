"""The result types of opaque nodes: what ONNX infers, as far as runtimes are sure to agree.

A size that is believed is folded into the model, so each op is doubted unless it is listed here.
"""

from collections.abc import Iterable, Mapping, Sequence

from onnx import ModelProto, NodeProto, TensorProto, TypeProto, numpy_helper
from onnx.shape_inference import infer_shapes

from ascend_tools.onnx.accessors import domain_of
from ascend_tools.onnx.header import Header
from ascend_tools.onnx.opaque import ONNX_ERRORS
from ascend_tools.onnx.scopes import nested_nodes, subgraphs
from ascend_tools.onnx.value_types import shape_of

_LISTED = """
    Abs Add And Ceil Cos Div Equal Erf Exp Floor Gelu Greater GreaterOrEqual HardSigmoid HardSwish
    Identity LeakyRelu Less LessOrEqual Log Max Min Mul Neg Not Or Pow Reciprocal Relu Sigmoid Sin
    Sqrt Sub Swish Tanh Where
    Flatten GatherElements GlobalAveragePool ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum
    Acos Acosh Asin Asinh Atan Atanh BitShift BitwiseAnd BitwiseNot BitwiseOr BitwiseXor Cast
    CastLike Celu Clip Cosh Dropout Elu IsInf IsNaN Mean Mish Mod PRelu Round Selu Shrink Sign Sinh
    Softplus Softsign Sum Tan ThresholdedRelu Xor
    BatchNormalization GroupNormalization Hardmax InstanceNormalization LayerNormalization
    LogSoftmax LpNormalization LRN MeanVarianceNormalization RMSNormalization Softmax
    ArgMax ArgMin CumSum GlobalLpPool GlobalMaxPool ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp
    ReduceSumSquare TopK
    Concat Constant ConstantOfShape DepthToSpace Expand Gather GatherND GridSample Pad Reshape
    ScatterElements ScatterND Shape Size SpaceToDepth Split Tile Transpose Trilu Unsqueeze
    Gemm GRU If LSTM MatMul MatMulInteger QLinearMatMul RNN
    DequantizeLinear DynamicQuantizeLinear QuantizeLinear
"""
_PLAIN = {*_LISTED.split()}
"""Their sizes follow from their operands' without rounding, in every form."""

_WINDOWS = {"AveragePool", "Conv", "ConvInteger", "ConvTranspose", "MaxPool", "QLinearConv"}
_RESIZES = {"Resize", "Upsample"}
_DOUBTFUL_RANKS = {"Loop", "Squeeze"}


def _has_only_defaults(node: NodeProto, *names: str) -> bool:
    defaults = (b"", b"NOTSET", b"VALID", b"stretch")
    return not any(
        each.ref_attr_name or each.i or each.ints or each.s not in defaults
        for each in node.attribute
        if each.name in names
    )


def _is_certain(node: NodeProto) -> bool:
    if domain_of(node):
        return False
    if node.op_type in _WINDOWS:
        return _has_only_defaults(node, "auto_pad", "ceil_mode", "output_shape")
    if node.op_type == "Resize":
        return any(node.input[3:]) and _has_only_defaults(node, "keep_aspect_ratio_policy")
    return node.op_type in _PLAIN or (node.op_type == "Slice" and not any(node.input[4:]))


def _certain_axes(node: NodeProto, constants: Mapping[str, TensorProto]) -> Sequence[int]:
    """Those of a standard node whose other sizes are in doubt."""
    if node.op_type in _WINDOWS:
        return 0, 1
    if node.op_type not in _RESIZES or not _has_only_defaults(node, "axes") or any(node.input[3:]):
        return ()
    scales = constants.get(node.input[min(len(node.input) - 1, 2)])
    if scales is None or any(each.s == b"tf_crop_and_resize" for each in node.attribute):
        return ()
    # A power of two multiplies exactly, as a small whole number does.
    exact = {*range(1, 17), 0.5, 0.25, 0.125}
    listed = numpy_helper.to_array(scales).reshape(-1).tolist()
    return [axis for axis, scale in enumerate(listed) if scale in exact]


def forget_sizes(proto: TypeProto, but: Sequence[int] = ()) -> None:
    for axis, dim in enumerate(proto.tensor_type.shape.dim):
        if axis not in but:
            dim.Clear()


def _forget_shape(proto: TypeProto) -> None:
    if proto.HasField("tensor_type"):
        proto.tensor_type.ClearField("shape")


def forget_declared_sizes(nodes: Iterable[NodeProto], ranks_too: bool = False) -> None:
    """Those in bodies go stale when a model's inputs are edited, and loops may break them."""
    for graph in (graph for each in nested_nodes(nodes) for graph in subgraphs(each)):
        for value in (*graph.input, *graph.output, *graph.value_info):
            (_forget_shape if ranks_too else forget_sizes)(value.type)


def _doubt_slopes(model: ModelProto, types: Sequence[TypeProto]) -> None:
    """onnxruntime lets PRelu's slope widen the result as a sum would, and ONNX does not."""
    nodes = nested_nodes(node for each in (model.graph, *model.functions) for node in each.node)
    prelus = [node for node in nodes if node.op_type == "PRelu" and not domain_of(node)]
    for node in prelus:
        node.op_type = "Add"
    for own, other in zip(types, infer_shapes(model).graph.output if prelus else ()):
        narrow, wide = shape_of(own), shape_of(other.type)
        if narrow is None or wide is None or len(narrow) != len(wide):
            _forget_shape(own)
        else:
            forget_sizes(own, but=[axis for axis, size in enumerate(narrow) if size == wide[axis]])


def inferred_types(model: ModelProto, header: Header) -> list[TypeProto]:
    """The result types of a `model_of`, which is used up. One that cannot be told is empty."""
    node = model.graph.node[0]
    forget_declared_sizes([node], ranks_too=True)
    try:
        types = [value.type for value in infer_shapes(model).graph.output]
        _doubt_slopes(model, types)
    except ONNX_ERRORS:
        return [TypeProto() for _ in model.graph.output]
    run = [each for each in header.reached(node)[0] if header.function(each) is None]
    # Before opset 11, ONNX takes one branch's shape for both, which runtimes do not enforce.
    doubtful = _DOUBTFUL_RANKS | ({"If"} if header.opset < 11 else set())
    has_ranks = not any(each.op_type in doubtful for each in run)
    if has_ranks and all(map(_is_certain, run)):
        return types
    constants = {tensor.name: tensor for tensor in model.graph.initializer}
    is_standard = not domain_of(node) and header.function(node) is None
    for proto in types:
        forget_sizes(proto, but=_certain_axes(node, constants) if is_standard else ())
        if not has_ranks:
            _forget_shape(proto)
    return types

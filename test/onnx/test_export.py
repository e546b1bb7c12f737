"""Graphs that were typed in MLIR, as ONNX."""

import re

import numpy as np
import onnx
import pytest
from onnx_models import error_of, feeds

from ascend_dialect import AscendError, GraphBuilder, ops
from ascend_dialect.dtypes import F32, dtype_named
from ascend_dialect.ir.graph import main_function
from ascend_dialect.ir.names import Port
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.reference.execute import execute
from ascend_tools import mlir
from ascend_tools.onnx import read, runner, size_of, write
from onnx_text import op_types
from shared_data import ROOT

GOLDEN = (ROOT / "test/filecheck/dialect/ops.mlir").read_text("utf-8")
EVERY_OP = [
    pytest.param(op, id=f"{op.name[7:]}-{op.results[0].name_hint}")
    for op in mlir.parse(re.sub(r"\bf16\b|(?<=x)f16", "f32", GOLDEN)).walk()
    if isinstance(op, ops.TypedOp)
    and not tensor_of(op.results[0]).layout.is_blocked
    and not isinstance(op, ops.TransposeOp | ops.RangeOp)  # Random operands do not suit these.
]
NEEDS_OPSET_11 = (ops.FloorModOp, ops.GatherElementsOp, ops.GatherNdOp, ops.PadV3Op)


def alone(op):
    """A module of `op`, whose operands are inputs unless they are constant."""
    build, values = GraphBuilder(), {}
    for index, value in enumerate(dict.fromkeys(op.operands)):
        is_constant = isinstance(value.owner, ops.ConstOp)
        values[value] = (
            build(value.owner.clone())
            if is_constant
            else build.argument(Port(f"x{index}"), value.type)
        )
    build.insert(copy := op.clone(values))
    return build.finish(**{f"y{index}": y for index, y in enumerate(copy.results)}), copy


def exported(module, path, opset=None):
    """Checks the model against the kernels, under onnxruntime and after importing it again."""
    write(module, path, opset)
    onnx.checker.check_model(path, full_check=True)
    model = onnx.load(path)
    inputs = list(feeds(model))[-1]
    expected = execute(main_function(module), [*inputs.values()])
    error_of(runner(path)(inputs), expected)
    again = read(path)
    if not any(isinstance(op, ops.OpaqueOp) for op in again.walk()):
        error_of(execute(main_function(again), [*inputs.values()]), expected)
    return model


@pytest.mark.parametrize("op", EVERY_OP)
def test_every_op_in_old_and_new_opsets(tmp_path, op):
    module, op = alone(op)
    for opset in (11, 18, 23) if isinstance(op, NEEDS_OPSET_11) else (9, 13, 18, 23):
        nodes = op_types(exported(module, tmp_path / "out.onnx", opset))
        assert max(size_of(module, opset)(op), 1) == len(nodes)  # An output needs a node.


def test_a_remembered_count_is_not_given_for_a_scale_of_ones_or_another_dtype(tmp_path):
    varied, ones = np.arange(100, dtype="float32"), np.ones(100, "float32")
    count = None
    for scale in (varied, ones, varied + 1, ones * 2, varied.astype("float16")):
        build = GraphBuilder()
        x = build.input("x", dtype_named(scale.dtype.name), [2, 100])
        y = build(ops.RmsNormOp(x, build.const(scale)))
        module = build.finish(y=y)
        count = count or size_of(module, 18)
        assert count(y.owner) == len(op_types(exported(module, tmp_path / "out.onnx", 18)))


def test_a_graph_gets_opset_18_and_the_names_of_its_ports(tmp_path):
    module = mlir.parse("""
        func.func @net(%x: tensor<?x2xf16> {ascend.name = "image", ascend.dims = ["n", ""]},
                       %z: tensor<?x2xf16>) -> tensor<?x2xf16> {
          %y = ascend.relu %x : tensor<?x2xf16> loc("act")
          %after = ascend.depend %y, %z : tensor<?x2xf16>
          func.return %after : tensor<?x2xf16>
        }""")
    model = exported(module, tmp_path / "out.onnx")
    assert [(each.domain, each.version) for each in model.opset_import] == [("", 18)]
    assert " ".join(onnx.printer.to_text(model.graph).split()) == (
        "net (float16[n,2] image, float16[?,2] arg1) => (float16[n,2] result0) "
        "{ [act] result0 = Relu (image) }"
    )


@pytest.mark.parametrize("opset", [9, 18, 22])
@pytest.mark.parametrize(("size", "window", "pad"), [(4, 1, 0), (5, 2, 1), (5, 2, 0)])
def test_a_last_window_beyond_the_image_is_dropped_in_every_opset(
    tmp_path, opset, size, window, pad
):
    build = GraphBuilder()
    x = build.input("x", F32, [1, 1, size, size])
    pool = {"ksize": [1, 1, window, window], "strides": [1, 1, 2, 2], "pads": [pad] * 4}
    y = build(ops.MaxPoolV3Op(x, ceil_mode=True, **pool))
    assert op_types(exported(build.finish(y=y), tmp_path / "out.onnx", opset)) == ["MaxPool"]


@pytest.mark.parametrize(
    ("op", "x"), [("gelu_v2 %x", -4), ("gelu %x", -4), ("swish %x {scale = 1.0e5}", 0)]
)
def test_a_narrow_activation_is_spelled_out_in_f32(tmp_path, op, x):
    """onnxruntime would hide a fault here, since it computes in f32 anyway."""
    type = "tensor<f16>"
    body = f"%y = ascend.{op} : {type} func.return %y : {type}"
    module = mlir.parse(f"func.func @f(%x: {type}) -> {type} {{ {body} }}")
    write(module, tmp_path / "out.onnx")
    inputs = [np.array(x, "f2")]
    graphs = (main_function(each) for each in (read(tmp_path / "out.onnx"), module))
    error_of(*(execute(func, inputs) for func in graphs))


@pytest.mark.parametrize("opset", [13, 14])
def test_softmax_over_several_axes_takes_an_empty_input(tmp_path, opset):
    build = GraphBuilder()
    y = build(ops.SoftmaxV2Op(build.input("x", F32, [2, "n", 3, 4]), axes=[2, 3]))
    exported(build.finish(y=y), tmp_path / "out.onnx", opset)
    assert runner(tmp_path / "out.onnx")({"x": np.ones((2, 0, 3, 4), "f4")})[0].shape == (
        2,
        0,
        3,
        4,
    )


@pytest.mark.parametrize("opset", [9, 18])
def test_range_in_every_opset(tmp_path, opset):
    build = GraphBuilder()
    y = build(ops.RangeOp(*(build.const(np.array(n)) for n in (7, -2, -3))))
    exported(build.finish(y=y), tmp_path / "out.onnx", opset)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            "ascend.trans_data %x : tensor<1x1x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [2, 2]>>",
            "ONNX has no blocked formats, such as FRACTAL_NZ",
        ),
        ("ascend.transpose %x, %perm : tensor<2x2xf16>", "needs perm to be constant"),
        ('ascend.opaque %x {op_type = "Foo"} : tensor<2xf16>', "Foo did not come from ONNX"),
        ("ascend.cast %x : tensor<2x2xf8E5M2>", "opset 18 has no Cast that gives f8E5M2"),
    ],
)
def test_what_onnx_cannot_hold_is_an_error_at_its_op(tmp_path, body, message):
    module = mlir.parse(
        f"func.func @main(%x: tensor<2x2xf16>, %perm: tensor<2xi64>) {{ %y = {body} func.return }}"
    )
    with pytest.raises(AscendError, match=message) as caught:
        write(module, tmp_path / "out.onnx")
    assert caught.value.op is main_function(module).body.block.first_op
    assert not list(tmp_path.iterdir())

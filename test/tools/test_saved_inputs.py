"""Flags and files as editors and shells leave them, and damaged nodes that the fuzzer found."""

import re
from pathlib import Path

import onnx
import pytest

from ascend_dialect import AscendError
from ascend_tools import mlir, optimize
from ascend_tools.surgery.edits import Edits
from onnx_text import op_types, parse

RELU = "g (float[2] x, float[n] z) => (float[2] y) { y = Relu(x) }"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff层:1,2;b:0",
        '\ufeff"层:1,2;b:0"\r\n',
        "层:1,2 \r\n\r\nb:0\r",
        "层:\r\n 1,\n 2;\r\nb:0",
    ],
)
def test_a_flag_from_a_file(text):
    assert Edits.of(text, text) == Edits.of("层:1,2;b:0", "层:1,2;b:0")


@pytest.mark.parametrize(
    "text", ['"/层/a:0;my b"', " /层/a:0 ; my b;\r\n", "'/层/a:0;my b'\r\n", "/层/a:0\r\rmy b"]
)
def test_outputs_as_shells_pass_them(text):
    assert Edits.of(out_nodes=text).out_nodes == ("/层/a:0", "my b")


def test_outputs_on_lines_of_their_own():
    assert Edits.of(out_nodes="\ufeff/层/a:0\r\nmy b\r\n").out_nodes == ("/层/a:0", "my b")


@pytest.mark.parametrize(
    ("flag", "text", "message"),
    [
        ("input_value", "x：1", "'：' is not ASCII"),
        ("input_value", "x:1，2", "'，' is not ASCII"),
        ("input_value", "x:1；z:2", "'；' is not ASCII"),
        ("input_shape", "x:1，2", "'，' is not ASCII"),
        ("input_shape", "x:2；z:2", "'；' is not ASCII"),
        ("out_nodes", "“y”", "'“' is not ASCII"),
        ("input_value", "\u200bx:1", r"no input '\u200bx'"),
        ("out_nodes", "层".encode("gbk").decode(errors="surrogateescape"), "is not UTF-8"),
    ],
    ids=ascii,
)
def test_the_message_names_the_cause(flag, text, message):
    with pytest.raises(AscendError, match=re.escape(message)):
        optimize(parse(RELU), None, **{flag: text})


def test_a_region_that_is_not_closed():
    with pytest.raises(AscendError, match="expected an operation, a block's label or '}'"):
        mlir.parse("func.func @main() {\n  func.return\n)")


def quantized(node):
    text = f"""g (uint8[1,1,2,2] q) => (uint8[1,1,2,2] y) <float s = {{0.5}}, uint8 z = {{3}}> {{
        y = {node}
    }}"""
    return parse(text, 17, ["com.microsoft"])


def test_a_name_in_gbk_is_refused_before_nodes_are_split(tmp_path):
    model = quantized("com.microsoft.QLinearSigmoid(q, s, z, s, z)")
    model.graph.node[0].input[0] = "@@"
    path = Path(tmp_path, "in.onnx")
    path.write_bytes(model.SerializeToString().replace(b"@@", "层".encode("gbk")))
    with pytest.raises(AscendError, match="is not UTF-8"):
        optimize(path, None, output=tmp_path / "out.air")


@pytest.mark.parametrize("attribute", ['opset = "13"', "name = 1", "axis: ints = []"])
def test_a_quantized_node_with_a_strange_attribute_is_not_split(attribute):
    model = quantized(f"com.microsoft.QLinearSoftmax<{attribute}>(q, s, z, s, z)")
    with pytest.raises(AscendError, match="QLinearSoftmax"):
        optimize(model, None, for_atc=True).to_onnx()


def test_a_filter_without_spatial_axes_stays_as_it_is():
    text = "g (uint8[2,2] x, uint8[2,2] w) => (int32[2,2] y) { y = ConvInteger(x, w) }"
    assert op_types(optimize(parse(text), None).to_onnx()) == ["ConvInteger"]


def test_a_size_of_minus_one_is_any_size():
    text = """g (float[1,1,4,16] q, bool[4,4] mask) => (float[1,1,4,16] y) {
        y = NPUPromptFlashAttention<num_heads = 1, input_layout = "BNSD",
            pre_tokens = 2147483647, next_tokens = 2147483647>(q, q, q, "", mask)
    }"""
    model = parse(text, 16)
    model.graph.input[0].type.tensor_type.shape.dim[0].dim_value = -1
    onnx.checker.check_model(optimize(model, None, for_atc=True).to_onnx(), full_check=True)


def test_keys_of_unknown_rank_get_a_bias_beside_their_mask():
    text = """g (float16[1,1,4,16] q, float16[] k, bool[4,4] mask) => (float16[1,1,4,16] y) {
        y = NPUPromptFlashAttention<num_heads = 1, input_layout = "BNSD",
            pre_tokens = 2147483647, next_tokens = 2147483647>(q, k, k, "", mask)
    }"""
    *_, node = optimize(parse(text, 16), None).to_onnx().graph.node
    assert node.op_type == "NPUPromptFlashAttention" and len([*filter(None, node.input)]) == 5


@pytest.mark.parametrize("name", ["x", "n", "y"])
def test_a_port_whose_name_is_not_utf_8_cannot_go_to_onnx(name):
    text = """func.func @main(%x: tensor<?xf32> {ascend.name = "x", ascend.dims = ["n"]})
        -> (tensor<?xf32> {ascend.name = "y"}) { func.return %x : tensor<?xf32> }"""
    with pytest.raises(AscendError, match="ONNX needs UTF-8"):
        optimize(mlir.parse(text.replace(f'"{name}"', '"%FF"')), None).to_onnx()


def test_huaweis_node_stays_as_it_is_in_an_opset_too_old_to_write():
    text = """g (float16[2,4] x, float16[4] w) => (float16[2,4] y) {
        y, inverse = NPURmsNorm<epsilon = 0.0>(x, w)
    }"""
    assert op_types(optimize(parse(text, 5), None).to_onnx()) == ["NPURmsNorm"]

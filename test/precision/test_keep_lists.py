"""ATC's list of nodes that keep their dtype, read and written, and the names that it needs."""

from pathlib import Path

import onnx
import pytest

from ascend_dialect import AscendError
from ascend_tools import optimize
from ascend_tools.onnx.scopes import nested_nodes
from onnx_text import parse

NET = """g (float[2,3,16] x) => (float[2,3,16] y) {
    first = Tanh(x)
    product = MatMul(first, w)
    biased = Add(product, b)
    gate = Sigmoid(biased)
    silu = Mul(biased, gate)
    y = Exp(silu)
}"""


def network():
    model = parse(NET, 17, w=(16, 16), b=(16,))
    for node in model.graph.node:
        node.name = f"/层/{node.output[0]}"
    return model


def kept(listed, suffix="onnx", model=None):
    """The nodes that stay in f32 under this list, and the messages."""
    Path("in.cfg").write_bytes(listed if isinstance(listed, bytes) else listed.encode())
    lists = {"keep_dtype": "in.cfg", "write_keep_dtype": "out.cfg"}
    options = {"output": f"out.{suffix}", "precision_mode": "fp16", **lists}
    messages = optimize(model or network(), "910b", **options).messages
    names = Path("out.cfg").read_text("utf-8").splitlines()
    return [name.removeprefix("/层/") for name in names], messages


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_list_as_editors_save_it(encoding):
    listed = "# mine\r\n\r\n  /层/first \r\nOpType::Exp".encode(encoding)
    assert kept(listed) == (["first", "y"], [])


def test_a_node_that_was_fused_keeps_what_it_became():
    assert kept("/层/gate", "air") == (["silu"], [])
    assert kept("OpType::Sigmoid", "air") == (["silu"], [])


def test_a_node_that_only_the_written_file_has():
    fused = optimize(network(), "910b", output_format="air").graph
    assert kept("/层/product/Add", "onnx", fused)[0][:2] == ["product", "product/Add"]


def test_a_name_that_matches_nothing_is_a_warning_with_the_nearest():
    names, messages = kept("/层/y\n/层/frist\nfirst\nOpType::Tan")
    assert names == ["y"]
    assert [message.split(", ")[0] for message in messages] == [
        "in.cfg:2: warning: no node matches '/层/frist'; the nearest: '/层/first'",
        "in.cfg:3: warning: no node matches 'first'; the nearest: '/层/first'",
        "in.cfg:4: warning: no node matches 'OpType::Tan'; the nearest: 'OpType::Tanh'",
    ]


@pytest.mark.parametrize(
    "listed, message",
    [
        (b"", "in.cfg names no node"),
        (b"\xef\xbb\xbf \r\n# none\n", "in.cfg names no node"),
        (b"a\nOpType::relu", "in.cfg:2: OpType:: takes one of GE's op types"),
        (b"OpType::", "in.cfg:1: OpType:: takes"),
        ("a\n/层/y".encode("gbk"), "in.cfg:2: this is not UTF-8"),
        ("a".encode("utf-16"), "in.cfg:1: this is not UTF-8 text; save it as UTF-8"),
        ("a".encode("utf-16-le"), "in.cfg:1: this is not text; save the list as UTF-8"),
        (b"\x08\x08\x12\x00", "in.cfg:1: this is not text"),
    ],
)
def test_a_bad_list_is_an_error_and_nothing_is_written(listed, message):
    with pytest.raises(AscendError, match=message):
        kept(listed)
    assert [path.name for path in Path().iterdir()] == ["in.cfg"]


@pytest.mark.parametrize(
    "options, message",
    [
        ({"keep_dtype": "absent.cfg"}, "cannot read absent.cfg"),
        ({"keep_dtype": "a.cfg", "write_keep_dtype": "a.cfg"}, "would overwrite a.cfg"),
        ({"write_keep_dtype": "model.onnx"}, "does not write .onnx files"),
        ({"write_keep_dtype": "a.cfg", "precision_mode": "origin"}, "needs --precision-mode"),
        ({"precision_mode": 16}, "is one of origin, fp16, mixed, not '16'"),
        ({"onnx_opset": 17.5}, "--onnx-opset takes a whole number, not '17.5'"),
        ({"onnx_opset": "new"}, "--onnx-opset takes a whole number"),
        ({"tolerance": 1}, "needs --check-numerics or --precision-mode=mixed"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(AscendError, match=message):
        optimize(network(), "910b", **{"precision_mode": "fp16", **options})


def test_a_list_with_nothing_to_keep_can_be_read_back():
    optimize(network(), "910b", output="a.onnx", precision_mode="fp16", write_keep_dtype="a.cfg")
    (name,) = Path("a.cfg").read_text("utf-8").splitlines()
    assert [node.op_type for node in onnx.load("a.onnx").graph.node if node.name == name] == [
        "Cast"
    ]
    assert kept(name)[1] == []
    assert Path("a.onnx").read_bytes() == Path("out.onnx").read_bytes()


@pytest.mark.parametrize("name", ["a\x01b", "\ufeffa"])
def test_any_name_can_be_read_back(name):
    model = network()
    model.graph.node[-1].name = name
    names, _ = kept("OpType::Exp", model=model)
    assert len(names) == 1 and kept(names[0], model=model) == (names, [])


def test_a_product_that_only_gives_f32_is_read_back_as_that():
    model = parse("g (float[2,16] x) => (float[2,16] y) { y = MatMul(x, w) }", w=(16, 16))
    model.graph.node[0].name = "head"
    optimize(model, "310p", output="a.air", precision_mode="fp16", write_keep_dtype="a.cfg")
    assert Path("a.cfg").read_text() == "head/to_f32\n"
    for source in (model, "a.air"):
        again = optimize(source, "310p", output="b.air", precision_mode="fp16", keep_dtype="a.cfg")
        assert not again.messages and Path("b.air").read_bytes() == Path("a.air").read_bytes()


def test_the_atc_command_has_the_list():
    options = {"precision_mode": "fp16", "write_keep_dtype": "my list.cfg", "check_atc": True}
    messages = optimize(network(), "910b", output="out.onnx", **options).messages
    (command,) = (line for line in messages if line.startswith("atc "))
    assert command.endswith("--precision_mode_v2=fp16 --keep_dtype='my list.cfg'")
    assert any("'my list.cfg': ATC refuses a path with ' '" in line for line in messages)


@pytest.mark.parametrize("mode", [None, "fp16"])
def test_every_written_node_has_a_name_of_its_own(mode):
    model = parse("""g (float[2,4] x, bool c) => (float[2,4] y) {
        a = Tanh(x) b = Exp(a) d = Relu(b)
        e = If(c) <then_branch = t () => (float[2,4] p) { p = Neg(d) },
                   else_branch = f () => (float[2,4] q) { q = Abs(d) }>
        y = Scan<num_scan_inputs = 1, body = s (float[4] r) => (float[4] u) {
            v = Sin(r) u = Sin(v)
        }>(e)
    }""")
    for node in list(nested_nodes(model.graph.node))[::2]:
        node.name = "twin"
    written = optimize(model, None, precision_mode=mode).to_onnx()
    names = [node.name for node in nested_nodes(written.graph.node)]
    assert all(names) and len(set(names)) == len(names) >= 9

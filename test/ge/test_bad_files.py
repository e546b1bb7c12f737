"""A file that is no GE graph, or a broken one, gets one message and changes nothing."""

import pytest

from ascend_tools import opt
from ge_graphs import Desc, Graph, save

ONNX_DUMP = b'ir_version: 6\nproducer_name: "ge"\ngraph {\n  node {\n    op_type: "ge:Data"\n'


def graph():
    g = Graph()
    g.output(g.node("b", "Neg", g.node("a", "Relu", g.data("x", Desc("f32", (2,))))))
    return g


@pytest.fixture
def error_for(tmp_path, capsys):
    def attempt(path):
        output = tmp_path / "out.air"
        output.write_bytes(b"old")
        assert opt.main([str(path), "-o", str(output)]) == 1
        assert output.read_bytes() == b"old"
        (line,) = capsys.readouterr().err.splitlines()
        assert path.name in line
        return line

    return attempt


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("model.om", b"IMOD\0\1\0\0", ["compiled .om model", "ge_proto"]),
        ("model.air", b"IMOD\0\1\0\0", ["compiled .om model"]),
        ("ge_onnx_00001_PreRunBegin.pbtxt", ONNX_DUMP, ["ge_onnx dump", "ge_proto"]),
        ("renamed.txt", ONNX_DUMP, ["ge_onnx dump"]),
        ("ge_readable_00001.txt", b'graph("g"):\n  %x : [#users=1]', ["readable dump"]),
        ("dynamo.pbtxt", b'node {\n  name: "x"\n  op: "Data"\n}', ["TensorBoard", ".air"]),
        ("onnx.air", b"\x08\x08\x12\x07pytorch", ["ONNX model", ".onnx"]),
        ("text.air", b'graph {\n  name: "g"\n}\n', ["text dump", ".txt"]),
        ("wide.txt", 'graph { name: "g" }'.encode("utf-16"), ["not UTF-8"]),
        ("notes.txt", b"\nthings to do\n", ["notes.txt:2:1", "not a ge_proto dump"]),
        ("empty.txt", b"", ["empty"]),
        ("empty.air", b"", ["empty"]),
        ("deep.txt", b"graph{" + b'attr{key:"a" value{g{' * 999 + b"}}}" * 999 + b"}", ["deeply"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files(tmp_path, error_for, name, data, words):
    (tmp_path / name).write_bytes(data)
    message = error_for(tmp_path / name)
    assert all(word in message for word in words), message


@pytest.mark.parametrize("name", ["cut.txt", "cut.air"])
def test_a_file_cut_anywhere(tmp_path, error_for, name):
    path = save(graph(), tmp_path / name)
    data = path.read_bytes()
    for size in range(20, len(data) - 1, len(data) // 40):
        path.write_bytes(data[:size])
        assert "truncated" in error_for(path), size


def test_a_dump_without_descriptors(tmp_path, error_for):
    g = graph()
    for node in g.proto.op:
        del node.input_desc[:], node.output_desc[:]
    assert "DUMP_GE_GRAPH=1" in error_for(save(g, tmp_path / "in.txt"))


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("nobody:0", "there is no node 'nobody'"),
        ("x:1", "'x' has no output descriptor 1"),
        ("x", "not of the form 'node:port'"),
        ("b:0", "a cycle through the node"),
        ("b:-1", "a cycle through the node"),
    ],
)
def test_broken_edges(tmp_path, error_for, entry, words):
    g = graph()
    g.nodes["a"].input.append(entry)
    assert words in error_for(save(g, tmp_path / "in.air"))


def test_two_nodes_of_one_name(tmp_path, error_for):
    g = graph()
    g.nodes["b"].name = "a"
    assert "two nodes called 'a'" in error_for(save(g, tmp_path / "in.air"))


def test_a_missing_file(tmp_path, error_for):
    assert "No such file" in error_for(tmp_path / "absent.air")

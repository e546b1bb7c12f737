"""ATC's fusion switch file and fusion_result.json."""

import json
import re

import numpy as np
import pytest

from ascend_tools import opt
from ge_graphs import Desc, Graph, ascend_opt, image, nodes_of, rewritten, save

PIPELINE = "--fusion-pipeline=910b"
BOTH = {"Permute", "GlobalAveragePool"}


def graph():
    g = Graph()
    y = g.node("a", "Permute", g.data("x", image("f16", "NCHW", h=6)), order=[0, 1, 3, 2])
    g.output(g.node("b", "GlobalAveragePool", y, image("f16", "NCHW", h=1, w=1)))
    return g


def switches(**graph_fusion):
    return json.dumps({"Switch": {"GraphFusion": graph_fusion, "UBFusion": {"ALL": "off"}}})


def left_by(data, folder):
    path = folder / "switch.cfg"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    model = rewritten(graph(), folder, PIPELINE, f"--fusion-switch-file={path}")
    return BOTH & {node.type for node in nodes_of(model).values()}


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (switches(), set()),
        (switches(PermuteFusionPass="off"), {"Permute"}),
        (switches(ALL="off"), BOTH),
        (switches(PermuteFusionPass="on", ALL="off"), {"GlobalAveragePool"}),
        (switches(ALL="on", Globalavgpoolpass=" off "), {"GlobalAveragePool"}),
        ('{"Priority": {"GraphFusion": {"Top": {"A": 1}}}, "ExceptionalPassOfO1Level": []}', set()),
        ("PermuteFusionPass:off", {"Permute"}),
        ("GlobalavgpoolPass:on\nALL:off\n", {"Permute"}),
        ("\ufeff\r\n PermuteFusionPass : off \r\n\r\n", {"Permute"}),
        ("\ufeff" + switches(ALL="off"), BOTH),
    ],
)
def test_both_forms(tmp_path, capsys, text, left):
    assert left_by(text, tmp_path) == left
    assert capsys.readouterr().err == ""


def test_passes_that_we_lack_are_listed_in_one_note(tmp_path, capsys):
    document = {"GraphFusion": {"A": "on", "PermuteFusionPass": "off", "融合": "off"}}
    text = json.dumps({"Switch": document | {"UBFusion": {"B": "off"}}})
    assert left_by(text, tmp_path) == {"Permute"}
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("note: ") and line.endswith("lacks: A, 融合, B")


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"\n", "is empty"),
        (b"A:on\nB\n", "switch.cfg:2: expected 'name:on' or 'name:off'"),
        (b"A:OFF", "must be 'on' or 'off', not 'OFF'"),
        (b"A:on\nA:off", "switch.cfg:2: 'A' is given twice"),
        (b"GlobalavgpoolPass:on\nGlobalavgpoolpass:off", "both on and off"),
        ("A:on".encode("utf-16"), "not UTF-8"),
        (b'{"Switch": {"GraphFusion": {"A": "on",}}}', "bad JSON"),
        (b'{"Switch": {"GraphFusion": {"A": false}}}', "must be 'on' or 'off'"),
        (b'{"Switch": {"GraphFusion": {"A": "on", "A": "off"}}}', "given twice"),
        (b'{"Switch": {"graphfusion": {}}}', "holds GraphFusion and UBFusion"),
        (b'{"GraphFusion": {}}', "holds Switch and Priority"),
        (b"[]", "must be a JSON object"),
    ],
)
def test_a_bad_switch_file(tmp_path, capsys, data, words):
    (path := tmp_path / "switch.cfg").write_bytes(data)
    source = save(graph(), tmp_path / "in.air")
    assert opt.main([str(source), PIPELINE, f"--fusion-switch-file={path}"]) == 1
    output = capsys.readouterr()
    assert words in output.err and not output.out


def test_fusion_result_counts_matches_and_effects_as_strings(tmp_path):
    g = graph()
    flat = g.data("flat", Desc("f16", (2, 2)))
    g.node("declined", "GlobalAveragePool", flat)
    g.nodes["out"].input.append("declined:0")
    path = tmp_path / "fusion_result.json"
    rewritten(g, tmp_path, PIPELINE, "--disable-fusions=PermuteFusionPass", "--fusion-result", path)
    counts = {"GlobalavgpoolPass": {"effect_times": "1", "match_times": "2"}}
    assert json.loads(path.read_text()) == {"session_and_graph_id_0_0": {"graph_fusion": counts}}


WRONG_FUSION = '''
from ascend_dialect import ops
from ascend_passes import Fusion

class Wrong(Fusion):
    """relu(x) -> x"""

    name = "DropRelu"
    root = ops.ReluOp

    def rewrite(self, op, build):
        return op.x
'''


def test_the_entry_that_a_failed_check_prints_turns_the_fusion_off(tmp_path, capsys):
    g = Graph()
    x = g.node("sum", "Add", [g.data("x", Desc("f32", (64,))), g.const("k", np.float32([-1]))])
    g.output(g.node("relu", "Relu", x))
    (tmp_path / "wrong.py").write_text(WRONG_FUSION)
    command = [save(g, tmp_path / "in.air"), PIPELINE, "--check-numerics"]
    command += [f"--load-fusions={tmp_path / 'wrong.py'}", "-o", tmp_path / "out.air"]
    assert opt.main(list(map(str, command))) == 1
    (entry,) = re.findall(r'\{"Switch".*\}', capsys.readouterr().err)
    (tmp_path / "switch.json").write_text(entry)
    ascend_opt(*command, "--fusion-switch-file", tmp_path / "switch.json")
    assert "lacks" not in capsys.readouterr().err

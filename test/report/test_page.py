"""What the report and `--stats` say, read from the page's markup."""

import re
from html.parser import HTMLParser
from xml.etree.ElementTree import TreeBuilder

import numpy as np
import pytest

from ascend_dialect import GraphBuilder, ops
from ascend_dialect.dtypes import F16, F32
from ascend_dialect.ir.names import name_location
from ascend_tools import mlir, opt
from ascend_tools.report.excerpts import MAX_NEIGHBOURHOOD
from ascend_tools.report.parts import MAX_ROWS
from shared_data import ROOT, shared_files

LAYOUTS = "--fusion-pipeline=310p", "--assign-layouts"
NETWORK = ROOT / "docs/examples/layouts.mlir"


class _Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tree = TreeBuilder()
        self.handle_data = self.tree.data
        self.handle_endtag = self.tree.end

    def handle_starttag(self, tag, attributes):
        self.tree.start(tag, dict(attributes))
        if tag == "meta":
            self.tree.end(tag)


def text(element):
    return " ".join(" ".join(element.itertext()).split()).replace(" ,", ",")


def cards(page):
    return {text(card[0]): text(card[1]) for card in page.findall(".//nav/a")}


def rows(page, section):
    found = page.findall(f".//*[@id='{section}']//details")
    return [row for row in found if row.get("class") != "rest"]


def headlines(page, section):
    return [text(row[0]) for row in rows(page, section)]


def boxes(svg):
    """The kind and the format of each op in a drawing."""
    found = (g for g in svg.iter("g") if g.find("rect") is not None)
    return [(g.find("text").text, g.get("class").split()[0]) for g in found]


@pytest.fixture
def report(tmp_path):
    def run(graph, *flags):
        if isinstance(graph, str):
            (tmp_path / "in.mlir").write_text(graph, "utf-8")
        elif not hasattr(graph, "suffix"):
            mlir.write(graph, tmp_path / "in.mlir")
        source = graph if hasattr(graph, "suffix") else tmp_path / "in.mlir"
        outputs = f"--report={tmp_path / 'page.html'}", "-o", str(tmp_path / "out.mlir")
        assert opt.main([str(source), *flags, *outputs]) == 0
        parser = _Parser()
        parser.feed((tmp_path / "page.html").read_text("utf-8").partition("\n")[2].strip())
        return parser.tree.close()

    return run


def named(g, name, op):
    op.location = name_location(name)
    return g(op)


def conv(g, name, x, channels=3):
    return named(g, name, ops.Conv2DOp(x, g.const(np.ones((channels, channels, 1, 1), np.float16))))


def test_conversions_are_ranked_with_their_causes(report):
    page = report(NETWORK, *LAYOUTS, "--precision-mode=fp16")
    # 32 x 32 pixels of 3 channels of 2 bytes are read, and of 16 channels written.
    assert headlines(page, "conversions")[:2] == [
        "38.9 kB trans_data f16 1×3×32×32 ND → f16 1×3×32×32 NC1HWC0 "
        "Forced by the graph's input, conv2d stem",
        "18.4 kB cast f32 1×3×32×32 ND → f16 1×3×32×32 ND Forced by the graph's input, conv2d stem",
    ]
    titles = [row[0][0][0].get("title") for row in rows(page, "conversions")]
    sizes = [int(re.sub(r"\D", "", title)) for title in titles]
    # The product writes the f32 result itself, so no cast follows it.
    assert len(sizes) == 5 and sizes == sorted(sizes, reverse=True)


def test_the_drawing_is_coloured_by_format(report):
    page = report(NETWORK, *LAYOUTS, "--precision-mode=fp16")
    before, after = map(boxes, page.findall(".//*[@id='graph']//svg"))
    assert {format for _, format in before} == {"ND"}
    assert {("conv2d", "NC1HWC0"), ("mat_mul_v2", "FRACTAL_NZ"), ("reshape", "ND")} <= set(after)
    assert cards(page)["Ops"] == f"{len(before) - 2} → {len(after) - 2}"


def test_stats_give_the_page_s_totals(report, capsys):
    page = report(NETWORK, *LAYOUTS, "--stats")
    stats = " ".join(capsys.readouterr().err.split())
    totals = {label: value.replace(" → ", " ") for label, value in cards(page).items()}
    assert f"total {totals['Rewrites']} {totals['Near misses']} " in stats
    assert f"total, without constants {totals['Ops']} " in stats
    assert f"count {totals['Conversions']} " in stats
    assert totals["Likely fallbacks"] == "1"
    assert "likely AI CPU fallbacks: 1 (1 conv2d)" in stats
    assert headlines(page, "fallbacks") == ["1 conv2d"]


def test_an_elementwise_op_is_not_blamed_for_a_format_that_another_needs(report):
    g = GraphBuilder()
    x = named(g, "act", ops.TanhOp(conv(g, "first", g.input("x", F16, (1, 3, 4, 4)))))
    y = conv(g, "second", named(g, "soft", ops.SoftmaxV2Op(x, axes=[1])))
    causes = [
        line.partition("Forced by ")[2]
        for line in headlines(report(g.finish(y=y), *LAYOUTS), "conversions")
    ]
    assert causes == [
        "the graph's input, conv2d first",
        "conv2d first, softmax_v2 soft",
        "softmax_v2 soft, conv2d second",
        "conv2d second, the graph's output",
    ]


def test_an_op_that_dirties_the_padding_is_blamed(report):
    g = GraphBuilder()
    x = named(g, "gate", ops.SigmoidOp(conv(g, "first", g.input("x", F16, (1, 3, 4, 4)))))
    lines = headlines(report(g.finish(y=conv(g, "second", x)), *LAYOUTS), "conversions")
    assert ["sigmoid gate" in line for line in lines] == [False, True, True, False]


def test_fusions_and_near_misses_without_layouts(report):
    page = report(
        """func.func @main(%x: tensor<2x3xf32>) -> (tensor<3x2xf32>, tensor<2x3xf32>) {
          %t = ascend.permute %x {perm = [1, 0]} : tensor<3x2xf32> loc("swap")
          %p = ascend.global_average_pool %x : tensor<2x3xf32> loc("pool")
          return %t, %p : tensor<3x2xf32>, tensor<2x3xf32>
        }""",
        "--fusion-pipeline=910b",
        "--only-fusions=PermuteFusionPass,GlobalavgpoolPass",
    )
    [fusion], [miss] = rows(page, "fusions"), rows(page, "misses")
    assert text(fusion[0]).startswith("1 PermuteFusionPass") and "At swap" in text(fusion)
    before, after = map(boxes, fusion.iter("svg"))
    assert ("permute", "ND") in before and ("transpose_d", "ND") in after
    assert re.match("1 GlobalavgpoolPass .*dimension", text(miss[0])) and "At pool" in text(miss)


def test_dynamic_sizes_are_marked(report, capsys):
    g = GraphBuilder()
    page = report(g.finish(y=g(ops.CastOp(g.input("x", F32, ("n", 10)), to=F16))), "--stats")
    assert cards(page)["Bytes read and written"] == "≈960 B → ≈960 B"
    stats = capsys.readouterr().err
    for label in ("bytes moved", "bytes read and written"):
        assert re.search(rf"{label}, if each \? is 16 +960 +960", stats)


@pytest.mark.parametrize("graph", ["builtin.module {}", "func.func @main() { return }"])
def test_nothing_to_report(report, graph):
    assert cards(report(graph)) == {
        "Ops": "0 → 0",
        "Rewrites": "0",
        "Near misses": "0",
        "Conversions": "0 → 0",
        "Bytes read and written": "0 B → 0 B",
        "Likely fallbacks": "–",
    }


def test_an_op_without_results_can_be_a_cause(report):
    page = report(
        """func.func @main(%x: tensor<2xf32>) {
          %half = ascend.cast %x : tensor<2xf16>
          ascend.opaque %half {op_type = "Print"} : () loc("log")
          return
        }"""
    )
    assert headlines(page, "conversions")[0].endswith("the graph's input, opaque Print log")


def test_a_large_graph_gets_a_drawing_around_each_finding(report):
    g = GraphBuilder()
    x = g.input("x", F32, (2,))
    for index in range(MAX_ROWS + 5):
        x = g(ops.TanhOp(named(g, f"cast{index}", ops.CastOp(x, to=(F16, F32)[index % 2]))))
    page = report(g.finish(y=x))
    assert not page.findall(".//*[@id='graph']//svg")
    assert f"The first {MAX_ROWS} of {MAX_ROWS + 5} rows." in text(page)
    assert len(rows(page, "conversions")) == MAX_ROWS
    for index, row in enumerate(rows(page, "conversions")):
        _, after = row.iter("svg")
        [focus] = (g for g in after.iter("g") if "focus" in g.get("class"))
        assert text(focus).endswith(f"cast{index}")
        assert len(boxes(after)) <= MAX_NEIGHBOURHOOD


def test_the_same_graph_gives_the_same_page(report, tmp_path):
    def page():
        report(NETWORK, *LAYOUTS, "--precision-mode=fp16")
        return (tmp_path / "page.html").read_bytes()

    assert page() == page()


@pytest.mark.parametrize("path", shared_files("ge/ge_proto_00046*.txt"))
def test_a_dump_of_ge(report, path):
    page = report(path)
    assert [line.split()[2] for line in headlines(page, "conversions")] == ["cast", "trans_data"]
    assert boxes(page.find(".//*[@id='graph']//svg")).count(("conv2d", "NC1HWC0")) == 52

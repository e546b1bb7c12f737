"""`--check-atc` as a whole: what it judges, what it prints, and the command."""

import io
import pickle
import shlex

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from ascend_dialect import AscendError
from ascend_tools import AtcError, optimize
from ascend_tools.opt import main
from onnx_text import parse

RELU = "g (float[N,3] x, float k) => (float[N,3] y) { y = Mul(x, k) }"
SHAPES = """g (float[N,M] x) => (int64[1] a, int64[1] b) {
    [first] a = Shape<end = 1>(x)
    [second] b = Shape<start = 1>(x)
}"""
CONV = "g (float[1,2,4,4] x) => (float[1,2,4,4] y, int64[4,?] i) { y = Conv(x, w) i = NonZero(y) }"


def verdict(source, target="310p", **options):
    try:
        return optimize(source, target, fusion_pipeline=False, check_atc=True, **options).atc
    except AtcError as error:
        return error.verdict


def rules(source, target="310p", **options):
    return [each.rule for each in verdict(source, target, **options).findings]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(model, *flags):
        onnx.save(model, "in.onnx")
        return main(["in.onnx", *flags]), *capsys.readouterr()

    return run


def test_equal_findings_are_grouped_and_fail_the_run(run, tmp_path):
    status, out, err = run(parse(SHAPES, 17), "--target=310p", "--check-atc", "-o", "out.onnx")
    assert (status, out) == (1, "")
    assert "error: 2 Shape nodes ('first', 'second'): misread: the plugin ignores start" in err
    assert "atc --model" not in err and (tmp_path / "out.onnx").exists()


def test_without_an_output_the_input_file_is_judged(run):
    status, out, err = run(parse(RELU, 17), "--target=ascend310p1", "--check-atc")
    assert (status, out) == (0, "")
    command = "atc --model=in.onnx --framework=5 --output=in --soc_version=Ascend310P1"
    assert err.splitlines()[-1] == f"{command} --input_shape='x:-1,3;k:'"


@pytest.mark.parametrize("name, refused", [("模型-1_a.b", ""), ("a b（1）", "' ' or '（' or '）'")])
def test_a_path_that_atc_refuses(run, name, refused):
    status, _, err = run(parse(RELU, 17), "--target=310p", "--check-atc", "-o", f"{name}.onnx")
    assert status == 0 and "atc --model" in err
    assert (f"a path with {refused} in it [E10001]" in err) == ("E10001" in err) == bool(refused)


@pytest.mark.parametrize("first, second", [(3, -3), (-3, 3)])
def test_two_branches_may_use_one_name(tmp_path, first, second):
    branch = "b () => (int64[1] t) {{ k = Constant<value = int64 {{{}}}>() [{}] t = Mod(s, k) }}"
    text = f"""g (bool c, float[N] x) => (int64[1] y) {{
        s = Shape(x)
        y = If(c) <then_branch = {branch.format(first, f'"by {first}"')},
                   else_branch = {branch.format(second, f'"by {second}"')}>
    }}"""
    onnx.save(parse(text, 17), path := tmp_path / "in.onnx")
    assert [(x.rule, x.names) for x in verdict(path).errors] == [("floored-remainder", ("by -3",))]


def test_a_graph_that_is_not_written_gets_no_command(run):
    err = run(parse(RELU, 17), "--fusion-pipeline=310p", "--check-atc")[2]
    assert "atc --model" not in err and "write an .onnx file with -o" in err


@pytest.mark.parametrize(
    "text, flags, notes",
    [
        (SHAPES, ["--target=310p"], 1),
        (SHAPES, [], 0),
        (SHAPES, ["--target=310p", "--for-atc"], 0),
        (RELU, ["--target=310p"], 0),
    ],
)
def test_the_note(run, text, flags, notes):
    status, _, err = run(parse(text, 17), *flags, "-o", "out.onnx")
    assert (status, len(err.splitlines())) == (0, notes)
    assert err.count("see --check-atc and --for-atc") == notes


def test_the_command_and_the_page_keep_names_as_text(tmp_path):
    model, name = parse(RELU, 17), "输入 $(id) '<b>:0"
    model.graph.input[0].name = model.graph.node[0].input[0] = name
    (switches := tmp_path / "a b.json").write_text("{}")
    output, page = tmp_path / "it's.onnx", tmp_path / "page.html"
    options = {"fusion_switch_file": switches, "precision_mode": "origin", "report": page}
    found = optimize(model, "910b", check_atc=True, output=output, **options).atc
    assert shlex.split(found.command)[1:] == [
        f"--model={output}",
        "--framework=5",
        f"--output={output.with_suffix('')}",
        "--soc_version=Ascend910B3",
        f"--input_shape={name}:-1,3;k:",
        "--precision_mode_v2=origin",
        f"--fusion_switch_file={switches}",
    ]
    assert "npu-smi" in found.notes[0]
    text = page.read_text("utf-8")
    assert (
        "--soc_version=Ascend910B3" in text
        and "<b>:0" not in text
        and "needs --input_shape" in text
    )


@pytest.mark.parametrize(
    "option, text, cause",
    [
        ("keep_dtype", "OpType::Mul\r\n\r\n 层 \r\n\u3000\r\n", None),
        ("keep_dtype", "\ufeffOpType::Mul\r\n", "byte order mark as part of line 1"),
        ("keep_dtype", "a\rOpType::Mul\r", "CR alone"),
        ("keep_dtype", "a\nOpType::Mul\u3000\n", "line 2 names nothing"),
        ("fusion_switch_file", "ALL : off\r\n", None),
        ("fusion_switch_file", '\ufeff{\r"Switch": {}}', None),
        ("fusion_switch_file", "\ufeffALL:off\r\n", "byte order mark as part of line 1"),
        ("fusion_switch_file", "ALL\xa0:off", "line 1 names nothing"),
    ],
)
def test_a_line_that_atc_would_skip_is_a_warning(tmp_path, monkeypatch, option, text, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.cfg").write_bytes(text.encode())
    options = {option: "a.cfg", "precision_mode": "fp16", "output": "a.onnx"}
    found = optimize(parse(RELU), "910b", check_atc=True, **options).atc
    causes = [each.cause for each in found.findings if each.names == ("a.cfg",)]
    assert [cause in each for each in causes] == [True] * bool(cause)
    assert f"--{option}=a.cfg" in found.command


def test_a_list_from_standard_input_is_not_there_for_atc(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"OpType::Mul")))
    options = {"keep_dtype": "-", "precision_mode": "fp16", "output": tmp_path / "a.onnx"}
    found = optimize(parse(RELU), "910b", check_atc=True, **options).atc
    assert "ATC cannot read again" in found.findings[-1].cause


def test_the_page_shows_what_cannot_be_mended(tmp_path):
    model, page = parse("g (float[2] x) => (float[2] y) { y = Unheard(x) }"), tmp_path / "p.html"
    with pytest.raises(AtcError, match="cannot mend 1 error") as raised:
        optimize(model, "310p", for_atc=True, check_atc=True, report=page)
    assert "Unheard node" in page.read_text("utf-8") and "E13010" in page.read_text("utf-8")
    assert pickle.loads(pickle.dumps(raised.value)).verdict == raised.value.verdict


@pytest.mark.parametrize(
    "version, code, severity",
    [("8.3", "E19010", "error"), ("9.1", "E13010", "error"), ("9.2", "E13010", "warning")],
)
def test_the_ge_version(version, code, severity):
    model = parse("g (float[2] x) => (float[2] y) { y = Unheard(x) }", 17, ["unused"])
    found = {each.rule: each for each in verdict(model, ge_version=version).findings}
    assert (found["no-parser"].code, found["second-import"].severity) == (code, severity)


def test_a_sparse_initializer():
    model = parse("g (float[4] x) => (float[4] y) { y = Add(x, k) }", 17)
    parts = numpy_helper.from_array(np.ones(1, "f4"), "k"), numpy_helper.from_array(np.array([2]))
    model.graph.sparse_initializer.append(helper.make_sparse_tensor(*parts, [4]))
    assert rules(model) == ["sparse"]
    mended = optimize(model, "310p", for_atc=True).to_onnx()
    assert rules(mended) == []
    assert numpy_helper.to_array(mended.graph.node[0].attribute[0].t).tolist() == [0, 0, 1, 0]


def test_ai_cpu_follows_the_target_and_the_precision_mode():
    pool = parse(
        "g (float[1,1,4,4] x) => (float[1,1,3,3] y) { y = AveragePool<kernel_shape = [2,2]>(x) }"
    )
    assert (rules(pool), rules(pool, precision_mode="origin")) == ([], ["ai-cpu"])
    negate = parse("g (int64[2] x) => (int64[2] y) { y = Neg(x) }")
    assert (rules(negate), rules(negate, "910b")) == (["ai-cpu"], [])
    assert rules(parse("g (float[N] x) => (int64[1] y) { s = Shape(x) y = Neg(s) }")) == [
        "dynamic-input"
    ]


def test_ge_graphs(tmp_path):
    text = """g (float[N,8] x, int64[2] k) => (float[N,8] y, int64[2,?] i, int64[2] n) {
        y = RMSNormalization(x, w)
        i = NonZero(y)
        n = Neg(k)
    }"""
    found = verdict(parse(text, 23, w=(8,)), output=(path := tmp_path / "m.air"))
    assert [x.rule for x in found.findings] == ["data-dependent", "ai-cpu", "dynamic-input"]
    assert f"--model={path} --framework=1" in found.command and "'x:-1,8;k:2'" in found.command
    assert verdict(path) == found
    assert [each.rule for each in verdict(path, "310b").errors] == ["no-kernel"]
    assert verdict(path, output=tmp_path / "m.txt").command is None


def test_blocked_formats(tmp_path):
    model, output = parse(CONV, w=(2, 2, 1, 1)), tmp_path / "m.air"
    assert "blocked-format" in rules(model, "910b", assign_layouts=True, output=output)
    assert "blocked-format" not in rules(model, "910b", output=output)


def test_a_node_of_huaweis_needs_its_kernel():
    model = parse("g (float[2,4] x) => (float[2,4] y) { y = NPURmsNorm(x, w) }", 17, w=(4,))
    assert (rules(model, "310b"), rules(model)) == (["no-kernel"], [])
    assert rules(model, "310b", npu_ops=True) == []


@pytest.mark.parametrize(
    "mode, listed", [(None, "1 (1 non_zero)"), ("origin", "2 (1 conv2d, 1 non")]
)
def test_the_likely_fallbacks_follow_atcs_precision_mode(mode, listed):
    options = {"stats": True, "verbose": False, "precision_mode": mode}
    messages = optimize(parse(CONV, w=(2, 2, 1, 1)), "310p", **options).messages
    assert f"likely AI CPU fallbacks: {listed}" in "\n".join(messages)


def test_it_needs_a_target_and_a_format_of_atcs():
    with pytest.raises(AscendError, match="--check-atc needs --fusion-pipeline or --target"):
        optimize(parse(RELU), None, check_atc=True)
    with pytest.raises(AscendError, match="--check-atc needs an ONNX or GE input or output"):
        optimize(optimize(parse(RELU), None).graph, "310p", check_atc=True)

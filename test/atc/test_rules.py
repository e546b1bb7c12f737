"""Each rule finds what breaks it and nothing else, and `--for-atc` mends what it can."""

import re
from pathlib import Path

import numpy as np
import onnx
import pytest

import ascend_tools.atc
from ascend_dialect import AscendError
from ascend_tools import AtcError, optimize
from ascend_tools.atc.limits import limits
from ascend_tools.onnx import runner
from ascend_tools.onnx.mends import mend_model
from ascend_tools.onnx.mends.mend import MENDS
from atc_cases import CASES

WARNINGS = {"ai-cpu", "data-dependent", "dynamic-input", "input-default", "pool-size"}
WARNINGS |= {"scatter-reduction", "resize-old"}
ERRORS = [case for case in CASES if case.rule not in WARNINGS]
MENDABLE = [case for case in ERRORS if case.is_mendable]
ELSEWHERE = {"sparse", "no-kernel", "blocked-format"}
"""Their models are not made from text. They are in test_check.py."""


def over(cases):
    return pytest.mark.parametrize("case", cases, ids=lambda case: case.rule)


def findings(model, **options):
    try:
        return optimize(
            model, "310p", fusion_pipeline=False, check_atc=True, **options
        ).atc.findings
    except AtcError as error:
        return error.verdict.findings


def feeds(model):
    """Twice, with each dynamic size odd and then even."""
    random = np.random.default_rng(0)
    for size in (5, 6):
        arrays = {}
        for value in model.graph.input:
            tensor = value.type.tensor_type
            array = random.normal(size=[dim.dim_value or size for dim in tensor.shape.dim])
            dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
            arrays[value.name] = (array * 20 if dtype.kind == "i" else array).astype(dtype)
        yield arrays


def local_response(x):
    """LRN with a size of 4 and an alpha of 0.5. onnxruntime has only odd sizes."""
    sums = [(x[:, max(c - 1, 0) : c + 3] ** 2).sum(1) for c in range(x.shape[1])]
    return [x / (1 + 0.5 / 4 * np.stack(sums, 1)) ** 0.75]


def assert_same(case, model, mended, folder):
    onnx.save(model, before := folder / "before.onnx")
    onnx.save(mended, after := folder / "after.onnx")
    if case.rule == "lrn-even":
        expected = lambda inputs: local_response(**inputs)  # noqa: E731
    elif case.rule == "recurrent-layout":  # onnxruntime has no layout=1.
        from onnx.reference import ReferenceEvaluator

        expected = lambda inputs: ReferenceEvaluator(model).run(None, inputs)  # noqa: E731
    elif case.rule == "repeated-name":
        for node in model.graph.node:
            node.ClearField("name")
        onnx.save(model, before)
        expected = runner(before)
    else:
        expected = runner(before)
    actual = runner(after)
    for inputs in feeds(model):
        for ours, theirs in zip(actual(inputs), expected(inputs), strict=True):
            np.testing.assert_allclose(ours, theirs, 1e-4, 1e-5, strict=True)


def test_every_rule_has_a_case():
    folder = Path(ascend_tools.atc.__file__).parent
    code = "".join((folder / name).read_text("utf-8") for name in ("errors.py", "check.py"))
    rules = set(
        re.findall(r'(?:"error", |"warning", |severity, |rule, cause = )\s*"([a-z-]+)"', code)
    )
    rules = rules - {"warning"} | {"no-parser", "other-opset", *limits()}
    assert {case.rule for case in CASES if case.good is not None} | ELSEWHERE >= rules


@over(CASES)
def test_a_rule_finds_only_what_breaks_it(case):
    found = [each for each in findings(case.model(case.bad)) if each.rule == case.rule]
    assert {each.severity for each in found} == {"warning" if case.rule in WARNINGS else "error"}
    if case.good is not None:
        assert case.rule not in [each.rule for each in findings(case.model(case.good))]


@over(MENDABLE)
def test_for_atc_mends_it(case, tmp_path):
    model, path = case.model(case.bad), tmp_path / "out.onnx"
    optimize(model, "310p", for_atc=True, output=path)
    assert [each for each in findings(path) if each.severity == "error"] == []
    onnx.checker.check_model(path, full_check=True)
    assert_same(case, model, onnx.load(path), tmp_path)


@over([case for case in MENDABLE if case.rule in MENDS])
def test_a_mend_needs_no_typed_op(case, tmp_path):
    """Most of these are mended by being read and written, but not those that stay opaque."""
    mended = case.model(case.bad)
    assert mend_model(mended, [], None, is_final=True) == {}
    onnx.checker.check_model(mended, full_check=True)
    assert case.rule not in [each.rule for each in findings(mended)]
    assert_same(case, case.model(case.bad), mended, tmp_path)


@over([case for case in ERRORS if not case.is_mendable])
def test_what_cannot_be_mended_is_an_error(case, tmp_path):
    with pytest.raises(AscendError, match=r"cannot mend|opset"):
        optimize(case.model(case.bad), "310p", for_atc=True, output=tmp_path / "out.onnx")
    assert list(tmp_path.iterdir()) == []

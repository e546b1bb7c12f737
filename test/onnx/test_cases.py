"""Small models after public optimizer bugs: each is right or cleanly refused, in several opsets.

The first line of an `.onnxtxt` says what must hold.
"""

import numpy as np
import onnx
import pytest
from onnx_models import ascend_opt, compare, error_of, feeds, load_model, outputs_of

from ascend_dialect import AscendError
from shared_data import ROOT, SHARED, needs_shared

CASES = sorted((ROOT / "test/data/onnx-cases").iterdir())
OPSETS = (11, 13, 17, 18)

REFUSED = {
    "argmax_last_index": ("ArgMax", [11]),
    "averagepool19_dilations": ("AveragePool", OPSETS),
    "cast_f32_bf16_f32": ("Cast", [11]),
    "dft17_default_axis": ("DFT", [11, 13]),
    "dft20_default_axis": ("DFT", [11, 13]),
    "experimental_image_scaler": ("ImageScaler", OPSETS),
    "gridsample20_downgrade": ("GridSample", [11, 13]),
    "int4_odd_weights": ("Transpose", OPSETS),
    "optional_input": ("OptionalHasElement", [11, 13]),
    "resize10_nearest_upgrade": ("Resize", OPSETS),
    "roialign16_default_mode": ("RoiAlign", [11, 13]),
    "scan8_upgrade": ("Scan", OPSETS),
    "scatter18_max": ("ScatterElements", [11, 13, 17]),
    "split18_uneven_dynamic": ("Split", [11]),
    "string_constants": ("Constant|Equal", OPSETS),
}
"""The op at fault, and the opsets that cannot hold it. All other cases must convert."""

_X = np.float32([1, -2])
INPUTS = {"optional_input": [{"x": _X, "o": _X}, {"x": _X, "o": None}]}


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_a_case_is_right_or_refused(tmp_path, path):
    model, source, result = load_model(path), tmp_path / "in.onnx", tmp_path / "out.onnx"
    inputs = INPUTS.get(path.stem) or list(feeds(model))
    assert compare(path, tmp_path, ["910b"], inputs=inputs) < 1e-2
    onnx.save(model, source)
    expected, (culprit, refused) = outputs_of(source, inputs), REFUSED.get(path.stem, ("", ()))
    for opset in OPSETS:
        command = source, "--fusion-pipeline=950", f"--onnx-opset={opset}", "-o", result
        result.unlink(missing_ok=True)
        if opset in refused:
            with pytest.raises(AscendError, match=culprit):
                ascend_opt(*command)
            assert not result.exists()
        else:
            ascend_opt(*command)
            onnx.checker.check_model(result, full_check=True)
            error_of(outputs_of(result, inputs), expected)


@needs_shared
@pytest.mark.parametrize(
    "name",
    [
        "dim_value_minus_one.onnx",
        "fp16_unsorted_casts.onnxtxt",
        "groupnorm18_by_group.onnxtxt",
        "layernorm_before_opset17.onnxtxt",
        "plugin_in_default_domain.onnxtxt",
        "sparse_initializer.onnx",
        "stale_output_rank.onnxtxt",
    ],
)
def test_a_case_that_only_the_checker_refuses_keeps_its_results(tmp_path, name):
    model, source = load_model(SHARED / "onnx-cases" / name), tmp_path / "in.onnx"
    onnx.save(model, source)
    inputs = [{k: v.round(1) // 0.25 for k, v in feed.items()} for feed in feeds(model)]  # Fit f16.
    expected = outputs_of(source, inputs)
    ascend_opt(source, "-o", text := tmp_path / "in.mlir")
    for start, *flags in ([source], [text], *([source, f"--onnx-opset={n}"] for n in OPSETS)):
        ascend_opt(start, "--fusion-pipeline=910b", *flags, "-o", tmp_path / "out.onnx")
        error_of(outputs_of(tmp_path / "out.onnx", inputs), expected)


@needs_shared
def test_axes_that_the_opset_does_not_have_are_refused(tmp_path):
    path = SHARED / "onnx-cases/reducemean_attribute_opset18.onnxtxt"
    onnx.save(load_model(path), tmp_path / "in.onnx")
    with pytest.raises(AscendError, match="ReduceMean is not valid"):
        ascend_opt(tmp_path / "in.onnx", "-o", tmp_path / "out.onnx")

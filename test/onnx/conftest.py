import onnx
import pytest


@pytest.fixture(params=["directly", "through text"])
def optimize(request, tmp_path):
    """Fuses a model, checks that the result is valid and computes the same, and returns it."""
    from onnx_models import ascend_opt, error_of, feeds, outputs_of

    def run(model, *flags, inputs=None):
        source, text, result = (tmp_path / name for name in ("in.onnx", "out.mlir", "out.onnx"))
        onnx.save(model, source)
        if request.param == "directly":
            ascend_opt(source, "--fusion-pipeline=910b", *flags, "-o", result)
        else:
            ascend_opt(source, "--fusion-pipeline=910b", *flags, "-o", text)
            ascend_opt(text, "-o", result)
        onnx.checker.check_model(result, full_check=True)
        if inputs := list(feeds(model)) if inputs is None else inputs:
            error_of(outputs_of(result, inputs), outputs_of(source, inputs))
        return onnx.load(result)

    return run

"""Which fusions a request asks for."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from ascend_dialect.errors import AscendError
from ascend_passes import Fusion, Options
from ascend_passes.engine.options import DEFAULT_GE_VERSION
from ascend_passes.pipeline import select_fusions
from ascend_tools.optimizer.request import Request
from ascend_tools.streams.diagnostics import Diagnostic, UsageError


def choose_fusions(
    only: Iterable[str] | None, disable: Iterable[str] | None, extra: Sequence[type[Fusion]]
) -> list[type[Fusion]]:
    try:
        return select_fusions(only, disable or (), extra)
    except AscendError as error:
        raise UsageError(str(error)) from None


def pipeline_fusions(
    request: Request, extra: Sequence[type[Fusion]], tell: Callable[[Diagnostic], None]
) -> list[type[Fusion]]:
    """Those that the options and the switch file leave on."""
    fusions = choose_fusions(request.only_fusions, request.disable_fusions, extra)
    if request.fusion_switch_file:
        from ascend_tools.ge.switches import apply_switch_file

        left_on, note = apply_switch_file(request.fusion_switch_file, select_fusions(extra=extra))
        fusions = [fusion for fusion in fusions if fusion in left_on]
        if note:
            tell(Diagnostic("note", note))
    return fusions


def pipeline_options(request: Request) -> Options:
    assert request.target is not None
    version = request.ge_version or DEFAULT_GE_VERSION
    return Options(
        request.target,
        version,
        request.allow_lossy_casts,
        deterministic=request.deterministic,
        lowers_precision=request.lowers_precision,
        max_rewrites=request.max_rewrites,
        npu_quantization=request.npu_quantization,
    )

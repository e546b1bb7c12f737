"""The whole of `ascend-opt` as a function."""

from __future__ import annotations

import os
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import ModuleOp

from ascend_dialect.targets import Target
from ascend_passes import Log
from ascend_tools.atc.findings import AtcError, Verdict
from ascend_tools.formats import ONNX, FileOptions
from ascend_tools.numerics import Outcome
from ascend_tools.optimizer.checks import CheckError
from ascend_tools.optimizer.job import Job
from ascend_tools.optimizer.request import Request
from ascend_tools.streams import diagnostics, progress

if TYPE_CHECKING:
    from onnx import ModelProto

__all__ = ["AtcError", "CheckError", "Result", "optimize"]

_PRINTING = ("remarks", "explain", "stats", "print_between_passes", "time_passes")
_COMMAND_ONLY = ("split_input_file", "verify_diagnostics")


@dataclass(frozen=True)
class Result:
    graph: ModuleOp = field(repr=False)
    log: Log = field(repr=False)
    outcome: Outcome | None
    """That of `check_numerics`, on the graph and under onnxruntime together."""
    messages: list[str]
    """What the command would print on standard error."""
    atc: Verdict | None = None
    """That of `check_atc`: its `findings`, and the `command`."""
    _files: FileOptions = field(default_factory=FileOptions, repr=False)

    def to_onnx(self) -> ModelProto:
        """The graph as an ONNX model that holds its own weights."""
        from ascend_tools import onnx

        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.onnx")
            ONNX.write(self.graph, path, self._files)
            return onnx.load(path)


def _source(given: object) -> Path | ModuleOp | bytes:
    if isinstance(given, str | os.PathLike):
        return Path(given)
    if isinstance(given, ModuleOp):
        return given
    if type(given).__name__ != "ModelProto":
        kind = type(given).__name__
        raise TypeError(f"the source must be a path, a ModuleOp or an onnx.ModelProto, not {kind}")
    from ascend_tools import onnx

    return onnx.serialize(given)


def optimize(
    source: str | os.PathLike[str] | ModuleOp | ModelProto,
    target: str | Target | None,
    *,
    output: str | os.PathLike[str] | None = None,
    verbose: bool | None = None,
    **options: Any,
) -> Result:
    """Fuse a graph for `target`, as `ascend-opt source --fusion-pipeline=target -o output` does.

    `options` are the command's flags, with underscores: `check_numerics=True`,
    `input_shape={"x": [1, 3, 224, 224]}`. Each also takes the flag's own text.
    `fusion_pipeline=False` leaves the fusions out, as does a `target` of None.

    `source` is not changed. Without `output` nothing is written, and the graph is prepared for
    `output_format`, by default the source's. Messages are printed with `verbose`, which options
    such as `stats` imply. Raises AscendError for bad input, CheckError for a failed numeric
    check, and AtcError for what ATC would refuse or misread.
    """
    messages: list[str] = []
    if verbose is None:
        verbose = any(map(options.get, _PRINTING))

    def tell(message: object) -> None:
        messages.append(str(message))
        if verbose:
            diagnostics.tell(message)

    if refused := options.keys() & _COMMAND_ONLY:
        raise TypeError(f"'{min(refused)}' is for the command only")
    if not isinstance(options.setdefault("fusion_pipeline", target is not None), bool):
        raise TypeError("'fusion_pipeline' is True or False; the target is the second argument")
    with progress.shown(verbose):
        job = Job(Request.of(_source(source), tell, target=target, output=output, **options), tell)
        graph = job.process(job.read())
        job.write(graph)
        job.finish()
    log, outcome = job.record.log or Log(), job.record.outcome
    files = FileOptions(onnx_opset=job.request.onnx_opset, for_atc=job.request.atc)
    return Result(graph, log, outcome, messages, job.record.atc, files)

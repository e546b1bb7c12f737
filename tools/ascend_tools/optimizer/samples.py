"""The samples that `--inputs` gives."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from xdsl.dialects.func import FuncOp

from ascend_dialect.errors import AscendError
from ascend_tools.numerics import npz
from ascend_tools.numerics.trials import bind
from ascend_tools.optimizer.request import Request


def given_samples(request: Request, func: FuncOp) -> list[Mapping[str, Any]] | None:
    """Each holds the function's inputs by name. An error names the sample that does not fit."""
    if request.inputs is None:
        return None
    samples: list[Mapping[str, Any]] = []
    for number, each in enumerate(request.inputs, 1):
        arrays = request.edits.remaining(npz.read(each) if isinstance(each, Path) else each)
        try:
            bind(func, arrays)
        except AscendError as error:
            if not isinstance(each, Path) and len(request.inputs) == 1:
                raise
            place = each if isinstance(each, Path) else f"sample {number}"
            raise AscendError(f"{place}: {error}") from error
        samples.append(arrays)
    return samples

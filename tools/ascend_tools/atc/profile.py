"""What `--for-atc` tells the ONNX reader and writer."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from ascend_dialect.targets import Target
from ascend_tools.atc.parsers import OPSETS, PREFERRED_OPSET

if TYPE_CHECKING:
    from ascend_passes import GeVersion


class ForAtc(NamedTuple):
    target: Target | None = None
    npu_ops: bool = False
    """Whether Huawei's own nodes may be written."""
    ge_version: GeVersion | None = None


def opsets_to_try(own: int | None) -> list[int]:
    """ATC's opsets, the best first: the model's own, then the preferred one, then newest first."""
    order = (own, PREFERRED_OPSET, *reversed(OPSETS))
    return list(dict.fromkeys(each for each in order if each in OPSETS and each is not None))

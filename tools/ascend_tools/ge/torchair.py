"""What TorchAir notes on a descriptor that GE has not inferred: the type that PyTorch found."""

from __future__ import annotations

import re

from ascend_dialect.ir.dims import Shape, symbol
from ascend_dialect.ir.tensors import MAX_RANK
from ascend_tools.ge.attributes import get
from ascend_tools.ge.schema import Message

META = "_meta"
_TENSOR = re.compile(r"Tensor\(dtype=[\w.]+, shape=torch\.Size\(\[(.*)\]\)\)?")
_CALL = re.compile(r"\([^()]*\)")
_MAX_LENGTH = 4096


def traced_shape(desc: Message) -> Shape | None:
    """The shape, if the note has one. A size such as `s0` or `Max(1, s0//2)` is dynamic."""
    note = str(get(desc, META))
    if len(note) > _MAX_LENGTH or (match := _TENSOR.fullmatch(note)) is None:
        return None
    text = match[1]
    while _CALL.search(text):
        text = _CALL.sub("s", text)
    sizes = text.split(", ") if text else []
    shape = tuple(int(n) if re.fullmatch("[0-9]{1,18}", n) else symbol() for n in sizes)
    return shape if len(shape) <= MAX_RANK else None

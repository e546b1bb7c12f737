"""Models as a Python program holds them: `ModelProto`s with all their weights."""

from pathlib import Path
from typing import Any

import onnx
from google.protobuf.message import EncodeError

from ascend_dialect.errors import AscendError


def serialize(model: Any) -> bytes:
    try:
        return model.SerializeToString()
    except (EncodeError, ValueError) as error:
        raise AscendError(
            "a ModelProto is limited to 2 GiB; save it with external data, and give its path"
        ) from error


def load(path: Path) -> onnx.ModelProto:
    return onnx.load(path)

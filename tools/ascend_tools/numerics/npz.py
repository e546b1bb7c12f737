"""`.npz` files. Nothing in them is ever unpickled."""

import io
import tokenize
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

from ascend_dialect.dtypes import dtype_of_numpy
from ascend_dialect.errors import AscendError
from ascend_dialect.ir.tensors import Array
from ascend_dialect.reference.execute import MAX_TENSOR_BYTES
from ascend_tools.streams.output import replacing

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, tokenize.TokenError)


def _read_array(data: bytes, name: str, path: Path) -> Array:
    # numpy saves f8E5M2 under a type code that it cannot read, and its like as raw bytes.
    header = data[:32].replace(b"'<f1'", b"'|V1'")
    if b"'|O'" in header:
        raise AscendError(f"'{name}' in {path} holds pickled objects, which are never loaded")
    try:
        return npy.read_array(io.BytesIO(header + data[32:]), allow_pickle=False)
    except (ValueError, MemoryError, OverflowError) as error:
        raise AscendError(f"'{name}' in {path} is not a readable array: {error}") from error


def read(path: Path) -> dict[str, Array]:
    try:
        if Path(path).is_char_device():  # zipfile would read one without end.
            raise AscendError(f"cannot read {path}: it is a device, not an .npz file")
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_TENSOR_BYTES:
                raise AscendError(f"{path} holds more than {MAX_TENSOR_BYTES >> 30} GiB, the limit")
            names = {entry.removesuffix(".npy"): entry for entry in archive.namelist()}
            return {name: _read_array(archive.read(names[name]), name, path) for name in names}
    except OSError as error:
        raise AscendError(f"cannot read {path}: {error.strerror or error}") from error
    except _DAMAGE as error:
        raise AscendError(
            f"{path} is not an intact .npz file; write one with numpy.savez(file, name=array)"
        ) from error


def _portable(name: str, value: Any) -> Array:
    if isinstance(value, np.ndarray) and value.dtype.hasobject:
        value = np.array(value.tolist())  # Strings.
    if not isinstance(value, np.ndarray) or value.dtype.hasobject:
        raise AscendError(f"'{name}' is not a tensor, so an .npz file cannot hold it")
    is_numpys = not dtype_of_numpy(value.dtype).is_float or value.dtype.isbuiltin == 1
    return np.asarray(value, None if is_numpys else np.float32, order="C")


def write(path: Path, arrays: Mapping[str, Any]) -> None:
    """bf16 and fp8, which the format has no names for, are written as f32."""
    # `savez` takes the names as keyword arguments, so an array could not be called "file".
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, value in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as entry:
                npy.write_array(entry, _portable(name, value), allow_pickle=False)

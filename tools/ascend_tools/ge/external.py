"""Weights in files of their own, which a node names by its `location` and `length`."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath

from ascend_dialect.errors import AscendError
from ascend_dialect.ir.weights import FileRange, Source, chunks
from ascend_tools.ge.attributes import get, put
from ascend_tools.ge.schema import Message
from ascend_tools.streams.output import replacing

CONSTANTS = ("Const", "Constant")


def location(node: Message) -> str | None:
    """The weight file of a node, if it names one inside the model's folder."""
    name = get(node, "location")
    if node.type not in (*CONSTANTS, "FileConstant") or not isinstance(name, str) or "\0" in name:
        return None
    path = PureWindowsPath(name)  # It knows both kinds of separator, and drives.
    return None if path.anchor or ".." in path.parts or not path.parts else name


def _is_inside(path: Path, folder: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def weight_file(node: Message, folder: Path) -> Source | None:
    """The whole of that file, if it is there."""
    if (name := location(node)) is None:
        return None
    path = (folder / name).absolute()
    is_there = os.path.isfile(path) and _is_inside(path, folder)
    return FileRange(path, 0, path.stat().st_size) if is_there else None


def _digest(source: Source) -> str:
    digest = hashlib.sha256()
    for chunk in chunks(source):
        digest.update(chunk)
    return digest.hexdigest()


def move_out(node: Message, source: Source) -> str:
    """Give a constant a file, named by its contents so that it replaces no other model's."""
    name = f"air_weight/{_digest(source)[:32]}_file"
    put(node, {"location": name, "length": source.size})
    return name


def write_weight_files(files: Mapping[str, Source], model: Path) -> None:
    """Put the files beside the model. One that is there already must hold the same bytes."""
    missing: dict[Path, Source] = {}
    for name, source in files.items():
        path = (model.parent / name).absolute()
        if not _is_inside(path, model.parent) or path == model.absolute():
            raise AscendError(f"cannot write the weight file {path}: it leads somewhere else")
        if not os.path.exists(path):
            missing[path] = source
            continue
        there = FileRange(path, 0, path.stat().st_size)
        if there != source and (there.size != source.size or _digest(there) != _digest(source)):
            raise AscendError(f"{path} holds other weights; write the model to another folder")
    for path, source in missing.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise AscendError(f"cannot write {path}: {error.strerror}") from None
        with replacing(path) as file:
            file.writelines(chunks(source))

"""The one way to write a graph with its weight files.

Two files cannot be replaced in one step, and other runtimes check no digest. So the order of the
renames keeps one rule: a weight file changes only while no graph names it. Everything is first
written to a staging folder and synced. Then, if the old graph names the file that the new weights
should get:

1. The new weights get a temporary name.
2. An interim graph, which uses that name, replaces the old graph.
3. A twin of the new weights replaces the old weights.
4. The final graph replaces the interim one.
5. The temporary name is removed, with the old graph's other files that nothing uses.

Otherwise, steps 3 to 5 are enough. The pair under the output's name loads after every step.
"""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import ExitStack, suppress
from functools import cached_property
from itertools import count
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import IO, ClassVar, NamedTuple

from ascend_dialect.errors import AscendError
from ascend_dialect.ir.weight_file import Version, hold
from ascend_dialect.ir.weights import Source, chunks
from ascend_tools.streams import staging
from ascend_tools.streams.output import (
    check_writable,
    is_read_only,
    is_stream,
    new_file,
    replacing,
    sync_folder,
    writing,
)

_PATIENCE = 10  # Seconds. The folder's lock may also be a user's, from flock(1).
_HEAD_BYTES = 4096
_MAX_READ_BYTES = 1 << 20  # Larger graphs are mapped, so that their weights need not be read.


class Pair(ABC):
    """What a format tells `write_pair` about one graph and its weights."""

    format: ClassVar[str]
    start: ClassVar[re.Pattern[bytes]]
    """Matches the first bytes of every graph of this format, and may match other files."""
    follows_links: ClassVar[bool] = False
    """Whether readers of a link to a graph look for weights beside the link's target."""
    allows_hard_links: ClassVar[bool] = True
    """Whether readers accept a weight file that has a second name."""

    has_data_file: bool = False
    """Whether `write_data` has anything to write. `write_pair` chooses that file's name."""
    has_named_files: bool = False
    """Whether the graph has weight files whose names it dictates."""
    inputs: Collection[Path] = ()
    """The graph files that the weights were read through."""

    @abstractmethod
    def write_graph(self, file: IO[bytes], data_name: str) -> None:
        """May be called twice, after `write_data`."""

    def write_data(self, file: IO[bytes]) -> None:
        raise NotImplementedError

    def missing_files(self) -> Mapping[Path, Source]:
        """The named files that are not there yet, by their real paths."""
        return {}

    def data_affixes(self, output: Path) -> tuple[str, str]:
        """The data file's stem and suffix. A number goes between them if the name is taken."""
        return output.name, ".data"

    @abstractmethod
    def references(self, contents: bytes | mmap) -> Iterable[str]:
        """The weight files that a graph names. It may be damaged, or no graph at all."""

    def owns(self, file: Path, is_named: bool) -> bool:
        """Whether an existing file may be replaced. `is_named` says if the old graph names it."""
        return is_named

    def is_generated(self, file: Path, output: Path) -> bool:
        """Whether `file` has a name that writing to `output` gives."""
        stem, suffix = self.data_affixes(output)
        stems = rf"{re.escape(stem)}(\.[0-9]+)?|{re.escape(stem[:40])}\.new-[0-9a-f]{{8}}"
        is_match = re.fullmatch(f"({stems}){re.escape(suffix)}", file.name)
        return file.parent == output.parent and is_match is not None


def write_pair(pair: Pair, path: Path, check: Callable[[Path], None] | None = None) -> None:
    """Write a graph and its weights. `check` sees them first, and may raise to stop that."""
    has_files = pair.has_data_file or pair.has_named_files
    if is_stream(path):
        if has_files:
            raise AscendError(f"cannot write {path}: the graph's weights need a file beside it")
        return _write_stream(pair, path, check)
    with writing(path):
        output = _real(path)
        if has_files and not pair.follows_links and output.parent != _real(path.parent):
            raise AscendError(
                f"cannot write {path}: it is a link into another folder, so its weight files "
                f"could not be found under both names; write to {output} instead"
            )
        check_writable(path)
        if _Folder(pair, output).is_weight_file():
            raise AscendError(f"cannot write {path}: it holds the weights of another graph")
        for stage in staging.abandoned(output, pair.format):
            with staging.locked(output.parent, _PATIENCE):
                _remove_unused(pair, output, stage)
        with staging.staging(output, pair.format) as stage:
            write = _Write(pair, output, stage)
            write.prepare()
            if check is not None:
                check(write.graph)
            with staging.locked(output.parent, _PATIENCE if has_files else 0):
                write.commit()


def _write_stream(pair: Pair, path: Path, check: Callable[[Path], None] | None) -> None:
    with replacing(path) as file:
        if check is None:
            return pair.write_graph(file, "")
        with tempfile.TemporaryDirectory() as folder:  # A check cannot read a stream back.
            write_pair(pair, staged := Path(folder, f"graph.{pair.format}"), check)
            with staged.open("rb") as contents:
                shutil.copyfileobj(contents, file)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _remove(files: Collection[Path]) -> None:
    hold(files)
    for file in files:
        with suppress(OSError):
            file.unlink()


def _remove_unused(pair: Pair, output: Path, stage: Path) -> None:
    """Remove the weight files that a write which stopped halfway has left without a graph."""
    if files := staging.recorded(stage):
        folder = _Folder(pair, output)
        _remove(files - folder.of_others - folder.of_output)


class _Folder:
    """Which weight files the graphs in the output's folder use, whatever their suffixes."""

    def __init__(self, pair: Pair, output: Path) -> None:
        self.pair, self.output = pair, output

    def names_in(self, graph: Path) -> set[str]:
        if not (version := Version.of(graph)):
            return set()
        with graph.open("rb") as file, ExitStack() as stack:
            if not self.pair.start.match(contents := file.read(_HEAD_BYTES)):
                return set()
            if version.size > _MAX_READ_BYTES:
                contents = stack.enter_context(mmap(file.fileno(), 0, access=ACCESS_READ))
            else:
                contents += file.read()
            return {name for name in self.pair.references(contents) if name and "\0" not in name}

    def is_weight_file(self) -> bool:
        """Whether the output is no graph, but a file that another graph uses."""
        if not self.output.is_file():
            return False
        with self.output.open("rb") as file:
            is_graph = self.pair.start.match(file.read(_HEAD_BYTES))
        return not is_graph and self.output in self.of_others

    @cached_property
    def named_by_output(self) -> set[Path]:
        return {self.output.parent / name for name in self.names_in(self.output)}

    @cached_property
    def of_output(self) -> set[Path]:
        return set(map(_real, self.named_by_output))

    @cached_property
    def of_others(self) -> set[Path]:
        folder = self.output.parent
        used: set[Path] = set()
        for graph in {*self.pair.inputs, *(folder / name for name in staging.listing(folder))}:
            with suppress(OSError):
                if (names := self.names_in(graph)) and _real(graph) != self.output:
                    beside = _real(graph) if self.pair.follows_links else graph
                    used.update(_real(beside.parent / name) for name in names)
        return used


class _Move(NamedTuple):
    staged: Path
    target: Path


class _Write:
    def __init__(self, pair: Pair, output: Path, stage: Path) -> None:
        self.pair, self.output, self.stage = pair, output, stage
        self.folder = _Folder(pair, output)
        stem, suffix = pair.data_affixes(output)
        self.graph = stage / f"graph.{pair.format}"
        self.data = stage / f"{stem[:40]}.new-{os.urandom(4).hex()}{suffix}"
        self.added: list[_Move] = []

    def prepare(self) -> None:
        if self.pair.has_data_file:
            with new_file(self.data) as file:
                self.pair.write_data(file)
        for index, (target, source) in enumerate(self.pair.missing_files().items()):
            with new_file(staged := self.stage / str(index)) as file:
                file.writelines(chunks(source))
            self.added.append(_Move(staged, target))
        with new_file(self.graph) as file:
            self.pair.write_graph(file, self.data.name)

    def commit(self) -> None:
        moves = self._data_moves() if self.pair.has_data_file else self._named_moves()
        targets = {target for _, target in moves}
        stale = {file for file in self.folder.named_by_output - targets if self._is_stale(file)}
        stale |= targets & {self.output.with_name(self.data.name)}
        for staged, target in moves:
            if target == self.output and target.exists():
                shutil.copymode(target, staged)
        old = [(file, Version.of(file)) for file in stale | targets & self.folder.of_output]
        new = [(target, Version.of(staged)) for staged, target in moves if target != self.output]
        staging.record(self.stage, old + new)
        hold(targets)
        first_graph = next(staged for staged, target in moves if target == self.output)
        try:
            self._finish(moves, stale)
        except BaseException as error:
            if not first_graph.exists():  # There is no way back to the old graph.
                if isinstance(error, OSError):
                    error.strerror = f"{error.strerror}, after the new graph had taken its place"
                with suppress(OSError):
                    self._finish(moves, stale)
            with suppress(OSError):
                _remove_unused(self.pair, self.output, self.stage)
            raise

    def _finish(self, moves: list[_Move], stale: set[Path]) -> None:
        """Make the moves that are still to be made, each on the disk before the next."""
        for staged, target in moves:
            folders = [f for f in target.parents if f.is_relative_to(self.output.parent)]
            if staged.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                staged.replace(target)
            for folder in folders:
                sync_folder(folder)
        _remove(stale)

    @cached_property
    def _kept(self) -> set[Path]:
        """The files that other graphs use, and those that the new one names as they are."""
        names = self.folder.names_in(self.graph)
        return self.folder.of_others | {_real(self.output.parent / name) for name in names}

    def _is_stale(self, file: Path) -> bool:
        """Whether one of the old graph's files goes with it."""
        is_carried_over = file.parent == self.output.parent and self._is_in_place
        return (
            (is_carried_over or self.pair.is_generated(file, self.output))
            and file == _real(file)
            and os.path.isfile(file)
            and self.pair.owns(file, True)
            and not is_read_only(file)
            and file not in self._kept
        )

    @cached_property
    def _is_in_place(self) -> bool:
        return self.output in map(_real, self.pair.inputs)

    def _is_free(self, file: Path) -> bool:
        if file == self.output or file.is_symlink() or file in self._kept:
            return False
        is_named = file in self.folder.of_output
        return not file.exists() or (file.is_file() and self.pair.owns(file, is_named))

    def _named_moves(self) -> list[_Move]:
        graph = _Move(self.graph, self.output)
        for _, target in self.added:
            if os.path.lexists(target):
                raise AscendError(f"cannot write {target}: another run has just written it")
        if any(target in self.folder.of_output for _, target in self.added):
            return [graph, *self.added]  # The old graph lacks a file, and must not get this one.
        return [*self.added, graph]

    def _data_moves(self) -> list[_Move]:
        stem, suffix = self.pair.data_affixes(self.output)
        names = (f"{stem}.{n}{suffix}" if n else stem + suffix for n in count())
        target = next(filter(self._is_free, map(self.output.with_name, names)))
        check_writable(target)
        old_files = filter(os.path.isfile, (target, *sorted(self.folder.of_output), self.output))
        if (old := next(old_files, None)) is not None:
            self.data.chmod(old.stat().st_mode & 0o777 | 0o200)
        with new_file(final := self.stage / "final") as file:
            self.pair.write_graph(file, target.name)
        if target not in self.folder.of_output:
            return [_Move(self.data, target), _Move(final, self.output)]
        return [
            _Move(self.data, self.output.with_name(self.data.name)),
            _Move(self.graph, self.output),
            _Move(self._twin(), target),
            _Move(final, self.output),
        ]

    def _twin(self) -> Path:
        """The data under a second name: a hard link where that works, or else a copy."""
        twin = self.stage / "twin"
        if self.pair.allows_hard_links:
            with suppress(OSError):
                os.link(self.data, twin)
                return twin
        with self.data.open("rb") as data, new_file(twin) as file:
            shutil.copyfileobj(data, file)
        shutil.copymode(self.data, twin)
        return twin

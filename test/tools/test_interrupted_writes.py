"""A write that is stopped at any step leaves the old pair or the new pair."""

import errno
import gc
import os
import shutil
import signal
from itertools import count
from pathlib import Path

import pytest

from ascend_dialect import AscendError, ops
from ascend_dialect.ir.constants import array_source, blob, contents_from, read_bytes
from ascend_dialect.ir.tensors import tensor_of
from ascend_tools import files, opt
from ascend_tools.ge.reader import MODEL
from ascend_tools.ge.schema import ModelDef
from ge_graphs import nodes_of, set_attributes
from weight_pairs import FORMATS, make, names, number_of, pair_names

STEPS = ("replace", "rename", "link", "unlink", "rmdir", "mkdir", "fsync")
LINK = os.link
CASES = [(format, case) for format in FORMATS for case in ("new name", "old pair", "in place")]
CASES += [("mlir", "no hard links")]


def watch(patch, before=lambda *_: None, after=lambda *_: None):
    def wrap(name, call):
        def wrapped(*args, **options):
            before(name, *args)
            call(*args, **options)
            after(name, *args)

        return wrapped

    for name in STEPS:
        patch.setattr(os, name, wrap(name, getattr(os, name)))


def no_links(*_):
    raise OSError(errno.EPERM, os.strerror(errno.EPERM))


class Scene:
    """Model 2 is written to a new name, over model 1, or over model 3 that it was made from."""

    def __init__(self, folder, format, case):
        self.name, self.is_in_place = f"m.{format}", case == "in place"
        self.source = make(folder / "source" / self.name, 2)
        self.template, self.output = folder / "template", folder / "out" / self.name
        self.template.mkdir()
        self.old = {"new name": None, "in place": 3}.get(case, 1)
        if self.old:
            make(self.template / self.name, self.old)

    def reset(self):
        """The module to write."""
        shutil.rmtree(self.output.parent, ignore_errors=True)
        shutil.copytree(self.template, self.output.parent)
        if not self.is_in_place:
            return files.read_graph(self.source)
        module = files.read_graph(self.output)
        const = next(op for op in module.walk() if isinstance(op, ops.ConstOp))
        const.properties["value"] = contents_from(
            array_source(const.array() - 1), tensor_of(const.y), "w"
        )
        if self.output.suffix == ".air":  # Other weights need a file of another name.
            model = ModelDef.FromString(read_bytes(module.attributes[MODEL]))
            set_attributes(nodes_of(model)["w"], location=pair_names(self.name, 2)[0])
            module.attributes[MODEL] = blob(model.SerializeToString())
        return module

    def number(self, folder=None):
        path = (folder or self.output.parent) / self.name
        return number_of(path) if path.exists() else None


@pytest.fixture(params=CASES, ids=" ".join)
def scene(request, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)  # It only takes time here.
    if request.param[1] == "no hard links":
        monkeypatch.setattr(os, "link", no_links)
    gc.disable()  # A finalizer that removes another test's files would count as a step.
    yield Scene(tmp_path, *request.param)
    gc.enable()


def test_an_interrupt_after_any_step_leaves_one_pair_and_nothing_else(scene):
    seen = set()
    for stop in count():
        module, steps = scene.reset(), count()

        def interrupt(*_, steps=steps, stop=stop):
            if next(steps) == stop:
                raise KeyboardInterrupt

        with pytest.MonkeyPatch.context() as patch:
            watch(patch, after=interrupt)
            try:
                files.write_graph(module, scene.output)
                break
            except KeyboardInterrupt:
                pass
        seen.add(number := scene.number())
        assert names(scene.output.parent) == (pair_names(scene.name, number) if number else [])
    assert next(steps) == stop, "the interrupt was swallowed"
    assert seen == {scene.old, 2}


def test_a_disk_that_fills_at_any_step_leaves_one_pair(scene):
    seen = set()
    for stop in count():
        module, steps = scene.reset(), count()

        def fail(name, *_, steps=steps, stop=stop):
            if name not in ("unlink", "rmdir") and next(steps) >= stop:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        with pytest.MonkeyPatch.context() as patch:
            watch(patch, before=fail)
            try:
                files.write_graph(module, scene.output)
                break
            except AscendError as error:
                message = str(error)
        seen.add(number := scene.number())
        assert message.startswith(f"cannot write {scene.output}: No space left")
        assert ("the new graph had taken its place" in message) == (number == 2)
        assert len(names(scene.output.parent)) == (2 if number else 0)
    assert seen == {scene.old, 2}


def test_a_hard_stop_after_any_step_leaves_a_pair_and_the_next_write_tidies(scene, tmp_path):
    """A snapshot after each step is what a kill there leaves: no handler runs, no lock stays."""
    module, snapshots, is_copying = scene.reset(), [], []

    def snapshot(*_):
        if not is_copying:
            is_copying.append(True)
            snapshots.append(tmp_path / f"stop{len(snapshots)}")
            # Links keep the inodes, as a kill does.
            shutil.copytree(scene.output.parent, snapshots[-1], copy_function=LINK)
            is_copying.clear()

    with pytest.MonkeyPatch.context() as patch:
        watch(patch, after=snapshot)
        files.write_graph(module, scene.output)
    seen, other = set(), files.read_graph(make(tmp_path / "other" / scene.name, 4))
    for folder in snapshots:
        shutil.copytree(folder, copy := tmp_path / f"copy of {folder.name}")
        seen.add(scene.number(copy))
        files.write_graph(other, folder / scene.name)
        assert [name for name in names(folder) if not os.path.isdir(folder / name)] == pair_names(
            scene.name, 4
        )
    assert seen == {scene.old, 2}


def test_each_rename_is_on_the_disk_before_the_next_step(scene):
    """Then a power cut leaves what a hard stop does."""
    module, synced, unsynced = scene.reset(), set(), set()

    def before(name, *args):
        if name == "replace":
            assert os.stat(args[0]).st_ino in synced
        if name == "replace" or (name == "unlink" and os.path.isabs(args[0])):
            assert not unsynced

    def after(name, *args):
        if name == "replace":
            unsynced.add(Path(args[1]).parent.stat().st_ino)
        elif name == "fsync":
            synced.add(os.fstat(args[0]).st_ino)
            unsynced.discard(os.fstat(args[0]).st_ino)

    with pytest.MonkeyPatch.context() as patch:
        watch(patch, before, after)
        files.write_graph(module, scene.output)
    assert not unsynced
    assert scene.number() == 2


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the test forks")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("name", ["SIGKILL", "SIGTERM", "SIGINT"])
@pytest.mark.parametrize("format", FORMATS)
def test_a_signal_after_each_rename_of_the_command_in_place(tmp_path, format, name, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    for stop in count():
        path = make(tmp_path / str(stop) / f"m.{format}", 2)
        files.read_graph(path)  # The child then has nothing left to import.
        if not (child := os.fork()):
            status, renames = 70, count()

            def kill(step, *_, renames=renames, stop=stop):
                if step == "replace" and next(renames) == stop:
                    os.kill(os.getpid(), getattr(signal, name))

            try:
                signal.signal(signal.SIGINT, signal.SIG_DFL)
                watch(monkeypatch, after=kill)
                monkeypatch.setattr("sys.argv", ["ascend-opt", str(path), "-o", str(path)])
                status = opt.main()
            finally:
                os._exit(status)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert number_of(path) == 2
        if status == 0:
            break
        assert status == (-signal.SIGKILL if name == "SIGKILL" else 130)
        if name == "SIGKILL":
            assert opt.main([str(path), "-o", str(path)]) == 0
        assert names(path.parent) == pair_names(path.name, 2)
    assert stop > 0


@pytest.mark.parametrize("format", FORMATS)
def test_an_old_graph_that_lacks_its_file_never_gets_the_new_one(tmp_path, format, monkeypatch):
    data = None if format != "air" else "w.bin"
    module = files.read_graph(make(tmp_path / "source" / f"m.{format}", 2, data))
    path = make(tmp_path / "out" / f"m.{format}", 1, data)
    (weights,) = set(path.parent.iterdir()) - {path}
    weights.unlink()
    old = path.read_bytes()

    def check(*_):
        assert not (weights.exists() and path.read_bytes() == old)

    watch(monkeypatch, after=check)
    files.write_graph(module, path)
    assert number_of(path) == 2

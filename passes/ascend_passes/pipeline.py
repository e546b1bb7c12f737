"""Choosing fusions, and running them as a function or as an xDSL pass."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import ClassVar

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ascend_dialect.errors import AscendError
from ascend_dialect.ir.graph import kept_self_contained
from ascend_dialect.ir.opaque_nodes import NodeReader
from ascend_dialect.targets import target_named
from ascend_passes.engine.driver import apply_fusions
from ascend_passes.engine.fusion import Fusion
from ascend_passes.engine.log import Log
from ascend_passes.engine.options import DEFAULT_GE_VERSION, GeVersion, Options
from ascend_passes.fusions import FUSIONS


def find_fusion(name: str, fusions: Iterable[type[Fusion]] = FUSIONS) -> type[Fusion] | None:
    """The fusion with this name, in any letter case."""
    for fusion in fusions:
        if name.strip().lower() == fusion.name.lower():
            return fusion
    return None


def _what_was_meant(name: str, fusions: Iterable[type[Fusion]]) -> str:
    def stem(text: str) -> str:
        """Without the ending that most names share, and that would make them all look alike."""
        return text.strip().lower().removesuffix("pass").removesuffix("fusion")

    names = [fusion.name for fusion in fusions]
    stems = {stem(each): each for each in names}
    if near := get_close_matches(stem(name), stems, 3, 0.75):
        return f"did you mean {' or '.join(stems[each] for each in near)}?"
    return f"the fusions are {', '.join(names)}"


def select_fusions(
    only: Iterable[str] | None = None,
    disable: Iterable[str] = (),
    extra: Iterable[type[Fusion]] = (),
) -> list[type[Fusion]]:
    """The `extra` and the built-in fusions, in the order that they are tried, filtered by name."""
    known = list(FUSIONS)
    for index, fusion in enumerate(extra):
        if find_fusion(fusion.name, known):
            raise AscendError(f"there are two fusions called {fusion.name}")
        known.insert(index, fusion)

    def named(name: str) -> type[Fusion]:
        if fusion := find_fusion(name, known):
            return fusion
        raise AscendError(f"unknown fusion '{name}'; {_what_was_meant(name, known)}")

    chosen = set(known if only is None else map(named, only)) - set(map(named, disable))
    return [fusion for fusion in known if fusion in chosen]


def fuse(
    module: ModuleOp,
    target: str,
    *,
    only: Sequence[str] | None = None,
    disable: Sequence[str] = (),
    extra: Sequence[type[Fusion]] = (),
    ge_version: str = str(DEFAULT_GE_VERSION),
    allow_lossy_casts: bool = False,
    deterministic: bool = False,
    read_node: NodeReader | None = None,
) -> Log:
    """Run the fusion pipeline for `target` on `module`, in place."""
    options = Options(
        target_named(target),
        GeVersion.parse(ge_version),
        allow_lossy_casts,
        read_node=read_node,
        deterministic=deterministic,
    )
    return apply_fusions(module, select_fusions(only, disable, extra), options)


@dataclass(frozen=True)
class FusionPipeline(ModulePass):
    """Runs the Ascend fusions for one target."""

    name = "ascend-fusion-pipeline"
    extra: ClassVar[Sequence[type[Fusion]]] = ()
    """Fusions that a subclass adds to the built-in ones."""

    # xDSL reads `950` as an integer and `9.1` as a float.
    target: str | int
    only: tuple[str, ...] | None = None
    disable: tuple[str, ...] = ()
    ge_version: str | int | float = str(DEFAULT_GE_VERSION)
    allow_lossy_casts: bool = False
    deterministic: bool = False

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        with kept_self_contained(op):
            fuse(
                op,
                str(self.target),
                only=self.only,
                disable=self.disable,
                extra=self.extra,
                ge_version=str(self.ge_version),
                allow_lossy_casts=self.allow_lossy_casts,
                deterministic=self.deterministic,
            )

"""The base class of fusions."""

from __future__ import annotations

import inspect
from collections.abc import Sequence
from contextlib import suppress
from enum import IntEnum
from itertools import takewhile
from typing import Any, ClassVar

from xdsl.ir import Operation, SSAValue
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern
from xdsl.utils.exceptions import VerifyException

from ascend_dialect.errors import AscendError
from ascend_dialect.ir.weights import WeightError
from ascend_dialect.targets import TARGETS, Target, target_named
from ascend_passes.engine.builder import Builder, Declined, Sweep
from ascend_passes.engine.options import GeVersion, Options
from ascend_passes.engine.rewrite import Rewrite


class Stage(IntEnum):
    """When a fusion joins in. Those of earlier stages go on running."""

    CLEAN = 0
    """Lowerings and clean-up, which bring a graph to the form that patterns look for."""
    FUSE = 1
    LATE = 2
    """What would take ops away from a better match, or hide one."""
    LOWER = 3
    """A target's own versions of ops that other fusions match."""


def _stand_in(values: object, op: Operation) -> bool:
    return (
        isinstance(values, Sequence)
        and len(values) == len(op.results)
        and all(isinstance(value, SSAValue) for value in values)
    )


class Fusion(RewritePattern):
    """A rewrite of one op and its neighbours. The docstring's first line states the rule."""

    name: ClassVar[str]
    """What the switches call it: upstream's pass name, where there is one."""
    root: ClassVar[type[Operation] | tuple[type[Operation], ...]]
    targets: ClassVar[Sequence[Target | str]] = TARGETS
    since: ClassVar[GeVersion] = GeVersion(0)
    stage: ClassVar[Stage] = Stage.FUSE
    exact: ClassVar[bool] = False
    """Whether it keeps every bit for all inputs, and not only finite values up to rounding."""
    finds_twins: ClassVar[bool] = False
    """Whether it relies on `Sweep.twin`, and so on having seen the ops above."""

    def __init__(self, options: Options) -> None:
        self.options = options

    def rewrite(self, op: Any, build: Builder) -> SSAValue | Sequence[SSAValue] | None:
        """The values that replace `op`'s results, or None if this is not the pattern at all.

        A fusion that has named all its replacements through `build.replace` returns `()`.
        """
        raise NotImplementedError

    @classmethod
    def rule(cls) -> str:
        return inspect.cleandoc(cls.__doc__ or "").partition("\n")[0]

    @classmethod
    def target_list(cls) -> list[Target]:
        return [target_named(each) if isinstance(each, str) else each for each in cls.targets]

    @classmethod
    def applies(cls, options: Options) -> bool:
        return options.target in cls.target_list() and options.ge_version >= cls.since

    def attempt(self, op: Operation, sweep: Sweep) -> Rewrite | None:
        """The rewrite of `op`, not yet made. Raises Declined for a near miss."""
        build = Builder(op, sweep)
        rewrite = None
        try:
            if (new := self.rewrite(op, build)) is not None:
                values = [new] if isinstance(new, SSAValue) else new
                if not _stand_in(values, op) and (values or not build.replacements):
                    raise AscendError(f"{self.name} must return a value for each result", op)
                build.replacements.update(zip(op.results, values))
                rewrite = Rewrite.prepare(self.name, self.exact, build)
        except VerifyException as error:
            raise Declined(f"the replacement would not verify: {error}") from error
        except WeightError as error:
            raise Declined(str(error)) from error
        finally:
            if rewrite is None:
                build.discard()
        return rewrite

    def _sweep_to(self, op: Operation) -> Sweep:
        """The state that our driver would have on reaching `op`, for use in another."""
        assert op.parent is not None
        sweep = Sweep(op.parent, self.options)
        if self.finds_twins:
            for above in takewhile(lambda each: each is not op, op.parent.ops):
                with suppress(Declined):
                    if isinstance(above, self.root) and (unmade := self.attempt(above, sweep)):
                        unmade.build.discard()
        return sweep

    def match_and_rewrite(self, op: Operation, rewriter: PatternRewriter, /) -> None:
        if isinstance(op, self.root) and self.applies(self.options):
            try:
                rewrite = self.attempt(op, self._sweep_to(op))
            except Declined:
                return
            if rewrite is not None:
                rewrite.commit(rewriter)

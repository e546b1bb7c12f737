"""The base class of fusions."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence, Set
from contextlib import suppress
from enum import IntEnum
from itertools import takewhile
from typing import Any, ClassVar, TypeAlias

from xdsl.ir import Operation, SSAValue
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern
from xdsl.utils.exceptions import VerifyException

from ascend_dialect.errors import AscendError
from ascend_dialect.ir.weights import WeightError
from ascend_dialect.targets import TARGETS, Target, target_named
from ascend_passes.engine.builder import ROOT_BLOCK, Builder, Declined, Sweep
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
    """A target's own versions of ops that other fusions match. Under a precision mode, this stage
    waits until the dtypes are chosen."""


Replacement: TypeAlias = SSAValue | Sequence[SSAValue] | None


def _declined(error: VerifyException | WeightError) -> Declined:
    is_invalid = isinstance(error, VerifyException)
    return Declined(f"the replacement would not verify: {error}" if is_invalid else str(error))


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
    lowers: ClassVar[bool] = False
    """Whether it only respells ops for a target, and so must not add nodes to an ONNX output."""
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

    def may_occur(self, present: Set[type]) -> bool:
        """Whether a graph whose ops are of these classes, bases included, can hold a match."""
        return True

    def attempt(self, op: Operation, sweep: Sweep) -> Rewrite | None:
        """The rewrite of `op`, not yet made. Raises Declined for a near miss."""
        build = self._build(op, op.results, sweep, lambda build: self.rewrite(op, build))
        return build and self._prepare(build)

    def _build(
        self,
        root: Operation,
        old: Sequence[SSAValue],
        sweep: Sweep,
        replace: Callable[[Builder], Replacement],
    ) -> Builder | None:
        """Let `replace` build the values that stand in for `old`."""
        build, is_built = Builder(root, sweep), False
        token = ROOT_BLOCK.set(sweep.block)
        try:
            if (new := replace(build)) is None:
                return None
            values = [new] if isinstance(new, SSAValue) else new
            if not (
                isinstance(values, Sequence)
                and all(isinstance(value, SSAValue) for value in values)
                and (len(values) == len(old) or (not values and build.replacements))
            ):
                raise AscendError(f"{self.name} must return a value for each result", root)
            build.replacements.update(zip(old, values))
            is_built = True
            return build
        except (VerifyException, WeightError) as error:
            raise _declined(error) from error
        finally:
            ROOT_BLOCK.reset(token)
            if not is_built:
                build.discard()

    def _prepare(self, build: Builder) -> Rewrite:
        try:
            return Rewrite.prepare(self.name, self.exact, build, self.lowers)
        except BaseException as error:
            build.discard()
            if isinstance(error, VerifyException | WeightError):
                raise _declined(error) from error
            raise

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

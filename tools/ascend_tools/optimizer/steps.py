"""What is done to a graph between reading and writing: fusions, passes, precision, layouts.

Under a precision mode the target's lowerings wait for it, since their kernels depend on the dtypes.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ascend_dialect.errors import AscendError
from ascend_dialect.targets import Target, target_named
from ascend_tools.files import evaluator_for, node_reader_for
from ascend_tools.formats import FileOptions
from ascend_tools.optimizer.request import Request
from ascend_tools.streams.diagnostics import UsageError
from ascend_tools.streams.progress import progress

if TYPE_CHECKING:
    from xdsl.passes import ModulePass

    from ascend_passes import Fusion, Log, Options, Stage
    from ascend_passes.engine.driver import Observer
    from ascend_passes.engine.rewrite import Rewrite
    from ascend_passes.explain import Explanation
    from ascend_passes.layouts import AssignLayouts, LayoutLog
    from ascend_passes.precision import PrecisionLog
    from ascend_tools.atc.findings import Verdict
    from ascend_tools.numerics import Outcome
    from ascend_tools.precision.account import Account
    from ascend_tools.precision.lowering import Lowering


@dataclass
class Record:
    """What the steps did to one graph."""

    log: Log | None = None
    layouts: LayoutLog | None = None
    precision: PrecisionLog | None = None
    lowering: Lowering | None = None
    target: Target | None = None
    is_lossy: bool = False
    observe: Observer | None = None
    activity: str = "fusing"
    """What the progress line calls the run of the fusions."""
    outcome: Outcome | None = None
    explanations: Sequence[Explanation] = ()
    atc: Verdict | None = None
    phases: list[Phase] = field(default_factory=list)
    """Noted only for the numeric check."""

    @property
    def account(self) -> Account | None:
        return self.lowering and self.lowering.account


Cost: TypeAlias = Callable[[ModuleOp], Callable[[Operation], int] | None]
"""For a module, how many nodes each op is written as."""


class Step(NamedTuple):
    name: str
    run: Callable[[ModuleOp, Record], None]
    changes_storage: bool = False
    """Whether it assigns dtypes or formats, which is not done rewrite by rewrite."""


class Phase(NamedTuple):
    """Steps that rewrite, in a row, and what they start from."""

    start: ModuleOp | None
    """None is the graph as it was read."""
    log: Log | None
    steps: list[Step]

    def replay(self, module: ModuleOp, observe: Observer) -> None:
        record = Record(self.log, observe=observe)
        for step in self.steps:
            step.run(module, record)


def _fusion_step(
    name: str,
    fusions: Sequence[type[Fusion]],
    options: Options,
    cost: Cost,
    first: Stage | None = None,
) -> Step:
    from ascend_passes import Stage
    from ascend_passes.engine.driver import apply_fusions
    from ascend_passes.explain import watching

    def run(module: ModuleOp, record: Record) -> None:
        limit = options.max_rewrites
        if limit is not None and record.log is not None:
            limit -= record.log.count().total()
        running, observe = fusions, record.observe
        if record.explanations:
            running, observe = watching(record.explanations, fusions, observe)
        complete = replace(
            options,
            max_rewrites=limit,
            evaluate=evaluator_for(module),
            size_of=cost(module),
            read_node=node_reader_for(module),
        )
        with progress(record.activity, unit=" rewrites") as advance:

            def count(rewrite: Rewrite) -> None:
                advance(1)
                if observe is not None:
                    observe(rewrite)

            log = apply_fusions(module, running, complete, count, first or Stage.CLEAN)
        if record.log is not None:
            log.fusions = list(dict.fromkeys(record.log.fusions + log.fusions))
            log.remarks[:0] = record.log.remarks
            log.unmade = record.log.unmade or log.unmade
        record.log, record.target = log, options.target

    return Step(name, run)


def _layout_step(spec: AssignLayouts) -> Step:
    from ascend_passes.layouts import assign_layouts

    target = target_named(str(spec.target))

    def run(module: ModuleOp, record: Record) -> None:
        record.layouts = assign_layouts(module, target, spec.precision_mode, spec.time_limit)
        record.target = target
        record.is_lossy |= spec.precision_mode != "origin"

    return Step(spec.name, run, changes_storage=True)


def _lower(following: Sequence[Step], module: ModuleOp, record: Record) -> None:
    def fuse(copy: ModuleOp) -> bool:
        """Rewrite a copy as the module will be next, and say whether that changed it."""
        rewrites: list[object] = []
        Phase(None, record.log, [*following]).replay(copy, rewrites.append)
        return bool(rewrites)

    assert record.lowering is not None
    record.lowering.lower(module, fuse)
    record.is_lossy = True


def _precision_step(target: Target | None) -> Step:
    from ascend_passes.precision import AssignPrecision, assign_precision

    def run(module: ModuleOp, record: Record) -> None:
        record.precision = assign_precision(module, target)
        record.is_lossy = True

    return Step(AssignPrecision.name, run, changes_storage=True)


def _pass_step(
    each: ModulePass, cost: Cost, extra: Sequence[type[Fusion]], context: Context | None
) -> Step:
    """Our own passes run as their flags would, so that remarks and checks cover them."""
    from ascend_passes import FusionPipeline, GeVersion, Options
    from ascend_passes.layouts import AssignLayouts
    from ascend_passes.precision import AssignPrecision
    from ascend_tools.optimizer.fusions import choose_fusions

    if isinstance(each, AssignLayouts):
        return _layout_step(each)
    if isinstance(each, AssignPrecision):
        return _precision_step(None if each.target is None else target_named(str(each.target)))
    if isinstance(each, FusionPipeline):
        version = GeVersion.parse(str(each.ge_version))
        options = Options(
            target_named(str(each.target)),
            version,
            each.allow_lossy_casts,
            deterministic=each.deterministic,
        )
        fusions = choose_fusions(each.only, each.disable, extra)
        return _fusion_step(each.name, fusions, options, cost)

    def run(module: ModuleOp, _: Record) -> None:
        try:
            each.apply(context or Context(), module)
        except (AscendError, MemoryError):
            raise
        except Exception as error:
            reason = str(error).partition("\n")[0] or type(error).__name__
            raise AscendError(f"the pass {each.name} failed: {reason}") from error

    return Step(each.name, run)


def _parse_passes(text: str) -> Sequence[ModulePass]:
    from xdsl.passes import PassPipeline
    from xdsl.universe import Universe
    from xdsl.utils.arg_spec import parse_pipeline
    from xdsl.utils.exceptions import ArgSpecParseError

    known = Universe.get_multiverse().all_passes
    try:
        for spec in parse_pipeline(text):
            if spec.name not in known:
                ours = ", ".join(name for name in known if name.startswith("ascend-"))
                raise UsageError(f"unknown pass '{spec.name}'; there are xDSL's own, and {ours}")
        return PassPipeline.parse_spec(known, text).passes
    except ArgSpecParseError as error:
        raise UsageError(f"-p: {str(error).strip()}") from None
    except (ValueError, TypeError) as error:
        raise UsageError(f"-p: {error}") from None


def plan_steps(request: Request, extra: Sequence[type[Fusion]], files: FileOptions) -> list[Step]:
    """The steps that the request asks for. Without any, the passes are not even imported."""
    steps: list[Step] = []
    lowering: list[Step] = []
    cost = partial(request.output_format.cost, options=files)
    if request.fusion_pipeline:
        from ascend_passes import FusionPipeline, Stage
        from ascend_tools.optimizer.fusions import pipeline_fusions, pipeline_options

        fusions, options = pipeline_fusions(request, extra, files.tell), pipeline_options(request)
        if request.lowers_precision:
            last = [each for each in fusions if each.stage in (Stage.CLEAN, Stage.LOWER)]
            lowering.append(_fusion_step("lowering", last, options, cost, Stage.LOWER))
            fusions = [each for each in fusions if each.stage != Stage.LOWER]
        steps.append(_fusion_step(FusionPipeline.name, fusions, options, cost))
    if request.passes:
        try:
            passes = _parse_passes(request.passes)
            steps += [_pass_step(each, cost, extra, files.context) for each in passes]
        except AscendError as error:
            raise UsageError(str(error)) from None
    if request.lowers_precision:
        lower = partial(_lower, lowering)
        steps.append(Step("ascend-assign-precision", lower, changes_storage=True))
    steps += lowering
    if request.assign_layouts and request.target:
        from ascend_passes.layouts import AssignLayouts

        steps.append(_layout_step(AssignLayouts(request.target.name)))
    return steps

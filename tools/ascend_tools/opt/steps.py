"""What is done to a graph between reading and writing: fusions, xDSL passes, then layouts."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp

from ascend_dialect.errors import AscendError
from ascend_dialect.targets import Target, target_named
from ascend_tools.files import evaluator_for
from ascend_tools.streams.diagnostics import UsageError

if TYPE_CHECKING:
    from xdsl.passes import ModulePass

    from ascend_passes import Fusion, Log, Options
    from ascend_passes.engine.driver import Observer
    from ascend_passes.layouts import AssignLayouts, LayoutLog


@dataclass
class Record:
    """What the steps did to one graph."""

    log: Log | None = None
    layouts: LayoutLog | None = None
    target: Target | None = None
    is_lossy: bool = False
    observe: Observer | None = None


class Step(NamedTuple):
    name: str
    run: Callable[[ModuleOp, Record], None]
    is_layout: bool = False


def _fusion_step(
    name: str, fusions: Sequence[type[Fusion]], options: Options, args: Namespace
) -> Step:
    from ascend_passes.engine.driver import apply_fusions

    def run(module: ModuleOp, record: Record) -> None:
        size_of = None
        if args.output_format == "onnx":
            from ascend_tools import onnx

            size_of = onnx.size_of(module, args.onnx_opset)
        complete = replace(options, evaluate=evaluator_for(module), size_of=size_of)
        with redirect_stdout(sys.stderr):  # A user's `print` must not end up in the IR.
            log = apply_fusions(module, fusions, complete, record.observe)
        if record.log is not None:
            log.fusions = list(dict.fromkeys(record.log.fusions + log.fusions))
            log.remarks[:0] = record.log.remarks
        record.log, record.target = log, options.target

    return Step(name, run)


def _layout_step(spec: AssignLayouts) -> Step:
    from ascend_passes.layouts import assign_layouts

    target = target_named(str(spec.target))

    def run(module: ModuleOp, record: Record) -> None:
        record.layouts = assign_layouts(module, target, spec.precision_mode, spec.time_limit)
        record.target = target
        record.is_lossy |= spec.precision_mode != "origin"

    return Step(spec.name, run, is_layout=True)


def _pass_step(
    each: ModulePass, args: Namespace, extra: Sequence[type[Fusion]], context: Context | None
) -> Step:
    """Our own passes run as their flags would, so that remarks and checks cover them."""
    from ascend_passes import FusionPipeline, GeVersion, Options
    from ascend_passes.layouts import AssignLayouts
    from ascend_tools.opt.fusions import choose_fusions

    if isinstance(each, AssignLayouts):
        return _layout_step(each)
    if isinstance(each, FusionPipeline):
        version = GeVersion.parse(str(each.ge_version))
        options = Options(target_named(str(each.target)), version, each.allow_lossy_casts)
        fusions = choose_fusions(each.only, each.disable, extra)
        return _fusion_step(each.name, fusions, options, args)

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


def plan_steps(args: Namespace, context: Context | None) -> list[Step]:
    """The steps that the flags ask for. Without any, the passes are not even imported."""
    if args.fusion_pipeline is None and args.passes is None:
        return []
    from ascend_passes import FusionPipeline
    from ascend_tools.opt.fusions import load_fusions, pipeline_fusions, pipeline_options

    steps: list[Step] = []
    extra = load_fusions(args.load_fusions or ())
    if args.fusion_pipeline:
        fusions = pipeline_fusions(args, extra)
        steps.append(_fusion_step(FusionPipeline.name, fusions, pipeline_options(args), args))
    if args.passes:
        try:
            steps += [_pass_step(each, args, extra, context) for each in _parse_passes(args.passes)]
        except AscendError as error:
            raise UsageError(str(error)) from None
    if args.assign_layouts and args.fusion_pipeline:
        from ascend_passes.layouts import AssignLayouts

        spec = AssignLayouts(args.fusion_pipeline.name, args.precision_mode or "origin")
        steps.append(_layout_step(spec))
    return steps

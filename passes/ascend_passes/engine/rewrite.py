"""One rewrite, from what a fusion built to the change in the graph."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from xdsl.dialects.builtin import LocationAttr
from xdsl.ir import Operation, OpResult, SSAValue, Use
from xdsl.pattern_rewriter import PatternRewriter
from xdsl.rewriter import InsertPoint
from xdsl.utils.exceptions import VerifyException

from ascend_dialect.analysis.facts import Facts
from ascend_dialect.dtypes import BF16, F16, F32
from ascend_dialect.errors import AscendError
from ascend_dialect.ir.names import fuse_locations
from ascend_dialect.ir.tensors import Tensor, tensor_of
from ascend_dialect.ops import ConstOp, TypedOp
from ascend_dialect.ops.base import kernel_dtypes, label_of, role_of
from ascend_dialect.ops.structure import is_ordering
from ascend_dialect.ops.traits import Cube, Kernel, NeedsNoKernel, Quantizes, has
from ascend_passes.engine.builder import Builder, Declined, require
from ascend_passes.engine.effects import (
    erase_dead,
    is_overwritten,
    is_pure,
    may_go_unused,
    producers,
)
from ascend_passes.engine.options import Options
from ascend_passes.engine.placement import Placement
from ascend_passes.engine.wide_ops import WIDE, replace_wide_uses
from ascend_passes.matching import is_constant


@dataclass
class Rewrite:
    """A rewrite that is about to be made. The old ops are in the graph, the new ones not yet."""

    fusion: str
    exact: bool
    build: Builder
    removed: Sequence[Operation]
    """The ops that will be left without a use, users first."""
    placement: Placement

    @staticmethod
    def prepare(fusion: str, exact: bool, build: Builder, lowers: bool = False) -> Rewrite:
        """Check what a fusion built against the rules that hold for all of them."""
        for value in (
            *build.replacements.values(),
            *(x for op in build.new_ops for x in op.operands),
        ):
            if value in build.replacements:
                # A graph may feed another result of a match back into it, as a norm's scale.
                require(value.owner is build.root, "the new ops would read one of their results")
                raise AscendError(f"{fusion} uses a value that it replaces", build.root)
            if isinstance(value, OpResult) and not (value.op.parent or value.op in build.new_ops):
                raise AscendError(f"{fusion} uses {value.op.name} without build()", build.root)
        for old in build.replacements:
            _keep_type(fusion, build, old)
        for op in build.new_ops:
            op.verify_()
        _keep_copies(build)
        removed = _left_unused(build)
        _keep_users_valid(build, removed)
        _keep_to_the_block(build, removed)
        _require_kernels(build, removed)
        _keep_quantization(build, removed)
        placement = Placement(build, removed)
        _require_no_larger_output(build, removed, lowers)
        return Rewrite(fusion, exact and not build.is_lossy, build, removed, placement)

    @property
    def root(self) -> Operation:
        return self.build.root

    def summary(self) -> str:
        """`old ops -> new ops`, without the constants among other ops."""

        def names(ops: Sequence[Operation]) -> str:
            shown = [op for op in ops if not isinstance(op, ConstOp)] or ops[:1]
            words = map(label_of, shown[:12])
            return ", ".join(words) + (f" and {len(shown) - 12} more" if len(shown) > 12 else "")

        old, new = self.removed[::-1] or [self.root], list(self.build.new_ops)
        note = ", whose kernel needs the f16 of the precision mode" * any(map(self._needs_f16, new))
        return f"{names(old)} -> {names(new) or 'nothing new'}{note}"

    def _needs_f16(self, op: Operation) -> bool:
        options, facts = self.build.options, self.build.tensor
        if not (options.lowers_precision and isinstance(op, TypedOp) and has(op, Kernel)):
            return False
        is_refused = op.why_no_kernel(options.target, [*map(facts, op.operands)]) is not None
        return is_refused and why_no_kernel(op, options, facts) is None

    def _location(self, op: Operation, anchor: Operation) -> LocationAttr:
        if anchor is not self.root or isinstance(op, ConstOp):
            return anchor.location
        matched = [old for old in self.removed if not isinstance(old, ConstOp)]
        # An op that only absorbed its neighbours goes on under its own name.
        same = [old for old in matched if type(old) is type(op)]
        return fuse_locations(old.location for old in (*same[:1], anchor, *matched))

    def commit(self, rewriter: PatternRewriter) -> None:
        build = self.build
        for op, place in self.placement.hoisted.items():
            op.detach()
            self._insert(op, place, rewriter)
        for op, anchor in build.new_ops.items():
            if op not in build.moved:
                op.location = self._location(op, anchor)
                for result in op.results:  # A clone's value is another, so may not keep the name.
                    result.name_hint = None
            self._insert(op, self.placement.places[op], rewriter)
        for old, new in build.replacements.items():
            if new.owner in build.new_ops:
                new.name_hint = new.name_hint or old.name_hint
                if not isinstance(new.owner, ConstOp):
                    build.tensor.carry(old, new)
            replace_wide_uses(old, new)
            rewriter.replace_all_uses_with(old, new)
        for old, new in build.reorderings.items():
            for depend in dict.fromkeys(use.operation for use in old.uses if is_ordering(use)):
                x, *after = depend.operands
                after = [value for each in after for value in (new if each is old else [each])]
                depend.operands = [x, *dict.fromkeys(after)]
                rewriter.notify_op_modified(depend)
        erase_dead([*self.removed, *build.new_ops][::-1], rewriter, build.tensor, {*self.removed})

    def _insert(self, op: Operation, place: Operation, rewriter: PatternRewriter) -> None:
        rewriter.insert(op, InsertPoint.before(place))
        self.build.sweep.order.inserted(op, place)


def _keep_users_valid(build: Builder, removed: Sequence[Operation]) -> None:
    """An op that fails only when it runs, as in a branch that is never taken, must still verify.

    A constant or a more exact type shows the verifier more. A very wide op is left out, since
    verifying it for each of its operands would take quadratic time.
    """
    swaps = build.replacements
    users = {
        use.operation: None
        for old, new in swaps.items()
        if (is_retyped := new.type is not old.type and new.type != old.type) or is_constant(new)
        for use in old.uses
        if is_retyped or role_of(use).steers
    }
    for op in users:
        if isinstance(op, TypedOp) and len(op.operands) <= WIDE and op not in removed:
            future = op.clone({x: swaps[x] for x in op.operands if x in swaps})
            try:
                future.verify_()
            except VerifyException as error:
                raise Declined(f"{op.label} would no longer verify: {error}") from None
            finally:
                future.drop_all_references()


def _keep_to_the_block(build: Builder, removed: Sequence[Operation]) -> None:
    """For a fusion that walks the graph without `producer`, which stops at the block's edge."""
    if outer := [op for op in removed if op.parent is not build.sweep.block]:
        read = {x for op in build.new_ops for x in op.operands if not is_constant(x)}
        moved = any(x in read for op in outer for x in op.operands)
        require(not moved, "work would move into the region")


def _keep_copies(build: Builder) -> None:
    """What an op overwrites must stay the same tensor, or else become a new one."""
    for old, new in build.replacements.items() if build.sweep.writes_in_place else ():
        is_view = has(old.owner, NeedsNoKernel) or has(new.owner, NeedsNoKernel)
        if is_view or is_constant(new) or new.owner not in build.new_ops:
            is_safe = not (is_overwritten(old) or is_overwritten(new))
            require(is_safe, "an op overwrites the value in place")


def why_no_kernel(op: TypedOp, options: Options, facts: Facts) -> str | None:
    """Why the target cannot run the op: as it is, nor in f16 if a precision mode follows."""
    inputs = [facts(x) for x in op.operands]
    reason = op.why_no_kernel(options.target, inputs)
    halves = [x._replace(dtype=F16) if x.dtype in (F32, BF16) else x for x in inputs]
    if reason is None or halves == inputs:
        return reason
    if in_f16 := op.why_no_kernel(options.target, halves):
        # The dtype is not worth naming if f16 has a kernel, whose limits the op breaks too.
        dtypes = kernel_dtypes(op, options.target)
        return in_f16 if inputs[0].dtype not in dtypes and halves[0].dtype in dtypes else reason
    return None if options.lowers_precision else f"{reason}; --precision-mode=fp16 would allow it"


def _require_kernels(build: Builder, removed: Sequence[Operation]) -> None:
    """A fused op is new to the graph only where the target can run it."""
    for op in build.new_ops:
        if has(op, Kernel) and not any(type(old) is type(op) for old in removed):
            reason = why_no_kernel(cast(TypedOp, op), build.options, build.tensor)
            require(not reason, reason or "")


def _keep_quantization(build: Builder, removed: Sequence[Operation]) -> None:
    """A back end computes a convolution or a product in integers only right between QDQ ops."""
    cubes = [op for op in removed if has(op, Cube)]
    marked = {x for op in cubes for x in op.operands if has(x.owner, Quantizes)}
    if not marked or any(has(op, Quantizes) for op in build.new_ops):
        return
    read = {x for op in build.new_ops if has(op, Cube) for x in op.operands}
    is_kept = marked <= read and all(
        has(build.replacements.get(y, y).owner, Cube)
        for op in cubes
        for y in op.results
        if any(has(use.operation, Quantizes) for use in y.uses)
    )
    require(is_kept, "it would come between quantisation ops and the op that they are for")


def _require_no_larger_output(build: Builder, removed: Sequence[Operation], lowers: bool) -> None:
    if (size_of := build.options.size_of) is None or build.may_add_nodes:
        return
    sizes = {op: size_of(op) for op in build.new_ops}
    if expanded := [op.name for op, size in sizes.items() if size > 1 and not op.regions]:
        require(
            sum(sizes.values()) < sum(map(size_of, removed)),
            f"the output format needs several nodes for {expanded[0]}, so none would be saved",
        )
    elif lowers:
        require(
            sum(sizes.values()) <= sum(map(size_of, removed)),
            "the output format would need more nodes",
        )


def _is_as_exact(new: Tensor, old: Tensor) -> bool:
    if old.shape is None or new.shape is None:
        return old.shape is None
    return all(isinstance(a, int) or not isinstance(b, int) for a, b in zip(new.shape, old.shape))


def _keep_type(fusion: str, build: Builder, old: SSAValue) -> None:
    """A fusion never changes a result's type. At most, an inner value's gets more exact."""
    new = build.replacements[old]
    if new.type is old.type or new.type == old.type:
        return
    before, after = tensor_of(old), tensor_of(new)
    if not before.may_be(after):
        raise AscendError(f"{fusion} changed a result from {old.type} to {new.type}", build.root)
    op = new.owner
    alike = all(each.type == old.type for each, by in build.replacements.items() if by is new)
    if isinstance(op, TypedOp) and op in build.new_ops and alike:
        stale = list(op.results)
        build.tensor.forget(op)
        op.retype([old.type if result is new else result.type for result in stale])
        fresh: dict[SSAValue, SSAValue] = dict(zip(stale, op.results))
        for key, value in build.replacements.items():
            build.replacements[key] = fresh.get(value, value)
    else:
        require(
            _is_as_exact(after, before) and all(isinstance(u.operation, TypedOp) for u in old.uses),
            f"its users would see {new.type} in place of {old.type}",
        )


def _left_unused(build: Builder) -> list[Operation]:
    removed: dict[Operation, None] = {}
    kept = set(build.replacements.values())

    def is_gone(use: Use, value: SSAValue) -> bool:
        return use.operation in removed or (value in build.reorderings and is_ordering(use))

    def is_unused(value: SSAValue) -> bool:
        if value in build.replacements:
            return True
        return value not in kept and all(is_gone(use, value) for use in value.uses)

    # An op with effects goes only if the rewrite stands in for it.
    replaced = {*producers(build.replacements), *build.absorbed}
    pending = producers([*build.reorderings, *build.replacements])
    pending.append(build.root)
    if not build.root.results:
        replaced.add(build.root)
    while pending:
        op = pending.pop()
        if op in removed or not (op in replaced or may_go_unused(op)):
            continue
        if all(map(is_unused, op.results)):
            removed[op] = None
            pending += producers(op.operands)
    for op in replaced - removed.keys():
        require(is_pure(op) or op in build.absorbed, f"{label_of(op)} has effects, and would stay")
    return list(removed)

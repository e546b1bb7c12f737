"""`--explain`: for each op at which a fusion could begin, what became of it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress

from xdsl.ir import Operation, SSAValue

from ascend_passes.engine.builder import Declined, Sweep
from ascend_passes.engine.driver import Observer
from ascend_passes.engine.fusion import Fusion
from ascend_passes.engine.rewrite import Rewrite
from ascend_passes.matching import OUT_OF_REACH, Question, noting_misses
from ascend_passes.patterns.rule import Rule
from ascend_passes.patterns.search import matches
from ascend_passes.patterns.wording import kinds_text, mismatch_text, stop_text


def _why_no_match(rule: Rule, op: Operation, sweep: Sweep) -> str:
    search = rule.search(op, sweep)
    search.is_explaining = True
    with suppress(Declined):
        for _ in matches(rule.roots(), search):
            return "the pattern is there, but `rewrite` returned None or a longer match covers it"
    return stop_text(search.stop) if search.stop else "the pattern does not end in this op"


def _miss_text(value: SSAValue, kind: type[Operation]) -> str:
    text = mismatch_text(value, kinds_text((kind,)))
    return f"{text}: {OUT_OF_REACH}" if isinstance(value.owner, kind) else text


def _why_none(missed: Sequence[Question]) -> str:
    """Of a fusion without a pattern, only its questions to `producer` are known."""
    texts = dict.fromkeys(_miss_text(value, kind) for value, kind in missed)
    return "; ".join(["`rewrite` returned None", *list(texts)[-2:]])


class Explanation:
    """The attempts of one fusion. `watched` is a subclass of it that notes them."""

    def __init__(self, fusion: type[Fusion]) -> None:
        self.fusion = fusion
        self.outcomes: dict[Operation, str] = {}
        """For each op, how the last attempt on it ended."""

        def attempt(instance: Fusion, op: Operation, sweep: Sweep) -> Rewrite | None:
            return self._attempt(instance, op, sweep)

        members = {"name": fusion.name, "attempt": attempt, "may_occur": Fusion.may_occur}
        self.watched: type[Fusion] = type(fusion.__name__, (fusion,), members)

    def _attempt(self, instance: Fusion, op: Operation, sweep: Sweep) -> Rewrite | None:
        try:
            with noting_misses() as missed:
                rewrite = self.fusion.attempt(instance, op, sweep)
        except Declined as reason:
            self.outcomes[op] = f"declined: {reason}"
            raise
        if rewrite is not None:
            self.outcomes[op] = f"would fuse: {rewrite.summary()}"
        elif isinstance(instance, Rule):
            self.outcomes[op] = f"no match: {_why_no_match(instance, op, sweep)}"
        else:
            self.outcomes[op] = f"no match: {_why_none(missed)}"
        return rewrite

    def observe(self, rewrite: Rewrite) -> None:
        if rewrite.fusion == self.fusion.name:
            for op in rewrite.removed:  # Drop the failed attempts at the match's inner ops.
                self.outcomes.pop(op, None)
            self.outcomes[rewrite.root] = f"fused: {rewrite.summary()}"
            return
        for op in rewrite.removed:
            if any(type(new) is type(op) for new in rewrite.build.new_ops):
                self.outcomes.pop(op, None)  # Its successor is tried.
            elif isinstance(op, self.fusion.root):
                earlier = f"{self.outcomes[op]}; then " if op in self.outcomes else "not tried: "
                self.outcomes[op] = f"{earlier}{rewrite.fusion} took the op"


def watching(
    explanations: Iterable[Explanation], fusions: Sequence[type[Fusion]], observe: Observer | None
) -> tuple[list[type[Fusion]], Observer]:
    """The fusions and the observer with which a run fills in the explanations."""
    by_fusion = {each.fusion: each for each in explanations}

    def observe_all(rewrite: Rewrite) -> None:
        for each in by_fusion.values():
            each.observe(rewrite)
        if observe is not None:
            observe(rewrite)

    return [by_fusion[each].watched if each in by_fusion else each for each in fusions], observe_all

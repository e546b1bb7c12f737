"""What `--explain` and `--max-rewrites` print."""

from __future__ import annotations

from collections.abc import Iterator

from ascend_dialect.ops.base import label_of
from ascend_passes import Log, Options
from ascend_passes.explain import Explanation
from ascend_passes.patterns.wording import kinds_text
from ascend_tools.streams.diagnostics import Diagnostic


def explanation_messages(
    explanation: Explanation, log: Log, options: Options
) -> Iterator[Diagnostic]:
    fusion = explanation.fusion
    name, roots = fusion.name, fusion.root if isinstance(fusion.root, tuple) else (fusion.root,)
    if options.target not in fusion.target_list():
        targets = ", ".join(map(str, fusion.target_list()))
        yield Diagnostic("note", f"{name} runs on {targets}, and not on {options.target}")
    elif options.ge_version < fusion.since:
        yield Diagnostic("note", f"{name} needs GE {fusion.since}, not {options.ge_version}")
    elif name not in log.fusions:
        yield Diagnostic("note", f"{name} is switched off")
    elif not explanation.outcomes and log.unmade:
        yield Diagnostic("note", f"{name} was tried on no op before --max-rewrites ended the run")
    elif not explanation.outcomes:
        yield Diagnostic("note", f"{name} begins at {kinds_text(roots)}, and met no such op")
    else:
        for op, outcome in explanation.outcomes.items():
            yield Diagnostic.at(op.location, "remark", f"{name} on {label_of(op)}: {outcome}")


def limit_messages(log: Log) -> Iterator[Diagnostic]:
    """The rewrites on either side of the limit, of which a bisection ends by blaming one."""
    made = [remark for remark in log.remarks if remark.kind == "fused"]
    if log.unmade is None:
        yield Diagnostic("note", f"--max-rewrites left nothing out: there are {len(made)} in all")
        return
    for number, remark in list(enumerate([*made, log.unmade], 1))[-2:]:
        what = "is the last one made" if number == len(made) else "is the first one left out"
        message = f"rewrite {number} {what}: {remark.fusion}: {remark.message}"
        yield Diagnostic.at(remark.location, "note", message)

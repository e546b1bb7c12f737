"""Fill the manual's tables from the declarations: `python test/support/manual.py`."""

import csv
import inspect
import re
from pathlib import Path

from xdsl.irdl import OptionalDef, VariadicDef

from ascend_dialect import Ascend
from ascend_dialect.ops.custom import custom_ops
from ascend_dialect.ops.fused import FusedOp
from ascend_dialect.targets import TARGETS
from ascend_passes import Stage
from ascend_passes.fusions import FUSIONS
from ascend_tools.atc.limits import FOR_ATC, limits
from ascend_tools.atc.parsers import OPSETS, registered_opsets
from ascend_tools.onnx.ops.npu_nodes import npu_forms

DOCS = Path(__file__).resolve().parents[2] / "docs"
PAGES = sorted(DOCS.glob("*.md"))
MARKED = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end generated -->)", re.DOTALL)


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(cell.replace('|', '&#124;') for cell in x)} |\n" for x in lines)


def code(words):
    return ", ".join(f"`{word}`" for word in words)


def built_in():
    own = (op for op in Ascend.operations if op not in custom_ops())
    return sorted(own, key=lambda op: op.name)


def fusions():
    def where(fusion):
        targets = fusion.target_list()
        others = [str(target) for target in TARGETS if target not in targets]
        text = "all" if not others else ", ".join(map(str, targets))
        if 0 < len(others) < len(targets):
            text = f"not {', '.join(others)}"
        return text + (f"; from GE {fusion.since}" if any(fusion.since) else "")

    def row(fusion):
        rule, _, condition = fusion.rule().removesuffix("]").rpartition(" [")
        if not fusion.rule().endswith("]"):
            rule, condition = fusion.rule(), ""
        stage = Stage(fusion.stage).name.lower()
        exact = "yes" if fusion.exact else ""
        return [fusion.name, f"`{rule}`", condition, where(fusion), stage, exact]

    return table(["Name", "Rule", "When", "Targets", "Stage", "Exact"], map(row, FUSIONS))


def ops():
    def operand(name, definition):
        if isinstance(definition, OptionalDef):
            return f"[{name}]"
        return f"{name}..." if isinstance(definition, VariadicDef) else name

    def setting(op, name, definition):
        if definition.default_value is None:
            return f"[{name}]" if isinstance(definition, OptionalDef) else name
        value = op.PROPERTIES[name].decode(definition.default_value)
        if isinstance(value, float):
            return f"{name} = {value:g}"
        text = f'"{value}"' if isinstance(value, str) else str(value).lower()
        return f"{name} = {list(value) if isinstance(value, tuple) else text}"

    def row(op):
        definition = op.get_irdl_definition()
        return [
            code([op.name.removeprefix("ascend.")]),
            ", ".join(operand(*each) for each in definition.operands),
            code(setting(op, name, definition.properties[name]) for name in op.PROPERTIES),
            " ".join(inspect.getdoc(op).partition("\n\n")[0].split()).replace("*", r"\*"),
        ]

    rows = map(row, built_in())
    return table(["`ascend.`", "Operands", "Properties", "Result"], rows)


def targets():
    def lacks(target):
        fused = (op for op in built_in() if issubclass(op, FusedOp))
        return code(op.name.removeprefix("ascend.") for op in fused if target not in op.targets())

    rows = (
        [code([each.name]), each.product, ", ".join(each.soc_versions), lacks(each)]
        for each in TARGETS
    )
    return table(["Target", "Product", "`--soc_version`", "Fused ops that it lacks"], rows)


def cann_passes():
    with (DOCS / "cann-passes.tsv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def catalogue():
    ours = {fusion.name: fusion for fusion in FUSIONS}

    def listed(names):
        return "all" if len(names) == len(TARGETS) else ", ".join(names)

    def row(each):
        targets, ported = listed(each["targets"].split()), f"no: {each['serves']}"
        if fusion := ours.get(each["pass"]):
            here = listed([*map(str, fusion.target_list())])
            ported = "yes" if here == targets else f"yes, on {here}"
        elif each["serves"] == "inference":
            ported = "no"
        return [each["pass"], each["repository"], targets, each["lines"], ported]

    return table(["Pass", "Repository", "Targets", "Lines", "Ported"], map(row, cann_passes()))


def atc_limits():
    rows = [
        [", ".join(each.nodes), each.effect, each.cause, each.remedy.replace(FOR_ATC, "--for-atc")]
        for each in limits().values()
    ]
    flagged = [[re.sub(r"--[\w-]+", r"`\g<0>`", cell) for cell in row] for row in rows]
    return table(["Nodes", "Effect", "Cause", "Remedy"], flagged)


def npu_nodes():
    def opsets(op_type):
        known = sorted(registered_opsets(op_type).intersection(OPSETS))
        return f"{known[0]} to {known[-1]}" if known else "none: only kept"

    rows = [
        [name, code([kind.name.removeprefix("ascend.")]), opsets(name)]
        for name, kind in sorted(npu_forms(), key=lambda x: x[0])
    ]
    return table(["Node", "Op", "Opsets"], rows)


TABLES = {
    "atc_limits": atc_limits,
    "npu_nodes": npu_nodes,
    "catalogue": catalogue,
    "fusions": fusions,
    "ops": ops,
    "targets": targets,
}


def filled(text):
    return MARKED.sub(lambda found: found[1] + TABLES[found[2]]() + found[3], text)


if __name__ == "__main__":
    for page in PAGES:
        if (new := filled(old := page.read_text("utf-8"))) != old:
            page.write_text(new, "utf-8")

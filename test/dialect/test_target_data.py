"""The targets' names, and their kernel tables against the source that they were taken from."""

import json

import pytest

from ascend_dialect import AscendError, ops
from ascend_dialect.dtypes import DTYPES, F16, F32, I8, I32
from ascend_dialect.formats import BLOCKED, NAMED
from ascend_dialect.targets import TARGETS, target_named
from shared_data import SHARED, needs_shared


@pytest.mark.parametrize(
    "spelling, name",
    [
        ("a3", "A3"),
        ("910B", "910b"),
        (" 310P\r", "310p"),
        ("Ascend310B4", "310b"),
        ("ASCEND310P3", "310p"),
        ("Ascend910B", "910"),
        ("Ascend910ProB", "910"),
        ("Ascend910B1", "910b"),
        ("Ascend910B4-1", "910b"),
        ("Ascend910_9391", "A3"),
        ("Ascend950PR_957bx", "950"),
        ("ascend950dt_95a2", "950"),
    ],
)
def test_spellings(spelling, name):
    assert target_named(spelling).name == name


def test_no_spelling_is_ambiguous():
    for target in TARGETS:
        for spelling in (target.name, *target.soc_versions):
            assert target_named(spelling) is target


@pytest.mark.parametrize("name", ["", "310", "Ascend310", "Ascend910B5", "Ascend035", "910b1"])
def test_other_chips_are_refused_with_the_valid_names(name):
    with pytest.raises(AscendError, match="310b, 310p, 910, 910b, A3, 950"):
        target_named(name)


def test_c0():
    found = {t.name: (*map(t.c0, (F16, I8, I32, F32)), t.c0(F32, cube=True)) for t in TARGETS}
    assert found == {
        **dict.fromkeys(["310p", "910"], (16, 32, 16, 16, 16)),
        **dict.fromkeys(["310b", "910b", "A3"], (16, 32, 16, 16, 8)),
        "950": (16, 32, 8, 8, 8),
    }


def test_who_has_a_kernel():
    def names(targets):
        return " ".join(target.name for target in targets)

    to_blocked = "TransData", (F16, "NCHW"), (F16, "NC1HWC0")
    assert names(t for t in TARGETS if t.has_kernel(*to_blocked)) == "310b 310p 910 910b A3"
    assert names(t for t in TARGETS if t.kernels("Conv2DV2")) == "950"
    assert names(ops.AddRmsNormOp.targets()) == "310p 910b A3 950"


def source_rows(table):
    """The rows of one op in kernels.json, as ({operand: (dtype, format)}, condition)."""
    format = table.get("formats")
    for x, y in table.get("pairs", ()):  # A Cast works element by element, so in any format.
        yield {"x": (x, "*"), "y": (y, "*")}, ""
    for dtype in table.get("dtypes", ()):
        yield {"x": (dtype, format), "y": (dtype, format)}, ""
    for x, y, dtype in table.get("triples", ()):
        yield {"x": (dtype, x), "y": (dtype, y)}, ""
    for row in table.get("combos", ()):
        yield (
            {name: tuple(cell) for name, cell in row.items() if name != "when"},
            row.get("when", ""),
        )


@needs_shared
@pytest.mark.parametrize("target", TARGETS, ids=str)
def test_the_tables_hold_exactly_the_rows_that_the_dialect_can_spell(target):
    tables = json.loads((SHARED / "ascend/kernels.json").read_text())["targets"][target.name]
    dtypes = {dtype.numpy_name: dtype for dtype in DTYPES}
    formats = {"*", "ND", *NAMED, *BLOCKED}
    del tables["short_soc"], tables["DepthwiseConv2D"]  # Layouts leave that op as it is.
    for op, table in tables.items():
        expected = {
            (frozenset((name, dtypes[d], f) for name, (d, f) in row.items()), condition)
            for row, condition in source_rows(table)
            if all(d in dtypes and f in formats for d, f in row.values())
        }
        found = {
            (frozenset((name, *cell) for name, cell in kernel.operands.items()), kernel.condition)
            for kernel in target.kernels(op)
        }
        assert found == expected, op

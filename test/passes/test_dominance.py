"""The driver keeps definitions above their uses, and work out of loops."""

import re

import pytest
from xdsl.irdl import IRDLOperation, irdl_op_definition, operand_def, result_def

from ascend_dialect import ops, verify
from ascend_passes import Fusion, Rule, fuse
from ascend_passes.matching import producer
from ascend_passes.patterns import Op, Value
from ascend_tools import mlir, opt
from ascend_tools.optimizer.egraphs import restore_dominance

T = "tensor<4x4xf32>"
x, y, z = Value(), Value(), Value()


def parse(body):
    text = f"func.func @main(%x: T, %w: T, %n: index, %if: i1) -> T {{ {body} }}"
    return mlir.parse(re.sub(r"\bT\b", T, text))


def loop(before, inside):
    """`inside` gives %next from %sum."""
    return parse(f"""
      {before}
      %y = scf.for %i = %n to %n step %n iter_args(%sum = %x) -> (T) {{
        {inside}
        scf.yield %next : T
      }}
      return %y : T""")


def fused(module, *extra):
    """The ops that are left, and the reasons of the near misses."""
    only = [each.name for each in extra] or None
    log = fuse(module, "910b", extra=extra, only=only)
    verify(module)
    assert not fuse(module, "910b", extra=extra, only=only).count()
    names = [getattr(op, "op_type", op.name.partition(".")[2]) for op in module.walk()]
    misses = [remark.message for remark in log.remarks if remark.kind == "missed"]
    return " ".join(names[2:-1]), misses


class MergeSiblings(Fusion):
    name, root = "MergeSiblings", ops.ExpOp

    def rewrite(self, op, build):
        place = op.parent.get_operation_index
        if earlier := [use.operation for use in op.x.uses if place(use.operation) < place(op)]:
            new = build(ops.ExpOp(op.x))
            build.replace(earlier[0].y, new)
            return new


def test_a_new_op_goes_above_all_its_users():
    module = parse("""
      %a = ascend.exp %x : T
      %m = ascend.neg %a : T
      %b = ascend.exp %x : T
      %y = ascend.sub %m, %b : T
      return %y : T""")
    assert fused(module, MergeSiblings) == ("exp neg sub", [])


class Pair(Rule):
    pattern = Op(ops.MaximumOp, x, y), Op(ops.SubOp, x, z)

    def rewrite(self, match, build):
        inputs, types = [match[x], match[y], match[z]], [match[x].type] * 2
        return build.opaque("Pair", inputs, types, pure=self.pure)

    pure = True


class ImpurePair(Pair):
    pure = False


NO_PLACE = "the replacement needs a value that is computed after one of its users"
CONSTANT, PRINT = "%z = ascend.const dense<2.0> : T", 'ascend.opaque %w {op_type = "Print"} : ()'
USE = "%u = ascend.neg %a : T"


@pytest.mark.parametrize(
    ("kind", "between", "left", "misses"),
    [
        (Pair, f"%z = ascend.exp %w : T {USE}", "exp Pair neg add", []),
        (Pair, f"{USE} {CONSTANT}", "const Pair neg add", []),
        (Pair, f"{USE} %z = ascend.exp %w : T", "maximum neg exp sub add", [NO_PLACE]),
        (Pair, f"{USE} %z = ascend.exp %a : T", "maximum neg exp sub add", [NO_PLACE]),
        (Pair, f"{PRINT} %z = ascend.exp %w : T {USE}", "Print exp Pair neg add", []),
        (
            ImpurePair,
            f"{PRINT} %z = ascend.exp %w : T {USE}",
            "maximum Print exp neg sub add",
            ["an op with effects would move past another"],
        ),
    ],
)
def test_a_new_op_goes_below_its_operands_or_nowhere(kind, between, left, misses):
    module = parse(f"""
      %a = ascend.maximum %x, %w : T
      {between}
      %b = ascend.sub %x, %z : T
      %y = ascend.add %u, %b : T
      return %y : T""")
    assert fused(module, kind) == (left, misses)


def test_a_constant_right_below_the_last_operand_is_defined_first():
    class Both(Pair):
        pattern = Op(ops.MaximumOp, x, x), Op(ops.ClipByValueOp, x, y, z)

    module = parse(f"""
      %a = ascend.maximum %x, %x : T
      %low = ascend.exp %w : T
      {CONSTANT} {USE}
      %b = ascend.clip_by_value %x, %low, %z : T
      %y = ascend.add %u, %b : T
      return %y : T""")
    assert fused(module, Both) == ("exp const Pair neg add", [])


def test_an_invariant_product_stays_outside_the_loop():
    module = loop(
        """%bias = ascend.const dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
        %product = ascend.mat_mul_v2 %x, %w : T""",
        "%biased = ascend.add %product, %bias : T %next = ascend.mul %sum, %biased : T",
    )
    assert fused(module) == ("const mat_mul_v2 for add mul yield", [])


@pytest.mark.parametrize(
    ("above", "misses"),
    [
        (lambda value: producer(value, ops.NegOp), []),
        (lambda value: value.owner, ["work would move into the region"]),
    ],
)
def test_a_fusion_by_hand_stays_in_its_block(above, misses):
    class ByHand(Fusion):
        name, root = "ByHand", ops.AddOp

        def rewrite(self, op, build):
            return (neg := above(op.x2)) and build(ops.SubOp(op.x1, neg.x))

    module = loop("%m = ascend.neg %w : T", "%next = ascend.add %sum, %m : T")
    assert fused(module, ByHand) == ("neg for add yield", misses)


def test_fusions_folding_and_cse_work_inside_a_region():
    module = loop(
        """%c = ascend.const dense<2.0> : T
        %outer = ascend.exp %w : T
        %only_for_dead = ascend.sin %w : T
        ascend.opaque %outer {op_type = "Print"} : ()""",
        """%dead = ascend.cos %only_for_dead : T
        %again = ascend.exp %w : T
        %folded = ascend.neg %c : T
        %gate = ascend.sigmoid %sum : T
        %silu = ascend.mul %sum, %gate : T
        %a = ascend.add %silu, %again : T
        %next = ascend.add %a, %folded : T""",
    )
    assert fused(module) == ("exp Print for const swish add add yield", [])


def test_cse_uses_only_what_dominates():
    branch = "{ %e = ascend.exp %x : T  scf.yield %e : T }"
    module = parse(f"""
      %a = scf.if %if -> (T) {branch} else {branch}
      %late = ascend.exp %x : T
      %y = ascend.add %a, %late : T
      return %y : T""")
    assert fused(module) == ("if exp yield exp yield exp add", [])


@pytest.mark.parametrize(
    ("inside", "left"), [("", "exp if yield yield"), (PRINT, "exp if Print yield yield")]
)
def test_an_unused_op_of_another_dialect_stays_with_its_regions(inside, left):
    module = parse(f"""
      %e = ascend.exp %x : T
      %a = scf.if %if -> (T) {{ {inside} scf.yield %e : T }} else {{ scf.yield %x : T }}
      return %x : T""")
    assert fused(module) == (left, [])


def test_ops_with_effects_are_not_merged_across_a_region():
    random = 'ascend.opaque %w {op_type = "Random"} : T'
    module = loop(f"%a = {random}", f"%b = {random} %next = ascend.add %a, %b : T")
    assert fused(module)[0] == "Random for Random add yield"


def test_an_op_of_another_dialect_keeps_its_name_in_a_remark():
    @irdl_op_definition
    class FancyRelu(IRDLOperation):
        name = "my.fancy_relu"
        x, y = operand_def(), result_def()

    class Fancy(Rule):
        pattern = Op(ops.ReluOp, x)

        def rewrite(self, match, build):
            return build(FancyRelu(operands=[match[x]], result_types=[match[x].type]))

    log = fuse(parse("%y = ascend.relu %x : T return %y : T"), "950", extra=[Fancy])
    assert log.remarks[0].message == "relu -> my.fancy_relu"


SATURATE = (
    "convert-pdl-to-pdl-interp,convert-pdl-interp-to-eqsat-pdl-interp,apply-eqsat-pdl-interp,"
    "eqsat-add-costs{default=1},eqsat-extract"
)
DOUBLE_NEGATION = """
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %a = ascend.neg %x : tensor<4xf32>
  %b = ascend.neg %a : tensor<4xf32>
  %c = ascend.exp %b : tensor<4xf32>
  return %c : tensor<4xf32>
}
pdl.pattern : benefit(1) {
  %t = pdl.type
  %x = pdl.operand
  %inner = pdl.operation "ascend.neg"(%x : !pdl.value) -> (%t : !pdl.type)
  %r = pdl.result 0 of %inner
  %outer = pdl.operation "ascend.neg"(%r : !pdl.value) -> (%t : !pdl.type)
  pdl.rewrite %outer {
    pdl.replace %outer with (%x : !pdl.value)
  }
}"""


@pytest.mark.parametrize("start", ["eqsat-create-eclasses", "eqsat-create-egraphs"])
def test_equality_saturation_runs(start, tmp_path, capsys):
    (tmp_path / "in.mlir").write_text(DOUBLE_NEGATION)
    assert opt.main([str(tmp_path / "in.mlir"), "-p", f"{start},{SATURATE}"]) == 0
    assert re.findall(r"= (ascend.\w+ %\w+)", capsys.readouterr().out) == ["ascend.exp %x"]


def test_extraction_leaves_definitions_above_their_uses():
    module = parse("%a = ascend.exp %x : T %y = ascend.neg %a : T return %y : T")
    exp, neg = (op for op in module.walk() if isinstance(op, ops.AscendOp))
    exp.detach()
    neg.parent.insert_op_after(exp, neg)
    restore_dominance(module)
    assert fused(module) == ("exp neg", [])

"""Each part of the pattern language, on a graph that it matches and on one that it must not."""

import re

import pytest

from ascend_dialect import ops, verify
from ascend_dialect.targets import target_named
from ascend_passes import Fusion, Options, Rule, fuse, require
from ascend_passes.engine.builder import Declined, Sweep
from ascend_passes.formulas import Call, find
from ascend_passes.patterns import (
    Chain,
    Constant,
    Formula,
    Number,
    OneOf,
    Op,
    Optional,
    Property,
    Value,
    sigmoid,
)
from ascend_tools import mlir, opt

x, y, z, c, n, p = Value(), Value(), Value(), Constant(), Number(), Property()
T = "tensor<4xf32>"
TWO = "%two = const dense<2.0> : tensor<f32>; "
LIST = f"%list = const dense<[1.0, 2.0, 3.0, 4.0]> : {T}; "
SPLIT = f"%a, %b = split_v_d %wide {{size_splits = [4, 4], split_dim = 0}} : {T}, {T}; "
PRODUCT = "%r = mat_mul_v2 %m, %m{} : tensor<4x4xf32>"


def graph(text, results="%r"):
    """Ops are separated by `;`, and are f32 vectors of 4 unless they give a type."""
    lines = [line if " : " in line else f"{line} : {T}" for line in text.split("; ")]
    body = "\n".join(line.replace(" = ", " = ascend.", 1) for line in lines)
    module = mlir.parse(f"""
    func.func @main(%x: {T}, %y: {T},
                    %wide: tensor<8xf32>, %m: tensor<4x4xf32>, %i: tensor<4xi32>) {{
      {body}
      ascend.opaque {results} {{op_type = "Use"}} : ()
      return
    }}""")
    verify(module)
    return module


def rule(pattern, rewrite=None, **fields):
    return type("Test", (Rule,), {"pattern": pattern, "rewrite": rewrite} | fields)


def found(pattern, text, results="%r", **fields):
    """The first sound match at %r; or the reason for a near miss; or None."""
    seen = []
    kind = rule(pattern, lambda self, match, build: seen.append(match), **fields)
    module, options = graph(text, results), Options(target_named("950"))
    (root,) = (op for op in module.walk() if any(v.name_hint == "r" for v in op.results))
    try:
        if isinstance(root, kind.root):
            kind(options).attempt(root, Sweep(root.parent, options))
    except Declined as miss:
        return seen[0] if seen else str(miss)
    return seen[0] if seen else None


a, b = Op(ops.SplitVDOp, x, split_dim=p).results(2)
SWIGLU = Op(ops.SwishOp, a, scale=1) * b
exp = Op(ops.ExpOp, x)
WIDENED = (
    "%w = cast %x : tensor<4xf64>; %s = sigmoid %w : tensor<4xf64>; %t = cast %s; %r = mul %x, %t"
)
CASES = {
    "results": (SWIGLU, SPLIT + "%s = swish %a; %r = mul %b, %s", True),
    "the wrong result": (SWIGLU, SPLIT + "%s = swish %b; %r = mul %s, %b", None),
    "results of two ops": (
        SWIGLU,
        SPLIT + SPLIT.replace("%a, %b", "%c, %d") + "%s = swish %a; %r = mul %s, %d",
        None,
    ),
    "another count of results": (
        Op(ops.ExpOp, Op(ops.SplitVDOp, x).results(3)[0]),
        SPLIT + "%r = exp %a",
        None,
    ),
    "an op is its first result": (Op(ops.ExpOp, Op(ops.SplitVDOp, x)), SPLIT + "%r = exp %b", None),
    "another property": (
        SWIGLU,
        SPLIT + "%s = swish %a {scale = 2.0}; %r = mul %s, %b",
        "scale is 2.0, not 1",
    ),
    "a float property": (Op(ops.SwishOp, x, scale=1.702), "%r = swish %x {scale = 1.702}", True),
    "equal properties": (
        Op(ops.SwishOp, Op(ops.SwishOp, x, scale=p), scale=p),
        "%s = swish %x; %r = swish %s",
        True,
    ),
    "unequal properties": (
        Op(ops.SwishOp, Op(ops.SwishOp, x, scale=p), scale=p),
        "%s = swish %x {scale = 2.0}; %r = swish %s",
        "scale differs between the ops",
    ),
    "arity": (
        Op(ops.ConcatDOp, x, y),
        "%r = concat_d %x, %y {concat_dim = 0} : tensor<8xf32>",
        True,
    ),
    "more operands": (
        Op(ops.ConcatDOp, x, y),
        "%r = concat_d %x, %y, %x {concat_dim = 0} : tensor<12xf32>",
        None,
    ),
    "fewer operands": (Op(ops.ConcatDOp, x, y), "%r = concat_d %x {concat_dim = 0}", None),
    "any more operands": (
        Op(ops.ConcatDOp, x, ...),
        "%r = concat_d %x, %y {concat_dim = 0} : tensor<8xf32>",
        True,
    ),
    "an unmentioned operand": (Op(ops.MatMulV2Op, x, y), PRODUCT.format(", %x"), None),
    "an absent operand": (Op(ops.MatMulV2Op, x, y, None), PRODUCT.format(""), True),
    "a missing operand": (Op(ops.MatMulV2Op, x, y, z), PRODUCT.format(""), None),
    "commutative": (exp + y, "%e = exp %x; %r = add %y, %e", True),
    "not commutative": (exp - y, "%e = exp %x; %r = sub %y, %e", None),
    "one value twice": (exp + x, "%e = exp %x; %r = add %y, %e", None),
    "a square": (x * x, "%r = mul %x, %x", True),
    "two names for a value": (x * y, "%r = mul %x, %x", True),
    "a scalar for a Value": (exp * y, TWO + "%e = exp %x; %r = mul %two, %e", True),
    "a constant": (x + c, LIST + "%r = add %list, %x", True),
    "no constant": (x + c, "%r = add %x, %y", None),
    "no constant, with a reason": (x + Constant("it varies"), "%r = add %x, %y", "it varies"),
    "no number": (x + n, LIST + "%r = add %x, %list", None),
    "another literal": (x + 3, TWO + "%r = add %x, %two", "a constant is 2, not 3"),
    "a zero": (x + 0, "%c = const dense<0.0> : tensor<f32>; %r = add %x, %c", True),
    "an integer division": (
        x * y / z,
        "%q = real_div %i, %i : tensor<4xi32>; %r = mul %q, %i : tensor<4xi32>",
        None,
    ),
    "an alternative": (Op(ops.AbsOp, OneOf(exp, -x)), "%e = neg %x; %r = abs %e", True),
    "no alternative": (
        Op(ops.AbsOp, OneOf(exp, Op(ops.NegOp, x))),
        "%e = sin %x; %r = abs %e",
        None,
    ),
    "an optional part in one place only": (
        exp * Optional(z) - Op(ops.SinOp, x) * Optional(z),
        "%e = exp %x; %s = sin %x; %t = mul %e, %y; %r = sub %t, %s",
        None,
    ),
    "a cast in a formula": (Formula(x * sigmoid(x), of=x), WIDENED, True),
    "a cast outside one": (x * sigmoid(x), WIDENED, None),
    "an inner op with another user": (
        Op(ops.AbsOp, exp),
        "%e = exp %x; %s = sin %e; %r = abs %e",
        "the result of the inner ascend.exp is also used elsewhere",
    ),
    "a shared op": (
        Op(ops.AbsOp, Op(ops.ExpOp, x).shared()),
        "%e = exp %x; %s = sin %e; %r = abs %e",
        True,
    ),
    "a control edge": (Op(ops.AbsOp, exp), "%e = exp %x; %d = depend %e, %y; %r = abs %d", None),
    "a second root": ((exp, Op(ops.SinOp, -x)), "%r = exp %x; %n = neg %x; %s = sin %n", True),
    "no second root": ((exp, Op(ops.SinOp, x)), "%r = exp %x; %s = sin %y", None),
    "one op as two roots": ((exp, Op(ops.ExpOp, x)), "%r = exp %x", None),
    "too short a chain": (Chain(ops.NegOp, x, least=2), "%r = neg %x", None),
}


@pytest.mark.parametrize(("pattern", "text", "expected"), CASES.values(), ids=CASES)
def test_matching(pattern, text, expected):
    result = found(pattern, text)
    assert (result if isinstance(result, str | None) else True) == expected


def test_what_is_bound():
    match = found(SWIGLU, SPLIT + "%s = swish %a; %r = mul %b, %s")
    assert [match[part].name_hint for part in (x, a, b, SWIGLU)] == ["wide", "a", "b", "r"]
    assert match[p] == 0
    assert found(x / n, TWO + "%r = mul %x, %two")[n] == 0.5
    run = Chain((ops.NegOp, ops.AbsOp), x)
    match = found(run, "%e = exp %x; %a = abs %e; %r = neg %a")
    assert [op.name for op in match.chain(run)] == ["ascend.abs", "ascend.neg"]


@pytest.mark.parametrize(
    ("pattern", "present", "absent"),
    [
        (Op(ops.MatMulV2Op, x, x, Optional(z)), PRODUCT.format(", %y"), PRODUCT.format("")),
        (exp + Optional(z), "%e = exp %x; %r = add %y, %e", "%r = exp %x"),
        (exp * Optional(z), "%e = exp %x; %r = mul %y, %e", "%r = exp %x"),
        (Optional(z) - exp, "%e = exp %x; %r = sub %y, %e", "%e = exp %x; %r = neg %e"),
    ],
)
def test_optional_parts(pattern, present, absent):
    assert found(pattern, present)[z].name_hint == "y"
    assert z not in found(pattern, absent)


def mark(self, match, build):
    return [build(ops.CosOp(match[x])) for _ in match.outputs]


def rewrites(kind, module):
    log = fuse(module, "950", only=["Test"], extra=[kind])
    verify(module)
    return [remark.message for remark in log.remarks]


def test_the_longest_match_is_taken():
    kind = rule(Op(ops.ReluOp, exp).skippable(), mark)
    assert rewrites(kind, graph("%e = exp %x; %r = relu %e")) == ["exp, relu -> cos"]
    assert rewrites(kind, graph("%r = exp %x")) == ["exp -> cos"]


def test_a_guard_that_fails_leads_to_the_next_match():
    def rewrite(self, match, build):
        build(ops.NegOp(match[x]))
        require(match[x].name_hint == "y", "not y")
        return build(ops.CosOp(match[x]))

    assert rewrites(rule(x + z, rewrite), graph("%r = add %x, %y")) == ["add -> neg, cos"]
    assert rewrites(rule(x + z, rewrite), graph("%r = add %x, %x")) == ["not y"]


def test_one_result_as_the_root_leaves_the_others():
    def rewrite(self, match, build):
        return match[self.whole].owner.operands[1]

    whole = Op(ops.ConcatDOp, Value(), Value())
    b = Op(ops.SplitVDOp, whole).result(1)
    module = graph(
        "%w = concat_d %x, %y {concat_dim = 0} : tensor<8xf32>; "
        + SPLIT.replace("%wide", "%w")[:-2],
        "%a, %b",
    )
    assert len(rewrites(rule(b, rewrite, whole=whole), module)) == 1
    assert "ascend.opaque %a, %y" in mlir.to_text(module)


def test_control_edges_go_to_the_named_input():
    module = graph(
        "%e = exp %x; %d = depend %e, %y; %r = abs %d; %late = depend %y, %e", "%r, %late"
    )
    assert len(rewrites(rule(Op(ops.AbsOp, exp), mark, control_edges_to=x), module)) == 1
    text = mlir.to_text(module)
    assert re.search(r"(%\w+) = ascend.depend %x, %y .*\n.*ascend.cos \1 ", text)
    assert "%late = ascend.depend %y, %x " in text


def test_an_ambiguous_pattern_gives_up():
    def tree(depth):
        return tree(depth - 1) + tree(depth - 1) if depth else Value()

    steps = [f"%v{i + 1} = add %v{i}, %w{i}; %w{i + 1} = add %w{i}, %v{i}" for i in range(6)]
    text = "; ".join(["%v0 = abs %x; %w0 = abs %y", *steps, "%r = sub %v6, %y"])
    assert found(tree(6) - c, text) == "the pattern can be tried in too many ways"


def test_a_search_knows_where_it_stopped():
    module, options = graph("%s = sin %x; %n = neg %s; %r = abs %n"), Options(target_named("950"))
    (root,) = (op for op in module.walk() if isinstance(op, ops.AbsOp))
    fusion = rule(Op(ops.AbsOp, Op(ops.NegOp, exp)), mark)(options)
    search = fusion.search(root, Sweep(root.parent, options))
    assert fusion.run(search) is None
    assert (search.stop.pattern, search.stop.at.name_hint) == (exp, "s")
    assert [op.name for op in search.stop.matched] == ["ascend.abs", "ascend.neg"]


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda: Op(ops.ReduceMeanOp, x), "the operands of ascend.reduce_mean are x, axes"),
        (lambda: Op(ops.ExpOp, x, y), "but the pattern has 2"),
        (lambda: Op(ops.SwishOp, x, beta=1), "has no property 'beta'; it has scale"),
        (lambda: Op(ops.SwishOp, x, scale=y), r"Property\(\) captures it"),
        (lambda: Op("Relu", x), "takes an op's class"),
        (lambda: n * x * Number(), "one Number"),
        (lambda: rule(x), "must end in an op"),
        (lambda: rule((exp, Op(ops.SinOp, y))), "must share a part"),
    ],
)
def test_a_pattern_that_cannot_match_is_refused(write, message):
    with pytest.raises(TypeError, match=message):
        write()


def test_call_does_not_confuse_results_or_ignore_listed_operands():
    def outcome(formula, text):
        def rewrite(self, op, build):
            return find(op, x, build, formula) and build(ops.CosOp(op.x2))

        return rewrites(
            type("Test", (Fusion,), {"name": "Test", "root": ops.MulOp, "rewrite": rewrite}),
            graph(text),
        )

    half = Call(ops.SplitVDOp, x)
    glu = Call(ops.SwishOp, half) * half
    assert outcome(glu, SPLIT + "%s = swish %b; %r = mul %s, %b") == []
    assert "cannot tell" in outcome(glu, SPLIT + "%s = swish %a; %r = mul %s, %a")[0]
    joined = "%e = const dense<1.0> : tensor<1xf32>; %f = const dense<1.0> : tensor<2xf32>; "
    joined += "%c = concat_d {} {{concat_dim = 0}}; %r = mul %c, %x"
    pair = Call(ops.ConcatDOp, y, z) * x
    assert outcome(pair, joined.format("%f, %f")) == ["concat_d, mul -> cos"]
    assert outcome(pair, joined.format("%e, %e, %f")) == []


def test_a_silu_that_stays_is_not_also_a_missed_fast_gelu():
    module = graph("%s = sigmoid %x; %r = mul %x, %s", "%r, %s")
    assert fuse(module, "910b").count("missed") == {"SwishFusionPass": 1}


@pytest.mark.parametrize(
    ("body", "message"),
    [("pattern = x + x", "needs a method `rewrite`"), ("rewrite = print", "needs a `pattern`")],
)
def test_an_incomplete_rule_is_refused(body, message, tmp_path, capsys):
    head = "from ascend_passes import Rule\nfrom ascend_passes.patterns import Value\nx = Value()\n"
    (tmp_path / "mine.py").write_text(f"{head}class Mine(Rule):\n    {body}\n")
    assert opt.main(["--list-fusions", f"--load-fusions={tmp_path / 'mine.py'}"]) == 1
    assert message in capsys.readouterr().err

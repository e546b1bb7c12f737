"""Reading and printing MLIR: exact constants, users' text, places and limits."""

import random
import re
import struct

import pytest
from xdsl.parser import Parser
from xdsl.utils.lexer import Input
from xdsl.utils.mlir_lexer import MLIRLexer, MLIRTokenKind

from ascend_dialect import AscendError, ops
from ascend_dialect.ir.constants import read_bytes
from ascend_dialect.ir.names import describe_location, node_name
from ascend_tools import mlir
from ascend_tools.mlir.lexer import Lexer

T = "tensor<2xf32>"


def function(*lines):
    return (
        f"func.func @f(%x: {T}) {{\n" + "".join(f"  {line}\n" for line in lines) + "  return\n}\n"
    )


def body(module):
    return list(module.ops.first.body.block.ops)[:-1]


def constant(literal):
    return function(f"%c = ascend.const {literal}")


@pytest.mark.parametrize(
    ("literal", "data"),
    [
        ("dense<0xFF800000> : tensor<f32>", struct.pack("<f", float("-inf"))),
        ("dense<[0x7F800001, 1.0]> : tensor<2xf32>", struct.pack("<If", 0x7F800001, 1)),
        ("dense<0xFC00> : tensor<300xf16>", b"\x00\xfc" * 300),
        ("dense<[0.0, -0.0]> : tensor<2xbf16>", b"\0\0\0\x80"),
        (f"dense<[{'0.0, ' * 79}-0.0]> : tensor<80xf16>", b"\0" * 159 + b"\x80"),
        ("dense<1234567.0> : tensor<70xf32>", struct.pack("<f", 1234567) * 70),
        ("dense<[3, -2]> : tensor<2xf64>", struct.pack("<2d", 3, -2)),
        ("dense<0x10> : tensor<i32>", struct.pack("<i", 16)),
        ("dense<18446744073709551615> : tensor<ui64>", b"\xff" * 8),
        ("dense<[true, false]> : tensor<2xi1>", b"\1\0"),
        ('dense<"0x0100"> : tensor<2xi1>', b"\1\0"),
        ("dense<> : tensor<0x3xf32>", b""),
    ],
)
@pytest.mark.parametrize("generic", [False, True])
def test_constants_keep_their_bits(literal, data, generic):
    module = mlir.parse(constant(literal))
    text = mlir.to_text(module, mlir.Style(generic=generic))
    for each in (module, mlir.parse(text), Parser(mlir.new_context(), text).parse_module()):
        assert read_bytes(body(each)[0].value) == data


@pytest.mark.parametrize("type", ["f8E4M3FN", "f8E5M2", "f16", "bf16", "f32", "f64"])
def test_random_bits_survive(type):
    size, source = max(1, int(re.search(r"\d+", type)[0]) // 8), random.Random(0)
    values = [source.randbytes(size * count) for count in (1, 2, 70) * 40]
    lines = (
        f'%{i} = ascend.const dense<"0x{data.hex()}"> : tensor<{len(data) // size}x{type}>'
        for i, data in enumerate(values)
    )
    again = mlir.parse(mlir.to_text(mlir.parse(function(*lines))))
    assert [read_bytes(op.value) for op in body(again)] == values


def test_float_arrays_read_back():
    text = function(f"%y = ascend.relu %x attributes {{a = array<f32: 1234567.0>}} : {T}")
    again = mlir.parse(mlir.to_text(mlir.parse(text)))
    assert body(again)[0].attributes["a"].get_values() == (1234567.0,)


ALIASES = "#a0 = [1, 1]\n" + "".join(f"#a{i + 1} = [#a{i}, #a{i}]\n" for i in range(50))
DEEP_ALIASES = "#a0 = [1]\n" + "".join(f"#a{i + 1} = [#a{i}]\n" for i in range(100))
REFUSED = [
    (constant("dense<300> : tensor<2xi8>"), "2:27: 300 does not fit in i8"),
    (constant("dense<70000.0> : tensor<f16>"), "2:27: 70000.0 does not fit in f16"),
    (constant("dense<1000.0> : tensor<f8E4M3FN>"), "1000.0 does not fit"),
    (constant("dense<0x1FFFF> : tensor<f16>"), "0x1FFFF does not fit"),
    (constant("dense<[1]> : tensor<3xi8>"), "the literal has shape [1], not [3]"),
    (constant('dense<"0x010203"> : tensor<2xi16>'), "the literal has 3 bytes, not 4"),
    (constant("dense<1.0> : tensor<1000000x250000xf32>"), "above the limit of 256 MiB"),
    (constant('dense<"0x00"> : tensor<1000000x1000000xi8>'), "above the limit of 256 MiB"),
    (constant(f"dense<{'9' * 5000}> : tensor<i64>"), "above the limit of 1000 digits"),
    (constant("dense<1> : tensor<i99999999999>"), "an integer type has 1 to 1024 bits"),
    (constant("dense<1> : tensor<?xi8>"), "2:32: a dense literal needs a static shape"),
    (constant("dense<1> : i8"), "a dense literal needs a tensor type"),
    (constant("dense<1e-5> : tensor<f32>"), "a float needs a decimal point"),
    (constant("dense_resource<a> : tensor<f32>"), "dense_resource is not supported"),
    (constant("dense<" + "[" * 5000), "nesting is above the limit of 64 levels"),
    (constant("[" * 5000), "nesting is above the limit"),
    (constant("tuple<" * 5000), "nesting is above the limit"),
    (constant("loc(fused[" + "fused[" * 5000), "nesting is above the limit"),
    (constant("affine_map<(d) -> " + "(" * 5000), "nesting is too deep"),
    ("module {" * 5000, "nesting is above the limit"),
    (DEEP_ALIASES, "nesting is above the limit"),
    (ALIASES, "aliases expand above the limit"),
    (constant('"' + "a" * 100), "2:21: the string is not closed"),
    (function(f"%y = ascend.relu %z : {T}"), "2:20: %z is used before it is defined"),
    (function(f'%y = "ascend.relu"(%z) : ({T}) -> {T}'), "2:22: %z is never defined"),
    (function(f'%y = "ascend.add"(%x) : ({T}) -> {T}'), "2:3: 'ascend.add' op Expected 2 operands"),
    (function(f'%y = ascend.add %x : {T} loc("elsewhere":9:9)'), "<string>:2:3: 'ascend.add' op"),
    (function(f"%y = ascend.relu %x ： {T}"), "2:23: unexpected character '：'"),
    (constant(f"dense<1> : tensor<{'1x' * 100_000}i8>"), "the shape is above the limit"),
    (function().encode("utf-16-le").decode(), "1:2: there is a zero byte, as in UTF-16"),
    ("// nothing\n", "there is no operation"),
]


@pytest.mark.parametrize(("text", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_refused(text, message):
    with pytest.raises(AscendError, match=re.escape(message)):
        mlir.parse(text)


def test_the_source_line_is_cut_around_the_error():
    with pytest.raises(AscendError) as caught:
        mlir.parse(constant(f"dense<[{'1, ' * 500}oops, {'1, ' * 500}1]> : tensor<1002xi8>"))
    _, line, caret = str(caught.value.diagnostic).split("\n")
    assert 190 < len(line) <= 200
    assert line[caret.index("^") :].startswith("oops")


@pytest.mark.parametrize(
    ("mark", "newline"), [(b"\xef\xbb\xbf", b"\n"), (b"", b"\r\n"), (b"", b"\r")]
)
def test_files_as_editors_save_them(tmp_path, mark, newline):
    text = "// 注释\n" + function(f"%y = ascend.relu %x : {T}")
    (path := tmp_path / "图.mlir").write_bytes(mark + text.encode().replace(b"\n", newline))
    module = mlir.read(path)
    assert mlir.to_text(module) == mlir.to_text(mlir.parse(text))
    assert describe_location(body(module)[0].location) == f"{path}:3:3"


@pytest.mark.parametrize("encoding", ["utf-16", "gbk"])
def test_other_encodings_are_named(tmp_path, encoding):
    (path := tmp_path / "a.mlir").write_bytes(("// 注释\n" + function()).encode(encoding))
    with pytest.raises(AscendError, match="is not UTF-8 text"):
        mlir.read(path)


@pytest.mark.parametrize("style", [mlir.Style(), mlir.Style(generic=True, debuginfo=True)])
def test_chinese_stays_text(style):
    line = f'%y = ascend.opaque %x {{op_type = "卷积"}} attributes {{a = "中\\E6\\96\\87"}} : {T}'
    text = mlir.to_text(mlir.parse(function(f'{line} loc("层/1")')), style)
    for module in (mlir.parse(text), Parser(mlir.new_context(), text).parse_module()):
        (op,) = body(module)
        assert (op.op_type, op.attributes["a"].data, node_name(op)) == ("卷积", "中文", "层/1")


def test_any_name_hints_print_as_distinct_values():
    hints = ["a", "a", "a_1_2", "a_1_2_3", "_1_2", "x", "x1", "a-b.c"]
    module = mlir.parse(function(*(f"%{i} = ascend.relu %x : {T}" for i in range(len(hints)))))
    for op, hint in zip(body(module), hints):
        op.y.name_hint = hint
    text = mlir.to_text(module)
    names = ["a", "a_1", "a_2", "a_3", "0", "x_1", "x1", "a-b.c"]
    assert re.findall(r"%(\S+) = ", text) == names
    assert mlir.to_text(mlir.parse(text)) == text


def test_equal_types_are_parsed_once_and_others_are_not_mistaken_for_them():
    types = ["tensor<2xf32>", "tensor<2xf32>", 'tensor<2xf32, "a>b">', 'tensor<2xf32, "a>c">']
    types += ["tensor<2xtuple<tuple<f32>>>", "tensor<2xtuple<tuple<f32>, i1>>", "tensor<2xf16>"]
    lines = (f'%{i} = ascend.opaque {{op_type = "A"}} : {type}' for i, type in enumerate(types))
    parsed = [op.results[0].type for op in body(mlir.parse(function(*lines)))]
    assert [str(type) for type in parsed] == types
    assert parsed[0] is parsed[1]


def test_the_lexer_agrees_with_xdsl():
    text = '%a-1#2 = "x\\n"(@f::@"g h") ^bb0 !t.y<0x3x?xf32>{-# #-} ...'
    text += ' -> -1.5e+3 0xFF 1. "\\FF" | // comment'

    def tokens(lexer):
        while (token := lexer.lex()).kind is not MLIRTokenKind.EOF:
            yield token.kind, token.text

    assert list(tokens(Lexer(Input(text, "")))) == list(tokens(MLIRLexer(Input(text, ""))))


def test_other_dialects_come_along():
    text = function("%i = arith.constant 1 : i32", '"my.op"(%i) : (i32) -> ()')
    with pytest.raises(AscendError, match=r"my\.op is not registered"):
        mlir.parse(text)
    module = mlir.parse(text, context=mlir.new_context(allow_unregistered=True))
    assert not any(isinstance(op, ops.AscendOp) for op in module.walk())
    assert '"my.op"(%i) : (i32) -> ()' in mlir.to_text(module)


REPEATED = [
    f"ascend.add %x, %x : {T}",
    f"ascend.add %x,%v0 : {T}",
    f"ascend.add %v0, %pair#1 : {T}",
    f"ascend.add %x, %pair : {T}",
    f'ascend.relu %x : {T} loc("nN")',
    f'ascend.relu %x : {T} loc("n")\t',
    f'ascend.relu %x : {T} loc("n") // loc("nN")',
    f'ascend.relu %x : {T}\n loc("nN")',
    f"ascend.leaky_relu %x {{negative_slope = 0.5}} attributes {{a}} : {T}",
    f'"ascend.leaky_relu"(%x) <{{negative_slope = 0.5 : f32}}> : ({T}) -> {T} loc("nN")',
    f"ascend.const dense<1.0> : {T}",
]


@pytest.mark.parametrize("line", REPEATED)
def test_repeated_lines_mean_what_stock_xdsl_reads(line):
    lines = [f'%pair:2 = ascend.opaque {{op_type = "A"}} : {T}, {T}', f"%v0 = ascend.neg %x : {T}"]
    lines += [f"%v{n} = {line}".replace("nN", f"n{n}") for n in range(1, 5)]
    text = function(*lines, f"%last = ascend.neg %v3 : {T}")
    stock = Parser(mlir.new_context(), text).parse_module()
    assert mlir.to_text(mlir.parse(text)) == mlir.to_text(stock)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (f'%a = "ascend.relu"(%x) : ({T}) -> {T}', "4:3: SSA value %a is already defined"),
        (f'%b = "ascend.relu"(%h) : ({T}) -> {T}', "4:22: operand is used with type"),
    ],
)
def test_a_repeated_line_is_still_checked(second, message):
    first = ["%h = ascend.cast %x : tensor<2xf16>", f'%a = "ascend.relu"(%x) : ({T}) -> {T}']
    with pytest.raises(AscendError, match=message):
        mlir.parse(function(*first, second, f"%c = ascend.relu %x : {T}"))


def test_location_aliases_may_follow_their_uses():
    text = '#loc1 = loc("a")\n' + function(f"%y = ascend.relu %x : {T} loc(#loc3)")
    text += '#loc2 = loc("m.py":3:4)\n#loc3 = loc(fused[#loc1, #loc2])\n'
    assert node_name(body(mlir.parse(text))[0]) == "a"
    with pytest.raises(AscendError, match=r"8:\d+: re-?declaration|8:\d+: .*already"):
        mlir.parse(text + "#loc2 = loc(unknown)\n")

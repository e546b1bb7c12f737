"""A model's names come back from the text as they were."""

import pytest
from xdsl.dialects.builtin import UnknownLoc

from ascend_dialect import GraphBuilder, ops
from ascend_dialect.dtypes import F32
from ascend_dialect.ir.graph import main_function
from ascend_dialect.ir.names import (
    MAX_FUSED_LOCATIONS,
    Port,
    describe_location,
    fuse_locations,
    input_ports,
    name_location,
    node_name,
    output_ports,
)
from ascend_tools import mlir

NAMES = [
    "/conv1/Conv_output_0",
    "x:0",
    "123",
    "卷积层/输出 😀",
    'a"b\\c',
    "100%",
    "%41%E8",
    " line\r\nbreak\t\0",
    "// -----",
    b"GBK \xbe\xed".decode(errors="surrogateescape"),
]


@pytest.mark.parametrize("name", NAMES, ids=ascii)
def test_a_name_survives_in_each_of_its_places(name):
    build = GraphBuilder()
    x = build.input(name, F32, [name, 2])
    op = ops.OpaqueOp([x], [x.type], op_type=name, domain=name)
    op.location = name_location(name)
    text = mlir.to_text(build.finish(**{name: build(op)}))
    assert text.isascii()
    func = main_function(mlir.parse(text))
    op = func.body.block.first_op
    assert input_ports(func) == [Port(name, (name, ""))]
    assert output_ports(func) == [Port(name)]
    assert (op.op_type, op.domain, node_name(op)) == (name, name, name)


def test_a_name_may_be_typed_as_it_is():
    text = 'func.func @f(%x: tensor<f32> {ascend.name = "输入"}) { func.return }'
    for module in (mlir.parse(text), mlir.parse(mlir.to_text(mlir.parse(text)))):
        assert input_ports(main_function(module))[0].name == "输入"


def test_ports_without_a_name_are_numbered():
    func = main_function(mlir.parse("func.func @f(%a: i32, %b: i32) -> i32 { return %b : i32 }"))
    names = [port.name for port in (*input_ports(func), *output_ports(func))]
    assert names == ["arg0", "arg1", "result0"]


def test_fused_locations_stay_flat_and_bounded_with_the_first_name_first():
    location = UnknownLoc()
    for index in range(500):
        location = fuse_locations([location, name_location(f"n{index}"), location])
    assert list(location.locations) == [name_location(f"n{i}") for i in range(MAX_FUSED_LOCATIONS)]
    assert describe_location(location) == "node 'n0'"

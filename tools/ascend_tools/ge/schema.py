"""The protobuf messages of GE's graph files, built from their field numbers, and GE's enums."""

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

Message = Any
"""The classes are made at run time, so a type checker cannot know their fields."""

PROTO_DTYPES = """UNDEFINED FLOAT FLOAT16 INT8 UINT8 INT16 UINT16 INT32 INT64 UINT32 UINT64 BOOL
    DOUBLE STRING DUAL_SUB_INT8 DUAL_SUB_UINT8 COMPLEX64 COMPLEX128 QINT8 QINT16 QINT32 QUINT8
    QUINT16 RESOURCE STRING_REF DUAL VARIANT BF16 INT4 UINT1 INT2 UINT2 COMPLEX32 HIFLOAT8
    FLOAT8_E5M2 FLOAT8_E4M3FN FLOAT8_E8M0 FLOAT6_E3M2 FLOAT6_E2M3 FLOAT4_E2M1 FLOAT4_E1M2
    HIFLOAT4""".split()  # noqa: SIM905
"""The data types as a descriptor numbers them. Attributes number them otherwise."""

_LIST_TYPES = "NONE STRING INT FLOAT BOOL BYTES TENSOR_DESC TENSOR GRAPH NAMED_ATTRS DATA_TYPE"
_ENUMS = {
    "DataType": [f"DT_{name}" for name in PROTO_DTYPES],
    "ListValueType": [f"VT_LIST_{name}" for name in _LIST_TYPES.split()],
}

# Each field is `number name type`. `T[]` is repeated, and `K:V` a map.
_MESSAGES = {
    "ModelDef": """1 name string, 2 version uint32, 3 custom_version string, 7 graph GraphDef[],
        11 attr string:AttrDef, 12 attr_groups AttrGroups""",
    "GraphDef": """1 name string, 4 input string[], 5 output string[], 6 op OpDef[],
        11 attr string:AttrDef, 12 attr_groups AttrGroups""",
    "OpDef": """1 name string, 2 type string, 5 input string[], 10 attr string:AttrDef,
        11 attr_groups AttrGroups, 20 has_out_attr bool, 21 id int64, 22 stream_id int64,
        23 input_name string[], 24 src_name string[], 25 src_index int64[], 26 dst_name string[],
        27 dst_index int64[], 28 input_i int64[], 29 output_i int64[], 30 workspace int64[],
        31 workspace_bytes int64[], 32 is_input_const bool[], 33 input_desc TensorDescriptor[],
        34 output_desc TensorDescriptor[], 35 subgraph_name string[]""",
    "TensorDescriptor": """1 name string, 2 dtype DataType, 3 shape ShapeDef, 4 layout string,
        5 attr string:AttrDef, 6 attr_groups AttrGroups, 9 has_out_attr bool, 10 size int64,
        11 weight_size int64, 12 reuse_input bool, 13 output_tensor bool, 14 device_type string,
        15 input_tensor bool, 16 real_dim_cnt int64, 17 reuse_input_index int64,
        18 data_offset int64, 19 cmps_size int64, 20 cmps_tab string, 21 cmps_tab_offset int64""",
    "ShapeDef": "1 dim int64[]",
    "TensorDef": "1 desc TensorDescriptor, 2 data bytes",
    "NamedAttrs": "1 name string, 2 attr string:AttrDef",
    "AttrDef": """1 list ListValue, 2 s bytes, 3 i int64, 4 f float, 5 b bool, 7 bt bytes,
        10 func NamedAttrs, 11 td TensorDescriptor, 12 t TensorDef, 13 g GraphDef,
        14 list_list_int ListListInt, 15 dt int64, 16 list_list_float ListListFloat,
        17 expression bytes""",
    "ListValue": """2 s bytes[], 3 i int64[], 4 f float[], 5 b bool[], 7 bt bytes[],
        8 td TensorDescriptor[], 9 t TensorDef[], 10 g GraphDef[], 11 na NamedAttrs[],
        12 dt int64[], 20 val_type ListValueType""",
    "ListListInt": "1 list_list_i ListInt[]",
    "ListInt": "1 list_i int64[]",
    "ListListFloat": "1 list_list_f ListFloat[]",
    "ListFloat": "1 list_f float[]",
    # Symbolic shapes. They are only carried, but a text dump spells their fields out.
    "AttrGroups": "1 other_group_def OtherGroupDef, 2 attr_group_def AttrGroupDef[]",
    "OtherGroupDef": "1 attr string:AttributeDef",
    "AttributeDef": "1 s bytes, 2 i int64, 3 f float, 4 b bool, 5 bt bytes",
    "AttrGroupDef": """3 tensor_attr_group TensorDescAttrGroupsDef,
        4 shape_env_attr_group ShapeEnvAttrGroupsDef""",
    "TensorDescAttrGroupsDef": "1 origin_symbol_shape string[], 2 symbolic_value string[]",
    "ShapeEnvAttrGroupsDef": """1 symbol_to_value string:int64,
        2 value_to_symbol int64:SymbolInfoDef, 3 symbol_to_source string:InputSourceDef,
        4 replacements string:ReplacementDef, 5 symbol_check_infos SymbolCheckInfoDef[],
        6 symbol_assert_infos SymbolCheckInfoDef[], 7 shape_setting ShapeEnvSettingDef,
        8 unique_sym_id uint64""",
    "SymbolInfoDef": "1 symbols string[]",
    "InputSourceDef": "1 input_data_idx int32, 2 dim_idx int64",
    "ReplacementDef": "1 replace_expr string, 2 rank int32",
    "SymbolCheckInfoDef": "1 expr string, 2 file string, 3 line int64, 4 dfx string",
    "ShapeEnvSettingDef": "1 specialize_zero_one bool, 2 dynamic_mode int32",
}
_ONE_OF = {"AttrDef": "value", "AttributeDef": "value", "AttrGroupDef": "attr_group"}

_Field = descriptor_pb2.FieldDescriptorProto


def _add_field(message: Message, number: int, name: str, type: str) -> None:
    is_repeated = type.endswith("[]") or ":" in type
    label = _Field.LABEL_REPEATED if is_repeated else _Field.LABEL_OPTIONAL
    field = message.field.add(name=name, number=number, label=label)
    if message.oneof_decl:
        field.oneof_index = 0
    type = type.removesuffix("[]")
    if ":" in type:
        entry = message.nested_type.add(name=name.title().replace("_", "") + "Entry")
        entry.options.map_entry = True
        for index, part in enumerate(zip(("key", "value"), type.split(":")), 1):
            _add_field(entry, index, *part)
        type = f"{message.name}.{entry.name}"
    if type.islower():
        field.type = getattr(_Field, f"TYPE_{type.upper()}")
    else:
        field.type = _Field.TYPE_ENUM if type in _ENUMS else _Field.TYPE_MESSAGE
        field.type_name = f".ge.proto.{type}"


def _classes(*names: str) -> list[Any]:
    file = descriptor_pb2.FileDescriptorProto(name="ge.proto", package="ge.proto", syntax="proto3")
    for name, values in _ENUMS.items():
        enum = file.enum_type.add(name=name)
        for number, value in enumerate(values):
            enum.value.add(name=value, number=number)
    for name, fields in _MESSAGES.items():
        message = file.message_type.add(name=name)
        if name in _ONE_OF:
            message.oneof_decl.add(name=_ONE_OF[name])
        for number, field, type in map(str.split, fields.split(",")):
            _add_field(message, int(number), field, type)
    pool = descriptor_pool.DescriptorPool()  # Our own: TorchAir may have GE's in the default one.
    pool.Add(file)
    found = (pool.FindMessageTypeByName(f"ge.proto.{name}") for name in names)
    return [message_factory.GetMessageClass(descriptor) for descriptor in found]


ModelDef, GraphDef, OpDef = _classes("ModelDef", "GraphDef", "OpDef")

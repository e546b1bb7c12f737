"""Seeded ways to damage a file: by byte, by token, by protobuf field and by ONNX node."""

import re
from functools import lru_cache
from random import Random

from google.protobuf.message import DecodeError
from onnx import ModelProto, NodeProto, helper

from ascend_tools.onnx.scopes import nested_nodes, subgraphs

_TOKEN = re.compile(rb'"(?:[^"\\\n]|\\.)*+"|[0-9]+|[%#@!^]?[A-Za-z_][A-Za-z_.]*|\s+|.', re.DOTALL)
_NUMBERS = (0, 1, 2, 3, 4, 5, 7, 16, 17, 33, 255, 2**16, 2**31, 2**32, 2**40, 2**63 - 1, 2**63)
_WORDS = [
    *"-1 ? * 0x7F800000 1.0e999 -0.0 0.5 true null none unit [] {} () <> i1 ui8 f8E5M2".split(),  # noqa: SIM905
    *['""', '"\\00"', '"\\FF"', '"%FF"', '"卷积"', '"../x"', '"/"', "卷积", "\0", "\r", "\ufeff"],
    *["[" * 500, "9" * 5000, "tensor<*xf32>", "tensor<0xf32>", "tensor<f32>", "loc(unknown)"],
]
_VALUES = (0, 1, -1, 2, 3, 2**31, 2**63 - 1, 0.0, -1.0, 1e-45, 3e38, float("inf"), float("nan"))
_ATTRIBUTES = (*_VALUES, "", "BSH", "INT4", "卷积", b"\xff", [0], [1, 1], [-1, 2, 0, 1], [0.5])


def resave(data: bytes, random: Random) -> bytes:
    """As an editor, a shell or a Chinese keyboard might leave the text."""
    text = data.decode(errors="replace").replace("\n", random.choice(("\r\n", "\r", " \n\n")))
    if random.random() < 0.2:
        pair = random.choice((":：", ",，", ";；", '"“', " \xa0", " \u3000"))
        text = text.replace(pair[0], pair[1])
    encoding = random.choice(("utf-8", "utf-8-sig", "utf-8-sig", "utf-16", "utf-16-le", "gbk"))
    return text.encode(encoding, errors="replace")


def mutate_bytes(data: bytes, random: Random) -> bytes:
    start = random.randrange(len(data) + 1)
    end = start + random.choice((1, 1, 1, 2, 4, 8, 64))
    middles = (b"", random.randbytes(end - start), b"\xff" * (end - start), data[start:end] * 2)
    if random.random() < 0.1:
        return data[:start]
    return data[:start] + random.choice(middles) + data[end:]


@lru_cache(64)
def _split(data: bytes, by_line: bool) -> tuple[list[bytes], list[int], list[int]]:
    """The lines or tokens, the places of those that are not blank, and of words and numbers."""
    pieces = data.splitlines(keepends=True) if by_line else _TOKEN.findall(data)
    places = [index for index, piece in enumerate(pieces) if not piece.isspace()]
    words = [index for index in places if len(pieces[index]) > 1 or pieces[index].isdigit()]
    return pieces, places, words


def mutate_text(data: bytes, random: Random) -> bytes:
    """Mostly a token for another of its kind, which gets past the syntax to what lies behind."""
    choice = random.random()
    if choice < 0.04:
        return resave(data, random)
    if choice < 0.1 or not data:
        return mutate_bytes(data, random)
    pieces, places, words = _split(data, choice < 0.2)
    index = random.choice((words if choice > 0.4 else places) or [0])
    piece = pieces[index]
    if choice < 0.4:
        new = random.choice((b"", piece * 2, random.choice(pieces) + piece))
    elif choice < 0.5:
        new = random.choice(_WORDS).encode()
    elif piece.isdigit():
        new = b"%d" % random.choice(_NUMBERS)
    else:
        alike = [each for each in pieces if each[:1] == piece[:1]]
        new = random.choice(alike)
    return b"".join([*pieces[:index], new, *pieces[index + 1 :]])


def _varint(value: int) -> bytes:
    groups = [value >> shift & 0x7F for shift in range(0, max(value.bit_length(), 1), 7)]
    return bytes([group | 0x80 for group in groups[:-1]] + groups[-1:])


def _fields(data: bytes) -> list[tuple[int, bytes]]:
    """A message's tags and values, without a schema. Empty if the bytes are no message."""
    fields: list[tuple[int, bytes]] = []
    position = 0

    def number() -> int:
        nonlocal position
        value = 0
        for shift in range(0, 70, 7):
            value |= (data[position] & 0x7F) << shift
            position += 1
            if data[position - 1] < 0x80:
                break
        return value

    try:
        while position < len(data):
            tag = number()
            if tag & 7 == 0:
                fields.append((tag, _varint(number())))
            else:
                size = number() if tag & 7 == 2 else {1: 8, 5: 4}[tag & 7]
                fields.append((tag, data[position : position + size]))
                position += size
    except (IndexError, KeyError):
        return []
    return fields if position == len(data) else []


def mutate_protobuf(data: bytes, random: Random, depth: int = 0) -> bytes:
    """Change one field at any depth, and keep the lengths around it right."""
    fields = _fields(data)
    if not fields or depth > 20 or random.random() < 0.03:
        return mutate_bytes(data, random)
    weights = [min(len(value), 2000) ** 0.5 + 1 for _, value in fields]
    index = random.choices(range(len(fields)), weights)[0]
    tag, value = fields[index]
    if random.random() < 0.12:
        twin = random.choice([field for field in fields if field[0] == tag])
        fields[index : index + 1] = random.choice(([], [twin], [(tag, value), twin]))
    elif tag & 7 == 0:
        fields[index] = tag, _varint(random.choice((*_NUMBERS, 2**64 - 1, random.randrange(30))))
    elif tag & 7 == 2:
        fields[index] = tag, mutate_protobuf(value, random, depth + 1)
    else:
        fields[index] = tag, random.randbytes(len(value))
    return b"".join(
        _varint(tag) + (_varint(len(value)) if tag & 7 == 2 else b"") + value
        for tag, value in fields
    )


def _mutate_node(node: NodeProto, nodes: list[NodeProto], random: Random) -> None:
    """An earlier mutation may have left names that are not UTF-8, which protobuf gives as bytes."""
    choice, other = random.random(), random.choice(nodes)
    attributes = [each for each in node.attribute or other.attribute if isinstance(each.name, str)]
    if choice < 0.4 and attributes:
        new = helper.make_attribute(random.choice(attributes).name, random.choice(_ATTRIBUTES))
        kept = [each for each in node.attribute if each.name != new.name]
        del node.attribute[:]
        node.attribute.extend(kept if choice < 0.08 else [*kept, new])
    elif choice < 0.5 and isinstance(other.op_type, str):
        node.op_type = other.op_type
    else:
        ports = node.input if choice < 0.85 else node.output
        name = random.choice(["", *(x for x in (*other.input, *node.input) if isinstance(x, str))])
        index = random.randrange(len(ports) + 1)
        del ports[index : index + random.choice((0, 1, 1, 1, 9))]
        if random.random() < 0.7:
            ports.insert(index, name if choice < 0.85 else random.choice(("", "more")))


def mutate_onnx(data: bytes, random: Random) -> bytes:
    """Mostly a node's ports or attributes, or a tensor's type, in any body."""
    try:
        model = ModelProto.FromString(data)
    except DecodeError:
        return mutate_bytes(data, random)
    nodes, choice = list(nested_nodes(model.graph.node)), random.random()
    graphs = [model.graph, *(body for node in nodes for body in subgraphs(node))]
    ports = [port for graph in graphs for port in (*graph.input, *graph.output)]
    weights = [weight for graph in graphs for weight in graph.initializer]
    if choice < 0.5 and nodes:
        _mutate_node(random.choice(nodes), nodes, random)
    elif choice < 0.7 and ports:
        tensor = random.choice(ports).type.tensor_type
        if choice < 0.55:
            tensor.elem_type = random.randrange(24)
        elif choice < 0.58:
            tensor.ClearField("shape")
        elif choice < 0.62 or not tensor.shape.dim:
            del tensor.shape.dim[random.randrange(3) :]
        else:
            random.choice(tensor.shape.dim).dim_value = random.choice((-1, *_NUMBERS[:-1]))
    elif choice < 0.8 and weights:
        weight = random.choice(weights)
        if choice < 0.76 and weight.float_data:
            weight.float_data[0] = random.choice(_VALUES)
        else:
            weight.dims.insert(random.randrange(len(weight.dims) + 1), 1)
    elif 0.8 <= choice < 0.83 and model.opset_import:
        random.choice(model.opset_import).version = random.randrange(1, 26)
    else:
        return mutate_protobuf(data, random)
    return model.SerializeToString()

"""`define_op`: a user's op from one function. It becomes a class like those of our own ops."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Any, ClassVar, Union, get_args, get_origin

import numpy as np
from xdsl.ir import SSAValue
from xdsl.irdl import result_def, traits_def
from xdsl.traits import OpTrait
from xdsl.utils.exceptions import VerifyException

from ascend_dialect.dtypes import BF16, F16, F32, DType
from ascend_dialect.errors import AscendError, user_code
from ascend_dialect.formats import ND
from ascend_dialect.ir.tensors import Tensor
from ascend_dialect.ops import properties
from ascend_dialect.ops.base import OPS, TypedOp
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.elementwise import broadcast_tensors
from ascend_dialect.ops.fused import FusedOp, built_in
from ascend_dialect.ops.operands import operand, optional_operand
from ascend_dialect.ops.traits import Elementwise, Kernel, Role
from ascend_dialect.targets import Target

_PREFIX = "ascend.user."
"""Users' ops have names of their own, so that no op of a later release can clash with one."""

_KINDS: Mapping[object, properties.Kind] = {
    bool: properties.FLAG,
    int: properties.INTEGER,
    float: properties.NUMBER,
    str: properties.TEXT,
    (int,): properties.INTS,
    (float,): properties.NUMBERS,
}
_RESERVED = {*dir(FusedOp), "to", "result_count", "attributes", "properties", "location", "name"}
_RESERVED |= {"operands", "results", "regions", "successors", "parent"}


@dataclass(frozen=True)
class Spellings(OpTrait):
    """What the file formats call a user's op."""

    ge: str | None
    onnx: tuple[str, str] | None
    """The domain and the type."""


def custom_ops() -> list[type[TypedOp]]:
    """The ops that users have defined, the newest first."""
    return _CUSTOM[::-1]


_CUSTOM: list[type[TypedOp]] = []


def _property(parameter: inspect.Parameter) -> object:
    hint, default = parameter.annotation, parameter.default
    if get_origin(hint) in (Union, UnionType) and len(get_args(hint)) == 2:
        hint = next(each for each in get_args(hint) if each is not NoneType)
    if hint is parameter.empty:
        hint = type(default)
    kind = _KINDS.get(get_args(hint)[:1] if get_origin(hint) in (tuple, list, Sequence) else hint)
    if kind is None:
        raise AscendError(
            f"the property '{parameter.name}' needs an annotation: bool, int, float, str, "
            "list[int] or list[float]"
        )
    if default is None:
        return properties.optional(kind)
    return properties.define(kind, None if default is parameter.empty else default)


def _fields(
    parameters: Sequence[inspect.Parameter], results: Sequence[str], roles: Mapping[str, Role]
) -> dict[str, object]:
    fields: dict[str, object] = {}
    for each in parameters:
        if each.kind is each.KEYWORD_ONLY:
            fields[each.name] = _property(each)
        elif each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            raise AscendError(f"each operand and property needs its own name, unlike {each}")
        elif each.default is not None and each.default is not each.empty:
            raise AscendError(f"'{each}' is an operand; put `*` before the properties")
        else:
            declare = optional_operand if each.default is None else operand
            fields[each.name] = declare(roles.get(each.name, Role.DATA))
    for name in results:
        if name in fields:
            raise AscendError(f"'{name}' is taken; name the results with results=[...]")
        fields[name] = result_def()
    for name in fields.keys() & _RESERVED:
        raise AscendError(f"the name '{name}' is reserved")
    for name in roles.keys() - {each.name for each in parameters}:
        raise AscendError(f"there is no operand '{name}' to take a role")
    if not results:
        raise AscendError("it needs a result")
    return fields


def _takes_builder(parameters: Sequence[inspect.Parameter]) -> bool:
    """A lone parameter is an operand, unless it has the builder's usual name."""
    names = [each.name for each in parameters if each.kind is not each.KEYWORD_ONLY]
    return len(names) > 1 or names == ["b"]


def _onnx_name(text: str | None) -> tuple[str, str] | None:
    if text is None:
        return None
    if not (found := re.fullmatch(r"([\w.-]+)::(\w+)", text)) or found[1] in ("ai.onnx", "ge"):
        raise AscendError(f"onnx='{text}' must name a domain of your own, as in 'com.example::Op'")
    return found[1], found[2]


def _require_all(argument: str, items: Iterable[object], kind: type, example: str) -> None:
    for item in items:
        if not isinstance(item, kind):
            raise AscendError(f"{argument} takes values such as {example}, not {item!r}")


def _on_copies(function: Callable[..., Any]) -> Callable[..., Any]:
    """A numpy function may work in place, and other ops read the same arrays."""
    return lambda *arrays, **values: function(
        *(None if x is None else np.array(x) for x in arrays), **values
    )


def _method(
    function: Callable[..., Any], what: str, gives: type, raised: type[Exception] = AscendError
) -> Callable[..., Any]:
    """The function as a method, which gives it the op's properties by keyword."""

    def method(op: TypedOp, *operands: Any) -> Any:
        with user_code(f"the {what} of {op.label}", raised):
            results = function(*operands, **{name: getattr(op, name) for name in op.PROPERTIES})
        is_several = isinstance(results, list | tuple) and not isinstance(results, Tensor)
        count = len(op.get_irdl_definition().results)
        listed = list(results) if is_several else [results]
        if len(listed) != count or any(y is None or not isinstance(y, gives) for y in listed):
            raise raised(f"the {what} of {op.label} must return each of its results")
        return listed if is_several else results

    return method


def _op_named(op: FusedOp, name: str) -> type | None:
    """An op of the user's own package wins over a built-in one, which a later release may add."""
    users = OPS.get(_PREFIX + name)
    if users is None or users.name == op.name:
        return built_in(name)
    is_own = users.__module__.partition(".")[0] == op.__module__.partition(".")[0]
    return users if is_own else built_in(name) or users


class _InAnyFormat(TypedOp):
    """An elementwise op. The user's shape rule need not know of blocked formats."""

    TAKES_BLOCKED: ClassVar[bool] = True

    def infer_all(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        if not any(x.layout.is_blocked for x in inputs):
            return super().infer_all(inputs)
        layout = broadcast_tensors(inputs[0].dtype, *inputs).layout
        results = super().infer_all([x.with_layout(ND) for x in inputs])
        return [y.with_layout(layout) for y in results]


def define_op(
    *undecorated: object,
    targets: Sequence[Target | str] = (),
    dtypes: Sequence[DType] = (F16, BF16, F32),
    ge: str | None = None,
    onnx: str | None = None,
    shape: Callable[..., Tensor | Sequence[Tensor]] | None = None,
    results: Sequence[str] = ("y",),
    traits: Sequence[OpTrait] = (),
    roles: Mapping[str, Role] | None = None,
) -> Callable[[Callable[..., Any]], type[TypedOp]]:
    """Make a function an op of the dialect, called `ascend.user.` and the function's name.

    The function is the op's expansion, `f(b, operand, ..., *, property, ...)`. With a `shape` rule,
    it is the op's numpy function instead, and takes no `b`.
    """
    if undecorated:
        raise AscendError("define_op takes keywords: write @define_op() or @define_op(ge=...)")

    def define(function: Callable[..., Any]) -> type[TypedOp]:
        name = function.__name__
        try:
            if not (name.isascii() and name.isidentifier()):
                raise AscendError("its name must be ASCII letters, digits and underscores")
            if isinstance(targets, str) or isinstance(results, str):
                raise AscendError("targets and results are lists")
            _require_all("dtypes", dtypes, DType, "dtypes.F32")
            _require_all("traits", traits, OpTrait, "Random()")
            _require_all("roles", (roles or {}).values(), Role, "Role.INDEX")
            parameters = [*inspect.signature(function, eval_str=True).parameters.values()]
            if shape is None and not _takes_builder(parameters):
                raise AscendError(f"an expansion takes a builder first, as in {name}(b, x)")
            fields = _fields(parameters[shape is None :], results, roles or {})
            own = Kernel(targets, dtypes), Spellings(ge, _onnx_name(onnx))
        except AscendError as error:
            raise AscendError(f"cannot define the op {name}: {error}") from None
        if shape is None:
            fields["expand"] = _method(function, "expansion", SSAValue)
            fields["op_named"] = _op_named
        else:
            fields["infer"] = _method(shape, "shape rule", Tensor)
            fields["compute"] = _method(
                _on_copies(function), "numpy function", object, VerifyException
            )
        fields |= {"name": _PREFIX + name, "traits": traits_def(*own, *traits)}
        fields |= {"__doc__": function.__doc__, "__module__": function.__module__}
        mixins = [_InAnyFormat] if Elementwise() in traits else []
        kind: Any = type(name, (*mixins, TypedOp if shape else FusedOp), fields)
        old = OPS.get(kind.name)
        _CUSTOM[:] = [*(each for each in _CUSTOM if each is not old), ascend_op(kind)]
        return kind

    return define

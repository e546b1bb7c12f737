"""What follows about each value from the whole graph above it: symbolic shapes and elements."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from xdsl.dialects.func import FuncOp
from xdsl.ir import BlockArgument, Operation, OpResult, SSAValue
from xdsl.utils.exceptions import VerifyException

from ascend_dialect.analysis.elements import elements_of, may_have_elements
from ascend_dialect.ir.dims import Dim, is_simple, symbol
from ascend_dialect.ir.names import Port, input_ports
from ascend_dialect.ir.regions import inputs_of
from ascend_dialect.ir.tensors import Tensor, tensor_of, type_key
from ascend_dialect.ops.base import TypedOp, local_tensor
from ascend_dialect.ops.control import LoopOp, RegionOp
from ascend_dialect.ops.structure import DependOp, const_of
from ascend_dialect.ops.traits import Role

_PLACEHOLDERS = {"", "none", "null", "unk", "unknown", "dynamic", "dyn", "any"}
_LENT: ContextVar[Facts | None] = ContextVar("lent_facts", default=None)


def names_a_size(name: str) -> bool:
    """Some exporters call every dynamic dimension "?" or "None", equal or not."""
    return name.lower() not in _PLACEHOLDERS and any(letter.isalpha() for letter in name)


def with_named_dims(tensor: Tensor, port: Port) -> Tensor:
    if tensor.shape is None or len(port.dims) != len(tensor.shape):
        return tensor
    return tensor.with_shape(
        symbol(name) if names_a_size(name) and not isinstance(dim, int) else dim
        for dim, name in zip(tensor.shape, port.dims)
    )


def _sharper(inferred: Dim, declared: Dim) -> Dim:
    return declared if isinstance(declared, int) or not is_simple(inferred) else inferred


def _meet(inferred: Tensor, declared: Tensor) -> Tensor:
    if inferred.shape is None or not inferred.may_be(declared):
        return declared
    if declared.shape is None:
        return inferred
    shape = tuple(map(_sharper, inferred.shape, declared.shape))
    return Tensor(inferred.dtype, shape, inferred.layout, inferred.elements)


def _own_elements(result: Tensor, inputs: Sequence[Tensor]) -> Tensor:
    """A shape rule that returns an operand means its type, and not its contents."""
    if result.elements is not None and any(result.elements is x.elements for x in inputs):
        return result._replace(elements=None)
    return result


def _is_fully_known(tensor: Tensor) -> bool:
    return tensor.elements is not None and None not in tensor.elements


def _apply_rule(op: TypedOp | DependOp, inputs: Sequence[Tensor]) -> list[Tensor]:
    declared = [tensor_of(result) for result in op.results]
    try:
        inferred = op.infer_results(inputs)
    except VerifyException:  # The graph fails here when it runs.
        return declared
    results = [_meet(_own_elements(y, inputs), each) for y, each in zip(inferred, declared)]
    first = results[0]
    has_elements = inputs and any(tensor.elements is not None for tensor in inputs)
    if (
        first.elements is None
        and has_elements
        and op.is_pure
        and Role.ORDERING not in op.PLACES.roles
        and len(results) == 1
        and may_have_elements(op, first)
    ):
        return [first._replace(elements=elements_of(op, inputs, first))]
    return results


def widened(assumed: Tensor, following: Tensor, declared: Tensor, varying: set[Dim]) -> Tensor:
    """What can still be assumed of a loop's carried value, given what a trip makes of it.

    A dimension that changes becomes a new symbol, which joins `varying` and then stays.
    """
    if assumed.shape is None:
        return assumed
    if following.rank != assumed.rank and declared.shape is None:
        return assumed.with_shape(None)
    unknown = [None] * len(assumed.shape)
    nexts = following.shape if following.rank == assumed.rank else None
    dims: list[Dim] = []
    for old, new, stated in zip(assumed.shape, nexts or unknown, declared.shape or unknown):
        if old != new and old not in varying and not isinstance(stated, int):
            varying.add(old := symbol())
        dims.append(old)
    return assumed.with_shape(dims)


class Facts:
    """Runs the ops' shape rules on symbols, on demand, and remembers the answers.

    An answer stays true while rewrites keep each value's meaning.
    """

    def __init__(self) -> None:
        self._known: dict[SSAValue, Tensor] = {}
        self._arithmetic: dict[Hashable, list[Tensor]] = {}
        """The results of shape arithmetic, which each layer of a model repeats."""

    def __call__(self, value: SSAValue) -> Tensor:
        known = self._known
        if value in known:
            return known[value]
        pending = [value]
        while pending:
            top = pending.pop()
            if top not in known and (missing := self._learn(top)):
                pending += [top, *missing]
        return known[value]

    @contextmanager
    def lent(self) -> Iterator[None]:
        """Meanwhile, `borrowed` gives these facts."""
        token = _LENT.set(self)
        try:
            yield
        finally:
            _LENT.reset(token)

    @staticmethod
    def borrowed() -> Facts:
        """For a callback that is asked about one op at a time: its caller's facts, or else new
        ones. With new ones, each question walks the whole graph above the op."""
        return _LENT.get() or Facts()

    def record(self, value: SSAValue, tensor: Tensor) -> None:
        self._known[value] = tensor

    def carry(self, old: SSAValue, new: SSAValue) -> None:
        """`new` takes the place of `old`, whose symbols others may already be expressed in."""
        if old in self._known:
            self._known[new] = self._known[old]

    def may_gain(self, old: SSAValue, new: SSAValue) -> bool:
        """Whether the values below may be known better once `new` has replaced `old`."""
        if old not in self._known:
            return False
        if self(new) != self._known[old]:
            return True
        # A shape rule may read a constant whose elements are not followed, as a resize its scales.
        is_revealed = const_of(new) and not (const_of(old) or _is_fully_known(self(new)))
        return bool(is_revealed) and any(self._may_be_known(use.operation) for use in old.uses)

    def _may_be_known(self, op: Operation) -> bool:
        """Whether anything may have been worked out from the operands of `op`."""
        return bool(op.regions) or not op.results or any(y in self._known for y in op.results)

    def forget(self, op: Operation) -> None:
        for result in op.results:
            self._known.pop(result, None)

    def _learn(self, value: SSAValue) -> list[SSAValue]:
        """Record the facts of `value`, or return the operands whose facts must come first."""
        known = self._known
        if isinstance(value, BlockArgument):
            func = value.block.parent_op()
            if isinstance(func, FuncOp) and value.block is func.body.first_block:
                for argument, port in zip(func.args, input_ports(func)):
                    known[argument] = with_named_dims(tensor_of(argument), port)
            elif isinstance(func, LoopOp):
                if missing := [each for each in inputs_of(func) if each not in known]:
                    return missing
                self._learn_arguments(func)
            known.setdefault(value, tensor_of(value))
            return []
        declared = local_tensor(value)
        op = value.op if isinstance(value, OpResult) else None
        is_settled = declared.static_shape is not None and not may_have_elements(op, declared)
        if is_settled or not isinstance(op, TypedOp | DependOp | RegionOp):
            known[value] = declared
            return []
        if missing := [each for each in inputs_of(op) if each not in known]:
            return missing
        for result, tensor in zip(op.results, self._infer(op)):
            known.setdefault(result, tensor)
        return []

    def _learn_arguments(self, loop: LoopOp) -> None:
        """Assume that the carried values keep their first shapes, and give up each dimension that
        the body may change, until the rest holds by induction."""
        known, carried = self._known, loop.carried[1:]
        number, cond = loop.body.block.args[:2]
        known[number], known[cond] = tensor_of(number), tensor_of(cond)
        if known[cond].size == 1:  # The body runs only while it is true.
            known[cond] = known[cond]._replace(elements=(1,))
        assumed = [
            _meet(known[first]._replace(elements=None), tensor_of(argument))
            for first, argument, _ in carried
        ]
        varying: set[Dim] = set()
        count = len(known)
        while True:
            known.update(zip((each.argument for each in carried), assumed))
            wider = [
                widened(old, self(following), tensor_of(argument), varying)
                for old, (_, argument, following) in zip(assumed, carried)
            ]
            if all(a.shape == b.shape for a, b in zip(wider, assumed)):
                return
            assumed = wider
            while len(known) > count:  # All that was learnt since rests on the old assumption.
                known.popitem()

    def _infer(self, op: TypedOp | DependOp | RegionOp) -> list[Tensor]:
        if isinstance(op, RegionOp):
            return list(map(_meet, op.infer_from(self), map(tensor_of, op.results)))
        inputs = [self._known[operand] for operand in op.operands]
        if not all(map(_is_fully_known, inputs)):
            return _apply_rule(op, inputs)
        key = type(op), *op.properties.items(), *inputs, *map(type_key, op.results)
        if (results := self._arithmetic.get(key)) is None:
            results = _apply_rule(op, inputs)
            if op.is_pure and all(map(_is_fully_known, results)):
                self._arithmetic[key] = results
        return results

    def sharpen(self, op: TypedOp | DependOp | RegionOp) -> None:
        """Give `op` the most exact result types that are known."""
        tensors = [self(result) for result in op.results]
        types = [op.x.type] if isinstance(op, DependOp) else [tensor.type for tensor in tensors]
        if any(new is not old and new != old for new, old in zip(types, op.result_types)):
            self.forget(op)
            op.retype(types)
            self._known.update(zip(op.results, tensors))

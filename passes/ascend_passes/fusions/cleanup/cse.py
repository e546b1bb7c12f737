"""Ops that an op above has computed already."""

import zlib
from collections.abc import Hashable, Sequence

from xdsl.ir import Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.ir.constants import WeightAttr, source_of
from ascend_dialect.ir.names import GE_NODE
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ir.weights import WeightError, chunks
from ascend_dialect.ops.traits import Quantizes, trait_of
from ascend_passes.engine.builder import Builder, require
from ascend_passes.engine.fusion import Fusion, Stage

_CONVERSIONS = (ops.CastOp, ops.TransDataOp, ops.Transposition, ops.ViewOp)
_SAMPLE = 256


def _attributes(op: Operation) -> Hashable:
    return frozenset(item for item in op.attributes.items() if item[0] != GE_NODE)


def _key(op: Operation) -> Hashable:
    properties = frozenset(op.properties.items())
    return type(op), tuple(op.operands), op.result_types, properties, _attributes(op)


class _TwinFusion(Fusion):
    stage = Stage.CLEAN
    exact = True
    finds_twins = True

    def merge(self, op: ops.AscendOp, build: Builder) -> Sequence[SSAValue] | None:
        # The whole key is slow to hash, so it is made only for ops that share their operands.
        if not op.results or not (first := build.sweep.twin((type(op), *op.operands), op)):
            return None
        build.sweep.twin(_key(first), first)
        if not (twin := build.sweep.twin(_key(op), op)):
            return None
        if not all(a.is_structurally_equivalent(b) for a, b in zip(op.regions, twin.regions)):
            return None
        require(op.is_pure, "the op may be random, or have effects")
        quantizes = trait_of(op, Quantizes)
        require(not (quantizes and quantizes.is_marker), "quantisation stays visible")
        return list(twin.results)


class EqualConversions(_TwinFusion):
    """equal casts, trans_datas, transposes or reshapes of one value -> the first of them"""

    name = "TransOpBreadthFusionPass"
    root = _CONVERSIONS

    def rewrite(self, op: ops.AscendOp, build: Builder) -> Sequence[SSAValue] | None:
        return self.merge(op, build)


class CommonSubexpressions(_TwinFusion):
    """other equal ops on equal operands -> the first of them [not random, no effects]"""

    name = "CommonSubexpressionEliminationPass"
    root = (ops.TypedOp, ops.OpaqueOp, ops.DependOp, ops.RegionOp)

    def rewrite(self, op: ops.AscendOp, build: Builder) -> Sequence[SSAValue] | None:
        return None if isinstance(op, _CONVERSIONS) else self.merge(op, build)


def _fingerprint(op: ops.ConstOp) -> Hashable:
    """Equal for equal contents. Of a weight it reads three samples, once."""
    value = op.value
    if not isinstance(value, WeightAttr):
        source = source_of(value)
        return bytes(source.read(0, source.size))
    if "_fingerprint" not in vars(value):
        try:
            source = op.source()
            size = source.size
            starts = (0, size // 2, max(size - _SAMPLE, 0))
            samples = (source.read(start, min(start + _SAMPLE, size)) for start in starts)
            vars(value)["_fingerprint"] = tuple(map(zlib.crc32, samples))
        except WeightError:
            return value
    return vars(value)["_fingerprint"]


def _have_equal_bytes(a: ops.ConstOp, b: ops.ConstOp) -> bool:
    if not isinstance(a.value, WeightAttr) or a.value == b.value:
        return True
    return all(bytes(x) == bytes(y) for x, y in zip(chunks(a.source()), chunks(b.source())))


class EqualConstants(_TwinFusion):
    """constants with equal types and bits -> the first of them"""

    name = "ConstantFuseSamePass"
    root = ops.ConstOp

    def rewrite(self, op: ops.ConstOp, build: Builder) -> SSAValue | None:
        key = tensor_of(op.y), _fingerprint(op), _attributes(op)
        twin = build.sweep.twin(key, op)
        return twin.y if isinstance(twin, ops.ConstOp) and _have_equal_bytes(twin, op) else None

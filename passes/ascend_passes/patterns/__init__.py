"""The language in which a Rule states what it matches. docs/writing-a-fusion.md describes it."""

from ascend_passes.patterns import arithmetic as arithmetic
from ascend_passes.patterns.chain import Chain
from ascend_passes.patterns.choices import OneOf, Optional
from ascend_passes.patterns.formula import Formula, clip, erf, mean, sigmoid, sqrt, tanh
from ascend_passes.patterns.language import Constant, Number, Pattern, Property, Value
from ascend_passes.patterns.match import Match
from ascend_passes.patterns.op import Op
from ascend_passes.patterns.opaque_op import Opaque

__all__ = [
    "Chain",
    "Constant",
    "Formula",
    "Match",
    "Number",
    "OneOf",
    "Op",
    "Opaque",
    "Optional",
    "Pattern",
    "Property",
    "Value",
    "clip",
    "erf",
    "mean",
    "sigmoid",
    "sqrt",
    "tanh",
]

"""The cast rule against numpy, for every triple of dtypes, on their edge values."""

from functools import cache
from itertools import product

import numpy as np
import pytest

from ascend_dialect import GraphBuilder, ops
from ascend_dialect.dtypes import BF16, BOOL, DTYPES, F16, F32, F64, I8, I32, UI8
from ascend_dialect.ir.graph import main_function
from ascend_dialect.reference.arithmetic import cast
from ascend_passes import fuse
from ascend_passes.fusions.conversions.lossless import can_skip
from ascend_tools.numerics import run
from ascend_tools.numerics.samples import edge_values

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@cache
def values_of(dtype):
    """Every value of a type of one byte. Otherwise the edges, and ties that could round twice."""
    if dtype.size == 1 and dtype is not BOOL:
        return np.arange(256, dtype=np.uint8).view(dtype.numpy)
    digits = [each.digits for each in DTYPES if each.is_float and each.digits < 53]
    ties = [(2**a + 1) * 2**b + 1 for a in digits for b in (1, 9, 14, 28)]
    if dtype.is_float:
        ties = [tie / 2 ** (tie.bit_length() - 1) for tie in ties]
    ties = [tie for tie in ties if tie <= dtype.max]
    return np.concatenate([edge_values(dtype), np.array(ties).astype(dtype.numpy)])


def through(x, *dtypes):
    """numpy's result, and where it has one: a float outside an integer's range has none."""
    is_defined = np.ones(x.shape, bool)
    for dtype in dtypes:
        if dtype.is_int and x.dtype.kind not in "biu":
            whole = np.trunc(x.astype(np.float64))
            is_defined &= (dtype.min <= whole) & (whole < dtype.max + 1)
        # ml_dtypes has no casts among its own types. f32 holds each of them.
        x = (x if x.dtype.isbuiltin == 1 else x.astype(np.float32)).astype(dtype.numpy)
    return x, is_defined


def differences(a, b):
    bits = f"u{a.itemsize}"
    return (a.view(bits) != b.view(bits)) & ~(np.isnan(a) & np.isnan(b))


def test_the_cast_kernel_is_numpys():
    for source, to in product(DTYPES, repeat=2):
        expected, is_defined = through(values_of(source), to)
        assert not (differences(cast(values_of(source), to), expected) & is_defined).any()


def test_a_cast_that_may_be_skipped_changes_no_bit():
    skipped = [triple for triple in product(DTYPES, repeat=3) if can_skip(*triple)]
    for source, middle, to in skipped:
        long, is_defined = through(values_of(source), middle, to)
        short, is_still_defined = through(values_of(source), to)
        wrong = is_defined & (differences(long, short) | ~is_still_defined)
        assert not wrong.any(), (source, middle, to, values_of(source)[wrong])
    assert len(skipped) > 1000


def fused_chains(source, **options):
    """A graph with each chain of two casts from `source`, and how many casts each keeps."""
    graph = GraphBuilder()
    x = graph.input("x", source, values_of(source).shape)
    results = {
        f"{middle} {to}": graph(ops.CastOp(graph(ops.CastOp(x, to=middle)), to=to))
        for middle, to in product(DTYPES, repeat=2)
    }
    module = graph.finish(**results)
    fuse(module, "950", only=["TransOpWithoutReshapeFusionPass"], **options)

    def length(y):
        return 1 + length(y.owner.x) if isinstance(y.owner, ops.CastOp) else 0

    returned = main_function(module).body.block.last_op.operands
    return module, dict(zip(product(DTYPES, repeat=2), map(length, returned)))


@pytest.mark.parametrize("source", DTYPES, ids=str)
def test_every_fused_chain_gives_what_numpy_does(source):
    module, lengths = fused_chains(source)
    results = run(module, {"x": values_of(source)})
    for (middle, to), length in lengths.items():
        expected, is_defined = through(values_of(source), middle, to)
        assert not (differences(results[f"{middle} {to}"], expected) & is_defined).any()
        if to is source:  # A round trip goes exactly if it gives each value back.
            changes = (differences(values_of(source), expected) | ~is_defined).any()
            assert length == 2 if changes else length == 0 or not middle.holds(source)


def test_lossy_casts_add_only_narrower_floats_between_floats():
    for triple in product(DTYPES, repeat=3):
        source, middle, _ = triple
        is_narrowing = all(each.is_float for each in triple) and middle.size < source.size
        assert can_skip(*triple, allow_lossy=True) == (can_skip(*triple) or is_narrowing)


@pytest.mark.parametrize(
    ("triple", "goes"),
    [
        ((F16, F32, F16), True),
        ((I8, I32, I8), True),
        ((I8, F16, I32), True),
        ((F32, F16, F32), False),
        ((F16, BF16, F16), False),
        ((I32, I8, I32), False),
        ((I8, UI8, I32), False),
        ((I32, F64, I8), False),
        ((F32, BOOL, F32), False),
        ((F64, F32, F16), False),
    ],
    ids=str,
)
def test_well_known_triples(triple, goes):
    assert can_skip(*triple) == goes

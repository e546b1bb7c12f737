"""The kernels that quantise to f8 saturate, where a plain cast gives NaN or infinity."""

import numpy as np
import pytest

from ascend_dialect import GraphBuilder, ops
from ascend_dialect.dtypes import F8E4M3FN, F8E5M2, F32
from ascend_dialect.ir.graph import main_function
from ascend_dialect.reference.execute import execute


@pytest.mark.parametrize("dtype, largest", [(F8E4M3FN, 448), (F8E5M2, 57344)])
def test_a_value_beyond_f8_becomes_its_largest(dtype, largest):
    build = GraphBuilder()
    scale = build.const(np.ones(1, "float32"))
    module = build.finish(y=build(ops.AscendQuantV2Op(build.input("x", F32, [3]), scale, to=dtype)))
    (y,) = execute(main_function(module), [np.array([1e6, -1e6, 1.5], "float32")])
    assert y.astype("float32").tolist() == [largest, -largest, 1.5]

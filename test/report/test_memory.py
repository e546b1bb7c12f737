"""The bytes that all ops read and write."""

import pytest

from ascend_tools import mlir
from ascend_tools.report.memory import traffic_of


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("ascend.add %x, %w : tensor<100x8xf32>", 3200 + 32 + 3200),
        ("ascend.mul %x, %x : tensor<100x8xf32>", 3200 + 3200),
        ("ascend.cast %x : tensor<100x8xf16>", 3200 + 1600),
        ("ascend.gather_v2 %x, %ids, %zero : tensor<2x8xf32>", 64 + 16 + 8 + 64),
        ("ascend.unsqueeze %x {axes = [0]} : tensor<1x100x8xf32>", 0),
        ("ascend.shape %x : tensor<2xi64>", 0),
        ("ascend.neg %w : tensor<8xf32>", 0),
    ],
)
def test_what_an_op_counts(line, expected):
    module = mlir.parse(f"""func.func @main(%x: tensor<100x8xf32>, %ids: tensor<2xi64>) {{
      %w = ascend.const dense<1.0> : tensor<8xf32>
      %zero = ascend.const dense<0> : tensor<i64>
      %y = {line}
      return
    }}""")
    assert traffic_of(module) == (expected, False)

"""The pipeline leaves the ops of other dialects alone, used or not."""

from ascend_passes import fuse
from ascend_tools import mlir


def test_unused_ops_of_other_dialects_stay():
    module = mlir.parse("""
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %unused = arith.addf %x, %x : tensor<4xf32>
  %read = arith.mulf %x, %x : tensor<4xf32>
  %dead = ascend.relu %read : tensor<4xf32>
  return %x : tensor<4xf32>
}""")
    fuse(module, "910b")
    assert [op.name for op in module.walk()][2:] == ["arith.addf", "arith.mulf", "func.return"]

// Three lowerings do nothing below GE 9.1.0.

// DEFINE: %{fuse} = ascend-opt %s --only-fusions=PermuteFusionPass,GlobalavgpoolPass,ReduceMeanWithCastFusionPass
// RUN: %{fuse} --fusion-pipeline=910b --ge-version=9.0.9 | filecheck %s --check-prefix=OLD
// RUN: %{fuse} --fusion-pipeline=950 --ge-version=8.5 | filecheck %s --check-prefix=OLD
// RUN: %{fuse} --fusion-pipeline=910b --ge-version=9.1.0 | filecheck %s --check-prefix=NEW
// RUN: %{fuse} --fusion-pipeline=910b --ge-version=10.0.0 | filecheck %s --check-prefix=NEW

// OLD: ascend.permute
// OLD-NEXT: ascend.global_average_pool
// OLD-NEXT: ascend.const
// OLD-NEXT: ascend.reduce_mean_with_cast
// NEW: ascend.transpose_d
// NEW-NEXT: ascend.const
// NEW-NEXT: ascend.reduce_mean %
// NEW-NEXT: ascend.const
// NEW-NEXT: ascend.cast
// NEW-NEXT: ascend.reduce_mean %
func.func @main(%x: tensor<2x3x4xf16>) -> tensor<2x1xf32> {
  %0 = ascend.permute %x {perm = [0, 2, 1]} : tensor<2x4x3xf16>
  %1 = ascend.global_average_pool %0 : tensor<2x4x1xf16>
  %axes = ascend.const dense<[1]> : tensor<1xi64>
  %2 = ascend.reduce_mean_with_cast %1, %axes {dtype = f32} : tensor<2x1xf32>
  func.return %2 : tensor<2x1xf32>
}

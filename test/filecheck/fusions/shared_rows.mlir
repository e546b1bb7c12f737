// ONNX has one node for a product with a bias only on matrices.

// DEFINE: %{fuse} = ascend-opt %s --only-fusions=SharedRowsMatMulPass
// RUN: %{fuse} --fusion-pipeline=910b --check-numerics --strict -t onnx -o %t.onnx
// RUN: ascend-opt %t.onnx | filecheck %s
// RUN: %{fuse} --fusion-pipeline=910b | filecheck %s --check-prefix=TEXT

// CHECK-COUNT-2: ascend.mat_mul_v2
// CHECK-NOT: ascend.mat_mul_v2
// CHECK-COUNT-2: ascend.batch_mat_mul_v2
// TEXT-NOT: ascend.mat_mul_v2
func.func @main(%x: tensor<2x3x4xf32>, %z: tensor<2x3x4xf32>, %w: tensor<4x4xf32>, %v: tensor<4x4xf32>, %b: tensor<4xf32>) -> (tensor<2x3x2x2xf32>, tensor<2x3x2x2xf32>, tensor<2x3x2x2xf32>, tensor<2x3x2x2xf32>) {
  %heads = ascend.const dense<[2, 3, 2, 2]> : tensor<4xi64>
  %copies = ascend.const dense<[0, 0, 2, 2]> : tensor<4xi64>
  %bare = ascend.batch_mat_mul_v2 %x, %w : tensor<2x3x4xf32>
  %0 = ascend.add %b, %bare : tensor<2x3x4xf32>
  %q = ascend.reshape %0, %heads : tensor<2x3x2x2xf32>
  %1 = ascend.batch_mat_mul_v2 %x, %v, %b {adj_x2 = true} : tensor<2x3x4xf32>
  %k = ascend.reshape %1, %heads : tensor<2x3x2x2xf32>
  %2 = ascend.batch_mat_mul_v2 %x, %v, %b : tensor<2x3x4xf32>
  %copied = ascend.reshape %2, %copies : tensor<2x3x2x2xf32>
  %3 = ascend.batch_mat_mul_v2 %z, %w, %b : tensor<2x3x4xf32>
  %alone = ascend.reshape %3, %heads : tensor<2x3x2x2xf32>
  func.return %q, %k, %copied, %alone : tensor<2x3x2x2xf32>, tensor<2x3x2x2xf32>, tensor<2x3x2x2xf32>, tensor<2x3x2x2xf32>
}

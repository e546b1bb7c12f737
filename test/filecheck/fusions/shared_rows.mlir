// ONNX has one node for a product with a bias only on matrices.

// DEFINE: %{fuse} = ascend-opt %s --only-fusions=SharedRowsMatMulPass
// RUN: %{fuse} --fusion-pipeline=910b --check-numerics --strict -t onnx -o %t.onnx
// RUN: ascend-opt %t.onnx | filecheck %s
// RUN: %{fuse} --fusion-pipeline=910b | filecheck %s --check-prefix=TEXT

// Two siblings and a chain of three change. A reshape that copies sizes, and a lone product, stay.
// So do two siblings of which one is the other's bias.
// CHECK-COUNT-5: ascend.mat_mul_v2
// CHECK-NOT: ascend.mat_mul_v2
// CHECK-COUNT-4: ascend.batch_mat_mul_v2
// TEXT-NOT: ascend.mat_mul_v2
func.func @main(%x: tensor<2x3x2xf32>, %u: tensor<2x3x2xf32>, %z: tensor<2x3x2xf32>, %b: tensor<2xf32>, %row: tensor<1x1x2xf32>) -> (tensor<6x2x1xf32>, tensor<6x2x1xf32>, tensor<2x3x2xf32>, tensor<2x3x2x1xf32>, tensor<6x2x1xf32>, tensor<2xf32>) {
  %w = ascend.const dense<[[1.0, 2.0], [-3.0, 4.0]]> : tensor<2x2xf32>
  %heads = ascend.const dense<[6, 2, 1]> : tensor<3xi64>
  %copies = ascend.const dense<[0, 0, 2, 1]> : tensor<4xi64>
  %bare = ascend.batch_mat_mul_v2 %x, %w : tensor<2x3x2xf32>
  %0 = ascend.add %b, %bare : tensor<2x3x2xf32>
  %q = ascend.reshape %0, %heads : tensor<6x2x1xf32>
  %1 = ascend.batch_mat_mul_v2 %x, %w, %b {adj_x2 = true} : tensor<2x3x2xf32>
  %k = ascend.reshape %1, %heads : tensor<6x2x1xf32>
  %first = ascend.batch_mat_mul_v2 %u, %w, %b : tensor<2x3x2xf32>
  %active = ascend.relu %first : tensor<2x3x2xf32>
  %second = ascend.batch_mat_mul_v2 %active, %w, %b : tensor<2x3x2xf32>
  %third = ascend.batch_mat_mul_v2 %second, %w, %b : tensor<2x3x2xf32>
  %2 = ascend.batch_mat_mul_v2 %x, %w, %b : tensor<2x3x2xf32>
  %copied = ascend.reshape %2, %copies : tensor<2x3x2x1xf32>
  %3 = ascend.batch_mat_mul_v2 %z, %w, %b : tensor<2x3x2xf32>
  %alone = ascend.reshape %3, %heads : tensor<6x2x1xf32>
  %flat = ascend.const dense<[2]> : tensor<1xi64>
  %4 = ascend.batch_mat_mul_v2 %row, %w, %b : tensor<1x1x2xf32>
  %bias = ascend.reshape %4, %flat : tensor<2xf32>
  %5 = ascend.batch_mat_mul_v2 %row, %w, %bias : tensor<1x1x2xf32>
  %biased = ascend.reshape %5, %flat : tensor<2xf32>
  func.return %q, %k, %third, %copied, %alone, %biased : tensor<6x2x1xf32>, tensor<6x2x1xf32>, tensor<2x3x2xf32>, tensor<2x3x2x1xf32>, tensor<6x2x1xf32>, tensor<2xf32>
}

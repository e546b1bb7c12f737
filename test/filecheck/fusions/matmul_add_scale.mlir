// RUN: ascend-opt %s --fusion-pipeline=910b --only-fusions=MatMulAddScaleFusionPass --check-numerics --strict | filecheck %s

// CHECK-DAG: ascend.const dense<{{\[\[}}5.000000e-01, 4.000000e+00], [1.500000e+00, 8.000000e+00]]>
// CHECK-DAG: ascend.const dense<[2.500000e+00, 1.200000e+01]>
// CHECK: %y = ascend.add
// CHECK: %by_row = ascend.mul
// CHECK: %shared = ascend.mul
func.func @main(%x: tensor<1x2x2xf32>) -> (tensor<1x2x2xf32>, tensor<1x2x2xf32>, tensor<1x2x2xf32>, tensor<1x2x2xf32>) {
  %w = ascend.const dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %b = ascend.const dense<[5.0, 6.0]> : tensor<2xf32>
  %columns = ascend.const dense<[0.5, 2.0]> : tensor<2xf32>
  %rows = ascend.const dense<[[0.5], [2.0]]> : tensor<2x1xf32>
  %0 = ascend.batch_mat_mul_v2 %x, %w : tensor<1x2x2xf32>
  %1 = ascend.add %0, %b : tensor<1x2x2xf32>
  %y = ascend.mul %1, %columns : tensor<1x2x2xf32>
  %2 = ascend.batch_mat_mul_v2 %x, %w : tensor<1x2x2xf32>
  %3 = ascend.add %2, %b : tensor<1x2x2xf32>
  %by_row = ascend.mul %3, %rows : tensor<1x2x2xf32>
  %4 = ascend.batch_mat_mul_v2 %x, %w : tensor<1x2x2xf32>
  %sum = ascend.add %4, %b : tensor<1x2x2xf32>
  %shared = ascend.mul %sum, %columns : tensor<1x2x2xf32>
  func.return %y, %by_row, %shared, %sum : tensor<1x2x2xf32>, tensor<1x2x2xf32>, tensor<1x2x2xf32>, tensor<1x2x2xf32>
}

// RUN: ascend-opt %s --only-fusions=ReshapeTransposeMergePass --fusion-pipeline=910b | filecheck %s

// CHECK-LABEL: @keys
// CHECK-NEXT: ascend.transpose_d %x {perm = [0, 1, 3, 2]} : tensor<?x2x4x3xf32>
// CHECK-NEXT: return
func.func @keys(%x: tensor<?x2x3x4xf32>) -> tensor<?x2x4x3xf32> {
  %flat = ascend.const dense<[-1, 3, 4]> : tensor<3xi64>
  %heads = ascend.const dense<[-1, 2, 4, 3]> : tensor<4xi64>
  %a = ascend.reshape %x, %flat : tensor<?x3x4xf32>
  %b = ascend.transpose_d %a {perm = [0, 2, 1]} : tensor<?x4x3xf32>
  %y = ascend.reshape %b, %heads : tensor<?x2x4x3xf32>
  func.return %y : tensor<?x2x4x3xf32>
}

// The last reshape cuts the matrices otherwise.
// CHECK-LABEL: @other_rows
// CHECK: ascend.reshape
// CHECK-NEXT: ascend.transpose_d
// CHECK-NEXT: ascend.reshape
func.func @other_rows(%x: tensor<?x2x3x4xf32>) -> tensor<?x2x3x4xf32> {
  %flat = ascend.const dense<[-1, 3, 4]> : tensor<3xi64>
  %heads = ascend.const dense<[-1, 2, 3, 4]> : tensor<4xi64>
  %a = ascend.reshape %x, %flat : tensor<?x3x4xf32>
  %b = ascend.transpose_d %a {perm = [0, 2, 1]} : tensor<?x4x3xf32>
  %y = ascend.reshape %b, %heads : tensor<?x2x3x4xf32>
  func.return %y : tensor<?x2x3x4xf32>
}

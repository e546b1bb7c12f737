// The pass of weight_quant_matmul.mlir has another name on the targets without FixPipe.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=WeightQuantBatchMatmulV2TransposeNZFusionPass
// RUN: %{fuse} --fusion-pipeline=310p 2> %t | filecheck %s --check-prefixes=CHECK,OTHER
// RUN: filecheck %s --check-prefixes=WHY-OTHER < %t
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s --check-prefixes=CHECK,FIXPIPE

// CHECK-LABEL: @flags_that_are_set(
// OTHER-NEXT: %y = ascend.weight_quant_batch_matmul_v2 %x, %w, %s, %s : tensor<4x3xf16>
// OTHER-NEXT: func.return %y : tensor<4x3xf16>
// FIXPIPE-NEXT: %r = ascend.transpose_d
// FIXPIPE-NEXT: %t = ascend.transpose_d
// FIXPIPE-NEXT: %shape = ascend.const
// FIXPIPE-NEXT: %u = ascend.reshape
// FIXPIPE-NEXT: %y = ascend.weight_quant_batch_matmul_v2
// FIXPIPE-NEXT: func.return
func.func @flags_that_are_set(%x: tensor<4x8xf16>, %w: tensor<8x3xi8>, %s: tensor<1x3xf16>) -> tensor<4x3xf16> {
  %r = ascend.transpose_d %x {perm = [1, 0]} : tensor<8x4xf16>
  %t = ascend.transpose_d %w {perm = [1, 0]} : tensor<3x8xi8>
  %shape = ascend.const dense<[3, 1]> : tensor<2xi64>
  %u = ascend.reshape %s, %shape : tensor<3x1xf16>
  %y = ascend.weight_quant_batch_matmul_v2 %r, %t, %u, %u {transpose_x = true, transpose_weight = true} : tensor<4x3xf16>
  func.return %y : tensor<4x3xf16>
}

// -----

// CHECK-LABEL: @batch(
// CHECK-NEXT: %t = ascend.transpose_d
// CHECK-NEXT: %y = ascend.weight_quant_batch_matmul_v2
// CHECK-NEXT: func.return
// WHY-OTHER: declined: an operand is not a matrix
func.func @batch(%x: tensor<2x4x8xf16>, %w: tensor<3x8xi8>, %s: tensor<3xf16>) -> tensor<2x4x3xf16> {
  %t = ascend.transpose_d %w {perm = [1, 0]} : tensor<8x3xi8>
  %y = ascend.weight_quant_batch_matmul_v2 %x, %t, %s : tensor<2x4x3xf16>
  func.return %y : tensor<2x4x3xf16>
}

// Transposes become flags of WeightQuantBatchMatmulV2.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=WeightQuantBatchMatmulV2TransposeFusionPass
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s --check-prefixes=CHECK,FIXPIPE
// RUN: filecheck %s --check-prefixes=WHY-FIXPIPE < %t
// RUN: %{fuse} --fusion-pipeline=310p 2> %t | filecheck %s --check-prefixes=CHECK,OTHER

// CHECK-LABEL: @x(
// FIXPIPE-NEXT: %y = ascend.weight_quant_batch_matmul_v2 %x, %w, %s {transpose_x = true} : tensor<?x3xf16>
// FIXPIPE-NEXT: func.return %y : tensor<?x3xf16>
// OTHER-NEXT: %t = ascend.transpose_d
// OTHER-NEXT: %y = ascend.weight_quant_batch_matmul_v2
// OTHER-NEXT: func.return
func.func @x(%x: tensor<8x?xf16>, %w: tensor<8x3xi8>, %s: tensor<3xf16>) -> tensor<?x3xf16> {
  %t = ascend.transpose_d %x {perm = [1, 0]} : tensor<?x8xf16>
  %y = ascend.weight_quant_batch_matmul_v2 %t, %w, %s : tensor<?x3xf16>
  func.return %y : tensor<?x3xf16>
}

// -----

// CHECK-LABEL: @weight_in_groups(
// FIXPIPE-NEXT: %y = ascend.weight_quant_batch_matmul_v2 %x, %w, %s, %o, none, none, %c {transpose_weight = true, antiquant_group_size = 32} : tensor<4x3xbf16>
// FIXPIPE-NEXT: func.return %y : tensor<4x3xbf16>
// OTHER-NEXT: %t = ascend.transpose_d
// OTHER-NEXT: %u = ascend.transpose_d
// OTHER-NEXT: %v = ascend.transpose_d
// OTHER-NEXT: %y = ascend.weight_quant_batch_matmul_v2
// OTHER-NEXT: func.return
func.func @weight_in_groups(%x: tensor<4x40xbf16>, %w: tensor<3x40xi8>, %s: tensor<3x2xbf16>, %o: tensor<3x2xbf16>, %c: tensor<3xf32>) -> tensor<4x3xbf16> {
  %t = ascend.transpose_d %w {perm = [1, 0]} : tensor<40x3xi8>
  %u = ascend.transpose_d %s {perm = [1, 0]} : tensor<2x3xbf16>
  %v = ascend.transpose_d %o {perm = [1, 0]} : tensor<2x3xbf16>
  %y = ascend.weight_quant_batch_matmul_v2 %x, %t, %u, %v, none, none, %c {antiquant_group_size = 32} : tensor<4x3xbf16>
  func.return %y : tensor<4x3xbf16>
}

// -----

// CHECK-LABEL: @flags_that_are_set(
// FIXPIPE-NEXT: %y = ascend.weight_quant_batch_matmul_v2 %x, %w, %s, %s : tensor<4x3xf16>
// FIXPIPE-NEXT: func.return %y : tensor<4x3xf16>
// OTHER-NEXT: %r = ascend.transpose_d
// OTHER-NEXT: %t = ascend.transpose_d
// OTHER-NEXT: %shape = ascend.const
// OTHER-NEXT: %u = ascend.reshape
// OTHER-NEXT: %y = ascend.weight_quant_batch_matmul_v2
// OTHER-NEXT: func.return
func.func @flags_that_are_set(%x: tensor<4x8xf16>, %w: tensor<8x3xi8>, %s: tensor<1x3xf16>) -> tensor<4x3xf16> {
  %r = ascend.transpose_d %x {perm = [1, 0]} : tensor<8x4xf16>
  %t = ascend.transpose_d %w {perm = [1, 0]} : tensor<3x8xi8>
  %shape = ascend.const dense<[3, 1]> : tensor<2xi64>
  %u = ascend.reshape %s, %shape : tensor<3x1xf16>
  %y = ascend.weight_quant_batch_matmul_v2 %r, %t, %u, %u {transpose_x = true, transpose_weight = true} : tensor<4x3xf16>
  func.return %y : tensor<4x3xf16>
}

// -----

// CHECK-LABEL: @packed_to_i8(
// FIXPIPE-NEXT: %y = ascend.weight_quant_batch_matmul_v2 %x, %w, %s, none, %q, %q {transpose_weight = true} : tensor<4x3xi8>
// FIXPIPE-NEXT: func.return %y : tensor<4x3xi8>
// OTHER-NEXT: %t = ascend.transpose_d
// OTHER-NEXT: %y = ascend.weight_quant_batch_matmul_v2
// OTHER-NEXT: func.return
func.func @packed_to_i8(%x: tensor<4x16xf16>, %w: tensor<3x2xi32>, %s: tensor<1xf16>, %q: tensor<1x3xf32>) -> tensor<4x3xi8> {
  %t = ascend.transpose_d %w {perm = [1, 0]} : tensor<2x3xi32>
  %y = ascend.weight_quant_batch_matmul_v2 %x, %t, %s, none, %q, %q : tensor<4x3xi8>
  func.return %y : tensor<4x3xi8>
}

// -----

// CHECK-LABEL: @shared_transpose(
// FIXPIPE-NEXT: %t = ascend.transpose_d %w {perm = [1, 0]} : tensor<8x3xi8>
// FIXPIPE-NEXT: %y = ascend.weight_quant_batch_matmul_v2 %x, %w, %s {transpose_weight = true} : tensor<4x3xf16>
// FIXPIPE-NEXT: func.return %y, %t : tensor<4x3xf16>, tensor<8x3xi8>
// OTHER-NEXT: %t = ascend.transpose_d
// OTHER-NEXT: %y = ascend.weight_quant_batch_matmul_v2
// OTHER-NEXT: func.return
func.func @shared_transpose(%x: tensor<4x8xf16>, %w: tensor<3x8xi8>, %s: tensor<3xf16>) -> (tensor<4x3xf16>, tensor<8x3xi8>) {
  %t = ascend.transpose_d %w {perm = [1, 0]} : tensor<8x3xi8>
  %y = ascend.weight_quant_batch_matmul_v2 %x, %t, %s : tensor<4x3xf16>
  func.return %y, %t : tensor<4x3xf16>, tensor<8x3xi8>
}

// -----

// CHECK-LABEL: @other_reshape(
// CHECK-NEXT: %t = ascend.transpose_d
// CHECK-NEXT: %shape = ascend.const
// CHECK-NEXT: %u = ascend.reshape
// CHECK-NEXT: %y = ascend.weight_quant_batch_matmul_v2
// CHECK-NEXT: func.return
// WHY-FIXPIPE: declined: a scale's reshape is no transpose
func.func @other_reshape(%x: tensor<4x64xf16>, %w: tensor<3x64xi8>, %s: tensor<3x2xf16>) -> tensor<4x3xf16> {
  %t = ascend.transpose_d %w {perm = [1, 0]} : tensor<64x3xi8>
  %shape = ascend.const dense<[2, 3]> : tensor<2xi64>
  %u = ascend.reshape %s, %shape : tensor<2x3xf16>
  %y = ascend.weight_quant_batch_matmul_v2 %x, %t, %u {antiquant_group_size = 32} : tensor<4x3xf16>
  func.return %y : tensor<4x3xf16>
}

// -----

// CHECK-LABEL: @batch(
// CHECK-NEXT: %t = ascend.transpose_d
// CHECK-NEXT: %y = ascend.weight_quant_batch_matmul_v2
// CHECK-NEXT: func.return
// WHY-FIXPIPE: declined: an operand is not a matrix
func.func @batch(%x: tensor<2x4x8xf16>, %w: tensor<3x8xi8>, %s: tensor<3xf16>) -> tensor<2x4x3xf16> {
  %t = ascend.transpose_d %w {perm = [1, 0]} : tensor<8x3xi8>
  %y = ascend.weight_quant_batch_matmul_v2 %x, %t, %s : tensor<2x4x3xf16>
  func.return %y : tensor<2x4x3xf16>
}

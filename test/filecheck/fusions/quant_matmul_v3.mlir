// Transposes become flags of QuantBatchMatmulV3.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=QuantBatchMatmulV3TransposeFusionPass
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s --check-prefixes=CHECK,ON-950
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s --check-prefixes=CHECK,NOT-950
// RUN: filecheck %s --check-prefixes=WHY-NOT-950 < %t

// CHECK-LABEL: @first_dynamic(
// CHECK-NEXT: %s = ascend.const dense<[71056945610752, 140325142069248, 70369745567744]> : tensor<3xui64>
// CHECK-NEXT: %y = ascend.quant_batch_matmul_v3 %a, %b, %s {transpose_x1 = true} : tensor<?x3xi8>
// CHECK-NEXT: func.return %y : tensor<?x3xi8>
func.func @first_dynamic(%a: tensor<16x?xi8>, %b: tensor<16x3xi8>) -> tensor<?x3xi8> {
  %s = ascend.const dense<[71056945610752, 140325142069248, 70369745567744]> : tensor<3xui64>
  %t = ascend.transpose_d %a {perm = [1, 0]} : tensor<?x16xi8>
  %y = ascend.quant_batch_matmul_v3 %t, %b, %s : tensor<?x3xi8>
  func.return %y : tensor<?x3xi8>
}

// -----

// CHECK-LABEL: @both_and_a_flag(
// CHECK-NEXT: %y = ascend.quant_batch_matmul_v3 %a, %b, %s, none, %c, %rows {transpose_x2 = true} : tensor<2x4x3xf32>
// CHECK-NEXT: func.return %y : tensor<2x4x3xf32>
func.func @both_and_a_flag(%a: tensor<2x4x16xi8>, %b: tensor<3x16xi8>, %s: tensor<3xf32>, %c: tensor<3xf32>, %rows: tensor<4xf32>) -> tensor<2x4x3xf32> {
  %t = ascend.transpose_d %a {perm = [0, 2, 1]} : tensor<2x16x4xi8>
  %u = ascend.transpose_d %b {perm = [1, 0]} : tensor<16x3xi8>
  %y = ascend.quant_batch_matmul_v3 %t, %u, %s, none, %c, %rows {transpose_x1 = true} : tensor<2x4x3xf32>
  func.return %y : tensor<2x4x3xf32>
}

// -----

// CHECK-LABEL: @through_a_bitcast(
// CHECK-NEXT: %s = ascend.const dense<[1006632960, 998244352, 1001390080]> : tensor<3xui64>
// CHECK-NEXT: %0 = ascend.bitcast %b : tensor<3x16xi8>
// CHECK-NEXT: %y = ascend.quant_batch_matmul_v3 %a, %0, %s {transpose_x2 = true} : tensor<4x3xf16>
// CHECK-NEXT: func.return %y : tensor<4x3xf16>
func.func @through_a_bitcast(%a: tensor<4x16xi8>, %b: tensor<3x16xui8>) -> tensor<4x3xf16> {
  %s = ascend.const dense<[1006632960, 998244352, 1001390080]> : tensor<3xui64>
  %t = ascend.transpose_d %b {perm = [1, 0]} : tensor<16x3xui8>
  %u = ascend.bitcast %t : tensor<16x3xi8>
  %y = ascend.quant_batch_matmul_v3 %a, %u, %s : tensor<4x3xf16>
  func.return %y : tensor<4x3xf16>
}

// -----

// Upstream leaves a scale that has no transpose, and so reads it the wrong way round.
// CHECK-LABEL: @scales_of_blocks(
// ON-950-NEXT: %0 = ascend.const dense<[1, 0]> : tensor<2xi64>
// ON-950-NEXT: %1 = ascend.transpose %s, %0 : tensor<2x2xf32>
// ON-950-NEXT: %y = ascend.quant_batch_matmul_v3 %a, %b, %1, none, none, %rows {transpose_x1 = true, transpose_x2 = true, group_size = 4295098372} : tensor<4x3xf32>
// ON-950-NEXT: func.return %y : tensor<4x3xf32>
// NOT-950-NEXT: %0 = ascend.transpose_d %s {perm = [1, 0]} : tensor<2x2xf32>
// NOT-950-NEXT: %y = ascend.quant_batch_matmul_v3 %a, %b, %0, none, none, %rows {transpose_x1 = true, transpose_x2 = true, group_size = 4295098372} : tensor<4x3xf32>
// NOT-950-NEXT: func.return %y : tensor<4x3xf32>
func.func @scales_of_blocks(%a: tensor<7x4xf8E5M2>, %b: tensor<3x7xf8E5M2>, %s: tensor<2x2xf32>, %rows: tensor<2x4xf32>) -> tensor<4x3xf32> {
  %t = ascend.transpose_d %a {perm = [1, 0]} : tensor<4x7xf8E5M2>
  %u = ascend.transpose_d %b {perm = [1, 0]} : tensor<7x3xf8E5M2>
  %r = ascend.transpose_d %rows {perm = [1, 0]} : tensor<4x2xf32>
  %y = ascend.quant_batch_matmul_v3 %t, %u, %s, none, none, %r {group_size = 4295098372} : tensor<4x3xf32>
  func.return %y : tensor<4x3xf32>
}

// -----

// CHECK-LABEL: @groups_from_the_shapes(
// CHECK-NEXT: %y = ascend.quant_batch_matmul_v3 %a, %b, %s, none, none, %rows {transpose_x2 = true} : tensor<4x4xf32>
// CHECK-NEXT: func.return %y : tensor<4x4xf32>
func.func @groups_from_the_shapes(%a: tensor<4x6xf8E5M2>, %b: tensor<4x6xf8E5M2>, %s: tensor<2x1xf32>, %rows: tensor<4x1xf32>) -> tensor<4x4xf32> {
  %u = ascend.transpose_d %b {perm = [1, 0]} : tensor<6x4xf8E5M2>
  %shape = ascend.const dense<[1, 2]> : tensor<2xi64>
  %r = ascend.reshape %s, %shape : tensor<1x2xf32>
  %y = ascend.quant_batch_matmul_v3 %a, %u, %r, none, none, %rows : tensor<4x4xf32>
  func.return %y : tensor<4x4xf32>
}

// -----

// Upstream does not look at the permutation.
// CHECK-LABEL: @batch_axes(
// CHECK-NEXT: %s = ascend.const
// CHECK-NEXT: %t = ascend.transpose_d
// CHECK-NEXT: %y = ascend.quant_batch_matmul_v3
// CHECK-NEXT: func.return
func.func @batch_axes(%a: tensor<4x2x16xi8>, %b: tensor<16x3xi8>) -> tensor<2x4x3xf16> {
  %s = ascend.const dense<[1006632960, 998244352, 1001390080]> : tensor<3xui64>
  %t = ascend.transpose_d %a {perm = [1, 0, 2]} : tensor<2x4x16xi8>
  %y = ascend.quant_batch_matmul_v3 %t, %b, %s : tensor<2x4x3xf16>
  func.return %y : tensor<2x4x3xf16>
}

// -----

// CHECK-LABEL: @long_rows(
// ON-950-NEXT: %s = ascend.const dense<[1006632960, 998244352, 1001390080]> : tensor<3xui64>
// ON-950-NEXT: %y = ascend.quant_batch_matmul_v3 %a, %b, %s {transpose_x1 = true} : tensor<65536x3xf16>
// ON-950-NEXT: func.return %y : tensor<65536x3xf16>
// NOT-950-NEXT: %s = ascend.const
// NOT-950-NEXT: %t = ascend.transpose_d
// NOT-950-NEXT: %y = ascend.quant_batch_matmul_v3
// NOT-950-NEXT: func.return
// WHY-NOT-950: declined: the operand's last axis would exceed 65535
func.func @long_rows(%a: tensor<2x65536xi8>, %b: tensor<2x3xi8>) -> tensor<65536x3xf16> {
  %s = ascend.const dense<[1006632960, 998244352, 1001390080]> : tensor<3xui64>
  %t = ascend.transpose_d %a {perm = [1, 0]} : tensor<65536x2xi8>
  %y = ascend.quant_batch_matmul_v3 %t, %b, %s : tensor<65536x3xf16>
  func.return %y : tensor<65536x3xf16>
}

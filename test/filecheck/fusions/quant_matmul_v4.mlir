// QuantBatchMatmulV4 becomes V3, but for its own forms. The 4-bit one takes in a transpose.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=QuantBatchMatmulV4ToV3FusionPass,QuantBatchMatmulV4TransposeFusionPass
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY-A < %t

// CHECK-LABEL: @i8(
// CHECK-NEXT: %s = ascend.const dense<[1006632960, 998244352, 1001390080]> : tensor<3xui64>
// CHECK-NEXT: %y = ascend.quant_batch_matmul_v3 %a, %b, %s, none, %c, %rows {transpose_x1 = true} : tensor<4x3xf16>
// CHECK-NEXT: func.return %y : tensor<4x3xf16>
func.func @i8(%a: tensor<16x4xi8>, %b: tensor<16x3xi8>, %c: tensor<3xi32>, %rows: tensor<4xf32>) -> tensor<4x3xf16> {
  %s = ascend.const dense<[1006632960, 998244352, 1001390080]> : tensor<3xui64>
  %y = ascend.quant_batch_matmul_v4 %a, %b, %c, %rows, %s {transpose_x1 = true} : tensor<4x3xf16>
  func.return %y : tensor<4x3xf16>
}

// -----

// CHECK-LABEL: @i8_result(
// CHECK-NEXT: %s = ascend.const dense<2.000000e-03> : tensor<1xf32>
// CHECK-NEXT: %y = ascend.quant_batch_matmul_v3 %a, %b, %s, %offset : tensor<4x3xi8>
// CHECK-NEXT: func.return %y : tensor<4x3xi8>
func.func @i8_result(%a: tensor<4x16xi8>, %b: tensor<16x3xi8>, %offset: tensor<3xf32>) -> tensor<4x3xi8> {
  %s = ascend.const dense<0.002> : tensor<1xf32>
  %y = ascend.quant_batch_matmul_v4 %a, %b, none, none, %s, none, none, %offset : tensor<4x3xi8>
  func.return %y : tensor<4x3xi8>
}

// -----

// CHECK-LABEL: @f8_blocks(
// CHECK-NEXT: %y = ascend.quant_batch_matmul_v3 %a, %b, %s, none, none, %rows {group_size = 4295098372} : tensor<4x3xf32>
// CHECK-NEXT: func.return %y : tensor<4x3xf32>
func.func @f8_blocks(%a: tensor<4x7xf8E4M3FN>, %b: tensor<7x3xf8E5M2>, %rows: tensor<4x2xf32>, %s: tensor<2x2xf32>) -> tensor<4x3xf32> {
  %y = ascend.quant_batch_matmul_v4 %a, %b, none, %rows, %s {group_size = 4295098372} : tensor<4x3xf32>
  func.return %y : tensor<4x3xf32>
}

// -----

// CHECK-LABEL: @i8_blocks(
// CHECK-NEXT: %t = ascend.transpose_d
// CHECK-NEXT: %y = ascend.quant_batch_matmul_v4
// CHECK-NEXT: func.return
// WHY-A: declined: only version 4 has this form
// WHY-A: declined: the transposed operand does not hold 4-bit floats
func.func @i8_blocks(%a: tensor<4x130xi8>, %b: tensor<3x130xi8>, %rows: tensor<4x2xf32>, %s: tensor<2x1xf32>) -> tensor<4x3xbf16> {
  %t = ascend.transpose_d %b {perm = [1, 0]} : tensor<130x3xi8>
  %y = ascend.quant_batch_matmul_v4 %a, %t, none, %rows, %s : tensor<4x3xbf16>
  func.return %y : tensor<4x3xbf16>
}

// -----

// CHECK-LABEL: @four_bits(
// CHECK-NEXT: %s = ascend.const dense<[1006632960, 998244352, 1001390080]> : tensor<3xui64>
// CHECK-NEXT: %y = ascend.quant_batch_matmul_v4 %a, %b, %c, none, %groups, %s {transpose_x2 = true} : tensor<4x3xbf16>
// CHECK-NEXT: func.return %y : tensor<4x3xbf16>
// WHY-A: declined: only version 4 has this form
func.func @four_bits(%a: tensor<4x64xf8E4M3FN>, %b: tensor<3x8xf32>, %groups: tensor<3x2xbf16>, %c: tensor<1x3xbf16>) -> tensor<4x3xbf16> {
  %s = ascend.const dense<[1006632960, 998244352, 1001390080]> : tensor<3xui64>
  %t = ascend.transpose_d %b {perm = [1, 0]} : tensor<8x3xf32>
  %u = ascend.transpose_d %groups {perm = [1, 0]} : tensor<2x3xbf16>
  %y = ascend.quant_batch_matmul_v4 %a, %t, %c, none, %u, %s : tensor<4x3xbf16>
  func.return %y : tensor<4x3xbf16>
}

// -----

// CHECK-LABEL: @reshaped_scale(
// CHECK-NEXT: %y = ascend.quant_batch_matmul_v4 %a, %b, none, none, %groups {transpose_x2 = true} : tensor<?x3xf16>
// CHECK-NEXT: func.return %y : tensor<?x3xf16>
// WHY-A: declined: only version 4 has this form
func.func @reshaped_scale(%a: tensor<?x32xf8E4M3FN>, %b: tensor<3x4xf32>, %groups: tensor<3x1xf16>) -> tensor<?x3xf16> {
  %t = ascend.transpose_d %b {perm = [1, 0]} : tensor<4x3xf32>
  %shape = ascend.const dense<[1, 3]> : tensor<2xi64>
  %u = ascend.reshape %groups, %shape : tensor<1x3xf16>
  %y = ascend.quant_batch_matmul_v4 %a, %t, none, none, %u : tensor<?x3xf16>
  func.return %y : tensor<?x3xf16>
}

// -----

// CHECK-LABEL: @other_reshape(
// CHECK-NEXT: %t = ascend.transpose_d
// CHECK-NEXT: %shape = ascend.const
// CHECK-NEXT: %u = ascend.reshape
// CHECK-NEXT: %y = ascend.quant_batch_matmul_v4
// CHECK-NEXT: func.return
// WHY-A: declined: only version 4 has this form
// WHY-A: declined: a scale's reshape is no transpose
func.func @other_reshape(%a: tensor<4x64xf8E4M3FN>, %b: tensor<3x8xf32>, %groups: tensor<3x2xf16>) -> tensor<4x3xf16> {
  %t = ascend.transpose_d %b {perm = [1, 0]} : tensor<8x3xf32>
  %shape = ascend.const dense<[2, 3]> : tensor<2xi64>
  %u = ascend.reshape %groups, %shape : tensor<2x3xf16>
  %y = ascend.quant_batch_matmul_v4 %a, %t, none, none, %u : tensor<4x3xf16>
  func.return %y : tensor<4x3xf16>
}

// -----

// CHECK-LABEL: @no_transpose(
// CHECK-NEXT: %y = ascend.quant_batch_matmul_v4
// CHECK-NEXT: func.return
// WHY-A: declined: only version 4 has this form
func.func @no_transpose(%a: tensor<4x32xf8E4M3FN>, %b: tensor<32x1xf32>, %groups: tensor<1x8xf16>) -> tensor<4x8xf16> {
  %y = ascend.quant_batch_matmul_v4 %a, %b, none, none, %groups : tensor<4x8xf16>
  func.return %y : tensor<4x8xf16>
}

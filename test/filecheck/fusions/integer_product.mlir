// On 950, a product from i8 to i32 becomes QuantBatchMatmulV3.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=ZZMatMulTOQBMMV3FusionPass
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s --check-prefixes=CHECK,ON-950
// RUN: filecheck %s --check-prefixes=WHY-ON-950 < %t
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s --check-prefixes=CHECK,NOT-950

// CHECK-LABEL: @matrices(
// ON-950-NEXT: %0 = ascend.const dense<1065353216> : tensor<1xui64>
// ON-950-NEXT: %y = ascend.quant_batch_matmul_v3 %a, %b, %0 : tensor<4x3xi32>
// ON-950-NEXT: func.return %y : tensor<4x3xi32>
// NOT-950-NEXT: %y = ascend.mat_mul_v2
// NOT-950-NEXT: func.return
func.func @matrices(%a: tensor<4x16xi8>, %b: tensor<16x3xi8>) -> tensor<4x3xi32> {
  %y = ascend.mat_mul_v2 %a, %b : tensor<4x3xi32>
  func.return %y : tensor<4x3xi32>
}

// -----

// CHECK-LABEL: @batch_with_flags_and_bias(
// ON-950-NEXT: %0 = ascend.const dense<1065353216> : tensor<1xui64>
// ON-950-NEXT: %y = ascend.quant_batch_matmul_v3 %a, %b, %0, none, %c {transpose_x1 = true, transpose_x2 = true} : tensor<?x4x3xi32>
// ON-950-NEXT: func.return %y : tensor<?x4x3xi32>
// NOT-950-NEXT: %y = ascend.batch_mat_mul_v2
// NOT-950-NEXT: func.return
func.func @batch_with_flags_and_bias(%a: tensor<?x16x4xi8>, %b: tensor<3x16xi8>, %c: tensor<3xi32>) -> tensor<?x4x3xi32> {
  %y = ascend.batch_mat_mul_v2 %a, %b, %c {adj_x1 = true, adj_x2 = true} : tensor<?x4x3xi32>
  func.return %y : tensor<?x4x3xi32>
}

// -----

// CHECK-LABEL: @zero_point(
// CHECK-NEXT: %y = ascend.mat_mul_v2
// CHECK-NEXT: func.return
// WHY-ON-950: declined: quant_batch_matmul_v3 has no zero point
func.func @zero_point(%a: tensor<4x16xi8>, %b: tensor<16x3xi8>) -> tensor<4x3xi32> {
  %y = ascend.mat_mul_v2 %a, %b {zero_point = 3} : tensor<4x3xi32>
  func.return %y : tensor<4x3xi32>
}

// -----

// CHECK-LABEL: @to_i8(
// CHECK-NEXT: %y = ascend.mat_mul_v2
// CHECK-NEXT: func.return
// WHY-ON-950: declined: the result does not hold i32
func.func @to_i8(%a: tensor<4x16xi8>, %b: tensor<16x3xi8>) -> tensor<4x3xi8> {
  %y = ascend.mat_mul_v2 %a, %b : tensor<4x3xi8>
  func.return %y : tensor<4x3xi8>
}

// -----

// CHECK-LABEL: @f16(
// CHECK-NEXT: %y = ascend.mat_mul_v2
// CHECK-NEXT: func.return
func.func @f16(%a: tensor<4x16xf16>, %b: tensor<16x3xf16>) -> tensor<4x3xf16> {
  %y = ascend.mat_mul_v2 %a, %b : tensor<4x3xf16>
  func.return %y : tensor<4x3xf16>
}

// GE's GEMM becomes a product, two scalings and a sum.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=GemmToMatmulFusionPass
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s --check-prefixes=CHECK
// RUN: filecheck %s --check-prefixes=WHY < %t
// RUN: %{fuse} --fusion-pipeline=310p --verify-diagnostics

// CHECK-LABEL: @halves(
// CHECK-NEXT: %0 = ascend.mat_mul_v2 %a, %b : tensor<2x4xf16>
// CHECK-NEXT: %1 = ascend.mul %0, %alpha : tensor<2x4xf16>
// CHECK-NEXT: %2 = ascend.mul %c, %beta : tensor<2x4xf16>
// CHECK-NEXT: %3 = ascend.add %1, %2 : tensor<2x4xf16>
// CHECK-NEXT: func.return %3 : tensor<2x4xf16>
// WHY: remark: GemmToMatmulFusionPass: scaled_mat_mul -> mat_mul_v2, mul, mul, add
func.func @halves(%a: tensor<2x3xf16>, %b: tensor<3x4xf16>, %c: tensor<2x4xf16>, %alpha: tensor<1xf16>, %beta: tensor<1xf16>) -> tensor<2x4xf16> {
  %0 = ascend.scaled_mat_mul %a, %b, %c, %alpha, %beta : tensor<2x4xf16>
  func.return %0 : tensor<2x4xf16>
}

// -----

// CHECK-LABEL: @transposed(
// CHECK-NEXT: %0 = ascend.mat_mul_v2 %a, %b {transpose_x1 = true, transpose_x2 = true} : tensor<2x4xf32>
// CHECK-NEXT: %1 = ascend.mul %0, %alpha : tensor<2x4xf32>
// CHECK-NEXT: %2 = ascend.mul %c, %beta : tensor<2x4xf32>
// CHECK-NEXT: %3 = ascend.add %1, %2 : tensor<2x4xf32>
// CHECK-NEXT: func.return %3 : tensor<2x4xf32>
// WHY: remark: GemmToMatmulFusionPass: scaled_mat_mul -> mat_mul_v2, mul, mul, add
func.func @transposed(%a: tensor<3x2xf32>, %b: tensor<4x3xf32>, %c: tensor<2x4xf32>, %alpha: tensor<1xf32>, %beta: tensor<1xf32>) -> tensor<2x4xf32> {
  %0 = ascend.scaled_mat_mul %a, %b, %c, %alpha, %beta {transpose_a = true, transpose_b = true} : tensor<2x4xf32>
  func.return %0 : tensor<2x4xf32>
}

// -----

// CHECK-LABEL: @one_transposed(
// CHECK-NEXT: %0 = ascend.mat_mul_v2 %a, %b {transpose_x2 = true} : tensor<2x4xf32>
// CHECK-NEXT: %1 = ascend.mul %0, %alpha : tensor<2x4xf32>
// CHECK-NEXT: %2 = ascend.mul %c, %beta : tensor<1x4xf32>
// CHECK-NEXT: %3 = ascend.add %1, %2 : tensor<2x4xf32>
// CHECK-NEXT: func.return %3 : tensor<2x4xf32>
// WHY: remark: GemmToMatmulFusionPass: scaled_mat_mul -> mat_mul_v2, mul, mul, add
func.func @one_transposed(%a: tensor<2x3xf16>, %b: tensor<4x3xf16>, %c: tensor<1x4xf32>, %alpha: tensor<1xf32>, %beta: tensor<1xf32>) -> tensor<2x4xf32> {
  %0 = ascend.scaled_mat_mul %a, %b, %c, %alpha, %beta {transpose_b = true} : tensor<2x4xf32>
  func.return %0 : tensor<2x4xf32>
}

// -----

// The Cube unit gives no float from i8, so the operands are cast.
// CHECK-LABEL: @codes_to_f32(
// CHECK-NEXT: %0 = ascend.cast %a : tensor<2x3xf16>
// CHECK-NEXT: %1 = ascend.cast %b : tensor<3x4xf16>
// CHECK-NEXT: %2 = ascend.mat_mul_v2 %0, %1 : tensor<2x4xf32>
// CHECK-NEXT: %3 = ascend.mul %2, %alpha : tensor<2x4xf32>
// CHECK-NEXT: %4 = ascend.mul %c, %beta : tensor<2x4xf32>
// CHECK-NEXT: %5 = ascend.add %3, %4 : tensor<2x4xf32>
// CHECK-NEXT: func.return %5 : tensor<2x4xf32>
// WHY: remark: GemmToMatmulFusionPass: scaled_mat_mul -> cast, cast, mat_mul_v2, mul, mul, add
func.func @codes_to_f32(%a: tensor<2x3xi8>, %b: tensor<3x4xi8>, %c: tensor<2x4xf32>, %alpha: tensor<1xf32>, %beta: tensor<1xf32>) -> tensor<2x4xf32> {
  %0 = ascend.scaled_mat_mul %a, %b, %c, %alpha, %beta : tensor<2x4xf32>
  func.return %0 : tensor<2x4xf32>
}

// -----

// CHECK-LABEL: @codes_to_f16(
// CHECK-NEXT: %0 = ascend.cast %a : tensor<2x3xf16>
// CHECK-NEXT: %1 = ascend.cast %b : tensor<3x4xf16>
// CHECK-NEXT: %2 = ascend.mat_mul_v2 %0, %1 : tensor<2x4xf16>
// CHECK-NEXT: %3 = ascend.mul %2, %alpha : tensor<2x4xf16>
// CHECK-NEXT: %4 = ascend.mul %c, %beta : tensor<2x4xf16>
// CHECK-NEXT: %5 = ascend.add %3, %4 : tensor<2x4xf16>
// CHECK-NEXT: func.return %5 : tensor<2x4xf16>
// WHY: remark: GemmToMatmulFusionPass: scaled_mat_mul -> cast, cast, mat_mul_v2, mul, mul, add
func.func @codes_to_f16(%a: tensor<2x3xi8>, %b: tensor<3x4xi8>, %c: tensor<2x4xf16>, %alpha: tensor<1xf16>, %beta: tensor<1xf16>) -> tensor<2x4xf16> {
  %0 = ascend.scaled_mat_mul %a, %b, %c, %alpha, %beta : tensor<2x4xf16>
  func.return %0 : tensor<2x4xf16>
}

// -----

// CHECK-LABEL: @codes_to_i32(
// CHECK-NEXT: %0 = ascend.mat_mul_v2 %a, %b : tensor<2x4xi32>
// CHECK-NEXT: %1 = ascend.mul %0, %alpha : tensor<2x4xi32>
// CHECK-NEXT: %2 = ascend.mul %c, %beta : tensor<2x4xi32>
// CHECK-NEXT: %3 = ascend.add %1, %2 : tensor<2x4xi32>
// CHECK-NEXT: func.return %3 : tensor<2x4xi32>
// WHY: remark: GemmToMatmulFusionPass: scaled_mat_mul -> mat_mul_v2, mul, mul, add
func.func @codes_to_i32(%a: tensor<2x3xi8>, %b: tensor<3x4xi8>, %c: tensor<2x4xi32>, %alpha: tensor<1xi32>, %beta: tensor<1xi32>) -> tensor<2x4xi32> {
  %0 = ascend.scaled_mat_mul %a, %b, %c, %alpha, %beta : tensor<2x4xi32>
  func.return %0 : tensor<2x4xi32>
}

// -----

// CHECK-LABEL: @integers(
// CHECK-NEXT: %0 = ascend.mat_mul_v2 %a, %b {transpose_x1 = true} : tensor<2x4xi32>
// CHECK-NEXT: %1 = ascend.mul %0, %alpha : tensor<2x4xi32>
// CHECK-NEXT: %2 = ascend.mul %c, %beta : tensor<2x4xi32>
// CHECK-NEXT: %3 = ascend.add %1, %2 : tensor<2x4xi32>
// CHECK-NEXT: func.return %3 : tensor<2x4xi32>
// WHY: remark: GemmToMatmulFusionPass: scaled_mat_mul -> mat_mul_v2, mul, mul, add
func.func @integers(%a: tensor<3x2xi32>, %b: tensor<3x4xi32>, %c: tensor<2x4xi32>, %alpha: tensor<1xi32>, %beta: tensor<1xi32>) -> tensor<2x4xi32> {
  %0 = ascend.scaled_mat_mul %a, %b, %c, %alpha, %beta {transpose_a = true} : tensor<2x4xi32>
  func.return %0 : tensor<2x4xi32>
}

// -----

// CHECK-LABEL: @i8_result(
// CHECK-NEXT: %0 = ascend.scaled_mat_mul %a, %b, %c, %alpha, %beta : tensor<2x4xi8>
// CHECK-NEXT: func.return %0 : tensor<2x4xi8>
// WHY: remark: GemmToMatmulFusionPass declined: the result is i8
func.func @i8_result(%a: tensor<2x3xi8>, %b: tensor<3x4xi8>, %c: tensor<2x4xi8>, %alpha: tensor<1xi8>, %beta: tensor<1xi8>) -> tensor<2x4xi8> {
  %0 = ascend.scaled_mat_mul %a, %b, %c, %alpha, %beta : tensor<2x4xi8>
  func.return %0 : tensor<2x4xi8>
}

// -----

// CHECK-LABEL: @c_is_a_list(
// CHECK-NEXT: %0 = ascend.scaled_mat_mul %a, %b, %c, %alpha, %beta : tensor<2x4xf32>
// CHECK-NEXT: func.return %0 : tensor<2x4xf32>
// WHY: remark: GemmToMatmulFusionPass declined: c is not a matrix
func.func @c_is_a_list(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>, %c: tensor<4xf32>, %alpha: tensor<1xf32>, %beta: tensor<1xf32>) -> tensor<2x4xf32> {
  %0 = ascend.scaled_mat_mul %a, %b, %c, %alpha, %beta : tensor<2x4xf32>
  func.return %0 : tensor<2x4xf32>
}

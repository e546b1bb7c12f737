// A product of f16 gives f32 by itself.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=MatmulCastFusionPass
// RUN: %{fuse} --fusion-pipeline=310p 2> %t | filecheck %s --check-prefixes=CHECK
// RUN: filecheck %s --check-prefixes=WHY < %t
// RUN: %{fuse} --fusion-pipeline=910b --verify-diagnostics

// CHECK-LABEL: @plain(
// CHECK-NEXT: %0 = ascend.mat_mul_v2 %a, %b : tensor<2x4xf32>
// CHECK-NEXT: func.return %0 : tensor<2x4xf32>
// WHY: remark: MatmulCastFusionPass: mat_mul_v2, cast -> mat_mul_v2
func.func @plain(%a: tensor<2x3xf16>, %b: tensor<3x4xf16>) -> tensor<2x4xf32> {
  %0 = ascend.mat_mul_v2 %a, %b : tensor<2x4xf16>
  %1 = ascend.cast %0 : tensor<2x4xf32>
  func.return %1 : tensor<2x4xf32>
}

// -----

// CHECK-LABEL: @batch_and_bias(
// CHECK-NEXT: %0 = ascend.batch_mat_mul_v2 %a, %b, %bias : tensor<?x2x4xf32>
// CHECK-NEXT: func.return %0 : tensor<?x2x4xf32>
// WHY: remark: MatmulCastFusionPass: batch_mat_mul_v2, cast -> batch_mat_mul_v2
func.func @batch_and_bias(%a: tensor<?x2x3xf16>, %b: tensor<3x4xf16>, %bias: tensor<4xf16>) -> tensor<?x2x4xf32> {
  %0 = ascend.batch_mat_mul_v2 %a, %b, %bias : tensor<?x2x4xf16>
  %1 = ascend.cast %0 : tensor<?x2x4xf32>
  func.return %1 : tensor<?x2x4xf32>
}

// -----

// CHECK-LABEL: @shared(
// CHECK-NEXT: %0 = ascend.mat_mul_v2 %a, %b : tensor<2x4xf16>
// CHECK-NEXT: %1 = ascend.cast %0 : tensor<2x4xf32>
// CHECK-NEXT: func.return %1, %0 : tensor<2x4xf32>, tensor<2x4xf16>
// WHY: remark: MatmulCastFusionPass declined: the product is also used elsewhere
func.func @shared(%a: tensor<2x3xf16>, %b: tensor<3x4xf16>) -> (tensor<2x4xf32>, tensor<2x4xf16>) {
  %0 = ascend.mat_mul_v2 %a, %b : tensor<2x4xf16>
  %1 = ascend.cast %0 : tensor<2x4xf32>
  func.return %1, %0 : tensor<2x4xf32>, tensor<2x4xf16>
}

// -----

// CHECK-LABEL: @narrowing(
// CHECK-NEXT: %0 = ascend.mat_mul_v2 %a, %b : tensor<2x4xf32>
// CHECK-NEXT: %1 = ascend.cast %0 : tensor<2x4xf16>
// CHECK-NEXT: func.return %1 : tensor<2x4xf16>
func.func @narrowing(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>) -> tensor<2x4xf16> {
  %0 = ascend.mat_mul_v2 %a, %b : tensor<2x4xf32>
  %1 = ascend.cast %0 : tensor<2x4xf16>
  func.return %1 : tensor<2x4xf16>
}

// -----

// CHECK-LABEL: @to_f64(
// CHECK-NEXT: %0 = ascend.mat_mul_v2 %a, %b : tensor<2x4xf16>
// CHECK-NEXT: %1 = ascend.cast %0 : tensor<2x4xf64>
// CHECK-NEXT: func.return %1 : tensor<2x4xf64>
func.func @to_f64(%a: tensor<2x3xf16>, %b: tensor<3x4xf16>) -> tensor<2x4xf64> {
  %0 = ascend.mat_mul_v2 %a, %b : tensor<2x4xf16>
  %1 = ascend.cast %0 : tensor<2x4xf64>
  func.return %1 : tensor<2x4xf64>
}

// -----

// The bias swallows the product in f16. The check must take the new digits for rounding.
// CHECK-LABEL: @small_product(
// CHECK-NEXT: %w = ascend.const dense<1.000170e-04> : tensor<1x1xf16>
// CHECK-NEXT: %bias = ascend.const dense<-1.000000e+00> : tensor<1xf16>
// CHECK-NEXT: %0 = ascend.mat_mul_v2 %x, %w, %bias : tensor<1x1xf32>
// CHECK-NEXT: func.return %0 : tensor<1x1xf32>
// WHY: remark: MatmulCastFusionPass: mat_mul_v2, cast -> mat_mul_v2
func.func @small_product(%x: tensor<1x1xf16>) -> tensor<1x1xf32> {
  %w = ascend.const dense<1.0e-04> : tensor<1x1xf16>
  %bias = ascend.const dense<-1.0> : tensor<1xf16>
  %0 = ascend.mat_mul_v2 %x, %w, %bias : tensor<1x1xf16>
  %1 = ascend.cast %0 : tensor<1x1xf32>
  func.return %1 : tensor<1x1xf32>
}

// On 950, the boundaries of Bucketize become an operand.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=BucketizeFusionPass
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s --check-prefixes=CHECK,ON-950
// RUN: filecheck %s --check-prefixes=WHY-ON-950 < %t
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s --check-prefixes=CHECK,NOT-950

// CHECK-LABEL: @f32(
// ON-950-NEXT: %0 = ascend.const dense<[-1.000000e+00, 1.000000e-01, 2.000000e+00]> : tensor<3xf32>
// ON-950-NEXT: %y = ascend.bucketize_v2 %x, %0 {right = true} : tensor<4x8xi32>
// ON-950-NEXT: func.return %y : tensor<4x8xi32>
// NOT-950-NEXT: %y = ascend.bucketize
// NOT-950-NEXT: func.return
func.func @f32(%x: tensor<4x8xf32>) -> tensor<4x8xi32> {
  %y = ascend.bucketize %x {boundaries = [-1.0, 0.1, 2.0]} : tensor<4x8xi32>
  func.return %y : tensor<4x8xi32>
}

// -----

// CHECK-LABEL: @f16_left_i64(
// ON-950-NEXT: %0 = ascend.const dense<[-1.000000e+00, 5.000000e-01, 2.000000e+00]> : tensor<3xf16>
// ON-950-NEXT: %y = ascend.bucketize_v2 %x, %0 : tensor<4x8xi64>
// ON-950-NEXT: func.return %y : tensor<4x8xi64>
// NOT-950-NEXT: %y = ascend.bucketize
// NOT-950-NEXT: func.return
func.func @f16_left_i64(%x: tensor<4x8xf16>) -> tensor<4x8xi64> {
  %y = ascend.bucketize %x {boundaries = [-1.0, 0.5, 2.0], right = false} : tensor<4x8xi64>
  func.return %y : tensor<4x8xi64>
}

// -----

// CHECK-LABEL: @i32(
// ON-950-NEXT: %0 = ascend.const dense<[-20, 0, 30]> : tensor<3xi32>
// ON-950-NEXT: %y = ascend.bucketize_v2 %x, %0 {right = true} : tensor<4x8xi32>
// ON-950-NEXT: func.return %y : tensor<4x8xi32>
// NOT-950-NEXT: %y = ascend.bucketize
// NOT-950-NEXT: func.return
func.func @i32(%x: tensor<4x8xi32>) -> tensor<4x8xi32> {
  %y = ascend.bucketize %x {boundaries = [-20.0, 0.0, 30.0]} : tensor<4x8xi32>
  func.return %y : tensor<4x8xi32>
}

// -----

// Upstream casts the boundaries to i32, and then counts 0 as at or above 0.5.
// CHECK-LABEL: @fractions(
// ON-950-NEXT: %0 = ascend.cast %x : tensor<4x8xf32>
// ON-950-NEXT: %1 = ascend.const dense<[5.000000e-01, 3.050000e+01]> : tensor<2xf32>
// ON-950-NEXT: %y = ascend.bucketize_v2 %0, %1 {right = true} : tensor<4x8xi32>
// ON-950-NEXT: func.return %y : tensor<4x8xi32>
// NOT-950-NEXT: %y = ascend.bucketize
// NOT-950-NEXT: func.return
func.func @fractions(%x: tensor<4x8xi32>) -> tensor<4x8xi32> {
  %y = ascend.bucketize %x {boundaries = [0.5, 30.5]} : tensor<4x8xi32>
  func.return %y : tensor<4x8xi32>
}

// -----

// CHECK-LABEL: @boundary_that_f16_rounds(
// ON-950-NEXT: %0 = ascend.cast %x : tensor<4x8xf32>
// ON-950-NEXT: %1 = ascend.const dense<1.000000e-01> : tensor<1xf32>
// ON-950-NEXT: %y = ascend.bucketize_v2 %0, %1 {right = true} : tensor<4x8xi32>
// ON-950-NEXT: func.return %y : tensor<4x8xi32>
// NOT-950-NEXT: %y = ascend.bucketize
// NOT-950-NEXT: func.return
func.func @boundary_that_f16_rounds(%x: tensor<4x8xf16>) -> tensor<4x8xi32> {
  %y = ascend.bucketize %x {boundaries = [0.1]} : tensor<4x8xi32>
  func.return %y : tensor<4x8xi32>
}

// -----

// 16777219 rounds to this boundary in f32.
// CHECK-LABEL: @large_integers(
// ON-950-NEXT: %0 = ascend.cast %x : tensor<4x8xf32>
// ON-950-NEXT: %1 = ascend.const #ascend.bits<"0x0200804B"> : tensor<1xf32>
// ON-950-NEXT: %y = ascend.bucketize_v2 %0, %1 {right = true} : tensor<4x8xi32>
// ON-950-NEXT: func.return %y : tensor<4x8xi32>
// NOT-950-NEXT: %y = ascend.bucketize
// NOT-950-NEXT: func.return
func.func @large_integers(%x: tensor<4x8xi64>) -> tensor<4x8xi32> {
  %y = ascend.bucketize %x {boundaries = [16777220.0]} : tensor<4x8xi32>
  func.return %y : tensor<4x8xi32>
}

// -----

// CHECK-LABEL: @f64(
// CHECK-NEXT: %y = ascend.bucketize
// CHECK-NEXT: func.return
// WHY-ON-950: declined: x holds f64
func.func @f64(%x: tensor<4x8xf64>) -> tensor<4x8xi32> {
  %y = ascend.bucketize %x {boundaries = [0.0, 1.0]} : tensor<4x8xi32>
  func.return %y : tensor<4x8xi32>
}

// -----

// CHECK-LABEL: @repeated(
// CHECK-NEXT: %y = ascend.bucketize
// CHECK-NEXT: func.return
// WHY-ON-950: declined: there are no boundaries, or one repeats
func.func @repeated(%x: tensor<4x8xf32>) -> tensor<4x8xi32> {
  %y = ascend.bucketize %x {boundaries = [0.0, 0.0]} : tensor<4x8xi32>
  func.return %y : tensor<4x8xi32>
}

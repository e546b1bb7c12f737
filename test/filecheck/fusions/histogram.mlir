// Histogram becomes HistogramV2 on 950, and stays on the other targets.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=HistogramFusionPass
// RUN: %{fuse} --fusion-pipeline=310b 2> %t | filecheck %s --check-prefixes=CHECK,NOT-950
// RUN: %{fuse} --fusion-pipeline=310p 2> %t | filecheck %s --check-prefixes=CHECK,NOT-950
// RUN: %{fuse} --fusion-pipeline=910 2> %t | filecheck %s --check-prefixes=CHECK,NOT-950
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s --check-prefixes=CHECK,NOT-950
// RUN: %{fuse} --fusion-pipeline=A3 2> %t | filecheck %s --check-prefixes=CHECK,NOT-950
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s --check-prefixes=CHECK,ON-950
// RUN: filecheck %s --check-prefixes=WHY-950 < %t

// CHECK-LABEL: @f32(
// NOT-950-NEXT: %0 = ascend.histogram %x {min = -1.000000e+00, max = 1.000000e-01, bins = 4} : tensor<4xf32>
// NOT-950-NEXT: func.return %0 : tensor<4xf32>
// ON-950-NEXT: %0 = ascend.const dense<-1.000000e+00> : tensor<f32>
// ON-950-NEXT: %1 = ascend.const dense<1.000000e-01> : tensor<f32>
// ON-950-NEXT: %2 = ascend.histogram_v2 %x, %0, %1 {bins = 4} : tensor<4xf32>
// ON-950-NEXT: func.return %2 : tensor<4xf32>
func.func @f32(%x: tensor<20xf32>) -> tensor<4xf32> {
  %0 = ascend.histogram %x {min = -1.000000e+00, max = 1.000000e-01, bins = 4} : tensor<4xf32>
  func.return %0 : tensor<4xf32>
}

// -----

// CHECK-LABEL: @bounds_in_f16(
// NOT-950-NEXT: %0 = ascend.histogram %x {max = 8.000000e+00, bins = 4} : tensor<4xi32>
// NOT-950-NEXT: func.return %0 : tensor<4xi32>
// ON-950-NEXT: %0 = ascend.const dense<0.000000e+00> : tensor<f16>
// ON-950-NEXT: %1 = ascend.const dense<8.000000e+00> : tensor<f16>
// ON-950-NEXT: %2 = ascend.histogram_v2 %x, %0, %1 {bins = 4} : tensor<4xi32>
// ON-950-NEXT: func.return %2 : tensor<4xi32>
func.func @bounds_in_f16(%x: tensor<20xf16>) -> tensor<4xi32> {
  %0 = ascend.histogram %x {max = 8.000000e+00, bins = 4} : tensor<4xi32>
  func.return %0 : tensor<4xi32>
}

// -----

// CHECK-LABEL: @bounds_in_i8(
// NOT-950-NEXT: %0 = ascend.histogram %x {max = 8.000000e+00, bins = 4} : tensor<4xi32>
// NOT-950-NEXT: func.return %0 : tensor<4xi32>
// ON-950-NEXT: %0 = ascend.const dense<0> : tensor<i8>
// ON-950-NEXT: %1 = ascend.const dense<8> : tensor<i8>
// ON-950-NEXT: %2 = ascend.histogram_v2 %x, %0, %1 {bins = 4} : tensor<4xi32>
// ON-950-NEXT: func.return %2 : tensor<4xi32>
func.func @bounds_in_i8(%x: tensor<20xi8>) -> tensor<4xi32> {
  %0 = ascend.histogram %x {max = 8.000000e+00, bins = 4} : tensor<4xi32>
  func.return %0 : tensor<4xi32>
}

// -----

// CHECK-LABEL: @bounds_in_i16(
// NOT-950-NEXT: %0 = ascend.histogram %x {max = 8.000000e+00, bins = 4} : tensor<4xi32>
// NOT-950-NEXT: func.return %0 : tensor<4xi32>
// ON-950-NEXT: %0 = ascend.const dense<0> : tensor<i16>
// ON-950-NEXT: %1 = ascend.const dense<8> : tensor<i16>
// ON-950-NEXT: %2 = ascend.histogram_v2 %x, %0, %1 {bins = 4} : tensor<4xi32>
// ON-950-NEXT: func.return %2 : tensor<4xi32>
func.func @bounds_in_i16(%x: tensor<20xi16>) -> tensor<4xi32> {
  %0 = ascend.histogram %x {max = 8.000000e+00, bins = 4} : tensor<4xi32>
  func.return %0 : tensor<4xi32>
}

// -----

// CHECK-LABEL: @bounds_in_i32(
// NOT-950-NEXT: %0 = ascend.histogram %x {max = 8.000000e+00, bins = 4} : tensor<4xi32>
// NOT-950-NEXT: func.return %0 : tensor<4xi32>
// ON-950-NEXT: %0 = ascend.const dense<0> : tensor<i32>
// ON-950-NEXT: %1 = ascend.const dense<8> : tensor<i32>
// ON-950-NEXT: %2 = ascend.histogram_v2 %x, %0, %1 {bins = 4} : tensor<4xi32>
// ON-950-NEXT: func.return %2 : tensor<4xi32>
func.func @bounds_in_i32(%x: tensor<20xi32>) -> tensor<4xi32> {
  %0 = ascend.histogram %x {max = 8.000000e+00, bins = 4} : tensor<4xi32>
  func.return %0 : tensor<4xi32>
}

// -----

// CHECK-LABEL: @bounds_in_i64(
// NOT-950-NEXT: %0 = ascend.histogram %x {max = 8.000000e+00, bins = 4} : tensor<4xi32>
// NOT-950-NEXT: func.return %0 : tensor<4xi32>
// ON-950-NEXT: %0 = ascend.const dense<0> : tensor<i64>
// ON-950-NEXT: %1 = ascend.const dense<8> : tensor<i64>
// ON-950-NEXT: %2 = ascend.histogram_v2 %x, %0, %1 {bins = 4} : tensor<4xi32>
// ON-950-NEXT: func.return %2 : tensor<4xi32>
func.func @bounds_in_i64(%x: tensor<20xi64>) -> tensor<4xi32> {
  %0 = ascend.histogram %x {max = 8.000000e+00, bins = 4} : tensor<4xi32>
  func.return %0 : tensor<4xi32>
}

// -----

// CHECK-LABEL: @bounds_in_ui8(
// NOT-950-NEXT: %0 = ascend.histogram %x {max = 8.000000e+00, bins = 4} : tensor<4xi32>
// NOT-950-NEXT: func.return %0 : tensor<4xi32>
// ON-950-NEXT: %0 = ascend.const dense<0> : tensor<ui8>
// ON-950-NEXT: %1 = ascend.const dense<8> : tensor<ui8>
// ON-950-NEXT: %2 = ascend.histogram_v2 %x, %0, %1 {bins = 4} : tensor<4xi32>
// ON-950-NEXT: func.return %2 : tensor<4xi32>
func.func @bounds_in_ui8(%x: tensor<20xui8>) -> tensor<4xi32> {
  %0 = ascend.histogram %x {max = 8.000000e+00, bins = 4} : tensor<4xi32>
  func.return %0 : tensor<4xi32>
}

// -----

// CHECK-LABEL: @tenth_in_f16(
// NOT-950-NEXT: %0 = ascend.histogram %x {max = 1.000000e-01, bins = 4} : tensor<4xi32>
// NOT-950-NEXT: func.return %0 : tensor<4xi32>
// ON-950-NEXT: %0 = ascend.cast %x : tensor<20xf32>
// ON-950-NEXT: %1 = ascend.const dense<0.000000e+00> : tensor<f32>
// ON-950-NEXT: %2 = ascend.const dense<1.000000e-01> : tensor<f32>
// ON-950-NEXT: %3 = ascend.histogram_v2 %0, %1, %2 {bins = 4} : tensor<4xi32>
// ON-950-NEXT: func.return %3 : tensor<4xi32>
func.func @tenth_in_f16(%x: tensor<20xf16>) -> tensor<4xi32> {
  %0 = ascend.histogram %x {max = 1.000000e-01, bins = 4} : tensor<4xi32>
  func.return %0 : tensor<4xi32>
}

// -----

// CHECK-LABEL: @two_hundred_in_i8(
// NOT-950-NEXT: %0 = ascend.histogram %x {max = 2.000000e+02, bins = 4} : tensor<4xi32>
// NOT-950-NEXT: func.return %0 : tensor<4xi32>
// ON-950-NEXT: %0 = ascend.cast %x : tensor<20xf32>
// ON-950-NEXT: %1 = ascend.const dense<0.000000e+00> : tensor<f32>
// ON-950-NEXT: %2 = ascend.const dense<2.000000e+02> : tensor<f32>
// ON-950-NEXT: %3 = ascend.histogram_v2 %0, %1, %2 {bins = 4} : tensor<4xi32>
// ON-950-NEXT: func.return %3 : tensor<4xi32>
func.func @two_hundred_in_i8(%x: tensor<20xi8>) -> tensor<4xi32> {
  %0 = ascend.histogram %x {max = 2.000000e+02, bins = 4} : tensor<4xi32>
  func.return %0 : tensor<4xi32>
}

// -----

// CHECK-LABEL: @half_in_i32(
// NOT-950-NEXT: %0 = ascend.histogram %x {max = 5.000000e-01, bins = 4} : tensor<4xi32>
// NOT-950-NEXT: func.return %0 : tensor<4xi32>
// ON-950-NEXT: %0 = ascend.histogram %x {max = 5.000000e-01, bins = 4} : tensor<4xi32>
// ON-950-NEXT: func.return %0 : tensor<4xi32>
// WHY-950: HistogramFusionPass declined: i32 cannot hold the bounds, nor f32 every i32
func.func @half_in_i32(%x: tensor<20xi32>) -> tensor<4xi32> {
  %0 = ascend.histogram %x {max = 5.000000e-01, bins = 4} : tensor<4xi32>
  func.return %0 : tensor<4xi32>
}

// -----

// CHECK-LABEL: @equal_bounds(
// NOT-950-NEXT: %0 = ascend.histogram %x {bins = 4} : tensor<4xi32>
// NOT-950-NEXT: func.return %0 : tensor<4xi32>
// ON-950-NEXT: %0 = ascend.const dense<0.000000e+00> : tensor<f32>
// ON-950-NEXT: %1 = ascend.const dense<0.000000e+00> : tensor<f32>
// ON-950-NEXT: %2 = ascend.histogram_v2 %x, %0, %1 {bins = 4} : tensor<4xi32>
// ON-950-NEXT: func.return %2 : tensor<4xi32>
func.func @equal_bounds(%x: tensor<20xf32>) -> tensor<4xi32> {
  %0 = ascend.histogram %x {bins = 4} : tensor<4xi32>
  func.return %0 : tensor<4xi32>
}

// -----

// CHECK-LABEL: @bf16_input(
// NOT-950-NEXT: %0 = ascend.histogram %x {max = 1.000000e+00, bins = 4} : tensor<4xi32>
// NOT-950-NEXT: func.return %0 : tensor<4xi32>
// ON-950-NEXT: %0 = ascend.histogram %x {max = 1.000000e+00, bins = 4} : tensor<4xi32>
// ON-950-NEXT: func.return %0 : tensor<4xi32>
// WHY-950: HistogramFusionPass declined: histogram_v2 does not take bf16
func.func @bf16_input(%x: tensor<20xbf16>) -> tensor<4xi32> {
  %0 = ascend.histogram %x {max = 1.000000e+00, bins = 4} : tensor<4xi32>
  func.return %0 : tensor<4xi32>
}

// -----

// CHECK-LABEL: @f64_input(
// NOT-950-NEXT: %0 = ascend.histogram %x {max = 1.000000e+00, bins = 4} : tensor<4xi32>
// NOT-950-NEXT: func.return %0 : tensor<4xi32>
// ON-950-NEXT: %0 = ascend.histogram %x {max = 1.000000e+00, bins = 4} : tensor<4xi32>
// ON-950-NEXT: func.return %0 : tensor<4xi32>
// WHY-950: HistogramFusionPass declined: histogram_v2 does not take f64
func.func @f64_input(%x: tensor<20xf64>) -> tensor<4xi32> {
  %0 = ascend.histogram %x {max = 1.000000e+00, bins = 4} : tensor<4xi32>
  func.return %0 : tensor<4xi32>
}

// -----

// CHECK-LABEL: @i64_result(
// NOT-950-NEXT: %0 = ascend.histogram %x {max = 1.000000e+00, bins = 4} : tensor<4xi64>
// NOT-950-NEXT: func.return %0 : tensor<4xi64>
// ON-950-NEXT: %0 = ascend.histogram %x {max = 1.000000e+00, bins = 4} : tensor<4xi64>
// ON-950-NEXT: func.return %0 : tensor<4xi64>
// WHY-950: HistogramFusionPass declined: histogram_v2 does not give i64
func.func @i64_result(%x: tensor<20xf32>) -> tensor<4xi64> {
  %0 = ascend.histogram %x {max = 1.000000e+00, bins = 4} : tensor<4xi64>
  func.return %0 : tensor<4xi64>
}

// -----

// CHECK-LABEL: @blocked(
// NOT-950-NEXT: %0 = ascend.histogram %x {max = 1.000000e+00, bins = 4} : tensor<4xi32>
// NOT-950-NEXT: func.return %0 : tensor<4xi32>
// ON-950-NEXT: %0 = ascend.histogram %x {max = 1.000000e+00, bins = 4} : tensor<4xi32>
// ON-950-NEXT: func.return %0 : tensor<4xi32>
// WHY-950: HistogramFusionPass declined: an operand is in a blocked format
func.func @blocked(%x: tensor<1x1x2x2x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 2, 2]>>) -> tensor<4xi32> {
  %0 = ascend.histogram %x {max = 1.000000e+00, bins = 4} : tensor<4xi32>
  func.return %0 : tensor<4xi32>
}

// --allow-lossy-casts skips a narrower float between floats, and nothing else.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=TransOpWithoutReshapeFusionPass --allow-lossy-casts
// RUN: %{fuse} --fusion-pipeline=310b 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t
// RUN: %{fuse} --fusion-pipeline=310p 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t
// RUN: %{fuse} --fusion-pipeline=910 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t
// RUN: %{fuse} --fusion-pipeline=A3 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t

// CHECK-LABEL: @f32_through_f16(
// CHECK-NEXT: func.return %x : tensor<4xf32>
func.func @f32_through_f16(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = ascend.cast %x : tensor<4xf16>
  %1 = ascend.cast %0 : tensor<4xf32>
  func.return %1 : tensor<4xf32>
}

// -----

// CHECK-LABEL: @f64_through_f32(
// CHECK-NEXT: func.return %x : tensor<4xf64>
func.func @f64_through_f32(%x: tensor<4xf64>) -> tensor<4xf64> {
  %0 = ascend.cast %x : tensor<4xf32>
  %1 = ascend.cast %0 : tensor<4xf64>
  func.return %1 : tensor<4xf64>
}

// -----

// CHECK-LABEL: @f16_through_bf16(
// CHECK-NEXT: %0 = ascend.cast %x : tensor<4xbf16>
// CHECK-NEXT: %1 = ascend.cast %0 : tensor<4xf16>
// CHECK-NEXT: func.return %1 : tensor<4xf16>
// WHY: TransOpWithoutReshapeFusionPass declined: f16 -> bf16 -> f16 changes values on the way
func.func @f16_through_bf16(%x: tensor<4xf16>) -> tensor<4xf16> {
  %0 = ascend.cast %x : tensor<4xbf16>
  %1 = ascend.cast %0 : tensor<4xf16>
  func.return %1 : tensor<4xf16>
}

// -----

// CHECK-LABEL: @f32_through_i8(
// CHECK-NEXT: %0 = ascend.cast %x : tensor<4xi8>
// CHECK-NEXT: %1 = ascend.cast %0 : tensor<4xf32>
// CHECK-NEXT: func.return %1 : tensor<4xf32>
// WHY: TransOpWithoutReshapeFusionPass declined: f32 -> i8 -> f32 changes values on the way
func.func @f32_through_i8(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = ascend.cast %x : tensor<4xi8>
  %1 = ascend.cast %0 : tensor<4xf32>
  func.return %1 : tensor<4xf32>
}

// -----

// CHECK-LABEL: @i32_through_i8(
// CHECK-NEXT: %0 = ascend.cast %x : tensor<4xi8>
// CHECK-NEXT: %1 = ascend.cast %0 : tensor<4xi32>
// CHECK-NEXT: func.return %1 : tensor<4xi32>
// WHY: TransOpWithoutReshapeFusionPass declined: i32 -> i8 -> i32 changes values on the way
func.func @i32_through_i8(%x: tensor<4xi32>) -> tensor<4xi32> {
  %0 = ascend.cast %x : tensor<4xi8>
  %1 = ascend.cast %0 : tensor<4xi32>
  func.return %1 : tensor<4xi32>
}

// -----

// CHECK-LABEL: @i32_through_f16(
// CHECK-NEXT: %0 = ascend.cast %x : tensor<4xf16>
// CHECK-NEXT: %1 = ascend.cast %0 : tensor<4xi32>
// CHECK-NEXT: func.return %1 : tensor<4xi32>
// WHY: TransOpWithoutReshapeFusionPass declined: i32 -> f16 -> i32 changes values on the way
func.func @i32_through_f16(%x: tensor<4xi32>) -> tensor<4xi32> {
  %0 = ascend.cast %x : tensor<4xf16>
  %1 = ascend.cast %0 : tensor<4xi32>
  func.return %1 : tensor<4xi32>
}

// Under fp16 the signature stays, and so does what f16 would make wrong and not merely inexact.

// RUN: ascend-opt %s --split-input-file -p 'ascend-assign-layouts{target=950 precision_mode=fp16}' | filecheck %s

func.func @weights_and_ends(%x: tensor<2x8xf32>) -> tensor<2x8xf32> {
  %k = ascend.const dense<0.25> : tensor<f32>
  %a = ascend.mul %x, %k : tensor<2x8xf32>
  %y = ascend.relu %a : tensor<2x8xf32>
  func.return %y : tensor<2x8xf32>
}
// CHECK-LABEL: @weights_and_ends(
// CHECK-NEXT: %0 = ascend.cast %x : tensor<2x8xf16>
// CHECK-NEXT: %k = ascend.const dense<2.500000e-01> : tensor<f16>
// CHECK-NEXT: %a = ascend.mul %0, %k : tensor<2x8xf16>
// CHECK-NEXT: %y = ascend.relu %a : tensor<2x8xf16>
// CHECK-NEXT: %1 = ascend.cast %y : tensor<2x8xf32>
// CHECK-NEXT: func.return %1 : tensor<2x8xf32>

// -----

// The graph's own cast serves the relu too.
func.func @own_cast(%x: tensor<2x8xf32>) -> (tensor<2x8xf16>, tensor<2x8xf32>) {
  %half = ascend.cast %x : tensor<2x8xf16>
  %y = ascend.relu %x : tensor<2x8xf32>
  func.return %half, %y : tensor<2x8xf16>, tensor<2x8xf32>
}
// CHECK-LABEL: @own_cast(
// CHECK-NEXT: %half = ascend.cast %x : tensor<2x8xf16>
// CHECK-NEXT: %y = ascend.relu %half : tensor<2x8xf16>
// CHECK-NEXT: %0 = ascend.cast %y : tensor<2x8xf32>
// CHECK-NEXT: func.return %half, %0 : tensor<2x8xf16>, tensor<2x8xf32>

// -----

// No op computes on this result, so it is not rounded.
func.func @cast_to_a_result(%x: tensor<2x8xi32>) -> tensor<2x8xf32> {
  %y = ascend.cast %x : tensor<2x8xf32>
  func.return %y : tensor<2x8xf32>
}
// CHECK-LABEL: @cast_to_a_result(
// CHECK-NEXT: %y = ascend.cast %x : tensor<2x8xf32>
// CHECK-NEXT: func.return %y : tensor<2x8xf32>

// -----

// Going through i8 truncates, so both casts stay.
func.func @lossy_round_trip(%x: tensor<2x8xf16>) -> tensor<2x8xf16> {
  %whole = ascend.cast %x : tensor<2x8xi8>
  %y = ascend.cast %whole : tensor<2x8xf16>
  func.return %y : tensor<2x8xf16>
}
// CHECK-LABEL: @lossy_round_trip(
// CHECK-NEXT: %whole = ascend.cast %x : tensor<2x8xi8>
// CHECK-NEXT: %y = ascend.cast %whole : tensor<2x8xf16>
// CHECK-NEXT: func.return %y : tensor<2x8xf16>

// -----

// bf16 rounds more coarsely than f16.
func.func @trip_through_bf16(%x: tensor<2x8xf32>) -> tensor<2x8xf32> {
  %short = ascend.cast %x : tensor<2x8xbf16>
  %back = ascend.cast %short : tensor<2x8xf32>
  %y = ascend.relu %back : tensor<2x8xf32>
  func.return %y : tensor<2x8xf32>
}
// CHECK-LABEL: @trip_through_bf16(
// CHECK-NEXT: %short = ascend.cast %x : tensor<2x8xbf16>
// CHECK-NEXT: %back = ascend.cast %short : tensor<2x8xf16>
// CHECK-NEXT: %y = ascend.relu %back : tensor<2x8xf16>
// CHECK-NEXT: %0 = ascend.cast %y : tensor<2x8xf32>
// CHECK-NEXT: func.return %0 : tensor<2x8xf32>

// -----

// A bound that f16 cannot reach may as well be infinite.
func.func @far_bound(%x: tensor<2x8xf32>) -> tensor<2x8xf32> {
  %k = ascend.const dense<3.0e+38> : tensor<f32>
  %y = ascend.minimum %x, %k : tensor<2x8xf32>
  func.return %y : tensor<2x8xf32>
}
// CHECK-LABEL: @far_bound(
// CHECK-NEXT: %0 = ascend.cast %x : tensor<2x8xf16>
// CHECK-NEXT: %k = ascend.const #ascend.bits<"0x007C"> : tensor<f16>
// CHECK-NEXT: %y = ascend.minimum %0, %k : tensor<2x8xf16>
// CHECK-NEXT: %1 = ascend.cast %y : tensor<2x8xf32>
// CHECK-NEXT: func.return %1 : tensor<2x8xf32>

// -----

// The sums of a quantised product are too large for f16 until they are scaled.
func.func @dequantisation(%x: tensor<2x8xi8>, %scale: tensor<f32>) -> tensor<2x8xf32> {
  %sums = ascend.opaque %x {op_type = "MatMulInteger"} : tensor<2x8xi32>
  %wide = ascend.cast %sums : tensor<2x8xf32>
  %both = ascend.mul %scale, %scale : tensor<f32>
  %real = ascend.mul %wide, %both : tensor<2x8xf32>
  %y = ascend.relu %real : tensor<2x8xf32>
  func.return %y : tensor<2x8xf32>
}
// CHECK-LABEL: @dequantisation(
// CHECK-NEXT: %sums = ascend.opaque %x {op_type = "MatMulInteger"} : tensor<2x8xi32>
// CHECK-NEXT: %wide = ascend.cast %sums : tensor<2x8xf32>
// CHECK-NEXT: %both = ascend.mul %scale, %scale : tensor<f32>
// CHECK-NEXT: %real = ascend.mul %wide, %both : tensor<2x8xf32>
// CHECK-NEXT: %0 = ascend.cast %real : tensor<2x8xf16>
// CHECK-NEXT: %y = ascend.relu %0 : tensor<2x8xf16>
// CHECK-NEXT: %1 = ascend.cast %y : tensor<2x8xf32>
// CHECK-NEXT: func.return %1 : tensor<2x8xf32>

// -----

// 950 casts f64 to f32, and not to f16.
func.func @no_direct_cast(%x: tensor<2x8xf64>) -> tensor<2x8xf32> {
  %single = ascend.cast %x : tensor<2x8xf32>
  %y = ascend.relu %single : tensor<2x8xf32>
  func.return %y : tensor<2x8xf32>
}
// CHECK-LABEL: @no_direct_cast(
// CHECK-NEXT: %single = ascend.cast %x : tensor<2x8xf32>
// CHECK-NEXT: %0 = ascend.cast %single : tensor<2x8xf16>
// CHECK-NEXT: %y = ascend.relu %0 : tensor<2x8xf16>
// CHECK-NEXT: %1 = ascend.cast %y : tensor<2x8xf32>
// CHECK-NEXT: func.return %1 : tensor<2x8xf32>

// -----

// The mask would be -inf. After the softmax its size no longer shows.
func.func @mask(%x: tensor<2x8xf32>) -> tensor<2x8xf32> {
  %k = ascend.const dense<-1.0e+30> : tensor<f32>
  %a = ascend.add %x, %k : tensor<2x8xf32>
  %s = ascend.softmax_v2 %a {axes = [1]} : tensor<2x8xf32>
  %y = ascend.relu %s : tensor<2x8xf32>
  func.return %y : tensor<2x8xf32>
}
// CHECK-LABEL: @mask(
// CHECK-NEXT: %k = ascend.const dense<-1.000000e+30> : tensor<f32>
// CHECK-NEXT: %a = ascend.add %x, %k : tensor<2x8xf32>
// CHECK-NEXT: %s = ascend.softmax_v2 %a {axes = [1]} : tensor<2x8xf32>
// CHECK-NEXT: %0 = ascend.cast %s : tensor<2x8xf16>
// CHECK-NEXT: %y = ascend.relu %0 : tensor<2x8xf16>
// CHECK-NEXT: %1 = ascend.cast %y : tensor<2x8xf32>
// CHECK-NEXT: func.return %1 : tensor<2x8xf32>

// -----

// The epsilon would be 0.
func.func @epsilon(%x: tensor<2x8xf32>) -> tensor<2x8xf32> {
  %k = ascend.const dense<1.0e-12> : tensor<f32>
  %a = ascend.add %x, %k : tensor<2x8xf32>
  %y = ascend.real_div %x, %a : tensor<2x8xf32>
  func.return %y : tensor<2x8xf32>
}
// CHECK-LABEL: @epsilon(
// CHECK-NEXT: %k = ascend.const dense<1.000000e-12> : tensor<f32>
// CHECK-NEXT: %a = ascend.add %x, %k : tensor<2x8xf32>
// CHECK-NEXT: %y = ascend.real_div %x, %a : tensor<2x8xf32>
// CHECK-NEXT: func.return %y : tensor<2x8xf32>

// -----

// f16 does not hold 2049.
func.func @floats_that_become_indices(%x: tensor<2x8xf32>) -> tensor<2x8xi64> {
  %a = ascend.floor %x : tensor<2x8xf32>
  %y = ascend.cast %a : tensor<2x8xi64>
  func.return %y : tensor<2x8xi64>
}
// CHECK-LABEL: @floats_that_become_indices(
// CHECK-NEXT: %a = ascend.floor %x : tensor<2x8xf32>
// CHECK-NEXT: %y = ascend.cast %a : tensor<2x8xi64>
// CHECK-NEXT: func.return %y : tensor<2x8xi64>

// Sums, an RMS norm and its quantisers become one op.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=MultiAddRmsNormDynamicQuantFusionPass
// RUN: %{fuse} --fusion-pipeline=A3 2> %t | filecheck %s --check-prefixes=CHECK
// RUN: filecheck %s --check-prefixes=WHY < %t
// RUN: %{fuse} --fusion-pipeline=950 --verify-diagnostics

// CHECK-LABEL: @no_add(
// CHECK-NEXT: %0, %1, %2, %3, %4, %5 = ascend.multi_add_rms_norm_dynamic_quant %x, %r, %gamma {epsilon = 2.500000e-01} : tensor<2x3x4xi8>, tensor<1xi8>, tensor<2x3x4xf16>, tensor<2x3x4xf16>, tensor<2x3xf32>, tensor<1xf32>
// CHECK-NEXT: func.return %2, %0, %4, %3 : tensor<2x3x4xf16>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf16>
// WHY: remark: MultiAddRmsNormDynamicQuantFusionPass: dynamic_quant, add_rms_norm -> multi_add_rms_norm_dynamic_quant
func.func @no_add(%x: tensor<2x3x4xf16>, %r: tensor<2x3x4xf16>, %gamma: tensor<4xf16>) -> (tensor<2x3x4xf16>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf16>) {
  %0, %1 = ascend.add_rms_norm %x, %r, %gamma {epsilon = 2.500000e-01} : tensor<2x3x4xf16>, tensor<2x3x4xf16>
  %2, %3 = ascend.dynamic_quant %0 : tensor<2x3x4xi8>, tensor<2x3xf32>
  func.return %1, %2, %3, %0 : tensor<2x3x4xf16>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf16>
}

// -----

// CHECK-LABEL: @two_adds_two_quantisers(
// CHECK-NEXT: %0, %1, %2, %3, %4, %5 = ascend.multi_add_rms_norm_dynamic_quant %x, %a, %b, %r, %gamma, %s, %t {epsilon = 2.500000e-01} : tensor<2x3x4xi8>, tensor<2x3x4xi8>, tensor<2x3x4xbf16>, tensor<2x3x4xbf16>, tensor<2x3xf32>, tensor<2x3xf32>
// CHECK-NEXT: func.return %2, %0, %4, %1, %5, %3 : tensor<2x3x4xbf16>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xbf16>
// WHY: remark: MultiAddRmsNormDynamicQuantFusionPass: dynamic_quant, dynamic_quant, add, add, add_rms_norm -> multi_add_rms_norm_dynamic_quant
func.func @two_adds_two_quantisers(%x: tensor<2x3x4xbf16>, %a: tensor<2x3x4xbf16>, %b: tensor<2x3x4xbf16>, %r: tensor<2x3x4xbf16>, %gamma: tensor<4xbf16>, %s: tensor<4xbf16>, %t: tensor<4xbf16>) -> (tensor<2x3x4xbf16>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xbf16>) {
  %0 = ascend.add %x, %a : tensor<2x3x4xbf16>
  %1 = ascend.add %0, %b : tensor<2x3x4xbf16>
  %2, %3 = ascend.add_rms_norm %1, %r, %gamma {epsilon = 2.500000e-01} : tensor<2x3x4xbf16>, tensor<2x3x4xbf16>
  %4, %5 = ascend.dynamic_quant %2, %s : tensor<2x3x4xi8>, tensor<2x3xf32>
  %6, %7 = ascend.dynamic_quant %2, %t : tensor<2x3x4xi8>, tensor<2x3xf32>
  func.return %3, %4, %5, %6, %7, %2 : tensor<2x3x4xbf16>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xbf16>
}

// -----

// The first stays.
// CHECK-LABEL: @five_adds(
// CHECK-NEXT: %0 = ascend.add %x, %a : tensor<2x3x4xf16>
// CHECK-NEXT: %1, %2, %3, %4, %5, %6 = ascend.multi_add_rms_norm_dynamic_quant %0, %b, %c, %d, %e, %r, %gamma, %s {epsilon = 2.500000e-01} : tensor<2x3x4xi8>, tensor<1xi8>, tensor<2x3x4xf16>, tensor<2x3x4xf16>, tensor<2x3xf32>, tensor<1xf32>
// CHECK-NEXT: func.return %3, %1, %5, %4 : tensor<2x3x4xf16>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf16>
// WHY: remark: MultiAddRmsNormDynamicQuantFusionPass: dynamic_quant, add, add, add, add, add_rms_norm -> multi_add_rms_norm_dynamic_quant
func.func @five_adds(%x: tensor<2x3x4xf16>, %a: tensor<2x3x4xf16>, %b: tensor<2x3x4xf16>, %c: tensor<2x3x4xf16>, %d: tensor<2x3x4xf16>, %e: tensor<2x3x4xf16>, %r: tensor<2x3x4xf16>, %gamma: tensor<4xf16>, %s: tensor<4xf16>) -> (tensor<2x3x4xf16>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf16>) {
  %0 = ascend.add %x, %a : tensor<2x3x4xf16>
  %1 = ascend.add %0, %b : tensor<2x3x4xf16>
  %2 = ascend.add %1, %c : tensor<2x3x4xf16>
  %3 = ascend.add %2, %d : tensor<2x3x4xf16>
  %4 = ascend.add %3, %e : tensor<2x3x4xf16>
  %5, %6 = ascend.add_rms_norm %4, %r, %gamma {epsilon = 2.500000e-01} : tensor<2x3x4xf16>, tensor<2x3x4xf16>
  %7, %8 = ascend.dynamic_quant %5, %s : tensor<2x3x4xi8>, tensor<2x3xf32>
  func.return %6, %7, %8, %5 : tensor<2x3x4xf16>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf16>
}

// -----

// CHECK-LABEL: @broadcast_add(
// CHECK-NEXT: %0 = ascend.add %x, %a : tensor<2x3x4xf16>
// CHECK-NEXT: %1, %2, %3, %4, %5, %6 = ascend.multi_add_rms_norm_dynamic_quant %0, %b, %r, %gamma, %s {epsilon = 2.500000e-01} : tensor<2x3x4xi8>, tensor<1xi8>, tensor<2x3x4xf16>, tensor<2x3x4xf16>, tensor<2x3xf32>, tensor<1xf32>
// CHECK-NEXT: func.return %3, %1, %5, %4 : tensor<2x3x4xf16>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf16>
// WHY: remark: MultiAddRmsNormDynamicQuantFusionPass: dynamic_quant, add, add_rms_norm -> multi_add_rms_norm_dynamic_quant
func.func @broadcast_add(%x: tensor<2x3x4xf16>, %a: tensor<3x4xf16>, %b: tensor<2x3x4xf16>, %r: tensor<2x3x4xf16>, %gamma: tensor<4xf16>, %s: tensor<4xf16>) -> (tensor<2x3x4xf16>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf16>) {
  %0 = ascend.add %x, %a : tensor<2x3x4xf16>
  %1 = ascend.add %0, %b : tensor<2x3x4xf16>
  %2, %3 = ascend.add_rms_norm %1, %r, %gamma {epsilon = 2.500000e-01} : tensor<2x3x4xf16>, tensor<2x3x4xf16>
  %4, %5 = ascend.dynamic_quant %2, %s : tensor<2x3x4xi8>, tensor<2x3xf32>
  func.return %3, %4, %5, %2 : tensor<2x3x4xf16>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf16>
}

// -----

// CHECK-LABEL: @shared_add(
// CHECK-NEXT: %0 = ascend.add %x, %a : tensor<2x3x4xf16>
// CHECK-NEXT: %1, %2, %3, %4, %5, %6 = ascend.multi_add_rms_norm_dynamic_quant %0, %b, %r, %gamma, %s {epsilon = 2.500000e-01} : tensor<2x3x4xi8>, tensor<1xi8>, tensor<2x3x4xf16>, tensor<2x3x4xf16>, tensor<2x3xf32>, tensor<1xf32>
// CHECK-NEXT: func.return %0, %3, %1, %5, %4 : tensor<2x3x4xf16>, tensor<2x3x4xf16>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf16>
// WHY: remark: MultiAddRmsNormDynamicQuantFusionPass: dynamic_quant, add, add_rms_norm -> multi_add_rms_norm_dynamic_quant
func.func @shared_add(%x: tensor<2x3x4xf16>, %a: tensor<2x3x4xf16>, %b: tensor<2x3x4xf16>, %r: tensor<2x3x4xf16>, %gamma: tensor<4xf16>, %s: tensor<4xf16>) -> (tensor<2x3x4xf16>, tensor<2x3x4xf16>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf16>) {
  %0 = ascend.add %x, %a : tensor<2x3x4xf16>
  %1 = ascend.add %0, %b : tensor<2x3x4xf16>
  %2, %3 = ascend.add_rms_norm %1, %r, %gamma {epsilon = 2.500000e-01} : tensor<2x3x4xf16>, tensor<2x3x4xf16>
  %4, %5 = ascend.dynamic_quant %2, %s : tensor<2x3x4xi8>, tensor<2x3xf32>
  func.return %0, %3, %4, %5, %2 : tensor<2x3x4xf16>, tensor<2x3x4xf16>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf16>
}

// -----

// CHECK-LABEL: @reshaped(
// CHECK-NEXT: %0, %1, %2, %3, %4, %5 = ascend.multi_add_rms_norm_dynamic_quant %x, %r, %gamma, %s {epsilon = 2.500000e-01} : tensor<2x3x4xi8>, tensor<1xi8>, tensor<2x3x4xf16>, tensor<2x3x4xf16>, tensor<2x3xf32>, tensor<1xf32>
// CHECK-NEXT: %6 = ascend.const dense<[6, 4]> : tensor<2xi64>
// CHECK-NEXT: %7 = ascend.reshape %0, %6 : tensor<6x4xi8>
// CHECK-NEXT: %8 = ascend.const dense<6> : tensor<1xi64>
// CHECK-NEXT: %9 = ascend.reshape %4, %8 : tensor<6xf32>
// CHECK-NEXT: %10 = ascend.const dense<[6, 4]> : tensor<2xi64>
// CHECK-NEXT: %11 = ascend.reshape %3, %10 : tensor<6x4xf16>
// CHECK-NEXT: func.return %2, %7, %9, %11 : tensor<2x3x4xf16>, tensor<6x4xi8>, tensor<6xf32>, tensor<6x4xf16>
// WHY: remark: MultiAddRmsNormDynamicQuantFusionPass: dynamic_quant, add_rms_norm -> multi_add_rms_norm_dynamic_quant, reshape, reshape
func.func @reshaped(%x: tensor<2x3x4xf16>, %r: tensor<2x3x4xf16>, %gamma: tensor<4xf16>, %s: tensor<4xf16>) -> (tensor<2x3x4xf16>, tensor<6x4xi8>, tensor<6xf32>, tensor<6x4xf16>) {
  %0, %1 = ascend.add_rms_norm %x, %r, %gamma {epsilon = 2.500000e-01} : tensor<2x3x4xf16>, tensor<2x3x4xf16>
  %2 = ascend.const dense<[6, 4]> : tensor<2xi64>
  %3 = ascend.reshape %0, %2 : tensor<6x4xf16>
  %4, %5 = ascend.dynamic_quant %3, %s : tensor<6x4xi8>, tensor<6xf32>
  func.return %1, %4, %5, %3 : tensor<2x3x4xf16>, tensor<6x4xi8>, tensor<6xf32>, tensor<6x4xf16>
}

// -----

// CHECK-LABEL: @new_rows(
// CHECK-NEXT: %0, %1 = ascend.add_rms_norm %x, %r, %gamma {epsilon = 2.500000e-01} : tensor<2x3x4xf16>, tensor<2x3x4xf16>
// CHECK-NEXT: %2 = ascend.const dense<[2, 12]> : tensor<2xi64>
// CHECK-NEXT: %3 = ascend.reshape %0, %2 : tensor<2x12xf16>
// CHECK-NEXT: %4, %5 = ascend.dynamic_quant %3 : tensor<2x12xi8>, tensor<2xf32>
// CHECK-NEXT: func.return %1, %4, %5, %3 : tensor<2x3x4xf16>, tensor<2x12xi8>, tensor<2xf32>, tensor<2x12xf16>
// WHY: remark: MultiAddRmsNormDynamicQuantFusionPass declined: the reshape changes the last axis
func.func @new_rows(%x: tensor<2x3x4xf16>, %r: tensor<2x3x4xf16>, %gamma: tensor<4xf16>) -> (tensor<2x3x4xf16>, tensor<2x12xi8>, tensor<2xf32>, tensor<2x12xf16>) {
  %0, %1 = ascend.add_rms_norm %x, %r, %gamma {epsilon = 2.500000e-01} : tensor<2x3x4xf16>, tensor<2x3x4xf16>
  %2 = ascend.const dense<[2, 12]> : tensor<2xi64>
  %3 = ascend.reshape %0, %2 : tensor<2x12xf16>
  %4, %5 = ascend.dynamic_quant %3 : tensor<2x12xi8>, tensor<2xf32>
  func.return %1, %4, %5, %3 : tensor<2x3x4xf16>, tensor<2x12xi8>, tensor<2xf32>, tensor<2x12xf16>
}

// -----

// CHECK-LABEL: @f8(
// CHECK-NEXT: %0, %1 = ascend.add_rms_norm %x, %r, %gamma {epsilon = 2.500000e-01} : tensor<2x3x4xf16>, tensor<2x3x4xf16>
// CHECK-NEXT: %2, %3 = ascend.dynamic_quant %0, %s : tensor<2x3x4xf8E4M3FN>, tensor<2x3xf32>
// CHECK-NEXT: func.return %1, %2, %3, %0 : tensor<2x3x4xf16>, tensor<2x3x4xf8E4M3FN>, tensor<2x3xf32>, tensor<2x3x4xf16>
// WHY: remark: MultiAddRmsNormDynamicQuantFusionPass declined: the codes are not i8
func.func @f8(%x: tensor<2x3x4xf16>, %r: tensor<2x3x4xf16>, %gamma: tensor<4xf16>, %s: tensor<4xf16>) -> (tensor<2x3x4xf16>, tensor<2x3x4xf8E4M3FN>, tensor<2x3xf32>, tensor<2x3x4xf16>) {
  %0, %1 = ascend.add_rms_norm %x, %r, %gamma {epsilon = 2.500000e-01} : tensor<2x3x4xf16>, tensor<2x3x4xf16>
  %2, %3 = ascend.dynamic_quant %0, %s : tensor<2x3x4xf8E4M3FN>, tensor<2x3xf32>
  func.return %1, %2, %3, %0 : tensor<2x3x4xf16>, tensor<2x3x4xf8E4M3FN>, tensor<2x3xf32>, tensor<2x3x4xf16>
}

// -----

// CHECK-LABEL: @gamma_of_two_axes(
// CHECK-NEXT: %0, %1 = ascend.add_rms_norm %x, %r, %gamma {epsilon = 2.500000e-01} : tensor<2x3x4xf16>, tensor<2x3x4xf16>
// CHECK-NEXT: %2, %3 = ascend.dynamic_quant %0, %s : tensor<2x3x4xi8>, tensor<2x3xf32>
// CHECK-NEXT: func.return %1, %2, %3, %0 : tensor<2x3x4xf16>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf16>
// WHY: remark: MultiAddRmsNormDynamicQuantFusionPass declined: gamma is not a list in x's dtype
func.func @gamma_of_two_axes(%x: tensor<2x3x4xf16>, %r: tensor<2x3x4xf16>, %gamma: tensor<3x4xf16>, %s: tensor<4xf16>) -> (tensor<2x3x4xf16>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf16>) {
  %0, %1 = ascend.add_rms_norm %x, %r, %gamma {epsilon = 2.500000e-01} : tensor<2x3x4xf16>, tensor<2x3x4xf16>
  %2, %3 = ascend.dynamic_quant %0, %s : tensor<2x3x4xi8>, tensor<2x3xf32>
  func.return %1, %2, %3, %0 : tensor<2x3x4xf16>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf16>
}

// -----

// CHECK-LABEL: @f32(
// CHECK-NEXT: %0, %1 = ascend.add_rms_norm %x, %r, %gamma {epsilon = 2.500000e-01} : tensor<2x3x4xf32>, tensor<2x3x4xf32>
// CHECK-NEXT: %2 = ascend.cast %0 : tensor<2x3x4xf16>
// CHECK-NEXT: %3, %4 = ascend.dynamic_quant %2, %s : tensor<2x3x4xi8>, tensor<2x3xf32>
// CHECK-NEXT: func.return %1, %3, %4, %0 : tensor<2x3x4xf32>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf32>
func.func @f32(%x: tensor<2x3x4xf32>, %r: tensor<2x3x4xf32>, %gamma: tensor<4xf32>, %s: tensor<4xf16>) -> (tensor<2x3x4xf32>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf32>) {
  %0, %1 = ascend.add_rms_norm %x, %r, %gamma {epsilon = 2.500000e-01} : tensor<2x3x4xf32>, tensor<2x3x4xf32>
  %2 = ascend.cast %0 : tensor<2x3x4xf16>
  %3, %4 = ascend.dynamic_quant %2, %s : tensor<2x3x4xi8>, tensor<2x3xf32>
  func.return %1, %3, %4, %0 : tensor<2x3x4xf32>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf32>
}

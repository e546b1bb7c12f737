// An RMS norm of a sum, its cast to f32 and its quantisers become one op.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=AddRmsNormDynamicQuantV2FusionPass
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s --check-prefixes=CHECK,ON-910B
// RUN: filecheck %s --check-prefixes=WHY,WHY-910B < %t
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s --check-prefixes=CHECK,ON-950
// RUN: filecheck %s --check-prefixes=WHY,WHY-950 < %t
// RUN: %{fuse} --fusion-pipeline=A3 --verify-diagnostics

// CHECK-LABEL: @smoothed(
// CHECK-NEXT: %0, %1, %2, %3, %4, %5, %6 = ascend.add_rms_norm_dynamic_quant_v2 %x, %r, %gamma, %s {epsilon = 2.500000e-01} : tensor<2x3x4xi8>, tensor<1xi8>, tensor<2x3x4xf32>, tensor<2x3x4xf16>, tensor<2x3x4xf16>, tensor<2x3xf32>, tensor<1xf32>
// CHECK-NEXT: func.return %4, %2, %0, %5, %3 : tensor<2x3x4xf16>, tensor<2x3x4xf32>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf16>
// WHY: remark: AddRmsNormDynamicQuantV2FusionPass: dynamic_quant, cast, add_rms_norm -> add_rms_norm_dynamic_quant_v2
func.func @smoothed(%x: tensor<2x3x4xf16>, %r: tensor<2x3x4xf16>, %gamma: tensor<4xf16>, %s: tensor<4xf16>) -> (tensor<2x3x4xf16>, tensor<2x3x4xf32>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf16>) {
  %0, %1 = ascend.add_rms_norm %x, %r, %gamma {epsilon = 2.500000e-01} : tensor<2x3x4xf16>, tensor<2x3x4xf16>
  %2 = ascend.cast %0 : tensor<2x3x4xf32>
  %3, %4 = ascend.dynamic_quant %0, %s : tensor<2x3x4xi8>, tensor<2x3xf32>
  func.return %1, %2, %3, %4, %0 : tensor<2x3x4xf16>, tensor<2x3x4xf32>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf16>
}

// -----

// CHECK-LABEL: @plain_bf16(
// CHECK-NEXT: %0, %1, %2, %3, %4, %5, %6 = ascend.add_rms_norm_dynamic_quant_v2 %x, %r, %gamma {epsilon = 2.500000e-01} : tensor<2x3x4xi8>, tensor<1xi8>, tensor<2x3x4xf32>, tensor<2x3x4xbf16>, tensor<2x3x4xbf16>, tensor<2x3xf32>, tensor<1xf32>
// CHECK-NEXT: func.return %4, %2, %0, %5, %3 : tensor<2x3x4xbf16>, tensor<2x3x4xf32>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xbf16>
// WHY: remark: AddRmsNormDynamicQuantV2FusionPass: dynamic_quant, cast, add_rms_norm -> add_rms_norm_dynamic_quant_v2
func.func @plain_bf16(%x: tensor<2x3x4xbf16>, %r: tensor<2x3x4xbf16>, %gamma: tensor<4xbf16>) -> (tensor<2x3x4xbf16>, tensor<2x3x4xf32>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xbf16>) {
  %0, %1 = ascend.add_rms_norm %x, %r, %gamma {epsilon = 2.500000e-01} : tensor<2x3x4xbf16>, tensor<2x3x4xbf16>
  %2 = ascend.cast %0 : tensor<2x3x4xf32>
  %3, %4 = ascend.dynamic_quant %0 : tensor<2x3x4xi8>, tensor<2x3xf32>
  func.return %1, %2, %3, %4, %0 : tensor<2x3x4xbf16>, tensor<2x3x4xf32>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xbf16>
}

// -----

// CHECK-LABEL: @two_quantisers(
// CHECK-NEXT: %0, %1, %2, %3, %4, %5, %6 = ascend.add_rms_norm_dynamic_quant_v2 %x, %r, %gamma, %s, %t {epsilon = 2.500000e-01} : tensor<2x3x4xi8>, tensor<2x3x4xi8>, tensor<2x3x4xf32>, tensor<2x3x4xf16>, tensor<2x3x4xf16>, tensor<2x3xf32>, tensor<2x3xf32>
// CHECK-NEXT: func.return %4, %2, %0, %5, %1, %6, %3 : tensor<2x3x4xf16>, tensor<2x3x4xf32>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf16>
// WHY: remark: AddRmsNormDynamicQuantV2FusionPass: dynamic_quant, dynamic_quant, cast, add_rms_norm -> add_rms_norm_dynamic_quant_v2
func.func @two_quantisers(%x: tensor<2x3x4xf16>, %r: tensor<2x3x4xf16>, %gamma: tensor<4xf16>, %s: tensor<4xf16>, %t: tensor<4xf16>) -> (tensor<2x3x4xf16>, tensor<2x3x4xf32>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf16>) {
  %0, %1 = ascend.add_rms_norm %x, %r, %gamma {epsilon = 2.500000e-01} : tensor<2x3x4xf16>, tensor<2x3x4xf16>
  %2 = ascend.cast %0 : tensor<2x3x4xf32>
  %3, %4 = ascend.dynamic_quant %0, %s : tensor<2x3x4xi8>, tensor<2x3xf32>
  %5, %6 = ascend.dynamic_quant %0, %t : tensor<2x3x4xi8>, tensor<2x3xf32>
  func.return %1, %2, %3, %4, %5, %6, %0 : tensor<2x3x4xf16>, tensor<2x3x4xf32>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf16>
}

// -----

// ON-910B-LABEL: @f8(
// ON-910B-NEXT: %0, %1 = ascend.add_rms_norm %x, %r, %gamma {epsilon = 2.500000e-01} : tensor<2x3x4xf16>, tensor<2x3x4xf16>
// ON-910B-NEXT: %2 = ascend.cast %0 : tensor<2x3x4xf32>
// ON-910B-NEXT: %3, %4 = ascend.dynamic_quant %0, %s : tensor<2x3x4xf8E4M3FN>, tensor<2x3xf32>
// ON-910B-NEXT: func.return %1, %2, %3, %4, %0 : tensor<2x3x4xf16>, tensor<2x3x4xf32>, tensor<2x3x4xf8E4M3FN>, tensor<2x3xf32>, tensor<2x3x4xf16>
// WHY-910B: remark: AddRmsNormDynamicQuantV2FusionPass declined: 910b's kernel for add_rms_norm_dynamic_quant_v2 gives no f8
// ON-950-LABEL: @f8(
// ON-950-NEXT: %0, %1, %2, %3, %4, %5, %6 = ascend.add_rms_norm_dynamic_quant_v2 %x, %r, %gamma, %s {epsilon = 2.500000e-01} : tensor<2x3x4xf8E4M3FN>, tensor<1xf8E4M3FN>, tensor<2x3x4xf32>, tensor<2x3x4xf16>, tensor<2x3x4xf16>, tensor<2x3xf32>, tensor<1xf32>
// ON-950-NEXT: func.return %4, %2, %0, %5, %3 : tensor<2x3x4xf16>, tensor<2x3x4xf32>, tensor<2x3x4xf8E4M3FN>, tensor<2x3xf32>, tensor<2x3x4xf16>
// WHY-950: remark: AddRmsNormDynamicQuantV2FusionPass: dynamic_quant, cast, add_rms_norm -> add_rms_norm_dynamic_quant_v2
func.func @f8(%x: tensor<2x3x4xf16>, %r: tensor<2x3x4xf16>, %gamma: tensor<4xf16>, %s: tensor<4xf16>) -> (tensor<2x3x4xf16>, tensor<2x3x4xf32>, tensor<2x3x4xf8E4M3FN>, tensor<2x3xf32>, tensor<2x3x4xf16>) {
  %0, %1 = ascend.add_rms_norm %x, %r, %gamma {epsilon = 2.500000e-01} : tensor<2x3x4xf16>, tensor<2x3x4xf16>
  %2 = ascend.cast %0 : tensor<2x3x4xf32>
  %3, %4 = ascend.dynamic_quant %0, %s : tensor<2x3x4xf8E4M3FN>, tensor<2x3xf32>
  func.return %1, %2, %3, %4, %0 : tensor<2x3x4xf16>, tensor<2x3x4xf32>, tensor<2x3x4xf8E4M3FN>, tensor<2x3xf32>, tensor<2x3x4xf16>
}

// -----

// CHECK-LABEL: @no_cast(
// CHECK-NEXT: %0, %1 = ascend.add_rms_norm %x, %r, %gamma {epsilon = 2.500000e-01} : tensor<2x3x4xf16>, tensor<2x3x4xf16>
// CHECK-NEXT: %2, %3 = ascend.dynamic_quant %0, %s : tensor<2x3x4xi8>, tensor<2x3xf32>
// CHECK-NEXT: func.return %1, %2, %3, %0 : tensor<2x3x4xf16>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf16>
func.func @no_cast(%x: tensor<2x3x4xf16>, %r: tensor<2x3x4xf16>, %gamma: tensor<4xf16>, %s: tensor<4xf16>) -> (tensor<2x3x4xf16>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf16>) {
  %0, %1 = ascend.add_rms_norm %x, %r, %gamma {epsilon = 2.500000e-01} : tensor<2x3x4xf16>, tensor<2x3x4xf16>
  %2, %3 = ascend.dynamic_quant %0, %s : tensor<2x3x4xi8>, tensor<2x3xf32>
  func.return %1, %2, %3, %0 : tensor<2x3x4xf16>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf16>
}

// -----

// CHECK-LABEL: @cast_to_bf16(
// CHECK-NEXT: %0, %1 = ascend.add_rms_norm %x, %r, %gamma {epsilon = 2.500000e-01} : tensor<2x3x4xf16>, tensor<2x3x4xf16>
// CHECK-NEXT: %2 = ascend.cast %0 : tensor<2x3x4xbf16>
// CHECK-NEXT: %3, %4 = ascend.dynamic_quant %0, %s : tensor<2x3x4xi8>, tensor<2x3xf32>
// CHECK-NEXT: func.return %1, %2, %3, %4, %0 : tensor<2x3x4xf16>, tensor<2x3x4xbf16>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf16>
// WHY: remark: AddRmsNormDynamicQuantV2FusionPass declined: the cast is not to f32
func.func @cast_to_bf16(%x: tensor<2x3x4xf16>, %r: tensor<2x3x4xf16>, %gamma: tensor<4xf16>, %s: tensor<4xf16>) -> (tensor<2x3x4xf16>, tensor<2x3x4xbf16>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf16>) {
  %0, %1 = ascend.add_rms_norm %x, %r, %gamma {epsilon = 2.500000e-01} : tensor<2x3x4xf16>, tensor<2x3x4xf16>
  %2 = ascend.cast %0 : tensor<2x3x4xbf16>
  %3, %4 = ascend.dynamic_quant %0, %s : tensor<2x3x4xi8>, tensor<2x3xf32>
  func.return %1, %2, %3, %4, %0 : tensor<2x3x4xf16>, tensor<2x3x4xbf16>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf16>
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

// -----

// CHECK-LABEL: @other_user(
// CHECK-NEXT: %0, %1 = ascend.add_rms_norm %x, %r, %gamma {epsilon = 2.500000e-01} : tensor<2x3x4xf16>, tensor<2x3x4xf16>
// CHECK-NEXT: %2 = ascend.cast %0 : tensor<2x3x4xf32>
// CHECK-NEXT: %3, %4 = ascend.dynamic_quant %0, %s : tensor<2x3x4xi8>, tensor<2x3xf32>
// CHECK-NEXT: %5 = ascend.neg %0 : tensor<2x3x4xf16>
// CHECK-NEXT: func.return %1, %2, %3, %4, %5 : tensor<2x3x4xf16>, tensor<2x3x4xf32>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf16>
// WHY: remark: AddRmsNormDynamicQuantV2FusionPass declined: the norm has other users
func.func @other_user(%x: tensor<2x3x4xf16>, %r: tensor<2x3x4xf16>, %gamma: tensor<4xf16>, %s: tensor<4xf16>) -> (tensor<2x3x4xf16>, tensor<2x3x4xf32>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf16>) {
  %0, %1 = ascend.add_rms_norm %x, %r, %gamma {epsilon = 2.500000e-01} : tensor<2x3x4xf16>, tensor<2x3x4xf16>
  %2 = ascend.cast %0 : tensor<2x3x4xf32>
  %3, %4 = ascend.dynamic_quant %0, %s : tensor<2x3x4xi8>, tensor<2x3xf32>
  %5 = ascend.neg %0 : tensor<2x3x4xf16>
  func.return %1, %2, %3, %4, %5 : tensor<2x3x4xf16>, tensor<2x3x4xf32>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf16>
}

// -----

// CHECK-LABEL: @one_unsmoothed(
// CHECK-NEXT: %0, %1 = ascend.add_rms_norm %x, %r, %gamma {epsilon = 2.500000e-01} : tensor<2x3x4xf16>, tensor<2x3x4xf16>
// CHECK-NEXT: %2 = ascend.cast %0 : tensor<2x3x4xf32>
// CHECK-NEXT: %3, %4 = ascend.dynamic_quant %0, %s : tensor<2x3x4xi8>, tensor<2x3xf32>
// CHECK-NEXT: %5, %6 = ascend.dynamic_quant %0 : tensor<2x3x4xi8>, tensor<2x3xf32>
// CHECK-NEXT: func.return %1, %2, %3, %4, %5, %6, %0 : tensor<2x3x4xf16>, tensor<2x3x4xf32>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf16>
// WHY: remark: AddRmsNormDynamicQuantV2FusionPass declined: of two quantisers, one does not smooth
func.func @one_unsmoothed(%x: tensor<2x3x4xf16>, %r: tensor<2x3x4xf16>, %gamma: tensor<4xf16>, %s: tensor<4xf16>) -> (tensor<2x3x4xf16>, tensor<2x3x4xf32>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf16>) {
  %0, %1 = ascend.add_rms_norm %x, %r, %gamma {epsilon = 2.500000e-01} : tensor<2x3x4xf16>, tensor<2x3x4xf16>
  %2 = ascend.cast %0 : tensor<2x3x4xf32>
  %3, %4 = ascend.dynamic_quant %0, %s : tensor<2x3x4xi8>, tensor<2x3xf32>
  %5, %6 = ascend.dynamic_quant %0 : tensor<2x3x4xi8>, tensor<2x3xf32>
  func.return %1, %2, %3, %4, %5, %6, %0 : tensor<2x3x4xf16>, tensor<2x3x4xf32>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf16>
}

// -----

// CHECK-LABEL: @dtypes_differ(
// CHECK-NEXT: %0, %1 = ascend.add_rms_norm %x, %r, %gamma {epsilon = 2.500000e-01} : tensor<2x3x4xf16>, tensor<2x3x4xf16>
// CHECK-NEXT: %2 = ascend.cast %0 : tensor<2x3x4xf32>
// CHECK-NEXT: %3, %4 = ascend.dynamic_quant %0, %s : tensor<2x3x4xi8>, tensor<2x3xf32>
// CHECK-NEXT: %5, %6 = ascend.dynamic_quant %0, %t : tensor<2x3x4xf8E5M2>, tensor<2x3xf32>
// CHECK-NEXT: func.return %1, %2, %3, %4, %5, %6, %0 : tensor<2x3x4xf16>, tensor<2x3x4xf32>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf8E5M2>, tensor<2x3xf32>, tensor<2x3x4xf16>
// WHY: remark: AddRmsNormDynamicQuantV2FusionPass declined: the quantisers give different dtypes
func.func @dtypes_differ(%x: tensor<2x3x4xf16>, %r: tensor<2x3x4xf16>, %gamma: tensor<4xf16>, %s: tensor<4xf16>, %t: tensor<4xf16>) -> (tensor<2x3x4xf16>, tensor<2x3x4xf32>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf8E5M2>, tensor<2x3xf32>, tensor<2x3x4xf16>) {
  %0, %1 = ascend.add_rms_norm %x, %r, %gamma {epsilon = 2.500000e-01} : tensor<2x3x4xf16>, tensor<2x3x4xf16>
  %2 = ascend.cast %0 : tensor<2x3x4xf32>
  %3, %4 = ascend.dynamic_quant %0, %s : tensor<2x3x4xi8>, tensor<2x3xf32>
  %5, %6 = ascend.dynamic_quant %0, %t : tensor<2x3x4xf8E5M2>, tensor<2x3xf32>
  func.return %1, %2, %3, %4, %5, %6, %0 : tensor<2x3x4xf16>, tensor<2x3x4xf32>, tensor<2x3x4xi8>, tensor<2x3xf32>, tensor<2x3x4xf8E5M2>, tensor<2x3xf32>, tensor<2x3x4xf16>
}

// -----

// CHECK-LABEL: @i4(
// CHECK-NEXT: %0, %1, %2, %3, %4, %5, %6 = ascend.add_rms_norm_dynamic_quant_v2 %x, %r, %gamma, %s {epsilon = 2.500000e-01} : tensor<2x3x4xi4>, tensor<1xi4>, tensor<2x3x4xf32>, tensor<2x3x4xf16>, tensor<2x3x4xf16>, tensor<2x3xf32>, tensor<1xf32>
// CHECK-NEXT: func.return %4, %2, %0, %5, %3 : tensor<2x3x4xf16>, tensor<2x3x4xf32>, tensor<2x3x4xi4>, tensor<2x3xf32>, tensor<2x3x4xf16>
// WHY: remark: AddRmsNormDynamicQuantV2FusionPass: dynamic_quant, cast, add_rms_norm -> add_rms_norm_dynamic_quant_v2
func.func @i4(%x: tensor<2x3x4xf16>, %r: tensor<2x3x4xf16>, %gamma: tensor<4xf16>, %s: tensor<4xf16>) -> (tensor<2x3x4xf16>, tensor<2x3x4xf32>, tensor<2x3x4xi4>, tensor<2x3xf32>, tensor<2x3x4xf16>) {
  %0, %1 = ascend.add_rms_norm %x, %r, %gamma {epsilon = 2.500000e-01} : tensor<2x3x4xf16>, tensor<2x3x4xf16>
  %2 = ascend.cast %0 : tensor<2x3x4xf32>
  %3, %4 = ascend.dynamic_quant %0, %s : tensor<2x3x4xi4>, tensor<2x3xf32>
  func.return %1, %2, %3, %4, %0 : tensor<2x3x4xf16>, tensor<2x3x4xf32>, tensor<2x3x4xi4>, tensor<2x3xf32>, tensor<2x3x4xf16>
}


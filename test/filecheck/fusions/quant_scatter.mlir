// On 950, a step is quantised as it is written into its cache.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=AscendQuantV2ScatterFusionPass
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s --check-prefixes=CHECK,ON-950
// RUN: filecheck %s --check-prefixes=WHY-ON-950 < %t
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s --check-prefixes=CHECK,NOT-950

// CHECK-LABEL: @bf16(
// ON-950-NEXT: %y = ascend.quant_update_scatter %cache, %i, %x, %s {reciprocal_scale = true} : tensor<2x3x5x4xi8>
// ON-950-NEXT: func.return %y : tensor<2x3x5x4xi8>
// NOT-950-NEXT: %q = ascend.ascend_quant_v2
// NOT-950-NEXT: %y = ascend.scatter
// NOT-950-NEXT: func.return
func.func @bf16(%cache: tensor<2x3x5x4xi8>, %i: tensor<2xi64>, %x: tensor<2x3x1x4xbf16>, %s: tensor<4xbf16>) -> tensor<2x3x5x4xi8> {
  %q = ascend.ascend_quant_v2 %x, %s : tensor<2x3x1x4xi8>
  %y = ascend.scatter %cache, %i, %q {axis = -2} : tensor<2x3x5x4xi8>
  func.return %y : tensor<2x3x5x4xi8>
}

// -----

// CHECK-LABEL: @f16_with_offset_and_pairs(
// ON-950-NEXT: %y = ascend.quant_update_scatter %cache, %i, %x, %s, %o {axis = 1, reciprocal_scale = true} : tensor<2x3x5x4xi8>
// ON-950-NEXT: func.return %y : tensor<2x3x5x4xi8>
// NOT-950-NEXT: %q = ascend.ascend_quant_v2
// NOT-950-NEXT: %y = ascend.scatter
// NOT-950-NEXT: func.return
func.func @f16_with_offset_and_pairs(%cache: tensor<2x3x5x4xi8>, %i: tensor<1x2xi32>, %x: tensor<1x1x5x4xf16>, %s: tensor<1x1x1x4xf32>, %o: tensor<1x1x1x4xi32>) -> tensor<2x3x5x4xi8> {
  %q = ascend.ascend_quant_v2 %x, %s, %o : tensor<1x1x5x4xi8>
  %y = ascend.scatter %cache, %i, %q {axis = 1} : tensor<2x3x5x4xi8>
  func.return %y : tensor<2x3x5x4xi8>
}

// -----

// CHECK-LABEL: @f8(
// ON-950-NEXT: %y = ascend.quant_update_scatter %cache, %i, %x, %s, %o {reciprocal_scale = true} : tensor<2x3x5x4xf8E4M3FN>
// ON-950-NEXT: func.return %y : tensor<2x3x5x4xf8E4M3FN>
// NOT-950-NEXT: %q = ascend.ascend_quant_v2
// NOT-950-NEXT: %y = ascend.scatter
// NOT-950-NEXT: func.return
func.func @f8(%cache: tensor<2x3x5x4xf8E4M3FN>, %i: tensor<2xi64>, %x: tensor<2x3x1x4xbf16>, %s: tensor<4xbf16>, %o: tensor<4xbf16>) -> tensor<2x3x5x4xf8E4M3FN> {
  %q = ascend.ascend_quant_v2 %x, %s, %o : tensor<2x3x1x4xf8E4M3FN>
  %y = ascend.scatter %cache, %i, %q {axis = -2} : tensor<2x3x5x4xf8E4M3FN>
  func.return %y : tensor<2x3x5x4xf8E4M3FN>
}

// -----

// CHECK-LABEL: @f8_of_two_steps(
// ON-950-NEXT: %y = ascend.quant_update_scatter %cache, %i, %x, %s {reciprocal_scale = true} : tensor<2x3x5x4xf8E5M2>
// ON-950-NEXT: func.return %y : tensor<2x3x5x4xf8E5M2>
// NOT-950-NEXT: %q = ascend.ascend_quant_v2
// NOT-950-NEXT: %y = ascend.scatter
// NOT-950-NEXT: func.return
func.func @f8_of_two_steps(%cache: tensor<2x3x5x4xf8E5M2>, %i: tensor<2xi64>, %x: tensor<2x3x2x4xbf16>, %s: tensor<4xbf16>) -> tensor<2x3x5x4xf8E5M2> {
  %q = ascend.ascend_quant_v2 %x, %s : tensor<2x3x2x4xf8E5M2>
  %y = ascend.scatter %cache, %i, %q {axis = -2} : tensor<2x3x5x4xf8E5M2>
  func.return %y : tensor<2x3x5x4xf8E5M2>
}

// -----

// CHECK-LABEL: @sqrt_mode(
// CHECK-NEXT: %q = ascend.ascend_quant_v2
// CHECK-NEXT: %y = ascend.scatter
// CHECK-NEXT: func.return
// WHY-ON-950: declined: sqrt_mode is True, not False
func.func @sqrt_mode(%cache: tensor<2x3x5x4xi8>, %i: tensor<2xi64>, %x: tensor<2x3x1x4xbf16>, %s: tensor<4xbf16>) -> tensor<2x3x5x4xi8> {
  %q = ascend.ascend_quant_v2 %x, %s {sqrt_mode = true} : tensor<2x3x1x4xi8>
  %y = ascend.scatter %cache, %i, %q {axis = -2} : tensor<2x3x5x4xi8>
  func.return %y : tensor<2x3x5x4xi8>
}

// -----

// CHECK-LABEL: @floor(
// CHECK-NEXT: %q = ascend.ascend_quant_v2
// CHECK-NEXT: %y = ascend.scatter
// CHECK-NEXT: func.return
// WHY-ON-950: declined: round_mode is 'floor', not 'round'
func.func @floor(%cache: tensor<2x3x5x4xi8>, %i: tensor<2xi64>, %x: tensor<2x3x1x4xbf16>, %s: tensor<4xbf16>) -> tensor<2x3x5x4xi8> {
  %q = ascend.ascend_quant_v2 %x, %s {round_mode = "floor"} : tensor<2x3x1x4xi8>
  %y = ascend.scatter %cache, %i, %q {axis = -2} : tensor<2x3x5x4xi8>
  func.return %y : tensor<2x3x5x4xi8>
}

// -----

// CHECK-LABEL: @f32(
// CHECK-NEXT: %q = ascend.ascend_quant_v2
// CHECK-NEXT: %y = ascend.scatter
// CHECK-NEXT: func.return
// WHY-ON-950: declined: 950's kernel for quant_update_scatter takes only bf16, or f16 with f32 scales and i32 zero points
func.func @f32(%cache: tensor<2x3x5x4xi8>, %i: tensor<2xi64>, %x: tensor<2x3x1x4xf32>, %s: tensor<4xf32>) -> tensor<2x3x5x4xi8> {
  %q = ascend.ascend_quant_v2 %x, %s : tensor<2x3x1x4xi8>
  %y = ascend.scatter %cache, %i, %q {axis = -2} : tensor<2x3x5x4xi8>
  func.return %y : tensor<2x3x5x4xi8>
}

// -----

// CHECK-LABEL: @one_scale(
// CHECK-NEXT: %q = ascend.ascend_quant_v2
// CHECK-NEXT: %y = ascend.scatter
// CHECK-NEXT: func.return
// WHY-ON-950: declined: 950's kernel for quant_update_scatter needs a scale for each element
func.func @one_scale(%cache: tensor<2x3x5x4xi8>, %i: tensor<2xi64>, %x: tensor<2x3x1x4xbf16>, %s: tensor<1xbf16>) -> tensor<2x3x5x4xi8> {
  %q = ascend.ascend_quant_v2 %x, %s : tensor<2x3x1x4xi8>
  %y = ascend.scatter %cache, %i, %q {axis = -2} : tensor<2x3x5x4xi8>
  func.return %y : tensor<2x3x5x4xi8>
}

// -----

// Upstream applies these scales along the last axis.
// CHECK-LABEL: @scales_of_another_axis(
// CHECK-NEXT: %q = ascend.ascend_quant_v2
// CHECK-NEXT: %y = ascend.scatter
// CHECK-NEXT: func.return
// WHY-ON-950: declined: the scales are not along the last axis
func.func @scales_of_another_axis(%cache: tensor<2x3x5x4xi8>, %i: tensor<2xi64>, %x: tensor<2x3x1x4xbf16>, %s: tensor<3xbf16>) -> tensor<2x3x5x4xi8> {
  %q = ascend.ascend_quant_v2 %x, %s {axis = 1} : tensor<2x3x1x4xi8>
  %y = ascend.scatter %cache, %i, %q {axis = -2} : tensor<2x3x5x4xi8>
  func.return %y : tensor<2x3x5x4xi8>
}

// -----

// CHECK-LABEL: @last_axis(
// CHECK-NEXT: %q = ascend.ascend_quant_v2
// CHECK-NEXT: %y = ascend.scatter
// CHECK-NEXT: func.return
// WHY-ON-950: declined: 950's kernel for quant_update_scatter does not scatter along the last axis
func.func @last_axis(%cache: tensor<2x3x5x4xi8>, %i: tensor<2xi64>, %x: tensor<2x3x5x4xbf16>, %s: tensor<4xbf16>) -> tensor<2x3x5x4xi8> {
  %q = ascend.ascend_quant_v2 %x, %s : tensor<2x3x5x4xi8>
  %y = ascend.scatter %cache, %i, %q {axis = 3} : tensor<2x3x5x4xi8>
  func.return %y : tensor<2x3x5x4xi8>
}

// -----

// CHECK-LABEL: @step_is_used(
// CHECK-NEXT: %q = ascend.ascend_quant_v2
// CHECK-NEXT: %y = ascend.scatter
// CHECK-NEXT: func.return
// WHY-ON-950: declined: the quantised step is also used elsewhere
func.func @step_is_used(%cache: tensor<2x3x5x4xi8>, %i: tensor<2xi64>, %x: tensor<2x3x1x4xbf16>, %s: tensor<4xbf16>) -> (tensor<2x3x5x4xi8>, tensor<2x3x1x4xi8>) {
  %q = ascend.ascend_quant_v2 %x, %s : tensor<2x3x1x4xi8>
  %y = ascend.scatter %cache, %i, %q {axis = -2} : tensor<2x3x5x4xi8>
  func.return %y, %q : tensor<2x3x5x4xi8>, tensor<2x3x1x4xi8>
}

// A constant scale and offset after a norm.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=LayerNormAffineFusionPass,RmsNormScaleFusionPass
// RUN: %{fuse} --fusion-pipeline=310b 2> %t | filecheck %s --check-prefixes=CHECK,KEPT
// RUN: %{fuse} --fusion-pipeline=310p 2> %t | filecheck %s --check-prefixes=CHECK,RMS
// RUN: %{fuse} --fusion-pipeline=910 2> %t | filecheck %s --check-prefixes=CHECK,RMS
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s --check-prefixes=CHECK,RMS
// RUN: %{fuse} --fusion-pipeline=A3 2> %t | filecheck %s --check-prefixes=CHECK,RMS
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s --check-prefixes=CHECK,RMS
// RUN: filecheck %s --check-prefixes=WHY < %t

// CHECK-LABEL: @scale_and_offset(
// CHECK: dense<[2.000000e+00, 4.000000e+00, -3.000000e+00, 2.000000e+00]>
// CHECK: dense<[0.000000e+00, -1.000000e+00, 0.000000e+00, 0.000000e+00]>
// CHECK-NEXT: %y = ascend.layer_norm %x
// CHECK-NEXT: func.return %y
func.func @scale_and_offset(%x: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %gamma = ascend.const dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %beta = ascend.const dense<[0.5, 0.0, -1.0, 2.0]> : tensor<4xf32>
  %a = ascend.const dense<[[2.0, 2.0, -1.0, 0.5]]> : tensor<1x4xf32>
  %b = ascend.const dense<1.0> : tensor<f32>
  %n = ascend.layer_norm %x, %gamma, %beta {begin_norm_axis = -1, begin_params_axis = -1} : tensor<2x4xf32>
  %m = ascend.mul %a, %n : tensor<2x4xf32>
  %y = ascend.sub %m, %b : tensor<2x4xf32>
  func.return %y : tensor<2x4xf32>
}

// -----

// CHECK-LABEL: @rms_scale(
// RMS: dense<[5.000000e-01, 1.000000e+00, 1.500000e+00, 2.000000e+00]>
// RMS-NEXT: %y = ascend.rms_norm %x
// RMS-NEXT: func.return %y
// KEPT: %y = ascend.real_div
func.func @rms_scale(%x: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %gamma = ascend.const dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %a = ascend.const dense<2.0> : tensor<f32>
  %n = ascend.rms_norm %x, %gamma : tensor<2x4xf32>
  %y = ascend.real_div %n, %a : tensor<2x4xf32>
  func.return %y : tensor<2x4xf32>
}

// -----

// CHECK-LABEL: @rms_offset(
// CHECK: %y = ascend.add
func.func @rms_offset(%x: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %gamma = ascend.const dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %a = ascend.const dense<2.0> : tensor<f32>
  %n = ascend.rms_norm %x, %gamma : tensor<2x4xf32>
  %y = ascend.add %n, %a : tensor<2x4xf32>
  func.return %y : tensor<2x4xf32>
}

// -----

// CHECK-LABEL: @subtracted_from(
// CHECK: %y = ascend.sub
func.func @subtracted_from(%x: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %gamma = ascend.const dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %beta = ascend.const dense<[0.5, 0.0, -1.0, 2.0]> : tensor<4xf32>
  %n = ascend.layer_norm %x, %gamma, %beta {begin_norm_axis = -1, begin_params_axis = -1} : tensor<2x4xf32>
  %y = ascend.sub %beta, %n : tensor<2x4xf32>
  func.return %y : tensor<2x4xf32>
}

// -----

// CHECK-LABEL: @along_the_rows(
// CHECK: %y = ascend.mul
// WHY: LayerNormAffineFusionPass declined: the constant is not one value for each normalised element
func.func @along_the_rows(%x: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %gamma = ascend.const dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %beta = ascend.const dense<[0.5, 0.0, -1.0, 2.0]> : tensor<4xf32>
  %a = ascend.const dense<[[2.0], [3.0]]> : tensor<2x1xf32>
  %n = ascend.layer_norm %x, %gamma, %beta {begin_norm_axis = -1, begin_params_axis = -1} : tensor<2x4xf32>
  %y = ascend.mul %n, %a : tensor<2x4xf32>
  func.return %y : tensor<2x4xf32>
}

// -----

// CHECK-LABEL: @divided_by_zero(
// CHECK: %y = ascend.real_div
// WHY: LayerNormAffineFusionPass declined: the folded weights would not be finite in f32
func.func @divided_by_zero(%x: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %gamma = ascend.const dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %beta = ascend.const dense<[0.5, 0.0, -1.0, 2.0]> : tensor<4xf32>
  %n = ascend.layer_norm %x, %gamma, %beta {begin_norm_axis = -1, begin_params_axis = -1} : tensor<2x4xf32>
  %y = ascend.real_div %n, %beta : tensor<2x4xf32>
  func.return %y : tensor<2x4xf32>
}

// -----

// CHECK-LABEL: @shared_norm(
// CHECK: %y = ascend.mul
// WHY: LayerNormAffineFusionPass declined: the norm's result is also used elsewhere
func.func @shared_norm(%x: tensor<2x4xf32>) -> (tensor<2x4xf32>, tensor<2x4xf32>) {
  %gamma = ascend.const dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %beta = ascend.const dense<[0.5, 0.0, -1.0, 2.0]> : tensor<4xf32>
  %n = ascend.layer_norm %x, %gamma, %beta {begin_norm_axis = -1, begin_params_axis = -1} : tensor<2x4xf32>
  %y = ascend.mul %n, %beta : tensor<2x4xf32>
  func.return %y, %n : tensor<2x4xf32>, tensor<2x4xf32>
}

// -----

// CHECK-LABEL: @computed_gamma(
// CHECK: %y = ascend.mul
// WHY: LayerNormAffineFusionPass declined: gamma is not constant
func.func @computed_gamma(%x: tensor<2x4xf32>, %gamma: tensor<4xf32>) -> tensor<2x4xf32> {
  %beta = ascend.const dense<[0.5, 0.0, -1.0, 2.0]> : tensor<4xf32>
  %n = ascend.layer_norm %x, %gamma, %beta {begin_norm_axis = -1, begin_params_axis = -1} : tensor<2x4xf32>
  %y = ascend.mul %n, %beta : tensor<2x4xf32>
  func.return %y : tensor<2x4xf32>
}

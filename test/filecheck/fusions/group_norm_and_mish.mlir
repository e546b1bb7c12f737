// Mish, and group norm with its affine.

// RUN: ascend-opt %s --split-input-file --fusion-pipeline=910b | filecheck %s
// RUN: ascend-opt %s --split-input-file --fusion-pipeline=310p --only-fusions=GroupNormFusionPass,GroupNormAffineFusionPass,MishFusionPass | filecheck %s

// CHECK-LABEL: @mish(
// CHECK: %y = ascend.mish %x
func.func @mish(%x: tensor<2x4x3xf32>) -> tensor<2x4x3xf32> {
  %s = ascend.softplus %x : tensor<2x4x3xf32>
  %t = ascend.tanh %s : tensor<2x4x3xf32>
  %y = ascend.mul %t, %x : tensor<2x4x3xf32>
  func.return %y : tensor<2x4x3xf32>
}

// -----

// CHECK-LABEL: @softplus_with_a_threshold(
// CHECK: %y = ascend.mish %x
func.func @softplus_with_a_threshold(%x: tensor<2x4x3xf32>) -> tensor<2x4x3xf32> {
  %threshold = ascend.const dense<20.0> : tensor<f32>
  %s = ascend.softplus %x : tensor<2x4x3xf32>
  %above = ascend.greater %x, %threshold : tensor<2x4x3xi1>
  %g = ascend.select_v2 %above, %x, %s : tensor<2x4x3xf32>
  %t = ascend.tanh %g : tensor<2x4x3xf32>
  %y = ascend.mul %x, %t : tensor<2x4x3xf32>
  func.return %y : tensor<2x4x3xf32>
}

// -----

// CHECK-LABEL: @threshold_too_low(
// CHECK: %y = ascend.mul
func.func @threshold_too_low(%x: tensor<2x4x3xf32>) -> tensor<2x4x3xf32> {
  %threshold = ascend.const dense<1.0> : tensor<f32>
  %s = ascend.softplus %x : tensor<2x4x3xf32>
  %above = ascend.greater %x, %threshold : tensor<2x4x3xi1>
  %g = ascend.select_v2 %above, %x, %s : tensor<2x4x3xf32>
  %t = ascend.tanh %g : tensor<2x4x3xf32>
  %y = ascend.mul %x, %t : tensor<2x4x3xf32>
  func.return %y : tensor<2x4x3xf32>
}

// -----

// CHECK-LABEL: @gate_of_another_value(
// CHECK: %y = ascend.mul
func.func @gate_of_another_value(%x: tensor<2x4x3xf32>) -> tensor<2x4x3xf32> {
  %s = ascend.softplus %x : tensor<2x4x3xf32>
  %t = ascend.tanh %s : tensor<2x4x3xf32>
  %y = ascend.mul %t, %s : tensor<2x4x3xf32>
  func.return %y : tensor<2x4x3xf32>
}

// -----

// CHECK-LABEL: @group_norm(
// CHECK: dense<[2.000000e+00, 4.000000e+00, 1.500000e+00, 2.000000e+00]>
// CHECK: %y = ascend.group_norm %x
func.func @group_norm(%x: tensor<2x4x3xf32>) -> tensor<2x4x3xf32> {
  %a = ascend.const dense<[2, 2, -1]> : tensor<3xi64>
  %b = ascend.const dense<[2, 4, 3]> : tensor<3xi64>
  %g = ascend.const dense<[2.0, 0.5]> : tensor<2xf32>
  %o = ascend.const dense<[1.0, -1.0]> : tensor<2xf32>
  %k = ascend.const dense<[[1.0], [2.0], [3.0], [4.0]]> : tensor<4x1xf32>
  %r = ascend.reshape %x, %a : tensor<2x2x6xf32>
  %n = ascend.instance_norm %r, %g, %o : tensor<2x2x6xf32>
  %z = ascend.reshape %n, %b : tensor<2x4x3xf32>
  %y = ascend.mul %z, %k : tensor<2x4x3xf32>
  func.return %y : tensor<2x4x3xf32>
}

// -----

// The length, n - 2, is a size although its formula could be negative.
// CHECK-LABEL: @behind_an_unpadded_convolution(
// CHECK: %y = ascend.group_norm %c
func.func @behind_an_unpadded_convolution(%x: tensor<?x2x?xf32>, %w: tensor<4x2x3xf32>) -> tensor<?x4x?xf32> {
  %a = ascend.const dense<[0, 2, -1]> : tensor<3xi64>
  %g = ascend.const dense<[2.0, 0.5]> : tensor<2xf32>
  %o = ascend.const dense<[1.0, -1.0]> : tensor<2xf32>
  %c = ascend.conv1d %x, %w : tensor<?x4x?xf32>
  %r = ascend.reshape %c, %a : tensor<?x2x?xf32>
  %n = ascend.instance_norm %r, %g, %o : tensor<?x2x?xf32>
  %b = ascend.shape %c : tensor<3xi64>
  %y = ascend.reshape %n, %b : tensor<?x4x?xf32>
  func.return %y : tensor<?x4x?xf32>
}

// -----

// CHECK-LABEL: @scale_along_the_width(
// CHECK: ascend.group_norm %x
// CHECK: %y = ascend.mul
func.func @scale_along_the_width(%x: tensor<2x4x3xf32>) -> tensor<2x4x3xf32> {
  %a = ascend.const dense<[2, 2, -1]> : tensor<3xi64>
  %b = ascend.const dense<[2, 4, 3]> : tensor<3xi64>
  %g = ascend.const dense<[2.0, 0.5]> : tensor<2xf32>
  %o = ascend.const dense<[1.0, -1.0]> : tensor<2xf32>
  %k = ascend.const dense<[1.0, 2.0, 3.0]> : tensor<3xf32>
  %r = ascend.reshape %x, %a : tensor<2x2x6xf32>
  %n = ascend.instance_norm %r, %g, %o : tensor<2x2x6xf32>
  %z = ascend.reshape %n, %b : tensor<2x4x3xf32>
  %y = ascend.mul %z, %k : tensor<2x4x3xf32>
  func.return %y : tensor<2x4x3xf32>
}

// -----

// CHECK-LABEL: @groups_across_samples(
// CHECK: ascend.instance_norm
func.func @groups_across_samples(%x: tensor<2x4x3xf32>) -> tensor<2x4x3xf32> {
  %a = ascend.const dense<[1, 2, -1]> : tensor<3xi64>
  %b = ascend.const dense<[2, 4, 3]> : tensor<3xi64>
  %g = ascend.const dense<[2.0, 0.5]> : tensor<2xf32>
  %o = ascend.const dense<[1.0, -1.0]> : tensor<2xf32>
  %k = ascend.const dense<[[1.0], [2.0], [3.0], [4.0]]> : tensor<4x1xf32>
  %r = ascend.reshape %x, %a : tensor<1x2x12xf32>
  %n = ascend.instance_norm %r, %g, %o : tensor<1x2x12xf32>
  %z = ascend.reshape %n, %b : tensor<2x4x3xf32>
  %y = ascend.mul %z, %k : tensor<2x4x3xf32>
  func.return %y : tensor<2x4x3xf32>
}

// -----

// CHECK-LABEL: @shape_behind_a_control_edge(
// CHECK: ascend.depend
// CHECK: ascend.instance_norm
func.func @shape_behind_a_control_edge(%x: tensor<2x4x3xf32>, %z: tensor<1xf32>) -> tensor<2x4x3xf32> {
  %first = ascend.exp %z : tensor<1xf32>
  %a = ascend.const dense<[2, 2, -1]> : tensor<3xi64>
  %b = ascend.const dense<[2, 4, 3]> : tensor<3xi64>
  %late = ascend.depend %b, %first : tensor<3xi64>
  %g = ascend.const dense<[2.0, 0.5]> : tensor<2xf32>
  %o = ascend.const dense<[1.0, -1.0]> : tensor<2xf32>
  %r = ascend.reshape %x, %a : tensor<2x2x6xf32>
  %n = ascend.instance_norm %r, %g, %o : tensor<2x2x6xf32>
  %y = ascend.reshape %n, %late : tensor<2x4x3xf32>
  func.return %y : tensor<2x4x3xf32>
}

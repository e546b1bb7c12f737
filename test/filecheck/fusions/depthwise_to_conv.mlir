// A depthwise convolution is a grouped one: always on 950, and elsewhere if x is dynamic.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=DepthwiseToConv2dFusionPass
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s --check-prefixes=CHECK,ON-910B
// RUN: filecheck %s --check-prefixes=WHY-910B < %t
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s --check-prefixes=CHECK,ON-950
// RUN: filecheck %s --check-prefixes=WHY-950 < %t

// CHECK-LABEL: @static(
// ON-910B: ascend.depthwise_conv2d %
// ON-950: %0 = ascend.conv2d %x, %w, %bias {dilations = [1, 1, 1, 2], groups = 3, strides = [1, 1, 2, 1], pads = [1, 0, 0, 1]} : tensor<1x3x3x3xf32>
// ON-950: func.return %0 :
// WHY-910B: DepthwiseToConv2dFusionPass declined: 910b has a kernel for a static x
func.func @static(%x: tensor<1x3x5x4xf32>, %w: tensor<3x1x2x2xf32>, %bias: tensor<3xf32>) -> tensor<1x3x3x3xf32> {
  %0 = ascend.depthwise_conv2d %x, %w, %bias {dilations = [1, 1, 1, 2], groups = 3, strides = [1, 1, 2, 1], pads = [1, 0, 0, 1]} : tensor<1x3x3x3xf32>
  func.return %0 : tensor<1x3x3x3xf32>
}

// -----

// CHECK-LABEL: @dynamic(
// CHECK: %0 = ascend.conv2d %x, %w {groups = 3} : tensor<?x6x4x3xf32>
// CHECK: func.return %0 :
func.func @dynamic(%x: tensor<?x3x5x4xf32>, %w: tensor<6x1x2x2xf32>) -> tensor<?x6x4x3xf32> {
  %0 = ascend.depthwise_conv2d %x, %w {groups = 3} : tensor<?x6x4x3xf32>
  func.return %0 : tensor<?x6x4x3xf32>
}

// -----

// CHECK-LABEL: @nhwc_same(
// CHECK: %0 = ascend.conv2d %x, %w {groups = 3, strides = [1, 2, 2, 1], auto_pad = "SAME_UPPER"} : tensor<?x3x2x3xf32, #ascend.format<NHWC>>
// CHECK: func.return %0 :
func.func @nhwc_same(%x: tensor<?x5x4x3xf32, #ascend.format<NHWC>>, %w: tensor<2x2x1x3xf32, #ascend.format<HWCN>>) -> tensor<?x3x2x3xf32, #ascend.format<NHWC>> {
  %0 = ascend.depthwise_conv2d %x, %w {groups = 3, strides = [1, 2, 2, 1], auto_pad = "SAME_UPPER"} : tensor<?x3x2x3xf32, #ascend.format<NHWC>>
  func.return %0 : tensor<?x3x2x3xf32, #ascend.format<NHWC>>
}

// -----

// CHECK-LABEL: @integers(
// ON-910B: ascend.depthwise_conv2d %
// ON-950: %0 = ascend.conv2d %x, %w, %bias {groups = 3} : tensor<1x3x4x3xi32>
// ON-950: func.return %0 :
// WHY-910B: DepthwiseToConv2dFusionPass declined: 910b has a kernel for a static x
func.func @integers(%x: tensor<1x3x5x4xi8>, %w: tensor<3x1x2x2xi8>, %bias: tensor<3xi32>) -> tensor<1x3x4x3xi32> {
  %0 = ascend.depthwise_conv2d %x, %w, %bias {groups = 3} : tensor<1x3x4x3xi32>
  func.return %0 : tensor<1x3x4x3xi32>
}

// -----

// CHECK-LABEL: @filter_not_reshaped(
// CHECK: ascend.depthwise_conv2d %
// WHY-910B: DepthwiseToConv2dFusionPass declined: the filter's C is not 1 yet
// WHY-950: DepthwiseToConv2dFusionPass declined: the filter's C is not 1 yet
func.func @filter_not_reshaped(%x: tensor<?x5x4x3xf32, #ascend.format<NHWC>>, %w: tensor<2x2x3x1xf32, #ascend.format<HWCN>>) -> tensor<?x4x3x3xf32, #ascend.format<NHWC>> {
  %0 = ascend.depthwise_conv2d %x, %w {groups = 3} : tensor<?x4x3x3xf32, #ascend.format<NHWC>>
  func.return %0 : tensor<?x4x3x3xf32, #ascend.format<NHWC>>
}

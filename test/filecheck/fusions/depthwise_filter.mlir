// A depthwise filter with a C for x's channels is reshaped to a C of 1.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=ADepthwiseFusionPass
// RUN: %{fuse} --fusion-pipeline=310p 2> %t | filecheck %s
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s

// CHECK-LABEL: @hwcn(
// CHECK: %1 = ascend.reshape %w, %0 : tensor<2x2x1x6xf32, #ascend.format<HWCN>>
// CHECK: %2 = ascend.depthwise_conv2d %x, %1 {groups = 3} : tensor<1x4x3x6xf32, #ascend.format<NHWC>>
// CHECK: func.return %2 :
func.func @hwcn(%x: tensor<1x5x4x3xf32, #ascend.format<NHWC>>, %w: tensor<2x2x3x2xf32, #ascend.format<HWCN>>) -> tensor<1x4x3x6xf32, #ascend.format<NHWC>> {
  %0 = ascend.depthwise_conv2d %x, %w {groups = 3} : tensor<1x4x3x6xf32, #ascend.format<NHWC>>
  func.return %0 : tensor<1x4x3x6xf32, #ascend.format<NHWC>>
}

// -----

// CHECK-LABEL: @nchw(
// CHECK: %1 = ascend.reshape %w, %0 : tensor<6x1x2x2xf32, #ascend.format<NCHW>>
// CHECK: %2 = ascend.depthwise_conv2d %x, %1, %bias {groups = 3} : tensor<1x6x4x3xf32, #ascend.format<NCHW>>
// CHECK: func.return %2 :
func.func @nchw(%x: tensor<1x3x5x4xf32, #ascend.format<NCHW>>, %w: tensor<2x3x2x2xf32, #ascend.format<NCHW>>, %bias: tensor<6xf32>) -> tensor<1x6x4x3xf32, #ascend.format<NCHW>> {
  %0 = ascend.depthwise_conv2d %x, %w, %bias {groups = 3} : tensor<1x6x4x3xf32, #ascend.format<NCHW>>
  func.return %0 : tensor<1x6x4x3xf32, #ascend.format<NCHW>>
}

// -----

// CHECK-LABEL: @dynamic_filter(
// CHECK: %1 = ascend.reshape %w, %0 : tensor<?x2x1x3xf32, #ascend.format<HWCN>>
// CHECK: %2 = ascend.depthwise_conv2d %x, %1 {groups = 3} : tensor<1x?x3x3xf32, #ascend.format<NHWC>>
// CHECK: func.return %2 :
func.func @dynamic_filter(%x: tensor<1x5x4x3xf32, #ascend.format<NHWC>>, %w: tensor<?x2x3x1xf32, #ascend.format<HWCN>>) -> tensor<1x?x3x3xf32, #ascend.format<NHWC>> {
  %0 = ascend.depthwise_conv2d %x, %w {groups = 3} : tensor<1x?x3x3xf32, #ascend.format<NHWC>>
  func.return %0 : tensor<1x?x3x3xf32, #ascend.format<NHWC>>
}

// -----

// CHECK-LABEL: @shared_filter(
// CHECK: %1 = ascend.reshape %w, %0 : tensor<2x2x1x3xf16, #ascend.format<HWCN>>
// CHECK: %2 = ascend.depthwise_conv2d %x, %1 {groups = 3} : tensor<1x3x3x3xf16, #ascend.format<NHWC>>
// CHECK: %4 = ascend.reshape %w, %3 : tensor<2x2x1x3xf16, #ascend.format<HWCN>>
// CHECK: %5 = ascend.depthwise_conv2d %2, %4 {groups = 3} : tensor<1x2x2x3xf16, #ascend.format<NHWC>>
// CHECK: %6 = ascend.neg %w : tensor<2x2x3x1xf16, #ascend.format<HWCN>>
// CHECK: func.return %5, %6 :
func.func @shared_filter(%x: tensor<1x4x4x3xf16, #ascend.format<NHWC>>, %w: tensor<2x2x3x1xf16, #ascend.format<HWCN>>) -> (tensor<1x2x2x3xf16, #ascend.format<NHWC>>, tensor<2x2x3x1xf16, #ascend.format<HWCN>>) {
  %0 = ascend.depthwise_conv2d %x, %w {groups = 3} : tensor<1x3x3x3xf16, #ascend.format<NHWC>>
  %1 = ascend.depthwise_conv2d %0, %w {groups = 3} : tensor<1x2x2x3xf16, #ascend.format<NHWC>>
  %2 = ascend.neg %w : tensor<2x2x3x1xf16, #ascend.format<HWCN>>
  func.return %1, %2 : tensor<1x2x2x3xf16, #ascend.format<NHWC>>, tensor<2x2x3x1xf16, #ascend.format<HWCN>>
}

// -----

// CHECK-LABEL: @nchw_done(
// CHECK: ascend.depthwise_conv2d %
func.func @nchw_done(%x: tensor<1x3x5x4xf32>, %w: tensor<3x1x2x2xf32>) -> tensor<1x3x4x3xf32> {
  %0 = ascend.depthwise_conv2d %x, %w {groups = 3} : tensor<1x3x4x3xf32>
  func.return %0 : tensor<1x3x4x3xf32>
}

// -----

// CHECK-LABEL: @hwcn_done(
// CHECK: ascend.depthwise_conv2d %
func.func @hwcn_done(%x: tensor<1x5x4x3xf32, #ascend.format<NHWC>>, %w: tensor<2x2x1x3xf32, #ascend.format<HWCN>>) -> tensor<1x4x3x3xf32, #ascend.format<NHWC>> {
  %0 = ascend.depthwise_conv2d %x, %w {groups = 3} : tensor<1x4x3x3xf32, #ascend.format<NHWC>>
  func.return %0 : tensor<1x4x3x3xf32, #ascend.format<NHWC>>
}

// -----

// CHECK-LABEL: @nhwc_filter(
// CHECK: ascend.depthwise_conv2d %
func.func @nhwc_filter(%x: tensor<1x5x4x3xf32, #ascend.format<NHWC>>, %w: tensor<3x2x2x1xf32, #ascend.format<NHWC>>) -> tensor<1x4x3x3xf32, #ascend.format<NHWC>> {
  %0 = ascend.depthwise_conv2d %x, %w {groups = 3} : tensor<1x4x3x3xf32, #ascend.format<NHWC>>
  func.return %0 : tensor<1x4x3x3xf32, #ascend.format<NHWC>>
}

// 950 runs a transposed 2-D convolution as a 3-D one of depth 1.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=Conv2DTransposeToV2FusionPass
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s --check-prefixes=CHECK,ON-910B
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s --check-prefixes=CHECK,ON-950
// RUN: filecheck %s --check-prefixes=WHY-950 < %t

// CHECK-LABEL: @nchw(
// ON-910B: ascend.conv2d_transpose %
// ON-950: %1 = ascend.unsqueeze %x {axes = [2]} : tensor<1x2x1x3x3xf16>
// ON-950: %2 = ascend.unsqueeze %w {axes = [2]} : tensor<2x3x1x2x2xf16>
// ON-950: %3 = ascend.conv3d_transpose %0, %1, %2, %bias : tensor<1x3x1x4x4xf16>
// ON-950: %4 = ascend.squeeze %3 {axis = [2]} : tensor<1x3x4x4xf16>
// ON-950: func.return %4 :
func.func @nchw(%x: tensor<1x2x3x3xf16>, %w: tensor<2x3x2x2xf16>, %bias: tensor<3xf16>) -> tensor<1x3x4x4xf16> {
  %0 = ascend.const dense<0> : tensor<4xi32>
  %1 = ascend.conv2d_transpose %0, %x, %w, %bias : tensor<1x3x4x4xf16>
  func.return %1 : tensor<1x3x4x4xf16>
}

// -----

// CHECK-LABEL: @nhwc(
// ON-910B: ascend.conv2d_transpose %
// ON-950: %1 = ascend.unsqueeze %x {axes = [1]} : tensor<1x1x3x3x2xbf16>
// ON-950: %3 = ascend.reshape %1, %2 : tensor<1x1x3x3x2xbf16, #ascend.format<NDHWC>>
// ON-950: %4 = ascend.unsqueeze %w {axes = [0]} : tensor<1x2x2x3x2xbf16>
// ON-950: %6 = ascend.reshape %4, %5 : tensor<1x2x2x3x2xbf16, #ascend.format<DHWCN>>
// ON-950: %7 = ascend.conv3d_transpose %0, %3, %6, %bias {strides = [1, 1, 2, 1, 1]} : tensor<1x1x6x4x3xbf16, #ascend.format<NDHWC>>
// ON-950: %8 = ascend.squeeze %7 {axis = [1]} : tensor<1x6x4x3xbf16>
// ON-950: %10 = ascend.reshape %8, %9 : tensor<1x6x4x3xbf16, #ascend.format<NHWC>>
// ON-950: func.return %10 :
func.func @nhwc(%x: tensor<1x3x3x2xbf16, #ascend.format<NHWC>>, %w: tensor<2x2x3x2xbf16, #ascend.format<HWCN>>, %bias: tensor<3xbf16>) -> tensor<1x6x4x3xbf16, #ascend.format<NHWC>> {
  %0 = ascend.const dense<[1, 6, 4, 3]> : tensor<4xi32>
  %1 = ascend.conv2d_transpose %0, %x, %w, %bias {strides = [1, 2, 1, 1]} : tensor<1x6x4x3xbf16, #ascend.format<NHWC>>
  func.return %1 : tensor<1x6x4x3xbf16, #ascend.format<NHWC>>
}

// -----

// CHECK-LABEL: @hwcn_filter(
// ON-910B: ascend.conv2d_transpose %
// ON-950: %1 = ascend.unsqueeze %x {axes = [2]} : tensor<1x2x1x3x3xf32>
// ON-950: %2 = ascend.unsqueeze %w {axes = [0]} : tensor<1x2x2x3x2xf32>
// ON-950: %4 = ascend.reshape %2, %3 : tensor<1x2x2x3x2xf32, #ascend.format<DHWCN>>
// ON-950: %5 = ascend.conv3d_transpose %0, %1, %4 : tensor<1x3x1x4x4xf32>
// ON-950: %6 = ascend.squeeze %5 {axis = [2]} : tensor<1x3x4x4xf32>
// ON-950: %8 = ascend.reshape %6, %7 : tensor<1x3x4x4xf32, #ascend.format<NCHW>>
// ON-950: func.return %8 :
func.func @hwcn_filter(%x: tensor<1x2x3x3xf32, #ascend.format<NCHW>>, %w: tensor<2x2x3x2xf32, #ascend.format<HWCN>>) -> tensor<1x3x4x4xf32, #ascend.format<NCHW>> {
  %0 = ascend.const dense<0> : tensor<4xi32>
  %1 = ascend.conv2d_transpose %0, %x, %w : tensor<1x3x4x4xf32, #ascend.format<NCHW>>
  func.return %1 : tensor<1x3x4x4xf32, #ascend.format<NCHW>>
}

// -----

// CHECK-LABEL: @output_padding_and_groups(
// ON-910B: ascend.conv2d_transpose %
// ON-950: %1 = ascend.unsqueeze %x {axes = [2]} : tensor<1x2x1x3x3xf16>
// ON-950: %2 = ascend.unsqueeze %w {axes = [2]} : tensor<2x3x1x2x2xf16>
// ON-950: %3 = ascend.conv3d_transpose %0, %1, %2, %bias {output_padding = [0, 0, 0, 1, 0], strides = [1, 1, 1, 2, 2], pads = [0, 0, 1, 0, 0, 1], groups = 2} : tensor<1x6x1x6x5xf16>
// ON-950: %4 = ascend.squeeze %3 {axis = [2]} : tensor<1x6x6x5xf16>
// ON-950: func.return %4 :
func.func @output_padding_and_groups(%x: tensor<1x2x3x3xf16>, %w: tensor<2x3x2x2xf16>, %bias: tensor<6xf16>) -> tensor<1x6x6x5xf16> {
  %0 = ascend.const dense<0> : tensor<4xi32>
  %1 = ascend.conv2d_transpose %0, %x, %w, %bias {output_padding = [0, 0, 1, 0], groups = 2, strides = [1, 1, 2, 2], pads = [1, 0, 0, 1]} : tensor<1x6x6x5xf16>
  func.return %1 : tensor<1x6x6x5xf16>
}

// -----

// CHECK-LABEL: @dynamic(
// ON-910B: ascend.conv2d_transpose %
// ON-950: %1 = ascend.unsqueeze %x {axes = [1]} : tensor<?x1x?x3x2xf16>
// ON-950: %3 = ascend.reshape %1, %2 : tensor<?x1x?x3x2xf16, #ascend.format<NDHWC>>
// ON-950: %4 = ascend.unsqueeze %w {axes = [1]} : tensor<2x1x2x2x3xf16>
// ON-950: %6 = ascend.reshape %4, %5 : tensor<2x1x2x2x3xf16, #ascend.format<NDHWC>>
// ON-950: %7 = ascend.conv3d_transpose %0, %3, %6, %bias : tensor<?x1x?x4x3xf16, #ascend.format<NDHWC>>
// ON-950: %8 = ascend.squeeze %7 {axis = [1]} : tensor<?x?x4x3xf16>
// ON-950: %10 = ascend.reshape %8, %9 : tensor<?x?x4x3xf16, #ascend.format<NHWC>>
// ON-950: func.return %10 :
func.func @dynamic(%x: tensor<?x?x3x2xf16, #ascend.format<NHWC>>, %w: tensor<2x2x2x3xf16, #ascend.format<NHWC>>, %bias: tensor<3xf16>) -> tensor<?x?x4x3xf16, #ascend.format<NHWC>> {
  %0 = ascend.const dense<0> : tensor<4xi32>
  %1 = ascend.conv2d_transpose %0, %x, %w, %bias : tensor<?x?x4x3xf16, #ascend.format<NHWC>>
  func.return %1 : tensor<?x?x4x3xf16, #ascend.format<NHWC>>
}

// -----

// CHECK-LABEL: @same(
// ON-910B: ascend.conv2d_transpose %
// ON-950: %1 = ascend.unsqueeze %x {axes = [2]} : tensor<1x2x1x3x3xf16>
// ON-950: %2 = ascend.unsqueeze %w {axes = [2]} : tensor<2x3x1x2x2xf16>
// ON-950: %3 = ascend.conv3d_transpose %0, %1, %2, %bias {pads = [0, 0, 1, 0, 1, 0]} : tensor<1x3x1x3x3xf16>
// ON-950: %4 = ascend.squeeze %3 {axis = [2]} : tensor<1x3x3x3xf16>
// ON-950: func.return %4 :
func.func @same(%x: tensor<1x2x3x3xf16>, %w: tensor<2x3x2x2xf16>, %bias: tensor<3xf16>) -> tensor<1x3x3x3xf16> {
  %0 = ascend.const dense<0> : tensor<4xi32>
  %1 = ascend.conv2d_transpose %0, %x, %w, %bias {auto_pad = "SAME_LOWER"} : tensor<1x3x3x3xf16>
  func.return %1 : tensor<1x3x3x3xf16>
}

// -----

// CHECK-LABEL: @output_shape_of_a_dynamic_image(
// CHECK: ascend.conv2d_transpose %
// WHY-950: Conv2DTransposeToV2FusionPass declined: its padding depends on a dynamic size
func.func @output_shape_of_a_dynamic_image(%x: tensor<1x2x?x3xf16>, %w: tensor<2x3x2x2xf16>, %bias: tensor<3xf16>) -> tensor<1x3x4x4xf16> {
  %0 = ascend.const dense<0> : tensor<4xi32>
  %1 = ascend.conv2d_transpose %0, %x, %w, %bias {output_shape = [4, 4]} : tensor<1x3x4x4xf16>
  func.return %1 : tensor<1x3x4x4xf16>
}

// -----

// CHECK-LABEL: @f64(
// CHECK: ascend.conv2d_transpose %
// WHY-950: Conv2DTransposeToV2FusionPass declined: 950 has no kernel for f64
func.func @f64(%x: tensor<1x2x3x3xf64>, %w: tensor<2x3x2x2xf64>, %bias: tensor<3xf64>) -> tensor<1x3x4x4xf64> {
  %0 = ascend.const dense<0> : tensor<4xi32>
  %1 = ascend.conv2d_transpose %0, %x, %w, %bias : tensor<1x3x4x4xf64>
  func.return %1 : tensor<1x3x4x4xf64>
}

// 950's transposed 3-D convolution. It takes a wide, nearly square filter channel-last.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=Conv3DTransposeToV2FusionPass
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s --check-prefixes=CHECK,ON-910B
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s --check-prefixes=CHECK,ON-950
// RUN: filecheck %s --check-prefixes=WHY-950 < %t

// CHECK-LABEL: @filter_is_transposed(
// ON-910B: ascend.conv3d_transpose %
// ON-950: %2 = ascend.transpose %w, %1 : tensor<16x1x2x2x16xf16, #ascend.format<NDHWC>>
// ON-950: %3 = ascend.conv3d_transpose_v2 %0, %x, %2 {output_padding = [0, 0, 0, 1, 0], strides = [1, 1, 1, 2, 2]} : tensor<1x16x1x5x4xf16>
// ON-950: func.return %3 :
func.func @filter_is_transposed(%x: tensor<1x16x1x2x2xf16>, %w: tensor<16x16x1x2x2xf16>) -> tensor<1x16x1x5x4xf16> {
  %0 = ascend.const dense<0> : tensor<5xi32>
  %1 = ascend.conv3d_transpose %0, %x, %w {output_padding = [0, 0, 0, 1, 0], strides = [1, 1, 1, 2, 2]} : tensor<1x16x1x5x4xf16>
  func.return %1 : tensor<1x16x1x5x4xf16>
}

// -----

// CHECK-LABEL: @f32_and_wider(
// ON-910B: ascend.conv3d_transpose %
// ON-950: %2 = ascend.transpose %w, %1 : tensor<40x1x2x2x32xf32, #ascend.format<NDHWC>>
// ON-950: %3 = ascend.conv3d_transpose_v2 %0, %x, %2 : tensor<1x32x1x3x3xf32>
// ON-950: func.return %3 :
func.func @f32_and_wider(%x: tensor<1x40x1x2x2xf32>, %w: tensor<40x32x1x2x2xf32>) -> tensor<1x32x1x3x3xf32> {
  %0 = ascend.const dense<0> : tensor<5xi32>
  %1 = ascend.conv3d_transpose %0, %x, %w : tensor<1x32x1x3x3xf32>
  func.return %1 : tensor<1x32x1x3x3xf32>
}

// -----

// CHECK-LABEL: @channel_last_already(
// ON-910B: ascend.conv3d_transpose %
// ON-950: %1 = ascend.conv3d_transpose_v2 %0, %x, %w : tensor<1x16x1x3x3xf16>
// ON-950: func.return %1 :
func.func @channel_last_already(%x: tensor<1x16x1x2x2xf16>, %w: tensor<1x2x2x16x16xf16, #ascend.format<DHWCN>>) -> tensor<1x16x1x3x3xf16> {
  %0 = ascend.const dense<0> : tensor<5xi32>
  %1 = ascend.conv3d_transpose %0, %x, %w : tensor<1x16x1x3x3xf16>
  func.return %1 : tensor<1x16x1x3x3xf16>
}

// -----

// CHECK-LABEL: @groups(
// ON-910B: ascend.conv3d_transpose %
// ON-950: %1 = ascend.conv3d_transpose_v2 %0, %x, %w {groups = 2} : tensor<1x32x1x3x3xf16>
// ON-950: func.return %1 :
func.func @groups(%x: tensor<1x16x1x2x2xf16>, %w: tensor<16x16x1x2x2xf16>) -> tensor<1x32x1x3x3xf16> {
  %0 = ascend.const dense<0> : tensor<5xi32>
  %1 = ascend.conv3d_transpose %0, %x, %w {groups = 2} : tensor<1x32x1x3x3xf16>
  func.return %1 : tensor<1x32x1x3x3xf16>
}

// -----

// CHECK-LABEL: @bf16(
// ON-910B: ascend.conv3d_transpose %
// ON-950: %1 = ascend.conv3d_transpose_v2 %0, %x, %w : tensor<1x16x1x3x3xbf16>
// ON-950: func.return %1 :
func.func @bf16(%x: tensor<1x16x1x2x2xbf16>, %w: tensor<16x16x1x2x2xbf16>) -> tensor<1x16x1x3x3xbf16> {
  %0 = ascend.const dense<0> : tensor<5xi32>
  %1 = ascend.conv3d_transpose %0, %x, %w : tensor<1x16x1x3x3xbf16>
  func.return %1 : tensor<1x16x1x3x3xbf16>
}

// -----

// CHECK-LABEL: @one_tap(
// ON-910B: ascend.conv3d_transpose %
// ON-950: %1 = ascend.conv3d_transpose_v2 %0, %x, %w : tensor<1x16x1x2x2xf16>
// ON-950: func.return %1 :
func.func @one_tap(%x: tensor<1x16x1x2x2xf16>, %w: tensor<16x16x1x1x1xf16>) -> tensor<1x16x1x2x2xf16> {
  %0 = ascend.const dense<0> : tensor<5xi32>
  %1 = ascend.conv3d_transpose %0, %x, %w : tensor<1x16x1x2x2xf16>
  func.return %1 : tensor<1x16x1x2x2xf16>
}

// -----

// CHECK-LABEL: @too_narrow(
// ON-910B: ascend.conv3d_transpose %
// ON-950: %1 = ascend.conv3d_transpose_v2 %0, %x, %w : tensor<1x24x1x3x3xf16>
// ON-950: func.return %1 :
func.func @too_narrow(%x: tensor<1x24x1x2x2xf16>, %w: tensor<24x24x1x2x2xf16>) -> tensor<1x24x1x3x3xf16> {
  %0 = ascend.const dense<0> : tensor<5xi32>
  %1 = ascend.conv3d_transpose %0, %x, %w : tensor<1x24x1x3x3xf16>
  func.return %1 : tensor<1x24x1x3x3xf16>
}

// -----

// CHECK-LABEL: @more_taps_than_channels(
// ON-910B: ascend.conv3d_transpose %
// ON-950: %1 = ascend.conv3d_transpose_v2 %0, %x, %w : tensor<1x16x1x5x5xf16>
// ON-950: func.return %1 :
func.func @more_taps_than_channels(%x: tensor<1x16x1x2x2xf16>, %w: tensor<16x16x1x4x4xf16>) -> tensor<1x16x1x5x5xf16> {
  %0 = ascend.const dense<0> : tensor<5xi32>
  %1 = ascend.conv3d_transpose %0, %x, %w : tensor<1x16x1x5x5xf16>
  func.return %1 : tensor<1x16x1x5x5xf16>
}

// -----

// CHECK-LABEL: @far_from_square(
// ON-910B: ascend.conv3d_transpose %
// ON-950: %1 = ascend.conv3d_transpose_v2 %0, %x, %w : tensor<1x16x1x3x3xf16>
// ON-950: func.return %1 :
func.func @far_from_square(%x: tensor<1x24x1x2x2xf16>, %w: tensor<24x16x1x2x2xf16>) -> tensor<1x16x1x3x3xf16> {
  %0 = ascend.const dense<0> : tensor<5xi32>
  %1 = ascend.conv3d_transpose %0, %x, %w : tensor<1x16x1x3x3xf16>
  func.return %1 : tensor<1x16x1x3x3xf16>
}

// -----

// CHECK-LABEL: @f64(
// CHECK: ascend.conv3d_transpose %
// WHY-950: Conv3DTransposeToV2FusionPass declined: 950 has no kernel for f64
func.func @f64(%x: tensor<1x16x1x2x2xf64>, %w: tensor<16x16x1x2x2xf64>) -> tensor<1x16x1x3x3xf64> {
  %0 = ascend.const dense<0> : tensor<5xi32>
  %1 = ascend.conv3d_transpose %0, %x, %w : tensor<1x16x1x3x3xf64>
  func.return %1 : tensor<1x16x1x3x3xf64>
}

// -----

// CHECK-LABEL: @output_shape_of_a_dynamic_image(
// CHECK: ascend.conv3d_transpose %
// WHY-950: Conv3DTransposeToV2FusionPass declined: its padding depends on a dynamic size
func.func @output_shape_of_a_dynamic_image(%x: tensor<1x16x1x?x2xf16>, %w: tensor<16x16x1x2x2xf16>) -> tensor<1x16x1x3x3xf16> {
  %0 = ascend.const dense<0> : tensor<5xi32>
  %1 = ascend.conv3d_transpose %0, %x, %w {output_shape = [1, 3, 3]} : tensor<1x16x1x3x3xf16>
  func.return %1 : tensor<1x16x1x3x3xf16>
}

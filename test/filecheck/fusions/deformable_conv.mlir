// A deformable convolution is its sampling, and then a convolution at a stride of the window.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=ADeformableConv2dPass
// RUN: %{fuse} --fusion-pipeline=310p 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY-310P < %t
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY-950 < %t

// CHECK-LABEL: @nchw(
// CHECK: %0 = ascend.deformable_offsets %x, %offsets {ksize = [2, 3]} : tensor<1x4x6x9xf16>
// CHECK: %1 = ascend.conv2d %0, %w {strides = [1, 1, 2, 3]} : tensor<1x2x3x3xf16>
// CHECK: func.return %1 :
func.func @nchw(%x: tensor<1x4x4x5xf16>, %w: tensor<2x4x2x3xf16>, %offsets: tensor<1x18x3x3xf16>) -> tensor<1x2x3x3xf16> {
  %0 = ascend.deformable_conv2d %x, %w, %offsets : tensor<1x2x3x3xf16>
  func.return %0 : tensor<1x2x3x3xf16>
}

// -----

// CHECK-LABEL: @nhwc_with_bias(
// CHECK: %0 = ascend.deformable_offsets %x, %offsets {ksize = [2, 3]} : tensor<1x6x9x4xbf16, #ascend.format<NHWC>>
// CHECK: %1 = ascend.conv2d %0, %w, %bias {strides = [1, 2, 3, 1]} : tensor<1x3x3x2xbf16, #ascend.format<NHWC>>
// CHECK: func.return %1 :
func.func @nhwc_with_bias(%x: tensor<1x4x5x4xbf16, #ascend.format<NHWC>>, %w: tensor<2x3x4x2xbf16, #ascend.format<HWCN>>, %offsets: tensor<1x3x3x18xbf16, #ascend.format<NHWC>>, %bias: tensor<2xbf16>) -> tensor<1x3x3x2xbf16, #ascend.format<NHWC>> {
  %0 = ascend.deformable_conv2d %x, %w, %offsets, %bias : tensor<1x3x3x2xbf16, #ascend.format<NHWC>>
  func.return %0 : tensor<1x3x3x2xbf16, #ascend.format<NHWC>>
}

// -----

// CHECK-LABEL: @all_properties(
// CHECK: %0 = ascend.deformable_offsets %x, %offsets {ksize = [2, 3], deformable_groups = 2, dilations = [1, 1, 1, 2], strides = [1, 1, 2, 1], pads = [1, 0, 0, 1]} : tensor<1x4x4x6xf32>
// CHECK: %1 = ascend.conv2d %0, %w {groups = 2, strides = [1, 1, 2, 3]} : tensor<1x2x2x2xf32>
// CHECK: func.return %1 :
func.func @all_properties(%x: tensor<1x4x4x5xf32>, %w: tensor<2x2x2x3xf32>, %offsets: tensor<1x36x2x2xf32>) -> tensor<1x2x2x2xf32> {
  %0 = ascend.deformable_conv2d %x, %w, %offsets {groups = 2, deformable_groups = 2, dilations = [1, 1, 1, 2], strides = [1, 1, 2, 1], pads = [1, 0, 0, 1]} : tensor<1x2x2x2xf32>
  func.return %0 : tensor<1x2x2x2xf32>
}

// -----

// CHECK-LABEL: @dynamic_height(
// CHECK: %0 = ascend.deformable_offsets %x, %offsets {ksize = [2, 3]} : tensor<1x4x?x9xf32>
// CHECK: %1 = ascend.conv2d %0, %w {strides = [1, 1, 2, 3]} : tensor<1x2x?x3xf32>
// CHECK: func.return %1 :
func.func @dynamic_height(%x: tensor<1x4x?x5xf32>, %w: tensor<2x4x2x3xf32>, %offsets: tensor<1x18x?x3xf32>) -> tensor<1x2x?x3xf32> {
  %0 = ascend.deformable_conv2d %x, %w, %offsets : tensor<1x2x?x3xf32>
  func.return %0 : tensor<1x2x?x3xf32>
}

// -----

// CHECK-LABEL: @nhwc_filter(
// CHECK: ascend.deformable_conv2d %
// WHY-310P: ADeformableConv2dPass declined: the filter is not NCHW or HWCN
// WHY-950: ADeformableConv2dPass declined: the filter is not NCHW or HWCN
func.func @nhwc_filter(%x: tensor<1x4x5x4xf32, #ascend.format<NHWC>>, %w: tensor<2x2x3x4xf32, #ascend.format<NHWC>>, %offsets: tensor<1x3x3x18xf32, #ascend.format<NHWC>>) -> tensor<1x3x3x2xf32, #ascend.format<NHWC>> {
  %0 = ascend.deformable_conv2d %x, %w, %offsets : tensor<1x3x3x2xf32, #ascend.format<NHWC>>
  func.return %0 : tensor<1x3x3x2xf32, #ascend.format<NHWC>>
}

// On 950, a 3-D convolution on integers takes the dequantisation that follows it.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=Conv3DDequantToQuantConv3DFusionPass
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s --check-prefixes=CHECK,ON-910B
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s --check-prefixes=CHECK,ON-950
// RUN: filecheck %s --check-prefixes=WHY-950 < %t

// CHECK-LABEL: @ncdhw(
// ON-910B: ascend.conv3d %
// ON-910B: ascend.ascend_dequant %
// ON-950: %1 = ascend.quant_conv3d %x, %w, %0 : tensor<1x2x2x3x2xf16>
// ON-950: func.return %1 :
func.func @ncdhw(%x: tensor<1x2x2x3x3xi8>, %w: tensor<2x2x1x1x2xi8>) -> tensor<1x2x2x3x2xf16> {
  %0 = ascend.conv3d %x, %w : tensor<1x2x2x3x2xi32>
  %1 = ascend.const dense<[1031798784, 1040187392]> : tensor<2xui64>
  %2 = ascend.ascend_dequant %0, %1 {axis = 1} : tensor<1x2x2x3x2xf16>
  func.return %2 : tensor<1x2x2x3x2xf16>
}

// -----

// CHECK-LABEL: @ndhwc_with_bias(
// ON-910B: ascend.conv3d %
// ON-910B: ascend.ascend_dequant %
// ON-950: %2 = ascend.quant_conv3d %x, %w, %1, %0 {auto_pad = "SAME_UPPER"} : tensor<1x2x3x3x2xf16, #ascend.format<NDHWC>>
// ON-950: func.return %2 :
func.func @ndhwc_with_bias(%x: tensor<1x2x3x3x2xi8, #ascend.format<NDHWC>>, %w: tensor<1x1x2x2x2xi8, #ascend.format<DHWCN>>) -> tensor<1x2x3x3x2xf16, #ascend.format<NDHWC>> {
  %0 = ascend.const dense<[3, 1]> : tensor<2xi32>
  %1 = ascend.conv3d %x, %w, %0 {auto_pad = "SAME_UPPER"} : tensor<1x2x3x3x2xi32, #ascend.format<NDHWC>>
  %2 = ascend.const dense<[1031798784, 1040187392]> : tensor<2xui64>
  %3 = ascend.ascend_dequant %1, %2 : tensor<1x2x3x3x2xf16, #ascend.format<NDHWC>>
  func.return %3 : tensor<1x2x3x3x2xf16, #ascend.format<NDHWC>>
}

// -----

// CHECK-LABEL: @one_scale(
// ON-910B: ascend.conv3d %
// ON-910B: ascend.ascend_dequant %
// ON-910B: ascend.relu %
// ON-950: %1 = ascend.quant_conv3d %x, %w, %0 : tensor<1x2x2x3x2xf16>
// ON-950: %2 = ascend.relu %1 : tensor<1x2x2x3x2xf16>
// ON-950: func.return %2 :
func.func @one_scale(%x: tensor<1x2x2x3x3xi8>, %w: tensor<2x2x1x1x2xi8>) -> tensor<1x2x2x3x2xf16> {
  %0 = ascend.conv3d %x, %w : tensor<1x2x2x3x2xi32>
  %1 = ascend.const dense<1031798784> : tensor<1xui64>
  %2 = ascend.ascend_dequant %0, %1 : tensor<1x2x2x3x2xf16>
  %3 = ascend.relu %2 : tensor<1x2x2x3x2xf16>
  func.return %3 : tensor<1x2x2x3x2xf16>
}

// -----

// CHECK-LABEL: @zero_point(
// ON-910B: ascend.ascend_quant %
// ON-910B: ascend.conv3d %
// ON-910B: ascend.ascend_dequant %
// ON-950: %0 = ascend.ascend_quant %x {scale = 2.000000e+01, offset = 5.000000e+00} : tensor<1x2x2x3x3xi8>
// ON-950: %4 = ascend.quant_conv3d %0, %1, %2, %3 {pads = [0, 0, 1, 0, 0, 1], offset_x = 5} : tensor<1x2x2x4x3xf16>
// ON-950: func.return %4 :
func.func @zero_point(%x: tensor<1x2x2x3x3xf16>) -> tensor<1x2x2x4x3xf16> {
  %0 = ascend.ascend_quant %x {scale = 20.0, offset = 5.0} : tensor<1x2x2x3x3xi8>
  %1 = ascend.const dense<[[[[[3, 1]]], [[[0, -2]]]], [[[[-2, -4]]], [[[-4, -4]]]]]> : tensor<2x2x1x1x2xi8>
  %2 = ascend.conv3d %0, %1 {pads = [0, 0, 1, 0, 0, 1], zero_point = 5} : tensor<1x2x2x4x3xi32>
  %3 = ascend.const dense<[1031798784, 1040187392]> : tensor<2xui64>
  %4 = ascend.ascend_dequant %2, %3 {axis = 1} : tensor<1x2x2x4x3xf16>
  func.return %4 : tensor<1x2x2x4x3xf16>
}

// -----

// CHECK-LABEL: @sqrt_mode(
// CHECK: ascend.conv3d %
// CHECK: ascend.ascend_dequant %
// WHY-950: Conv3DDequantToQuantConv3DFusionPass declined: the scale is applied twice
func.func @sqrt_mode(%x: tensor<1x2x2x3x3xi8>, %w: tensor<2x2x1x1x2xi8>) -> tensor<1x2x2x3x2xf16> {
  %0 = ascend.conv3d %x, %w : tensor<1x2x2x3x2xi32>
  %1 = ascend.const dense<[1031798784, 1040187392]> : tensor<2xui64>
  %2 = ascend.ascend_dequant %0, %1 {axis = 1, sqrt_mode = true} : tensor<1x2x2x3x2xf16>
  func.return %2 : tensor<1x2x2x3x2xf16>
}

// -----

// CHECK-LABEL: @relu_flag(
// CHECK: ascend.conv3d %
// CHECK: ascend.ascend_dequant %
// WHY-950: Conv3DDequantToQuantConv3DFusionPass declined: the kernel has no ReLU
func.func @relu_flag(%x: tensor<1x2x2x3x3xi8>, %w: tensor<2x2x1x1x2xi8>) -> tensor<1x2x2x3x2xf16> {
  %0 = ascend.conv3d %x, %w : tensor<1x2x2x3x2xi32>
  %1 = ascend.const dense<[1031798784, 1040187392]> : tensor<2xui64>
  %2 = ascend.ascend_dequant %0, %1 {axis = 1, relu_flag = true} : tensor<1x2x2x3x2xf16>
  func.return %2 : tensor<1x2x2x3x2xf16>
}

// -----

// CHECK-LABEL: @sums_are_shared(
// CHECK: ascend.conv3d %
// CHECK: ascend.ascend_dequant %
// WHY-950: Conv3DDequantToQuantConv3DFusionPass declined: the convolution's result is also used elsewhere
func.func @sums_are_shared(%x: tensor<1x2x2x3x3xi8>, %w: tensor<2x2x1x1x2xi8>) -> (tensor<1x2x2x3x2xf16>, tensor<1x2x2x3x2xi32>) {
  %0 = ascend.conv3d %x, %w : tensor<1x2x2x3x2xi32>
  %1 = ascend.const dense<[1031798784, 1040187392]> : tensor<2xui64>
  %2 = ascend.ascend_dequant %0, %1 {axis = 1} : tensor<1x2x2x3x2xf16>
  func.return %2, %0 : tensor<1x2x2x3x2xf16>, tensor<1x2x2x3x2xi32>
}

// -----

// CHECK-LABEL: @to_f32(
// CHECK: ascend.conv3d %
// CHECK: ascend.ascend_dequant %
// WHY-950: Conv3DDequantToQuantConv3DFusionPass declined: the sums are not dequantised to f16
func.func @to_f32(%x: tensor<1x2x2x3x3xi8>, %w: tensor<2x2x1x1x2xi8>) -> tensor<1x2x2x3x2xf32> {
  %0 = ascend.conv3d %x, %w : tensor<1x2x2x3x2xi32>
  %1 = ascend.const dense<[1031798784, 1040187392]> : tensor<2xui64>
  %2 = ascend.ascend_dequant %0, %1 {axis = 1} : tensor<1x2x2x3x2xf32>
  func.return %2 : tensor<1x2x2x3x2xf32>
}

// -----

// CHECK-LABEL: @dhwcn_filter_for_ncdhw(
// CHECK: ascend.conv3d %
// CHECK: ascend.ascend_dequant %
// WHY-950: Conv3DDequantToQuantConv3DFusionPass declined: the kernel takes no DHWCN filter for an NCDHW image
func.func @dhwcn_filter_for_ncdhw(%x: tensor<1x2x2x3x3xi8>, %w: tensor<1x1x2x2x2xi8, #ascend.format<DHWCN>>) -> tensor<1x2x2x3x2xf16> {
  %0 = ascend.conv3d %x, %w : tensor<1x2x2x3x2xi32>
  %1 = ascend.const dense<[1031798784, 1040187392]> : tensor<2xui64>
  %2 = ascend.ascend_dequant %0, %1 {axis = 1} : tensor<1x2x2x3x2xf16>
  func.return %2 : tensor<1x2x2x3x2xf16>
}

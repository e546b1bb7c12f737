// On 950, a convolution takes the ReLU and the scaling that follow it, for up to two results.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=Conv2DPostCubeToExtendConv2DFusionPass
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s --check-prefixes=CHECK,ON-910B
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s --check-prefixes=CHECK,ON-950
// RUN: filecheck %s --check-prefixes=WHY-950 < %t

// CHECK-LABEL: @relu(
// ON-910B: ascend.conv2d %
// ON-910B: ascend.relu %
// ON-950: %1 = ascend.extend_conv2d %x, %w, %0 {enable_relu0 = true, strides = [1, 1, 2, 1], pads = [1, 0, 0, 1]} : tensor<1x2x2x3xf16>
// ON-950: func.return %1 :
func.func @relu(%x: tensor<1x2x3x3xf16>, %w: tensor<2x2x1x2xf16>) -> tensor<1x2x2x3xf16> {
  %0 = ascend.const dense<[1.5, 0.5]> : tensor<2xf16>
  %1 = ascend.conv2d %x, %w, %0 {strides = [1, 1, 2, 1], pads = [1, 0, 0, 1]} : tensor<1x2x2x3xf16>
  %2 = ascend.relu %1 : tensor<1x2x2x3xf16>
  func.return %2 : tensor<1x2x2x3xf16>
}

// -----

// CHECK-LABEL: @relu_nhwc_same(
// ON-910B: ascend.conv2d %
// ON-910B: ascend.relu %
// ON-950: %0 = ascend.extend_conv2d %x, %w {enable_relu0 = true, auto_pad = "SAME_LOWER"} : tensor<1x3x3x2xf16, #ascend.format<NHWC>>
// ON-950: func.return %0 :
func.func @relu_nhwc_same(%x: tensor<1x3x3x2xf16, #ascend.format<NHWC>>, %w: tensor<1x2x2x2xf16, #ascend.format<HWCN>>) -> tensor<1x3x3x2xf16, #ascend.format<NHWC>> {
  %0 = ascend.conv2d %x, %w {auto_pad = "SAME_LOWER"} : tensor<1x3x3x2xf16, #ascend.format<NHWC>>
  %1 = ascend.relu %0 : tensor<1x3x3x2xf16, #ascend.format<NHWC>>
  func.return %1 : tensor<1x3x3x2xf16, #ascend.format<NHWC>>
}

// -----

// CHECK-LABEL: @lowered_already(
// ON-910B: ascend.conv2d_v2 %
// ON-910B: ascend.relu %
// ON-950: %0 = ascend.extend_conv2d %x, %w {enable_relu0 = true} : tensor<1x2x3x2xf16>
// ON-950: func.return %0 :
func.func @lowered_already(%x: tensor<1x2x3x3xf16>, %w: tensor<2x2x1x2xf16>) -> tensor<1x2x3x2xf16> {
  %0 = ascend.conv2d_v2 %x, %w : tensor<1x2x3x2xf16>
  %1 = ascend.relu %0 : tensor<1x2x3x2xf16>
  func.return %1 : tensor<1x2x3x2xf16>
}

// -----

// CHECK-LABEL: @relu_and_other_readers(
// ON-910B: ascend.conv2d %
// ON-910B: ascend.neg %
// ON-910B: ascend.relu %
// ON-950: %0, %1 = ascend.extend_conv2d %x, %w {enable_relu0 = true, dual_output = true} : tensor<1x2x3x2xf16>, tensor<1x2x3x2xf16>
// ON-950: %2 = ascend.neg %1 : tensor<1x2x3x2xf16>
// ON-950: func.return %2, %0, %1 :
func.func @relu_and_other_readers(%x: tensor<1x2x3x3xf16>, %w: tensor<2x2x1x2xf16>) -> (tensor<1x2x3x2xf16>, tensor<1x2x3x2xf16>, tensor<1x2x3x2xf16>) {
  %0 = ascend.conv2d %x, %w : tensor<1x2x3x2xf16>
  %1 = ascend.neg %0 : tensor<1x2x3x2xf16>
  %2 = ascend.relu %0 : tensor<1x2x3x2xf16>
  func.return %1, %2, %0 : tensor<1x2x3x2xf16>, tensor<1x2x3x2xf16>, tensor<1x2x3x2xf16>
}

// -----

// CHECK-LABEL: @dequant(
// ON-910B: ascend.conv2d %
// ON-910B: ascend.ascend_dequant %
// ON-950: %1 = ascend.extend_conv2d %x, %w, none, %0 {dtype0 = f16} : tensor<1x2x3x2xf16>
// ON-950: func.return %1 :
func.func @dequant(%x: tensor<1x2x3x3xi8>, %w: tensor<2x2x1x2xi8>) -> tensor<1x2x3x2xf16> {
  %0 = ascend.conv2d %x, %w : tensor<1x2x3x2xi32>
  %1 = ascend.const dense<[1031798784, 1040187392]> : tensor<2xui64>
  %2 = ascend.ascend_dequant %0, %1 {axis = 1} : tensor<1x2x3x2xf16>
  func.return %2 : tensor<1x2x3x2xf16>
}

// -----

// CHECK-LABEL: @dequant_nhwc_with_bias(
// ON-910B: ascend.conv2d %
// ON-910B: ascend.ascend_dequant %
// ON-950: %2 = ascend.extend_conv2d %x, %w, %0, %1 {dtype0 = f16} : tensor<1x3x2x2xf16, #ascend.format<NHWC>>
// ON-950: func.return %2 :
func.func @dequant_nhwc_with_bias(%x: tensor<1x3x3x2xi8, #ascend.format<NHWC>>, %w: tensor<1x2x2x2xi8, #ascend.format<HWCN>>) -> tensor<1x3x2x2xf16, #ascend.format<NHWC>> {
  %0 = ascend.const dense<[3, 1]> : tensor<2xi32>
  %1 = ascend.conv2d %x, %w, %0 : tensor<1x3x2x2xi32, #ascend.format<NHWC>>
  %2 = ascend.const dense<[1031798784, 1040187392]> : tensor<2xui64>
  %3 = ascend.ascend_dequant %1, %2 : tensor<1x3x2x2xf16, #ascend.format<NHWC>>
  func.return %3 : tensor<1x3x2x2xf16, #ascend.format<NHWC>>
}

// -----

// CHECK-LABEL: @dequant_relu(
// ON-910B: ascend.conv2d %
// ON-910B: ascend.ascend_dequant %
// ON-910B: ascend.relu %
// ON-950: %1 = ascend.extend_conv2d %x, %w, none, %0 {enable_relu0 = true, dtype0 = f16} : tensor<1x2x3x2xf16>
// ON-950: func.return %1 :
func.func @dequant_relu(%x: tensor<1x2x3x3xi8>, %w: tensor<2x2x1x2xi8>) -> tensor<1x2x3x2xf16> {
  %0 = ascend.conv2d %x, %w : tensor<1x2x3x2xi32>
  %1 = ascend.const dense<1031798784> : tensor<1xui64>
  %2 = ascend.ascend_dequant %0, %1 : tensor<1x2x3x2xf16>
  %3 = ascend.relu %2 : tensor<1x2x3x2xf16>
  func.return %3 : tensor<1x2x3x2xf16>
}

// -----

// CHECK-LABEL: @requant_relu(
// ON-910B: ascend.conv2d %
// ON-910B: ascend.ascend_requant %
// ON-910B: ascend.relu %
// ON-950: %1 = ascend.extend_conv2d %x, %w, none, %0 {enable_relu0 = true, dtype0 = i8} : tensor<1x2x3x2xi8>
// ON-950: func.return %1 :
func.func @requant_relu(%x: tensor<1x2x3x3xi8>, %w: tensor<2x2x1x2xi8>) -> tensor<1x2x3x2xi8> {
  %0 = ascend.conv2d %x, %w : tensor<1x2x3x2xi32>
  %1 = ascend.const dense<[1031798784, 1040187392]> : tensor<2xui64>
  %2 = ascend.ascend_requant %0, %1 {axis = 1} : tensor<1x2x3x2xi8>
  %3 = ascend.relu %2 : tensor<1x2x3x2xi8>
  func.return %3 : tensor<1x2x3x2xi8>
}

// -----

// The kernel's ReLU would come before the offset, so this one stays.
// CHECK-LABEL: @requant_with_an_offset(
// ON-910B: ascend.conv2d %
// ON-910B: ascend.ascend_requant %
// ON-910B: ascend.relu %
// ON-950: %1 = ascend.extend_conv2d %x, %w, none, %0 {dtype0 = i8} : tensor<1x2x3x2xi8>
// ON-950: %2 = ascend.relu %1 : tensor<1x2x3x2xi8>
// ON-950: func.return %2 :
func.func @requant_with_an_offset(%x: tensor<1x2x3x3xi8>, %w: tensor<2x2x1x2xi8>) -> tensor<1x2x3x2xi8> {
  %0 = ascend.conv2d %x, %w : tensor<1x2x3x2xi32>
  %1 = ascend.const dense<[69682581209088, 69682589597696]> : tensor<2xui64>
  %2 = ascend.ascend_requant %0, %1 {axis = 1} : tensor<1x2x3x2xi8>
  %3 = ascend.relu %2 : tensor<1x2x3x2xi8>
  func.return %3 : tensor<1x2x3x2xi8>
}

// -----

// CHECK-LABEL: @dequant_and_requant(
// ON-910B: ascend.conv2d %
// ON-910B: ascend.ascend_dequant %
// ON-910B: ascend.ascend_requant %
// ON-950: %2, %3 = ascend.extend_conv2d %x, %w, none, %0, %1 {enable_relu1 = true, dtype0 = i8, dtype1 = f16, dual_output = true} : tensor<1x2x3x2xi8>, tensor<1x2x3x2xf16>
// ON-950: func.return %3, %2 :
func.func @dequant_and_requant(%x: tensor<1x2x3x3xi8>, %w: tensor<2x2x1x2xi8>) -> (tensor<1x2x3x2xf16>, tensor<1x2x3x2xi8>) {
  %0 = ascend.conv2d %x, %w : tensor<1x2x3x2xi32>
  %1 = ascend.const dense<[1031798784, 1040187392]> : tensor<2xui64>
  %2 = ascend.ascend_dequant %0, %1 {axis = 1, relu_flag = true} : tensor<1x2x3x2xf16>
  %3 = ascend.const dense<[69682581209088, 69682589597696]> : tensor<2xui64>
  %4 = ascend.ascend_requant %0, %3 {axis = 1} : tensor<1x2x3x2xi8>
  func.return %2, %4 : tensor<1x2x3x2xf16>, tensor<1x2x3x2xi8>
}

// -----

// CHECK-LABEL: @two_requants(
// ON-910B: ascend.conv2d %
// ON-910B: ascend.ascend_requant %
// ON-910B: ascend.relu %
// ON-910B: ascend.ascend_requant %
// ON-950: %2, %3 = ascend.extend_conv2d %x, %w, none, %0, %1 {enable_relu1 = true, dtype0 = i8, dtype1 = i8, dual_output = true} : tensor<1x2x3x2xi8>, tensor<1x2x3x2xi8>
// ON-950: func.return %3, %2 :
func.func @two_requants(%x: tensor<1x2x3x3xi8>, %w: tensor<2x2x1x2xi8>) -> (tensor<1x2x3x2xi8>, tensor<1x2x3x2xi8>) {
  %0 = ascend.conv2d %x, %w : tensor<1x2x3x2xi32>
  %1 = ascend.const dense<[1031798784, 1040187392]> : tensor<2xui64>
  %2 = ascend.ascend_requant %0, %1 {axis = 1} : tensor<1x2x3x2xi8>
  %3 = ascend.relu %2 : tensor<1x2x3x2xi8>
  %4 = ascend.const dense<[69682581209088, 69682589597696]> : tensor<2xui64>
  %5 = ascend.ascend_requant %0, %4 {axis = 1} : tensor<1x2x3x2xi8>
  func.return %3, %5 : tensor<1x2x3x2xi8>, tensor<1x2x3x2xi8>
}

// -----

// The bias takes the zero point from x, and the padding holds it.
// CHECK-LABEL: @zero_point(
// ON-910B: ascend.ascend_quant %
// ON-910B: ascend.conv2d %
// ON-910B: ascend.ascend_dequant %
// ON-950: %0 = ascend.ascend_quant %x {scale = 2.000000e+01, offset = -7.000000e+00} : tensor<1x2x3x3xi8>
// ON-950: %4 = ascend.extend_conv2d %0, %1, %3, %2 {dtype0 = f16, offset_x = -7, pads = [1, 0, 0, 1]} : tensor<1x2x4x3xf16>
// ON-950: func.return %4 :
func.func @zero_point(%x: tensor<1x2x3x3xf16>) -> tensor<1x2x4x3xf16> {
  %0 = ascend.ascend_quant %x {scale = 20.0, offset = -7.0} : tensor<1x2x3x3xi8>
  %1 = ascend.const dense<[[[[3, 1]], [[0, -2]]], [[[-2, -4]], [[-4, -4]]]]> : tensor<2x2x1x2xi8>
  %2 = ascend.const dense<[-3, 3]> : tensor<2xi32>
  %3 = ascend.conv2d %0, %1, %2 {zero_point = -7, pads = [1, 0, 0, 1]} : tensor<1x2x4x3xi32>
  %4 = ascend.const dense<[1031798784, 1040187392]> : tensor<2xui64>
  %5 = ascend.ascend_dequant %3, %4 {axis = 1} : tensor<1x2x4x3xf16>
  func.return %5 : tensor<1x2x4x3xf16>
}

// -----

// CHECK-LABEL: @quant_stays(
// ON-910B: ascend.conv2d %
// ON-910B: ascend.relu %
// ON-910B: ascend.ascend_quant %
// ON-950: %0 = ascend.extend_conv2d %x, %w {enable_relu0 = true} : tensor<1x2x3x2xf16>
// ON-950: %1 = ascend.ascend_quant %0 {scale = 3.000000e+00} : tensor<1x2x3x2xi8>
// ON-950: func.return %1 :
func.func @quant_stays(%x: tensor<1x2x3x3xf16>, %w: tensor<2x2x1x2xf16>) -> tensor<1x2x3x2xi8> {
  %0 = ascend.conv2d %x, %w : tensor<1x2x3x2xf16>
  %1 = ascend.relu %0 : tensor<1x2x3x2xf16>
  %2 = ascend.ascend_quant %1 {scale = 3.0} : tensor<1x2x3x2xi8>
  func.return %2 : tensor<1x2x3x2xi8>
}

// -----

// CHECK-LABEL: @leaky_relu_stays(
// ON-910B: ascend.conv2d %
// ON-910B: ascend.ascend_dequant %
// ON-910B: ascend.leaky_relu %
// ON-950: %1 = ascend.extend_conv2d %x, %w, none, %0 {dtype0 = f16} : tensor<1x2x3x2xf16>
// ON-950: %2 = ascend.leaky_relu %1 {negative_slope = 5.000000e-01} : tensor<1x2x3x2xf16>
// ON-950: func.return %2 :
func.func @leaky_relu_stays(%x: tensor<1x2x3x3xi8>, %w: tensor<2x2x1x2xi8>) -> tensor<1x2x3x2xf16> {
  %0 = ascend.conv2d %x, %w : tensor<1x2x3x2xi32>
  %1 = ascend.const dense<[1031798784, 1040187392]> : tensor<2xui64>
  %2 = ascend.ascend_dequant %0, %1 {axis = 1} : tensor<1x2x3x2xf16>
  %3 = ascend.leaky_relu %2 {negative_slope = 0.5} : tensor<1x2x3x2xf16>
  func.return %3 : tensor<1x2x3x2xf16>
}

// -----

// CHECK-LABEL: @leaky_relu(
// CHECK: ascend.conv2d %
// CHECK: ascend.leaky_relu %
func.func @leaky_relu(%x: tensor<1x2x3x3xf16>, %w: tensor<2x2x1x2xf16>) -> tensor<1x2x3x2xf16> {
  %0 = ascend.conv2d %x, %w : tensor<1x2x3x2xf16>
  %1 = ascend.leaky_relu %0 {negative_slope = 0.5} : tensor<1x2x3x2xf16>
  func.return %1 : tensor<1x2x3x2xf16>
}

// -----

// CHECK-LABEL: @f32(
// CHECK: ascend.conv2d %
// CHECK: ascend.relu %
// WHY-950: Conv2DPostCubeToExtendConv2DFusionPass declined: extend_conv2d has no kernel for f32: try --precision-mode=fp16
func.func @f32(%x: tensor<1x2x3x3xf32>, %w: tensor<2x2x1x2xf32>) -> tensor<1x2x3x2xf32> {
  %0 = ascend.conv2d %x, %w : tensor<1x2x3x2xf32>
  %1 = ascend.relu %0 : tensor<1x2x3x2xf32>
  func.return %1 : tensor<1x2x3x2xf32>
}

// -----

// CHECK-LABEL: @bf16(
// CHECK: ascend.conv2d %
// CHECK: ascend.relu %
// WHY-950: Conv2DPostCubeToExtendConv2DFusionPass declined: 950 has no kernel for extend_conv2d on bf16
func.func @bf16(%x: tensor<1x2x3x3xbf16>, %w: tensor<2x2x1x2xbf16>) -> tensor<1x2x3x2xbf16> {
  %0 = ascend.conv2d %x, %w : tensor<1x2x3x2xbf16>
  %1 = ascend.relu %0 : tensor<1x2x3x2xbf16>
  func.return %1 : tensor<1x2x3x2xbf16>
}

// -----

// CHECK-LABEL: @f32_bias(
// CHECK: ascend.conv2d %
// CHECK: ascend.relu %
// WHY-950: Conv2DPostCubeToExtendConv2DFusionPass declined: the bias or the result is not f16
func.func @f32_bias(%x: tensor<1x2x3x3xf16>, %w: tensor<2x2x1x2xf16>) -> tensor<1x2x3x2xf16> {
  %0 = ascend.const dense<[1.5, 0.5]> : tensor<2xf32>
  %1 = ascend.conv2d %x, %w, %0 : tensor<1x2x3x2xf16>
  %2 = ascend.relu %1 : tensor<1x2x3x2xf16>
  func.return %2 : tensor<1x2x3x2xf16>
}

// -----

// CHECK-LABEL: @nchw_filter_for_nhwc(
// CHECK: ascend.conv2d %
// CHECK: ascend.ascend_dequant %
// WHY-950: Conv2DPostCubeToExtendConv2DFusionPass declined: the kernel takes no NCHW filter for an NHWC image
func.func @nchw_filter_for_nhwc(%x: tensor<1x3x3x2xi8, #ascend.format<NHWC>>, %w: tensor<2x2x1x2xi8>) -> tensor<1x3x2x2xf16, #ascend.format<NHWC>> {
  %0 = ascend.conv2d %x, %w : tensor<1x3x2x2xi32, #ascend.format<NHWC>>
  %1 = ascend.const dense<[1031798784, 1040187392]> : tensor<2xui64>
  %2 = ascend.ascend_dequant %0, %1 : tensor<1x3x2x2xf16, #ascend.format<NHWC>>
  func.return %2 : tensor<1x3x2x2xf16, #ascend.format<NHWC>>
}

// -----

// CHECK-LABEL: @hwcn_filter_for_nchw(
// CHECK: ascend.conv2d %
// CHECK: ascend.ascend_dequant %
// WHY-950: Conv2DPostCubeToExtendConv2DFusionPass declined: the kernel takes no HWCN filter for an NCHW image
func.func @hwcn_filter_for_nchw(%x: tensor<1x2x3x3xi8>, %w: tensor<1x2x2x2xi8, #ascend.format<HWCN>>) -> tensor<1x2x3x2xf16> {
  %0 = ascend.conv2d %x, %w : tensor<1x2x3x2xi32>
  %1 = ascend.const dense<[1031798784, 1040187392]> : tensor<2xui64>
  %2 = ascend.ascend_dequant %0, %1 {axis = 1} : tensor<1x2x3x2xf16>
  func.return %2 : tensor<1x2x3x2xf16>
}

// -----

// CHECK-LABEL: @dequant_to_f32(
// CHECK: ascend.conv2d %
// CHECK: ascend.ascend_dequant %
// WHY-950: Conv2DPostCubeToExtendConv2DFusionPass declined: the sums are not dequantised to f16
func.func @dequant_to_f32(%x: tensor<1x2x3x3xi8>, %w: tensor<2x2x1x2xi8>) -> tensor<1x2x3x2xf32> {
  %0 = ascend.conv2d %x, %w : tensor<1x2x3x2xi32>
  %1 = ascend.const dense<[1031798784, 1040187392]> : tensor<2xui64>
  %2 = ascend.ascend_dequant %0, %1 {axis = 1} : tensor<1x2x3x2xf32>
  func.return %2 : tensor<1x2x3x2xf32>
}

// -----

// CHECK-LABEL: @f16_scale(
// CHECK: ascend.conv2d %
// CHECK: ascend.ascend_dequant %
// WHY-950: Conv2DPostCubeToExtendConv2DFusionPass declined: the scale is not a list of ui64
func.func @f16_scale(%x: tensor<1x2x3x3xi8>, %w: tensor<2x2x1x2xi8>) -> tensor<1x2x3x2xf16> {
  %0 = ascend.conv2d %x, %w : tensor<1x2x3x2xi32>
  %1 = ascend.const dense<[1.5, 0.5]> : tensor<2xf16>
  %2 = ascend.ascend_dequant %0, %1 {axis = 1} : tensor<1x2x3x2xf16>
  func.return %2 : tensor<1x2x3x2xf16>
}

// -----

// CHECK-LABEL: @sqrt_mode(
// CHECK: ascend.conv2d %
// CHECK: ascend.ascend_dequant %
// WHY-950: Conv2DPostCubeToExtendConv2DFusionPass declined: the scale is applied twice
func.func @sqrt_mode(%x: tensor<1x2x3x3xi8>, %w: tensor<2x2x1x2xi8>) -> tensor<1x2x3x2xf16> {
  %0 = ascend.conv2d %x, %w : tensor<1x2x3x2xi32>
  %1 = ascend.const dense<[1031798784, 1040187392]> : tensor<2xui64>
  %2 = ascend.ascend_dequant %0, %1 {axis = 1, sqrt_mode = true} : tensor<1x2x3x2xf16>
  func.return %2 : tensor<1x2x3x2xf16>
}

// -----

// CHECK-LABEL: @sums_are_shared(
// CHECK: ascend.conv2d %
// CHECK: ascend.ascend_dequant %
// WHY-950: Conv2DPostCubeToExtendConv2DFusionPass declined: the i32 sums are also used as they are, or in more than two ways
func.func @sums_are_shared(%x: tensor<1x2x3x3xi8>, %w: tensor<2x2x1x2xi8>) -> (tensor<1x2x3x2xf16>, tensor<1x2x3x2xi32>) {
  %0 = ascend.conv2d %x, %w : tensor<1x2x3x2xi32>
  %1 = ascend.const dense<[1031798784, 1040187392]> : tensor<2xui64>
  %2 = ascend.ascend_dequant %0, %1 {axis = 1} : tensor<1x2x3x2xf16>
  func.return %2, %0 : tensor<1x2x3x2xf16>, tensor<1x2x3x2xi32>
}

// -----

// CHECK-LABEL: @three_results(
// CHECK: ascend.conv2d %
// CHECK: ascend.ascend_dequant %
// CHECK: ascend.ascend_requant %
// CHECK: ascend.ascend_requant %
// WHY-950: Conv2DPostCubeToExtendConv2DFusionPass declined: the i32 sums are also used as they are, or in more than two ways
func.func @three_results(%x: tensor<1x2x3x3xi8>, %w: tensor<2x2x1x2xi8>) -> (tensor<1x2x3x2xf16>, tensor<1x2x3x2xi8>, tensor<1x2x3x2xi8>) {
  %0 = ascend.conv2d %x, %w : tensor<1x2x3x2xi32>
  %1 = ascend.const dense<[1031798784, 1040187392]> : tensor<2xui64>
  %2 = ascend.ascend_dequant %0, %1 {axis = 1} : tensor<1x2x3x2xf16>
  %3 = ascend.const dense<[1031798784, 1040187392]> : tensor<2xui64>
  %4 = ascend.ascend_requant %0, %3 {axis = 1} : tensor<1x2x3x2xi8>
  %5 = ascend.const dense<[69682581209088, 69682589597696]> : tensor<2xui64>
  %6 = ascend.ascend_requant %0, %5 {axis = 1} : tensor<1x2x3x2xi8>
  func.return %2, %4, %6 : tensor<1x2x3x2xf16>, tensor<1x2x3x2xi8>, tensor<1x2x3x2xi8>
}

// Batch norm, bias, scale and zero padding fold into a convolution.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=ConvBatchnormFusionPass,AABiasaddConvFusion,AConv2dMulFusion,PadConv2dFusionPass
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t

// CHECK-LABEL: @batch_norm(
// CHECK-NEXT: %0 = ascend.const dense<{{\[}}[{{\[}}[-2.500000e+00]], {{\[}}[5.000000e-01]]], {{\[\[}}[-6.562500e-01]], {{\[}}[9.375000e-02]]]]> : tensor<2x2x1x1xf32>
// CHECK-NEXT: %1 = ascend.const dense<[5.000000e-01, 1.250000e-01]> : tensor<2xf32>
// CHECK-NEXT: %2 = ascend.conv2d %x, %0, %1 : tensor<1x2x3x3xf32>
// CHECK-NEXT: func.return %2 : tensor<1x2x3x3xf32>
func.func @batch_norm(%x: tensor<1x2x3x3xf32>) -> tensor<1x2x3x3xf32> {
  %0 = ascend.const dense<[[[[-1.250000e+00]], [[2.500000e-01]]], [[[1.750000e+00]], [[-2.500000e-01]]]]> : tensor<2x2x1x1xf32>
  %1 = ascend.const dense<[1.000000e+00, -1.000000e+00]> : tensor<2xf32>
  %2 = ascend.conv2d %x, %0, %1 : tensor<1x2x3x3xf32>
  %3 = ascend.const dense<[4.000000e+00, -1.500000e+00]> : tensor<2xf32>
  %4 = ascend.const dense<[5.000000e-01, -1.000000e+00]> : tensor<2xf32>
  %5 = ascend.const dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>
  %6 = ascend.const dense<[3.750000e+00, 1.575000e+01]> : tensor<2xf32>
  %7 = ascend.bn_infer %2, %3, %4, %5, %6 {epsilon = 2.500000e-01} : tensor<1x2x3x3xf32>
  func.return %7 : tensor<1x2x3x3xf32>
}

// -----

// CHECK-LABEL: @batch_norm_nhwc_hwcn(
// CHECK-NEXT: %0 = ascend.const dense<{{\[}}[{{\[}}[2.000000e+00, -7.500000e-01], [6.000000e+00, -1.500000e+00]]]]> : tensor<1x1x2x2xf32, #ascend.format<HWCN>>
// CHECK-NEXT: %1 = ascend.const dense<[-1.500000e+00, -2.500000e-01]> : tensor<2xf32>
// CHECK-NEXT: %2 = ascend.conv2d %x, %0, %1 : tensor<1x3x3x2xf32, #ascend.format<NHWC>>
// CHECK-NEXT: func.return %2 : tensor<1x3x3x2xf32, #ascend.format<NHWC>>
func.func @batch_norm_nhwc_hwcn(%x: tensor<1x3x3x2xf32, #ascend.format<NHWC>>) -> tensor<1x3x3x2xf32, #ascend.format<NHWC>> {
  %0 = ascend.const dense<[[[[1.000000e+00, 2.000000e+00], [3.000000e+00, 4.000000e+00]]]]> : tensor<1x1x2x2xf32, #ascend.format<HWCN>>
  %1 = ascend.conv2d %x, %0 : tensor<1x3x3x2xf32, #ascend.format<NHWC>>
  %2 = ascend.const dense<[4.000000e+00, -1.500000e+00]> : tensor<2xf32>
  %3 = ascend.const dense<[5.000000e-01, -1.000000e+00]> : tensor<2xf32>
  %4 = ascend.const dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>
  %5 = ascend.const dense<[3.750000e+00, 1.575000e+01]> : tensor<2xf32>
  %6 = ascend.bn_infer %1, %2, %3, %4, %5 {epsilon = 2.500000e-01} : tensor<1x3x3x2xf32, #ascend.format<NHWC>>
  func.return %6 : tensor<1x3x3x2xf32, #ascend.format<NHWC>>
}

// -----

// CHECK-LABEL: @depthwise(
// CHECK-NEXT: %0 = ascend.const dense<{{\[}}[{{\[}}[-2.500000e+00]]], {{\[\[}}[-9.375000e-02]]]]> : tensor<2x1x1x1xf32>
// CHECK-NEXT: %1 = ascend.const dense<[-1.500000e+00, -2.500000e-01]> : tensor<2xf32>
// CHECK-NEXT: %2 = ascend.conv2d %x, %0, %1 {groups = 2} : tensor<1x2x3x3xf32>
// CHECK-NEXT: func.return %2 : tensor<1x2x3x3xf32>
func.func @depthwise(%x: tensor<1x2x3x3xf32>) -> tensor<1x2x3x3xf32> {
  %0 = ascend.const dense<[[[[-1.250000e+00]]], [[[2.500000e-01]]]]> : tensor<2x1x1x1xf32>
  %1 = ascend.conv2d %x, %0 {groups = 2} : tensor<1x2x3x3xf32>
  %2 = ascend.const dense<[4.000000e+00, -1.500000e+00]> : tensor<2xf32>
  %3 = ascend.const dense<[5.000000e-01, -1.000000e+00]> : tensor<2xf32>
  %4 = ascend.const dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>
  %5 = ascend.const dense<[3.750000e+00, 1.575000e+01]> : tensor<2xf32>
  %6 = ascend.bn_infer %1, %2, %3, %4, %5 {epsilon = 2.500000e-01} : tensor<1x2x3x3xf32>
  func.return %6 : tensor<1x2x3x3xf32>
}

// -----

// The other reader keeps the old filter.
// CHECK-LABEL: @shared_filter(
// CHECK-NEXT: %0 = ascend.const dense<{{\[}}[{{\[}}[-1.250000e+00]], {{\[}}[2.500000e-01]]], {{\[\[}}[1.750000e+00]], {{\[}}[-2.500000e-01]]]]> : tensor<2x2x1x1xf32>
// CHECK-NEXT: %1 = ascend.const dense<{{\[}}[{{\[}}[-2.500000e+00]], {{\[}}[5.000000e-01]]], {{\[\[}}[-6.562500e-01]], {{\[}}[9.375000e-02]]]]> : tensor<2x2x1x1xf32>
// CHECK-NEXT: %2 = ascend.const dense<[-1.500000e+00, -2.500000e-01]> : tensor<2xf32>
// CHECK-NEXT: %3 = ascend.conv2d %x, %1, %2 : tensor<1x2x3x3xf32>
// CHECK-NEXT: %4 = ascend.conv2d %z, %0 : tensor<1x2x3x3xf32>
// CHECK-NEXT: func.return %3, %4 : tensor<1x2x3x3xf32>, tensor<1x2x3x3xf32>
func.func @shared_filter(%x: tensor<1x2x3x3xf32>, %z: tensor<1x2x3x3xf32>) -> (tensor<1x2x3x3xf32>, tensor<1x2x3x3xf32>) {
  %0 = ascend.const dense<[[[[-1.250000e+00]], [[2.500000e-01]]], [[[1.750000e+00]], [[-2.500000e-01]]]]> : tensor<2x2x1x1xf32>
  %1 = ascend.conv2d %x, %0 : tensor<1x2x3x3xf32>
  %2 = ascend.const dense<[4.000000e+00, -1.500000e+00]> : tensor<2xf32>
  %3 = ascend.const dense<[5.000000e-01, -1.000000e+00]> : tensor<2xf32>
  %4 = ascend.const dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>
  %5 = ascend.const dense<[3.750000e+00, 1.575000e+01]> : tensor<2xf32>
  %6 = ascend.bn_infer %1, %2, %3, %4, %5 {epsilon = 2.500000e-01} : tensor<1x2x3x3xf32>
  %7 = ascend.conv2d %z, %0 : tensor<1x2x3x3xf32>
  func.return %6, %7 : tensor<1x2x3x3xf32>, tensor<1x2x3x3xf32>
}

// -----

// CHECK-LABEL: @convolution_is_a_result(
// CHECK-NEXT: %0 = ascend.const dense<{{\[}}[{{\[}}[-1.250000e+00]], {{\[}}[2.500000e-01]]], {{\[\[}}[1.750000e+00]], {{\[}}[-2.500000e-01]]]]> : tensor<2x2x1x1xf32>
// CHECK-NEXT: %1 = ascend.conv2d %x, %0 : tensor<1x2x3x3xf32>
// CHECK-NEXT: %2 = ascend.const dense<[4.000000e+00, -1.500000e+00]> : tensor<2xf32>
// CHECK-NEXT: %3 = ascend.const dense<[5.000000e-01, -1.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %4 = ascend.const dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %5 = ascend.const dense<[3.750000e+00, 1.575000e+01]> : tensor<2xf32>
// CHECK-NEXT: %6 = ascend.bn_infer %1, %2, %3, %4, %5 {epsilon = 2.500000e-01} : tensor<1x2x3x3xf32>
// CHECK-NEXT: func.return %1, %6 : tensor<1x2x3x3xf32>, tensor<1x2x3x3xf32>
// WHY: ConvBatchnormFusionPass declined: the result of ascend.conv2d is also used elsewhere
func.func @convolution_is_a_result(%x: tensor<1x2x3x3xf32>) -> (tensor<1x2x3x3xf32>, tensor<1x2x3x3xf32>) {
  %0 = ascend.const dense<[[[[-1.250000e+00]], [[2.500000e-01]]], [[[1.750000e+00]], [[-2.500000e-01]]]]> : tensor<2x2x1x1xf32>
  %1 = ascend.conv2d %x, %0 : tensor<1x2x3x3xf32>
  %2 = ascend.const dense<[4.000000e+00, -1.500000e+00]> : tensor<2xf32>
  %3 = ascend.const dense<[5.000000e-01, -1.000000e+00]> : tensor<2xf32>
  %4 = ascend.const dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>
  %5 = ascend.const dense<[3.750000e+00, 1.575000e+01]> : tensor<2xf32>
  %6 = ascend.bn_infer %1, %2, %3, %4, %5 {epsilon = 2.500000e-01} : tensor<1x2x3x3xf32>
  func.return %1, %6 : tensor<1x2x3x3xf32>, tensor<1x2x3x3xf32>
}

// -----

// CHECK-LABEL: @computed_filter(
// CHECK-NEXT: %0 = ascend.conv2d %x, %z : tensor<1x2x3x3xf32>
// CHECK-NEXT: %1 = ascend.const dense<[4.000000e+00, -1.500000e+00]> : tensor<2xf32>
// CHECK-NEXT: %2 = ascend.const dense<[5.000000e-01, -1.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %3 = ascend.const dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %4 = ascend.const dense<[3.750000e+00, 1.575000e+01]> : tensor<2xf32>
// CHECK-NEXT: %5 = ascend.bn_infer %0, %1, %2, %3, %4 {epsilon = 2.500000e-01} : tensor<1x2x3x3xf32>
// CHECK-NEXT: func.return %5 : tensor<1x2x3x3xf32>
// WHY: ConvBatchnormFusionPass declined: the weight is not constant
func.func @computed_filter(%x: tensor<1x2x3x3xf32>, %z: tensor<2x2x1x1xf32>) -> tensor<1x2x3x3xf32> {
  %0 = ascend.conv2d %x, %z : tensor<1x2x3x3xf32>
  %1 = ascend.const dense<[4.000000e+00, -1.500000e+00]> : tensor<2xf32>
  %2 = ascend.const dense<[5.000000e-01, -1.000000e+00]> : tensor<2xf32>
  %3 = ascend.const dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>
  %4 = ascend.const dense<[3.750000e+00, 1.575000e+01]> : tensor<2xf32>
  %5 = ascend.bn_infer %0, %1, %2, %3, %4 {epsilon = 2.500000e-01} : tensor<1x2x3x3xf32>
  func.return %5 : tensor<1x2x3x3xf32>
}

// -----

// CHECK-LABEL: @overflows_f16(
// CHECK-NEXT: %0 = ascend.const dense<{{\[}}[{{\[}}[-1.250000e+00]], {{\[}}[2.500000e-01]]], {{\[\[}}[1.750000e+00]], {{\[}}[-2.500000e-01]]]]> : tensor<2x2x1x1xf16>
// CHECK-NEXT: %1 = ascend.conv2d %x, %0 : tensor<1x2x3x3xf16>
// CHECK-NEXT: %2 = ascend.const dense<[4.000000e+05, 1.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %3 = ascend.const dense<[5.000000e-01, -1.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %4 = ascend.const dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %5 = ascend.const dense<[3.750000e+00, 1.575000e+01]> : tensor<2xf32>
// CHECK-NEXT: %6 = ascend.bn_infer %1, %2, %3, %4, %5 {epsilon = 2.500000e-01} : tensor<1x2x3x3xf16>
// CHECK-NEXT: func.return %6 : tensor<1x2x3x3xf16>
// WHY: ConvBatchnormFusionPass declined: the folded weights would not be finite in f16
func.func @overflows_f16(%x: tensor<1x2x3x3xf16>) -> tensor<1x2x3x3xf16> {
  %0 = ascend.const dense<[[[[-1.250000e+00]], [[2.500000e-01]]], [[[1.750000e+00]], [[-2.500000e-01]]]]> : tensor<2x2x1x1xf16>
  %1 = ascend.conv2d %x, %0 : tensor<1x2x3x3xf16>
  %2 = ascend.const dense<[4.000000e+05, 1.000000e+00]> : tensor<2xf32>
  %3 = ascend.const dense<[5.000000e-01, -1.000000e+00]> : tensor<2xf32>
  %4 = ascend.const dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>
  %5 = ascend.const dense<[3.750000e+00, 1.575000e+01]> : tensor<2xf32>
  %6 = ascend.bn_infer %1, %2, %3, %4, %5 {epsilon = 2.500000e-01} : tensor<1x2x3x3xf16>
  func.return %6 : tensor<1x2x3x3xf16>
}

// -----

// CHECK-LABEL: @underflows_f16(
// CHECK-NEXT: %0 = ascend.const dense<{{\[}}[{{\[}}[-1.250000e+00]], {{\[}}[2.500000e-01]]], {{\[\[}}[1.750000e+00]], {{\[}}[-2.500000e-01]]]]> : tensor<2x2x1x1xf16>
// CHECK-NEXT: %1 = ascend.conv2d %x, %0 : tensor<1x2x3x3xf16>
// CHECK-NEXT: %2 = ascend.const dense<1.000000e-06> : tensor<2xf32>
// CHECK-NEXT: %3 = ascend.const dense<[5.000000e-01, -1.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %4 = ascend.const dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %5 = ascend.const dense<[3.750000e+00, 1.575000e+01]> : tensor<2xf32>
// CHECK-NEXT: %6 = ascend.bn_infer %1, %2, %3, %4, %5 {epsilon = 2.500000e-01} : tensor<1x2x3x3xf16>
// CHECK-NEXT: func.return %6 : tensor<1x2x3x3xf16>
// WHY: ConvBatchnormFusionPass declined: the folded weights would lose their precision in f16
func.func @underflows_f16(%x: tensor<1x2x3x3xf16>) -> tensor<1x2x3x3xf16> {
  %0 = ascend.const dense<[[[[-1.250000e+00]], [[2.500000e-01]]], [[[1.750000e+00]], [[-2.500000e-01]]]]> : tensor<2x2x1x1xf16>
  %1 = ascend.conv2d %x, %0 : tensor<1x2x3x3xf16>
  %2 = ascend.const dense<1.000000e-06> : tensor<2xf32>
  %3 = ascend.const dense<[5.000000e-01, -1.000000e+00]> : tensor<2xf32>
  %4 = ascend.const dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>
  %5 = ascend.const dense<[3.750000e+00, 1.575000e+01]> : tensor<2xf32>
  %6 = ascend.bn_infer %1, %2, %3, %4, %5 {epsilon = 2.500000e-01} : tensor<1x2x3x3xf16>
  func.return %6 : tensor<1x2x3x3xf16>
}

// -----

// CHECK-LABEL: @bias(
// CHECK-NEXT: %0 = ascend.const dense<{{\[}}[{{\[}}[-1.250000e+00]], {{\[}}[2.500000e-01]]], {{\[\[}}[1.750000e+00]], {{\[}}[-2.500000e-01]]]]> : tensor<2x2x1x1xf32>
// CHECK-NEXT: %1 = ascend.const dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %2 = ascend.conv2d %x, %0, %1 : tensor<1x2x3x3xf32>
// CHECK-NEXT: func.return %2 : tensor<1x2x3x3xf32>
func.func @bias(%x: tensor<1x2x3x3xf32>) -> tensor<1x2x3x3xf32> {
  %0 = ascend.const dense<[[[1.000000e+00]], [[2.000000e+00]]]> : tensor<2x1x1xf32>
  %1 = ascend.const dense<[[[[-1.250000e+00]], [[2.500000e-01]]], [[[1.750000e+00]], [[-2.500000e-01]]]]> : tensor<2x2x1x1xf32>
  %2 = ascend.conv2d %x, %1 : tensor<1x2x3x3xf32>
  %3 = ascend.add %0, %2 : tensor<1x2x3x3xf32>
  func.return %3 : tensor<1x2x3x3xf32>
}

// -----

// CHECK-LABEL: @second_bias(
// CHECK-NEXT: %0 = ascend.const dense<{{\[}}[{{\[}}[-1.250000e+00]], {{\[}}[2.500000e-01]]], {{\[\[}}[1.750000e+00]], {{\[}}[-2.500000e-01]]]]> : tensor<2x2x1x1xf32>
// CHECK-NEXT: %1 = ascend.const dense<[-2.000000e+00, -4.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %2 = ascend.conv2d %x, %0, %1 : tensor<1x2x3x3xf32>
// CHECK-NEXT: func.return %2 : tensor<1x2x3x3xf32>
func.func @second_bias(%x: tensor<1x2x3x3xf32>) -> tensor<1x2x3x3xf32> {
  %0 = ascend.const dense<[[[[-1.250000e+00]], [[2.500000e-01]]], [[[1.750000e+00]], [[-2.500000e-01]]]]> : tensor<2x2x1x1xf32>
  %1 = ascend.const dense<[1.000000e+00, -1.000000e+00]> : tensor<2xf32>
  %2 = ascend.conv2d %x, %0, %1 : tensor<1x2x3x3xf32>
  %3 = ascend.const dense<3.000000e+00> : tensor<f32>
  %4 = ascend.sub %2, %3 : tensor<1x2x3x3xf32>
  func.return %4 : tensor<1x2x3x3xf32>
}

// -----

// CHECK-LABEL: @bias_along_the_width(
// CHECK-NEXT: %0 = ascend.const dense<{{\[}}[{{\[}}[-1.250000e+00]], {{\[}}[2.500000e-01]]], {{\[\[}}[1.750000e+00]], {{\[}}[-2.500000e-01]]]]> : tensor<2x2x1x1xf32>
// CHECK-NEXT: %1 = ascend.conv2d %x, %0 : tensor<1x2x3x3xf32>
// CHECK-NEXT: %2 = ascend.const dense<[1.000000e+00, 2.000000e+00, 3.000000e+00]> : tensor<3xf32>
// CHECK-NEXT: %3 = ascend.add %1, %2 : tensor<1x2x3x3xf32>
// CHECK-NEXT: func.return %3 : tensor<1x2x3x3xf32>
// WHY: AABiasaddConvFusion declined: the addend is not one value for each channel
func.func @bias_along_the_width(%x: tensor<1x2x3x3xf32>) -> tensor<1x2x3x3xf32> {
  %0 = ascend.const dense<[[[[-1.250000e+00]], [[2.500000e-01]]], [[[1.750000e+00]], [[-2.500000e-01]]]]> : tensor<2x2x1x1xf32>
  %1 = ascend.conv2d %x, %0 : tensor<1x2x3x3xf32>
  %2 = ascend.const dense<[1.000000e+00, 2.000000e+00, 3.000000e+00]> : tensor<3xf32>
  %3 = ascend.add %1, %2 : tensor<1x2x3x3xf32>
  func.return %3 : tensor<1x2x3x3xf32>
}

// -----

// CHECK-LABEL: @bias_widens(
// CHECK-NEXT: %0 = ascend.const dense<{{\[}}[{{\[}}[-1.250000e+00]], {{\[}}[2.500000e-01]]], {{\[\[}}[1.750000e+00]], {{\[}}[-2.500000e-01]]]]> : tensor<2x2x1x1xf32>
// CHECK-NEXT: %1 = ascend.conv2d %x, %0 : tensor<1x2x3x3xf32>
// CHECK-NEXT: %2 = ascend.const dense<{{\[}}[{{\[}}[-1.250000e+00]], {{\[}}[2.500000e-01]]], {{\[\[}}[1.750000e+00]], {{\[}}[-2.500000e-01]]]]> : tensor<2x2x1x1xf32>
// CHECK-NEXT: %3 = ascend.add %1, %2 : tensor<2x2x3x3xf32>
// CHECK-NEXT: func.return %3 : tensor<2x2x3x3xf32>
// WHY: AABiasaddConvFusion declined: the addend is not one value for each channel
func.func @bias_widens(%x: tensor<1x2x3x3xf32>) -> tensor<2x2x3x3xf32> {
  %0 = ascend.const dense<[[[[-1.250000e+00]], [[2.500000e-01]]], [[[1.750000e+00]], [[-2.500000e-01]]]]> : tensor<2x2x1x1xf32>
  %1 = ascend.conv2d %x, %0 : tensor<1x2x3x3xf32>
  %2 = ascend.const dense<[[[[-1.250000e+00]], [[2.500000e-01]]], [[[1.750000e+00]], [[-2.500000e-01]]]]> : tensor<2x2x1x1xf32>
  %3 = ascend.add %1, %2 : tensor<2x2x3x3xf32>
  func.return %3 : tensor<2x2x3x3xf32>
}

// -----

// CHECK-LABEL: @subtracted_convolution(
// CHECK-NEXT: %0 = ascend.const dense<{{\[}}[{{\[}}[-1.250000e+00]], {{\[}}[2.500000e-01]]], {{\[\[}}[1.750000e+00]], {{\[}}[-2.500000e-01]]]]> : tensor<2x2x1x1xf32>
// CHECK-NEXT: %1 = ascend.conv2d %x, %0 : tensor<1x2x3x3xf32>
// CHECK-NEXT: %2 = ascend.const dense<3.000000e+00> : tensor<f32>
// CHECK-NEXT: %3 = ascend.sub %2, %1 : tensor<1x2x3x3xf32>
// CHECK-NEXT: func.return %3 : tensor<1x2x3x3xf32>
func.func @subtracted_convolution(%x: tensor<1x2x3x3xf32>) -> tensor<1x2x3x3xf32> {
  %0 = ascend.const dense<[[[[-1.250000e+00]], [[2.500000e-01]]], [[[1.750000e+00]], [[-2.500000e-01]]]]> : tensor<2x2x1x1xf32>
  %1 = ascend.conv2d %x, %0 : tensor<1x2x3x3xf32>
  %2 = ascend.const dense<3.000000e+00> : tensor<f32>
  %3 = ascend.sub %2, %1 : tensor<1x2x3x3xf32>
  func.return %3 : tensor<1x2x3x3xf32>
}

// -----

// CHECK-LABEL: @scale(
// CHECK-NEXT: %0 = ascend.const dense<{{\[}}[{{\[}}[-2.500000e+00]], {{\[}}[5.000000e-01]]], {{\[\[}}[7.000000e+00]], {{\[}}[-1.000000e+00]]]]> : tensor<2x2x1x1xf32>
// CHECK-NEXT: %1 = ascend.const dense<[2.000000e+00, -4.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %2 = ascend.conv2d %x, %0, %1 : tensor<1x2x3x3xf32>
// CHECK-NEXT: func.return %2 : tensor<1x2x3x3xf32>
func.func @scale(%x: tensor<1x2x3x3xf32>) -> tensor<1x2x3x3xf32> {
  %0 = ascend.const dense<[[[[-1.250000e+00]], [[2.500000e-01]]], [[[1.750000e+00]], [[-2.500000e-01]]]]> : tensor<2x2x1x1xf32>
  %1 = ascend.const dense<[1.000000e+00, -1.000000e+00]> : tensor<2xf32>
  %2 = ascend.conv2d %x, %0, %1 : tensor<1x2x3x3xf32>
  %3 = ascend.const dense<[[[2.000000e+00]], [[4.000000e+00]]]> : tensor<2x1x1xf32>
  %4 = ascend.mul %2, %3 : tensor<1x2x3x3xf32>
  func.return %4 : tensor<1x2x3x3xf32>
}

// -----

// CHECK-LABEL: @divisor(
// CHECK-NEXT: %0 = ascend.const dense<{{\[}}[{{\[}}[-3.125000e-01]], {{\[}}[6.250000e-02]]], {{\[\[}}[4.375000e-01]], {{\[}}[-6.250000e-02]]]]> : tensor<2x2x1x1xf32>
// CHECK-NEXT: %1 = ascend.conv2d %x, %0 : tensor<1x2x3x3xf32>
// CHECK-NEXT: func.return %1 : tensor<1x2x3x3xf32>
func.func @divisor(%x: tensor<1x2x3x3xf32>) -> tensor<1x2x3x3xf32> {
  %0 = ascend.const dense<[[[[-1.250000e+00]], [[2.500000e-01]]], [[[1.750000e+00]], [[-2.500000e-01]]]]> : tensor<2x2x1x1xf32>
  %1 = ascend.conv2d %x, %0 : tensor<1x2x3x3xf32>
  %2 = ascend.const dense<4.000000e+00> : tensor<f32>
  %3 = ascend.real_div %1, %2 : tensor<1x2x3x3xf32>
  func.return %3 : tensor<1x2x3x3xf32>
}

// -----

// CHECK-LABEL: @scale_along_the_height(
// CHECK-NEXT: %0 = ascend.const dense<{{\[}}[{{\[}}[-1.250000e+00]], {{\[}}[2.500000e-01]]], {{\[\[}}[1.750000e+00]], {{\[}}[-2.500000e-01]]]]> : tensor<2x2x1x1xf32>
// CHECK-NEXT: %1 = ascend.conv2d %x, %0 : tensor<1x2x3x3xf32>
// CHECK-NEXT: %2 = ascend.const dense<{{\[}}[1.000000e+00], [2.000000e+00], [3.000000e+00]]> : tensor<3x1xf32>
// CHECK-NEXT: %3 = ascend.mul %1, %2 : tensor<1x2x3x3xf32>
// CHECK-NEXT: func.return %3 : tensor<1x2x3x3xf32>
// WHY: AConv2dMulFusion declined: the factor is not one value for each channel
func.func @scale_along_the_height(%x: tensor<1x2x3x3xf32>) -> tensor<1x2x3x3xf32> {
  %0 = ascend.const dense<[[[[-1.250000e+00]], [[2.500000e-01]]], [[[1.750000e+00]], [[-2.500000e-01]]]]> : tensor<2x2x1x1xf32>
  %1 = ascend.conv2d %x, %0 : tensor<1x2x3x3xf32>
  %2 = ascend.const dense<[[1.000000e+00], [2.000000e+00], [3.000000e+00]]> : tensor<3x1xf32>
  %3 = ascend.mul %1, %2 : tensor<1x2x3x3xf32>
  func.return %3 : tensor<1x2x3x3xf32>
}

// -----

// CHECK-LABEL: @zero_padding(
// CHECK-NEXT: %0 = ascend.const dense<{{\[}}[{{\[}}[-1.250000e+00]], {{\[}}[2.500000e-01]]], {{\[\[}}[1.750000e+00]], {{\[}}[-2.500000e-01]]]]> : tensor<2x2x1x1xf32>
// CHECK-NEXT: %1 = ascend.conv2d %x, %0 {pads = [2, 3, 2, 4]} : tensor<1x2x8x9xf32>
// CHECK-NEXT: func.return %1 : tensor<1x2x8x9xf32>
func.func @zero_padding(%x: tensor<1x2x3x3xf32>) -> tensor<1x2x8x9xf32> {
  %0 = ascend.const dense<[0, 0, 1, 2, 0, 0, 3, 4]> : tensor<8xi64>
  %1 = ascend.pad_v3 %x, %0 {paddings_contiguous = false} : tensor<1x2x7x9xf32>
  %2 = ascend.const dense<[[[[-1.250000e+00]], [[2.500000e-01]]], [[[1.750000e+00]], [[-2.500000e-01]]]]> : tensor<2x2x1x1xf32>
  %3 = ascend.conv2d %1, %2 {pads = [1, 0, 0, 0]} : tensor<1x2x8x9xf32>
  func.return %3 : tensor<1x2x8x9xf32>
}

// -----

// CHECK-LABEL: @padding_of_ones(
// CHECK-NEXT: %0 = ascend.const dense<[0, 0, 0, 0, 1, 1, 1, 1]> : tensor<8xi64>
// CHECK-NEXT: %1 = ascend.const dense<1.000000e+00> : tensor<f32>
// CHECK-NEXT: %2 = ascend.pad_v3 %x, %0, %1 : tensor<1x2x5x5xf32>
// CHECK-NEXT: %3 = ascend.const dense<{{\[}}[{{\[}}[-1.250000e+00]], {{\[}}[2.500000e-01]]], {{\[\[}}[1.750000e+00]], {{\[}}[-2.500000e-01]]]]> : tensor<2x2x1x1xf32>
// CHECK-NEXT: %4 = ascend.conv2d %2, %3 : tensor<1x2x5x5xf32>
// CHECK-NEXT: func.return %4 : tensor<1x2x5x5xf32>
// WHY: PadConv2dFusionPass declined: the padding is not zeros
func.func @padding_of_ones(%x: tensor<1x2x3x3xf32>) -> tensor<1x2x5x5xf32> {
  %0 = ascend.const dense<[0, 0, 0, 0, 1, 1, 1, 1]> : tensor<8xi64>
  %1 = ascend.const dense<1.000000e+00> : tensor<f32>
  %2 = ascend.pad_v3 %x, %0, %1 : tensor<1x2x5x5xf32>
  %3 = ascend.const dense<[[[[-1.250000e+00]], [[2.500000e-01]]], [[[1.750000e+00]], [[-2.500000e-01]]]]> : tensor<2x2x1x1xf32>
  %4 = ascend.conv2d %2, %3 : tensor<1x2x5x5xf32>
  func.return %4 : tensor<1x2x5x5xf32>
}

// -----

// CHECK-LABEL: @reflected_padding(
// CHECK-NEXT: %0 = ascend.const dense<[0, 0, 0, 0, 1, 1, 1, 1]> : tensor<8xi64>
// CHECK-NEXT: %1 = ascend.pad_v3 %x, %0 {mode = "reflect"} : tensor<1x2x5x5xf32>
// CHECK-NEXT: %2 = ascend.const dense<{{\[}}[{{\[}}[-1.250000e+00]], {{\[}}[2.500000e-01]]], {{\[\[}}[1.750000e+00]], {{\[}}[-2.500000e-01]]]]> : tensor<2x2x1x1xf32>
// CHECK-NEXT: %3 = ascend.conv2d %1, %2 : tensor<1x2x5x5xf32>
// CHECK-NEXT: func.return %3 : tensor<1x2x5x5xf32>
// WHY: PadConv2dFusionPass declined: the padding is not zeros
func.func @reflected_padding(%x: tensor<1x2x3x3xf32>) -> tensor<1x2x5x5xf32> {
  %0 = ascend.const dense<[0, 0, 0, 0, 1, 1, 1, 1]> : tensor<8xi64>
  %1 = ascend.pad_v3 %x, %0 {mode = "reflect"} : tensor<1x2x5x5xf32>
  %2 = ascend.const dense<[[[[-1.250000e+00]], [[2.500000e-01]]], [[[1.750000e+00]], [[-2.500000e-01]]]]> : tensor<2x2x1x1xf32>
  %3 = ascend.conv2d %1, %2 : tensor<1x2x5x5xf32>
  func.return %3 : tensor<1x2x5x5xf32>
}

// -----

// CHECK-LABEL: @padded_batch(
// CHECK-NEXT: %0 = ascend.const dense<[1, 0, 0, 0, 1, 1, 1, 1]> : tensor<8xi64>
// CHECK-NEXT: %1 = ascend.pad_v3 %x, %0 : tensor<2x2x5x5xf32>
// CHECK-NEXT: %2 = ascend.const dense<{{\[}}[{{\[}}[-1.250000e+00]], {{\[}}[2.500000e-01]]], {{\[\[}}[1.750000e+00]], {{\[}}[-2.500000e-01]]]]> : tensor<2x2x1x1xf32>
// CHECK-NEXT: %3 = ascend.conv2d %1, %2 : tensor<2x2x5x5xf32>
// CHECK-NEXT: func.return %3 : tensor<2x2x5x5xf32>
// WHY: PadConv2dFusionPass declined: the batch or the channels are padded
func.func @padded_batch(%x: tensor<1x2x3x3xf32>) -> tensor<2x2x5x5xf32> {
  %0 = ascend.const dense<[1, 0, 0, 0, 1, 1, 1, 1]> : tensor<8xi64>
  %1 = ascend.pad_v3 %x, %0 : tensor<2x2x5x5xf32>
  %2 = ascend.const dense<[[[[-1.250000e+00]], [[2.500000e-01]]], [[[1.750000e+00]], [[-2.500000e-01]]]]> : tensor<2x2x1x1xf32>
  %3 = ascend.conv2d %1, %2 : tensor<2x2x5x5xf32>
  func.return %3 : tensor<2x2x5x5xf32>
}

// -----

// CHECK-LABEL: @cropping(
// CHECK-NEXT: %0 = ascend.const dense<[0, 0, 0, 0, -1, 1, 1, 1]> : tensor<8xi64>
// CHECK-NEXT: %1 = ascend.pad_v3 %x, %0 : tensor<1x2x3x5xf32>
// CHECK-NEXT: %2 = ascend.const dense<{{\[}}[{{\[}}[-1.250000e+00]], {{\[}}[2.500000e-01]]], {{\[\[}}[1.750000e+00]], {{\[}}[-2.500000e-01]]]]> : tensor<2x2x1x1xf32>
// CHECK-NEXT: %3 = ascend.conv2d %1, %2 : tensor<1x2x3x5xf32>
// CHECK-NEXT: func.return %3 : tensor<1x2x3x5xf32>
// WHY: PadConv2dFusionPass declined: the pad crops
func.func @cropping(%x: tensor<1x2x3x3xf32>) -> tensor<1x2x3x5xf32> {
  %0 = ascend.const dense<[0, 0, 0, 0, -1, 1, 1, 1]> : tensor<8xi64>
  %1 = ascend.pad_v3 %x, %0 : tensor<1x2x3x5xf32>
  %2 = ascend.const dense<[[[[-1.250000e+00]], [[2.500000e-01]]], [[[1.750000e+00]], [[-2.500000e-01]]]]> : tensor<2x2x1x1xf32>
  %3 = ascend.conv2d %1, %2 : tensor<1x2x3x5xf32>
  func.return %3 : tensor<1x2x3x5xf32>
}

// -----

// CHECK-LABEL: @padding_into_max_pool(
// CHECK-NEXT: %0 = ascend.const dense<[0, 0, 0, 0, 1, 1, 1, 1]> : tensor<8xi64>
// CHECK-NEXT: %1 = ascend.pad_v3 %x, %0 : tensor<1x2x5x5xf32>
// CHECK-NEXT: %2 = ascend.max_pool_v3 %1 {ksize = [1, 1, 2, 2]} : tensor<1x2x4x4xf32>
// CHECK-NEXT: func.return %2 : tensor<1x2x4x4xf32>
func.func @padding_into_max_pool(%x: tensor<1x2x3x3xf32>) -> tensor<1x2x4x4xf32> {
  %0 = ascend.const dense<[0, 0, 0, 0, 1, 1, 1, 1]> : tensor<8xi64>
  %1 = ascend.pad_v3 %x, %0 : tensor<1x2x5x5xf32>
  %2 = ascend.max_pool_v3 %1 {ksize = [1, 1, 2, 2]} : tensor<1x2x4x4xf32>
  func.return %2 : tensor<1x2x4x4xf32>
}

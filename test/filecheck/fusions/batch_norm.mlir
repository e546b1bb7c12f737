// A scale and an offset fold into the batch norm before them.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=BatchNormScaleFusionPass
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t

// CHECK-LABEL: @scale_then_offset(
// CHECK-NEXT: %scale = ascend.const dense<[5.000000e-01, 2.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %offset = ascend.const dense<[1.000000e+00, -1.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %0 = ascend.const dense<[1.500000e+00, 1.000000e+01]> : tensor<2xf32>
// CHECK-NEXT: %1 = ascend.const dense<[0.000000e+00, -1.000000e+01]> : tensor<2xf32>
// CHECK-NEXT: %y = ascend.bn_infer %x, %0, %1, %offset, %scale {epsilon = 5.000000e-01} : tensor<2x2x2x2xf32>
// CHECK-NEXT: func.return %y : tensor<2x2x2x2xf32>
func.func @scale_then_offset(%x: tensor<2x2x2x2xf32>) -> tensor<2x2x2x2xf32> {
  %scale = ascend.const dense<[0.5, 2.0]> : tensor<2xf32>
  %offset = ascend.const dense<[1.0, -1.0]> : tensor<2xf32>
  %norm = ascend.bn_infer %x, %scale, %offset, %offset, %scale {epsilon = 0.5} : tensor<2x2x2x2xf32>
  %a = ascend.const dense<[[[3.0]], [[5.0]]]> : tensor<2x1x1xf32>
  %scaled = ascend.mul %a, %norm : tensor<2x2x2x2xf32>
  %y = ascend.sub %scaled, %a : tensor<2x2x2x2xf32>
  func.return %y : tensor<2x2x2x2xf32>
}

// -----

// CHECK-LABEL: @channels_last(
// CHECK-NEXT: %scale = ascend.const dense<[5.000000e-01, 2.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %offset = ascend.const dense<[1.000000e+00, -1.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %0 = ascend.const dense<[2.500000e-01, 5.000000e-01]> : tensor<2xf32>
// CHECK-NEXT: %1 = ascend.const dense<[5.000000e-01, -2.500000e-01]> : tensor<2xf32>
// CHECK-NEXT: %y = ascend.bn_infer %x, %0, %1, %offset, %scale {epsilon = 5.000000e-01} : tensor<?x2x2x2xf32, #ascend.format<NHWC>>
// CHECK-NEXT: func.return %y : tensor<?x2x2x2xf32, #ascend.format<NHWC>>
func.func @channels_last(%x: tensor<?x2x2x2xf32, #ascend.format<NHWC>>) -> tensor<?x2x2x2xf32, #ascend.format<NHWC>> {
  %scale = ascend.const dense<[0.5, 2.0]> : tensor<2xf32>
  %offset = ascend.const dense<[1.0, -1.0]> : tensor<2xf32>
  %norm = ascend.bn_infer %x, %scale, %offset, %offset, %scale {epsilon = 0.5} : tensor<?x2x2x2xf32, #ascend.format<NHWC>>
  %a = ascend.const dense<[2.0, 4.0]> : tensor<2xf32>
  %y = ascend.real_div %norm, %a : tensor<?x2x2x2xf32, #ascend.format<NHWC>>
  func.return %y : tensor<?x2x2x2xf32, #ascend.format<NHWC>>
}

// -----

// CHECK-LABEL: @rank_three(
// CHECK-NEXT: %scale = ascend.const dense<[5.000000e-01, 2.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %offset = ascend.const dense<[1.000000e+00, -1.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %0 = ascend.const dense<3.000000e+00> : tensor<2xf32>
// CHECK-NEXT: %y = ascend.bn_infer %x, %scale, %0, %offset, %scale {epsilon = 5.000000e-01} : tensor<2x2x2xf32>
// CHECK-NEXT: func.return %y : tensor<2x2x2xf32>
func.func @rank_three(%x: tensor<2x2x2xf32>) -> tensor<2x2x2xf32> {
  %scale = ascend.const dense<[0.5, 2.0]> : tensor<2xf32>
  %offset = ascend.const dense<[1.0, -1.0]> : tensor<2xf32>
  %norm = ascend.bn_infer %x, %scale, %offset, %offset, %scale {epsilon = 0.5} : tensor<2x2x2xf32>
  %a = ascend.const dense<[[2.0], [4.0]]> : tensor<2x1xf32>
  %y = ascend.add %norm, %a : tensor<2x2x2xf32>
  func.return %y : tensor<2x2x2xf32>
}

// -----

// CHECK-LABEL: @another_axis(
// CHECK-NEXT: %scale = ascend.const dense<[5.000000e-01, 2.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %offset = ascend.const dense<[1.000000e+00, -1.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %norm = ascend.bn_infer %x, %scale, %offset, %offset, %scale {epsilon = 5.000000e-01} : tensor<2x2x2x2xf32>
// CHECK-NEXT: %a = ascend.const dense<[2.000000e+00, 4.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %y = ascend.mul %norm, %a : tensor<2x2x2x2xf32>
// CHECK-NEXT: func.return %y : tensor<2x2x2x2xf32>
// WHY: BatchNormScaleFusionPass declined: the factor is not one value for each channel
func.func @another_axis(%x: tensor<2x2x2x2xf32>) -> tensor<2x2x2x2xf32> {
  %scale = ascend.const dense<[0.5, 2.0]> : tensor<2xf32>
  %offset = ascend.const dense<[1.0, -1.0]> : tensor<2xf32>
  %norm = ascend.bn_infer %x, %scale, %offset, %offset, %scale {epsilon = 0.5} : tensor<2x2x2x2xf32>
  %a = ascend.const dense<[2.0, 4.0]> : tensor<2xf32>
  %y = ascend.mul %norm, %a : tensor<2x2x2x2xf32>
  func.return %y : tensor<2x2x2x2xf32>
}

// -----

// CHECK-LABEL: @widens(
// CHECK-NEXT: %scale = ascend.const dense<[5.000000e-01, 2.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %offset = ascend.const dense<[1.000000e+00, -1.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %norm = ascend.bn_infer %x, %scale, %offset, %offset, %scale {epsilon = 5.000000e-01} : tensor<2x2xf32>
// CHECK-NEXT: %a = ascend.const dense<2.000000e+00> : tensor<1x1x1xf32>
// CHECK-NEXT: %y = ascend.mul %norm, %a : tensor<1x2x2xf32>
// CHECK-NEXT: func.return %y : tensor<1x2x2xf32>
// WHY: BatchNormScaleFusionPass declined: the factor is not one value for each channel
func.func @widens(%x: tensor<2x2xf32>) -> tensor<1x2x2xf32> {
  %scale = ascend.const dense<[0.5, 2.0]> : tensor<2xf32>
  %offset = ascend.const dense<[1.0, -1.0]> : tensor<2xf32>
  %norm = ascend.bn_infer %x, %scale, %offset, %offset, %scale {epsilon = 0.5} : tensor<2x2xf32>
  %a = ascend.const dense<2.0> : tensor<1x1x1xf32>
  %y = ascend.mul %norm, %a : tensor<1x2x2xf32>
  func.return %y : tensor<1x2x2xf32>
}

// -----

// CHECK-LABEL: @subtrahend(
// CHECK-NEXT: %scale = ascend.const dense<[5.000000e-01, 2.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %offset = ascend.const dense<[1.000000e+00, -1.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %norm = ascend.bn_infer %x, %scale, %offset, %offset, %scale {epsilon = 5.000000e-01} : tensor<2x2x2x2xf32>
// CHECK-NEXT: %a = ascend.const dense<2.000000e+00> : tensor<f32>
// CHECK-NEXT: %y = ascend.sub %a, %norm : tensor<2x2x2x2xf32>
// CHECK-NEXT: func.return %y : tensor<2x2x2x2xf32>
func.func @subtrahend(%x: tensor<2x2x2x2xf32>) -> tensor<2x2x2x2xf32> {
  %scale = ascend.const dense<[0.5, 2.0]> : tensor<2xf32>
  %offset = ascend.const dense<[1.0, -1.0]> : tensor<2xf32>
  %norm = ascend.bn_infer %x, %scale, %offset, %offset, %scale {epsilon = 0.5} : tensor<2x2x2x2xf32>
  %a = ascend.const dense<2.0> : tensor<f32>
  %y = ascend.sub %a, %norm : tensor<2x2x2x2xf32>
  func.return %y : tensor<2x2x2x2xf32>
}

// -----

// CHECK-LABEL: @also_a_result(
// CHECK-NEXT: %scale = ascend.const dense<[5.000000e-01, 2.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %offset = ascend.const dense<[1.000000e+00, -1.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %norm = ascend.bn_infer %x, %scale, %offset, %offset, %scale {epsilon = 5.000000e-01} : tensor<2x2xf32>
// CHECK-NEXT: %a = ascend.const dense<2.000000e+00> : tensor<f32>
// CHECK-NEXT: %y = ascend.mul %norm, %a : tensor<2x2xf32>
// CHECK-NEXT: func.return %y, %norm : tensor<2x2xf32>, tensor<2x2xf32>
// WHY: BatchNormScaleFusionPass declined: the batch norm's result is also used elsewhere
func.func @also_a_result(%x: tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<2x2xf32>) {
  %scale = ascend.const dense<[0.5, 2.0]> : tensor<2xf32>
  %offset = ascend.const dense<[1.0, -1.0]> : tensor<2xf32>
  %norm = ascend.bn_infer %x, %scale, %offset, %offset, %scale {epsilon = 0.5} : tensor<2x2xf32>
  %a = ascend.const dense<2.0> : tensor<f32>
  %y = ascend.mul %norm, %a : tensor<2x2xf32>
  func.return %y, %norm : tensor<2x2xf32>, tensor<2x2xf32>
}

// -----

// CHECK-LABEL: @overflow(
// CHECK-NEXT: %scale = ascend.const dense<[5.120000e+02, 2.000000e+00]> : tensor<2xf16>
// CHECK-NEXT: %offset = ascend.const dense<[1.000000e+00, -1.000000e+00]> : tensor<2xf16>
// CHECK-NEXT: %norm = ascend.bn_infer %x, %scale, %offset, %offset, %scale {epsilon = 5.000000e-01} : tensor<2x2xf16>
// CHECK-NEXT: %a = ascend.const dense<5.120000e+02> : tensor<f16>
// CHECK-NEXT: %y = ascend.mul %norm, %a : tensor<2x2xf16>
// CHECK-NEXT: func.return %y : tensor<2x2xf16>
// WHY: BatchNormScaleFusionPass declined: the folded weights would not be finite in f16
func.func @overflow(%x: tensor<2x2xf16>) -> tensor<2x2xf16> {
  %scale = ascend.const dense<[512.0, 2.0]> : tensor<2xf16>
  %offset = ascend.const dense<[1.0, -1.0]> : tensor<2xf16>
  %norm = ascend.bn_infer %x, %scale, %offset, %offset, %scale {epsilon = 0.5} : tensor<2x2xf16>
  %a = ascend.const dense<512.0> : tensor<f16>
  %y = ascend.mul %norm, %a : tensor<2x2xf16>
  func.return %y : tensor<2x2xf16>
}

// The folds into convolutions of one and three dimensions, and into transposed ones.

// RUN: ascend-opt %s --split-input-file --remarks --fusion-pipeline=910b 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t

// CHECK-LABEL: @conv1d(
// CHECK-DAG: dense<{{\[\[\[}}2.000000e+00, 4.000000e+00]]]>
// CHECK-DAG: dense<3.000000e+00>
// CHECK: %[[Y:.*]] = ascend.conv1d %x, %{{.*}}, %{{.*}} {pads = [1, 2]}
// CHECK-NEXT: return %[[Y]]
func.func @conv1d(%x: tensor<1x1x?xf32>) -> tensor<1x1x?xf32> {
  %amounts = ascend.const dense<[0, 0, 0, 0, 1, 2]> : tensor<6xi64>
  %padded = ascend.pad_v3 %x, %amounts : tensor<1x1x?xf32>
  %w = ascend.const dense<[[[1.0, 2.0]]]> : tensor<1x1x2xf32>
  %c = ascend.conv1d %padded, %w : tensor<1x1x?xf32>
  %one = ascend.const dense<1.0> : tensor<1xf32>
  %two = ascend.const dense<2.0> : tensor<1xf32>
  %five = ascend.const dense<5.0> : tensor<1xf32>
  %y = ascend.bn_infer %c, %two, %five, %one, %one {epsilon = 0.0} : tensor<1x1x?xf32>
  func.return %y : tensor<1x1x?xf32>
}

// -----

// Each group of two input channels has two output channels of its own.
// CHECK-LABEL: @grouped_transposed(
// CHECK: dense<{{\[\[\[}}2.000000e+00], [3.000000e+00]], {{\[\[}}2.000000e+00], [3.000000e+00]], {{\[\[}}4.000000e+00], [5.000000e+00]], {{\[\[}}4.000000e+00], [5.000000e+00]]]>
// CHECK: ascend.conv1d_transpose
// CHECK-NEXT: return
func.func @grouped_transposed(%x: tensor<1x4x3xf32>) -> tensor<1x4x3xf32> {
  %size = ascend.const dense<0> : tensor<3xi64>
  %w = ascend.const dense<1.0> : tensor<4x2x1xf32>
  %c = ascend.conv1d_transpose %size, %x, %w {groups = 2} : tensor<1x4x3xf32>
  %k = ascend.const dense<[[2.0], [3.0], [4.0], [5.0]]> : tensor<4x1xf32>
  %scaled = ascend.mul %c, %k : tensor<1x4x3xf32>
  %y = ascend.add %scaled, %k : tensor<1x4x3xf32>
  func.return %y : tensor<1x4x3xf32>
}

// -----

// CHECK-LABEL: @channel_last(
// CHECK: ascend.conv3d
// CHECK-NEXT: return
func.func @channel_last(%x: tensor<1x2x2x2x1xf32, #ascend.format<NDHWC>>) -> tensor<1x2x2x2x2xf32, #ascend.format<NDHWC>> {
  %w = ascend.const dense<1.5> : tensor<1x1x1x1x2xf32, #ascend.format<DHWCN>>
  %c = ascend.conv3d %x, %w : tensor<1x2x2x2x2xf32, #ascend.format<NDHWC>>
  %k = ascend.const dense<[2.0, 3.0]> : tensor<2xf32>
  %y = ascend.mul %c, %k : tensor<1x2x2x2x2xf32, #ascend.format<NDHWC>>
  func.return %y : tensor<1x2x2x2x2xf32, #ascend.format<NDHWC>>
}

// -----

// CHECK-LABEL: @along_the_width(
// CHECK: ascend.mul
// WHY: AConv2dMulFusion declined: the factor is not one value for each channel
func.func @along_the_width(%x: tensor<1x2x2xf32>) -> tensor<1x2x2xf32> {
  %w = ascend.const dense<1.5> : tensor<2x2x1xf32>
  %c = ascend.conv1d %x, %w : tensor<1x2x2xf32>
  %k = ascend.const dense<[2.0, 3.0]> : tensor<2xf32>
  %y = ascend.mul %c, %k : tensor<1x2x2xf32>
  func.return %y : tensor<1x2x2xf32>
}

// -----

// CHECK-LABEL: @pads_that_stay(
// CHECK: ascend.pad_v3
// CHECK: ascend.conv1d
// CHECK: ascend.pad_v3
// CHECK: ascend.conv1d_transpose
// WHY: PadConv2dFusionPass declined: its auto_pad depends on a dynamic size
func.func @pads_that_stay(%x: tensor<1x1x?xf32>) -> tensor<1x1x?xf32> {
  %amounts = ascend.const dense<[0, 0, 0, 0, 1, 2]> : tensor<6xi64>
  %w = ascend.const dense<[[[1.0, 2.0, 3.0]]]> : tensor<1x1x3xf32>
  %a = ascend.pad_v3 %x, %amounts : tensor<1x1x?xf32>
  %c = ascend.conv1d %a, %w {strides = [1, 1, 2], auto_pad = "SAME_UPPER"} : tensor<1x1x?xf32>
  %b = ascend.pad_v3 %c, %amounts : tensor<1x1x?xf32>
  %size = ascend.const dense<0> : tensor<3xi64>
  %y = ascend.conv1d_transpose %size, %b, %w : tensor<1x1x?xf32>
  func.return %y : tensor<1x1x?xf32>
}

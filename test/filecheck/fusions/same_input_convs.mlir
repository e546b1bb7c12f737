// Convolutions of one image, each before a ReLU or a requantisation and more convolutions, become one.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=SameInputConv2dPass
// RUN: %{fuse} --fusion-pipeline=310p 2> %t | filecheck %s --check-prefixes=CHECK,ON-310P
// RUN: filecheck %s --check-prefixes=WHY-310P < %t
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s --check-prefixes=CHECK,ON-950

// CHECK-LABEL: @two(
// ON-310P: %2 = ascend.conv2d %x, %0, %1 : tensor<1x16x3x3xf32>
// ON-310P: %3 = ascend.relu %2 : tensor<1x16x3x3xf32>
// ON-310P: %4, %5 = ascend.split_v_d %3 {size_splits = [6, 10], split_dim = 1} : tensor<1x6x3x3xf32>, tensor<1x10x3x3xf32>
// ON-310P: %6 = ascend.conv2d %4, %a : tensor<1x1x3x3xf32>
// ON-310P: %7 = ascend.conv2d %5, %b : tensor<1x1x3x3xf32>
// ON-310P: func.return %6, %7 :
// ON-950: ascend.conv2d %
// ON-950: ascend.relu %
// ON-950: ascend.conv2d %
// ON-950: ascend.conv2d %
// ON-950: ascend.relu %
// ON-950: ascend.conv2d %
func.func @two(%x: tensor<1x1x3x3xf32>, %a: tensor<1x6x1x1xf32>, %b: tensor<1x10x1x1xf32>) -> (tensor<1x1x3x3xf32>, tensor<1x1x3x3xf32>) {
  %0 = ascend.const dense<[[[[1.5]]], [[[0.5]]], [[[0.0]]], [[[-1.0]]], [[[-1.0]]], [[[-2.0]]]]> : tensor<6x1x1x1xf32>
  %1 = ascend.const dense<[-2.0, -2.0, -1.5, 1.5, 0.5, 2.0]> : tensor<6xf32>
  %2 = ascend.conv2d %x, %0, %1 : tensor<1x6x3x3xf32>
  %3 = ascend.relu %2 : tensor<1x6x3x3xf32>
  %4 = ascend.conv2d %3, %a : tensor<1x1x3x3xf32>
  %5 = ascend.const dense<[[[[0.0]]], [[[0.5]]], [[[2.0]]], [[[1.0]]], [[[0.5]]], [[[0.0]]], [[[0.5]]], [[[2.0]]], [[[-1.0]]], [[[1.5]]]]> : tensor<10x1x1x1xf32>
  %6 = ascend.const dense<[1.0, -2.0, -0.5, 1.5, 0.0, -2.0, 1.0, 1.0, 1.5, -1.5]> : tensor<10xf32>
  %7 = ascend.conv2d %x, %5, %6 : tensor<1x10x3x3xf32>
  %8 = ascend.relu %7 : tensor<1x10x3x3xf32>
  %9 = ascend.conv2d %8, %b : tensor<1x1x3x3xf32>
  func.return %4, %9 : tensor<1x1x3x3xf32>, tensor<1x1x3x3xf32>
}

// -----

// CHECK-LABEL: @nhwc_three(
// ON-310P: %1 = ascend.conv2d %x, %0 : tensor<1x3x3x16xf32, #ascend.format<NHWC>>
// ON-310P: %2 = ascend.relu %1 : tensor<1x3x3x16xf32, #ascend.format<NHWC>>
// ON-310P: %3, %4, %5 = ascend.split_v_d %2 {size_splits = [4, 8, 4], split_dim = 3} : tensor<1x3x3x4xf32, #ascend.format<NHWC>>, tensor<1x3x3x8xf32, #ascend.format<NHWC>>, tensor<1x3x3x4xf32, #ascend.format<NHWC>>
// ON-310P: %6 = ascend.conv2d %3, %a : tensor<1x3x3x1xf32, #ascend.format<NHWC>>
// ON-310P: %7 = ascend.conv2d %5, %b : tensor<1x3x3x1xf32, #ascend.format<NHWC>>
// ON-310P: %8 = ascend.conv2d %4, %c : tensor<1x3x3x1xf32, #ascend.format<NHWC>>
// ON-310P: func.return %6, %7, %8 :
// ON-950: ascend.conv2d %
// ON-950: ascend.relu %
// ON-950: ascend.conv2d %
// ON-950: ascend.conv2d %
// ON-950: ascend.relu %
// ON-950: ascend.conv2d %
// ON-950: ascend.conv2d %
// ON-950: ascend.relu %
// ON-950: ascend.conv2d %
func.func @nhwc_three(%x: tensor<1x3x3x1xf32, #ascend.format<NHWC>>, %a: tensor<1x4x1x1xf32>, %b: tensor<1x4x1x1xf32>, %c: tensor<1x8x1x1xf32>) -> (tensor<1x3x3x1xf32, #ascend.format<NHWC>>, tensor<1x3x3x1xf32, #ascend.format<NHWC>>, tensor<1x3x3x1xf32, #ascend.format<NHWC>>) {
  %0 = ascend.const dense<[[[[1.5, 0.5, 0.0, -1.0]]]]> : tensor<1x1x1x4xf32, #ascend.format<HWCN>>
  %1 = ascend.conv2d %x, %0 : tensor<1x3x3x4xf32, #ascend.format<NHWC>>
  %2 = ascend.relu %1 : tensor<1x3x3x4xf32, #ascend.format<NHWC>>
  %3 = ascend.conv2d %2, %a : tensor<1x3x3x1xf32, #ascend.format<NHWC>>
  %4 = ascend.const dense<[[[[-1.0, -2.0, -2.0, -2.0]]]]> : tensor<1x1x1x4xf32, #ascend.format<HWCN>>
  %5 = ascend.conv2d %x, %4 : tensor<1x3x3x4xf32, #ascend.format<NHWC>>
  %6 = ascend.relu %5 : tensor<1x3x3x4xf32, #ascend.format<NHWC>>
  %7 = ascend.conv2d %6, %b : tensor<1x3x3x1xf32, #ascend.format<NHWC>>
  %8 = ascend.const dense<[[[[-1.5, 1.5, 0.5, 2.0, 0.0, 0.5, 2.0, 1.0]]]]> : tensor<1x1x1x8xf32, #ascend.format<HWCN>>
  %9 = ascend.conv2d %x, %8 : tensor<1x3x3x8xf32, #ascend.format<NHWC>>
  %10 = ascend.relu %9 : tensor<1x3x3x8xf32, #ascend.format<NHWC>>
  %11 = ascend.conv2d %10, %c : tensor<1x3x3x1xf32, #ascend.format<NHWC>>
  func.return %3, %7, %11 : tensor<1x3x3x1xf32, #ascend.format<NHWC>>, tensor<1x3x3x1xf32, #ascend.format<NHWC>>, tensor<1x3x3x1xf32, #ascend.format<NHWC>>
}

// -----

// CHECK-LABEL: @one_of_three_differs(
// ON-310P: %1 = ascend.conv2d %x, %0 : tensor<1x16x3x3xf32>
// ON-310P: %2 = ascend.relu %1 : tensor<1x16x3x3xf32>
// ON-310P: %3, %4 = ascend.split_v_d %2 {size_splits = [8, 8], split_dim = 1} : tensor<1x8x3x3xf32>, tensor<1x8x3x3xf32>
// ON-310P: %5 = ascend.conv2d %3, %a : tensor<1x1x3x3xf32>
// ON-310P: %7 = ascend.conv2d %x, %6 {strides = [1, 1, 2, 2]} : tensor<1x2x2x2xf32>
// ON-310P: %8 = ascend.relu %7 : tensor<1x2x2x2xf32>
// ON-310P: %9 = ascend.conv2d %8, %b : tensor<1x1x2x2xf32>
// ON-310P: %10 = ascend.conv2d %4, %c : tensor<1x1x3x3xf32>
// ON-310P: func.return %5, %9, %10 :
// ON-950: ascend.conv2d %
// ON-950: ascend.relu %
// ON-950: ascend.conv2d %
// ON-950: ascend.conv2d %
// ON-950: ascend.relu %
// ON-950: ascend.conv2d %
// ON-950: ascend.conv2d %
// ON-950: ascend.relu %
// ON-950: ascend.conv2d %
func.func @one_of_three_differs(%x: tensor<1x1x3x3xf32>, %a: tensor<1x8x1x1xf32>, %b: tensor<1x2x1x1xf32>, %c: tensor<1x8x1x1xf32>) -> (tensor<1x1x3x3xf32>, tensor<1x1x2x2xf32>, tensor<1x1x3x3xf32>) {
  %0 = ascend.const dense<[[[[1.5]]], [[[0.5]]], [[[0.0]]], [[[-1.0]]], [[[-1.0]]], [[[-2.0]]], [[[-2.0]]], [[[-2.0]]]]> : tensor<8x1x1x1xf32>
  %1 = ascend.conv2d %x, %0 : tensor<1x8x3x3xf32>
  %2 = ascend.relu %1 : tensor<1x8x3x3xf32>
  %3 = ascend.conv2d %2, %a : tensor<1x1x3x3xf32>
  %4 = ascend.const dense<[[[[-1.5]]], [[[1.5]]]]> : tensor<2x1x1x1xf32>
  %5 = ascend.conv2d %x, %4 {strides = [1, 1, 2, 2]} : tensor<1x2x2x2xf32>
  %6 = ascend.relu %5 : tensor<1x2x2x2xf32>
  %7 = ascend.conv2d %6, %b : tensor<1x1x2x2xf32>
  %8 = ascend.const dense<[[[[0.5]]], [[[2.0]]], [[[0.0]]], [[[0.5]]], [[[2.0]]], [[[1.0]]], [[[0.5]]], [[[0.0]]]]> : tensor<8x1x1x1xf32>
  %9 = ascend.conv2d %x, %8 : tensor<1x8x3x3xf32>
  %10 = ascend.relu %9 : tensor<1x8x3x3xf32>
  %11 = ascend.conv2d %10, %c : tensor<1x1x3x3xf32>
  func.return %3, %7, %11 : tensor<1x1x3x3xf32>, tensor<1x1x2x2xf32>, tensor<1x1x3x3xf32>
}

// -----

// CHECK-LABEL: @not_a_multiple_of_16(
// CHECK: ascend.conv2d %
// CHECK: ascend.relu %
// CHECK: ascend.conv2d %
// CHECK: ascend.conv2d %
// CHECK: ascend.relu %
// CHECK: ascend.conv2d %
// WHY-310P: SameInputConv2dPass declined: the output channels are no multiple of 16 in all
func.func @not_a_multiple_of_16(%x: tensor<1x1x3x3xf32>, %a: tensor<1x4x1x1xf32>, %b: tensor<1x4x1x1xf32>) -> (tensor<1x1x3x3xf32>, tensor<1x1x3x3xf32>) {
  %0 = ascend.const dense<[[[[1.5]]], [[[0.5]]], [[[0.0]]], [[[-1.0]]]]> : tensor<4x1x1x1xf32>
  %1 = ascend.const dense<[-1.0, -2.0, -2.0, -2.0]> : tensor<4xf32>
  %2 = ascend.conv2d %x, %0, %1 : tensor<1x4x3x3xf32>
  %3 = ascend.relu %2 : tensor<1x4x3x3xf32>
  %4 = ascend.conv2d %3, %a : tensor<1x1x3x3xf32>
  %5 = ascend.const dense<[[[[-1.5]]], [[[1.5]]], [[[0.5]]], [[[2.0]]]]> : tensor<4x1x1x1xf32>
  %6 = ascend.const dense<[0.0, 0.5, 2.0, 1.0]> : tensor<4xf32>
  %7 = ascend.conv2d %x, %5, %6 : tensor<1x4x3x3xf32>
  %8 = ascend.relu %7 : tensor<1x4x3x3xf32>
  %9 = ascend.conv2d %8, %b : tensor<1x1x3x3xf32>
  func.return %4, %9 : tensor<1x1x3x3xf32>, tensor<1x1x3x3xf32>
}

// -----

// CHECK-LABEL: @dynamic(
// CHECK: ascend.conv2d %
// CHECK: ascend.relu %
// CHECK: ascend.conv2d %
// CHECK: ascend.conv2d %
// CHECK: ascend.relu %
// CHECK: ascend.conv2d %
func.func @dynamic(%x: tensor<?x1x3x3xf32>, %a: tensor<1x6x1x1xf32>, %b: tensor<1x10x1x1xf32>) -> (tensor<?x1x3x3xf32>, tensor<?x1x3x3xf32>) {
  %0 = ascend.const dense<[[[[1.5]]], [[[0.5]]], [[[0.0]]], [[[-1.0]]], [[[-1.0]]], [[[-2.0]]]]> : tensor<6x1x1x1xf32>
  %1 = ascend.conv2d %x, %0 : tensor<?x6x3x3xf32>
  %2 = ascend.relu %1 : tensor<?x6x3x3xf32>
  %3 = ascend.conv2d %2, %a : tensor<?x1x3x3xf32>
  %4 = ascend.const dense<[[[[-2.0]]], [[[-2.0]]], [[[-1.5]]], [[[1.5]]], [[[0.5]]], [[[2.0]]], [[[0.0]]], [[[0.5]]], [[[2.0]]], [[[1.0]]]]> : tensor<10x1x1x1xf32>
  %5 = ascend.conv2d %x, %4 : tensor<?x10x3x3xf32>
  %6 = ascend.relu %5 : tensor<?x10x3x3xf32>
  %7 = ascend.conv2d %6, %b : tensor<?x1x3x3xf32>
  func.return %3, %7 : tensor<?x1x3x3xf32>, tensor<?x1x3x3xf32>
}

// -----

// CHECK-LABEL: @grouped(
// CHECK: ascend.conv2d %
// CHECK: ascend.relu %
// CHECK: ascend.conv2d %
// CHECK: ascend.conv2d %
// CHECK: ascend.relu %
// CHECK: ascend.conv2d %
func.func @grouped(%x: tensor<1x2x3x3xf32>, %a: tensor<1x6x1x1xf32>, %b: tensor<1x10x1x1xf32>) -> (tensor<1x1x3x3xf32>, tensor<1x1x3x3xf32>) {
  %0 = ascend.const dense<[[[[1.5]]], [[[0.5]]], [[[0.0]]], [[[-1.0]]], [[[-1.0]]], [[[-2.0]]]]> : tensor<6x1x1x1xf32>
  %1 = ascend.conv2d %x, %0 {groups = 2} : tensor<1x6x3x3xf32>
  %2 = ascend.relu %1 : tensor<1x6x3x3xf32>
  %3 = ascend.conv2d %2, %a : tensor<1x1x3x3xf32>
  %4 = ascend.const dense<[[[[-2.0]]], [[[-2.0]]], [[[-1.5]]], [[[1.5]]], [[[0.5]]], [[[2.0]]], [[[0.0]]], [[[0.5]]], [[[2.0]]], [[[1.0]]]]> : tensor<10x1x1x1xf32>
  %5 = ascend.conv2d %x, %4 {groups = 2} : tensor<1x10x3x3xf32>
  %6 = ascend.relu %5 : tensor<1x10x3x3xf32>
  %7 = ascend.conv2d %6, %b : tensor<1x1x3x3xf32>
  func.return %3, %7 : tensor<1x1x3x3xf32>, tensor<1x1x3x3xf32>
}

// -----

// CHECK-LABEL: @computed_filter(
// CHECK: ascend.conv2d %
// CHECK: ascend.relu %
// CHECK: ascend.conv2d %
// CHECK: ascend.conv2d %
// CHECK: ascend.relu %
// CHECK: ascend.conv2d %
func.func @computed_filter(%x: tensor<1x1x3x3xf32>, %a: tensor<1x6x1x1xf32>, %w: tensor<10x1x1x1xf32>, %b: tensor<1x10x1x1xf32>) -> (tensor<1x1x3x3xf32>, tensor<1x1x3x3xf32>) {
  %0 = ascend.const dense<[[[[1.5]]], [[[0.5]]], [[[0.0]]], [[[-1.0]]], [[[-1.0]]], [[[-2.0]]]]> : tensor<6x1x1x1xf32>
  %1 = ascend.conv2d %x, %0 : tensor<1x6x3x3xf32>
  %2 = ascend.relu %1 : tensor<1x6x3x3xf32>
  %3 = ascend.conv2d %2, %a : tensor<1x1x3x3xf32>
  %4 = ascend.conv2d %x, %w : tensor<1x10x3x3xf32>
  %5 = ascend.relu %4 : tensor<1x10x3x3xf32>
  %6 = ascend.conv2d %5, %b : tensor<1x1x3x3xf32>
  func.return %3, %6 : tensor<1x1x3x3xf32>, tensor<1x1x3x3xf32>
}

// -----

// CHECK-LABEL: @no_convolution_follows(
// CHECK: ascend.conv2d %
// CHECK: ascend.relu %
// CHECK: ascend.conv2d %
// CHECK: ascend.conv2d %
// CHECK: ascend.relu %
// CHECK: ascend.neg %
func.func @no_convolution_follows(%x: tensor<1x1x3x3xf32>, %a: tensor<1x6x1x1xf32>) -> (tensor<1x1x3x3xf32>, tensor<1x10x3x3xf32>) {
  %0 = ascend.const dense<[[[[1.5]]], [[[0.5]]], [[[0.0]]], [[[-1.0]]], [[[-1.0]]], [[[-2.0]]]]> : tensor<6x1x1x1xf32>
  %1 = ascend.conv2d %x, %0 : tensor<1x6x3x3xf32>
  %2 = ascend.relu %1 : tensor<1x6x3x3xf32>
  %3 = ascend.conv2d %2, %a : tensor<1x1x3x3xf32>
  %4 = ascend.const dense<[[[[-2.0]]], [[[-2.0]]], [[[-1.5]]], [[[1.5]]], [[[0.5]]], [[[2.0]]], [[[0.0]]], [[[0.5]]], [[[2.0]]], [[[1.0]]]]> : tensor<10x1x1x1xf32>
  %5 = ascend.conv2d %x, %4 : tensor<1x10x3x3xf32>
  %6 = ascend.relu %5 : tensor<1x10x3x3xf32>
  %7 = ascend.neg %6 : tensor<1x10x3x3xf32>
  func.return %3, %7 : tensor<1x1x3x3xf32>, tensor<1x10x3x3xf32>
}

// -----

// CHECK-LABEL: @requant(
// ON-310P: %1 = ascend.conv2d %x, %0 : tensor<1x32x3x3xi32>
// ON-310P: %3 = ascend.ascend_requant %1, %2 {axis = 1} : tensor<1x32x3x3xi8>
// ON-310P: %4, %5 = ascend.split_v_d %3 {size_splits = [4, 28], split_dim = 1} : tensor<1x4x3x3xi8>, tensor<1x28x3x3xi8>
// ON-310P: %6 = ascend.conv2d %4, %a : tensor<1x1x3x3xi32>
// ON-310P: %7 = ascend.conv2d %5, %b : tensor<1x1x3x3xi32>
// ON-310P: func.return %6, %7 :
// ON-950: ascend.conv2d %
// ON-950: ascend.ascend_requant %
// ON-950: ascend.conv2d %
// ON-950: ascend.conv2d %
// ON-950: ascend.ascend_requant %
// ON-950: ascend.conv2d %
func.func @requant(%x: tensor<1x1x3x3xi8>, %a: tensor<1x4x1x1xi8>, %b: tensor<1x28x1x1xi8>) -> (tensor<1x1x3x3xi32>, tensor<1x1x3x3xi32>) {
  %0 = ascend.const dense<[[[[3]]], [[[1]]], [[[0]]], [[[-2]]]]> : tensor<4x1x1x1xi8>
  %1 = ascend.conv2d %x, %0 : tensor<1x4x3x3xi32>
  %2 = ascend.const dense<[1031798784, 1040187392, 1031798784, 1040187392]> : tensor<4xui64>
  %3 = ascend.ascend_requant %1, %2 {axis = 1} : tensor<1x4x3x3xi8>
  %4 = ascend.conv2d %3, %a : tensor<1x1x3x3xi32>
  %5 = ascend.const dense<[[[[-2]]], [[[-4]]], [[[-4]]], [[[-4]]], [[[-3]]], [[[3]]], [[[1]]], [[[4]]], [[[0]]], [[[1]]], [[[4]]], [[[2]]], [[[1]]], [[[0]]], [[[1]]], [[[4]]], [[[-2]]], [[[3]]], [[[2]]], [[[-4]]], [[[-1]]], [[[3]]], [[[0]]], [[[-4]]], [[[2]]], [[[2]]], [[[3]]], [[[-3]]]]> : tensor<28x1x1x1xi8>
  %6 = ascend.conv2d %x, %5 : tensor<1x28x3x3xi32>
  %7 = ascend.const dense<1031798784> : tensor<1xui64>
  %8 = ascend.ascend_requant %6, %7 {axis = 1} : tensor<1x28x3x3xi8>
  %9 = ascend.conv2d %8, %b : tensor<1x1x3x3xi32>
  func.return %4, %9 : tensor<1x1x3x3xi32>, tensor<1x1x3x3xi32>
}

// -----

// CHECK-LABEL: @dequant_and_quant(
// ON-310P: %1 = ascend.conv2d %x, %0 : tensor<1x32x3x3xi32>
// ON-310P: %3 = ascend.ascend_dequant %1, %2 {axis = 1} : tensor<1x32x3x3xf16>
// ON-310P: %4 = ascend.ascend_quant %3 {scale = 3.000000e+00} : tensor<1x32x3x3xi8>
// ON-310P: %5, %6 = ascend.split_v_d %4 {size_splits = [4, 28], split_dim = 1} : tensor<1x4x3x3xi8>, tensor<1x28x3x3xi8>
// ON-310P: %7 = ascend.conv2d %5, %a : tensor<1x1x3x3xi32>
// ON-310P: %8 = ascend.conv2d %6, %b : tensor<1x1x3x3xi32>
// ON-310P: func.return %7, %8 :
// ON-950: ascend.conv2d %
// ON-950: ascend.ascend_dequant %
// ON-950: ascend.ascend_quant %
// ON-950: ascend.conv2d %
// ON-950: ascend.conv2d %
// ON-950: ascend.ascend_dequant %
// ON-950: ascend.ascend_quant %
// ON-950: ascend.conv2d %
func.func @dequant_and_quant(%x: tensor<1x1x3x3xi8>, %a: tensor<1x4x1x1xi8>, %b: tensor<1x28x1x1xi8>) -> (tensor<1x1x3x3xi32>, tensor<1x1x3x3xi32>) {
  %0 = ascend.const dense<[[[[3]]], [[[1]]], [[[0]]], [[[-2]]]]> : tensor<4x1x1x1xi8>
  %1 = ascend.conv2d %x, %0 : tensor<1x4x3x3xi32>
  %2 = ascend.const dense<[1031798784, 1040187392, 1031798784, 1040187392]> : tensor<4xui64>
  %3 = ascend.ascend_dequant %1, %2 {axis = 1} : tensor<1x4x3x3xf16>
  %4 = ascend.ascend_quant %3 {scale = 3.0} : tensor<1x4x3x3xi8>
  %5 = ascend.conv2d %4, %a : tensor<1x1x3x3xi32>
  %6 = ascend.const dense<[[[[-2]]], [[[-4]]], [[[-4]]], [[[-4]]], [[[-3]]], [[[3]]], [[[1]]], [[[4]]], [[[0]]], [[[1]]], [[[4]]], [[[2]]], [[[1]]], [[[0]]], [[[1]]], [[[4]]], [[[-2]]], [[[3]]], [[[2]]], [[[-4]]], [[[-1]]], [[[3]]], [[[0]]], [[[-4]]], [[[2]]], [[[2]]], [[[3]]], [[[-3]]]]> : tensor<28x1x1x1xi8>
  %7 = ascend.conv2d %x, %6 : tensor<1x28x3x3xi32>
  %8 = ascend.const dense<1031798784> : tensor<1xui64>
  %9 = ascend.ascend_dequant %7, %8 {axis = 1} : tensor<1x28x3x3xf16>
  %10 = ascend.ascend_quant %9 {scale = 3.0} : tensor<1x28x3x3xi8>
  %11 = ascend.conv2d %10, %b : tensor<1x1x3x3xi32>
  func.return %5, %11 : tensor<1x1x3x3xi32>, tensor<1x1x3x3xi32>
}

// -----

// CHECK-LABEL: @quant_with_an_offset(
// CHECK: ascend.conv2d %
// CHECK: ascend.ascend_dequant %
// CHECK: ascend.ascend_quant %
// CHECK: ascend.conv2d %
// CHECK: ascend.conv2d %
// CHECK: ascend.ascend_dequant %
// CHECK: ascend.ascend_quant %
// CHECK: ascend.conv2d %
// WHY-310P: SameInputConv2dPass declined: a split would part a quantisation's offset from its readers
func.func @quant_with_an_offset(%x: tensor<1x1x3x3xi8>, %a: tensor<1x4x1x1xi8>, %b: tensor<1x28x1x1xi8>) -> (tensor<1x1x3x3xi32>, tensor<1x1x3x3xi32>) {
  %0 = ascend.const dense<[[[[3]]], [[[1]]], [[[0]]], [[[-2]]]]> : tensor<4x1x1x1xi8>
  %1 = ascend.conv2d %x, %0 : tensor<1x4x3x3xi32>
  %2 = ascend.const dense<[1031798784, 1040187392, 1031798784, 1040187392]> : tensor<4xui64>
  %3 = ascend.ascend_dequant %1, %2 {axis = 1} : tensor<1x4x3x3xf16>
  %4 = ascend.ascend_quant %3 {scale = 3.0, offset = 2.0} : tensor<1x4x3x3xi8>
  %5 = ascend.conv2d %4, %a {zero_point = 2} : tensor<1x1x3x3xi32>
  %6 = ascend.const dense<[[[[-2]]], [[[-4]]], [[[-4]]], [[[-4]]], [[[-3]]], [[[3]]], [[[1]]], [[[4]]], [[[0]]], [[[1]]], [[[4]]], [[[2]]], [[[1]]], [[[0]]], [[[1]]], [[[4]]], [[[-2]]], [[[3]]], [[[2]]], [[[-4]]], [[[-1]]], [[[3]]], [[[0]]], [[[-4]]], [[[2]]], [[[2]]], [[[3]]], [[[-3]]]]> : tensor<28x1x1x1xi8>
  %7 = ascend.conv2d %x, %6 : tensor<1x28x3x3xi32>
  %8 = ascend.const dense<1031798784> : tensor<1xui64>
  %9 = ascend.ascend_dequant %7, %8 {axis = 1} : tensor<1x28x3x3xf16>
  %10 = ascend.ascend_quant %9 {scale = 3.0, offset = 2.0} : tensor<1x28x3x3xi8>
  %11 = ascend.conv2d %10, %b {zero_point = 2} : tensor<1x1x3x3xi32>
  func.return %5, %11 : tensor<1x1x3x3xi32>, tensor<1x1x3x3xi32>
}

// -----

// CHECK-LABEL: @not_a_multiple_of_32(
// CHECK: ascend.conv2d %
// CHECK: ascend.ascend_requant %
// CHECK: ascend.conv2d %
// CHECK: ascend.conv2d %
// CHECK: ascend.ascend_requant %
// CHECK: ascend.conv2d %
// WHY-310P: SameInputConv2dPass declined: the output channels are no multiple of 32 in all
func.func @not_a_multiple_of_32(%x: tensor<1x1x3x3xi8>, %a: tensor<1x4x1x1xi8>, %b: tensor<1x12x1x1xi8>) -> (tensor<1x1x3x3xi32>, tensor<1x1x3x3xi32>) {
  %0 = ascend.const dense<[[[[3]]], [[[1]]], [[[0]]], [[[-2]]]]> : tensor<4x1x1x1xi8>
  %1 = ascend.conv2d %x, %0 : tensor<1x4x3x3xi32>
  %2 = ascend.const dense<[1031798784, 1040187392, 1031798784, 1040187392]> : tensor<4xui64>
  %3 = ascend.ascend_requant %1, %2 {axis = 1} : tensor<1x4x3x3xi8>
  %4 = ascend.conv2d %3, %a : tensor<1x1x3x3xi32>
  %5 = ascend.const dense<[[[[-2]]], [[[-4]]], [[[-4]]], [[[-4]]], [[[-3]]], [[[3]]], [[[1]]], [[[4]]], [[[0]]], [[[1]]], [[[4]]], [[[2]]]]> : tensor<12x1x1x1xi8>
  %6 = ascend.conv2d %x, %5 : tensor<1x12x3x3xi32>
  %7 = ascend.const dense<1031798784> : tensor<1xui64>
  %8 = ascend.ascend_requant %6, %7 {axis = 1} : tensor<1x12x3x3xi8>
  %9 = ascend.conv2d %8, %b : tensor<1x1x3x3xi32>
  func.return %4, %9 : tensor<1x1x3x3xi32>, tensor<1x1x3x3xi32>
}

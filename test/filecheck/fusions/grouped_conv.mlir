// Equal convolutions of the pieces of an image, joined again, are one grouped convolution.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=ASplitConv2dConcatPass
// RUN: %{fuse} --fusion-pipeline=310p 2> %t | filecheck %s --check-prefixes=CHECK,ON-310P
// RUN: filecheck %s --check-prefixes=WHY-310P < %t
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s --check-prefixes=CHECK,ON-910B

// CHECK-LABEL: @nchw(
// ON-310P: %1 = ascend.conv2d %x, %0 {groups = 2} : tensor<1x4x2x2xf32>
// ON-310P: func.return %1 :
// ON-910B: ascend.split_v_d %
// ON-910B: ascend.conv2d %
// ON-910B: ascend.conv2d %
// ON-910B: ascend.concat_d %
func.func @nchw(%x: tensor<1x4x2x2xf32>) -> tensor<1x4x2x2xf32> {
  %0, %1 = ascend.split_v_d %x {size_splits = [2, 2], split_dim = 1} : tensor<1x2x2x2xf32>, tensor<1x2x2x2xf32>
  %2 = ascend.const dense<[[[[1.5]], [[0.5]]], [[[0.0]], [[-1.0]]]]> : tensor<2x2x1x1xf32>
  %3 = ascend.conv2d %0, %2 : tensor<1x2x2x2xf32>
  %4 = ascend.const dense<[[[[-1.0]], [[-2.0]]], [[[-2.0]], [[-2.0]]]]> : tensor<2x2x1x1xf32>
  %5 = ascend.conv2d %1, %4 : tensor<1x2x2x2xf32>
  %6 = ascend.concat_d %3, %5 {concat_dim = 1} : tensor<1x4x2x2xf32>
  func.return %6 : tensor<1x4x2x2xf32>
}

// -----

// CHECK-LABEL: @nhwc_three_with_bias(
// ON-310P: %2 = ascend.conv2d %x, %0, %1 {groups = 3} : tensor<1x2x2x6xf16, #ascend.format<NHWC>>
// ON-310P: func.return %2 :
// ON-910B: ascend.split_v %
// ON-910B: ascend.conv2d %
// ON-910B: ascend.conv2d %
// ON-910B: ascend.conv2d %
// ON-910B: ascend.concat %
func.func @nhwc_three_with_bias(%x: tensor<1x2x2x6xf16, #ascend.format<NHWC>>) -> tensor<1x2x2x6xf16, #ascend.format<NHWC>> {
  %0 = ascend.const dense<2> : tensor<3xi64>
  %1 = ascend.const dense<-1> : tensor<i32>
  %2, %3, %4 = ascend.split_v %x, %0, %1 {num_split = 3} : tensor<1x2x2x2xf16, #ascend.format<NHWC>>, tensor<1x2x2x2xf16, #ascend.format<NHWC>>, tensor<1x2x2x2xf16, #ascend.format<NHWC>>
  %5 = ascend.const dense<[[[[1.5, 0.5], [0.0, -1.0]]]]> : tensor<1x1x2x2xf16, #ascend.format<HWCN>>
  %6 = ascend.const dense<[-1.0, -2.0]> : tensor<2xf16>
  %7 = ascend.conv2d %2, %5, %6 : tensor<1x2x2x2xf16, #ascend.format<NHWC>>
  %8 = ascend.const dense<[[[[-2.0, -2.0], [-1.5, 1.5]]]]> : tensor<1x1x2x2xf16, #ascend.format<HWCN>>
  %9 = ascend.const dense<[0.5, 2.0]> : tensor<2xf16>
  %10 = ascend.conv2d %3, %8, %9 : tensor<1x2x2x2xf16, #ascend.format<NHWC>>
  %11 = ascend.const dense<[[[[0.0, 0.5], [2.0, 1.0]]]]> : tensor<1x1x2x2xf16, #ascend.format<HWCN>>
  %12 = ascend.const dense<[0.5, 0.0]> : tensor<2xf16>
  %13 = ascend.conv2d %4, %11, %12 : tensor<1x2x2x2xf16, #ascend.format<NHWC>>
  %14 = ascend.const dense<-1> : tensor<i32>
  %15 = ascend.concat %14, %7, %10, %13 : tensor<1x2x2x6xf16, #ascend.format<NHWC>>
  func.return %15 : tensor<1x2x2x6xf16, #ascend.format<NHWC>>
}

// -----

// CHECK-LABEL: @axes_as_operands(
// ON-310P: %1 = ascend.conv2d %x, %0 {groups = 2} : tensor<1x4x2x2xf32>
// ON-310P: func.return %1 :
// ON-910B: ascend.split %
// ON-910B: ascend.conv2d %
// ON-910B: ascend.conv2d %
// ON-910B: ascend.concat %
func.func @axes_as_operands(%x: tensor<1x4x2x2xf32>) -> tensor<1x4x2x2xf32> {
  %0 = ascend.const dense<1> : tensor<i32>
  %1, %2 = ascend.split %0, %x {num_split = 2} : tensor<1x2x2x2xf32>, tensor<1x2x2x2xf32>
  %3 = ascend.const dense<[[[[1.5]], [[0.5]]], [[[0.0]], [[-1.0]]]]> : tensor<2x2x1x1xf32>
  %4 = ascend.conv2d %1, %3 : tensor<1x2x2x2xf32>
  %5 = ascend.const dense<[[[[-1.0]], [[-2.0]]], [[[-2.0]], [[-2.0]]]]> : tensor<2x2x1x1xf32>
  %6 = ascend.conv2d %2, %5 : tensor<1x2x2x2xf32>
  %7 = ascend.const dense<-3> : tensor<i32>
  %8 = ascend.concat %7, %4, %6 : tensor<1x4x2x2xf32>
  func.return %8 : tensor<1x4x2x2xf32>
}

// -----

// CHECK-LABEL: @integers(
// ON-310P: %2 = ascend.conv2d %x, %0, %1 {groups = 2} : tensor<1x4x2x2xi32>
// ON-310P: func.return %2 :
// ON-910B: ascend.split_v_d %
// ON-910B: ascend.conv2d %
// ON-910B: ascend.conv2d %
// ON-910B: ascend.concat_d %
func.func @integers(%x: tensor<1x4x2x2xi8>) -> tensor<1x4x2x2xi32> {
  %0, %1 = ascend.split_v_d %x {size_splits = [2, 2], split_dim = 1} : tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>
  %2 = ascend.const dense<[[[[3]], [[1]]], [[[0]], [[-2]]]]> : tensor<2x2x1x1xi8>
  %3 = ascend.const dense<[-2, -4]> : tensor<2xi32>
  %4 = ascend.conv2d %0, %2, %3 : tensor<1x2x2x2xi32>
  %5 = ascend.const dense<[[[[-4]], [[-4]]], [[[-3]], [[3]]]]> : tensor<2x2x1x1xi8>
  %6 = ascend.const dense<[1, 4]> : tensor<2xi32>
  %7 = ascend.conv2d %1, %5, %6 : tensor<1x2x2x2xi32>
  %8 = ascend.concat_d %4, %7 {concat_dim = 1} : tensor<1x4x2x2xi32>
  func.return %8 : tensor<1x4x2x2xi32>
}

// -----

// The groups multiply.
// CHECK-LABEL: @grouped_already(
// ON-310P: %1 = ascend.conv2d %x, %0 {groups = 4} : tensor<1x4x2x2xf32>
// ON-310P: func.return %1 :
// ON-910B: ascend.split_v_d %
// ON-910B: ascend.conv2d %
// ON-910B: ascend.conv2d %
// ON-910B: ascend.concat_d %
func.func @grouped_already(%x: tensor<1x4x2x2xf32>) -> tensor<1x4x2x2xf32> {
  %0, %1 = ascend.split_v_d %x {size_splits = [2, 2], split_dim = 1} : tensor<1x2x2x2xf32>, tensor<1x2x2x2xf32>
  %2 = ascend.const dense<[[[[1.5]]], [[[0.5]]]]> : tensor<2x1x1x1xf32>
  %3 = ascend.conv2d %0, %2 {groups = 2} : tensor<1x2x2x2xf32>
  %4 = ascend.const dense<[[[[0.0]]], [[[-1.0]]]]> : tensor<2x1x1x1xf32>
  %5 = ascend.conv2d %1, %4 {groups = 2} : tensor<1x2x2x2xf32>
  %6 = ascend.concat_d %3, %5 {concat_dim = 1} : tensor<1x4x2x2xf32>
  func.return %6 : tensor<1x4x2x2xf32>
}

// -----

// CHECK-LABEL: @pieces_swapped(
// CHECK: ascend.split_v_d %
// CHECK: ascend.conv2d %
// CHECK: ascend.conv2d %
// CHECK: ascend.concat_d %
// WHY-310P: ASplitConv2dConcatPass declined: the concat does not join all the pieces in their order
func.func @pieces_swapped(%x: tensor<1x4x2x2xf32>) -> tensor<1x4x2x2xf32> {
  %0, %1 = ascend.split_v_d %x {size_splits = [2, 2], split_dim = 1} : tensor<1x2x2x2xf32>, tensor<1x2x2x2xf32>
  %2 = ascend.const dense<[[[[1.5]], [[0.5]]], [[[0.0]], [[-1.0]]]]> : tensor<2x2x1x1xf32>
  %3 = ascend.conv2d %0, %2 : tensor<1x2x2x2xf32>
  %4 = ascend.const dense<[[[[-1.0]], [[-2.0]]], [[[-2.0]], [[-2.0]]]]> : tensor<2x2x1x1xf32>
  %5 = ascend.conv2d %1, %4 : tensor<1x2x2x2xf32>
  %6 = ascend.concat_d %5, %3 {concat_dim = 1} : tensor<1x4x2x2xf32>
  func.return %6 : tensor<1x4x2x2xf32>
}

// -----

// CHECK-LABEL: @along_the_width(
// CHECK: ascend.split_v_d %
// CHECK: ascend.conv2d %
// CHECK: ascend.conv2d %
// CHECK: ascend.concat_d %
// WHY-310P: ASplitConv2dConcatPass declined: the split and the concat are not both along the channels
func.func @along_the_width(%x: tensor<1x2x2x4xf32>) -> tensor<1x2x2x4xf32> {
  %0, %1 = ascend.split_v_d %x {size_splits = [2, 2], split_dim = -1} : tensor<1x2x2x2xf32>, tensor<1x2x2x2xf32>
  %2 = ascend.const dense<[[[[1.5]], [[0.5]]], [[[0.0]], [[-1.0]]]]> : tensor<2x2x1x1xf32>
  %3 = ascend.conv2d %0, %2 : tensor<1x2x2x2xf32>
  %4 = ascend.const dense<[[[[-1.0]], [[-2.0]]], [[[-2.0]], [[-2.0]]]]> : tensor<2x2x1x1xf32>
  %5 = ascend.conv2d %1, %4 : tensor<1x2x2x2xf32>
  %6 = ascend.concat_d %3, %5 {concat_dim = -1} : tensor<1x2x2x4xf32>
  func.return %6 : tensor<1x2x2x4xf32>
}

// -----

// CHECK-LABEL: @axes_differ(
// CHECK: ascend.split_v_d %
// CHECK: ascend.conv2d %
// CHECK: ascend.conv2d %
// CHECK: ascend.concat_d %
// WHY-310P: ASplitConv2dConcatPass declined: the split and the concat are not both along the channels
func.func @axes_differ(%x: tensor<1x4x2x2xf32>) -> tensor<1x2x4x2xf32> {
  %0, %1 = ascend.split_v_d %x {size_splits = [2, 2], split_dim = 1} : tensor<1x2x2x2xf32>, tensor<1x2x2x2xf32>
  %2 = ascend.const dense<[[[[1.5]], [[0.5]]], [[[0.0]], [[-1.0]]]]> : tensor<2x2x1x1xf32>
  %3 = ascend.conv2d %0, %2 : tensor<1x2x2x2xf32>
  %4 = ascend.const dense<[[[[-1.0]], [[-2.0]]], [[[-2.0]], [[-2.0]]]]> : tensor<2x2x1x1xf32>
  %5 = ascend.conv2d %1, %4 : tensor<1x2x2x2xf32>
  %6 = ascend.concat_d %3, %5 {concat_dim = 2} : tensor<1x2x4x2xf32>
  func.return %6 : tensor<1x2x4x2xf32>
}

// -----

// CHECK-LABEL: @bf16(
// CHECK: ascend.split_v_d %
// CHECK: ascend.conv2d %
// CHECK: ascend.conv2d %
// CHECK: ascend.concat_d %
// WHY-310P: ASplitConv2dConcatPass declined: the filter holds bf16
func.func @bf16(%x: tensor<1x4x2x2xbf16>) -> tensor<1x4x2x2xbf16> {
  %0, %1 = ascend.split_v_d %x {size_splits = [2, 2], split_dim = 1} : tensor<1x2x2x2xbf16>, tensor<1x2x2x2xbf16>
  %2 = ascend.const dense<[[[[1.5]], [[0.5]]], [[[0.0]], [[-1.0]]]]> : tensor<2x2x1x1xbf16>
  %3 = ascend.conv2d %0, %2 : tensor<1x2x2x2xbf16>
  %4 = ascend.const dense<[[[[-1.0]], [[-2.0]]], [[[-2.0]], [[-2.0]]]]> : tensor<2x2x1x1xbf16>
  %5 = ascend.conv2d %1, %4 : tensor<1x2x2x2xbf16>
  %6 = ascend.concat_d %3, %5 {concat_dim = 1} : tensor<1x4x2x2xbf16>
  func.return %6 : tensor<1x4x2x2xbf16>
}

// -----

// CHECK-LABEL: @filters_differ(
// CHECK: ascend.split_v_d %
// CHECK: ascend.conv2d %
// CHECK: ascend.conv2d %
// CHECK: ascend.concat_d %
// WHY-310P: ASplitConv2dConcatPass declined: the filters' shapes differ
func.func @filters_differ(%x: tensor<1x4x2x2xf32>) -> tensor<1x3x2x2xf32> {
  %0, %1 = ascend.split_v_d %x {size_splits = [2, 2], split_dim = 1} : tensor<1x2x2x2xf32>, tensor<1x2x2x2xf32>
  %2 = ascend.const dense<[[[[1.5]], [[0.5]]], [[[0.0]], [[-1.0]]]]> : tensor<2x2x1x1xf32>
  %3 = ascend.conv2d %0, %2 : tensor<1x2x2x2xf32>
  %4 = ascend.const dense<[[[[-1.0]], [[-2.0]]]]> : tensor<1x2x1x1xf32>
  %5 = ascend.conv2d %1, %4 : tensor<1x1x2x2xf32>
  %6 = ascend.concat_d %3, %5 {concat_dim = 1} : tensor<1x3x2x2xf32>
  func.return %6 : tensor<1x3x2x2xf32>
}

// -----

// CHECK-LABEL: @filter_formats_differ(
// CHECK: ascend.split_v_d %
// CHECK: ascend.conv2d %
// CHECK: ascend.conv2d %
// CHECK: ascend.concat_d %
// WHY-310P: ASplitConv2dConcatPass declined: the filters' shapes differ
func.func @filter_formats_differ(%x: tensor<1x4x2x2xf32>) -> tensor<1x4x2x2xf32> {
  %0, %1 = ascend.split_v_d %x {size_splits = [2, 2], split_dim = 1} : tensor<1x2x2x2xf32>, tensor<1x2x2x2xf32>
  %2 = ascend.const dense<[[[[1.5]], [[0.5]]], [[[0.0]], [[-1.0]]]]> : tensor<2x2x1x1xf32>
  %3 = ascend.conv2d %0, %2 : tensor<1x2x2x2xf32>
  %4 = ascend.const dense<[[[[-1.0, -2.0], [-2.0, -2.0]]]]> : tensor<1x1x2x2xf32, #ascend.format<HWCN>>
  %5 = ascend.conv2d %1, %4 : tensor<1x2x2x2xf32>
  %6 = ascend.concat_d %3, %5 {concat_dim = 1} : tensor<1x4x2x2xf32>
  func.return %6 : tensor<1x4x2x2xf32>
}

// -----

// CHECK-LABEL: @dilations_differ(
// CHECK: ascend.split_v_d %
// CHECK: ascend.conv2d %
// CHECK: ascend.conv2d %
// CHECK: ascend.concat_d %
// WHY-310P: ASplitConv2dConcatPass declined: the convolutions differ in a property, a format, a dtype or a bias
func.func @dilations_differ(%x: tensor<1x4x2x2xf32>) -> tensor<1x4x2x2xf32> {
  %0, %1 = ascend.split_v_d %x {size_splits = [2, 2], split_dim = 1} : tensor<1x2x2x2xf32>, tensor<1x2x2x2xf32>
  %2 = ascend.const dense<[[[[1.5]], [[0.5]]], [[[0.0]], [[-1.0]]]]> : tensor<2x2x1x1xf32>
  %3 = ascend.conv2d %0, %2 : tensor<1x2x2x2xf32>
  %4 = ascend.const dense<[[[[-1.0]], [[-2.0]]], [[[-2.0]], [[-2.0]]]]> : tensor<2x2x1x1xf32>
  %5 = ascend.conv2d %1, %4 {dilations = [1, 1, 2, 2]} : tensor<1x2x2x2xf32>
  %6 = ascend.concat_d %3, %5 {concat_dim = 1} : tensor<1x4x2x2xf32>
  func.return %6 : tensor<1x4x2x2xf32>
}

// -----

// CHECK-LABEL: @one_bias(
// CHECK: ascend.split_v_d %
// CHECK: ascend.conv2d %
// CHECK: ascend.conv2d %
// CHECK: ascend.concat_d %
// WHY-310P: ASplitConv2dConcatPass declined: the convolutions differ in a property, a format, a dtype or a bias
func.func @one_bias(%x: tensor<1x4x2x2xf32>) -> tensor<1x4x2x2xf32> {
  %0, %1 = ascend.split_v_d %x {size_splits = [2, 2], split_dim = 1} : tensor<1x2x2x2xf32>, tensor<1x2x2x2xf32>
  %2 = ascend.const dense<[[[[1.5]], [[0.5]]], [[[0.0]], [[-1.0]]]]> : tensor<2x2x1x1xf32>
  %3 = ascend.conv2d %0, %2 : tensor<1x2x2x2xf32>
  %4 = ascend.const dense<[[[[-1.0]], [[-2.0]]], [[[-2.0]], [[-2.0]]]]> : tensor<2x2x1x1xf32>
  %5 = ascend.const dense<[-1.5, 1.5]> : tensor<2xf32>
  %6 = ascend.conv2d %1, %4, %5 : tensor<1x2x2x2xf32>
  %7 = ascend.concat_d %3, %6 {concat_dim = 1} : tensor<1x4x2x2xf32>
  func.return %7 : tensor<1x4x2x2xf32>
}

// -----

// CHECK-LABEL: @nhwc_filter(
// CHECK: ascend.split_v_d %
// CHECK: ascend.conv2d %
// CHECK: ascend.conv2d %
// CHECK: ascend.concat_d %
// WHY-310P: ASplitConv2dConcatPass declined: the filter is not NCHW or HWCN
func.func @nhwc_filter(%x: tensor<1x4x2x2xf32>) -> tensor<1x4x2x2xf32> {
  %0, %1 = ascend.split_v_d %x {size_splits = [2, 2], split_dim = 1} : tensor<1x2x2x2xf32>, tensor<1x2x2x2xf32>
  %2 = ascend.const dense<[[[[1.5, 0.5]]], [[[0.0, -1.0]]]]> : tensor<2x1x1x2xf32, #ascend.format<NHWC>>
  %3 = ascend.conv2d %0, %2 : tensor<1x2x2x2xf32>
  %4 = ascend.const dense<[[[[-1.0, -2.0]]], [[[-2.0, -2.0]]]]> : tensor<2x1x1x2xf32, #ascend.format<NHWC>>
  %5 = ascend.conv2d %1, %4 : tensor<1x2x2x2xf32>
  %6 = ascend.concat_d %3, %5 {concat_dim = 1} : tensor<1x4x2x2xf32>
  func.return %6 : tensor<1x4x2x2xf32>
}

// -----

// CHECK-LABEL: @computed_filter(
// CHECK: ascend.split_v_d %
// CHECK: ascend.conv2d %
// CHECK: ascend.conv2d %
// CHECK: ascend.concat_d %
// WHY-310P: ASplitConv2dConcatPass declined: a filter or bias is not constant
func.func @computed_filter(%x: tensor<1x4x2x2xf32>, %w: tensor<2x2x1x1xf32>) -> tensor<1x4x2x2xf32> {
  %0, %1 = ascend.split_v_d %x {size_splits = [2, 2], split_dim = 1} : tensor<1x2x2x2xf32>, tensor<1x2x2x2xf32>
  %2 = ascend.const dense<[[[[1.5]], [[0.5]]], [[[0.0]], [[-1.0]]]]> : tensor<2x2x1x1xf32>
  %3 = ascend.conv2d %0, %2 : tensor<1x2x2x2xf32>
  %4 = ascend.conv2d %1, %w : tensor<1x2x2x2xf32>
  %5 = ascend.concat_d %3, %4 {concat_dim = 1} : tensor<1x4x2x2xf32>
  func.return %5 : tensor<1x4x2x2xf32>
}

// -----

// CHECK-LABEL: @result_is_shared(
// CHECK: ascend.split_v_d %
// CHECK: ascend.conv2d %
// CHECK: ascend.conv2d %
// CHECK: ascend.concat_d %
// WHY-310P: ASplitConv2dConcatPass declined: a convolution's result is also used elsewhere
func.func @result_is_shared(%x: tensor<1x4x2x2xf32>) -> (tensor<1x4x2x2xf32>, tensor<1x2x2x2xf32>) {
  %0, %1 = ascend.split_v_d %x {size_splits = [2, 2], split_dim = 1} : tensor<1x2x2x2xf32>, tensor<1x2x2x2xf32>
  %2 = ascend.const dense<[[[[1.5]], [[0.5]]], [[[0.0]], [[-1.0]]]]> : tensor<2x2x1x1xf32>
  %3 = ascend.conv2d %0, %2 : tensor<1x2x2x2xf32>
  %4 = ascend.const dense<[[[[-1.0]], [[-2.0]]], [[[-2.0]], [[-2.0]]]]> : tensor<2x2x1x1xf32>
  %5 = ascend.conv2d %1, %4 : tensor<1x2x2x2xf32>
  %6 = ascend.concat_d %3, %5 {concat_dim = 1} : tensor<1x4x2x2xf32>
  func.return %6, %3 : tensor<1x4x2x2xf32>, tensor<1x2x2x2xf32>
}

// -----

// CHECK-LABEL: @piece_is_shared(
// CHECK: ascend.split_v_d %
// CHECK: ascend.conv2d %
// CHECK: ascend.conv2d %
// CHECK: ascend.concat_d %
// WHY-310P: ASplitConv2dConcatPass declined: a piece is also used elsewhere
func.func @piece_is_shared(%x: tensor<1x4x2x2xf32>) -> (tensor<1x4x2x2xf32>, tensor<1x2x2x2xf32>) {
  %0, %1 = ascend.split_v_d %x {size_splits = [2, 2], split_dim = 1} : tensor<1x2x2x2xf32>, tensor<1x2x2x2xf32>
  %2 = ascend.const dense<[[[[1.5]], [[0.5]]], [[[0.0]], [[-1.0]]]]> : tensor<2x2x1x1xf32>
  %3 = ascend.conv2d %0, %2 : tensor<1x2x2x2xf32>
  %4 = ascend.const dense<[[[[-1.0]], [[-2.0]]], [[[-2.0]], [[-2.0]]]]> : tensor<2x2x1x1xf32>
  %5 = ascend.conv2d %1, %4 : tensor<1x2x2x2xf32>
  %6 = ascend.concat_d %3, %5 {concat_dim = 1} : tensor<1x4x2x2xf32>
  func.return %6, %0 : tensor<1x4x2x2xf32>, tensor<1x2x2x2xf32>
}

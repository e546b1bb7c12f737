// Layer norm, in the spellings of the exporters.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=LayerNormFusionPass
// RUN: %{fuse} --fusion-pipeline=310b 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t
// RUN: %{fuse} --fusion-pipeline=310p 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t
// RUN: %{fuse} --fusion-pipeline=910 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t
// RUN: %{fuse} --fusion-pipeline=A3 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t

// CHECK-LABEL: @pow_and_div(
// CHECK-NEXT: %0 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf32>
// CHECK-NEXT: %1 = ascend.const dense<[2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<4xf32>
// CHECK-NEXT: %2 = ascend.layer_norm %x, %0, %1 {begin_norm_axis = -1, begin_params_axis = -1, epsilon = 1.000000e-05} : tensor<?x4xf32>
// CHECK-NEXT: func.return %2 : tensor<?x4xf32>
func.func @pow_and_div(%x: tensor<?x4xf32> {ascend.dims = ["b", ""]}) -> tensor<?x4xf32> {
  %0 = ascend.const dense<-1> : tensor<1xi64>
  %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<?x1xf32>
  %2 = ascend.sub %x, %1 : tensor<?x4xf32>
  %3 = ascend.const dense<2.000000e+00> : tensor<f32>
  %4 = ascend.pow %2, %3 : tensor<?x4xf32>
  %5 = ascend.const dense<-1> : tensor<1xi64>
  %6 = ascend.reduce_mean %4, %5 {keep_dims = true} : tensor<?x1xf32>
  %7 = ascend.const dense<1.000000e-05> : tensor<f32>
  %8 = ascend.add %6, %7 : tensor<?x1xf32>
  %9 = ascend.sqrt %8 : tensor<?x1xf32>
  %10 = ascend.real_div %2, %9 : tensor<?x4xf32>
  %11 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf32>
  %12 = ascend.mul %10, %11 : tensor<?x4xf32>
  %13 = ascend.const dense<[2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<4xf32>
  %14 = ascend.add %12, %13 : tensor<?x4xf32>
  func.return %14 : tensor<?x4xf32>
}

// -----

// CHECK-LABEL: @mul_and_reciprocal(
// CHECK-NEXT: %0 = ascend.const dense<[2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<4xf32>
// CHECK-NEXT: %1 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf32>
// CHECK-NEXT: %2 = ascend.layer_norm %x, %1, %0 {begin_norm_axis = -1, begin_params_axis = -1, epsilon = 1.000000e-05} : tensor<?x4xf32>
// CHECK-NEXT: func.return %2 : tensor<?x4xf32>
func.func @mul_and_reciprocal(%x: tensor<?x4xf32> {ascend.dims = ["b", ""]}) -> tensor<?x4xf32> {
  %0 = ascend.const dense<-1> : tensor<1xi64>
  %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<?x1xf32>
  %2 = ascend.sub %x, %1 : tensor<?x4xf32>
  %3 = ascend.const dense<[2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<4xf32>
  %4 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf32>
  %5 = ascend.mul %2, %2 : tensor<?x4xf32>
  %6 = ascend.const dense<1> : tensor<1xi64>
  %7 = ascend.reduce_mean %5, %6 {keep_dims = true} : tensor<?x1xf32>
  %8 = ascend.const dense<1.000000e-05> : tensor<f32>
  %9 = ascend.add %8, %7 : tensor<?x1xf32>
  %10 = ascend.sqrt %9 : tensor<?x1xf32>
  %11 = ascend.reciprocal %10 : tensor<?x1xf32>
  %12 = ascend.mul %4, %11 : tensor<?x4xf32>
  %13 = ascend.mul %12, %2 : tensor<?x4xf32>
  %14 = ascend.add %3, %13 : tensor<?x4xf32>
  func.return %14 : tensor<?x4xf32>
}

// -----

// CHECK-LABEL: @f16_with_wide_statistics(
// CHECK-NEXT: %0 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf16>
// CHECK-NEXT: %1 = ascend.const dense<[2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<4xf16>
// CHECK-NEXT: %2 = ascend.layer_norm %x, %0, %1 {begin_norm_axis = -1, begin_params_axis = -1, epsilon = 1.000000e-05} : tensor<?x4xf16>
// CHECK-NEXT: func.return %2 : tensor<?x4xf16>
func.func @f16_with_wide_statistics(%x: tensor<?x4xf16> {ascend.dims = ["b", ""]}) -> tensor<?x4xf16> {
  %0 = ascend.const dense<-1> : tensor<1xi64>
  %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<?x1xf16>
  %2 = ascend.sub %x, %1 : tensor<?x4xf16>
  %3 = ascend.cast %2 : tensor<?x4xf32>
  %4 = ascend.const dense<2.000000e+00> : tensor<f32>
  %5 = ascend.pow %3, %4 : tensor<?x4xf32>
  %6 = ascend.const dense<-1> : tensor<1xi64>
  %7 = ascend.reduce_mean %5, %6 {keep_dims = true} : tensor<?x1xf32>
  %8 = ascend.const dense<1.000000e-05> : tensor<f32>
  %9 = ascend.add %7, %8 : tensor<?x1xf32>
  %10 = ascend.sqrt %9 : tensor<?x1xf32>
  %11 = ascend.real_div %3, %10 : tensor<?x4xf32>
  %12 = ascend.cast %11 : tensor<?x4xf16>
  %13 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf16>
  %14 = ascend.mul %12, %13 : tensor<?x4xf16>
  %15 = ascend.const dense<[2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<4xf16>
  %16 = ascend.add %14, %15 : tensor<?x4xf16>
  func.return %16 : tensor<?x4xf16>
}

// -----

// CHECK-LABEL: @tensorflow(
// CHECK-NEXT: %0 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf32>
// CHECK-NEXT: %1 = ascend.const dense<[2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<4xf32>
// CHECK-NEXT: %2 = ascend.layer_norm %x, %0, %1 {begin_norm_axis = -1, begin_params_axis = -1, epsilon = 1.000000e-03} : tensor<?x4xf32>
// CHECK-NEXT: func.return %2 : tensor<?x4xf32>
func.func @tensorflow(%x: tensor<?x4xf32> {ascend.dims = ["b", ""]}) -> tensor<?x4xf32> {
  %0 = ascend.const dense<1> : tensor<1xi64>
  %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<?x1xf32>
  %2 = ascend.sub %x, %1 : tensor<?x4xf32>
  %3 = ascend.mul %2, %2 : tensor<?x4xf32>
  %4 = ascend.const dense<1> : tensor<1xi64>
  %5 = ascend.reduce_mean %3, %4 {keep_dims = true} : tensor<?x1xf32>
  %6 = ascend.const dense<1.000000e-03> : tensor<f32>
  %7 = ascend.add %5, %6 : tensor<?x1xf32>
  %8 = ascend.rsqrt %7 : tensor<?x1xf32>
  %9 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf32>
  %10 = ascend.mul %8, %9 : tensor<?x4xf32>
  %11 = ascend.mul %x, %10 : tensor<?x4xf32>
  %12 = ascend.const dense<[2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<4xf32>
  %13 = ascend.mul %1, %10 : tensor<?x4xf32>
  %14 = ascend.sub %12, %13 : tensor<?x4xf32>
  %15 = ascend.add %11, %14 : tensor<?x4xf32>
  func.return %15 : tensor<?x4xf32>
}

// -----

// CHECK-LABEL: @two_axes_without_parameters(
// CHECK-NEXT: %0 = ascend.const dense<1.000000e+00> : tensor<2x2xf32>
// CHECK-NEXT: %1 = ascend.const dense<0.000000e+00> : tensor<2x2xf32>
// CHECK-NEXT: %2 = ascend.layer_norm %x, %0, %1 {begin_norm_axis = -2, begin_params_axis = -2, epsilon = 1.000000e-05} : tensor<3x2x2xf32>
// CHECK-NEXT: func.return %2 : tensor<3x2x2xf32>
func.func @two_axes_without_parameters(%x: tensor<3x2x2xf32>) -> tensor<3x2x2xf32> {
  %0 = ascend.const dense<[1, 2]> : tensor<2xi64>
  %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<3x1x1xf32>
  %2 = ascend.sub %x, %1 : tensor<3x2x2xf32>
  %3 = ascend.const dense<2.000000e+00> : tensor<f32>
  %4 = ascend.pow %2, %3 : tensor<3x2x2xf32>
  %5 = ascend.const dense<[1, 2]> : tensor<2xi64>
  %6 = ascend.reduce_mean %4, %5 {keep_dims = true} : tensor<3x1x1xf32>
  %7 = ascend.const dense<1.000000e-05> : tensor<f32>
  %8 = ascend.add %6, %7 : tensor<3x1x1xf32>
  %9 = ascend.sqrt %8 : tensor<3x1x1xf32>
  %10 = ascend.real_div %2, %9 : tensor<3x2x2xf32>
  func.return %10 : tensor<3x2x2xf32>
}

// -----

// CHECK-LABEL: @rank1(
// CHECK-NEXT: %0 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf32>
// CHECK-NEXT: %1 = ascend.const dense<[2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<4xf32>
// CHECK-NEXT: %2 = ascend.layer_norm %x, %0, %1 {begin_norm_axis = -1, begin_params_axis = -1, epsilon = 1.000000e-05} : tensor<4xf32>
// CHECK-NEXT: func.return %2 : tensor<4xf32>
func.func @rank1(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = ascend.const dense<-1> : tensor<1xi64>
  %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<1xf32>
  %2 = ascend.sub %x, %1 : tensor<4xf32>
  %3 = ascend.const dense<2.000000e+00> : tensor<f32>
  %4 = ascend.pow %2, %3 : tensor<4xf32>
  %5 = ascend.const dense<-1> : tensor<1xi64>
  %6 = ascend.reduce_mean %4, %5 {keep_dims = true} : tensor<1xf32>
  %7 = ascend.const dense<1.000000e-05> : tensor<f32>
  %8 = ascend.add %6, %7 : tensor<1xf32>
  %9 = ascend.sqrt %8 : tensor<1xf32>
  %10 = ascend.real_div %2, %9 : tensor<4xf32>
  %11 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf32>
  %12 = ascend.mul %10, %11 : tensor<4xf32>
  %13 = ascend.const dense<[2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<4xf32>
  %14 = ascend.add %12, %13 : tensor<4xf32>
  func.return %14 : tensor<4xf32>
}

// -----

// CHECK-LABEL: @scale_for_each_row_stays(
// CHECK-NEXT: %0 = ascend.const dense<1.000000e+00> : tensor<4xf32>
// CHECK-NEXT: %1 = ascend.const dense<0.000000e+00> : tensor<4xf32>
// CHECK-NEXT: %2 = ascend.layer_norm %x, %0, %1 {begin_norm_axis = -1, begin_params_axis = -1, epsilon = 1.000000e-05} : tensor<4x4xf32>
// CHECK-NEXT: %3 = ascend.const dense<{{\[}}[1.000000e+00], [2.000000e+00], [3.000000e+00], [4.000000e+00]]> : tensor<4x1xf32>
// CHECK-NEXT: %4 = ascend.mul %2, %3 : tensor<4x4xf32>
// CHECK-NEXT: func.return %4 : tensor<4x4xf32>
func.func @scale_for_each_row_stays(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %0 = ascend.const dense<-1> : tensor<1xi64>
  %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<4x1xf32>
  %2 = ascend.sub %x, %1 : tensor<4x4xf32>
  %3 = ascend.const dense<2.000000e+00> : tensor<f32>
  %4 = ascend.pow %2, %3 : tensor<4x4xf32>
  %5 = ascend.const dense<-1> : tensor<1xi64>
  %6 = ascend.reduce_mean %4, %5 {keep_dims = true} : tensor<4x1xf32>
  %7 = ascend.const dense<1.000000e-05> : tensor<f32>
  %8 = ascend.add %6, %7 : tensor<4x1xf32>
  %9 = ascend.sqrt %8 : tensor<4x1xf32>
  %10 = ascend.real_div %2, %9 : tensor<4x4xf32>
  %11 = ascend.const dense<[[1.000000e+00], [2.000000e+00], [3.000000e+00], [4.000000e+00]]> : tensor<4x1xf32>
  %12 = ascend.mul %10, %11 : tensor<4x4xf32>
  func.return %12 : tensor<4x4xf32>
}

// -----

// CHECK-LABEL: @fourth_power(
// CHECK-NEXT: %0 = ascend.const dense<-1> : tensor<1xi64>
// CHECK-NEXT: %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<?x1xf32>
// CHECK-NEXT: %2 = ascend.sub %x, %1 : tensor<?x4xf32>
// CHECK-NEXT: %3 = ascend.const dense<4.000000e+00> : tensor<f32>
// CHECK-NEXT: %4 = ascend.pow %2, %3 : tensor<?x4xf32>
// CHECK-NEXT: %5 = ascend.const dense<-1> : tensor<1xi64>
// CHECK-NEXT: %6 = ascend.reduce_mean %4, %5 {keep_dims = true} : tensor<?x1xf32>
// CHECK-NEXT: %7 = ascend.const dense<1.000000e-05> : tensor<f32>
// CHECK-NEXT: %8 = ascend.add %6, %7 : tensor<?x1xf32>
// CHECK-NEXT: %9 = ascend.sqrt %8 : tensor<?x1xf32>
// CHECK-NEXT: %10 = ascend.real_div %2, %9 : tensor<?x4xf32>
// CHECK-NEXT: %11 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf32>
// CHECK-NEXT: %12 = ascend.mul %10, %11 : tensor<?x4xf32>
// CHECK-NEXT: %13 = ascend.const dense<[2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<4xf32>
// CHECK-NEXT: %14 = ascend.add %12, %13 : tensor<?x4xf32>
// CHECK-NEXT: func.return %14 : tensor<?x4xf32>
// WHY: LayerNormFusionPass declined: an exponent is 4, not 2
func.func @fourth_power(%x: tensor<?x4xf32> {ascend.dims = ["b", ""]}) -> tensor<?x4xf32> {
  %0 = ascend.const dense<-1> : tensor<1xi64>
  %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<?x1xf32>
  %2 = ascend.sub %x, %1 : tensor<?x4xf32>
  %3 = ascend.const dense<4.000000e+00> : tensor<f32>
  %4 = ascend.pow %2, %3 : tensor<?x4xf32>
  %5 = ascend.const dense<-1> : tensor<1xi64>
  %6 = ascend.reduce_mean %4, %5 {keep_dims = true} : tensor<?x1xf32>
  %7 = ascend.const dense<1.000000e-05> : tensor<f32>
  %8 = ascend.add %6, %7 : tensor<?x1xf32>
  %9 = ascend.sqrt %8 : tensor<?x1xf32>
  %10 = ascend.real_div %2, %9 : tensor<?x4xf32>
  %11 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf32>
  %12 = ascend.mul %10, %11 : tensor<?x4xf32>
  %13 = ascend.const dense<[2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<4xf32>
  %14 = ascend.add %12, %13 : tensor<?x4xf32>
  func.return %14 : tensor<?x4xf32>
}

// -----

// CHECK-LABEL: @first_axis(
// CHECK-NEXT: %0 = ascend.const dense<0> : tensor<1xi64>
// CHECK-NEXT: %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<1x4xf32>
// CHECK-NEXT: %2 = ascend.sub %x, %1 : tensor<4x4xf32>
// CHECK-NEXT: %3 = ascend.const dense<2.000000e+00> : tensor<f32>
// CHECK-NEXT: %4 = ascend.pow %2, %3 : tensor<4x4xf32>
// CHECK-NEXT: %5 = ascend.const dense<0> : tensor<1xi64>
// CHECK-NEXT: %6 = ascend.reduce_mean %4, %5 {keep_dims = true} : tensor<1x4xf32>
// CHECK-NEXT: %7 = ascend.const dense<1.000000e-05> : tensor<f32>
// CHECK-NEXT: %8 = ascend.add %6, %7 : tensor<1x4xf32>
// CHECK-NEXT: %9 = ascend.sqrt %8 : tensor<1x4xf32>
// CHECK-NEXT: %10 = ascend.real_div %2, %9 : tensor<4x4xf32>
// CHECK-NEXT: %11 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf32>
// CHECK-NEXT: %12 = ascend.mul %10, %11 : tensor<4x4xf32>
// CHECK-NEXT: %13 = ascend.const dense<[2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<4xf32>
// CHECK-NEXT: %14 = ascend.add %12, %13 : tensor<4x4xf32>
// CHECK-NEXT: func.return %14 : tensor<4x4xf32>
// WHY: LayerNormFusionPass declined: the means are not over the last axes
func.func @first_axis(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %0 = ascend.const dense<0> : tensor<1xi64>
  %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<1x4xf32>
  %2 = ascend.sub %x, %1 : tensor<4x4xf32>
  %3 = ascend.const dense<2.000000e+00> : tensor<f32>
  %4 = ascend.pow %2, %3 : tensor<4x4xf32>
  %5 = ascend.const dense<0> : tensor<1xi64>
  %6 = ascend.reduce_mean %4, %5 {keep_dims = true} : tensor<1x4xf32>
  %7 = ascend.const dense<1.000000e-05> : tensor<f32>
  %8 = ascend.add %6, %7 : tensor<1x4xf32>
  %9 = ascend.sqrt %8 : tensor<1x4xf32>
  %10 = ascend.real_div %2, %9 : tensor<4x4xf32>
  %11 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf32>
  %12 = ascend.mul %10, %11 : tensor<4x4xf32>
  %13 = ascend.const dense<[2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<4xf32>
  %14 = ascend.add %12, %13 : tensor<4x4xf32>
  func.return %14 : tensor<4x4xf32>
}

// -----

// CHECK-LABEL: @two_different_axes(
// CHECK-NEXT: %0 = ascend.const dense<0> : tensor<1xi64>
// CHECK-NEXT: %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<1x4xf32>
// CHECK-NEXT: %2 = ascend.sub %x, %1 : tensor<4x4xf32>
// CHECK-NEXT: %3 = ascend.const dense<2.000000e+00> : tensor<f32>
// CHECK-NEXT: %4 = ascend.pow %2, %3 : tensor<4x4xf32>
// CHECK-NEXT: %5 = ascend.const dense<-1> : tensor<1xi64>
// CHECK-NEXT: %6 = ascend.reduce_mean %4, %5 {keep_dims = true} : tensor<4x1xf32>
// CHECK-NEXT: %7 = ascend.const dense<1.000000e-05> : tensor<f32>
// CHECK-NEXT: %8 = ascend.add %6, %7 : tensor<4x1xf32>
// CHECK-NEXT: %9 = ascend.sqrt %8 : tensor<4x1xf32>
// CHECK-NEXT: %10 = ascend.real_div %2, %9 : tensor<4x4xf32>
// CHECK-NEXT: %11 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf32>
// CHECK-NEXT: %12 = ascend.mul %10, %11 : tensor<4x4xf32>
// CHECK-NEXT: %13 = ascend.const dense<[2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<4xf32>
// CHECK-NEXT: %14 = ascend.add %12, %13 : tensor<4x4xf32>
// CHECK-NEXT: func.return %14 : tensor<4x4xf32>
// WHY: LayerNormFusionPass declined: the means are over different axes
func.func @two_different_axes(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %0 = ascend.const dense<0> : tensor<1xi64>
  %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<1x4xf32>
  %2 = ascend.sub %x, %1 : tensor<4x4xf32>
  %3 = ascend.const dense<2.000000e+00> : tensor<f32>
  %4 = ascend.pow %2, %3 : tensor<4x4xf32>
  %5 = ascend.const dense<-1> : tensor<1xi64>
  %6 = ascend.reduce_mean %4, %5 {keep_dims = true} : tensor<4x1xf32>
  %7 = ascend.const dense<1.000000e-05> : tensor<f32>
  %8 = ascend.add %6, %7 : tensor<4x1xf32>
  %9 = ascend.sqrt %8 : tensor<4x1xf32>
  %10 = ascend.real_div %2, %9 : tensor<4x4xf32>
  %11 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf32>
  %12 = ascend.mul %10, %11 : tensor<4x4xf32>
  %13 = ascend.const dense<[2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<4xf32>
  %14 = ascend.add %12, %13 : tensor<4x4xf32>
  func.return %14 : tensor<4x4xf32>
}

// -----

// CHECK-LABEL: @means_drop_their_axis(
// CHECK-NEXT: %0 = ascend.const dense<-1> : tensor<1xi64>
// CHECK-NEXT: %1 = ascend.reduce_mean %x, %0 : tensor<4xf32>
// CHECK-NEXT: %2 = ascend.sub %x, %1 : tensor<4x4xf32>
// CHECK-NEXT: %3 = ascend.const dense<2.000000e+00> : tensor<f32>
// CHECK-NEXT: %4 = ascend.pow %2, %3 : tensor<4x4xf32>
// CHECK-NEXT: %5 = ascend.const dense<-1> : tensor<1xi64>
// CHECK-NEXT: %6 = ascend.reduce_mean %4, %5 : tensor<4xf32>
// CHECK-NEXT: %7 = ascend.const dense<1.000000e-05> : tensor<f32>
// CHECK-NEXT: %8 = ascend.add %6, %7 : tensor<4xf32>
// CHECK-NEXT: %9 = ascend.sqrt %8 : tensor<4xf32>
// CHECK-NEXT: %10 = ascend.real_div %2, %9 : tensor<4x4xf32>
// CHECK-NEXT: %11 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf32>
// CHECK-NEXT: %12 = ascend.mul %10, %11 : tensor<4x4xf32>
// CHECK-NEXT: %13 = ascend.const dense<[2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<4xf32>
// CHECK-NEXT: %14 = ascend.add %12, %13 : tensor<4x4xf32>
// CHECK-NEXT: func.return %14 : tensor<4x4xf32>
// WHY: LayerNormFusionPass declined: a mean drops its dimensions
func.func @means_drop_their_axis(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %0 = ascend.const dense<-1> : tensor<1xi64>
  %1 = ascend.reduce_mean %x, %0 : tensor<4xf32>
  %2 = ascend.sub %x, %1 : tensor<4x4xf32>
  %3 = ascend.const dense<2.000000e+00> : tensor<f32>
  %4 = ascend.pow %2, %3 : tensor<4x4xf32>
  %5 = ascend.const dense<-1> : tensor<1xi64>
  %6 = ascend.reduce_mean %4, %5 : tensor<4xf32>
  %7 = ascend.const dense<1.000000e-05> : tensor<f32>
  %8 = ascend.add %6, %7 : tensor<4xf32>
  %9 = ascend.sqrt %8 : tensor<4xf32>
  %10 = ascend.real_div %2, %9 : tensor<4x4xf32>
  %11 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf32>
  %12 = ascend.mul %10, %11 : tensor<4x4xf32>
  %13 = ascend.const dense<[2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<4xf32>
  %14 = ascend.add %12, %13 : tensor<4x4xf32>
  func.return %14 : tensor<4x4xf32>
}

// -----

// CHECK-LABEL: @centred_value_is_a_result(
// CHECK-NEXT: %0 = ascend.const dense<-1> : tensor<1xi64>
// CHECK-NEXT: %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<?x1xf32>
// CHECK-NEXT: %2 = ascend.sub %x, %1 : tensor<?x4xf32>
// CHECK-NEXT: %3 = ascend.const dense<2.000000e+00> : tensor<f32>
// CHECK-NEXT: %4 = ascend.pow %2, %3 : tensor<?x4xf32>
// CHECK-NEXT: %5 = ascend.const dense<-1> : tensor<1xi64>
// CHECK-NEXT: %6 = ascend.reduce_mean %4, %5 {keep_dims = true} : tensor<?x1xf32>
// CHECK-NEXT: %7 = ascend.const dense<1.000000e-05> : tensor<f32>
// CHECK-NEXT: %8 = ascend.add %6, %7 : tensor<?x1xf32>
// CHECK-NEXT: %9 = ascend.sqrt %8 : tensor<?x1xf32>
// CHECK-NEXT: %10 = ascend.real_div %2, %9 : tensor<?x4xf32>
// CHECK-NEXT: %11 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf32>
// CHECK-NEXT: %12 = ascend.mul %10, %11 : tensor<?x4xf32>
// CHECK-NEXT: %13 = ascend.const dense<[2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<4xf32>
// CHECK-NEXT: %14 = ascend.add %12, %13 : tensor<?x4xf32>
// CHECK-NEXT: func.return %2, %14 : tensor<?x4xf32>, tensor<?x4xf32>
// WHY: LayerNormFusionPass declined: the result of the inner ascend.sub is also used elsewhere
func.func @centred_value_is_a_result(%x: tensor<?x4xf32> {ascend.dims = ["b", ""]}) -> (tensor<?x4xf32>, tensor<?x4xf32>) {
  %0 = ascend.const dense<-1> : tensor<1xi64>
  %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<?x1xf32>
  %2 = ascend.sub %x, %1 : tensor<?x4xf32>
  %3 = ascend.const dense<2.000000e+00> : tensor<f32>
  %4 = ascend.pow %2, %3 : tensor<?x4xf32>
  %5 = ascend.const dense<-1> : tensor<1xi64>
  %6 = ascend.reduce_mean %4, %5 {keep_dims = true} : tensor<?x1xf32>
  %7 = ascend.const dense<1.000000e-05> : tensor<f32>
  %8 = ascend.add %6, %7 : tensor<?x1xf32>
  %9 = ascend.sqrt %8 : tensor<?x1xf32>
  %10 = ascend.real_div %2, %9 : tensor<?x4xf32>
  %11 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf32>
  %12 = ascend.mul %10, %11 : tensor<?x4xf32>
  %13 = ascend.const dense<[2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<4xf32>
  %14 = ascend.add %12, %13 : tensor<?x4xf32>
  func.return %2, %14 : tensor<?x4xf32>, tensor<?x4xf32>
}

// -----

// CHECK-LABEL: @narrow_statistics(
// CHECK-NEXT: %0 = ascend.const dense<-1> : tensor<1xi64>
// CHECK-NEXT: %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<?x1xf32>
// CHECK-NEXT: %2 = ascend.sub %x, %1 : tensor<?x4xf32>
// CHECK-NEXT: %3 = ascend.cast %2 : tensor<?x4xf16>
// CHECK-NEXT: %4 = ascend.const dense<2.000000e+00> : tensor<f16>
// CHECK-NEXT: %5 = ascend.pow %3, %4 : tensor<?x4xf16>
// CHECK-NEXT: %6 = ascend.const dense<-1> : tensor<1xi64>
// CHECK-NEXT: %7 = ascend.reduce_mean %5, %6 {keep_dims = true} : tensor<?x1xf16>
// CHECK-NEXT: %8 = ascend.const dense<1.001360e-05> : tensor<f16>
// CHECK-NEXT: %9 = ascend.add %7, %8 : tensor<?x1xf16>
// CHECK-NEXT: %10 = ascend.sqrt %9 : tensor<?x1xf16>
// CHECK-NEXT: %11 = ascend.real_div %3, %10 : tensor<?x4xf16>
// CHECK-NEXT: %12 = ascend.cast %11 : tensor<?x4xf32>
// CHECK-NEXT: %13 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf32>
// CHECK-NEXT: %14 = ascend.mul %12, %13 : tensor<?x4xf32>
// CHECK-NEXT: %15 = ascend.const dense<[2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<4xf32>
// CHECK-NEXT: %16 = ascend.add %14, %15 : tensor<?x4xf32>
// CHECK-NEXT: func.return %16 : tensor<?x4xf32>
func.func @narrow_statistics(%x: tensor<?x4xf32> {ascend.dims = ["b", ""]}) -> tensor<?x4xf32> {
  %0 = ascend.const dense<-1> : tensor<1xi64>
  %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<?x1xf32>
  %2 = ascend.sub %x, %1 : tensor<?x4xf32>
  %3 = ascend.cast %2 : tensor<?x4xf16>
  %4 = ascend.const dense<2.000000e+00> : tensor<f16>
  %5 = ascend.pow %3, %4 : tensor<?x4xf16>
  %6 = ascend.const dense<-1> : tensor<1xi64>
  %7 = ascend.reduce_mean %5, %6 {keep_dims = true} : tensor<?x1xf16>
  %8 = ascend.const dense<1.001360e-05> : tensor<f16>
  %9 = ascend.add %7, %8 : tensor<?x1xf16>
  %10 = ascend.sqrt %9 : tensor<?x1xf16>
  %11 = ascend.real_div %3, %10 : tensor<?x4xf16>
  %12 = ascend.cast %11 : tensor<?x4xf32>
  %13 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf32>
  %14 = ascend.mul %12, %13 : tensor<?x4xf32>
  %15 = ascend.const dense<[2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<4xf32>
  %16 = ascend.add %14, %15 : tensor<?x4xf32>
  func.return %16 : tensor<?x4xf32>
}

// -----

// CHECK-LABEL: @f64(
// CHECK-NEXT: %0 = ascend.const dense<-1> : tensor<1xi64>
// CHECK-NEXT: %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<?x1xf64>
// CHECK-NEXT: %2 = ascend.sub %x, %1 : tensor<?x4xf64>
// CHECK-NEXT: %3 = ascend.const dense<2.000000e+00> : tensor<f64>
// CHECK-NEXT: %4 = ascend.pow %2, %3 : tensor<?x4xf64>
// CHECK-NEXT: %5 = ascend.const dense<-1> : tensor<1xi64>
// CHECK-NEXT: %6 = ascend.reduce_mean %4, %5 {keep_dims = true} : tensor<?x1xf64>
// CHECK-NEXT: %7 = ascend.const dense<1.000000e-05> : tensor<f64>
// CHECK-NEXT: %8 = ascend.add %6, %7 : tensor<?x1xf64>
// CHECK-NEXT: %9 = ascend.sqrt %8 : tensor<?x1xf64>
// CHECK-NEXT: %10 = ascend.real_div %2, %9 : tensor<?x4xf64>
// CHECK-NEXT: func.return %10 : tensor<?x4xf64>
// WHY: LayerNormFusionPass declined: the fused op does not take f64
func.func @f64(%x: tensor<?x4xf64> {ascend.dims = ["b", ""]}) -> tensor<?x4xf64> {
  %0 = ascend.const dense<-1> : tensor<1xi64>
  %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<?x1xf64>
  %2 = ascend.sub %x, %1 : tensor<?x4xf64>
  %3 = ascend.const dense<2.000000e+00> : tensor<f64>
  %4 = ascend.pow %2, %3 : tensor<?x4xf64>
  %5 = ascend.const dense<-1> : tensor<1xi64>
  %6 = ascend.reduce_mean %4, %5 {keep_dims = true} : tensor<?x1xf64>
  %7 = ascend.const dense<1.000000e-05> : tensor<f64>
  %8 = ascend.add %6, %7 : tensor<?x1xf64>
  %9 = ascend.sqrt %8 : tensor<?x1xf64>
  %10 = ascend.real_div %2, %9 : tensor<?x4xf64>
  func.return %10 : tensor<?x4xf64>
}

// -----

// CHECK-LABEL: @keras_3(
// CHECK-NEXT: %y = ascend.layer_norm %x, %g, %b {begin_norm_axis = -1, begin_params_axis = -1, epsilon = 1.000000e-05} : tensor<2x4xf32>
// CHECK-NEXT: func.return %y : tensor<2x4xf32>
func.func @keras_3(%x: tensor<2x4xf32>, %g: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<2x4xf32> {
  %axes = ascend.const dense<[-1]> : tensor<1xi64>
  %eps = ascend.const dense<1.0e-05> : tensor<f32>
  %mean = ascend.reduce_mean %x, %axes {keep_dims = true} : tensor<2x1xf32>
  %centred = ascend.sub %x, %mean : tensor<2x4xf32>
  %square = ascend.mul %centred, %centred : tensor<2x4xf32>
  %variance = ascend.reduce_mean %square, %axes {keep_dims = true} : tensor<2x1xf32>
  %padded = ascend.add %variance, %eps : tensor<2x1xf32>
  %inverse = ascend.rsqrt %padded : tensor<2x1xf32>
  %k = ascend.mul %inverse, %g : tensor<2x4xf32>
  %a = ascend.mul %x, %k : tensor<2x4xf32>
  %minus = ascend.neg %mean : tensor<2x1xf32>
  %c = ascend.mul %minus, %k : tensor<2x4xf32>
  %shift = ascend.add %c, %b : tensor<2x4xf32>
  %y = ascend.add %a, %shift : tensor<2x4xf32>
  func.return %y : tensor<2x4xf32>
}

// -----

// CHECK-LABEL: @tensorflow_without_parameters(
// CHECK-NEXT: %0 = ascend.const dense<1.000000e+00> : tensor<4xf32>
// CHECK-NEXT: %1 = ascend.const dense<0.000000e+00> : tensor<4xf32>
// CHECK-NEXT: %y = ascend.layer_norm %x, %0, %1 {begin_norm_axis = -1, begin_params_axis = -1, epsilon = 1.000000e-05} : tensor<2x4xf32>
// CHECK-NEXT: func.return %y : tensor<2x4xf32>
func.func @tensorflow_without_parameters(%x: tensor<2x4xf32>, %g: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<2x4xf32> {
  %axes = ascend.const dense<[-1]> : tensor<1xi64>
  %eps = ascend.const dense<1.0e-05> : tensor<f32>
  %mean = ascend.reduce_mean %x, %axes {keep_dims = true} : tensor<2x1xf32>
  %centred = ascend.sub %x, %mean : tensor<2x4xf32>
  %square = ascend.mul %centred, %centred : tensor<2x4xf32>
  %variance = ascend.reduce_mean %square, %axes {keep_dims = true} : tensor<2x1xf32>
  %padded = ascend.add %variance, %eps : tensor<2x1xf32>
  %inverse = ascend.rsqrt %padded : tensor<2x1xf32>
  %a = ascend.mul %x, %inverse : tensor<2x4xf32>
  %minus = ascend.neg %mean : tensor<2x1xf32>
  %c = ascend.mul %minus, %inverse : tensor<2x1xf32>
  %y = ascend.add %a, %c : tensor<2x4xf32>
  func.return %y : tensor<2x4xf32>
}

// -----

// CHECK-LABEL: @mean_added(
// CHECK-NEXT: %axes = ascend.const dense<-1> : tensor<1xi64>
// CHECK-NEXT: %eps = ascend.const dense<1.000000e-05> : tensor<f32>
// CHECK-NEXT: %mean = ascend.reduce_mean %x, %axes {keep_dims = true} : tensor<2x1xf32>
// CHECK-NEXT: %centred = ascend.sub %x, %mean : tensor<2x4xf32>
// CHECK-NEXT: %square = ascend.mul %centred, %centred : tensor<2x4xf32>
// CHECK-NEXT: %variance = ascend.reduce_mean %square, %axes {keep_dims = true} : tensor<2x1xf32>
// CHECK-NEXT: %padded = ascend.add %variance, %eps : tensor<2x1xf32>
// CHECK-NEXT: %inverse = ascend.rsqrt %padded : tensor<2x1xf32>
// CHECK-NEXT: %a = ascend.mul %x, %inverse : tensor<2x4xf32>
// CHECK-NEXT: %c = ascend.mul %mean, %inverse : tensor<2x1xf32>
// CHECK-NEXT: %y = ascend.add %a, %c : tensor<2x4xf32>
// CHECK-NEXT: func.return %y : tensor<2x4xf32>
// WHY: LayerNormFusionPass declined: a factor is 1, not -1
func.func @mean_added(%x: tensor<2x4xf32>, %g: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<2x4xf32> {
  %axes = ascend.const dense<[-1]> : tensor<1xi64>
  %eps = ascend.const dense<1.0e-05> : tensor<f32>
  %mean = ascend.reduce_mean %x, %axes {keep_dims = true} : tensor<2x1xf32>
  %centred = ascend.sub %x, %mean : tensor<2x4xf32>
  %square = ascend.mul %centred, %centred : tensor<2x4xf32>
  %variance = ascend.reduce_mean %square, %axes {keep_dims = true} : tensor<2x1xf32>
  %padded = ascend.add %variance, %eps : tensor<2x1xf32>
  %inverse = ascend.rsqrt %padded : tensor<2x1xf32>
  %a = ascend.mul %x, %inverse : tensor<2x4xf32>
  %c = ascend.mul %mean, %inverse : tensor<2x1xf32>
  %y = ascend.add %a, %c : tensor<2x4xf32>
  func.return %y : tensor<2x4xf32>
}

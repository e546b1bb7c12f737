// RMS norm, on the targets that have its kernel.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=RmsNormFusionPass
// RUN: %{fuse} --fusion-pipeline=310b 2> %t | filecheck %s --check-prefixes=CHECK,ON-310B
// RUN: %{fuse} --fusion-pipeline=310p 2> %t | filecheck %s --check-prefixes=CHECK,NOT-310B
// RUN: filecheck %s --check-prefixes=WHY-310P-910-910B-A3-950 < %t
// RUN: %{fuse} --fusion-pipeline=910 2> %t | filecheck %s --check-prefixes=CHECK,NOT-310B
// RUN: filecheck %s --check-prefixes=WHY-310P-910-910B-A3-950 < %t
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s --check-prefixes=CHECK,NOT-310B
// RUN: filecheck %s --check-prefixes=WHY-310P-910-910B-A3-950 < %t
// RUN: %{fuse} --fusion-pipeline=A3 2> %t | filecheck %s --check-prefixes=CHECK,NOT-310B
// RUN: filecheck %s --check-prefixes=WHY-310P-910-910B-A3-950 < %t
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s --check-prefixes=CHECK,NOT-310B
// RUN: filecheck %s --check-prefixes=WHY-310P-910-910B-A3-950 < %t

// CHECK-LABEL: @div(
// ON-310B-NEXT: %0 = ascend.const dense<2.000000e+00> : tensor<f32>
// ON-310B-NEXT: %1 = ascend.pow %x, %0 : tensor<?x4xf32>
// ON-310B-NEXT: %2 = ascend.const dense<-1> : tensor<1xi64>
// ON-310B-NEXT: %3 = ascend.reduce_mean %1, %2 {keep_dims = true} : tensor<?x1xf32>
// ON-310B-NEXT: %4 = ascend.const dense<1.000000e-05> : tensor<f32>
// ON-310B-NEXT: %5 = ascend.add %3, %4 : tensor<?x1xf32>
// ON-310B-NEXT: %6 = ascend.sqrt %5 : tensor<?x1xf32>
// ON-310B-NEXT: %7 = ascend.real_div %x, %6 : tensor<?x4xf32>
// ON-310B-NEXT: %8 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf32>
// ON-310B-NEXT: %9 = ascend.mul %7, %8 : tensor<?x4xf32>
// ON-310B-NEXT: func.return %9 : tensor<?x4xf32>
// NOT-310B-NEXT: %0 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf32>
// NOT-310B-NEXT: %1 = ascend.rms_norm %x, %0 {epsilon = 1.000000e-05} : tensor<?x4xf32>
// NOT-310B-NEXT: func.return %1 : tensor<?x4xf32>
func.func @div(%x: tensor<?x4xf32> {ascend.dims = ["b", ""]}) -> tensor<?x4xf32> {
  %0 = ascend.const dense<2.000000e+00> : tensor<f32>
  %1 = ascend.pow %x, %0 : tensor<?x4xf32>
  %2 = ascend.const dense<-1> : tensor<1xi64>
  %3 = ascend.reduce_mean %1, %2 {keep_dims = true} : tensor<?x1xf32>
  %4 = ascend.const dense<1.000000e-05> : tensor<f32>
  %5 = ascend.add %3, %4 : tensor<?x1xf32>
  %6 = ascend.sqrt %5 : tensor<?x1xf32>
  %7 = ascend.real_div %x, %6 : tensor<?x4xf32>
  %8 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf32>
  %9 = ascend.mul %7, %8 : tensor<?x4xf32>
  func.return %9 : tensor<?x4xf32>
}

// -----

// CHECK-LABEL: @llama_in_f16(
// ON-310B-NEXT: %0 = ascend.cast %x : tensor<?x4xf32>
// ON-310B-NEXT: %1 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf16>
// ON-310B-NEXT: %2 = ascend.const dense<2.000000e+00> : tensor<f32>
// ON-310B-NEXT: %3 = ascend.pow %0, %2 : tensor<?x4xf32>
// ON-310B-NEXT: %4 = ascend.const dense<-1> : tensor<1xi64>
// ON-310B-NEXT: %5 = ascend.reduce_mean %3, %4 {keep_dims = true} : tensor<?x1xf32>
// ON-310B-NEXT: %6 = ascend.const dense<1.000000e-06> : tensor<f32>
// ON-310B-NEXT: %7 = ascend.add %5, %6 : tensor<?x1xf32>
// ON-310B-NEXT: %8 = ascend.sqrt %7 : tensor<?x1xf32>
// ON-310B-NEXT: %9 = ascend.const dense<1.000000e+00> : tensor<f32>
// ON-310B-NEXT: %10 = ascend.real_div %9, %8 : tensor<?x1xf32>
// ON-310B-NEXT: %11 = ascend.mul %0, %10 : tensor<?x4xf32>
// ON-310B-NEXT: %12 = ascend.cast %11 : tensor<?x4xf16>
// ON-310B-NEXT: %13 = ascend.mul %1, %12 : tensor<?x4xf16>
// ON-310B-NEXT: func.return %13 : tensor<?x4xf16>
// NOT-310B-NEXT: %0 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf16>
// NOT-310B-NEXT: %1 = ascend.rms_norm %x, %0 : tensor<?x4xf16>
// NOT-310B-NEXT: func.return %1 : tensor<?x4xf16>
func.func @llama_in_f16(%x: tensor<?x4xf16> {ascend.dims = ["b", ""]}) -> tensor<?x4xf16> {
  %0 = ascend.cast %x : tensor<?x4xf32>
  %1 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf16>
  %2 = ascend.const dense<2.000000e+00> : tensor<f32>
  %3 = ascend.pow %0, %2 : tensor<?x4xf32>
  %4 = ascend.const dense<-1> : tensor<1xi64>
  %5 = ascend.reduce_mean %3, %4 {keep_dims = true} : tensor<?x1xf32>
  %6 = ascend.const dense<1.000000e-06> : tensor<f32>
  %7 = ascend.add %5, %6 : tensor<?x1xf32>
  %8 = ascend.sqrt %7 : tensor<?x1xf32>
  %9 = ascend.const dense<1.000000e+00> : tensor<f32>
  %10 = ascend.real_div %9, %8 : tensor<?x1xf32>
  %11 = ascend.mul %0, %10 : tensor<?x4xf32>
  %12 = ascend.cast %11 : tensor<?x4xf16>
  %13 = ascend.mul %1, %12 : tensor<?x4xf16>
  func.return %13 : tensor<?x4xf16>
}

// -----

// CHECK-LABEL: @scale_widens(
// ON-310B-NEXT: %0 = ascend.const dense<2.000000e+00> : tensor<f32>
// ON-310B-NEXT: %1 = ascend.pow %x, %0 : tensor<3x1xf32>
// ON-310B-NEXT: %2 = ascend.const dense<-1> : tensor<1xi64>
// ON-310B-NEXT: %3 = ascend.reduce_mean %1, %2 {keep_dims = true} : tensor<3x1xf32>
// ON-310B-NEXT: %4 = ascend.const dense<1.000000e-05> : tensor<f32>
// ON-310B-NEXT: %5 = ascend.add %3, %4 : tensor<3x1xf32>
// ON-310B-NEXT: %6 = ascend.sqrt %5 : tensor<3x1xf32>
// ON-310B-NEXT: %7 = ascend.real_div %x, %6 : tensor<3x1xf32>
// ON-310B-NEXT: %8 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf32>
// ON-310B-NEXT: %9 = ascend.mul %7, %8 : tensor<3x4xf32>
// ON-310B-NEXT: func.return %9 : tensor<3x4xf32>
// NOT-310B-NEXT: %0 = ascend.const dense<1.000000e+00> : tensor<1xf32>
// NOT-310B-NEXT: %1 = ascend.rms_norm %x, %0 {epsilon = 1.000000e-05} : tensor<3x1xf32>
// NOT-310B-NEXT: %2 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf32>
// NOT-310B-NEXT: %3 = ascend.mul %1, %2 : tensor<3x4xf32>
// NOT-310B-NEXT: func.return %3 : tensor<3x4xf32>
func.func @scale_widens(%x: tensor<3x1xf32>) -> tensor<3x4xf32> {
  %0 = ascend.const dense<2.000000e+00> : tensor<f32>
  %1 = ascend.pow %x, %0 : tensor<3x1xf32>
  %2 = ascend.const dense<-1> : tensor<1xi64>
  %3 = ascend.reduce_mean %1, %2 {keep_dims = true} : tensor<3x1xf32>
  %4 = ascend.const dense<1.000000e-05> : tensor<f32>
  %5 = ascend.add %3, %4 : tensor<3x1xf32>
  %6 = ascend.sqrt %5 : tensor<3x1xf32>
  %7 = ascend.real_div %x, %6 : tensor<3x1xf32>
  %8 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf32>
  %9 = ascend.mul %7, %8 : tensor<3x4xf32>
  func.return %9 : tensor<3x4xf32>
}

// -----

// CHECK-LABEL: @fourth_power(
// ON-310B-NEXT: %0 = ascend.const dense<4.000000e+00> : tensor<f32>
// ON-310B-NEXT: %1 = ascend.pow %x, %0 : tensor<?x4xf32>
// ON-310B-NEXT: %2 = ascend.const dense<-1> : tensor<1xi64>
// ON-310B-NEXT: %3 = ascend.reduce_mean %1, %2 {keep_dims = true} : tensor<?x1xf32>
// ON-310B-NEXT: %4 = ascend.const dense<1.000000e-05> : tensor<f32>
// ON-310B-NEXT: %5 = ascend.add %3, %4 : tensor<?x1xf32>
// ON-310B-NEXT: %6 = ascend.sqrt %5 : tensor<?x1xf32>
// ON-310B-NEXT: %7 = ascend.real_div %x, %6 : tensor<?x4xf32>
// ON-310B-NEXT: %8 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf32>
// ON-310B-NEXT: %9 = ascend.mul %7, %8 : tensor<?x4xf32>
// ON-310B-NEXT: func.return %9 : tensor<?x4xf32>
// NOT-310B-NEXT: %0 = ascend.const dense<4.000000e+00> : tensor<f32>
// NOT-310B-NEXT: %1 = ascend.pow %x, %0 : tensor<?x4xf32>
// NOT-310B-NEXT: %2 = ascend.const dense<-1> : tensor<1xi64>
// NOT-310B-NEXT: %3 = ascend.reduce_mean %1, %2 {keep_dims = true} : tensor<?x1xf32>
// NOT-310B-NEXT: %4 = ascend.const dense<1.000000e-05> : tensor<f32>
// NOT-310B-NEXT: %5 = ascend.add %3, %4 : tensor<?x1xf32>
// NOT-310B-NEXT: %6 = ascend.sqrt %5 : tensor<?x1xf32>
// NOT-310B-NEXT: %7 = ascend.real_div %x, %6 : tensor<?x4xf32>
// NOT-310B-NEXT: %8 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf32>
// NOT-310B-NEXT: %9 = ascend.mul %7, %8 : tensor<?x4xf32>
// NOT-310B-NEXT: func.return %9 : tensor<?x4xf32>
// WHY-310P-910-910B-A3-950: RmsNormFusionPass declined: an exponent is 4, not 2
func.func @fourth_power(%x: tensor<?x4xf32> {ascend.dims = ["b", ""]}) -> tensor<?x4xf32> {
  %0 = ascend.const dense<4.000000e+00> : tensor<f32>
  %1 = ascend.pow %x, %0 : tensor<?x4xf32>
  %2 = ascend.const dense<-1> : tensor<1xi64>
  %3 = ascend.reduce_mean %1, %2 {keep_dims = true} : tensor<?x1xf32>
  %4 = ascend.const dense<1.000000e-05> : tensor<f32>
  %5 = ascend.add %3, %4 : tensor<?x1xf32>
  %6 = ascend.sqrt %5 : tensor<?x1xf32>
  %7 = ascend.real_div %x, %6 : tensor<?x4xf32>
  %8 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf32>
  %9 = ascend.mul %7, %8 : tensor<?x4xf32>
  func.return %9 : tensor<?x4xf32>
}

// -----

// CHECK-LABEL: @first_axis(
// ON-310B-NEXT: %0 = ascend.const dense<2.000000e+00> : tensor<f32>
// ON-310B-NEXT: %1 = ascend.pow %x, %0 : tensor<4x4xf32>
// ON-310B-NEXT: %2 = ascend.const dense<0> : tensor<1xi64>
// ON-310B-NEXT: %3 = ascend.reduce_mean %1, %2 {keep_dims = true} : tensor<1x4xf32>
// ON-310B-NEXT: %4 = ascend.const dense<1.000000e-05> : tensor<f32>
// ON-310B-NEXT: %5 = ascend.add %3, %4 : tensor<1x4xf32>
// ON-310B-NEXT: %6 = ascend.sqrt %5 : tensor<1x4xf32>
// ON-310B-NEXT: %7 = ascend.real_div %x, %6 : tensor<4x4xf32>
// ON-310B-NEXT: %8 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf32>
// ON-310B-NEXT: %9 = ascend.mul %7, %8 : tensor<4x4xf32>
// ON-310B-NEXT: func.return %9 : tensor<4x4xf32>
// NOT-310B-NEXT: %0 = ascend.const dense<2.000000e+00> : tensor<f32>
// NOT-310B-NEXT: %1 = ascend.pow %x, %0 : tensor<4x4xf32>
// NOT-310B-NEXT: %2 = ascend.const dense<0> : tensor<1xi64>
// NOT-310B-NEXT: %3 = ascend.reduce_mean %1, %2 {keep_dims = true} : tensor<1x4xf32>
// NOT-310B-NEXT: %4 = ascend.const dense<1.000000e-05> : tensor<f32>
// NOT-310B-NEXT: %5 = ascend.add %3, %4 : tensor<1x4xf32>
// NOT-310B-NEXT: %6 = ascend.sqrt %5 : tensor<1x4xf32>
// NOT-310B-NEXT: %7 = ascend.real_div %x, %6 : tensor<4x4xf32>
// NOT-310B-NEXT: %8 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf32>
// NOT-310B-NEXT: %9 = ascend.mul %7, %8 : tensor<4x4xf32>
// NOT-310B-NEXT: func.return %9 : tensor<4x4xf32>
// WHY-310P-910-910B-A3-950: RmsNormFusionPass declined: the means are not over the last axes
func.func @first_axis(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %0 = ascend.const dense<2.000000e+00> : tensor<f32>
  %1 = ascend.pow %x, %0 : tensor<4x4xf32>
  %2 = ascend.const dense<0> : tensor<1xi64>
  %3 = ascend.reduce_mean %1, %2 {keep_dims = true} : tensor<1x4xf32>
  %4 = ascend.const dense<1.000000e-05> : tensor<f32>
  %5 = ascend.add %3, %4 : tensor<1x4xf32>
  %6 = ascend.sqrt %5 : tensor<1x4xf32>
  %7 = ascend.real_div %x, %6 : tensor<4x4xf32>
  %8 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<4xf32>
  %9 = ascend.mul %7, %8 : tensor<4x4xf32>
  func.return %9 : tensor<4x4xf32>
}

// -----

// CHECK-LABEL: @mean_square_is_a_result(
// ON-310B-NEXT: %0 = ascend.mul %x, %x : tensor<?x4xf32>
// ON-310B-NEXT: %1 = ascend.const dense<1> : tensor<1xi64>
// ON-310B-NEXT: %2 = ascend.reduce_mean %0, %1 {keep_dims = true} : tensor<?x1xf32>
// ON-310B-NEXT: %3 = ascend.const dense<1.000000e-06> : tensor<f32>
// ON-310B-NEXT: %4 = ascend.add %2, %3 : tensor<?x1xf32>
// ON-310B-NEXT: %5 = ascend.sqrt %4 : tensor<?x1xf32>
// ON-310B-NEXT: %6 = ascend.real_div %x, %5 : tensor<?x4xf32>
// ON-310B-NEXT: func.return %2, %6 : tensor<?x1xf32>, tensor<?x4xf32>
// NOT-310B-NEXT: %0 = ascend.mul %x, %x : tensor<?x4xf32>
// NOT-310B-NEXT: %1 = ascend.const dense<1> : tensor<1xi64>
// NOT-310B-NEXT: %2 = ascend.reduce_mean %0, %1 {keep_dims = true} : tensor<?x1xf32>
// NOT-310B-NEXT: %3 = ascend.const dense<1.000000e-06> : tensor<f32>
// NOT-310B-NEXT: %4 = ascend.add %2, %3 : tensor<?x1xf32>
// NOT-310B-NEXT: %5 = ascend.sqrt %4 : tensor<?x1xf32>
// NOT-310B-NEXT: %6 = ascend.real_div %x, %5 : tensor<?x4xf32>
// NOT-310B-NEXT: func.return %2, %6 : tensor<?x1xf32>, tensor<?x4xf32>
// WHY-310P-910-910B-A3-950: RmsNormFusionPass declined: the result of the inner ascend.reduce_mean is also used elsewhere
func.func @mean_square_is_a_result(%x: tensor<?x4xf32> {ascend.dims = ["b", ""]}) -> (tensor<?x1xf32>, tensor<?x4xf32>) {
  %0 = ascend.mul %x, %x : tensor<?x4xf32>
  %1 = ascend.const dense<1> : tensor<1xi64>
  %2 = ascend.reduce_mean %0, %1 {keep_dims = true} : tensor<?x1xf32>
  %3 = ascend.const dense<1.000000e-06> : tensor<f32>
  %4 = ascend.add %2, %3 : tensor<?x1xf32>
  %5 = ascend.sqrt %4 : tensor<?x1xf32>
  %6 = ascend.real_div %x, %5 : tensor<?x4xf32>
  func.return %2, %6 : tensor<?x1xf32>, tensor<?x4xf32>
}

// -----

// CHECK-LABEL: @half_of_a_layer_norm(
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
// CHECK-NEXT: func.return %10 : tensor<?x4xf32>
func.func @half_of_a_layer_norm(%x: tensor<?x4xf32> {ascend.dims = ["b", ""]}) -> tensor<?x4xf32> {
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
  func.return %10 : tensor<?x4xf32>
}

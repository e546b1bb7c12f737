// On 950, convolution and matmul take that target's own ops.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=Conv2dToConv2dV2FusionPass,MatMulToMatmulV3FusionPass
// RUN: %{fuse} --fusion-pipeline=310b 2> %t | filecheck %s --check-prefixes=CHECK,NOT-950
// RUN: %{fuse} --fusion-pipeline=310p 2> %t | filecheck %s --check-prefixes=CHECK,NOT-950
// RUN: %{fuse} --fusion-pipeline=910 2> %t | filecheck %s --check-prefixes=CHECK,NOT-950
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s --check-prefixes=CHECK,NOT-950
// RUN: %{fuse} --fusion-pipeline=A3 2> %t | filecheck %s --check-prefixes=CHECK,NOT-950
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s --check-prefixes=CHECK,ON-950
// RUN: filecheck %s --check-prefixes=WHY-950 < %t

// CHECK-LABEL: @convolution(
// NOT-950-NEXT: %0 = ascend.const dense<{{\[}}[{{\[}}[-1.250000e+00]], {{\[}}[2.500000e-01]]], {{\[\[}}[1.750000e+00]], {{\[}}[-2.500000e-01]]]]> : tensor<2x2x1x1xf32>
// NOT-950-NEXT: %1 = ascend.const dense<[1.000000e+00, -1.000000e+00]> : tensor<2xf32>
// NOT-950-NEXT: %2 = ascend.conv2d %x, %0, %1 {strides = [1, 1, 2, 2]} : tensor<1x2x2x2xf32>
// NOT-950-NEXT: func.return %2 : tensor<1x2x2x2xf32>
// ON-950-NEXT: %0 = ascend.const dense<{{\[}}[{{\[}}[-1.250000e+00]], {{\[}}[2.500000e-01]]], {{\[\[}}[1.750000e+00]], {{\[}}[-2.500000e-01]]]]> : tensor<2x2x1x1xf32>
// ON-950-NEXT: %1 = ascend.const dense<[1.000000e+00, -1.000000e+00]> : tensor<2xf32>
// ON-950-NEXT: %2 = ascend.conv2d_v2 %x, %0, %1 {strides = [1, 1, 2, 2]} : tensor<1x2x2x2xf32>
// ON-950-NEXT: func.return %2 : tensor<1x2x2x2xf32>
func.func @convolution(%x: tensor<1x2x3x3xf32>) -> tensor<1x2x2x2xf32> {
  %0 = ascend.const dense<[[[[-1.250000e+00]], [[2.500000e-01]]], [[[1.750000e+00]], [[-2.500000e-01]]]]> : tensor<2x2x1x1xf32>
  %1 = ascend.const dense<[1.000000e+00, -1.000000e+00]> : tensor<2xf32>
  %2 = ascend.conv2d %x, %0, %1 {strides = [1, 1, 2, 2]} : tensor<1x2x2x2xf32>
  func.return %2 : tensor<1x2x2x2xf32>
}

// -----

// CHECK-LABEL: @products(
// NOT-950-NEXT: %0 = ascend.const dense<{{\[}}[-1.250000e+00, 2.500000e-01], [1.750000e+00, -2.500000e-01], [1.250000e+00, -7.500000e-01]]> : tensor<3x2xf32>
// NOT-950-NEXT: %1 = ascend.mat_mul_v2 %x, %0 {transpose_x1 = true} : tensor<2x2xf32>
// NOT-950-NEXT: %2 = ascend.batch_mat_mul_v2 %1, %z {adj_x2 = true} : tensor<4x2x3xf32>
// NOT-950-NEXT: func.return %2 : tensor<4x2x3xf32>
// ON-950-NEXT: %0 = ascend.const dense<{{\[}}[-1.250000e+00, 2.500000e-01], [1.750000e+00, -2.500000e-01], [1.250000e+00, -7.500000e-01]]> : tensor<3x2xf32>
// ON-950-NEXT: %1 = ascend.mat_mul_v3 %x, %0 {transpose_x1 = true} : tensor<2x2xf32>
// ON-950-NEXT: %2 = ascend.batch_mat_mul_v3 %1, %z {adj_x2 = true} : tensor<4x2x3xf32>
// ON-950-NEXT: func.return %2 : tensor<4x2x3xf32>
func.func @products(%x: tensor<3x2xf32>, %z: tensor<4x3x2xf32>) -> tensor<4x2x3xf32> {
  %0 = ascend.const dense<[[-1.250000e+00, 2.500000e-01], [1.750000e+00, -2.500000e-01], [1.250000e+00, -7.500000e-01]]> : tensor<3x2xf32>
  %1 = ascend.mat_mul_v2 %x, %0 {transpose_x1 = true} : tensor<2x2xf32>
  %2 = ascend.batch_mat_mul_v2 %1, %z {adj_x2 = true} : tensor<4x2x3xf32>
  func.return %2 : tensor<4x2x3xf32>
}

// -----

// CHECK-LABEL: @f64(
// NOT-950-NEXT: %0 = ascend.const dense<{{\[}}[{{\[}}[-1.250000e+00]], {{\[}}[2.500000e-01]]], {{\[\[}}[1.750000e+00]], {{\[}}[-2.500000e-01]]]]> : tensor<2x2x1x1xf64>
// NOT-950-NEXT: %1 = ascend.conv2d %x, %0 : tensor<1x2x3x3xf64>
// NOT-950-NEXT: %2 = ascend.const dense<{{\[}}[-1.250000e+00, 2.500000e-01], [1.750000e+00, -2.500000e-01]]> : tensor<2x2xf64>
// NOT-950-NEXT: %3 = ascend.mat_mul_v2 %z, %2 : tensor<2x2xf64>
// NOT-950-NEXT: func.return %1, %3 : tensor<1x2x3x3xf64>, tensor<2x2xf64>
// ON-950-NEXT: %0 = ascend.const dense<{{\[}}[{{\[}}[-1.250000e+00]], {{\[}}[2.500000e-01]]], {{\[\[}}[1.750000e+00]], {{\[}}[-2.500000e-01]]]]> : tensor<2x2x1x1xf64>
// ON-950-NEXT: %1 = ascend.conv2d %x, %0 : tensor<1x2x3x3xf64>
// ON-950-NEXT: %2 = ascend.const dense<{{\[}}[-1.250000e+00, 2.500000e-01], [1.750000e+00, -2.500000e-01]]> : tensor<2x2xf64>
// ON-950-NEXT: %3 = ascend.mat_mul_v2 %z, %2 : tensor<2x2xf64>
// ON-950-NEXT: func.return %1, %3 : tensor<1x2x3x3xf64>, tensor<2x2xf64>
// WHY-950: Conv2dToConv2dV2FusionPass declined: ascend.conv2d_v2 has no kernel for f64
func.func @f64(%x: tensor<1x2x3x3xf64>, %z: tensor<2x2xf64>) -> (tensor<1x2x3x3xf64>, tensor<2x2xf64>) {
  %0 = ascend.const dense<[[[[-1.250000e+00]], [[2.500000e-01]]], [[[1.750000e+00]], [[-2.500000e-01]]]]> : tensor<2x2x1x1xf64>
  %1 = ascend.conv2d %x, %0 : tensor<1x2x3x3xf64>
  %2 = ascend.const dense<[[-1.250000e+00, 2.500000e-01], [1.750000e+00, -2.500000e-01]]> : tensor<2x2xf64>
  %3 = ascend.mat_mul_v2 %z, %2 : tensor<2x2xf64>
  func.return %1, %3 : tensor<1x2x3x3xf64>, tensor<2x2xf64>
}

// -----

// CHECK-LABEL: @blocked(
// NOT-950-NEXT: %0 = ascend.conv2d %x, %z : tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 2, 4, 5]>>
// NOT-950-NEXT: func.return %0 : tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 2, 4, 5]>>
// ON-950-NEXT: %0 = ascend.conv2d %x, %z : tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 2, 4, 5]>>
// ON-950-NEXT: func.return %0 : tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 2, 4, 5]>>
// WHY-950: Conv2dToConv2dV2FusionPass declined: ascend.conv2d_v2 has no kernel for NC1HWC0
func.func @blocked(%x: tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>, %z: tensor<1x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [2, 3, 1, 1]>>) -> tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 2, 4, 5]>> {
  %0 = ascend.conv2d %x, %z : tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 2, 4, 5]>>
  func.return %0 : tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 2, 4, 5]>>
}

// RUN: ascend-opt %s | filecheck %s
// RUN: ASCEND_ROUNDTRIP
// RUN: xdsl-opt %s | xdsl-opt --print-op-generic | ascend-opt | filecheck %s
// Quantisation.

func.func @f(%x: tensor<1x2x4x4xf32>, %s: tensor<f32>, %z: tensor<i8>, %s2: tensor<2xf32>, %z2: tensor<2xi8>, %q: tensor<1x2x4x4xi8>, %w: tensor<2x2x1x1xi8>, %m: tensor<4x3xi8>, %sums: tensor<1x2x4x4xi32>, %deq: tensor<2xui64>, %bias: tensor<2xi32>) {
  // CHECK: ascend.ascend_quant %x {scale = 2.000000e+00, offset = -3.000000e+00, round_mode = "Floor", sqrt_mode = true} : tensor<1x2x4x4xi8>
  %y0 = ascend.ascend_quant %x {scale = 2.000000e+00, offset = -3.000000e+00, round_mode = "Floor", sqrt_mode = true} : tensor<1x2x4x4xi8>
  // CHECK: ascend.ascend_anti_quant %q {scale = 5.000000e-01, offset = 3.000000e+00} : tensor<1x2x4x4xf16>
  %y1 = ascend.ascend_anti_quant %q {scale = 5.000000e-01, offset = 3.000000e+00} : tensor<1x2x4x4xf16>
  // CHECK: ascend.ascend_dequant %sums, %deq {axis = 1, relu_flag = true} : tensor<1x2x4x4xf32>
  %y2 = ascend.ascend_dequant %sums, %deq {axis = 1, relu_flag = true} : tensor<1x2x4x4xf32>
  // CHECK: ascend.conv2d %q, %w, %bias {zero_point = -3} : tensor<1x2x4x4xi32>
  %y3 = ascend.conv2d %q, %w, %bias {zero_point = -3} : tensor<1x2x4x4xi32>
  // CHECK: ascend.batch_mat_mul_v2 %q, %m {zero_point = 5} : tensor<1x2x4x3xi32>
  %y4 = ascend.batch_mat_mul_v2 %q, %m {zero_point = 5} : tensor<1x2x4x3xi32>
  // CHECK: ascend.quantize_linear %x, %s : tensor<1x2x4x4xui8>
  %y5 = ascend.quantize_linear %x, %s : tensor<1x2x4x4xui8>
  // CHECK: ascend.dequantize_linear %w, %s2, %z2 {axis = 0} : tensor<2x2x1x1xf32>
  %y6 = ascend.dequantize_linear %w, %s2, %z2 {axis = 0} : tensor<2x2x1x1xf32>
  // CHECK: ascend.mat_mul_integer %q, %m, none, %z : tensor<1x2x4x3xi32>
  %y7 = ascend.mat_mul_integer %q, %m, none, %z : tensor<1x2x4x3xi32>
  // CHECK: ascend.conv_integer %q, %w, %z, %z2 {strides = [1, 1, 1, 1], dilations = [1, 1, 1, 1], pads = [0, 0, 0, 0]} : tensor<1x2x4x4xi32>
  %y8 = ascend.conv_integer %q, %w, %z, %z2 {strides = [1, 1, 1, 1], dilations = [1, 1, 1, 1], pads = [0, 0, 0, 0]} : tensor<1x2x4x4xi32>
  // CHECK: ascend.q_linear_mat_mul %q, %s, %z, %m, %s, %z, %s, %z : tensor<1x2x4x3xi8>
  %y9 = ascend.q_linear_mat_mul %q, %s, %z, %m, %s, %z, %s, %z : tensor<1x2x4x3xi8>
  // CHECK: ascend.q_linear_conv %q, %s, %z, %w, %s2, %z2, %s, %z, %bias {strides = [1, 1, 1, 1], dilations = [1, 1, 1, 1], pads = [0, 0, 0, 0]} : tensor<1x2x4x4xi8>
  %y10 = ascend.q_linear_conv %q, %s, %z, %w, %s2, %z2, %s, %z, %bias {strides = [1, 1, 1, 1], dilations = [1, 1, 1, 1], pads = [0, 0, 0, 0]} : tensor<1x2x4x4xi8>
  // CHECK: ascend.dynamic_quantize_linear %x : tensor<1x2x4x4xui8>, tensor<f32>, tensor<ui8>
  %codes, %scale, %zero = ascend.dynamic_quantize_linear %x : tensor<1x2x4x4xui8>, tensor<f32>, tensor<ui8>
  func.return
}

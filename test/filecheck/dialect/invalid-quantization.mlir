// RUN: ascend-opt --split-input-file --verify-diagnostics %s
// The shape rules of the quantisation ops.

func.func @f(%q: tensor<1x2x4x4xi8>) {
  // expected-error @+1 {{x must hold f16 or f32}}
  %y = ascend.ascend_quant %q {scale = 2.0} : tensor<*xi8>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x4xf32>) {
  // expected-error @+1 {{round_mode must be}}
  %y = ascend.ascend_quant %x {scale = 2.0, round_mode = "Hybrid"} : tensor<*xi8>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x4xf32>) {
  // expected-error @+1 {{x must hold i8}}
  %y = ascend.ascend_anti_quant %x {scale = 2.0} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%q: tensor<1x2x4x4xi8>, %deq: tensor<2xui64>) {
  // expected-error @+1 {{x must hold i32}}
  %y = ascend.ascend_dequant %q, %deq : tensor<*xf32>
  func.return
}
// -----
func.func @f(%sums: tensor<1x2x4x4xi32>, %s2: tensor<2xf32>) {
  // expected-error @+1 {{deq_scale must hold f16 or ui64}}
  %y = ascend.ascend_dequant %sums, %s2 : tensor<*xf32>
  func.return
}
// -----
func.func @f(%sums: tensor<1x2x4x4xi32>, %deq: tensor<2xui64>) {
  // expected-error @+1 {{deq_scale does not fit the axis}}
  %y = ascend.ascend_dequant %sums, %deq : tensor<*xf32>
  func.return
}
// -----
func.func @f(%sums: tensor<1x2x4x4xi32>, %deq: tensor<2xui64>) {
  // expected-error @+1 {{out of range}}
  %y = ascend.ascend_dequant %sums, %deq {axis = 4} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x4xf32>) {
  // expected-error @+1 {{only i8 has a zero_point}}
  %y = ascend.conv2d %x, %x {zero_point = 1} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x4xf32>) {
  // expected-error @+1 {{the scale must be a scalar or a list}}
  %y = ascend.quantize_linear %x, %x : tensor<*xi8>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x4xf32>, %z: tensor<i8>) {
  // expected-error @+1 {{the scale must hold floats}}
  %y = ascend.quantize_linear %x, %z : tensor<*xi8>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x4xf32>, %s: tensor<f32>, %z2: tensor<2xi8>) {
  // expected-error @+1 {{the zero point does not fit}}
  %y = ascend.quantize_linear %x, %s, %z2 {axis = 2} : tensor<*xi8>
  func.return
}
// -----
func.func @f(%q: tensor<1x2x4x4xi8>, %s: tensor<f32>) {
  // expected-error @+1 {{operands mix}}
  %y = ascend.quantize_linear %q, %s : tensor<*xi8>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x4xf32>, %s: tensor<f32>) {
  // expected-error @+1 {{integers of 8 or 16 bits}}
  %y = ascend.quantize_linear %x, %s : tensor<*xi32>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x4xf32>, %s: tensor<f32>) {
  // expected-error @+1 {{x must hold i32, or}}
  %y = ascend.dequantize_linear %x, %s : tensor<*xf32>
  func.return
}
// -----
func.func @f(%sums: tensor<1x2x4x4xi32>, %s: tensor<f32>, %z: tensor<i8>) {
  // expected-error @+1 {{operands mix}}
  %y = ascend.dequantize_linear %sums, %s, %z : tensor<*xf32>
  func.return
}
// -----
func.func @f(%q: tensor<1x2x4x4xi8>) {
  // expected-error @+1 {{x must hold f32}}
  %y, %s, %z = ascend.dynamic_quantize_linear %q : tensor<*xui8>, tensor<f32>, tensor<ui8>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x4xf32>, %m: tensor<4x3xi8>) {
  // expected-error @+1 {{must hold i8 or ui8}}
  %y = ascend.mat_mul_integer %x, %m : tensor<*xi32>
  func.return
}
// -----
func.func @f(%q: tensor<1x2x4x4xi8>, %m: tensor<4x3xi8>, %s: tensor<f32>) {
  // expected-error @+1 {{operands mix}}
  %y = ascend.mat_mul_integer %q, %m, %s : tensor<*xi32>
  func.return
}
// -----
func.func @f(%q: tensor<1x2x4x4xi8>, %m: tensor<4x3xi8>, %z2: tensor<2xi8>) {
  // expected-error @+1 {{a zero point does not fit}}
  %y = ascend.mat_mul_integer %q, %m, none, %z2 : tensor<*xi32>
  func.return
}
// -----
func.func @f(%q: tensor<1x2x4x4xi8>, %s2: tensor<2xf32>, %z2: tensor<2xi8>, %m: tensor<4x3xi8>, %s: tensor<f32>, %z: tensor<i8>) {
  // expected-error @+1 {{one scale and one zero point}}
  %y = ascend.q_linear_mat_mul %q, %s2, %z2, %m, %s, %z, %s, %z : tensor<*xi8>
  func.return
}
// -----
func.func @f(%q: tensor<1x2x4x4xi8>, %w: tensor<2x2x1x1xi8>) {
  // expected-error @+1 {{strides needs 3, 4 or 5}}
  %y = ascend.conv_integer %q, %w {strides = [1], dilations = [1], pads = [0]} : tensor<*xi32>
  func.return
}

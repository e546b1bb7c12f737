// On 950, the quantisation around a 1-D convolution moves inside its unsqueeze and squeeze.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=QuantUnsqueezeConv2DFusionPass
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s --check-prefixes=CHECK,ON-910B
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s --check-prefixes=CHECK,ON-950
// RUN: filecheck %s --check-prefixes=WHY-950 < %t

// CHECK-LABEL: @plain(
// ON-910B: ascend.ascend_quant %
// ON-910B: ascend.unsqueeze %
// ON-910B: ascend.conv2d %
// ON-910B: ascend.squeeze %
// ON-910B: ascend.ascend_dequant %
// ON-950: %1 = ascend.unsqueeze %x {axes = [2]} : tensor<1x2x1x5xf16>
// ON-950: %2 = ascend.ascend_quant %1 {scale = 2.000000e+01} : tensor<1x2x1x5xi8>
// ON-950: %3 = ascend.conv2d %2, %w : tensor<1x2x1x4xi32>
// ON-950: %4 = ascend.ascend_dequant %3, %0 {axis = 1} : tensor<1x2x1x4xf16>
// ON-950: %5 = ascend.squeeze %4 {axis = [2]} : tensor<1x2x4xf16>
// ON-950: func.return %5 :
func.func @plain(%x: tensor<1x2x5xf16>, %w: tensor<2x2x1x2xi8>) -> tensor<1x2x4xf16> {
  %0 = ascend.ascend_quant %x {scale = 20.0} : tensor<1x2x5xi8>
  %1 = ascend.unsqueeze %0 {axes = [2]} : tensor<1x2x1x5xi8>
  %2 = ascend.conv2d %1, %w : tensor<1x2x1x4xi32>
  %3 = ascend.squeeze %2 {axis = [2]} : tensor<1x2x4xi32>
  %4 = ascend.const dense<[1031798784, 1040187392]> : tensor<2xui64>
  %5 = ascend.ascend_dequant %3, %4 {axis = 1} : tensor<1x2x4xf16>
  func.return %5 : tensor<1x2x4xf16>
}

// -----

// CHECK-LABEL: @with_relu_and_offset(
// ON-910B: ascend.ascend_quant %
// ON-910B: ascend.unsqueeze %
// ON-910B: ascend.conv2d %
// ON-910B: ascend.squeeze %
// ON-910B: ascend.ascend_dequant %
// ON-910B: ascend.relu %
// ON-950: %1 = ascend.unsqueeze %x {axes = [2]} : tensor<1x2x1x5xf16>
// ON-950: %2 = ascend.ascend_quant %1 {scale = 2.000000e+01, offset = 3.000000e+00} : tensor<1x2x1x5xi8>
// ON-950: %3 = ascend.conv2d %2, %w {zero_point = 3} : tensor<1x2x1x4xi32>
// ON-950: %4 = ascend.ascend_dequant %3, %0 {axis = 1} : tensor<1x2x1x4xf16>
// ON-950: %5 = ascend.relu %4 : tensor<1x2x1x4xf16>
// ON-950: %6 = ascend.squeeze %5 {axis = [2]} : tensor<1x2x4xf16>
// ON-950: func.return %6 :
func.func @with_relu_and_offset(%x: tensor<1x2x5xf16>, %w: tensor<2x2x1x2xi8>) -> tensor<1x2x4xf16> {
  %0 = ascend.ascend_quant %x {scale = 20.0, offset = 3.0} : tensor<1x2x5xi8>
  %1 = ascend.unsqueeze %0 {axes = [2]} : tensor<1x2x1x5xi8>
  %2 = ascend.conv2d %1, %w {zero_point = 3} : tensor<1x2x1x4xi32>
  %3 = ascend.squeeze %2 {axis = [2]} : tensor<1x2x4xi32>
  %4 = ascend.const dense<[1031798784, 1040187392]> : tensor<2xui64>
  %5 = ascend.ascend_dequant %3, %4 {axis = 1} : tensor<1x2x4xf16>
  %6 = ascend.relu %5 : tensor<1x2x4xf16>
  func.return %6 : tensor<1x2x4xf16>
}

// -----

// CHECK-LABEL: @one_scale_and_tanh(
// ON-910B: ascend.ascend_quant %
// ON-910B: ascend.unsqueeze %
// ON-910B: ascend.conv2d %
// ON-910B: ascend.squeeze %
// ON-910B: ascend.ascend_dequant %
// ON-910B: ascend.tanh %
// ON-950: %1 = ascend.unsqueeze %x {axes = [2]} : tensor<1x2x1x5xf16>
// ON-950: %2 = ascend.ascend_quant %1 {scale = 2.000000e+01} : tensor<1x2x1x5xi8>
// ON-950: %3 = ascend.conv2d %2, %w : tensor<1x2x1x4xi32>
// ON-950: %4 = ascend.ascend_dequant %3, %0 {axis = 3} : tensor<1x2x1x4xf16>
// ON-950: %5 = ascend.tanh %4 : tensor<1x2x1x4xf16>
// ON-950: %6 = ascend.squeeze %5 {axis = [2]} : tensor<1x2x4xf16>
// ON-950: func.return %6 :
func.func @one_scale_and_tanh(%x: tensor<1x2x5xf16>, %w: tensor<2x2x1x2xi8>) -> tensor<1x2x4xf16> {
  %0 = ascend.ascend_quant %x {scale = 20.0} : tensor<1x2x5xi8>
  %1 = ascend.unsqueeze %0 {axes = [2]} : tensor<1x2x1x5xi8>
  %2 = ascend.conv2d %1, %w : tensor<1x2x1x4xi32>
  %3 = ascend.squeeze %2 {axis = [2]} : tensor<1x2x4xi32>
  %4 = ascend.const dense<1031798784> : tensor<1xui64>
  %5 = ascend.ascend_dequant %3, %4 : tensor<1x2x4xf16>
  %6 = ascend.tanh %5 : tensor<1x2x4xf16>
  func.return %6 : tensor<1x2x4xf16>
}

// -----

// CHECK-LABEL: @two_readers(
// ON-910B: ascend.ascend_quant %
// ON-910B: ascend.unsqueeze %
// ON-910B: ascend.conv2d %
// ON-910B: ascend.squeeze %
// ON-910B: ascend.ascend_dequant %
// ON-910B: ascend.relu %
// ON-910B: ascend.tanh %
// ON-950: %1 = ascend.unsqueeze %x {axes = [2]} : tensor<1x2x1x5xf16>
// ON-950: %2 = ascend.ascend_quant %1 {scale = 2.000000e+01} : tensor<1x2x1x5xi8>
// ON-950: %3 = ascend.conv2d %2, %w : tensor<1x2x1x4xi32>
// ON-950: %4 = ascend.ascend_dequant %3, %0 {axis = 1} : tensor<1x2x1x4xf16>
// ON-950: %5 = ascend.squeeze %4 {axis = [2]} : tensor<1x2x4xf16>
// ON-950: %6 = ascend.relu %5 : tensor<1x2x4xf16>
// ON-950: %7 = ascend.tanh %5 : tensor<1x2x4xf16>
// ON-950: func.return %6, %7 :
func.func @two_readers(%x: tensor<1x2x5xf16>, %w: tensor<2x2x1x2xi8>) -> (tensor<1x2x4xf16>, tensor<1x2x4xf16>) {
  %0 = ascend.ascend_quant %x {scale = 20.0} : tensor<1x2x5xi8>
  %1 = ascend.unsqueeze %0 {axes = [2]} : tensor<1x2x1x5xi8>
  %2 = ascend.conv2d %1, %w : tensor<1x2x1x4xi32>
  %3 = ascend.squeeze %2 {axis = [2]} : tensor<1x2x4xi32>
  %4 = ascend.const dense<[1031798784, 1040187392]> : tensor<2xui64>
  %5 = ascend.ascend_dequant %3, %4 {axis = 1} : tensor<1x2x4xf16>
  %6 = ascend.relu %5 : tensor<1x2x4xf16>
  %7 = ascend.tanh %5 : tensor<1x2x4xf16>
  func.return %6, %7 : tensor<1x2x4xf16>, tensor<1x2x4xf16>
}

// -----

// CHECK-LABEL: @slope_for_each_channel(
// ON-910B: ascend.ascend_quant %
// ON-910B: ascend.unsqueeze %
// ON-910B: ascend.conv2d %
// ON-910B: ascend.squeeze %
// ON-910B: ascend.ascend_dequant %
// ON-910B: ascend.p_relu %
// ON-950: %1 = ascend.unsqueeze %x {axes = [2]} : tensor<1x2x1x5xf16>
// ON-950: %2 = ascend.ascend_quant %1 {scale = 2.000000e+01} : tensor<1x2x1x5xi8>
// ON-950: %3 = ascend.conv2d %2, %w : tensor<1x2x1x4xi32>
// ON-950: %4 = ascend.ascend_dequant %3, %0 {axis = 1} : tensor<1x2x1x4xf16>
// ON-950: %5 = ascend.squeeze %4 {axis = [2]} : tensor<1x2x4xf16>
// ON-950: %7 = ascend.p_relu %5, %6 : tensor<1x2x4xf16>
// ON-950: func.return %7 :
func.func @slope_for_each_channel(%x: tensor<1x2x5xf16>, %w: tensor<2x2x1x2xi8>) -> tensor<1x2x4xf16> {
  %0 = ascend.ascend_quant %x {scale = 20.0} : tensor<1x2x5xi8>
  %1 = ascend.unsqueeze %0 {axes = [2]} : tensor<1x2x1x5xi8>
  %2 = ascend.conv2d %1, %w : tensor<1x2x1x4xi32>
  %3 = ascend.squeeze %2 {axis = [2]} : tensor<1x2x4xi32>
  %4 = ascend.const dense<[1031798784, 1040187392]> : tensor<2xui64>
  %5 = ascend.ascend_dequant %3, %4 {axis = 1} : tensor<1x2x4xf16>
  %6 = ascend.const dense<[[1.5], [0.5]]> : tensor<2x1xf16>
  %7 = ascend.p_relu %5, %6 : tensor<1x2x4xf16>
  func.return %7 : tensor<1x2x4xf16>
}

// -----

// CHECK-LABEL: @two_dimensions(
// CHECK: ascend.ascend_quant %
// CHECK: ascend.unsqueeze %
// CHECK: ascend.conv2d %
// CHECK: ascend.squeeze %
// CHECK: ascend.ascend_dequant %
// WHY-950: QuantUnsqueezeConv2DFusionPass declined: x is not 3-dimensional
func.func @two_dimensions(%x: tensor<2x5xf16>, %w: tensor<2x2x1x2xi8>) -> tensor<1x2x4xf16> {
  %0 = ascend.ascend_quant %x {scale = 20.0} : tensor<2x5xi8>
  %1 = ascend.unsqueeze %0 {axes = [0, 2]} : tensor<1x2x1x5xi8>
  %2 = ascend.conv2d %1, %w : tensor<1x2x1x4xi32>
  %3 = ascend.squeeze %2 {axis = [2]} : tensor<1x2x4xi32>
  %4 = ascend.const dense<[1031798784, 1040187392]> : tensor<2xui64>
  %5 = ascend.ascend_dequant %3, %4 {axis = 1} : tensor<1x2x4xf16>
  func.return %5 : tensor<1x2x4xf16>
}

// -----

// CHECK-LABEL: @quant_is_shared(
// CHECK: ascend.ascend_quant %
// CHECK: ascend.unsqueeze %
// CHECK: ascend.conv2d %
// CHECK: ascend.squeeze %
// CHECK: ascend.ascend_dequant %
// WHY-950: QuantUnsqueezeConv2DFusionPass declined: the result of the inner ascend.ascend_quant is also used elsewhere
func.func @quant_is_shared(%x: tensor<1x2x5xf16>, %w: tensor<2x2x1x2xi8>) -> (tensor<1x2x4xf16>, tensor<1x2x5xi8>) {
  %0 = ascend.ascend_quant %x {scale = 20.0} : tensor<1x2x5xi8>
  %1 = ascend.unsqueeze %0 {axes = [2]} : tensor<1x2x1x5xi8>
  %2 = ascend.conv2d %1, %w : tensor<1x2x1x4xi32>
  %3 = ascend.squeeze %2 {axis = [2]} : tensor<1x2x4xi32>
  %4 = ascend.const dense<[1031798784, 1040187392]> : tensor<2xui64>
  %5 = ascend.ascend_dequant %3, %4 {axis = 1} : tensor<1x2x4xf16>
  func.return %5, %0 : tensor<1x2x4xf16>, tensor<1x2x5xi8>
}

// -----

// CHECK-LABEL: @control_edge(
// CHECK: ascend.ascend_quant %
// CHECK: ascend.unsqueeze %
// CHECK: ascend.depend %
// CHECK: ascend.conv2d %
// CHECK: ascend.squeeze %
// CHECK: ascend.ascend_dequant %
func.func @control_edge(%x: tensor<1x2x5xf16>, %before: tensor<f32>, %w: tensor<2x2x1x2xi8>) -> tensor<1x2x4xf16> {
  %0 = ascend.ascend_quant %x {scale = 20.0} : tensor<1x2x5xi8>
  %1 = ascend.unsqueeze %0 {axes = [2]} : tensor<1x2x1x5xi8>
  %2 = ascend.depend %1, %before : tensor<1x2x1x5xi8>
  %3 = ascend.conv2d %2, %w : tensor<1x2x1x4xi32>
  %4 = ascend.squeeze %3 {axis = [2]} : tensor<1x2x4xi32>
  %5 = ascend.const dense<[1031798784, 1040187392]> : tensor<2xui64>
  %6 = ascend.ascend_dequant %4, %5 {axis = 1} : tensor<1x2x4xf16>
  func.return %6 : tensor<1x2x4xf16>
}

// -----

// CHECK-LABEL: @no_quant(
// CHECK: ascend.unsqueeze %
// CHECK: ascend.conv2d %
// CHECK: ascend.squeeze %
// CHECK: ascend.ascend_dequant %
func.func @no_quant(%x: tensor<1x2x5xi8>, %w: tensor<2x2x1x2xi8>) -> tensor<1x2x4xf16> {
  %0 = ascend.unsqueeze %x {axes = [2]} : tensor<1x2x1x5xi8>
  %1 = ascend.conv2d %0, %w : tensor<1x2x1x4xi32>
  %2 = ascend.squeeze %1 {axis = [2]} : tensor<1x2x4xi32>
  %3 = ascend.const dense<[1031798784, 1040187392]> : tensor<2xui64>
  %4 = ascend.ascend_dequant %2, %3 {axis = 1} : tensor<1x2x4xf16>
  func.return %4 : tensor<1x2x4xf16>
}

// -----

// CHECK-LABEL: @no_dequant(
// CHECK: ascend.ascend_quant %
// CHECK: ascend.unsqueeze %
// CHECK: ascend.conv2d %
// CHECK: ascend.squeeze %
// CHECK: ascend.neg %
func.func @no_dequant(%x: tensor<1x2x5xf16>, %w: tensor<2x2x1x2xi8>) -> tensor<1x2x4xi32> {
  %0 = ascend.ascend_quant %x {scale = 20.0} : tensor<1x2x5xi8>
  %1 = ascend.unsqueeze %0 {axes = [2]} : tensor<1x2x1x5xi8>
  %2 = ascend.conv2d %1, %w : tensor<1x2x1x4xi32>
  %3 = ascend.squeeze %2 {axis = [2]} : tensor<1x2x4xi32>
  %4 = ascend.neg %3 : tensor<1x2x4xi32>
  func.return %4 : tensor<1x2x4xi32>
}

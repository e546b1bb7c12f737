// A layer norm takes gamma and beta as they were before they were broadcast.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=LayerNormRemoveBroadcastFusionPass,ConstantFoldingPass
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s --check-prefixes=CHECK
// RUN: filecheck %s --check-prefixes=WHY < %t
// RUN: %{fuse} --fusion-pipeline=910b --disable-fusions=ConstantFoldingPass --verify-diagnostics

// CHECK-LABEL: @last_axis(
// CHECK-NEXT: %0 = ascend.layer_norm %x, %gamma, %beta {begin_norm_axis = 2, begin_params_axis = 2, epsilon = 2.500000e-01} : tensor<2x3x4xf32>
// CHECK-NEXT: func.return %0 : tensor<2x3x4xf32>
// WHY: remark: LayerNormRemoveBroadcastFusionPass: expand, expand, layer_norm -> layer_norm
func.func @last_axis(%x: tensor<2x3x4xf32>, %gamma: tensor<4xf32>, %beta: tensor<4xf32>) -> tensor<2x3x4xf32> {
  %0 = ascend.const dense<[2, 3, 4]> : tensor<3xi64>
  %1 = ascend.expand %gamma, %0 : tensor<2x3x4xf32>
  %2 = ascend.expand %beta, %0 : tensor<2x3x4xf32>
  %3 = ascend.layer_norm %x, %1, %2 {begin_norm_axis = -1, epsilon = 2.500000e-01} : tensor<2x3x4xf32>
  func.return %3 : tensor<2x3x4xf32>
}

// -----

// CHECK-LABEL: @two_axes(
// CHECK-NEXT: %0 = ascend.layer_norm %x, %gamma, %beta {begin_norm_axis = 1, begin_params_axis = 1, epsilon = 2.500000e-01} : tensor<2x3x4xf32>
// CHECK-NEXT: func.return %0 : tensor<2x3x4xf32>
// WHY: remark: LayerNormRemoveBroadcastFusionPass: expand, expand, layer_norm -> layer_norm
func.func @two_axes(%x: tensor<2x3x4xf32>, %gamma: tensor<3x4xf32>, %beta: tensor<3x4xf32>) -> tensor<2x3x4xf32> {
  %0 = ascend.const dense<[2, 3, 4]> : tensor<3xi64>
  %1 = ascend.expand %gamma, %0 : tensor<2x3x4xf32>
  %2 = ascend.expand %beta, %0 : tensor<2x3x4xf32>
  %3 = ascend.layer_norm %x, %1, %2 {begin_norm_axis = 1, epsilon = 2.500000e-01} : tensor<2x3x4xf32>
  func.return %3 : tensor<2x3x4xf32>
}

// -----

// The broadcasts go before they can be folded.
// CHECK-LABEL: @constants(
// CHECK-NEXT: %0 = ascend.const dense<[1.000000e+00, 2.000000e+00, 3.000000e+00, 4.000000e+00]> : tensor<4xf32>
// CHECK-NEXT: %1 = ascend.const dense<[-5.000000e-01, -1.000000e+00, -1.500000e+00, -2.000000e+00]> : tensor<4xf32>
// CHECK-NEXT: %2 = ascend.layer_norm %x, %0, %1 {begin_norm_axis = 2, begin_params_axis = 2, epsilon = 2.500000e-01} : tensor<2x3x4xf32>
// CHECK-NEXT: func.return %2 : tensor<2x3x4xf32>
// WHY: remark: LayerNormRemoveBroadcastFusionPass: expand, expand, layer_norm -> layer_norm
func.func @constants(%x: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %0 = ascend.const dense<[1.000000e+00, 2.000000e+00, 3.000000e+00, 4.000000e+00]> : tensor<4xf32>
  %1 = ascend.const dense<[-5.000000e-01, -1.000000e+00, -1.500000e+00, -2.000000e+00]> : tensor<4xf32>
  %2 = ascend.const dense<[2, 3, 4]> : tensor<3xi64>
  %3 = ascend.expand %0, %2 : tensor<2x3x4xf32>
  %4 = ascend.expand %1, %2 : tensor<2x3x4xf32>
  %5 = ascend.layer_norm %x, %3, %4 {begin_norm_axis = -1, epsilon = 2.500000e-01} : tensor<2x3x4xf32>
  func.return %5 : tensor<2x3x4xf32>
}

// -----

// CHECK-LABEL: @dynamic(
// CHECK-NEXT: %0 = ascend.const dense<[3, 4]> : tensor<2xi64>
// CHECK-NEXT: %1 = ascend.expand %gamma, %0 : tensor<3x4xf32>
// CHECK-NEXT: %2 = ascend.expand %beta, %0 : tensor<3x4xf32>
// CHECK-NEXT: %3 = ascend.layer_norm %x, %1, %2 {begin_norm_axis = -1, begin_params_axis = 1, epsilon = 2.500000e-01} : tensor<?x3x4xf32>
// CHECK-NEXT: func.return %3 : tensor<?x3x4xf32>
// WHY: remark: LayerNormRemoveBroadcastFusionPass declined: x's shape is dynamic
// WHY: remark: LayerNormRemoveBroadcastFusionPass declined: x's shape is dynamic
func.func @dynamic(%x: tensor<?x3x4xf32>, %gamma: tensor<4xf32>, %beta: tensor<4xf32>) -> tensor<?x3x4xf32> {
  %0 = ascend.const dense<[3, 4]> : tensor<2xi64>
  %1 = ascend.expand %gamma, %0 : tensor<3x4xf32>
  %2 = ascend.expand %beta, %0 : tensor<3x4xf32>
  %3 = ascend.layer_norm %x, %1, %2 {begin_norm_axis = -1, begin_params_axis = 1, epsilon = 2.500000e-01} : tensor<?x3x4xf32>
  func.return %3 : tensor<?x3x4xf32>
}

// -----

// CHECK-LABEL: @scalars(
// CHECK-NEXT: %0 = ascend.const dense<[2, 3, 4]> : tensor<3xi64>
// CHECK-NEXT: %1 = ascend.expand %gamma, %0 : tensor<2x3x4xf32>
// CHECK-NEXT: %2 = ascend.expand %beta, %0 : tensor<2x3x4xf32>
// CHECK-NEXT: %3 = ascend.layer_norm %x, %1, %2 {begin_norm_axis = -1, epsilon = 2.500000e-01} : tensor<2x3x4xf32>
// CHECK-NEXT: func.return %3 : tensor<2x3x4xf32>
// WHY: remark: LayerNormRemoveBroadcastFusionPass declined: gamma is not one for each normalised element
// WHY: remark: LayerNormRemoveBroadcastFusionPass declined: gamma is not one for each normalised element
func.func @scalars(%x: tensor<2x3x4xf32>, %gamma: tensor<f32>, %beta: tensor<f32>) -> tensor<2x3x4xf32> {
  %0 = ascend.const dense<[2, 3, 4]> : tensor<3xi64>
  %1 = ascend.expand %gamma, %0 : tensor<2x3x4xf32>
  %2 = ascend.expand %beta, %0 : tensor<2x3x4xf32>
  %3 = ascend.layer_norm %x, %1, %2 {begin_norm_axis = -1, epsilon = 2.500000e-01} : tensor<2x3x4xf32>
  func.return %3 : tensor<2x3x4xf32>
}

// -----

// CHECK-LABEL: @shapes_differ(
// CHECK-NEXT: %0 = ascend.const dense<[2, 3, 4]> : tensor<3xi64>
// CHECK-NEXT: %1 = ascend.expand %gamma, %0 : tensor<2x3x4xf32>
// CHECK-NEXT: %2 = ascend.expand %beta, %0 : tensor<2x3x4xf32>
// CHECK-NEXT: %3 = ascend.layer_norm %x, %1, %2 {begin_norm_axis = -1, epsilon = 2.500000e-01} : tensor<2x3x4xf32>
// CHECK-NEXT: func.return %3 : tensor<2x3x4xf32>
// WHY: remark: LayerNormRemoveBroadcastFusionPass declined: gamma and beta differ in type
// WHY: remark: LayerNormRemoveBroadcastFusionPass declined: gamma and beta differ in type
func.func @shapes_differ(%x: tensor<2x3x4xf32>, %gamma: tensor<4xf32>, %beta: tensor<3x4xf32>) -> tensor<2x3x4xf32> {
  %0 = ascend.const dense<[2, 3, 4]> : tensor<3xi64>
  %1 = ascend.expand %gamma, %0 : tensor<2x3x4xf32>
  %2 = ascend.expand %beta, %0 : tensor<2x3x4xf32>
  %3 = ascend.layer_norm %x, %1, %2 {begin_norm_axis = -1, epsilon = 2.500000e-01} : tensor<2x3x4xf32>
  func.return %3 : tensor<2x3x4xf32>
}

// -----

// CHECK-LABEL: @other_axis(
// CHECK-NEXT: %0 = ascend.const dense<[2, 3, 4]> : tensor<3xi64>
// CHECK-NEXT: %1 = ascend.expand %gamma, %0 : tensor<2x3x4xf32>
// CHECK-NEXT: %2 = ascend.expand %beta, %0 : tensor<2x3x4xf32>
// CHECK-NEXT: %3 = ascend.layer_norm %x, %1, %2 {begin_norm_axis = 1, epsilon = 2.500000e-01} : tensor<2x3x4xf32>
// CHECK-NEXT: func.return %3 : tensor<2x3x4xf32>
// WHY: remark: LayerNormRemoveBroadcastFusionPass declined: gamma is not one for each normalised element
// WHY: remark: LayerNormRemoveBroadcastFusionPass declined: gamma is not one for each normalised element
func.func @other_axis(%x: tensor<2x3x4xf32>, %gamma: tensor<4xf32>, %beta: tensor<4xf32>) -> tensor<2x3x4xf32> {
  %0 = ascend.const dense<[2, 3, 4]> : tensor<3xi64>
  %1 = ascend.expand %gamma, %0 : tensor<2x3x4xf32>
  %2 = ascend.expand %beta, %0 : tensor<2x3x4xf32>
  %3 = ascend.layer_norm %x, %1, %2 {begin_norm_axis = 1, epsilon = 2.500000e-01} : tensor<2x3x4xf32>
  func.return %3 : tensor<2x3x4xf32>
}

// -----

// CHECK-LABEL: @leading_one(
// CHECK-NEXT: %0 = ascend.const dense<[2, 3, 4]> : tensor<3xi64>
// CHECK-NEXT: %1 = ascend.expand %gamma, %0 : tensor<2x3x4xf32>
// CHECK-NEXT: %2 = ascend.expand %beta, %0 : tensor<2x3x4xf32>
// CHECK-NEXT: %3 = ascend.layer_norm %x, %1, %2 {begin_norm_axis = -1, epsilon = 2.500000e-01} : tensor<2x3x4xf32>
// CHECK-NEXT: func.return %3 : tensor<2x3x4xf32>
// WHY: remark: LayerNormRemoveBroadcastFusionPass declined: gamma is not one for each normalised element
// WHY: remark: LayerNormRemoveBroadcastFusionPass declined: gamma is not one for each normalised element
func.func @leading_one(%x: tensor<2x3x4xf32>, %gamma: tensor<1x4xf32>, %beta: tensor<1x4xf32>) -> tensor<2x3x4xf32> {
  %0 = ascend.const dense<[2, 3, 4]> : tensor<3xi64>
  %1 = ascend.expand %gamma, %0 : tensor<2x3x4xf32>
  %2 = ascend.expand %beta, %0 : tensor<2x3x4xf32>
  %3 = ascend.layer_norm %x, %1, %2 {begin_norm_axis = -1, epsilon = 2.500000e-01} : tensor<2x3x4xf32>
  func.return %3 : tensor<2x3x4xf32>
}

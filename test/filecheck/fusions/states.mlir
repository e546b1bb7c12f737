// An initial state of zeros is the default, so it goes with the ops that build it.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --only-fusions=ZeroInitialStatePass
// RUN: %{fuse} --fusion-pipeline=910b | filecheck %s

// CHECK-LABEL: @sliced_from_a_fill(
// CHECK-NEXT: %y = ascend.common_lstm %x, %w, %r, none, none, none, %c :
func.func @sliced_from_a_fill(%x: tensor<3x1x2xf32>, %w: tensor<1x8x2xf32>, %r: tensor<1x8x2xf32>, %c: tensor<1x1x2xf32>) -> tensor<3x1x1x2xf32> {
  %dims = ascend.const dense<[2, 1, 2]> : tensor<3xi64>
  %zero = ascend.const dense<0.0> : tensor<f32>
  %both = ascend.fill %dims, %zero : tensor<2x1x2xf32>
  %h, %other = ascend.split_v_d %both {size_splits = [1, 1], split_dim = 0} : tensor<1x1x2xf32>, tensor<1x1x2xf32>
  %y = ascend.common_lstm %x, %w, %r, none, none, %h, %c : tensor<3x1x1x2xf32>
  func.return %y : tensor<3x1x1x2xf32>
}

// -----

// CHECK-LABEL: @constant(
// CHECK-NEXT: %y, %last = ascend.common_gru %x, %w, %r :
func.func @constant(%x: tensor<3x1x2xf32>, %w: tensor<1x6x2xf32>, %r: tensor<1x6x2xf32>) -> tensor<1x1x2xf32> {
  %h = ascend.const dense<0.0> : tensor<1x1x2xf32>
  %y, %last = ascend.common_gru %x, %w, %r, none, none, %h : tensor<3x1x1x2xf32>, tensor<1x1x2xf32>
  func.return %last : tensor<1x1x2xf32>
}

// -----

// CHECK-LABEL: @only_partly_zero(
// CHECK: ascend.common_gru %x, %w, %r, none, none, %h :
func.func @only_partly_zero(%x: tensor<3x1x2xf32>, %w: tensor<1x6x2xf32>, %r: tensor<1x6x2xf32>, %half: tensor<1x1x1xf32>) -> tensor<3x1x1x2xf32> {
  %zero = ascend.const dense<0.0> : tensor<1x1x1xf32>
  %h = ascend.concat_d %zero, %half {concat_dim = 2} : tensor<1x1x2xf32>
  %y = ascend.common_gru %x, %w, %r, none, none, %h : tensor<3x1x1x2xf32>
  func.return %y : tensor<3x1x1x2xf32>
}

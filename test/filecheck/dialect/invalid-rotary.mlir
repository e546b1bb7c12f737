// RUN: ascend-opt --split-input-file --verify-diagnostics %s
// The shape rules of the ops in ops-rotary.mlir.

func.func @f(%x: tensor<2x4x5x8xi32>, %c: tensor<1x1x5x8xi32>) {
  // expected-error @+1 {{x must hold floats}}
  %y = ascend.rotary_mul %x, %c, %c : tensor<2x4x5x8xi32>
  func.return
}
// -----
func.func @f(%x: tensor<2x4x5x8xf32>, %c: tensor<1x1x5x8xf16>) {
  // expected-error @+1 {{operands mix f32 and f16}}
  %y = ascend.rotary_mul %x, %c, %c : tensor<2x4x5x8xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x4x5x7xf32>, %c: tensor<1x1x5x7xf32>) {
  // expected-error @+1 {{x's last dimension must be static and even}}
  %y = ascend.rotary_mul %x, %c, %c : tensor<2x4x5x7xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x4x5x8xf32>, %c: tensor<1x1x5x8xf32>, %s: tensor<2x4x5x8xf32>) {
  // expected-error @+1 {{cos and sin must have the same shape}}
  %y = ascend.rotary_mul %x, %c, %s : tensor<2x4x5x8xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x4x5x8xf32>, %c: tensor<1x1x5x1xf32>) {
  // expected-error @+1 {{cos must be as wide as x}}
  %y = ascend.rotary_mul %x, %c, %c : tensor<2x4x5x8xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x4x5x8xf32>, %c: tensor<1x3x5x8xf32>) {
  // expected-error @+1 {{cos does not broadcast}}
  %y = ascend.rotary_mul %x, %c, %c : tensor<2x4x5x8xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x4x5x8xf32>, %c: tensor<1x1x5x8xf32>) {
  // expected-error @+1 {{mode must be 0 or 1}}
  %y = ascend.rotary_position_embedding %x, %c, %c {mode = 2} : tensor<2x4x5x8xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x4x5x8xi32>, %c: tensor<2x5x4xi32>) {
  // expected-error @+1 {{x must hold floats}}
  %y = ascend.rotary_embedding %x, %c, %c : tensor<2x4x5x8xi32>
  func.return
}
// -----
func.func @f(%x: tensor<2x4x5x8xf32>, %c: tensor<2x5x4xf16>) {
  // expected-error @+1 {{operands mix f32 and f16}}
  %y = ascend.rotary_embedding %x, %c, %c : tensor<2x4x5x8xf32>
  func.return
}
// -----
func.func @f(%x: tensor<5x8xf32>, %c: tensor<2x5x4xf32>) {
  // expected-error @+1 {{x must have rank 3 or 4}}
  %y = ascend.rotary_embedding %x, %c, %c : tensor<5x8xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x4x5x?xf32>, %c: tensor<2x5x4xf32>) {
  // expected-error @+1 {{x's last dimension must be static}}
  %y = ascend.rotary_embedding %x, %c, %c : tensor<2x4x5x?xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x5x32xf32>, %c: tensor<2x5x4xf32>) {
  // expected-error @+1 {{num_heads must divide x's last dimension}}
  %y = ascend.rotary_embedding %x, %c, %c : tensor<2x5x32xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x4x5x8xf32>, %c: tensor<2x5x4xf32>) {
  // expected-error @+1 {{it must turn whole pairs within a head}}
  %y = ascend.rotary_embedding %x, %c, %c {rotary_embedding_dim = 10} : tensor<2x4x5x8xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x4x5x8xf32>, %c: tensor<2x5x8xf32>) {
  // expected-error @+1 {{each table needs 4 columns}}
  %y = ascend.rotary_embedding %x, %c, %c : tensor<2x4x5x8xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x4x5x8xf32>, %c: tensor<9x4xf32>, %i: tensor<2x5xf32>) {
  // expected-error @+1 {{position_ids must hold i32 or i64}}
  %y = ascend.rotary_embedding %x, %c, %c, %i : tensor<2x4x5x8xf32>
  func.return
}

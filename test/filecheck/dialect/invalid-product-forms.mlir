// RUN: ascend-opt --split-input-file --verify-diagnostics %s
// The shape rules of GE's other forms of a product, and of quantisation by rows.

func.func @f(%w: tensor<4x4xf16>, %v: tensor<4xf16>) {
  // expected-error @+1 {{alpha and beta must be lists of one}}
  %y = ascend.scaled_mat_mul %w, %w, %w, %v, %v : tensor<*xf16>
  func.return
}
// -----
func.func @f(%w: tensor<4x4xf16>, %f: tensor<4x4xf32>, %one: tensor<1xf16>) {
  // expected-error @+1 {{operands mix}}
  %y = ascend.scaled_mat_mul %w, %w, %f, %one, %one : tensor<*xf16>
  func.return
}
// -----
func.func @f(%v: tensor<4xf16>, %w: tensor<4x4xf16>, %one: tensor<1xf16>) {
  // expected-error @+1 {{rank 2}}
  %y = ascend.scaled_mat_mul %v, %w, %w, %one, %one : tensor<*xf16>
  func.return
}
// -----
func.func @f(%w: tensor<4x4xf16>, %x: tensor<2x4x4xf16>, %one: tensor<1xf16>) {
  // expected-error @+1 {{broadcast}}
  %y = ascend.scaled_mat_mul %w, %w, %x, %one, %one : tensor<*xf16>
  func.return
}
// -----
func.func @f(%w: tensor<4x4xf16>) {
  // expected-error @+1 {{one of them 1}}
  %y = ascend.vector_mat_mul %w, %w : tensor<*xf16>
  func.return
}
// -----
func.func @f(%v: tensor<4xf16>, %w: tensor<4x4xf16>) {
  // expected-error @+1 {{a vector cannot be transposed}}
  %y = ascend.vector_mat_mul %v, %w {adj_x1 = true} : tensor<*xf16>
  func.return
}
// -----
func.func @f(%i: tensor<2x2x2xi32>) {
  // expected-error @+1 {{float}}
  %y = ascend.transpose_batch_mat_mul %i, %i : tensor<*xf16>
  func.return
}
// -----
func.func @f(%x: tensor<2x4x4xf16>, %f: tensor<4x4xf32>) {
  // expected-error @+1 {{operands mix}}
  %y = ascend.transpose_batch_mat_mul %x, %f : tensor<*xf16>
  func.return
}
// -----
func.func @f(%x: tensor<2x4x4xf16>) {
  // expected-error @+1 {{perm_x1 may swap}}
  %y = ascend.transpose_batch_mat_mul %x, %x {perm_x1 = [2, 1, 0]} : tensor<*xf16>
  func.return
}
// -----
func.func @f(%x: tensor<2x4x4xf16>) {
  // expected-error @+1 {{the batches}}
  %y = ascend.transpose_batch_mat_mul %x, %x {perm_x1 = [1, 0, 2]} : tensor<*xf16>
  func.return
}
// -----
func.func @f(%x: tensor<2x4x4xf16>) {
  // expected-error @+1 {{batch_split_factor must divide}}
  %y = ascend.transpose_batch_mat_mul %x, %x {batch_split_factor = 3} : tensor<*xf16>
  func.return
}
// -----
func.func @f(%v: tensor<4xf16>) {
  // expected-error @+1 {{needs rows of f16 or bf16}}
  %y:2 = ascend.dynamic_quant %v : tensor<*xf16>, tensor<*xf16>
  func.return
}
// -----
func.func @f(%x: tensor<2x4x4xf16>, %f: tensor<4x4xf32>) {
  // expected-error @+1 {{operands mix}}
  %y:2 = ascend.dynamic_quant %x, %f : tensor<*xf16>, tensor<*xf16>
  func.return
}
// -----
func.func @f(%x: tensor<2x4x4xf16>, %one: tensor<1xf16>) {
  // expected-error @+1 {{last dimension}}
  %y:2 = ascend.dynamic_quant %x, %one : tensor<*xf16>, tensor<*xf16>
  func.return
}
// -----
func.func @f(%x: tensor<2x4x4xf16>, %v: tensor<4xf16>) {
  // expected-error @+1 {{smooth_scale2 needs smooth_scale1}}
  %y:7 = ascend.add_rms_norm_dynamic_quant_v2 %x, %x, %v, none, %v : tensor<*xf16>, tensor<*xf16>, tensor<*xf16>, tensor<*xf16>, tensor<*xf16>, tensor<*xf16>, tensor<*xf16>
  func.return
}
// -----
func.func @f(%x: tensor<2x4x4xf16>, %v: tensor<4xf16>) {
  // expected-error @+1 {{needs 2 to 6 addends}}
  %y:6 = ascend.multi_add_rms_norm_dynamic_quant %x, %v : tensor<*xf16>, tensor<*xf16>, tensor<*xf16>, tensor<*xf16>, tensor<*xf16>, tensor<*xf16>
  func.return
}
// -----
func.func @f(%x: tensor<2x4x4xf16>, %w: tensor<4x4xf16>, %v: tensor<4xf16>) {
  // expected-error @+1 {{the addends must have the same type}}
  %y:6 = ascend.multi_add_rms_norm_dynamic_quant %x, %w, %v : tensor<*xf16>, tensor<*xf16>, tensor<*xf16>, tensor<*xf16>, tensor<*xf16>, tensor<*xf16>
  func.return
}

// RUN: ascend-opt --split-input-file --verify-diagnostics %s
// The shape rules of the ops in ops-gates.mlir.

func.func @f(%x: tensor<2x4xi32>) {
  // expected-error @+1 {{x must hold floats}}
  %y = ascend.swi_glu %x : tensor<2x4xi32>
  func.return
}
// -----
func.func @f(%x: tensor<2x4xf32>) {
  // expected-error @+1 {{out of range}}
  %y = ascend.swi_glu %x {dim = 2} : tensor<2x4xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x5xf32>) {
  // expected-error @+1 {{the dimension to halve must be even}}
  %y = ascend.swi_glu %x : tensor<2x5xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x4xf32>) {
  // expected-error @+1 {{approximate must be 0 or 1}}
  %y = ascend.ge_glu_v2 %x {approximate = 2} : tensor<2x4xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x4x3xf16>, %g: tensor<4xf16>, %b: tensor<4xf32>) {
  // expected-error @+1 {{operands mix f16 and f32}}
  %y = ascend.group_norm_silu %x, %g, %b {num_groups = 2} : tensor<2x4x3xf16>
  func.return
}
// -----
func.func @f(%x: tensor<2x4x3xf16>, %g: tensor<2xf16>) {
  // expected-error @+1 {{dimensions differ}}
  %y = ascend.group_norm_silu %x, %g, %g {num_groups = 2} : tensor<2x4x3xf16>
  func.return
}

// RUN: ascend-opt --split-input-file --verify-diagnostics %s
// The rules of the ops in ops-arithmetic.mlir.

func.func @f(%i: tensor<3xi32>) {
  // expected-error @+1 {{x must hold floats}}
  %y = ascend.is_nan %i : tensor<*xf32>
  func.return
}
// -----
func.func @f(%p: tensor<3xi1>, %v: tensor<3xf32>) {
  // expected-error @+1 {{x1 must hold numbers}}
  %y = ascend.pow %p, %v : tensor<*xf32>
  func.return
}
// -----
func.func @f(%v: tensor<3xf32>, %p: tensor<3xi1>) {
  // expected-error @+1 {{x2 must hold numbers}}
  %y = ascend.pow %v, %p : tensor<*xf32>
  func.return
}
// -----
func.func @f(%v: tensor<3xf32>) {
  // expected-error @+1 {{needs integers, not f32}}
  %y = ascend.invert %v : tensor<*xf32>
  func.return
}
// -----
func.func @f(%i: tensor<3xi32>, %a: tensor<1xi64>) {
  // expected-error @+1 {{operands mix i32 and i64}}
  %y = ascend.bitwise_or %i, %a : tensor<*xf32>
  func.return
}
// -----
func.func @f(%v: tensor<3xf32>) {
  // expected-error @+1 {{needs two operands or more}}
  %y = ascend.add_n %v : tensor<*xf32>
  func.return
}
// -----
func.func @f(%p: tensor<3xi1>) {
  // expected-error @+1 {{x must hold numbers}}
  %y = ascend.add_n %p, %p : tensor<*xf32>
  func.return
}
// -----
func.func @f(%v: tensor<3xf32>, %i: tensor<3xi32>) {
  // expected-error @+1 {{operands mix f32 and i32}}
  %y = ascend.max_n %v, %v, %i : tensor<*xf32>
  func.return
}
// -----
func.func @f(%i: tensor<3xi32>) {
  // expected-error @+1 {{x must hold floats}}
  %y = ascend.mean_n %i, %i : tensor<*xf32>
  func.return
}
// -----
func.func @f(%p: tensor<3xi1>) {
  // expected-error @+1 {{x must hold numbers}}
  %y = ascend.p_relu %p, %p : tensor<*xf32>
  func.return
}
// -----
func.func @f(%c: tensor<4xf32>, %h: tensor<4xf16>) {
  // expected-error @+1 {{operands mix f32 and f16}}
  %y = ascend.p_relu %c, %h : tensor<*xf32>
  func.return
}
// -----
func.func @f(%v: tensor<3xf32>) {
  // expected-error @+1 {{alpha must be positive}}
  %y = ascend.celu_v2 %v {alpha = 0.0} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%i: tensor<3xi32>) {
  // expected-error @+1 {{x must hold floats}}
  %y = ascend.layer_normalization %i, %i : tensor<*xf32>
  func.return
}
// -----
func.func @f(%c: tensor<4xf32>, %h: tensor<4xf16>) {
  // expected-error @+1 {{operands mix f32 and f16}}
  %y = ascend.layer_normalization %c, %h : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x4x3xf32>, %c: tensor<4xf32>) {
  // expected-error @+1 {{a parameter does not broadcast to}}
  %y = ascend.layer_normalization %x, %c : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x4x3xf32>, %v: tensor<3xf32>) {
  // expected-error @+1 {{are out of range}}
  %y = ascend.layer_normalization %x, %v {axis = 3} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%w: tensor<3x4xf32>, %c: tensor<4xf32>) {
  // expected-error @+1 {{x needs rank 3 or more}}
  %y = ascend.instance_norm %w, %c, %c : tensor<*xf32>
  func.return
}
// -----
func.func @f(%n: tensor<1x2x2x4xf32, #ascend.format<NHWC>>, %c: tensor<4xf32>) {
  // expected-error @+1 {{channels must be its second axis}}
  %y = ascend.instance_norm %n, %c, %c : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x4x3xf32>, %v: tensor<3xf32>) {
  // expected-error @+1 {{dimensions differ}}
  %y = ascend.instance_norm %x, %v, %v : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x4x3xf32>, %c: tensor<4xf32>) {
  // expected-error @+1 {{num_groups must be positive}}
  %y = ascend.group_norm %x, %c, %c {num_groups = 0} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x4x3xf32>, %h: tensor<4xf16>) {
  // expected-error @+1 {{operands mix f32 and f16}}
  %y = ascend.group_norm %x, %h, %h {num_groups = 2} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x4x3xf32>, %c: tensor<4xf32>) {
  // expected-error @+1 {{num_groups must divide the channels}}
  %y = ascend.group_norm %x, %c, %c {num_groups = 3} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x4x3xf32>, %v: tensor<3xf32>) {
  // expected-error @+1 {{dimensions differ}}
  %y = ascend.group_norm %x, %v, %v {num_groups = 2} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%i: tensor<3xi32>, %a: tensor<1xi64>) {
  // expected-error @+1 {{x must hold floats}}
  %y = ascend.reduce_l2 %i, %a : tensor<*xf32>
  func.return
}
// -----
func.func @f(%i: tensor<3xi32>) {
  // expected-error @+1 {{x must hold floats}}
  %y = ascend.lp_norm_v2 %i : tensor<*xf32>
  func.return
}
// -----
func.func @f(%v: tensor<3xf32>) {
  // expected-error @+1 {{p must be 1 or 2}}
  %y = ascend.lp_norm_v2 %v {p = 3.0} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%v: tensor<3xf32>) {
  // expected-error @+1 {{are out of range}}
  %y = ascend.lp_norm_v2 %v {axes = [1]} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%v: tensor<3xf32>) {
  // expected-error @+1 {{are out of range}}
  %y = ascend.lp_normalization %v {axis = 1} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%p: tensor<3xi1>) {
  // expected-error @+1 {{x1 must hold numbers}}
  %y = ascend.gemm %p, %p : tensor<*xf32>
  func.return
}
// -----
func.func @f(%w: tensor<3x4xf32>, %h: tensor<4xf16>) {
  // expected-error @+1 {{operands mix f32 and f16}}
  %y = ascend.gemm %w, %h : tensor<*xf32>
  func.return
}
// -----
func.func @f(%i: tensor<3xi32>) {
  // expected-error @+1 {{only floats can be scaled}}
  %y = ascend.gemm %i, %i {alpha = 2.0} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%s: tensor<f32>, %w: tensor<3x4xf32>) {
  // expected-error @+1 {{x1 needs rank 1 or more}}
  %y = ascend.gemm %s, %w : tensor<*xf32>
  func.return
}
// -----
func.func @f(%c: tensor<4xf32>, %w: tensor<3x4xf32>) {
  // expected-error @+1 {{the inner dimensions differ}}
  %y = ascend.gemm %c, %w : tensor<*xf32>
  func.return
}
// -----
func.func @f(%v: tensor<3xf32>, %w: tensor<3x4xf32>) {
  // expected-error @+1 {{x3 does not broadcast to}}
  %y = ascend.gemm %v, %w, %v : tensor<*xf32>
  func.return
}
// -----
func.func @f(%v: tensor<3xf32>) {
  // expected-error @+1 {{the equation must look like}}
  %y = ascend.einsum %v {equation = "i"} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%v: tensor<3xf32>) {
  // expected-error @+1 {{another number of operands}}
  %y = ascend.einsum %v {equation = "i,i->"} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%p: tensor<3xi1>) {
  // expected-error @+1 {{x must hold numbers}}
  %y = ascend.einsum %p {equation = "i->"} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%v: tensor<3xf32>, %i: tensor<3xi32>) {
  // expected-error @+1 {{operands mix f32 and i32}}
  %y = ascend.einsum %v, %i {equation = "i,i->"} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%v: tensor<3xf32>) {
  // expected-error @+1 {{labels must differ}}
  %y = ascend.einsum %v {equation = "i->j"} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%v: tensor<3xf32>) {
  // expected-error @+1 {{the result needs the ellipsis}}
  %y = ascend.einsum %v {equation = "...->"} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%v: tensor<3xf32>) {
  // expected-error @+1 {{rank does not fit}}
  %y = ascend.einsum %v {equation = "ij->"} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%w: tensor<3x4xf32>) {
  // expected-error @+1 {{diagonal's dimensions differ}}
  %y = ascend.einsum %w {equation = "ii->"} : tensor<*xf32>
  func.return
}

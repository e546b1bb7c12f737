// RUN: ascend-opt --split-input-file --verify-diagnostics %s
// The shape rules of the ops in ops-caches.mlir.

func.func @f(%a: tensor<4x8xi8>, %b: tensor<8x3xi8>, %s: tensor<3xf32>, %m: tensor<1x3xf32>, %r: tensor<4x1xf32>, %c: tensor<3xi32>) -> tensor<4x8xi1> {
  // expected-error @+1 {{needs two dtypes}}
  %y = ascend.bitcast %a : tensor<4x8xi1>
  func.return %y : tensor<4x8xi1>
}
// -----
func.func @f(%a: tensor<4x8xi8>, %b: tensor<8x3xi8>, %s: tensor<3xf32>, %m: tensor<1x3xf32>, %r: tensor<4x1xf32>, %c: tensor<3xi32>) -> tensor<4xi32> {
  // expected-error @+1 {{must have 4 elements}}
  %y = ascend.bitcast %a : tensor<4xi32>
  func.return %y : tensor<4xi32>
}
// -----
func.func @f(%a: tensor<4x8xf8E4M3FN>, %b: tensor<8x3xf8E4M3FN>, %s: tensor<3xf32>, %m: tensor<1x3xf32>, %r: tensor<4x1xf32>, %c: tensor<3xi32>) -> tensor<4x3xf16> {
  // expected-error @+1 {{a scale does not fit the group size}}
  %y = ascend.quant_batch_matmul_v3 %a, %b, %m, none, none, %r {group_size = 4} : tensor<4x3xf16>
  func.return %y : tensor<4x3xf16>
}
// -----
func.func @f(%x: tensor<4x8xf16>, %w: tensor<8x3xi8>, %s: tensor<3xf16>, %g: tensor<2x3xf16>, %q: tensor<2xf32>) -> tensor<3xf16> {
  // expected-error @+1 {{a known rank of 2}}
  %y = ascend.weight_quant_batch_matmul_v2 %s, %w, %s : tensor<3xf16>
  func.return %y : tensor<3xf16>
}
// -----
func.func @f(%x: tensor<4x?xf16>, %w: tensor<8x3xi32>, %s: tensor<1xf16>) -> tensor<4x24xf16> {
  // expected-error @+1 {{needs a static k}}
  %y = ascend.weight_quant_batch_matmul_v2 %x, %w, %s : tensor<4x24xf16>
  func.return %y : tensor<4x24xf16>
}
// -----
func.func @f(%a: tensor<4x8xi8>, %b: tensor<8x3xi8>, %s: tensor<3xf32>, %m: tensor<1x3xf32>, %r: tensor<4x1xf32>, %c: tensor<3xi32>) -> tensor<4x3xf16> {
  // expected-error @+1 {{the inner dimensions}}
  %y = ascend.quant_batch_matmul_v3 %a, %a, %s : tensor<4x3xf16>
  func.return %y : tensor<4x3xf16>
}
// -----
func.func @f(%a: tensor<4x8xi8>, %b: tensor<8x3xi8>, %s: tensor<3xf32>, %m: tensor<1x3xf32>, %r: tensor<4x1xf32>, %c: tensor<3xi32>) -> tensor<4x3xf16> {
  // expected-error @+1 {{the bias does not broadcast}}
  %y = ascend.quant_batch_matmul_v3 %a, %b, %s, none, %a : tensor<4x3xf16>
  func.return %y : tensor<4x3xf16>
}
// -----
func.func @f(%a: tensor<4x8xi8>, %b: tensor<8x3xi8>, %s: tensor<3xf32>, %m: tensor<1x3xf32>, %r: tensor<4x1xf32>, %c: tensor<3xi32>) -> tensor<4x3xf16> {
  // expected-error @+1 {{both hold i8, or both f8}}
  %y = ascend.quant_batch_matmul_v3 %r, %m, %s : tensor<4x3xf16>
  func.return %y : tensor<4x3xf16>
}
// -----
func.func @f(%a: tensor<4x8xf8E4M3FN>, %b: tensor<8x3xf8E4M3FN>, %s: tensor<3xf32>, %m: tensor<1x3xf32>, %r: tensor<4x1xf32>, %c: tensor<3xi32>) -> tensor<4x3xi32> {
  // expected-error @+1 {{cannot hold i32 here}}
  %y = ascend.quant_batch_matmul_v3 %a, %b, %s : tensor<4x3xi32>
  func.return %y : tensor<4x3xi32>
}
// -----
func.func @f(%a: tensor<4x8xf8E4M3FN>, %b: tensor<8x3xf8E4M3FN>, %s: tensor<3xf32>, %m: tensor<1x3xf32>, %r: tensor<4x1xf32>, %c: tensor<3xi32>) -> tensor<4x3xf16> {
  // expected-error @+1 {{such a bias is not modelled}}
  %y = ascend.quant_batch_matmul_v3 %a, %b, %s, none, %s : tensor<4x3xf16>
  func.return %y : tensor<4x3xf16>
}
// -----
func.func @f(%a: tensor<4x8xi8>, %b: tensor<8x3xi8>, %s: tensor<3xf32>, %m: tensor<1x3xf32>, %r: tensor<4x1xf32>, %c: tensor<3xi32>) -> tensor<4x3xf16> {
  // expected-error @+1 {{an offset needs an i8 result}}
  %y = ascend.quant_batch_matmul_v3 %a, %b, %s, %s : tensor<4x3xf16>
  func.return %y : tensor<4x3xf16>
}
// -----
func.func @f(%a: tensor<4x8xf8E4M3FN>, %b: tensor<8x3xf8E4M3FN>, %s: tensor<3xf32>, %m: tensor<1x3xf32>, %r: tensor<4x1xf32>, %c: tensor<3xi32>) -> tensor<4x3xf16> {
  // expected-error @+1 {{blocks need two f32 scales}}
  %y = ascend.quant_batch_matmul_v3 %a, %b, %m : tensor<4x3xf16>
  func.return %y : tensor<4x3xf16>
}
// -----
func.func @f(%a: tensor<1x2x2xf8E5M2>, %s: tensor<2x1x1xf32>) -> tensor<1x2x2xf16> {
  // expected-error @+1 {{a scale does not broadcast}}
  %y = ascend.quant_batch_matmul_v3 %a, %a, %s, none, none, %s : tensor<1x2x2xf16>
  func.return %y : tensor<1x2x2xf16>
}
// -----
func.func @f(%a: tensor<4x8xf8E4M3FN>, %b: tensor<8x3xf8E4M3FN>, %s: tensor<3xf32>, %m: tensor<1x3xf32>, %r: tensor<4x1xf32>, %c: tensor<3xi32>) -> tensor<4x3xf16> {
  // expected-error @+1 {{a scale does not fit the group size}}
  %y = ascend.quant_batch_matmul_v3 %a, %b, %m, none, none, %r {group_size = 131072} : tensor<4x3xf16>
  func.return %y : tensor<4x3xf16>
}
// -----
func.func @f(%a: tensor<4x8xi8>, %b: tensor<8x3xi8>, %s: tensor<3xf32>, %m: tensor<1x3xf32>, %r: tensor<4x1xf32>, %c: tensor<3xi32>) -> tensor<4x3xf16> {
  // expected-error @+1 {{scale must hold 64 bits}}
  %y = ascend.quant_batch_matmul_v3 %a, %b, %c : tensor<4x3xf16>
  func.return %y : tensor<4x3xf16>
}
// -----
func.func @f(%a: tensor<4x8xi8>, %b: tensor<8x3xi8>, %s: tensor<3xf32>, %m: tensor<1x3xf32>, %r: tensor<4x1xf32>, %c: tensor<3xi32>) -> tensor<4x3xf16> {
  // expected-error @+1 {{needs lists of scales}}
  %y = ascend.quant_batch_matmul_v3 %a, %b, %s, none, none, %r : tensor<4x3xf16>
  func.return %y : tensor<4x3xf16>
}
// -----
func.func @f(%a: tensor<4x8xi8>, %b: tensor<8x3xi8>, %s: tensor<3xf32>, %m: tensor<1x3xf32>, %r: tensor<4x1xf32>, %c: tensor<3xi32>) -> tensor<4x3xf16> {
  // expected-error @+1 {{a scale does not broadcast}}
  %y = ascend.quant_batch_matmul_v3 %a, %b, %s, none, none, %s : tensor<4x3xf16>
  func.return %y : tensor<4x3xf16>
}
// -----
func.func @f(%a: tensor<4x8xi8>, %b: tensor<8x3xi8>, %s: tensor<3xf32>, %m: tensor<1x3xf32>, %r: tensor<4x1xf32>, %c: tensor<3xi32>) -> tensor<4x3xf16> {
  // expected-error @+1 {{only f8 has a scale for each block}}
  %y = ascend.quant_batch_matmul_v3 %a, %b, %m, none, none, %r : tensor<4x3xf16>
  func.return %y : tensor<4x3xf16>
}
// -----
func.func @f(%a: tensor<4x8xi8>, %b: tensor<8x3xi8>, %s: tensor<3xf32>, %m: tensor<1x3xf32>, %r: tensor<4x1xf32>, %c: tensor<3xi32>) -> tensor<4x3xf16> {
  // expected-error @+1 {{needs x2_scale}}
  %y = ascend.quant_batch_matmul_v4 %a, %b : tensor<4x3xf16>
  func.return %y : tensor<4x3xf16>
}
// -----
func.func @f(%a: tensor<4x8xi8>, %b: tensor<8x3xi8>, %s: tensor<3xf32>, %m: tensor<1x3xf32>, %r: tensor<4x1xf32>, %c: tensor<3xi32>) -> tensor<4x3xf16> {
  // expected-error @+1 {{y_scale is only for}}
  %y = ascend.quant_batch_matmul_v4 %a, %b, none, none, %s, %s : tensor<4x3xf16>
  func.return %y : tensor<4x3xf16>
}
// -----
func.func @f(%a: tensor<4x32xf8E4M3FN>, %b: tensor<4x3xf32>, %s: tensor<1x3xf16>, %t: tensor<2x3xf16>, %y2: tensor<2xui64>) -> tensor<4x3xf32> {
  // expected-error @+1 {{4-bit floats need}}
  %y = ascend.quant_batch_matmul_v4 %a, %b, none, none, %s : tensor<4x3xf32>
  func.return %y : tensor<4x3xf32>
}
// -----
func.func @f(%a: tensor<4x32xf8E4M3FN>, %b: tensor<4x3xf32>, %s: tensor<1x3xf16>, %t: tensor<2x3xf16>, %y2: tensor<2xui64>) -> tensor<4x3xf16> {
  // expected-error @+1 {{a scale does not fit the group size}}
  %y = ascend.quant_batch_matmul_v4 %a, %b, none, none, %t : tensor<4x3xf16>
  func.return %y : tensor<4x3xf16>
}
// -----
func.func @f(%a: tensor<4x32xf8E4M3FN>, %b: tensor<4x3xf32>, %s: tensor<1x3xf16>, %t: tensor<2x3xf16>, %y2: tensor<2xui64>) -> tensor<4x3xf16> {
  // expected-error @+1 {{y_scale does not broadcast}}
  %y = ascend.quant_batch_matmul_v4 %a, %b, none, none, %s, %y2 : tensor<4x3xf16>
  func.return %y : tensor<4x3xf16>
}
// -----
func.func @f(%a: tensor<4x8xi8>, %b: tensor<8x3xi8>, %s: tensor<3xf32>, %m: tensor<1x3xf32>, %r: tensor<4x1xf32>, %c: tensor<3xi32>) -> tensor<4x3xf16> {
  // expected-error @+1 {{x must hold f16 or bf16}}
  %y = ascend.weight_quant_batch_matmul_v2 %a, %b, %s : tensor<4x3xf16>
  func.return %y : tensor<4x3xf16>
}
// -----
func.func @f(%x: tensor<4x8xf16>, %w: tensor<8x3xi8>, %s: tensor<3xf16>, %g: tensor<2x3xf16>, %q: tensor<2xf32>) -> tensor<4x3xf16> {
  // expected-error @+1 {{weight must hold}}
  %y = ascend.weight_quant_batch_matmul_v2 %x, %x, %s : tensor<4x3xf16>
  func.return %y : tensor<4x3xf16>
}
// -----
func.func @f(%x: tensor<4x8xf16>, %w: tensor<8x3xi8>, %s: tensor<3xf16>, %g: tensor<2x3xf16>, %q: tensor<2xf32>) -> tensor<4x3xf16> {
  // expected-error @+1 {{quant_offset needs quant_scale}}
  %y = ascend.weight_quant_batch_matmul_v2 %x, %w, %s, none, none, %q : tensor<4x3xf16>
  func.return %y : tensor<4x3xf16>
}
// -----
func.func @f(%x: tensor<4x8xf16>, %w: tensor<8x3xi8>, %s: tensor<3xf16>, %g: tensor<2x3xf16>, %q: tensor<2xf32>) -> tensor<4x3xf16> {
  // expected-error @+1 {{a scale needs x's dtype}}
  %y = ascend.weight_quant_batch_matmul_v2 %x, %w, %q : tensor<4x3xf16>
  func.return %y : tensor<4x3xf16>
}
// -----
func.func @f(%x: tensor<4x8xf16>, %w: tensor<8x3xi8>, %s: tensor<3xf16>, %g: tensor<2x3xf16>, %q: tensor<2xf32>) -> tensor<4x3xf16> {
  // expected-error @+1 {{a scale does not fit the group size}}
  %y = ascend.weight_quant_batch_matmul_v2 %x, %w, %g {antiquant_group_size = 32} : tensor<4x3xf16>
  func.return %y : tensor<4x3xf16>
}
// -----
func.func @f(%x: tensor<4x8xf16>, %w: tensor<8x3xi8>, %s: tensor<3xf16>, %g: tensor<2x3xf16>, %q: tensor<2xf32>) -> tensor<4x3xf16> {
  // expected-error @+1 {{a single row or column}}
  %y = ascend.weight_quant_batch_matmul_v2 %x, %w, %g : tensor<4x3xf16>
  func.return %y : tensor<4x3xf16>
}
// -----
func.func @f(%x: tensor<4x8xf16>, %w: tensor<8x3xi8>, %s: tensor<3xf16>, %g: tensor<2x3xf16>, %q: tensor<2xf32>, %two: tensor<2xf16>) -> tensor<4x3xf16> {
  // expected-error @+1 {{a scale does not broadcast}}
  %y = ascend.weight_quant_batch_matmul_v2 %x, %w, %two : tensor<4x3xf16>
  func.return %y : tensor<4x3xf16>
}
// -----
func.func @f(%x: tensor<4x8xf16>, %w: tensor<8x3xi8>, %s: tensor<3xf16>, %g: tensor<2x3xf16>, %q: tensor<2xf32>) -> tensor<4x3xi8> {
  // expected-error @+1 {{must hold f32}}
  %y = ascend.weight_quant_batch_matmul_v2 %x, %w, %s, none, %s : tensor<4x3xi8>
  func.return %y : tensor<4x3xi8>
}
// -----
func.func @f(%x: tensor<4x8xf16>, %w: tensor<8x3xi8>, %s: tensor<3xf16>, %g: tensor<2x3xf16>, %q: tensor<2xf32>) -> tensor<4x3xi8> {
  // expected-error @+1 {{a scale does not broadcast}}
  %y = ascend.weight_quant_batch_matmul_v2 %x, %w, %s, none, %q : tensor<4x3xi8>
  func.return %y : tensor<4x3xi8>
}
// -----
func.func @f(%v: tensor<2x5x4xi8>, %i: tensor<2xi32>, %u: tensor<2x1x4xi8>, %x: tensor<2x1x4xf16>, %s: tensor<4xf32>) -> tensor<2x1x4xi8> {
  // expected-error @+1 {{x must hold f16, bf16 or f32}}
  %y = ascend.ascend_quant_v2 %u, %s : tensor<2x1x4xi8>
  func.return %y : tensor<2x1x4xi8>
}
// -----
func.func @f(%v: tensor<2x5x4xi8>, %i: tensor<2xi32>, %u: tensor<2x1x4xi8>, %x: tensor<2x1x4xf16>, %s: tensor<4xf32>) -> tensor<2x1x4xi8> {
  // expected-error @+1 {{out of range}}
  %y = ascend.ascend_quant_v2 %x, %x {axis = 3} : tensor<2x1x4xi8>
  func.return %y : tensor<2x1x4xi8>
}
// -----
func.func @f(%v: tensor<2x5x4xi8>, %i: tensor<2xi32>, %u: tensor<2x1x4xi8>, %x: tensor<2x1x4xf16>, %s: tensor<4xf32>) -> tensor<2x1x4xi8> {
  // expected-error @+1 {{one axis that is not 1}}
  %y = ascend.ascend_quant_v2 %x, %x : tensor<2x1x4xi8>
  func.return %y : tensor<2x1x4xi8>
}
// -----
func.func @f(%v: tensor<2x5x4xi8>, %i: tensor<2xi32>, %u: tensor<2x1x4xi8>, %x: tensor<2x1x4xf16>, %s: tensor<4xf32>) -> tensor<2x1x4xi8> {
  // expected-error @+1 {{does not fit the axis}}
  %y = ascend.ascend_quant_v2 %x, %s {axis = 0} : tensor<2x1x4xi8>
  func.return %y : tensor<2x1x4xi8>
}
// -----
func.func @f(%v: tensor<2x5x4xi8>, %i: tensor<2xi32>, %u: tensor<2x1x4xi8>, %x: tensor<2x1x4xf16>, %s: tensor<4xf32>) -> tensor<2x1x4xf8E5M2> {
  // expected-error @+1 {{round_mode must be round}}
  %y = ascend.ascend_quant_v2 %x, %s {round_mode = "ceil"} : tensor<2x1x4xf8E5M2>
  func.return %y : tensor<2x1x4xf8E5M2>
}
// -----
func.func @f(%v: tensor<2x5x4xi8>, %i: tensor<2xi32>, %u: tensor<2x1x4xi8>, %x: tensor<2x1x4xf16>, %s: tensor<4xf32>) -> tensor<2x5x4xi8> {
  // expected-error @+1 {{reduce must be}}
  %y = ascend.scatter %v, %i, %u {reduce = "add"} : tensor<2x5x4xi8>
  func.return %y : tensor<2x5x4xi8>
}
// -----
func.func @f(%v: tensor<2x5x4xi8>, %i: tensor<2xi32>, %u: tensor<2x1x4xi8>, %x: tensor<2x1x4xf16>, %s: tensor<4xf32>) -> tensor<2x5x4xi8> {
  // expected-error @+1 {{indices must hold}}
  %y = ascend.scatter %v, %s, %u : tensor<2x5x4xi8>
  func.return %y : tensor<2x5x4xi8>
}
// -----
func.func @f(%v: tensor<2x5x4xi8>, %i: tensor<2xi32>, %u: tensor<2x1x4xi8>, %x: tensor<2x1x4xf16>, %s: tensor<4xf32>) -> tensor<2x5x4xi8> {
  // expected-error @+1 {{an axis of var but its first}}
  %y = ascend.scatter %v, %i, %u {axis = 0} : tensor<2x5x4xi8>
  func.return %y : tensor<2x5x4xi8>
}
// -----
func.func @f(%v: tensor<2x5xi8>, %i: tensor<2x3xi32>) -> tensor<2x5xi8> {
  // expected-error @+1 {{a list of pairs}}
  %y = ascend.scatter %v, %i, %v : tensor<2x5xi8>
  func.return %y : tensor<2x5xi8>
}
// -----
func.func @f(%v: tensor<2x5x4xi8>, %i: tensor<2xi32>, %u: tensor<2x1x4xi8>, %x: tensor<2x1x4xf16>, %s: tensor<4xf32>) -> tensor<2x5x4xi8> {
  // expected-error @+1 {{out of range}}
  %y = ascend.scatter %v, %i, %u {axis = 4} : tensor<2x5x4xi8>
  func.return %y : tensor<2x5x4xi8>
}
// -----
func.func @f(%v: tensor<2x5x4xi8>, %i: tensor<2xi32>, %u: tensor<2x1x4xi8>, %x: tensor<2x1x4xf16>, %s: tensor<4xf32>, %w: tensor<2xi8>) -> tensor<2x5x4xi8> {
  // expected-error @+1 {{updates must have rank 3}}
  %y = ascend.scatter %v, %i, %w : tensor<2x5x4xi8>
  func.return %y : tensor<2x5x4xi8>
}
// -----
func.func @f(%v: tensor<2x5x4xi8>, %i: tensor<2xi32>, %u: tensor<2x1x4xi8>, %x: tensor<2x1x4xf16>, %s: tensor<4xf32>) -> tensor<2x5x4xi8> {
  // expected-error @+1 {{the updates and the places}}
  %y = ascend.scatter %v, %i, %u : tensor<2x5x4xi8>
  func.return %y : tensor<2x5x4xi8>
}
// -----
func.func @f(%v: tensor<2x5x4xi8>, %i: tensor<2xi32>, %u: tensor<2x1x4xi8>, %x: tensor<2x1x4xf16>, %s: tensor<4xf32>) -> tensor<2x5x4xi8> {
  // expected-error @+1 {{operands mix}}
  %y = ascend.scatter %v, %i, %x : tensor<2x5x4xi8>
  func.return %y : tensor<2x5x4xi8>
}
// -----
func.func @f(%v: tensor<2x5x4xi8>, %i: tensor<2xi32>, %u: tensor<2x1x4xi8>, %x: tensor<2x1x4xf16>, %s: tensor<4xf32>) -> tensor<2x1x4xf16> {
  // expected-error @+1 {{var must hold i8 or f8}}
  %y = ascend.quant_update_scatter %x, %i, %x, %s : tensor<2x1x4xf16>
  func.return %y : tensor<2x1x4xf16>
}
// -----
func.func @f(%v: tensor<2x5x4xi8>, %i: tensor<2xi32>, %u: tensor<2x1x4xi8>, %x: tensor<2x1x4xf16>, %s: tensor<4xf32>) -> tensor<2x5x4xi8> {
  // expected-error @+1 {{x must hold f16, bf16 or f32}}
  %y = ascend.quant_update_scatter %v, %i, %u, %s : tensor<2x5x4xi8>
  func.return %y : tensor<2x5x4xi8>
}
// -----
func.func @f(%x: tensor<2x1x8xf16>, %i: tensor<2xi32>, %v: tensor<2x3x1x8xi4>, %s: tensor<2x3xf32>) -> (tensor<2x3xi4>, tensor<2xf32>, tensor<2xf32>) {
  // expected-error @+1 {{rows of f16 or bf16}}
  %q, %a, %b = ascend.dynamic_quant_v2 %s : tensor<2x3xi4>, tensor<2xf32>, tensor<2xf32>
  func.return %q, %a, %b : tensor<2x3xi4>, tensor<2xf32>, tensor<2xf32>
}
// -----
func.func @f(%x: tensor<2x1x8xf16>, %i: tensor<2xi32>, %v: tensor<2x3x1x8xi4>, %s: tensor<2x3xf32>) -> (tensor<2x3x8xi4>, tensor<1x2x3xf32>, tensor<1x2x3xf32>) {
  // expected-error @+1 {{var must have rank 4}}
  %a, %b, %c = ascend.dynamic_quant_update_scatter_v2 %x, %i, %x, %s, %s : tensor<2x3x8xi4>, tensor<1x2x3xf32>, tensor<1x2x3xf32>
  func.return %a, %b, %c : tensor<2x3x8xi4>, tensor<1x2x3xf32>, tensor<1x2x3xf32>
}
// -----
func.func @f(%x: tensor<2x1x8xf16>, %i: tensor<2xi32>, %v: tensor<2x3x1x8xi4>, %s: tensor<2x3xf32>) -> (tensor<2x3x8xi4>, tensor<1x2x3xf32>, tensor<1x2x3xf32>) {
  // expected-error @+1 {{an operand must be}}
  %a, %b, %c = ascend.dynamic_quant_update_scatter_v2 %x, %i, %v, %s, %i : tensor<2x3x8xi4>, tensor<1x2x3xf32>, tensor<1x2x3xf32>
  func.return %a, %b, %c : tensor<2x3x8xi4>, tensor<1x2x3xf32>, tensor<1x2x3xf32>
}

// RUN: ascend-opt %s | filecheck %s
// RUN: ASCEND_ROUNDTRIP
// The products on quantised operands, the writes into caches, and bitcast.

func.func @products(%a: tensor<4x8xi8>, %b: tensor<8x3xi8>, %s: tensor<3xf32>, %m: tensor<1x3xf32>, %r: tensor<4x1xf32>, %c: tensor<3xi32>, %x: tensor<8x4xf16>, %w: tensor<3x8xi8>, %g: tensor<3x2xf16>) -> tensor<4x3xf16> {
  %v3 = ascend.quant_batch_matmul_v3 %a, %b, %s, none, %c {group_size = 1} : tensor<4x3xf16>
  %v4 = ascend.quant_batch_matmul_v4 %a, %b, %c, none, %s : tensor<4x3xbf16>
  %y = ascend.weight_quant_batch_matmul_v2 %x, %w, %g {transpose_x = true, transpose_weight = true, antiquant_group_size = 4} : tensor<4x3xf16>
  func.return %y : tensor<4x3xf16>
}
// CHECK-LABEL: func.func @products(
// CHECK-NEXT: %v3 = ascend.quant_batch_matmul_v3 %a, %b, %s, none, %c {group_size = 1} : tensor<4x3xf16>
// CHECK-NEXT: %v4 = ascend.quant_batch_matmul_v4 %a, %b, %c, none, %s : tensor<4x3xbf16>
// CHECK-NEXT: %y = ascend.weight_quant_batch_matmul_v2 %x, %w, %g {transpose_x = true, transpose_weight = true, antiquant_group_size = 4} : tensor<4x3xf16>

func.func @caches(%v: tensor<2x5x4xi8>, %i: tensor<2xi32>, %u: tensor<2x1x4xi8>, %x: tensor<2x1x4xf16>, %s: tensor<4xf32>) -> tensor<2x5x4xi8> {
  %q = ascend.ascend_quant_v2 %x, %s {sqrt_mode = true, round_mode = "ceil", axis = 2} : tensor<2x1x4xi8>
  %a = ascend.scatter %v, %i, %q {reduce = "none", axis = 1} : tensor<2x5x4xi8>
  %b = ascend.quant_update_scatter %a, %i, %x, %s {reciprocal_scale = true} : tensor<2x5x4xi8>
  func.return %b : tensor<2x5x4xi8>
}
// CHECK-LABEL: func.func @caches(
// CHECK-NEXT: %q = ascend.ascend_quant_v2 %x, %s {sqrt_mode = true, round_mode = "ceil", axis = 2} : tensor<2x1x4xi8>
// CHECK-NEXT: %a = ascend.scatter %v, %i, %q {reduce = "none", axis = 1} : tensor<2x5x4xi8>
// CHECK-NEXT: %b = ascend.quant_update_scatter %a, %i, %x, %s {reciprocal_scale = true} : tensor<2x5x4xi8>

func.func @four_bits(%x: tensor<2x1x8xf16>, %i: tensor<2xi32>, %v: tensor<2x3x1x8xi4>, %s: tensor<2x3xf32>) -> (tensor<2x3x8xi4>, tensor<1x2x3xf32>, tensor<1x2x3xf32>) {
  %q, %scale, %offset = ascend.dynamic_quant_v2 %x : tensor<2x1x8xi4>, tensor<2x1xf32>, tensor<2x1xf32>
  %words = ascend.bitcast %q : tensor<2x1xi32>
  %a, %b, %c = ascend.dynamic_quant_update_scatter_v2 %x, %i, %v, %s, %s : tensor<2x3x8xi4>, tensor<1x2x3xf32>, tensor<1x2x3xf32>
  func.return %a, %b, %c : tensor<2x3x8xi4>, tensor<1x2x3xf32>, tensor<1x2x3xf32>
}
// CHECK-LABEL: func.func @four_bits(
// CHECK-NEXT: %q, %scale, %offset = ascend.dynamic_quant_v2 %x : tensor<2x1x8xi4>, tensor<2x1xf32>, tensor<2x1xf32>
// CHECK-NEXT: %words = ascend.bitcast %q : tensor<2x1xi32>
// CHECK-NEXT: %a, %b, %c = ascend.dynamic_quant_update_scatter_v2 %x, %i, %v, %s, %s : tensor<2x3x8xi4>, tensor<1x2x3xf32>, tensor<1x2x3xf32>

// RUN: ascend-opt %s | filecheck %s
// RUN: ASCEND_ROUNDTRIP
// GE's other forms of a product, and quantisation by rows.

// CHECK-LABEL: @forms(
// CHECK-NEXT: %0 = ascend.scaled_mat_mul %w, %w, %w, %one, %one {transpose_a = true, transpose_b = true} : tensor<4x4xf16>
// CHECK-NEXT: %1 = ascend.vector_mat_mul %v, %x, %v {adj_x2 = true} : tensor<2x4xf16>
// CHECK-NEXT: %2 = ascend.transpose_batch_mat_mul %rows, %x {perm_x1 = [1, 0, 2], perm_x2 = [0, 2, 1], batch_split_factor = 2} : tensor<2x4x4xf16>
// CHECK-NEXT: %3, %4 = ascend.dynamic_quant %x, %v : tensor<2x4x4xf8E5M2>, tensor<2x4xf32>
// CHECK-NEXT: %5, %6, %7, %8, %9, %10, %11 = ascend.add_rms_norm_dynamic_quant_v2 %x, %x, %v, %v, %v : tensor<2x4x4xi8>, tensor<2x4x4xi8>, tensor<2x4x4xf32>, tensor<2x4x4xf16>, tensor<2x4x4xf16>, tensor<2x4xf32>, tensor<2x4xf32>
// CHECK-NEXT: %12, %13, %14, %15, %16, %17 = ascend.multi_add_rms_norm_dynamic_quant %x, %x, %x, %v, %v : tensor<2x4x4xi8>, tensor<1xi8>, tensor<2x4x4xf16>, tensor<2x4x4xf16>, tensor<2x4xf32>, tensor<1xf32>
// CHECK-NEXT: func.return %0, %1, %2, %3, %5, %12 : tensor<4x4xf16>, tensor<2x4xf16>, tensor<2x4x4xf16>, tensor<2x4x4xf8E5M2>, tensor<2x4x4xi8>, tensor<2x4x4xi8>
func.func @forms(%x: tensor<2x4x4xf16>, %w: tensor<4x4xf16>, %v: tensor<4xf16>, %one: tensor<1xf16>, %rows: tensor<4x2x4xf16>) -> (tensor<4x4xf16>, tensor<2x4xf16>, tensor<2x4x4xf16>, tensor<2x4x4xf8E5M2>, tensor<2x4x4xi8>, tensor<2x4x4xi8>) {
  %0 = ascend.scaled_mat_mul %w, %w, %w, %one, %one {transpose_a = true, transpose_b = true} : tensor<4x4xf16>
  %1 = ascend.vector_mat_mul %v, %x, %v {adj_x2 = true} : tensor<2x4xf16>
  %2 = ascend.transpose_batch_mat_mul %rows, %x {perm_x1 = [1, 0, 2], perm_x2 = [0, 2, 1], batch_split_factor = 2} : tensor<2x4x4xf16>
  %3, %4 = ascend.dynamic_quant %x, %v : tensor<2x4x4xf8E5M2>, tensor<2x4xf32>
  %5, %6, %7, %8, %9, %10, %11 = ascend.add_rms_norm_dynamic_quant_v2 %x, %x, %v, %v, %v : tensor<2x4x4xi8>, tensor<2x4x4xi8>, tensor<2x4x4xf32>, tensor<2x4x4xf16>, tensor<2x4x4xf16>, tensor<2x4xf32>, tensor<2x4xf32>
  %12, %13, %14, %15, %16, %17 = ascend.multi_add_rms_norm_dynamic_quant %x, %x, %x, %v, %v : tensor<2x4x4xi8>, tensor<1xi8>, tensor<2x4x4xf16>, tensor<2x4x4xf16>, tensor<2x4xf32>, tensor<1xf32>
  func.return %0, %1, %2, %3, %5, %12 : tensor<4x4xf16>, tensor<2x4xf16>, tensor<2x4x4xf16>, tensor<2x4x4xf8E5M2>, tensor<2x4x4xi8>, tensor<2x4x4xi8>
}

// Transposes around a batch of products go into the product.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=BatchMatMul2TransposeBatchMatMulFusionPass
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s --check-prefixes=CHECK,ON-910B
// RUN: filecheck %s --check-prefixes=WHY,WHY-910B < %t
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s --check-prefixes=CHECK,ON-950
// RUN: filecheck %s --check-prefixes=WHY,WHY-950 < %t
// RUN: %{fuse} --fusion-pipeline=310p --verify-diagnostics

// CHECK-LABEL: @both_sides(
// CHECK-NEXT: %0 = ascend.transpose_batch_mat_mul %a, %b {perm_x1 = [1, 0, 2]} : tensor<3x2x5xf32>
// CHECK-NEXT: func.return %0 : tensor<3x2x5xf32>
// WHY: remark: BatchMatMul2TransposeBatchMatMulFusionPass: transpose_d, batch_mat_mul_v2, transpose_d -> transpose_batch_mat_mul
func.func @both_sides(%a: tensor<3x2x4xf32>, %b: tensor<2x4x5xf32>) -> tensor<3x2x5xf32> {
  %0 = ascend.transpose_d %a {perm = [1, 0, 2]} : tensor<2x3x4xf32>
  %1 = ascend.batch_mat_mul_v2 %0, %b : tensor<2x3x5xf32>
  %2 = ascend.transpose_d %1 {perm = [1, 0, 2]} : tensor<3x2x5xf32>
  func.return %2 : tensor<3x2x5xf32>
}

// -----

// CHECK-LABEL: @aligned(
// CHECK-NEXT: %0 = ascend.transpose_batch_mat_mul %a, %b : tensor<3x2x128xf16>
// CHECK-NEXT: func.return %0 : tensor<3x2x128xf16>
// WHY: remark: BatchMatMul2TransposeBatchMatMulFusionPass: batch_mat_mul_v2, transpose_d -> transpose_batch_mat_mul
func.func @aligned(%a: tensor<2x3x128xf16>, %b: tensor<2x128x128xf16>) -> tensor<3x2x128xf16> {
  %0 = ascend.batch_mat_mul_v2 %a, %b : tensor<2x3x128xf16>
  %1 = ascend.transpose_d %0 {perm = [1, 0, 2]} : tensor<3x2x128xf16>
  func.return %1 : tensor<3x2x128xf16>
}

// -----

// Before 950, only f32 after a transpose may have any K and N.
// ON-910B-LABEL: @unaligned(
// ON-910B-NEXT: %0 = ascend.transpose_d %a {perm = [1, 0, 2]} : tensor<2x3x4xf16>
// ON-910B-NEXT: %1 = ascend.batch_mat_mul_v2 %0, %b : tensor<2x3x5xf16>
// ON-910B-NEXT: %2 = ascend.transpose_d %1 {perm = [1, 0, 2]} : tensor<3x2x5xf16>
// ON-910B-NEXT: func.return %2 : tensor<3x2x5xf16>
// WHY-910B: remark: BatchMatMul2TransposeBatchMatMulFusionPass declined: K or N is not a multiple of 128
// ON-950-LABEL: @unaligned(
// ON-950-NEXT: %0 = ascend.transpose_batch_mat_mul %a, %b {perm_x1 = [1, 0, 2]} : tensor<3x2x5xf16>
// ON-950-NEXT: func.return %0 : tensor<3x2x5xf16>
// WHY-950: remark: BatchMatMul2TransposeBatchMatMulFusionPass: transpose_d, batch_mat_mul_v2, transpose_d -> transpose_batch_mat_mul
func.func @unaligned(%a: tensor<3x2x4xf16>, %b: tensor<2x4x5xf16>) -> tensor<3x2x5xf16> {
  %0 = ascend.transpose_d %a {perm = [1, 0, 2]} : tensor<2x3x4xf16>
  %1 = ascend.batch_mat_mul_v2 %0, %b : tensor<2x3x5xf16>
  %2 = ascend.transpose_d %1 {perm = [1, 0, 2]} : tensor<3x2x5xf16>
  func.return %2 : tensor<3x2x5xf16>
}

// -----

// ON-910B-LABEL: @columns_first(
// ON-910B-NEXT: %0 = ascend.transpose_d %a {perm = [1, 0, 2]} : tensor<2x3x4xf32>
// ON-910B-NEXT: %1 = ascend.batch_mat_mul_v2 %0, %b {adj_x2 = true} : tensor<2x3x5xf32>
// ON-910B-NEXT: %2 = ascend.transpose_d %1 {perm = [1, 0, 2]} : tensor<3x2x5xf32>
// ON-910B-NEXT: func.return %2 : tensor<3x2x5xf32>
// WHY-910B: remark: BatchMatMul2TransposeBatchMatMulFusionPass declined: x2 is transposed
// ON-950-LABEL: @columns_first(
// ON-950-NEXT: %0 = ascend.transpose_batch_mat_mul %a, %b {perm_x1 = [1, 0, 2], perm_x2 = [0, 2, 1]} : tensor<3x2x5xf32>
// ON-950-NEXT: func.return %0 : tensor<3x2x5xf32>
// WHY-950: remark: BatchMatMul2TransposeBatchMatMulFusionPass: transpose_d, batch_mat_mul_v2, transpose_d -> transpose_batch_mat_mul
func.func @columns_first(%a: tensor<3x2x4xf32>, %b: tensor<2x5x4xf32>) -> tensor<3x2x5xf32> {
  %0 = ascend.transpose_d %a {perm = [1, 0, 2]} : tensor<2x3x4xf32>
  %1 = ascend.batch_mat_mul_v2 %0, %b {adj_x2 = true} : tensor<2x3x5xf32>
  %2 = ascend.transpose_d %1 {perm = [1, 0, 2]} : tensor<3x2x5xf32>
  func.return %2 : tensor<3x2x5xf32>
}

// -----

// CHECK-LABEL: @split(
// CHECK-NEXT: %0 = ascend.transpose_batch_mat_mul %a, %b {perm_x1 = [1, 0, 2], batch_split_factor = 2} : tensor<2x3x10xf32>
// CHECK-NEXT: func.return %0 : tensor<2x3x10xf32>
// WHY: remark: BatchMatMul2TransposeBatchMatMulFusionPass: transpose_d, batch_mat_mul_v2, transpose_d -> transpose_batch_mat_mul
// WHY: remark: BatchMatMul2TransposeBatchMatMulFusionPass: transpose_batch_mat_mul, reshape, reshape, transpose_d -> transpose_batch_mat_mul
func.func @split(%a: tensor<3x4x4xf32>, %b: tensor<4x4x5xf32>) -> tensor<2x3x10xf32> {
  %0 = ascend.transpose_d %a {perm = [1, 0, 2]} : tensor<4x3x4xf32>
  %1 = ascend.batch_mat_mul_v2 %0, %b : tensor<4x3x5xf32>
  %2 = ascend.transpose_d %1 {perm = [1, 0, 2]} : tensor<3x4x5xf32>
  %3 = ascend.const dense<[3, 1, 20]> : tensor<3xi64>
  %4 = ascend.reshape %2, %3 : tensor<3x1x20xf32>
  %5 = ascend.const dense<[3, 2, 10]> : tensor<3xi64>
  %6 = ascend.reshape %4, %5 : tensor<3x2x10xf32>
  %7 = ascend.transpose_d %6 {perm = [1, 0, 2]} : tensor<2x3x10xf32>
  func.return %7 : tensor<2x3x10xf32>
}

// -----

// CHECK-LABEL: @split_across_rows(
// CHECK-NEXT: %0 = ascend.transpose_batch_mat_mul %a, %b {perm_x1 = [1, 0, 2]} : tensor<3x4x5xf32>
// CHECK-NEXT: %1 = ascend.const dense<[6, 2, 5]> : tensor<3xi64>
// CHECK-NEXT: %2 = ascend.reshape %0, %1 : tensor<6x2x5xf32>
// CHECK-NEXT: %3 = ascend.transpose_d %2 {perm = [1, 0, 2]} : tensor<2x6x5xf32>
// CHECK-NEXT: func.return %3 : tensor<2x6x5xf32>
// WHY: remark: BatchMatMul2TransposeBatchMatMulFusionPass: transpose_d, batch_mat_mul_v2, transpose_d -> transpose_batch_mat_mul
// WHY: remark: BatchMatMul2TransposeBatchMatMulFusionPass declined: the reshape changes the rows
func.func @split_across_rows(%a: tensor<3x4x4xf32>, %b: tensor<4x4x5xf32>) -> tensor<2x6x5xf32> {
  %0 = ascend.transpose_d %a {perm = [1, 0, 2]} : tensor<4x3x4xf32>
  %1 = ascend.batch_mat_mul_v2 %0, %b : tensor<4x3x5xf32>
  %2 = ascend.transpose_d %1 {perm = [1, 0, 2]} : tensor<3x4x5xf32>
  %3 = ascend.const dense<[6, 2, 5]> : tensor<3xi64>
  %4 = ascend.reshape %2, %3 : tensor<6x2x5xf32>
  %5 = ascend.transpose_d %4 {perm = [1, 0, 2]} : tensor<2x6x5xf32>
  func.return %5 : tensor<2x6x5xf32>
}

// -----

// Before 950, the first transpose stays if B * K is 65536 or more.
// ON-910B-LABEL: @long_stride(
// ON-910B-NEXT: %0 = ascend.transpose_d %a {perm = [1, 0, 2]} : tensor<256x1x256xf32>
// ON-910B-NEXT: %1 = ascend.transpose_batch_mat_mul %0, %b : tensor<1x256x1xf32>
// ON-910B-NEXT: func.return %1 : tensor<1x256x1xf32>
// WHY-910B: remark: BatchMatMul2TransposeBatchMatMulFusionPass: batch_mat_mul_v2, transpose_d -> transpose_batch_mat_mul
// ON-950-LABEL: @long_stride(
// ON-950-NEXT: %0 = ascend.transpose_batch_mat_mul %a, %b {perm_x1 = [1, 0, 2]} : tensor<1x256x1xf32>
// ON-950-NEXT: func.return %0 : tensor<1x256x1xf32>
// WHY-950: remark: BatchMatMul2TransposeBatchMatMulFusionPass: transpose_d, batch_mat_mul_v2, transpose_d -> transpose_batch_mat_mul
func.func @long_stride(%a: tensor<1x256x256xf32>, %b: tensor<256x256x1xf32>) -> tensor<1x256x1xf32> {
  %0 = ascend.transpose_d %a {perm = [1, 0, 2]} : tensor<256x1x256xf32>
  %1 = ascend.batch_mat_mul_v2 %0, %b : tensor<256x1x1xf32>
  %2 = ascend.transpose_d %1 {perm = [1, 0, 2]} : tensor<1x256x1xf32>
  func.return %2 : tensor<1x256x1xf32>
}

// -----

// CHECK-LABEL: @single_rows(
// CHECK-NEXT: %0 = ascend.squeeze %a {axis = [2]} : tensor<3x2x4xf32>
// CHECK-NEXT: %1 = ascend.squeeze %b {axis = [0]} : tensor<2x5x4xf32>
// CHECK-NEXT: %2 = ascend.transpose_batch_mat_mul %0, %1 {perm_x1 = [1, 0, 2], perm_x2 = [0, 2, 1]} : tensor<3x2x5xf32>
// CHECK-NEXT: %3 = ascend.unsqueeze %2 {axes = [2]} : tensor<3x2x1x5xf32>
// CHECK-NEXT: func.return %3 : tensor<3x2x1x5xf32>
// WHY: remark: BatchMatMul2TransposeBatchMatMulFusionPass: batch_mat_mul_v2 -> squeeze, squeeze, transpose_batch_mat_mul, unsqueeze
func.func @single_rows(%a: tensor<3x2x1x4xf32>, %b: tensor<1x2x5x4xf32>) -> tensor<3x2x1x5xf32> {
  %0 = ascend.batch_mat_mul_v2 %a, %b {adj_x2 = true} : tensor<3x2x1x5xf32>
  func.return %0 : tensor<3x2x1x5xf32>
}

// -----

// CHECK-LABEL: @single_rows_of_f16(
// CHECK-NEXT: %0 = ascend.batch_mat_mul_v2 %a, %b : tensor<3x2x1x5xf16>
// CHECK-NEXT: func.return %0 : tensor<3x2x1x5xf16>
func.func @single_rows_of_f16(%a: tensor<3x2x1x4xf16>, %b: tensor<1x2x4x5xf16>) -> tensor<3x2x1x5xf16> {
  %0 = ascend.batch_mat_mul_v2 %a, %b : tensor<3x2x1x5xf16>
  func.return %0 : tensor<3x2x1x5xf16>
}

// -----

// CHECK-LABEL: @two_rows(
// CHECK-NEXT: %0 = ascend.batch_mat_mul_v2 %a, %b : tensor<3x2x2x5xf32>
// CHECK-NEXT: func.return %0 : tensor<3x2x2x5xf32>
func.func @two_rows(%a: tensor<3x2x2x4xf32>, %b: tensor<1x2x4x5xf32>) -> tensor<3x2x2x5xf32> {
  %0 = ascend.batch_mat_mul_v2 %a, %b : tensor<3x2x2x5xf32>
  func.return %0 : tensor<3x2x2x5xf32>
}

// -----

// CHECK-LABEL: @dynamic(
// CHECK-NEXT: %0 = ascend.transpose_d %a {perm = [1, 0, 2]} : tensor<2x?x4xf32>
// CHECK-NEXT: %1 = ascend.batch_mat_mul_v2 %0, %b : tensor<2x?x5xf32>
// CHECK-NEXT: %2 = ascend.transpose_d %1 {perm = [1, 0, 2]} : tensor<?x2x5xf32>
// CHECK-NEXT: func.return %2 : tensor<?x2x5xf32>
// WHY: remark: BatchMatMul2TransposeBatchMatMulFusionPass declined: a shape is dynamic
func.func @dynamic(%a: tensor<?x2x4xf32>, %b: tensor<2x4x5xf32>) -> tensor<?x2x5xf32> {
  %0 = ascend.transpose_d %a {perm = [1, 0, 2]} : tensor<2x?x4xf32>
  %1 = ascend.batch_mat_mul_v2 %0, %b : tensor<2x?x5xf32>
  %2 = ascend.transpose_d %1 {perm = [1, 0, 2]} : tensor<?x2x5xf32>
  func.return %2 : tensor<?x2x5xf32>
}

// -----

// CHECK-LABEL: @bias(
// CHECK-NEXT: %0 = ascend.transpose_d %a {perm = [1, 0, 2]} : tensor<2x3x4xf32>
// CHECK-NEXT: %1 = ascend.batch_mat_mul_v2 %0, %b, %bias : tensor<2x3x5xf32>
// CHECK-NEXT: %2 = ascend.transpose_d %1 {perm = [1, 0, 2]} : tensor<3x2x5xf32>
// CHECK-NEXT: func.return %2 : tensor<3x2x5xf32>
// WHY: remark: BatchMatMul2TransposeBatchMatMulFusionPass declined: the product has a bias
func.func @bias(%a: tensor<3x2x4xf32>, %b: tensor<2x4x5xf32>, %bias: tensor<5xf32>) -> tensor<3x2x5xf32> {
  %0 = ascend.transpose_d %a {perm = [1, 0, 2]} : tensor<2x3x4xf32>
  %1 = ascend.batch_mat_mul_v2 %0, %b, %bias : tensor<2x3x5xf32>
  %2 = ascend.transpose_d %1 {perm = [1, 0, 2]} : tensor<3x2x5xf32>
  func.return %2 : tensor<3x2x5xf32>
}

// -----

// CHECK-LABEL: @broadcast_batch(
// CHECK-NEXT: %0 = ascend.transpose_d %a {perm = [1, 0, 2]} : tensor<2x3x4xf32>
// CHECK-NEXT: %1 = ascend.batch_mat_mul_v2 %0, %b : tensor<2x3x5xf32>
// CHECK-NEXT: %2 = ascend.transpose_d %1 {perm = [1, 0, 2]} : tensor<3x2x5xf32>
// CHECK-NEXT: func.return %2 : tensor<3x2x5xf32>
// WHY: remark: BatchMatMul2TransposeBatchMatMulFusionPass declined: a batch is broadcast
func.func @broadcast_batch(%a: tensor<3x2x4xf32>, %b: tensor<1x4x5xf32>) -> tensor<3x2x5xf32> {
  %0 = ascend.transpose_d %a {perm = [1, 0, 2]} : tensor<2x3x4xf32>
  %1 = ascend.batch_mat_mul_v2 %0, %b : tensor<2x3x5xf32>
  %2 = ascend.transpose_d %1 {perm = [1, 0, 2]} : tensor<3x2x5xf32>
  func.return %2 : tensor<3x2x5xf32>
}

// -----

// CHECK-LABEL: @other_order(
// CHECK-NEXT: %0 = ascend.transpose_d %a {perm = [1, 0, 2]} : tensor<2x3x4xf32>
// CHECK-NEXT: %1 = ascend.batch_mat_mul_v2 %0, %b : tensor<2x3x5xf32>
// CHECK-NEXT: %2 = ascend.transpose_d %1 {perm = [2, 0, 1]} : tensor<5x2x3xf32>
// CHECK-NEXT: func.return %2 : tensor<5x2x3xf32>
func.func @other_order(%a: tensor<3x2x4xf32>, %b: tensor<2x4x5xf32>) -> tensor<5x2x3xf32> {
  %0 = ascend.transpose_d %a {perm = [1, 0, 2]} : tensor<2x3x4xf32>
  %1 = ascend.batch_mat_mul_v2 %0, %b : tensor<2x3x5xf32>
  %2 = ascend.transpose_d %1 {perm = [2, 0, 1]} : tensor<5x2x3xf32>
  func.return %2 : tensor<5x2x3xf32>
}

// -----

// CHECK-LABEL: @integers(
// CHECK-NEXT: %0 = ascend.transpose_d %a {perm = [1, 0, 2]} : tensor<2x3x4xi32>
// CHECK-NEXT: %1 = ascend.batch_mat_mul_v2 %0, %b : tensor<2x3x5xi32>
// CHECK-NEXT: %2 = ascend.transpose_d %1 {perm = [1, 0, 2]} : tensor<3x2x5xi32>
// CHECK-NEXT: func.return %2 : tensor<3x2x5xi32>
// WHY-910B: remark: BatchMatMul2TransposeBatchMatMulFusionPass declined: K or N is not a multiple of 128
// WHY-950: remark: BatchMatMul2TransposeBatchMatMulFusionPass declined: the replacement would not verify: x must hold floats, not i32
func.func @integers(%a: tensor<3x2x4xi32>, %b: tensor<2x4x5xi32>) -> tensor<3x2x5xi32> {
  %0 = ascend.transpose_d %a {perm = [1, 0, 2]} : tensor<2x3x4xi32>
  %1 = ascend.batch_mat_mul_v2 %0, %b : tensor<2x3x5xi32>
  %2 = ascend.transpose_d %1 {perm = [1, 0, 2]} : tensor<3x2x5xi32>
  func.return %2 : tensor<3x2x5xi32>
}

// A vector in a product becomes a matrix of one row or column.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=MatMulUnsqueezeSqueezeFusionPass
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s --check-prefixes=CHECK,ON-910B
// RUN: filecheck %s --check-prefixes=WHY,WHY-910B < %t
// RUN: %{fuse} --fusion-pipeline=310p 2> %t | filecheck %s --check-prefixes=CHECK,ON-310P
// RUN: filecheck %s --check-prefixes=WHY,WHY-310P < %t

// CHECK-LABEL: @row(
// CHECK-NEXT: %0 = ascend.unsqueeze %a {axes = [0]} : tensor<1x3xf16>
// CHECK-NEXT: %1 = ascend.mat_mul_v2 %0, %b : tensor<1x4xf16>
// CHECK-NEXT: %2 = ascend.squeeze %1 {axis = [-2]} : tensor<4xf16>
// CHECK-NEXT: func.return %2 : tensor<4xf16>
// WHY: remark: MatMulUnsqueezeSqueezeFusionPass: vector_mat_mul -> unsqueeze, mat_mul_v2, squeeze
func.func @row(%a: tensor<3xf16>, %b: tensor<3x4xf16>) -> tensor<4xf16> {
  %0 = ascend.vector_mat_mul %a, %b : tensor<4xf16>
  func.return %0 : tensor<4xf16>
}

// -----

// CHECK-LABEL: @dynamic_column(
// CHECK-NEXT: %0 = ascend.unsqueeze %b {axes = [1]} : tensor<3x1xf16>
// CHECK-NEXT: %1 = ascend.mat_mul_v2 %a, %0 : tensor<?x1xf16>
// CHECK-NEXT: %2 = ascend.squeeze %1 {axis = [-1]} : tensor<?xf16>
// CHECK-NEXT: func.return %2 : tensor<?xf16>
// WHY: remark: MatMulUnsqueezeSqueezeFusionPass: vector_mat_mul -> unsqueeze, mat_mul_v2, squeeze
func.func @dynamic_column(%a: tensor<?x3xf16>, %b: tensor<3xf16>) -> tensor<?xf16> {
  %0 = ascend.vector_mat_mul %a, %b : tensor<?xf16>
  func.return %0 : tensor<?xf16>
}

// -----

// CHECK-LABEL: @row_and_batch(
// CHECK-NEXT: %0 = ascend.unsqueeze %a {axes = [0]} : tensor<1x3xf16>
// CHECK-NEXT: %1 = ascend.batch_mat_mul_v2 %0, %b : tensor<2x1x4xf16>
// CHECK-NEXT: %2 = ascend.squeeze %1 {axis = [-2]} : tensor<2x4xf16>
// CHECK-NEXT: func.return %2 : tensor<2x4xf16>
// WHY: remark: MatMulUnsqueezeSqueezeFusionPass: vector_mat_mul -> unsqueeze, batch_mat_mul_v2, squeeze
func.func @row_and_batch(%a: tensor<3xf16>, %b: tensor<2x3x4xf16>) -> tensor<2x4xf16> {
  %0 = ascend.vector_mat_mul %a, %b : tensor<2x4xf16>
  func.return %0 : tensor<2x4xf16>
}

// -----

// CHECK-LABEL: @batch_and_column(
// CHECK-NEXT: %0 = ascend.unsqueeze %b {axes = [1]} : tensor<3x1xf16>
// CHECK-NEXT: %1 = ascend.batch_mat_mul_v2 %a, %0 {adj_x1 = true} : tensor<2x4x1xf16>
// CHECK-NEXT: %2 = ascend.squeeze %1 {axis = [-1]} : tensor<2x4xf16>
// CHECK-NEXT: func.return %2 : tensor<2x4xf16>
// WHY: remark: MatMulUnsqueezeSqueezeFusionPass: vector_mat_mul -> unsqueeze, batch_mat_mul_v2, squeeze
func.func @batch_and_column(%a: tensor<2x3x4xf16>, %b: tensor<3xf16>) -> tensor<2x4xf16> {
  %0 = ascend.vector_mat_mul %a, %b {adj_x1 = true} : tensor<2x4xf16>
  func.return %0 : tensor<2x4xf16>
}

// -----

// CHECK-LABEL: @bias_and_flag(
// CHECK-NEXT: %0 = ascend.unsqueeze %a {axes = [0]} : tensor<1x3xbf16>
// CHECK-NEXT: %1 = ascend.mat_mul_v2 %0, %b, %bias {transpose_x2 = true} : tensor<1x4xbf16>
// CHECK-NEXT: %2 = ascend.squeeze %1 {axis = [-2]} : tensor<4xbf16>
// CHECK-NEXT: func.return %2 : tensor<4xbf16>
// WHY: remark: MatMulUnsqueezeSqueezeFusionPass: vector_mat_mul -> unsqueeze, mat_mul_v2, squeeze
func.func @bias_and_flag(%a: tensor<3xbf16>, %b: tensor<4x3xbf16>, %bias: tensor<4xbf16>) -> tensor<4xbf16> {
  %0 = ascend.vector_mat_mul %a, %b, %bias {adj_x2 = true} : tensor<4xbf16>
  func.return %0 : tensor<4xbf16>
}

// -----

// CHECK-LABEL: @two_vectors(
// CHECK-NEXT: %0 = ascend.unsqueeze %a {axes = [0]} : tensor<1x3xf16>
// CHECK-NEXT: %1 = ascend.unsqueeze %b {axes = [1]} : tensor<3x1xf16>
// CHECK-NEXT: %2 = ascend.mat_mul_v2 %0, %1 : tensor<1x1xf16>
// CHECK-NEXT: func.return %2 : tensor<1x1xf16>
// WHY: remark: MatMulUnsqueezeSqueezeFusionPass: vector_mat_mul -> unsqueeze, unsqueeze, mat_mul_v2
func.func @two_vectors(%a: tensor<3xf16>, %b: tensor<3xf16>) -> tensor<1x1xf16> {
  %0 = ascend.vector_mat_mul %a, %b : tensor<1x1xf16>
  func.return %0 : tensor<1x1xf16>
}

// -----

// CHECK-LABEL: @dot(
// CHECK-NEXT: %0 = ascend.unsqueeze %a {axes = [0]} : tensor<1x3xf16>
// CHECK-NEXT: %1 = ascend.unsqueeze %b {axes = [1]} : tensor<3x1xf16>
// CHECK-NEXT: %2 = ascend.mat_mul_v2 %0, %1 : tensor<1x1xf16>
// CHECK-NEXT: %3 = ascend.squeeze %2 {axis = [-2, -1]} : tensor<f16>
// CHECK-NEXT: func.return %3 : tensor<f16>
// WHY: remark: MatMulUnsqueezeSqueezeFusionPass: vector_mat_mul -> unsqueeze, unsqueeze, mat_mul_v2, squeeze
func.func @dot(%a: tensor<3xf16>, %b: tensor<3xf16>) -> tensor<f16> {
  %0 = ascend.vector_mat_mul %a, %b : tensor<f16>
  func.return %0 : tensor<f16>
}

// -----

// A target with FixPipe gets the dequant next to the product.
// ON-910B-LABEL: @dequant(
// ON-910B-NEXT: %0 = ascend.unsqueeze %a {axes = [0]} : tensor<1x3xi8>
// ON-910B-NEXT: %1 = ascend.mat_mul_v2 %0, %b, %bias : tensor<1x4xi32>
// ON-910B-NEXT: %2 = ascend.ascend_dequant %1, %scale : tensor<1x4xf16>
// ON-910B-NEXT: %3 = ascend.squeeze %2 {axis = [-2]} : tensor<4xf16>
// ON-910B-NEXT: func.return %3 : tensor<4xf16>
// WHY-910B: remark: MatMulUnsqueezeSqueezeFusionPass: vector_mat_mul, ascend_dequant -> unsqueeze, mat_mul_v2, ascend_dequant, squeeze
// ON-310P-LABEL: @dequant(
// ON-310P-NEXT: %0 = ascend.unsqueeze %a {axes = [0]} : tensor<1x3xi8>
// ON-310P-NEXT: %1 = ascend.mat_mul_v2 %0, %b, %bias : tensor<1x4xi32>
// ON-310P-NEXT: %2 = ascend.squeeze %1 {axis = [-2]} : tensor<4xi32>
// ON-310P-NEXT: %3 = ascend.ascend_dequant %2, %scale : tensor<4xf16>
// ON-310P-NEXT: func.return %3 : tensor<4xf16>
// WHY-310P: remark: MatMulUnsqueezeSqueezeFusionPass: vector_mat_mul -> unsqueeze, mat_mul_v2, squeeze
func.func @dequant(%a: tensor<3xi8>, %b: tensor<3x4xi8>, %bias: tensor<4xi32>, %scale: tensor<4xf16>) -> tensor<4xf16> {
  %0 = ascend.vector_mat_mul %a, %b, %bias : tensor<4xi32>
  %1 = ascend.ascend_dequant %0, %scale : tensor<4xf16>
  func.return %1 : tensor<4xf16>
}

// -----

// ON-910B-LABEL: @dequant_of_column(
// ON-910B-NEXT: %0 = ascend.unsqueeze %b {axes = [1]} : tensor<3x1xi8>
// ON-910B-NEXT: %1 = ascend.mat_mul_v2 %a, %0 : tensor<2x1xi32>
// ON-910B-NEXT: %2 = ascend.ascend_dequant %1, %scale : tensor<2x1xf16>
// ON-910B-NEXT: %3 = ascend.squeeze %2 {axis = [-1]} : tensor<2xf16>
// ON-910B-NEXT: func.return %3 : tensor<2xf16>
// WHY-910B: remark: MatMulUnsqueezeSqueezeFusionPass: vector_mat_mul, ascend_dequant -> unsqueeze, mat_mul_v2, ascend_dequant, squeeze
// ON-310P-LABEL: @dequant_of_column(
// ON-310P-NEXT: %0 = ascend.unsqueeze %b {axes = [1]} : tensor<3x1xi8>
// ON-310P-NEXT: %1 = ascend.mat_mul_v2 %a, %0 : tensor<2x1xi32>
// ON-310P-NEXT: %2 = ascend.squeeze %1 {axis = [-1]} : tensor<2xi32>
// ON-310P-NEXT: %3 = ascend.ascend_dequant %2, %scale : tensor<2xf16>
// ON-310P-NEXT: func.return %3 : tensor<2xf16>
// WHY-310P: remark: MatMulUnsqueezeSqueezeFusionPass: vector_mat_mul -> unsqueeze, mat_mul_v2, squeeze
func.func @dequant_of_column(%a: tensor<2x3xi8>, %b: tensor<3xi8>, %scale: tensor<1xf16>) -> tensor<2xf16> {
  %0 = ascend.vector_mat_mul %a, %b : tensor<2xi32>
  %1 = ascend.ascend_dequant %0, %scale : tensor<2xf16>
  func.return %1 : tensor<2xf16>
}

// -----

// These scales would have to run along the rows.
// CHECK-LABEL: @dequant_by_row(
// CHECK-NEXT: %0 = ascend.unsqueeze %b {axes = [1]} : tensor<3x1xi8>
// CHECK-NEXT: %1 = ascend.mat_mul_v2 %a, %0 : tensor<2x1xi32>
// CHECK-NEXT: %2 = ascend.squeeze %1 {axis = [-1]} : tensor<2xi32>
// CHECK-NEXT: %3 = ascend.ascend_dequant %2, %scale : tensor<2xf16>
// CHECK-NEXT: func.return %3 : tensor<2xf16>
// WHY: remark: MatMulUnsqueezeSqueezeFusionPass: vector_mat_mul -> unsqueeze, mat_mul_v2, squeeze
func.func @dequant_by_row(%a: tensor<2x3xi8>, %b: tensor<3xi8>, %scale: tensor<2xf16>) -> tensor<2xf16> {
  %0 = ascend.vector_mat_mul %a, %b : tensor<2xi32>
  %1 = ascend.ascend_dequant %0, %scale : tensor<2xf16>
  func.return %1 : tensor<2xf16>
}

// -----

// CHECK-LABEL: @no_vector(
// CHECK-NEXT: %0 = ascend.mat_mul_v2 %a, %a : tensor<3x3xf32>
// CHECK-NEXT: %1 = ascend.einsum %a, %a {equation = "ij,ij->i"} : tensor<3xf32>
// CHECK-NEXT: func.return %0, %1 : tensor<3x3xf32>, tensor<3xf32>
func.func @no_vector(%a: tensor<3x3xf32>) -> (tensor<3x3xf32>, tensor<3xf32>) {
  %0 = ascend.mat_mul_v2 %a, %a : tensor<3x3xf32>
  %1 = ascend.einsum %a, %a {equation = "ij,ij->i"} : tensor<3xf32>
  func.return %0, %1 : tensor<3x3xf32>, tensor<3xf32>
}

// Bias, scale, transposes and reshapes fold into a matrix product.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=MatMulBiasAddFusionPass,MatMulScaleFusionPass,BatchMatMulTransposeFusionPass,ReshapeMatMulFusionPass
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t

// CHECK-LABEL: @bias(
// CHECK-NEXT: %0 = ascend.const dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %1 = ascend.const dense<{{\[}}[-1.250000e+00, 2.500000e-01], [1.750000e+00, -2.500000e-01], [1.250000e+00, -7.500000e-01]]> : tensor<3x2xf32>
// CHECK-NEXT: %2 = ascend.batch_mat_mul_v2 %x, %1, %0 : tensor<?x4x2xf32>
// CHECK-NEXT: func.return %2 : tensor<?x4x2xf32>
func.func @bias(%x: tensor<?x4x3xf32> {ascend.dims = ["b", "", ""]}) -> tensor<?x4x2xf32> {
  %0 = ascend.const dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>
  %1 = ascend.const dense<[[-1.250000e+00, 2.500000e-01], [1.750000e+00, -2.500000e-01], [1.250000e+00, -7.500000e-01]]> : tensor<3x2xf32>
  %2 = ascend.batch_mat_mul_v2 %x, %1 : tensor<?x4x2xf32>
  %3 = ascend.add %0, %2 : tensor<?x4x2xf32>
  func.return %3 : tensor<?x4x2xf32>
}

// -----

// CHECK-LABEL: @computed_bias(
// CHECK-NEXT: %0 = ascend.const dense<{{\[}}[-1.250000e+00, 2.500000e-01], [1.750000e+00, -2.500000e-01], [1.250000e+00, -7.500000e-01]]> : tensor<3x2xf32>
// CHECK-NEXT: %1 = ascend.mat_mul_v2 %x, %0, %z : tensor<2x2xf32>
// CHECK-NEXT: func.return %1 : tensor<2x2xf32>
func.func @computed_bias(%x: tensor<2x3xf32>, %z: tensor<2xf32>) -> tensor<2x2xf32> {
  %0 = ascend.const dense<[[-1.250000e+00, 2.500000e-01], [1.750000e+00, -2.500000e-01], [1.250000e+00, -7.500000e-01]]> : tensor<3x2xf32>
  %1 = ascend.mat_mul_v2 %x, %0 : tensor<2x2xf32>
  %2 = ascend.add %1, %z : tensor<2x2xf32>
  func.return %2 : tensor<2x2xf32>
}

// -----

// CHECK-LABEL: @second_bias(
// CHECK-NEXT: %0 = ascend.const dense<{{\[}}[-1.250000e+00, 2.500000e-01], [1.750000e+00, -2.500000e-01], [1.250000e+00, -7.500000e-01]]> : tensor<3x2xf32>
// CHECK-NEXT: %1 = ascend.const dense<[1.100000e+01, 2.200000e+01]> : tensor<2xf32>
// CHECK-NEXT: %2 = ascend.mat_mul_v2 %x, %0, %1 : tensor<2x2xf32>
// CHECK-NEXT: func.return %2 : tensor<2x2xf32>
func.func @second_bias(%x: tensor<2x3xf32>) -> tensor<2x2xf32> {
  %0 = ascend.const dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>
  %1 = ascend.const dense<[[-1.250000e+00, 2.500000e-01], [1.750000e+00, -2.500000e-01], [1.250000e+00, -7.500000e-01]]> : tensor<3x2xf32>
  %2 = ascend.mat_mul_v2 %x, %1, %0 : tensor<2x2xf32>
  %3 = ascend.const dense<[[1.000000e+01, 2.000000e+01]]> : tensor<1x2xf32>
  %4 = ascend.add %2, %3 : tensor<2x2xf32>
  func.return %4 : tensor<2x2xf32>
}

// -----

// CHECK-LABEL: @bias_for_each_row(
// CHECK-NEXT: %0 = ascend.const dense<{{\[}}[-1.250000e+00, 2.500000e-01], [1.750000e+00, -2.500000e-01], [1.250000e+00, -7.500000e-01]]> : tensor<3x2xf32>
// CHECK-NEXT: %1 = ascend.mat_mul_v2 %x, %0 : tensor<2x2xf32>
// CHECK-NEXT: %2 = ascend.const dense<{{\[}}[1.000000e+00], [2.000000e+00]]> : tensor<2x1xf32>
// CHECK-NEXT: %3 = ascend.add %1, %2 : tensor<2x2xf32>
// CHECK-NEXT: func.return %3 : tensor<2x2xf32>
// WHY: MatMulBiasAddFusionPass declined: the addend is not one value for each channel
func.func @bias_for_each_row(%x: tensor<2x3xf32>) -> tensor<2x2xf32> {
  %0 = ascend.const dense<[[-1.250000e+00, 2.500000e-01], [1.750000e+00, -2.500000e-01], [1.250000e+00, -7.500000e-01]]> : tensor<3x2xf32>
  %1 = ascend.mat_mul_v2 %x, %0 : tensor<2x2xf32>
  %2 = ascend.const dense<[[1.000000e+00], [2.000000e+00]]> : tensor<2x1xf32>
  %3 = ascend.add %1, %2 : tensor<2x2xf32>
  func.return %3 : tensor<2x2xf32>
}

// -----

// CHECK-LABEL: @bias_widens(
// CHECK-NEXT: %0 = ascend.const dense<{{\[}}[-1.250000e+00, 2.500000e-01], [1.750000e+00, -2.500000e-01], [1.250000e+00, -7.500000e-01]]> : tensor<3x2xf32>
// CHECK-NEXT: %1 = ascend.mat_mul_v2 %x, %0 : tensor<2x2xf32>
// CHECK-NEXT: %2 = ascend.const dense<{{\[\[}}[1.000000e+00, 2.000000e+00]]]> : tensor<1x1x2xf32>
// CHECK-NEXT: %3 = ascend.add %1, %2 : tensor<1x2x2xf32>
// CHECK-NEXT: func.return %3 : tensor<1x2x2xf32>
// WHY: MatMulBiasAddFusionPass declined: the addend is not one value for each channel
func.func @bias_widens(%x: tensor<2x3xf32>) -> tensor<1x2x2xf32> {
  %0 = ascend.const dense<[[-1.250000e+00, 2.500000e-01], [1.750000e+00, -2.500000e-01], [1.250000e+00, -7.500000e-01]]> : tensor<3x2xf32>
  %1 = ascend.mat_mul_v2 %x, %0 : tensor<2x2xf32>
  %2 = ascend.const dense<[[[1.000000e+00, 2.000000e+00]]]> : tensor<1x1x2xf32>
  %3 = ascend.add %1, %2 : tensor<1x2x2xf32>
  func.return %3 : tensor<1x2x2xf32>
}

// -----

// CHECK-LABEL: @product_is_a_result(
// CHECK-NEXT: %0 = ascend.const dense<{{\[}}[-1.250000e+00, 2.500000e-01], [1.750000e+00, -2.500000e-01], [1.250000e+00, -7.500000e-01]]> : tensor<3x2xf32>
// CHECK-NEXT: %1 = ascend.mat_mul_v2 %x, %0 : tensor<2x2xf32>
// CHECK-NEXT: %2 = ascend.const dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %3 = ascend.add %1, %2 : tensor<2x2xf32>
// CHECK-NEXT: func.return %1, %3 : tensor<2x2xf32>, tensor<2x2xf32>
// WHY: MatMulBiasAddFusionPass declined: the product is also used elsewhere
func.func @product_is_a_result(%x: tensor<2x3xf32>) -> (tensor<2x2xf32>, tensor<2x2xf32>) {
  %0 = ascend.const dense<[[-1.250000e+00, 2.500000e-01], [1.750000e+00, -2.500000e-01], [1.250000e+00, -7.500000e-01]]> : tensor<3x2xf32>
  %1 = ascend.mat_mul_v2 %x, %0 : tensor<2x2xf32>
  %2 = ascend.const dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>
  %3 = ascend.add %1, %2 : tensor<2x2xf32>
  func.return %1, %3 : tensor<2x2xf32>, tensor<2x2xf32>
}

// -----

// CHECK-LABEL: @scale(
// CHECK-NEXT: %0 = ascend.const dense<{{\[}}[-2.500000e+00, 1.000000e+00], [3.500000e+00, -1.000000e+00], [2.500000e+00, -3.000000e+00]]> : tensor<3x2xf32>
// CHECK-NEXT: %1 = ascend.const dense<[2.000000e+00, 8.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %2 = ascend.mat_mul_v2 %x, %0, %1 : tensor<2x2xf32>
// CHECK-NEXT: func.return %2 : tensor<2x2xf32>
func.func @scale(%x: tensor<2x3xf32>) -> tensor<2x2xf32> {
  %0 = ascend.const dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>
  %1 = ascend.const dense<[[-1.250000e+00, 2.500000e-01], [1.750000e+00, -2.500000e-01], [1.250000e+00, -7.500000e-01]]> : tensor<3x2xf32>
  %2 = ascend.mat_mul_v2 %x, %1, %0 : tensor<2x2xf32>
  %3 = ascend.const dense<[2.000000e+00, 4.000000e+00]> : tensor<2xf32>
  %4 = ascend.mul %2, %3 : tensor<2x2xf32>
  func.return %4 : tensor<2x2xf32>
}

// -----

// CHECK-LABEL: @scale_of_a_transposed_weight(
// CHECK-NEXT: %0 = ascend.const dense<{{\[}}[-2.500000e+00, 5.000000e-01, 3.500000e+00], [-1.000000e+00, 5.000000e+00, -3.000000e+00]]> : tensor<2x3xf32>
// CHECK-NEXT: %1 = ascend.mat_mul_v2 %x, %0 {transpose_x2 = true} : tensor<2x2xf32>
// CHECK-NEXT: func.return %1 : tensor<2x2xf32>
func.func @scale_of_a_transposed_weight(%x: tensor<2x3xf32>) -> tensor<2x2xf32> {
  %0 = ascend.const dense<[[-1.250000e+00, 2.500000e-01, 1.750000e+00], [-2.500000e-01, 1.250000e+00, -7.500000e-01]]> : tensor<2x3xf32>
  %1 = ascend.mat_mul_v2 %x, %0 {transpose_x2 = true} : tensor<2x2xf32>
  %2 = ascend.const dense<[2.000000e+00, 4.000000e+00]> : tensor<2xf32>
  %3 = ascend.mul %1, %2 : tensor<2x2xf32>
  func.return %3 : tensor<2x2xf32>
}

// -----

// CHECK-LABEL: @batch_norm(
// CHECK-NEXT: %0 = ascend.const dense<{{\[}}[-2.500000e+00, -9.375000e-02], [3.500000e+00, 9.375000e-02], [2.500000e+00, 2.812500e-01]]> : tensor<3x2xf32>
// CHECK-NEXT: %1 = ascend.const dense<[-1.500000e+00, -2.500000e-01]> : tensor<2xf32>
// CHECK-NEXT: %2 = ascend.mat_mul_v2 %x, %0, %1 : tensor<2x2xf32>
// CHECK-NEXT: func.return %2 : tensor<2x2xf32>
func.func @batch_norm(%x: tensor<2x3xf32>) -> tensor<2x2xf32> {
  %0 = ascend.const dense<[[-1.250000e+00, 2.500000e-01], [1.750000e+00, -2.500000e-01], [1.250000e+00, -7.500000e-01]]> : tensor<3x2xf32>
  %1 = ascend.mat_mul_v2 %x, %0 : tensor<2x2xf32>
  %2 = ascend.const dense<[4.000000e+00, -1.500000e+00]> : tensor<2xf32>
  %3 = ascend.const dense<[5.000000e-01, -1.000000e+00]> : tensor<2xf32>
  %4 = ascend.const dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>
  %5 = ascend.const dense<[3.750000e+00, 1.575000e+01]> : tensor<2xf32>
  %6 = ascend.bn_infer %1, %2, %3, %4, %5 {epsilon = 2.500000e-01} : tensor<2x2xf32>
  func.return %6 : tensor<2x2xf32>
}

// -----

// CHECK-LABEL: @batch_norm_over_rows(
// CHECK-NEXT: %0 = ascend.const dense<{{\[}}[-1.250000e+00, 2.500000e-01], [1.750000e+00, -2.500000e-01], [1.250000e+00, -7.500000e-01]]> : tensor<3x2xf32>
// CHECK-NEXT: %1 = ascend.batch_mat_mul_v2 %x, %0 : tensor<1x2x2xf32>
// CHECK-NEXT: %2 = ascend.const dense<[4.000000e+00, -1.500000e+00]> : tensor<2xf32>
// CHECK-NEXT: %3 = ascend.const dense<[5.000000e-01, -1.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %4 = ascend.const dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %5 = ascend.const dense<[3.750000e+00, 1.575000e+01]> : tensor<2xf32>
// CHECK-NEXT: %6 = ascend.bn_infer %1, %2, %3, %4, %5 {epsilon = 2.500000e-01} : tensor<1x2x2xf32>
// CHECK-NEXT: func.return %6 : tensor<1x2x2xf32>
// WHY: MatMulScaleFusionPass declined: the channels are not the product's columns
func.func @batch_norm_over_rows(%x: tensor<1x2x3xf32>) -> tensor<1x2x2xf32> {
  %0 = ascend.const dense<[[-1.250000e+00, 2.500000e-01], [1.750000e+00, -2.500000e-01], [1.250000e+00, -7.500000e-01]]> : tensor<3x2xf32>
  %1 = ascend.batch_mat_mul_v2 %x, %0 : tensor<1x2x2xf32>
  %2 = ascend.const dense<[4.000000e+00, -1.500000e+00]> : tensor<2xf32>
  %3 = ascend.const dense<[5.000000e-01, -1.000000e+00]> : tensor<2xf32>
  %4 = ascend.const dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>
  %5 = ascend.const dense<[3.750000e+00, 1.575000e+01]> : tensor<2xf32>
  %6 = ascend.bn_infer %1, %2, %3, %4, %5 {epsilon = 2.500000e-01} : tensor<1x2x2xf32>
  func.return %6 : tensor<1x2x2xf32>
}

// -----

// CHECK-LABEL: @scale_for_each_row(
// CHECK-NEXT: %0 = ascend.const dense<{{\[}}[-1.250000e+00, 2.500000e-01], [1.750000e+00, -2.500000e-01], [1.250000e+00, -7.500000e-01]]> : tensor<3x2xf32>
// CHECK-NEXT: %1 = ascend.mat_mul_v2 %x, %0 : tensor<2x2xf32>
// CHECK-NEXT: %2 = ascend.const dense<{{\[}}[1.000000e+00], [2.000000e+00]]> : tensor<2x1xf32>
// CHECK-NEXT: %3 = ascend.mul %1, %2 : tensor<2x2xf32>
// CHECK-NEXT: func.return %3 : tensor<2x2xf32>
// WHY: MatMulScaleFusionPass declined: the factor is not one value for each channel
func.func @scale_for_each_row(%x: tensor<2x3xf32>) -> tensor<2x2xf32> {
  %0 = ascend.const dense<[[-1.250000e+00, 2.500000e-01], [1.750000e+00, -2.500000e-01], [1.250000e+00, -7.500000e-01]]> : tensor<3x2xf32>
  %1 = ascend.mat_mul_v2 %x, %0 : tensor<2x2xf32>
  %2 = ascend.const dense<[[1.000000e+00], [2.000000e+00]]> : tensor<2x1xf32>
  %3 = ascend.mul %1, %2 : tensor<2x2xf32>
  func.return %3 : tensor<2x2xf32>
}

// -----

// CHECK-LABEL: @transposes(
// CHECK-NEXT: %0 = ascend.batch_mat_mul_v2 %x, %z {adj_x1 = true} : tensor<2x4x5xf32>
// CHECK-NEXT: func.return %0 : tensor<2x4x5xf32>
func.func @transposes(%x: tensor<2x3x4xf32>, %z: tensor<3x5xf32>) -> tensor<2x4x5xf32> {
  %0 = ascend.transpose_d %x {perm = [0, 2, 1]} : tensor<2x4x3xf32>
  %1 = ascend.transpose_d %z {perm = [1, 0]} : tensor<5x3xf32>
  %2 = ascend.batch_mat_mul_v2 %0, %1 {adj_x2 = true} : tensor<2x4x5xf32>
  func.return %2 : tensor<2x4x5xf32>
}

// -----

// CHECK-LABEL: @transposed_batch(
// CHECK-NEXT: %0 = ascend.transpose_d %x {perm = [1, 0, 2]} : tensor<3x2x4xf32>
// CHECK-NEXT: %1 = ascend.batch_mat_mul_v2 %0, %z : tensor<3x2x5xf32>
// CHECK-NEXT: func.return %1 : tensor<3x2x5xf32>
func.func @transposed_batch(%x: tensor<2x3x4xf32>, %z: tensor<4x5xf32>) -> tensor<3x2x5xf32> {
  %0 = ascend.transpose_d %x {perm = [1, 0, 2]} : tensor<3x2x4xf32>
  %1 = ascend.batch_mat_mul_v2 %0, %z : tensor<3x2x5xf32>
  func.return %1 : tensor<3x2x5xf32>
}

// -----

// CHECK-LABEL: @identity_transpose(
// CHECK-NEXT: %0 = ascend.transpose_d %x {perm = [0, 1]} : tensor<3x3xf32>
// CHECK-NEXT: %1 = ascend.mat_mul_v2 %0, %z : tensor<3x2xf32>
// CHECK-NEXT: func.return %1 : tensor<3x2xf32>
func.func @identity_transpose(%x: tensor<3x3xf32>, %z: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %0 = ascend.transpose_d %x {perm = [0, 1]} : tensor<3x3xf32>
  %1 = ascend.mat_mul_v2 %0, %z : tensor<3x2xf32>
  func.return %1 : tensor<3x2xf32>
}

// -----

// CHECK-LABEL: @reshapes(
// CHECK-NEXT: %0 = ascend.const dense<{{\[}}[-1.250000e+00, 2.500000e-01], [1.750000e+00, -2.500000e-01], [1.250000e+00, -7.500000e-01]]> : tensor<3x2xf32>
// CHECK-NEXT: %1 = ascend.const dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %2 = ascend.batch_mat_mul_v2 %x, %0, %1 : tensor<?x?x2xf32>
// CHECK-NEXT: func.return %2 : tensor<?x?x2xf32>
func.func @reshapes(%x: tensor<?x?x3xf32> {ascend.dims = ["b", "s", ""]}) -> tensor<?x?x2xf32> {
  %0 = ascend.const dense<[-1, 3]> : tensor<2xi64>
  %1 = ascend.reshape %x, %0 : tensor<?x3xf32>
  %2 = ascend.const dense<[[-1.250000e+00, 2.500000e-01], [1.750000e+00, -2.500000e-01], [1.250000e+00, -7.500000e-01]]> : tensor<3x2xf32>
  %3 = ascend.const dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>
  %4 = ascend.mat_mul_v2 %1, %2, %3 : tensor<?x2xf32>
  %5 = ascend.shape %x {end = 2} : tensor<2xi64>
  %6 = ascend.const dense<2> : tensor<1xi64>
  %7 = ascend.concat_d %5, %6 {concat_dim = 0} : tensor<3xi64>
  %8 = ascend.reshape %4, %7 : tensor<?x?x2xf32>
  func.return %8 : tensor<?x?x2xf32>
}

// -----

// CHECK-LABEL: @reshape_splits_the_columns(
// CHECK-NEXT: %0 = ascend.const dense<[-1, 3]> : tensor<2xi64>
// CHECK-NEXT: %1 = ascend.reshape %x, %0 : tensor<4x3xf32>
// CHECK-NEXT: %2 = ascend.const dense<{{\[}}[-1.250000e+00, 2.500000e-01, 1.750000e+00, -2.500000e-01], [1.250000e+00, -7.500000e-01, 7.500000e-01, -1.250000e+00], [2.500000e-01, 1.750000e+00, -2.500000e-01, 1.250000e+00]]> : tensor<3x4xf32>
// CHECK-NEXT: %3 = ascend.mat_mul_v2 %1, %2 : tensor<4x4xf32>
// CHECK-NEXT: %4 = ascend.const dense<[4, 2, 2]> : tensor<3xi64>
// CHECK-NEXT: %5 = ascend.reshape %3, %4 : tensor<4x2x2xf32>
// CHECK-NEXT: func.return %5 : tensor<4x2x2xf32>
// WHY: ReshapeMatMulFusionPass declined: the last axis changes
func.func @reshape_splits_the_columns(%x: tensor<2x2x3xf32>) -> tensor<4x2x2xf32> {
  %0 = ascend.const dense<[-1, 3]> : tensor<2xi64>
  %1 = ascend.reshape %x, %0 : tensor<4x3xf32>
  %2 = ascend.const dense<[[-1.250000e+00, 2.500000e-01, 1.750000e+00, -2.500000e-01], [1.250000e+00, -7.500000e-01, 7.500000e-01, -1.250000e+00], [2.500000e-01, 1.750000e+00, -2.500000e-01, 1.250000e+00]]> : tensor<3x4xf32>
  %3 = ascend.mat_mul_v2 %1, %2 : tensor<4x4xf32>
  %4 = ascend.const dense<[4, 2, 2]> : tensor<3xi64>
  %5 = ascend.reshape %3, %4 : tensor<4x2x2xf32>
  func.return %5 : tensor<4x2x2xf32>
}

// -----

// CHECK-LABEL: @batch_norm_of_flattened_rows(
// CHECK-NEXT: %0 = ascend.const dense<[[5.000000e-01, 2.52982211], [1.500000e+00, 5.05964422]]> : tensor<2x2xf32>
// CHECK-NEXT: %1 = ascend.const dense<[2.500000e-01, -0.529822111]> : tensor<2xf32>
// CHECK-NEXT: %2 = ascend.batch_mat_mul_v2 %x, %0, %1 : tensor<3x2x2xf32>
// CHECK-NEXT: %y = ascend.flatten %2 {axis = 2} : tensor<6x2xf32>
// CHECK-NEXT: func.return %y : tensor<6x2xf32>
func.func @batch_norm_of_flattened_rows(%x: tensor<3x2x2xf32>) -> tensor<6x2xf32> {
  %w = ascend.const dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %product = ascend.batch_mat_mul_v2 %x, %w : tensor<3x2x2xf32>
  %rows = ascend.flatten %product {axis = 2} : tensor<6x2xf32>
  %p = ascend.const dense<[0.5, 2.0]> : tensor<2xf32>
  %y = ascend.bn_infer %rows, %p, %p, %p, %p {epsilon = 0.5} : tensor<6x2xf32>
  func.return %y : tensor<6x2xf32>
}

// -----

// CHECK-LABEL: @batch_norm_of_other_rows(
// CHECK-NEXT: %w = ascend.const dense<[[1.000000e+00, 2.000000e+00], [3.000000e+00, 4.000000e+00]]> : tensor<2x2xf32>
// CHECK-NEXT: %product = ascend.batch_mat_mul_v2 %x, %w : tensor<3x2x2xf32>
// CHECK-NEXT: %rows = ascend.flatten %product : tensor<3x4xf32>
// CHECK-NEXT: %p = ascend.const dense<[5.000000e-01, 2.000000e+00, 1.000000e+00, 4.000000e+00]> : tensor<4xf32>
// CHECK-NEXT: %y = ascend.bn_infer %rows, %p, %p, %p, %p {epsilon = 5.000000e-01} : tensor<3x4xf32>
// CHECK-NEXT: func.return %y : tensor<3x4xf32>
// WHY: MatMulScaleFusionPass declined: the channels are not the product's columns
func.func @batch_norm_of_other_rows(%x: tensor<3x2x2xf32>) -> tensor<3x4xf32> {
  %w = ascend.const dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %product = ascend.batch_mat_mul_v2 %x, %w : tensor<3x2x2xf32>
  %rows = ascend.flatten %product {axis = 1} : tensor<3x4xf32>
  %p = ascend.const dense<[0.5, 2.0, 1.0, 4.0]> : tensor<4xf32>
  %y = ascend.bn_infer %rows, %p, %p, %p, %p {epsilon = 0.5} : tensor<3x4xf32>
  func.return %y : tensor<3x4xf32>
}

// -----

// CHECK-LABEL: @one_column_would_underflow(
// CHECK-NEXT: %w = ascend.const dense<[[1.000000e+00, 1.000400e-03], [2.000000e+00, 2.000810e-03]]> : tensor<2x2xf16>
// CHECK-NEXT: %product = ascend.mat_mul_v2 %x, %w : tensor<1x2xf16>
// CHECK-NEXT: %scale = ascend.const dense<[1.000000e+00, 1.000400e-03]> : tensor<2xf16>
// CHECK-NEXT: %y = ascend.mul %product, %scale : tensor<1x2xf16>
// CHECK-NEXT: func.return %y : tensor<1x2xf16>
// WHY: MatMulScaleFusionPass declined: the folded weights would lose their precision in f16
func.func @one_column_would_underflow(%x: tensor<1x2xf16>) -> tensor<1x2xf16> {
  %w = ascend.const dense<[[1.0, 0.001], [2.0, 0.002]]> : tensor<2x2xf16>
  %product = ascend.mat_mul_v2 %x, %w : tensor<1x2xf16>
  %scale = ascend.const dense<[1.0, 0.001]> : tensor<2xf16>
  %y = ascend.mul %product, %scale : tensor<1x2xf16>
  func.return %y : tensor<1x2xf16>
}

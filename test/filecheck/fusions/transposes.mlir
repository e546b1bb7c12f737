// Transposes compose, and those that move no data go.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=TransposeMergePass,UnchangedTransposeRemovePass,Dim1TransposeToSqueezePass
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t

// CHECK-LABEL: @composed(
// CHECK-NEXT: %0 = ascend.transpose_d %x {perm = [2, 0, 1]} : tensor<4x2x3xf32>
// CHECK-NEXT: func.return %0 : tensor<4x2x3xf32>
func.func @composed(%x: tensor<2x3x4xf32>) -> tensor<4x2x3xf32> {
  %0 = ascend.transpose_d %x {perm = [2, 1, 0]} : tensor<4x3x2xf32>
  %1 = ascend.transpose_d %0 {perm = [0, 2, 1]} : tensor<4x2x3xf32>
  func.return %1 : tensor<4x2x3xf32>
}

// -----

// CHECK-LABEL: @inverse(
// CHECK-NEXT: %0 = ascend.const dense<[2, 0, 1]> : tensor<3xi64>
// CHECK-NEXT: %1 = ascend.transpose %x, %0 : tensor<4x2x3xf32>
// CHECK-NEXT: func.return %1, %x : tensor<4x2x3xf32>, tensor<2x3x4xf32>
func.func @inverse(%x: tensor<2x3x4xf32>) -> (tensor<4x2x3xf32>, tensor<2x3x4xf32>) {
  %0 = ascend.const dense<[2, 0, 1]> : tensor<3xi64>
  %1 = ascend.transpose %x, %0 : tensor<4x2x3xf32>
  %2 = ascend.const dense<[1, 2, 0]> : tensor<3xi64>
  %3 = ascend.transpose %1, %2 : tensor<2x3x4xf32>
  func.return %1, %3 : tensor<4x2x3xf32>, tensor<2x3x4xf32>
}

// -----

// CHECK-LABEL: @computed_permutation(
// CHECK-NEXT: %0 = ascend.transpose %x, %z : tensor<?x?x?xf32>
// CHECK-NEXT: %1 = ascend.transpose_d %0 {perm = [0, 2, 1]} : tensor<?x?x?xf32>
// CHECK-NEXT: func.return %1 : tensor<?x?x?xf32>
// WHY: TransposeMergePass declined: a permutation is not constant
func.func @computed_permutation(%x: tensor<2x3x4xf32>, %z: tensor<3xi64>) -> tensor<?x?x?xf32> {
  %0 = ascend.transpose %x, %z : tensor<?x?x?xf32>
  %1 = ascend.transpose_d %0 {perm = [0, 2, 1]} : tensor<?x?x?xf32>
  func.return %1 : tensor<?x?x?xf32>
}

// -----

// CHECK-LABEL: @moves_nothing(
// CHECK-NEXT: func.return %x : tensor<1x3x1xf32>
func.func @moves_nothing(%x: tensor<1x3x1xf32>) -> tensor<1x3x1xf32> {
  %0 = ascend.transpose_d %x {perm = [2, 1, 0]} : tensor<1x3x1xf32>
  func.return %0 : tensor<1x3x1xf32>
}

// -----

// CHECK-LABEL: @moves_only_ones(
// CHECK-NEXT: %0 = ascend.const dense<[0, 5, 1]> : tensor<3xi64>
// CHECK-NEXT: %1 = ascend.reshape %x, %0 : tensor<?x5x1xf32>
// CHECK-NEXT: func.return %1 : tensor<?x5x1xf32>
func.func @moves_only_ones(%x: tensor<?x1x5xf32> {ascend.dims = ["b", "", ""]}) -> tensor<?x5x1xf32> {
  %0 = ascend.transpose_d %x {perm = [0, 2, 1]} : tensor<?x5x1xf32>
  func.return %0 : tensor<?x5x1xf32>
}

// -----

// CHECK-LABEL: @equal_sizes_still_move(
// CHECK-NEXT: %0 = ascend.transpose_d %x {perm = [1, 0]} : tensor<3x3xf32>
// CHECK-NEXT: func.return %0 : tensor<3x3xf32>
func.func @equal_sizes_still_move(%x: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %0 = ascend.transpose_d %x {perm = [1, 0]} : tensor<3x3xf32>
  func.return %0 : tensor<3x3xf32>
}

// -----

// CHECK-LABEL: @dynamic_is_not_one(
// CHECK-NEXT: %0 = ascend.transpose_d %x {perm = [1, 0]} : tensor<3x?xf32>
// CHECK-NEXT: func.return %0 : tensor<3x?xf32>
func.func @dynamic_is_not_one(%x: tensor<?x3xf32>) -> tensor<3x?xf32> {
  %0 = ascend.transpose_d %x {perm = [1, 0]} : tensor<3x?xf32>
  func.return %0 : tensor<3x?xf32>
}

// -----

// CHECK-LABEL: @layout_transpose(
// CHECK-NEXT: %0 = ascend.transpose_d %x {perm = [0, 2, 3, 1]} : tensor<2x1x1x3xf16, #ascend.format<NHWC>>
// CHECK-NEXT: func.return %0 : tensor<2x1x1x3xf16, #ascend.format<NHWC>>
// WHY: Dim1TransposeToSqueezePass declined: it converts between formats
func.func @layout_transpose(%x: tensor<2x3x1x1xf16, #ascend.format<NCHW>>) -> tensor<2x1x1x3xf16, #ascend.format<NHWC>> {
  %0 = ascend.transpose_d %x {perm = [0, 2, 3, 1]} : tensor<2x1x1x3xf16, #ascend.format<NHWC>>
  func.return %0 : tensor<2x1x1x3xf16, #ascend.format<NHWC>>
}

// IndexByTensor becomes Index where its shapes are static.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=IndexByTensorStaticFusionPass
// RUN: %{fuse} --fusion-pipeline=310p 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY-A < %t

// CHECK-LABEL: @two_indices(
// CHECK-NEXT: %0 = ascend.const dense<1> : tensor<2xi64>
// CHECK-NEXT: %y = ascend.index %x, %0, %0, %i0, %i1 : tensor<2x5xf32>
// CHECK-NEXT: func.return %y : tensor<2x5xf32>
func.func @two_indices(%x: tensor<3x4x5xf32>, %i0: tensor<2xi64>, %i1: tensor<2xi64>) -> tensor<2x5xf32> {
  %y = ascend.index_by_tensor %x, %i0, %i1 {indices_mask = [1, 1]} : tensor<2x5xf32>
  func.return %y : tensor<2x5xf32>
}

// -----

// CHECK-LABEL: @one_index(
// CHECK-NEXT: %0 = ascend.const dense<[0, 1]> : tensor<2xi64>
// CHECK-NEXT: %y = ascend.index %x, %0, %0, %i0 : tensor<3x2x6x5xf16>
// CHECK-NEXT: func.return %y : tensor<3x2x6x5xf16>
func.func @one_index(%x: tensor<3x4x5xf16>, %i0: tensor<2x6xi64>) -> tensor<3x2x6x5xf16> {
  %y = ascend.index_by_tensor %x, %i0 {indices_mask = [0, 1]} : tensor<3x2x6x5xf16>
  func.return %y : tensor<3x2x6x5xf16>
}

// -----

// CHECK-LABEL: @adjacent_and_broadcast(
// CHECK-NEXT: %0 = ascend.const dense<[0, 1, 1]> : tensor<3xi64>
// CHECK-NEXT: %y = ascend.index %x, %0, %0, %i0, %i1 : tensor<2x6x7x5xf32>
// CHECK-NEXT: func.return %y : tensor<2x6x7x5xf32>
func.func @adjacent_and_broadcast(%x: tensor<2x3x4x5xf32>, %i0: tensor<6x1xi64>, %i1: tensor<7xi32>) -> tensor<2x6x7x5xf32> {
  %y = ascend.index_by_tensor %x, %i0, %i1 {indices_mask = [0, 1, 1]} : tensor<2x6x7x5xf32>
  func.return %y : tensor<2x6x7x5xf32>
}

// -----

// CHECK-LABEL: @apart(
// CHECK-NEXT: %0 = ascend.const dense<[0, 1, 0, 1]> : tensor<4xi64>
// CHECK-NEXT: %y = ascend.index %x, %0, %0, %i0, %i1 : tensor<6x2x4xf32>
// CHECK-NEXT: func.return %y : tensor<6x2x4xf32>
func.func @apart(%x: tensor<2x3x4x5xf32>, %i0: tensor<6xi64>, %i1: tensor<6xi64>) -> tensor<6x2x4xf32> {
  %y = ascend.index_by_tensor %x, %i0, %i1 {indices_mask = [0, 1, 0, 1]} : tensor<6x2x4xf32>
  func.return %y : tensor<6x2x4xf32>
}

// -----

// CHECK-LABEL: @dynamic_x(
// CHECK-NEXT: %y = ascend.index_by_tensor
// CHECK-NEXT: func.return
// WHY-A: declined: a shape is dynamic
func.func @dynamic_x(%x: tensor<?x4xf32>, %i0: tensor<2xi64>) -> tensor<2x4xf32> {
  %y = ascend.index_by_tensor %x, %i0 {indices_mask = [1]} : tensor<2x4xf32>
  func.return %y : tensor<2x4xf32>
}

// -----

// CHECK-LABEL: @dynamic_result(
// CHECK-NEXT: %y = ascend.index_by_tensor
// CHECK-NEXT: func.return
// WHY-A: declined: a shape is dynamic
func.func @dynamic_result(%x: tensor<3x4xf32>, %i0: tensor<?xi64>) -> tensor<?x4xf32> {
  %y = ascend.index_by_tensor %x, %i0 {indices_mask = [1]} : tensor<?x4xf32>
  func.return %y : tensor<?x4xf32>
}

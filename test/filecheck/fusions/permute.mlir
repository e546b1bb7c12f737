// Permute becomes TransposeD, or Transpose on 950.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=PermuteFusionPass
// RUN: %{fuse} --fusion-pipeline=310b 2> %t | filecheck %s --check-prefixes=CHECK,NOT-950
// RUN: %{fuse} --fusion-pipeline=310p 2> %t | filecheck %s --check-prefixes=CHECK,NOT-950
// RUN: %{fuse} --fusion-pipeline=910 2> %t | filecheck %s --check-prefixes=CHECK,NOT-950
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s --check-prefixes=CHECK,NOT-950
// RUN: %{fuse} --fusion-pipeline=A3 2> %t | filecheck %s --check-prefixes=CHECK,NOT-950
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s --check-prefixes=CHECK,ON-950

// CHECK-LABEL: @perm(
// NOT-950-NEXT: %0 = ascend.transpose_d %x {perm = [2, 0, 1]} : tensor<4x2x3xf32>
// NOT-950-NEXT: func.return %0 : tensor<4x2x3xf32>
// ON-950-NEXT: %0 = ascend.const dense<[2, 0, 1]> : tensor<3xi64>
// ON-950-NEXT: %1 = ascend.transpose %x, %0 : tensor<4x2x3xf32>
// ON-950-NEXT: func.return %1 : tensor<4x2x3xf32>
func.func @perm(%x: tensor<2x3x4xf32>) -> tensor<4x2x3xf32> {
  %0 = ascend.permute %x {perm = [2, 0, 1]} : tensor<4x2x3xf32>
  func.return %0 : tensor<4x2x3xf32>
}

// -----

// CHECK-LABEL: @order(
// NOT-950-NEXT: %0 = ascend.transpose_d %x {perm = [1, 0]} : tensor<3x2xf16>
// NOT-950-NEXT: func.return %0 : tensor<3x2xf16>
// ON-950-NEXT: %0 = ascend.const dense<[1, 0]> : tensor<2xi64>
// ON-950-NEXT: %1 = ascend.transpose %x, %0 : tensor<3x2xf16>
// ON-950-NEXT: func.return %1 : tensor<3x2xf16>
func.func @order(%x: tensor<2x3xf16>) -> tensor<3x2xf16> {
  %0 = ascend.permute %x {order = [1, 0]} : tensor<3x2xf16>
  func.return %0 : tensor<3x2xf16>
}

// -----

// CHECK-LABEL: @perm_before_order(
// NOT-950-NEXT: %0 = ascend.transpose_d %x {perm = [1, 0, 2]} : tensor<3x2x4xf32>
// NOT-950-NEXT: func.return %0 : tensor<3x2x4xf32>
// ON-950-NEXT: %0 = ascend.const dense<[1, 0, 2]> : tensor<3xi64>
// ON-950-NEXT: %1 = ascend.transpose %x, %0 : tensor<3x2x4xf32>
// ON-950-NEXT: func.return %1 : tensor<3x2x4xf32>
func.func @perm_before_order(%x: tensor<2x3x4xf32>) -> tensor<3x2x4xf32> {
  %0 = ascend.permute %x {perm = [1, 0, 2], order = [2, 1, 0]} : tensor<3x2x4xf32>
  func.return %0 : tensor<3x2x4xf32>
}

// -----

// CHECK-LABEL: @one_op_for_0321(
// NOT-950-NEXT: %0 = ascend.transpose_d %x {perm = [0, 3, 2, 1]} : tensor<1x4x3x2xf16>
// NOT-950-NEXT: func.return %0 : tensor<1x4x3x2xf16>
// ON-950-NEXT: %0 = ascend.const dense<[0, 3, 2, 1]> : tensor<4xi64>
// ON-950-NEXT: %1 = ascend.transpose %x, %0 : tensor<1x4x3x2xf16>
// ON-950-NEXT: func.return %1 : tensor<1x4x3x2xf16>
func.func @one_op_for_0321(%x: tensor<1x2x3x4xf16, #ascend.format<NCHW>>) -> tensor<1x4x3x2xf16> {
  %0 = ascend.permute %x {perm = [0, 3, 2, 1]} : tensor<1x4x3x2xf16>
  func.return %0 : tensor<1x4x3x2xf16>
}

// -----

// CHECK-LABEL: @keeps_the_format(
// NOT-950-NEXT: %0 = ascend.transpose_d %x {perm = [0, 2, 3, 1]} : tensor<?x3x4x2xf16, #ascend.format<NHWC>>
// NOT-950-NEXT: func.return %0 : tensor<?x3x4x2xf16, #ascend.format<NHWC>>
// ON-950-NEXT: %0 = ascend.const dense<[0, 2, 3, 1]> : tensor<4xi64>
// ON-950-NEXT: %1 = ascend.transpose %x, %0 : tensor<?x3x4x2xf16, #ascend.format<NHWC>>
// ON-950-NEXT: func.return %1 : tensor<?x3x4x2xf16, #ascend.format<NHWC>>
func.func @keeps_the_format(%x: tensor<?x2x3x4xf16, #ascend.format<NCHW>>) -> tensor<?x3x4x2xf16, #ascend.format<NHWC>> {
  %0 = ascend.permute %x {perm = [0, 2, 3, 1]} : tensor<?x3x4x2xf16, #ascend.format<NHWC>>
  func.return %0 : tensor<?x3x4x2xf16, #ascend.format<NHWC>>
}

// -----

// CHECK-LABEL: @unknown_rank(
// NOT-950-NEXT: %0 = ascend.transpose_d %x {perm = [1, 0]} : tensor<?x?xf32>
// NOT-950-NEXT: func.return %0 : tensor<?x?xf32>
// ON-950-NEXT: %0 = ascend.const dense<[1, 0]> : tensor<2xi64>
// ON-950-NEXT: %1 = ascend.transpose %x, %0 : tensor<?x?xf32>
// ON-950-NEXT: func.return %1 : tensor<?x?xf32>
func.func @unknown_rank(%x: tensor<*xf32>) -> tensor<?x?xf32> {
  %0 = ascend.permute %x {perm = [1, 0]} : tensor<?x?xf32>
  func.return %0 : tensor<?x?xf32>
}

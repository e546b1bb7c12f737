// Transposes move through ops where that leaves fewer.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=TransposeMotionPass
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s

// CHECK-LABEL: @elementwise(
// CHECK-NEXT: %0 = ascend.relu %x : tensor<2x3x4xf32>
// CHECK-NEXT: %1 = ascend.const dense<{{\[\[}}[1.000000e+00], [2.000000e+00], [3.000000e+00]]]> : tensor<1x3x1xf32>
// CHECK-NEXT: %2 = ascend.add %0, %1 : tensor<2x3x4xf32>
// CHECK-NEXT: func.return %2 : tensor<2x3x4xf32>
func.func @elementwise(%x: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %0 = ascend.transpose_d %x {perm = [2, 0, 1]} : tensor<4x2x3xf32>
  %1 = ascend.relu %0 : tensor<4x2x3xf32>
  %2 = ascend.const dense<[1.000000e+00, 2.000000e+00, 3.000000e+00]> : tensor<3xf32>
  %3 = ascend.add %1, %2 : tensor<4x2x3xf32>
  %4 = ascend.transpose_d %3 {perm = [1, 2, 0]} : tensor<2x3x4xf32>
  func.return %4 : tensor<2x3x4xf32>
}

// -----

// CHECK-LABEL: @two_inputs(
// CHECK-NEXT: %0 = ascend.mul %x, %z : tensor<2x3x4xf32>
// CHECK-NEXT: %1 = ascend.transpose_d %0 {perm = [2, 0, 1]} : tensor<4x2x3xf32>
// CHECK-NEXT: func.return %1 : tensor<4x2x3xf32>
func.func @two_inputs(%x: tensor<2x3x4xf32>, %z: tensor<2x3x4xf32>) -> tensor<4x2x3xf32> {
  %0 = ascend.transpose_d %x {perm = [2, 0, 1]} : tensor<4x2x3xf32>
  %1 = ascend.transpose_d %z {perm = [2, 0, 1]} : tensor<4x2x3xf32>
  %2 = ascend.mul %0, %1 : tensor<4x2x3xf32>
  func.return %2 : tensor<4x2x3xf32>
}

// -----

// CHECK-LABEL: @reduction(
// CHECK-NEXT: %0 = ascend.const dense<1> : tensor<1xi64>
// CHECK-NEXT: %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<2x1x4xf32>
// CHECK-NEXT: %2 = ascend.sub %x, %1 : tensor<2x3x4xf32>
// CHECK-NEXT: func.return %2 : tensor<2x3x4xf32>
func.func @reduction(%x: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %0 = ascend.transpose_d %x {perm = [2, 0, 1]} : tensor<4x2x3xf32>
  %1 = ascend.const dense<-1> : tensor<1xi64>
  %2 = ascend.reduce_mean %0, %1 {keep_dims = true} : tensor<4x2x1xf32>
  %3 = ascend.sub %0, %2 : tensor<4x2x3xf32>
  %4 = ascend.transpose_d %3 {perm = [1, 2, 0]} : tensor<2x3x4xf32>
  func.return %4 : tensor<2x3x4xf32>
}

// -----

// CHECK-LABEL: @reduction_drops_the_moved_axis(
// CHECK-NEXT: %0 = ascend.const dense<2> : tensor<1xi64>
// CHECK-NEXT: %1 = ascend.reduce_mean %x, %0 : tensor<2x3xf32>
// CHECK-NEXT: func.return %1 : tensor<2x3xf32>
func.func @reduction_drops_the_moved_axis(%x: tensor<2x3x4xf32>) -> tensor<2x3xf32> {
  %0 = ascend.transpose_d %x {perm = [2, 0, 1]} : tensor<4x2x3xf32>
  %1 = ascend.const dense<0> : tensor<1xi64>
  %2 = ascend.reduce_mean %0, %1 : tensor<2x3xf32>
  func.return %2 : tensor<2x3xf32>
}

// -----

// CHECK-LABEL: @concat(
// CHECK-NEXT: %0 = ascend.concat_d %x, %z {concat_dim = 1} : tensor<2x6x4xf32>
// CHECK-NEXT: func.return %0 : tensor<2x6x4xf32>
func.func @concat(%x: tensor<2x3x4xf32>, %z: tensor<2x3x4xf32>) -> tensor<2x6x4xf32> {
  %0 = ascend.transpose_d %x {perm = [2, 0, 1]} : tensor<4x2x3xf32>
  %1 = ascend.transpose_d %z {perm = [2, 0, 1]} : tensor<4x2x3xf32>
  %2 = ascend.concat_d %0, %1 {concat_dim = -1} : tensor<4x2x6xf32>
  %3 = ascend.transpose_d %2 {perm = [1, 2, 0]} : tensor<2x6x4xf32>
  func.return %3 : tensor<2x6x4xf32>
}

// -----

// CHECK-LABEL: @pad_and_slice(
// CHECK-NEXT: %0 = ascend.const dense<[0, 0, 1, 2, 0, 0]> : tensor<6xi64>
// CHECK-NEXT: %1 = ascend.pad_v3 %x, %0 {paddings_contiguous = false} : tensor<4x3x5xf32>
// CHECK-NEXT: %2 = ascend.const dense<1> : tensor<1xi64>
// CHECK-NEXT: %3 = ascend.const dense<3> : tensor<1xi64>
// CHECK-NEXT: %4 = ascend.const dense<1> : tensor<1xi64>
// CHECK-NEXT: %5 = ascend.const dense<1> : tensor<1xi64>
// CHECK-NEXT: %6 = ascend.strided_slice_v2 %1, %2, %3, %5, %4 : tensor<4x2x5xf32>
// CHECK-NEXT: func.return %6 : tensor<4x2x5xf32>
func.func @pad_and_slice(%x: tensor<2x3x4xf32>) -> tensor<4x2x5xf32> {
  %0 = ascend.transpose_d %x {perm = [2, 0, 1]} : tensor<4x2x3xf32>
  %1 = ascend.const dense<[1, 0, 0, 2, 0, 0]> : tensor<6xi64>
  %2 = ascend.pad_v3 %0, %1 : tensor<5x4x3xf32>
  %3 = ascend.const dense<1> : tensor<1xi64>
  %4 = ascend.const dense<3> : tensor<1xi64>
  %5 = ascend.const dense<-1> : tensor<1xi64>
  %6 = ascend.const dense<1> : tensor<1xi64>
  %7 = ascend.strided_slice_v2 %2, %3, %4, %5, %6 : tensor<5x4x2xf32>
  %8 = ascend.transpose_d %7 {perm = [1, 2, 0]} : tensor<4x2x5xf32>
  func.return %8 : tensor<4x2x5xf32>
}

// -----

// CHECK-LABEL: @softmax(
// CHECK-NEXT: %0 = ascend.softmax_v2 %x {axes = [1]} : tensor<2x3x4xf32>
// CHECK-NEXT: func.return %0 : tensor<2x3x4xf32>
func.func @softmax(%x: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %0 = ascend.transpose_d %x {perm = [2, 0, 1]} : tensor<4x2x3xf32>
  %1 = ascend.softmax_v2 %0 : tensor<4x2x3xf32>
  %2 = ascend.transpose_d %1 {perm = [1, 2, 0]} : tensor<2x3x4xf32>
  func.return %2 : tensor<2x3x4xf32>
}

// -----

// CHECK-LABEL: @inner_value_is_a_result(
// CHECK-NEXT: %0 = ascend.relu %x : tensor<2x3x4xf32>
// CHECK-NEXT: %1 = ascend.transpose_d %0 {perm = [2, 0, 1]} : tensor<4x2x3xf32>
// CHECK-NEXT: %2 = ascend.neg %0 : tensor<2x3x4xf32>
// CHECK-NEXT: func.return %1, %2 : tensor<4x2x3xf32>, tensor<2x3x4xf32>
func.func @inner_value_is_a_result(%x: tensor<2x3x4xf32>) -> (tensor<4x2x3xf32>, tensor<2x3x4xf32>) {
  %0 = ascend.transpose_d %x {perm = [2, 0, 1]} : tensor<4x2x3xf32>
  %1 = ascend.relu %0 : tensor<4x2x3xf32>
  %2 = ascend.neg %1 : tensor<4x2x3xf32>
  %3 = ascend.transpose_d %2 {perm = [1, 2, 0]} : tensor<2x3x4xf32>
  func.return %1, %3 : tensor<4x2x3xf32>, tensor<2x3x4xf32>
}

// -----

// CHECK-LABEL: @nothing_gained(
// CHECK-NEXT: %0 = ascend.transpose_d %x {perm = [2, 0, 1]} : tensor<4x2x3xf32>
// CHECK-NEXT: %1 = ascend.relu %0 : tensor<4x2x3xf32>
// CHECK-NEXT: func.return %1 : tensor<4x2x3xf32>
func.func @nothing_gained(%x: tensor<2x3x4xf32>) -> tensor<4x2x3xf32> {
  %0 = ascend.transpose_d %x {perm = [2, 0, 1]} : tensor<4x2x3xf32>
  %1 = ascend.relu %0 : tensor<4x2x3xf32>
  func.return %1 : tensor<4x2x3xf32>
}

// -----

// CHECK-LABEL: @other_input_needs_one(
// CHECK-NEXT: %0 = ascend.transpose_d %x {perm = [2, 0, 1]} : tensor<4x2x3xf32>
// CHECK-NEXT: %1 = ascend.add %0, %z : tensor<4x2x3xf32>
// CHECK-NEXT: func.return %1 : tensor<4x2x3xf32>
func.func @other_input_needs_one(%x: tensor<2x3x4xf32>, %z: tensor<4x2x3xf32>) -> tensor<4x2x3xf32> {
  %0 = ascend.transpose_d %x {perm = [2, 0, 1]} : tensor<4x2x3xf32>
  %1 = ascend.add %0, %z : tensor<4x2x3xf32>
  func.return %1 : tensor<4x2x3xf32>
}

// -----

// CHECK-LABEL: @computed_operand_of_lower_rank(
// CHECK-NEXT: %0 = ascend.transpose_d %x {perm = [2, 0, 1]} : tensor<4x2x3xf32>
// CHECK-NEXT: %1 = ascend.add %0, %z : tensor<4x2x3xf32>
// CHECK-NEXT: %2 = ascend.transpose_d %1 {perm = [1, 2, 0]} : tensor<2x3x4xf32>
// CHECK-NEXT: func.return %2 : tensor<2x3x4xf32>
func.func @computed_operand_of_lower_rank(%x: tensor<2x3x4xf32>, %z: tensor<3xf32>) -> tensor<2x3x4xf32> {
  %0 = ascend.transpose_d %x {perm = [2, 0, 1]} : tensor<4x2x3xf32>
  %1 = ascend.add %0, %z : tensor<4x2x3xf32>
  %2 = ascend.transpose_d %1 {perm = [1, 2, 0]} : tensor<2x3x4xf32>
  func.return %2 : tensor<2x3x4xf32>
}

// -----

// CHECK-LABEL: @reduction_leaves_axes_swapped(
// CHECK-NEXT: %0 = ascend.transpose_d %x {perm = [2, 0, 1]} : tensor<4x2x3xf32>
// CHECK-NEXT: %1 = ascend.const dense<1> : tensor<1xi64>
// CHECK-NEXT: %2 = ascend.reduce_mean %0, %1 : tensor<4x3xf32>
// CHECK-NEXT: func.return %2 : tensor<4x3xf32>
func.func @reduction_leaves_axes_swapped(%x: tensor<2x3x4xf32>) -> tensor<4x3xf32> {
  %0 = ascend.transpose_d %x {perm = [2, 0, 1]} : tensor<4x2x3xf32>
  %1 = ascend.const dense<1> : tensor<1xi64>
  %2 = ascend.reduce_mean %0, %1 : tensor<4x3xf32>
  func.return %2 : tensor<4x3xf32>
}

// -----

// CHECK-LABEL: @broadcast_raises_the_rank(
// CHECK-NEXT: %0 = ascend.transpose_d %x {perm = [1, 0]} : tensor<3x2xf32>
// CHECK-NEXT: %1 = ascend.const dense<{{\[\[}}[-1.250000e+00]], {{\[}}[2.500000e-01]]]> : tensor<2x1x1xf32>
// CHECK-NEXT: %2 = ascend.add %0, %1 : tensor<2x3x2xf32>
// CHECK-NEXT: %3 = ascend.transpose_d %2 {perm = [0, 2, 1]} : tensor<2x2x3xf32>
// CHECK-NEXT: func.return %3 : tensor<2x2x3xf32>
func.func @broadcast_raises_the_rank(%x: tensor<2x3xf32>) -> tensor<2x2x3xf32> {
  %0 = ascend.transpose_d %x {perm = [1, 0]} : tensor<3x2xf32>
  %1 = ascend.const dense<[[[-1.250000e+00]], [[2.500000e-01]]]> : tensor<2x1x1xf32>
  %2 = ascend.add %0, %1 : tensor<2x3x2xf32>
  %3 = ascend.transpose_d %2 {perm = [0, 2, 1]} : tensor<2x2x3xf32>
  func.return %3 : tensor<2x2x3xf32>
}

// -----

// CHECK-LABEL: @undone_in_two_types(
// CHECK-NEXT: %0 = ascend.transpose_d %x {perm = [1, 0]} : tensor<5x3xf16>
// CHECK-NEXT: %1 = ascend.relu %0 : tensor<5x3xf16>
// CHECK-NEXT: %2 = ascend.transpose_d %1 {perm = [1, 0]} : tensor<*xf16>
// CHECK-NEXT: %3 = ascend.transpose_d %1 {perm = [1, 0]} : tensor<3x5xf16>
// CHECK-NEXT: %4 = ascend.neg %3 : tensor<3x5xf16>
// CHECK-NEXT: func.return %2, %4 : tensor<*xf16>, tensor<3x5xf16>
// WHY: TransposeMotionPass declined: its users would see tensor<3x5xf16> in place of tensor<*xf16>
func.func @undone_in_two_types(%x: tensor<3x5xf16>) -> (tensor<*xf16>, tensor<3x5xf16>) {
  %0 = ascend.transpose_d %x {perm = [1, 0]} : tensor<5x3xf16>
  %1 = ascend.relu %0 : tensor<5x3xf16>
  %2 = ascend.transpose_d %1 {perm = [1, 0]} : tensor<*xf16>
  %3 = ascend.transpose_d %1 {perm = [1, 0]} : tensor<3x5xf16>
  %4 = ascend.neg %3 : tensor<3x5xf16>
  func.return %2, %4 : tensor<*xf16>, tensor<3x5xf16>
}

// -----

// CHECK-LABEL: @rank_known_only_from_the_transpose(
// CHECK-NEXT: %0 = ascend.transpose_d %x {perm = [0, 2, 1]} : tensor<?x?x?xf32>
// CHECK-NEXT: %1 = ascend.softmax_v2 %0 {axes = [1, 2]} : tensor<?x?x?xf32>
func.func @rank_known_only_from_the_transpose(%x: tensor<*xf32>) -> tensor<?x?x?xf32> {
  %0 = ascend.transpose_d %x {perm = [0, 2, 1]} : tensor<?x?x?xf32>
  %1 = ascend.softmax_v2 %0 {axes = [1, 2]} : tensor<?x?x?xf32>
  %2 = ascend.transpose_d %1 {perm = [0, 2, 1]} : tensor<?x?x?xf32>
  func.return %2 : tensor<?x?x?xf32>
}

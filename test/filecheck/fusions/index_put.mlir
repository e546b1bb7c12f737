// On 950, --deterministic sorts the places that IndexPutV2 writes to.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=IndexPutV2FusionPass
// RUN: %{fuse} --fusion-pipeline=950 --deterministic 2> %t | filecheck %s --check-prefixes=CHECK,ON
// RUN: filecheck %s --check-prefixes=WHY-ON < %t
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s --check-prefixes=CHECK,OFF
// RUN: %{fuse} --fusion-pipeline=910b --deterministic 2> %t | filecheck %s --check-prefixes=CHECK,OFF

// CHECK-LABEL: @sums(
// ON-NEXT: %0 = ascend.const dense<[20, 5]> : tensor<2xi32>
// ON-NEXT: %1 = ascend.const dense<[3, 4]> : tensor<2xi32>
// ON-NEXT: %2 = ascend.linear_index_v2 %i0, %i1, %0, %1 : tensor<12xi64>
// ON-NEXT: %3, %4 = ascend.sort %2 {stable = true} : tensor<12xi64>, tensor<12xi32>
// ON-NEXT: %y = ascend.index_put_with_sort_v2 %x, %3, %4, %v {indexed_sizes = [1, 1, 0], accumulate = true} : tensor<3x4x5xf32>
// ON-NEXT: func.return %y : tensor<3x4x5xf32>
// OFF-NEXT: %mask = ascend.const
// OFF-NEXT: %y = ascend.index_put_v2
// OFF-NEXT: func.return
func.func @sums(%x: tensor<3x4x5xf32>, %v: tensor<2x6x5xf32>, %i0: tensor<2x6xi64>, %i1: tensor<2x6xi64>) -> tensor<3x4x5xf32> {
  %mask = ascend.const dense<[1, 1]> : tensor<2xi64>
  %y = ascend.index_put_v2 %x, %v, %mask, %mask, %i0, %i1 {accumulate = true} : tensor<3x4x5xf32>
  func.return %y : tensor<3x4x5xf32>
}

// -----

// Upstream takes the first index for that of the first axis, whatever the mask says.
// CHECK-LABEL: @second_axis(
// ON-NEXT: %0 = ascend.const dense<5> : tensor<1xi32>
// ON-NEXT: %1 = ascend.const dense<4> : tensor<1xi32>
// ON-NEXT: %2 = ascend.linear_index_v2 %i0, %0, %1 : tensor<2xi32>
// ON-NEXT: %3, %4 = ascend.sort %2 {stable = true} : tensor<2xi32>, tensor<2xi32>
// ON-NEXT: %y = ascend.index_put_with_sort_v2 %x, %3, %4, %v {indexed_sizes = [0, 1, 0]} : tensor<3x4x5xi32>
// ON-NEXT: func.return %y : tensor<3x4x5xi32>
// OFF-NEXT: %mask = ascend.const
// OFF-NEXT: %y = ascend.index_put_v2
// OFF-NEXT: func.return
func.func @second_axis(%x: tensor<3x4x5xi32>, %v: tensor<3x2x5xi32>, %i0: tensor<2xi32>) -> tensor<3x4x5xi32> {
  %mask = ascend.const dense<[0, 1]> : tensor<2xi64>
  %y = ascend.index_put_v2 %x, %v, %mask, %mask, %i0 : tensor<3x4x5xi32>
  func.return %y : tensor<3x4x5xi32>
}

// -----

// CHECK-LABEL: @empty_index_for_a_whole_axis(
// ON-NEXT: %0 = ascend.const dense<1> : tensor<1xi32>
// ON-NEXT: %1 = ascend.const dense<4> : tensor<1xi32>
// ON-NEXT: %2 = ascend.linear_index_v2 %i1, %0, %1 : tensor<2xi64>
// ON-NEXT: %3, %4 = ascend.sort %2 {stable = true} : tensor<2xi64>, tensor<2xi32>
// ON-NEXT: %y = ascend.index_put_with_sort_v2 %x, %3, %4, %v {indexed_sizes = [0, 1], accumulate = true} : tensor<3x4xf16>
// ON-NEXT: func.return %y : tensor<3x4xf16>
// OFF-NEXT: %mask = ascend.const
// OFF-NEXT: %y = ascend.index_put_v2
// OFF-NEXT: func.return
func.func @empty_index_for_a_whole_axis(%x: tensor<3x4xf16>, %v: tensor<3x2xf16>, %i0: tensor<0xi64>, %i1: tensor<2xi64>) -> tensor<3x4xf16> {
  %mask = ascend.const dense<[0, 1]> : tensor<2xi64>
  %y = ascend.index_put_v2 %x, %v, %mask, %mask, %i0, %i1 {accumulate = true} : tensor<3x4xf16>
  func.return %y : tensor<3x4xf16>
}

// -----

// CHECK-LABEL: @dynamic(
// ON-NEXT: %mask = ascend.const dense<1> : tensor<1xi64>
// ON-NEXT: %y = ascend.index_put_v3 %x, %v, %mask, %i0 {deterministic = true, accumulate = true} : tensor<?x4xf32>
// ON-NEXT: func.return %y : tensor<?x4xf32>
// OFF-NEXT: %mask = ascend.const
// OFF-NEXT: %y = ascend.index_put_v2
// OFF-NEXT: func.return
func.func @dynamic(%x: tensor<?x4xf32>, %v: tensor<4xf32>, %i0: tensor<?xi64>) -> tensor<?x4xf32> {
  %mask = ascend.const dense<[1]> : tensor<1xi64>
  %y = ascend.index_put_v2 %x, %v, %mask, %mask, %i0 {accumulate = true} : tensor<?x4xf32>
  func.return %y : tensor<?x4xf32>
}

// -----

// CHECK-LABEL: @integer_sums(
// CHECK-NEXT: %mask = ascend.const
// CHECK-NEXT: %y = ascend.index_put_v2
// CHECK-NEXT: func.return
// WHY-ON: declined: sums of i32 are deterministic anyway
func.func @integer_sums(%x: tensor<3x4xi32>, %v: tensor<2x4xi32>, %i0: tensor<2xi64>) -> tensor<3x4xi32> {
  %mask = ascend.const dense<[1]> : tensor<1xi64>
  %y = ascend.index_put_v2 %x, %v, %mask, %mask, %i0 {accumulate = true} : tensor<3x4xi32>
  func.return %y : tensor<3x4xi32>
}

// -----

// CHECK-LABEL: @f64(
// CHECK-NEXT: %mask = ascend.const
// CHECK-NEXT: %y = ascend.index_put_v2
// CHECK-NEXT: func.return
// WHY-ON: declined: 950 has no kernel for index_put_with_sort_v2 on f64
func.func @f64(%x: tensor<3x4xf64>, %v: tensor<2x4xf64>, %i0: tensor<2xi64>) -> tensor<3x4xf64> {
  %mask = ascend.const dense<[1]> : tensor<1xi64>
  %y = ascend.index_put_v2 %x, %v, %mask, %mask, %i0 : tensor<3x4xf64>
  func.return %y : tensor<3x4xf64>
}

// -----

// CHECK-LABEL: @broadcast_value(
// CHECK-NEXT: %mask = ascend.const
// CHECK-NEXT: %y = ascend.index_put_v2
// CHECK-NEXT: func.return
// WHY-ON: declined: the value is broadcast
func.func @broadcast_value(%x: tensor<3x4xf32>, %v: tensor<4xf32>, %i0: tensor<2xi64>) -> tensor<3x4xf32> {
  %mask = ascend.const dense<[1]> : tensor<1xi64>
  %y = ascend.index_put_v2 %x, %v, %mask, %mask, %i0 : tensor<3x4xf32>
  func.return %y : tensor<3x4xf32>
}

// -----

// CHECK-LABEL: @broadcast_indices(
// CHECK-NEXT: %mask = ascend.const
// CHECK-NEXT: %y = ascend.index_put_v2
// CHECK-NEXT: func.return
// WHY-ON: declined: the indices differ in shape or dtype
func.func @broadcast_indices(%x: tensor<3x4xf32>, %v: tensor<2x3xf32>, %i0: tensor<2x1xi64>, %i1: tensor<3xi64>) -> tensor<3x4xf32> {
  %mask = ascend.const dense<[1, 1]> : tensor<2xi64>
  %y = ascend.index_put_v2 %x, %v, %mask, %mask, %i0, %i1 : tensor<3x4xf32>
  func.return %y : tensor<3x4xf32>
}

// -----

// CHECK-LABEL: @apart(
// CHECK-NEXT: %mask = ascend.const
// CHECK-NEXT: %y = ascend.index_put_v2
// CHECK-NEXT: func.return
// WHY-ON: declined: the indexed axes are not adjacent
func.func @apart(%x: tensor<2x3x4x5xf32>, %v: tensor<6x2x4xf32>, %i0: tensor<6xi64>, %i1: tensor<6xi64>) -> tensor<2x3x4x5xf32> {
  %mask = ascend.const dense<[0, 1, 0, 1]> : tensor<4xi64>
  %y = ascend.index_put_v2 %x, %v, %mask, %mask, %i0, %i1 : tensor<2x3x4x5xf32>
  func.return %y : tensor<2x3x4x5xf32>
}

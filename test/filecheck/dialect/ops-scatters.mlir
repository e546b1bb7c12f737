// RUN: ascend-opt %s | filecheck %s
// RUN: ASCEND_ROUNDTRIP
// TensorFlow's scatters, PyTorch's subscripts, sorting and buckets.

func.func @scatters(%x: tensor<4x3xf32>, %i: tensor<2xi32>, %v: tensor<2x3xf32>, %c: tensor<2x1xi32>) -> tensor<4x3xf32> {
  %copy = ascend.tensor_move %x : tensor<4x3xf32>
  %inplace_add = ascend.inplace_add %copy, %i, %v : tensor<4x3xf32>
  %inplace_sub = ascend.inplace_sub %copy, %i, %v : tensor<4x3xf32>
  %inplace_update = ascend.inplace_update %copy, %i, %v : tensor<4x3xf32>
  %scatter_add = ascend.scatter_add %copy, %i, %v : tensor<4x3xf32>
  %scatter_sub = ascend.scatter_sub %copy, %i, %v : tensor<4x3xf32>
  %scatter_update = ascend.scatter_update %copy, %i, %v : tensor<4x3xf32>
  %scatter_non_aliasing_add = ascend.scatter_non_aliasing_add %x, %c, %v : tensor<4x3xf32>
  %scatter_nd_add = ascend.scatter_nd_add %x, %c, %v : tensor<4x3xf32>
  func.return %scatter_nd_add : tensor<4x3xf32>
}
// CHECK-LABEL: func.func @scatters(
// CHECK-NEXT: %copy = ascend.tensor_move %x : tensor<4x3xf32>
// CHECK-NEXT: %inplace_add = ascend.inplace_add %copy, %i, %v : tensor<4x3xf32>
// CHECK-NEXT: %inplace_sub = ascend.inplace_sub %copy, %i, %v : tensor<4x3xf32>
// CHECK-NEXT: %inplace_update = ascend.inplace_update %copy, %i, %v : tensor<4x3xf32>
// CHECK-NEXT: %scatter_add = ascend.scatter_add %copy, %i, %v : tensor<4x3xf32>
// CHECK-NEXT: %scatter_sub = ascend.scatter_sub %copy, %i, %v : tensor<4x3xf32>
// CHECK-NEXT: %scatter_update = ascend.scatter_update %copy, %i, %v : tensor<4x3xf32>
// CHECK-NEXT: %scatter_non_aliasing_add = ascend.scatter_non_aliasing_add %x, %c, %v : tensor<4x3xf32>
// CHECK-NEXT: %scatter_nd_add = ascend.scatter_nd_add %x, %c, %v : tensor<4x3xf32>

func.func @searches(%x: tensor<4x3xf32>, %b: tensor<2xf32>) -> tensor<4x3xi64> {
  %places = ascend.where %x : tensor<?x2xi64>
  %sorted, %order = ascend.sort %x {axis = 0, descending = true, stable = true, y2_dtype = i64} : tensor<4x3xf32>, tensor<4x3xi64>
  %old = ascend.bucketize %x {boundaries = [0.0, 1.0], right = false} : tensor<4x3xi32>
  %new = ascend.bucketize_v2 %x, %b {right = true} : tensor<4x3xi64>
  func.return %new : tensor<4x3xi64>
}
// CHECK-LABEL: func.func @searches(
// CHECK-NEXT: %places = ascend.where %x : tensor<?x2xi64>
// CHECK-NEXT: %sorted, %order = ascend.sort %x {axis = 0, descending = true, stable = true, y2_dtype = i64} : tensor<4x3xf32>, tensor<4x3xi64>
// CHECK-NEXT: %old = ascend.bucketize %x {boundaries = [0.000000e+00, 1.000000e+00], right = false} : tensor<4x3xi32>
// CHECK-NEXT: %new = ascend.bucketize_v2 %x, %b {right = true} : tensor<4x3xi64>

func.func @subscripts(%x: tensor<4x3xf32>, %i: tensor<2xi32>, %v: tensor<2x3xf32>) -> tensor<4x3xf32> {
  %mask = ascend.const dense<[1]> : tensor<1xi64>
  %three = ascend.const dense<[3]> : tensor<1xi32>
  %four = ascend.const dense<[4]> : tensor<1xi32>
  %rows = ascend.gather %x, %i : tensor<2x3xf32>
  %columns = ascend.index_by_tensor %x, %i {indices_mask = [0, 1]} : tensor<4x2xf32>
  %same = ascend.index %x, %mask, %mask, %i : tensor<2x3xf32>
  %put = ascend.index_put_v2 %x, %v, %mask, %mask, %i {accumulate = true} : tensor<4x3xf32>
  %again = ascend.index_put_v3 %x, %v, %mask, %i {deterministic = true} : tensor<4x3xf32>
  %offsets = ascend.linear_index_v2 %i, %three, %four : tensor<2xi32>
  %y = ascend.index_put_with_sort_v2 %x, %offsets, %i, %v {indexed_sizes = [1, 0]} : tensor<4x3xf32>
  func.return %y : tensor<4x3xf32>
}
// CHECK-LABEL: func.func @subscripts(
// CHECK-NEXT: %mask = ascend.const dense<1> : tensor<1xi64>
// CHECK-NEXT: %three = ascend.const dense<3> : tensor<1xi32>
// CHECK-NEXT: %four = ascend.const dense<4> : tensor<1xi32>
// CHECK-NEXT: %rows = ascend.gather %x, %i : tensor<2x3xf32>
// CHECK-NEXT: %columns = ascend.index_by_tensor %x, %i {indices_mask = [0, 1]} : tensor<4x2xf32>
// CHECK-NEXT: %same = ascend.index %x, %mask, %mask, %i : tensor<2x3xf32>
// CHECK-NEXT: %put = ascend.index_put_v2 %x, %v, %mask, %mask, %i {accumulate = true} : tensor<4x3xf32>
// CHECK-NEXT: %again = ascend.index_put_v3 %x, %v, %mask, %i {deterministic = true} : tensor<4x3xf32>
// CHECK-NEXT: %offsets = ascend.linear_index_v2 %i, %three, %four : tensor<2xi32>
// CHECK-NEXT: %y = ascend.index_put_with_sort_v2 %x, %offsets, %i, %v {indexed_sizes = [1, 0]} : tensor<4x3xf32>

// RUN: ascend-opt --split-input-file --verify-diagnostics %s
// The shape rules of the ops in ops-scatters.mlir.

func.func @f(%x: tensor<2xi1>) -> (tensor<2xi1>, tensor<2xi32>) {
  // expected-error @+1 {{x must hold numbers}}
  %y, %i = ascend.sort %x : tensor<2xi1>, tensor<2xi32>
  func.return %y, %i : tensor<2xi1>, tensor<2xi32>
}
// -----
func.func @f(%x: tensor<4x3xf32>, %i: tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi8>) {
  // expected-error @+1 {{y2_dtype must be}}
  %y, %j = ascend.sort %i {y2_dtype = i8} : tensor<2xi32>, tensor<2xi8>
  func.return %y, %j : tensor<2xi32>, tensor<2xi8>
}
// -----
func.func @f(%x: tensor<4x3xf32>, %i: tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi32>) {
  // expected-error @+1 {{out of range}}
  %y, %j = ascend.sort %i {axis = 1} : tensor<2xi32>, tensor<2xi32>
  func.return %y, %j : tensor<2xi32>, tensor<2xi32>
}
// -----
func.func @f(%x: tensor<2xi1>) -> tensor<2xi32> {
  // expected-error @+1 {{x must hold numbers}}
  %y = ascend.bucketize %x {boundaries = [0.0]} : tensor<2xi32>
  func.return %y : tensor<2xi32>
}
// -----
func.func @f(%x: tensor<4x3xf32>, %i: tensor<2xi32>) -> tensor<2xi32> {
  // expected-error @+1 {{must be sorted}}
  %y = ascend.bucketize %i {boundaries = [1.0, 0.0]} : tensor<2xi32>
  func.return %y : tensor<2xi32>
}
// -----
func.func @f(%x: tensor<2xi1>) -> tensor<2xi32> {
  // expected-error @+1 {{x must hold numbers}}
  %y = ascend.bucketize_v2 %x, %x : tensor<2xi32>
  func.return %y : tensor<2xi32>
}
// -----
func.func @f(%x: tensor<4x3xf32>, %i: tensor<2xi32>) -> tensor<4x3xi32> {
  // expected-error @+1 {{operands mix}}
  %y = ascend.bucketize_v2 %x, %i : tensor<4x3xi32>
  func.return %y : tensor<4x3xi32>
}
// -----
func.func @f(%x: tensor<4x3xf32>, %i: tensor<2xi32>) -> tensor<4x3xi32> {
  // expected-error @+1 {{boundaries must have rank 1}}
  %y = ascend.bucketize_v2 %x, %x : tensor<4x3xi32>
  func.return %y : tensor<4x3xi32>
}
// -----
func.func @f(%x: tensor<4x3xf32>, %i: tensor<2xi32>) -> tensor<2x3xf32> {
  // expected-error @+1 {{the mask must be constant}}
  %y = ascend.index %x, %i, %i, %i : tensor<2x3xf32>
  func.return %y : tensor<2x3xf32>
}
// -----
func.func @f(%x: tensor<4x3xf32>, %i: tensor<2xi32>) -> tensor<2x3xf32> {
  // expected-error @+1 {{do not fit the mask}}
  %y = ascend.index_by_tensor %x {indices_mask = [1]} : tensor<2x3xf32>
  func.return %y : tensor<2x3xf32>
}
// -----
func.func @f(%x: tensor<*xf32>, %i: tensor<2xi32>) -> tensor<*xf32> {
  // expected-error @+1 {{needs the operands' ranks}}
  %y = ascend.index_by_tensor %x, %i {indices_mask = [1]} : tensor<*xf32>
  func.return %y : tensor<*xf32>
}
// -----
func.func @f(%x: tensor<4x3xf32>, %i: tensor<2xi32>) -> tensor<*xf32> {
  // expected-error @+1 {{the mask is longer}}
  %y = ascend.index_by_tensor %x, %i {indices_mask = [0, 0, 1]} : tensor<*xf32>
  func.return %y : tensor<*xf32>
}
// -----
func.func @f(%x: tensor<4x3xf32>, %i: tensor<2xi32>) -> tensor<*xf32> {
  // expected-error @+1 {{an index must hold}}
  %y = ascend.index_by_tensor %x, %x {indices_mask = [1]} : tensor<*xf32>
  func.return %y : tensor<*xf32>
}
// -----
func.func @f(%x: tensor<4x3xf32>, %i: tensor<2xi32>) -> tensor<4x3xf32> {
  %mask = ascend.const dense<[1]> : tensor<1xi64>
  // expected-error @+1 {{operands mix}}
  %y = ascend.index_put_v3 %x, %i, %mask, %i : tensor<4x3xf32>
  func.return %y : tensor<4x3xf32>
}
// -----
func.func @f(%x: tensor<4x3xf32>, %i: tensor<2xi32>) -> tensor<4x3xf32> {
  %mask = ascend.const dense<[1]> : tensor<1xi64>
  // expected-error @+1 {{value does not broadcast}}
  %y = ascend.index_put_v3 %x, %x, %mask, %i : tensor<4x3xf32>
  func.return %y : tensor<4x3xf32>
}
// -----
func.func @f(%x: tensor<4x3xf32>, %i: tensor<2xi32>) -> tensor<2xi32> {
  // expected-error @+1 {{needs indices of one type}}
  %y = ascend.linear_index_v2 %i, %x, %i, %i : tensor<2xi32>
  func.return %y : tensor<2xi32>
}
// -----
func.func @f(%x: tensor<4x3xf32>, %i: tensor<2xi32>) -> tensor<2xi32> {
  // expected-error @+1 {{an index must hold}}
  %y = ascend.linear_index_v2 %x, %i, %i : tensor<2xi32>
  func.return %y : tensor<2xi32>
}
// -----
func.func @f(%x: tensor<4x3xf32>, %i: tensor<2xi32>) -> tensor<2xi32> {
  // expected-error @+1 {{an i32 for each index}}
  %y = ascend.linear_index_v2 %i, %i, %i : tensor<2xi32>
  func.return %y : tensor<2xi32>
}
// -----
func.func @f(%x: tensor<4x3xf32>, %i: tensor<2xi32>) -> tensor<4x3xf32> {
  // expected-error @+1 {{operands mix}}
  %y = ascend.index_put_with_sort_v2 %x, %i, %i, %i {indexed_sizes = [1]} : tensor<4x3xf32>
  func.return %y : tensor<4x3xf32>
}
// -----
func.func @f(%x: tensor<4x3xf32>, %i: tensor<2xi32>) -> tensor<4x3xf32> {
  // expected-error @+1 {{pos_idx must hold}}
  %y = ascend.index_put_with_sort_v2 %x, %i, %x, %x {indexed_sizes = [1]} : tensor<4x3xf32>
  func.return %y : tensor<4x3xf32>
}
// -----
func.func @f(%x: tensor<4x3xf32>, %i: tensor<2xi32>) -> tensor<4x3xf32> {
  // expected-error @+1 {{two lists of one length}}
  %y = ascend.index_put_with_sort_v2 %x, %x, %i, %x {indexed_sizes = [1]} : tensor<4x3xf32>
  func.return %y : tensor<4x3xf32>
}
// -----
func.func @f(%x: tensor<4x3xf32>, %i: tensor<2xi32>) -> tensor<4x3xf32> {
  // expected-error @+1 {{a slice of values for each offset}}
  %y = ascend.index_put_with_sort_v2 %x, %i, %i, %x {indexed_sizes = [1]} : tensor<4x3xf32>
  func.return %y : tensor<4x3xf32>
}
// -----
func.func @f(%x: tensor<2x1x1xf32>, %i: tensor<2xi32>) -> tensor<2x1x1xf32> {
  // expected-error @+1 {{must be adjacent}}
  %y = ascend.index_put_with_sort_v2 %x, %i, %i, %x {indexed_sizes = [1, 0, 1]} : tensor<2x1x1xf32>
  func.return %y : tensor<2x1x1xf32>
}

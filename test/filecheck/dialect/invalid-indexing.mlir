// RUN: ascend-opt --split-input-file --verify-diagnostics %s
// The shape rules of the ops in ops-indexing.mlir.

func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{the result must hold i32 or i64}}
  %y = ascend.size %x : tensor<f32>
  func.return
}
// -----
func.func @f(%x: tensor<2x3xf32>, %l: tensor<3xi64>) {
  // expected-error @+1 {{x must have rank 3, not 2}}
  %y = ascend.tile %x, %l : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x3xf32>, %l: tensor<3xi64>) {
  // expected-error @+1 {{there are more axes than x has}}
  %y = ascend.squeeze_v3 %x, %l : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x3xf32>, %i: tensor<2x1xi64>) {
  // expected-error @+1 {{batch_dims must be below indices' rank}}
  %y = ascend.gather_nd %x, %i {batch_dims = 2} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x3xf32>, %tall: tensor<3x1xi64>) {
  // expected-error @+1 {{the batch dimensions differ}}
  %y = ascend.gather_nd %x, %tall {batch_dims = 1} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x3xf32>, %pair: tensor<2xi64>) {
  %c0 = ascend.const dense<0> : tensor<i32>
  // expected-error @+1 {{num_split must be from 1 to 65536}}
  %y, %z = ascend.split_v %x, %pair, %c0 {num_split = 0} : tensor<*xf32>, tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x3xf32>, %v: tensor<3xf32>) {
  %c0 = ascend.const dense<0> : tensor<i32>
  // expected-error @+1 {{size_splits must hold i32 or i64}}
  %y, %z = ascend.split_v %x, %v, %c0 {num_split = 2} : tensor<*xf32>, tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x3xf32>, %l: tensor<3xi64>) {
  %c0 = ascend.const dense<0> : tensor<i32>
  // expected-error @+1 {{needs one size for each piece}}
  %y, %z = ascend.split_v %x, %l, %c0 {num_split = 2} : tensor<*xf32>, tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x3xf32>) {
  %neg = ascend.const dense<[-1, 3]> : tensor<2xi64>
  %c0 = ascend.const dense<0> : tensor<i32>
  // expected-error @+1 {{a size is negative}}
  %y, %z = ascend.split_v %x, %neg, %c0 {num_split = 2} : tensor<*xf32>, tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x3xf32>) {
  %ones = ascend.const dense<[1, 2]> : tensor<2xi64>
  %c0 = ascend.const dense<0> : tensor<i32>
  // expected-error @+1 {{the sizes do not add up to the dimension}}
  %y, %z = ascend.split_v %x, %ones, %c0 {num_split = 2} : tensor<*xf32>, tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x3xf32>) {
  %c1 = ascend.const dense<1> : tensor<i32>
  // expected-error @+1 {{num_split does not divide the dimension}}
  %y, %z = ascend.split %c1, %x {num_split = 2} : tensor<*xf32>, tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x3xf32>) {
  %c0 = ascend.const dense<0> : tensor<i32>
  // expected-error @+1 {{the dimension is too short}}
  %y, %z = ascend.split %c0, %x {num_split = 4, uneven = true} : tensor<*xf32>, tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x3xf32>, %i: tensor<2x1xi64>) {
  // expected-error @+1 {{reduction must be none, add, mul, max or min}}
  %y = ascend.scatter_elements %x, %i, %x {reduction = "sum"} : tensor<2x3xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{indices must hold i32 or i64}}
  %y = ascend.scatter_elements %x, %x, %x : tensor<2x3xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x3xf32>, %i: tensor<2x1xi64>, %h: tensor<2x3xf16>) {
  // expected-error @+1 {{operands mix f32 and f16}}
  %y = ascend.scatter_elements %x, %i, %h : tensor<2x3xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x3xf32>, %i: tensor<2x1xi64>) {
  // expected-error @+1 {{out of range for rank 2}}
  %y = ascend.scatter_elements %x, %i, %x {axis = 2} : tensor<2x3xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x3xf32>, %i: tensor<2x1xi64>) {
  // expected-error @+1 {{the shapes of indices and updates differ}}
  %y = ascend.scatter_elements %x, %i, %x : tensor<2x3xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x3xf32>, %n: tensor<i32>) {
  // expected-error @+1 {{indices must not be a scalar}}
  %y = ascend.tensor_scatter_update %x, %n, %x : tensor<2x3xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x3xf32>, %wide: tensor<2x4xi64>) {
  // expected-error @+1 {{a coordinate needs 1 to rank(x) entries}}
  %y = ascend.tensor_scatter_update %x, %wide, %x : tensor<2x3xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x3xf32>, %tall: tensor<3x1xi64>) {
  // expected-error @+1 {{the updates and the slices that they go to differ}}
  %y = ascend.tensor_scatter_update %x, %tall, %x : tensor<2x3xf32>
  func.return
}
// -----
func.func @f(%b: tensor<2x3xi1>, %n: tensor<i32>) {
  // expected-error @+1 {{x must hold numbers}}
  %y = ascend.cumsum %b, %n : tensor<2x3xi1>
  func.return
}
// -----
func.func @f(%x: tensor<2x3xf32>, %s: tensor<f32>) {
  // expected-error @+1 {{axis must hold i32 or i64}}
  %y = ascend.cumsum %x, %s : tensor<2x3xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x3xf32>, %l: tensor<3xi64>) {
  // expected-error @+1 {{axis must have one element}}
  %y = ascend.cumsum %x, %l : tensor<2x3xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x3xf32>) {
  %c5 = ascend.const dense<5> : tensor<i32>
  // expected-error @+1 {{out of range for rank 2}}
  %y = ascend.cumsum %x, %c5 : tensor<2x3xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{upper must be 0 or 1}}
  %y = ascend.trilu %x {upper = 2} : tensor<2x3xf32>
  func.return
}
// -----
func.func @f(%v: tensor<3xf32>) {
  // expected-error @+1 {{x needs rank 2 or more}}
  %y = ascend.trilu %v : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x3xf32>, %s: tensor<f32>) {
  // expected-error @+1 {{k must hold i32 or i64}}
  %y = ascend.trilu %x, %s : tensor<2x3xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x3xf32>, %l: tensor<3xi64>) {
  // expected-error @+1 {{k must have one element}}
  %y = ascend.trilu %x, %l : tensor<2x3xf32>
  func.return
}
// -----
func.func @f(%b: tensor<2x3xi1>, %n: tensor<i32>) {
  // expected-error @+1 {{x must hold numbers}}
  %y = ascend.arg_min %b, %n : tensor<*xi64>
  func.return
}
// -----
func.func @f(%s: tensor<f32>, %n: tensor<i32>) {
  // expected-error @+1 {{x must not be a scalar}}
  %y = ascend.arg_min %s, %n : tensor<*xi64>
  func.return
}
// -----
func.func @f(%b: tensor<2x3xi1>, %n: tensor<i32>) {
  // expected-error @+1 {{x must hold numbers}}
  %y, %z = ascend.top_k %b, %n : tensor<*xf32>, tensor<*xi32>
  func.return
}
// -----
func.func @f(%x: tensor<2x3xf32>, %s: tensor<f32>) {
  // expected-error @+1 {{k must hold i32 or i64}}
  %y, %z = ascend.top_k %x, %s : tensor<*xf32>, tensor<*xi32>
  func.return
}
// -----
func.func @f(%x: tensor<2x3xf32>, %l: tensor<3xi64>) {
  // expected-error @+1 {{k must have one element}}
  %y, %z = ascend.top_k %x, %l : tensor<*xf32>, tensor<*xi32>
  func.return
}
// -----
func.func @f(%x: tensor<2x3xf32>, %n: tensor<i32>) {
  // expected-error @+1 {{indices_dtype must be i32 or i64}}
  %y, %z = ascend.top_k %x, %n {indices_dtype = f32} : tensor<*xf32>, tensor<*xi32>
  func.return
}
// -----
func.func @f(%x: tensor<2x3xf32>, %n: tensor<i32>) {
  // expected-error @+1 {{out of range for rank 2}}
  %y, %z = ascend.top_k %x, %n {dim = 2} : tensor<*xf32>, tensor<*xi32>
  func.return
}
// -----
func.func @f(%x: tensor<2x3xf32>) {
  %c5 = ascend.const dense<5> : tensor<i32>
  // expected-error @+1 {{k must be from 0 to the size of the dimension}}
  %y, %z = ascend.top_k %x, %c5 : tensor<*xf32>, tensor<*xi32>
  func.return
}
// -----
func.func @f(%s: tensor<f32>) {
  // expected-error @+1 {{x must not be a scalar}}
  %y = ascend.non_zero %s : tensor<*xi64>
  func.return
}
// -----
func.func @f(%big: tensor<1x5x4xf32>, %sc: tensor<1x2x5xf32>) {
  // expected-error @+1 {{center_point_box must be 0 or 1}}
  %y = ascend.non_max_suppression_v6 %big, %sc {center_point_box = 2} : tensor<*xi64>
  func.return
}
// -----
func.func @f(%ints: tensor<1x5x4xi32>, %sc: tensor<1x2x5xf32>) {
  // expected-error @+1 {{boxes must hold floats}}
  %y = ascend.non_max_suppression_v6 %ints, %sc : tensor<*xi64>
  func.return
}
// -----
func.func @f(%big: tensor<1x5x4xf32>) {
  // expected-error @+1 {{the sizes of boxes and those that scores ask for differ}}
  %y = ascend.non_max_suppression_v6 %big, %big : tensor<*xi64>
  func.return
}
// -----
func.func @f(%big: tensor<1x5x4xf32>, %sc: tensor<1x2x5xf32>, %s: tensor<f32>) {
  // expected-error @+1 {{max_output_size must hold i32 or i64}}
  %y = ascend.non_max_suppression_v6 %big, %sc, %s : tensor<*xi64>
  func.return
}
// -----
func.func @f(%big: tensor<1x5x4xf32>, %sc: tensor<1x2x5xf32>, %v: tensor<3xf32>) {
  // expected-error @+1 {{a limit or a threshold must have one element}}
  %y = ascend.non_max_suppression_v6 %big, %sc, none, %v : tensor<*xi64>
  func.return
}
// -----
func.func @f(%big: tensor<1x5x4xf32>, %sc: tensor<1x2x5xf32>, %hs: tensor<f16>) {
  // expected-error @+1 {{a threshold must hold f32}}
  %y = ascend.non_max_suppression_v6 %big, %sc, none, %hs : tensor<*xi64>
  func.return
}
// -----
func.func @f(%seq: tensor<5x3x4xf32>, %w: tensor<1x8x4xf32>, %r: tensor<1x8x2xf32>) {
  // expected-error @+1 {{direction must be forward, reverse or bidirectional}}
  %y = ascend.common_gru %seq, %w, %r {direction = "up"} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%seq: tensor<5x3x4xf32>, %w: tensor<1x8x4xf32>, %r: tensor<1x8x2xf32>) {
  // expected-error @+1 {{hidden_size must not be negative}}
  %y = ascend.common_gru %seq, %w, %r {hidden_size = -1} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%ints: tensor<1x5x4xi32>, %w: tensor<1x8x4xf32>, %r: tensor<1x8x2xf32>) {
  // expected-error @+1 {{x must hold floats}}
  %y = ascend.common_gru %ints, %w, %r : tensor<*xf32>
  func.return
}
// -----
func.func @f(%seq: tensor<5x3x4xf32>, %w: tensor<1x8x4xf32>, %r: tensor<1x8x2xf32>, %h: tensor<2x3xf16>) {
  // expected-error @+1 {{operands mix f32 and f16}}
  %y = ascend.common_gru %seq, %w, %r, %h : tensor<*xf32>
  func.return
}
// -----
func.func @f(%seq: tensor<5x3x4xf32>, %w: tensor<1x8x4xf32>, %r: tensor<1x8x2xf32>, %l: tensor<3xi64>) {
  // expected-error @+1 {{sequence_lens must hold i32}}
  %y = ascend.common_gru %seq, %w, %r, none, %l : tensor<*xf32>
  func.return
}
// -----
func.func @f(%seq: tensor<5x3x4xf32>, %w: tensor<1x8x4xf32>, %r: tensor<1x8x2xf32>) {
  // expected-error @+1 {{a size of w and the one that it needs differ: 8 and 6}}
  %y = ascend.common_gru %seq, %w, %r : tensor<*xf32>
  func.return
}
// -----
func.func @f(%seq: tensor<5x3x4xf32>, %w: tensor<1x8x4xf32>, %r: tensor<1x8x2xf32>, %h: tensor<2x3xf16>) {
  // expected-error @+1 {{operands mix f32 and f16}}
  %y = ascend.common_lstm %seq, %w, %r, none, none, none, none, %h : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{the result must hold floats}}
  %y = ascend.random_normal_like %x : tensor<*xi64>
  func.return
}
// -----
func.func @f(%l: tensor<3xi64>) {
  // expected-error @+1 {{the result must hold floats}}
  %y = ascend.random_standard_normal %l : tensor<*xi64>
  func.return
}

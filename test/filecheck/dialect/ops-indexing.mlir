// RUN: ascend-opt %s | filecheck %s
// RUN: ASCEND_ROUNDTRIP
// RUN: xdsl-opt %s | xdsl-opt --print-op-generic | ascend-opt | filecheck %s
// The ops that index, select, split, recur or draw, through the custom and the generic syntax.

func.func @shapes(%x: tensor<?x1x3xf32>, %list: tensor<3xi64>, %axes: tensor<1xi64>) {
  %count = ascend.size %x : tensor<i64>
  %tiled = ascend.tile %x, %list : tensor<?x?x?xf32>
  %fewer = ascend.squeeze_v3 %x, %axes : tensor<?x?xf32>
  %fewest = ascend.squeeze_v3 %x : tensor<*xf32>
  %more = ascend.unsqueeze_v3 %x, %axes : tensor<?x?x?x?xf32>
  func.return
}
// CHECK-LABEL: func.func @shapes(
// CHECK-NEXT: %count = ascend.size %x : tensor<i64>
// CHECK-NEXT: %tiled = ascend.tile %x, %list : tensor<?x?x?xf32>
// CHECK-NEXT: %fewer = ascend.squeeze_v3 %x, %axes : tensor<?x?xf32>
// CHECK-NEXT: %fewest = ascend.squeeze_v3 %x : tensor<*xf32>
// CHECK-NEXT: %more = ascend.unsqueeze_v3 %x, %axes : tensor<?x?x?x?xf32>

func.func @splits(%x: tensor<?x7xf32>, %sizes: tensor<2xi64>) {
  %axis = ascend.const dense<1> : tensor<i32>
  %a, %b = ascend.split_v %x, %sizes, %axis {num_split = 2} : tensor<?x?xf32>, tensor<?x?xf32>
  %c, %d = ascend.split %axis, %x {num_split = 2, uneven = true} : tensor<?x4xf32>, tensor<?x3xf32>
  func.return
}
// CHECK-LABEL: func.func @splits(
// CHECK-NEXT: %axis = ascend.const dense<1> : tensor<i32>
// CHECK-NEXT: %a, %b = ascend.split_v %x, %sizes, %axis {num_split = 2} : tensor<?x?xf32>, tensor<?x?xf32>
// CHECK-NEXT: %c, %d = ascend.split %axis, %x {num_split = 2, uneven = true} : tensor<?x4xf32>, tensor<?x3xf32>

func.func @indexing(%x: tensor<2x3xf32>, %i: tensor<2x1xi64>, %column: tensor<2x1xf32>, %k: tensor<i32>) {
  %picked = ascend.gather_nd %x, %i {batch_dims = 1} : tensor<2xf32>
  %rows = ascend.tensor_scatter_update %x, %i, %x {reduction = "add"} : tensor<2x3xf32>
  %elements = ascend.scatter_elements %x, %i, %column {axis = 1, reduction = "max"} : tensor<2x3xf32>
  %sums = ascend.cumsum %x, %k {exclusive = true, reverse = true} : tensor<2x3xf32>
  %triangle = ascend.trilu %x, %k {upper = 1} : tensor<2x3xf32>
  func.return
}
// CHECK-LABEL: func.func @indexing(
// CHECK-NEXT: %picked = ascend.gather_nd %x, %i {batch_dims = 1} : tensor<2xf32>
// CHECK-NEXT: %rows = ascend.tensor_scatter_update %x, %i, %x {reduction = "add"} : tensor<2x3xf32>
// CHECK-NEXT: %elements = ascend.scatter_elements %x, %i, %column {axis = 1, reduction = "max"} : tensor<2x3xf32>
// CHECK-NEXT: %sums = ascend.cumsum %x, %k {exclusive = true, reverse = true} : tensor<2x3xf32>
// CHECK-NEXT: %triangle = ascend.trilu %x, %k {upper = 1} : tensor<2x3xf32>

func.func @selection(%x: tensor<1x5x4xf32>, %scores: tensor<1x2x5xf32>, %least: tensor<f32>) {
  %two = ascend.const dense<2> : tensor<i32>
  %max = ascend.arg_max_v2 %x, %two {keep_dims = true, select_last_index = true} : tensor<1x5x1xi64>
  %min = ascend.arg_min %x, %two : tensor<1x5xi32>
  %values, %places = ascend.top_k %x, %two {dim = 1, largest = false, sorted = false, indices_dtype = i64} : tensor<1x2x4xf32>, tensor<1x2x4xi64>
  %found = ascend.non_zero %x {transpose = true} : tensor<3x?xi64>
  %kept = ascend.non_max_suppression_v6 %x, %scores, %two, none, %least {center_point_box = 1} : tensor<?x3xi32>
  func.return
}
// CHECK-LABEL: func.func @selection(
// CHECK-NEXT: %two = ascend.const dense<2> : tensor<i32>
// CHECK-NEXT: %max = ascend.arg_max_v2 %x, %two {keep_dims = true, select_last_index = true} : tensor<1x5x1xi64>
// CHECK-NEXT: %min = ascend.arg_min %x, %two : tensor<1x5xi32>
// CHECK-NEXT: %values, %places = ascend.top_k %x, %two {dim = 1, largest = false, sorted = false, indices_dtype = i64} : tensor<1x2x4xf32>, tensor<1x2x4xi64>
// CHECK-NEXT: %found = ascend.non_zero %x {transpose = true} : tensor<3x?xi64>
// CHECK-NEXT: %kept = ascend.non_max_suppression_v6 %x, %scores, %two, none, %least {center_point_box = 1} : tensor<?x3xi32>

func.func @recurrent(%x: tensor<?x3x4xf32>, %w: tensor<2x?x4xf32>, %r: tensor<2x?x5xf32>, %h: tensor<?x?x5xf32>) {
  %y, %last, %cell = ascend.common_lstm %x, %w, %r, none, none, %h {direction = "bidirectional", hidden_size = 5} : tensor<?x2x3x5xf32>, tensor<2x3x5xf32>, tensor<2x3x5xf32>
  %z = ascend.common_gru %x, %w, %r {linear_before_reset = 1, direction = "bidirectional", batch_first = true} : tensor<?x3x2x5xf32>
  func.return
}
// CHECK-LABEL: func.func @recurrent(
// CHECK-NEXT: %y, %last, %cell = ascend.common_lstm %x, %w, %r, none, none, %h {direction = "bidirectional", hidden_size = 5} : tensor<?x2x3x5xf32>, tensor<2x3x5xf32>, tensor<2x3x5xf32>
// CHECK-NEXT: %z = ascend.common_gru %x, %w, %r {linear_before_reset = 1, direction = "bidirectional", batch_first = true} : tensor<?x3x2x5xf32>

func.func @noise(%x: tensor<2xi64>) {
  %like = ascend.random_normal_like %x {mean = 1.000000e+00, scale = 2.000000e+00, seed = 3.000000e+00} : tensor<2xf16>
  %shaped = ascend.random_standard_normal %x {seed = 1, seed2 = 2} : tensor<?x?xf32>
  func.return
}
// CHECK-LABEL: func.func @noise(
// CHECK-NEXT: %like = ascend.random_normal_like %x {mean = 1.000000e+00, scale = 2.000000e+00, seed = 3.000000e+00} : tensor<2xf16>
// CHECK-NEXT: %shaped = ascend.random_standard_normal %x {seed = 1, seed2 = 2} : tensor<?x?xf32>

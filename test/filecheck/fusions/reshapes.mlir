// Reshapes and slices in a row merge.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=ReshapeRemovePass,ReduceKeepDimsFusionPass,SliceMergePass
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t

// CHECK-LABEL: @two_reshapes(
// CHECK-NEXT: %0 = ascend.const dense<[6, 2]> : tensor<2xi64>
// CHECK-NEXT: %1 = ascend.reshape %x, %0 : tensor<6x2xf32>
// CHECK-NEXT: func.return %1 : tensor<6x2xf32>
func.func @two_reshapes(%x: tensor<12xf32>) -> tensor<6x2xf32> {
  %0 = ascend.const dense<[3, 4]> : tensor<2xi64>
  %1 = ascend.reshape %x, %0 : tensor<3x4xf32>
  %2 = ascend.const dense<[-1, 2]> : tensor<2xi64>
  %3 = ascend.reshape %1, %2 : tensor<6x2xf32>
  func.return %3 : tensor<6x2xf32>
}

// -----

// CHECK-LABEL: @zero_copies_the_middle(
// CHECK-NEXT: %0 = ascend.const dense<[5, 6]> : tensor<2xi64>
// CHECK-NEXT: %1 = ascend.reshape %x, %0 : tensor<5x6xf32>
// CHECK-NEXT: func.return %1 : tensor<5x6xf32>
func.func @zero_copies_the_middle(%x: tensor<2x3x5xf32>) -> tensor<5x6xf32> {
  %0 = ascend.const dense<[5, 3, 2]> : tensor<3xi64>
  %1 = ascend.reshape %x, %0 : tensor<5x3x2xf32>
  %2 = ascend.const dense<[0, -1]> : tensor<2xi64>
  %3 = ascend.reshape %1, %2 : tensor<5x6xf32>
  func.return %3 : tensor<5x6xf32>
}

// -----

// CHECK-LABEL: @there_and_back(
// CHECK-NEXT: func.return %x : tensor<?x?xf32>
func.func @there_and_back(%x: tensor<?x?xf32> {ascend.dims = ["b", "s"]}) -> tensor<?x?xf32> {
  %0 = ascend.unsqueeze %x {axes = [1]} : tensor<?x1x?xf32>
  %1 = ascend.squeeze %0 {axis = [1]} : tensor<?x?xf32>
  func.return %1 : tensor<?x?xf32>
}

// -----

// CHECK-LABEL: @unsqueezes(
// CHECK-NEXT: %0 = ascend.unsqueeze %x {axes = [0, 2]} : tensor<1x?x1x?xf32>
// CHECK-NEXT: func.return %0 : tensor<1x?x1x?xf32>
func.func @unsqueezes(%x: tensor<?x?xf32> {ascend.dims = ["b", "s"]}) -> tensor<1x?x1x?xf32> {
  %0 = ascend.unsqueeze %x {axes = [0]} : tensor<1x?x?xf32>
  %1 = ascend.unsqueeze %0 {axes = [2]} : tensor<1x?x1x?xf32>
  func.return %1 : tensor<1x?x1x?xf32>
}

// -----

// CHECK-LABEL: @computed_shape(
// CHECK-NEXT: %0 = ascend.const dense<[0, 0, 3, 2]> : tensor<4xi64>
// CHECK-NEXT: %1 = ascend.reshape %x, %0 : tensor<?x?x3x2xf32>
// CHECK-NEXT: func.return %1 : tensor<?x?x3x2xf32>
func.func @computed_shape(%x: tensor<?x?x6xf32> {ascend.dims = ["b", "s", ""]}) -> tensor<?x?x3x2xf32> {
  %0 = ascend.shape %x {end = 2} : tensor<2xi64>
  %1 = ascend.const dense<[-1, 2]> : tensor<2xi64>
  %2 = ascend.concat_d %0, %1 {concat_dim = 0} : tensor<4xi64>
  %3 = ascend.reshape %x, %2 : tensor<?x?x3x2xf32>
  func.return %3 : tensor<?x?x3x2xf32>
}

// -----

// CHECK-LABEL: @swapped_dynamic_dimensions(
// CHECK-NEXT: %0 = ascend.shape %x : tensor<2xi64>
// CHECK-NEXT: %1 = ascend.const dense<[1, 0]> : tensor<2xi64>
// CHECK-NEXT: %2 = ascend.const dense<0> : tensor<i64>
// CHECK-NEXT: %3 = ascend.gather_v2 %0, %1, %2 : tensor<2xi64>
// CHECK-NEXT: %4 = ascend.reshape %x, %3 {allowzero = true} : tensor<?x?xf32>
// CHECK-NEXT: func.return %4 : tensor<?x?xf32>
func.func @swapped_dynamic_dimensions(%x: tensor<?x?xf32> {ascend.dims = ["b", "s"]}) -> tensor<?x?xf32> {
  %0 = ascend.shape %x : tensor<2xi64>
  %1 = ascend.const dense<[1, 0]> : tensor<2xi64>
  %2 = ascend.const dense<0> : tensor<i64>
  %3 = ascend.gather_v2 %0, %1, %2 : tensor<2xi64>
  %4 = ascend.reshape %x, %3 {allowzero = true} : tensor<?x?xf32>
  func.return %4 : tensor<?x?xf32>
}

// -----

// [0, -1] would fail when b is 0.
// CHECK-LABEL: @minus_one_beside_an_empty_batch(
// CHECK-NEXT: %0 = ascend.shape %x {end = 1} : tensor<1xi64>
// CHECK-NEXT: %1 = ascend.shape %x {start = 2} : tensor<1xi64>
// CHECK-NEXT: %2 = ascend.const dense<2> : tensor<i64>
// CHECK-NEXT: %3 = ascend.mul %1, %2 : tensor<1xi64>
// CHECK-NEXT: %4 = ascend.concat_d %0, %3 {concat_dim = 0} : tensor<2xi64>
// CHECK-NEXT: %5 = ascend.reshape %x, %4 {allowzero = true} : tensor<?x?xf32>
// CHECK-NEXT: func.return %5 : tensor<?x?xf32>
func.func @minus_one_beside_an_empty_batch(%x: tensor<?x2x?xf32> {ascend.dims = ["b", "", "s"]}) -> tensor<?x?xf32> {
  %0 = ascend.shape %x {end = 1} : tensor<1xi64>
  %1 = ascend.shape %x {start = 2} : tensor<1xi64>
  %2 = ascend.const dense<2> : tensor<i64>
  %3 = ascend.mul %1, %2 : tensor<1xi64>
  %4 = ascend.concat_d %0, %3 {concat_dim = 0} : tensor<2xi64>
  %5 = ascend.reshape %x, %4 {allowzero = true} : tensor<?x?xf32>
  func.return %5 : tensor<?x?xf32>
}

// -----

// CHECK-LABEL: @unknown_shape_may_hold_zero(
// CHECK-NEXT: %0 = ascend.const dense<[3, 4]> : tensor<2xi64>
// CHECK-NEXT: %1 = ascend.reshape %x, %0 : tensor<3x4xf32>
// CHECK-NEXT: %2 = ascend.reshape %1, %z : tensor<?x?xf32>
// CHECK-NEXT: func.return %2 : tensor<?x?xf32>
// WHY: ReshapeRemovePass declined: a 0 in the shape would copy another size
func.func @unknown_shape_may_hold_zero(%x: tensor<2x6xf32>, %z: tensor<2xi64>) -> tensor<?x?xf32> {
  %0 = ascend.const dense<[3, 4]> : tensor<2xi64>
  %1 = ascend.reshape %x, %0 : tensor<3x4xf32>
  %2 = ascend.reshape %1, %z : tensor<?x?xf32>
  func.return %2 : tensor<?x?xf32>
}

// -----

// CHECK-LABEL: @slices_of_two_axes(
// CHECK-NEXT: %0 = ascend.const dense<[0, 1]> : tensor<2xi64>
// CHECK-NEXT: %1 = ascend.const dense<[1, 5]> : tensor<2xi64>
// CHECK-NEXT: %2 = ascend.const dense<1> : tensor<2xi64>
// CHECK-NEXT: %3 = ascend.const dense<[0, 1]> : tensor<2xi64>
// CHECK-NEXT: %4 = ascend.strided_slice_v2 %x, %0, %1, %3, %2 : tensor<?x4xf32>
// CHECK-NEXT: func.return %4 : tensor<?x4xf32>
func.func @slices_of_two_axes(%x: tensor<?x6xf32> {ascend.dims = ["b", ""]}) -> tensor<?x4xf32> {
  %0 = ascend.const dense<1> : tensor<1xi64>
  %1 = ascend.const dense<5> : tensor<1xi64>
  %2 = ascend.const dense<-1> : tensor<1xi64>
  %3 = ascend.const dense<1> : tensor<1xi64>
  %4 = ascend.strided_slice_v2 %x, %0, %1, %2, %3 : tensor<?x4xf32>
  %5 = ascend.const dense<0> : tensor<1xi64>
  %6 = ascend.const dense<1> : tensor<1xi64>
  %7 = ascend.const dense<0> : tensor<1xi64>
  %8 = ascend.const dense<1> : tensor<1xi64>
  %9 = ascend.strided_slice_v2 %4, %5, %6, %7, %8 : tensor<?x4xf32>
  func.return %9 : tensor<?x4xf32>
}

// -----

// CHECK-LABEL: @slices_of_one_axis(
// CHECK-NEXT: %0 = ascend.const dense<6> : tensor<1xi64>
// CHECK-NEXT: %1 = ascend.const dense<-10> : tensor<1xi64>
// CHECK-NEXT: %2 = ascend.const dense<-2> : tensor<1xi64>
// CHECK-NEXT: %3 = ascend.const dense<0> : tensor<1xi64>
// CHECK-NEXT: %4 = ascend.strided_slice_v2 %x, %0, %1, %3, %2 : tensor<4xf32>
// CHECK-NEXT: func.return %4 : tensor<4xf32>
func.func @slices_of_one_axis(%x: tensor<9xf32>) -> tensor<4xf32> {
  %0 = ascend.const dense<-1> : tensor<1xi64>
  %1 = ascend.const dense<-99> : tensor<1xi64>
  %2 = ascend.const dense<0> : tensor<1xi64>
  %3 = ascend.const dense<-2> : tensor<1xi64>
  %4 = ascend.strided_slice_v2 %x, %0, %1, %2, %3 : tensor<5xf32>
  %5 = ascend.const dense<1> : tensor<1xi64>
  %6 = ascend.const dense<9> : tensor<1xi64>
  %7 = ascend.const dense<0> : tensor<1xi64>
  %8 = ascend.const dense<1> : tensor<1xi64>
  %9 = ascend.strided_slice_v2 %4, %5, %6, %7, %8 : tensor<4xf32>
  func.return %9 : tensor<4xf32>
}

// -----

// CHECK-LABEL: @slices_of_one_dynamic_axis(
// CHECK-NEXT: %0 = ascend.const dense<1> : tensor<1xi64>
// CHECK-NEXT: %1 = ascend.const dense<5> : tensor<1xi64>
// CHECK-NEXT: %2 = ascend.const dense<0> : tensor<1xi64>
// CHECK-NEXT: %3 = ascend.const dense<1> : tensor<1xi64>
// CHECK-NEXT: %4 = ascend.strided_slice_v2 %x, %0, %1, %2, %3 : tensor<?xf32>
// CHECK-NEXT: %5 = ascend.const dense<-2> : tensor<1xi64>
// CHECK-NEXT: %6 = ascend.const dense<9> : tensor<1xi64>
// CHECK-NEXT: %7 = ascend.const dense<0> : tensor<1xi64>
// CHECK-NEXT: %8 = ascend.const dense<1> : tensor<1xi64>
// CHECK-NEXT: %9 = ascend.strided_slice_v2 %4, %5, %6, %7, %8 : tensor<?xf32>
// CHECK-NEXT: func.return %9 : tensor<?xf32>
// WHY: SliceMergePass declined: both slice the same dynamic dimension
func.func @slices_of_one_dynamic_axis(%x: tensor<?xf32> {ascend.dims = ["b"]}) -> tensor<?xf32> {
  %0 = ascend.const dense<1> : tensor<1xi64>
  %1 = ascend.const dense<5> : tensor<1xi64>
  %2 = ascend.const dense<0> : tensor<1xi64>
  %3 = ascend.const dense<1> : tensor<1xi64>
  %4 = ascend.strided_slice_v2 %x, %0, %1, %2, %3 : tensor<?xf32>
  %5 = ascend.const dense<-2> : tensor<1xi64>
  %6 = ascend.const dense<9> : tensor<1xi64>
  %7 = ascend.const dense<0> : tensor<1xi64>
  %8 = ascend.const dense<1> : tensor<1xi64>
  %9 = ascend.strided_slice_v2 %4, %5, %6, %7, %8 : tensor<?xf32>
  func.return %9 : tensor<?xf32>
}

// -----

// CHECK-LABEL: @reduced_axis_put_back(
// CHECK-NEXT: %axes = ascend.const dense<-1> : tensor<1xi64>
// CHECK-NEXT: %y = ascend.reduce_sum %x, %axes {keep_dims = true} : tensor<?x3x1xf32>
// CHECK-NEXT: func.return %y : tensor<?x3x1xf32>
func.func @reduced_axis_put_back(%x: tensor<?x3x3xf32>) -> (tensor<?x3x1xf32>) {
  %axes = ascend.const dense<[-1]> : tensor<1xi64>
  %sum = ascend.reduce_sum %x, %axes : tensor<?x3xf32>
  %y = ascend.unsqueeze %sum {axes = [2]} : tensor<?x3x1xf32>
  func.return %y : tensor<?x3x1xf32>
}

// -----

// CHECK-LABEL: @reduced_axis_put_elsewhere(
// CHECK-NEXT: %axes = ascend.const dense<-1> : tensor<1xi64>
// CHECK-NEXT: %sum = ascend.reduce_sum %x, %axes : tensor<?x3xf32>
// CHECK-NEXT: %y = ascend.unsqueeze %sum {axes = [1]} : tensor<?x1x3xf32>
// CHECK-NEXT: func.return %y : tensor<?x1x3xf32>
// WHY: ReduceKeepDimsFusionPass declined: other axes or formats change
func.func @reduced_axis_put_elsewhere(%x: tensor<?x3x3xf32>) -> (tensor<?x1x3xf32>) {
  %axes = ascend.const dense<[-1]> : tensor<1xi64>
  %sum = ascend.reduce_sum %x, %axes : tensor<?x3xf32>
  %y = ascend.unsqueeze %sum {axes = [1]} : tensor<?x1x3xf32>
  func.return %y : tensor<?x1x3xf32>
}

// -----

// CHECK-LABEL: @reduction_is_a_result(
// CHECK-NEXT: %axes = ascend.const dense<-1> : tensor<1xi64>
// CHECK-NEXT: %sum = ascend.reduce_sum %x, %axes : tensor<?x3xf32>
// CHECK-NEXT: %y = ascend.unsqueeze %sum {axes = [2]} : tensor<?x3x1xf32>
// CHECK-NEXT: func.return %y, %sum : tensor<?x3x1xf32>, tensor<?x3xf32>
// WHY: ReduceKeepDimsFusionPass declined: the reduction is also used elsewhere
func.func @reduction_is_a_result(%x: tensor<?x3x3xf32>) -> (tensor<?x3x1xf32>, tensor<?x3xf32>) {
  %axes = ascend.const dense<[-1]> : tensor<1xi64>
  %sum = ascend.reduce_sum %x, %axes : tensor<?x3xf32>
  %y = ascend.unsqueeze %sum {axes = [2]} : tensor<?x3x1xf32>
  func.return %y, %sum : tensor<?x3x1xf32>, tensor<?x3xf32>
}

// -----

// CHECK-LABEL: @split_shape(
// CHECK-NEXT: %0 = ascend.const dense<[0, 0, 2, 4]> : tensor<4xi64>
// CHECK-NEXT: %y = ascend.reshape %x, %0 : tensor<?x?x2x4xf32>
// CHECK-NEXT: func.return %y : tensor<?x?x2x4xf32>
func.func @split_shape(%x: tensor<?x?x8xf32>) -> tensor<?x?x2x4xf32> {
  %shape = ascend.shape %x : tensor<3xi64>
  %rows, %last = ascend.split_v_d %shape {size_splits = [2, 1], split_dim = 0} : tensor<2xi64>, tensor<1xi64>
  %heads = ascend.const dense<[2, 4]> : tensor<2xi64>
  %new = ascend.concat_d %rows, %heads {concat_dim = 0} : tensor<4xi64>
  %y = ascend.reshape %x, %new : tensor<?x?x2x4xf32>
  func.return %y : tensor<?x?x2x4xf32>
}

// -----

// CHECK-LABEL: @computed_size_of_an_empty_tensor(
// CHECK-NEXT: %n = ascend.shape %x {start = 2} : tensor<1xi64>
// CHECK-NEXT: %zero = ascend.const dense<0> : tensor<1xi64>
// CHECK-NEXT: %new = ascend.concat_d %zero, %n {concat_dim = 0} : tensor<2xi64>
// CHECK-NEXT: %y = ascend.reshape %x, %new : tensor<0x?xf32>
// CHECK-NEXT: func.return %y : tensor<0x?xf32>
func.func @computed_size_of_an_empty_tensor(%x: tensor<0x1x?xf32>) -> tensor<0x?xf32> {
  %n = ascend.shape %x {start = 2} : tensor<1xi64>
  %zero = ascend.const dense<[0]> : tensor<1xi64>
  %new = ascend.concat_d %zero, %n {concat_dim = 0} : tensor<2xi64>
  %y = ascend.reshape %x, %new : tensor<0x?xf32>
  func.return %y : tensor<0x?xf32>
}

// -----

// CHECK-LABEL: @axes_behind_a_control_edge(
// CHECK: ascend.depend
// CHECK: ascend.unsqueeze_v3
// WHY: ReshapeRemovePass declined: the graph has control edges that could be lost
func.func @axes_behind_a_control_edge(%x: tensor<2x3xf32>, %z: tensor<1xf32>) -> tensor<6xf32> {
  %first = ascend.exp %z : tensor<1xf32>
  %zero = ascend.const dense<[0]> : tensor<1xi64>
  %axes = ascend.depend %zero, %first : tensor<1xi64>
  %shape = ascend.const dense<[6]> : tensor<1xi64>
  %wide = ascend.unsqueeze_v3 %x, %axes : tensor<1x2x3xf32>
  %y = ascend.reshape %wide, %shape : tensor<6xf32>
  func.return %y : tensor<6xf32>
}

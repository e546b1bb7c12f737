// Gathers that pick all of x in its order, and those that do not.

// RUN: ascend-opt %s --split-input-file --fusion-pipeline=910b --only-fusions=GatherToReshapePass | filecheck %s

// CHECK-LABEL: @flat_indices(
// CHECK-NEXT: %y = ascend.unsqueeze %x {axes = [1, 3]}
func.func @flat_indices(%x: tensor<?x?xf32> {ascend.dims = ["B", "S"]}) -> (tensor<?x1x?x1xf32>) {
  %size = ascend.shape %x : tensor<2xi64>
  %0 = ascend.const dense<0> : tensor<i64>
  %1 = ascend.const dense<0> : tensor<i64>
  %n = ascend.gather_v2 %size, %0, %1 : tensor<i64>
  %2 = ascend.const dense<1> : tensor<i64>
  %3 = ascend.const dense<0> : tensor<i64>
  %m = ascend.gather_v2 %size, %2, %3 : tensor<i64>
  %zero = ascend.const dense<0> : tensor<i64>
  %one = ascend.const dense<1> : tensor<i64>
  %4 = ascend.range %zero, %n, %one : tensor<?xi64>
  %rows = ascend.unsqueeze %4 {axes = [1, 2]} : tensor<?x1x1xi64>
  %5 = ascend.range %zero, %m, %one : tensor<?xi64>
  %columns = ascend.unsqueeze %5 {axes = [0, 1]} : tensor<1x1x?xi64>
  %flat = ascend.flatten %x {axis = 2} : tensor<?x1xf32>
  %6 = ascend.mul %rows, %m : tensor<?x1x1xi64>
  %7 = ascend.add %6, %columns : tensor<?x1x?xi64>
  %8 = ascend.const dense<0> : tensor<i64>
  %y = ascend.gather_v2 %flat, %7, %8 : tensor<?x1x?x1xf32>
  func.return %y : tensor<?x1x?x1xf32>
}

// -----

// CHECK-LABEL: @coordinates(
// CHECK-NEXT: %y = ascend.unsqueeze %x {axes = [1]}
func.func @coordinates(%x: tensor<?x?xf32> {ascend.dims = ["B", "S"]}) -> (tensor<?x1x?xf32>) {
  %size = ascend.shape %x : tensor<2xi64>
  %0 = ascend.const dense<0> : tensor<i64>
  %1 = ascend.const dense<0> : tensor<i64>
  %n = ascend.gather_v2 %size, %0, %1 : tensor<i64>
  %2 = ascend.const dense<1> : tensor<i64>
  %3 = ascend.const dense<0> : tensor<i64>
  %m = ascend.gather_v2 %size, %2, %3 : tensor<i64>
  %zero = ascend.const dense<0> : tensor<i64>
  %one = ascend.const dense<1> : tensor<i64>
  %4 = ascend.range %zero, %n, %one : tensor<?xi64>
  %rows = ascend.unsqueeze %4 {axes = [1, 2]} : tensor<?x1x1xi64>
  %5 = ascend.range %zero, %m, %one : tensor<?xi64>
  %columns = ascend.unsqueeze %5 {axes = [0, 1]} : tensor<1x1x?xi64>
  %6 = ascend.maximum %rows, %columns : tensor<?x1x?xi64>
  %both = ascend.shape %6 : tensor<3xi64>
  %7 = ascend.expand %rows, %both : tensor<?x1x?xi64>
  %i = ascend.unsqueeze %7 {axes = [-1]} : tensor<?x1x?x1xi64>
  %8 = ascend.expand %columns, %both : tensor<?x1x?xi64>
  %j = ascend.unsqueeze %8 {axes = [-1]} : tensor<?x1x?x1xi64>
  %9 = ascend.concat_d %i, %j {concat_dim = -1} : tensor<?x1x?x2xi64>
  %y = ascend.gather_nd %x, %9 : tensor<?x1x?xf32>
  func.return %y : tensor<?x1x?xf32>
}

// -----

// CHECK-LABEL: @constant_indices(
// CHECK: %y = ascend.reshape %x
func.func @constant_indices(%x: tensor<3x4xf32>) -> (tensor<3x2x2xf32>) {
  %0 = ascend.const dense<[[0, 1], [2, 3]]> : tensor<2x2xi64>
  %1 = ascend.const dense<1> : tensor<i64>
  %y = ascend.gather_v2 %x, %0, %1 : tensor<3x2x2xf32>
  func.return %y : tensor<3x2x2xf32>
}

// -----

// CHECK-LABEL: @another_order(
// CHECK: %y = ascend.gather_v2
func.func @another_order(%x: tensor<3x4xf32>) -> (tensor<3x2x2xf32>) {
  %0 = ascend.const dense<[[0, 2], [1, 3]]> : tensor<2x2xi64>
  %1 = ascend.const dense<1> : tensor<i64>
  %y = ascend.gather_v2 %x, %0, %1 : tensor<3x2x2xf32>
  func.return %y : tensor<3x2x2xf32>
}

// -----

// CHECK-LABEL: @transposed(
// CHECK: %y = ascend.gather_nd
func.func @transposed(%x: tensor<?x?xf32> {ascend.dims = ["S", "S"]}) -> (tensor<?x1x?xf32>) {
  %size = ascend.shape %x : tensor<2xi64>
  %0 = ascend.const dense<0> : tensor<i64>
  %1 = ascend.const dense<0> : tensor<i64>
  %n = ascend.gather_v2 %size, %0, %1 : tensor<i64>
  %2 = ascend.const dense<1> : tensor<i64>
  %3 = ascend.const dense<0> : tensor<i64>
  %m = ascend.gather_v2 %size, %2, %3 : tensor<i64>
  %zero = ascend.const dense<0> : tensor<i64>
  %one = ascend.const dense<1> : tensor<i64>
  %4 = ascend.range %zero, %n, %one : tensor<?xi64>
  %rows = ascend.unsqueeze %4 {axes = [1, 2]} : tensor<?x1x1xi64>
  %5 = ascend.range %zero, %m, %one : tensor<?xi64>
  %columns = ascend.unsqueeze %5 {axes = [0, 1]} : tensor<1x1x?xi64>
  %6 = ascend.maximum %rows, %columns : tensor<?x1x?xi64>
  %both = ascend.shape %6 : tensor<3xi64>
  %7 = ascend.expand %rows, %both : tensor<?x1x?xi64>
  %i = ascend.unsqueeze %7 {axes = [-1]} : tensor<?x1x?x1xi64>
  %8 = ascend.expand %columns, %both : tensor<?x1x?xi64>
  %j = ascend.unsqueeze %8 {axes = [-1]} : tensor<?x1x?x1xi64>
  %9 = ascend.concat_d %j, %i {concat_dim = -1} : tensor<?x1x?x2xi64>
  %y = ascend.gather_nd %x, %9 : tensor<?x1x?xf32>
  func.return %y : tensor<?x1x?xf32>
}

// -----

// CHECK-LABEL: @rows_that_overlap(
// CHECK: %y = ascend.gather_v2
func.func @rows_that_overlap(%x: tensor<?x?xf32> {ascend.dims = ["B", "S"]}) -> (tensor<?x1x?x1xf32>) {
  %size = ascend.shape %x : tensor<2xi64>
  %0 = ascend.const dense<0> : tensor<i64>
  %1 = ascend.const dense<0> : tensor<i64>
  %n = ascend.gather_v2 %size, %0, %1 : tensor<i64>
  %2 = ascend.const dense<1> : tensor<i64>
  %3 = ascend.const dense<0> : tensor<i64>
  %m = ascend.gather_v2 %size, %2, %3 : tensor<i64>
  %zero = ascend.const dense<0> : tensor<i64>
  %one = ascend.const dense<1> : tensor<i64>
  %4 = ascend.range %zero, %n, %one : tensor<?xi64>
  %rows = ascend.unsqueeze %4 {axes = [1, 2]} : tensor<?x1x1xi64>
  %5 = ascend.range %zero, %m, %one : tensor<?xi64>
  %columns = ascend.unsqueeze %5 {axes = [0, 1]} : tensor<1x1x?xi64>
  %flat = ascend.flatten %x {axis = 2} : tensor<?x1xf32>
  %6 = ascend.add %rows, %columns : tensor<?x1x?xi64>
  %7 = ascend.const dense<0> : tensor<i64>
  %y = ascend.gather_v2 %flat, %6, %7 : tensor<?x1x?x1xf32>
  func.return %y : tensor<?x1x?x1xf32>
}

// -----

// CHECK-LABEL: @mask_may_be_longer(
// CHECK: %y = ascend.gather_nd
func.func @mask_may_be_longer(%x: tensor<?x?xf32> {ascend.dims = ["B", "S"]}, %mask: tensor<?x?xf32> {ascend.dims = ["B", "T"]}) -> (tensor<?x1x?xf32>) {
  %size = ascend.shape %x : tensor<2xi64>
  %0 = ascend.const dense<0> : tensor<i64>
  %1 = ascend.const dense<0> : tensor<i64>
  %n = ascend.gather_v2 %size, %0, %1 : tensor<i64>
  %2 = ascend.const dense<1> : tensor<i64>
  %3 = ascend.const dense<0> : tensor<i64>
  %m = ascend.gather_v2 %size, %2, %3 : tensor<i64>
  %zero = ascend.const dense<0> : tensor<i64>
  %one = ascend.const dense<1> : tensor<i64>
  %4 = ascend.range %zero, %n, %one : tensor<?xi64>
  %rows = ascend.unsqueeze %4 {axes = [1, 2]} : tensor<?x1x1xi64>
  %5 = ascend.range %zero, %m, %one : tensor<?xi64>
  %columns = ascend.unsqueeze %5 {axes = [0, 1]} : tensor<1x1x?xi64>
  %6 = ascend.maximum %rows, %columns : tensor<?x1x?xi64>
  %both = ascend.shape %6 : tensor<3xi64>
  %7 = ascend.expand %rows, %both : tensor<?x1x?xi64>
  %i = ascend.unsqueeze %7 {axes = [-1]} : tensor<?x1x?x1xi64>
  %8 = ascend.expand %columns, %both : tensor<?x1x?xi64>
  %j = ascend.unsqueeze %8 {axes = [-1]} : tensor<?x1x?x1xi64>
  %9 = ascend.concat_d %i, %j {concat_dim = -1} : tensor<?x1x?x2xi64>
  %y = ascend.gather_nd %mask, %9 : tensor<?x1x?xf32>
  func.return %y : tensor<?x1x?xf32>
}

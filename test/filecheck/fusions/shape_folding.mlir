// Shape arithmetic folds, under dynamic dimensions too.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=ShapeFoldingPass
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t

// CHECK-LABEL: @static_dimension(
// CHECK-NEXT: %0 = ascend.const dense<12> : tensor<i64>
// CHECK-NEXT: func.return %0 : tensor<i64>
func.func @static_dimension(%x: tensor<?x6xf32> {ascend.dims = ["b", ""]}) -> tensor<i64> {
  %0 = ascend.shape %x : tensor<2xi64>
  %1 = ascend.const dense<1> : tensor<i64>
  %2 = ascend.const dense<0> : tensor<i64>
  %3 = ascend.gather_v2 %0, %1, %2 : tensor<i64>
  %4 = ascend.const dense<2> : tensor<i64>
  %5 = ascend.mul %3, %4 : tensor<i64>
  func.return %5 : tensor<i64>
}

// -----

// CHECK-LABEL: @dimension_of_an_input(
// CHECK-NEXT: %0 = ascend.shape %x : tensor<3xi64>
// CHECK-NEXT: %1 = ascend.const dense<1> : tensor<1xi64>
// CHECK-NEXT: %2 = ascend.const dense<0> : tensor<i64>
// CHECK-NEXT: %3 = ascend.gather_v2 %0, %1, %2 : tensor<1xi64>
// CHECK-NEXT: func.return %3 : tensor<1xi64>
func.func @dimension_of_an_input(%x: tensor<?x?x4xf32> {ascend.dims = ["b", "s", ""]}) -> tensor<1xi64> {
  %0 = ascend.relu %x : tensor<?x?x4xf32>
  %1 = ascend.shape %0 : tensor<3xi64>
  %2 = ascend.const dense<1> : tensor<i64>
  %3 = ascend.const dense<0> : tensor<i64>
  %4 = ascend.gather_v2 %1, %2, %3 : tensor<i64>
  %5 = ascend.unsqueeze %4 {axes = [0]} : tensor<1xi64>
  func.return %5 : tensor<1xi64>
}

// -----

// CHECK-LABEL: @equal_names_are_equal_sizes(
// CHECK-NEXT: %0 = ascend.shape %x : tensor<2xi64>
// CHECK-NEXT: func.return %0, %0 : tensor<2xi64>, tensor<2xi64>
func.func @equal_names_are_equal_sizes(%x: tensor<?x?xf32> {ascend.dims = ["b", "s"]}, %z: tensor<?x?xf32> {ascend.dims = ["b", "s"]}) -> (tensor<2xi64>, tensor<2xi64>) {
  %0 = ascend.shape %x : tensor<2xi64>
  %1 = ascend.shape %z : tensor<2xi64>
  func.return %0, %1 : tensor<2xi64>, tensor<2xi64>
}

// -----

// CHECK-LABEL: @product_over_a_factor(
// CHECK-NEXT: %0 = ascend.shape %x : tensor<2xi64>
// CHECK-NEXT: %1 = ascend.const dense<1> : tensor<i64>
// CHECK-NEXT: %2 = ascend.const dense<0> : tensor<i64>
// CHECK-NEXT: %3 = ascend.gather_v2 %0, %1, %2 : tensor<i64>
// CHECK-NEXT: func.return %3 : tensor<i64>
func.func @product_over_a_factor(%x: tensor<?x?xf32> {ascend.dims = ["b", "s"]}) -> tensor<i64> {
  %0 = ascend.shape %x : tensor<2xi64>
  %1 = ascend.const dense<0> : tensor<i64>
  %2 = ascend.const dense<0> : tensor<i64>
  %3 = ascend.gather_v2 %0, %1, %2 : tensor<i64>
  %4 = ascend.const dense<1> : tensor<i64>
  %5 = ascend.const dense<0> : tensor<i64>
  %6 = ascend.gather_v2 %0, %4, %5 : tensor<i64>
  %7 = ascend.mul %3, %6 : tensor<i64>
  %8 = ascend.const dense<0> : tensor<i64>
  %9 = ascend.const dense<0> : tensor<i64>
  %10 = ascend.gather_v2 %0, %8, %9 : tensor<i64>
  %11 = ascend.real_div %7, %10 : tensor<i64>
  func.return %11 : tensor<i64>
}

// -----

// CHECK-LABEL: @two_unnamed_dimensions(
// CHECK-NEXT: %0 = ascend.shape %x : tensor<2xi64>
// CHECK-NEXT: %1 = ascend.const dense<0> : tensor<i64>
// CHECK-NEXT: %2 = ascend.const dense<0> : tensor<i64>
// CHECK-NEXT: %3 = ascend.gather_v2 %0, %1, %2 : tensor<i64>
// CHECK-NEXT: %4 = ascend.const dense<1> : tensor<i64>
// CHECK-NEXT: %5 = ascend.const dense<0> : tensor<i64>
// CHECK-NEXT: %6 = ascend.gather_v2 %0, %4, %5 : tensor<i64>
// CHECK-NEXT: %7 = ascend.equal %3, %6 : tensor<i1>
// CHECK-NEXT: func.return %7 : tensor<i1>
func.func @two_unnamed_dimensions(%x: tensor<?x?xf32>) -> tensor<i1> {
  %0 = ascend.shape %x : tensor<2xi64>
  %1 = ascend.const dense<0> : tensor<i64>
  %2 = ascend.const dense<0> : tensor<i64>
  %3 = ascend.gather_v2 %0, %1, %2 : tensor<i64>
  %4 = ascend.const dense<1> : tensor<i64>
  %5 = ascend.const dense<0> : tensor<i64>
  %6 = ascend.gather_v2 %0, %4, %5 : tensor<i64>
  %7 = ascend.equal %3, %6 : tensor<i1>
  func.return %7 : tensor<i1>
}

// -----

// CHECK-LABEL: @inexact_quotient(
// CHECK-NEXT: %0 = ascend.shape %x : tensor<2xi64>
// CHECK-NEXT: %1 = ascend.const dense<0> : tensor<i64>
// CHECK-NEXT: %2 = ascend.const dense<0> : tensor<i64>
// CHECK-NEXT: %3 = ascend.gather_v2 %0, %1, %2 : tensor<i64>
// CHECK-NEXT: %4 = ascend.const dense<2> : tensor<i64>
// CHECK-NEXT: %5 = ascend.real_div %3, %4 : tensor<i64>
// CHECK-NEXT: %6 = ascend.const dense<2> : tensor<i64>
// CHECK-NEXT: %7 = ascend.mul %5, %6 : tensor<i64>
// CHECK-NEXT: func.return %7 : tensor<i64>
func.func @inexact_quotient(%x: tensor<?x2xf32> {ascend.dims = ["b", ""]}) -> tensor<i64> {
  %0 = ascend.shape %x : tensor<2xi64>
  %1 = ascend.const dense<0> : tensor<i64>
  %2 = ascend.const dense<0> : tensor<i64>
  %3 = ascend.gather_v2 %0, %1, %2 : tensor<i64>
  %4 = ascend.const dense<2> : tensor<i64>
  %5 = ascend.real_div %3, %4 : tensor<i64>
  %6 = ascend.const dense<2> : tensor<i64>
  %7 = ascend.mul %5, %6 : tensor<i64>
  func.return %7 : tensor<i64>
}

// -----

// CHECK-LABEL: @control_edge(
// CHECK-NEXT: %0 = ascend.relu %x : tensor<2x3xf32>
// CHECK-NEXT: %1 = ascend.depend %x, %0 : tensor<2x3xf32>
// CHECK-NEXT: %2 = ascend.shape %1 : tensor<2xi64>
// CHECK-NEXT: func.return %2 : tensor<2xi64>
// WHY: ShapeFoldingPass declined: the graph has control edges that could be lost
func.func @control_edge(%x: tensor<2x3xf32>) -> tensor<2xi64> {
  %0 = ascend.relu %x : tensor<2x3xf32>
  %1 = ascend.depend %x, %0 : tensor<2x3xf32>
  %2 = ascend.shape %1 : tensor<2xi64>
  func.return %2 : tensor<2xi64>
}

// -----

// CHECK-LABEL: @twin_of_an_inputs_shape(
// CHECK-NEXT: %relu = ascend.relu %b : tensor<?x?xf32>
// CHECK-NEXT: %shape = ascend.shape %relu : tensor<2xi64>
// CHECK-NEXT: %0 = ascend.shape %b : tensor<2xi64>
// CHECK-NEXT: %1 = ascend.const dense<1> : tensor<i64>
// CHECK-NEXT: %2 = ascend.const dense<0> : tensor<i64>
// CHECK-NEXT: %m = ascend.gather_v2 %0, %1, %2 : tensor<i64>
// CHECK-NEXT: func.return %shape, %m : tensor<2xi64>, tensor<i64>
func.func @twin_of_an_inputs_shape(%a: tensor<?x3xf32> {ascend.dims = ["n", ""]}, %b: tensor<?x?xf32> {ascend.dims = ["n", "m"]}) -> (tensor<2xi64>, tensor<i64>) {
  %relu = ascend.relu %b : tensor<?x?xf32>
  %shape = ascend.shape %relu : tensor<2xi64>
  %zero = ascend.const dense<0> : tensor<i64>
  %one = ascend.const dense<1> : tensor<i64>
  %m = ascend.gather_v2 %shape, %one, %zero : tensor<i64>
  func.return %shape, %m : tensor<2xi64>, tensor<i64>
}

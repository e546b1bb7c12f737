// A sum over its count.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=SumToMeanFusionPass
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t

// CHECK-LABEL: @divided(
// CHECK: %y = ascend.reduce_mean %x, %axes
func.func @divided(%x: tensor<2x4xf32>) -> tensor<2xf32> {
  %axes = ascend.const dense<[1]> : tensor<1xi64>
  %n = ascend.const dense<4.0> : tensor<f32>
  %s = ascend.reduce_sum %x, %axes : tensor<2xf32>
  %y = ascend.real_div %s, %n : tensor<2xf32>
  func.return %y : tensor<2xf32>
}

// -----

// CHECK-LABEL: @multiplied(
// CHECK: %y = ascend.reduce_mean %x, %axes
func.func @multiplied(%x: tensor<2x3xf32>) -> tensor<2xf32> {
  %axes = ascend.const dense<[1]> : tensor<1xi64>
  %n = ascend.const dense<0.333333343> : tensor<f32>
  %s = ascend.reduce_sum %x, %axes : tensor<2xf32>
  %y = ascend.mul %n, %s : tensor<2xf32>
  func.return %y : tensor<2xf32>
}

// -----

// CHECK-LABEL: @dynamic(
// CHECK: %y = ascend.reduce_mean %x, %axes
func.func @dynamic(%x: tensor<?x?xf32>) -> tensor<?xf32> {
  %axes = ascend.const dense<[1]> : tensor<1xi64>
  %at = ascend.const dense<1> : tensor<i64>
  %zero = ascend.const dense<0> : tensor<i64>
  %shape = ascend.shape %x : tensor<2xi64>
  %size = ascend.gather_v2 %shape, %at, %zero : tensor<i64>
  %n = ascend.cast %size : tensor<f32>
  %s = ascend.reduce_sum %x, %axes : tensor<?xf32>
  %y = ascend.real_div %s, %n : tensor<?xf32>
  func.return %y : tensor<?xf32>
}

// -----

// CHECK-LABEL: @another_dimension(
// CHECK: %y = ascend.real_div
// WHY: SumToMeanFusionPass declined: the divisor is not known to be the number of addends
func.func @another_dimension(%x: tensor<?x?xf32>) -> tensor<?xf32> {
  %axes = ascend.const dense<[1]> : tensor<1xi64>
  %at = ascend.const dense<0> : tensor<i64>
  %zero = ascend.const dense<0> : tensor<i64>
  %shape = ascend.shape %x : tensor<2xi64>
  %size = ascend.gather_v2 %shape, %at, %zero : tensor<i64>
  %n = ascend.cast %size : tensor<f32>
  %s = ascend.reduce_sum %x, %axes : tensor<?xf32>
  %y = ascend.real_div %s, %n : tensor<?xf32>
  func.return %y : tensor<?xf32>
}

// -----

// CHECK-LABEL: @unbiased(
// CHECK: %y = ascend.real_div
// WHY: SumToMeanFusionPass declined: the divisor is not known
func.func @unbiased(%x: tensor<2x4xf32>) -> tensor<2xf32> {
  %axes = ascend.const dense<[1]> : tensor<1xi64>
  %n = ascend.const dense<3.0> : tensor<f32>
  %s = ascend.reduce_sum %x, %axes : tensor<2xf32>
  %y = ascend.real_div %s, %n : tensor<2xf32>
  func.return %y : tensor<2xf32>
}

// -----

// CHECK-LABEL: @multiplied_by_the_count(
// CHECK: %y = ascend.mul
// WHY: SumToMeanFusionPass declined: the factor is not known to be 1 over the number of addends
func.func @multiplied_by_the_count(%x: tensor<2x4xf32>) -> tensor<2xf32> {
  %axes = ascend.const dense<[1]> : tensor<1xi64>
  %n = ascend.const dense<4.0> : tensor<f32>
  %s = ascend.reduce_sum %x, %axes : tensor<2xf32>
  %y = ascend.mul %s, %n : tensor<2xf32>
  func.return %y : tensor<2xf32>
}

// -----

// CHECK-LABEL: @integers(
// CHECK: %y = ascend.real_div
func.func @integers(%x: tensor<2x4xi32>) -> tensor<2xi32> {
  %axes = ascend.const dense<[1]> : tensor<1xi64>
  %n = ascend.const dense<4> : tensor<i32>
  %s = ascend.reduce_sum %x, %axes : tensor<2xi32>
  %y = ascend.real_div %s, %n : tensor<2xi32>
  func.return %y : tensor<2xi32>
}

// Ops that give their input back go.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=IdentityPass
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s

// CHECK-LABEL: @arithmetic(
// CHECK-NEXT: func.return %x : tensor<2xf32>
func.func @arithmetic(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = ascend.identity %x : tensor<2xf32>
  %1 = ascend.const dense<1.000000e+00> : tensor<f32>
  %2 = ascend.mul %1, %0 : tensor<2xf32>
  %3 = ascend.const dense<0.000000e+00> : tensor<f32>
  %4 = ascend.sub %2, %3 : tensor<2xf32>
  %5 = ascend.const dense<1.000000e+00> : tensor<f32>
  %6 = ascend.real_div %4, %5 : tensor<2xf32>
  %7 = ascend.const dense<1.000000e+00> : tensor<f32>
  %8 = ascend.pow %6, %7 : tensor<2xf32>
  func.return %8 : tensor<2xf32>
}

// -----

// CHECK-LABEL: @logic(
// CHECK-NEXT: func.return %x : tensor<2xi1>
func.func @logic(%x: tensor<2xi1>) -> tensor<2xi1> {
  %0 = ascend.const dense<true> : tensor<i1>
  %1 = ascend.logical_and %0, %x : tensor<2xi1>
  %2 = ascend.const dense<false> : tensor<i1>
  %3 = ascend.logical_or %1, %2 : tensor<2xi1>
  func.return %3 : tensor<2xi1>
}

// -----

// CHECK-LABEL: @movement(
// CHECK-NEXT: func.return %x : tensor<?x3xf32>
func.func @movement(%x: tensor<?x3xf32> {ascend.dims = ["b", ""]}) -> tensor<?x3xf32> {
  %0 = ascend.const dense<0> : tensor<1xi64>
  %1 = ascend.const dense<9223372036854775807> : tensor<1xi64>
  %2 = ascend.const dense<0> : tensor<1xi64>
  %3 = ascend.const dense<1> : tensor<1xi64>
  %4 = ascend.strided_slice_v2 %x, %0, %1, %2, %3 : tensor<?x3xf32>
  %5 = ascend.const dense<0> : tensor<4xi64>
  %6 = ascend.pad_v3 %4, %5 : tensor<?x3xf32>
  %7 = ascend.const dense<[1, 3]> : tensor<2xi64>
  %8 = ascend.expand %6, %7 : tensor<?x3xf32>
  %9 = ascend.concat_d %8 {concat_dim = 0} : tensor<?x3xf32>
  func.return %9 : tensor<?x3xf32>
}

// -----

// CHECK-LABEL: @no_axes(
// CHECK-NEXT: func.return %x : tensor<2x3xf32>
func.func @no_axes(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = ascend.const dense<> : tensor<0xi64>
  %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<2x3xf32>
  func.return %1 : tensor<2x3xf32>
}

// -----

// CHECK-LABEL: @integer_zero(
// CHECK-NEXT: func.return %x : tensor<2xi32>
func.func @integer_zero(%x: tensor<2xi32>) -> tensor<2xi32> {
  %0 = ascend.const dense<0> : tensor<i32>
  %1 = ascend.add %x, %0 : tensor<2xi32>
  func.return %1 : tensor<2xi32>
}

// -----

// -0.0 + 0.0 is 0.0.
// CHECK-LABEL: @float_zero(
// CHECK-NEXT: %0 = ascend.const dense<0.000000e+00> : tensor<f32>
// CHECK-NEXT: %1 = ascend.add %x, %0 : tensor<2xf32>
// CHECK-NEXT: func.return %1 : tensor<2xf32>
func.func @float_zero(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = ascend.const dense<0.000000e+00> : tensor<f32>
  %1 = ascend.add %x, %0 : tensor<2xf32>
  func.return %1 : tensor<2xf32>
}

// -----

// CHECK-LABEL: @zero_minus_x(
// CHECK-NEXT: %0 = ascend.const dense<0.000000e+00> : tensor<f32>
// CHECK-NEXT: %1 = ascend.sub %0, %x : tensor<2xf32>
// CHECK-NEXT: func.return %1 : tensor<2xf32>
func.func @zero_minus_x(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = ascend.const dense<0.000000e+00> : tensor<f32>
  %1 = ascend.sub %0, %x : tensor<2xf32>
  func.return %1 : tensor<2xf32>
}

// -----

// CHECK-LABEL: @widens(
// CHECK-NEXT: %0 = ascend.const dense<1.000000e+00> : tensor<2x2xf32>
// CHECK-NEXT: %1 = ascend.mul %x, %0 : tensor<2x2xf32>
// CHECK-NEXT: func.return %1 : tensor<2x2xf32>
func.func @widens(%x: tensor<2xf32>) -> tensor<2x2xf32> {
  %0 = ascend.const dense<1.000000e+00> : tensor<2x2xf32>
  %1 = ascend.mul %x, %0 : tensor<2x2xf32>
  func.return %1 : tensor<2x2xf32>
}

// -----

// CHECK-LABEL: @reverses(
// CHECK-NEXT: %0 = ascend.const dense<-1> : tensor<1xi64>
// CHECK-NEXT: %1 = ascend.const dense<-9> : tensor<1xi64>
// CHECK-NEXT: %2 = ascend.const dense<0> : tensor<1xi64>
// CHECK-NEXT: %3 = ascend.const dense<-1> : tensor<1xi64>
// CHECK-NEXT: %4 = ascend.strided_slice_v2 %x, %0, %1, %2, %3 : tensor<3xf32>
// CHECK-NEXT: func.return %4 : tensor<3xf32>
func.func @reverses(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = ascend.const dense<-1> : tensor<1xi64>
  %1 = ascend.const dense<-9> : tensor<1xi64>
  %2 = ascend.const dense<0> : tensor<1xi64>
  %3 = ascend.const dense<-1> : tensor<1xi64>
  %4 = ascend.strided_slice_v2 %x, %0, %1, %2, %3 : tensor<3xf32>
  func.return %4 : tensor<3xf32>
}

// -----

// CHECK-LABEL: @shifts(
// CHECK-NEXT: %0 = ascend.const dense<[1, -1]> : tensor<2xi64>
// CHECK-NEXT: %1 = ascend.pad_v3 %x, %0 : tensor<3xf32>
// CHECK-NEXT: func.return %1 : tensor<3xf32>
func.func @shifts(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = ascend.const dense<[1, -1]> : tensor<2xi64>
  %1 = ascend.pad_v3 %x, %0 : tensor<3xf32>
  func.return %1 : tensor<3xf32>
}

// -----

// CHECK-LABEL: @dynamic_dimension_may_be_longer(
// CHECK-NEXT: %0 = ascend.const dense<0> : tensor<1xi64>
// CHECK-NEXT: %1 = ascend.const dense<64> : tensor<1xi64>
// CHECK-NEXT: %2 = ascend.const dense<0> : tensor<1xi64>
// CHECK-NEXT: %3 = ascend.const dense<1> : tensor<1xi64>
// CHECK-NEXT: %4 = ascend.strided_slice_v2 %x, %0, %1, %2, %3 : tensor<?xf32>
// CHECK-NEXT: func.return %4 : tensor<?xf32>
func.func @dynamic_dimension_may_be_longer(%x: tensor<?xf32> {ascend.dims = ["b"]}) -> tensor<?xf32> {
  %0 = ascend.const dense<0> : tensor<1xi64>
  %1 = ascend.const dense<64> : tensor<1xi64>
  %2 = ascend.const dense<0> : tensor<1xi64>
  %3 = ascend.const dense<1> : tensor<1xi64>
  %4 = ascend.strided_slice_v2 %x, %0, %1, %2, %3 : tensor<?xf32>
  func.return %4 : tensor<?xf32>
}

// -----

// CHECK-LABEL: @tiles(
// CHECK: %twice = ascend.tile %x, %two
// CHECK-NEXT: func.return %twice
func.func @tiles(%x: tensor<?xf32>) -> tensor<?xf32> {
  %one = ascend.const dense<[1]> : tensor<1xi64>
  %two = ascend.const dense<[2]> : tensor<1xi64>
  %once = ascend.tile %x, %one : tensor<?xf32>
  %twice = ascend.tile %once, %two : tensor<?xf32>
  func.return %twice : tensor<?xf32>
}

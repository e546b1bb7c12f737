// Sizes that pass through floats, as tf2onnx writes them.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=ShapeFoldingPass,ReshapeRemovePass
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s

// CHECK-LABEL: @through_f32(
// CHECK-NEXT: dense<[0, 2, 2]>
// CHECK-NEXT: %y = ascend.reshape %x
// CHECK-NEXT: func.return %y
func.func @through_f32(%x: tensor<?x4xf32>) -> tensor<?x2x2xf32> {
  %zero = ascend.const dense<[0]> : tensor<1xi64>
  %one = ascend.const dense<[1]> : tensor<1xi64>
  %tail = ascend.const dense<[2.0, 2.0]> : tensor<2xf32>
  %shape = ascend.shape %x : tensor<2xi64>
  %floats = ascend.cast %shape : tensor<2xf32>
  %rows = ascend.strided_slice_v2 %floats, %zero, %one, %zero, %one : tensor<1xf32>
  %list = ascend.concat_d %rows, %tail {concat_dim = 0} : tensor<3xf32>
  %sizes = ascend.cast %list : tensor<3xi64>
  %y = ascend.reshape %x, %sizes : tensor<?x2x2xf32>
  func.return %y : tensor<?x2x2xf32>
}

// -----

// CHECK-LABEL: @through_f16(
// CHECK: %y = ascend.cast %list
func.func @through_f16(%x: tensor<?x4xf32>) -> tensor<3xi64> {
  %zero = ascend.const dense<[0]> : tensor<1xi64>
  %one = ascend.const dense<[1]> : tensor<1xi64>
  %tail = ascend.const dense<[2.0, 2.0]> : tensor<2xf16>
  %shape = ascend.shape %x : tensor<2xi64>
  %floats = ascend.cast %shape : tensor<2xf16>
  %rows = ascend.strided_slice_v2 %floats, %zero, %one, %zero, %one : tensor<1xf16>
  %list = ascend.concat_d %rows, %tail {concat_dim = 0} : tensor<3xf16>
  %y = ascend.cast %list : tensor<3xi64>
  func.return %y : tensor<3xi64>
}

// -----

// CHECK-LABEL: @fraction(
// CHECK: %y = ascend.cast %list
func.func @fraction(%x: tensor<?x4xf32>) -> tensor<3xi64> {
  %zero = ascend.const dense<[0]> : tensor<1xi64>
  %one = ascend.const dense<[1]> : tensor<1xi64>
  %tail = ascend.const dense<[2.5, 2.0]> : tensor<2xf32>
  %shape = ascend.shape %x : tensor<2xi64>
  %floats = ascend.cast %shape : tensor<2xf32>
  %rows = ascend.strided_slice_v2 %floats, %zero, %one, %zero, %one : tensor<1xf32>
  %list = ascend.concat_d %rows, %tail {concat_dim = 0} : tensor<3xf32>
  %y = ascend.cast %list : tensor<3xi64>
  func.return %y : tensor<3xi64>
}

// -----

// CHECK-LABEL: @rounded_size(
// CHECK: %y = ascend.cast %float
func.func @rounded_size(%x: tensor<2x4xf32>) -> tensor<1xi64> {
  %size = ascend.const dense<[16777217]> : tensor<1xi64>
  %float = ascend.cast %size : tensor<1xf32>
  %y = ascend.cast %float : tensor<1xi64>
  func.return %y : tensor<1xi64>
}

// -----

// CHECK-LABEL: @product_of_sizes(
// CHECK: %y = ascend.cast %float
func.func @product_of_sizes(%x: tensor<?xf32>) -> tensor<1xi64> {
  %shape = ascend.shape %x : tensor<1xi64>
  %size = ascend.mul %shape, %shape : tensor<1xi64>
  %float = ascend.cast %size : tensor<1xf32>
  %y = ascend.cast %float : tensor<1xi64>
  func.return %y : tensor<1xi64>
}

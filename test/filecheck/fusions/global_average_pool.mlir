// A global pool becomes a mean over the spatial axes.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=GlobalavgpoolPass
// RUN: %{fuse} --fusion-pipeline=310b 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t
// RUN: %{fuse} --fusion-pipeline=310p 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t
// RUN: %{fuse} --fusion-pipeline=910 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t
// RUN: %{fuse} --fusion-pipeline=A3 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t

// CHECK-LABEL: @rank3(
// CHECK-NEXT: %0 = ascend.const dense<2> : tensor<1xi64>
// CHECK-NEXT: %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<2x3x1xf32>
// CHECK-NEXT: func.return %1 : tensor<2x3x1xf32>
func.func @rank3(%x: tensor<2x3x4xf32>) -> tensor<2x3x1xf32> {
  %0 = ascend.global_average_pool %x : tensor<2x3x1xf32>
  func.return %0 : tensor<2x3x1xf32>
}

// -----

// CHECK-LABEL: @rank4(
// CHECK-NEXT: %0 = ascend.const dense<[2, 3]> : tensor<2xi64>
// CHECK-NEXT: %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<2x3x1x1xf32>
// CHECK-NEXT: func.return %1 : tensor<2x3x1x1xf32>
func.func @rank4(%x: tensor<2x3x4x5xf32>) -> tensor<2x3x1x1xf32> {
  %0 = ascend.global_average_pool %x : tensor<2x3x1x1xf32>
  func.return %0 : tensor<2x3x1x1xf32>
}

// -----

// CHECK-LABEL: @rank5(
// CHECK-NEXT: %0 = ascend.const dense<[2, 3, 4]> : tensor<3xi64>
// CHECK-NEXT: %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<2x3x1x1x1xf32>
// CHECK-NEXT: func.return %1 : tensor<2x3x1x1x1xf32>
func.func @rank5(%x: tensor<2x3x4x5x2xf32>) -> tensor<2x3x1x1x1xf32> {
  %0 = ascend.global_average_pool %x : tensor<2x3x1x1x1xf32>
  func.return %0 : tensor<2x3x1x1x1xf32>
}

// -----

// CHECK-LABEL: @nhwc(
// CHECK-NEXT: %0 = ascend.const dense<[1, 2]> : tensor<2xi64>
// CHECK-NEXT: %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<?x1x1x3xf16, #ascend.format<NHWC>>
// CHECK-NEXT: func.return %1 : tensor<?x1x1x3xf16, #ascend.format<NHWC>>
func.func @nhwc(%x: tensor<?x4x5x3xf16, #ascend.format<NHWC>>) -> tensor<?x1x1x3xf16, #ascend.format<NHWC>> {
  %0 = ascend.global_average_pool %x : tensor<?x1x1x3xf16, #ascend.format<NHWC>>
  func.return %0 : tensor<?x1x1x3xf16, #ascend.format<NHWC>>
}

// -----

// CHECK-LABEL: @ndhwc(
// CHECK-NEXT: %0 = ascend.const dense<[1, 2, 3]> : tensor<3xi64>
// CHECK-NEXT: %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<1x1x1x1x3xf16, #ascend.format<NDHWC>>
// CHECK-NEXT: func.return %1 : tensor<1x1x1x1x3xf16, #ascend.format<NDHWC>>
func.func @ndhwc(%x: tensor<1x2x4x5x3xf16, #ascend.format<NDHWC>>) -> tensor<1x1x1x1x3xf16, #ascend.format<NDHWC>> {
  %0 = ascend.global_average_pool %x : tensor<1x1x1x1x3xf16, #ascend.format<NDHWC>>
  func.return %0 : tensor<1x1x1x1x3xf16, #ascend.format<NDHWC>>
}

// -----

// CHECK-LABEL: @rank2(
// CHECK-NEXT: %0 = ascend.global_average_pool %x : tensor<2x3xf32>
// CHECK-NEXT: func.return %0 : tensor<2x3xf32>
// WHY: GlobalavgpoolPass declined: the input is not 3-, 4- or 5-dimensional
func.func @rank2(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = ascend.global_average_pool %x : tensor<2x3xf32>
  func.return %0 : tensor<2x3xf32>
}

// -----

// CHECK-LABEL: @rank6(
// CHECK-NEXT: %0 = ascend.global_average_pool %x : tensor<1x2x1x1x1x1xf32>
// CHECK-NEXT: func.return %0 : tensor<1x2x1x1x1x1xf32>
// WHY: GlobalavgpoolPass declined: the input is not 3-, 4- or 5-dimensional
func.func @rank6(%x: tensor<1x2x3x1x2x3xf32>) -> tensor<1x2x1x1x1x1xf32> {
  %0 = ascend.global_average_pool %x : tensor<1x2x1x1x1x1xf32>
  func.return %0 : tensor<1x2x1x1x1x1xf32>
}

// -----

// CHECK-LABEL: @unknown_rank(
// CHECK-NEXT: %0 = ascend.global_average_pool %x : tensor<*xf32>
// CHECK-NEXT: func.return %0 : tensor<*xf32>
// WHY: GlobalavgpoolPass declined: the input is not 3-, 4- or 5-dimensional
func.func @unknown_rank(%x: tensor<*xf32>) -> tensor<*xf32> {
  %0 = ascend.global_average_pool %x : tensor<*xf32>
  func.return %0 : tensor<*xf32>
}

// -----

// CHECK-LABEL: @blocked(
// CHECK-NEXT: %0 = ascend.global_average_pool %x : tensor<1x1x1x1x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 1, 1]>>
// CHECK-NEXT: func.return %0 : tensor<1x1x1x1x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 1, 1]>>
// WHY: GlobalavgpoolPass declined: an operand is in a blocked format
func.func @blocked(%x: tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>) -> tensor<1x1x1x1x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 1, 1]>> {
  %0 = ascend.global_average_pool %x : tensor<1x1x1x1x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 1, 1]>>
  func.return %0 : tensor<1x1x1x1x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 1, 1]>>
}

// ReduceMeanWithCast becomes a cast and a mean.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=ReduceMeanWithCastFusionPass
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

// CHECK-LABEL: @with_dtype(
// CHECK-NEXT: %0 = ascend.const dense<1> : tensor<1xi64>
// CHECK-NEXT: %1 = ascend.cast %x : tensor<2x3xf32>
// CHECK-NEXT: %2 = ascend.reduce_mean %1, %0 {keep_dims = true} : tensor<2x1xf32>
// CHECK-NEXT: func.return %2 : tensor<2x1xf32>
func.func @with_dtype(%x: tensor<2x3xf16>) -> tensor<2x1xf32> {
  %0 = ascend.const dense<1> : tensor<1xi64>
  %1 = ascend.reduce_mean_with_cast %x, %0 {dtype = f32, keep_dims = true} : tensor<2x1xf32>
  func.return %1 : tensor<2x1xf32>
}

// -----

// CHECK-LABEL: @without_dtype(
// CHECK-NEXT: %0 = ascend.const dense<-1> : tensor<1xi64>
// CHECK-NEXT: %1 = ascend.reduce_mean %x, %0 : tensor<2xf16>
// CHECK-NEXT: func.return %1 : tensor<2xf16>
func.func @without_dtype(%x: tensor<2x3xf16>) -> tensor<2xf16> {
  %0 = ascend.const dense<-1> : tensor<1xi64>
  %1 = ascend.reduce_mean_with_cast %x, %0 : tensor<2xf16>
  func.return %1 : tensor<2xf16>
}

// -----

// CHECK-LABEL: @empty_axes_mean_all(
// CHECK-NEXT: %0 = ascend.const dense<> : tensor<0xi64>
// CHECK-NEXT: %1 = ascend.cast %x : tensor<2x3xf32>
// CHECK-NEXT: %2 = ascend.reduce_mean %1, %0 {noop_with_empty_axes = false} : tensor<f32>
// CHECK-NEXT: func.return %2 : tensor<f32>
func.func @empty_axes_mean_all(%x: tensor<2x3xi32>) -> tensor<f32> {
  %0 = ascend.const dense<> : tensor<0xi64>
  %1 = ascend.reduce_mean_with_cast %x, %0 {dtype = f32, noop_with_empty_axes = false} : tensor<f32>
  func.return %1 : tensor<f32>
}

// -----

// CHECK-LABEL: @computed_axes(
// CHECK-NEXT: %0 = ascend.cast %x : tensor<2x3xf32>
// CHECK-NEXT: %1 = ascend.reduce_mean %0, %z : tensor<?xf32>
// CHECK-NEXT: func.return %1 : tensor<?xf32>
func.func @computed_axes(%x: tensor<2x3xf16>, %z: tensor<1xi32>) -> tensor<?xf32> {
  %0 = ascend.reduce_mean_with_cast %x, %z {dtype = f32} : tensor<?xf32>
  func.return %0 : tensor<?xf32>
}

// -----

// CHECK-LABEL: @blocked(
// CHECK-NEXT: %0 = ascend.const dense<[2, 3]> : tensor<2xi64>
// CHECK-NEXT: %1 = ascend.reduce_mean_with_cast %x, %0 {dtype = f32, keep_dims = true} : tensor<1x1x1x1x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 1, 1]>>
// CHECK-NEXT: func.return %1 : tensor<1x1x1x1x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 1, 1]>>
// WHY: ReduceMeanWithCastFusionPass declined: an operand is in a blocked format
func.func @blocked(%x: tensor<1x1x2x2x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 2, 2]>>) -> tensor<1x1x1x1x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 1, 1]>> {
  %0 = ascend.const dense<[2, 3]> : tensor<2xi64>
  %1 = ascend.reduce_mean_with_cast %x, %0 {dtype = f32, keep_dims = true} : tensor<1x1x1x1x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 1, 1]>>
  func.return %1 : tensor<1x1x1x1x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 1, 1]>>
}

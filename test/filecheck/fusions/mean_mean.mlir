// Two means become one.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=FuseMeanWithMeanPass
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

// CHECK-LABEL: @dropped_dims(
// CHECK-NEXT: %0 = ascend.const dense<[1, 2]> : tensor<2xi64>
// CHECK-NEXT: %1 = ascend.reduce_mean %x, %0 : tensor<2x5xf32>
// CHECK-NEXT: func.return %1 : tensor<2x5xf32>
func.func @dropped_dims(%x: tensor<2x3x4x5xf32>) -> tensor<2x5xf32> {
  %0 = ascend.const dense<1> : tensor<1xi64>
  %1 = ascend.reduce_mean %x, %0 : tensor<2x4x5xf32>
  %2 = ascend.const dense<1> : tensor<1xi64>
  %3 = ascend.reduce_mean %1, %2 : tensor<2x5xf32>
  func.return %3 : tensor<2x5xf32>
}

// -----

// The second axes are not shifted when the first mean keeps its dimensions.
// CHECK-LABEL: @kept_dims(
// CHECK-NEXT: %0 = ascend.const dense<[1, 2]> : tensor<2xi64>
// CHECK-NEXT: %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<2x1x1x5xf32>
// CHECK-NEXT: func.return %1 : tensor<2x1x1x5xf32>
func.func @kept_dims(%x: tensor<2x3x4x5xf32>) -> tensor<2x1x1x5xf32> {
  %0 = ascend.const dense<1> : tensor<1xi64>
  %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<2x1x4x5xf32>
  %2 = ascend.const dense<2> : tensor<1xi64>
  %3 = ascend.reduce_mean %1, %2 {keep_dims = true} : tensor<2x1x1x5xf32>
  func.return %3 : tensor<2x1x1x5xf32>
}

// -----

// CHECK-LABEL: @negative_axes(
// CHECK-NEXT: %0 = ascend.const dense<[0, 2, 3]> : tensor<3xi64>
// CHECK-NEXT: %1 = ascend.reduce_mean %x, %0 : tensor<3xf32>
// CHECK-NEXT: func.return %1 : tensor<3xf32>
func.func @negative_axes(%x: tensor<2x3x4x5xf32>) -> tensor<3xf32> {
  %0 = ascend.const dense<-1> : tensor<1xi64>
  %1 = ascend.reduce_mean %x, %0 : tensor<2x3x4xf32>
  %2 = ascend.const dense<[-1, 0]> : tensor<2xi64>
  %3 = ascend.reduce_mean %1, %2 : tensor<3xf32>
  func.return %3 : tensor<3xf32>
}

// -----

// CHECK-LABEL: @empty_is_none(
// CHECK-NEXT: %0 = ascend.const dense<1> : tensor<1xi64>
// CHECK-NEXT: %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<2x1x4x5xf32>
// CHECK-NEXT: func.return %1 : tensor<2x1x4x5xf32>
func.func @empty_is_none(%x: tensor<2x3x4x5xf32>) -> tensor<2x1x4x5xf32> {
  %0 = ascend.const dense<> : tensor<0xi64>
  %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<2x3x4x5xf32>
  %2 = ascend.const dense<1> : tensor<1xi64>
  %3 = ascend.reduce_mean %1, %2 {keep_dims = true} : tensor<2x1x4x5xf32>
  func.return %3 : tensor<2x1x4x5xf32>
}

// -----

// CHECK-LABEL: @empty_is_all(
// CHECK-NEXT: %0 = ascend.const dense<[0, 1, 2, 3]> : tensor<4xi64>
// CHECK-NEXT: %1 = ascend.reduce_mean %x, %0 : tensor<f32>
// CHECK-NEXT: func.return %1 : tensor<f32>
func.func @empty_is_all(%x: tensor<2x3x4x5xf32>) -> tensor<f32> {
  %0 = ascend.const dense<1> : tensor<1xi64>
  %1 = ascend.reduce_mean %x, %0 : tensor<2x4x5xf32>
  %2 = ascend.const dense<> : tensor<0xi64>
  %3 = ascend.reduce_mean %1, %2 {noop_with_empty_axes = false} : tensor<f32>
  func.return %3 : tensor<f32>
}

// -----

// CHECK-LABEL: @inner_stays(
// CHECK-NEXT: %0 = ascend.const dense<3> : tensor<1xi64>
// CHECK-NEXT: %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<2x3x4x1xf32>
// CHECK-NEXT: %2 = ascend.const dense<[2, 3]> : tensor<2xi64>
// CHECK-NEXT: %3 = ascend.reduce_mean %x, %2 {keep_dims = true} : tensor<2x3x1x1xf32>
// CHECK-NEXT: func.return %1, %3 : tensor<2x3x4x1xf32>, tensor<2x3x1x1xf32>
func.func @inner_stays(%x: tensor<2x3x4x5xf32>) -> (tensor<2x3x4x1xf32>, tensor<2x3x1x1xf32>) {
  %0 = ascend.const dense<3> : tensor<1xi64>
  %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<2x3x4x1xf32>
  %2 = ascend.const dense<2> : tensor<1xi64>
  %3 = ascend.reduce_mean %1, %2 {keep_dims = true} : tensor<2x3x1x1xf32>
  func.return %1, %3 : tensor<2x3x4x1xf32>, tensor<2x3x1x1xf32>
}

// -----

// CHECK-LABEL: @keep_dims_differs(
// CHECK-NEXT: %0 = ascend.const dense<1> : tensor<1xi64>
// CHECK-NEXT: %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<2x1x4x5xf32>
// CHECK-NEXT: %2 = ascend.const dense<2> : tensor<1xi64>
// CHECK-NEXT: %3 = ascend.reduce_mean %1, %2 : tensor<2x1x5xf32>
// CHECK-NEXT: func.return %3 : tensor<2x1x5xf32>
// WHY: FuseMeanWithMeanPass declined: keep_dims differs
func.func @keep_dims_differs(%x: tensor<2x3x4x5xf32>) -> tensor<2x1x5xf32> {
  %0 = ascend.const dense<1> : tensor<1xi64>
  %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<2x1x4x5xf32>
  %2 = ascend.const dense<2> : tensor<1xi64>
  %3 = ascend.reduce_mean %1, %2 : tensor<2x1x5xf32>
  func.return %3 : tensor<2x1x5xf32>
}

// -----

// CHECK-LABEL: @integers(
// CHECK-NEXT: %0 = ascend.const dense<1> : tensor<1xi64>
// CHECK-NEXT: %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<2x1x4x5xi32>
// CHECK-NEXT: %2 = ascend.const dense<2> : tensor<1xi64>
// CHECK-NEXT: %3 = ascend.reduce_mean %1, %2 {keep_dims = true} : tensor<2x1x1x5xi32>
// CHECK-NEXT: func.return %3 : tensor<2x1x1x5xi32>
// WHY: FuseMeanWithMeanPass declined: each integer mean truncates
func.func @integers(%x: tensor<2x3x4x5xi32>) -> tensor<2x1x1x5xi32> {
  %0 = ascend.const dense<1> : tensor<1xi64>
  %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<2x1x4x5xi32>
  %2 = ascend.const dense<2> : tensor<1xi64>
  %3 = ascend.reduce_mean %1, %2 {keep_dims = true} : tensor<2x1x1x5xi32>
  func.return %3 : tensor<2x1x1x5xi32>
}

// -----

// CHECK-LABEL: @computed_axes(
// CHECK-NEXT: %0 = ascend.const dense<1> : tensor<1xi64>
// CHECK-NEXT: %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<2x1x4x5xf32>
// CHECK-NEXT: %2 = ascend.reduce_mean %1, %z {keep_dims = true} : tensor<?x?x?x?xf32>
// CHECK-NEXT: func.return %2 : tensor<?x?x?x?xf32>
// WHY: FuseMeanWithMeanPass declined: the axes are not constant
func.func @computed_axes(%x: tensor<2x3x4x5xf32>, %z: tensor<1xi64>) -> tensor<?x?x?x?xf32> {
  %0 = ascend.const dense<1> : tensor<1xi64>
  %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<2x1x4x5xf32>
  %2 = ascend.reduce_mean %1, %z {keep_dims = true} : tensor<?x?x?x?xf32>
  func.return %2 : tensor<?x?x?x?xf32>
}

// -----

// CHECK-LABEL: @rank1(
// CHECK-NEXT: %0 = ascend.const dense<0> : tensor<1xi64>
// CHECK-NEXT: %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<1xf32>
// CHECK-NEXT: %2 = ascend.const dense<0> : tensor<1xi64>
// CHECK-NEXT: %3 = ascend.reduce_mean %1, %2 {keep_dims = true} : tensor<1xf32>
// CHECK-NEXT: func.return %3 : tensor<1xf32>
// WHY: FuseMeanWithMeanPass declined: the input has fewer than 2 dimensions
func.func @rank1(%x: tensor<4xf32>) -> tensor<1xf32> {
  %0 = ascend.const dense<0> : tensor<1xi64>
  %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<1xf32>
  %2 = ascend.const dense<0> : tensor<1xi64>
  %3 = ascend.reduce_mean %1, %2 {keep_dims = true} : tensor<1xf32>
  func.return %3 : tensor<1xf32>
}

// -----

// CHECK-LABEL: @unknown_rank(
// CHECK-NEXT: %0 = ascend.const dense<0> : tensor<1xi64>
// CHECK-NEXT: %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<*xf32>
// CHECK-NEXT: %2 = ascend.const dense<1> : tensor<1xi64>
// CHECK-NEXT: %3 = ascend.reduce_mean %1, %2 {keep_dims = true} : tensor<*xf32>
// CHECK-NEXT: func.return %3 : tensor<*xf32>
// WHY: FuseMeanWithMeanPass declined: the input's rank is unknown
func.func @unknown_rank(%x: tensor<*xf32>) -> tensor<*xf32> {
  %0 = ascend.const dense<0> : tensor<1xi64>
  %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<*xf32>
  %2 = ascend.const dense<1> : tensor<1xi64>
  %3 = ascend.reduce_mean %1, %2 {keep_dims = true} : tensor<*xf32>
  func.return %3 : tensor<*xf32>
}

// -----

// CHECK-LABEL: @blocked(
// CHECK-NEXT: %0 = ascend.const dense<2> : tensor<1xi64>
// CHECK-NEXT: %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<1x1x1x2x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 1, 2]>>
// CHECK-NEXT: %2 = ascend.const dense<3> : tensor<1xi64>
// CHECK-NEXT: %3 = ascend.reduce_mean %1, %2 {keep_dims = true} : tensor<1x1x1x1x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 1, 1]>>
// CHECK-NEXT: func.return %3 : tensor<1x1x1x1x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 1, 1]>>
// WHY: FuseMeanWithMeanPass declined: an operand is in a blocked format
func.func @blocked(%x: tensor<1x1x2x2x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 2, 2]>>) -> tensor<1x1x1x1x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 1, 1]>> {
  %0 = ascend.const dense<2> : tensor<1xi64>
  %1 = ascend.reduce_mean %x, %0 {keep_dims = true} : tensor<1x1x1x2x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 1, 2]>>
  %2 = ascend.const dense<3> : tensor<1xi64>
  %3 = ascend.reduce_mean %1, %2 {keep_dims = true} : tensor<1x1x1x1x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 1, 1]>>
  func.return %3 : tensor<1x1x1x1x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 1, 1]>>
}

// -----

// CHECK-LABEL: @control_edges(
// CHECK-NEXT: %waiter = ascend.depend %c, %x, %a : tensor<f32>
// CHECK-NEXT: %0 = ascend.depend %x, %a, %b : tensor<2x3x4xf32>
// CHECK-NEXT: %1 = ascend.const dense<[0, 1]> : tensor<2xi64>
// CHECK-NEXT: %outer = ascend.reduce_mean %0, %1 : tensor<4xf32>
// CHECK-NEXT: func.return %outer, %waiter : tensor<4xf32>, tensor<f32>
func.func @control_edges(%x: tensor<2x3x4xf32>, %a: tensor<f32>, %b: tensor<f32>, %c: tensor<f32>) -> (tensor<4xf32>, tensor<f32>) {
  %axes = ascend.const dense<[0]> : tensor<1xi64>
  %late_axes = ascend.depend %axes, %a : tensor<1xi64>
  %inner = ascend.reduce_mean %x, %late_axes : tensor<3x4xf32>
  %waiter = ascend.depend %c, %inner : tensor<f32>
  %late = ascend.depend %inner, %b : tensor<3x4xf32>
  %outer = ascend.reduce_mean %late, %axes : tensor<4xf32>
  func.return %outer, %waiter : tensor<4xf32>, tensor<f32>
}

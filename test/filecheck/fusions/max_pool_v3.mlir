// On 950, TensorFlow's max pool takes that target's own op.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=MaxPoolFusionPass
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s --check-prefixes=CHECK,ON-910B
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s --check-prefixes=CHECK,ON-950
// RUN: filecheck %s --check-prefixes=WHY-950 < %t

// CHECK-LABEL: @nhwc_same(
// ON-910B: ascend.max_pool %
// ON-950: %0 = ascend.max_pool_v3 %x {ksize = [1, 3, 2, 1], strides = [1, 2, 1, 1], auto_pad = "SAME_UPPER"} : tensor<1x3x4x2xf16, #ascend.format<NHWC>>
// ON-950: func.return %0 :
func.func @nhwc_same(%x: tensor<1x5x4x2xf16, #ascend.format<NHWC>>) -> tensor<1x3x4x2xf16, #ascend.format<NHWC>> {
  %0 = ascend.max_pool %x {ksize = [1, 3, 2, 1], strides = [1, 2, 1, 1], auto_pad = "SAME_UPPER"} : tensor<1x3x4x2xf16, #ascend.format<NHWC>>
  func.return %0 : tensor<1x3x4x2xf16, #ascend.format<NHWC>>
}

// -----

// CHECK-LABEL: @nchw_valid(
// ON-910B: ascend.max_pool %
// ON-950: %0 = ascend.max_pool_v3 %x {ksize = [1, 1, 3, 2], strides = [1, 1, 2, 1]} : tensor<1x2x2x3xf32, #ascend.format<NCHW>>
// ON-950: func.return %0 :
func.func @nchw_valid(%x: tensor<1x2x5x4xf32, #ascend.format<NCHW>>) -> tensor<1x2x2x3xf32, #ascend.format<NCHW>> {
  %0 = ascend.max_pool %x {ksize = [1, 1, 3, 2], strides = [1, 1, 2, 1]} : tensor<1x2x2x3xf32, #ascend.format<NCHW>>
  func.return %0 : tensor<1x2x2x3xf32, #ascend.format<NCHW>>
}

// -----

// CHECK-LABEL: @integers(
// ON-910B: ascend.max_pool %
// ON-950: %0 = ascend.max_pool_v3 %x {ksize = [1, 3, 2, 1], strides = [1, 2, 1, 1]} : tensor<1x2x3x2xi8, #ascend.format<NHWC>>
// ON-950: func.return %0 :
func.func @integers(%x: tensor<1x5x4x2xi8, #ascend.format<NHWC>>) -> tensor<1x2x3x2xi8, #ascend.format<NHWC>> {
  %0 = ascend.max_pool %x {ksize = [1, 3, 2, 1], strides = [1, 2, 1, 1]} : tensor<1x2x3x2xi8, #ascend.format<NHWC>>
  func.return %0 : tensor<1x2x3x2xi8, #ascend.format<NHWC>>
}

// -----

// CHECK-LABEL: @f64(
// CHECK: ascend.max_pool %
// WHY-950: MaxPoolFusionPass declined: 950 has no kernel for max_pool_v3 on f64
func.func @f64(%x: tensor<1x5x4x2xf64, #ascend.format<NHWC>>) -> tensor<1x2x3x2xf64, #ascend.format<NHWC>> {
  %0 = ascend.max_pool %x {ksize = [1, 3, 2, 1], strides = [1, 2, 1, 1]} : tensor<1x2x3x2xf64, #ascend.format<NHWC>>
  func.return %0 : tensor<1x2x3x2xf64, #ascend.format<NHWC>>
}

// -----

// CHECK-LABEL: @blocked(
// CHECK: ascend.max_pool %
// WHY-950: MaxPoolFusionPass declined: an operand is in a blocked format
func.func @blocked(%x: tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 2, 4, 4]>>) -> tensor<1x1x3x3x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 2, 3, 3]>> {
  %0 = ascend.max_pool %x {ksize = [1, 1, 2, 2]} : tensor<1x1x3x3x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 2, 3, 3]>>
  func.return %0 : tensor<1x1x3x3x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 2, 3, 3]>>
}

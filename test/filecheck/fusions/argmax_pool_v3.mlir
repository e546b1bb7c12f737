// On 950, a max pool with indices takes that target's own op.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=MaxPoolWithArgmaxV3FusionPass
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s --check-prefixes=CHECK,ON-910B
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s --check-prefixes=CHECK,ON-950
// RUN: filecheck %s --check-prefixes=WHY-950 < %t

// CHECK-LABEL: @v1_nchw(
// ON-910B: ascend.max_pool_with_argmax_v1 %
// ON-950: %0, %1 = ascend.max_pool_with_argmax_v3 %x {ksize = [1, 1, 3, 2], dilations = [1, 1, 1, 2], strides = [1, 1, 2, 3], pads = [1, 1, 0, 0]} : tensor<1x2x3x2xf16, #ascend.format<NCHW>>, tensor<1x2x3x2xi32, #ascend.format<NCHW>>
// ON-950: func.return %0, %1 :
func.func @v1_nchw(%x: tensor<1x2x6x7xf16, #ascend.format<NCHW>>) -> (tensor<1x2x3x2xf16, #ascend.format<NCHW>>, tensor<1x2x3x2xi32, #ascend.format<NCHW>>) {
  %0, %1 = ascend.max_pool_with_argmax_v1 %x {ksize = [1, 3, 2, 1], dilations = [1, 1, 2, 1], strides = [1, 2, 3, 1], pads = [1, 1, 0, 0]} : tensor<1x2x3x2xf16, #ascend.format<NCHW>>, tensor<1x2x3x2xi32, #ascend.format<NCHW>>
  func.return %0, %1 : tensor<1x2x3x2xf16, #ascend.format<NCHW>>, tensor<1x2x3x2xi32, #ascend.format<NCHW>>
}

// -----

// CHECK-LABEL: @v1_nhwc(
// ON-910B: ascend.max_pool_with_argmax_v1 %
// ON-950: %0, %1 = ascend.max_pool_with_argmax_v3 %x {ksize = [1, 3, 2, 1], ceil_mode = true, strides = [1, 2, 3, 1]} : tensor<1x3x3x2xbf16, #ascend.format<NHWC>>, tensor<1x3x3x2xi32, #ascend.format<NHWC>>
// ON-950: func.return %0, %1 :
func.func @v1_nhwc(%x: tensor<1x6x7x2xbf16, #ascend.format<NHWC>>) -> (tensor<1x3x3x2xbf16, #ascend.format<NHWC>>, tensor<1x3x3x2xi32, #ascend.format<NHWC>>) {
  %0, %1 = ascend.max_pool_with_argmax_v1 %x {ksize = [1, 3, 2, 1], ceil_mode = true, strides = [1, 2, 3, 1]} : tensor<1x3x3x2xbf16, #ascend.format<NHWC>>, tensor<1x3x3x2xi32, #ascend.format<NHWC>>
  func.return %0, %1 : tensor<1x3x3x2xbf16, #ascend.format<NHWC>>, tensor<1x3x3x2xi32, #ascend.format<NHWC>>
}

// -----

// CHECK-LABEL: @v2_nchw(
// ON-910B: ascend.max_pool_with_argmax_v2 %
// ON-950: %0, %1 = ascend.max_pool_with_argmax_v3 %x {dtype = i64, ksize = [1, 1, 3, 2], dilations = [1, 1, 2, 1], strides = [1, 1, 2, 3]} : tensor<1x2x1x2xf32, #ascend.format<NCHW>>, tensor<1x2x1x2xi64, #ascend.format<NCHW>>
// ON-950: func.return %0, %1 :
func.func @v2_nchw(%x: tensor<1x2x6x7xf32, #ascend.format<NCHW>>) -> (tensor<1x2x1x2xf32, #ascend.format<NCHW>>, tensor<1x2x1x2xi64, #ascend.format<NCHW>>) {
  %0, %1 = ascend.max_pool_with_argmax_v2 %x {dtype = i64, ksize = [1, 1, 3, 2], dilations = [1, 1, 2, 1], strides = [1, 1, 2, 3]} : tensor<1x2x1x2xf32, #ascend.format<NCHW>>, tensor<1x2x1x2xi64, #ascend.format<NCHW>>
  func.return %0, %1 : tensor<1x2x1x2xf32, #ascend.format<NCHW>>, tensor<1x2x1x2xi64, #ascend.format<NCHW>>
}

// -----

// CHECK-LABEL: @v2_nhwc(
// ON-910B: ascend.max_pool_with_argmax_v2 %
// ON-950: %0, %1 = ascend.max_pool_with_argmax_v3 %x {ksize = [1, 3, 2, 1], strides = [1, 2, 3, 1], pads = [1, 1, 1, 1]} : tensor<1x3x3x2xf16, #ascend.format<NHWC>>, tensor<1x3x3x2xi32, #ascend.format<NHWC>>
// ON-950: func.return %0, %1 :
func.func @v2_nhwc(%x: tensor<1x6x7x2xf16, #ascend.format<NHWC>>) -> (tensor<1x3x3x2xf16, #ascend.format<NHWC>>, tensor<1x3x3x2xi32, #ascend.format<NHWC>>) {
  %0, %1 = ascend.max_pool_with_argmax_v2 %x {ksize = [1, 3, 2, 1], strides = [1, 2, 3, 1], pads = [1, 1, 1, 1]} : tensor<1x3x3x2xf16, #ascend.format<NHWC>>, tensor<1x3x3x2xi32, #ascend.format<NHWC>>
  func.return %0, %1 : tensor<1x3x3x2xf16, #ascend.format<NHWC>>, tensor<1x3x3x2xi32, #ascend.format<NHWC>>
}

// -----

// CHECK-LABEL: @without_indices(
// ON-910B: ascend.max_pool_with_argmax_v2 %
// ON-950: %0 = ascend.max_pool_with_argmax_v3 %x {ksize = [1, 1, 3, 2], strides = [1, 1, 2, 3]} : tensor<1x2x2x2xf16, #ascend.format<NCHW>>
// ON-950: func.return %0 :
func.func @without_indices(%x: tensor<1x2x6x7xf16, #ascend.format<NCHW>>) -> tensor<1x2x2x2xf16, #ascend.format<NCHW>> {
  %0 = ascend.max_pool_with_argmax_v2 %x {ksize = [1, 1, 3, 2], strides = [1, 1, 2, 3]} : tensor<1x2x2x2xf16, #ascend.format<NCHW>>
  func.return %0 : tensor<1x2x2x2xf16, #ascend.format<NCHW>>
}

// -----

// CHECK-LABEL: @f64(
// CHECK: ascend.max_pool_with_argmax_v1 %
// WHY-950: MaxPoolWithArgmaxV3FusionPass declined: 950 has no kernel for max_pool_with_argmax_v3 on f64
func.func @f64(%x: tensor<1x2x6x7xf64, #ascend.format<NCHW>>) -> (tensor<1x2x2x2xf64, #ascend.format<NCHW>>, tensor<1x2x2x2xi32, #ascend.format<NCHW>>) {
  %0, %1 = ascend.max_pool_with_argmax_v1 %x {ksize = [1, 3, 2, 1], strides = [1, 2, 3, 1]} : tensor<1x2x2x2xf64, #ascend.format<NCHW>>, tensor<1x2x2x2xi32, #ascend.format<NCHW>>
  func.return %0, %1 : tensor<1x2x2x2xf64, #ascend.format<NCHW>>, tensor<1x2x2x2xi32, #ascend.format<NCHW>>
}

// Layer norm with the variance as mean(x^2) - mean(x)^2.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=SumToMeanFusionPass,FlaxLayerNormFusionPass
// RUN: %{fuse} --fusion-pipeline=310b 2> %t | filecheck %s
// RUN: %{fuse} --fusion-pipeline=310p 2> %t | filecheck %s
// RUN: %{fuse} --fusion-pipeline=910 2> %t | filecheck %s
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s
// RUN: %{fuse} --fusion-pipeline=A3 2> %t | filecheck %s
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t

// CHECK-LABEL: @kept_axes(
// CHECK-NOT: reduce
// CHECK: %y = ascend.layer_norm %x, %gamma, %beta
func.func @kept_axes(%x: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %axes = ascend.const dense<[1]> : tensor<1xi64>
  %gamma = ascend.const dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %beta = ascend.const dense<[0.5, 0.0, -1.0, 2.0]> : tensor<4xf32>
  %floor = ascend.const dense<0.0> : tensor<f32>
  %eps = ascend.const dense<1.0e-03> : tensor<f32>
  %xx = ascend.mul %x, %x : tensor<2x4xf32>
  %mean = ascend.reduce_mean %x, %axes {keep_dims = true} : tensor<2x1xf32>
  %second = ascend.reduce_mean %xx, %axes {keep_dims = true} : tensor<2x1xf32>
  %mm = ascend.mul %mean, %mean : tensor<2x1xf32>
  %d = ascend.sub %second, %mm : tensor<2x1xf32>
  %var = ascend.maximum %floor, %d : tensor<2x1xf32>
  %c = ascend.sub %x, %mean : tensor<2x4xf32>
  %e = ascend.add %var, %eps : tensor<2x1xf32>
  %r = ascend.rsqrt %e : tensor<2x1xf32>
  %f = ascend.mul %r, %gamma : tensor<2x4xf32>
  %p = ascend.mul %c, %f : tensor<2x4xf32>
  %y = ascend.add %p, %beta : tensor<2x4xf32>
  func.return %y : tensor<2x4xf32>
}

// -----

// CHECK-LABEL: @sums_and_reshapes(
// CHECK-NOT: reduce
// CHECK: %y = ascend.layer_norm %x, %gamma, %beta
func.func @sums_and_reshapes(%x: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %axes = ascend.const dense<[1]> : tensor<1xi64>
  %gamma = ascend.const dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %beta = ascend.const dense<[0.5, 0.0, -1.0, 2.0]> : tensor<4xf32>
  %floor = ascend.const dense<0.0> : tensor<f32>
  %eps = ascend.const dense<1.0e-03> : tensor<f32>
  %n = ascend.const dense<4.0> : tensor<f32>
  %xx = ascend.mul %x, %x : tensor<2x4xf32>
  %mean_sum = ascend.reduce_sum %x, %axes : tensor<2xf32>
  %mean = ascend.real_div %mean_sum, %n : tensor<2xf32>
  %second_sum = ascend.reduce_sum %xx, %axes : tensor<2xf32>
  %second = ascend.real_div %second_sum, %n : tensor<2xf32>
  %mm = ascend.mul %mean, %mean : tensor<2xf32>
  %d = ascend.sub %second, %mm : tensor<2xf32>
  %var = ascend.maximum %floor, %d : tensor<2xf32>
  %shape = ascend.const dense<[2, 1]> : tensor<2xi64>
  %mean_kept = ascend.reshape %mean, %shape : tensor<2x1xf32>
  %var_kept = ascend.reshape %var, %shape : tensor<2x1xf32>
  %c = ascend.sub %x, %mean_kept : tensor<2x4xf32>
  %e = ascend.add %var_kept, %eps : tensor<2x1xf32>
  %r = ascend.rsqrt %e : tensor<2x1xf32>
  %f = ascend.mul %r, %gamma : tensor<2x4xf32>
  %p = ascend.mul %c, %f : tensor<2x4xf32>
  %y = ascend.add %p, %beta : tensor<2x4xf32>
  func.return %y : tensor<2x4xf32>
}

// -----

// CHECK-LABEL: @another_floor(
// CHECK-NOT: layer_norm
// CHECK: %y = ascend.add
// WHY: FlaxLayerNormFusionPass declined: a constant is 0.5, not 0
func.func @another_floor(%x: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %axes = ascend.const dense<[1]> : tensor<1xi64>
  %gamma = ascend.const dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %beta = ascend.const dense<[0.5, 0.0, -1.0, 2.0]> : tensor<4xf32>
  %floor = ascend.const dense<0.5> : tensor<f32>
  %eps = ascend.const dense<1.0e-03> : tensor<f32>
  %xx = ascend.mul %x, %x : tensor<2x4xf32>
  %mean = ascend.reduce_mean %x, %axes {keep_dims = true} : tensor<2x1xf32>
  %second = ascend.reduce_mean %xx, %axes {keep_dims = true} : tensor<2x1xf32>
  %mm = ascend.mul %mean, %mean : tensor<2x1xf32>
  %d = ascend.sub %second, %mm : tensor<2x1xf32>
  %var = ascend.maximum %floor, %d : tensor<2x1xf32>
  %c = ascend.sub %x, %mean : tensor<2x4xf32>
  %e = ascend.add %var, %eps : tensor<2x1xf32>
  %r = ascend.rsqrt %e : tensor<2x1xf32>
  %f = ascend.mul %r, %gamma : tensor<2x4xf32>
  %p = ascend.mul %c, %f : tensor<2x4xf32>
  %y = ascend.add %p, %beta : tensor<2x4xf32>
  func.return %y : tensor<2x4xf32>
}

// -----

// CHECK-LABEL: @statistics_along_the_columns(
// CHECK-NOT: layer_norm
// CHECK: %y = ascend.add
// WHY: FlaxLayerNormFusionPass declined: a reshape does not put the axes back
func.func @statistics_along_the_columns(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %axes = ascend.const dense<[1]> : tensor<1xi64>
  %gamma = ascend.const dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %beta = ascend.const dense<[0.5, 0.0, -1.0, 2.0]> : tensor<4xf32>
  %floor = ascend.const dense<0.0> : tensor<f32>
  %eps = ascend.const dense<1.0e-03> : tensor<f32>
  %xx = ascend.mul %x, %x : tensor<4x4xf32>
  %mean = ascend.reduce_mean %x, %axes : tensor<4xf32>
  %second = ascend.reduce_mean %xx, %axes : tensor<4xf32>
  %mm = ascend.mul %mean, %mean : tensor<4xf32>
  %d = ascend.sub %second, %mm : tensor<4xf32>
  %var = ascend.maximum %floor, %d : tensor<4xf32>
  %shape = ascend.const dense<[1, 4]> : tensor<2xi64>
  %mean_kept = ascend.reshape %mean, %shape : tensor<1x4xf32>
  %var_kept = ascend.reshape %var, %shape : tensor<1x4xf32>
  %c = ascend.sub %x, %mean_kept : tensor<4x4xf32>
  %e = ascend.add %var_kept, %eps : tensor<1x4xf32>
  %r = ascend.rsqrt %e : tensor<1x4xf32>
  %f = ascend.mul %r, %gamma : tensor<1x4xf32>
  %p = ascend.mul %c, %f : tensor<4x4xf32>
  %y = ascend.add %p, %beta : tensor<4x4xf32>
  func.return %y : tensor<4x4xf32>
}

// -----

// CHECK-LABEL: @half_statistics(
// CHECK-NOT: layer_norm
// CHECK: %y = ascend.add
// WHY: FlaxLayerNormFusionPass declined: in 16 bits
func.func @half_statistics(%x: tensor<2x4xf16>) -> tensor<2x4xf16> {
  %axes = ascend.const dense<[1]> : tensor<1xi64>
  %gamma = ascend.const dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf16>
  %beta = ascend.const dense<[0.5, 0.0, -1.0, 2.0]> : tensor<4xf16>
  %floor = ascend.const dense<0.0> : tensor<f16>
  %eps = ascend.const dense<1.0e-03> : tensor<f16>
  %xx = ascend.mul %x, %x : tensor<2x4xf16>
  %mean = ascend.reduce_mean %x, %axes {keep_dims = true} : tensor<2x1xf16>
  %second = ascend.reduce_mean %xx, %axes {keep_dims = true} : tensor<2x1xf16>
  %mm = ascend.mul %mean, %mean : tensor<2x1xf16>
  %d = ascend.sub %second, %mm : tensor<2x1xf16>
  %var = ascend.maximum %floor, %d : tensor<2x1xf16>
  %c = ascend.sub %x, %mean : tensor<2x4xf16>
  %e = ascend.add %var, %eps : tensor<2x1xf16>
  %r = ascend.rsqrt %e : tensor<2x1xf16>
  %f = ascend.mul %r, %gamma : tensor<2x4xf16>
  %p = ascend.mul %c, %f : tensor<2x4xf16>
  %y = ascend.add %p, %beta : tensor<2x4xf16>
  func.return %y : tensor<2x4xf16>
}

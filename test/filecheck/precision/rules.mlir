// What f16 would make wrong for any input stays in f32, and its near misses do not.

// RUN: ascend-opt %s --split-input-file --precision-mode=fp16 | filecheck %s

// f16 holds no odd integer above 2048. PyTorch spells the angles as a product.
func.func @rotary_angles(%ids: tensor<1x1x4xi64>, %q: tensor<1x2x4xf32>) -> tensor<1x2x4xf32> {
  %rates = ascend.const dense<[[[1.0], [0.25]]]> : tensor<1x2x1xf32>
  %p = ascend.cast %ids : tensor<1x1x4xf32>
  %angle = ascend.batch_mat_mul_v2 %rates, %p : tensor<1x2x4xf32>
  %c = ascend.cos %angle : tensor<1x2x4xf32>
  %y = ascend.mul %q, %c : tensor<1x2x4xf32>
  func.return %y : tensor<1x2x4xf32>
}
// CHECK-LABEL: @rotary_angles(
// CHECK: %p = ascend.cast %ids : tensor<1x1x4xf32>
// CHECK-NEXT: %angle = ascend.batch_mat_mul_v2 %rates, %p : tensor<1x2x4xf32>
// CHECK-NEXT: %c = ascend.cos %angle : tensor<1x2x4xf32>
// CHECK: %y = ascend.mul {{.*}}xf16>

// -----

func.func @time_step(%t: tensor<2x1xf32>) -> tensor<2x2xf32> {
  %rates = ascend.const dense<[1.0, 0.25]> : tensor<2xf32>
  %angle = ascend.mul %t, %rates : tensor<2x2xf32>
  %s = ascend.sin %angle : tensor<2x2xf32>
  %y = ascend.relu %s : tensor<2x2xf32>
  func.return %y : tensor<2x2xf32>
}
// CHECK-LABEL: @time_step(
// CHECK: %angle = ascend.mul %t, %rates : tensor<2x2xf32>
// CHECK-NEXT: %s = ascend.sin %angle : tensor<2x2xf32>
// CHECK: %y = ascend.relu {{.*}}xf16>

// -----

// The sine of an activation is no phase. Whether it needs f32 depends on the inputs.
func.func @sine_as_activation(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %h = ascend.mat_mul_v2 %x, %x : tensor<2x2xf32>
  %y = ascend.sin %h : tensor<2x2xf32>
  func.return %y : tensor<2x2xf32>
}
// CHECK-LABEL: @sine_as_activation(
// CHECK: %y = ascend.sin %h : tensor<2x2xf16>

// -----

// Nothing is computed from the mask alone, so it is cast straight to f16.
func.func @integer_mask(%x: tensor<4xf32>, %mask: tensor<4xi64>) -> tensor<4xf32> {
  %m = ascend.cast %mask : tensor<4xf32>
  %y = ascend.mul %x, %m : tensor<4xf32>
  func.return %y : tensor<4xf32>
}
// CHECK-LABEL: @integer_mask(
// CHECK-NEXT: %m = ascend.cast %mask : tensor<4xf16>

// -----

func.func @norm(%x: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %axes = ascend.const dense<[1]> : tensor<1xi64>
  %eps = ascend.const dense<0.125> : tensor<f32>
  %h = ascend.relu %x : tensor<2x4xf32>
  %square = ascend.mul %h, %h : tensor<2x4xf32>
  %mean = ascend.reduce_mean %square, %axes {keep_dims = true} : tensor<2x1xf32>
  %sum = ascend.add %mean, %eps : tensor<2x1xf32>
  %inverse = ascend.rsqrt %sum : tensor<2x1xf32>
  %unit = ascend.mul %h, %inverse : tensor<2x4xf32>
  %y = ascend.tanh %unit : tensor<2x4xf32>
  func.return %y : tensor<2x4xf32>
}
// CHECK-LABEL: @norm(
// CHECK: %h = ascend.relu {{.*}}xf16>
// CHECK-NEXT: %[[WIDE:.*]] = ascend.cast %h : tensor<2x4xf32>
// CHECK-NEXT: %square = ascend.mul %[[WIDE]], %[[WIDE]] : tensor<2x4xf32>
// CHECK-NEXT: %mean = {{.*}}xf32>
// CHECK-NEXT: %sum = {{.*}}xf32>
// CHECK-NEXT: %inverse = {{.*}}xf32>
// CHECK-NEXT: %unit = ascend.mul %[[WIDE]], %inverse : tensor<2x4xf32>
// CHECK: %y = ascend.tanh {{.*}}xf16>

// -----

func.func @square_without_a_root(%x: tensor<4xf32>) -> tensor<4xf32> {
  %square = ascend.mul %x, %x : tensor<4xf32>
  %y = ascend.tanh %square : tensor<4xf32>
  func.return %y : tensor<4xf32>
}
// CHECK-LABEL: @square_without_a_root(
// CHECK: %square = {{.*}}xf16>

// -----

// In f16 the counter would stall at 2048, and the loop would never end. The other value is carried
// in f16, so the body has no cast.
func.func @loop(%x: tensor<4xf32>, %end: tensor<f32>) -> tensor<4xf32> {
  %most = ascend.const dense<9223372036854775807> : tensor<i64>
  %true = ascend.const dense<true> : tensor<i1>
  %one = ascend.const dense<1.0> : tensor<f32>
  %count, %y = ascend.loop %most, %true, %one, %x : tensor<f32>, tensor<4xf32>
      (%trip: tensor<i64>, %on: tensor<i1>, %n: tensor<f32>, %h: tensor<4xf32>) {
    %next = ascend.add %n, %one : tensor<f32>
    %more = ascend.less %next, %end : tensor<i1>
    %t = ascend.tanh %h : tensor<4xf32>
    ascend.yield %more, %next, %t
  }
  func.return %y : tensor<4xf32>
}
// CHECK-LABEL: @loop(
// CHECK: ascend.loop {{.*}} : tensor<f32>, tensor<4xf16> (
// CHECK-NEXT: %next = ascend.add %n, %one : tensor<f32>
// CHECK-NEXT: %more = ascend.less %next, %end
// CHECK-NEXT: %t = ascend.tanh %h : tensor<4xf16>
// CHECK-NEXT: ascend.yield %more, %next, %t

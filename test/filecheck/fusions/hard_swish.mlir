// HardSwish, and the spellings of its gate.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=HardSigmoidFusionPass,HardSwishFusionPass
// RUN: %{fuse} --fusion-pipeline=310b 2> %t | filecheck %s
// RUN: %{fuse} --fusion-pipeline=310p 2> %t | filecheck %s
// RUN: %{fuse} --fusion-pipeline=910 2> %t | filecheck %s
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s
// RUN: %{fuse} --fusion-pipeline=A3 2> %t | filecheck %s
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t

// CHECK-LABEL: @gate(
// CHECK-NEXT: %y = ascend.hard_swish %x :
// CHECK-NEXT: func.return %y
func.func @gate(%x: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %g = ascend.hard_sigmoid %x {alpha = 0.1666667} : tensor<2x4xf32>
  %y = ascend.mul %g, %x : tensor<2x4xf32>
  func.return %y : tensor<2x4xf32>
}

// -----

// CHECK-LABEL: @divided_last(
// CHECK-NEXT: %y = ascend.hard_swish %x :
// CHECK-NEXT: func.return %y
func.func @divided_last(%x: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %zero = ascend.const dense<0.0> : tensor<f32>
  %three = ascend.const dense<3.0> : tensor<f32>
  %six = ascend.const dense<6.0> : tensor<f32>
  %s = ascend.add %x, %three : tensor<2x4xf32>
  %c = ascend.clip_by_value %s, %zero, %six : tensor<2x4xf32>
  %m = ascend.mul %x, %c : tensor<2x4xf32>
  %y = ascend.real_div %m, %six : tensor<2x4xf32>
  func.return %y : tensor<2x4xf32>
}

// -----

// CHECK-LABEL: @divided_first(
// CHECK-NEXT: %y = ascend.hard_swish %x :
// CHECK-NEXT: func.return %y
func.func @divided_first(%x: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %zero = ascend.const dense<0.0> : tensor<f32>
  %three = ascend.const dense<3.0> : tensor<f32>
  %six = ascend.const dense<6.0> : tensor<f32>
  %s = ascend.add %x, %three : tensor<2x4xf32>
  %c = ascend.maximum %zero, %s : tensor<2x4xf32>
  %d = ascend.minimum %c, %six : tensor<2x4xf32>
  %m = ascend.real_div %x, %six : tensor<2x4xf32>
  %y = ascend.mul %m, %d : tensor<2x4xf32>
  func.return %y : tensor<2x4xf32>
}

// -----

// CHECK-LABEL: @relu_of_minimum(
// CHECK-NEXT: %y = ascend.hard_swish %x :
// CHECK-NEXT: func.return %y
func.func @relu_of_minimum(%x: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %three = ascend.const dense<3.0> : tensor<f32>
  %six = ascend.const dense<6.0> : tensor<f32>
  %s = ascend.add %x, %three : tensor<2x4xf32>
  %c = ascend.minimum %s, %six : tensor<2x4xf32>
  %d = ascend.relu %c : tensor<2x4xf32>
  %m = ascend.real_div %d, %six : tensor<2x4xf32>
  %y = ascend.mul %x, %m : tensor<2x4xf32>
  func.return %y : tensor<2x4xf32>
}

// -----

// CHECK-LABEL: @divided_inside(
// CHECK-NEXT: %y = ascend.hard_swish %x :
// CHECK-NEXT: func.return %y
func.func @divided_inside(%x: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %zero = ascend.const dense<0.0> : tensor<f32>
  %six = ascend.const dense<6.0> : tensor<f32>
  %half = ascend.const dense<0.5> : tensor<f32>
  %one = ascend.const dense<1.0> : tensor<f32>
  %d = ascend.real_div %x, %six : tensor<2x4xf32>
  %s = ascend.add %d, %half : tensor<2x4xf32>
  %g = ascend.clip_by_value %s, %zero, %one : tensor<2x4xf32>
  %y = ascend.mul %x, %g : tensor<2x4xf32>
  func.return %y : tensor<2x4xf32>
}

// -----

// CHECK-LABEL: @shifted_and_divided_inside(
// CHECK-NEXT: %y = ascend.hard_swish %x :
// CHECK-NEXT: func.return %y
func.func @shifted_and_divided_inside(%x: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %zero = ascend.const dense<0.0> : tensor<f32>
  %three = ascend.const dense<3.0> : tensor<f32>
  %six = ascend.const dense<6.0> : tensor<f32>
  %one = ascend.const dense<1.0> : tensor<f32>
  %s = ascend.add %x, %three : tensor<2x4xf32>
  %d = ascend.real_div %s, %six : tensor<2x4xf32>
  %g = ascend.clip_by_value %d, %zero, %one : tensor<2x4xf32>
  %y = ascend.mul %x, %g : tensor<2x4xf32>
  func.return %y : tensor<2x4xf32>
}

// -----

// CHECK-LABEL: @another_slope(
// CHECK: %y = ascend.mul
// WHY: HardSwishFusionPass declined: alpha is 0.2, not 0.166667
func.func @another_slope(%x: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %g = ascend.hard_sigmoid %x {alpha = 0.2} : tensor<2x4xf32>
  %y = ascend.mul %x, %g : tensor<2x4xf32>
  func.return %y : tensor<2x4xf32>
}

// -----

// CHECK-LABEL: @another_shift(
// CHECK: ascend.hard_sigmoid
// CHECK-NEXT: %y = ascend.mul
// WHY: HardSwishFusionPass declined: beta is 0.333333, not 0.5
func.func @another_shift(%x: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %zero = ascend.const dense<0.0> : tensor<f32>
  %three = ascend.const dense<2.0> : tensor<f32>
  %six = ascend.const dense<6.0> : tensor<f32>
  %s = ascend.add %x, %three : tensor<2x4xf32>
  %c = ascend.clip_by_value %s, %zero, %six : tensor<2x4xf32>
  %m = ascend.mul %x, %c : tensor<2x4xf32>
  %y = ascend.real_div %m, %six : tensor<2x4xf32>
  func.return %y : tensor<2x4xf32>
}

// -----

// CHECK-LABEL: @gate_of_another_value(
// CHECK: %y = ascend.mul
func.func @gate_of_another_value(%x: tensor<2x4xf32>, %z: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %g = ascend.hard_sigmoid %z : tensor<2x4xf32>
  %y = ascend.mul %x, %g : tensor<2x4xf32>
  func.return %y : tensor<2x4xf32>
}

// -----

// CHECK-LABEL: @shared_gate(
// CHECK: %y = ascend.mul
// WHY: HardSwishFusionPass declined: {{.*}} is also used elsewhere
func.func @shared_gate(%x: tensor<2x4xf32>) -> (tensor<2x4xf32>, tensor<2x4xf32>) {
  %g = ascend.hard_sigmoid %x : tensor<2x4xf32>
  %y = ascend.mul %x, %g : tensor<2x4xf32>
  func.return %y, %g : tensor<2x4xf32>, tensor<2x4xf32>
}

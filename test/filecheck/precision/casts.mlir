// Ops that only move data take the dtype that needs the fewest casts.

// RUN: ascend-opt %s --split-input-file -p ascend-assign-precision | filecheck %s

func.func @joined_before_the_cast(%a: tensor<2xf32>, %b: tensor<2xf32>) -> tensor<4xf32> {
  %both = ascend.concat_d %a, %b {concat_dim = 0} : tensor<4xf32>
  %y = ascend.relu %both : tensor<4xf32>
  func.return %y : tensor<4xf32>
}
// CHECK-LABEL: @joined_before_the_cast(
// CHECK-NEXT: %both = ascend.concat_d %a, %b {{.*}}xf32>
// CHECK-NEXT: ascend.cast %both

// -----

func.func @split_after_the_cast(%x: tensor<4xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %h = ascend.relu %x : tensor<4xf32>
  %a, %b = ascend.split_v_d %h {size_splits = [2, 2], split_dim = 0} : tensor<2xf32>, tensor<2xf32>
  func.return %a, %b : tensor<2xf32>, tensor<2xf32>
}
// CHECK-LABEL: @split_after_the_cast(
// CHECK: ascend.cast %h : tensor<4xf32>
// CHECK-NEXT: %a, %b = ascend.split_v_d
// CHECK-NEXT: func.return %a, %b

// -----

func.func @only_moved(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %y = ascend.transpose_d %x {perm = [1, 0]} : tensor<3x2xf32>
  func.return %y : tensor<3x2xf32>
}
// CHECK-LABEL: @only_moved(
// CHECK-NOT: f16

// -----

func.func @island(%x: tensor<4xf16>) -> tensor<4xf16> {
  %wide = ascend.cast %x : tensor<4xf32>
  %h = ascend.tanh %wide : tensor<4xf32>
  %y = ascend.cast %h : tensor<4xf16>
  func.return %y : tensor<4xf16>
}
// CHECK-LABEL: @island(
// CHECK-NEXT: %h = ascend.tanh %x : tensor<4xf16>
// CHECK-NEXT: func.return %h

// -----

func.func @branches(%c: tensor<i1>, %x: tensor<4xf32>) -> tensor<4xf32> {
  %y = ascend.if %c : tensor<4xf32> {
    %a = ascend.relu %x : tensor<4xf32>
    ascend.yield %a
  } else {
    %b = ascend.tanh %x : tensor<4xf32>
    ascend.yield %b
  }
  func.return %y : tensor<4xf32>
}
// CHECK-LABEL: @branches(
// CHECK-NEXT: %0 = ascend.cast %x : tensor<4xf16>
// CHECK-NEXT: %y = ascend.if %c : tensor<4xf16>
// CHECK-NOT: ascend.cast
// CHECK: ascend.yield %b
// CHECK: ascend.cast %y : tensor<4xf32>

// -----

// The graph's own casts to its results stay, with their names and their shapes.
func.func @own_casts(%x: tensor<?xf16>) -> (tensor<?xf32>, tensor<4xf32>) {
  %same = ascend.cast %x : tensor<?xf32>
  %exact = ascend.cast %x : tensor<4xf32>
  func.return %same, %exact : tensor<?xf32>, tensor<4xf32>
}
// CHECK-LABEL: @own_casts(
// CHECK-NEXT: %same = ascend.cast %x : tensor<?xf32>
// CHECK: func.return %same, %{{.*}} : tensor<?xf32>, tensor<4xf32>

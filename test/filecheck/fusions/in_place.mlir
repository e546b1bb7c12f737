// What an op overwrites stays a value of its own.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=IdentityPass,CommonSubexpressionEliminationPass,ConstantFoldingPass
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY-A < %t

// CHECK-LABEL: @identity(
// CHECK-NEXT: %copy = ascend.identity
// CHECK-NEXT: %y = ascend.scatter_add
// CHECK-NEXT: func.return
// WHY-A: declined: an op overwrites the value in place
func.func @identity(%x: tensor<4x3xf32>, %i: tensor<2xi32>, %v: tensor<2x3xf32>) -> tensor<4x3xf32> {
  %copy = ascend.identity %x : tensor<4x3xf32>
  %y = ascend.scatter_add %copy, %i, %v : tensor<4x3xf32>
  func.return %y : tensor<4x3xf32>
}

// -----

// CHECK-LABEL: @through_a_view(
// CHECK-NEXT: %copy = ascend.identity
// CHECK-NEXT: %view = ascend.squeeze
// CHECK-NEXT: %y = ascend.scatter_add
// CHECK-NEXT: func.return
// WHY-A: declined: an op overwrites the value in place
func.func @through_a_view(%x: tensor<1x4x3xf32>, %i: tensor<2xi32>, %v: tensor<2x3xf32>) -> tensor<4x3xf32> {
  %copy = ascend.identity %x : tensor<1x4x3xf32>
  %view = ascend.squeeze %copy : tensor<4x3xf32>
  %y = ascend.scatter_add %view, %i, %v : tensor<4x3xf32>
  func.return %y : tensor<4x3xf32>
}

// -----

// CHECK-LABEL: @twins(
// CHECK-NEXT: %a = ascend.neg
// CHECK-NEXT: %b = ascend.neg
// CHECK-NEXT: %y = ascend.scatter_add
// CHECK-NEXT: func.return
// WHY-A: declined: an op overwrites the value in place
func.func @twins(%x: tensor<4x3xf32>, %i: tensor<2xi32>, %v: tensor<2x3xf32>) -> (tensor<4x3xf32>, tensor<4x3xf32>) {
  %a = ascend.neg %x : tensor<4x3xf32>
  %b = ascend.neg %x : tensor<4x3xf32>
  %y = ascend.scatter_add %a, %i, %v : tensor<4x3xf32>
  func.return %y, %b : tensor<4x3xf32>, tensor<4x3xf32>
}

// -----

// CHECK-LABEL: @copies_of_a_constant(
// CHECK-NEXT: %zeros = ascend.const
// CHECK-NEXT: %a = ascend.tensor_move
// CHECK-NEXT: %b = ascend.neg
// CHECK-NEXT: %y = ascend.scatter_add
// CHECK-NEXT: %z = ascend.scatter_sub
// CHECK-NEXT: func.return
// WHY-A: declined: the op may be random, or have effects
// WHY-A: declined: an op overwrites the value in place
func.func @copies_of_a_constant(%i: tensor<2xi32>, %v: tensor<2x3xf32>) -> (tensor<4x3xf32>, tensor<4x3xf32>) {
  %zeros = ascend.const dense<0.0> : tensor<4x3xf32>
  %a = ascend.tensor_move %zeros : tensor<4x3xf32>
  %b = ascend.neg %zeros : tensor<4x3xf32>
  %y = ascend.scatter_add %a, %i, %v : tensor<4x3xf32>
  %z = ascend.scatter_sub %b, %i, %v : tensor<4x3xf32>
  func.return %y, %z : tensor<4x3xf32>, tensor<4x3xf32>
}

// -----

// CHECK-LABEL: @only_read(
// CHECK-NEXT: %y = ascend.scatter_add %x, %i, %v : tensor<4x3xf32>
// CHECK-NEXT: func.return %y : tensor<4x3xf32>
func.func @only_read(%x: tensor<4x3xf32>, %i: tensor<2xi32>, %v: tensor<2x3xf32>) -> tensor<4x3xf32> {
  %same = ascend.identity %v : tensor<2x3xf32>
  %y = ascend.scatter_add %x, %i, %same : tensor<4x3xf32>
  func.return %y : tensor<4x3xf32>
}

// An op that fails only when it runs must not become one that fails to verify.

// RUN: ascend-opt %s --split-input-file --remarks --fusion-pipeline=910b 2> %t | filecheck %s
// RUN: filecheck %s --check-prefix=WHY --input-file %t

// A 0 copies a dimension, and x has no third one.
// CHECK-LABEL: @folded_shape(
// CHECK: %sizes = ascend.cast
// CHECK-NEXT: %y = ascend.reshape %x, %sizes
// WHY: declined: reshape would no longer verify: shape copies a dimension that x lacks
func.func @folded_shape(%x: tensor<3x2xf32>) -> tensor<?x?x?xf32> {
  %list = ascend.const dense<[1.0, 6.0, 0.0]> : tensor<3xf16>
  %sizes = ascend.cast %list : tensor<3xi64>
  %y = ascend.reshape %x, %sizes : tensor<?x?x?xf32>
  func.return %y : tensor<?x?x?xf32>
}

// -----

// CHECK-LABEL: @exact_type(
// CHECK-NEXT: %vague = ascend.identity %x
// WHY: declined: add would no longer verify
func.func @exact_type(%x: tensor<3xf32>, %z: tensor<2xf32>) -> tensor<2xf32> {
  %vague = ascend.identity %x : tensor<?xf32>
  %y = ascend.add %vague, %z : tensor<2xf32>
  func.return %y : tensor<2xf32>
}

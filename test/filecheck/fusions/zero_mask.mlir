// RUN: ascend-opt %s --fusion-pipeline=910b --only-fusions=ZeroMaskRemovePass --check-numerics --strict | filecheck %s

// CHECK: %y = ascend.softmax_v2 %x
// CHECK: %masked = ascend.add
// CHECK: %widened = ascend.add
func.func @main(%x: tensor<1x2xf32>) -> (tensor<1x2xf32>, tensor<1x2xf32>, tensor<3x2xf32>) {
  %zeros = ascend.const dense<0.0> : tensor<1x2xf32>
  %mask = ascend.const dense<[0.0, -9.0]> : tensor<2xf32>
  %wide = ascend.const dense<0.0> : tensor<3x2xf32>
  %same = ascend.add %zeros, %x : tensor<1x2xf32>
  %y = ascend.softmax_v2 %same {axes = [-1]} : tensor<1x2xf32>
  %masked = ascend.add %x, %mask : tensor<1x2xf32>
  %z = ascend.softmax_v2 %masked {axes = [-1]} : tensor<1x2xf32>
  %widened = ascend.add %x, %wide : tensor<3x2xf32>
  %w = ascend.softmax_v2 %widened {axes = [-1]} : tensor<3x2xf32>
  func.return %y, %z, %w : tensor<1x2xf32>, tensor<1x2xf32>, tensor<3x2xf32>
}

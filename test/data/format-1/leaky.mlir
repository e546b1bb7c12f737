// RUN: ascend-opt %s --fusion-pipeline=910b --load-fusions=%S/leaky.py | filecheck %s

// CHECK-LABEL: @main
// CHECK: ascend.leaky_relu %x {negative_slope = 2.500000e-01}
// CHECK: ascend.maximum
func.func @main(%x: tensor<?x8xf32>) -> (tensor<?x8xf32>, tensor<?x8xf32>) {
  %four = ascend.const dense<4.0> : tensor<f32>
  %quarter = ascend.real_div %x, %four : tensor<?x8xf32>
  %leaky = ascend.maximum %quarter, %x : tensor<?x8xf32>
  %fourfold = ascend.mul %x, %four : tensor<?x8xf32>
  %steep = ascend.maximum %x, %fourfold : tensor<?x8xf32>
  return %leaky, %steep : tensor<?x8xf32>, tensor<?x8xf32>
}

// RUN: ascend-opt %s --fusion-pipeline=910b --load-fusions=%S/leaky.py --remarks 2> %t | filecheck %s
// RUN: filecheck %s --check-prefix=WHY < %t

func.func @too_steep(%x: tensor<8xf32>) -> tensor<8xf32> {
  %two = ascend.const dense<2.0> : tensor<f32>
  %twice = ascend.mul %x, %two : tensor<8xf32>
  %y = ascend.maximum %x, %twice : tensor<8xf32>
  return %y : tensor<8xf32>
}

// CHECK: ascend.user.snake %x {alpha = 2.0
func.func @main(%x: tensor<?x8xf32>) -> tensor<?x8xf32> {
  %two = ascend.const dense<2.0> : tensor<f32>
  %phase = ascend.mul %x, %two : tensor<?x8xf32>
  %wave = ascend.sin %phase : tensor<?x8xf32>
  %square = ascend.mul %wave, %wave : tensor<?x8xf32>
  %scaled = ascend.real_div %square, %two : tensor<?x8xf32>
  %y = ascend.add %x, %scaled : tensor<?x8xf32>
  return %y : tensor<?x8xf32>
}

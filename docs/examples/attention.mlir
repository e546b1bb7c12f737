func.func @main(%q: tensor<1x4x8x64xf32>, %k: tensor<1x4x8x64xf32>, %v: tensor<1x4x8x64xf32>) -> tensor<1x4x8x64xf32> {
  %eighth = ascend.const dense<0.125> : tensor<f32>
  %products = ascend.batch_mat_mul_v2 %q, %k {adj_x2 = true} : tensor<1x4x8x8xf32>
  %scores = ascend.mul %products, %eighth : tensor<1x4x8x8xf32>
  %weights = ascend.softmax_v2 %scores : tensor<1x4x8x8xf32>
  %y = ascend.batch_mat_mul_v2 %weights, %v : tensor<1x4x8x64xf32>
  func.return %y : tensor<1x4x8x64xf32>
}
